//! This pass eliminates dead code, and makes peephole optimisations where inlining has left room
//! for them.

use super::partial::Residual;
use crate::language::analysis::{LiveSet, Liveness};
use crate::language::ir::{Code, CodeAddress, FIRST_CARRIED, Op, Slot};
use crate::language::values::{Builtin, Operator};

/// Simplifies a body, and returns the live set before each operation that is left, and after the
/// last.
pub(super) fn simplify(body: &mut Residual, code: &Code, narrates: bool) -> Vec<LiveSet> {
    let before = Liveness::new(code, narrates).solve(&body.ops, 0, |at| body.is_removable[at]);
    let first_kept = find_dead_code(body, &before);
    let mut is_a_target = vec![false; before.len()];
    let targets = (0..body.ops.len())
        .filter(|&at| first_kept[at] == at)
        .filter_map(|at| body.ops[at].target());
    targets.for_each(|target| is_a_target[target as usize] = true);

    let (mut live_sets, mut addresses) =
        (Vec::with_capacity(before.len()), Vec::with_capacity(before.len()));
    // No operation before the barrier may be fused with a later one, since a jump lands there.
    let mut barrier = 0;
    for at in 0..body.ops.len() {
        let (kept, (earlier, [op, ..])) = (live_sets.len(), body.ops.split_at_mut(at)) else {
            break;
        };
        addresses.push(kept as CodeAddress);
        barrier = if is_a_target[at] { kept } else { barrier };
        let last = earlier[barrier..kept].last_mut();
        if first_kept[at] != at || last.as_ref().is_some_and(|last| !last.falls_through()) {
            continue;
        }
        let is_read_after = |slot: Slot| {
            let places = [op.falls_through().then_some(at + 1), op.target().map(|it| it as usize)];
            slot >= FIRST_CARRIED
                || places.into_iter().flatten().any(|it| before[it].read.contains(slot))
        };
        let comes_after = |target: CodeAddress| first_kept[target as usize] == first_kept[at + 1];
        if last.is_some_and(|last| join(last, op, is_read_after, comes_after)) {
            body.is_removable[kept - 1] &= body.is_removable[at];
        } else {
            body.ops.swap(kept, at);
            (body.origins[kept], body.is_removable[kept]) =
                (body.origins[at], body.is_removable[at]);
            live_sets.push(before[at]);
        }
    }
    addresses.push(live_sets.len() as CodeAddress);
    body.truncate(live_sets.len());
    body.ops
        .iter_mut()
        .filter_map(Op::target_mut)
        .for_each(|target| *target = addresses[*target as usize]);
    live_sets.push(LiveSet::default());
    // A value that only a trace reads is computed, but is no part of a saved state.
    if narrates { Liveness::new(code, false).solve(&body.ops, 0, |_| false) } else { live_sets }
}

/// Maps each address to the first operation from there on that is not dead, and retargets each jump
/// to that.
fn find_dead_code(body: &mut Residual, before: &[LiveSet]) -> Vec<usize> {
    let mut first_kept = Vec::from_iter(0..=body.ops.len());
    for at in (0..body.ops.len()).rev() {
        let next = first_kept[at + 1];
        let past_a_jump = |kept: usize| match body.ops.get(kept) {
            Some(&Op::Jump(further)) if kept > at => further as usize,
            _ => kept,
        };
        let target = body.ops[at].target().map(|target| past_a_jump(first_kept[target as usize]));
        let is_dead = match body.ops[at] {
            Op::Move { to, from } if to == from => true,
            Op::Jump(_) | Op::Narration(_) => target == Some(past_a_jump(next)),
            _ if target.is_some() => body.is_removable[at] && target == Some(past_a_jump(next)),
            ref op => body.is_removable[at] && Liveness::is_unread(op, &before[at + 1]),
        };
        if is_dead {
            first_kept[at] = next;
        } else if let Some((own, target)) = body.ops[at].target_mut().zip(target) {
            *own = target as CodeAddress;
        }
    }
    first_kept
}

/// Fuses two operations, if `next` is the last to read `last`'s result, or is a jump that `last`
/// only jumps over.
fn join(
    last: &mut Op,
    next: &Op,
    is_read_after: impl Fn(Slot) -> bool,
    comes_after: impl Fn(CodeAddress) -> bool,
) -> bool {
    if let (Op::Branch { when, target, .. } | Op::Test { when, target, .. }, &Op::Jump(further)) =
        (&mut *last, next)
        && comes_after(*target)
    {
        (*when, *target) = (!*when, further);
        return true;
    }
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
