//! These caches keep the odds of dice notation, pools and folded calls, so that each is found once.

use super::fold::FunctionFold;
use super::interpreter::Interpreter;
use super::odds::{FOR_ANY_SCENARIO, FoundOdds, Odds, odds_of};
use super::rolls::{Notations, Throw};
use crate::dice::{AliasTable, AliasTables, NEGLIGIBLE, SeededDice};
use crate::language::Script;
use crate::language::ir::{FIRST_CARRIED, FIRST_STATIC, Op, Usage, bits};
use crate::language::mistake::Evaluated;
use crate::language::values::{Restorer, Saver, Saving, Word};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// An interpreter that can as well throw the dice stops finding odds after this many steps.
const MOST_STEPS_TO_DRAW: u64 = 300_000;
/// The scenarios of a rulebook share at most about this many words of odds.
const MOST_SHARED: usize = 500_000;
/// Nested folds use the native stack, so their depth is limited.
const MOST_FOLDS_DEEP: usize = 24;
/// All scenarios of a rulebook share this cache, which is keyed by all that the odds depend on.
#[derive(Debug, Default)]
pub(in crate::language) struct SharedOdds(Mutex<(FxHashMap<Vec<Word>, FoundOdds>, usize)>);

impl SharedOdds {
    fn get_or_find(&self, key: Vec<Word>, find: impl FnOnce() -> FoundOdds) -> FoundOdds {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().0.get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = find();
            let (all, held) = &mut *lock();
            if *held > MOST_SHARED {
                (*all, *held) = Default::default();
            }
            *held += key.len() + found.0.as_ref().map_or(0, |odds| odds.size());
            all.insert(key, found.clone());
            found
        })
    }
}

struct CachedOdds {
    odds: Arc<Odds>,
    /// Each immutable result is kept here once it has been restored. The others are unset.
    results: Vec<Word>,
    collections: u32,
    alias_table: Option<AliasTable>,
}

/// Each interpreter has its own cache. It pays for all odds once, whether or not another found them
/// first, so that threads cannot change what fits a budget.
pub(super) struct OddsCache<'a> {
    script: &'a Script,
    pub(super) notations: Notations,
    /// This many folds enclose the cache's interpreter.
    folds_deep: usize,
    /// The solver says what chance it may leave out. With `None`, the odds are for drawing.
    negligible: Option<f64>,
    numbers: FxHashMap<Vec<Word>, Option<u32>>,
    /// Most rolls repeat their last arguments, so a direct-mapped cache by address keeps the last
    /// key and its number.
    recent: [(Vec<Word>, Option<u32>); 8],
    key: Vec<Word>,
    cached: Vec<CachedOdds>,
    alias: AliasTables,
    pub(super) steps: u64,
    pub(super) bytes: usize,
    pub(super) met_an_open_end: bool,
}

impl<'a> OddsCache<'a> {
    pub(super) fn new(script: &'a Script, folds_deep: usize) -> Self {
        Self {
            script,
            notations: Notations::default(),
            folds_deep,
            negligible: None,
            numbers: FxHashMap::default(),
            recent: Default::default(),
            key: Vec::new(),
            cached: Vec::new(),
            alias: AliasTables::default(),
            steps: 0,
            bytes: 0,
            met_an_open_end: false,
        }
    }

    /// With `None` the odds are for drawing. One cache serves only one precision.
    #[inline(always)]
    pub(super) fn solve_to(&mut self, negligible: Option<f64>) {
        self.negligible = negligible;
    }

    #[inline(always)]
    pub(super) fn odds(&self, number: u32) -> &Odds {
        &self.cached[number as usize].odds
    }

    /// Saves all that can change the odds of the current roll or call.
    #[inline(always)]
    fn save_the_key(
        interpreter: &Interpreter,
        saving: Saving,
        key: &mut Vec<Word>,
    ) -> Evaluated<()> {
        key.clear();
        let mut saver = Saver::new(&interpreter.heap, saving, key);
        match *interpreter.op() {
            Op::Call { function, ref arguments, .. } => {
                let callee = &interpreter.code.functions[function as usize];
                for (&register, usage) in arguments.iter().zip(&callee.parameters) {
                    match usage {
                        Usage::Live => saver.save(interpreter.get(register))?,
                        Usage::TypeOnly => saver.save_type(interpreter.get(register))?,
                        Usage::Dead => {}
                    }
                }
                bits(callee.effects.carried)
                    .try_for_each(|bit| saver.save(interpreter.get(FIRST_CARRIED + bit)))?;
                saver.save(Word::small(function as usize))
            }
            Op::Roll { roll, ref arguments, .. } => {
                arguments.iter().try_for_each(|&register| saver.save(interpreter.get(register)))?;
                saver.save(Word::small(u32::MAX as usize - roll as usize))
            }
            _ => Ok(()),
        }
    }

    /// Returns the number of the odds of the current call or `throw`, unless they take too much
    /// work.
    #[inline(always)]
    pub(super) fn find(
        &mut self,
        interpreter: &mut Interpreter,
        throw: Option<&Throw>,
    ) -> Evaluated<Option<u32>> {
        Self::save_the_key(interpreter, interpreter.saving(true), &mut self.key)?;
        match &self.recent[interpreter.at as usize % self.recent.len()] {
            (key, number) if key.len() == self.key.len() && key.iter().eq(&self.key) => Ok(*number),
            _ => self.look_up(interpreter, throw),
        }
    }

