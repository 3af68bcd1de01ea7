//! Expressions. Each leaves its value in a slot: a literal's, a name's, or a spare.

use super::Compiler;
use super::names::{Meaning, is_a_table};
use super::top_level::path;
use crate::language::code::{Address, Op, Role, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Expression, Form, Piece};
use crate::language::values::{Builtin, Comparison, Operator, Value};

impl Compiler<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Checked<Slot> {
        self.value_for(expression, None)
    }

    pub(super) fn values<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expression>,
    ) -> Checked<Vec<Slot>> {
        all.into_iter().map(|expression| self.value(expression)).collect()
    }

    pub(super) fn put(&mut self, expression: &Expression, to: Slot) -> Checked<()> {
        let from = self.briefly(|compiler| compiler.value_for(expression, Some(to)))?;
        self.copy(from, to, expression.span);
        Ok(())
    }

    pub(super) fn copy_of(&mut self, expression: &Expression) -> Checked<Slot> {
        let to = self.spare(expression.span)?;
        self.put(expression, to).map(|()| to)
    }

    pub(super) fn copy(&mut self, from: Slot, to: Slot, span: Span) {
        if from != to {
            self.emit(span, Op::Copy { to, from });
        }
    }

    /// Ends an expression with one operation. The spares beyond `in_use` held only its operands.
    pub(super) fn finish(
        &mut self,
        in_use: usize,
        wanted: Option<Slot>,
        span: Span,
        op: impl FnOnce(Slot) -> Op,
    ) -> Checked<Slot> {
        self.frame.spares_in_use = in_use;
        let to = wanted.map_or_else(|| self.spare(span), Ok)?;
        self.emit(span, op(to));
        Ok(to)
    }

    /// A table of literals is a literal.
    pub(super) fn apply(
        &mut self,
        function: Builtin,
        of: Vec<Slot>,
        in_use: usize,
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        if matches!(function, Builtin::Make(_) | Builtin::Negative)
            && of.iter().all(|&slot| self.role(slot) == Role::Literal)
            && let Ok(value) = function
                .apply(of.iter().map(|&slot| self.code.slots[slot as usize].clone()).collect())
        {
            return Ok(self.literal(value));
        }
        self.finish(in_use, wanted, span, |to| Op::Apply { to, function, of: of.into() })
    }

    /// `wanted` is a slot that the last operation may write to.
    fn value_for(&mut self, expression: &Expression, wanted: Option<Slot>) -> Checked<Slot> {
        let (span, in_use) = (expression.span, self.frame.spares_in_use);
        let (function, of) = match &*expression.form {
            Form::Literal(value) => return Ok(self.literal(value.clone())),
            Form::Name(_) | Form::Part(..) => return self.named(expression, wanted),
            Form::Call(function, arguments) => return self.call(function, arguments, wanted, span),
            Form::Template(pieces) => return self.template(pieces, wanted, span),
            Form::Comprehension(comprehension) if comprehension.is_lazy => {
                let fix =
                    "put it in square brackets, or give it to sum, any, all, min, max or sorted";
                return span.refuse("a comprehension in round brackets cannot be kept", fix);
            }
            Form::Comprehension(_) => return self.list_of(expression, false),
            Form::Binary(left, operator, right) => {
                let (left, operator, right) = (self.value(left)?, *operator, self.value(right)?);
                return self.finish(in_use, wanted, span, |to| Op::Combine {
                    to,
                    operator,
                    left,
                    right,
                });
            }
            Form::Compare(left, chain) if let [(comparison, right)] = chain.as_slice() => {
                let (left, right) = (self.value(left)?, self.compared(*comparison, right)?);
                let operator = Operator::Compare(*comparison);
                return self.finish(in_use, wanted, span, |to| Op::Combine {
                    to,
                    operator,
                    left,
                    right,
                });
            }
            Form::Compare(..) | Form::Either { .. } | Form::Choice { .. } => {
                return self.in_steps(expression, wanted);
            }
            Form::Items(kind, items) => (Builtin::Make(*kind), self.values(items)?),
            Form::Unary(function, of) => (*function, vec![self.value(of)?]),
            Form::Slice(of, ends) => {
                let none = self.literal(Value::None);
                let parts = [Some(of)].into_iter().chain(ends.iter().map(Option::as_ref));
                (
                    Builtin::Slice,
                    parts
                        .map(|part| part.map_or(Ok(none), |part| self.value(part)))
                        .collect::<Checked<_>>()?,
                )
            }
        };
        self.apply(function, of, in_use, wanted, span)
    }

    fn template(
        &mut self,
        pieces: &[Piece<Expression>],
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let in_use = self.frame.spares_in_use;
        let pieces = pieces.iter().map(|piece| match piece {
            Piece::Words(words) => Ok(Piece::Words(words.clone())),
            Piece::Field(value, format) => Ok(Piece::Field(self.value(value)?, *format)),
        });
        let pieces = pieces.collect::<Checked<_>>()?;
        self.finish(in_use, wanted, span, |to| Op::Write { to, pieces })
    }

    fn named(&mut self, expression: &Expression, wanted: Option<Slot>) -> Checked<Slot> {
        let (span, path) = (expression.span, path(expression).unwrap_or_default());
        let first = path.split('.').next().unwrap_or_default();
        if let Some(slot) = self.local(&path) {
            return self.read(&path, slot, span).map(|()| slot);
        } else if path.is_empty() || first != path && self.is_taken(first, span) {
            return span.refuse(
                "a value has no parts after a dot",
                if is_a_table(first) {
                    format!("here `{first}` is a name of the file's own; give that another name")
                } else {
                    "use an index, as in table[\"name\"], or a function, as in len(items)".into()
                },
            );
        } else if first != path && !is_a_table(first) {
            return self.unknown(first, Span { end: span.start + first.len() as u32, ..span });
        }
        match self.global(&path, span)? {
            Meaning::Value(slot) => Ok(slot),
            Meaning::Carried(carried) => {
                self.finish(self.frame.spares_in_use, wanted, span, |to| Op::Load {
                    to,
                    carried,
                    is_read: true,
                })
            }
            Meaning::Function => span.refuse(
                format!("`{path}` is a function, and is not called"),
                format!("write {path}()"),
            ),
        }
    }

    fn read(&mut self, name: &str, slot: Slot, span: Span) -> Checked<()> {
        let variable = self.code.variable(slot);
        if self.frame.surely_set.meets(variable) {
            return Ok(());
        } else if !self.frame.ever_set.meets(variable) && self.frame.loops.is_empty() {
            self.refuse_changing(name, span)?;
            return span.refuse(
                format!("`{name}` has no value yet"),
                format!("give it one above this line, as in {name} = 0"),
            );
        }
        let unsure = &mut self.code.functions[self.frame.function].unsure;
        unsure.extend((!unsure.contains(&slot)).then_some(slot));
        self.emit(span, Op::Require(slot));
        Ok(())
    }

    fn compared(&mut self, comparison: Comparison, right: &Expression) -> Checked<Slot> {
        let slot = self.value(right)?;
        let is_one_of_a_kind = matches!(
            self.code.slots[slot as usize],
            Value::None | Value::Truth(_) | Value::Outcome(_)
        );
        if matches!(comparison, Comparison::Is | Comparison::IsNot) && !is_one_of_a_kind {
            return right.span.refuse("`is` tests for None", "to compare values, write == or !=");
        }
        Ok(slot)
    }

    /// The forms that skip what they do not need.
    fn in_steps(&mut self, expression: &Expression, wanted: Option<Slot>) -> Checked<Slot> {
        let (span, to) = (expression.span, wanted.map_or_else(|| self.spare(expression.span), Ok)?);
        let end = match &*expression.form {
            Form::Either { left, stops_at, right } => {
                // `to` is set last, since the right side may read it.
                let (stops, stopped_at) = if matches!(*left.form, Form::Compare(..)) {
                    (self.branch(left, *stops_at)?, self.literal((*stops_at).into()))
                } else {
                    let on = self.briefly(|compiler| compiler.value(left))?;
                    (vec![self.emit(span, Op::Branch { on, when: *stops_at, target: 0 })], on)
                };
                self.put(right, to)?;
                let end = self.emit(span, Op::Jump(0));
                self.land(stops);
                self.copy(stopped_at, to, span);
                end
            }
            Form::Choice { condition, then, otherwise } => {
                let skips = self.branch(condition, false)?;
                self.put(then, to)?;
                let end = self.emit(span, Op::Jump(0));
                self.land(skips);
                self.put(otherwise, to)?;
                end
            }
            _ => {
                let ([no, yes], fails) = (
                    [false, true].map(|truth| self.literal(truth.into())),
                    self.branch(expression, false)?,
                );
                self.copy(yes, to, span);
                let end = self.emit(span, Op::Jump(0));
                self.land(fails);
                self.copy(no, to, span);
                end
            }
        };
        self.land([end]);
        Ok(to)
    }

    /// Gives the jumps that are taken if the condition's truth is `when`.
    pub(super) fn branch(&mut self, condition: &Expression, when: bool) -> Checked<Vec<Address>> {
        let span = condition.span;
        self.briefly(|compiler| match &*condition.form {
            Form::Literal(value) if value.is_true() != when => Ok(Vec::new()),
            Form::Unary(Builtin::Not, of) => compiler.branch(of, !when),
            Form::Either { left, stops_at, right } => {
                let (stops, mut jumps) =
                    (compiler.branch(left, *stops_at)?, compiler.branch(right, when)?);
                if *stops_at == when {
                    jumps.extend(stops)
                } else {
                    compiler.land(stops)
                }
                Ok(jumps)
            }
            Form::Compare(first, chain) => {
                let (mut left, mut jumps) = (compiler.value(first)?, Vec::new());
                for (number, &(comparison, ref right)) in (1..).zip(chain) {
                    let (right, when) =
                        (compiler.compared(comparison, right)?, when && number == chain.len());
                    jumps.push(
                        compiler.emit(span, Op::Test { left, comparison, right, when, target: 0 }),
                    );
                    left = right;
                }
                if when {
                    compiler.land(jumps.drain(..chain.len() - 1));
                }
                Ok(jumps)
            }
            _ => {
                let on = compiler.value(condition)?;
                Ok(vec![compiler.emit(span, Op::Branch { on, when, target: 0 })])
            }
        })
    }
}
