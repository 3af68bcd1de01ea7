//! Tracing a chosen trial of a ritual, and searching for trials that end in a given outcome.

use super::Ritual;
use super::tracer::{FIRST_LOADED_TRIAL, Trace, Tracer};
use rayon::prelude::*;

/// A search plays at most this many trials with fair dice, and then as many with loaded dice.
const MOST_TRIALS: u64 = FIRST_LOADED_TRIAL;
/// Where trials are long, it gives up on each kind of dice sooner, after about this many throws.
const MOST_DICE: u64 = 40_000_000;

impl Ritual {
    /// Tells one trial, die by die.
    pub fn trace(&self, seed: u64) -> Trace {
        self.trace_trial(seed, 0, &[])
    }

    /// Tells the trial of this number. Its first dice show the `given` faces.
    pub(crate) fn trace_trial(&self, seed: u64, trial: u64, given: &[i64]) -> Trace {
        self.rules.trace(&self.played_plan, Tracer::new(&self.sheet, seed, trial, given, true))
    }

    /// Plays the trial of this number, and keeps only how it ends.
    pub(crate) fn play_silently(&self, seed: u64, trial: u64) -> Trace {
        self.rules.trace(&self.played_plan, Tracer::new(&self.sheet, seed, trial, &[], false))
    }
}

/// Gives the numbers of the first `count` trials that end in the named outcome, or as many as can be
/// found, and how many trials were played.
pub(crate) fn find_trials(
    play_silently: impl Fn(u64) -> Trace + Sync,
    outcome: &str,
    count: usize,
) -> (Vec<u64>, u64) {
    let (mut found, mut searched) = (Vec::new(), 0);
    for first in [0, FIRST_LOADED_TRIAL] {
        let (mut played, mut dice) = (0, 0);
        while played < MOST_TRIALS && dice < MOST_DICE && found.len() < count {
            let end = (played + played.clamp(8, 1000)).min(MOST_TRIALS);
            let trials = first + played..first + end;
            let traces = Vec::from_par_iter(trials.clone().into_par_iter().map(&play_silently));
            played = end;
            dice += traces.iter().map(|trace| trace.dice).sum::<u64>();
            let matching = trials.zip(traces).filter(|(_, it)| it.outcome.name() == outcome);
            found.extend(matching.map(|(trial, _)| trial));
        }
        searched += played;
    }
    found.truncate(count);
    (found, searched)
}
