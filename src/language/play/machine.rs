//! Runs the code as far as the next operation that needs a table.

use crate::language::code::{Address, Code, Op, Role, Slot};
use crate::language::limits::{MOST_ITEMS_HELD, MOST_WORK_IN_A_TRY, MOST_WORK_UNROLLED};
use crate::language::mistake::{Worked, fault};
use crate::language::syntax::Piece;
use crate::language::values::{Builtin, Comparison, Kind, Operator, Value, is_short_of};
use crate::words::count;

pub(in crate::language) struct Machine<'a> {
    code: &'a Code,
    pub(in crate::language) slots: Vec<Value>,
    /// The next operation, or the one at fault.
    pub(in crate::language) at: Address,
    /// Whether it stops at a call that can count as one roll.
    pub(super) folds: bool,
    pub(super) listens: bool,
    pub(super) has_looped: bool,
    /// In operations, all told.
    pub(super) work: u64,
    work_allowed_unrolled: u64,
    work_allowed: u64,
    items_made: usize,
}

impl<'a> Machine<'a> {
    pub(in crate::language) fn new(code: &'a Code, slots: Vec<Value>) -> Self {
        Self {
            code,
            work: slots.len() as u64,
            slots,
            at: 0,
            folds: false,
            listens: false,
            has_looped: false,
            work_allowed_unrolled: MOST_WORK_UNROLLED,
            work_allowed: u64::MAX,
            items_made: 0,
        }
    }

    #[inline(always)]
    pub(in crate::language) fn get(&self, slot: Slot) -> &Value {
        &self.slots[slot as usize]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: Value) {
        self.slots[slot as usize] = value;
    }

