//! Results as polars dataframes. The columns are those of the CSV files.

use super::{Estimate, Results};
use crate::scenario::{Measure, Statistic};
pub(crate) use polars_core::prelude::DataFrame;
use polars_core::prelude::{Column, NamedFrom, Series};

/// Builds a frame from rows of any type, a column at a time.
pub(crate) struct Columns<'a, Row> {
    rows: &'a [Row],
    columns: Vec<Column>,
}

impl<'a, Row> Columns<'a, Row> {
    pub(crate) fn of(rows: &'a [Row]) -> Self {
        Self { rows, columns: Vec::new() }
    }

    fn with<T>(mut self, name: &str, cell: impl Fn(&'a Row) -> T) -> Self
    where
        Series: NamedFrom<Vec<T>, [T]>,
    {
        let mut name = name.to_string();
        while self.columns.iter().any(|column| column.name() == name.as_str()) {
            name.push('_');
        }
        self.columns
            .push(Series::new(name.into(), self.rows.iter().map(cell).collect::<Vec<T>>()).into());
        self
    }

    pub(crate) fn text<T: ToString>(self, name: &str, cell: impl Fn(&'a Row) -> T) -> Self {
        self.maybe_text(name, |row| Some(cell(row)))
    }

    pub(crate) fn maybe_text<T: ToString>(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> Option<T>,
    ) -> Self {
        self.with(name, |row| cell(row).map(|text| text.to_string()))
    }

    /// A figure that does not exist is null, never NaN or infinite.
    pub(crate) fn figure<T: Into<Option<f64>>>(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> T,
    ) -> Self {
        self.with(name, |row| cell(row).into().filter(|figure| figure.is_finite()))
    }

    pub(crate) fn count(self, name: &str, cell: impl Fn(&'a Row) -> Option<u64>) -> Self {
        self.with(name, cell)
    }

    pub(crate) fn flag(self, name: &str, cell: impl Fn(&'a Row) -> bool) -> Self {
        self.with(name, cell)
    }

    /// The values of a key: numbers where they all are, and else their labels.
    pub(crate) fn setting(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> Option<&'a serde_json::Value>,
    ) -> Self {
        if self.rows.iter().filter_map(&cell).all(serde_json::Value::is_number) {
            self.figure(name, |row| cell(row)?.as_f64())
        } else {
            self.maybe_text(name, |row| cell(row).map(crate::keys::label))
        }
    }

    /// The figure that a decision was made on, and its interval if it was sampled.
    pub(crate) fn estimate(self, name: &str, cell: impl Fn(&'a Row) -> Option<Estimate>) -> Self {
        let interval = |row| cell(row).filter(|estimate| estimate.exact.is_none())?.interval;
        self.figure(name, |row| cell(row)?.value())
            .figure(&format!("{name}_ci_low"), |row| Some(interval(row)?.0))
            .figure(&format!("{name}_ci_high"), |row| Some(interval(row)?.1))
    }

    /// The sampled figure (or with no sample, the exact one), its interval, and the exact figure.
    pub(crate) fn side_by_side(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> Option<Estimate>,
    ) -> Self {
        self.figure(name, |row| {
            cell(row).and_then(|e| if e.trials.is_some() { e.sampled } else { e.exact })
        })
        .figure("ci_low", |row| Some(cell(row)?.interval?.0))
        .figure("ci_high", |row| Some(cell(row)?.interval?.1))
        .figure("exact", |row| cell(row)?.exact)
    }

    /// The columns of `summary.csv`. A row with no summary has only its names.
    pub(crate) fn summary(
        self,
        names: impl Fn(&'a Row) -> (&'a str, &'a str, Measure),
        cell: impl Fn(&'a Row) -> Option<&'a Summary>,
    ) -> Self {
        let columns = self
            .text("scenario", |row| names(row).0)
            .text("system", |row| names(row).1)
            .text("metric", |row| names(row).2)
            .maybe_text("unit", |row| {
                Some(names(row).2.unit().name()).filter(|unit| !unit.is_empty())
            })
            .count("trials", |row| cell(row)?.estimate.trials)
            .side_by_side("mean", |row| Some(cell(row)?.estimate));
        let statistics = Statistic::ALL[1..].iter().enumerate();
        statistics.fold(columns, |columns, (at, name)| {
            columns.figure(&name.to_string(), |row| Some(cell(row)?.statistics?[at]))
        })
    }

    pub(crate) fn frame(self) -> DataFrame {
        DataFrame::new(self.rows.len(), self.columns)
            .expect("the columns are of one length, with distinct names")
    }
}

/// One row of `summary.csv`.
#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub(crate) measure: Measure,
    pub(crate) estimate: Estimate,
    /// From the sd to the max: the sample's, or with no sample the exact ones.
    pub(crate) statistics: Option<[f64; 9]>,
}

impl Results {
    pub(crate) fn summaries(&self) -> Vec<Summary> {
        let side = self.sampled().unwrap_or(self.best());
        let summary = |measure: Measure| {
            let distribution = measure.is_of_trials().then(|| side.distribution_for(measure));
            let statistics = distribution.map(|distribution| {
                std::array::from_fn(|at| distribution.statistic(Statistic::ALL[at + 1]))
            });
            Summary { measure, estimate: self.measure(measure), statistics }
        };
        Measure::summarised(&self.sheet).into_iter().map(summary).collect()
    }

    /// A row for each metric, with the columns of `summary.csv`.
    pub fn summary(&self) -> DataFrame {
        summary(&[self])
    }

    /// A row for each outcome, with the columns of `outcomes.csv`.
    pub fn outcomes(&self) -> DataFrame {
        outcomes(&[self])
    }

    /// A row for each value of each metric, with the columns of `distributions.csv`.
    pub fn distributions(&self) -> DataFrame {
        distributions(&[self])
    }

    /// The values that either the sampler or the solver found.
    fn points(&self, measure: Measure) -> Vec<Point> {
        let (sampled, solved) = (
            self.sampled().map(|s| s.distribution_for(measure)),
            self.solved().map(|s| s.distribution_for(measure)),
        );
        let mut values: Vec<f64> = sampled
            .iter()
            .chain(&solved)
            .flat_map(|side| &side.points)
            .map(|point| point.0)
            .collect();
        values.sort_by(|a, b| b.total_cmp(a));
        values.dedup();
        let mut at_least = 0.0;
        let point = |value| {
            let shown = sampled.as_ref().or(solved.as_ref())?;
            at_least += shown.weight_of(value);
            Some(Point {
                value,
                count: sampled.as_ref().map(|sampled| sampled.weight_of(value) as u64),
                probability: shown.weight_of(value) / shown.weight,
                at_least: (at_least / shown.weight).min(1.0),
                exact: solved.as_ref().map(|solved| solved.weight_of(value) / solved.weight),
            })
        };
        let mut points: Vec<Point> = values.into_iter().filter_map(point).collect();
        points.reverse();
        points
    }
}

struct Point {
    value: f64,
    count: Option<u64>,
    probability: f64,
    at_least: f64,
    exact: Option<f64>,
}

pub(crate) fn summary(all: &[&Results]) -> DataFrame {
    let rows: Vec<_> = all
        .iter()
        .flat_map(|&results| results.summaries().into_iter().map(move |row| (results, row)))
        .collect();
    Columns::of(&rows)
        .summary(
            |(results, row)| (&results.name, results.sheet.system, row.measure),
            |row| Some(&row.1),
        )
        .frame()
}

pub(crate) fn outcomes(all: &[&Results]) -> DataFrame {
    let mut rows = Vec::new();
    for results in all {
        for measure in results
            .listed_outcomes()
            .into_iter()
            .map(|outcome| (outcome, Measure::Outcome(outcome)))
        {
            let count = results
                .sampled()
                .map(|sampled| sampled.distribution_for(measure.1).weight_of(1.0) as u64);
            rows.push((&results.name, measure.0, count, results.measure(measure.1)));
        }
    }
    let columns =
        Columns::of(&rows).text("scenario", |row| row.0).text("outcome", |row| row.1.name());
    columns.count("count", |row| row.2).side_by_side("probability", |row| Some(row.3)).frame()
}

pub(crate) fn distributions(all: &[&Results]) -> DataFrame {
    let measures = |results: &Results| {
        Measure::summarised(&results.sheet).into_iter().filter(|measure| measure.is_of_trials())
    };
    distributions_of(
        all.iter().flat_map(|&results| measures(results).map(move |measure| (results, measure))),
    )
}

pub(crate) fn distributions_of<'a>(
    wanted: impl Iterator<Item = (&'a Results, Measure)>,
) -> DataFrame {
    let rows = wanted.flat_map(|(results, measure)| {
        results.points(measure).into_iter().map(move |point| (&results.name, measure, point))
    });
    Columns::of(&rows.collect::<Vec<_>>())
        .text("scenario", |row| row.0)
        .text("metric", |row| row.1)
        .figure("value", |row| row.2.value)
        .count("count", |row| row.2.count)
        .figure("probability", |row| row.2.probability)
        .figure("at_least", |row| row.2.at_least)
        .figure("exact", |row| row.2.exact)
        .frame()
}
