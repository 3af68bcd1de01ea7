//! The odds of written dice, of pools and of the functions that only roll, each found once.

use super::fold::FunctionFold;
use super::interpreter::Interpreter;
use super::rolls::{Die, Notations, Throw};
use crate::dice::{AliasTable, AliasTables, NEGLIGIBLE, SeededDice};
use crate::engine::WeightMap;
use crate::language::ir::{FIRST_CARRIED, FIRST_STATIC, Op, Usage, bits};
use crate::language::mistake::Evaluated;
use crate::language::notation::LEAST;
use crate::language::values::{Heap, Kind, Restorer, Saver, Saving, Word};
use crate::language::{Script, rulebook};
use rustc_hash::FxHashMap;
use statrs::distribution::{Binomial, Discrete};
use std::sync::{Arc, Mutex, PoisonError};

const SUMS_IN_A_STEP: u64 = 16;
/// The odds of one roll or function may take so many steps.
pub(super) const MOST_STEPS: u64 = 3_000_000;
/// An interpreter that can as well throw the dice stops finding odds after so many steps.
const MOST_STEPS_TO_DRAW: u64 = 300_000;
/// The scenarios of a rulebook share at most about so many words of odds.
const MOST_SHARED: usize = 500_000;
/// Folds lie inside each other on the program's own stack, and so no deeper than this.
const MOST_FOLDS_DEEP: usize = 24;
/// Results are saved so that any scenario of the rulebook can restore them.
pub(super) const FOR_ANY_SCENARIO: Saving =
    Saving { shared_layers: rulebook::LAYERS, merges: true };

#[derive(Debug)]
pub(super) struct Odds {
    /// Each result is saved here, after the one before it.
    words: Vec<Word>,
    ends: Vec<u32>,
    pub(super) chances: Vec<f64>,
    /// In a roll with no upper limit, so many come before those that together are negligible.
    pub(super) likely: usize,
    is_open_ended: bool,
}

impl Odds {
    /// A roll with no upper limit gives what is `negligible` for it.
    pub(super) fn new<'w>(
        results: impl Iterator<Item = (&'w [Word], f64)>,
        negligible: Option<f64>,
    ) -> Self {
        let mut results = Vec::from_iter(results.filter(|(_, chance)| *chance > 0.0));
        let mut likely = results.len();
        if let Some(negligible) = negligible {
            let mut rising = Vec::from_iter(results.iter().map(|(_, chance)| *chance));
            rising.sort_unstable_by(f64::total_cmp);
            let mut left_out = 0.0;
            let least = rising.into_iter().find(|chance| {
                left_out += chance;
                left_out > negligible / 2.0
            });
            let rare = Vec::from_iter(results.extract_if(.., |(_, chance)| Some(*chance) < least));
            likely = results.len();
            results.extend(rare);
        }
        let (mut words, mut ends) = (Vec::new(), Vec::new());
        for (result, _) in &results {
            words.extend_from_slice(result);
            ends.push(words.len() as u32);
        }
        let chances = results.iter().map(|(_, chance)| *chance).collect();
        Self { words, ends, chances, likely, is_open_ended: negligible.is_some() }
    }

    pub(super) fn of_weighed(
        results: &mut WeightMap<Vec<Word>, f64>,
        negligible: Option<f64>,
    ) -> Self {
        let mut results =
            Vec::from_iter(results.each_mut().map(|(words, chance)| (&words[..], *chance)));
        // Neighbouring results mostly end alike.
        results.sort_by_key(|(words, _)| *words);
        Self::new(results.into_iter(), negligible)
    }

    fn size(&self) -> usize {
        self.words.len() + 2 * self.chances.len()
    }
}

/// Holds the odds, unless they take too much work, and the steps that finding that out took.
type FoundOdds = (Option<Arc<Odds>>, u64);

/// What has been found for any scenario of one rulebook, by all that it depends on.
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
    /// Each result that has been restored and cannot change lies here. The others are unset.
    results: Vec<Word>,
    collections: u32,
    alias_table: Option<AliasTable>,
}

