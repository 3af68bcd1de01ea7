//! `while`, `for`, and comprehensions with the functions that go through one.

use super::Compiler;
use super::top_level::leaves;
use crate::language::code::{Address, Op, Slot, Variables};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Comprehension, Expression, Form, Statement};
use crate::language::values::{Builtin, Kind, Operator, Value};

#[derive(Default)]
pub(super) struct Loop {
    breaks: Vec<Address>,
    continues: Vec<Address>,
}

/// How some items become one value. Each is taken in as it comes, so the solver never holds the
/// dice of a pool in the order in which they fell.
#[derive(Clone, Copy)]
pub(super) enum Fold {
    With(Operator),
    /// `any` settles on what is true, and `all` on what is false.
    SettlingOn(bool),
    List {
        in_order: bool,
    },
}

impl Compiler<'_> {
    pub(super) fn repeat_while(
        &mut self,
        condition: &Expression,
        body: &[Statement],
        span: Span,
    ) -> Checked<()> {
        self.code.functions[self.frame.function].has_a_while = true;
        let top = self.here();
        let breaks = self.branch(condition, false)?;
        self.laps(top, breaks, span, |compiler| compiler.block(body))
    }

    fn laps(
        &mut self,
        top: Address,
        breaks: Vec<Address>,
        span: Span,
        body: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let before = self.frame.surely_set;
        self.frame.loops.push(Loop { breaks, ..Loop::default() });
        body(self)?;
        let Loop { breaks, continues } = self.frame.loops.pop().unwrap_or_default();
        self.land(continues);
        self.emit(span, Op::Jump(top));
        self.land(breaks);
        self.frame.surely_set = before;
        Ok(())
    }

    pub(super) fn leave_the_lap(&mut self, is_last: bool, span: Span) -> Checked<()> {
        let jump = self.emit(span, Op::Jump(0));
        let Some(innermost) = self.frame.loops.last_mut() else {
            return span.refuse("this is not inside a loop", "to leave the function, write return");
        };
        (if is_last { &mut innermost.breaks } else { &mut innermost.continues }).push(jump);
        self.frame.surely_set = Variables::ALL;
        Ok(())
    }

    /// A value that the loop's body cannot change.
    fn held(&mut self, value: &Expression) -> Checked<Slot> {
        let slot = self.value(value)?;
        if !self.frame.locals.iter().any(|(_, local)| *local == slot) {
            return Ok(slot);
        }
        let to = self.spare(value.span)?;
        self.copy(slot, to, value.span);
        Ok(to)
    }

    /// The names in `target` are the loop's own if `is_scoped`. `body` gets the item's slot.
    pub(super) fn for_each(
        &mut self,
        target: Option<&Expression>,
        is_scoped: bool,
        items: &Expression,
        body: impl FnOnce(&mut Self, Slot) -> Checked<()>,
    ) -> Checked<()> {
        let (span, locals) = (items.span, self.frame.locals.len());
        let (next, [zero, one]) =
            (self.spare(span)?, [0, 1].map(|number| self.literal(Value::Whole(number))));
        let range = items.call().filter(|(name, ends)| {
            *name == "range"
                && !self.is_taken(name, span)
                && (1..=3).contains(&ends.len())
                && ends.iter().all(|end| end.name.is_none())
        });
        let ends =
            range.map_or(vec![items], |(_, ends)| ends.iter().map(|end| &end.value).collect());
        let ends = ends.into_iter().map(|end| self.held(end)).collect::<Checked<Vec<_>>>()?;
        self.copy(if ends.len() > 1 { ends[0] } else { zero }, next, span);

        for leaf in target.filter(|_| is_scoped).into_iter().flat_map(leaves) {
            let Some(name) = leaf.name() else { return self.unassignable(leaf) };
            let slot = self.spare(span)?;
            self.frame.locals.push((name.to_string(), slot));
        }
        let to = target
            .and_then(|target| self.local(target.name()?))
            .map_or_else(|| self.spare(span), Ok)?;
        let top = self.emit(
            span,
            match (range, ends.as_slice()) {
                (None, _) => Op::Next { to, next, items: ends[0], target: 0 },
                (_, &[_, stop, step]) => Op::Count { to, next, stop, step, target: 0 },
                _ => Op::Count { to, next, stop: ends[ends.len() - 1], step: one, target: 0 },
            },
        );
        self.laps(top, vec![top], span, |compiler| {
            target.map_or(Ok(()), |target| compiler.assign(target, to))?;
            body(compiler, to)
        })?;
        self.frame.locals.truncate(locals);
        Ok(())
    }

    /// Gives a spare that starts as `first`.
    pub(super) fn fold(&mut self, fold: Fold, first: Slot, items: &Expression) -> Checked<Slot> {
        let (span, to) = (items.span, self.spare(items.span)?);
        self.copy(first, to, span);
        let take = |compiler: &mut Self, item: Slot, may_stop: bool| {
            match fold {
                Fold::With(operator) => {
                    compiler.emit(span, Op::Combine { to, operator, left: to, right: item });
                }
                Fold::List { in_order } => {
                    compiler.emit(span, Op::Gather { to, item, in_order });
                }
                Fold::SettlingOn(truth) => {
                    let skip =
                        compiler.emit(span, Op::Branch { on: item, when: !truth, target: 0 });
                    let settled = compiler.literal(truth.into());
                    compiler.copy(settled, to, span);
                    compiler.leave_the_lap(may_stop, span)?;
                    compiler.land([skip]);
                }
            }
            Ok(())
        };
        self.briefly(|compiler| match &*items.form {
            Form::Comprehension(Comprehension { item, target, items, conditions, is_lazy }) => {
                compiler.for_each(Some(target), true, items, |compiler, _| {
                    let skips =
                        conditions.iter().map(|condition| compiler.branch(condition, false));
                    let skips = skips.collect::<Checked<Vec<_>>>()?;
                    let item = compiler.value(item)?;
                    take(compiler, item, *is_lazy)?;
                    compiler.land(skips.concat());
                    Ok(())
                })
            }
            _ => compiler.for_each(None, true, items, |compiler, item| take(compiler, item, true)),
        })?;
        Ok(to)
    }

    pub(super) fn list_of(&mut self, items: &Expression, in_order: bool) -> Checked<Slot> {
        let empty = self.apply(
            Builtin::Make(Kind::List),
            Vec::new(),
            self.frame.spares_in_use,
            None,
            items.span,
        )?;
        let list = self.fold(Fold::List { in_order }, empty, items)?;
        self.emit(items.span, Op::Seal(list));
        Ok(list)
    }
}
