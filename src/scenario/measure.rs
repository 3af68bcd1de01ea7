//! Defines [`Measure`], the name of one figure of a result, such as `success`, `cost.p95` or
//! `outcome.awry`.

use super::values;
use crate::engine::{Metric, NamedFigure, Outcome, Sheet, Term, Unit};
use crate::error::{DiagnosticKind::BadValue, Error, Fault};
use crate::keys::spelling;
use crate::words::quoted;
use std::fmt;
use std::sync::Arc;

/// A statistic is one figure of a total's distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Statistic {
    Mean,
    Sd,
    Min,
    P5,
    P25,
    Median,
    P75,
    P95,
    P99,
    Max,
}

impl fmt::Display for Statistic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

impl Statistic {
    const NAMES: [&str; 10] =
        ["mean", "sd", "min", "p5", "p25", "median", "p75", "p95", "p99", "max"];

    pub(crate) const ALL: [Self; 10] = [
        Self::Mean,
        Self::Sd,
        Self::Min,
        Self::P5,
        Self::P25,
        Self::Median,
        Self::P75,
        Self::P95,
        Self::P99,
        Self::Max,
    ];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Success,
    Total(Metric, Statistic),
    /// This is a metric's mean over the mean of the successes.
    PerSuccess(Metric),
    Outcome(Outcome),
    /// This is the mean total that it takes to get the ritual done, with a purse that is filled
    /// whenever it runs out.
    UntilSuccess(Metric),
    /// This is the share of casters who keep trying with only the scenario's starting money, and have no success.
    NeverSucceeds,
    /// This is the least total within which 9 in 10 of such casters succeed.
    Budget(Metric),
    /// This is the share of trials that are lost with tries left, because the caster cannot go on.
    CutShort,
    /// This is the share of trials that meet the conditions of `--where`.
    Matching,
    /// A formula of the designer's gives this figure.
    Own(Arc<NamedFigure>),
    /// This is a number that follows from the keys, before any roll.
    Fact(Arc<NamedFigure>),
}

impl Measure {
    pub(crate) fn mean(metric: &Metric) -> Self {
        Self::total(metric, Statistic::Mean)
    }

    pub(crate) fn total(metric: &Metric, statistic: Statistic) -> Self {
        Self::Total(metric.clone(), statistic)
    }

    pub(crate) fn per_success(metric: &Metric) -> Self {
        Self::PerSuccess(metric.clone())
    }

    pub(crate) fn until_success(metric: &Metric) -> Self {
        Self::UntilSuccess(metric.clone())
    }

    pub(crate) fn budget(metric: &Metric) -> Self {
        Self::Budget(metric.clone())
    }

    pub(crate) fn outcome(outcome: &Outcome) -> Self {
        Self::Outcome(outcome.clone())
    }

    pub(crate) fn own(sheet: &Sheet) -> impl Iterator<Item = Self> + Clone {
        sheet.own_figures.iter().cloned().map(Self::Own)
    }

    /// Gives the facts that a list of rituals has columns for.
    pub(crate) fn terms(sheet: &Sheet) -> impl Iterator<Item = Self> {
        sheet.terms.iter().map(|term| Self::fact(&term.slug(), &term.name, term.unit.as_unit()))
    }

    fn fact(name: &str, label: &str, unit: Unit) -> Self {
        let label = if name == "dc" { "DC".into() } else { label.replace('_', " ").to_lowercase() };
        Self::Fact(Arc::new(NamedFigure { name: format!("fact.{name}"), label, unit: unit.into() }))
    }

    /// Gives each fact that is a number, and the usual ones that this ritual may lack.
    fn facts(sheet: &Sheet) -> Vec<Self> {
        let numbers = sheet.fact_values.iter().filter(|(_, it)| it.is_number() || it.is_null());
        let names = Term::USUAL.into_iter().chain(numbers.map(|(name, _)| name.as_str()));
        Self::terms(sheet).chain(names.map(|name| Self::fact(name, name, Unit::Of("")))).collect()
    }

    /// Gives the rows of `summary.csv`.
    pub(crate) fn summarised(sheet: &Sheet) -> Vec<Self> {
        let prices = [Metric::COST, Metric::SILVER, Metric::MINUTES]
            .into_iter()
            .filter_map(|metric| sheet.metric(metric));
        [Self::Success]
            .into_iter()
            .chain(sheet.reported_metrics().into_iter().map(Self::mean))
            .chain(prices.clone().map(Self::per_success))
            .chain(prices.chain([Metric::TRIES]).map(Self::until_success))
            .chain([Self::NeverSucceeds])
            .chain(Self::own(sheet))
            .filter(|measure| measure.suits(sheet))
            .filter(|measure| !(measure.is_until_success() && sheet.is_played_best))
            .collect()
    }

