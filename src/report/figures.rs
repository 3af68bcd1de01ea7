//! Puts figures into words, the same in every format. Digits follow precision, and neither 0% nor 100% is shown
//! for anything short of it.

use crate::analysis::{Difference, Estimate};
use crate::engine::{Unit, common_factor};
use crate::scenario::{Condition, Demand, Measure, Sign, TrialFilter};
use crate::words::{
    capitalised, count, duration, fixed, printable, significant, trimmed, vast, with_unit,
};

pub(super) const NO_SUCH_RULE: &str = "no such rule";
pub(super) const NOT_ALLOWED: &str = "not allowed";
pub(super) const UNKNOWN: &str = "not found";
pub(super) const UNDEFINED: &str = "no value";
pub(super) const NEVER: &str = "never";
pub(super) const MARGIN_NOTE: &str = "Each ±, or range in brackets, is a 95% confidence interval.";

/// Gives the decimal place of a number's first digit: 2 for 0.03, and −1 for 30.
fn first_place(number: f64) -> i32 {
    -(number.log10() + 1e-9).floor() as i32
}

fn at_place(value: f64, place: i32) -> String {
    let step = 10f64.powi(-place.min(0));
    fixed(
        if place < 0 { (value / step).round() * step } else { value },
        place.clamp(0, 12) as usize,
    )
}

/// Words a chance, with more than so many decimals only if it would round to 0% or 100%.
pub(super) fn percent(chance: f64, decimals: i32) -> String {
    let to_the_end = 100.0 * chance.min(1.0 - chance);
    match to_the_end {
        ..=0.0 => format!("{}%", if chance > 0.5 { 100 } else { 0 }),
        ..0.0001 if chance > 0.5 => ">99.9999%".to_string(),
        ..0.0001 => one_in(chance),
        ..1.0 if chance < 0.5 => {
            at_place(
                100.0 * chance,
                decimals.max(first_place(to_the_end) + i32::from(decimals == 1)),
            ) + "%"
        }
        _ => at_place(100.0 * chance, decimals.max(first_place(to_the_end))) + "%",
    }
}

fn one_in(chance: f64) -> String {
    match significant(1.0 / chance, 2) {
        odds @ ..1e6 => format!("1 in {}", fixed(odds, 0)),
        odds @ ..1e9 => format!("1 in {} million", trimmed(odds / 1e6, 1)),
        odds @ ..1e12 => format!("1 in {} billion", trimmed(odds / 1e9, 1)),
        _ => "under 1 in a trillion".to_string(),
    }
}

/// Words an amount with three digits, or with every digit of its whole part.
pub(super) fn amount(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Chance => percent(value, 1),
        Unit::Minutes => duration(value),
        Unit::Of(name) => with_unit(&bare(value), name),
    }
}

pub(super) fn bare(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_string(),
        ..1e-6 if value < 0.0 => "just under 0".to_string(),
        ..1e-6 => "under 0.000001".to_string(),
        size @ 1e15.. => if value < 0.0 { "−" } else { "" }.to_string() + &vast(size),
        size => trimmed(value, (first_place(size) + 2).max(0) as usize),
    }
}

fn sampled_margin(estimate: &Estimate) -> f64 {
    Estimate { exact: None, ..*estimate }.margin()
}

/// Words the solver's figure, or nothing if it has none.
pub(super) fn exact(estimate: &Estimate, unit: Unit) -> String {
    // Beside a sample, it has at least the sample's digits.
    let margin = sampled_margin(estimate);
    let place = |scale: f64| if margin > 0.0 { first_place(margin * scale) } else { 0 };
    match (estimate.exact, unit) {
        (None, _) => String::new(),
        (Some(0.0), Unit::Chance) if estimate.open_ended => one_in(0.0),
        (Some(0.0), Unit::Chance) => "impossible".to_string(),
        (Some(chance), Unit::Chance) => percent(chance, place(100.0).max(1)),
        (Some(value), Unit::Of(name))
            if value != 0.0 && place(1.0) > (first_place(value.abs()) + 2).max(0) =>
        {
            with_unit(&at_place(value, place(1.0)), name)
        }
        (Some(value), _) => amount(value, unit),
    }
}