/// The odds that one interpreter has met. Each is paid for once, whether or not another found it
/// first, so that threads cannot change what fits a budget.
pub(super) struct OddsCache<'a> {
    script: &'a Script,
    pub(super) notations: Notations,
    /// So many folds lie round its interpreter.
    folds_deep: usize,
    /// It is for drawing, unless the solver has said what it may leave out.
    negligible: Option<f64>,
    numbers: FxHashMap<Vec<Word>, Option<u32>>,
    /// Most rolls are made as they last were, so this has that key and its number, by address as far as there is room.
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

    /// With `None` it is for drawing. One cache serves only one precision.
    #[inline(always)]
    pub(super) fn solve_to(&mut self, negligible: Option<f64>) {
        self.negligible = negligible;
    }

    #[inline(always)]
    pub(super) fn odds(&self, number: u32) -> &Odds {
        &self.cached[number as usize].odds
    }

    /// Saves all that can change the odds of the present roll or call.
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

    /// Gives the number of the odds of the present call or `throw`, unless they take too much work.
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

    /// Gives the way that one draw picks.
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

/// Gives no odds where throwing the dice is at fault too, and will say why.
fn odds_of(throw: &Throw, heap: &mut Heap, negligible: f64) -> FoundOdds {
    let (mut results, mut sums) =
        (WeightMap::<Vec<Word>, f64>::default(), MOST_STEPS * SUMS_IN_A_STEP);
    let mut add = |heap: &Heap, result: Word, chance: f64| {
        let mut words = Vec::new();
        Saver::new(heap, FOR_ANY_SCENARIO, &mut words).save(result).ok()?;
        heap.take_work();
        *results.weight_of(&words) += chance;
        Some(())
    };
    let is_found = match *throw {
        Throw::Written(ref notation, _) => {
            notation.odds(negligible, &mut sums).and_then(|totals| {
                totals.into_iter().try_for_each(|(total, chance)| {
                    let total = heap.whole(total);
                    add(heap, total, chance)
                })
            })
        }
        Throw::Pool { dice, die } => multisets(dice, die, heap, &mut sums, add),
        Throw::Die(die) => (0..die.sides(heap)).try_for_each(|side| {
            let face = die.face(heap, side);
            add(heap, face, 1.0 / die.sides(heap) as f64)
        }),
        _ => None,
    };
    let negligible =
        Some(negligible).filter(|_| matches!(throw, Throw::Written(it, _) if it.explodes()));
    (
        is_found.map(|()| Odds::of_weighed(&mut results, negligible).into()),
        MOST_STEPS - sums / SUMS_IN_A_STEP,
    )
}

/// Tells `add` of each sorted list that a pool can come to.
fn multisets(
    dice: usize,
    die: Die,
    heap: &mut Heap,
    sums: &mut u64,
    mut add: impl FnMut(&Heap, Word, f64) -> Option<()>,
) -> Option<()> {
    *sums = sums.checked_sub(SUMS_IN_A_STEP * die.sides(heap) as u64)?;
    let mut sides = Vec::from_iter((0..die.sides(heap)).map(|side| die.face(heap, side)));
    heap.sort(&mut sides, None, false).ok()?;
    // Face by face, each pool that is under way says how many of its other dice show that face.
    let (mut pools, mut sides_left) = (vec![(Vec::new(), 1.0)], sides.len());
    for equal in sides.chunk_by(|one, other| one == other) {
        let share = equal.len() as f64 / sides_left as f64;
        sides_left -= equal.len();
        for (faces, chance) in std::mem::take(&mut pools) {
            let left = dice - faces.len();
            let showing = Binomial::new(share, left as u64).ok()?;
            for shown in if sides_left == 0 { left } else { 0 }..=left {
                *sums = sums.checked_sub(SUMS_IN_A_STEP * (4 + dice as u64))?;
                let faces = [faces.as_slice(), &vec![equal[0]; shown]].concat();
                let chance = (chance * showing.pmf(shown as u64)).max(LEAST);
                if shown < left {
                    pools.push((faces, chance));
                } else {
                    let list = heap.collect(Kind::List, faces).ok()?;
                    add(heap, list, chance)?;
                }
            }
        }
    }
    Some(())
}
