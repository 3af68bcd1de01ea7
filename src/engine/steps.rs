//! What each step of a campaign comes to.

use super::states::{Place, Visit};
use super::trial::{Trial, Turn};
use super::{Amount, Ledger, Metric, Plan, Procedure, SLOTS, Seat, States, Stop, Table, WorkLimit};
use crate::dice::{Dice, Thrown};

/// No further trial starts after this many steps of work.
const MOST_STEPS: u64 = 3_000_000;
/// Far from the blocks of the sampler, the persistent casters and the traces.
const BLOCK: u64 = 1 << 62;

/// A state between two steps.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Landmark {
    pub(crate) steps_behind: usize,
    /// What the caster has; not a number where that is no amount.
    pub(crate) levels: Vec<f64>,
}

/// Sums over trials, or over their chances.
#[derive(Clone, Debug, Default)]
pub(crate) struct StepTotals {
    /// Of the trials that get as far as its end, even by skipping it.
    pub(crate) passed: f64,
    pub(crate) ticks: [f64; SLOTS],
    pub(crate) levels_after: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ByStep {
    pub(crate) steps: Vec<StepTotals>,
    /// `None` if they are exact.
    pub(crate) trials: Option<u64>,
}

impl ByStep {
    fn step(&mut self, step: usize) -> &mut StepTotals {
        self.steps.resize(self.steps.len().max(step + 1), StepTotals::default());
        &mut self.steps[step]
    }

    fn gain(&mut self, step: usize, gain: &Ledger, weight: f64) {
        self.step(step)
            .ticks
            .iter_mut()
            .zip(gain.0)
            .for_each(|(total, ticks)| *total += weight * ticks as f64);
    }

    fn pass(&mut self, Landmark { steps_behind, levels }: &Landmark, weight: f64) {
        let step = self.step(steps_behind - 1);
        step.passed += weight;
        step.levels_after.resize(levels.len(), 0.0);
        step.levels_after.iter_mut().zip(levels).for_each(|(sum, level)| *sum += weight * level);
    }
}

impl States {
    pub(crate) fn by_step(&self) -> Option<ByStep> {
        let (mut found, mut reached, mut step_of) =
            (ByStep::default(), vec![0.0; self.len()], vec![0; self.len()]);
        let order = self.in_order(&[0], &mut vec![Visit::NotYet; self.len()]);
        reached[0] = 1.0;
        self.flow(
            &order,
            &mut reached,
            &mut { WorkLimit::PATIENT.sums },
            |state, branch, chance| {
                found.gain(step_of[state], &self.gains[branch.gain as usize], chance);
                if let Place::State(next) = branch.target.place() {
                    let landmark = self.landmarks.get(&next);
                    step_of[next] =
                        landmark.map_or(step_of[state], |landmark| landmark.steps_behind);
                    landmark.into_iter().for_each(|landmark| found.pass(landmark, chance));
                }
            },
        )?;
        Some(found)
    }
}

pub(super) fn sample(
    mut procedure: impl Procedure,
    seed: u64,
    most_trials: u64,
) -> Result<ByStep, Stop> {
    let (mut found, mut table) = (
        ByStep::default(),
        Recorder { dice: Thrown::seeded(seed, BLOCK), gain: Ledger::default() },
    );
    let (mut trials, mut work) = (0, 0);
    while trials < most_trials && work < MOST_STEPS {
        let mut trial = Trial::new(procedure.start());
        while !matches!(trial.step(&Plan::WHOLE, &mut procedure, &mut table)?, Turn::Over(..)) {
            work += 1 + procedure.effort();
            if let Some(landmark) = procedure.landmark(trial.state()) {
                found.gain(landmark.steps_behind - 1, &std::mem::take(&mut table.gain), 1.0);
                found.pass(&landmark, 1.0);
            }
        }
        trials += 1;
    }
    Ok(ByStep { trials: Some(trials), ..found })
}

struct Recorder {
    dice: Thrown,
    gain: Ledger,
}

impl crate::dice::Sealed for Recorder {}

impl Dice for Recorder {
    fn die(&mut self, sides: u32) -> i32 {
        self.dice.die(sides)
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.dice.chance(chance)
    }
}

impl Table for Recorder {
    fn add(&mut self, metric: Metric, amount: impl Amount) {
        self.gain.add(metric, amount);
    }
}

impl Seat for Recorder {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.gain
    }
}
