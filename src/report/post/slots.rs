//! Finds the slots of a post: the braces and fenced blocks that ask something.

use crate::error::{Diagnostic, DiagnosticKind::Syntax, Error, Location, Source};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::ops::Range;
use std::sync::Arc;

const MOST_SLOTS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlotForm {
    /// Double braces ask for a figure, as in `{{ circle.toml success }}`.
    Figure,
    /// A fenced `augury` block asks a question.
    Block,
}

#[derive(Clone)]
pub(crate) struct PostSlot {
    pub(crate) form: SlotForm,
    pub(crate) asks: String,
    pub(super) asked_at: Range<usize>,
    /// The span includes the braces or fences.
    pub(super) span: Range<usize>,
}

/// Says whether a line looks like YAML. A post may also open with a horizontal rule, followed by prose.
fn is_of_front_matter(line: &str) -> bool {
    let is_a_key = |(key, _): (&str, &str)| key.split_whitespace().count() <= 2;
    line.is_empty()
        || line.starts_with([' ', '\t', '-', '#', '.', ']'])
        || line.split_once(':').is_some_and(is_a_key)
}

/// Gives where the post proper begins, after any front matter.
pub(super) fn start_of(text: &str) -> usize {
    match Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
        .into_offset_iter()
        .next()
    {
        Some((Event::Start(Tag::MetadataBlock(_)), Range { start: 0, end }))
            if text[..end].lines().all(is_of_front_matter) =>
        {
            end
        }
        _ => 0,
    }
}

/// Parses Markdown with GitHub's extensions.
pub(super) fn parser(text: &str) -> Parser<'_> {
    let tables = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    let others = Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_GFM;
    Parser::new_ext(text, tables | others)
}

/// Gives each event after the front matter, with its span. The parser itself would take any text between two `---` lines for front matter.
pub(super) fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let start = start_of(text);
    let events = parser(&text[start..]).into_offset_iter();
    events.map(move |(event, span)| (event, start + span.start..start + span.end))
}

pub(super) fn opens_a_block(event: &Event) -> bool {
    matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
        if info.split_whitespace().next().is_some_and(|language| language.eq_ignore_ascii_case("augury")))
}

/// Finds the slots, in their order.
pub(super) fn find(source: &Arc<Source>) -> Result<Vec<PostSlot>, Error> {
    let (mut slots, mut prose, mut from) = (Vec::new(), Vec::new(), start_of(&source.text));
    let mut events = events(&source.text);
    while let Some((event, span)) = events.next() {
        if opens_a_block(&event) {
            // What follows `augury` on the fence's own line is asked too.
            let fence = source.text[span.clone()]
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches(['`', '~', ' ']);
            let after = fence.split_once(' ').map_or("", |(_, after)| after);
            let (mut asks, mut asked_at) = (String::new(), None);
            for (event, span) in
                events.by_ref().take_while(|(event, _)| *event != Event::End(TagEnd::CodeBlock))
            {
                asks.extend(if let Event::Text(text) = event {
                    Some(text.to_string())
                } else {
                    None
                });
                asked_at.get_or_insert(span);
            }
            slots.push(PostSlot {
                form: SlotForm::Block,
                asks: asks + after,
                asked_at: asked_at.unwrap_or(span.clone()),
                span: span.clone(),
            });
        }
        if matches!(event, Event::Code(_) | Event::InlineHtml(_) | Event::Start(Tag::CodeBlock(_)))
            || event == Event::Start(Tag::HtmlBlock)
                && source.text[span.clone()].trim_start().starts_with("<!--")
        {
            prose.push(from..span.start.max(from));
            from = span.end.max(from);
        }
    }
    prose.push(from..source.text.len());
    let refuse = |span: Range<usize>, message: &str, fix: &str| {
        Diagnostic::new(Syntax, message)
            .fixed_by(fix)
            .at(Location { source: source.clone(), span: Some(span) })
    };
    for Range { mut start, end } in prose {
        while let Some(open) = source.text[start..end].find("{{").map(|at| start + at) {
            start = open + 2;
            if source.text[..open].ends_with('\\') {
                continue;
            }
            let inside = source.text[start..end]
                .split_once("}}")
                .map(|(inside, _)| inside)
                .filter(|inside| !inside.contains("\n\n") && !inside.contains("{{"));
            let inside = inside.ok_or_else(|| {
                refuse(
                    open..start,
                    "these braces are never closed",
                    "close them with }}, or write \\{{ for braces that are only text",
                )
            })?;
            start += inside.len() + 2;
            slots.push(PostSlot {
                form: SlotForm::Figure,
                asks: inside.replace("\n>", "\n"),
                asked_at: open..start,
                span: open..start,
            });
        }
    }
    slots.sort_by_key(|slot| slot.span.start);
    match slots.get(MOST_SLOTS) {
        Some(one_more) => Err(refuse(
            one_more.asked_at.clone(),
            "a post may ask 2,000 things at most",
            "split it",
        )
        .into()),
        None => Ok(slots),
    }
}