    #[inline(never)]
    fn look_up(
        &mut self,
        interpreter: &mut Interpreter,
        throw: Option<&Throw>,
    ) -> Evaluated<Option<u32>> {
        let number = match self.numbers.get(&self.key) {
            Some(number) => *number,
            None if self.negligible.is_none() && self.steps > MOST_STEPS_TO_DRAW => {
                return Ok(None);
            }
            None => {
                let number = self.find_anew(interpreter, throw)?;
                self.numbers.insert(self.key.clone(), number);
                number
            }
        };
        let recent = &mut self.recent[interpreter.at as usize % self.recent.len()];
        std::mem::swap(&mut recent.0, &mut self.key);
        recent.1 = number;
        Ok(number)
    }

    #[cold]
    fn find_anew(
        &mut self,
        interpreter: &mut Interpreter,
        throw: Option<&Throw>,
    ) -> Evaluated<Option<u32>> {
        let (mut shared_key, negligible) = (Vec::new(), self.negligible.unwrap_or(NEGLIGIBLE));
        Self::save_the_key(interpreter, FOR_ANY_SCENARIO, &mut shared_key)?;
        let mut saver = Saver::new(&interpreter.heap, FOR_ANY_SCENARIO, &mut shared_key);
        saver.save_all(&[
            Word::small(interpreter.program.purpose as usize),
            Word::small(-negligible.log10() as usize),
        ])?;
        if let Op::Call { function, .. } = *interpreter.op() {
            // A call that is nested too deep has no odds, which must not decide for a shallow one.
            saver.save(Word::small(self.folds_deep))?;
            let mut globals = interpreter.code.functions[function as usize].effects.globals.iter();
            globals.try_for_each(|&slot| {
                saver.save(self.script.statics[(slot - FIRST_STATIC) as usize])
            })?;
        }
        let key_size = shared_key.len();
        // Coverage must see each function played.
        let is_shared = interpreter.program.reached.is_empty();
        let mut find = || match (throw, interpreter.op()) {
            (Some(throw), _) => odds_of(throw, &mut interpreter.heap, negligible),
            (_, &Op::Call { function, .. }) if self.folds_deep < MOST_FOLDS_DEEP => {
                let mut fold =
                    FunctionFold::new(self.script, interpreter, self.folds_deep + 1, negligible);
                (fold.solve(function as usize, &self.key).map(Arc::new), fold.steps())
            }
            _ => (None, 0),
        };
        let (odds, steps) = if is_shared {
            self.script.rulebook.odds.get_or_find(shared_key, find)
        } else {
            find()
        };
        interpreter.heap.take_work();
        self.steps += steps + 32 + key_size as u64;
        self.bytes += 64 + size_of_val(&self.key[..]);
        Ok(odds.map(|odds| {
            self.steps += odds.size() as u64 / 2;
            self.bytes += 256 + size_of::<Word>() * (odds.size() + odds.chances.len());
            self.met_an_open_end |= odds.is_open_ended;
            let (results, collections) =
                (vec![Word::UNSET; odds.chances.len()], interpreter.collections);
            self.cached.push(CachedOdds { odds, results, collections, alias_table: None });
            self.cached.len() as u32 - 1
        }))
    }

    #[inline(always)]
    pub(super) fn result(
        &mut self,
        interpreter: &mut Interpreter,
        number: u32,
        branch: usize,
    ) -> Evaluated<Word> {
        let cached = &mut self.cached[number as usize];
        match cached.results[branch] {
            known if known != Word::UNSET && cached.collections == interpreter.collections => {
                Ok(known)
            }
            _ => cached.restore(interpreter, branch),
        }
    }

    /// Returns the branch that one draw picks.
    #[inline(always)]
    pub(super) fn draw(&mut self, number: u32, dice: &mut SeededDice) -> usize {
        let CachedOdds { odds, alias_table, .. } = &mut self.cached[number as usize];
        let row = *alias_table.get_or_insert_with(|| self.alias.push(odds.chances.iter().copied()));
        self.alias.picker(row)(dice.next_u32())
    }
}

impl CachedOdds {
    #[inline(never)]
    fn restore(&mut self, interpreter: &mut Interpreter, branch: usize) -> Evaluated<Word> {
        if std::mem::replace(&mut self.collections, interpreter.collections) != self.collections {
            self.results.fill(Word::UNSET);
        }
        let first = branch.checked_sub(1).map_or(0, |before| self.odds.ends[before]);
        let words = &self.odds.words[first as usize..self.odds.ends[branch] as usize];
        let (known, result) = (
            interpreter.heap.count_containers(),
            Restorer::new(&mut interpreter.heap, words).restore()?,
        );
        if !result.is_a_container() {
            self.results[branch] = result;
        } else if matches!(interpreter.op(), Op::Roll { .. }) {
            interpreter.heap.set_detail(result, known, interpreter.info().detail);
        }
        Ok(result)
    }
}
