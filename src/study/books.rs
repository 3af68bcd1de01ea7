//! Holds the methods of [`Study`] that ask a question of a whole book.

use super::{Answer, Goal, Study, spelt};
use crate::analysis::book::{Book, BookEntry, read_for_any};
use crate::analysis::convert::{is_of_one_system, marked_keys};
use crate::analysis::fit::{Fitted, Varied};
use crate::error::Error;
use crate::keys::spelling::folded;
use crate::scenario::{Axis, Draft, Grid, SavedBook, SavedRow};
use crate::systems;
use crate::words::count;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// `--for` may make so many scenarios of a book.
const MOST_ENTRIES: usize = 10_000;

/// Gives the files of some drafts, each once.
pub(super) fn files_of(drafts: &[Draft]) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    drafts.iter().map(Draft::path).filter(|path| seen.insert(*path)).map(PathBuf::from).collect()
}

/// Gives the one file of some drafts, or else the folder that holds them all.
fn place_of(drafts: &[Draft]) -> PathBuf {
    let files = files_of(drafts);
    let mut places = files.iter().take(1).flat_map(|first| first.ancestors());
    let shared = places.find(|place| files.iter().all(|file| file.starts_with(place)));
    shared.filter(|it| *it != Path::new("")).unwrap_or(Path::new(".")).into()
}

fn saved(book: &Book, fitted: &Fitted, casters: Vec<PathBuf>, keeps_its_keys: bool) -> SavedBook {
    // In another system, a row needs even the values that it took from a character's file.
    let needed = fitted.varied.iter().filter(|it| !it.is_shared && !keeps_its_keys);
    let with_its_keys = |draft: &Draft| {
        let keys = needed.clone().flat_map(|it| &it.axis.keys);
        draft.with(&Vec::from_iter(keys.filter_map(|key| Some(key.to(draft.set_value(key)?)))))
    };
    let rows = book.rows.iter().zip(&fitted.rows).map(|(row, fitted)| SavedRow {
        name: row.name.clone(),
        origin: row.entries[0].draft.clone(),
        drafts: fitted.entries.iter().map(|entry| with_its_keys(&entry.draft)).collect(),
    });
    SavedBook { rows: rows.collect(), casters, keeps_its_keys }
}

impl<'a> Study<'a> {
    fn book(&self, drafts: &[Draft]) -> Result<Book, Error> {
        Book::of(&self.apply_across(drafts)?)
    }

    /// Gives a row for each ritual of a book and each cell of `--for`.
    fn book_in_each_cell(&self, drafts: &[Draft], rows_by: &[&str]) -> Result<(Book, Grid), Error> {
        let book = self.book(drafts)?;
        let grid =
            Grid::new(rows_by.iter().map(|typed| book.read_keys(|it| Axis::parse(it, typed))))?;
        // A row of another system would be the same in every cell.
        Error::gather(
            rows_by
                .iter()
                .flat_map(|typed| drafts.iter().map(|it| Axis::parse(&it.rule_set, typed))),
        )?;
        book.check_varied(&grid.axes)?;
        if grid.len() > 1 && grid.len() * drafts.len() > MOST_ENTRIES {
            return Err(Error::with_help(
                "with --for, that makes over 10,000 scenarios",
                "narrow --for, or split the book",
            ));
        }
        Ok((book.in_each_cell(&grid), grid))
    }

    fn varied(
        &self,
        book: &Book,
        vary: &[&str],
        may_be_shared: bool,
    ) -> Result<Vec<Varied>, Error> {
        let mut axes =
            Error::gather(vary.iter().map(|typed| book.read_keys(|it| Axis::parse(it, typed))))?;
        book.check_varied(&axes)?;
        self.look.label(&mut axes)?;
        Ok(axes.into_iter().map(|axis| Varied::new(axis, may_be_shared)).collect())
    }

