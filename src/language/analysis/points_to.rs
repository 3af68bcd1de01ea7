//! Points-to analysis finds the allocation sites whose containers each operand may hold.
//!
//! The analysis is flow-sensitive for a function's variables. Parameters, results, top-level names
//! and the items of containers each have one set for the whole rulebook.

use super::Liveness;
use super::sites::SiteSet;
use crate::keys::Shape;
use crate::language::ir::{Code, FIRST_CARRIED, FIRST_STATIC, KeyInput, Op, Slot, Variables};
use crate::language::values::{Heap, Kind, Value, Word};
use rustc_hash::FxHashMap;

/// After visiting this many variables, the analysis assumes that any operand may be anything.
const MOST_WORK: usize = 20_000_000;

/// The analysis records these sets for each operation.
#[derive(Clone, Default)]
pub(super) struct OpPointsTo {
    /// The operands are in the order of [`Op::each_read`].
    pub(super) operands: Vec<SiteSet>,
    pub(super) result: SiteSet,
    /// An operation that makes a container has its own site here.
    pub(super) makes: SiteSet,
    /// The operation may mutate these containers, which are marked if they may be shared.
    pub(super) changes: SiteSet,
    pub(super) read_after: Variables,
}

pub(super) struct PointsTo {
    pub(super) operations: Vec<OpPointsTo>,
    /// Each site has one set for all that its containers may hold, keys and entries alike.
    items: [SiteSet; SiteSet::COUNT],
    /// The carried slots come first, and then the statics.
    pub(super) statics: Vec<SiteSet>,
    pub(super) parameters: Vec<Vec<SiteSet>>,
    pub(super) results: Vec<SiteSet>,
    pub(super) tuples: SiteSet,
    pub(super) dicts: SiteSet,
    pub(super) sets: SiteSet,
    /// Looking up a key may mutate the containers of these sites.
    pub(super) default_dicts: SiteSet,
    pub(super) made_in_functions: SiteSet,
    sites: FxHashMap<(usize, Option<u8>), u32>,
    pub(super) has_grown: bool,
}

fn of_a_constant(heap: &Heap, word: Word) -> SiteSet {
    match heap.value(word) {
        Value::Text(_) => SiteSet::TEXT,
        Value::Decimal(_) => SiteSet::DECIMAL,
        Value::Collection(it) => {
            let inner = SiteSet::from_iter(
                it.items.iter().chain(&it.entries).map(|&it| of_a_constant(heap, it)),
            );
            if inner.intersects(SiteSet::DECIMAL | SiteSet::FIXED_DECIMALS) {
                SiteSet::FIXED_DECIMALS
            } else {
                SiteSet::FIXED
            }
        }
        _ => SiteSet::NONE,
    }
}

/// A key that a file declares gets its marks from its declaration.
fn of_an_input(input: &KeyInput) -> SiteSet {
    match &input.shape {
        None if input.path.len() > 2 => SiteSet::TEXT | SiteSet::DECIMAL | SiteSet::FIXED_DECIMALS,
        Some(Shape::Number { .. }) => SiteSet::DECIMAL,
        Some(Shape::Choice(_)) => SiteSet::TEXT,
        _ => SiteSet::NONE,
    }
}

pub(super) fn find(
    code: &Code,
    callees_first: &[usize],
    inputs: &[KeyInput],
    heap: &Heap,
) -> PointsTo {
    let mut found = PointsTo::new(code, inputs, heap);
    let (mut at_jumps, mut work) = (FxHashMap::default(), 0);
    while std::mem::take(&mut found.has_grown) {
        for &function in callees_first.iter().rev().chain(callees_first) {
            let it = &code.functions[function];
            work += it.ops.len() * (4 + it.variables);
            if work > MOST_WORK {
                found.give_up(code);
                return found;
            }
            found.follow(code, heap, function, &mut at_jumps);
        }
    }
    found
}

impl PointsTo {
    fn new(code: &Code, inputs: &[KeyInput], heap: &Heap) -> Self {
        let mut statics = vec![SiteSet::NONE; (FIRST_STATIC - FIRST_CARRIED) as usize];
        statics.extend(code.statics.iter().map(|it| of_a_constant(heap, it.value)));
        for input in inputs {
            statics[(input.slot - FIRST_CARRIED) as usize] = of_an_input(input);
        }
        let mut operations = vec![OpPointsTo::default(); code.ops.len()];
        for range in code.functions.iter().map(|function| function.addresses()) {
            let before =
                Liveness::new(code, true).solve(&code.ops[range.clone()], range.start, |_| false);
            operations[range]
                .iter_mut()
                .zip(&before[1..])
                .for_each(|(it, after)| it.read_after = after.read);
        }
        let mut found = Self {
            operations,
            items: [SiteSet::NONE; SiteSet::COUNT],
            statics,
            parameters: code
                .functions
                .iter()
                .map(|it| vec![SiteSet::NONE; it.parameters.len()])
                .collect(),
            results: vec![SiteSet::NONE; code.functions.len()],
            tuples: SiteSet::NONE,
            dicts: SiteSet::NONE,
            sets: SiteSet::NONE,
            default_dicts: SiteSet::site(SiteSet::LAST),
            made_in_functions: SiteSet::THAWED,
            sites: FxHashMap::default(),
            has_grown: true,
        };
        for (site, marks) in [
            (SiteSet::FIXED, SiteSet::NONE),
            (SiteSet::FIXED_DECIMALS, SiteSet::DECIMAL),
            (SiteSet::THAWED, SiteSet::DECIMAL),
        ] {
            site.numbers().for_each(|number| found.items[number] = site | marks | SiteSet::TEXT);
        }
        found
    }