/// Words the sampler's figure, or nothing if it did not run.
fn sample(estimate: &Estimate, unit: Unit, with_margin: bool) -> String {
    let Some(trials) = estimate
        .trials
        .map(|trials| count(trials as f64, "trials"))
        .or(estimate.sampled.map(|_| String::new()))
    else {
        return String::new();
    };
    let Some(value) = estimate.sampled else {
        return if estimate.is_undefined {
            UNDEFINED.to_string()
        } else if estimate.exact.is_some() {
            format!("no success in {trials}")
        } else {
            NEVER.to_string()
        };
    };
    let margin = sampled_margin(estimate);
    let and = |margin: String| if with_margin { format!(" ± {margin}") } else { String::new() };
    match unit {
        // Where the solver knows that nothing else can happen, the sample has nothing to add.
        Unit::Chance
            if estimate.exact == Some(value)
                && value.fract() == 0.0
                && !(estimate.open_ended && value == 0.0) =>
        {
            exact(estimate, unit)
        }
        Unit::Chance if value == 0.0 => format!("not seen in {trials}"),
        Unit::Chance if value == 1.0 => format!("all of {trials}"),
        _ if estimate.interval.is_none() => format!("about {}", amount(value, unit)),
        _ if margin == 0.0 => amount(value, unit),
        Unit::Chance => {
            let place = first_place(100.0 * margin).max(0);
            match estimate.interval.filter(|_| with_margin && margin > value.min(1.0 - value)) {
                // So near an end, a ± would reach past it.
                Some((low, high)) => format!(
                    "{} ({} to {})",
                    percent(value, place),
                    percent(low, place),
                    percent(high, place)
                ),
                None => percent(value, place) + &and(at_place(100.0 * margin, place) + "%"),
            }
        }
        Unit::Minutes => {
            let step =
                if margin < 1.0 { 10f64.powi(-first_place(margin * 60.0)) / 60.0 } else { 1.0 };
            let coarse =
                if margin < 60.0 { step } else { 60.0 * 10f64.powi(-first_place(margin / 60.0)) };
            let rounded = |minutes: f64| duration((minutes / coarse).round().max(1.0) * coarse);
            // The margin is no finer than the last unit that the time shows.
            let shown = [(6000.0, 60.0), (60.0, 1.0), (1.0, 1.0 / 60.0)]
                .iter()
                .find(|size| value >= size.0)
                .map_or(0.1 / 60.0, |size| size.1);
            rounded(value) + &and(rounded(margin.max(shown)))
        }
        Unit::Of(name) => {
            let place = first_place(margin).max(first_place(value.abs().max(margin)));
            with_unit(&(at_place(value, place) + &and(at_place(margin, place))), name)
        }
    }
}

pub(super) fn sampled(estimate: &Estimate, unit: Unit) -> String {
    sample(estimate, unit, true)
}

fn best(estimate: &Estimate, unit: Unit, with_margin: bool) -> String {
    match estimate.value() {
        None if estimate.has_no_such_rule => NO_SUCH_RULE.to_string(),
        None if estimate.is_unbounded => "no limit".to_string(),
        None if estimate.is_left_out => "not worked out".to_string(),
        None if estimate.is_undefined => UNDEFINED.to_string(),
        None if estimate.is_unknown => UNKNOWN.to_string(),
        None => NEVER.to_string(),
        Some(_) if estimate.exact.is_some() => {
            exact(&Estimate { sampled: None, ..*estimate }, unit)
        }
        Some(_) => sample(estimate, unit, with_margin),
    }
}

/// Words the exact figure, or else the sampled one with its margin.
pub(super) fn figure(estimate: &Estimate, unit: Unit) -> String {
    best(estimate, unit, true)
}

/// Words a [`figure`] without its margin, where there is no room for one.
pub(super) fn briefly(estimate: &Estimate, unit: Unit) -> String {
    best(estimate, unit, false)
}

/// Words a figure [`briefly`] after "from" or "to", where only a number will do.
pub(super) fn in_a_range(estimate: &Estimate, unit: Unit) -> String {
    match (unit, estimate.exact, estimate.sampled.zip(estimate.trials)) {
        (Unit::Chance, Some(0.0), _) if !estimate.open_ended => "0%".to_string(),
        (Unit::Chance, None, Some((0.0, trials))) => {
            format!("none in {}", count(trials as f64, "trials"))
        }
        _ => briefly(estimate, unit),
    }
}

