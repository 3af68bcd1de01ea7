//! Describes patch notes: the keys that changed, and a table of the rituals that moved.

use super::MOST_ROWS;
use super::book::{from_and_to, who};
use super::phrases::only_if;
use crate::analysis::check::ChangedKey;
use crate::analysis::patch_notes::{FigureMove, KeyChange, PatchColumn, PatchLine, PatchNotes};
use crate::report::document::Block;
use crate::report::figures::{self, heading};
use crate::report::table::Table;
use crate::scenario::Measure;
use crate::words::{abridged, count, first_few, shortened};

const MOST_KEYS: usize = 30;

pub(super) fn changed_key(ChangedKey { key, old, new }: &ChangedKey) -> String {
    let [old, new] = [old, new]
        .map(|value| value.as_deref().map_or("not set".into(), |value| shortened(value, 200)));
    format!("{key}: {old} → {new}")
}

impl FigureMove {
    pub(super) fn in_words(&self) -> String {
        match self.after.filter(|_| !self.has_moved) {
            Some(unmoved) => figures::in_a_sentence(&unmoved, self.measure.unit()),
            None => from_and_to([self.before, self.after], self.measure.unit(), "none"),
        }
    }

    fn change(&self) -> Option<String> {
        let difference = self.after?.minus(&self.before?).filter(|_| self.has_moved)?;
        Some(figures::difference(difference, self.measure.unit()))
    }
}

impl PatchNotes {
    pub(super) fn heading(&self, column: &PatchColumn) -> String {
        let is_until_success =
            |line: &PatchLine| line.price.as_ref().is_none_or(Measure::is_until_success);
        match column {
            PatchColumn::Figure(measure) => heading(measure),
            PatchColumn::Price if self.lines().all(is_until_success) => {
                "Price until success".into()
            }
            PatchColumn::Price => "Price".into(),
        }
    }

    /// Gives the columns in which some ritual moved.
    pub(super) fn moved_columns(&self) -> impl Iterator<Item = &PatchColumn> {
        self.columns.iter().filter(|column| {
            self.lines().any(|line| line.under(column).is_some_and(|it| it.has_moved))
        })
    }

    fn key_list(&self) -> Vec<Block> {
        let line = |KeyChange { change, rituals }: &KeyChange| {
            let rituals = first_few(rituals.iter().map(|name| abridged(name, 60)), 3);
            changed_key(change) + &only_if(!rituals.is_empty(), format!(", in {rituals}"))
        };
        let more = self.keys.len().checked_sub(MOST_KEYS).filter(|&more| more > 0);
        let more = more.map(|more| count(more as f64, "more changes"));
        let lines = Vec::from_iter(self.keys.iter().take(MOST_KEYS).map(line).chain(more));
        if lines.is_empty() {
            Vec::new()
        } else {
            vec![Block::Text("What changed:".into()), Block::List(lines)]
        }
    }

    /// Gives a line's remark, after its largest move if no column shows a move of its ritual.
    fn remark(&self, line: &PatchLine, ritual: &[PatchLine]) -> String {
        let shows_a_move = |line: &PatchLine| {
            self.columns.iter().any(|it| line.under(it).is_some_and(|it| it.has_moved))
        };
        let other = line.largest(&self.columns).filter(|_| !ritual.iter().any(shows_a_move));
        let other = other.map(|it| format!("{} {}", it.measure.in_words(), it.in_words()));
        Vec::from_iter(other.into_iter().chain([line.remark.clone()]).filter(|it| !it.is_empty()))
            .join(", ")
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let lines =
            self.moved.iter().flat_map(|ritual| ritual.iter().map(move |line| (ritual, line)));
        // With more figures, the table would be too wide to read.
        let shows_changes = self.moved_columns().count() <= 2;
        // A remark would squeeze the figures, so beside any it goes under the table.
        let has_figures = self.moved_columns().next().is_some();
        let remarks = lines.clone().take(MOST_ROWS).filter_map(|(ritual, line)| {
            let remark = Some(self.remark(line, ritual)).filter(|it| has_figures && !it.is_empty());
            remark.map(|remark| format!("{}: {remark}", who(&line.names)))
        });
        let remarks = Some(Vec::from_iter(remarks)).filter(|it| !it.is_empty());
        let table = Table::of(lines.take(MOST_ROWS))
            .show_text("Ritual", |(ritual, line)| {
                only_if(std::ptr::eq(&ritual[0], line), &line.names.ritual)
            })
            .show_text("Caster", |(_, line)| &line.names.caster)
            .each(self.moved_columns(), |table, column| {
                table
                    .show_figure(self.heading(column), move |(_, line)| {
                        line.under(column).map(FigureMove::in_words)
                    })
                    .show_figure("Change", move |(_, line)| {
                        line.under(column)?.change().filter(|_| shows_changes)
                    })
            })
            .show_text("", |(ritual, line)| only_if(!has_figures, self.remark(line, ritual)));
        let mut blocks = self.key_list();
        if !self.moved.is_empty() {
            blocks.push(table.block());
            blocks.extend(remarks.map(Block::List));
            blocks.extend((self.unmoved > 0).then(|| {
                Block::Text(format!(
                    "{} did not move.",
                    count(self.unmoved as f64, "other rituals")
                ))
            }));
        }
        blocks
    }
}
