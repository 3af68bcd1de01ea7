//! This file compiles `while`, `for`, comprehensions, and lazy functions such as `zip`.
//!
//! A generator or a lazy function makes no list. Its loop is fused with the code that consumes each
//! item.

use super::Resolver;
use super::calls::Callee;
use crate::language::ir::{CodeAddress, FIRST_STATIC, Op, Slot};
use crate::language::limits::DEEPEST;
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{
    Argument, Clause, Comprehension, Expression, ExpressionKind, Literal, Statement,
};
use crate::language::values::{Builtin, Kind, Operator, Word};

/// These functions yield their items only on demand.
pub(super) const LAZY: [&str; 5] = ["enumerate", "zip", "reversed", "map", "filter"];

/// The jumps out of a loop's body wait here to be patched.
#[derive(Default)]
pub(super) struct LoopExits {
    breaks: Vec<CodeAddress>,
    continues: Vec<CodeAddress>,
}

impl LoopExits {
    pub(super) fn forget_from(&mut self, start: CodeAddress) {
        [&mut self.breaks, &mut self.continues]
            .into_iter()
            .for_each(|all| all.retain(|&at| at < start));
    }
}

/// A loop's item that is a tuple stays in parts until something needs it whole.
pub(super) enum LoopItem {
    Whole(Slot),
    Parts(Vec<LoopItem>),
}

/// The callback compiles the code that consumes each item, and is called once.
type LoopBody<'b, 'a, 'heap> = &'b mut dyn FnMut(&mut Resolver<'a, 'heap>, LoopItem) -> Checked<()>;

impl<'a, 'heap> Resolver<'a, 'heap> {
    /// Resolves a loop that `break` can leave, and its `else`.
    pub(super) fn with_exits(
        &mut self,
        the_loop: impl FnOnce(&mut Self) -> Checked<()>,
        otherwise: &[Statement],
    ) -> Checked<()> {
        self.scope.loops.push(LoopExits::default());
        the_loop(self)?;
        let (LoopExits { breaks, continues }, before) =
            (self.scope.loops.pop().unwrap_or_default(), self.scope.definitely_assigned);
        self.block(otherwise);
        self.scope.definitely_assigned = before;
        self.patch_jumps(breaks.into_iter().chain(continues));
        Ok(())
    }

    fn loop_body(&mut self, body: &[Statement]) {
        self.block(body);
        let continues = self.scope.loops.last_mut().map(|it| std::mem::take(&mut it.continues));
        self.patch_jumps(continues.into_iter().flatten());
    }

    pub(super) fn break_or_continue(&mut self, is_break: bool, span: Span) -> Checked<()> {
        let jump = self.emit_terminator(span, Op::Jump(0));
        let Some(innermost) = self.scope.loops.last_mut() else {
            return span.refuse("this is not inside a loop", "to leave the function, write return");
        };
        (if is_break { &mut innermost.breaks } else { &mut innermost.continues }).push(jump);
        Ok(())
    }

    /// Emits a loop round the code of `iteration`, which returns the jumps that leave the loop.
    fn repeat(
        &mut self,
        span: Span,
        iteration: impl FnOnce(&mut Self) -> Checked<Vec<CodeAddress>>,
    ) -> Checked<()> {
        if self.scope.loops_deep > DEEPEST {
            return span.refuse(
                format!("loops are nested over {DEEPEST} deep"),
                "move some into a function",
            );
        }
        let (start, before) = (self.emit(span, Op::Loop(0)), self.scope.definitely_assigned);
        self.scope.loops_deep += 1;
        let ends = iteration(self)?;
        self.scope.loops_deep -= 1;
        self.code.ops[start as usize] = Op::Loop(self.emit(span, Op::Repeat(start + 1)));
        self.patch_jumps(ends);
        self.scope.definitely_assigned = before;
        Ok(())
    }

    pub(super) fn while_statement(
        &mut self,
        condition: &Expression,
        body: &[Statement],
        otherwise: &[Statement],
        span: Span,
    ) -> Checked<()> {
        let the_loop = |this: &mut Self| {
            this.repeat(span, |this| {
                let ends = this.branch(condition, false)?;
                this.loop_body(body);
                Ok(ends)
            })
        };
        self.with_exits(the_loop, otherwise)
    }

