//! Judging whether a sample is large enough to repay exploring the state graph.
//!
//! A few pilot trials tell how many steps a trial takes. They are the same for every seed, and no
//! clock is read, so every machine makes the same choice.

use crate::dice::SeededDice;
use crate::engine::direct::DirectRolls;
use crate::engine::{Ritual, StateGraph, WorkLimit};
use crate::error::Error;
use std::cell::OnceCell;
use std::sync::Arc;

/// Exploring that takes no more than this many steps, under a millisecond, is always worth it.
const ALWAYS_WORTH_IT: u64 = 2_000;
/// The forecast starts no trial after so many trials or steps, and gives up on one that is this
/// long.
const MOST_TRIALS: u64 = 64;
const MOST_STEPS: u64 = 1_000;
const LONGEST_TRIAL: u64 = 20_000;
/// A direct block has about this many steps. A trial that outlasts the forecast counts as so many.
const STEPS_IN_A_BLOCK: u64 = 1 << 19;
/// Exploring may take an eighth of the steps of playing directly. Its steps are slower, fall to one
/// thread, and are wasted if the graph proves larger.
const SHARE: u64 = 8;
/// This block number is far from those of every sample, so that they share no draws.
const BLOCK: u64 = 3 << 61;

pub(crate) struct Forecast<'a> {
    pub(super) ritual: &'a Ritual,
    pub(super) trials: u64,
    /// The sample stops after this many steps, even with trials left.
    most_steps: u64,
    steps_a_trial: OnceCell<u64>,
}

impl<'a> Forecast<'a> {
    pub(crate) fn new(ritual: &'a Ritual, trials: u64) -> Self {
        Self { ritual, trials, most_steps: u64::MAX, steps_a_trial: OnceCell::new() }
    }

    pub(super) fn stopping_at(self, most_steps: u64) -> Self {
        Self { most_steps, ..self }
    }

    /// Estimates the mean steps of a trial, up to the steps of a block.
    pub(crate) fn steps_a_trial(&self) -> u64 {
        *self.steps_a_trial.get_or_init(|| {
            let (Ritual { rules, played_plan, .. }, dice) =
                (self.ritual, SeededDice::new(0, BLOCK));
            let mut trial = rules.trials(*played_plan, dice, DirectRolls::FromOdds, LONGEST_TRIAL);
            let (mut trials, mut steps) = (0, 0);
            while trials < MOST_TRIALS && steps < MOST_STEPS {
                steps += trial().map_or(STEPS_IN_A_BLOCK, |played| played.steps);
                trials += 1;
            }
            steps.div_ceil(trials)
        })
    }

    fn steps_for_exploring(&self) -> u64 {
        self.trials.saturating_mul(self.steps_a_trial()).min(self.most_steps) / SHARE
    }

    pub(super) fn repays(&self, graph: &StateGraph) -> bool {
        graph.steps_to_explore <= ALWAYS_WORTH_IT
            || graph.steps_to_explore <= self.steps_for_exploring()
    }

    /// Explores each part's states, and gives up as soon as the sample would not repay them.
    pub(crate) fn explore(&self) -> Result<Option<Vec<Arc<StateGraph>>>, Error> {
        let within = |steps| self.ritual.explore_parts(WorkLimit::QUICK.with_steps_up_to(steps));
        match within(ALWAYS_WORTH_IT)? {
            None if self.steps_for_exploring() > ALWAYS_WORTH_IT => {
                within(self.steps_for_exploring())
            }
            graph => Ok(graph),
        }
    }

    /// Gives the trials of a direct block. They are few where they are long, so that all threads
    /// have some.
    pub(super) fn block(&self) -> u64 {
        (STEPS_IN_A_BLOCK / self.steps_a_trial()).next_power_of_two().min(1 << 16)
    }
}
