//! A function that only rolls and returns, played for all ways at once. It then counts as one roll.

use super::heap::Word;
use super::machine::Machine;
use super::odds::{Dealer, LEAST, MOST_STEPS, OPERATIONS_IN_A_STEP, Odds, TAIL, bulk};
use crate::engine::Numbered;
use crate::language::Script;
use crate::language::code::{Address, Op};
use crate::language::values::Value;

/// Past this, a function is played roll by roll.
const MOST_ROLLS: usize = 10_000;

/// Some things, in the order in which they were first met, with their chances.
struct Chances<T>(Numbered<T>, Vec<f64>);

impl<T: Clone + Eq + std::hash::Hash> Chances<T> {
    fn new() -> Self {
        Self(Numbered::default(), Vec::with_capacity(32))
    }

    /// Whether it is new.
    #[inline(always)]
    fn add(&mut self, item: &T, chance: f64) -> bool {
        let (number, is_new) = self.0.number(item);
        if is_new {
            self.1.push(0.0);
        }
        self.1[number as usize] += chance.max(LEAST);
        is_new
    }

    fn each(&self) -> impl Iterator<Item = (&T, f64)> {
        self.0.items.iter().zip(self.1.iter().copied())
    }

    fn clear(&mut self) {
        self.0.clear();
        self.1.clear();
    }
}

/// At a roll: its address and odds, and the variables.
type Waiting = (Address, u32, Vec<Word>);

pub(super) struct Fold<'a> {
    dealer: Dealer<'a>,
    machine: Machine<'a>,
    carried: Vec<Word>,
    returned: Chances<Word>,
    waiting: Chances<Waiting>,
    scratch: Waiting,
}

impl<'a> Fold<'a> {
    pub(super) fn new(script: &'a Script, carried: &[Value]) -> Self {
        let mut machine = Machine::new(&script.rulebook.code, &script.slots, carried);
        (machine.folds, machine.is_for_the_solver) = (true, true);
        let (dealer, carried) = (Dealer::new(script), machine.first_carried.clone());
        Self {
            dealer,
            machine,
            carried,
            returned: Chances::new(),
            waiting: Chances::new(),
            scratch: (0, 0, Vec::with_capacity(32)),
        }
    }

    pub(super) fn steps(&self) -> u64 {
        self.dealer.steps + self.machine.work / OPERATIONS_IN_A_STEP + self.machine.heap.size as u64
    }

    /// `None` also at a fault, which playing the function roll by roll then finds with its rolls.
    pub(super) fn solve(&mut self, function: usize, with: &[Value]) -> Option<Odds> {
        let (loops, mut is_cut) = (self.machine.code.functions[function].habits.loops, false);
        let with = Vec::from_iter(with.iter().map(|value| self.machine.heap.word(value)));
        self.machine.begin(function, &with);
        self.play_on(1.0)?;
        let mut waiting = Chances::new();
        for _ in 0..MOST_ROLLS {
            waiting.clear();
            std::mem::swap(&mut waiting, &mut self.waiting);
            let may_cut = loops || self.dealer.met_an_open_end;
            if waiting.1.is_empty() || may_cut && waiting.1.iter().sum::<f64>() < TAIL {
                let is_open_ended = is_cut || !waiting.1.is_empty() || self.dealer.met_an_open_end;
                let value = |&word| self.machine.heap.value(word).into_owned();
                let returned = self.returned.each().map(|(word, chance)| (value(word), chance));
                return Some(Odds::new(returned, is_open_ended));
            }
            for (&(at, odds, ref words), chance) in waiting.each() {
                for way in 0..self.dealer.dealt[odds as usize].results.len() {
                    let (result, its_chance) = self.dealer.dealt[odds as usize].results[way];
                    if may_cut && chance * its_chance < TAIL * 1e-4 {
                        is_cut = true;
                        continue;
                    }
                    self.machine.unpack(at, words);
                    self.machine.give(result);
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
                break self.returned.add(&self.machine.get(value), chance).then_some(0);
            }
            let odds = self.dealer.deal(&mut self.machine, &self.carried).ok()??;
            if self.steps() > MOST_STEPS {
                return None;
            } else if let [(only, _)] = self.dealer.dealt[odds as usize].results[..] {
                self.machine.give(only);
                continue;
            }
            (self.scratch.0, self.scratch.1) = (self.machine.at, odds);
            self.scratch.2.clear();
            self.machine.pack(&mut self.scratch.2);
            break self.waiting.add(&self.scratch, chance).then(|| bulk(&self.scratch.2));
        };
        self.dealer.steps += 1 + held.map_or(0, |held| 4 + held);
        (self.steps() <= MOST_STEPS).then_some(())
    }
}