    pub(super) fn for_statement(
        &mut self,
        target: &Expression,
        items: &Expression,
        body: &[Statement],
        otherwise: &[Statement],
    ) -> Checked<()> {
        let destination = target.name().and_then(|name| self.local(name));
        let the_loop = |this: &mut Self| {
            this.each(items, destination, &mut |this, item| {
                this.recovering(target.span, |this| this.assign_item(target, item));
                this.loop_body(body);
                Ok(())
            })
        };
        self.with_exits(the_loop, otherwise)
    }

    fn assign_item(&mut self, target: &Expression, item: LoopItem) -> Checked<()> {
        match (&*target.kind, item) {
            (
                ExpressionKind::Collection(Kind::Tuple | Kind::List, targets),
                LoopItem::Parts(parts),
            ) if targets.len() == parts.len()
                && targets.iter().all(|it| it.starred().is_none()) =>
            {
                targets
                    .iter()
                    .zip(parts)
                    .try_for_each(|(target, part)| self.assign_item(target, part))
            }
            (_, item) => {
                let slot = self.materialise(item, target.span)?;
                self.assign(target, slot)
            }
        }
    }

    pub(super) fn materialise(&mut self, item: LoopItem, span: Span) -> Checked<Slot> {
        match item {
            LoopItem::Whole(slot) => Ok(slot),
            LoopItem::Parts(parts) => {
                let parts = self.materialise_all(parts, span)?;
                self.applied(Builtin::Make(Kind::Tuple), &parts, span)
            }
        }
    }

    fn materialise_all(&mut self, items: Vec<LoopItem>, span: Span) -> Checked<Vec<Slot>> {
        items.into_iter().map(|item| self.materialise(item, span)).collect()
    }

