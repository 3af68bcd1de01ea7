//! These transfer functions say what each operation does to the points-to sets.

use super::points_to::PointsTo;
use super::sites::SiteSet;
use crate::language::ir::{
    Code, Declaration, FIRST_CARRIED, Op, RollKind, Slot, Unpacking, carried_bit,
};
use crate::language::values::{Builtin, Heap, Kind, Operator, Word};

struct Transfer<'a> {
    found: &'a mut PointsTo,
    variables: &'a mut [SiteSet],
    at: usize,
    slots: Vec<Slot>,
    operands: Vec<SiteSet>,
    makes: SiteSet,
    changes: SiteSet,
}

/// A mutable copy of a constant belongs to the site `THAWED`.
fn thawed(sites: SiteSet) -> SiteSet {
    sites | SiteSet::THAWED.only_if(sites.intersects(SiteSet::FIXED | SiteSet::FIXED_DECIMALS))
}

impl PointsTo {
    pub(super) fn transfer(
        &mut self,
        code: &Code,
        heap: &Heap,
        function: usize,
        at: usize,
        variables: &mut [SiteSet],
    ) {
        let (op, is_top_level) = (&code.ops[at], code.functions[function].name.is_empty());
        let slots = op.reads();
        let operands = Vec::from_iter(slots.iter().map(|&slot| self.of(slot, variables)));
        let (makes, changes) = (SiteSet::NONE, SiteSet::NONE);
        let mut transfer = Transfer { found: self, variables, at, slots, operands, makes, changes };
        let result = transfer.result_of(op, code, heap, function);
        let Transfer { operands, makes, changes, .. } = transfer;
        for &slot in op.results() {
            match slot.checked_sub(FIRST_CARRIED) {
                Some(place) => {
                    let value = if is_top_level && carried_bit(slot) != 0 {
                        thawed(result)
                    } else {
                        result
                    };
                    self.has_grown |= self.statics[place as usize].grows_by(value);
                }
                None => variables[slot as usize] = result,
            }
        }
        if is_top_level {
            // The constants inside a first value are copied for each trial too.
            let first_values = self.carried();
            for site in
                first_values.changeable().numbers().map(|number| SiteSet::site(number as u32))
            {
                self.store(site, thawed(self.inside(site)));
            }
        } else {
            self.made_in_functions |= makes;
        }
        let operation = &mut self.operations[at];
        (operation.operands, operation.result) = (operands, result);
        (operation.makes, operation.changes) = (makes, changes);
    }
}

