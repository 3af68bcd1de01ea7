//! One scenario's part of a `run`.

use super::{headline, reproduction, rulings, scenario_charts, steps};
use crate::analysis::run::Played;
use crate::analysis::{Absence, MissedPrecision, Results, idle};
use crate::engine::{Metric, Outcome, Unit, narrator};
use crate::error::Error;
use crate::report::charts::Chart;
use crate::report::document::{Block, TextTable};
use crate::report::figures::{self, MARGIN_NOTE, NO_SUCH_RULE};
use crate::report::{Invocation, Report};
use crate::scenario::{Measure, Statistic};
use crate::words::{capitalised, count, list, significant};

const MOST_TRACE_LINES: usize = 60;

/// For the terminal.
pub(super) fn brief(played: &Played) -> Vec<Block> {
    let results = &played.results;
    let mut blocks = vec![Block::Heading(results.name.clone())];
    blocks.extend(opening(played));
    if results.trials() == Some(0) {
        return blocks;
    }
    blocks.extend(steps::table(&results.sheet, &played.steps));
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
            .map(|sweep| Block::Text(format!("Its saved sweep: {}", sweep.sentence()))),
    );
    blocks
}

fn first_charts(Played { results, steps, .. }: &Played, stem: &str) -> Vec<Chart> {
    let charts = steps::charts(results, steps, stem)
        .into_iter()
        .chain(scenario_charts::of_outcomes(results, stem));
    charts.chain(scenario_charts::of_progress(results, stem)).collect()
}

pub(super) fn charts(played: &Played, stem: &str) -> Vec<Chart> {
    first_charts(played, stem)
        .into_iter()
        .chain(scenario_charts::of_metrics(&played.results, stem).0)
        .collect()
}

/// Among many scenarios, all but its opening folds away.
pub(super) fn section(
    played: &Played,
    stem: &str,
    is_one_of_many: bool,
    invocation: &Invocation,
) -> Result<Block, Error> {
    let mut blocks = opening(played);
    if played.results.trials() != Some(0) {
        let rest = in_full(played, stem, is_one_of_many, invocation)?;
        blocks.extend(if is_one_of_many {
            vec![Block::Fold("Its charts, tables and rulings".into(), rest)]
        } else {
            rest
        });
    }
    Ok(Block::Section { title: played.results.name.clone(), anchor: stem.into(), blocks })
}

fn in_full(
    played: &Played,
    stem: &str,
    is_one_of_many: bool,
    invocation: &Invocation,
) -> Result<Vec<Block>, Error> {
    let Played { scenario, results, .. } = played;
    let (charts, constants) = scenario_charts::of_metrics(results, stem);
    let readings = invocation.analyst.readings(scenario, results.solved().is_some())?;
    let mut blocks = notes(played);
    blocks.extend(steps::table(&results.sheet, &played.steps));
    blocks.extend([Block::Charts(first_charts(played, stem)), outcomes(results, true)]);
    blocks.extend(by_outcome(results));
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
        let mut inner = vec![Block::Text(sweep.sentence())];
        inner.extend(sweep.pictures(
            &format!("{stem}--sweep"),
            format!("sweeps/{stem}--explorer.html"),
            invocation,
        )?);
        blocks.push(Block::Fold("Its saved sweep".into(), inner));
    }
    let idle = if is_one_of_many { String::new() } else { list(idle::idle_keys(scenario), "and") };
    let idle = (!idle.is_empty())
        .then(|| Block::Note(format!("Every figure would be the same without setting {idle}.")));
    let mut trace = narrator::tell(&scenario.ritual, results.seed, 0, &[]).lines;
    if trace.len() > MOST_TRACE_LINES {
        let left_out = format!(
            "  … {} more lines; augury trace tells them all …",
            trace.len() - MOST_TRACE_LINES
        );
        trace.splice(MOST_TRACE_LINES - 2..trace.len() - 2, [left_out]);
    }
    blocks.extend([
        Block::Fold(
            "The facts, with their working".into(),
            [facts(results)].into_iter().chain(idle).collect(),
        ),
        Block::Fold(
            "Rulings and house rules".into(),
            rulings::in_force(scenario, readings.as_deref()),
        ),
        Block::Fold("One trial, die by die".into(), vec![Block::Code(trace.join("\n"))]),
        reproduction(invocation, std::iter::once(scenario)),
    ]);
    Ok(blocks)
}

