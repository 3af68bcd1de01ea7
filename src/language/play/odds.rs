//! The odds of what is rolled, each found once.

use super::fold::Fold;
use super::heap::Word;
use super::machine::Machine;
use super::rolls::{Notations, Throw};
use crate::dice::{NEGLIGIBLE, Thrown};
use crate::engine::FIRST_ROOM;
use crate::engine::sampler::{AliasRow, AliasRows};
use crate::language::Script;
use crate::language::code::{Address, Function, Need, Op, Role, Roll, Slot};
use crate::language::mistake::Worked;
use crate::language::values::Value;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

/// What the solver counts as one step.
pub(super) const OPERATIONS_IN_A_STEP: u64 = 48;
const SUMS_IN_A_STEP: u64 = 16;
/// For the odds of one roll or function.
pub(super) const MOST_STEPS: u64 = 3_000_000;
/// A player who can as well throw the dice stops finding odds after so many steps.
const MOST_STEPS_TO_DRAW: u64 = 300_000;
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
        let mut results = Vec::from_iter(results);
        results.retain(|(_, chance)| *chance > 0.0);
        results.sort_by(|one, other| one.0.cmp(&other.0));
        results.dedup_by(|again, first| {
            let is_alike = again.0 == first.0;
            first.1 += if is_alike { again.1 } else { 0.0 };
            is_alike
        });
        if !is_open_ended {
            return Self { likely: results.len(), results, is_open_ended };
        }
        let mut rising = Vec::from_iter(results.iter().map(|(_, chance)| *chance));
        rising.sort_unstable_by_key(|chance| chance.to_bits());
        let mut left_out = 0.0;
        let least = rising.into_iter().find(|chance| {
            left_out += chance;
            left_out > NEGLIGIBLE / 2.0
        });
        let rare = Vec::from_iter(results.extract_if(.., |(_, chance)| Some(*chance) < least));
        let likely = results.len();
        results.extend(rare);
        Self { likely, results, is_open_ended }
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
    script: &'a Script,
    numbers: FxHashMap<Vec<Word>, Option<u32>>,
    pub(super) dealt: Vec<Dealt>,
    alias: AliasRows,
    /// The machine's, when those words were made.
    clearings: u32,
    key: Vec<Word>,
    /// By address, as far as there is room. Most rolls are made as they last were.
    last_dealt: [Option<LastDeal>; 8],
    pub(super) steps: u64,
    pub(super) met_an_open_end: bool,
}

/// A roll or a call, the words that it read, and the number of its odds.
#[derive(Default)]
struct LastDeal {
    at: Address,
    slots: Vec<(Slot, Word)>,
    carried: Vec<(u32, Word)>,
    odds: u32,
}

impl LastDeal {
    /// Keeps all that can change the odds of the roll or call at which the machine has stopped.
    #[inline(always)]
    fn note(&mut self, machine: &Machine, carried: &[Word], odds: u32) {
        (self.at, self.odds) = (machine.at, odds);
        self.slots.clear();
        self.carried.clear();
        machine.op().each_read(|slot| {
            if matches!(machine.code.roles[slot as usize], Role::Variable(_)) {
                self.slots.push((slot, machine.get(slot)));
            }
        });
        if let Op::Call { function, .. } = *machine.op() {
            each_carried(&machine.code.functions[function as usize], |number| {
                self.carried.push((number, carried[number as usize]))
            });
        }
    }
}

/// [`Odds`] in one machine's words.
pub(super) struct Dealt {
    pub(super) results: Rc<[(Word, f64)]>,
    pub(super) likely: usize,
    /// Once a scout has asked: for each likely result, how far those after it only rise.
    pub(super) rises_to: Vec<usize>,
    /// Once it has been drawn from.
    row: Option<AliasRow>,
}

impl<'a> Dealer<'a> {
    pub(super) fn new(script: &'a Script) -> Self {
        Self {
            script,
            numbers: FxHashMap::default(),
            dealt: Vec::new(),
            alias: AliasRows::default(),
            clearings: 0,
            key: Vec::with_capacity(FIRST_ROOM),
            last_dealt: Default::default(),
            steps: 0,
            met_an_open_end: false,
        }
    }

    /// The number of the odds of the roll or call at which the machine has stopped, unless they take too much work.
    #[inline(always)]
    pub(super) fn deal(&mut self, machine: &mut Machine, carried: &[Word]) -> Worked<Option<u32>> {
        match self.as_before(machine.at, [&machine.slots, carried], machine.memo.clearings) {
            None => self.look_up(machine, carried),
            odds => Ok(odds),
        }
    }

    /// The same, if the roll or call reads all that it last did.
    #[inline(always)]
    pub(super) fn as_before(
        &self,
        at: Address,
        [slots, carried]: [&[Word]; 2],
        clearings: u32,
    ) -> Option<u32> {
        let last = self.last_dealt[at as usize % self.last_dealt.len()].as_ref()?;
        let are_alike = |read: &[(u32, Word)], now: &[Word]| {
            read.iter().all(|&(place, word)| now[place as usize] == word)
        };
        ((last.at, self.clearings) == (at, clearings)
            && are_alike(&last.slots, slots)
            && are_alike(&last.carried, carried))
        .then_some(last.odds)
    }

