//! Checks whether a loop has the same effect whatever the order of its items.
//!
//! A loop commutes if each loop-carried variable is a count, a minimum or maximum, a flag, or an
//! unshared container that only gathers items. A loop that gathers nothing may also stop early.

use super::effects::changes_shared;
use super::points_to::PointsTo;
use super::sites::SiteSet;
use crate::language::ir::{Code, Effects, FIRST_CARRIED, Op, Slot, Variables, carried_bit};
use crate::language::values::{Builtin, Operator};
use rustc_hash::FxHashMap;

/// All uses of one loop-carried variable must be of the same kind for the loop to commute.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LoopUse {
    Reads,
    Accumulates(Operator),
    /// The variable is set to this literal.
    Flags(Slot),
    Gathers,
    /// The variable is a dict keyed by the loop's item, and each entry depends only on its key.
    Maps,
}

pub(super) struct Commuting {
    /// The order of these containers follows from that of the items.
    pub(super) gathered: SiteSet,
    /// A loop pauses if a state may be saved inside it.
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
    body().for_each(|at| effects.add_side_effects(code, at));
    let leaves = |&at: &usize| {
        matches!(code.ops[at], Op::Return(_)) || code.ops[at].target().is_some_and(|it| it > end)
    };
    let exits = Vec::from_iter(body().filter(leaves));
    let mut loop_carried = points_to.operations[start].read_after;
    for &exit in &exits {
        loop_carried |= match code.ops[exit] {
            Op::Return(value) => Variables::from_iter([value]),
            ref op => points_to.operations[op.target()? as usize - 1].read_after,
        };
    }
    let is_loop_carried = |slot: Slot| slot >= FIRST_CARRIED || loop_carried.contains(slot);
    let is_item_kept = body().all(|at| code.ops[at].writes().all(|slot| slot != item));

    let (mut uses, mut gathered, mut read_by_callees) = (FxHashMap::default(), SiteSet::NONE, 0);
    for at in body() {
        let (op, found) = (&code.ops[at], &points_to.operations[at]);
        let first = found.operands.first().copied().unwrap_or_default();
        let is_whole = !found.result.intersects(SiteSet::TEXT | SiteSet::DECIMAL)
            && !found.result.has_containers();
        let special = match *op {
            _ if changes_shared(code, points_to, at) => return None,
            Op::Choose { .. } | Op::Wait(_) => return None,
            Op::Call { function, .. } => {
                let callee = &code.functions[function as usize].effects;
                read_by_callees |= callee.carried;
                if callee.acts { return None } else { None }
            }
            Op::Move { to, from } if code.literal(from).is_some() => {
                Some((to, LoopUse::Flags(from)))
            }
            Op::Combine { to, operator, left, .. } | Op::Update { to, operator, left, .. }
                if to == left =>
            {
                match operator {
                    Operator::Plus | Operator::Minus if is_whole => {
                        Some((to, LoopUse::Accumulates(Operator::Plus)))
                    }
                    Operator::Times | Operator::Union | Operator::Intersection if is_whole => {
                        Some((to, LoopUse::Accumulates(operator)))
                    }
                    Operator::Lesser | Operator::Greater if !found.result.has_containers() => {
                        Some((to, LoopUse::Accumulates(operator)))
                    }
                    Operator::Plus
                        if !(first | found.operands[1])
                            .intersects(SiteSet::TEXT | SiteSet::DECIMAL) =>
                    {
                        Some((to, LoopUse::Gathers))
                    }
                    _ => None,
                }
            }
            Op::Apply { function, ref arguments, .. } => match function {
                Builtin::Append | Builtin::Extend | Builtin::Include => {
                    Some((arguments[0], LoopUse::Gathers))
                }
                Builtin::Tally(Operator::Plus | Operator::Minus)
                    if tallies_whole_numbers(points_to, at) =>
                {
                    Some((arguments[0], LoopUse::Gathers))
                }
                Builtin::SetItem if arguments[1] == item && is_item_kept && !effects.rolls => {
                    Some((arguments[0], LoopUse::Maps))
                }
                _ => None,
            },
            _ => None,
        };
        let mut reads = op.reads();
        let mut all = Vec::new();
        match special.filter(|&(slot, _)| is_loop_carried(slot)) {
            Some((slot, how)) => {
                if !matches!(how, LoopUse::Flags(_)) {
                    reads.remove(0);
                }
                let is_in_place = matches!(op, Op::Apply { function: Builtin::Tally(_), .. })
                    && !first.intersects(points_to.dicts);
                gathered |= (first | found.result)
                    .only_if(matches!(how, LoopUse::Gathers | LoopUse::Maps) && !is_in_place);
                all.push((slot, how, at));
            }
            None if op.writes().any(is_loop_carried)
                || found.changes.has_containers() && is_loop_carried(reads[0]) =>
            {
                return None;
            }
            None => {}
        }
        all.extend(
            reads
                .into_iter()
                .filter(|&slot| is_loop_carried(slot))
                .map(|slot| (slot, LoopUse::Reads, at)),
        );
        for (slot, how, at) in all {
            let is_on_the_way_out = matches!(how, LoopUse::Flags(_)) && exits == [at + 1];
            if *uses.entry(slot).or_insert(how) != how
                || how != LoopUse::Reads && !exits.is_empty() && !is_on_the_way_out
            {
                return None;
            }
        }
    }
    let is_seen_by_a_callee = |(slot, how): (&Slot, &LoopUse)| {
        *how != LoopUse::Reads && carried_bit(*slot) & read_by_callees != 0
    };
    let is_sound = !is_loop_carried(item)
        && exits.len() <= usize::from(!effects.adds)
        && !uses.iter().any(is_seen_by_a_callee);
    // A callee may reveal a card, which is a roll too.
    let may_reveal = points_to.deep(SiteSet::ANYTHING.containers()).intersects(SiteSet::HIDDEN);
    is_sound.then_some(Commuting {
        gathered: gathered.containers(),
        pauses: effects.rolls || may_reveal,
    })
}

/// Sums of decimals and of texts depend on their order, so only whole numbers commute.
fn tallies_whole_numbers(points_to: &PointsTo, at: usize) -> bool {
    let operands = &points_to.operations[at].operands;
    let amounts = SiteSet::from_iter(operands[2..].iter().copied());
    !amounts.has_containers()
        && !amounts.intersects(SiteSet::TEXT)
        && !(amounts | points_to.inside(operands[0])).intersects(SiteSet::DECIMAL)
}
