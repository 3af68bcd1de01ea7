//! Words what the answers about a whole book share: the names of its rows, and a figure's move.

use crate::analysis::Estimate;
use crate::analysis::book::EntryNames;
use crate::engine::Unit;
use crate::report::document::Block;
use crate::report::figures;
use crate::report::table::Table;
use crate::words::{abridged, count};
use std::collections::BTreeSet;

/// Names a ritual in a sentence, with its caster if it has one.
pub(super) fn who(EntryNames { ritual, caster, .. }: &EntryNames) -> String {
    let ritual = abridged(ritual, 60);
    if caster.is_empty() { ritual } else { format!("{ritual} ({})", abridged(caster, 40)) }
}

/// Words a book's size, as in `30 rituals and 3 casters`.
pub(super) fn size<'a>(all: impl Iterator<Item = &'a EntryNames> + Clone) -> String {
    let rituals = BTreeSet::from_iter(all.clone().map(|it| &it.ritual)).len();
    let casters = BTreeSet::from_iter(all.clone().map(|it| &it.caster)).len();
    match count(rituals as f64, "rituals") {
        each_with_one_caster if all.count() == rituals => each_with_one_caster,
        rituals => format!("{rituals} and {casters} casters"),
    }
}

/// Words a figure before and after, as in `60.0% → 45.0%`. `missing` stands for a side that has none.
pub(super) fn from_and_to(sides: [Option<Estimate>; 2], unit: Unit, missing: &str) -> String {
    let [before, after] =
        sides.map(|side| side.map_or(missing.into(), |it| figures::in_a_sentence(&it, unit)));
    // A unit that both have is given once.
    let shared = Some(format!(" {}", unit.name())).filter(|it| after.ends_with(it));
    format!("{} → {after}", shared.and_then(|it| before.strip_suffix(&it)).unwrap_or(&before))
}

/// Says that a table stops short, if it does.
pub(super) fn cut_short(lines: usize, file: &str) -> Option<Block> {
    (lines > super::MOST_ROWS)
        .then(|| Block::Note(format!("Only the first 1,000 lines are shown; {file} has them all.")))
}

impl<'a, R: Copy + 'a> Table<'a, R> {
    /// Adds the columns `scenario`, `ritual` and `caster`.
    pub(super) fn names(self, get: impl Fn(R) -> &'a EntryNames + Copy + 'a) -> Self {
        self.text("scenario", move |row| &get(row).scenario)
            .text("ritual", move |row| &get(row).ritual)
            .optional_text("caster", move |row| Some(&get(row).caster).filter(|it| !it.is_empty()))
    }
}
