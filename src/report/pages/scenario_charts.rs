//! Draws one scenario's charts, each titled with what it shows.

use crate::analysis::{Estimate, Results, ResultsSide};
use crate::engine::{Metric, Unit};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, histogram, palette};
use crate::report::csv_files;
use crate::report::figures::{self, NO_SUCH_RULE, percent};
use crate::report::table::Table;
use crate::scenario::Measure;
use crate::words::{capitalised, count, list, with_unit};

fn basis(results: &Results, side: ResultsSide) -> String {
    let Some(trials) = results.trials().filter(|_| !side.is_exact()) else { return "exact".into() };
    let only = results.matching.as_ref().map(|matching| {
        format!(
            ", only those with {}",
            list(matching.filters.iter().map(figures::condition), "and")
        )
    });
    format!("sampled from {}{}", count(trials as f64, "trials"), only.unwrap_or_default())
}

/// Says whether a metric says anything that success and the cost do not.
pub(super) fn is_worth_reporting(results: &Results, metric: &Metric) -> bool {
    match metric {
        _ if metric == Metric::SUCCESSES => results.plan.successes > 1,
        _ if metric == Metric::TRIES => results.plan.tries > 1,
        _ if metric == Metric::SILVER => {
            results.sheet.metric(Metric::COST).is_none_or(|cost| cost.unit() != metric.unit())
        }
        _ => true,
    }
}

/// There is no chart if only one outcome can happen.
pub(super) fn of_outcomes(results: &Results, stem: &str) -> Option<Chart> {
    let bars = results.listed_outcomes().into_iter().filter_map(|outcome| {
        let chance = results.measure(&Measure::outcome(outcome));
        let (label, colour) = (outcome.name().into(), palette::of_outcome(outcome));
        (chance.value() > Some(0.0)).then_some(Bar { label, figure: Ok(chance), colour })
    });
    let bars = Vec::from_iter(bars);
    let among = if results.matching.is_some() { " among the trials picked out" } else { "" };
    let title = figures::odds(&results.measure(&Measure::Success)) + among;
    let shows = format!("how trials end, {}", basis(results, results.best()));
    let data = csv_files::outcomes(&[results]);
    let caption = Caption::new(format!("{stem}--outcomes"), title, &results.name, &shows, data);
    (bars.len() > 1).then(|| bars::chart(caption, &bars, Unit::Chance))
}

/// The chart of progress has a point for each step of the clock, and so no more than this.
const MOST_STEPS_CHARTED: f64 = 100_000.0;

/// Draws the chance of being done by each try; or in a single try, by each page, roll or check.
pub(super) fn of_progress(results: &Results, stem: &str) -> Option<Chart> {
    let clock =
        if results.plan.tries > 1 { Metric::TRIES } else { results.sheet.clock.as_ref()? };
    let side = results.with_a_histogram(clock)?;
    let [lost, won] = side.lost_and_won(clock);
    if won.points.len() < 2
        || results.sheet.is_a_campaign()
        || won.min() < 0.0
        || won.max() > MOST_STEPS_CHARTED
    {
        return None;
    }
    let first = u32::from(won.min() > 0.0);
    let mut so_far = 0.0;
    let done_by = |step: u32| {
        so_far += won.weight_of(step.into());
        (f64::from(step), (so_far / (lost.weight + won.weight)).min(1.0))
    };
    let rows: Vec<(f64, f64)> = (first..=won.max() as u32).map(done_by).collect();

    let step = with_unit("1", clock.unit().name()).split_off(2);
    let success = figures::briefly(&results.measure(&Measure::Success), Unit::Chance);
    let title = match won.quantile(0.5) {
        half if half < won.max() => format!(
            "{} have succeeded by {step} {half}, and {success} in the end",
            percent(rows[half as usize - first as usize].1, 1)
        ),
        last => format!("Most successes come only at {step} {last}"),
    };
    let data = Table::of(&rows)
        .number(clock.name(), |&(step, _)| step)
        .number("done_by_then", |&(_, done)| done)
        .data();
    let shows = format!("the chance of being done by each {step}, {}", basis(results, side));
    let plot = Plot {
        across: (capitalised(&step), None),
        up: ("Succeeded by then".into(), Some(Unit::Chance.into())),
        series: vec![Series::curve(
            "",
            palette::SUCCESS,
            rows.iter().map(|&(step, done)| (step, Some(done))),
        )],
        ..Plot::default()
    };
    Some(plot.chart(Caption::new(format!("{stem}--done-by"), title, &results.name, &shows, data)))
}

/// Gives a chart for each metric that varies, and a sentence for each that does not.
pub(super) fn of_metrics(results: &Results, stem: &str) -> (Vec<Chart>, Vec<String>) {
    let (mut charts, mut constants) = (Vec::new(), Vec::new());
    for metric in results
        .sheet
        .reported_metrics()
        .into_iter()
        .filter(|metric| is_worth_reporting(results, metric))
    {
        let Some(side) = results.with_a_histogram(metric) else { continue };
        let (unit, distribution) = (metric.unit(), side.distribution(metric));
        let noun = capitalised(metric.noun());
        let amount = |value| figures::amount(value, unit);
        if results.sheet.metric(metric).is_none() {
            constants.push(format!("{noun}: {NO_SUCH_RULE} in this system."));
        } else if distribution.is_constant() {
            let always = if side.is_exact() { "always" } else { "in every trial played," };
            constants.push(format!("{noun}: {always} {}.", amount(distribution.min())));
        } else {
            let mean: Estimate = results.measure(&Measure::mean(metric));
            let none = distribution.weight_of(0.0) / distribution.weight;
            let title = match none {
                0.5.. => format!(
                    "{noun}: none in {} of trials, and {} on average",
                    percent(none.min(1f64.next_down()), 1),
                    figures::briefly(&mean, unit)
                ),
                _ => format!(
                    "{noun}: {} on average, and at most {} in 95% of trials",
                    figures::briefly(&mean, unit),
                    amount(distribution.quantile(0.95))
                ),
            };
            let data = csv_files::distributions_of(&[(results, Measure::mean(metric))]);
            let name = format!("{stem}--{}", metric.name());
            let shows = format!("the total for one trial, {}", basis(results, side));
            let caption = Caption::new(name, title, &results.name, &shows, data);
            let colour = palette::of_measure(&Measure::mean(metric));
            charts.push(histogram::chart(caption, &distribution, &noun, unit, colour));
        }
    }
    (charts, constants)
}
