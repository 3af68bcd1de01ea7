//! Writes a page as one HTML file that needs no network.

use crate::report::charts::heatmap::{Heatmap, Tile};
use crate::report::document::{Align, Block, Page, SweepExplorer, TextTable};
use crate::report::figures::{NO_SUCH_RULE, NOT_ALLOWED};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(in crate::report) fn page(page: &Page) -> String {
    file(
        &page.title,
        html! {
            h1 #top { (page.title) }
            (blocks(&page.blocks))
            @if page.blocks.iter().filter(|block| matches!(block, Block::Section { .. })).count() > 1 {
                a .to-top href="#top" { "↑ Top" }
            }
        },
    )
}

/// Writes blocks with no style sheet, script or class, so that they paste into any blog.
pub(crate) fn pasted(all: &[Block]) -> String {
    let cell = |table: &TextTable, column: usize| {
        format!(
            "padding:.25em .6em;text-align:{}",
            if table.columns[column].1 == Align::Figure { "right" } else { "left" }
        )
    };
    let pasted = html! {
        @for block in all {
            @match block {
                Block::Heading(text) => h3 { (text) },
                Block::Lead(text) => p { strong { (text) } },
                Block::Text(text) => p { (text) },
                Block::Note(text) => p { small { (text) } },
                Block::Fold(title, inner) => { p { (title) } (PreEscaped(pasted(inner))) },
                Block::Table(table) => table style="border-collapse:collapse" {
                    "\n" thead { tr { @for (column, head) in table.columns.iter().enumerate() { th scope="col" style={ (cell(table, column)) ";border-bottom:1px solid" } { (head.0) } } } }
                    "\n" tbody { @for row in &table.rows { "\n" tr { @for (column, text) in row.iter().enumerate() { td style=(cell(table, column)) { (text) } } } } "\n" }
                },
                Block::List(_) | Block::Code(_) => (blocks(std::slice::from_ref(block))),
                _ => {},
            }
            "\n"
        }
    };
    pasted.into_string()
}

/// Writes an explorer by itself, for a blog to embed.
pub(in crate::report) fn explorer(explorer: &SweepExplorer) -> String {
    file(
        &explorer.title,
        html! { div .embedded { h1 { (explorer.title) } (controls(explorer, true)) } },
    )
}

pub(in crate::report) fn file(title: &str, body: Markup) -> String {
    let file = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE.replace('\r', ""))) }
            }
            body { main { (body) } script { (PreEscaped(SCRIPT.replace('\r', ""))) } }
        }
    };
    file.into_string() + "\n"
}

pub(in crate::report) fn blocks(all: &[Block]) -> Markup {
    html! {
        @for block in all {
            @match block {
                Block::Heading(text) => h2 { (text) },
                Block::Subheading(text) => h3 { (text) },
                Block::Fold(_, inner) if inner.is_empty() => {},
                Block::Section { title, anchor, blocks: inner } => section .scenario { h2 id=(anchor) { (title) } (blocks(inner)) },
                Block::Links(links) => p .links { @for link in links { a href=(link.file) { (link.text) } " " } },
                Block::Lead(text) => p .lead { (text) },
                Block::Text(text) => p { (text) },
                Block::Note(text) => p .note { (text) },
                Block::List(items) if items.is_empty() => {},
                Block::List(items) => ul { @for item in items { li { (item) } } },
                Block::Code(code) => pre { (code) },
                Block::Table(rows) => (table(rows)),
                Block::Charts(charts) => div .charts {
                    @for chart in charts {
                        @match &chart.heatmap {
                            Some(map) => figure .heatmap { figcaption { b { (chart.title) } (chart.subtitle) } (tiles(map)) },
                            None => figure .wide[chart.is_wide()] data-name=(chart.name) { (PreEscaped(chart.svg())) },
                        }
                    }
                },
                Block::Explorer(explorer) => (controls(explorer, false)),
                Block::Fold(title, inner) => details { summary { (title) } (blocks(inner)) },
                Block::Extra(title, inner) => details .extra { summary { (title) } (blocks(inner)) },
            }
            "\n"
        }
    }
}

