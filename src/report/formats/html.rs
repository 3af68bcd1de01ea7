//! A page as one HTML file that needs no network.

use crate::report::document::{Align, Block, Page, TextTable};
use crate::report::explorer::Explorer;
use crate::report::figures::NO_SUCH_RULE;
use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(in crate::report) fn page(page: &Page) -> String {
    file(&page.title, html! { h1 { (page.title) } (blocks(&page.blocks)) })
}

/// An explorer by itself, for a blog to embed.
pub(in crate::report) fn explorer(explorer: &Explorer) -> String {
    file(&explorer.title, html! { h1 .small { (explorer.title) } (explorer.markup()) })
}

fn file(title: &str, body: Markup) -> String {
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

fn blocks(all: &[Block]) -> Markup {
    html! {
        @for block in all {
            @match block {
                Block::Heading(text, anchor) => h2 id=[anchor] { (text) },
                Block::Lead(text) => p .lead { (text) },
                Block::Text(text) => p { (text) },
                Block::Note(text) => p .note { (text) },
                Block::List(items) => ul { @for item in items { li { (item) } } },
                Block::Code(code) => pre { (code) },
                Block::Table(rows) => (table(rows)),
                Block::Charts(charts) => div .charts {
                    @for chart in charts { figure .wide[chart.is_wide()] { (PreEscaped(chart.svg())) } }
                },
                Block::Explorer(explorer) => (explorer.markup()),
                Block::Fold(title, inner) => details { summary { (title) } (blocks(inner)) },
            }
            "\n"
        }
    }
}

fn table(table: &TextTable) -> Markup {
    let ends_in_prose = matches!(table.columns.as_slice(), [.., (_, Align::Figure), (name, Align::Text)] if !name.is_empty());
    let has_long_names = table.columns.len() > 3
        && !ends_in_prose
        && (!table.anchors.is_empty() || table.rows.iter().any(|row| row[0].len() > 16));
    let class = |column: usize| (table.columns[column].1 == Align::Figure).then_some("figure");
    html! {
        div .table tabindex="0" {
            table .overview[!table.anchors.is_empty()] .prose-last[ends_in_prose] .names-first[has_long_names] {
                thead { tr { @for (column, head) in table.columns.iter().enumerate() { th scope="col" class=[class(column)] { (head.0) } } } }
                tbody {
                    @for (number, row) in table.rows.iter().enumerate() {
                        tr {
                            @for (column, cell) in row.iter().enumerate() {
                                td .figure[class(column).is_some()] .absent[cell == NO_SUCH_RULE] {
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