    /// Which values of some keys bring a whole book nearest to some targets? A key under `rules` gets
    /// one value for the book, and any other a value for each ritual. With `rows_by`, one ritual is
    /// tuned afresh for each row of a table. [`Answer::saved_as`] gives the result as a file.
    pub fn tune_book(
        &self,
        drafts: &[Draft],
        vary: &[&str],
        targets: &[&str],
        rows_by: &[&str],
    ) -> Result<Answer<'a>, Error> {
        let is_of_a_list = drafts.iter().any(Draft::is_of_a_list);
        if !rows_by.is_empty() && (is_of_a_list || files_of(drafts).len() > 1) {
            return Err(Error::with_help(
                "--for makes a table of one ritual, and this is a book",
                "give each caster with --with",
            ));
        }
        let (book, grid) = self.book_in_each_cell(drafts, rows_by)?;
        let varied = self.varied(&book, vary, rows_by.is_empty())?;
        varied.iter().try_for_each(|it| it.axis.refuse_if_among(grid.axes.iter()))?;
        if varied.is_empty() {
            return Err(Error::with_help(
                "there is nothing to vary",
                "add --vary KEY=VALUES, as in --vary ritual.dc=5..40",
            ));
        }
        let tuned = self.analyst.tune_book(&book, varied, targets)?;
        self.warn_of(&tuned.0.scenarios(), &[]);
        let saved = Some((saved(&book, &tuned.0, self.bases.clone(), true), self.files));
        let mut answer = self.answer(
            tuned,
            "tune",
            [spelt("vary", vary), spelt("target", targets), spelt("for", rows_by)],
        );
        answer.invocation.files = Some(files_of(drafts));
        Ok(Answer { saved, ..answer })
    }

    /// Which numbers give a book the same figures in another system? Each of the `characters` is the
    /// same caster there as one of [`Self::with`], in the same order.
    ///
    /// With nothing to `vary`, the keys that the second system marks are varied. With no `figures`,
    /// success and the silver until success are matched.
    pub fn convert(
        &self,
        drafts: &[Draft],
        characters: &[Draft],
        vary: &[&str],
        figures: &[&str],
    ) -> Result<Answer<'a>, Error> {
        if characters.len() != self.bases.len().max(1) {
            let message = format!(
                "there {} {} for {}",
                if characters.len() == 1 { "is" } else { "are" },
                count(characters.len() as f64, "--as files"),
                count(self.bases.len().max(1) as f64, "casters")
            );
            return Err(Error::with_help(
                message,
                "after each --with FILE, give --as FILE: the same caster in the other system",
            ));
        } else if characters.iter().any(|other| other.rule_set != characters[0].rule_set) {
            return Err(Error::with_help(
                "the --as files are of several systems",
                "convert to one at a time",
            ));
        }
        let mut applied = self.apply_across(&[drafts, characters].concat())?;
        let (characters, book) = (applied.split_off(drafts.len()), Book::of(&applied)?);
        let varied = match vary {
            [] => marked_keys(&characters[0])?
                .into_iter()
                .map(|axis| Varied::new(axis, true))
                .collect(),
            _ => self.varied(&Book::of(&characters[..1])?, vary, true)?,
        };
        let character = |entry: &BookEntry| {
            let file = entry.draft.row_origin().and_then(|it| it.caster_file.as_ref());
            &characters[self.bases.iter().position(|base| Some(base) == file).unwrap_or_default()]
        };
        let conversion = self.analyst.convert(&book, character, varied, figures)?;
        self.warn_of(&conversion.fitted.scenarios(), &[]);

        let files = Vec::from_iter(characters.iter().map(|it| PathBuf::from(it.path())));
        let is_one_system =
            applied.iter().all(|it| is_of_one_system(it, &characters[0]) && it.is_of_a_list());
        let saved =
            Some((saved(&book, &conversion.fitted, files.clone(), is_one_system), self.files));
        let mut answer =
            self.answer(conversion, "convert", [spelt("vary", vary), spelt("match", figures)]);
        (answer.invocation.files, answer.invocation.characters) = (Some(files_of(drafts)), files);
        Ok(Answer { saved, ..answer })
    }

    /// What differs between two versions of a book? With some `figures`, only those count.
    pub fn diff(
        &self,
        old: &[Draft],
        new: &[Draft],
        figures: &[&str],
    ) -> Result<Answer<'a>, Error> {
        let diff = self.analyst.diff(&self.book(old)?, &self.book(new)?, false, figures)?;
        let mut answer = self.answer(diff, "diff", [spelt("metric", figures)]);
        answer.invocation.files = Some(vec![place_of(old), place_of(new)]);
        Ok(answer)
    }

    /// What would some changes do to a book? Each is `KEY=VALUE`, or `system=FILE` for a house rule.
    pub fn diff_of_changes(
        &self,
        drafts: &[Draft],
        changes: &[&str],
        figures: &[&str],
    ) -> Result<Answer<'a>, Error> {
        let (old, is_of_the_system) = (self.apply_across(drafts)?, |it: &&&str| {
            it.split('=').next().is_some_and(|key| folded(key) == "system")
        });
        let mut new = old.clone();
        if let Some(change) = changes.iter().rfind(is_of_the_system) {
            let name = change.split_once('=').map_or("", |(_, name)| name.trim());
            let rule_set = systems::named(name, Path::new(""), None, self.files)?;
            let changed = new.iter().map(|it| {
                it.under(rule_set.clone())
                    .map_err(|error| error.noting(format_args!("this is --change {change}")))
            });
            new = Error::gather(changed).map_err(Error::cut_short)?;
        }
        let settings =
            changes.iter().filter(|it| !is_of_the_system(it)).map(|it| it.to_string()).collect();
        let new = Self { settings, settings_flag: "--change", figures: Vec::new(), ..self.clone() }
            .apply_across(&new)?;
        let diff = self.analyst.diff(&Book::of(&old)?, &Book::of(&new)?, true, figures)?;
        let mut answer =
            self.answer(diff, "diff", [spelt("change", changes), spelt("metric", figures)]);
        answer.invocation.files = Some(files_of(drafts));
        Ok(answer)
    }

    /// Which choices win in each ritual of a book, and which always or never do? With `rows_by`, each
    /// ritual is asked again for each row of a table.
    pub fn best_of_book(
        &self,
        drafts: &[Draft],
        goal: Goal,
        demands: &[&str],
        rows_by: &[&str],
    ) -> Result<Answer<'a>, Error> {
        let (book, _) = self.book_in_each_cell(drafts, rows_by)?;
        // A cell of `--for` may be forbidden to every caster, and be no mistake.
        let mut scenarios = Vec::from_iter(
            book.entries().filter(|_| !rows_by.is_empty()).map(|it| it.draft.cell()),
        );
        if scenarios.iter().all(Result::is_err) {
            scenarios = book.scenarios()?;
        }
        self.warn_of(&Vec::from_iter(scenarios.iter().flatten()), &[]);
        let (goal, flag) = read_for_any(scenarios.iter().flatten(), |sheet| goal.of(sheet))?;
        let best = self.analyst.best_of_book(&book, scenarios, goal, demands)?;
        let mut answer =
            self.answer(best, "best", [flag, spelt("require", demands), spelt("for", rows_by)]);
        answer.invocation.files = Some(files_of(drafts));
        Ok(answer)
    }

    /// How far does one step of each key move a whole book, and how many of its rituals?
    pub fn levers_of_book(&self, drafts: &[Draft], metric: &str) -> Result<Answer<'a>, Error> {
        let levers = self.analyst.book_levers(&self.book(drafts)?, metric)?;
        self.warn_of(&Vec::from_iter(levers.played.iter().map(|(scenario, _)| scenario)), &[]);
        let mut answer = self.answer(levers, "levers", [spelt("metric", [metric])]);
        answer.invocation.files = Some(files_of(drafts));
        Ok(answer)
    }
}