/// Words an estimate inside a sentence: as a plain number, with its margin if it has one.
pub(super) fn in_a_sentence(estimate: &Estimate, unit: Unit) -> String {
    if estimate.margin() > 0.0 { figure(estimate, unit) } else { in_a_range(estimate, unit) }
}

/// Names a measure at the head of a column, an axis or a sentence.
pub(super) fn heading(measure: &Measure) -> String {
    capitalised(&measure.in_words())
}

/// Words a difference without its sign. Chances differ by points.
pub(super) fn gap(size: f64, unit: Unit) -> String {
    match unit {
        Unit::Chance if 0.0 < size && size < 1e-7 => "under 0.00001 points".to_string(),
        Unit::Chance => with_unit(
            &if size >= 0.01 {
                trimmed(100.0 * size, 1)
            } else {
                bare(significant(100.0 * size, 2))
            },
            "points",
        ),
        _ => amount(size, unit),
    }
}

pub(super) fn signed(amount: f64, unit: Unit) -> String {
    let size = gap(amount.abs(), unit);
    match amount {
        0.0 => "0".to_string(),
        _ if size.starts_with("under") => {
            format!("{} {size}", if amount < 0.0 { "down" } else { "up" })
        }
        _ => format!("{}{size}", if amount < 0.0 { '−' } else { '+' }),
    }
}

pub(super) fn difference(difference: Difference, unit: Unit) -> String {
    let Difference { amount, margin } = difference;
    if margin == 0.0 {
        return signed(amount, unit);
    }
    if amount == 0.0 {
        return format!("0 ± {} (within the noise)", gap(significant(margin, 1), unit));
    }
    let digits = (first_place(margin) - first_place(amount.abs()) + 1).clamp(2, 12) as usize;
    let noise = if difference.is_noise() { " (within the noise)" } else { "" };
    format!(
        "{} ± {}{noise}",
        signed(significant(amount, digits), unit),
        gap(significant(margin, 1), unit)
    )
}

/// Words a demand, as in `success from 60% to 70%`.
pub(super) fn demand(demand: &Demand) -> String {
    let bound = |value: f64| as_typed(significant(value, 8), demand.measure.unit());
    let bounds = match (demand.min.map(bound), demand.max.map(bound)) {
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (Some(min), None) if demand.is_strict => format!("above {min}"),
        (None, Some(max)) if demand.is_strict => format!("below {max}"),
        (Some(min), None) => format!("of at least {min}"),
        (None, max) => format!("of at most {}", max.unwrap_or_default()),
    };
    format!("{} {bounds}", demand.measure.in_words())
}

/// Words a condition on one trial, as in `fatigue of at most 1 level`.
pub(super) fn condition(filter: &TrialFilter) -> String {
    let &Condition { ref measure, sign, amount } = match filter {
        TrialFilter::Plain(condition) => condition,
        TrialFilter::Formula(bound) => return format!("“{}”", printable(&bound.formula.text)),
    };
    let with = if sign.holds(1.0, amount) { "" } else { "no " };
    match (measure, measure.metric()) {
        (_, Some(metric)) => {
            let of =
                if matches!(sign, Sign::Equal | Sign::AtLeast | Sign::AtMost) { "of " } else { "" };
            format!("{} {of}{}{}", metric.noun(), sign.in_words(), as_typed(amount, metric.unit()))
        }
        _ if sign.holds(1.0, amount) == sign.holds(0.0, amount) => {
            format!("{measure} {}{amount}", sign.in_words())
        }
        (Measure::Outcome(outcome), _) => format!("{with}outcome “{}”", outcome.name()),
        _ => format!("{with}{measure}"),
    }
}

/// Words a target, as in `70%` or `at least 70%`.
pub(super) fn target(target: &Condition) -> String {
    format!("{}{}", target.sign.in_words(), as_typed(target.amount, target.measure.unit()))
}

/// Words a figure that the user gave, with all its digits.
pub(super) fn as_typed(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Chance => trimmed(100.0 * value, 6) + "%",
        Unit::Minutes => duration(value),
        Unit::Of(name) => count(value, name),
    }
}

