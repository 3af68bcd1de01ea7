//! One scenario's part of a `run`.

use super::headline::sentence;
use super::{reproduction, scenario_charts};
use crate::analysis::Results;
use crate::analysis::run::Played;
use crate::engine::{Outcome, Unit, narrator};
use crate::keys::{Mark, Shape, written};
use crate::report::Invocation;
use crate::report::document::{Block, TextTable};
use crate::report::figures::{self, MARGIN_NOTE, NO_SUCH_RULE};
use crate::scenario::{Measure, Scenario, Statistic};
use crate::words::{capitalised, count, shortened};

const MOST_TRACE_LINES: usize = 60;

/// For the terminal.
pub(super) fn brief(played: &Played) -> Vec<Block> {
    let results = &played.results;
    let mut blocks = opening(played, None);
    blocks.extend([
        outcomes(results, false),
        metrics(results, &[]),
        facts(results),
        method(results),
    ]);
    blocks.extend(notes(played));
    blocks.extend(
        played
            .sweep
            .iter()
            .map(|sweep| Block::Text(format!("Its saved sweep: {}", sweep.finding()))),
    );
    blocks
}

pub(super) fn in_full(played: &Played, stem: &str, invocation: &Invocation) -> Vec<Block> {
    let Played { scenario, results, .. } = played;
    let (charts, constants) = scenario_charts::of_metrics(results, stem);
    let mut blocks = opening(played, Some(stem));
    blocks.extend(notes(played));
    blocks.push(Block::Charts(
        scenario_charts::of_outcomes(results, stem)
            .into_iter()
            .chain(scenario_charts::of_progress(results, stem))
            .collect(),
    ));
    blocks.push(outcomes(results, true));
    blocks.push(Block::Fold(
        "Fatigue, backlash, cost and time".into(),
        vec![
            Block::Charts(charts),
            Block::List(constants),
            metrics(results, &[Statistic::Median, Statistic::P95]),
            method(results),
        ],
    ));
    if let Some(sweep) = &played.sweep {
        let mut inner = vec![Block::Text(sweep.finding())];
        inner.extend(
            sweep.pictures(format!("{stem}--sweep"), format!("sweeps/{stem}--explorer.html")),
        );
        blocks.push(Block::Fold("Its saved sweep".into(), inner));
    }
    let mut trace = narrator::tell(&scenario.ritual, results.seed, 0).lines;
    if trace.len() > MOST_TRACE_LINES {
        let left_out = format!(
            "  … {} more lines; augury trace tells them all …",
            trace.len() - MOST_TRACE_LINES
        );
        trace.splice(MOST_TRACE_LINES - 2..trace.len() - 2, [left_out]);
    }
    blocks.extend([
        Block::Fold("The facts, with their working".into(), vec![facts(results)]),
        Block::Fold("Rulings and house rules".into(), rules_in_force(scenario)),
        Block::Fold("One trial, die by die".into(), vec![Block::Code(trace.join("\n"))]),
        reproduction(invocation, std::iter::once(scenario)),
    ]);
    blocks
}

fn opening(Played { scenario, results, .. }: &Played, anchor: Option<&str>) -> Vec<Block> {
    let plan = results.plan;
    let plan = match (plan.tries, plan.successes) {
        (1, _) => "one try".to_string(),
        (tries, wanted) => {
            let rest = if plan.rests() { ", with rest" } else { "" };
            format!("up to {tries} tries for {}{rest}", count(wanted, "successes"))
        }
    };
    vec![
        Block::Heading(results.name.clone(), anchor.map(String::from)),
        Block::Note(
            format!("{}, {plan}. {}", scenario.rule_set().title, scenario.description)
                .trim_end()
                .to_string(),
        ),
        Block::Lead(sentence(&results.sheet, |measure| results.measure(measure))),
    ]
}

fn notes(Played { results, alternative, .. }: &Played) -> Vec<Block> {
    let alternative = alternative.iter().map(|(other, success)| {
        format!(
            "{} With {} = {}, success is {}.",
            other.why,
            other.key,
            other.value,
            figures::figure(success, Unit::Chance)
        )
    });
    let warnings = results
        .sheet
        .warnings
        .iter()
        .map(|warning| format!("Warning: {}.", warning.replace('`', "")));
    let gave_up = results.solver_gave_up.then(|| {
        "There are too many states to solve exactly, so every figure is sampled.".to_string()
    });
    alternative
        .chain(results.sheet.all_notes().cloned())
        .chain(warnings)
        .chain(gave_up)
        .map(Block::Note)
        .collect()
}

