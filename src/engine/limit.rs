//! The limits on how much work may go into exploring and solving a ritual.

use super::StateGraph;
use crate::dice::NEGLIGIBLE;

/// Work is counted and never timed, so that a scenario takes the same path on every machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WorkLimit {
    /// The explorer may call the rules this many times.
    pub(super) steps: u64,
    pub(super) states: usize,
    pub(super) branches: usize,
    /// The states may take this much memory, with all that they hold, their branches and the odds
    /// of their rolls.
    pub(super) bytes: usize,
    /// The solver may make this many additions of chances.
    pub(super) sums: u64,
    /// The solver may hold this many points of histograms at once.
    pub(super) points: usize,
    /// A roll with no upper limit is followed until less than this chance remains.
    pub(super) negligible: f64,
}

impl WorkLimit {
    pub(super) fn with_steps_up_to(self, steps: u64) -> Self {
        Self { steps: self.steps.min(steps), ..self }
    }

    /// Gives what is left for exploring, while a graph that was found within it is still held.
    pub(crate) fn after(self, graph: &StateGraph) -> Self {
        Self {
            steps: self.steps.saturating_sub(graph.steps_to_explore),
            states: self.states.saturating_sub(graph.len()),
            branches: self.branches.saturating_sub(graph.branch_count()),
            bytes: self.bytes.saturating_sub(size_of_val(&graph.branches[..])),
            ..self
        }
    }

    /// Gives the same budget with a tail of at most this chance. There are few depths, so that
    /// scenarios share their odds.
    pub(crate) fn with_tail_cutoff(self, chance: f64) -> Self {
        let mut depths = [1e-20, 1e-25, 1e-30].into_iter();
        Self { negligible: depths.find(|&depth| depth <= chance).unwrap_or(1e-40), ..self }
    }

    /// This is for a side remark, which must not slow the answer itself.
    pub(crate) const GLANCE: Self =
        Self { steps: 500_000, states: 20_000, branches: 200_000, ..Self::QUICK };
    /// This takes about a second.
    pub(crate) const QUICK: Self = Self {
        steps: 20_000_000,
        states: 300_000,
        branches: 2_500_000,
        bytes: 200_000_000,
        sums: 200_000_000,
        points: 2_000_000,
        negligible: NEGLIGIBLE,
    };
    /// This is for those who ask for exact figures only: up to half a minute, and under 1 GB.
    pub(crate) const PATIENT: Self = Self {
        steps: 280_000_000,
        states: 2_500_000,
        branches: 30_000_000,
        bytes: 600_000_000,
        sums: 6_000_000_000,
        points: 10_000_000,
        negligible: NEGLIGIBLE,
    };
}
