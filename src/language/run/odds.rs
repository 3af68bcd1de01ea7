//! [`Odds`] is the exact distribution of a roll's results. This file also finds it for dice and
//! pools.

use super::rolls::{Die, Throw};
use crate::engine::WeightMap;
use crate::language::notation::LEAST;
use crate::language::rulebook;
use crate::language::values::{Heap, Kind, Saver, Saving, Word};
use statrs::distribution::{Binomial, Discrete};
use std::sync::Arc;

const SUMS_IN_A_STEP: u64 = 16;
/// The odds of one roll or function may take this many steps.
pub(super) const MOST_STEPS: u64 = 3_000_000;
/// Results are saved so that any scenario of the rulebook can restore them.
pub(super) const FOR_ANY_SCENARIO: Saving =
    Saving { shared_layers: rulebook::LAYERS, merges: true };

#[derive(Debug)]
pub(super) struct Odds {
    /// The results are saved end to end.
    pub(super) words: Vec<Word>,
    pub(super) ends: Vec<u32>,
    pub(super) chances: Vec<f64>,
    /// In an unbounded roll, this many results come before those that together are negligible.
    pub(super) likely: usize,
    pub(super) is_open_ended: bool,
}

impl Odds {
    /// `negligible` is given only for an unbounded roll.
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
        // Sorting helps the solver, since neighbouring results mostly end alike.
        results.sort_by_key(|(words, _)| *words);
        Self::new(results.into_iter(), negligible)
    }

    pub(super) fn size(&self) -> usize {
        self.words.len() + 2 * self.chances.len()
    }
}

/// A search yields the odds, unless they take too much work, and the steps that it took.
pub(super) type FoundOdds = (Option<Arc<Odds>>, u64);

/// A roll that faults has no odds, and throwing it will report the fault.
pub(super) fn odds_of(throw: &Throw, heap: &mut Heap, negligible: f64) -> FoundOdds {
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

/// Calls `add` with each sorted list that a pool can come to, and its chance.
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
    // Face by face, each partial pool branches on how many of its remaining dice show that face.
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
