//! Which variables outlast each roll. Only those tell one state of a try from another.

use crate::language::code::{Code, Kept, Need, Op, Slot, Variables};
use crate::language::values::{Builtin, Kind, Operator};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Needs {
    /// Those that are read again, and those among them whose value makes a difference.
    read: Variables,
    live: Variables,
}

impl Needs {
    fn or(self, other: Self) -> Self {
        Self { read: self.read.or(other.read), live: self.live.or(other.live) }
    }

    fn without(self, written: Variables) -> Self {
        Self { read: self.read.without(written), live: self.live.without(written) }
    }

    fn of(self, variable: Variables) -> Need {
        match (self.read.meets(variable), self.live.meets(variable)) {
            (_, true) => Need::Live,
            (true, _) => Need::Faint,
            _ => Need::Dead,
        }
    }
}

/// What an operation does to the needs, on the way back through it.
struct Effect {
    jumps_to: Option<usize>,
    goes_on: bool,
    /// Whether all that it reads is live if its result is.
    passes_on: bool,
    written: Variables,
    uses: Needs,
}

pub(super) fn find(code: &mut Code, callees_first: &[usize]) {
    code.kept = vec![Kept::default(); code.ops.len()];
    for &function in callees_first {
        let ops = code.functions[function].ops.clone();
        let (first, end) = (ops.start as usize, ops.end as usize);
        let effects = Vec::from_iter((first..end).map(|at| effect(code, at, first)));
        let before = solve(&effects);

        let (variables, link) =
            (code.functions[function].variables.clone(), code.functions[function].link);
        let parameters = variables.iter().take(code.functions[function].parameters.len());
        code.functions[function].parameters =
            parameters.map(|&slot| before[0].of(code.variable(slot))).collect();
        for (at, effect) in effects.iter().enumerate() {
            if matches!(code.ops[first + at], Op::Roll { .. } | Op::Choose { .. } | Op::Call { .. })
            {
                let after = before[at + 1].without(effect.written);
                let [live, faint] = [Need::Live, Need::Faint].map(|need| {
                    let has_it = |&slot: &Slot| after.of(code.variable(slot)) == need;
                    Vec::from_iter(variables.iter().copied().filter(has_it))
                });
                let first_faint = live.len() as u32;
                code.kept[first + at] =
                    Kept { variables: [live, faint].concat().into(), first_faint, link };
            }
        }
    }
}

/// The needs before each operation.
fn solve(effects: &[Effect]) -> Vec<Needs> {
    let (mut before, mut has_changed) = (vec![Needs::default(); effects.len() + 1], true);
    while std::mem::take(&mut has_changed) {
        for (at, effect) in effects.iter().enumerate().rev() {
            let after = if effect.goes_on { before[at + 1] } else { Needs::default() };
            let mut needs = after.without(effect.written).or(effect.uses);
            if effect.passes_on && after.live.meets(effect.written) {
                needs.live = needs.live.or(effect.uses.read);
            }
            needs = effect.jumps_to.map_or(needs, |target| needs.or(before[target]));
            has_changed |= std::mem::replace(&mut before[at], needs) != needs;
        }
    }
    before
}

fn effect(code: &mut Code, at: usize, first: usize) -> Effect {
    let jumps_to = code.ops[at].target().map(|target| *target as usize - first);
    let op = &code.ops[at];
    let all = |slots: &[Slot]| {
        slots.iter().fold(Variables::default(), |all, &slot| all.or(code.variable(slot)))
    };
    let uses = match op {
        Op::Call { function, with, .. } => {
            let needs = &code.functions[*function as usize].parameters;
            let live = with
                .iter()
                .zip(needs)
                .filter(|(_, need)| **need == Need::Live)
                .map(|(slot, _)| *slot);
            let read = with
                .iter()
                .zip(needs)
                .filter(|(_, need)| **need != Need::Dead)
                .map(|(slot, _)| *slot);
            Needs { read: all(&Vec::from_iter(read)), live: all(&Vec::from_iter(live)) }
        }
        _ => {
            let read = all(&op.reads());
            let live = match *op {
                // The right operand keeps its true value, so that `x = x + x` still overflows for the solver.
                Op::Combine { operator: Operator::Plus | Operator::Minus, right, .. } => {
                    all(&[right])
                }
                _ if only_passes_on(op, code.carried_read) => Variables::default(),
                _ => read,
            };
            Needs { read, live }
        }
    };
    let goes_on = !matches!(op, Op::Jump(_) | Op::Talk(_) | Op::Return { .. });
    let passes_on = !matches!(op, Op::Call { .. });
    Effect { jumps_to, goes_on, passes_on, written: all(op.writes()), uses }
}

/// Whether its operands matter only if its result does: it can be at fault for their types and sizes alone.
fn only_passes_on(op: &Op, carried_read: u64) -> bool {
    match op {
        Op::Copy { .. } | Op::Write { .. } | Op::Gather { .. } | Op::Require(_) | Op::Say(_) => {
            true
        }
        Op::Store { carried, .. } => carried_read >> carried & 1 == 0,
        Op::Combine { operator, .. } => {
            matches!(operator, Operator::Lesser | Operator::Greater | Operator::Compare(_))
        }
        Op::Apply { function, .. } => {
            matches!(
                function,
                Builtin::Not
                    | Builtin::Negative
                    | Builtin::Abs
                    | Builtin::Found
                    | Builtin::Make(Kind::List | Kind::Tuple)
            )
        }
        _ => false,
    }
}
