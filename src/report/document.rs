//! A page in no particular format. Every string in it is plain text, which each format escapes.

use super::charts::Chart;
use super::explorer::Explorer;

pub(crate) struct Page {
    pub(super) title: String,
    pub(super) blocks: Vec<Block>,
}

pub(crate) enum Block {
    /// With the anchor that links to it, if any does.
    Heading(String, Option<String>),
    /// The answer, in a sentence.
    Lead(String),
    Text(String),
    /// Small print.
    Note(String),
    List(Vec<String>),
    Code(String),
    Table(TextTable),
    Charts(Vec<Chart>),
    Explorer(Explorer),
    /// Detail that folds away, under its title.
    Fold(String, Vec<Block>),
}

pub(crate) struct TextTable {
    pub(super) columns: Vec<(String, Align)>,
    pub(super) rows: Vec<Vec<String>>,
    /// For each row, the anchor that its first cell links to.
    pub(super) anchors: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Align {
    Text,
    Figure,
}

impl TextTable {
    /// Columns of text, and then columns of figures.
    pub(super) fn new<S: ToString>(text: &[S], figures: &[S]) -> Self {
        let columns = text.iter().map(|name| (name.to_string(), Align::Text));
        let columns = columns.chain(figures.iter().map(|name| (name.to_string(), Align::Figure)));
        Self { columns: columns.collect(), rows: Vec::new(), anchors: Vec::new() }
    }

    pub(super) fn then_text(mut self, name: &str) -> Self {
        self.columns.push((name.to_string(), Align::Text));
        self
    }

    /// A column that is empty in every row is left out.
    pub(super) fn block(mut self, rows: impl IntoIterator<Item = Vec<String>>) -> Block {
        self.rows.extend(rows);
        self.rows.iter_mut().for_each(|row| row.resize(self.columns.len(), String::new()));
        for column in (1..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        Block::Table(self)
    }
}

impl Page {
    fn all_blocks(&self) -> Vec<&Block> {
        let mut all: Vec<&Block> = self.blocks.iter().collect();
        let mut at = 0;
        while let Some(block) = all.get(at) {
            if let Block::Fold(_, inner) = block {
                all.extend(inner);
            }
            at += 1;
        }
        all
    }

    pub(super) fn charts(&self) -> Vec<&Chart> {
        let charts = self.all_blocks().into_iter().filter_map(|block| {
            if let Block::Charts(charts) = block { Some(charts) } else { None }
        });
        charts.flatten().collect()
    }

    pub(super) fn explorers(&self) -> Vec<&Explorer> {
        self.all_blocks()
            .into_iter()
            .filter_map(
                |block| if let Block::Explorer(explorer) = block { Some(explorer) } else { None },
            )
            .collect()
    }
}
