//! Describes the columns of the CSV files that `run` writes, which the library gives as dataframes too.

use super::data::DataTable;
use super::figures;
use super::table::{Style, Table};
use crate::analysis::run::PlayedScenario;
use crate::analysis::steps::StepFigures;
use crate::analysis::{Estimate, Results, Summary};
use crate::engine::{Metric, Numbered, Outcome, Term, Unit};
use crate::scenario::{Measure, Statistic};
use crate::words::own_name;

/// Adds the columns of `summary.csv`. `names` gives a row's scenario, system and measure.
pub(super) fn summary_columns<'a, R: Copy + 'a>(
    table: Table<'a, R>,
    names: impl Fn(R) -> (&'a str, &'a str, &'a Measure) + Copy + 'a,
    summary: impl Fn(R) -> Option<&'a Summary> + Copy + 'a,
) -> Table<'a, R> {
    table
        .text("scenario", move |row| names(row).0)
        .text("system", move |row| names(row).1)
        .text("metric", move |row| names(row).2)
        .optional_text("unit", move |row| {
            Some(names(row).2.unit().name()).filter(|it| !it.is_empty())
        })
        .count("trials", move |row| summary(row)?.estimate.trials)
        .sampled_and_exact("mean", move |row| Some(summary(row)?.estimate))
        .each(Statistic::ALL[1..].iter().enumerate(), |table, (at, statistic)| {
            table.number(statistic, move |row| summary(row)?.statistics[at])
        })
}

/// Pairs each scenario's results with each of its items.
fn pairs<'a, I: IntoIterator>(
    all: &[&'a Results],
    items: impl Fn(&'a Results) -> I,
) -> Vec<(&'a Results, I::Item)> {
    let of_one =
        |&results: &&'a Results| items(results).into_iter().map(move |item| (results, item));
    all.iter().flat_map(of_one).collect()
}

pub(super) fn summary(all: &[&Results]) -> DataTable {
    summary_columns(
        Table::of(&pairs(all, Results::summaries)),
        |(results, summary)| (&results.name, &results.sheet.system, &summary.measure),
        |(_, summary)| Some(summary),
    )
    .data()
}

pub(super) fn outcomes(all: &[&Results]) -> DataTable {
    outcome_table(pairs(all, Results::listed_outcomes)).data()
}

type OutcomeRow<'a> = (&'a Results, &'a Outcome);

pub(super) fn outcome_table<'a>(
    rows: impl IntoIterator<Item = OutcomeRow<'a>>,
) -> Table<'a, OutcomeRow<'a>> {
    let chance = |(results, outcome): OutcomeRow| Some(results.measure(&Measure::outcome(outcome)));
    Table::of(rows)
        .text("scenario", |(results, _)| &results.name)
        .text("outcome", |(_, outcome)| outcome.name())
        .show_text("Outcome", |(_, outcome)| outcome.name())
        .count("count", |(results, outcome)| {
            Some(results.sampled()?.distribution_for(&Measure::outcome(outcome)).weight_of(1.0)
                as u64)
        })
        .sampled_and_exact("probability", chance)
        .show_estimate(Style::new("Sampled", Unit::Chance).worded(figures::sampled), chance)
        .show_estimate(Style::new("Exact", Unit::Chance).worded(figures::exact), chance)
}

pub(super) fn by_outcome(all: &[&Results]) -> DataTable {
    Table::of(pairs(all, |results| &results.by_outcome))
        .text("scenario", |(results, _)| &results.name)
        .text("outcome", |(_, of)| of.outcome.name())
        .text("metric", |(_, of)| of.metric.name())
        .text("unit", |(_, of)| of.metric.unit().name())
        .count("trials", |(_, of)| of.mean.trials)
        .number("mean", |(_, of)| of.mean.sampled)
        .number("ci_low", |(_, of)| Some(of.mean.interval?.0))
        .number("ci_high", |(_, of)| Some(of.mean.interval?.1))
        .data()
}

pub(crate) fn endings(all: &[&Results]) -> DataTable {
    let mut names = Numbered::default();
    for metric in all.iter().flat_map(|results| results.sheet.reported_metrics()) {
        names.number(&metric.name());
    }
    Table::of(pairs(all, |results| results.kept_endings().unwrap_or_default()))
        .text("scenario", |(results, _)| &results.name)
        .text("outcome", |(_, ending)| ending.outcome.name())
        .each(names.items, |table, name| {
            table.metric(name, move |(results, ending)| {
                results.sheet.named(name).map(|metric| metric.amount(ending.totals[metric]))
            })
        })
        .count("count", |(_, ending)| Some(ending.trials))
        .data()
}

/// Gives the values that either the sampler or the solver found.
fn points(results: &Results, measure: &Measure) -> Vec<ValueFrequency> {
    let (sampled, solved) = (
        results.sampled().map(|s| s.distribution_for(measure)),
        results.solved().map(|s| s.distribution_for(measure)).filter(|it| !it.points.is_empty()),
    );
    let mut values: Vec<f64> =
        sampled.iter().chain(&solved).flat_map(|side| &side.points).map(|point| point.0).collect();
    values.sort_by(|a, b| b.total_cmp(a));
    values.dedup();
    let mut at_least = 0.0;
    let point = |value| {
        let shown = sampled.as_ref().or(solved.as_ref())?;
        at_least += shown.weight_of(value);
        Some(ValueFrequency {
            value,
            count: sampled.as_ref().map(|sampled| sampled.weight_of(value) as u64),
            probability: shown.weight_of(value) / shown.weight,
            at_least: (at_least / shown.weight).min(1.0),
            exact: solved.as_ref().map(|solved| solved.weight_of(value) / solved.weight),
        })
    };
    let mut points: Vec<ValueFrequency> = values.into_iter().filter_map(point).collect();
    points.reverse();
    points
}