    /// Gives the totals of a trial that it is worked out from.
    pub(crate) fn required_metrics<'a>(&'a self, sheet: &'a Sheet) -> Vec<&'a Metric> {
        match self {
            Self::Own(_) => sheet.reported_metrics(),
            Self::Total(metric, _) => vec![metric],
            Self::PerSuccess(metric) => vec![metric, Metric::SUCCESSES],
            Self::CutShort => vec![Metric::TRIES],
            _ => Vec::new(),
        }
    }

    /// Says whether a ritual has this figure. Nobody tries a whole campaign again and again.
    pub(crate) fn suits(&self, sheet: &Sheet) -> bool {
        !(self.is_until_success() && sheet.is_a_campaign())
    }

    /// Gives the total that it is a figure of, if there is one.
    pub(crate) fn metric(&self) -> Option<&Metric> {
        match self {
            Self::Total(metric, _)
            | Self::PerSuccess(metric)
            | Self::UntilSuccess(metric)
            | Self::Budget(metric) => Some(metric),
            Self::Success
            | Self::Outcome(_)
            | Self::NeverSucceeds
            | Self::CutShort
            | Self::Matching
            | Self::Own(_)
            | Self::Fact(_) => None,
        }
    }

    /// Says whether this measure is a chance that includes the outcome.
    pub(crate) fn counts(&self, outcome: &Outcome) -> bool {
        match self {
            Self::Success => outcome.is_success(),
            Self::Outcome(wanted) => outcome.name() == wanted.name(),
            _ => false,
        }
    }

    /// Says whether each trial has a value of it, so that it has a histogram.
    pub(crate) fn has_value_per_trial(&self) -> bool {
        matches!(self, Self::Success | Self::Outcome(_) | Self::Total(..))
    }

    /// Says whether it describes the caster who keeps trying, and not the scenario's plan.
    pub(crate) fn is_until_success(&self) -> bool {
        matches!(self, Self::UntilSuccess(_) | Self::NeverSucceeds | Self::Budget(_))
    }

    pub(crate) fn parse(typed: &str, sheet: &Sheet) -> Result<Self, Error> {
        Self::asked_for(typed, sheet).map_err(|fault| Error::in_typed(BadValue, typed, fault))
    }

    /// Does as [`Self::resolve`], for a question that has no answer without the figure.
    pub(super) fn asked_for(typed: &str, sheet: &Sheet) -> Result<Self, Fault> {
        match Self::resolve(typed, sheet)? {
            measure if measure.is_until_success() && sheet.is_played_best => Err((
                format!("`{measure}` is not worked out under best play, which needs a last try"),
                "ask for a figure for each success, or set plan.play=usual".into(),
            )),
            measure => Ok(measure),
        }
    }

    pub(super) fn resolve(typed: &str, sheet: &Sheet) -> Result<Self, Fault> {
        fn find<'a>(
            what: &str,
            typed: &str,
            names: impl Iterator<Item = &'a str> + Clone,
        ) -> Result<usize, Fault> {
            let unknown = || {
                (
                    format!("{} is not {what}", quoted(typed)),
                    spelling::suggestion(typed, names.clone()),
                )
            };
            spelling::position(typed, names.clone()).ok_or_else(unknown)
        }
        let (name, part) =
            typed.split_once('.').map_or((typed, None), |(name, part)| (name, Some(part)));
        if let Some(outcome) =
            part.filter(|_| matches!(spelling::folded(name).as_str(), "outcome" | "outcomes"))
        {
            let names = sheet.outcomes.iter().map(|outcome| outcome.name());
            return Ok(Self::outcome(
                &sheet.outcomes[find("an outcome of this ritual", outcome, names)?],
            ));
        }
        if part.is_some() && spelling::folded(name) == "fact" {
            let mut facts = Self::facts(sheet);
            let names = Vec::from_iter(facts.iter().map(Self::to_string));
            let names = names.iter().map(String::as_str);
            return Ok(facts.swap_remove(find(
                "a fact of this ritual that is a number",
                typed,
                names,
            )?));
        }
        let metrics = sheet.reported_metrics();
        let per_success = metrics.iter().skip(1).map(|metric| Self::per_success(metric));
        let until_success = metrics.iter().skip(1).map(|metric| Self::until_success(metric));
        let measures = [Self::Success]
            .into_iter()
            .chain(metrics.iter().map(|&m| Self::mean(m)))
            .chain(per_success)
            .chain(until_success)
            .chain([Self::NeverSucceeds])
            .chain(Self::own(sheet))
            .filter(|measure| measure.suits(sheet));
        let measure = match measures.clone().find(|measure| measure.to_string() == name) {
            Some(measure) => measure,
            None => {
                let mut measures = Vec::from_iter(measures);
                let names: Vec<String> = measures.iter().map(Self::to_string).collect();
                measures.swap_remove(find(
                    "a metric of this ritual",
                    name,
                    names.iter().map(String::as_str),
                )?)
            }
        };

