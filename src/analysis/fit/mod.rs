//! Fits some keys of a book to its targets, for `tune` and `convert`.
//!
//! A key under `rules` gets one value for the whole book, and any other a value for each row. The
//! rows fall into groups that share no key, and each group is searched by itself.

mod case;
mod groups;
mod score;

use super::book::{Book, BookEntry, BookRow, EntryNames};
use super::cells::IfAllowed;
use super::{Analyst, Estimate};
use crate::error::Error;
use crate::scenario::{Axis, Condition, Draft, Scenario};
use case::Case;
use groups::Problem;
use rayon::prelude::*;
use serde_json::Value;

/// More keys than this cannot be read in a table, nor searched well.
const MOST_KEYS: usize = 24;

/// This is a key that is varied, or several that move together.
#[derive(Clone)]
pub(crate) struct Varied {
    pub(crate) axis: Axis,
    /// A shared key has one value for the whole book.
    pub(crate) is_shared: bool,
    /// These are the places of its values, in rising order.
    rising: Vec<usize>,
}

impl Varied {
    pub(crate) fn new(axis: Axis, may_be_shared: bool) -> Self {
        let is_a_rule = axis.keys.iter().any(|key| key.to_string().starts_with("rules."));
        Self { rising: axis.rising_steps(), is_shared: may_be_shared && is_a_rule, axis }
    }
}

pub(crate) struct Fitted {
    pub(crate) varied: Vec<Varied>,
    pub(crate) rows: Vec<FittedRow>,
    /// This says whether nothing is missed, or every combination that could matter was tried, and
    /// the figures are exact.
    pub(crate) is_proven: bool,
    /// No ritual reads the keys at these places.
    pub(crate) unread: Vec<usize>,
}

pub(crate) struct FittedRow {
    pub(crate) name: String,
    pub(crate) entries: Vec<FittedEntry>,
}

pub(crate) struct FittedEntry {
    pub(crate) names: EntryNames,
    /// The draft has the values that were found as its overrides.
    pub(crate) draft: Draft,
    pub(crate) scenario: IfAllowed<Scenario>,
    /// Each varied key has here its value before and after, where it has one.
    pub(crate) values: Vec<[Option<Value>; 2]>,
    pub(crate) aims: Vec<Aim>,
}

/// An aim is one target of one ritual for one caster, with its figures. The rules forbid a ritual
/// that has none.
pub(crate) struct Aim {
    pub(crate) target: Condition,
    pub(crate) before: Option<Estimate>,
    pub(crate) after: Option<Estimate>,
    /// This says whether the target lies between the least and the most that the search saw.
    pub(crate) is_in_reach: bool,
}

impl Aim {
    pub(crate) fn value(&self) -> Option<f64> {
        self.after?.value()
    }

    /// Gives how far the figure lies above its target. A gap that is only rounding is 0.
    pub(crate) fn miss(&self) -> Option<f64> {
        Some(self.after?.minus(&Estimate::exactly(self.target.amount))?.amount)
    }

    pub(crate) fn is_met(&self) -> bool {
        self.target.is_met_by(self.value())
    }

    pub(crate) fn is_broken(&self) -> bool {
        self.target.is_broken_by(self.value())
    }

    /// The miss is 0 for a bound that holds, and infinite for a figure that does not exist.
    pub(crate) fn scaled_miss(&self) -> f64 {
        match self.value() {
            Some(_) if self.target.is_a_bound() && self.is_met() || self.miss() == Some(0.0) => 0.0,
            value => value.map_or(f64::INFINITY, |value| self.target.scaled_miss(value)),
        }
    }
}

impl FittedRow {
    /// Says whether it has targets, and meets them all.
    pub(crate) fn is_served(&self) -> bool {
        let mut aims = self.entries.iter().flat_map(|entry| &entry.aims).peekable();
        aims.peek().is_some() && aims.all(Aim::is_met)
    }
}

