//! Liveness analysis finds the variables that each operation leaves for later use. Only those are
//! saved, so states that differ in dead variables are one state to the solver.

use crate::language::ir::{
    Code, FIRST_CARRIED, Function, Looking, Op, Slot, Usage, Variables, carried_bit,
};
use crate::language::values::{Builtin, Kind, Operator};

/// If the parameters reach no fixed point in this many rounds, all count as live.
const MOST_ROUNDS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::language) struct LiveSet {
    /// These variables are read again.
    pub(in crate::language) read: Variables,
    /// The live variables are those in `read` whose value, and not only their type, affects play.
    pub(in crate::language) live: Variables,
}

impl LiveSet {
    pub(in crate::language) fn of(&self, slot: Slot) -> Usage {
        match (self.read.contains(slot), self.live.contains(slot)) {
            (_, true) => Usage::Live,
            (true, _) => Usage::TypeOnly,
            _ => Usage::Dead,
        }
    }
}

pub(in crate::language) struct Liveness<'a> {
    functions: &'a [Function],
    /// Reads inside narration count only if this flag is set.
    narrates: bool,
    /// The mask has a bit for each carried name that affects play, and grows as more are found.
    carried_read: u64,
}

impl<'a> Liveness<'a> {
    pub(in crate::language) fn new(code: &'a Code, narrates: bool) -> Self {
        Self { functions: &code.functions, narrates, carried_read: code.carried_read }
    }

    /// Returns the live set before each operation of a function, and an empty one after the last.
    /// `ops` starts at the address `first`. A removable operation whose result is dead reads
    /// nothing.
    pub(in crate::language) fn solve(
        &mut self,
        ops: &[Op],
        first: usize,
        is_removable: impl Fn(usize) -> bool,
    ) -> Vec<LiveSet> {
        let mut before = vec![LiveSet::default(); ops.len() + 1];
        let has_a_loop = ops.iter().any(|op| matches!(op, Op::Repeat(_)));
        loop {
            let mut has_changed = false;
            for (at, op) in ops.iter().enumerate().rev() {
                let falls_through =
                    op.falls_through() && (self.narrates || !matches!(op, Op::Narration(_)));
                let mut live_set = if falls_through { before[at + 1] } else { LiveSet::default() };
                if !(is_removable(at) && Self::is_unread(op, &live_set)) {
                    self.transfer(op, &mut live_set);
                }
                if let Some(target) = op.target() {
                    live_set.read |= before[target as usize - first].read;
                    live_set.live |= before[target as usize - first].live;
                }
                has_changed |= has_a_loop && before[at] != live_set;
                before[at] = live_set;
            }
            if !has_changed {
                return before;
            }
        }
    }

    /// Returns whether all results of an operation are dead.
    #[inline]
    pub(in crate::language) fn is_unread(op: &Op, after: &LiveSet) -> bool {
        let is_unread = |slot: &Slot| *slot < FIRST_CARRIED && !after.read.contains(*slot);
        match op {
            Op::Reveal(card, Looking::AtTheCard) => is_unread(card),
            _ => op.target().is_none() && op.results().iter().all(is_unread),
        }
    }

    #[inline]
    fn transfer(&mut self, op: &Op, live_set: &mut LiveSet) {
        let mut is_result_live = false;
        for &slot in op.results() {
            let is_a_variable = slot < FIRST_CARRIED;
            let is_idle = carried_bit(slot) & !self.carried_read != 0;
            is_result_live |= if is_a_variable { live_set.live.contains(slot) } else { !is_idle };
            live_set.read.remove(slot);
            live_set.live.remove(slot);
        }
        let mut uses = |slot: Slot, usage: Usage| {
            if usage != Usage::Dead {
                live_set.read.insert(slot);
            }
            if usage == Usage::Live {
                live_set.live.insert(slot);
                self.carried_read |= carried_bit(slot);
            }
        };
        let passed_on = if is_result_live { Usage::Live } else { Usage::TypeOnly };
        match *op {
            Op::Call { function, ref arguments, .. } if !self.narrates => {
                let parameters = &self.functions[function as usize].parameters;
                arguments.iter().zip(parameters).for_each(|(&slot, &usage)| uses(slot, usage));
            }
            // The right operand keeps its true value, so that `x = x + x` still overflows for the
            // solver.
            Op::Combine { operator: Operator::Plus | Operator::Minus, left, right, .. }
            | Op::Update { operator: Operator::Plus | Operator::Minus, left, right, .. } => {
                uses(left, passed_on);
                uses(right, Usage::Live);
            }
            _ if only_passes_on(op) => op.each_read(|slot| uses(slot, passed_on)),
            _ => op.each_read(|slot| uses(slot, Usage::Live)),
        }
    }
}

/// Returns whether an operation's operands are live only if its result is, because any fault
/// depends on their types and sizes alone.
#[inline]
fn only_passes_on(op: &Op) -> bool {
    use Builtin::*;
    match op {
        Op::Move { .. } | Op::Require(_) | Op::Say(_) => true,
        Op::Combine { operator, .. } => {
            matches!(operator, Operator::Lesser | Operator::Greater | Operator::Compare(_))
        }
        Op::Apply { function, .. } => matches!(
            function,
            Not | Negative | Abs | Found | Concatenate | Format | Make(Kind::List | Kind::Tuple)
        ),
        _ => false,
    }
}

/// Finds the [`Usage`] of each parameter, and the carried names that affect play.
pub(super) fn find(code: &mut Code, callees_first: &[usize]) {
    code.functions.iter_mut().for_each(|function| function.parameters.fill(Usage::Dead));
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = false;
        for &function in callees_first {
            let (mut liveness, range) =
                (Liveness::new(code, false), code.functions[function].addresses());
            let first = liveness.solve(&code.ops[range.clone()], range.start, |_| false)[0];
            let carried_read = liveness.carried_read;
            let parameters = &mut code.functions[function].parameters;
            for (slot, usage) in (0..).zip(parameters) {
                has_changed |= std::mem::replace(usage, first.of(slot)) != first.of(slot);
            }
            has_changed |= std::mem::replace(&mut code.carried_read, carried_read) != carried_read;
        }
        if !has_changed {
            return;
        }
    }
    code.functions.iter_mut().for_each(|function| function.parameters.fill(Usage::Live));
    code.carried_read = u64::MAX;
}
