//! The outcomes and metrics that a campaign has beside those of its steps.

use crate::engine::{Metric, MetricId, Outcome, Sheet, Tone, Unit};

impl Outcome {
    pub(super) const COMPLETED: &'static Self = &Self::success("completed", "Every step is won.");
    pub(super) const SKIPPED: &'static Self =
        &Self::failure("skipped", "The caster is unable to go on, and skips a step.")
            .with_tone(Tone::NotBegun);
}

impl Metric {
    pub(crate) const STEPS_WON: Self =
        Self::new(MetricId::SPARE, "steps_won", Unit::Of("steps")).spoken_as("steps won");
    /// This is never reported as a total. It gives the chance that each step is reached.
    pub(crate) const STEPS_BEGUN: Self = Self::new(MetricId::UNSAMPLED, "", Unit::Of(""));
}

impl Sheet {
    pub(crate) fn is_a_campaign(&self) -> bool {
        !self.steps.is_empty()
    }
}
