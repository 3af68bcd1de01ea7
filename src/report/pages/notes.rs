//! Words the small print that many answers share: the method, caveats, exchange rates and credits.

use super::phrases::only_if;
use crate::analysis::Estimate;
use crate::engine::{Alternative, Metric, Sheet, Unit};
use crate::report::Invocation;
use crate::report::document::Block;
use crate::report::figures::{self, MARGIN_NOTE};
use crate::scenario::{Measure, Scenario};
use crate::systems::layout::USUAL_SEED;
use crate::words::{count, list};
use std::collections::{BTreeMap, BTreeSet};

pub(in crate::report) const ALL_EXACT: &str = "The figures are exact.";

/// Gives the notes of an answer that searches one scenario: its method, its caveats and the other reading.
pub(super) fn of_a_search(
    sheet: &Sheet,
    measure: &Measure,
    estimates: impl Iterator<Item = Estimate>,
) -> Vec<Block> {
    let other = sheet.alternative.iter().map(other_reading).map(Block::Note);
    [Block::Note(method(estimates))]
        .into_iter()
        .chain(caveats(sheet, measure))
        .chain(other)
        .collect()
}

/// Gives each note of some rituals once, and says so if it is not true of all of its system's.
pub(super) fn of_sheets<'a>(sheets: impl Iterator<Item = &'a Sheet>) -> Vec<Block> {
    let (mut of_a_system, mut notes) = (BTreeMap::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for sheet in sheets {
        *of_a_system.entry(&sheet.system).or_insert(0) += 1;
        for note in sheet.all_notes() {
            *notes.entry(note).or_default().entry(&sheet.system).or_insert(0) += 1;
        }
    }
    let worded = |(note, having): (&String, BTreeMap<&String, usize>)| {
        let is_of_some = having.iter().any(|(system, &count)| count < of_a_system[system]);
        Block::Note(only_if(is_of_some, "For some of these: ") + note)
    };
    notes.into_iter().map(worded).collect()
}

/// This says how a sample stands to the exact figure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Agreement {
    Within,
    Near,
    Far,
}

impl Agreement {
    /// Chance alone puts a sample so many times its margin away once in a million times.
    const FAR: f64 = 2.5;

    pub(super) fn of(chance: &Estimate) -> Option<Self> {
        let (exact, sampled) = chance.exact.zip(chance.sampled)?;
        let (low, high) = chance.interval?;
        let margin = if exact < sampled { sampled - low } else { high - sampled };
        Some(match (exact - sampled).abs() - 1e-12 {
            gap if gap <= margin => Self::Within,
            gap if gap <= Self::FAR * margin => Self::Near,
            _ => Self::Far,
        })
    }
}

/// Says how some figures were found.
pub(super) fn method(estimates: impl Iterator<Item = Estimate>) -> String {
    let (mut exact, mut sampled) = (false, None);
    for estimate in estimates {
        exact |= estimate.was_solved;
        sampled = sampled.max(estimate.trials_if_unsolved());
    }
    match sampled.map(|trials| count(trials as f64, "trials")) {
        None => ALL_EXACT.to_string(),
        Some(trials) if exact => format!(
            "Some figures were too much for the solver, and are sampled from {trials}. {MARGIN_NOTE}"
        ),
        Some(trials) => format!("The figures are sampled, from {trials}. {MARGIN_NOTE}"),
    }
}

/// Gives what a reader must know to read a figure right.
pub(super) fn caveats(sheet: &Sheet, measure: &Measure) -> impl Iterator<Item = Block> {
    let of_prices = sheet.notes.iter().filter(move |_| measure.unit() != Unit::Chance);
    let afresh = measure.metric().filter(|_| matches!(measure, Measure::PerSuccess(_)) && !sheet.is_a_campaign()).map(|metric| {
        format!("A figure for each success starts every plan afresh. For what it takes to get the ritual done, ask for {}.", Measure::until_success(metric))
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

pub(in crate::report) fn other_reading(Alternative { key, value, why }: &Alternative) -> String {
    format!("{why} For the other reading, add --set {key}={value}.")
}

/// Gives success under the other reading of a rule, for each of some named scenarios.
pub(super) fn other_readings<'a>(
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

/// Names the exchange rates for a chart of silver, which may be pasted without the page's notes.
pub(super) fn exchange_rates<'a>(scenarios: impl Iterator<Item = &'a Scenario>) -> String {
    let mut rates = BTreeMap::<&str, BTreeSet<String>>::new();
    for scenario in scenarios {
        if let Some((rate, silver)) =
            scenario.rule_set().exchange_rate().zip(scenario.exchange_rate())
        {
            rates.entry(&rate.buys).or_default().insert(figures::bare(silver));
        }
    }
    let assumed = |(buys, silver)| format!(" Assumes {} sp for {buys}.", list(silver, "or"));
    rates.into_iter().map(assumed).collect()
}

/// Gives [`exchange_rates`] if the unit is silver, and otherwise nothing.
pub(super) fn rates_for<'a>(
    unit: Unit,
    scenarios: impl IntoIterator<Item = &'a Scenario>,
) -> String {
    exchange_rates(scenarios.into_iter().filter(|_| unit == Metric::SILVER.unit()))
}

pub(in crate::report) fn credits(scenarios: &[&Scenario]) -> Block {
    let credits: BTreeSet<&str> =
        scenarios.iter().map(|scenario| scenario.rule_set().credit.as_str()).collect();
    let rules =
        only_if(!credits.is_empty(), format!(" Rules: {}.", Vec::from_iter(credits).join("; ")));
    Block::Note(format!("Worked out by Augury {}.{rules}", env!("CARGO_PKG_VERSION")))
}

/// Gives the command that finds the same figures again.
pub(super) fn reproduction(invocation: &Invocation, scenarios: &[&Scenario]) -> Block {
    let mut seeds = BTreeSet::from_iter(
        scenarios.iter().map(|scenario| invocation.analyst.options.seed.unwrap_or(scenario.seed)),
    );
    seeds.extend(
        scenarios.is_empty().then(|| invocation.analyst.options.seed.unwrap_or(USUAL_SEED)),
    );
    let (line, folder_of) = invocation.line_and_folder(scenarios);
    let place =
        folder_of.map(|file| format!(", in the folder that holds {file}")).unwrap_or_default();
    let said = format!("Augury {}, seed {}{place}:", env!("CARGO_PKG_VERSION"), list(seeds, "and"));
    Block::Fold(
        "Reproduce this".into(),
        vec![
            Block::Text(said),
            Block::Code(line),
            Block::Note(
                "For a report too, put --out and a new folder's name in place of --no-report."
                    .into(),
            ),
        ],
    )
}