    fn give_up(&mut self, code: &Code) {
        for (operation, op) in self.operations.iter_mut().zip(&code.ops) {
            operation.operands = vec![SiteSet::ANYTHING; op.reads().len()];
            (operation.result, operation.makes) = (SiteSet::ANYTHING, SiteSet::ANYTHING);
            let may_change = matches!(
                op,
                Op::Apply { .. } | Op::Update { .. } | Op::Combine { .. } | Op::Shuffle { .. }
            );
            operation.changes = SiteSet::ANYTHING.only_if(may_change);
        }
        let shuffles = code.ops.iter().any(|op| matches!(op, Op::Shuffle { .. }));
        self.items.fill(SiteSet::ANYTHING - SiteSet::HIDDEN.only_if(!shuffles));
        self.statics.fill(SiteSet::ANYTHING);
        [self.tuples, self.dicts, self.sets] = [SiteSet::NONE; 3];
    }

    fn follow(
        &mut self,
        code: &Code,
        heap: &Heap,
        function: usize,
        at_jumps: &mut FxHashMap<usize, Vec<SiteSet>>,
    ) {
        let mut variables = self.parameters[function].clone();
        variables.resize(code.functions[function].variables.max(variables.len()), SiteSet::NONE);
        for at in code.functions[function].addresses() {
            for (own, other) in variables.iter_mut().zip(at_jumps.get(&at).into_iter().flatten()) {
                *own |= *other;
            }
            let op = &code.ops[at];
            if let Some(target) = op.target().map(|target| target as usize) {
                let there =
                    at_jumps.entry(target).or_insert_with(|| vec![SiteSet::NONE; variables.len()]);
                let grown =
                    there.iter_mut().zip(&variables).map(|(there, here)| there.grows_by(*here));
                self.has_grown |= grown.fold(false, |any, grown| any | grown) && target <= at;
            }
            self.transfer(code, heap, function, at, &mut variables);
            if !op.falls_through() {
                variables.fill(SiteSet::NONE);
            }
        }
    }

    pub(super) fn of(&self, slot: Slot, variables: &[SiteSet]) -> SiteSet {
        match slot.checked_sub(FIRST_CARRIED) {
            Some(place) => self.statics[place as usize] | SiteSet::SHARED,
            None => variables[slot as usize],
        }
    }

    /// Returns what some containers may hold. The items of a text are texts.
    pub(super) fn inside(&self, sites: SiteSet) -> SiteSet {
        SiteSet::from_iter(sites.numbers().map(|number| self.items[number])) | sites & SiteSet::TEXT
    }

    /// Returns some containers with all that they may hold, at any depth.
    pub(super) fn deep(&self, mut sites: SiteSet) -> SiteSet {
        while sites.grows_by(self.inside(sites)) {}
        sites
    }

    pub(super) fn store(&mut self, into: SiteSet, items: SiteSet) {
        for number in into.changeable().numbers() {
            self.has_grown |= self.items[number].grows_by(items - SiteSet::SHARED);
        }
    }

    /// Returns an operation's site, and adds `items` to what it may hold. An operation that makes
    /// tuples inside its result has a second site for those. `kind` is `None` where it depends on
    /// an operand.
    pub(super) fn site(&mut self, at: usize, kind: Option<Kind>, items: SiteSet) -> SiteSet {
        let next = (SiteSet::FIRST_FREE + self.sites.len() as u32).min(SiteSet::LAST);
        let number = *self.sites.entry((at, kind.map(|kind| kind as u8))).or_insert(next);
        let site = SiteSet::site(number);
        match kind.filter(|_| number < SiteSet::LAST) {
            Some(Kind::Tuple) => self.tuples |= site,
            Some(Kind::Set) => self.sets |= site,
            Some(kind) if kind.is_a_dict() => self.dicts |= site,
            _ => {}
        }
        self.store(site, items);
        site
    }

    /// Returns all that the carried values may be or hold.
    pub(super) fn carried(&self) -> SiteSet {
        self.deep(self.statics[..(FIRST_STATIC - FIRST_CARRIED) as usize].iter().copied().collect())
    }
}
