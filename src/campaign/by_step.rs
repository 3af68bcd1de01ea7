//! A campaign's figures for each step: what the step adds to each total, and what the caster has
//! after it.
//!
//! The end of step n is the engine's checkpoint n, so a branch belongs to the step that follows the
//! last checkpoint on the way to it.

use crate::dice::SeededDice;
use crate::engine::sampler::Forecast;
use crate::engine::{Branch, Checkpoint, Graphs, Ledger, Ritual, SLOTS, StateGraph, WorkLimit};
use crate::error::Error;

/// These samples play their trials one by one, and so have no more than this many.
const MOST_TRIALS: u64 = 20_000;
/// No further trial starts after this much work, counted in the engine's steps.
const MOST_WORK: u64 = 3_000_000;
/// This block number is far from those of the other samples, so that they share no draws.
const BLOCK: u64 = 1 << 62;

/// These are one step's sums, in which each trial is weighted by 1 or by its chance.
#[derive(Clone, Debug, Default)]
pub(crate) struct StepTotals {
    /// This counts the trials that get as far as the step's end, even by skipping it.
    pub(crate) passed: f64,
    pub(crate) ticks: [f64; SLOTS],
    pub(crate) levels_after: Vec<f64>,
}

impl StepTotals {
    fn add(&mut self, other: &Self, times: f64) {
        self.pass(times * other.passed, &other.levels_after, times);
        self.ticks.iter_mut().zip(other.ticks).for_each(|(sum, ticks)| *sum += times * ticks);
    }

    fn pass(&mut self, passed: f64, levels: &[f64], weight: f64) {
        self.passed += passed;
        self.levels_after.resize(self.levels_after.len().max(levels.len()), 0.0);
        self.levels_after.iter_mut().zip(levels).for_each(|(sum, level)| *sum += weight * level);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ByStep {
    pub(crate) steps: Vec<StepTotals>,
    /// This is `None` if the figures are exact.
    pub(crate) trials: Option<u64>,
}

impl ByStep {
    /// Gives the exact figures, or `None` if they take too much work.
    pub(crate) fn solve(graphs: &Graphs) -> Option<Self> {
        graphs[1..].iter().try_fold(Self::solve_one(&graphs[0])?, |mut all, part| {
            for (at, mut own) in Self::solve_one(part)?.steps.into_iter().enumerate() {
                // Every independent part passes every step, and only its caster's has the levels.
                own.passed = 0.0;
                all.step(at).add(&own, 1.0);
            }
            Some(all)
        })
    }

    /// Adds another campaign's sums, each so many times.
    pub(crate) fn mix_in(&mut self, other: &Self, times: f64) {
        other.steps.iter().enumerate().for_each(|(at, step)| self.step(at).add(step, times));
    }

    fn solve_one(graph: &StateGraph) -> Option<Self> {
        let (mut found, mut step_of) = (Self::default(), vec![0; graph.len()]);
        graph.flow_from_the_start(WorkLimit::PATIENT, |state, branch, chance| {
            if let Some((next, step)) = found.add_branch(graph, branch, step_of[state], chance) {
                step_of[next] = step;
            }
        })?;
        Some(found)
    }

    /// Samples the figures by random walks on the campaign's states.
    pub(crate) fn sample(graph: &StateGraph, seed: u64, most_trials: u64) -> Self {
        let (mut dice, mut trials, mut work) = (SeededDice::new(seed, BLOCK), 0, 0);
        let mut taken = vec![0u32; graph.branch_count()];
        while trials < most_trials.min(MOST_TRIALS) && work < MOST_WORK {
            let mut at = Some(0);
            while let Some(state) = at
                && let Some(drawn) = draw(graph.branches_of(state), &mut dice)
            {
                taken[graph.first_branch(state) + drawn] += 1;
                (at, work) = (graph.branches_of(state)[drawn].target.as_state(), work + 1);
            }
            trials += 1;
        }
        // Each branch is added once, for all the trials that took it.
        let (mut found, mut reached) = (Self::default(), vec![(0, 0)]);
        while let Some((state, step)) = reached.pop() {
            let counts = &mut taken[graph.first_branch(state)..];
            for (branch, count) in
                graph.branches_of(state).iter().zip(counts).filter(|it| *it.1 > 0)
            {
                reached.extend(found.add_branch(graph, branch, step, std::mem::take(count).into()));
            }
        }
        Self { trials: Some(trials), ..found }
    }

    /// Gives how many trials to play in all, where they are shared out among rituals like this one.
    pub(crate) fn trials_for(ritual: &Ritual, most_trials: u64) -> u64 {
        let affordable = MOST_WORK / Forecast::new(ritual, 1).steps_a_trial();
        most_trials.min(MOST_TRIALS).min(affordable)
    }

    /// Samples the figures by playing the rules, for a campaign whose states are not known.
    pub(crate) fn play(ritual: &Ritual, seed: u64, most_trials: u64) -> Result<Self, Error> {
        let mut found = Self::default();
        let mut visit = |checkpoint: &Checkpoint, gain: &Ledger| {
            gain.add_to(&mut found.step(checkpoint.number - 1).ticks, 1.0);
            found.add_checkpoint(checkpoint, 1.0);
        };
        let (dice, most_trials) = (SeededDice::new(seed, BLOCK), most_trials.min(MOST_TRIALS));
        let trials = ritual.visit_checkpoints(dice, most_trials, MOST_WORK, &mut visit)?;
        Ok(Self { trials: Some(trials), ..found })
    }

    fn step(&mut self, step: usize) -> &mut StepTotals {
        self.steps.resize(self.steps.len().max(step + 1), StepTotals::default());
        &mut self.steps[step]
    }

    /// Gives the state that the branch leads to, if any, and the step in which that lies.
    fn add_branch(
        &mut self,
        graph: &StateGraph,
        branch: &Branch,
        step: usize,
        weight: f64,
    ) -> Option<(usize, usize)> {
        graph.gain(branch).add_to(&mut self.step(step).ticks, weight);
        let next = branch.target.as_state()?;
        let Some(checkpoint) = graph.checkpoint(next) else { return Some((next, step)) };
        self.add_checkpoint(checkpoint, weight);
        Some((next, checkpoint.number))
    }

    fn add_checkpoint(&mut self, Checkpoint { number, readings }: &Checkpoint, weight: f64) {
        self.step(number - 1).pass(weight, readings, weight);
    }
}

/// Picks a branch by its chance. A state that was too unlikely to explore has none.
fn draw(branches: &[Branch], dice: &mut SeededDice) -> Option<usize> {
    let mut left = f64::from(dice.next_u32()) / 2f64.powi(32);
    let drawn = branches.iter().position(|branch| {
        left -= branch.chance;
        left < 0.0
    });
    drawn.or(branches.len().checked_sub(1))
}
