//! Points-to analysis: which sites' containers each operand may be.
//!
//! It follows the flow of each function for its variables. Parameters, results, top-level names
//! and the items of containers each have one set for the whole rulebook.

use super::Liveness;
use super::sites::Sites;
use crate::keys::Shape;
use crate::language::ir::{Code, FIRST_CARRIED, FIRST_STATIC, Op, Slot, Variables};
use crate::language::resolve::Input;
use crate::language::values::{Heap, Kind, Value, Word};
use rustc_hash::FxHashMap;

/// Past so many variables looked at, it gives up, and takes any operand for anything.
const MOST_WORK: usize = 20_000_000;

/// What one operation was found to work on.
#[derive(Clone, Default)]
pub(super) struct Operation {
    /// These are in the order of [`Op::each_read`].
    pub(super) operands: Vec<Sites>,
    pub(super) result: Sites,
    /// This is the operation's own site, if it makes a container.
    pub(super) makes: Sites,
    /// It may change these, which are marked if they may be shared.
    pub(super) changes: Sites,
    pub(super) read_after: Variables,
}

pub(super) struct PointsTo {
    pub(super) operations: Vec<Operation>,
    /// Each site has here what its containers may hold, keys and entries alike.
    items: [Sites; Sites::COUNT],
    /// What is carried comes first, and then the statics.
    pub(super) statics: Vec<Sites>,
    pub(super) parameters: Vec<Vec<Sites>>,
    pub(super) results: Vec<Sites>,
    pub(super) tuples: Sites,
    pub(super) dicts: Sites,
    pub(super) sets: Sites,
    /// Looking up a key may change these.
    pub(super) default_dicts: Sites,
    pub(super) made_in_functions: Sites,
    sites: FxHashMap<(usize, Option<u8>), u32>,
    pub(super) has_grown: bool,
}

fn of_a_constant(heap: &Heap, word: Word) -> Sites {
    match heap.value(word) {
        Value::Text(_) => Sites::TEXT,
        Value::Decimal(_) => Sites::DECIMAL,
        Value::Collection(it) => {
            let inner = Sites::from_iter(
                it.items.iter().chain(&it.entries).map(|&it| of_a_constant(heap, it)),
            );
            if inner.meets(Sites::DECIMAL | Sites::FIXED_DECIMALS) {
                Sites::FIXED_DECIMALS
            } else {
                Sites::FIXED
            }
        }
        _ => Sites::NONE,
    }
}

/// A key that a file declares gets its marks from its declaration.
fn of_an_input(input: &Input) -> Sites {
    match &input.shape {
        None if input.path.len() > 2 => Sites::TEXT | Sites::DECIMAL | Sites::FIXED_DECIMALS,
        Some(Shape::Number { .. }) => Sites::DECIMAL,
        Some(Shape::Choice(_)) => Sites::TEXT,
        _ => Sites::NONE,
    }
}

