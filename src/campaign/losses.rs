//! Which of a campaign's outcomes each way of losing a step stands for.
//!
//! A lost campaign ends in the outcome of the first step that it lost.

use super::Step;
use super::sheet::as_listed;
use crate::engine::{Outcome, OutcomeId};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StepEnd {
    /// The id refers to the step's own sheet.
    Played(OutcomeId),
    Skipped,
}

/// This lists, for each step as written, its losses and their places in the campaign's sheet.
#[derive(Clone, Default)]
pub(super) struct LossPlaces(Arc<[Vec<(StepEnd, usize)>]>);

impl LossPlaces {
    /// The campaign's sheet lists [`Outcome::COMPLETED`] first, and then `losses`.
    pub(super) fn new(steps: &[Step], losses: &[Outcome]) -> Self {
        let place =
            |loss: &Outcome| Some(1 + losses.iter().position(|it| it.name() == loss.name())?);
        let of_a_step = |step: &Step| {
            let own = step.sheet.outcomes.iter().enumerate().filter(|(_, it)| !it.is_success());
            let own = own.map(|(at, loss)| {
                (StepEnd::Played(OutcomeId::new(at, loss)), place(&as_listed(loss)))
            });
            let common = [
                (StepEnd::Played(OutcomeId::FELL_SHORT), place(Outcome::FELL_SHORT)),
                (StepEnd::Skipped, place(Outcome::SKIPPED)),
            ];
            own.chain(common).filter_map(|(end, place)| Some((end, place?))).collect()
        };
        Self(steps.iter().map(of_a_step).collect())
    }

    pub(super) fn of(&self, step: usize, end: StepEnd) -> usize {
        self.0[step].iter().find(|known| known.0 == end).expect("every loss has a place").1
    }
}
