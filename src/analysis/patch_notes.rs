//! Arranges what a change does as patch notes, for `diff` and for a failed `check`.

use super::book::EntryNames;
use super::check::ChangedKey;
use super::miss::scaled_gap;
use super::{Estimate, frames};
use crate::scenario::Measure;

pub(crate) struct PatchNotes {
    pub(crate) keys: Vec<KeyChange>,
    /// Each ritual that moved has a line for each caster. The largest move comes first.
    pub(crate) moved: Vec<Vec<PatchLine>>,
    pub(crate) unmoved: usize,
    /// This is the first figure that rests on a sample, if any does.
    pub(crate) sampled: Option<Estimate>,
    pub(crate) columns: Vec<PatchColumn>,
}

pub(crate) enum PatchColumn {
    Figure(Measure),
    /// Each system has its own figure for this.
    Price,
}

pub(crate) struct KeyChange {
    pub(crate) change: ChangedKey,
    /// These rituals have the change. The list is empty if all do.
    pub(crate) rituals: Vec<String>,
}

/// A line tells of one ritual for one caster.
pub(crate) struct PatchLine {
    pub(crate) names: EntryNames,
    pub(crate) price: Option<Measure>,
    pub(crate) figures: Vec<FigureMove>,
    pub(crate) keys: Vec<ChangedKey>,
    pub(crate) remark: String,
    /// This says whether the line is to be listed even if no figure moved.
    pub(crate) is_news: bool,
}

/// A side has no estimate where it lacks the ritual or the figure, or forbids the ritual.
pub(crate) struct FigureMove {
    pub(crate) measure: Measure,
    pub(crate) before: Option<Estimate>,
    pub(crate) after: Option<Estimate>,
    pub(crate) has_moved: bool,
}

impl FigureMove {
    /// A figure has moved if it differs by more than the noise, or exists on one side only.
    pub(super) fn tested(
        measure: Measure,
        before: Option<Estimate>,
        after: Option<Estimate>,
    ) -> Self {
        let has_moved = match (before, after) {
            (Some(before), Some(after)) => after.differs_significantly(&before),
            _ => before.or(after).is_some_and(|it| it.is_nonzero() || measure == Measure::Success),
        };
        Self { measure, before, after, has_moved }
    }

    pub(crate) fn values(&self) -> Option<(f64, f64)> {
        self.before?.value().zip(self.after?.value())
    }

    /// Gives its size on the scale of `tune`'s misses. The size is infinite if only one side has the figure.
    pub(crate) fn size(&self) -> f64 {
        match self.values() {
            _ if !self.has_moved => 0.0,
            Some((before, after)) => scaled_gap(before, after, self.measure.unit()),
            None => f64::INFINITY,
        }
    }
}

impl PatchLine {
    pub(crate) fn under(&self, column: &PatchColumn) -> Option<&FigureMove> {
        let name = match column {
            PatchColumn::Figure(measure) => measure.to_string(),
            PatchColumn::Price => self.price.as_ref()?.to_string(),
        };
        self.figures.iter().find(|figure| figure.measure.to_string() == name)
    }

    pub(crate) fn moves(&self) -> impl Iterator<Item = &FigureMove> {
        self.figures.iter().filter(|figure| figure.has_moved)
    }

    /// Gives its largest move in the columns, or else that of any figure.
    pub(crate) fn largest(&self, columns: &[PatchColumn]) -> Option<&FigureMove> {
        let larger =
            |one: &'_ FigureMove, other: &'_ FigureMove| other.size() as f32 > one.size() as f32;
        let shown =
            columns.iter().filter_map(|column| self.under(column)).filter(|it| it.has_moved);
        let shown = shown.reduce(|one, other| if larger(one, other) { other } else { one });
        shown.or_else(|| {
            self.moves().reduce(|one, other| if larger(one, other) { other } else { one })
        })
    }
}

impl PatchNotes {
    /// With no `chosen` figures, the columns are success, the price and the designer's own figures.
    pub(super) fn new(lines: Vec<PatchLine>, chosen: Vec<Measure>) -> Self {
        let figures = lines.iter().flat_map(|line| &line.figures);
        let sampled = figures
            .clone()
            .flat_map(|it| [it.before, it.after])
            .flatten()
            .find(|it| it.trials_if_unsolved().is_some());
        let mut columns = Vec::from_iter(chosen.into_iter().map(PatchColumn::Figure));
        if columns.is_empty() {
            let own = Vec::from_iter(
                figures.filter(|it| it.has_moved && matches!(it.measure, Measure::Own(_))),
            );
            let firsts =
                frames::groups(&Vec::from_iter(own.iter().map(|it| it.measure.to_string())));
            columns.extend([PatchColumn::Figure(Measure::Success), PatchColumn::Price]);
            columns.extend(
                firsts
                    .iter()
                    .take(2)
                    .map(|places| PatchColumn::Figure(own[places[0]].measure.clone())),
            );
        }

        let groups =
            frames::groups(&Vec::from_iter(lines.iter().map(|line| line.names.ritual.clone())));
        let (keys, all) = (key_changes(&lines, groups.len()), groups.len());
        let mut lines = Vec::from_iter(lines.into_iter().map(Some));
        let rituals = groups
            .iter()
            .map(|places| Vec::from_iter(places.iter().filter_map(|&at| lines[at].take())));
        let has_moved = |lines: &Vec<PatchLine>| {
            lines.iter().any(|it| it.is_news || it.moves().next().is_some())
        };
        let mut moved = Vec::from_iter(rituals.filter(has_moved).map(Some));
        let size = |lines: &Vec<PatchLine>| {
            let sizes = lines.iter().filter_map(|line| line.largest(&columns));
            // Single precision makes ties of sizes that differ only by rounding.
            sizes.map(|it| f64::from(it.size().min(1e30) as f32)).reduce(f64::max)
        };
        let order = frames::order(&Vec::from_iter(moved.iter().flatten().map(size)), true);
        let moved = Vec::from_iter(order.into_iter().filter_map(|at| moved[at].take()));
        Self { keys, unmoved: all - moved.len(), moved, sampled, columns }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &PatchLine> + Clone {
        self.moved.iter().flatten()
    }
}

/// Lists each change of a key once, with the rituals that have it.
fn key_changes(lines: &[PatchLine], all_rituals: usize) -> Vec<KeyChange> {
    let each = Vec::from_iter(
        lines.iter().flat_map(|line| line.keys.iter().map(move |key| (&line.names.ritual, key))),
    );
    let keys =
        Vec::from_iter(each.iter().map(|(_, it)| format!("{:?}", (&it.key, &it.old, &it.new))));
    let change = |places: Vec<usize>| {
        let mut rituals = Vec::from_iter(places.iter().map(|&at| each[at].0.clone()));
        rituals.dedup();
        rituals.truncate(if rituals.len() == all_rituals { 0 } else { usize::MAX });
        KeyChange { change: each[places[0]].1.clone(), rituals }
    };
    let mut changes = Vec::from_iter(frames::groups(&keys).into_iter().map(change));
    changes.sort_by_key(|it| !it.rituals.is_empty());
    changes
}
