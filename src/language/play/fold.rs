//! A function that only rolls and returns, played for all ways at once. It then counts as one roll.

use super::frame::Frame;
use super::heap::Word;
use super::machine::Machine;
use super::odds::{Dealer, MOST_STEPS, OPERATIONS_IN_A_STEP, Odds, bulk};
use crate::engine::{FIRST_ROOM, Ledger, Weighed};
use crate::language::Script;
use crate::language::code::{Address, Op};
use crate::language::notation::{LEAST, TAIL};
use crate::language::values::Value;
use std::rc::Rc;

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
    /// Whether some result was too unlikely to play.
    is_cut: bool,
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
            is_cut: false,
        }
    }

    pub(super) fn steps(&self) -> u64 {
        self.dealer.steps
            + self.machine.work.done / OPERATIONS_IN_A_STEP
            + self.machine.heap.size as u64
    }

    /// `None` also at a fault, which playing the function roll by roll then finds with its rolls.
    pub(super) fn solve(&mut self, function: usize, with: &[Value]) -> Option<Odds> {
        let loops = self.machine.code.functions[function].habits.loops;
        let with = Vec::from_iter(with.iter().map(|value| self.machine.heap.word(value)));
        self.machine.begin(function, &with);
        self.machine.work.allow_a_try();
        self.play_on(1.0)?;
        let (mut waiting, mut frame) = (Weighed::default(), Frame::default());
        for _ in 0..MOST_ROLLS {
            waiting.clear();
            std::mem::swap(&mut waiting, &mut self.waiting);
            let may_cut = loops || self.dealer.met_an_open_end;
            if waiting.is_empty() || may_cut && waiting.weights().iter().sum::<f64>() < TAIL {
                let is_open_ended =
                    self.is_cut || !waiting.is_empty() || self.dealer.met_an_open_end;
                let value = |&word| self.machine.heap.value(word).into_owned();
                let returned =
                    self.returned.each_mut().map(|(word, chance)| (value(word), *chance));
                return Some(Odds::new(returned, is_open_ended));
            }
            let least = if may_cut { TAIL * 1e-4 } else { 0.0 };
            for (&(at, odds, ref words), &mut chance) in waiting.each_mut() {
                self.machine.unpack_into(&mut frame, at, words);
                self.roll(&frame, odds, chance, least)?;
            }
        }
        None
    }

    /// Plays on with each result that has at least some chance.
    #[inline(never)]
    fn roll(&mut self, frame: &Frame, odds: u32, chance: f64, least: f64) -> Option<()> {
        for &(result, its_chance) in Rc::clone(&self.dealer.dealt[odds as usize].results).iter() {
            if chance * its_chance < least {
                self.is_cut = true;
            } else {
                self.machine.resume(frame, result);
                self.play_on((chance * its_chance).max(LEAST))?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn play_on(&mut self, chance: f64) -> Option<()> {
        let (so_far, held) = loop {
            if let Op::Return { value, .. } =
                *self.machine.run(&mut self.carried, &mut self.totals).ok()?
            {
                break (self.returned.weight_of(&self.machine.get(value)), 0);
            } else if self.pauses()? {
                break (self.waiting.weight_of(&self.scratch), bulk(&self.scratch.2));
            }
        };
        self.dealer.steps += if *so_far == 0.0 { 5 + held } else { 1 };
        *so_far += chance;
        (self.steps() <= MOST_STEPS).then_some(())
    }

    /// At a roll, unless it has only one result.
    #[inline]
    fn pauses(&mut self) -> Option<bool> {
        let odds = self.dealer.deal(&mut self.machine, &self.carried).ok()??;
        if let [(only, _)] = self.dealer.dealt[odds as usize].results[..] {
            self.machine.give(only);
            return (self.steps() <= MOST_STEPS).then_some(false);
        }
        (self.scratch.0, self.scratch.1) = (self.machine.at, odds);
        self.scratch.2.clear();
        self.machine.pack(&mut self.scratch.2);
        Some(true)
    }
}
