//! Reads the declarations `metric(…)` and `outcome(…)`, which name the figures that a system has.

use super::{one_of, prose, switch};
use crate::engine::{Metric, Outcome, Tone};
use crate::keys::spelling;
use crate::language::bytecode::AddTarget;
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Heap, Word};

/// A metric's role says what it is to reports, beyond a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum MetricRole {
    /// Less of it is better.
    Toll,
    /// It counts the steps of a try.
    Clock,
    Price,
}

#[derive(Clone, Debug)]
pub(in crate::language) struct DeclaredMetric {
    pub(in crate::language) metric: Metric,
    pub(in crate::language) role: Option<MetricRole>,
    pub(in crate::language) is_signed: bool,
    /// This is false where the declaration's `when` leaves the metric out of a ritual.
    pub(in crate::language) is_listed: bool,
}

impl DeclaredMetric {
    /// Every ritual has this metric without declaring it.
    pub(in crate::language) fn minutes() -> Self {
        Self { metric: Metric::MINUTES.clone(), role: None, is_signed: false, is_listed: true }
    }

    pub(in crate::language) fn add_target(&self) -> AddTarget {
        AddTarget { metric: self.metric.id(), is_signed: self.is_signed }
    }
}

#[derive(Clone, Debug)]
pub(in crate::language) struct DeclaredOutcome {
    pub(in crate::language) outcome: Outcome,
    /// This is false where the declaration's `when` leaves the outcome out of a ritual.
    pub(in crate::language) is_listed: bool,
}

/// Reads `metric(…)`. `own` is how many of the file's own metrics come before it.
pub(in crate::language) fn metric(
    heap: &Heap,
    name: &str,
    own: usize,
    arguments: &[Word],
) -> Evaluated<DeclaredMetric> {
    let &[unit, when, role, signed, words] = arguments else {
        unreachable!("the compiler binds them")
    };
    let (unit, folded) = (prose(heap, unit, "a unit", 40)?, spelling::folded(name));
    let taken = [
        "success",
        "successes",
        "tries",
        "outcome",
        "outcomes",
        "scenario",
        "count",
        "where",
        "time",
        "neversucceeds",
        "cutshort",
        "stepswon",
    ];
    let ends_as_a_figure = ["persuccess", "untilsuccess", "budget"]
        .iter()
        .any(|end| folded.ends_with(end) && folded != *end);
    let metric = match standard(name) {
        Some(time) if time == Metric::MINUTES && !spelling::folded(&unit).starts_with("min") => {
            return fault("time is always counted in minutes", "remove this line, and add minutes");
        }
        Some(fixed) if [Metric::MINUTES, Metric::SILVER].contains(&fixed) => fixed.clone(),
        Some(standard) => standard.counted_in(&unit),
        None if taken.contains(&folded.as_str())
            || ends_as_a_figure
            || standard(&folded).is_some() =>
        {
            return fault(
                format!("Augury has a figure of its own that is named like `{name}`"),
                "choose another name",
            );
        }
        None if own < Metric::MOST_OWN => Metric::own(own, name, &unit),
        None => {
            return fault(
                format!("there are over {} metrics beside the standard ones", Metric::MOST_OWN),
                "merge some",
            );
        }
    };
    let role = one_of(
        heap,
        role,
        "role",
        &[("toll", MetricRole::Toll), ("clock", MetricRole::Clock), ("price", MetricRole::Price)],
    )?;
    let metric = match words == Word::UNSET {
        true => metric,
        false if [Metric::MINUTES, Metric::SILVER].contains(&&metric) => {
            return fault(
                "time and silver have the same words in every system",
                "leave `words` out",
            );
        }
        false => metric.called(&prose(heap, words, "a metric's words", 40)?),
    };
    let is_signed = switch(heap, signed, "signed", false)?;
    if is_signed && (metric == *Metric::MINUTES || role == Some(MetricRole::Clock)) {
        return fault("time cannot run back", "leave `signed` out");
    }
    Ok(DeclaredMetric { metric, role, is_signed, is_listed: switch(heap, when, "when", true)? })
}

pub(in crate::language) fn standard(name: &str) -> Option<&'static Metric> {
    [Metric::FATIGUE, Metric::BACKLASH, Metric::COST, Metric::MINUTES, Metric::SILVER]
        .into_iter()
        .find(|metric| metric.name() == name)
}

/// Reads `outcome(…)`. The outcome with the number 0 is `unaffordable`.
pub(in crate::language) fn outcome(
    heap: &Heap,
    name: &str,
    number: usize,
    arguments: &[Word],
) -> Evaluated<DeclaredOutcome> {
    let &[meaning, wins, when, tone] = arguments else { unreachable!("the compiler binds them") };
    let (name, meaning) =
        (name.replace('_', "-"), prose(heap, meaning, "an outcome's meaning", 500)?);
    let tone = match (switch(heap, wins, "wins", false)?, number) {
        _ if name == Outcome::FELL_SHORT.name() => {
            return fault("Augury has an outcome of this name", "choose another");
        }
        (true, 0) => return fault("a try that cannot be paid for cannot win", "remove `wins`"),
        (false, 0) => Tone::NotBegun,
        (true, _) => one_of(heap, tone, "tone for a win", &[("lesser", Tone::LesserSuccess)])?
            .unwrap_or(Tone::Success),
        (false, _) => one_of(
            heap,
            tone,
            "tone for a loss",
            &[("harm", Tone::Harm), ("not-begun", Tone::NotBegun)],
        )?
        .unwrap_or(Tone::Failure),
    };
    let outcome = Outcome::new(&name, &meaning, tone);
    Ok(DeclaredOutcome { outcome, is_listed: switch(heap, when, "when", true)? })
}
