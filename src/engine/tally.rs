//! Counting how sampled trials ended. The counts grow with the values seen, and never with the
//! trials.

use super::{Histogram, Histograms, Ledger, MetricId, Outcome, OutcomeId, SLOTS, Sheet};
use rustc_hash::FxHashMap;

/// Past this many different endings, only the histograms are kept.
pub(crate) const MOST_ENDINGS: usize = 100_000;

/// An ending counts the trials that ended with one outcome and the same totals.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ending {
    pub(crate) outcome: Outcome,
    pub(crate) totals: Ledger,
    pub(crate) trials: u64,
}

#[derive(Default)]
pub(crate) struct Tally {
    endings: Option<FxHashMap<(OutcomeId, Ledger), u64>>,
    outcomes: Vec<(OutcomeId, u64)>,
    /// Totals of 0 are not kept, since most metrics are always 0, and their count follows from the
    /// rest.
    totals: [[FxHashMap<i64, u64>; 2]; SLOTS],
    with_successes: [i128; SLOTS],
    pub(super) steps: u64,
}

/// This is a finished tally, with outcomes in place of their ids.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Counts {
    pub(crate) trials: u64,
    pub(crate) histograms: Histograms,
    /// Each slot has the sum over trials of its ticks times the successes, which the interval of a
    /// figure "for each success" needs.
    pub(crate) with_successes: [f64; SLOTS],
    /// The endings are sorted. They are `None` if they were not asked for, or were too many.
    pub(crate) endings: Option<Vec<Ending>>,
    /// On the fast paths, each step took one draw.
    pub(crate) steps: u64,
}

impl Tally {
    pub(crate) fn new(keeps_endings: bool) -> Self {
        Self { endings: keeps_endings.then(FxHashMap::default), ..Self::default() }
    }

    pub(crate) fn add(&mut self, outcome: OutcomeId, totals: &Ledger, trials: u64) {
        if trials == 0 {
            return;
        }
        let outcome = outcome.resolved(totals);
        *outcome.entry_in(&mut self.outcomes) += trials;
        self.add_ending(outcome, *totals, trials);
        let successes = i128::from(u64::from(totals.count(MetricId::SUCCESSES)) * trials);
        for (slot, ticks) in totals.nonzero() {
            *self.totals[slot][usize::from(outcome.is_success())].entry(ticks).or_default() +=
                trials;
            self.with_successes[slot] += i128::from(ticks) * successes;
        }
    }

    /// Drops the endings, for a caller who knows that there will be too many.
    pub(super) fn keep_only_histograms(&mut self) {
        self.endings = None;
    }

    fn add_ending(&mut self, outcome: OutcomeId, totals: Ledger, trials: u64) {
        self.endings.take_if(|endings| {
            *endings.entry((outcome, totals)).or_default() += trials;
            endings.len() > MOST_ENDINGS
        });
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        for (outcome, trials) in other.outcomes {
            *outcome.entry_in(&mut self.outcomes) += trials;
        }
        self.endings.take_if(|_| other.endings.is_none());
        for ((outcome, totals), trials) in other.endings.into_iter().flatten() {
            self.add_ending(outcome, totals, trials);
        }
        let pairs = self.totals.iter_mut().flatten().zip(other.totals.into_iter().flatten());
        for (mine, theirs) in pairs {
            theirs
                .into_iter()
                .for_each(|(ticks, trials)| *mine.entry(ticks).or_default() += trials);
        }
        self.with_successes.iter_mut().zip(other.with_successes).for_each(|(a, b)| *a += b);
        self.steps += other.steps;
        self
    }

    /// Gives the same tally with the ids of another sheet, which lists all of its outcomes.
    pub(crate) fn for_the_sheet(mut self, other: &Sheet, own: &Sheet) -> Self {
        self.outcomes.iter_mut().for_each(|(id, _)| *id = other.id_of(*id, own));
        self.endings = self.endings.map(|endings| {
            let each = endings.into_iter();
            each.map(|((id, totals), trials)| ((other.id_of(id, own), totals), trials)).collect()
        });
        self
    }

    /// Counts the trials that were lost, and those that were won.
    pub(crate) fn lost_and_won(&self) -> [u64; 2] {
        [false, true].map(|won| {
            self.outcomes
                .iter()
                .filter(|known| known.0.is_success() == won)
                .map(|known| known.1)
                .sum()
        })
    }

    pub(crate) fn counts(&self, sheet: &Sheet) -> Counts {
        let trials = self.lost_and_won();
        let outcomes = self.outcomes.iter().map(|&(outcome, trials)| (outcome, trials as f64));
        let mut histograms =
            Histograms { outcomes: sheet.by_outcome(outcomes), ..Histograms::default() };
        *histograms.totals = std::array::from_fn(|slot| {
            [0, 1].map(|won| {
                let counts = &self.totals[slot][won];
                let zeros = Some((0, trials[won] - counts.values().sum::<u64>()));
                let counts = counts.iter().map(|(&ticks, &trials)| (ticks, trials));
                Histogram::from_counts(counts.chain(zeros.filter(|zeros| zeros.1 > 0)))
            })
        });
        let with_successes = self.with_successes.map(|sum| sum as f64);
        let endings = self.endings.as_ref().map(|endings| {
            let mut in_order = Vec::from_iter(endings.iter().map(|(&(id, totals), &trials)| {
                Ending { outcome: sheet.outcome(id).clone(), totals, trials }
            }));
            in_order.sort_unstable();
            in_order
        });
        Counts {
            trials: trials.iter().sum(),
            histograms,
            with_successes,
            endings,
            steps: self.steps,
        }
    }
}
