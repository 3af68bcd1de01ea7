//! The solver's budgets.

/// How much work may go into listing and solving. It is counted, never timed, so that a scenario
/// takes the same path on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorkLimit {
    /// Calls of a system's rules.
    pub(super) steps: u64,
    pub(super) states: usize,
    pub(super) branches: usize,
    /// Chances that the solver may move, and hold at once.
    pub(super) sums: u64,
    pub(super) points: usize,
}

impl WorkLimit {
    pub(super) fn with_steps_up_to(self, steps: u64) -> Self {
        Self { steps: self.steps.min(steps), ..self }
    }

    /// For a side remark.
    pub(crate) const GLANCE: Self =
        Self { steps: 500_000, states: 20_000, branches: 200_000, ..Self::QUICK };
    /// About a second.
    pub(crate) const QUICK: Self = Self {
        steps: 20_000_000,
        states: 300_000,
        branches: 2_500_000,
        sums: 200_000_000,
        points: 2_000_000,
    };
    /// For those who ask for exact figures only: up to half a minute, and under 1 GB.
    pub(crate) const PATIENT: Self = Self {
        steps: 400_000_000,
        states: 2_500_000,
        branches: 30_000_000,
        sums: 6_000_000_000,
        points: 10_000_000,
    };
}
