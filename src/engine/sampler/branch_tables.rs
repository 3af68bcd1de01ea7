//! The tables by which a cohort is divided among its state's branches, with one draw for each trial.
//!
//! In a large cohort most draws are one byte, which picks one of 256 buckets. Each branch owns as
//! many whole buckets as its chance covers. A trial that lands in a spare bucket draws 32 bits more,
//! and an alias table chooses among what is left of the chances. Where the trials are few or the
//! branches many, every trial draws 32 bits.

use super::draws::Draws;
use crate::dice::{AliasTable, AliasTables, shares};
use std::ops::Range;

const TICKETS: usize = 256;
/// Holding a ticket against more cuts than this takes longer than a draw of 32 bits.
const MOST_CUTS: usize = 64;
/// A cut costs about as much as the draws of so many trials, however few there are.
const TRIALS_FOR_A_CUT: usize = 4;

#[derive(Default)]
pub(super) struct Splits {
    all: Vec<Split>,
    cuts: Vec<i8>,
    alias: AliasTables,
}

/// One state's part of the [`Splits`].
#[derive(Clone)]
struct Split {
    ways: usize,
    all: AliasTable,
    tickets: Option<Tickets>,
}

#[derive(Clone)]
struct Tickets {
    /// The signed bytes below which each way's tickets, or an earlier way's, lie. Ways that hold
    /// none come last and have no cut, and nor has one that holds all the rest.
    cuts: Range<usize>,
    spare: Option<AliasTable>,
}

impl Splits {
    /// Gives the split's number, and for each way its place among the chances. One that no draw can take is left out.
    pub(super) fn add(&mut self, chances: impl Iterator<Item = f64> + Clone) -> (u32, Vec<usize>) {
        let scale = TICKETS as f64 / chances.clone().sum::<f64>();
        // The nudge keeps a rounded quarter from losing a ticket.
        let held = Vec::from_iter(chances.clone().map(|chance| (chance * scale + 1e-12) as usize));
        let has_tickets = held.iter().filter(|&&held| held > 0).count() <= MOST_CUTS;
        let has_spares = has_tickets && held.iter().sum::<usize>() < TICKETS;
        let left = chances.clone().zip(&held).map(|(chance, &held)| chance * scale - held as f64);
        let spare = has_spares.then(|| shares(left.map(|left| left.max(0.0))));
        let all = shares(chances);

        let is_taken = |&way: &usize| all[way] > 0 || spare.as_ref().is_some_and(|it| it[way] > 0);
        let mut ways = Vec::from_iter((0..all.len()).filter(is_taken));
        ways.sort_by_key(|&way| held[way] == 0);
        let mut row =
            |shares: &[u64]| self.alias.push_shares(ways.iter().map(|&way| shares[way]).collect());
        let (all, spare) = (row(&all), spare.as_deref().map(row));
        let tickets = has_tickets.then(|| {
            let (first, mut cut) = (self.cuts.len(), isize::from(i8::MIN));
            self.cuts.extend(ways.iter().filter(|&&way| held[way] > 0).map_while(|&way| {
                cut += held[way] as isize;
                i8::try_from(cut).ok()
            }));
            Tickets { cuts: first..self.cuts.len(), spare }
        });
        self.all.push(Split { ways: ways.len(), all, tickets });
        (self.all.len() as u32 - 1, ways)
    }

    /// Draws for each of `trials`. `go` hears of a way, and of so many more trials that take it.
    #[inline(always)]
    pub(super) fn share_out(
        &self,
        split: u32,
        trials: u32,
        draws: &mut Draws,
        mut go: impl FnMut(usize, u32),
    ) {
        let split = &self.all[split as usize];
        if split.ways == 1 {
            return go(0, trials);
        }
        draws.taken += u64::from(trials);
        let (mut row, mut unsettled) = (split.all, trials);
        if let Some(Tickets { cuts, spare }) = &split.tickets
            && trials as usize > TRIALS_FOR_A_CUT * (4 + cuts.len())
        {
            let (below, mut settled) = (&mut [0; MOST_CUTS][..cuts.len()], 0);
            draws.count_below(trials as usize, &self.cuts[cuts.clone()], below);
            for (way, &below) in below.iter().enumerate() {
                go(way, below - std::mem::replace(&mut settled, below));
            }
            let Some(spare) = spare else { return go(cuts.len(), trials - settled) };
            (row, unsettled) = (*spare, trials - settled);
        }
        let way_of = self.alias.picker(row);
        draws.each_word(unsettled as usize, |word| go(way_of(word), 1));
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
        fn every_way_gets_its_share_of_all_draws(
            powers in prop::collection::vec(prop_oneof![-12.0..0.0, Just(0.0)], 1..200),
        ) {
            let chances: Vec<f64> = powers.iter().map(|&power| pxfm::f_pow(10.0, power)).collect();
            let mut splits = Splits::default();
            let (split, ways) = splits.add(chances.iter().copied());
            let split = splits.all[split as usize].clone();
            let whole = 2f64.powi(32);
            let of_row = |row| splits.alias.draws_of_each_way(row).into_iter().map(|draws| draws as f64);

            let by_ticket = split.tickets.map(|Tickets { cuts, spare }| {
                let ends = splits.cuts[cuts].iter().map(|&cut| f64::from(cut));
                let ends = Vec::from_iter([-128.0].into_iter().chain(ends).chain([128.0]));
                let mut draws = Vec::from_iter(ends.windows(2).map(|ends| (ends[1] - ends[0]) / 256.0 * whole));
                if let Some(spare) = spare {
                    let spares = draws.pop().unwrap() / whole;
                    draws.resize(ways.len(), 0.0);
                    draws.iter_mut().zip(of_row(spare)).for_each(|(draws, more)| *draws += spares * more);
                }
                draws
            });
            for draws in by_ticket.into_iter().chain([of_row(split.all).collect()]) {
                prop_assert_eq!(draws.iter().sum::<f64>(), whole);
                for (place, chance) in chances.iter().enumerate() {
                    let draws = ways.iter().position(|&way| way == place).map_or(0.0, |way| draws[way]);
                    prop_assert!((draws - chance / chances.iter().sum::<f64>() * whole).abs() < 1.001);
                }
            }
        }
    }
}
