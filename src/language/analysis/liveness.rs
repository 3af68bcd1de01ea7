//! Liveness: which variables outlast each operation. Only those tell one state of a try from another.

use crate::language::ir::{
    Code, FIRST_CARRIED, Function, Looking, Need, Op, Slot, Variables, carried_bit,
};
use crate::language::values::{Builtin, Kind, Operator};

/// If parameters have not settled after so many rounds, all count as live.
const MOST_ROUNDS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::language) struct Needs {
    /// These variables are read again.
    pub(in crate::language) read: Variables,
    /// These are the ones among them whose value makes a difference.
    pub(in crate::language) live: Variables,
}

impl Needs {
    pub(in crate::language) fn of(&self, slot: Slot) -> Need {
        match (self.read.contains(slot), self.live.contains(slot)) {
            (_, true) => Need::Live,
            (true, _) => Need::TypeOnly,
            _ => Need::Dead,
        }
    }
}

pub(in crate::language) struct Liveness<'a> {
    functions: &'a [Function],
    /// Whether what only a trace needs counts too.
    narrates: bool,
    /// This has a bit for each carried name that makes a difference. More are added as they are found.
    carried_read: u64,
}

impl<'a> Liveness<'a> {
    pub(in crate::language) fn new(code: &'a Code, narrates: bool) -> Self {
        Self { functions: &code.functions, narrates, carried_read: code.carried_read }
    }

    /// Gives the needs before each of one function's operations, and none after the last. They start
    /// at the address `first`. One that `is_removable` needs nothing if nothing reads its result.
    pub(in crate::language) fn solve(
        &mut self,
        ops: &[Op],
        first: usize,
        is_removable: impl Fn(usize) -> bool,
    ) -> Vec<Needs> {
        let mut before = vec![Needs::default(); ops.len() + 1];
        let has_a_loop = ops.iter().any(|op| matches!(op, Op::Repeat(_)));
        loop {
            let mut has_changed = false;
            for (at, op) in ops.iter().enumerate().rev() {
                let goes_on = op.goes_on() && (self.narrates || !matches!(op, Op::Narration(_)));
                let mut needs = if goes_on { before[at + 1] } else { Needs::default() };
                if !(is_removable(at) && Self::is_unread(op, &needs)) {
                    self.go_back_through(op, &mut needs);
                }
                if let Some(target) = op.target() {
                    needs.read |= before[target as usize - first].read;
                    needs.live |= before[target as usize - first].live;
                }
                has_changed |= has_a_loop && before[at] != needs;
                before[at] = needs;
            }
            if !has_changed {
                return before;
            }
        }
    }

    /// Says whether nothing reads what an operation gives.
    #[inline]
    pub(in crate::language) fn is_unread(op: &Op, after: &Needs) -> bool {
        let is_unread = |slot: &Slot| *slot < FIRST_CARRIED && !after.read.contains(*slot);
        match op {
            Op::Reveal(card, Looking::AtTheCard) => is_unread(card),
            _ => op.target().is_none() && op.results().iter().all(is_unread),
        }
    }

    #[inline]
    fn go_back_through(&mut self, op: &Op, needs: &mut Needs) {
        let mut is_result_live = false;
        for &slot in op.results() {
            let is_a_variable = slot < FIRST_CARRIED;
            let is_idle = carried_bit(slot) & !self.carried_read != 0;
            is_result_live |= if is_a_variable { needs.live.contains(slot) } else { !is_idle };
            needs.read.remove(slot);
            needs.live.remove(slot);
        }
        let mut uses = |slot: Slot, need: Need| {
            if need != Need::Dead {
                needs.read.insert(slot);
            }
            if need == Need::Live {
                needs.live.insert(slot);
                self.carried_read |= carried_bit(slot);
            }
        };
        let passed_on = if is_result_live { Need::Live } else { Need::TypeOnly };
        match *op {
            Op::Call { function, ref arguments, .. } if !self.narrates => {
                let parameters = &self.functions[function as usize].parameters;
                arguments.iter().zip(parameters).for_each(|(&slot, &need)| uses(slot, need));
            }
            // The right operand keeps its true value, so that `x = x + x` still overflows for the solver.
            Op::Combine { operator: Operator::Plus | Operator::Minus, left, right, .. }
            | Op::Update { operator: Operator::Plus | Operator::Minus, left, right, .. } => {
                uses(left, passed_on);
                uses(right, Need::Live);
            }
            _ if only_passes_on(op) => op.each_read(|slot| uses(slot, passed_on)),
            _ => op.each_read(|slot| uses(slot, Need::Live)),
        }
    }
}

/// Says whether its operands matter only if its result does: it can be at fault for their types and sizes alone.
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

/// Finds what each parameter is to its function, and which carried names make a difference to play.
pub(super) fn find(code: &mut Code, callees_first: &[usize]) {
    code.functions.iter_mut().for_each(|function| function.parameters.fill(Need::Dead));
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = false;
        for &function in callees_first {
            let (mut liveness, range) =
                (Liveness::new(code, false), code.functions[function].addresses());
            let first = liveness.solve(&code.ops[range.clone()], range.start, |_| false)[0];
            let carried_read = liveness.carried_read;
            let parameters = &mut code.functions[function].parameters;
            for (slot, need) in (0..).zip(parameters) {
                has_changed |= std::mem::replace(need, first.of(slot)) != first.of(slot);
            }
            has_changed |= std::mem::replace(&mut code.carried_read, carried_read) != carried_read;
        }
        if !has_changed {
            return;
        }
    }
    code.functions.iter_mut().for_each(|function| function.parameters.fill(Need::Live));
    code.carried_read = u64::MAX;
}