fn method(results: &Results) -> Block {
    Block::Note(match results.trials() {
        Some(trials) => format!(
            "Sampled from {}, with seed {}. {MARGIN_NOTE}",
            count(trials as f64, "trials"),
            results.seed
        ),
        None => "The figures are exact; nothing was sampled.".to_string(),
    })
}

fn outcomes(results: &Results, with_meanings: bool) -> Block {
    // Where every win is flawless, "success: impossible" would read as the opposite of the truth.
    let can_win = results.measure(Measure::Success).value() > Some(0.0);
    let misleads = |outcome: &'static Outcome| {
        can_win
            && outcome.name() == "success"
            && results.measure(Measure::Outcome(outcome)).value() == Some(0.0)
    };
    let rows =
        results.listed_outcomes().into_iter().filter(|outcome| !misleads(outcome)).map(|outcome| {
            let chance = results.measure(Measure::Outcome(outcome));
            let meaning = if with_meanings { outcome.meaning() } else { "" };
            vec![
                outcome.name().to_string(),
                figures::sampled(&chance, Unit::Chance),
                figures::exact(&chance, Unit::Chance),
                meaning.to_string(),
            ]
        });
    TextTable::new(&["Outcome"], &["Sampled", "Exact"]).then_text("Meaning").block(rows)
}

fn metrics(results: &Results, statistics: &[Statistic]) -> Block {
    let is_news = |measure: &Measure| match *measure {
        Measure::Total(metric, _) | Measure::PerSuccess(metric) => {
            scenario_charts::is_news(results, metric)
        }
        _ => true,
    };
    let row =
        |measure: Measure| {
            let (name, estimate, unit) =
                (capitalised(&measure.in_words()), results.measure(measure), measure.unit());
            let exact = if results.solved().is_some() && estimate.exact.is_none() {
                figures::NEVER.into()
            } else {
                figures::exact(&estimate, unit)
            };
            let mut row = vec![name, figures::sampled(&estimate, unit), exact];
            match measure {
                Measure::Total(metric, _) if results.sheet.metric(metric).is_none() => {
                    row[1..]
                        .iter_mut()
                        .filter(|cell| !cell.is_empty())
                        .for_each(|cell| *cell = NO_SUCH_RULE.to_string());
                }
                Measure::Total(metric, _) => {
                    let distribution = results.best().distribution(metric);
                    row.extend(statistics.iter().map(|&statistic| {
                        figures::amount(distribution.statistic(statistic), unit)
                    }));
                }
                _ => {}
            }
            row
        };
    TextTable::new(&["Figure"], &["Sampled", "Exact", "Median", "95% are at most"])
        .block(Measure::summarised(&results.sheet).into_iter().filter(is_news).map(row))
}

fn facts(results: &Results) -> Block {
    TextTable::new(&["Fact", "Value"], &[]).block(
        results
            .sheet
            .facts()
            .iter()
            .map(|fact| vec![fact.name().to_string(), fact.value().to_string()]),
    )
}

/// House rules, our rulings and the host game's rules, kept apart.
pub(super) fn rules_in_force(scenario: &Scenario) -> Vec<Block> {
    let (mut house, mut rulings, mut host) = (Vec::new(), Vec::new(), Vec::new());
    for (key, value, is_house_rule) in scenario.rules() {
        let setting = format!("{} = {}", key.name, shortened(&written(value), 400));
        match key.mark {
            _ if is_house_rule => {
                let usual = key
                    .default()
                    .map(written)
                    .filter(|usual| usual.len() < 80)
                    .map(|usual| format!(" Usually {usual}."));
                house.push(format!("{setting}. {}{}", key.meaning, usual.unwrap_or_default()));
            }
            Mark::Ruling(_) => rulings.push(format!("{setting}. {}", key.meaning)),
            Mark::Host if matches!(&key.shape, Shape::Table(_)) => {
                host.push(format!("{} as usual", key.name))
            }
            Mark::Host => host.push(setting),
            Mark::Source => {}
        }
    }
    let mut host = Vec::from_iter((!host.is_empty()).then(|| host.join("; ") + "."));
    for assumption in scenario.rule_set().assumptions {
        (if assumption.mark == Mark::Host { &mut host } else { &mut rulings })
            .push(assumption.we_play.to_string());
    }
    let house_rules = if house.is_empty() { "No house rule is in force." } else { "House rules:" };
    let lists = [
        (house_rules, house),
        ("Our rulings, where the source is silent or at odds with itself:", rulings),
        ("From the host game, as secondary sources give it:", host),
    ];
    let lists =
        lists.into_iter().enumerate().filter(|(number, list)| *number == 0 || !list.1.is_empty());
    lists
        .flat_map(|(_, (title, items))| [Block::Text(title.to_string()), Block::List(items)])
        .collect()
}