impl Fitted {
    pub(crate) fn entries(&self) -> impl Iterator<Item = &FittedEntry> + Clone {
        self.rows.iter().flat_map(|row| &row.entries)
    }

    pub(crate) fn aims(&self) -> impl Iterator<Item = (&FittedEntry, &Aim)> + Clone {
        self.entries().flat_map(|entry| entry.aims.iter().map(move |aim| (entry, aim)))
    }

    pub(crate) fn scenarios(&self) -> Vec<&Scenario> {
        self.entries().flat_map(|entry| &entry.scenario).collect()
    }
}

/// Gives a ritual as written, or else with the first value of some key that the rules allow.
pub(crate) fn first_allowed(draft: &Draft, varied: &[Varied]) -> Option<Scenario> {
    let steps = varied
        .iter()
        .flat_map(|it| (0..it.axis.values.len().min(200)).map(move |step| it.axis.settings(step)));
    let others = steps.map(|settings| draft.with(&Vec::from_iter(settings)));
    [draft.clone()].into_iter().chain(others).find_map(|it| it.cell().ok())
}

/// Gives the aim that is missed by the most, unless none is missed at all. A broken bound comes first.
pub(crate) fn worst<'a, T>(aims: impl Iterator<Item = (T, &'a Aim)>) -> Option<(T, &'a Aim)> {
    let size = |aim: &Aim| (aim.is_broken(), aim.scaled_miss() as f32);
    let missed = aims.filter(|(_, aim)| size(aim) > (false, 1e-6));
    missed.reduce(|worst, next| if size(next.1) > size(worst.1) { next } else { worst })
}

impl Analyst<'_> {
    /// `targets` has those of each of the book's entries, in order.
    pub(crate) fn fit(
        &self,
        book: &Book,
        targets: Vec<Vec<Condition>>,
        varied: Vec<Varied>,
    ) -> Result<Fitted, Error> {
        if varied.len() > MOST_KEYS {
            return Err(Error::with_help(
                "a search can vary 24 keys at most",
                "tune them in several steps",
            ));
        }
        for (at, one) in varied.iter().enumerate() {
            one.axis.refuse_if_among(varied[..at].iter().map(|other| &other.axis))?;
        }
        let entries = Vec::from_iter(book.entries().zip(targets));
        let case = |(entry, targets): (&BookEntry, _)| Case::new(&entry.draft, targets, &varied);
        let mut cases = Vec::from_par_iter(entries.into_par_iter().map(case)).into_iter();
        let rows = book.rows.iter().map(|row| cases.by_ref().take(row.entries.len()).collect());
        let mut problem = Problem::new(self.deciding(), &varied, rows.collect());
        let (points, is_exhaustive) = problem.solve()?;

        let finish = |((row, cases), point): ((&BookRow, &Vec<Case>), &Vec<_>)| {
            let entries = row
                .entries
                .iter()
                .zip(cases)
                .map(|(entry, case)| case.finish(&problem, entry, point));
            Ok(FittedRow {
                name: row.name.clone(),
                entries: entries.collect::<Result<_, Error>>()?,
            })
        };
        let rows = book.rows.par_iter().zip(&problem.rows).zip(&points).map(finish);
        let rows: Vec<FittedRow> = rows.collect::<Result<_, Error>>()?;
        let mut aims = rows.iter().flat_map(|row| &row.entries).flat_map(|entry| &entry.aims);
        let is_perfect = aims.all(|aim| {
            aim.value().is_some_and(|it| aim.target.scaled_miss(it) < 1e-7) && aim.is_met()
        });
        let is_proven =
            (is_exhaustive || is_perfect) && !problem.rows.iter().flatten().any(Case::was_sampled);
        let is_read = |&key: &usize| problem.rows.iter().flatten().any(|case| case.reads[key]);
        let unread = (0..varied.len()).filter(|key| !is_read(key)).collect();
        Ok(Fitted { varied, rows, is_proven, unread })
    }
}
