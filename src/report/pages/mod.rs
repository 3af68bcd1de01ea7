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
use crate::engine::{Metric, Outcome, Sheet};
use crate::scenario::{Measure, Scenario};
use crate::words::{count, list, shortened};

/// The terminal and the pages show no more rows than this; the CSV files have them all.
const MOST_ROWS: usize = 1000;

/// `Works 3 times in 5 (60.0%); expect 100 sp and 1 h 40 min for each success.`
pub(super) fn sentence(sheet: &Sheet, figure: impl Fn(Measure) -> Estimate) -> String {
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
        format!("; expect {} for each {each}", list(prices, "and"))
    };
    format!("{}{expect}.", figures::odds(&figure(Measure::Success)))
}

/// How some figures were found.
fn method(estimates: impl Iterator<Item = Estimate>) -> Block {
    let (mut exact, mut sampled) = (false, None);
    for estimate in estimates.filter(|estimate| estimate.value().is_some()) {
        exact |= estimate.exact.is_some();
        sampled = sampled.max(estimate.trials.filter(|_| estimate.exact.is_none()));
    }
    Block::Note(match sampled.map(|trials| count(trials as f64, "trials")) {
        None => "The figures are exact.".to_string(),
        Some(trials) if exact => format!(
            "Figures with a ± are sampled, from {trials}, and the others exact. {MARGIN_NOTE}"
        ),
        Some(trials) => format!("The figures are sampled, from {trials}. {MARGIN_NOTE}"),
    })
}

fn caption(name: String, title: String, scenario: &str, shows: &str, data: DataFrame) -> Caption {
    Caption { name, title, subtitle: format!("{}: {shows}.", shortened(scenario, 70)), data }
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
