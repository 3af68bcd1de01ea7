//! Which is cheaper, safer, quicker? Figures in different units are never subtracted.

use super::cells::Cell;
use super::estimate::Difference;
use super::frame::{Columns, Frame};
use super::{Analyst, Estimate, Results};
use crate::Error;
use crate::engine::{Alternative, Metric, Unit};
use crate::scenario::{Draft, Grid, Measure, Scenario};

/// A figure that scenarios are compared on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Success,
    PerSuccess(Metric),
    /// What suffices 9 times in 10.
    Budget(Metric),
}

impl Aspect {
    pub(crate) const ALL: [Self; 10] = [
        Self::Success,
        Self::PerSuccess(Metric::TRIES),
        Self::PerSuccess(Metric::FATIGUE),
        Self::PerSuccess(Metric::BACKLASH),
        Self::PerSuccess(Metric::COST),
        Self::PerSuccess(Metric::SILVER),
        Self::PerSuccess(Metric::MINUTES),
        Self::Budget(Metric::COST),
        Self::Budget(Metric::SILVER),
        Self::Budget(Metric::MINUTES),
    ];

    pub(crate) fn name(self) -> String {
        match self {
            Self::Success => Measure::Success.to_string(),
            Self::PerSuccess(metric) => Measure::PerSuccess(metric).to_string(),
            Self::Budget(metric) => format!("{}_budget", metric.name()),
        }
    }

