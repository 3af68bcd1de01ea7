//! A campaign's steps, alone or beside another's.

use super::{MOST_ROWS, caption};
use crate::analysis::Results;
use crate::analysis::steps::{self, StepFigures};
use crate::engine::{Metric, Sheet, Unit};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Chart, palette};
use crate::report::document::{Block, TextTable};
use crate::report::figures;
use crate::scenario::Measure;
use crate::words::{abridged, capitalised, count};

/// The terminal has room for so many of what the caster has.
const MOST_LEVELS: usize = 2;

fn label(number: usize, step: &StepFigures) -> String {
    format!("{}. {}", number + 1, abridged(&step.name, 40))
}

fn note<'a>(steps: impl Iterator<Item = &'a StepFigures>) -> Block {
    let sampled = steps.filter_map(|step| step.won.only_trials()).min().map(|trials| {
        format!(" The steps are sampled from {} of their own.", count(trials as f64, "trials"))
    });
    Block::Note(format!(
        "A step's chances and costs are over all trials, those that skip it too.{}",
        sampled.unwrap_or_default()
    ))
}

/// The places of the levels that change along the way: the purse, fatigue and the like.
fn changing(sheet: &Sheet, steps: &[StepFigures]) -> Vec<usize> {
    let changes = |&at: &usize| {
        steps.iter().any(|step| {
            step.levels[at]
                .1
                .is_some_and(|level| (level - steps[0].levels[at].1.unwrap_or(level)).abs() > 1e-9)
        })
    };
    let mut places = Vec::from_iter((0..sheet.levels.len()).filter(changes));
    // What has a metric of its name, such as fatigue, comes next after the first, which is mostly the purse.
    places.sort_by_key(|&at| (at > 0, sheet.levels[at] != Metric::FATIGUE.name()));
    places
}

pub(super) fn table(sheet: &Sheet, steps: &[StepFigures]) -> Vec<Block> {
    let (tolls, mut levels) = ([sheet.price(), Metric::MINUTES], changing(sheet, steps));
    levels.truncate(MOST_LEVELS);
    let heads = ["Reached".into(), "Won".into()]
        .into_iter()
        .chain(tolls.map(|toll| capitalised(toll.noun())));
    let heads = Vec::from_iter(
        heads.chain(levels.iter().map(|&at| format!("{} after", capitalised(sheet.levels[at])))),
    );
    let row = |(number, step): (usize, &StepFigures)| {
        let chances =
            [step.reached, step.won].map(|chance| figures::in_a_range(&chance, Unit::Chance));
        let costs = tolls.map(|toll| {
            step.total(toll)
                .value()
                .map(|mean| figures::amount(mean, toll.unit()))
                .unwrap_or_default()
        });
        let left =
            levels.iter().map(|&at| step.levels[at].1.map(figures::bare).unwrap_or_default());
        [label(number, step)].into_iter().chain(chances).chain(costs).chain(left).collect()
    };
    let table = TextTable::new(&["Step".to_string()], &heads)
        .block(steps.iter().enumerate().take(MOST_ROWS).map(row));
    if steps.is_empty() { Vec::new() } else { vec![table, note(steps.iter())] }
}

/// The chance of winning each step, and how the purse and the body run down.
pub(super) fn charts(results: &Results, steps: &[StepFigures], stem: &str) -> Vec<Chart> {
    let chart = |name: &str,
                 title: String,
                 shows: &str,
                 measure: Measure,
                 unit,
                 figure: &dyn Fn(&StepFigures) -> Option<crate::Estimate>| {
        let bars = steps.iter().enumerate().map(|(number, step)| Bar {
            label: label(number, step),
            figure: figure(step).ok_or("never reached"),
            colour: palette::of_measure(measure),
        });
        let data = steps::frame(std::iter::once((results.name.as_str(), steps)));
        bars::chart(
            caption(format!("{stem}--{name}"), title, &results.name, shows, data),
            &Vec::from_iter(bars),
            unit,
        )
    };
    if steps.len() < 2 {
        return Vec::new();
    }
    let won = chart(
        "steps",
        "The chance of winning each step".into(),
        "of all trials",
        Measure::Success,
        Unit::Chance,
        &|step| Some(step.won),
    );
    let levels = (1..).zip(changing(&results.sheet, steps).into_iter().take(MOST_LEVELS)).map(
        |(number, at)| {
            let name = results.sheet.levels[at];
            let metric = results.sheet.named(name).unwrap_or(Metric::COST);
            let level = |step: &StepFigures| Some(crate::Estimate::exactly(step.levels[at].1?));
            let shows = "the mean, in the trials that get so far";
            chart(
                &format!("level-{number}"),
                format!("{} after each step", capitalised(name)),
                shows,
                Measure::mean(metric),
                Unit::Of(""),
                &level,
            )
        },
    );
    [won].into_iter().chain(levels).collect()
}

/// Some named campaigns, with the price of each, step by step.
pub(super) fn side_by_side(campaigns: &[(&str, Metric, &[StepFigures])]) -> Vec<Block> {
    let longest = campaigns.iter().map(|(.., steps)| steps.len()).max().unwrap_or_default();
    let rows = (0..longest.min(MOST_ROWS)).flat_map(|number| {
        campaigns.iter().filter_map(move |(name, price, steps)| {
            let step = steps.get(number)?;
            let costs = [*price, Metric::MINUTES].map(|toll| {
                step.total(toll)
                    .value()
                    .map(|mean| figures::amount(mean, toll.unit()))
                    .unwrap_or_default()
            });
            Some(
                [
                    label(number, step),
                    abridged(name, 40),
                    figures::in_a_range(&step.won, Unit::Chance),
                ]
                .into_iter()
                .chain(costs)
                .collect(),
            )
        })
    });
    let table = TextTable::new(&["Step", "Campaign"], &["Won", "Price", "Time"]).block(rows);
    if longest == 0 {
        Vec::new()
    } else {
        vec![table, note(campaigns.iter().flat_map(|(.., steps)| *steps))]
    }
}
