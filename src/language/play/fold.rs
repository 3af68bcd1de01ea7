//! A function that only rolls and returns, played for all ways at once. It then counts as one roll.

use super::heap::Word;
use super::machine::Machine;
use super::odds::{Dealer, LEAST, MOST_STEPS, OPERATIONS_IN_A_STEP, Odds, TAIL, bulk};
use super::trail::{FEWEST_RESULTS, Trail};
use crate::engine::{FIRST_ROOM, Ledger, Weighed};
use crate::language::Script;
use crate::language::code::{Address, Op};
use crate::language::values::Value;

/// Past this, a function is played roll by roll.
const MOST_ROLLS: usize = 10_000;

/// At a roll: its address and odds, and the variables.
type Waiting = (Address, u32, Vec<Word>);

pub(super) struct Fold<'a> {
    dealer: Dealer<'a>,
    machine: Machine<'a>,
    carried: Vec<Word>,
    /// Such a function adds nothing to them.
    totals: Ledger,
    returned: Weighed<Word, f64>,
    waiting: Weighed<Waiting, f64>,
    scratch: Waiting,
    trail: Trail,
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
            totals: Ledger::default(),
            returned: Weighed::default(),
            waiting: Weighed::default(),
            scratch: (0, 0, Vec::with_capacity(FIRST_ROOM)),
            trail: Trail::default(),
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
        self.machine.allow_a_try();
        self.machine.run(&mut self.carried, &mut self.totals).ok()?;
        self.settle(1.0)?;
        let mut waiting = Weighed::default();
        for _ in 0..MOST_ROLLS {
            waiting.clear();
            std::mem::swap(&mut waiting, &mut self.waiting);
            let may_cut = loops || self.dealer.met_an_open_end;
            if waiting.is_empty() || may_cut && waiting.weights().iter().sum::<f64>() < TAIL {
                let is_open_ended = is_cut || !waiting.is_empty() || self.dealer.met_an_open_end;
                let value = |&word| self.machine.heap.value(word).into_owned();
                let returned =
                    self.returned.each_mut().map(|(word, chance)| (value(word), *chance));
                return Some(Odds::new(returned, is_open_ended));
            }
            for (waiting, &mut chance) in waiting.each_mut() {
                is_cut |= self.roll(waiting, chance, if may_cut { TAIL * 1e-4 } else { 0.0 })?;
            }
        }
        None
    }

    /// Follows each result of a roll, and tells whether any was left out for having under the least chance.
    fn roll(&mut self, &(at, odds, ref words): &Waiting, chance: f64, least: f64) -> Option<bool> {
        let (results, mut is_cut) = (self.dealer.dealt[odds as usize].results.len(), false);
        // The results that fit the trail, and whether the last trail was of any use.
        let (mut fitting, mut is_trodden) = (0..0, true);
        self.trail.lose();
        for way in 0..results {
            let Self { dealer, machine, trail, carried, totals, .. } = self;
            let left = &dealer.dealt[odds as usize].results[way..];
            let (result, chance) = (left[0].0, chance * left[0].1);
            if chance < least {
                is_cut = true;
                continue;
            } else if way >= fitting.end && trail.is_left() {
                fitting = way..way + trail.fitting(left, &mut machine.heap);
                is_trodden |= !fitting.is_empty();
            }
            if way < fitting.end && trail.is_left() {
                trail.set(way - fitting.start, &mut machine.slots);
            } else {
                machine.allow_a_try();
                machine.unpack(at, words);
                if left.len() >= FEWEST_RESULTS && std::mem::take(&mut is_trodden) {
                    fitting = 0..0;
                    machine.run_leaving(trail, result, carried).ok()?;
                } else {
                    trail.lose();
                    machine.give(result);
                    machine.run(carried, totals).ok()?;
                }
            }
            self.settle(chance.max(LEAST))?;
        }
        Some(is_cut)
    }

    /// The machine has stopped, at a roll or at the function's end.
    #[inline(always)]
    fn settle(&mut self, chance: f64) -> Option<()> {
        let (so_far, held) = loop {
            if let Op::Return { value, .. } = *self.machine.op() {
                break (self.returned.weight_of(&self.machine.get(value)), 0);
            }
            let odds = self.dealer.deal(&mut self.machine, &self.carried).ok()??;
            if self.steps() > MOST_STEPS {
                return None;
            } else if let [(only, _)] = self.dealer.dealt[odds as usize].results[..] {
                self.trail.lose();
                self.machine.give(only);
                self.machine.run(&mut self.carried, &mut self.totals).ok()?;
                continue;
            }
            (self.scratch.0, self.scratch.1) = (self.machine.at, odds);
            self.scratch.2.clear();
            self.machine.pack(&mut self.scratch.2);
            break (self.waiting.weight_of(&self.scratch), bulk(&self.scratch.2));
        };
        self.dealer.steps += if *so_far == 0.0 { 5 + held } else { 1 };
        *so_far += chance;
        (self.steps() <= MOST_STEPS).then_some(())
    }
}