    #[inline(never)]
    fn look_up(&mut self, machine: &mut Machine, carried: &[Word]) -> Worked<Option<u32>> {
        self.key.clear();
        match *machine.op() {
            Op::Roll { roll, of, .. } => {
                self.key.extend([machine.get(of), Word::small(u32::MAX - roll as u32)])
            }
            Op::Call { function, ref with, .. } => {
                let callee = &machine.code.functions[function as usize];
                for (&slot, need) in with.iter().zip(&callee.parameters) {
                    self.key.push(match need {
                        Need::Live => machine.get(slot),
                        Need::Faint => machine.heap.stand_in(machine.get(slot)),
                        Need::Dead => Word::NONE,
                    });
                }
                each_carried(callee, |number| self.key.push(carried[number as usize]));
                self.key.push(Word::small(function));
            }
            _ => unreachable!("only a roll or a call has odds"),
        }
        let number = match self.numbers.get(&self.key) {
            Some(number) if self.clearings == machine.memo.clearings => *number,
            _ if !machine.is_for_the_solver && self.steps > MOST_STEPS_TO_DRAW => None,
            _ => {
                let number = self.deal_anew(machine, carried)?;
                self.numbers.insert(self.key.clone(), number);
                number
            }
        };
        if let Some(odds) = number {
            let last = self.last_dealt[machine.at as usize % self.last_dealt.len()]
                .get_or_insert_default();
            last.note(machine, carried, odds);
        }
        Ok(number)
    }

    /// `None`, with no draw taken, for odds that have only one result.
    #[inline(always)]
    pub(super) fn draw(&mut self, odds: u32, dice: &mut Thrown) -> Option<Word> {
        let Dealt { results, row, .. } = &mut self.dealt[odds as usize];
        if row.is_none() && results.len() > 1 {
            *row = Some(self.alias.push(results.iter().map(|&(_, chance)| chance)));
        }
        Some(results[self.alias.ways((*row)?)(dice.word())].0)
    }

    #[cold]
    fn deal_anew(&mut self, machine: &mut Machine, carried: &[Word]) -> Worked<Option<u32>> {
        if std::mem::replace(&mut self.clearings, machine.memo.clearings) != self.clearings {
            (self.numbers, self.dealt, self.alias, self.last_dealt) = Default::default();
        }
        if let Op::Roll { roll: Roll::Die, of, .. } = *machine.op()
            && let Some(sides @ 1..=100) = machine.get(of).if_whole()
        {
            // Sharing its odds would cost more than finding them.
            let faces = (1..sides as u32 + 1).map(|face| (Word::small(face), 1.0 / sides as f64));
            self.steps += 32 + 2 * sides as u64;
            return Ok(Some(self.keep(faces.collect(), sides as usize)));
        }
        let values = |words: &[Word]| {
            Vec::from_iter(words.iter().map(|&word| machine.heap.value(word).into_owned()))
        };
        let (key, shared) = (values(&self.key), &self.script.rulebook.odds);
        let held = key.iter().map(Value::size).sum::<usize>();
        let (odds, steps) = match *machine.op() {
            Op::Roll { roll, .. } => {
                let mut notations = Notations::default();
                let throw = Throw::new(roll, &key[0], &mut notations)?;
                shared.get_or_find(key.clone(), || {
                    let mut sums = MOST_STEPS * SUMS_IN_A_STEP;
                    (throw.odds(&mut sums).map(Arc::new), MOST_STEPS - sums / SUMS_IN_A_STEP)
                })
            }
            Op::Call { function, ref with, .. } => {
                let globals = machine.code.functions[function as usize].habits.globals.iter();
                shared.get_or_find(
                    globals
                        .map(|&slot| &self.script.slots[slot as usize])
                        .chain(&key)
                        .cloned()
                        .collect(),
                    || {
                        let mut fold = Fold::new(self.script, &values(carried));
                        (
                            fold.solve(function as usize, &key[..with.len()]).map(Arc::new),
                            fold.steps(),
                        )
                    },
                )
            }
            _ => (None, 0),
        };
        self.steps += steps + 32 + held as u64;
        let number = odds.map(|odds| {
            self.steps += 2 * odds.results.len() as u64;
            self.met_an_open_end |= odds.is_open_ended;
            let results =
                odds.results.iter().map(|(result, chance)| (machine.heap.word(result), *chance));
            self.keep(results.collect(), odds.likely)
        });
        Ok(number)
    }

    fn keep(&mut self, results: Rc<[(Word, f64)]>, likely: usize) -> u32 {
        self.dealt.push(Dealt { results, likely, rises_to: Vec::new(), row: None });
        self.dealt.len() as u32 - 1
    }
}

#[inline(always)]
fn each_carried(function: &Function, mut read: impl FnMut(u32)) {
    let mut left = function.habits.carried;
    while left != 0 {
        read(left.trailing_zeros());
        left &= left - 1;
    }
}

/// What keeping some words in a state costs, in steps, beyond what any state does.
#[inline]
pub(super) fn bulk(words: &[Word]) -> u64 {
    4 * words.len().saturating_sub(32) as u64
}