    fn library_call<'e>(&self, source: &'e Expression) -> Option<(&'static str, &'e [Argument])> {
        let ExpressionKind::Call(function, arguments) = &*source.kind else { return None };
        let Ok(Callee::Library(name)) = self.callee(function) else { return None };
        Some((name, arguments))
    }

    pub(super) fn is_lazy(&self, source: &Expression) -> bool {
        matches!(*source.kind, ExpressionKind::Comprehension(Comprehension { kind: None, .. }))
            || self.library_call(source).is_some_and(|(name, _)| LAZY.contains(&name))
    }

    /// Returns whether a source's items can be consumed one by one, so that the solver never holds
    /// them all.
    pub(super) fn is_a_stream(&self, source: &Expression) -> bool {
        self.is_lazy(source)
            || matches!(
                *source.kind,
                ExpressionKind::Comprehension(Comprehension { kind: Some(Kind::List), .. })
            )
    }

    /// Compiles a source whose items are all needed at once.
    pub(super) fn iterable(&mut self, source: &Expression) -> Slot {
        if !self.is_lazy(source) {
            return self.value(source);
        }
        let list = self.recovering(source.span, |this| this.gathered(Kind::List, source));
        list.unwrap_or_else(|| self.literal(Word::NONE))
    }

    /// Makes a list, a set or a dict of what a comprehension or a lazy function gives.
    pub(super) fn gathered(&mut self, kind: Kind, source: &Expression) -> Checked<Slot> {
        let (span, whole) = (source.span, self.applied(Builtin::Make(kind), &[], source.span)?);
        let mut take = |this: &mut Self, item: LoopItem| {
            let (method, parts) = match (kind, item) {
                (Kind::Dict, LoopItem::Parts(pair)) => (Builtin::SetItem, pair),
                (Kind::Set, item) => (Builtin::Include, vec![item]),
                (_, item) => (Builtin::Append, vec![item]),
            };
            let parts = this.materialise_all(parts, span)?;
            this.mutate(method, &[&[whole], &parts[..]].concat(), span)
        };
        self.with_temporaries(|this| this.stream(source, &mut take)).map(|()| whole)
    }

    /// Compiles a loop over a source. A comprehension yields each item at once, whatever its
    /// brackets.
    pub(super) fn stream(
        &mut self,
        source: &Expression,
        body: LoopBody<'_, 'a, 'heap>,
    ) -> Checked<()> {
        match &*source.kind {
            ExpressionKind::Comprehension(comprehension) => {
                let outside = self.scope.locals.len();
                self.clauses(comprehension, 0, outside, body)?;
                self.scope.locals.truncate(outside);
                Ok(())
            }
            _ => self.each(source, None, body),
        }
    }

    /// Compiles a comprehension from the clause `first` on. `outside` counts the locals that are
    /// not its own.
    fn clauses(
        &mut self,
        comprehension: &Comprehension,
        first: usize,
        outside: usize,
        body: LoopBody<'_, 'a, 'heap>,
    ) -> Checked<()> {
        let Some(Clause { target, items, conditions }) = comprehension.clauses.get(first) else {
            let item = match (&*comprehension.item.kind, comprehension.kind) {
                (ExpressionKind::Collection(_, pair), Some(Kind::Dict)) => LoopItem::Parts(
                    self.operands(&Vec::from_iter(pair))?
                        .into_iter()
                        .map(LoopItem::Whole)
                        .collect(),
                ),
                _ => LoopItem::Whole(self.value(&comprehension.item)),
            };
            // The consumer of the item cannot see the comprehension's names.
            let own = self.scope.locals.split_off(outside);
            body(self, item)?;
            self.scope.locals.extend(own);
            return Ok(());
        };
        let mut names = Vec::new();
        for leaf in target.leaves() {
            let Some(name) = leaf.name() else { return self.unassignable(leaf) };
            names.push((name.to_string(), self.new_temporary(leaf.span)?));
        }
        self.each(items, target.name().map(|_| names[0].1), &mut |this, item| {
            let known = this.scope.locals.len();
            this.scope.locals.extend(names.clone());
            this.assign_item(target, item)?;
            let skips = conditions.iter().map(|condition| this.branch(condition, false));
            let skips = skips.collect::<Checked<Vec<_>>>()?;
            this.clauses(comprehension, first + 1, outside, body)?;
            this.patch_jumps(skips.concat());
            this.scope.locals.truncate(known);
            Ok(())
        })
    }

    /// Compiles a loop over a source as `for` does. Each item may go straight to `destination`.
    pub(super) fn each(
        &mut self,
        source: &Expression,
        destination: Option<Slot>,
        body: LoopBody<'_, 'a, 'heap>,
    ) -> Checked<()> {
        let span = source.span;
        let is_plain = |all: &[Argument]| {
            all.iter().all(|it| it.name.is_none() && it.value.starred().is_none())
        };
        match self.library_call(source) {
            None if self.is_lazy(source) => self.stream(source, body),
            Some(("range", ends)) if is_plain(ends) && (1..=3).contains(&ends.len()) => {
                let ends = ends
                    .iter()
                    .map(|end| self.loop_invariant(&end.value))
                    .collect::<Checked<Vec<_>>>()?;
                let [zero, one] = [Word::ZERO, Word::ONE].map(|word| self.literal(word));
                let ends = match ends[..] {
                    [start, stop, step] => [start, stop, step],
                    [start, stop] => [start, stop, one],
                    _ => [zero, ends[0], one],
                };
                self.count(ends, destination, span, body)
            }
            Some(("enumerate", arguments)) => {
                let [items, start] =
                    self.written_arguments("enumerate", "items start?", arguments, span)?;
                let (next, number) = (self.new_temporary(span)?, self.new_temporary(span)?);
                self.value_into(
                    start.unwrap_or(&ExpressionKind::Literal(Literal::Whole(0)).at(span)),
                    next,
                )?;
                self.each(items.unwrap_or(source), None, &mut |this, item| {
                    let right = this.literal(Word::ONE);
                    this.copy(next, number, span);
                    this.emit(
                        span,
                        Op::Combine { to: next, operator: Operator::Plus, left: next, right },
                    );
                    body(this, LoopItem::Parts(vec![LoopItem::Whole(number), item]))
                })
            }
            Some(("reversed", arguments)) => {
                let items = self.builtin_arguments("reversed", "sequence", arguments, span)?[0];
                self.each_in(items, true, destination, span, body)
            }
            Some(("zip", [rows])) if let Some(rows) = rows.value.starred() => {
                let rows = self.iterable(rows);
                let columns = self.applied(Builtin::Transpose, &[rows], span)?;
                self.each_in(columns, false, destination, span, body)
            }
            Some(("zip", sources @ [_, ..])) if is_plain(sources) => {
                self.zipped(sources, span, body)
            }
            Some(("map", all @ [function, sources @ ..]))
                if is_plain(all) && !sources.is_empty() =>
            {
                self.zipped(sources, span, &mut |this, item| {
                    let parts = if let LoopItem::Parts(parts) = item { parts } else { vec![item] };
                    let arguments = this.materialise_all(parts, span)?;
                    let mapped = this.call_with(&function.value, &arguments)?;
                    body(this, LoopItem::Whole(mapped))
                })
            }
            Some(("filter", all @ [function, items])) if is_plain(all) => {
                self.each(&items.value, None, &mut |this, item| {
                    let item = this.materialise(item, span)?;
                    let on = this.key_of(Some(&function.value), item)?;
                    let skip = this.emit(span, Op::Branch { on, when: false, target: 0 });
                    body(this, LoopItem::Whole(item))?;
                    this.patch_jumps([skip]);
                    Ok(())
                })
            }
            Some((name @ ("zip" | "map" | "filter"), _)) => {
                let usage = if name == "zip" { "first, second" } else { "function, items" };
                span.refuse(
                    format!("{name}() takes other arguments"),
                    format!("write {name}({usage})"),
                )
            }
            _ => {
                let items = self.value(source);
                self.each_in(items, false, destination, span, body)
            }
        }
    }

    /// Compiles a value to a slot that the loop's body cannot change.
    fn loop_invariant(&mut self, value: &Expression) -> Checked<Slot> {
        let (slots_in_use, slot) = (self.scope.slots_in_use, self.value(value));
        let is_fixed =
            slot >= FIRST_STATIC && !(self.scope.is_top_level && self.code.is_global(slot));
        if is_fixed || (slots_in_use..self.scope.slots_in_use).contains(&(slot as usize)) {
            return Ok(slot);
        }
        let to = self.new_temporary(value.span)?;
        self.copy(slot, to, value.span);
        Ok(to)
    }

    pub(super) fn count(
        &mut self,
        [start, stop, step]: [Slot; 3],
        destination: Option<Slot>,
        span: Span,
        body: LoopBody<'_, 'a, 'heap>,
    ) -> Checked<()> {
        let (next, to) =
            (self.new_temporary(span)?, destination.map_or_else(|| self.new_temporary(span), Ok)?);
        self.copy(start, next, span);
        self.repeat(span, |this| {
            let end = this.emit(span, Op::Count { to, next, stop, step, target: 0 });
            body(this, LoopItem::Whole(to)).map(|()| vec![end])
        })
    }

    /// Emits the setup of a loop over a value, and returns the operation that takes its next item.
    fn start_on(
        &mut self,
        value: Slot,
        backwards: bool,
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<(Op, Slot)> {
        let (next, to) =
            (self.new_temporary(span)?, destination.map_or_else(|| self.new_temporary(span), Ok)?);
        let [zero, one] = [Word::ZERO, Word::ONE].map(|word| self.literal(word));
        if backwards {
            self.emit(
                span,
                Op::Apply { to: next, function: Builtin::Len, arguments: [value].into() },
            );
            self.emit(
                span,
                Op::Combine { to: next, operator: Operator::Minus, left: next, right: one },
            );
        } else {
            self.copy(zero, next, span);
        }
        let items = self.applied(Builtin::Iterate, &[value], span)?;
        Ok((Op::Next { to, next, items, backwards, target: 0 }, to))
    }

    pub(super) fn each_in(
        &mut self,
        value: Slot,
        backwards: bool,
        destination: Option<Slot>,
        span: Span,
        body: LoopBody<'_, 'a, 'heap>,
    ) -> Checked<()> {
        let (next, to) = self.start_on(value, backwards, destination, span)?;
        self.repeat(span, |this| {
            let end = this.emit(span, next);
            body(this, LoopItem::Whole(to)).map(|()| vec![end])
        })
    }

    /// The first source leads the loop. The others are made beforehand, which differs from Python
    /// only if making one changes something, and so that is refused.
    fn zipped(
        &mut self,
        sources: &[Argument],
        span: Span,
        body: LoopBody<'_, 'a, 'heap>,
    ) -> Checked<()> {
        let first = &sources[0].value;
        let leader = if self.is_lazy(first) || sources.len() == 1 {
            None
        } else {
            Some(self.loop_invariant(first)?)
        };
        let (mut others, mut ends) = (Vec::new(), Vec::new());
        for Argument { value, .. } in &sources[1..] {
            if self.is_lazy(value) && self.may_change_anything(value) {
                return self.cannot_be_kept("this", value.span);
            }
            let items = self.iterable(value);
            others.push(self.start_on(items, false, None, span)?);
        }
        let mut with_the_others = |this: &mut Self, item: LoopItem| {
            let mut parts = vec![item];
            for (next, to) in others.drain(..) {
                ends.push(this.emit(span, next));
                parts.push(LoopItem::Whole(to));
            }
            body(this, LoopItem::Parts(parts))
        };
        match leader {
            Some(items) => self.each_in(items, false, None, span, &mut with_the_others)?,
            None => self.each(first, None, &mut with_the_others)?,
        }
        self.patch_jumps(ends);
        Ok(())
    }
}
