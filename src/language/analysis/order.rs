//! Order analysis finds how much of each allocation site's containers affects play: their order,
//! their contents, or only their length.
//!
//! The solver keeps a list whose order never matters as a multiset, so that a pool has few states.

use super::commuting;
use super::points_to::PointsTo;
use super::sites::SiteSet;
use crate::language::ir::{Code, Op, RollKind, Slot};
use crate::language::values::{Builtin, Comparator, Detail, Kind, Operator, Word};

struct OrderAnalysis<'a> {
    points_to: &'a PointsTo,
    contents: SiteSet,
    ordered: SiteSet,
    /// Each pair is a source and a container made from it, whose [`Detail`] the source must keep.
    flows: Vec<(SiteSet, SiteSet)>,
    /// These loops may go through their items in any order, and pause on the path.
    pausing_loops: Vec<usize>,
}

pub(super) fn find(code: &mut Code, hooks: impl Iterator<Item = usize>, points_to: &PointsTo) {
    let (contents, ordered) = (SiteSet::NONE, SiteSet::NONE);
    let mut analysis = OrderAnalysis {
        points_to,
        contents,
        ordered,
        flows: Vec::new(),
        pausing_loops: Vec::new(),
    };
    for function in code.played_from(hooks) {
        code.outside_narration(code.functions[function].addresses())
            .for_each(|at| analysis.observe(code, at));
    }
    analysis.propagate();

    let changed = SiteSet::from_iter(points_to.operations.iter().map(|it| it.changes)).containers();
    for (at, (op, info)) in code.ops.iter().zip(&mut code.info).enumerate() {
        let found = &points_to.operations[at];
        let hides = |sites: SiteSet| sites.intersects(SiteSet::HIDDEN);
        info.detail = analysis.detail(found.makes);
        info.is_changed = points_to.deep(found.makes).intersects(changed);
        let has_weights = matches!(op, Op::Roll { roll: RollKind::Choice, .. })
            && found.operands[1].has_containers();
        info.looks_at_cards = (has_weights || looks_inside(op))
            && hides(points_to.deep(found.operands.iter().copied().collect()));
        info.draws_a_card =
            drawn_from(op).is_some_and(|place| hides(points_to.inside(found.operands[place])));
    }
    // Saving sorts a list, so such a loop takes its items off a copy, which holds only those to
    // come.
    let saved = (points_to.made_in_functions | points_to.carried()).changeable() - points_to.sets;
    for &start in &analysis.pausing_loops {
        let is_sorted =
            points_to.operations[start + 1].operands[1].intersects(saved - analysis.ordered);
        if let [Op::Apply { function, .. }, _, next] = &mut code.ops[start - 1..=start + 1]
            && let Op::Next { to, items, target, .. } = *next
            && is_sorted
        {
            (*function, *next) = (Builtin::Snapshot, Op::Take { to, items, target });
            (code.info[start - 1].detail, code.info[start - 1].is_changed) =
                (Detail::Contents, true);
        }
    }
}

/// Returns the index of the operand that an operation takes an item from, if there is one.
fn drawn_from(op: &Op) -> Option<usize> {
    match op {
        Op::Next { .. } => Some(1),
        Op::Combine { operator: Operator::Index, .. }
        | Op::Apply { function: Builtin::Pop, .. }
        | Op::Unpack { .. }
        | Op::Roll { roll: RollKind::Die | RollKind::Choice, .. } => Some(0),
        _ => None,
    }
}

/// Returns whether an operation needs to know the cards in its operands. The others only move them
/// about.
fn looks_inside(op: &Op) -> bool {
    use Builtin::*;
    match op {
        Op::Combine { operator, .. } | Op::Update { operator, .. } => !matches!(
            operator,
            Operator::Plus
                | Operator::Times
                | Operator::Index
                | Operator::Compare(Comparator::Is | Comparator::IsNot)
        ),
        Op::Test { comparison, .. } => !matches!(comparison, Comparator::Is | Comparator::IsNot),
        Op::Apply { function, .. } => !matches!(
            function,
            Not | Make(_)
                | Convert(Kind::List)
                | Len
                | Fits
                | Slice
                | SetItem
                | SetSlice
                | Delete
                | DeleteSlice
                | Iterate
                | Found
                | Append
                | Extend
                | Insert
                | Pop
                | Clear
                | Reverse
                | Copy
                | Get
                | View(_)
                | SetDefault
        ),
        Op::Roll { roll: RollKind::Pool, .. } | Op::Choose { .. } | Op::Say(_) => true,
        _ => false,
    }
}

