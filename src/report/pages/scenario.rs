//! Makes one scenario's part of a `run`: its section in the terminal, and its longer one on the report's page.

use super::notes::reproduction;
use super::phrases::only_if;
use super::population::PopulationPage;
use super::{headline, rulings, scenario_charts, short_answer, steps};
use crate::analysis::run::PlayedScenario;
use crate::analysis::{Absence, Estimate, MissedPrecision, Results, idle};
use crate::engine::{Metric, Outcome, Unit};
use crate::error::Error;
use crate::report::answer::Section;
use crate::report::charts::Chart;
use crate::report::document::Block;
use crate::report::figures::{self, MARGIN_NOTE, NO_SUCH_RULE, heading};
use crate::report::table::{Style, Table};
use crate::report::{Invocation, csv_files};
use crate::scenario::{Measure, Statistic};
use crate::words::{capitalised, count, list, significant};

const MOST_TRACE_LINES: usize = 60;

pub(super) fn section(
    played @ PlayedScenario { results, .. }: &PlayedScenario,
    shows_all: bool,
) -> Section {
    let mut body = Vec::new();
    if !results.has_no_trial() {
        body.extend(steps::table(&results.sheet, &played.steps));
        if shows_all {
            body.extend([outcomes(results, false), metrics(results, false)]);
            body.extend(facts(results).into_iter().chain([method(results)]));
        } else {
            body.extend(short_answer::tables(results));
            body.push(short_answer::method(results));
        }
        body.extend(notes(played));
        let sweep = played.sweep.as_ref().map(|sweep| sweep.sentence());
        body.extend(sweep.map(|sentence| Block::Text(format!("Its saved sweep: {sentence}"))));
    }
    Section {
        heading: results.name.clone(),
        preface: preface(played),
        sentence: sentence(played),
        body,
    }
}

fn first_charts(
    played @ PlayedScenario { results, steps, .. }: &PlayedScenario,
    stem: &str,
) -> Vec<Chart> {
    let charts = steps::charts(results, steps, stem)
        .into_iter()
        .chain(scenario_charts::of_outcomes(results, stem))
        .chain(PopulationPage::of(played).and_then(|it| it.chart(stem)));
    charts.chain(scenario_charts::of_progress(results, stem)).collect()
}

pub(super) fn charts(played: &PlayedScenario, stem: &str) -> Vec<Chart> {
    if played.results.has_no_trial() {
        return Vec::new();
    }
    let (of_metrics, _) = scenario_charts::of_metrics(&played.results, stem);
    first_charts(played, stem).into_iter().chain(of_metrics).collect()
}

