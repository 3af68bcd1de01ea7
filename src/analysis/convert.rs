//! Works out `convert`: fits each ritual of a book to another system, with its own figures as the
//! targets.

use super::book::{Book, BookEntry, BookRow, EntryNames, read_for_any};
use super::fit::{Fitted, FittedRow, Varied};
use super::{Analyst, Estimate};
use crate::engine::Metric;
use crate::error::Error;
use crate::keys::{Presence, Shape};
use crate::scenario::{Address, Axis, Condition, Draft, Measure, Scenario, Sign};
use crate::words::quoted;
use rayon::prelude::*;

/// Every system has these keys, and they change what its figures mean.
const PLAN_KEYS: [&str; 5] =
    ["plan.tries", "plan.successes", "plan.rest", "plan.rest_minutes", "plan.play"];

pub(crate) struct Conversion {
    /// These are the rituals that the first system allows.
    pub(crate) originals: Vec<Scenario>,
    /// This is the first of their figures that rests on a sample, if any does.
    pub(crate) sampled_original: Option<Estimate>,
    pub(crate) fitted: Fitted,
    /// This fit sets none of the keys that override the rules, if there are keys of both kinds.
    pub(crate) plain: Option<Fitted>,
    pub(crate) dropped: Vec<DroppedTarget>,
    /// Each row says here whether it misses a target, though each of its casters alone would not.
    pub(crate) has_no_common_fit: Vec<bool>,
}

pub(crate) struct DroppedTarget {
    pub(crate) names: EntryNames,
    pub(crate) measure: Measure,
    /// There is no figure at all if the first system forbids the ritual.
    pub(crate) figure: Option<Estimate>,
}

/// An override is a number that replaces what the rules would work out.
fn is_an_override(varied: &Varied) -> bool {
    let key = &varied.axis.keys[0];
    key.key().presence == Presence::Optional
        && matches!(key.shape(), Shape::Whole(_) | Shape::Number { .. })
}

/// Gives the keys that a system marks with `convert=True`.
pub(crate) fn marked_keys(draft: &Draft) -> Result<Vec<Axis>, Error> {
    let rule_set = &draft.rule_set;
    let marked =
        rule_set.rulebook.keys.iter().filter_map(|own| Some((own, own.converted.clone()?)));
    let axes = Error::gather(marked.map(|(own, within)| {
        let path = format!("{}.{}", own.table, own.key.name);
        let refusal = || {
            Error::with_help(
                format!("`{path}` has convert=True, but no range of values"),
                "name the keys with --vary",
            )
        };
        Axis::spanning(Address::new(rule_set, &path)?, within).ok_or_else(refusal)
    }))?;
    match axes.is_empty() {
        true => Err(Error::with_help(
            format!("{} marks no key for converting", rule_set.title),
            "add --vary KEY=VALUES, or convert=True to some keys in its rule file",
        )),
        false => Ok(axes),
    }
}

/// Says whether one ritual's keys mean the same for a character of another scenario.
pub(crate) fn is_of_one_system(one: &Draft, other: &Draft) -> bool {
    other.rule_set.builds_on(&one.rule_set)
}

/// Gives the ritual from which the search starts, for a character in the second system.
fn starting_point(original: &Draft, row: &BookRow, character: &Draft) -> Draft {
    let address = |key: &str| Address::new(&character.rule_set, key).ok();
    let mut keys = original.own_keys();
    keys.retain(|key| is_of_one_system(original, character) || PLAN_KEYS.contains(&key.as_str()));
    // A plan that all the casters' files share goes with the ritual, unless the character has its own.
    let is_shared = |key: &Address| {
        row.entries.iter().all(|it| it.draft.set_value(key) == original.set_value(key))
    };
    let plan = PLAN_KEYS
        .into_iter()
        .filter_map(address)
        .filter(|it| is_shared(it) && character.set_value(it).is_none());
    let kept =
        keys.iter().filter_map(|key| address(key)).chain(plan).filter(Address::describes_play);
    let draft = character
        .with(&Vec::from_iter(kept.filter_map(|key| Some(key.to(original.set_value(&key)?)))));
    if draft.cell_for_figures().is_ok() || is_of_one_system(original, character) {
        return draft;
    }
    // The ritual needs some keys that the character's file has not.
    let needed = character.rule_set.section("ritual").iter().filter(|key| key.starter);
    let needed = needed
        .filter_map(|key| Some(address(&format!("ritual.{}", key.name))?.to(key.example.clone()?)));
    let mut needed = Vec::from_iter(needed.filter(|it| draft.set_value(&it.address).is_none()));
    for at in (0..needed.len()).rev() {
        let spare = needed.remove(at);
        if draft.with(&needed).cell_for_figures().is_err() {
            needed.insert(at, spare);
        }
    }
    draft.with(&needed)
}

