//! Picks the few figures of a scenario that matter, for an answer that fits a screen.

use super::headline::FEW_CASTERS;
use super::notes::Agreement;
use super::scenario_charts::is_worth_reporting;
use crate::analysis::Results;
use crate::engine::{Metric, Unit};
use crate::report::document::Block;
use crate::report::figures::{self, MARGIN_NOTE, heading};
use crate::report::table::Table;
use crate::scenario::Measure;
use crate::words::{capitalised, count, list};

/// Gives the means that are not 0, and one price and one time of a success.
fn measures(results: &Results) -> Vec<Measure> {
    let (sheet, figure) = (&results.sheet, |measure: &Measure| results.measure(measure));
    let repeats_the_price = |metric: &Metric| {
        metric != sheet.price()
            && [Metric::COST, Metric::SILVER].map(Metric::id).contains(&metric.id())
    };
    let matters = |measure: &Measure| match measure {
        Measure::Own(_) => true,
        Measure::Total(metric, _) => {
            let is_shown = metric == sheet.price()
                || is_worth_reporting(results, metric) && !repeats_the_price(metric);
            is_shown && (figure(measure).is_nonzero() || figure(measure).is_unknown)
        }
        Measure::NeverSucceeds => {
            results.matching.is_none() && figure(measure).value() >= Some(FEW_CASTERS)
        }
        _ => false,
    };
    Measure::summarised(sheet).into_iter().filter(matters).collect()
}

/// An abbreviation such as `DC` keeps its capitals.
fn within_a_sentence(name: &str) -> String {
    if capitalised(&name.to_lowercase()) == name { name.to_lowercase() } else { name.into() }
}

/// The sentence has the price and the time of a success, so the table has what one trial comes to.
pub(super) fn tables(results: &Results) -> Vec<Block> {
    let outcomes = results
        .listed_outcomes()
        .into_iter()
        .map(|it| (it.name().to_string(), Measure::outcome(it)));
    // A sample may have missed an outcome that can happen.
    let outcomes = outcomes.filter(|(_, it)| results.measure(it).exact != Some(0.0));
    let means = measures(results).into_iter().map(|measure| (heading(&measure), measure));
    let table = |rows: Vec<(String, Measure)>, [name, figure]: [&str; 2]| {
        let table = Table::of(&rows).show_text(name, |row| &row.0);
        let table =
            table.show_figure(figure, |(_, it)| figures::figure(&results.measure(it), it.unit()));
        (!rows.is_empty()).then(|| table.block())
    };
    let terms = results.sheet.terms.iter().map(|it| {
        format!("{} {}", within_a_sentence(&it.name), figures::amount(it.figure, it.unit.as_unit()))
    });
    let terms =
        Some(list(terms, "and")).filter(|it| !it.is_empty() && !results.sheet.is_a_campaign());
    let terms = terms.map(|terms| Block::Text(format!("One try: {terms}.")));
    let tables = [
        table(outcomes.collect(), ["Outcome", "Chance"]),
        table(means.collect(), ["Figure", "Value"]),
    ];
    tables.into_iter().flatten().chain(terms).collect()
}

/// Says how the figures were found, and how the sample agreed with the solver.
pub(super) fn method(results: &Results) -> Block {
    let success = results.measure(&Measure::Success);
    let sample = results.trials().map(|trials| {
        format!("a sample of {}, with seed {},", count(trials as f64, "trials"), results.seed)
    });
    let has_samples =
        measures(results).iter().any(|it| results.measure(it).trials_if_unsolved().is_some());
    let exact = match has_samples {
        true => format!("The figures with no ± are exact. {MARGIN_NOTE}"),
        false => "The figures are exact.".into(),
    };
    Block::Note(match (sample, Agreement::of(&success)) {
        (None, _) => exact,
        (Some(sample), None) => {
            format!("{} gave these figures. {MARGIN_NOTE}", capitalised(&sample))
        }
        (Some(sample), Some(agreement)) => format!(
            "{exact} {} {}: its success is {}.",
            capitalised(&sample),
            match agreement {
                Agreement::Within => "agrees",
                Agreement::Near => "is a little off, as one in 20 is",
                Agreement::Far => "is further off than chance explains",
            },
            figures::sampled(&success, Unit::Chance)
        ),
    })
}
