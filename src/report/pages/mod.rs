//! What each command says, once for all formats.

mod advise;
mod best;
pub(crate) mod check;
mod compare;
mod compare_verdict;
mod coverage;
mod explorer;
mod headline;
mod levers;
mod overview;
mod reproduction;
mod roll;
mod roster;
pub(super) mod rulings;
pub(crate) mod run;
mod scenario;
mod scenario_charts;
mod steps;
mod sweep;
mod sweep_charts;
pub(crate) mod sweeps;
mod tune;

use super::charts::Caption;
use super::document::{Block, Link, Page};
use super::figures::{self, MARGIN_NOTE};
use super::{Invocation, Report};
use crate::analysis::Estimate;
use crate::analysis::frame::Frame;
use crate::engine::{Alternative, Sheet, Unit};
use crate::error::Error;
use crate::scenario::{Measure, Scenario};
use crate::words::{abridged, count, list};
use reproduction::reproduction;
use std::collections::{BTreeMap, BTreeSet};

/// The terminal and the pages show no more rows than this; the CSV files have them all.
const MOST_ROWS: usize = 1000;

pub(super) const ALL_EXACT: &str = "The figures are exact.";

/// `no cell can succeed`, but only if the solver says so.
fn none_succeeds(what: &str, estimates: impl Iterator<Item = Estimate>) -> String {
    match estimates.filter_map(|estimate| estimate.only_trials()).min() {
        Some(trials) => {
            format!("no {what} was seen to succeed in {}", count(trials as f64, "trials"))
        }
        None => format!("no {what} can succeed"),
    }
}

/// How some figures were found.
fn method(estimates: impl Iterator<Item = Estimate>) -> String {
    let (mut exact, mut sampled) = (false, None);
    for estimate in estimates {
        exact |= estimate.was_solved;
        sampled = sampled.max(estimate.only_trials());
    }
    match sampled.map(|trials| count(trials as f64, "trials")) {
        None => ALL_EXACT.to_string(),
        Some(trials) if exact => format!(
            "Some figures were too much for the solver, and are sampled from {trials}. {MARGIN_NOTE}"
        ),
        Some(trials) => format!("The figures are sampled, from {trials}. {MARGIN_NOTE}"),
    }
}

/// What a reader must know to read a figure right.
fn caveats(sheet: &Sheet, measure: Measure) -> impl Iterator<Item = Block> {
    let of_prices = sheet.notes.iter().filter(move |_| measure.unit() != Unit::Chance);
    let afresh = measure.metric().filter(|_| matches!(measure, Measure::PerSuccess(_)) && !sheet.is_a_campaign()).map(|metric| {
        format!("A figure for each success starts every plan afresh. For what it takes to get the ritual done, ask for {}.", Measure::UntilSuccess(metric))
    });
    sheet
        .rule_notes
        .iter()
        .chain(&sheet.success_note)
        .chain(of_prices)
        .cloned()
        .chain(afresh)
        .map(Block::Note)
}

pub(super) fn other_reading(Alternative { key, value, why }: &Alternative) -> Block {
    Block::Note(format!("{why} For the other reading, add --set {key}={value}."))
}

/// Success under the other reading of a rule, for each of some named scenarios.
fn other_readings<'a>(
    named: impl Iterator<Item = (String, &'a (Alternative, Estimate))>,
) -> Vec<Block> {
    const MOST: usize = 3;
    let mut by_rule = BTreeMap::<&str, Vec<String>>::new();
    for (name, (Alternative { key, value, why }, success)) in named {
        let figure = figures::briefly(success, Unit::Chance);
        by_rule.entry(why).or_default().push(format!("{figure} for {name} ({key}={value})"));
    }
    let note = |(why, figures): (&str, Vec<String>)| {
        let more = if figures.len() > MOST { ", among others" } else { "" };
        let figures = list(figures.iter().take(MOST), "and");
        Block::Note(format!("{why} Read the other way, success is {figures}{more}."))
    };
    by_rule.into_iter().map(note).collect()
}

/// For a chart of silver, which may be pasted without the page's notes.
fn exchange_rates<'a>(scenarios: impl Iterator<Item = &'a Scenario>) -> String {
    let mut rates = BTreeMap::<&str, BTreeSet<String>>::new();
    for scenario in scenarios {
        if let Some((rate, silver)) =
            scenario.rule_set().exchange_rate().zip(scenario.exchange_rate())
        {
            rates.entry(rate.buys).or_default().insert(figures::bare(silver));
        }
    }
    let assumed = |(buys, silver)| format!(" Assumes {} sp for {buys}.", list(silver, "or"));
    rates.into_iter().map(assumed).collect()
}

fn caption(name: String, title: String, scenario: &str, shows: &str, data: Frame) -> Caption {
    Caption { name, title, subtitle: format!("{}: {shows}.", abridged(scenario, 70)), data }
}

pub(super) fn credits<'a>(scenarios: impl Iterator<Item = &'a Scenario>) -> Block {
    let credits: BTreeSet<&str> = scenarios.map(|scenario| scenario.rule_set().credit).collect();
    let rules = if credits.is_empty() {
        String::new()
    } else {
        format!(" Rules: {}.", Vec::from_iter(credits).join("; "))
    };
    Block::Note(format!("Worked out by Augury {}.{rules}", env!("CARGO_PKG_VERSION")))
}

/// An answer for a page that is not ours to write.
pub(crate) fn fragment(report: &dyn Report, invocation: &Invocation) -> Result<String, Error> {
    let (mut charts, mut blocks) = report.glance(invocation)?;
    for (place, chart) in charts.iter_mut().enumerate() {
        chart.restyle(&invocation.look, place == 0);
        chart.heatmap = None;
    }
    blocks.retain(|block| !matches!(block, Block::Heading(_)));
    let after_the_answer =
        blocks.iter().rposition(|block| matches!(block, Block::Lead(_) | Block::List(_)));
    let further = charts.split_off(charts.len().min(2));
    blocks.insert(after_the_answer.map_or(0, |last| last + 1), Block::Charts(charts));
    blocks.extend(
        (!further.is_empty())
            .then(|| Block::Fold("More charts".into(), vec![Block::Charts(further)])),
    );
    blocks.extend(rulings::of_each(&report.scenarios()));
    blocks.push(credits(report.scenarios().into_iter()));
    Ok(super::formats::html::blocks(&blocks).into_string())
}

/// The page of a command that answers one question: its answer, its pictures, the rest of its
/// brief, and then what the figures rest on.
fn question_page(
    title: String,
    mut brief: Vec<Block>,
    pictures: Vec<Block>,
    report: &dyn Report,
    invocation: &Invocation,
) -> Result<Page, Error> {
    brief.splice(1..1, pictures);
    let scenarios = report.scenarios();
    brief.extend(rulings::of_each(&scenarios));
    brief.extend([
        Block::Links(vec![Link {
            text: "Every figure, as CSV".into(),
            file: format!(
                "{}.csv",
                if invocation.command == "run" { "summary" } else { invocation.command }
            ),
        }]),
        reproduction(invocation, scenarios.iter().copied()),
        credits(scenarios.iter().copied()),
    ]);
    Ok(Page { title, blocks: brief })
}