/// Words a chance of success, as in `Works 3 times in 5 (60.0%)`.
pub(super) fn odds(success: &Estimate) -> String {
    let (chance, figure) = (success.value().unwrap_or_default(), figure(success, Unit::Chance));
    let times =
        |times: f64| if times == 1.0 { "once".to_string() } else { format!("{times} times") };
    let about = |near: f64, truth: f64| {
        if success.exact.is_some() && (near - truth).abs() < 1e-9 * truth { "" } else { "about " }
    };
    let rarely = |rare: f64| {
        format!(
            "{}once in {}",
            about(significant(1.0 / rare, 2).round(), 1.0 / rare),
            fixed(significant(1.0 / rare, 2), 0)
        )
    };
    match chance {
        0.0 if success.exact.is_some() && !success.open_ended => "Cannot succeed".to_string(),
        1.0 if success.exact.is_some() => "Always works".to_string(),
        0.0 if success.exact.is_none() => format!("Success was {figure}"),
        1.0 => format!("Worked in {figure}"),
        ..1e-6 => format!("Almost never works ({figure})"),
        ..0.19 => format!("Works {} ({figure})", rarely(chance)),
        0.999_999.. => format!("Almost always works ({figure})"),
        0.91.. => format!("Fails {} ({figure} success)", rarely(1.0 - chance)),
        _ => {
            let miss = |out_of: f64| ((chance * out_of).round() / out_of - chance).abs();
            let exactly =
                [2.0, 3.0, 4.0, 5.0, 10.0, 20.0].into_iter().find(|&out_of| miss(out_of) < 1e-9);
            let out_of = exactly
                .or([2.0, 3.0, 4.0, 5.0, 10.0, 6.0, 7.0, 8.0, 9.0]
                    .into_iter()
                    .find(|&out_of| miss(out_of) < 0.02))
                .unwrap_or(20.0);
            let wins = (chance * out_of).round();
            let factor = common_factor([wins as i64, out_of as i64].into_iter()) as f64;
            let (wins, out_of) = (wins / factor, out_of / factor);
            format!("Works {}{} in {out_of} ({figure})", about(wins / out_of, chance), times(wins))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(value: f64, margin: f64) -> Estimate {
        Estimate {
            sampled: Some(value),
            interval: Some((value - margin, value + margin)),
            trials: Some(1_000_000),
            ..Estimate::default()
        }
    }

    #[test]
    fn nothing_short_of_the_ends_rounds_to_them() {
        let shown =
            [0.9997, 0.99999999, 1.0, 0.00034, 2e-8, 0.175].map(|chance| percent(chance, 1));
        assert_eq!(shown, ["99.97%", ">99.9999%", "100%", "0.034%", "1 in 50 million", "17.5%"]);
        for thousandths in 1..1000 {
            let near = 1.0 - f64::from(thousandths) * 1e-5;
            assert!((0..3).all(|decimals| !percent(near, decimals).starts_with("100")), "{near}");
        }
    }

    #[test]
    fn impossible_and_unseen_are_different_things() {
        assert_eq!(figure(&Estimate::exactly(0.0), Unit::Chance), "impossible");
        assert_eq!(figure(&counted(0.0, 4e-6), Unit::Chance), "not seen in 1,000,000 trials");
        assert_eq!(figure(&Estimate::default(), Unit::Of("sp")), "never");
    }

    #[test]
    fn digits_follow_precision() {
        assert_eq!(sampled(&counted(0.763_21, 0.000_83), Unit::Chance), "76.32% ± 0.08%");
        assert_eq!(sampled(&counted(0.763_21, 0.083), Unit::Chance), "76% ± 8%");
        assert_eq!(sampled(&counted(173_389.0, 740.0), Unit::Of("sp")), "173,400 ± 700 sp");
        assert_eq!(sampled(&counted(100.2, 0.16), Unit::Minutes), "1 h 40 min ± 1 min");
    }

    #[test]
    fn odds_say_about_unless_they_are_exact() {
        assert_eq!(odds(&Estimate::exactly(0.6)), "Works 3 times in 5 (60.0%)");
        assert_eq!(odds(&Estimate::exactly(0.763)), "Works about 3 times in 4 (76.3%)");
        assert_eq!(odds(&Estimate::exactly(0.477)), "Works about once in 2 (47.7%)");
        assert_eq!(odds(&Estimate::exactly(0.988)), "Fails about once in 83 (98.8% success)");
    }
}
