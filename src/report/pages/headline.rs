//! Words the sentence that a scenario's answer opens with.

use crate::analysis::{Estimate, Results};
use crate::engine::{Metric, Outcome, Sheet, Unit};
use crate::report::figures;
use crate::scenario::Measure;
use crate::words::{count, list};

/// The sentence does not mention a smaller share of casters who never succeed.
pub(super) const FEW_CASTERS: f64 = 5e-4;

/// Words a price and a time, as in `100 sp and 1 h 40 min`, without what is free.
pub(super) fn prices(prices: &[(Measure, Estimate); 2]) -> String {
    let paid = prices.iter().filter(|(_, price)| price.is_nonzero());
    list(paid.map(|(measure, price)| figures::briefly(price, measure.unit())), "and")
}

/// Words the odds and costs, as in `Works 3 times in 5 (60.0%); expect 100 sp and 1 h 40 min for each success.`
pub(super) fn sentence(sheet: &Sheet, figure: impl Fn(&Measure) -> Estimate) -> String {
    let odds = figures::odds(&figure(&Measure::Success));
    let tolls = [sheet.price(), Metric::MINUTES];
    let spent_in =
        |of: fn(&Metric) -> Measure| prices(&tolls.map(|metric| (of(metric), figure(&of(metric)))));
    if sheet.is_a_campaign() {
        let chance = figures::briefly(&figure(&Measure::Success), Unit::Chance);
        let won = figures::briefly(&figure(&Measure::mean(Metric::STEPS_WON)), Unit::Of(""));
        let spent = spent_in(Measure::mean);
        let spent = if spent.is_empty() { spent } else { format!(", for {spent}") };
        return format!(
            "On average it wins {won} of {}{spent}. The chance of winning every step is {chance}.",
            count(sheet.checkpoints.len() as f64, "steps")
        );
    }
    let [until_success, per_success] = [Measure::until_success, Measure::per_success].map(spent_in);
    let keeps_trying =
        tolls.iter().any(|metric| Measure::headline(metric, &figure).is_until_success());
    let never = figure(&Measure::NeverSucceeds);
    let stopping = never.value().filter(|share| (FEW_CASTERS..1.0).contains(share)).map(|_| {
        let share = figures::briefly(&never, Unit::Chance);
        format!(" With only the means given here, {share} of casters never succeed.")
    });

    let lead = if figure(&Measure::Success).value() == Some(0.0) && !until_success.is_empty() {
        format!(
            "{odds}; a caster who goes on past this plan and purse can expect {until_success} until the first success."
        )
    } else if (keeps_trying || stopping.is_some()) && !until_success.is_empty() {
        format!("{odds}; expect {until_success} until the first success.")
    } else if per_success.is_empty() {
        format!("{odds}.")
    } else if sheet.outcomes.contains(Outcome::FELL_SHORT) {
        format!("{odds}; expect {per_success} for each try that works.")
    } else {
        format!("{odds}; expect {per_success} for each success.")
    };
    lead + &stopping.unwrap_or_default()
}

/// Gives the sentence of a scenario in a run.
pub(super) fn of_results(results: &Results) -> String {
    if let Some(matching) = &results.matching {
        let conditions = list(matching.filters.iter().map(figures::condition), "and");
        return match results.has_no_trial() {
            true => format!(
                "A trial with {conditions} {} {}.",
                if matching.share.was_solved { "is" } else { "was" },
                figures::figure(&matching.share, Unit::Chance)
            ),
            false => format!(
                "Trials with {conditions}: {}. Every other figure here describes only those.",
                figures::figure(&matching.share, Unit::Chance)
            ),
        };
    }
    let cut_short = results.measure(&Measure::CutShort);
    let why =
        (cut_short.value() >= Some(FEW_CASTERS) && !results.sheet.is_a_campaign()).then(|| {
            let share = if cut_short.value() == Some(1.0) {
                "every trial".into()
            } else {
                figures::briefly(&cut_short, Unit::Chance) + " of trials"
            };
            format!(" In {share} the caster {} with tries left.", results.why_cut_short())
        });
    sentence(&results.sheet, |measure| results.measure(measure)) + &why.unwrap_or_default()
}
