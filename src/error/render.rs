//! Renders a diagnostic as a message that points at its line.

use super::{Diagnostic, Location};
use crate::words::{printable, shortened};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

pub(super) fn render(Diagnostic { key, location, message, fix, notes, .. }: &Diagnostic) -> String {
    let title = printable(&if key.is_empty() {
        message.clone()
    } else {
        format!("{}: {message}", shortened(key, 60))
    });
    let name =
        location.as_ref().map(|location| printable(&location.source.name)).unwrap_or_default();
    let mut group = Group::with_title(Level::ERROR.primary_title(title));
    match location {
        None => {}
        Some(Location { span: None, .. }) => group = group.element(Origin::path(&name)),
        Some(Location { source, span: Some(span) }) => {
            let (line, start) = source.line_at(span.start);
            // Only the neighbourhood of the fault is shown, since a line can be a megabyte long.
            let at = line.floor_char_boundary(span.start - start);
            let from = line.floor_char_boundary(at.saturating_sub(400));
            let shown = &line[from..line.floor_char_boundary(at + 200)];
            let end =
                shown.floor_char_boundary(span.end.saturating_sub(start + from)).max(at - from);
            let snippet = Snippet::source(shown).path(&name).line_start(source.line_number(start));
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(at - from..end)));
        }
    }
    let help = fix.iter().map(|fix| Level::HELP.message(printable(&fix.to_string())));
    let notes = notes.iter().map(|note| Level::NOTE.message(printable(note)));
    Renderer::plain().term_width(100).render(&[group.elements(help.chain(notes))])
}