    /// `None` where the system has no such rule.
    fn find(self, results: &Results) -> Option<Figure> {
        let (estimate, unit) = match self {
            Self::Success => (results.measure(Measure::Success), Unit::Chance),
            Self::PerSuccess(metric) => {
                (results.measure(Measure::PerSuccess(metric)), results.sheet.metric(metric)?.unit())
            }
            Self::Budget(metric) => {
                let unit = results.sheet.metric(metric)?.unit();
                (results.measure(Measure::Budget(metric)), unit)
            }
        };
        Some(Figure { estimate, unit })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure {
    pub(crate) estimate: Estimate,
    pub(crate) unit: Unit,
}

pub(crate) struct Entry {
    pub(crate) name: String,
    /// Its sweep's settings at this step, as typed and in words, if the comparison goes step by step.
    pub(crate) step: Option<(String, String)>,
    pub(crate) found: Cell<Found>,
}

pub(crate) struct Found {
    figures: [Option<Figure>; Aspect::ALL.len()],
    /// What its prices were turned into silver at, if they are not coins.
    pub(crate) exchange_rate: Option<f64>,
    pub(crate) alternative: Option<(Alternative, Estimate)>,
}

impl Entry {
    pub(crate) fn figure(&self, aspect: Aspect) -> Option<Figure> {
        self.found.as_ref().ok()?.figures[Aspect::ALL.iter().position(|known| *known == aspect)?]
    }

    pub(crate) fn minus(&self, other: &Self, aspect: Aspect) -> Option<Difference> {
        let (mine, theirs) = (self.figure(aspect)?, other.figure(aspect)?);
        let difference =
            mine.estimate.minus(&theirs.estimate).filter(|_| mine.unit == theirs.unit)?;
        // A sample too small for an interval cannot tell a difference from noise.
        let is_blind =
            |figure: Figure| figure.estimate.trials.is_some() && figure.estimate.interval.is_none();
        Some(difference)
            .filter(|_| difference.amount == 0.0 || !(is_blind(mine) || is_blind(theirs)))
    }

    /// Between a system of prices and one of coins: the exchange rate that was assumed, and the
    /// rate at which a success would cost the same in both. Silver is in proportion to the rate,
    /// but for the rounding of each price to a whole sp.
    pub(crate) fn flip(&self, other: &Self) -> Option<Flip> {
        let rate = |entry: &Self| entry.found.as_ref().ok()?.exchange_rate;
        let (priced, coined, assumed) = match (rate(self), rate(other)) {
            (Some(rate), None) => (self, other, rate),
            (None, Some(rate)) => (other, self, rate),
            _ => return None,
        };
        let silver = |entry: &Self| {
            entry.figure(Aspect::PerSuccess(Metric::SILVER)).map(|figure| figure.estimate)
        };
        let (priced_silver, coined_silver) = (silver(priced)?, silver(coined)?);
        let ratio = priced_silver
            .value()
            .zip(coined_silver.value())
            .map(|(priced, coined)| coined / priced);
        let flips_at = ratio.filter(|ratio| ratio.is_normal()).map(|ratio| assumed * ratio);
        Some(Flip { priced: priced.name.clone(), assumed, flips_at })
    }
}

pub(crate) struct Flip {
    /// The scenario whose prices depend on the rate. It is the cheaper below `flips_at`.
    pub(crate) priced: String,
    pub(crate) assumed: f64,
    /// `None` if one of the two is free, or never succeeds.
    pub(crate) flips_at: Option<f64>,
}

pub(crate) struct Comparison {
    pub(crate) scenarios: Vec<Scenario>,
    /// At each step, an entry for each scenario. Differences are from the first.
    pub(crate) steps: Vec<Vec<Entry>>,
    pub(crate) has_unmatched_sweeps: bool,
}

impl Analyst<'_> {
    pub(crate) fn compare(&self, drafts: &[Draft]) -> Result<Comparison, Error> {
        let scenarios = Error::gather(drafts.iter().map(Draft::scenario))?;
        let lengths: Vec<_> =
            drafts.iter().map(|draft| draft.sweep().map(|sweep| sweep.grid.len())).collect();
        let matched = lengths.iter().all(|length| *length == lengths[0]);
        let mut steps: Vec<Vec<Entry>> =
            (0..lengths[0].filter(|_| matched).unwrap_or(1)).map(|_| Vec::new()).collect();

        for (number, scenario) in scenarios.iter().enumerate() {
            let is_repeated =
                scenarios.iter().filter(|other| other.name == scenario.name).count() > 1;
            let name = if is_repeated {
                format!("{} ({})", scenario.name, number + 1)
            } else {
                scenario.name.clone()
            };
            let grid = scenario
                .draft
                .sweep()
                .filter(|_| matched)
                .map_or_else(Grid::default, |sweep| sweep.grid.clone());
            let cells = self.deciding().cells(
                &scenario.draft,
                grid.len(),
                |cell| grid.settings(cell),
                |cell, results| Found {
                    figures: Aspect::ALL.map(|aspect| aspect.find(results)),
                    exchange_rate: cell.exchange_rate(),
                    alternative: self.alternative(cell),
                },
            )?;
            for (cell, (entries, found)) in steps.iter_mut().zip(cells).enumerate() {
                entries.push(Entry {
                    name: name.clone(),
                    step: (!grid.axes.is_empty()).then(|| (grid.label(cell), grid.in_words(cell))),
                    found,
                });
            }
        }
        Ok(Comparison { scenarios, steps, has_unmatched_sweeps: !matched })
    }
}

impl Comparison {
    pub(crate) fn frame(&self, aspects: &[Aspect]) -> Frame {
        let mut rows = Vec::new();
        for (step, entries) in (1..).zip(&self.steps) {
            for (entry, scenario) in entries.iter().zip(&self.scenarios) {
                rows.extend(
                    aspects.iter().map(|&aspect| {
                        (step, entry, &entries[0], scenario.rule_set().name, aspect)
                    }),
                );
            }
        }
        type Row<'a> = (u64, &'a Entry, &'a Entry, &'a str, Aspect);
        let difference =
            |row: &Row| row.1.minus(row.2, row.4).filter(|_| !std::ptr::eq(row.1, row.2));
        let bound = |row: &Row, sign: f64| {
            difference(row).filter(|d| d.margin > 0.0).map(|d| d.amount + sign * d.margin)
        };
        let flip =
            |row: &Row| row.1.flip(row.2).filter(|_| row.4 == Aspect::PerSuccess(Metric::SILVER));
        Columns::of(&rows)
            .count("step", |row| Some(row.0))
            .text("scenario", |row| &row.1.name)
            .maybe_text("settings", |row| row.1.step.as_ref().map(|step| &step.0))
            .text("system", |row| row.3)
            .flag("allowed", |row| row.1.found.is_ok())
            .text("metric", |row| row.4.name())
            .maybe_text("unit", |row| Some(row.1.figure(row.4)?.unit.name()))
            .estimate("value", |row| Some(row.1.figure(row.4)?.estimate))
            .flag("is_exact", |row| {
                row.1.figure(row.4).is_some_and(|figure| figure.estimate.exact.is_some())
            })
            .figure("difference", |row| Some(difference(row)?.amount))
            .figure("difference_ci_low", |row| bound(row, -1.0))
            .figure("difference_ci_high", |row| bound(row, 1.0))
            .figure("exchange_rate", |row| Some(flip(row)?.assumed))
            .figure("flips_at", |row| flip(row)?.flips_at)
            .frame()
    }
}
