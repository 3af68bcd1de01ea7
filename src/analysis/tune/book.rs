//! Works out `tune` over several keys, several targets or a whole book.

use crate::analysis::Analyst;
use crate::analysis::book::{Book, read_for_any};
use crate::analysis::fit::{Aim, Fitted, FittedEntry, Varied, first_allowed};
use crate::error::{Diagnostic, Error};
use crate::scenario::{Condition, Scenario};
use rayon::prelude::*;

pub(crate) struct TunedBook(pub(crate) Fitted);

impl TunedBook {
    /// Gives the targets that no value reaches. That is only known of one key and one target.
    pub(crate) fn out_of_reach(&self) -> impl Iterator<Item = &FittedEntry> {
        let is_one_of_each =
            self.0.varied.len() == 1 && self.0.entries().all(|it| it.aims.len() <= 1);
        let is_beyond =
            move |aim: &Aim| aim.after.is_some() && !aim.is_in_reach && !aim.target.is_a_bound();
        self.0.entries().filter(move |entry| is_one_of_each && entry.aims.iter().any(is_beyond))
    }

    /// A ritual that the rules forbid has no target to miss.
    pub(crate) fn is_met(&self) -> bool {
        let mut aims =
            self.0.aims().map(|(_, aim)| aim).filter(|aim| aim.after.is_some()).peekable();
        aims.peek().is_some()
            && aims.all(|aim| !aim.is_broken())
            && self.out_of_reach().next().is_none()
    }
}

/// Gives those of the book's targets that a ritual has a figure for, and its row's own in their place.
fn targets_of(scenario: &Scenario, typed: &[&str]) -> Result<Vec<Condition>, Error> {
    let sheet = &scenario.ritual.sheet;
    let own = Error::gather(scenario.draft.own_targets().iter().map(|(typed, place)| {
        Condition::target(typed, sheet)
            .map_err(|it| Diagnostic::at(it.diagnostics()[0].clone(), place.clone()).into())
    }))?;
    let mut targets =
        Vec::from_iter(typed.iter().filter_map(|typed| Condition::target(typed, sheet).ok()));
    targets.retain(|target| own.iter().all(|own| own.measure != target.measure));
    Ok([targets, own].concat())
}

impl Analyst<'_> {
    pub(crate) fn tune_book(
        &self,
        book: &Book,
        varied: Vec<Varied>,
        typed: &[&str],
    ) -> Result<TunedBook, Error> {
        let drafts = Vec::from_iter(book.entries().map(|entry| &entry.draft));
        let allowed =
            Vec::from_par_iter(drafts.par_iter().map(|draft| first_allowed(draft, &varied)));
        // A ritual that no value makes legal has a mistake, unless it is only beyond some casters.
        let mut each = allowed.iter();
        let rows = book
            .rows
            .iter()
            .filter(|row| each.by_ref().take(row.entries.len()).flatten().count() == 0);
        Error::gather(rows.map(|row| row.entries[0].draft.scenario())).map_err(Error::cut_short)?;

        Error::gather(typed.iter().map(|typed| {
            read_for_any(allowed.iter().flatten(), |it| Condition::target(typed, it))
        }))?;
        let targets =
            allowed.iter().map(|it| it.as_ref().map_or(Ok(Vec::new()), |it| targets_of(it, typed)));
        let targets = Error::gather(targets).map_err(Error::cut_short)?;
        if targets.iter().all(Vec::is_empty) {
            let fix = "add --target, as in --target success=70%, or give the list a column target.success";
            return Err(Error::with_help("there is no target", fix));
        }
        self.fit(book, targets, varied).map(TunedBook)
    }
}
