//! Dead-code elimination, and the joining of neighbours that inlining has left apart.

use super::partial::Body;
use crate::language::analysis::{Liveness, Needs};
use crate::language::bytecode::{Program, Purpose};
use crate::language::ir::{Address, Code, FIRST_CARRIED, Op, Slot};
use crate::language::values::{Builtin, Operator};

/// Moves what is worth keeping of a body to the end of a program. Gives the needs before each of its operations.
pub(super) fn append(program: &mut Program, code: &Code, body: &mut Body) -> Vec<Needs> {
    let mut is_a_target = vec![false; body.ops.len() + 1];
    body.ops
        .iter_mut()
        .filter_map(Op::target_mut)
        .for_each(|label| *label = body.labels[*label as usize]);
    for at in (0..body.ops.len()).rev() {
        // A jump to a jump goes straight on. Later ones have been seen to already.
        let Some(target) = body.ops[at].target() else { continue };
        let target = match body.ops.get(target as usize) {
            Some(&Op::Jump(further)) if target as usize > at => further,
            _ => target,
        };
        body.ops[at].target_mut().into_iter().for_each(|it| *it = target);
        is_a_target[target as usize] = true;
    }
    let narrates = program.purpose == Purpose::Narrating;
    let before = Liveness::new(code, narrates).solve(&body.ops, 0, |at| body.is_removable[at]);

    let first = program.ops.len();
    let (mut needs, mut addresses) =
        (Vec::with_capacity(before.len()), Vec::with_capacity(before.len()));
    // Nothing may be joined to what lies before this.
    let mut barrier = first;
    for (at, (op, origin)) in body.ops.drain(..).zip(body.origins.drain(..)).enumerate() {
        addresses.push(program.ops.len() as Address);
        barrier = if is_a_target[at] { program.ops.len() } else { barrier };
        let is_read_after = |slot: Slot| {
            let places = [op.goes_on().then_some(at + 1), op.target().map(|it| it as usize)];
            slot >= FIRST_CARRIED
                || places.into_iter().flatten().any(|it| before[it].read.contains(slot))
        };
        let is_idle = matches!(op, Op::Move { to, from } if to == from)
            || matches!(op, Op::Jump(to) if to as usize == at + 1);
        if is_idle || body.is_removable[at] && Liveness::is_unread(&op, &before[at + 1]) {
            continue;
        } else if !program.ops[barrier..]
            .last_mut()
            .is_some_and(|last| join(last, &op, is_read_after))
        {
            program.ops.push(op);
            program.origins.push(origin);
            needs.push(before[at]);
        }
    }
    body.is_removable.clear();
    addresses.push(program.ops.len() as Address);
    program.ops[first..]
        .iter_mut()
        .filter_map(Op::target_mut)
        .for_each(|target| *target = addresses[*target as usize]);
    needs.push(Needs::default());
    // What only a trace reads is worked out, but is no part of a saved state.
    if narrates {
        Liveness::new(code, false).solve(&program.ops[first..], first, |_| false)
    } else {
        needs
    }
}

/// Makes one operation do the work of the next too, if that is the last to read its result.
fn join(last: &mut Op, next: &Op, is_read_after: impl Fn(Slot) -> bool) -> bool {
    let (Op::Move { from: read, .. } | Op::Branch { on: read, .. }) = *next else { return false };
    if last.results() != [read] || last.target().is_some() || is_read_after(read) {
        return false;
    }
    match (&mut *last, next) {
        (Op::Unpack { .. }, _) => return false,
        (_, &Op::Move { to, .. }) => last.results_mut()[0] = to,
        (
            &mut Op::Combine { operator: Operator::Compare(comparison), left, right, .. },
            &Op::Branch { when, target, .. },
        ) => *last = Op::Test { left, comparison, right, when, target },
        (Op::Apply { function: Builtin::Not, arguments, .. }, &Op::Branch { when, target, .. }) => {
            *last = Op::Branch { on: arguments[0], when: !when, target }
        }
        _ => return false,
    }
    true
}
