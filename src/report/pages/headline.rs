//! The sentence that a scenario opens with.

use crate::analysis::Estimate;
use crate::engine::{Metric, Outcome, Sheet, Unit};
use crate::report::figures;
use crate::scenario::Measure;
use crate::words::list;

/// `Works 3 times in 5 (60.0%); expect 100 sp and 1 h 40 min for each success.`
pub(in crate::report) fn sentence(sheet: &Sheet, figure: impl Fn(Measure) -> Estimate) -> String {
    let odds = figures::odds(&figure(Measure::Success));
    let tolls = [sheet.price(), Metric::MINUTES];
    let prices = |measure: fn(Metric) -> Measure| {
        let prices = tolls.map(|metric| (figure(measure(metric)), metric.unit()));
        let paid = prices.iter().filter(|(price, _)| price.value() > Some(0.0));
        list(paid.map(|(price, unit)| figures::briefly(price, *unit)), "and")
    };
    let never = figure(Measure::NeverSucceeds);
    let some_never_succeed = never.value().is_some_and(|share| 0.0 < share && share < 1.0);
    let keeps_trying = |&metric: &Metric| Measure::leading(metric, &figure).is_until_success();
    let until_success = prices(Measure::UntilSuccess);
    let per_success = prices(Measure::PerSuccess);

    if some_never_succeed {
        let never = figures::briefly(&never, Unit::Chance);
        let spend = if until_success.is_empty() {
            String::new()
        } else {
            format!("; with them, the average caster spends {until_success}")
        };
        format!("{odds}. Of casters who keep trying, {never} have to stop with no success{spend}.")
    } else if tolls.iter().any(keeps_trying) && !until_success.is_empty() {
        format!(
            "{odds}; a caster who keeps trying can expect {until_success} until the first success."
        )
    } else if per_success.is_empty() {
        format!("{odds}.")
    } else {
        let wants_several = sheet.outcomes.contains(&Outcome::FELL_SHORT);
        let each = if wants_several { "try that works" } else { "success" };
        format!("{odds}; expect {per_success} for each {each}.")
    }
}
