//! Folding finds the exact odds of a function that only rolls and returns, by playing all its paths
//! breadth first. A call of it then counts as one roll.

use super::branches::Branches;
use super::interpreter::{Event, Interpreter};
use super::odds::{FOR_ANY_SCENARIO, MOST_STEPS, Odds};
use super::odds_cache::OddsCache;
use super::work::OPERATIONS_IN_A_STEP;
use crate::dice::{NEGLIGIBLE, SeededDice};
use crate::engine::{Ledger, WeightMap};
use crate::language::Script;
use crate::language::ir::{CodeAddress, FIRST_CARRIED, Op, Usage, bits};
use crate::language::notation::{LEAST, TAIL};
use crate::language::values::{Kind, Restorer, Saver, Word};

/// Past this many rolls in a row, a function is played roll by roll.
const MOST_ROLLS: usize = 10_000;
/// A new state costs this many steps more than a known one.
const STEPS_FOR_A_STATE: u64 = 4;

/// A paused path has the address of its roll, and the state that is saved there.
type Paused = (CodeAddress, Vec<Word>);

pub(super) struct FunctionFold<'a> {
    interpreter: Interpreter<'a>,
    odds: OddsCache<'a>,
    negligible: f64,
    returned: WeightMap<Vec<Word>, f64>,
    waiting: WeightMap<Paused, f64>,
    scratch: Paused,
    /// The flag is set once some path was too unlikely to play.
    is_cut: bool,
}

impl<'a> FunctionFold<'a> {
    pub(super) fn new(
        script: &'a Script,
        caller: &Interpreter<'a>,
        folds_deep: usize,
        negligible: f64,
    ) -> Self {
        let mut interpreter = Interpreter::new(caller.code, caller.program, caller.heap.beside());
        let mut odds = OddsCache::new(script, folds_deep);
        interpreter.folds = true;
        odds.solve_to(Some(negligible));
        let (returned, waiting) = Default::default();
        Self {
            interpreter,
            odds,
            negligible,
            returned,
            waiting,
            scratch: Paused::default(),
            is_cut: false,
        }
    }

    pub(super) fn steps(&self) -> u64 {
        self.odds.steps + self.interpreter.work.done / OPERATIONS_IN_A_STEP
    }

    /// `key` has the arguments and the carried values that matter. A fault returns `None` too, and
    /// is then found again, with its rolls, by playing the function roll by roll.
    pub(super) fn solve(&mut self, function: usize, key: &[Word]) -> Option<Odds> {
        let callee = &self.interpreter.code.functions[function];
        let parameters = (0..).zip(&callee.parameters).filter(|(_, usage)| **usage != Usage::Dead);
        let carried = bits(callee.effects.carried).map(|bit| FIRST_CARRIED + bit);
        let mut restorer = Restorer::new(&mut self.interpreter.heap, key);
        for register in parameters.map(|(register, _)| register).chain(carried) {
            self.interpreter.registers[register as usize] = restorer.restore().ok()?;
        }
        self.interpreter.begin(function);
        self.play_on(1.0)?;
        let mut waiting = WeightMap::default();
        for _ in 0..MOST_ROLLS {
            waiting.clear();
            std::mem::swap(&mut waiting, &mut self.waiting);
            let may_cut = callee.effects.loops || self.odds.met_an_open_end;
            if waiting.is_empty()
                || may_cut && waiting.weights().iter().sum::<f64>() < self.negligible * TAIL
            {
                let is_open_ended = self.is_cut || !waiting.is_empty() || self.odds.met_an_open_end;
                return Some(Odds::of_weighed(
                    &mut self.returned,
                    is_open_ended.then_some(self.negligible),
                ));
            }
            waiting
                .each_mut()
                .try_for_each(|(paused, chance)| self.roll(paused, *chance, may_cut))?;
        }
        None
    }

    /// Plays on with each result that has at least some chance.
    fn roll(&mut self, (at, words): &Paused, chance: f64, may_cut: bool) -> Option<()> {
        let least = if may_cut { self.negligible * TAIL * TAIL } else { 0.0 };
        let (mut branch, mut branch_count) = (0, 1);
        while branch < branch_count {
            self.interpreter.restore(words, Some(*at)).ok()?;
            let branches = self.odds.branches(&mut self.interpreter).ok()??;
            // Rolls build on rolls, so even the results that are negligible by themselves are
            // played.
            branch_count = match branches {
                Branches::Odds(number) => self.odds.odds(number).chances.len(),
                _ => self.odds.branch_count(&self.interpreter.heap, branches),
            };
            let its_chance = self.odds.chance(&self.interpreter.heap, branches, branch);
            if its_chance > 0.0 && chance * its_chance < least {
                self.is_cut = true;
            } else if its_chance > 0.0 {
                self.odds.take(&mut self.interpreter, branches, branch, true).ok()?;
                let is_played = self.play_on((chance * its_chance).max(LEAST)).is_some();
                // A limit that is met only in the far tail of an endless roll is no fault.
                let is_in_the_tail = may_cut && chance * its_chance < NEGLIGIBLE * TAIL.sqrt();
                self.is_cut |= !is_played;
                (is_played || is_in_the_tail && self.steps() <= MOST_STEPS).then_some(())?;
            }
            branch += 1;
        }
        Some(())
    }

    #[inline(always)]
    fn play_on(&mut self, chance: f64) -> Option<()> {
        self.interpreter.work.start_a_try();
        let so_far = loop {
            if let Event::Returned(value) = self.interpreter.run(&mut Ledger::default()).ok()? {
                self.scratch.1.clear();
                Saver::new(&self.interpreter.heap, FOR_ANY_SCENARIO, &mut self.scratch.1)
                    .save(value)
                    .ok()?;
                break self.returned.weight_of(&self.scratch.1);
            } else if self.pauses()? {
                let saving = self.interpreter.saving(true);
                self.scratch.0 = self.interpreter.at;
                self.interpreter.save(&mut self.scratch.1, saving, true).ok()?;
                break self.waiting.weight_of(&self.scratch);
            }
        };
        let words = self.scratch.1.len() as u64;
        self.odds.steps +=
            1 + words / 16 + if *so_far == 0.0 { STEPS_FOR_A_STATE + words / 4 } else { 0 };
        *so_far += chance;
        (self.steps() <= MOST_STEPS).then_some(())
    }

    /// Returns whether the current operation has several results. Otherwise it runs the operation.
    #[inline]
    fn pauses(&mut self) -> Option<bool> {
        let interpreter = &mut self.interpreter;
        match *interpreter.op() {
            Op::Shuffle { list, kept } => {
                interpreter
                    .shuffle(interpreter.get(list), interpreter.get(kept), None::<&mut SeededDice>)
                    .ok()?;
                interpreter.advance();
            }
            Op::Say(_) => interpreter.advance(),
            Op::Thrown(_) => {
                let nothing = interpreter.heap.collect(Kind::List, Vec::new()).ok()?;
                interpreter.complete(nothing);
            }
            _ => match self.odds.branches(interpreter).ok()?? {
                only if self.odds.branch_count(&interpreter.heap, only) == 1 => {
                    self.odds.take(interpreter, only, 0, true).ok()?
                }
                _ => return Some(true),
            },
        }
        (self.steps() <= MOST_STEPS).then_some(false)
    }
}