fn controls(explorer: &SweepExplorer, is_alone: bool) -> Markup {
    html! {
        section .explorer aria-label="Explorer" data-id=[(!is_alone).then_some(&explorer.id)] data-number=[explorer.number] data-cells=(explorer.cells) {
            @for control in &explorer.controls {
                @let about = json!({ "key": control.key, "values": control.values, "labels": control.labels }).to_string();
                label .control {
                    span { (control.name) }
                    @if control.is_slider {
                        input type="range" autocomplete="off" min="0" max=(control.labels.len() - 1) value=(control.start) data-about=(about);
                        b aria-hidden="true" {}
                    } @else {
                        select autocomplete="off" data-about=(about) {
                            @for (step, label) in control.labels.iter().enumerate() {
                                option value=(step) selected[step == control.start] { (label) }
                            }
                        }
                    }
                }
            }
            p .unknown-value role="status" hidden {}
            div .meter aria-hidden="true" { div {} }
            p .lead aria-live="polite" { "The explorer needs JavaScript." }
            dl { @for heading in &explorer.headings { dt { (heading) } dd {} } }
            p .note { (explorer.assumes) " " a .permalink href="#" target=[is_alone.then_some("_blank")] { "Link to these figures" } }
            @if is_alone { (blocks(&explorer.small_print)) }
        }
    }
}

/// Writes a heatmap as a table, so that its labels stay in sight and its cells can be clicked.
fn tiles(map: &Heatmap) -> Markup {
    let tile = |tile: &Tile| {
        let [fill, ink] = [tile.fill, tile.ink]
            .map(|colour| format!("#{:02x}{:02x}{:02x}", colour.0, colour.1, colour.2));
        html! { td title=(tile.tip) data-cell=(tile.cell) style={ "background:" (fill) ";color:" (ink) } { (tile.text) } }
    };
    html! {
        p .note { (map.legend()) }
        div .panels {
            @for panel in &map.panels {
                div {
                    p .note { b { (panel.title) } " " (map.directions) }
                    div .tiles tabindex="0" {
                        table {
                            tr { td {} @for label in &map.columns { th scope="col" { (label) } } }
                            @for (label, row) in map.rows.iter().zip(panel.tiles.chunks(map.columns.len())) {
                                tr { th scope="row" { (label) } @for each in row { (tile(each)) } }
                            }
                        }
                    }
                }
            }
        }
        p .note { (map.notes) span .if-explored { " Choose a cell to see it in the explorer." } }
    }
}

/// Says whether a table's columns fit side by side on a phone. It errs toward the widest fonts.
fn fits_a_phone(table: &TextTable, columns: usize) -> bool {
    const PIXELS: usize = 300;
    const LETTER: usize = 9;
    const PADDING: usize = 10;
    /// A cell is hard to read if it is broken into narrower lines.
    const LEAST_LINE: usize = 8;
    let least =
        |text: &str| text.split(' ').map(str::width).fold(text.width().min(LEAST_LINE), usize::max);
    let width = |column: usize| {
        let cells = table.rows.iter().map(|row| least(&row[column]));
        PADDING + LETTER * cells.fold(least(&table.columns[column].0), usize::max)
    };
    (0..columns).map(width).sum::<usize>() <= PIXELS
}

fn table(table: &TextTable) -> Markup {
    let columns = table.columns.len();
    let ends_in_prose = !table.is_a_grid
        && columns <= 4
        && matches!(table.columns.as_slice(), [.., (_, Align::Figure), (name, Align::Text)] if !name.is_empty())
        && fits_a_phone(table, columns - 1);
    let is_stacked = !table.anchors.is_empty() || !ends_in_prose && !fits_a_phone(table, columns);
    // A phone says only once of a row that it is not allowed.
    let is_a_repeat = |row: &[String], column: usize| {
        row[column] == NOT_ALLOWED && !table.is_a_grid && row[..column].contains(&row[column])
    };
    let class = |column: usize| (table.columns[column].1 == Align::Figure).then_some("figure");
    html! {
        div .table tabindex="0" {
            table .grid[table.is_a_grid] .overview[!table.anchors.is_empty()] .prose-last[ends_in_prose] .stacked[is_stacked] {
                thead { tr { @for (column, head) in table.columns.iter().enumerate() { th scope="col" class=[class(column)] { (head.0) } } } }
                tbody {
                    @for (number, row) in table.rows.iter().enumerate() {
                        tr {
                            @for (column, cell) in row.iter().enumerate() {
                                @let key = table.sort_keys[column].get(number).copied().flatten();
                                td .figure[class(column).is_some()] .absent[cell == NO_SUCH_RULE] .repeat[is_a_repeat(row, column)] data-label=[is_stacked.then_some(&table.columns[column].0)] data-key=[key.map(|key| key as f32)] {
                                    @match table.anchors.get(number).filter(|_| column == 0) {
                                        Some(anchor) => a href={ "#" (anchor) } { (cell) },
                                        None => (cell),
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
