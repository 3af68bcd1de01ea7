//! The odds of a roll, and of a function that only rolls and returns, which then counts as one roll.

use super::machine::Machine;
use super::rolls::{Notations, Throw};
use crate::dice::NEGLIGIBLE;
use crate::engine::Numbered;
use crate::language::code::{Address, Code, Need, Op};
use crate::language::mistake::Worked;
use crate::language::values::Value;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// What a roll with no upper limit leaves out. Rolls build on rolls, so it is far under what is negligible.
pub(super) const TAIL: f64 = NEGLIGIBLE * 1e-4;
/// A chance is never rounded down to 0, which is kept for what cannot happen.
pub(super) const LEAST: f64 = 1e-280;
/// What the solver counts as one step.
pub(super) const OPERATIONS_IN_A_STEP: u64 = 48;
const SUMS_IN_A_STEP: u64 = 16;
/// Past either of these, a function is played roll by roll.
const MOST_STEPS: u64 = 3_000_000;
const MOST_ROLLS: usize = 10_000;
const MOST_SHARED: usize = 500_000;

#[derive(Debug)]
pub(super) struct Odds {
    pub(super) results: Vec<(Value, f64)>,
    /// How many come before those that together are negligible, in a roll with no upper limit.
    pub(super) likely: usize,
    pub(super) is_open_ended: bool,
}

impl Odds {
    pub(super) fn new(
        results: impl IntoIterator<Item = (Value, f64)>,
        is_open_ended: bool,
    ) -> Self {
        let mut chances = BTreeMap::<Value, f64>::new();
        for (result, chance) in results.into_iter().filter(|(_, chance)| *chance > 0.0) {
            *chances.entry(result).or_default() += chance;
        }
        let mut rising = Vec::from_iter(chances.values().copied().filter(|_| is_open_ended));
        rising.sort_by(f64::total_cmp);
        let mut left_out = 0.0;
        let least = rising.into_iter().find(|chance| {
            left_out += chance;
            left_out > NEGLIGIBLE / 2.0
        });
        let (likely, rare): (Vec<_>, Vec<_>) =
            chances.into_iter().partition(|(_, chance)| Some(*chance) >= least);
        Self { likely: likely.len(), results: [likely, rare].concat(), is_open_ended }
    }
}

/// Odds, unless they take too much work; and the steps that finding that out took.
type Found = (Option<Arc<Odds>>, u64);

/// What has been found for any scenario of one rule file, by all that it depends on.
#[derive(Debug, Default)]
pub(in crate::language) struct SharedOdds(Mutex<(FxHashMap<Vec<Value>, Found>, usize)>);

impl SharedOdds {
    fn get_or_find(&self, key: Vec<Value>, find: impl FnOnce() -> Found) -> Found {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().0.get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = find();
            let results = found.0.iter().flat_map(|odds| &odds.results).map(|(result, _)| result);
            let size: usize = key.iter().chain(results).map(|value| 1 + value.size()).sum();
            let (all, held) = &mut *lock();
            if *held > MOST_SHARED {
                (*all, *held) = Default::default();
            }
            *held += size;
            all.insert(key, found.clone());
            found
        })
    }
}

/// Finds odds for one player. Each is paid for once, whether or not another player found it first,
/// so that threads cannot change what fits a budget.
pub(super) struct Dealer<'a> {
    code: &'a Code,
    slots: &'a [Value],
    shared: &'a SharedOdds,
    pub(super) notations: Notations,
    numbers: FxHashMap<Vec<Value>, Option<u32>>,
    pub(super) odds: Vec<Arc<Odds>>,
    key: Vec<Value>,
    pub(super) steps: u64,
    pub(super) met_an_open_end: bool,
}

impl<'a> Dealer<'a> {
    pub(super) fn new(code: &'a Code, slots: &'a [Value], shared: &'a SharedOdds) -> Self {
        Self {
            code,
            slots,
            shared,
            notations: Notations::default(),
            numbers: FxHashMap::default(),
            odds: Vec::new(),
            key: Vec::new(),
            steps: 0,
            met_an_open_end: false,
        }
    }

    /// The number of the odds of the roll or call at which the machine has stopped, unless they take too much work.
    #[inline]
    pub(super) fn deal(&mut self, machine: &Machine, carried: &[Value]) -> Worked<Option<u32>> {
        self.key.clear();
        match *machine.op() {
            Op::Roll { roll, of, .. } => {
                self.key.extend([machine.get(of).clone(), Value::Whole(-1 - roll as i64)])
            }
            Op::Call { function, ref with, .. } => {
                let callee = &self.code.functions[function as usize];
                self.key.extend(with.iter().zip(&callee.parameters).map(
                    |(&slot, need)| match need {
                        Need::Live => machine.get(slot).clone(),
                        Need::Faint => machine.get(slot).stand_in(),
                        Need::Dead => Value::None,
                    },
                ));
                let read = carried
                    .iter()
                    .enumerate()
                    .filter(|(number, _)| callee.habits.carried >> number & 1 == 1);
                self.key.extend(
                    read.map(|(_, value)| value.clone()).chain([Value::Whole(function.into())]),
                );
            }
            _ => return Ok(None),
        }
        self.steps += self.key.iter().map(Value::size).sum::<usize>() as u64 / OPERATIONS_IN_A_STEP;
        match self.numbers.get(&self.key) {
            Some(number) => Ok(*number),
            None => self.deal_anew(machine, carried),
        }
    }

