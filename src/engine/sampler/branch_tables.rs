//! The tables by which a cohort is divided among its state's branches, with one draw for each
//! trial.
//!
//! In a large cohort most draws are one byte, which picks one of 256 buckets. Each branch owns as
//! many whole buckets as its chance covers. A trial that lands in a spare bucket draws 32 bits
//! more, and an alias table chooses among what is left of the chances. Where the trials are few or
//! the branches many, every trial draws 32 bits.

use super::draws::Draws;
use crate::dice::{AliasTable, AliasTables, shares};
use std::ops::Range;

const BUCKETS: usize = 256;
/// Comparing a byte with more thresholds than this takes longer than a draw of 32 bits.
const MOST_THRESHOLDS: usize = 64;
/// A threshold costs about as much as the draws of this many trials, however few there are.
const TRIALS_FOR_A_THRESHOLD: usize = 4;

#[derive(Default)]
pub(super) struct BranchTables {
    all: Vec<BranchTable>,
    thresholds: Vec<i8>,
    alias: AliasTables,
}

/// States that roll with the same chances share one table.
#[derive(Clone)]
struct BranchTable {
    branches: usize,
    all: AliasTable,
    buckets: Option<Buckets>,
}

#[derive(Clone)]
struct Buckets {
    /// A branch's buckets are the signed bytes from the threshold before its own up to that one.
    /// Branches that own no bucket come last and have no threshold, and nor has one that owns all
    /// the rest.
    thresholds: Range<usize>,
    spare: Option<AliasTable>,
}

impl BranchTables {
    /// Adds a table. It gives the table's number, and for each of its branches the place among the
    /// chances. A branch that no draw can take is left out.
    pub(super) fn add(&mut self, chances: impl Iterator<Item = f64> + Clone) -> (u32, Vec<usize>) {
        let scale = BUCKETS as f64 / chances.clone().sum::<f64>();
        // The small addition keeps a quarter that was rounded down from losing a bucket.
        let held = Vec::from_iter(chances.clone().map(|chance| (chance * scale + 1e-12) as usize));
        let has_buckets = held.iter().filter(|&&held| held > 0).count() <= MOST_THRESHOLDS;
        let has_spares = has_buckets && held.iter().sum::<usize>() < BUCKETS;
        let left = chances.clone().zip(&held).map(|(chance, &held)| chance * scale - held as f64);
        let spare = has_spares.then(|| shares(left.map(|left| left.max(0.0))));
        let all = shares(chances);

        let is_taken =
            |&branch: &usize| all[branch] > 0 || spare.as_ref().is_some_and(|it| it[branch] > 0);
        let mut branches = Vec::from_iter((0..all.len()).filter(is_taken));
        branches.sort_by_key(|&branch| held[branch] == 0);
        let mut alias_table = |shares: &[u64]| {
            self.alias.push_shares(branches.iter().map(|&branch| shares[branch]).collect())
        };
        let (all, spare) = (alias_table(&all), spare.as_deref().map(alias_table));
        let buckets = has_buckets.then(|| {
            let (first, mut threshold) = (self.thresholds.len(), isize::from(i8::MIN));
            self.thresholds.extend(branches.iter().filter(|&&branch| held[branch] > 0).map_while(
                |&branch| {
                    threshold += held[branch] as isize;
                    i8::try_from(threshold).ok()
                },
            ));
            Buckets { thresholds: first..self.thresholds.len(), spare }
        });
        self.all.push(BranchTable { branches: branches.len(), all, buckets });
        (self.all.len() as u32 - 1, branches)
    }

    /// Draws for each of `trials`, and calls `go` with a branch and a further number of trials that
    /// take it.
    #[inline(always)]
    pub(super) fn divide(
        &self,
        table: u32,
        trials: u32,
        draws: &mut Draws,
        mut go: impl FnMut(usize, u32),
    ) {
        let table = &self.all[table as usize];
        if table.branches == 1 {
            return go(0, trials);
        }
        draws.taken += u64::from(trials);
        let (mut alias_table, mut unsettled) = (table.all, trials);
        if let Some(Buckets { thresholds, spare }) = &table.buckets
            && trials as usize > TRIALS_FOR_A_THRESHOLD * (4 + thresholds.len())
        {
            let (below, mut settled) = (&mut [0; MOST_THRESHOLDS][..thresholds.len()], 0);
            draws.count_below(trials as usize, &self.thresholds[thresholds.clone()], below);
            for (branch, &below) in below.iter().enumerate() {
                go(branch, below - std::mem::replace(&mut settled, below));
            }
            let Some(spare) = spare else { return go(thresholds.len(), trials - settled) };
            (alias_table, unsettled) = (*spare, trials - settled);
        }
        let branch_of = self.alias.picker(alias_table);
        draws.each_word(unsettled as usize, |word| go(branch_of(word), 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_branch_gets_its_share_of_all_draws(
            powers in prop::collection::vec(prop_oneof![-12.0..0.0, Just(0.0)], 1..200),
        ) {
            let chances: Vec<f64> = powers.iter().map(|&power| pxfm::f_pow(10.0, power)).collect();
            let mut tables = BranchTables::default();
            let (table, branches) = tables.add(chances.iter().copied());
            let table = tables.all[table as usize].clone();
            let whole = 2f64.powi(32);
            let of_a_table = |alias_table| tables.alias.draws_of_each_branch(alias_table).into_iter().map(|draws| draws as f64);

            let by_bucket = table.buckets.map(|Buckets { thresholds, spare }| {
                let ends = tables.thresholds[thresholds].iter().map(|&threshold| f64::from(threshold));
                let ends = Vec::from_iter([-128.0].into_iter().chain(ends).chain([128.0]));
                let mut draws = Vec::from_iter(ends.windows(2).map(|ends| (ends[1] - ends[0]) / 256.0 * whole));
                if let Some(spare) = spare {
                    let spares = draws.pop().unwrap() / whole;
                    draws.resize(branches.len(), 0.0);
                    draws.iter_mut().zip(of_a_table(spare)).for_each(|(draws, more)| *draws += spares * more);
                }
                draws
            });
            for draws in by_bucket.into_iter().chain([of_a_table(table.all).collect()]) {
                prop_assert_eq!(draws.iter().sum::<f64>(), whole);
                for (place, chance) in chances.iter().enumerate() {
                    let draws = branches.iter().position(|&branch| branch == place).map_or(0.0, |branch| draws[branch]);
                    prop_assert!((draws - chance / chances.iter().sum::<f64>() * whole).abs() < 1.001);
                }
            }
        }
    }
}
