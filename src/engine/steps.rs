//! What each step of a campaign comes to.

use super::order::Visit;
use super::states::{Branch, Place};
use super::trial::Trial;
use super::{Context, Ledger, Plan, Procedure, SLOTS, States, Stop, WorkLimit};
use crate::dice::{Dice, Thrown};

/// A sample of steps plays its trials one by one, and so no more than this.
const MOST_TRIALS: u64 = 20_000;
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

    /// Gives the state that the branch leads to, if any, and the step in which that lies.
    fn take(
        &mut self,
        states: &States,
        branch: &Branch,
        step: usize,
        weight: f64,
    ) -> Option<(usize, usize)> {
        self.gain(step, &states.gains[branch.gain as usize], weight);
        let Place::State(next) = branch.target.place() else { return None };
        let landmark = states.landmarks.get(&next);
        landmark.into_iter().for_each(|landmark| self.pass(landmark, weight));
        Some((next, landmark.map_or(step, |landmark| landmark.steps_behind)))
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
                if let Some((next, step)) = found.take(self, branch, step_of[state], chance) {
                    step_of[next] = step;
                }
            },
        )?;
        Some(found)
    }

    pub(crate) fn sample_steps(&self, seed: u64, most_trials: u64) -> ByStep {
        let (mut dice, mut trials, mut work) = (Thrown::seeded(seed, BLOCK), 0, 0);
        let mut taken = vec![0u32; self.branches.len()];
        while trials < most_trials.min(MOST_TRIALS) && work < MOST_STEPS {
            let mut place = Place::State(0);
            while let Place::State(state) = place
                && let Some(way) = draw(self.row(state), &mut dice)
            {
                taken[self.rows[state].0 as usize + way] += 1;
                (place, work) = (self.row(state)[way].target.place(), work + 1);
            }
            trials += 1;
        }
        // Each branch that was taken is counted once, for all who took it.
        let (mut found, mut reached) = (ByStep::default(), vec![(0, 0)]);
        while let Some((state, step)) = reached.pop() {
            for (branch, taken) in
                self.row(state).iter().zip(&mut taken[self.rows[state].0 as usize..])
            {
                if *taken > 0 {
                    reached.extend(found.take(self, branch, step, std::mem::take(taken).into()));
                }
            }
        }
        ByStep { trials: Some(trials), ..found }
    }
}

/// `None` in a state that was too unlikely to follow.
fn draw(branches: &[Branch], dice: &mut Thrown) -> Option<usize> {
    let mut left = f64::from(dice.word()) / 2f64.powi(32);
    let drawn = branches.iter().position(|branch| {
        left -= branch.chance;
        left < 0.0
    });
    drawn.or(branches.len().checked_sub(1))
}

pub(super) fn sample(
    mut procedure: impl Procedure,
    seed: u64,
    most_trials: u64,
) -> Result<ByStep, Stop> {
    let (mut found, mut context) = (
        ByStep::default(),
        Recorder { dice: Thrown::seeded(seed, BLOCK), gain: Ledger::default() },
    );
    let (mut trials, mut work) = (0, 0);
    while trials < most_trials.min(MOST_TRIALS) && work < MOST_STEPS {
        let mut trial = Trial::new(procedure.start());
        while trial.step(&Plan::WHOLE, &mut procedure, &mut context)?.is_none() {
            work += 1 + procedure.effort();
            if let Some(landmark) = procedure.landmark(trial.state()) {
                found.gain(landmark.steps_behind - 1, &std::mem::take(&mut context.gain), 1.0);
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

impl Dice for Recorder {
    fn die(&mut self, sides: u32) -> i32 {
        self.dice.die(sides)
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.dice.chance(chance)
    }
}

impl Context for Recorder {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.gain
    }
}
