//! The declarations `metric(…)` and `outcome(…)`, which name the figures that a system has.

use super::{one_of, prose, switch};
use crate::engine::{Metric, Outcome, Tone};
use crate::keys::spelling;
use crate::language::intern;
use crate::language::limits::GREATEST_AMOUNT;
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Heap, Symbol, Word};

/// A metric as a rule file adds to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::language) struct Total {
    pub(in crate::language) metric: Metric,
    pub(in crate::language) is_signed: bool,
}

impl Total {
    pub(in crate::language) const MINUTES: Self =
        Self { metric: Metric::MINUTES, is_signed: false };

    pub(in crate::language) fn takes(self, amount: f64) -> bool {
        amount.abs() <= GREATEST_AMOUNT && (self.is_signed || amount >= 0.0)
    }
}

/// What a metric is to reports, beyond a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Part {
    /// Less of it is better.
    Toll,
    /// It counts the steps of a try.
    Clock,
    Price,
}

/// `listed` is false where its `when` leaves it out of a ritual.
#[derive(Clone, Copy, Debug)]
pub(in crate::language) struct Listed<T> {
    pub(in crate::language) item: T,
    pub(in crate::language) is_listed: bool,
}

/// `own` is how many of the file's own come before it.
pub(in crate::language) fn metric(
    heap: &Heap,
    symbol: Symbol,
    own: usize,
    arguments: &[Word],
) -> Evaluated<Listed<(Total, Option<Part>)>> {
    let &[unit, when, part, signed] = arguments else { unreachable!("the compiler binds them") };
    let (unit, folded) = (intern(&prose(heap, unit, "a unit", 40)?), spelling::folded(symbol.name));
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
    let metric = match standard(symbol.name) {
        Some(Metric::MINUTES) if spelling::folded(unit).starts_with("min") => Metric::MINUTES,
        Some(Metric::MINUTES) => {
            return fault("time is always counted in minutes", "remove this line, and add minutes");
        }
        Some(Metric::SILVER) => Metric::SILVER,
        Some(standard) => standard.counted_in(unit),
        None if taken.contains(&folded.as_str())
            || ends_as_a_figure
            || standard(&folded).is_some() =>
        {
            return fault(
                format!("Augury has a figure of its own that is named like `{}`", symbol.name),
                "choose another name",
            );
        }
        None if own < Metric::MOST_OWN => Metric::own(own, intern(symbol.name), unit),
        None => {
            return fault(
                format!("there are over {} metrics beside the standard ones", Metric::MOST_OWN),
                "merge some",
            );
        }
    };
    let part = one_of(
        heap,
        part,
        "role",
        &[("toll", Part::Toll), ("clock", Part::Clock), ("price", Part::Price)],
    )?;
    let is_signed = switch(heap, signed, "signed", false)?;
    if is_signed && (metric == Metric::MINUTES || part == Some(Part::Clock)) {
        return fault("time cannot run back", "leave `signed` out");
    }
    Ok(Listed {
        item: (Total { metric, is_signed }, part),
        is_listed: switch(heap, when, "when", true)?,
    })
}

pub(in crate::language) fn standard(name: &str) -> Option<Metric> {
    [Metric::FATIGUE, Metric::BACKLASH, Metric::COST, Metric::MINUTES, Metric::SILVER]
        .into_iter()
        .find(|metric| metric.name() == name)
}

pub(in crate::language) fn outcome(
    heap: &Heap,
    symbol: Symbol,
    arguments: &[Word],
) -> Evaluated<Listed<&'static Outcome>> {
    let &[meaning, wins, when, tone] = arguments else { unreachable!("the compiler binds them") };
    let (name, meaning) = (
        intern(&symbol.name.replace('_', "-")),
        intern(&prose(heap, meaning, "an outcome's meaning", 500)?),
    );
    let tone = match (switch(heap, wins, "wins", false)?, symbol.number) {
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
    let item = Outcome::failure(name, meaning).with_tone(tone).interned();
    Ok(Listed { item, is_listed: switch(heap, when, "when", true)? })
}