pub(super) fn find(
    code: &Code,
    callees_first: &[usize],
    inputs: &[Input],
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
    fn new(code: &Code, inputs: &[Input], heap: &Heap) -> Self {
        let mut statics = vec![Sites::NONE; (FIRST_STATIC - FIRST_CARRIED) as usize];
        statics.extend(code.statics.iter().map(|it| of_a_constant(heap, it.value)));
        for input in inputs {
            statics[(input.slot - FIRST_CARRIED) as usize] = of_an_input(input);
        }
        let mut operations = vec![Operation::default(); code.ops.len()];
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
            items: [Sites::NONE; Sites::COUNT],
            statics,
            parameters: code
                .functions
                .iter()
                .map(|it| vec![Sites::NONE; it.parameters.len()])
                .collect(),
            results: vec![Sites::NONE; code.functions.len()],
            tuples: Sites::NONE,
            dicts: Sites::NONE,
            sets: Sites::NONE,
            default_dicts: Sites::site(Sites::LAST),
            made_in_functions: Sites::THAWED,
            sites: FxHashMap::default(),
            has_grown: true,
        };
        for (site, marks) in [
            (Sites::FIXED, Sites::NONE),
            (Sites::FIXED_DECIMALS, Sites::DECIMAL),
            (Sites::THAWED, Sites::DECIMAL),
        ] {
            site.numbers().for_each(|number| found.items[number] = site | marks | Sites::TEXT);
        }
        found
    }

    fn give_up(&mut self, code: &Code) {
        for (operation, op) in self.operations.iter_mut().zip(&code.ops) {
            operation.operands = vec![Sites::ANYTHING; op.reads().len()];
            (operation.result, operation.makes) = (Sites::ANYTHING, Sites::ANYTHING);
            let may_change = matches!(
                op,
                Op::Apply { .. } | Op::Update { .. } | Op::Combine { .. } | Op::Shuffle { .. }
            );
            operation.changes = Sites::ANYTHING.only_if(may_change);
        }
        let shuffles = code.ops.iter().any(|op| matches!(op, Op::Shuffle { .. }));
        self.items.fill(Sites::ANYTHING - Sites::HIDDEN.only_if(!shuffles));
        self.statics.fill(Sites::ANYTHING);
        [self.tuples, self.dicts, self.sets] = [Sites::NONE; 3];
    }

    fn follow(
        &mut self,
        code: &Code,
        heap: &Heap,
        function: usize,
        at_jumps: &mut FxHashMap<usize, Vec<Sites>>,
    ) {
        let mut variables = self.parameters[function].clone();
        variables.resize(code.functions[function].variables.max(variables.len()), Sites::NONE);
        for at in code.functions[function].addresses() {
            for (own, other) in variables.iter_mut().zip(at_jumps.get(&at).into_iter().flatten()) {
                *own |= *other;
            }
            let op = &code.ops[at];
            if let Some(target) = op.target().map(|target| target as usize) {
                let there =
                    at_jumps.entry(target).or_insert_with(|| vec![Sites::NONE; variables.len()]);
                let grown =
                    there.iter_mut().zip(&variables).map(|(there, here)| there.grows_by(*here));
                self.has_grown |= grown.fold(false, |any, grown| any | grown) && target <= at;
            }
            self.transfer(code, heap, function, at, &mut variables);
            if !op.goes_on() {
                variables.fill(Sites::NONE);
            }
        }
    }

    pub(super) fn of(&self, slot: Slot, variables: &[Sites]) -> Sites {
        match slot.checked_sub(FIRST_CARRIED) {
            Some(place) => self.statics[place as usize] | Sites::SHARED,
            None => variables[slot as usize],
        }
    }

    /// Gives what some containers may hold. The items of a text are texts.
    pub(super) fn inside(&self, sites: Sites) -> Sites {
        Sites::from_iter(sites.numbers().map(|number| self.items[number])) | sites & Sites::TEXT
    }

    /// Gives some containers with all that they may hold, at any depth.
    pub(super) fn deep(&self, mut sites: Sites) -> Sites {
        while sites.grows_by(self.inside(sites)) {}
        sites
    }

    pub(super) fn store(&mut self, into: Sites, items: Sites) {
        for number in into.changeable().numbers() {
            self.has_grown |= self.items[number].grows_by(items - Sites::SHARED);
        }
    }

    /// Gives the site of an operation, whose containers may hold these items. One that makes tuples
    /// inside its result has a second site for those. `kind` is `None` where it depends on an operand.
    pub(super) fn site(&mut self, at: usize, kind: Option<Kind>, items: Sites) -> Sites {
        let next = (Sites::FIRST_FREE + self.sites.len() as u32).min(Sites::LAST);
        let number = *self.sites.entry((at, kind.map(|kind| kind as u8))).or_insert(next);
        let site = Sites::site(number);
        match kind.filter(|_| number < Sites::LAST) {
            Some(Kind::Tuple) => self.tuples |= site,
            Some(Kind::Set) => self.sets |= site,
            Some(kind) if kind.is_a_dict() => self.dicts |= site,
            _ => {}
        }
        self.store(site, items);
        site
    }

    /// Gives all that what is carried may be, or may hold.
    pub(super) fn carried(&self) -> Sites {
        self.deep(self.statics[..(FIRST_STATIC - FIRST_CARRIED) as usize].iter().copied().collect())
    }
}