    #[cold]
    fn deal_anew(&mut self, machine: &Machine, carried: &[Value]) -> Worked<Option<u32>> {
        let (odds, steps) = match *machine.op() {
            Op::Roll { roll, of, .. } => {
                let throw = Throw::new(roll, machine.get(of), &mut self.notations)?;
                self.shared.get_or_find(self.key.clone(), || {
                    let mut sums = MOST_STEPS * SUMS_IN_A_STEP;
                    (throw.odds(&mut sums).map(Arc::new), MOST_STEPS - sums / SUMS_IN_A_STEP)
                })
            }
            Op::Call { function, ref with, .. } => {
                let globals = &self.code.functions[function as usize].habits.globals;
                let key = globals
                    .iter()
                    .map(|&slot| machine.get(slot))
                    .chain(&self.key)
                    .cloned()
                    .collect();
                self.shared.get_or_find(key, || {
                    let mut fold =
                        Fold::new(Self::new(self.code, self.slots, self.shared), carried);
                    (
                        fold.solve(function as usize, &self.key[..with.len()]).map(Arc::new),
                        fold.steps(),
                    )
                })
            }
            _ => (None, 0),
        };
        let held = self.key.iter().map(Value::size).sum::<usize>()
            + odds.as_ref().map_or(0, |odds| odds.results.len());
        self.steps += steps + 32 + 4 * held as u64;
        self.met_an_open_end |= odds.as_ref().is_some_and(|odds| odds.is_open_ended);
        let number = odds.is_some().then_some(self.odds.len() as u32);
        self.odds.extend(odds);
        self.numbers.insert(self.key.clone(), number);
        Ok(number)
    }
}

/// What keeping some values in a state costs, in steps, beyond what any state does.
#[inline]
pub(super) fn bulk(values: &[Value]) -> u64 {
    8 * values.iter().map(|value| 1 + value.size()).sum::<usize>().saturating_sub(24) as u64
}

/// Some things, in the order in which they were first met, with their chances.
struct Chances<T>(Numbered<T>, Vec<f64>);

impl<T: Clone + Eq + std::hash::Hash> Chances<T> {
    fn new() -> Self {
        Self(Numbered::default(), Vec::new())
    }

    /// Whether it is new.
    fn add(&mut self, item: &T, chance: f64) -> bool {
        let (number, is_new) = self.0.number(item);
        self.1.resize(self.0.items.len(), 0.0);
        self.1[number as usize] += chance.max(LEAST);
        is_new
    }

    fn each(self) -> impl Iterator<Item = (T, f64)> {
        self.0.items.into_iter().zip(self.1)
    }
}

/// A function, played for all ways at once, roll by roll.
struct Fold<'a> {
    dealer: Dealer<'a>,
    machine: Machine<'a>,
    carried: Vec<Value>,
    returned: Chances<Value>,
    /// By the roll's address and odds, and the variables.
    waiting: Chances<(Address, u32, Vec<Value>)>,
    scratch: (Address, u32, Vec<Value>),
}

impl<'a> Fold<'a> {
    fn new(dealer: Dealer<'a>, carried: &[Value]) -> Self {
        let mut machine = Machine::new(dealer.code, dealer.slots.to_vec());
        machine.folds = true;
        Self {
            dealer,
            machine,
            carried: carried.to_vec(),
            returned: Chances::new(),
            waiting: Chances::new(),
            scratch: Default::default(),
        }
    }

    fn steps(&self) -> u64 {
        self.dealer.steps + self.machine.work / OPERATIONS_IN_A_STEP
    }

    /// `None` also at a fault, which playing the function roll by roll then finds with its rolls.
    fn solve(&mut self, function: usize, with: &[Value]) -> Option<Odds> {
        let (loops, mut is_cut) = (self.dealer.code.functions[function].habits.loops, false);
        self.machine.begin(function, with);
        self.play_on(1.0)?;
        for _ in 0..MOST_ROLLS {
            let waiting = std::mem::replace(&mut self.waiting, Chances::new());
            let may_cut = loops || self.dealer.met_an_open_end;
            if waiting.1.is_empty() || may_cut && waiting.1.iter().sum::<f64>() < TAIL {
                let is_open_ended = is_cut || !waiting.1.is_empty() || self.dealer.met_an_open_end;
                return Some(Odds::new(
                    std::mem::replace(&mut self.returned, Chances::new()).each(),
                    is_open_ended,
                ));
            }
            for ((at, odds, values), chance) in waiting.each() {
                for (result, its_chance) in &self.dealer.odds[odds as usize].clone().results {
                    if may_cut && chance * its_chance < TAIL * 1e-4 {
                        is_cut = true;
                        continue;
                    }
                    self.machine.unpack(at, &values);
                    self.machine.give(result.clone());
                    self.play_on(chance * its_chance)?;
                }
            }
        }
        None
    }

    fn play_on(&mut self, chance: f64) -> Option<()> {
        self.machine.allow_a_try();
        let held = loop {
            if let Op::Return { value, .. } = *self.machine.run(&mut self.carried).ok()? {
                let value = self.machine.get(value);
                break self.returned.add(value, chance).then(|| 8 * value.size() as u64);
            }
            let odds = self.dealer.deal(&self.machine, &self.carried).ok()??;
            if self.steps() > MOST_STEPS {
                return None;
            } else if let [(only, _)] = self.dealer.odds[odds as usize].results.as_slice() {
                self.machine.give(only.clone());
                continue;
            }
            (self.scratch.0, self.scratch.1) = (self.machine.at, odds);
            self.scratch.2.clear();
            self.machine.pack(&mut self.scratch.2);
            self.dealer.steps += bulk(&self.scratch.2) / 64;
            break self.waiting.add(&self.scratch, chance).then(|| bulk(&self.scratch.2));
        };
        self.dealer.steps += 1 + held.map_or(0, |held| 4 + held);
        (self.steps() <= MOST_STEPS).then_some(())
    }
}