        let part = part.map(|part| if part.eq_ignore_ascii_case("p50") { "median" } else { part });
        let statistic = part
            .map(|part| find("a statistic", part, Statistic::NAMES.iter().copied()))
            .transpose()?;
        match (&measure, statistic.map(|known| Statistic::ALL[known])) {
            (_, None | Some(Statistic::Mean)) => Ok(measure),
            (Self::Total(metric, _), Some(statistic)) => Ok(Self::total(metric, statistic)),
            _ => Err((
                format!("`{measure}` is a single figure, with no statistics"),
                format!("use `{measure}` by itself").into(),
            )),
        }
    }

    pub(crate) fn unit(&self) -> Unit<'_> {
        match self {
            Self::Own(figure) | Self::Fact(figure) => figure.unit.as_unit(),
            _ => self.metric().map_or(Unit::Chance, Metric::unit),
        }
    }

    /// Finds the figure of the same name in another ritual, whose metrics may have other slots.
    pub(crate) fn in_sheet(&self, sheet: &Sheet) -> Option<Self> {
        Self::resolve(&self.to_string(), sheet).ok()
    }

    /// Reads an amount in this measure's unit. A chance may be a percentage.
    pub(super) fn amount(&self, typed: &str) -> Result<f64, Fault> {
        if self.unit() == Unit::Chance {
            return values::chance(typed);
        }
        if self.unit() == Unit::Minutes {
            typed
                .split(char::is_alphabetic)
                .try_for_each(|part| spelling::refuse_a_grouping_point(part, |_| true))?;
        }
        spelling::refuse_a_grouping_point(typed, |_| true)?;
        let amount = match self.unit() {
            Unit::Minutes => spelling::minutes(typed),
            _ => spelling::number(typed).or(spelling::count(typed)
                .filter(|_| !typed.contains(','))
                .map(|count| count as f64)),
        };
        let not_a_number = || {
            (
                format!("{} is not a number", quoted(typed)),
                format!("give a number of {}", self.unit().name()).into(),
            )
        };
        amount.ok_or_else(|| values::comma_in(typed).unwrap_or_else(not_a_number))
    }

    /// Gives the measure as it stands in a sentence, such as "mean cost".
    pub(crate) fn in_words(&self) -> String {
        match self {
            Self::Success => "success".to_string(),
            Self::Own(figure) | Self::Fact(figure) => figure.label.clone(),
            Self::Outcome(outcome) => format!("the chance of “{}”", outcome.name()),
            Self::PerSuccess(metric) => format!("{} for each success", metric.noun()),
            Self::UntilSuccess(metric) => format!("{} until success", metric.noun()),
            Self::NeverSucceeds => "the share who never succeed".to_string(),
            Self::Budget(metric) => format!("{} that suffices 9 times in 10", metric.noun()),
            Self::Matching => "the share of trials that match".to_string(),
            Self::CutShort => "the share of trials cut short".to_string(),
            Self::Total(metric, statistic) => match statistic.to_string().strip_prefix('p') {
                Some(rank) => format!("the {rank}th percentile of {}", metric.noun()),
                None => format!("{statistic} {}", metric.noun()),
            },
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Success => f.write_str("success"),
            Self::Total(metric, Statistic::Mean) => f.write_str(metric.name()),
            Self::Total(metric, statistic) => write!(f, "{}.{statistic}", metric.name()),
            Self::PerSuccess(metric) => write!(f, "{}_per_success", metric.name()),
            Self::UntilSuccess(metric) => write!(f, "{}_until_success", metric.name()),
            Self::NeverSucceeds => f.write_str("never_succeeds"),
            Self::Budget(metric) => write!(f, "{}_budget", metric.name()),
            Self::Matching => f.write_str("where"),
            Self::Own(figure) | Self::Fact(figure) => f.write_str(&figure.name),
            Self::CutShort => f.write_str("cut_short"),
            Self::Outcome(outcome) => write!(f, "outcome.{}", outcome.name()),
        }
    }
}