fn opening(Played { scenario, results, once_learned, .. }: &Played) -> Vec<Block> {
    let plan = results.plan;
    let plan = match (plan.tries, plan.successes) {
        _ if results.sheet.is_a_campaign() => {
            format!("a campaign of {}", count(results.sheet.steps.len() as f64, "steps"))
        }
        (1, _) => "one try".to_string(),
        (tries, wanted) => {
            let rest = if plan.rests { ", with rest" } else { "" };
            format!("up to {tries} tries for {}{rest}", count(wanted, "successes"))
        }
    };
    let plan = plan
        + if scenario.settings.value("plan.play").is_some_and(|play| play == "best") {
            ", under best play"
        } else {
            ""
        };
    let further = once_learned.map(headline::prices).filter(|prices| !prices.is_empty());
    let further =
        further.map(|prices| format!(" Once it is learned, each further success takes {prices}."));
    vec![
        Block::Note(
            format!("{}, {plan}. {}", scenario.rule_set().title, scenario.description)
                .trim_end()
                .to_string(),
        ),
        Block::Lead(headline::of_results(results) + &further.unwrap_or_default()),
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
    let missed = results.missed_precision().map(|MissedPrecision { asked, reached }| {
        let [asked, reached] = [asked, significant(reached, 2)].map(|margin| figures::gap(margin, Unit::Chance));
        format!("The precision asked for was not reached: sampled success is within ± {reached}, not ± {asked}. Allow more --trials.")
    });
    alternative
        .chain(missed)
        .chain(results.sheet.all_notes().cloned())
        .chain(warnings)
        .chain(gave_up)
        .chain(absences(results))
        .map(Block::Note)
        .collect()
}

/// Says of each total which of its figures the solver has left out, and why.
fn absences(results: &Results) -> impl Iterator<Item = String> {
    results.sheet.reported_metrics().into_iter().filter(|&metric| scenario_charts::is_news(results, metric)).filter_map(|metric| {
        let (noun, is) = (metric.noun(), |statistic, absence| results.absence(metric, statistic) == Some(absence));
        let unsettled = if is(Statistic::Mean, Absence::Unsettled) { "mean and the standard deviation" } else { "standard deviation" };
        if is(Statistic::Sd, Absence::Unsettled) {
            Some(format!("For {noun}, the {unsettled} cannot be given, since totals that are too rare to follow are large enough to count."))
        } else {
            is(Statistic::Median, Absence::NoHistogram).then(|| {
                format!("For {noun}, the mean and the standard deviation are exact, but a loop gives too many totals for exact percentiles.")
            })
        }
    })
}

fn method(results: &Results) -> Block {
    Block::Note(match results.trials() {
        Some(trials) => {
            let casters =
                results.measure(Measure::NeverSucceeds).trials.filter(|&casters| casters != trials);
            let casters = casters.map(|casters| {
                format!(" (until success, from {})", count(casters as f64, "casters"))
            });
            format!(
                "Sampled from {}{}, with seed {}. {MARGIN_NOTE}",
                count(trials as f64, "trials"),
                casters.unwrap_or_default(),
                results.seed
            )
        }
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
        _ if measure.is_until_success() && results.matching.is_some() => false,
        Measure::NeverSucceeds => results.measure(*measure).value() > Some(0.0),
        Measure::UntilSuccess(Metric::TRIES) => true,
        _ => measure.metric().is_none_or(|metric| scenario_charts::is_news(results, metric)),
    };
    let row = |measure: Measure| {
        let (estimate, unit) = (results.measure(measure), measure.unit());
        let [mut sampled, mut exact] =
            [figures::sampled, figures::exact].map(|said| said(&estimate, unit));
        if results.solved().is_some() && estimate.exact.is_none() {
            exact = if estimate.was_solved { figures::NEVER } else { figures::UNKNOWN }.into();
        } else if estimate.is_unknown {
            sampled = figures::UNKNOWN.into();
        }
        let mut row = vec![capitalised(&measure.in_words()), sampled, exact];
        match measure {
            Measure::Total(metric, _) if results.sheet.metric(metric).is_none() => {
                row[1..]
                    .iter_mut()
                    .filter(|cell| !cell.is_empty())
                    .for_each(|cell| *cell = NO_SUCH_RULE.to_string());
            }
            Measure::Total(metric, _) => {
                let distribution = results.best().distribution(metric);
                row.extend(statistics.iter().map(
                    |&statistic| match distribution.absence(statistic) {
                        Some(_) => figures::UNKNOWN.into(),
                        None => figures::amount(distribution.statistic(statistic), unit),
                    },
                ));
            }
            _ => {}
        }
        row
    };
    // summary.csv has the sample's statistics, which can differ from these.
    let side = if results.solved().is_some() { "exact" } else { "sampled" };
    let heads = [
        "Sampled".into(),
        "Exact".into(),
        format!("Median ({side})"),
        format!("95% are at most ({side})"),
    ];
    TextTable::new(&["Figure".to_string()], &heads)
        .block(Measure::summarised(&results.sheet).into_iter().filter(is_news).map(row))
}

/// What has been spent and suffered by the end, for each way of ending.
fn by_outcome(results: &Results) -> Vec<Block> {
    let rows = Vec::from_iter(results.by_outcome.chunk_by(|a, b| a.outcome == b.outcome));
    let Some(first) = rows.first() else {
        let is_too_varied = results.trials().is_some() && results.kept_endings().is_none();
        return Vec::from_iter(is_too_varied.then(|| {
            Block::Note(format!("There are no figures by outcome: {}.", results.why_no_endings()))
        }));
    };
    let is_spent =
        |metric| results.by_outcome.iter().any(|of| of.metric == metric && of.mean.is_something());
    let is_shown = |metric| is_spent(metric) && scenario_charts::is_news(results, metric);
    let heads = Vec::from_iter(
        first.iter().filter(|of| is_shown(of.metric)).map(|of| capitalised(of.metric.noun())),
    );
    let lines = rows.iter().map(|means| {
        let shown = means
            .iter()
            .filter(|of| is_shown(of.metric))
            .map(|of| figures::figure(&of.mean, of.metric.unit()));
        [means[0].outcome.name().to_string()].into_iter().chain(shown).collect()
    });
    let table = TextTable::new(&["By outcome".to_string()], &heads).block(lines);
    vec![table, Block::Note("The mean totals of the sampled trials that ended each way.".into())]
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