/// Returns whether the index of an operation on a list has just been drawn evenly from its places,
/// and has no other use.
fn takes_a_random_place(code: &Code, points_to: &PointsTo, at: usize) -> bool {
    let [list, index, ..] = code.ops[at].reads()[..] else { return false };
    let is = |slot: Slot, word: Word| code.literal(slot) == Some(word);
    let is_unset_after = |at: usize, slot: Slot| {
        code.ops[at].results().contains(&slot)
            || !points_to.operations[at].read_after.contains(slot)
    };
    let length = |op: &Op| match op {
        Op::Apply { to, function: Builtin::Len, arguments } if arguments[0] == list => Some(*to),
        _ => None,
    };
    let less_one = |op: &Op, of: Slot| match *op {
        Op::Combine { to, operator: Operator::Minus, left, right }
            if left == of && is(right, Word::ONE) =>
        {
            Some(to)
        }
        _ => None,
    };
    let rolled = |op: &Op, up_to: Slot, is_the_last: bool| match op {
        Op::Roll { to, roll, arguments } => match (roll, &arguments[..], is_the_last) {
            (RollKind::Range, &[start, stop, step], false)
                if is(start, Word::ZERO) && stop == up_to && is(step, Word::ONE) =>
            {
                Some((*to, 0))
            }
            (RollKind::Between, &[first, last], true) if is(first, Word::ZERO) && last == up_to => {
                Some((*to, 0))
            }
            (RollKind::Die, &[sides], false) if sides == up_to => Some((*to, 1)),
            _ => None,
        },
        _ => None,
    };
    let by_randrange = |[first, second]: &[Op; 2]| rolled(second, length(first)?, false);
    let by_randint =
        |[first, second, third]: &[Op; 3]| rolled(third, less_one(second, length(first)?)?, true);
    let by_a_die = |[first, second, third]: &[Op; 3]| match rolled(second, length(first)?, false)? {
        (face, 1) if is_unset_after(at - 1, face) => Some((less_one(third, face)?, 0)),
        _ => None,
    };
    let before = &code.ops[..at];
    let by_two = before.last_chunk().and_then(by_randrange).zip(Some(2));
    let by_three =
        || before.last_chunk().and_then(|ops| by_randint(ops).or(by_a_die(ops))).zip(Some(3));
    let Some((drawn, steps)) = by_two.or_else(by_three) else { return false };
    // No jump may enter the middle of that sequence of operations.
    let jumps_in = |op: &Op| {
        op.target().is_some_and(|target| (at + 1 - steps..=at).contains(&(target as usize)))
    };
    drawn == (index, 0) && is_unset_after(at, index) && !before.iter().any(jumps_in)
}

