//! Works out `diff`: plays a book before and after a change, and joins the two by ritual and caster.

use super::baseline::{RULE_FILE, keys_of, text_of};
use super::book::{Book, BookEntry, read_for_any};
use super::cells::IfAllowed;
use super::check::ChangedKey;
use super::patch_notes::{FigureMove, PatchLine, PatchNotes};
use super::{Analyst, Estimate, frames};
use crate::error::Error;
use crate::scenario::{Address, Measure, Scenario};
use rayon::prelude::*;
use std::collections::BTreeSet;

pub(crate) struct Diff {
    pub(crate) notes: PatchNotes,
    /// These are the rituals of both sides that the rules allow.
    pub(crate) scenarios: Vec<Scenario>,
}

/// This is one ritual for one caster, on one side of the change.
struct Side<'a> {
    entry: &'a BookEntry,
    scenario: IfAllowed<Scenario>,
    figures: Vec<(Measure, Estimate)>,
}

impl Side<'_> {
    fn figure(&self, name: &str) -> Option<Estimate> {
        let listed = self.figures.iter().find(|(measure, _)| measure.to_string() == name);
        // An outcome that a ritual does not list has no chance.
        let unlisted =
            (self.scenario.is_ok() && name.starts_with("outcome.")).then(|| Estimate::exactly(0.0));
        listed.map(|(_, figure)| *figure).or(unlisted)
    }
}

/// Gives the keys that either side sets, and that come to other values.
fn changed_keys(sides: [&Side; 2]) -> Vec<ChangedKey> {
    let set = sides.map(|side| keys_of(&side.entry.draft));
    let keys = BTreeSet::from_iter(set.iter().flat_map(|keys| keys.keys()));
    let changed = keys.into_iter().map(|key| {
        let [old, new] = [0, 1].map(|side| {
            let unset = || {
                let scenario = sides[side].scenario.as_ref().ok()?;
                scenario.value(&Address::new(scenario.rule_set(), key).ok()?)
            };
            set[side].get(key).cloned().or_else(|| unset().as_ref().map(text_of))
        });
        ChangedKey { key: key.clone(), old, new }
    });
    let is_another_system = set[0].get("system") != set[1].get("system");
    changed.filter(|it| it.old != it.new && !(is_another_system && it.key == RULE_FILE)).collect()
}

fn line(sides @ [old, new]: [Option<&Side>; 2]) -> PatchLine {
    let latest = new.or(old).expect("one side has the ritual");
    let (mut seen, allowed) = (BTreeSet::new(), sides.map(|side| side?.scenario.as_ref().ok()));
    let measures =
        [new, old].into_iter().flatten().flat_map(|side| &side.figures).map(|(measure, _)| measure);
    let figures = measures.filter(|it| seen.insert(it.to_string())).map(|measure| {
        let [before, after] = sides.map(|side| side?.figure(&measure.to_string()));
        FigureMove::tested(measure.clone(), before, after)
    });
    let remark = match sides.map(|side| side.map(|it| it.scenario.as_ref())) {
        [None, _] => "new".into(),
        [_, None] => "removed".into(),
        [Some(Ok(_)), Some(Err(rule))] => format!("no longer allowed: {rule}"),
        [Some(Err(_)), Some(Ok(_))] => "now allowed".into(),
        [Some(Err(_)), Some(Err(_))] => "not allowed".into(),
        _ => String::new(),
    };
    PatchLine {
        names: latest.entry.names.clone(),
        price: allowed[1].or(allowed[0]).map(|it| Measure::price(&it.ritual.sheet)),
        figures: figures.collect(),
        keys: old.zip(new).map(|both| changed_keys(both.into())).unwrap_or_default(),
        is_news: false,
        remark,
    }
}

impl Analyst<'_> {
    fn sides<'b>(
        &self,
        book: &'b Book,
        scenarios: Vec<IfAllowed<Scenario>>,
        chosen: &[Measure],
    ) -> Result<Vec<Side<'b>>, Error> {
        let side = |(entry, scenario): (&'b BookEntry, IfAllowed<Scenario>)| {
            let Ok(allowed) = &scenario else {
                return Ok(Side { entry, scenario, figures: Vec::new() });
            };
            let (results, sheet) = (self.deciding().analyze(allowed)?, &allowed.ritual.sheet);
            let outcomes = sheet.outcomes.iter().map(Measure::outcome);
            let measures = match chosen {
                [] => Measure::summarised(sheet)
                    .into_iter()
                    .chain(outcomes)
                    .chain(Measure::terms(sheet))
                    .collect(),
                _ => Vec::from_iter(chosen.iter().filter_map(|measure| measure.in_sheet(sheet))),
            };
            let figures =
                measures.into_iter().map(|it| (it.clone(), results.measure(&it))).collect();
            Ok(Side { entry, scenario, figures })
        };
        self.progress.expect(scenarios.iter().flatten().count());
        Vec::from_iter(book.entries().zip(scenarios)).into_par_iter().map(side).collect()
    }

    /// With `typed` figures, only those count. `is_changed` says that the new book is the old one with
    /// a change, which may forbid a ritual to every caster.
    pub(crate) fn diff(
        &self,
        old: &Book,
        new: &Book,
        is_changed: bool,
        typed: &[&str],
    ) -> Result<Diff, Error> {
        let before = old.scenarios()?;
        let after = match is_changed {
            true => Vec::from_par_iter(
                Vec::from_iter(new.entries()).par_iter().map(|it| it.draft.cell()),
            ),
            false => new.scenarios()?,
        };
        if after.iter().all(Result::is_err) {
            new.scenarios()?;
        }
        let read = |typed: &&str| {
            read_for_any(after.iter().chain(&before).flatten(), |it| Measure::parse(typed, it))
        };
        let chosen = Error::gather(typed.iter().map(read))?;
        let sides = [self.sides(old, before, &chosen)?, self.sides(new, after, &chosen)?];

        // A lone ritual or a lone caster on each side is the same one, whatever its name.
        let is_one_ritual = old.rows.len() == 1 && new.rows.len() == 1;
        let is_one_caster =
            [old, new].iter().flat_map(|book| &book.rows).all(|row| row.entries.len() == 1);
        let all = Vec::from_iter(
            [1, 0].into_iter().flat_map(|at| sides[at].iter().map(move |side| (at, side))),
        );
        let keys = all.iter().map(|(_, Side { entry, .. })| {
            let ritual = if is_one_ritual { "" } else { &entry.names.ritual };
            format!("{ritual:?} {}", if is_one_caster { "" } else { &entry.names.caster })
        });
        let lines = frames::groups(&Vec::from_iter(keys)).into_iter().map(|places| {
            line([0, 1].map(|at| {
                places.iter().map(|&place| all[place]).find(|it| it.0 == at).map(|it| it.1)
            }))
        });
        let notes = PatchNotes::new(lines.collect(), chosen);
        Ok(Diff {
            notes,
            scenarios: sides.into_iter().rev().flatten().flat_map(|side| side.scenario).collect(),
        })
    }
}
