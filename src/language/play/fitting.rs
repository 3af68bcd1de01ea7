//! The operations, fitted to one scenario when they are first met, and laid out in the order in
//! which they then ran. A rule that is switched off costs nothing, and nor does `say`.

use super::heap::Word;
use super::machine::Machine;
use super::way::{Fitted, Total, Way};
use crate::language::code::{Address, Need, Op, Role, Roll, Slot};
use crate::language::values::{Builtin, Comparison, Operator, Value};

/// Where an operation lies among the fitted ones.
pub(super) type Place = u32;
/// No operation has this place.
pub(super) const NOT_FITTED: Place = 0;

impl Machine<'_> {
    /// Fits the operation that is about to run, and those that must follow it. Gives its place.
    #[cold]
    pub(super) fn fit(&mut self, from: Address) -> Place {
        let first = self.onward(from);
        if self.places[first as usize] == NOT_FITTED {
            self.fitted.pop_if(|last| matches!(last.way, Way::Jump(target) if target == from));
            let mut at = first;
            while let Some(next) = self.fit_one(at) {
                at = self.onward(next);
                // Which way a test goes is seen only when it is reached.
                let is_a_test =
                    matches!(self.code.ops[at as usize], Op::Test { .. } | Op::Branch { .. });
                if is_a_test || self.places[at as usize] != NOT_FITTED {
                    self.fitted.push(Fitted { way: Way::Jump(at), at, to: 0 });
                    break;
                }
            }
        }
        self.places[from as usize] = self.places[first as usize];
        self.places[first as usize]
    }

    /// Gives the address of the operation that belongs beside it, if one does.
    #[inline]
    fn fit_one(&mut self, at: Address) -> Option<Address> {
        let (op, mut next) = (&self.code.ops[at as usize], at + 1);
        match *op {
            // The metric is mostly fitted by its number.
            Op::Add { amount, .. } => self.load(amount),
            Op::Call { function, ref with, .. } if !self.listens() => {
                let needs = &self.code.functions[function as usize].parameters;
                let read = with.iter().zip(needs).filter(|(_, need)| **need != Need::Dead);
                read.for_each(|(&slot, _)| self.load(slot));
            }
            _ => op.each_read(|slot| self.load(slot)),
        }
        // It jumps if it comes out otherwise than now.
        let mut other_way = |jumps_now: bool, target: Address| {
            if jumps_now { std::mem::replace(&mut next, target) } else { target }
        };
        let way = match *op {
            Op::Jump(top) if top <= at => Way::Loop(top),
            Op::Jump(_) | Op::Talk(_) => Way::Jump(self.onward(at)),
            Op::Copy { from, .. } => Way::Copy(from),
            Op::Combine { operator, left, right, .. } => match operator {
                Operator::Plus => Way::Plus(left, right),
                Operator::Minus => Way::Minus(left, right),
                Operator::Times => Way::Times(left, right),
                Operator::FloorOver => Way::FloorOver(left, right),
                Operator::Lesser => Way::Lesser(left, right),
                Operator::Greater => Way::Greater(left, right),
                Operator::Compare(comparison) => self.comparing(left, comparison, right),
                _ => Way::Slow,
            },
            Op::Apply { function: Builtin::Not, ref of, .. } => Way::Not(of[0]),
            Op::Test { left, comparison, right, when, target } => {
                match self.comparing(left, comparison, right) {
                    Way::Below(if_so, left, right) => {
                        let now = self.get(left).is_below(self.get(right)).unwrap_or(if_so);
                        Way::IfBelow(left, right, !now, other_way((now == if_so) == when, target))
                    }
                    Way::Equal(if_so, left, right) => {
                        let now = self.get(left).equals(self.get(right)).unwrap_or(if_so);
                        Way::IfEqual(left, right, !now, other_way((now == if_so) == when, target))
                    }
                    _ => Way::SlowFork(target),
                }
            }
            Op::Branch { on, when, target } => {
                let now = self.heap.is_true(self.get(on));
                Way::If(on, !now, other_way(now == when, target))
            }
            Op::Count { next, stop, step, target, .. }
                if matches!(self.constant(step), Some(Value::Whole(1))) =>
            {
                Way::CountUp { next, stop, done: target }
            }
            Op::Count { target, .. } | Op::Next { target, .. } => Way::SlowFork(target),
            Op::Unpack { from, ref to } if let [_, second] = **to => {
                Way::UnpackPair { from, second }
            }
            Op::Load { carried, .. } => Way::Load(carried),
            Op::Store { carried, from }
                if self.listens() || self.code.carried_read >> carried & 1 == 1 =>
            {
                Way::Store(carried, from)
            }
            Op::Add { metric, amount } => self.adding(metric, amount).unwrap_or(Way::Stop),
            Op::Choose { options, usually, .. }
                if !self.asks
                    && self.code.roles[options as usize] == Role::Literal
                    && self.get(options) == Word::UNSET =>
            {
                Way::Usual(usually)
            }
            Op::Call { function, .. } if self.code.functions[function as usize].habits.folds => {
                Way::Fold
            }
            Op::Call { .. } => Way::Call,
            Op::Return { value, link } => Way::Return { value, link },
            Op::Roll { roll: Roll::Die, of, .. } => Way::Die(of),
            Op::Roll { roll: Roll::Chance, of, .. }
                if !self.listens()
                    && let Some(chance @ (0.0 | 1.0)) =
                        self.constant(of).and_then(Value::amount) =>
            {
                Way::Sure(chance == 1.0)
            }
            Op::Roll { .. } => Way::Roll,
            Op::Choose { .. } | Op::Wait(_) | Op::Say(_) | Op::Thrown(_) => Way::Stop,
            _ => Way::Slow,
        };
        self.places[at as usize] = self.fitted.len() as Place;
        self.fitted.push(Fitted { way, at, to: op.writes().first().copied().unwrap_or_default() });
        (!matches!(way, Way::Jump(_) | Way::Loop(_) | Way::Return { .. })).then_some(next)
    }

    #[inline]
    fn comparing(&self, left: Slot, comparison: Comparison, right: Slot) -> Way {
        match comparison {
            Comparison::Below => Way::Below(true, left, right),
            Comparison::AtLeast => Way::Below(false, left, right),
            Comparison::Above => Way::Below(true, right, left),
            Comparison::AtMost => Way::Below(false, right, left),
            Comparison::Equal => Way::Equal(true, left, right),
            Comparison::Unequal => Way::Equal(false, left, right),
            // 1 equals True, but is not it.
            Comparison::Is | Comparison::IsNot if self.get(right).is_a_truth() => Way::Slow,
            Comparison::Is => Way::Equal(true, left, right),
            Comparison::IsNot => Way::Equal(false, left, right),
            Comparison::In | Comparison::NotIn => Way::Slow,
        }
    }

    #[inline]
    fn adding(&self, metric: Slot, amount: Slot) -> Option<Way> {
        let Value::Metric(symbol) = self.constant(metric).filter(|_| !self.listens())? else {
            return None;
        };
        let total = self.metrics.get(symbol.number)?.as_ref()?.slot();
        Some(match self.constant(amount) {
            Some(_) => Way::AddTicks(total as Total, self.heap.ticks(self.get(amount), total)?),
            None => Way::Add(total as Total, amount),
        })
    }

    /// Whether a function returns `None` at once, in this scenario.
    pub(in crate::language) fn is_idle(&self, function: usize) -> bool {
        let first = &self.code.ops[self.onward(self.code.functions[function].ops.start) as usize];
        matches!(*first, Op::Return { value, .. } if self.constant(value) == Some(&Value::None))
    }

    #[inline]
    fn constant(&self, slot: Slot) -> Option<&Value> {
        let is_constant = matches!(self.code.roles[slot as usize], Role::Literal | Role::Global);
        Some(&self.constants[slot as usize])
            .filter(|value| is_constant && !matches!(value, Value::Unset) && value.size() <= 100)
    }

    /// The first operation from here on that does anything in this scenario.
    #[inline(always)]
    fn onward(&self, at: Address) -> Address {
        match self.code.ops[at as usize] {
            Op::Talk(_) | Op::Jump(_) | Op::Branch { .. } | Op::Test { .. } => self.skip_from(at),
            _ => at,
        }
    }

    fn skip_from(&self, mut at: Address) -> Address {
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
                    if let Some(left) = self.constant(left)
                        && let Some(right) = self.constant(right)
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
