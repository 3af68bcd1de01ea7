//! An operation, fitted to one scenario when it is first met. It leads straight to the next that
//! does anything, so a rule that is switched off costs nothing, and nor does `say`.

use super::heap::Word;
use super::machine::Machine;
use crate::language::code::{Address, Op, Role, Slot};
use crate::language::values::{Builtin, Comparison, Operator, Value};

#[derive(Clone, Copy, Default)]
pub(super) struct Fitted {
    pub(super) way: Way,
    pub(super) to: Slot,
    pub(super) left: Slot,
    pub(super) right: Slot,
    pub(super) next: Address,
    /// Where it goes if its test holds; or its function, or the number of what is carried.
    pub(super) other: u32,
}

/// The quick way to do an operation, where its operands are plain.
#[derive(Clone, Copy, Default)]
pub(super) enum Way {
    #[default]
    NotFitted,
    /// There is none.
    Slow,
    /// It needs a table.
    Stop,
    Skip,
    Loop,
    Copy,
    Plus,
    Minus,
    Times,
    FloorOver,
    Lesser,
    Greater,
    Not,
    Compare(Orders),
    Test(Orders),
    Branch,
    CountUp,
    Unpack,
    Load,
    Store,
    Call,
    Return,
}

/// For which of less, equal and greater a comparison holds: a bit each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Orders(u8);

impl Orders {
    fn of(comparison: Comparison) -> Option<Self> {
        let holds =
            |right| comparison.holds(&Value::Whole(0), &Value::Whole(right)).ok().map(u8::from);
        let is_of_order = !matches!(
            comparison,
            Comparison::Is | Comparison::IsNot | Comparison::In | Comparison::NotIn
        );
        is_of_order.then(|| Some(Self(holds(1)? | holds(0)? << 1 | holds(-1)? << 2)))?
    }

    /// `None` if the words alone do not tell.
    #[inline(always)]
    pub(super) fn of_words(self, left: Word, right: Word) -> Option<bool> {
        let is_of_equality = self.0 & 1 == self.0 >> 2;
        let order = match left.numbers(right) {
            Some((left, right)) => left.cmp(&right) as i8,
            None if is_of_equality && (left.is_singular() || right.is_singular()) => {
                i8::from(left != right)
            }
            None => return None,
        };
        Some(self.0 >> (order + 1) & 1 == 1)
    }
}

impl Machine<'_> {
    #[cold]
    pub(super) fn fit(&mut self, at: Address) {
        let op = &self.code.ops[at as usize];
        op.each_read(|slot| self.load(slot));
        let onward = self.onward(at);
        let (to, is_last) =
            (op.writes().first().copied().unwrap_or_default(), matches!(op, Op::Return { .. }));
        let plain = Fitted {
            way: Way::Slow,
            to,
            next: if is_last { at } else { self.onward(at + 1) },
            ..Fitted::default()
        };
        let forking = |when: bool, target: Address| {
            let (next, other) = if when {
                (plain.next, self.onward(target))
            } else {
                (self.onward(target), plain.next)
            };
            Fitted { next, other, ..plain }
        };
        self.fitted[at as usize] = match *op {
            _ if onward != at => Fitted { way: Way::Skip, next: onward, ..plain },
            Op::Jump(target) => Fitted { way: Way::Loop, next: self.onward(target), ..plain },
            Op::Talk(_) => Fitted { way: Way::Skip, ..plain },
            Op::Copy { from, .. } => Fitted { way: Way::Copy, left: from, ..plain },
            Op::Combine { operator, left, right, .. } => {
                let way = match operator {
                    Operator::Plus => Way::Plus,
                    Operator::Minus => Way::Minus,
                    Operator::Times => Way::Times,
                    Operator::FloorOver => Way::FloorOver,
                    Operator::Lesser => Way::Lesser,
                    Operator::Greater => Way::Greater,
                    Operator::Compare(comparison) => {
                        Orders::of(comparison).map_or(Way::Slow, Way::Compare)
                    }
                    _ => Way::Slow,
                };
                Fitted { way, left, right, ..plain }
            }
            Op::Apply { function: Builtin::Not, ref of, .. } => {
                Fitted { way: Way::Not, left: of[0], ..plain }
            }
            Op::Test { left, comparison, right, when, target } => Fitted {
                way: Orders::of(comparison).map_or(Way::Slow, Way::Test),
                left,
                right,
                ..forking(when, target)
            },
            Op::Branch { on, when, target } => {
                Fitted { way: Way::Branch, left: on, ..forking(when, target) }
            }
            Op::Count { next, stop, step, target, .. } => {
                let way = if self.constant(step) == Some(&Value::Whole(1)) {
                    Way::CountUp
                } else {
                    Way::Slow
                };
                Fitted { way, left: next, right: stop, ..forking(true, target) }
            }
            Op::Next { target, .. } => forking(true, target),
            Op::Unpack { from, .. } => Fitted { way: Way::Unpack, left: from, ..plain },
            Op::Load { carried, .. } => Fitted { way: Way::Load, other: carried.into(), ..plain },
            Op::Store { carried, from }
                if self.listens() || self.code.carried_read >> carried & 1 == 1 =>
            {
                Fitted { way: Way::Store, left: from, other: carried.into(), ..plain }
            }
            Op::Call { function, .. } => Fitted { way: Way::Call, other: function, ..plain },
            Op::Return { value, link } => {
                Fitted { way: Way::Return, left: value, right: link, ..plain }
            }
            Op::Roll { .. } | Op::Choose { .. } | Op::Add { .. } | Op::Say(_) | Op::Thrown(_) => {
                Fitted { way: Way::Stop, ..plain }
            }
            _ => plain,
        };
    }

    /// Whether a function returns `None` at once, in this scenario.
    pub(in crate::language) fn is_idle(&self, function: usize) -> bool {
        let first = &self.code.ops[self.onward(self.code.functions[function].ops.start) as usize];
        matches!(*first, Op::Return { value, .. } if self.constant(value) == Some(&Value::None))
    }

    fn constant(&self, slot: Slot) -> Option<&Value> {
        let is_constant = matches!(self.code.roles[slot as usize], Role::Literal | Role::Global);
        Some(&self.constants[slot as usize])
            .filter(|value| is_constant && **value != Value::Unset && value.size() <= 100)
    }

    /// The first operation from here on that does anything in this scenario.
    fn onward(&self, mut at: Address) -> Address {
        for _ in 0..64 {
            let taken = |holds: bool, when: bool, target: Address| {
                if holds == when { target } else { at + 1 }
            };
            at = match self.code.ops[at as usize] {
                Op::Talk(end) => taken(self.listens(), false, end),
                Op::Jump(target) if target > at => target,
                Op::Branch { on, when, target } if let Some(on) = self.constant(on) => {
                    taken(on.is_true(), when, target)
                }
                Op::Test { left, comparison, right, when, target }
                    if let Some((left, right)) = self.constant(left).zip(self.constant(right))
                        && let Ok(holds) = comparison.holds(left, right) =>
                {
                    taken(holds, when, target)
                }
                _ => break,
            };
        }
        at
    }
}