impl Transfer<'_> {
    fn operand(&self, place: usize) -> SiteSet {
        self.operands.get(place).copied().unwrap_or_default()
    }

    fn inside(&self, place: usize) -> SiteSet {
        self.found.inside(self.operand(place))
    }

    /// Returns an item that is taken out of an operand. A hidden card is revealed by then.
    fn item_of(&self, place: usize) -> SiteSet {
        (self.inside(place) - SiteSet::HIDDEN) | SiteSet::SHARED
    }

    /// Marks an operand as aliased, and returns it.
    fn shared(&mut self, place: usize) -> SiteSet {
        let slot = self.slots.get(place).map_or(usize::MAX, |&slot| slot as usize);
        self.variables.get_mut(slot).into_iter().for_each(|variable| *variable |= SiteSet::SHARED);
        self.operand(place) | SiteSet::SHARED
    }

    fn all_shared(&mut self, from: usize) -> SiteSet {
        (from..self.operands.len()).map(|place| self.shared(place)).collect()
    }

    fn make(&mut self, kind: Option<Kind>, items: SiteSet) -> SiteSet {
        self.makes = self.found.site(self.at, kind, items);
        let is_like_one = kind.is_none() && self.operand(0).intersects(self.found.default_dicts);
        let default_dict = self.makes.only_if(is_like_one || kind == Some(Kind::DefaultDict));
        self.found.has_grown |= self.found.default_dicts.grows_by(default_dict);
        self.makes
    }

    fn pairs_of(&mut self, items: SiteSet) -> SiteSet {
        let pairs = self.found.site(self.at, Some(Kind::Tuple), items);
        self.make(Some(Kind::List), pairs)
    }

    /// Records a mutation that may store `items` in `containers`.
    fn change(&mut self, containers: SiteSet, items: SiteSet) {
        self.found.store(containers, items);
        self.changes |= containers.changeable() | containers & SiteSet::SHARED;
    }

    /// Reordering an unaliased list counts as making a new one, which can then have its own
    /// detail.
    fn reorder(&mut self, more_items: SiteSet) {
        let list = self.operand(0);
        self.change(list, SiteSet::NONE);
        if list.intersects(SiteSet::SHARED) {
            self.found.store(list, more_items);
            self.makes = list.containers();
        } else {
            self.variables[self.slots[0] as usize] =
                self.make(Some(Kind::List), self.inside(0) | more_items);
        }
    }

    fn result_of(&mut self, op: &Op, code: &Code, heap: &Heap, function: usize) -> SiteSet {
        let first = self.operand(0);
        match *op {
            Op::Move { from, .. } if self.found.operations[self.at].read_after.contains(from) => {
                self.shared(0)
            }
            Op::Move { .. } => first,
            Op::Combine { operator: Operator::Index, .. } => self.index(),
            Op::Combine { operator: Operator::Lesser | Operator::Greater, .. } => {
                self.all_shared(0)
            }
            Op::Combine { operator, right, .. } => {
                let is_whole = code.literal(right).and_then(Word::number).is_some_and(|it| it >= 0);
                self.combine(
                    operator,
                    [first, self.operand(1)],
                    operator == Operator::Power && !is_whole,
                )
            }
            Op::Update { to, operator, left, .. } => {
                let left = if to == left { first } else { self.shared(0) };
                self.update(operator, [left, self.operand(1)])
            }
            Op::Apply { function: Builtin::Thaw, ref arguments, .. } => {
                self.literal_table(heap, code.literal(arguments[0]).unwrap_or(Word::NONE))
            }
            Op::Apply { function, .. } => self.apply(function),
            Op::Unpack { how: Unpacking::Starred(_), .. } => {
                self.item_of(0) | self.make(Some(Kind::List), self.inside(0))
            }
            Op::Unpack { .. } => self.item_of(0) | self.all_shared(1),
            Op::Next { .. } => self.item_of(1),
            Op::Take { .. } | Op::Roll { roll: RollKind::Die | RollKind::Choice, .. } => {
                self.item_of(0)
            }
            Op::Roll { roll: RollKind::Pool, .. } => self.make(Some(Kind::List), self.item_of(1)),
            Op::Choose { .. } => self.item_of(1),
            Op::Thrown(_) => SiteSet::FIXED_DECIMALS,
            Op::Shuffle { .. } => {
                self.reorder(SiteSet::HIDDEN);
                SiteSet::NONE
            }
            Op::Call { function, .. } => {
                for place in 0..self.operands.len() {
                    let argument = self.shared(place);
                    self.found.has_grown |=
                        self.found.parameters[function as usize][place].grows_by(argument);
                }
                self.found.results[function as usize]
            }
            Op::Return(_) => {
                self.found.has_grown |= self.found.results[function].grows_by(first);
                SiteSet::NONE
            }
            // A key's values are of the kind of its default, ends, choices and example. Any list or
            // table may have decimals.
            Op::Declare { what: Declaration::Key(slot), .. } => {
                let [min, max, choices, example, fields, entries] =
                    [2, 3, 4, 8, 9, 10].map(|place| self.operand(place));
                let marks = self.found.deep(first | min | max | choices | example);
                let is_a_container =
                    (first | example | fields).has_containers() || entries != SiteSet::NONE;
                let value = marks & (SiteSet::TEXT | SiteSet::DECIMAL)
                    | SiteSet::FIXED_DECIMALS.only_if(is_a_container);
                self.found.has_grown |=
                    self.found.statics[(slot - FIRST_CARRIED) as usize].grows_by(value);
                SiteSet::NONE
            }
            _ => SiteSet::NONE,
        }
    }

    fn index(&mut self) -> SiteSet {
        let may_grow = self.operand(0) & self.found.default_dicts;
        if may_grow.has_containers() {
            self.change(may_grow | self.operand(0) & SiteSet::SHARED, self.operand(1));
        }
        self.item_of(0)
    }

    fn combine(
        &mut self,
        operator: Operator,
        [left, right]: [SiteSet; 2],
        may_be_decimal: bool,
    ) -> SiteSet {
        let (marks, makes_one) = match operator {
            Operator::Compare(_) => return SiteSet::NONE,
            Operator::Times => {
                ((left | right) & SiteSet::TEXT, left.has_containers() || right.has_containers())
            }
            _ => (left & right & SiteSet::TEXT, left.has_containers() && right.has_containers()),
        };
        let is_decimal = may_be_decimal
            || operator == Operator::Over
            || (left | right).intersects(SiteSet::DECIMAL);
        let container = if makes_one {
            self.make(None, self.found.inside(left | right))
        } else {
            SiteSet::NONE
        };
        marks | SiteSet::DECIMAL.only_if(is_decimal) | container
    }

    fn update(&mut self, operator: Operator, [left, right]: [SiteSet; 2]) -> SiteSet {
        let combined = self.combine(operator, [left, right], operator == Operator::Power);
        if !left.has_containers()
            || !(operator == Operator::Times
                || right.has_containers()
                || right.intersects(SiteSet::TEXT))
        {
            return combined;
        }
        self.change(left - self.found.tuples, self.found.inside(right));
        combined
            | self.make(None, self.found.inside(left | right))
            | left.containers()
            | left & SiteSet::SHARED
    }

    fn literal_table(&mut self, heap: &Heap, table: Word) -> SiteSet {
        let words =
            heap.collection(table).into_iter().flat_map(|it| it.items.iter().chain(&it.entries));
        let is_nested = words.clone().any(|&word| heap.kind(word).is_some());
        let marks = self.inside(0) & SiteSet::DECIMAL
            | SiteSet::TEXT
                .only_if(is_nested || words.into_iter().any(|&it| heap.as_text(it).is_some()));
        if !is_nested {
            return self.make(heap.kind(table), marks);
        }
        // One further site stands for all the tables inside it.
        let inner = self.found.site(self.at, None, marks);
        self.found.store(inner, inner);
        self.make(heap.kind(table), marks | inner)
    }

    fn apply(&mut self, function: Builtin) -> SiteSet {
        use Builtin::*;
        let (first, inside) = (self.operand(0), self.inside(0));
        if function.changes_its_receiver() {
            return self.change_by(function);
        }
        match function {
            Abs | Negative | Positive | Round => first & SiteSet::DECIMAL,
            Float | Sqrt | Log => SiteSet::DECIMAL,
            Concatenate | Format | Term | Counted | Listed | Duration | Folded | Nearest
            | Upper | Lower | Title | Capitalize | Strip | Join | Replace => SiteSet::TEXT,
            Split => self.make(Some(Kind::List), SiteSet::TEXT),
            Make(kind) => {
                let items = self.all_shared(0);
                self.make(Some(kind), items)
            }
            DefaultDict => self.make(Some(Kind::DefaultDict), thawed(first)),
            Range => SiteSet::FIXED,
            Convert(Kind::Dict) => self.make(Some(Kind::Dict), inside | self.found.inside(inside)),
            Convert(kind) => self.make(Some(kind), inside),
            Slice => self.make(None, inside) | first & SiteSet::TEXT,
            Copy => self.make(None, inside),
            Snapshot | Sorted | Elements => self.make(Some(Kind::List), inside),
            View(Kind::Entries) | MostCommon => self.pairs_of(inside),
            View(kind) => self.make(Some(kind), inside),
            Transpose => self.pairs_of(self.found.inside(inside)),
            Iterate | Found => self.all_shared(0),
            Reduce(Operator::Plus) => {
                self.combine(Operator::Plus, [self.operand(1), inside], false) | self.shared(1)
            }
            Reduce(_) => self.item_of(0),
            Get => self.item_of(0) | self.shared(2),
            _ => SiteSet::NONE,
        }
    }

    fn change_by(&mut self, method: Builtin) -> SiteSet {
        use Builtin::*;
        let receiver = self.operand(0);
        let added = match method {
            Sort => {
                self.reorder(SiteSet::NONE);
                return SiteSet::NONE;
            }
            Append | Include | Insert | SetItem | SetDefault => self.all_shared(1),
            Extend | Subtract => self.inside(1),
            Update => self.inside(1) | self.found.inside(self.inside(1)),
            SetSlice => self.inside(4),
            Tally(operator) => {
                let before = self.item_of(0) | self.shared(3);
                self.update(operator, [before, self.operand(2)]) | self.operand(1)
            }
            _ => SiteSet::NONE,
        };
        self.change(receiver, added);
        match method {
            Pop | SetDefault => self.item_of(0) | self.shared(2),
            PopItem => self.make(Some(Kind::Tuple), self.inside(0)),
            _ => SiteSet::NONE,
        }
    }
}
