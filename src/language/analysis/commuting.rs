//! Whether a loop comes to the same in whatever order it meets its items.
//!
//! It does if all that passes from one lap to the next is a count, a least or greatest value, a
//! flag, or a container of its own that only gathers. A loop that gathers nothing may also stop early.

use super::effects::changes_shared;
use super::points_to::PointsTo;
use super::sites::Sites;
use crate::language::ir::{Code, Effects, FIRST_CARRIED, Op, Slot, Variables, carried_bit};
use crate::language::values::{Builtin, Operator};
use rustc_hash::FxHashMap;

/// How a loop uses a variable that outlasts a lap. All its uses must be of one kind.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Reads,
    Accumulates(Operator),
    /// It is set to this literal.
    Flags(Slot),
    Gathers,
    /// It is a dict whose entry follows from its key, which is the loop's item.
    Maps,
}

pub(super) struct Commuting {
    /// The order of these containers follows from that of the items.
    pub(super) gathered: Sites,
    /// Whether a state may be saved inside the loop.
    pub(super) pauses: bool,
}

/// `start` is the address of an [`Op::Loop`] that goes through some items.
pub(super) fn check(code: &Code, points_to: &PointsTo, start: usize) -> Option<Commuting> {
    let (&Op::Loop(end), &Op::Next { to: item, backwards: false, .. }) =
        (&code.ops[start], &code.ops[start + 1])
    else {
        return None;
    };
    let body = || code.outside_narration(start + 2..end as usize);
    let mut effects = Effects::default();
    body().for_each(|at| effects.take_on_the_deeds(code, at));
    let leaves = |&at: &usize| {
        matches!(code.ops[at], Op::Return(_)) || code.ops[at].target().is_some_and(|it| it > end)
    };
    let exits = Vec::from_iter(body().filter(leaves));
    let mut outlasting = points_to.operations[start].read_after;
    for &exit in &exits {
        outlasting |= match code.ops[exit] {
            Op::Return(value) => Variables::from_iter([value]),
            ref op => points_to.operations[op.target()? as usize - 1].read_after,
        };
    }
    let outlasts = |slot: Slot| slot >= FIRST_CARRIED || outlasting.contains(slot);
    let is_item_kept = body().all(|at| code.ops[at].writes().all(|slot| slot != item));

    let (mut uses, mut gathered, mut read_by_callees) = (FxHashMap::default(), Sites::NONE, 0);
    for at in body() {
        let (op, found) = (&code.ops[at], &points_to.operations[at]);
        let first = found.operands.first().copied().unwrap_or_default();
        let is_whole =
            !found.result.meets(Sites::TEXT | Sites::DECIMAL) && !found.result.has_containers();
        let special = match *op {
            _ if changes_shared(code, points_to, at) => return None,
            Op::Choose { .. } | Op::Wait(_) => return None,
            Op::Call { function, .. } => {
                let callee = &code.functions[function as usize].effects;
                read_by_callees |= callee.carried;
                if callee.acts { return None } else { None }
            }
            Op::Move { to, from } if code.literal(from).is_some() => Some((to, Use::Flags(from))),
            Op::Combine { to, operator, left, .. } | Op::Update { to, operator, left, .. }
                if to == left =>
            {
                match operator {
                    Operator::Plus | Operator::Minus if is_whole => {
                        Some((to, Use::Accumulates(Operator::Plus)))
                    }
                    Operator::Times | Operator::Union | Operator::Intersection if is_whole => {
                        Some((to, Use::Accumulates(operator)))
                    }
                    Operator::Lesser | Operator::Greater if !found.result.has_containers() => {
                        Some((to, Use::Accumulates(operator)))
                    }
                    Operator::Plus
                        if !(first | found.operands[1]).meets(Sites::TEXT | Sites::DECIMAL) =>
                    {
                        Some((to, Use::Gathers))
                    }
                    _ => None,
                }
            }
            Op::Apply { function, ref arguments, .. } => match function {
                Builtin::Append | Builtin::Extend | Builtin::Include => {
                    Some((arguments[0], Use::Gathers))
                }
                Builtin::Tally(Operator::Plus | Operator::Minus)
                    if tallies_whole_numbers(points_to, at) =>
                {
                    Some((arguments[0], Use::Gathers))
                }
                Builtin::SetItem if arguments[1] == item && is_item_kept && !effects.rolls => {
                    Some((arguments[0], Use::Maps))
                }
                _ => None,
            },
            _ => None,
        };
        let mut reads = op.reads();
        let mut all = Vec::new();
        match special.filter(|&(slot, _)| outlasts(slot)) {
            Some((slot, how)) => {
                if !matches!(how, Use::Flags(_)) {
                    reads.remove(0);
                }
                let is_in_place = matches!(op, Op::Apply { function: Builtin::Tally(_), .. })
                    && !first.meets(points_to.dicts);
                gathered |= (first | found.result)
                    .only_if(matches!(how, Use::Gathers | Use::Maps) && !is_in_place);
                all.push((slot, how, at));
            }
            None if op.writes().any(outlasts)
                || found.changes.has_containers() && outlasts(reads[0]) =>
            {
                return None;
            }
            None => {}
        }
        all.extend(
            reads.into_iter().filter(|&slot| outlasts(slot)).map(|slot| (slot, Use::Reads, at)),
        );
        for (slot, how, at) in all {
            let is_on_the_way_out = matches!(how, Use::Flags(_)) && exits == [at + 1];
            if *uses.entry(slot).or_insert(how) != how
                || how != Use::Reads && !exits.is_empty() && !is_on_the_way_out
            {
                return None;
            }
        }
    }
    let is_seen_by_a_callee = |(slot, how): (&Slot, &Use)| {
        *how != Use::Reads && carried_bit(*slot) & read_by_callees != 0
    };
    let is_sound = !outlasts(item)
        && exits.len() <= usize::from(!effects.adds)
        && !uses.iter().any(is_seen_by_a_callee);
    // A callee may reveal a card, which is a roll too.
    let may_reveal = points_to.deep(Sites::ANYTHING.containers()).meets(Sites::HIDDEN);
    is_sound.then_some(Commuting {
        gathered: gathered.containers(),
        pauses: effects.rolls || may_reveal,
    })
}

/// Decimals and texts come to something else in another order.
fn tallies_whole_numbers(points_to: &PointsTo, at: usize) -> bool {
    let operands = &points_to.operations[at].operands;
    let amounts = Sites::from_iter(operands[2..].iter().copied());
    !amounts.has_containers()
        && !amounts.meets(Sites::TEXT)
        && !(amounts | points_to.inside(operands[0])).meets(Sites::DECIMAL)
}
