//! Makes tables and charts of a campaign's steps, alone or beside those of other campaigns.

use super::MOST_ROWS;
use super::phrases::only_if;
use crate::analysis::steps::StepFigures;
use crate::analysis::{Estimate, Results};
use crate::engine::{Metric, Numbered, Sheet, Unit};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::Block;
use crate::report::table::Table;
use crate::report::{csv_files, figures};
use crate::scenario::Measure;
use crate::words::{abridged, capitalised, count, person};

/// The terminal has room for so many levels, such as the purse and fatigue.
const MOST_LEVELS: usize = 2;

fn label(number: usize, step: &StepFigures) -> String {
    format!("{}. {}", number + 1, abridged(&step.name, 40))
}

fn caster(step: &StepFigures) -> String {
    step.caster.as_deref().map(person).unwrap_or_default()
}

fn spent(step: &StepFigures, metric: &Metric) -> Option<String> {
    Some(figures::amount(step.total(metric).value()?, metric.unit()))
}

fn note<'a>(steps: impl Iterator<Item = &'a StepFigures> + Clone) -> Block {
    let has_a_party = steps.clone().any(|step| step.caster.is_some());
    let sampled = steps.filter_map(|step| step.won.trials_if_unsolved()).min().map(|trials| {
        format!(" The steps are sampled from {} of their own.", count(trials as f64, "trials"))
    });
    Block::Note(format!(
        "A step's chances and costs are over all trials, those that skip it too.{}{}",
        only_if(
            has_a_party,
            " They count everybody's rest before it, and what is left after it is its caster's."
        ),
        sampled.unwrap_or_default()
    ))
}

/// Gives the places of the levels that change along the way: the purse, fatigue and the like.
fn changing(sheet: &Sheet, steps: &[StepFigures]) -> Vec<usize> {
    let changes = |&at: &usize| {
        steps.iter().any(|step| {
            let first = steps
                .iter()
                .find(|first| first.caster == step.caster)
                .and_then(|it| it.levels[at].1);
            step.levels[at].1.zip(first).is_some_and(|(level, first)| (level - first).abs() > 1e-9)
        })
    };
    let mut places = Vec::from_iter((0..sheet.levels.len()).filter(changes));
    // The first level is mostly the purse, and fatigue comes next.
    places.sort_by_key(|&at| (at > 0, sheet.levels[at] != Metric::FATIGUE.name()));
    places
}

pub(super) fn table(sheet: &Sheet, steps: &[StepFigures]) -> Vec<Block> {
    let table = Table::of(steps.iter().enumerate().take(MOST_ROWS))
        .show_text("Step", |(number, step)| label(number, step))
        .show_text("Caster", |(_, step)| caster(step))
        .show_figure("Reached", |(_, step)| figures::in_a_range(&step.reached, Unit::Chance))
        .show_figure("Won", |(_, step)| figures::in_a_range(&step.won, Unit::Chance))
        .each([sheet.price(), Metric::MINUTES], |table, toll| {
            table.show_figure(capitalised(toll.noun()), move |(_, step)| spent(step, toll))
        })
        .each(changing(sheet, steps).into_iter().take(MOST_LEVELS), |table, at| {
            let heading = format!("{} after", capitalised(&sheet.levels[at]));
            table.show_figure(heading, move |(_, step)| step.levels[at].1.map(figures::bare))
        })
        .block();
    if steps.is_empty() { Vec::new() } else { vec![table, note(steps.iter())] }
}

/// Draws the chance of winning each step, and how the caster's levels run down.
pub(super) fn charts(results: &Results, steps: &[StepFigures], stem: &str) -> Vec<Chart> {
    let chart = |name, title, shows, measure: &Measure, unit, figures: Vec<Option<Estimate>>| {
        let bars = figures.into_iter().enumerate().map(|(number, figure)| Bar {
            label: label(number, &steps[number]),
            figure: figure.ok_or("never reached"),
            colour: palette::of_measure(measure),
        });
        let data = csv_files::steps(std::iter::once((results.name.as_str(), steps)));
        let caption = Caption::new(name, title, &results.name, shows, data);
        bars::chart(caption, &Vec::from_iter(bars), unit)
    };
    if steps.len() < 2 {
        return Vec::new();
    }
    let (name, title) = (format!("{stem}--steps"), "The chance of winning each step".into());
    let won = steps.iter().map(|step| Some(step.won)).collect();
    let mut charts =
        vec![chart(name, title, "of all trials", &Measure::Success, Unit::Chance, won)];
    for (number, at) in (1..=MOST_LEVELS).zip(changing(&results.sheet, steps)) {
        let (name, level) = (format!("{stem}--level-{number}"), &results.sheet.levels[at]);
        let title = format!("{} after each step", capitalised(level));
        let shows = "the mean, in the trials that get so far";
        let series = each_member(steps, at);
        if series.len() > 1 {
            let data = csv_files::steps(std::iter::once((results.name.as_str(), steps)));
            let title = format!("Each member's {level} after their steps");
            let plot = Plot {
                across: ("Step".into(), None),
                up: (capitalised(level), Some(Unit::Of("").into())),
                series,
                ..Plot::default()
            };
            charts.push(plot.chart(Caption::new(name, title, &results.name, shows, data)));
            continue;
        }
        let measure = Measure::mean(results.sheet.named(level).unwrap_or(Metric::COST));
        let means = steps.iter().map(|step| step.levels[at].1.map(Estimate::exactly)).collect();
        charts.push(chart(name, title, shows, &measure, Unit::Of(""), means));
    }
    charts
}

/// Gives a line for each member of a party, through one of their levels after each of their steps.
fn each_member(steps: &[StepFigures], level: usize) -> Vec<Series> {
    let mut members = Numbered::default();
    steps.iter().for_each(|step| _ = members.number(&caster(step)));
    let line = |(place, name): (usize, &String)| {
        let own = (1..).zip(steps).filter(|(_, step)| caster(step) == *name);
        let points =
            own.filter_map(|(number, step)| Some((f64::from(number), Some(step.levels[level].1?))));
        Series::curve(name, palette::of_series(place), points)
    };
    members.items.iter().enumerate().map(line).collect()
}

/// Shows some named campaigns, with the price of each, step by step.
pub(super) fn side_by_side(campaigns: &[(&str, &Metric, &[StepFigures])]) -> Vec<Block> {
    let longest = campaigns.iter().map(|(.., steps)| steps.len()).max().unwrap_or_default();
    let rows = (0..longest.min(MOST_ROWS)).flat_map(|number| {
        campaigns.iter().filter_map(move |&(name, price, steps)| {
            Some((number, name, price, steps.get(number)?))
        })
    });
    let table = Table::of(rows)
        .show_text("Step", |(number, .., step)| label(number, step))
        .show_text("Campaign", |(_, name, ..)| abridged(name, 40))
        .show_figure("Won", |(.., step)| figures::in_a_range(&step.won, Unit::Chance))
        .show_figure("Price", |(.., price, step)| spent(step, price))
        .show_figure("Time", |(.., step)| spent(step, Metric::MINUTES))
        .block();
    if longest == 0 {
        Vec::new()
    } else {
        vec![table, note(campaigns.iter().flat_map(|(.., steps)| *steps))]
    }
}