    #[inline]
    pub(super) fn op(&self) -> &'a Op {
        &self.code.ops[self.at as usize]
    }

    /// Starts a function that no other has called.
    #[inline]
    pub(in crate::language) fn begin(&mut self, function: usize, with: &[Value]) {
        let variables = &self.code.functions[function].variables;
        variables.iter().zip(with).for_each(|(&slot, value)| self.set(slot, value.clone()));
        self.at = self.start(function, Value::None);
    }

    #[inline(always)]
    fn start(&mut self, function: usize, link: Value) -> Address {
        let function = &self.code.functions[function];
        function.unsure.iter().for_each(|&slot| self.set(slot, Value::Unset));
        self.set(function.link, link);
        function.ops.start
    }

    #[inline(always)]
    fn call(&mut self, from: Address, function: u32, with: &[Slot]) -> Address {
        for (&parameter, &argument) in
            self.code.functions[function as usize].variables.iter().zip(with)
        {
            self.set(parameter, self.get(argument).clone());
        }
        self.start(function as usize, Value::Whole(from.into()))
    }

    /// Goes into the call at which it has stopped.
    pub(super) fn enter(&mut self) {
        if let Op::Call { function, with, .. } = self.op() {
            self.at = self.call(self.at, *function, with);
        }
    }

    /// Ends the operation at which it has stopped, with this result.
    #[inline]
    pub(in crate::language) fn give(&mut self, result: Value) {
        if let [to] = self.op().writes() {
            self.set(*to, result);
        }
        self.at += 1;
    }

    #[inline]
    pub(super) fn allow_a_try(&mut self) {
        self.work_allowed = self.work + MOST_WORK_IN_A_TRY;
        self.note_a_roll();
    }

    #[inline]
    pub(super) fn note_a_roll(&mut self) {
        self.work_allowed_unrolled = self.work_allowed.min(self.work + MOST_WORK_UNROLLED);
    }

    /// Adds the variables that outlast this operation, in this function and in those that wait for it.
    #[inline]
    pub(super) fn pack(&self, values: &mut Vec<Value>) {
        let mut at = self.at;
        loop {
            let kept = &self.code.kept[at as usize];
            values.extend(kept.live.iter().map(|&slot| self.get(slot).clone()));
            values.extend(kept.faint.iter().map(|&slot| self.get(slot).stand_in()));
            let Value::Whole(call) = *self.get(kept.link) else { return };
            values.push(Value::Whole(call));
            at = call as Address;
        }
    }

    #[inline]
    pub(super) fn unpack(&mut self, mut at: Address, values: &[Value]) {
        let mut values = values.iter();
        self.at = at;
        loop {
            let kept = &self.code.kept[at as usize];
            for (&slot, value) in kept.live.iter().chain(&kept.faint).zip(&mut values) {
                self.set(slot, value.clone());
            }
            let Some(&Value::Whole(call)) = values.next() else {
                return self.set(kept.link, Value::None);
            };
            self.set(kept.link, Value::Whole(call));
            at = call as Address;
        }
    }

    /// `carried` holds what stands under `state` and `progress`.
    pub(in crate::language) fn run(&mut self, carried: &mut [Value]) -> Worked<&'a Op> {
        let code = self.code;
        loop {
            let op = &code.ops[self.at as usize];
            self.work += 1;
            self.at = match *op {
                Op::Copy { to, from } => {
                    self.set(to, self.get(from).clone());
                    self.at + 1
                }
                Op::Combine { to, operator, left, right } => {
                    match (self.get(left), self.get(right)) {
                        (&Value::Whole(left), &Value::Whole(right))
                            if let Some(value) = operator.on_wholes(left, right) =>
                        {
                            self.set(to, value);
                        }
                        _ => {
                            self.combine(operator, left, right).map(|value| self.set(to, value))?
                        }
                    }
                    self.at + 1
                }
                Op::Test { left, comparison, right, when, target } => {
                    let holds = match (self.get(left), self.get(right)) {
                        (&Value::Whole(left), &Value::Whole(right))
                            if let Some(holds) = comparison.on_wholes(left, right) =>
                        {
                            holds
                        }
                        _ => self.combine(Operator::Compare(comparison), left, right)?.is_true(),
                    };
                    if holds == when { target } else { self.at + 1 }
                }
                Op::Branch { on, when, target } => {
                    if self.get(on).is_true() == when {
                        target
                    } else {
                        self.at + 1
                    }
                }
                Op::Talk(end) => {
                    if self.listens {
                        self.at + 1
                    } else {
                        end
                    }
                }
                Op::Jump(target) => {
                    if target <= self.at {
                        self.has_looped = true;
                        self.check_work()?;
                    }
                    target
                }
                Op::Count { to, next, stop, step, target } => {
                    let whole = |slot| self.get(slot).whole_as("a range's end");
                    let (number, stop, step) = (whole(next)?, whole(stop)?, whole(step)?);
                    if is_short_of(number, stop, step)? {
                        self.set(to, number.into());
                        self.set(next, number.saturating_add(step).into());
                        self.at + 1
                    } else {
                        target
                    }
                }
                Op::Load { to, carried: number, .. }
                    if carried[usize::from(number)] != Value::Unset =>
                {
                    self.set(to, carried[usize::from(number)].clone());
                    self.at + 1
                }
                Op::Store { carried: number, from } => {
                    let matters = self.listens || code.carried_read >> number & 1 == 1;
                    carried[usize::from(number)] =
                        if matters { self.get(from).clone() } else { self.get(from).stand_in() };
                    self.at + 1
                }
                Op::Call { function, ref with, .. }
                    if !(self.folds && code.functions[function as usize].habits.folds) =>
                {
                    self.check_work()?;
                    self.call(self.at, function, with)
                }
                Op::Return { value, link } if let Value::Whole(call) = *self.get(link) => {
                    self.at = call as Address;
                    self.give(self.get(value).clone());
                    self.at
                }
                Op::Call { .. }
                | Op::Return { .. }
                | Op::Roll { .. }
                | Op::Choose { .. }
                | Op::Add { .. }
                | Op::Say(_)
                | Op::Thrown(_) => {
                    return Ok(op);
                }
                _ => self.run_a_rarer(op)?,
            };
        }
    }

    /// Gives the next address.
    #[inline(never)]
    fn run_a_rarer(&mut self, op: &Op) -> Worked<Address> {
        match *op {
            Op::Apply { to, function: Builtin::Not, ref of } => {
                self.set(to, (!self.get(of[0]).is_true()).into())
            }
            Op::Apply { to, function, ref of } => {
                let size = of.iter().map(|&slot| self.get(slot).size() + 1).sum();
                let work = match function {
                    Builtin::Len if matches!(self.get(of[0]), Value::Items(_)) => 0,
                    Builtin::Sorted | Builtin::Make(Kind::Dict) => pairwise(size),
                    _ => size,
                };
                let value =
                    function.apply(of.iter().map(|&slot| self.get(slot).clone()).collect())?;
                self.spend(work, value.size())?;
                self.set(to, value);
            }
            Op::Write { to, ref pieces } => {
                let mut text = String::new();
                for piece in pieces {
                    match piece {
                        Piece::Words(words) => text += words,
                        Piece::Field(slot, format) => text += &format.apply(self.get(*slot))?,
                    }
                    self.spend(text.len(), 0)?;
                }
                self.spend(0, text.len())?;
                self.set(to, Value::text(text)?);
            }
            Op::Gather { to, item, in_order } => {
                let item = self.get(item).clone();
                self.spend(self.get(to).size() / 64 + item.size(), 1)?;
                self.slots[to as usize].gather(item, in_order)?;
            }
            Op::Unpack { ref to, from } => {
                let whole = self.get(from).clone();
                let items = whole.each().ok().filter(|items| items.len() == to.len());
                let Some(items) = items else {
                    let names = count(to.len() as f64, "names");
                    return fault(
                        format!("{} cannot be shared among {names}", whole.described()),
                        "give one value for each name",
                    );
                };
                to.iter().zip(items.iter()).for_each(|(&slot, item)| self.set(slot, item.clone()));
            }
            Op::Next { to, next, items, target } => {
                self.spend(self.get(items).as_text().map_or(0, |text| 8 * text.len()), 0)?;
                let number = self.get(next).whole().unwrap_or_default();
                let Some(item) = self.get(items).each()?.get(number as usize).cloned() else {
                    return Ok(target);
                };
                self.set(to, item);
                self.set(next, (number + 1).into());
            }
            Op::Require(slot) if *self.get(slot) != Value::Unset => {}
            _ => {
                return fault(
                    "this has no value yet",
                    "give it one before this line, on every way that leads here",
                );
            }
        }
        Ok(self.at + 1)
    }

    #[inline(never)]
    fn combine(&mut self, operator: Operator, left: Slot, right: Slot) -> Worked<Value> {
        let (left, right) = (self.get(left), self.get(right));
        let (value, size) = (operator.apply(left, right)?, left.size() + right.size());
        let work = match (operator, left) {
            _ if size == 0 => return Ok(value),
            (Operator::Index, Value::Items(items)) if items.kind != Kind::Dict => return Ok(value),
            (Operator::Index, Value::Text(_)) => 8 * size,
            (Operator::Compare(Comparison::Equal | Comparison::Unequal), Value::Items(_)) => {
                pairwise(size)
            }
            _ => size / 8,
        };
        self.spend(work, value.size()).map(|()| value)
    }

    pub(super) fn spend(&mut self, work: usize, items_made: usize) -> Worked<()> {
        self.work += (work + items_made) as u64;
        self.items_made += items_made;
        if self.items_made > MOST_ITEMS_HELD / 4 {
            self.items_made = 0;
            let held =
                self.slots.iter().zip(&self.code.roles).filter(|(_, role)| **role != Role::Literal);
            if held.map(|(value, _)| value.size()).sum::<usize>() > MOST_ITEMS_HELD {
                return fault(
                    "the variables hold over 2 million items together, which is the limit",
                    "use shorter lists",
                );
            }
        }
        self.check_work()
    }

    #[inline(always)]
    fn check_work(&self) -> Worked<()> {
        if self.work <= self.work_allowed_unrolled { Ok(()) } else { self.overworked() }
    }

    #[cold]
    fn overworked(&self) -> Worked<()> {
        let fix = "see that the loop can end: something in it must change what it tests, or reach a `return`";
        if self.work > self.work_allowed {
            fault("this try has not ended after 100 million operations", fix)
        } else {
            fault("this has gone on for 10 million operations without a roll", fix)
        }
    }
}

/// The work of something that may hold each item against every other.
fn pairwise(size: usize) -> usize {
    size + size.saturating_mul(size) / 64
}