/// Gives a ritual as it is, or else with the first value of some key that the rules allow.
fn any_allowed(draft: &Draft, varied: &[Varied]) -> Result<Scenario, Error> {
    super::fit::first_allowed(draft, varied).map_or_else(|| draft.scenario(), Ok)
}

/// Reads the figures to match, which are by default success and the price in silver.
fn matched(
    typed: &[&str],
    originals: &[&Scenario],
    starts: &[Scenario],
) -> Result<Vec<Measure>, Error> {
    let is_real = |measure: &Measure, it: &Scenario| {
        measure.metric().is_none_or(|metric| it.ritual.sheet.metric(metric).is_some())
    };
    let read = |typed: &str| {
        let first = read_for_any(originals.iter().copied(), |sheet| Measure::parse(typed, sheet))?;
        let second = read_for_any(starts, |sheet| Measure::parse(typed, sheet))?;
        let is_in_both = originals.iter().any(|it| is_real(&first, it))
            && starts.iter().any(|it| is_real(&second, it));
        match first.unit() == second.unit() && is_in_both {
            true => Ok(first),
            false => Err(Error::with_help(
                format!("the two systems do not count {} in the same unit", quoted(typed)),
                "match a figure that they share, such as silver_until_success or minutes",
            )),
        }
    };
    if !typed.is_empty() {
        return Error::gather(typed.iter().map(|typed| read(typed)));
    }
    let price = read(&Measure::until_success(Metric::SILVER).to_string()).ok();
    Ok([Measure::Success].into_iter().chain(price).collect())
}

