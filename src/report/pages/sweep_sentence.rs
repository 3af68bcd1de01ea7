//! Writes a sweep's summary, which says how its measure varies across the grid.

use super::notes::exchange_rates;
use super::phrases::{none_succeeds, only_if};
use crate::analysis::Estimate;
use crate::analysis::sweep::{CellFigures, Sweep};
use crate::engine::Metric;
use crate::report::figures::{self, heading};
use crate::scenario::Measure;
use crate::words::{capitalised, count};

impl Sweep {
    pub(super) fn sentence(&self) -> String {
        let first = self.describe_trend(&self.measure, |found| Some(found.charted));
        let also =
            self.also_worth_saying().map(|it| self.describe_trend(&it, |found| found.of(&it)));
        first + &also.map_or(String::new(), |also| format!(" {also}"))
    }

    pub(super) fn figures(&self) -> impl Iterator<Item = (usize, Estimate)> + Clone {
        (0..self.cells.len()).filter_map(|cell| Some((cell, self.charted(cell)?)))
    }

    /// Says whether the first cell's notes, such as its exchange rate, hold for every cell.
    pub(super) fn cells_share_the_notes(&self) -> bool {
        self.cells.iter().flatten().all(|found| found.shares_the_notes)
    }

    /// Says how one figure goes over the cells.
    pub(super) fn describe_trend(
        &self,
        measure: &Measure,
        of: impl Fn(&CellFigures) -> Option<Estimate> + Clone,
    ) -> String {
        let all = self.cells.iter().enumerate();
        let all = all.filter_map(move |(cell, found)| Some((cell, of(found.as_ref().ok()?)?)));
        let (name, unit) = (heading(measure), measure.unit());
        let Some([(lowest, least), (highest, most)]) = Estimate::extremes(all.clone()) else {
            return match all.clone().any(|(_, figure)| figure.is_unknown) {
                _ if all.clone().any(|(_, figure)| figure.is_unbounded) => {
                    format!("{name} has no limit.")
                }
                true if !measure.is_until_success() => format!("{name} could not be found."),
                true => {
                    format!("{name} could not be found: casters take too long to succeed or stop.")
                }
                false => capitalised(&none_succeeds("cell", all.map(|(_, figure)| figure))) + ".",
            };
        };
        let said = |figure: &Estimate| figures::in_a_range(figure, unit);
        if !most.differs_significantly(&least) {
            let noise = if lowest == highest { "" } else { ", to within the noise" };
            return format!("{name} is {} in every cell that has a figure{noise}.", said(&least));
        }
        let [low, high] = [(lowest, least), (highest, most)]
            .map(|(cell, figure)| format!("{} ({})", said(&figure), self.grid.in_words(cell)));
        let is_a_curve = self.grid.axes.len() == 1
            && self.grid.axes[0].numbers().is_some_and(|numbers| numbers.is_sorted());
        let existing =
            all.clone().map(|(_, figure)| figure).filter(|figure| figure.value().is_some());
        let steps = existing
            .clone()
            .zip(existing.skip(1))
            .filter_map(|(before, after)| after.minus(&before));
        let ever = |sign: f64| {
            !is_a_curve
                || steps.clone().any(|step| step.is_significant() && step.amount * sign > 0.0)
        };
        let hopeless = all.filter(|(_, figure)| figure.is_never()).count();
        let but = format!(", leaving out {} with no success", count(hopeless as f64, "cells"));
        let but = only_if(hopeless > 0, but);
        match (ever(1.0), ever(-1.0)) {
            (true, false) => format!("{name} rises from {low} to {high}{but}."),
            (false, true) => format!("{name} falls from {high} to {low}{but}."),
            (true, true) if is_a_curve => {
                let mut ends = [(highest, "highest", most), (lowest, "lowest", least)];
                ends.sort_by_key(|&(cell, ..)| cell);
                let [first, second] = ends.map(|(cell, extreme, figure)| {
                    format!("{extreme} at {} ({})", self.grid.in_words(cell), said(&figure))
                });
                format!("{name} is {first}, and {second}{but}.")
            }
            _ => format!("{name} runs from {low} to {high}{but}."),
        }
    }

    /// Picks the measure to quote for a metric over all cells, as [`Measure::headline_among`] does.
    pub(super) fn leading(&self, metric: &Metric) -> Measure {
        let cells = self.cells.iter().flatten();
        Measure::headline_among(
            metric,
            cells
                .map(|found| |measure: &Measure| found.of(measure).unwrap_or(Estimate::left_out())),
        )
    }

    /// Gives a price to quote too, where the charted figure is the same everywhere or would mislead.
    fn also_worth_saying(&self) -> Option<Measure> {
        let is_flat = |measure: &Measure| {
            let all =
                self.cells.iter().flatten().filter_map(|found| Some(((), found.of(measure)?)));
            Estimate::extremes(all)
                .is_none_or(|[(_, least), (_, most)]| !most.differs_significantly(&least))
        };
        match &self.measure {
            Measure::PerSuccess(metric) => {
                Some(self.leading(metric)).filter(|measure| measure.is_until_success())
            }
            Measure::Success if is_flat(&self.measure) => {
                let prices = [self.scenario.ritual.sheet.price(), Metric::MINUTES]
                    .map(|metric| self.leading(metric));
                prices.into_iter().find(|price| !is_flat(price))
            }
            _ => None,
        }
    }

    /// Names the exchange rate, unless there is none or the sweep varies it.
    pub(super) fn exchange_rate(&self) -> String {
        exchange_rates(self.cells_share_the_notes().then_some(&self.scenario).into_iter())
    }
}
