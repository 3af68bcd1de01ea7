//! Defines a page as blocks in no particular format. Every string in it is plain text, which each format escapes.

use super::charts::{self, Chart};
use crate::error::Error;
use crate::scenario::Look;

pub(crate) struct Page {
    pub(super) title: String,
    pub(super) blocks: Vec<Block>,
}

pub(crate) enum Block {
    Heading(String),
    /// A subheading stands under the headings of an author's own page.
    Subheading(String),
    /// A section is one scenario's part of a page, which a table can link to.
    Section {
        title: String,
        anchor: String,
        blocks: Vec<Block>,
    },
    Links(Vec<Link>),
    /// The lead is the answer's sentence.
    Lead(String),
    Text(String),
    /// A note is small print.
    Note(String),
    List(Vec<String>),
    Code(String),
    Table(TextTable),
    Charts(Vec<Chart>),
    Explorer(SweepExplorer),
    /// A fold hides detail under its title.
    Fold(String, Vec<Block>),
    /// An extra is a fold that is not printed on paper.
    Extra(String, Vec<Block>),
}

impl Block {
    /// Gives the block as it stands within a page that has headings of its own.
    pub(super) fn demoted(self) -> Self {
        if let Self::Heading(text) = self { Self::Subheading(text) } else { self }
    }
}

pub(crate) struct TextTable {
    pub(super) columns: Vec<(String, Align)>,
    pub(super) rows: Vec<Vec<String>>,
    /// Each row's first cell links to its anchor, if there are any.
    pub(super) anchors: Vec<String>,
    /// Each column that can be sorted has a key for each row, and any other has none.
    pub(super) sort_keys: Vec<Vec<Option<f64>>>,
    /// This says whether it must keep its columns even on a phone.
    pub(super) is_a_grid: bool,
}

pub(crate) struct Link {
    pub(super) text: String,
    /// The file is one of the report's own.
    pub(super) file: String,
}

/// An explorer has sliders and menus over a sweep's grid. Its script only looks figures up, so they read as they
/// do in every other format.
pub(crate) struct SweepExplorer {
    /// The explorer is also written by itself, to this file.
    pub(super) file: String,
    pub(super) title: String,
    /// The id tells it from other explorers in the page's address.
    pub(super) id: String,
    /// In a post, a link may also name it by its place among the answers.
    pub(super) number: Option<usize>,
    pub(super) controls: Vec<Control>,
    pub(super) headings: Vec<String>,
    /// This JSON array gives each cell's sentence, its success in percent, and a figure for each heading.
    pub(super) cells: String,
    /// These assumptions are shown with every figure.
    pub(super) assumes: String,
    /// The small print is shown only when no page is around the explorer.
    pub(super) small_print: Vec<Block>,
}

pub(super) struct Control {
    pub(super) name: String,
    /// The key and its values are spelt as in the page's address.
    pub(super) key: String,
    pub(super) values: Vec<String>,
    pub(super) labels: Vec<String>,
    pub(super) is_slider: bool,
    pub(super) start: usize,
}

impl SweepExplorer {
    /// Gives the height of an iframe that shows all the figures, even on a phone.
    pub(super) fn height(&self) -> usize {
        520 + 44 * self.controls.len().saturating_sub(2)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Align {
    Text,
    Figure,
}

fn each_row_of_charts(blocks: &mut [Block], visit: &mut impl FnMut(&mut Vec<Chart>)) {
    for block in blocks {
        match block {
            Block::Charts(charts) => visit(charts),
            Block::Fold(_, inner)
            | Block::Extra(_, inner)
            | Block::Section { blocks: inner, .. } => each_row_of_charts(inner, visit),
            _ => {}
        }
    }
}

impl Page {
    pub(super) fn restyle(&mut self, look: &Look) -> Result<(), Error> {
        charts::check_choice(&self.charts(), look)?;
        let mut is_first = true;
        each_row_of_charts(&mut self.blocks, &mut |charts| {
            charts.retain(|chart| chart.is_chosen(look));
            charts.iter_mut().for_each(|chart| chart.restyle(look, std::mem::take(&mut is_first)));
        });
        Ok(())
    }

    pub(super) fn all_blocks(&self) -> Vec<&Block> {
        let mut all: Vec<&Block> = self.blocks.iter().collect();
        let mut at = 0;
        while let Some(block) = all.get(at) {
            if let Block::Fold(_, inner)
            | Block::Extra(_, inner)
            | Block::Section { blocks: inner, .. } = block
            {
                all.extend(inner);
            }
            at += 1;
        }
        all
    }

    pub(super) fn charts(&self) -> Vec<&Chart> {
        let charts = self.all_blocks().into_iter().flat_map(|block| match block {
            Block::Charts(charts) => charts.as_slice(),
            _ => &[],
        });
        charts.collect()
    }
}