impl Analyst<'_> {
    /// `character` gives the same caster as an entry's, in the second system.
    pub(crate) fn convert<'c>(
        &self,
        book: &Book,
        character: impl Fn(&BookEntry) -> &'c Draft,
        varied: Vec<Varied>,
        typed: &[&str],
    ) -> Result<Conversion, Error> {
        let mut second = book.clone();
        for (row, converted) in book.rows.iter().zip(&mut second.rows) {
            converted
                .entries
                .iter_mut()
                .for_each(|it| it.draft = starting_point(&it.draft, row, character(it)));
        }
        let originals = book.scenarios()?;
        for (entry, original) in book.entries().zip(&originals) {
            let has_steps = original.as_ref().is_ok_and(|it| it.ritual.sheet.is_a_campaign());
            if has_steps && !is_of_one_system(&entry.draft, character(entry)) {
                return Err(Error::with_help(
                    format!("{} is a campaign, not one ritual", quoted(&entry.names.ritual)),
                    "convert the ritual of each step, and then write the campaign with those",
                ));
            }
        }
        let drafts = Vec::from_iter(second.entries().map(|entry| &entry.draft));
        let starts = Vec::from_par_iter(drafts.par_iter().map(|draft| any_allowed(draft, &varied)));
        // A character who can cast nothing has a mistake, unless the first system forbids that ritual too.
        let needed = starts.iter().zip(&originals).filter(|(_, original)| original.is_ok());
        let allowed =
            Error::gather(needed.map(|(start, _)| start.clone())).map_err(Error::cut_short)?;
        let measures = matched(typed, &Vec::from_iter(originals.iter().flatten()), &allowed)?;

        self.progress.expect(originals.iter().flatten().count());
        let figures = originals.par_iter().map(|original| {
            let Ok(original) = original else { return Ok(None) };
            let results = self.deciding().analyze(original)?;
            let figure = |it: &Measure| {
                it.in_sheet(&results.sheet)
                    .map_or(Estimate::no_such_rule(), |it| results.measure(&it))
            };
            Ok(Some(Vec::from_iter(measures.iter().map(figure))))
        });
        let figures = figures.collect::<Result<Vec<_>, Error>>()?;
        let sampled_original = figures
            .iter()
            .flatten()
            .flatten()
            .copied()
            .find(|it| it.trials_if_unsolved().is_some());
        let (mut targets, mut dropped) = (Vec::new(), Vec::new());
        for ((entry, figures), start) in book.entries().zip(figures).zip(&starts) {
            let mut own = Vec::new();
            for (at, measure) in measures.iter().enumerate() {
                let figure = figures.as_ref().map(|figures| figures[at]);
                let there = start.as_ref().ok().and_then(|it| measure.in_sheet(&it.ritual.sheet));
                match figure.and_then(|it| it.value()).zip(there) {
                    Some((amount, measure)) => {
                        own.push(Condition { measure, sign: Sign::Equal, amount })
                    }
                    None => dropped.push(DroppedTarget {
                        names: entry.names.clone(),
                        measure: measure.clone(),
                        figure,
                    }),
                }
            }
            targets.push(own);
        }

        let plain = self.start_from_a_plain_ritual(&mut second, &targets, &varied)?;
        let fitted = self.fit(&second, targets, varied.clone())?;
        let has_no_common_fit = self.rows_with_no_common_fit(&fitted, varied)?;
        Ok(Conversion {
            originals: originals.into_iter().flatten().collect(),
            sampled_original,
            fitted,
            plain,
            dropped,
            has_no_common_fit,
        })
    }

    /// Fits the keys that are no overrides, and has each ritual start from those values.
    fn start_from_a_plain_ritual(
        &self,
        book: &mut Book,
        targets: &[Vec<Condition>],
        varied: &[Varied],
    ) -> Result<Option<Fitted>, Error> {
        let (overrides, plain): (Vec<_>, Vec<_>) = varied.iter().cloned().partition(is_an_override);
        if overrides.is_empty() || plain.is_empty() {
            return Ok(None);
        }
        let mut bare = book.clone();
        let entries = bare.rows.iter_mut().flat_map(|row| &mut row.entries);
        let unset = Vec::from_iter(
            overrides.iter().flat_map(|it| &it.axis.keys).map(|key| key.to(Default::default())),
        );
        let mut has_its_own = Vec::new();
        for entry in entries {
            let set = Vec::from_iter(
                unset.iter().filter(|it| entry.draft.set_value(&it.address).is_some()).cloned(),
            );
            has_its_own.push(!set.is_empty());
            entry.draft = entry.draft.with(&set);
        }
        let fitted = self.fit(&bare, targets.to_vec(), plain)?;
        let entries = book
            .rows
            .iter_mut()
            .flat_map(|row| &mut row.entries)
            .zip(fitted.entries())
            .zip(has_its_own);
        entries
            .filter(|(_, has_its_own)| !has_its_own)
            .for_each(|((entry, found), _)| entry.draft = found.draft.clone());
        Ok(Some(fitted))
    }

    /// Fits each caster alone to each ritual that misses a target.
    fn rows_with_no_common_fit(
        &self,
        fitted: &Fitted,
        mut varied: Vec<Varied>,
    ) -> Result<Vec<bool>, Error> {
        varied.retain(|it| !it.is_shared);
        let misses_a_target = |row: &&FittedRow| row.entries.len() > 1 && !row.is_served();
        let entries = fitted.rows.iter().filter(misses_a_target).flat_map(|row| &row.entries);
        let targets = entries
            .clone()
            .map(|it| it.aims.iter().map(|aim| aim.target.clone()).collect())
            .collect();
        let rows = entries.map(|it| BookRow {
            name: String::new(),
            entries: vec![BookEntry { names: it.names.clone(), draft: it.draft.clone() }],
        });
        let alone = self.fit(&Book { rows: rows.collect() }, targets, varied)?;
        let mut alone = alone.rows.iter().map(FittedRow::is_served);
        let has_no_common_fit = |row| {
            misses_a_target(&row)
                && alone.by_ref().take(row.entries.len()).fold(true, |all, it| all & it)
        };
        Ok(fitted.rows.iter().map(has_no_common_fit).collect())
    }
}
