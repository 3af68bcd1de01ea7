//! What each command says, once for all formats.

mod best;
pub(crate) mod check;
mod compare;
mod levers;
pub(crate) mod run;
mod scenario;
mod scenario_charts;
mod sweep;
mod tune;

use super::Invocation;
use super::charts::Caption;
use super::document::{Block, Page};
use super::figures::{self, MARGIN_NOTE};
use crate::analysis::Estimate;
use crate::analysis::frames::DataFrame;
use crate::engine::{Alternative, Metric, Outcome, Sheet, Unit};
use crate::scenario::{Measure, Scenario};
use crate::words::{abridged, count, duration, list};

/// The terminal and the pages show no more rows than this; the CSV files have them all.
const MOST_ROWS: usize = 1000;

/// `Works 3 times in 5 (60.0%); expect 100 sp and 1 h 40 min for each success.`
pub(super) fn sentence(
    sheet: &Sheet,
    uncounted_wait: Option<f64>,
    figure: impl Fn(Measure) -> Estimate,
) -> String {
    let prices = [sheet.price(), Metric::MINUTES]
        .map(|metric| (figure(Measure::PerSuccess(metric)), metric.unit()));
    let prices: Vec<String> = prices
        .iter()
        .filter(|price| price.0.value() > Some(0.0))
        .map(|(price, unit)| figures::briefly(price, *unit))
        .collect();
    let each =
        if sheet.outcomes.contains(&Outcome::FELL_SHORT) { "try that works" } else { "success" };
    let expect = if prices.is_empty() {
        String::new()
    } else {
        let wait = uncounted_wait.filter(|_| figure(Measure::Success).value() < Some(1.0));
        let wait =
            wait.map(|wait| format!(", plus a wait of {} after each failure", duration(wait)));
        format!("; expect {} for each {each}{}", list(prices, "and"), wait.unwrap_or_default())
    };
    format!("{}{expect}.", figures::odds(&figure(Measure::Success)))
}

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
fn method(estimates: impl Iterator<Item = Estimate>) -> Block {
    let (mut exact, mut sampled) = (false, None);
    for estimate in estimates {
        exact |= estimate.was_solved;
        sampled = sampled.max(estimate.only_trials());
    }
    Block::Note(match sampled.map(|trials| count(trials as f64, "trials")) {
        None => "The figures are exact.".to_string(),
        Some(trials) if exact => format!(
            "Figures with a ± are sampled, from {trials}, and the others exact. {MARGIN_NOTE}"
        ),
        Some(trials) => format!("The figures are sampled, from {trials}. {MARGIN_NOTE}"),
    })
}

/// What a reader must know to read a figure right.
fn caveats(sheet: &Sheet, measure: Measure) -> impl Iterator<Item = Block> {
    let of_prices = sheet.notes.iter().filter(move |_| measure.unit() != Unit::Chance);
    sheet.success_note.iter().chain(of_prices).cloned().map(Block::Note)
}

fn other_reading(Alternative { key, value, why }: &Alternative) -> Block {
    Block::Note(format!("{why} For the other reading, add --set {key}={value}."))
}

/// Success under the other reading of a rule, for each of some named scenarios.
fn other_readings<'a>(
    named: impl Iterator<Item = (String, &'a (Alternative, Estimate))>,
) -> Vec<Block> {
    const MOST: usize = 3;
    let mut by_rule = std::collections::BTreeMap::<&str, Vec<String>>::new();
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
    let rates = scenarios.filter_map(Scenario::exchange_rate).map(figures::bare);
    match list(std::collections::BTreeSet::from_iter(rates), "or").as_str() {
        "" => String::new(),
        rates => format!(" Assumes {rates} sp for a True20 cost of 10."),
    }
}

fn caption(name: String, title: String, scenario: &str, shows: &str, data: DataFrame) -> Caption {
    Caption { name, title, subtitle: format!("{}: {shows}.", abridged(scenario, 70)), data }
}

fn reproduction<'a>(
    invocation: &Invocation,
    scenarios: impl Iterator<Item = &'a Scenario>,
) -> Block {
    let (files, seeds): (Vec<&str>, std::collections::BTreeSet<u64>) = scenarios
        .map(|scenario| (scenario.draft.path(), invocation.seed.unwrap_or(scenario.seed)))
        .unzip();
    let said = format!("Augury {}, seed {}:", env!("CARGO_PKG_VERSION"), list(seeds, "and"));
    Block::Fold(
        "Reproduce this".into(),
        vec![Block::Text(said), Block::Code(invocation.line(files))],
    )
}

fn credits<'a>(scenarios: impl Iterator<Item = &'a Scenario>) -> Block {
    let credits: std::collections::BTreeSet<&str> =
        scenarios.map(|scenario| scenario.rule_set().credit).collect();
    Block::Note(format!(
        "Worked out by Augury {}. Rules: {}.",
        env!("CARGO_PKG_VERSION"),
        Vec::from_iter(credits).join("; ")
    ))
}

/// The page of a command that answers one question: its answer, its pictures, the rest of its
/// brief, and then what the figures rest on.
fn question_page(
    title: String,
    mut brief: Vec<Block>,
    pictures: Vec<Block>,
    scenarios: &[&Scenario],
    invocation: &Invocation,
) -> Page {
    brief.splice(1..1, pictures);
    for scenario in scenarios {
        let of = if scenarios.len() > 1 { format!(": {}", scenario.name) } else { String::new() };
        brief.push(Block::Fold(
            format!("Rulings and house rules{of}"),
            scenario::rules_in_force(scenario),
        ));
    }
    brief.extend([
        reproduction(invocation, scenarios.iter().copied()),
        credits(scenarios.iter().copied()),
    ]);
    Page { title, blocks: brief }
}
