//! Writes blocks as Markdown, for a repository page or a pull request.

use crate::report::document::{Align, Block, Page, TextTable};
use crate::words::printable;

/// GitHub cuts a page off at 500 KiB.
const MOST_BYTES: usize = 480_000;

/// A placement says where a page stands among the report's files.
#[derive(Clone, Copy, PartialEq)]
enum Placement {
    /// The page is `README.md`, with every section in it.
    Whole,
    /// The page is `README.md`, with links to the sections.
    Index,
    /// The page is one section, in the folder `pages`.
    Part,
}

impl Placement {
    fn link_to(self, anchor: &str) -> String {
        if self == Self::Whole { format!("#{anchor}") } else { format!("pages/{anchor}.md") }
    }
}

/// Gives `README.md`, and if that would be too long, a file for each of its sections.
pub(in crate::report) fn pages(page: &Page) -> Vec<(String, String)> {
    let titled = |title: &str, blocks, placement| {
        format!("# {}\n\n{}", escaped(title), laid_out(blocks, placement))
    };
    let whole = titled(&page.title, &page.blocks, Placement::Whole);
    if whole.len() <= MOST_BYTES {
        return vec![("README.md".into(), whole)];
    }
    let parts = page.blocks.iter().filter_map(|block| {
        let Block::Section { title, anchor, blocks } = block else { return None };
        Some((
            Placement::Index.link_to(anchor),
            titled(title, blocks, Placement::Part) + "\n[All scenarios](../README.md)\n",
        ))
    });
    parts
        .chain([("README.md".into(), titled(&page.title, &page.blocks, Placement::Index))])
        .collect()
}

pub(crate) fn write(blocks: &[Block]) -> String {
    laid_out(blocks, Placement::Whole)
}

fn laid_out(blocks: &[Block], placement: Placement) -> String {
    let up = if placement == Placement::Part { "../" } else { "" };
    let block = |block: &Block| match block {
        Block::Heading(text) => format!("## {}", escaped(text)),
        Block::Subheading(text) => format!("### {}", escaped(text)),
        Block::Fold(_, inner) if inner.is_empty() => String::new(),
        Block::Section { .. } if placement == Placement::Index => String::new(),
        Block::Section { title, anchor, blocks } => {
            format!(
                "<a id=\"{anchor}\"></a>\n\n## {}\n\n{}",
                escaped(title),
                laid_out(blocks, placement).trim_end()
            )
        }
        Block::Links(links) => Vec::from_iter(
            links.iter().map(|link| format!("[{}]({up}{})", escaped(&link.text), link.file)),
        )
        .join(" · "),
        Block::Lead(text) => format!("**{}**", escaped(text)),
        Block::Text(text) | Block::Note(text) => at_line_start(escaped(text)),
        Block::List(items) => items
            .iter()
            .map(|item| format!("- {}", at_line_start(escaped(item))))
            .collect::<Vec<_>>()
            .join("\n"),
        Block::Code(code) => {
            let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            format!("{fence}text\n{}\n{fence}", code.trim_end())
        }
        Block::Table(rows) => table(rows, placement),
        Block::Charts(charts) => {
            let images = charts.iter().map(|chart| {
                format!(
                    "[![{}]({up}charts/{name}.svg)]({up}charts/{name}.csv)",
                    escaped(&chart.alt()),
                    name = chart.name
                )
            });
            images.collect::<Vec<_>>().join("\n")
        }
        Block::Explorer(explorer) => {
            format!("[Try your own values in the explorer]({up}{}).", explorer.file)
        }
        Block::Fold(title, inner) | Block::Extra(title, inner) => format!(
            "<details>\n<summary>{}</summary>\n\n{}\n</details>",
            maud::html! { (title) }.0,
            laid_out(inner, placement)
        ),
    };
    blocks.iter().map(block).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn table(table: &TextTable, placement: Placement) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let head = line(table.columns.iter().map(|column| escaped(&column.0)).collect());
    let rule = line(
        table
            .columns
            .iter()
            .map(|column| if column.1 == Align::Figure { "--:" } else { "---" }.to_string())
            .collect(),
    );
    let rows = table.rows.iter().enumerate().map(|(number, row)| {
        let mut cells: Vec<String> = row.iter().map(|cell| escaped(cell)).collect();
        if let Some(anchor) = table.anchors.get(number) {
            cells[0] = format!("[{}]({})", cells[0], placement.link_to(anchor));
        }
        line(cells)
    });
    [head, rule].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// Escapes text so that CommonMark and GitHub show it as it is.
pub(in crate::report) fn escaped(text: &str) -> String {
    let letters: Vec<char> = printable(text).trim().chars().collect();
    let is_in_a_word = |at: usize| {
        at > 0
            && [at - 1, at + 1]
                .iter()
                .all(|&beside| letters.get(beside).is_some_and(|c| c.is_alphanumeric()))
    };
    let escape = |(at, &letter): (usize, &char)| match letter {
        '<' => "&lt;".to_string(),
        '>' => "&gt;".to_string(),
        '&' => "&amp;".to_string(),
        '_' if is_in_a_word(at) => letter.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    letters
        .iter()
        .enumerate()
        .map(escape)
        .collect::<String>()
        .replace("://", "\\://")
        .replace("www.", "www\\.")
}

/// Keeps text that starts like a list item or a rule from becoming one.
fn at_line_start(text: String) -> String {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    let is_marker = if number.is_empty() {
        rest.starts_with(['-', '+', '='])
    } else {
        rest.starts_with(". ") || rest.starts_with(") ")
    };
    if is_marker { format!("{number}\\{rest}") } else { text }
}
