//! Judges whether a scenario certainly breaks a demand of its `[expect]` table.

use crate::analysis::Results;
use crate::analysis::distribution::share;
use crate::analysis::intervals::{Interval, SURE_MARGINS, SureBounds};
use crate::engine::Metric;
use crate::scenario::{Demand, Measure, Statistic};

pub(super) enum Judgement {
    Stands,
    Broken,
    BeyondSampling,
}

pub(super) fn judge(sure: SureBounds, results: &Results, demand: &Demand) -> Judgement {
    let estimate = results.measure(&demand.measure);
    let is_derived = matches!(demand.measure, Measure::Own(_) | Measure::Fact(_));
    if is_derived && estimate.value().is_none() && !estimate.is_unknown {
        return Judgement::Broken;
    }
    let bounds = match estimate.exact {
        Some(exact) => Some((exact, exact)),
        None if estimate.is_unbounded
            && matches!(demand.measure, Measure::Total(_, Statistic::Min)) =>
        {
            Some((f64::NEG_INFINITY, f64::NEG_INFINITY))
        }
        // A figure for each success is without end where nothing succeeds.
        None if estimate.was_solved => Some((f64::INFINITY, f64::INFINITY)),
        None if estimate.is_unknown => None,
        None if is_derived => estimate.sampled.zip(estimate.interval).map(|(value, _)| {
            (value - SURE_MARGINS * estimate.margin(), value + SURE_MARGINS * estimate.margin())
        }),
        None => bounds(sure, results, &demand.measure),
    };
    match bounds {
        Some((low, high)) if !demand.allows(low, high) => Judgement::Broken,
        Some(_) if estimate.was_solved => Judgement::Stands,
        Some((low, high))
            if (high.is_finite() || demand.min.is_none())
                && (low.is_finite() || demand.max.is_none()) =>
        {
            Judgement::Stands
        }
        _ => Judgement::BeyondSampling,
    }
}

/// Says where a sampled figure certainly lies.
fn bounds(sure: SureBounds, results: &Results, measure: &Measure) -> Option<Interval> {
    if measure.is_until_success() {
        let estimate = results.measure(measure);
        let (share, casters) =
            estimate.sampled.zip(estimate.trials).filter(|_| *measure == Measure::NeverSucceeds)?;
        return Some(sure.chance(share, casters as f64));
    }
    let sample = results.sampled()?.distribution_for(measure);
    // A total that can fall has no limit below that is known beforehand.
    let is_signed = measure.metric().is_some_and(|metric| results.sheet.signed.contains(metric));
    let least = if is_signed { f64::NEG_INFINITY } else { 0.0 };
    let (mean, sd, trials) = (sample.mean(), sample.variance().sqrt(), sample.weight);
    // A sample may have missed a rare, dear value, so the bound above needs a range known beforehand.
    let within = |metric, bound: &dyn Fn(SureBounds, f64) -> Interval| {
        if is_signed {
            return (least, f64::INFINITY);
        }
        let (low, _) = bound(sure.for_any_cap(), 2.0 * sample.max());
        (low, results.most(metric).map_or(f64::INFINITY, |most| bound(sure, most).1))
    };
    Some(match measure {
        Measure::Total(metric, Statistic::Mean) => {
            within(metric, &|sure, range| sure.mean(mean, sd, range, trials))
        }
        Measure::Total(metric, Statistic::Sd) => {
            within(metric, &|sure, range| sure.sd(sd, range, trials))
        }
        Measure::Total(_, Statistic::Min) => (least, sample.min()),
        Measure::Total(metric, statistic) => match share(*statistic) {
            Some(share) => sure.quantile(&sample, share),
            None => (sample.max(), results.most(metric).unwrap_or(f64::INFINITY)),
        },
        Measure::PerSuccess(metric) => {
            let (least, most) = bounds(sure, results, &Measure::mean(metric))?;
            let (fewest, most_successes) =
                bounds(sure, results, &Measure::mean(Metric::SUCCESSES))?;
            (least / most_successes.min(results.plan.successes.into()), most / fewest.max(0.0))
        }
        _ => sure.chance(mean, trials),
    })
    .map(|(low, high)| (low.max(least), if high.is_nan() { f64::INFINITY } else { high }))
}