#[derive(Clone, Copy)]
struct ValueFrequency {
    value: f64,
    count: Option<u64>,
    probability: f64,
    at_least: f64,
    exact: Option<f64>,
}

pub(super) fn distributions(all: &[&Results]) -> DataTable {
    let mut wanted = pairs(all, |results| Measure::summarised(&results.sheet));
    wanted.retain(|(_, measure)| measure.has_value_per_trial());
    distributions_of(&wanted)
}

pub(super) fn distributions_of(wanted: &[(&Results, Measure)]) -> DataTable {
    let rows = wanted.iter().flat_map(|(results, measure)| {
        points(results, measure).into_iter().map(move |point| (&results.name, measure, point))
    });
    Table::of(rows)
        .text("scenario", |(name, ..)| name)
        .text("metric", |(_, measure, _)| measure)
        .number("value", |(.., point)| point.value)
        .count("count", |(.., point)| point.count)
        .number("probability", |(.., point)| point.probability)
        .number("at_least", |(.., point)| point.at_least)
        .number("exact", |(.., point)| point.exact)
        .data()
}

/// Gives `steps.csv`, which has a row for each figure of each step of each named campaign.
pub(super) fn steps<'a>(
    campaigns: impl Iterator<Item = (&'a str, &'a [StepFigures])>,
) -> DataTable {
    let mut rows = Vec::new();
    for (scenario, steps) in campaigns {
        for (number, step) in (1..).zip(steps) {
            let chances = [("reached", step.reached), ("won", step.won)];
            let name_of =
                |metric: &Metric| match chances.iter().any(|(name, _)| *name == metric.name()) {
                    true => own_name(metric.name()),
                    false => metric.name().to_string(),
                };
            let chances = chances.map(|(name, chance)| (name.to_string(), "probability", chance));
            let totals = step
                .totals
                .iter()
                .map(|(metric, total)| (name_of(metric), metric.unit().name(), *total));
            let levels = step.levels.iter().filter_map(|&(ref name, level)| {
                let (level, is_exact) = (level?, step.won.exact.is_some());
                let level = if is_exact {
                    Estimate::exactly(level)
                } else {
                    Estimate { sampled: Some(level), interval: None, ..step.won }
                };
                Some((format!("after.{}", name.replace(' ', "_")), "", level))
            });
            rows.extend(
                chances
                    .into_iter()
                    .chain(totals)
                    .chain(levels)
                    .map(|figure| (scenario, number, step, figure)),
            );
        }
    }
    Table::of(&rows)
        .text("scenario", |row| row.0)
        .count("step", |row| Some(row.1))
        .text("name", |row| &row.2.name)
        .text("metric", |row| &row.3.0)
        .text("unit", |row| row.3.1)
        .estimate("value", |row| Some(row.3.2))
        .flag("is_exact", |row| row.3.2.exact.is_some())
        .optional_text("caster", |row| row.2.caster.as_ref())
        .data()
}

/// Gives `table.csv`, which has a row for each scenario and a column for each figure that any has.
pub(super) fn one_row_each(all: &[PlayedScenario]) -> DataTable {
    let terms = pivot(all, |results| {
        let named = results.sheet.terms.iter().map(|term| {
            let name = term.slug();
            let is_usual = Term::USUAL.contains(&name.as_str());
            (if is_usual { name } else { format!("fact.{name}") }, Some(term.figure))
        });
        named.collect()
    });
    let measures = pivot(all, |results| {
        let measures = Measure::summarised(&results.sheet).into_iter();
        measures.map(|measure| (measure.to_string(), results.measure(&measure).value())).collect()
    });
    let (results, listed) =
        (|row: usize| &all[row].results, |row: usize| all[row].scenario.draft.row_origin());
    Table::of(0..all.len())
        .text("scenario", |row| &results(row).name)
        .text("ritual", |row| listed(row).map_or(&results(row).name, |listed| &listed.ritual))
        .optional_text("caster", |row| Some(&listed(row)?.caster))
        .text("system", |row| results(row).sheet.system())
        .each(terms, |table, (name, column)| table.number(name, move |row| column[row]))
        .each(measures, |table, (name, column)| table.metric(name, move |row| column[row]))
        .optional_text("price_unit", |row| {
            Some(
                results(row)
                    .sheet
                    .terms
                    .iter()
                    .find(|term| term.name == Term::PRICE)?
                    .unit
                    .as_unit()
                    .name(),
            )
        })
        .optional_text("cost_unit", |row| {
            Some(results(row).sheet.metric(Metric::COST)?.unit().name())
        })
        .flag("is_exact", |row| results(row).solved().is_some())
        .data()
}

/// Turns each scenario's named figures into columns. Of two figures with one name, the greater counts.
fn pivot(
    all: &[PlayedScenario],
    figures: impl Fn(&Results) -> Vec<(String, Option<f64>)>,
) -> Vec<(String, Vec<Option<f64>>)> {
    let (mut names, mut columns) = (Numbered::default(), Vec::new());
    for (row, played) in all.iter().enumerate() {
        for (name, figure) in figures(&played.results) {
            let (column, is_new) = names.number(&name);
            columns.extend(is_new.then(|| vec![None; all.len()]));
            let cell = &mut columns[column as usize][row];
            *cell = if figure > *cell { figure } else { *cell };
        }
    }
    names.items.into_iter().zip(columns).collect()
}