impl OrderAnalysis<'_> {
    fn detail(&self, sites: SiteSet) -> Detail {
        match (sites.intersects(self.ordered), sites.intersects(self.contents)) {
            (false, false) if sites.has_containers() => Detail::Length,
            (false, true) => Detail::Contents,
            _ => Detail::Order,
        }
    }

    fn propagate(&mut self) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            self.contents |= self.ordered;
            for &(from, to) in &self.flows {
                // A set has an order of its own.
                let is_ordered = (to.containers() - self.points_to.sets).intersects(self.ordered);
                has_grown |= self.ordered.grows_by(from.containers().only_if(is_ordered));
                has_grown |= self
                    .contents
                    .grows_by(from.containers().only_if(to.containers().intersects(self.contents)));
            }
        }
    }

    fn look_at_all_of(&mut self, sites: SiteSet) {
        self.ordered |= self.points_to.deep(sites).containers();
    }

    fn compare(&mut self, one: SiteSet, other: SiteSet) {
        self.look_at_all_of((one | other).only_if(one.has_containers() && other.has_containers()));
    }

    fn search(&mut self, container: SiteSet, wanted: SiteSet) {
        self.contents |= container;
        self.compare(self.points_to.inside(container), wanted);
    }

    /// Records the use of an index into a list, or of a key into a dict.
    fn index(&mut self, container: SiteSet, key: SiteSet) {
        self.search(container, key);
        self.look_at_all_of(key);
        self.ordered |= container.containers() - self.points_to.dicts;
    }

    fn observe(&mut self, code: &Code, at: usize) {
        let found = &self.points_to.operations[at];
        let operand = |place: usize| found.operands.get(place).copied().unwrap_or_default();
        let (first, second) = (operand(0), operand(1));
        match code.ops[at] {
            Op::Combine { operator: Operator::Index, .. }
            | Op::Apply { function: Builtin::Pop | Builtin::Delete, .. }
                if takes_a_random_place(code, self.points_to, at) =>
            {
                self.contents |= first
            }
            Op::Combine { operator: Operator::Compare(comparison), .. }
            | Op::Test { comparison, .. } => match comparison {
                Comparator::Is | Comparator::IsNot => {}
                Comparator::In | Comparator::NotIn => self.search(second, first),
                _ => self.compare(first, second),
            },
            Op::Combine { operator: Operator::Lesser | Operator::Greater, .. } => {
                self.compare(first, second)
            }
            Op::Combine { operator: Operator::Index, .. } => self.index(first, second),
            Op::Combine { .. } | Op::Update { .. } if found.result.has_containers() => {
                self.flows.push((first | second, found.result))
            }
            Op::Apply { function, ref arguments, .. } => {
                let has_keys = arguments.get(1).is_some_and(|&keys| code.literal(keys).is_none());
                self.apply(function, &found.operands, found.result, has_keys)
            }
            Op::Unpack { .. } => {
                self.ordered |= first.containers();
            }
            Op::Next { .. } => match commuting::check(code, self.points_to, at - 1) {
                Some(commuting) => {
                    self.contents |= second;
                    self.flows.push((second, commuting.gathered));
                    self.pausing_loops.extend(commuting.pauses.then_some(at - 1));
                }
                None => self.ordered |= second.containers(),
            },
            Op::Roll { roll: RollKind::Choice, .. } if second.has_containers() => {
                self.ordered |= (first | second).containers()
            }
            Op::Roll { roll: RollKind::Pool, .. } => self.sort(second),
            Op::Roll { .. } | Op::Shuffle { .. } => self.contents |= first,
            Op::Choose { .. } => self.look_at_all_of(found.operands.iter().copied().collect()),
            _ => {}
        }
    }

    fn sort(&mut self, list: SiteSet) {
        self.contents |= list;
        self.look_at_all_of(self.points_to.inside(list));
    }

    fn apply(&mut self, function: Builtin, operands: &[SiteSet], result: SiteSet, has_keys: bool) {
        use Builtin::*;
        let operand = |place: usize| operands.get(place).copied().unwrap_or_default();
        let (first, second) = (operand(0), operand(1));
        match function {
            Not
            | Len
            | Fits
            | Iterate
            | Found
            | Clear
            | Append
            | Reverse
            | Thaw
            | DefaultDict
            | Make(Kind::List | Kind::Tuple) => {}
            Make(Kind::Dict) => self.look_at_all_of(operands.iter().step_by(2).copied().collect()),
            Convert(Kind::List | Kind::Tuple) | Copy | View(_) | Elements => {
                self.flows.push((first, result))
            }
            Extend => self.flows.push((second, first)),
            Convert(Kind::Set | Kind::Counter) => {
                self.sort(first);
                self.flows.push((first, result));
            }
            Sorted | Sort if has_keys => {
                self.ordered |= first.containers();
                self.look_at_all_of(second);
            }
            Sorted | Sort | Reduce(Operator::Lesser | Operator::Greater) => self.sort(first),
            Reduce(_)
                if !second.has_containers()
                    && !(self.points_to.inside(first) | second).intersects(SiteSet::DECIMAL) =>
            {
                self.contents |= first
            }
            Count | Remove | Discard | Get => self.search(first, second),
            Include | SetDefault => self.look_at_all_of(second),
            Pop | Delete | SetItem => self.index(first, second),
            Tally(_) => {
                self.index(first, second);
                self.look_at_all_of(operand(2));
            }
            Slice | DeleteSlice | Insert | PopItem | MostCommon => {
                self.ordered |= first.containers()
            }
            _ => self.look_at_all_of(operands.iter().copied().collect()),
        }
    }
}
