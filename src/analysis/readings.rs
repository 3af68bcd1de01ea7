//! Finds which of our rulings matter to one scenario, by playing it under each other reading.

use super::cells::IfAllowed;
use super::levers::other_readings;
use super::{Analyst, Estimate, Results};
use crate::engine::Metric;
use crate::error::Error;
use crate::scenario::{Measure, Scenario, Setting};

const MOST_MEMBERS: usize = 500;

/// Under this other reading of a ruling, a headline figure is not the same.
pub(crate) struct Reading {
    pub(crate) setting: Setting,
    /// This is the first figure that it moves, unless the rules then forbid the scenario.
    pub(crate) moved: IfAllowed<Moved>,
}

pub(crate) struct Moved {
    pub(crate) measure: Measure,
    pub(crate) from: Estimate,
    pub(crate) to: Estimate,
}

impl Analyst<'_> {
    /// Gives the readings that move success first, and the largest first. Each costs a solve, so there are none
    /// unless the scenario can be solved, and has few members.
    pub(crate) fn readings(
        &self,
        scenario: &Scenario,
        is_solved: bool,
    ) -> Result<Option<Vec<Reading>>, Error> {
        if !is_solved || scenario.members() > MOST_MEMBERS {
            return Ok(None);
        }
        let measures = [
            Measure::Success,
            Measure::until_success(scenario.ritual.sheet.price()),
            Measure::until_success(Metric::MINUTES),
        ];
        let figures =
            |results: &Results| measures.each_ref().map(|measure| results.measure(measure));
        let settings = other_readings(scenario);
        let changes = |cell: usize| Vec::from_iter(settings.get(cell).cloned());
        // The figures until success are found apart, and need none of the plan's totals.
        let analyst = self.aside().only(&Measure::Success);
        let mut found =
            analyst.cells(&scenario.draft, settings.len() + 1, changes, |_, results| {
                figures(results)
            })?;
        let Some(Ok(ours)) = found.pop() else { return Ok(None) };

        let first_moved = |theirs: [Estimate; 3]| {
            let mut all = measures
                .iter()
                .zip(ours)
                .zip(theirs)
                .map(|((measure, from), to)| Moved { measure: measure.clone(), from, to });
            all.find(|Moved { from, to, .. }| from.differs_significantly(to))
        };
        let readings = settings.into_iter().zip(found).filter_map(|(setting, found)| {
            Some(Reading { setting, moved: found.map(first_moved).transpose()? })
        });
        let mut readings = Vec::from_iter(readings);
        readings.sort_by_key(|reading| match &reading.moved {
            Ok(Moved { measure: Measure::Success, from, to }) => {
                (0, to.minus(from).map_or(0, |change| (-1e9 * change.amount.abs()) as i64))
            }
            Ok(_) => (1, 0),
            Err(_) => (2, 0),
        });
        Ok(Some(readings))
    }
}
