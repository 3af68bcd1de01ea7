//! Blocks as Markdown, for a repository page or a pull request.

use crate::report::document::{Align, Block, Page, TextTable};
use crate::words::printable;

pub(in crate::report) fn page(page: &Page) -> String {
    format!("# {}\n\n{}", escaped(&page.title), write(&page.blocks))
}

pub(crate) fn write(blocks: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Heading(text, None) => format!("## {}", escaped(text)),
        Block::Heading(text, Some(anchor)) => {
            format!("<a id=\"{anchor}\"></a>\n\n## {}", escaped(text))
        }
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
        Block::Table(rows) => table(rows),
        Block::Charts(charts) => {
            let images = charts.iter().map(|chart| {
                format!(
                    "[![{}](charts/{name}.svg)](charts/{name}.csv)",
                    escaped(&chart.alt),
                    name = chart.name
                )
            });
            images.collect::<Vec<_>>().join("\n")
        }
        Block::Explorer(explorer) => {
            format!("[Try your own values in the explorer]({}).", explorer.file)
        }
        Block::Fold(title, inner) => format!(
            "<details>\n<summary>{}</summary>\n\n{}\n</details>",
            maud::html! { (title) }.0,
            write(inner)
        ),
    };
    blocks.iter().map(block).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn table(table: &TextTable) -> String {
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
            cells[0] = format!("[{}](#{anchor})", cells[0]);
        }
        line(cells)
    });
    [head, rule].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// Text that CommonMark and GitHub show as it is.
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
