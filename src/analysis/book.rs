//! Arranges some drafts as a book: a row for each ritual, with an entry for each caster.

use super::cells::IfAllowed;
use super::frames;
use crate::engine::Sheet;
use crate::error::{DiagnosticKind, Error};
use crate::scenario::{Axis, Draft, Grid, Measure, Scenario};
use crate::systems::RuleSet;
use crate::words::quoted;
use rayon::prelude::*;
use std::collections::HashSet;

#[derive(Clone)]
pub(crate) struct Book {
    pub(crate) rows: Vec<BookRow>,
}

#[derive(Clone)]
pub(crate) struct BookRow {
    pub(crate) name: String,
    pub(crate) entries: Vec<BookEntry>,
}

#[derive(Clone)]
pub(crate) struct BookEntry {
    pub(crate) names: EntryNames,
    pub(crate) draft: Draft,
}

/// These name one ritual for one caster, as the first columns of a book's table do.
#[derive(Clone, Debug)]
pub(crate) struct EntryNames {
    pub(crate) scenario: String,
    pub(crate) ritual: String,
    /// This is empty where a ritual has its own caster.
    pub(crate) caster: String,
}

impl EntryNames {
    pub(crate) fn of(draft: &Draft) -> Self {
        let (ritual, caster) = draft.ritual_and_caster();
        Self { scenario: draft.name(), ritual, caster: caster.into() }
    }
}

impl Book {
    pub(crate) fn of(drafts: &[Draft]) -> Result<Self, Error> {
        let entries = Vec::from_iter(
            drafts.iter().map(|it| BookEntry { names: EntryNames::of(it), draft: it.clone() }),
        );
        let rituals = Vec::from_iter(entries.iter().map(|it| it.names.ritual.clone()));
        let row = |places: Vec<usize>| {
            let (name, mut casters) = (rituals[places[0]].clone(), HashSet::new());
            match places.iter().find(|&&at| !casters.insert(&entries[at].names.caster)) {
                Some(&second) => Err(Error::with_help(
                    format!(
                        "two rituals are named {}: {} and {}",
                        quoted(&name),
                        drafts[places[0]].origin(),
                        drafts[second].origin()
                    ),
                    "give each ritual and each caster a `name` of its own",
                )),
                None => Ok(BookRow {
                    name,
                    entries: places.iter().map(|&at| entries[at].clone()).collect(),
                }),
            }
        };
        match Error::gather(frames::groups(&rituals).into_iter().map(row))
            .map_err(Error::cut_short)?
        {
            rows if rows.is_empty() => Err(Error::new("there is no scenario to play")),
            rows => Ok(Self { rows }),
        }
    }

    /// Gives a row for each ritual in each cell of a grid, as `--for` asks.
    pub(crate) fn in_each_cell(self, grid: &Grid) -> Self {
        let in_a_cell = |row: &BookRow, cell: usize| {
            let (settings, words) = (grid.settings(cell), grid.in_words(cell));
            let named = |name: &str| {
                if words.is_empty() { name.into() } else { format!("{name}, {words}") }
            };
            let entries = row.entries.iter().map(|BookEntry { names, draft }| BookEntry {
                names: EntryNames {
                    scenario: named(&names.scenario),
                    ritual: named(&names.ritual),
                    ..names.clone()
                },
                draft: draft.with(&settings),
            });
            BookRow { name: named(&row.name), entries: entries.collect() }
        };
        Self {
            rows: self
                .rows
                .iter()
                .flat_map(|row| (0..grid.len()).map(move |it| in_a_cell(row, it)))
                .collect(),
        }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &BookEntry> + Clone {
        self.rows.iter().flat_map(|row| &row.entries)
    }

    pub(crate) fn check_varied(&self, axes: &[Axis]) -> Result<(), Error> {
        self.entries()
            .try_for_each(|it| axes.iter().try_for_each(|axis| it.draft.check_varied(axis)))
    }

    /// Checks each entry against the rules. They may forbid a ritual to some casters, but a row that
    /// they forbid to all has a mistake.
    pub(crate) fn scenarios(&self) -> Result<Vec<IfAllowed<Scenario>>, Error> {
        let check = |row: &BookRow| {
            let each = Vec::from_iter(row.entries.iter().map(|entry| entry.draft.scenario()));
            let is_forbidden = |error: &Error| {
                error.diagnostics().iter().all(|it| it.kind == DiagnosticKind::Forbidden)
            };
            let is_allowed = each.iter().any(Result::is_ok);
            Error::gather(each.into_iter().map(|scenario| match scenario {
                Err(error) if is_allowed && is_forbidden(&error) => {
                    Ok(Err(error.diagnostics()[0].message.clone()))
                }
                other => other.map(Ok),
            }))
        };
        let rows = Error::gather(Vec::from_par_iter(self.rows.par_iter().map(check)))
            .map_err(Error::cut_short)?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// Reads something that names keys, for the first of its systems that has them. The others that
    /// have them must take it too.
    pub(crate) fn read_keys<T>(
        &self,
        read: impl Fn(&RuleSet) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut seen = HashSet::new();
        let rule_sets = self
            .entries()
            .map(|it| &*it.draft.rule_set)
            .filter(|it| seen.insert(std::ptr::from_ref(*it)));
        let lacks_the_key = |it: &Result<T, Error>| {
            it.as_ref()
                .is_err_and(|error| error.diagnostics()[0].kind == DiagnosticKind::UnknownKey)
        };
        let (lacking, having): (Vec<_>, Vec<_>) = rule_sets.map(read).partition(lacks_the_key);
        Error::gather(having)?.into_iter().map(Ok).chain(lacking).next().expect("a book has a row")
    }
}

/// Reads something that names a figure, for the first of some rituals that has that figure.
pub(crate) fn read_for_any<'a, T>(
    scenarios: impl IntoIterator<Item = &'a Scenario>,
    read: impl Fn(&Sheet) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut each = scenarios.into_iter().map(|scenario| read(&scenario.ritual.sheet));
    let first =
        each.next().unwrap_or_else(|| Err(Error::new("the rules allow none of these rituals")));
    first.or_else(|error| each.find(Result::is_ok).unwrap_or(Err(error)))
}

impl Measure {
    /// Gives the price that a book quotes: that until success, or for a campaign that of all its steps.
    pub(crate) fn price(sheet: &Sheet) -> Self {
        match sheet {
            _ if sheet.is_a_campaign() => Self::mean(sheet.price()),
            _ if sheet.is_played_best => Self::per_success(sheet.price()),
            _ => Self::until_success(sheet.price()),
        }
    }
}
