//! Writes blocks as plain text, 80 columns wide.

use crate::report::document::{Align, Block, TextTable};
use crate::words::printable;
use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 80;
const LONGEST_FIGURE: usize = 16;
const GAP: &str = "  ";

pub(crate) fn write(blocks: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Heading(text) | Block::Subheading(text) => heading(text),
        Block::Section { title, blocks, .. } => {
            format!("{}\n\n{}", heading(title), write(blocks).trim_end())
        }
        Block::Lead(text) | Block::Text(text) | Block::Note(text) => wrapped(text, ""),
        Block::List(items) => {
            items.iter().map(|item| wrapped(item, "- ")).collect::<Vec<_>>().join("\n")
        }
        Block::Code(code) => textwrap::indent(code.trim_end(), "    "),
        Block::Table(rows) => table(rows),
        Block::Fold(title, inner) | Block::Extra(title, inner) => {
            format!("{title}\n\n{}", write(inner).trim_end())
        }
        Block::Charts(_) | Block::Explorer(_) | Block::Links(_) => String::new(),
    };
    blocks.iter().map(block).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn heading(text: &str) -> String {
    format!("{}\n{}", wrapped(text, ""), "=".repeat(text.width().min(WIDTH)))
}

fn wrapped(text: &str, bullet: &str) -> String {
    let indent = " ".repeat(bullet.len());
    let options =
        textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options.initial_indent(bullet).subsequent_indent(&indent))
}

/// Narrows columns until the table fits, always where that breaks the fewest cells: one long
/// name or "not seen in 1,000,000 trials" must not squeeze every row.
fn widths(lines: &[Vec<String>], table: &TextTable) -> Vec<usize> {
    let cells = |column: usize| lines.iter().map(move |line| &line[column]);
    let columns = 0..table.columns.len();
    let sizes: Vec<Vec<usize>> =
        columns.clone().map(|column| cells(column).map(|cell| cell.width()).collect()).collect();
    let longest_word = |column| {
        cells(column)
            .flat_map(|cell| cell.split_inclusive('-').flat_map(|part| part.split(' ')))
            .map(str::width)
            .max()
            .unwrap_or(0)
            .min(WIDTH * 2 / 5)
    };
    let words: Vec<usize> = columns.clone().map(longest_word).collect();
    let mut widths: Vec<usize> = sizes
        .iter()
        .map(|sizes| sizes.iter().copied().max().unwrap_or(0).clamp(1, WIDTH))
        .collect();
    while widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1) > WIDTH {
        let harm = |&column: &usize| {
            let (width, is_figure) = (widths[column], table.columns[column].1 == Align::Figure);
            // A figure should stay on its line; a phrase in its place may wrap.
            let weight = |size: &usize| if is_figure && *size <= LONGEST_FIGURE { 100 } else { 1 };
            let broken: usize =
                sizes[column][1..].iter().filter(|&&size| size >= width).map(weight).sum();
            (width <= words[column], 1000 * broken / width, std::cmp::Reverse(width))
        };
        match columns.clone().filter(|&column| widths[column] > 1).min_by_key(harm) {
            Some(column) => widths[column] -= 1,
            None => break,
        }
    }
    widths
}

fn table(table: &TextTable) -> String {
    let head = table.columns.iter().map(|column| column.0.clone()).collect();
    let mut lines: Vec<Vec<String>> = [head]
        .into_iter()
        .chain(table.rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()))
        .collect();
    let widths = widths(&lines, table);
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());

    let mut text = Vec::new();
    for line in &lines {
        let wrap =
            |(cell, (&width, column)): (&String, (&usize, &(String, Align)))| -> Vec<String> {
                let indent = if column.1 == Align::Text && width > 12 { " " } else { "" };
                match cell.width() <= width {
                    true => vec![cell.clone()],
                    false => textwrap::wrap(
                        cell,
                        textwrap::Options::new(width).subsequent_indent(indent),
                    )
                    .into_iter()
                    .map(String::from)
                    .collect(),
                }
            };
        let cells: Vec<Vec<String>> =
            line.iter().zip(widths.iter().zip(&table.columns)).map(wrap).collect();
        for part in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let padded =
                cells.iter().zip(&widths).zip(&table.columns).map(|((cell, width), column)| {
                    let cell = cell.get(part).map_or("", String::as_str);
                    let padding = " ".repeat(width.saturating_sub(cell.width()));
                    if column.1 == Align::Figure {
                        padding + cell
                    } else {
                        format!("{cell}{padding}")
                    }
                });
            text.push(padded.collect::<Vec<_>>().join(GAP).trim_end().to_string());
        }
    }
    text.join("\n")
}
