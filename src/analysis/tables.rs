//! The rows of `summary.csv`, `outcomes.csv`, `distributions.csv`, `by_outcome.csv` and `endings.csv`.

use super::frame::{Columns, Frame};
use super::{Absence, Estimate, Results};
use crate::engine::Metric;
use crate::scenario::{Measure, Statistic};

impl<'a, Row> Columns<'a, Row> {
    /// The columns of `summary.csv`. A row with no summary has only its names.
    pub(crate) fn summary(
        self,
        names: impl Fn(&'a Row) -> (&'a str, &'a str, Measure),
        cell: impl Fn(&'a Row) -> Option<&'a Summary>,
    ) -> Self {
        let measure = |row| {
            let (.., measure) = names(row);
            measure
        };
        let columns = self
            .text("scenario", |row| names(row).0)
            .text("system", |row| names(row).1)
            .text("metric", measure)
            .maybe_text("unit", |row| {
                Some(measure(row).unit().name()).filter(|unit| !unit.is_empty())
            })
            .count("trials", |row| cell(row)?.estimate.trials)
            .side_by_side("mean", |row| Some(cell(row)?.estimate));
        let statistics = Statistic::ALL[1..].iter().enumerate();
        statistics.fold(columns, |columns, (at, name)| {
            columns.figure(&name.to_string(), |row| cell(row)?.statistics[at])
        })
    }
}

/// One row of `summary.csv`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Summary {
    pub(crate) measure: Measure,
    pub(crate) estimate: Estimate,
    /// From the sd to the max: the sample's, or with no sample the exact ones.
    pub(crate) statistics: [Option<f64>; 9],
}

impl Results {
    pub(crate) fn summaries(&self) -> Vec<Summary> {
        let summary = |measure: Measure| {
            let has_statistics = measure.is_of_trials() && self.trials() != Some(0);
            let [sampled, solved] = [self.sampled(), self.solved()].map(|side| {
                side.filter(|_| has_statistics).map(|side| side.distribution_for(measure))
            });
            let statistics = std::array::from_fn(|at| {
                let statistic = Statistic::ALL[at + 1];
                let shown = match solved.as_ref().and_then(|solved| solved.absence(statistic)) {
                    None => sampled.as_ref().or(solved.as_ref()),
                    Some(Absence::NoHistogram) => sampled.as_ref(),
                    Some(Absence::Unbounded | Absence::Unsettled) => None,
                };
                Some(shown?.statistic(statistic))
            });
            Summary { measure, estimate: self.measure(measure), statistics }
        };
        let matching = self.matching.iter().map(|_| Measure::Matching);
        Measure::summarised(&self.sheet).into_iter().chain(matching).map(summary).collect()
    }

    /// The values that either the sampler or the solver found.
    fn points(&self, measure: Measure) -> Vec<Point> {
        let (sampled, solved) = (
            self.sampled().map(|s| s.distribution_for(measure)),
            self.solved().map(|s| s.distribution_for(measure)).filter(|it| !it.points.is_empty()),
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

pub(crate) fn summary(all: &[&Results]) -> Frame {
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

pub(crate) fn outcomes(all: &[&Results]) -> Frame {
    let rows = all.iter().flat_map(|&results| {
        results.listed_outcomes().into_iter().map(move |outcome| (results, outcome))
    });
    Columns::of(&Vec::from_iter(rows))
        .text("scenario", |(results, _)| &results.name)
        .text("outcome", |(_, outcome)| outcome.name())
        .count("count", |(results, outcome)| {
            Some(results.sampled()?.distribution_for(Measure::Outcome(outcome)).weight_of(1.0)
                as u64)
        })
        .side_by_side("probability", |(results, outcome)| {
            Some(results.measure(Measure::Outcome(outcome)))
        })
        .frame()
}

pub(crate) fn by_outcome(all: &[&Results]) -> Frame {
    let rows =
        all.iter().flat_map(|&results| results.by_outcome.iter().map(move |mean| (results, mean)));
    Columns::of(&Vec::from_iter(rows))
        .text("scenario", |(results, _)| &results.name)
        .text("outcome", |(_, of)| of.outcome.name())
        .text("metric", |(_, of)| of.metric.name())
        .text("unit", |(_, of)| of.metric.unit().name())
        .count("trials", |(_, of)| of.mean.trials)
        .figure("mean", |(_, of)| of.mean.sampled)
        .figure("ci_low", |(_, of)| Some(of.mean.interval?.0))
        .figure("ci_high", |(_, of)| Some(of.mean.interval?.1))
        .frame()
}

pub(crate) fn endings(all: &[&Results]) -> Frame {
    let rows = all.iter().flat_map(|&results| {
        results.kept_endings().into_iter().flatten().map(move |ending| (results, ending))
    });
    let rows = Vec::from_iter(rows);
    let mut columns = Columns::of(&rows)
        .text("scenario", |(results, _)| &results.name)
        .text("outcome", |(_, ending)| ending.verdict.0.name());
    let mut listed = Vec::<&str>::new();
    for name in all.iter().flat_map(|results| results.sheet.reported_metrics()).map(Metric::name) {
        if !listed.contains(&name) {
            listed.push(name);
            columns = columns.metric(name, |(results, ending)| {
                results.sheet.named(name).map(|metric| metric.amount(ending.totals[metric]))
            });
        }
    }
    columns.count("count", |(_, ending)| Some(ending.trials)).frame()
}

pub(crate) fn distributions(all: &[&Results]) -> Frame {
    let measures = |results: &Results| {
        Measure::summarised(&results.sheet).into_iter().filter(|measure| measure.is_of_trials())
    };
    distributions_of(
        all.iter().flat_map(|&results| measures(results).map(move |measure| (results, measure))),
    )
}

pub(crate) fn distributions_of<'a>(wanted: impl Iterator<Item = (&'a Results, Measure)>) -> Frame {
    let rows = wanted.flat_map(|(results, measure)| {
        results.points(measure).into_iter().map(move |point| (&results.name, measure, point))
    });
    Columns::of(&rows.collect::<Vec<_>>())
        .text("scenario", |(name, ..)| name)
        .text("metric", |(_, measure, _)| measure)
        .figure("value", |(.., point)| point.value)
        .count("count", |(.., point)| point.count)
        .figure("probability", |(.., point)| point.probability)
        .figure("at_least", |(.., point)| point.at_least)
        .figure("exact", |(.., point)| point.exact)
        .frame()
}
