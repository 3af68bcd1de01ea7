//! Messages that point at the line.

use crate::Error;
use crate::keys::Problem;
use crate::words::printable;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::ops::Range;
use std::sync::Arc;

/// Past this many problems, a file is probably not a scenario at all.
pub(super) const MOST_PROBLEMS: usize = 30;

#[derive(Debug)]
pub(super) struct Source {
    /// The path, as the user gave it.
    pub(super) name: String,
    pub(super) text: String,
}

/// Where a value was written.
#[derive(Clone, Debug)]
pub(super) struct Location {
    pub(super) source: Arc<Source>,
    pub(super) span: Option<Range<usize>>,
}

impl Source {
    /// The line that holds a byte, and where that line starts.
    pub(super) fn line_at(&self, byte: usize) -> (&str, usize) {
        let byte = self.text.floor_char_boundary(byte);
        let start = self.text[..byte].rfind('\n').map_or(0, |newline| newline + 1);
        (self.text[start..].lines().next().unwrap_or_default(), start)
    }
}

pub(super) fn report(problems: &[(Location, Problem)]) -> Error {
    let mut messages: Vec<String> = problems
        .iter()
        .take(MOST_PROBLEMS)
        .map(|(place, problem)| render(place, problem))
        .collect();
    if problems.len() > MOST_PROBLEMS {
        messages.push(format!("Only the first {MOST_PROBLEMS} problems are shown."));
    }
    Error::rendered(messages.join("\n\n"))
}

fn render(Location { source, span }: &Location, problem: &Problem) -> String {
    let title = match problem.key.as_str() {
        "" => printable(&problem.message),
        key => printable(&format!("{}: {}", crate::words::shortened(key, 60), problem.message)),
    };
    let (name, fix) = (printable(&source.name), printable(&problem.fix));
    let group = Group::with_title(Level::ERROR.primary_title(title));
    let group = match span {
        None => group.element(Origin::path(&name)),
        Some(span) => {
            let (line, start) = source.line_at(span.start);
            // Only the neighbourhood of the fault, since a line can be a megabyte long.
            let at = line.floor_char_boundary(span.start - start);
            let from = line.floor_char_boundary(at.saturating_sub(400));
            let shown = &line[from..line.floor_char_boundary(at + 200)];
            let end =
                shown.floor_char_boundary(span.end.saturating_sub(start + from)).max(at - from);
            let snippet = Snippet::source(shown)
                .path(&name)
                .line_start(source.text[..start].matches('\n').count() + 1);
            group.element(snippet.annotation(AnnotationKind::Primary.span(at - from..end)))
        }
    };
    Renderer::plain().term_width(100).render(&[group.element(Level::HELP.message(fix))])
}
