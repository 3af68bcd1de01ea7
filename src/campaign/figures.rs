//! The outcomes and metrics that a campaign has beside those of its steps.

use crate::engine::{Metric, MetricId, Outcome, Sheet, Tone};

impl Outcome {
    pub(super) const COMPLETED: &'static Self =
        &Self::built_in("completed", "Every step is won.", Tone::Success);
    pub(super) const SKIPPED: &'static Self = &Self::built_in(
        "skipped",
        "The caster is unable to go on, and skips a step.",
        Tone::NotBegun,
    );
}

impl Metric {
    pub(crate) const STEPS_WON: &'static Self =
        &Self::with_noun(MetricId::SPARE, "steps_won", "steps won", "steps");
    /// This is never reported as a total. It gives the chance that each step is reached.
    pub(crate) const STEPS_BEGUN: &'static Self = &Self::built_in(MetricId::UNSAMPLED, "", "");
}

impl Sheet {
    pub(crate) fn is_a_campaign(&self) -> bool {
        !self.checkpoints.is_empty()
    }
}