/// Among many scenarios, all but a section's opening folds away.
pub(super) fn on_the_page(
    played: &PlayedScenario,
    stem: &str,
    is_one_of_many: bool,
    invocation: &Invocation,
) -> Result<Block, Error> {
    let mut blocks = vec![Block::Note(preface(played)), Block::Lead(sentence(played))];
    if !played.results.has_no_trial() {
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
    played: &PlayedScenario,
    stem: &str,
    is_one_of_many: bool,
    invocation: &Invocation,
) -> Result<Vec<Block>, Error> {
    let PlayedScenario { scenario, results, .. } = played;
    let (charts, constants) = scenario_charts::of_metrics(results, stem);
    let readings = invocation.analyst.readings(scenario, results.solved().is_some())?;
    let mut blocks = notes(played);
    blocks.extend(steps::table(&results.sheet, &played.steps));
    blocks.extend([Block::Charts(first_charts(played, stem)), outcomes(results, true)]);
    blocks.extend(by_outcome(results));
    let totals = vec![
        Block::Charts(charts),
        Block::List(constants),
        metrics(results, true),
        method(results),
    ];
    blocks.push(Block::Fold("Fatigue, backlash, cost and time".into(), totals));
    if let Some(sweep) = &played.sweep {
        let name = format!("{stem}--sweep");
        let explorer =
            sweep.explorer(&name, format!("sweeps/{stem}--explorer.html"), invocation)?;
        let chart = Block::Charts(vec![sweep.chart(name)]);
        let inner = vec![Block::Text(sweep.sentence()), chart, Block::Explorer(explorer)];
        blocks.push(Block::Fold("Its saved sweep".into(), inner));
    }
    let idle = if is_one_of_many { String::new() } else { list(idle::idle_keys(scenario), "and") };
    let idle = (!idle.is_empty())
        .then(|| Block::Note(format!("Every figure would be the same without setting {idle}.")));
    let mut trace = scenario.trace(results.seed).lines;
    if trace.len() > MOST_TRACE_LINES {
        let left_out = format!(
            "  … {} more lines; augury trace tells them all …",
            trace.len() - MOST_TRACE_LINES
        );
        trace.splice(MOST_TRACE_LINES - 2..trace.len() - 2, [left_out]);
    }
    let facts = facts(results).into_iter().chain(idle).collect();
    let rulings = rulings::in_force(scenario, readings.as_deref());
    blocks.extend([
        Block::Fold("The facts, with their working".into(), facts),
        Block::Fold("Rulings and house rules".into(), rulings),
        Block::Fold("One trial, die by die".into(), vec![Block::Code(trace.join("\n"))]),
        reproduction(invocation, &[scenario]),
    ]);
    Ok(blocks)
}

/// Names the system and the plan, and gives the author's description.
fn preface(PlayedScenario { scenario, results, .. }: &PlayedScenario) -> String {
    let plan = results.plan;
    let plan = match (plan.tries, plan.successes) {
        _ if results.sheet.is_a_campaign() => {
            let members = scenario.campaign.party.len();
            let party = only_if(members > 1, format!(" for a party of {members}"));
            format!(
                "a campaign of {}{party}",
                count(results.sheet.checkpoints.len() as f64, "steps")
            )
        }
        (1, _) => "one try".to_string(),
        (tries, wanted) => {
            let rest = if plan.rests { ", with rest" } else { "" };
            format!("up to {tries} tries for {}{rest}", count(wanted, "successes"))
        }
    };
    let is_best = scenario.settings.value("plan.play").is_some_and(|play| play == "best");
    let (system, play) =
        (&scenario.rule_set().title, if is_best { ", under best play" } else { "" });
    format!("{system}, {plan}{play}. {}", scenario.description).trim_end().to_string()
}

fn sentence(played @ PlayedScenario { results, once_learned, .. }: &PlayedScenario) -> String {
    let further = once_learned.as_ref().map(headline::prices).filter(|prices| !prices.is_empty());
    let further =
        further.map(|prices| format!(" Once it is learned, each further success takes {prices}."));
    let spread = PopulationPage::of(played).map(|it| format!(" {}", it.sentence()));
    headline::of_results(results) + &further.unwrap_or_default() + &spread.unwrap_or_default()
}

fn notes(played @ PlayedScenario { results, alternative, .. }: &PlayedScenario) -> Vec<Block> {
    let alternative = alternative.iter().map(|(other, success)| {
        let success = figures::figure(success, Unit::Chance);
        format!("{} With {} = {}, success is {success}.", other.why, other.key, other.value)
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
        .chain(PopulationPage::of(played).iter().flat_map(PopulationPage::notes))
        .collect()
}

/// Says of each total which of its figures the solver has left out, and why.
fn absences(results: &Results) -> impl Iterator<Item = String> {
    results.sheet.reported_metrics().into_iter().filter(|metric| scenario_charts::is_worth_reporting(results, metric)).filter_map(|metric| {
        let (noun, is) = (metric.noun(), |statistic, absence| results.absence(metric, statistic) == Some(absence));
        let unsettled = if is(Statistic::Mean, Absence::Unsettled) { "mean and the standard deviation" } else { "standard deviation" };
        if is(Statistic::Sd, Absence::Unsettled) {
            Some(format!("For {noun}, the {unsettled} cannot be given, since totals that are too rare to follow are large enough to count."))
        } else {
            is(Statistic::Median, Absence::NoHistogram).then(|| {
                format!("For {noun}, the mean and the standard deviation are exact, but there are too many totals for exact percentiles.")
            })
        }
    })
}

fn method(results: &Results) -> Block {
    Block::Note(match results.trials() {
        Some(trials) => {
            let casters = results
                .measure(&Measure::NeverSucceeds)
                .trials
                .filter(|&casters| casters != trials);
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
    let can_win = results.measure(&Measure::Success).value() > Some(0.0);
    let misleads = |outcome: &Outcome| {
        can_win
            && outcome.name() == "success"
            && results.measure(&Measure::outcome(outcome)).value() == Some(0.0)
    };
    let rows = results.listed_outcomes().into_iter().filter(|outcome| !misleads(outcome));
    csv_files::outcome_table(rows.map(|outcome| (results, outcome)))
        .show_text(
            "Meaning",
            move |(_, outcome)| if with_meanings { outcome.meaning() } else { "" },
        )
        .block()
}

fn metrics(results: &Results, with_percentiles: bool) -> Block {
    let is_worth_reporting = |measure: &Measure| match measure {
        _ if measure.is_until_success() && results.matching.is_some() => false,
        Measure::NeverSucceeds => results.measure(measure).value() > Some(0.0),
        Measure::UntilSuccess(metric) if metric == Metric::TRIES => true,
        _ => measure
            .metric()
            .is_none_or(|metric| scenario_charts::is_worth_reporting(results, metric)),
    };
    let lacks = |measure: &Measure| matches!(measure, Measure::Total(metric, _) if results.sheet.metric(metric).is_none());
    let sampled_and_exact = |measure: &Measure| {
        let (estimate, unit) = (results.measure(measure), measure.unit());
        let [mut sampled, mut exact] =
            [figures::sampled, figures::exact].map(|said| said(&estimate, unit));
        if results.solved().is_some() && estimate.exact.is_none() {
            exact = match estimate.was_solved {
                true => figures::figure(&Estimate { sampled: None, ..estimate }, unit),
                false => figures::UNKNOWN.into(),
            };
        } else if estimate.is_unknown || estimate.is_undefined {
            sampled = figures::figure(&estimate, unit);
        }
        [sampled, exact]
            .map(|cell| if lacks(measure) && !cell.is_empty() { NO_SUCH_RULE.into() } else { cell })
    };
    let percentile = |measure: &Measure, statistic| {
        let Measure::Total(metric, _) = measure else { return None };
        let totals =
            (with_percentiles && !lacks(measure)).then(|| results.best().distribution(metric))?;
        Some(match totals.absence(statistic) {
            Some(_) => figures::UNKNOWN.into(),
            None => figures::amount(totals.statistic(statistic), measure.unit()),
        })
    };
    // summary.csv has the sample's statistics, which can differ from these.
    let side = if results.solved().is_some() { "exact" } else { "sampled" };
    let measures = Measure::summarised(&results.sheet);
    let measures = measures.iter().filter(|measure| is_worth_reporting(measure));
    let rows = Vec::from_iter(measures.map(|measure| (measure, sampled_and_exact(measure))));
    Table::of(&rows)
        .show_text("Figure", |row| heading(row.0))
        .show_figure("Sampled", |(_, [sampled, _])| sampled.clone())
        .show_figure("Exact", |(_, [_, exact])| exact.clone())
        .show_figure(format!("Median ({side})"), |row| percentile(row.0, Statistic::Median))
        .show_figure(format!("95% are at most ({side})"), |row| percentile(row.0, Statistic::P95))
        .block()
}

/// Shows what has been spent and suffered by the end, for each way of ending.
fn by_outcome(results: &Results) -> Vec<Block> {
    let rows = Vec::from_iter(results.by_outcome.chunk_by(|a, b| a.outcome == b.outcome));
    let Some(first) = rows.first() else {
        let is_too_varied = results.trials().is_some() && results.kept_endings().is_none();
        return Vec::from_iter(is_too_varied.then(|| {
            Block::Note(format!("There are no figures by outcome: {}.", results.why_no_endings()))
        }));
    };
    let is_spent = |metric: &Metric| {
        results.by_outcome.iter().any(|of| of.metric == *metric && of.mean.is_nonzero())
    };
    let is_shown =
        |metric| is_spent(metric) && scenario_charts::is_worth_reporting(results, metric);
    let shown =
        first.iter().map(|of| &of.metric).enumerate().filter(|&(_, metric)| is_shown(metric));
    let table = Table::of(&rows)
        .show_text("By outcome", |means| means[0].outcome.name())
        .each(shown, |table, (at, metric)| {
            let style = Style::new(capitalised(metric.noun()), metric.unit());
            table.show_estimate(style, move |means| Some(means[at].mean))
        })
        .block();
    vec![table, Block::Note("The mean totals of the sampled trials that ended each way.".into())]
}

fn facts(results: &Results) -> Option<Block> {
    let facts = Some(results.sheet.facts()).filter(|facts| !facts.is_empty())?;
    let table = Table::of(facts).show_text("Fact", |fact| fact.name());
    Some(table.show_text("Value", |fact| fact.value()).block())
}
