//! Finds where a post names its pictures and its links, so that each can be rewritten in place.

use super::slots::{events, parser, start_of};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub(super) struct WrittenLink {
    pub(super) address: String,
    pub(super) is_a_picture: bool,
    /// The address is written here, which for a reference is in its definition.
    pub(super) span: Range<usize>,
    pub(super) is_in_html: bool,
}

/// Gives the span of the Markdown address that follows a position, without any angle brackets.
fn address_after(text: &str, from: usize) -> Range<usize> {
    let start = text.len() - text[from..].trim_start().len();
    let (is_bracketed, mut depth, mut is_escaped) = (text[start..].starts_with('<'), 0, false);
    let start = start + usize::from(is_bracketed);
    let ends_it = |letter: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, letter == '\\');
        depth +=
            i32::from(letter == '(' && !was_escaped) - i32::from(letter == ')' && !was_escaped);
        if is_bracketed {
            letter == '>' && !was_escaped
        } else {
            letter.is_ascii_whitespace() || depth < 0
        }
    };
    start..text[start..].find(ends_it).map_or(text.len(), |length| start + length)
}

/// The sanitiser parses the HTML, and tells its filter of each attribute that it keeps.
fn in_html(text: &str, span: Range<usize>) -> Vec<WrittenLink> {
    let found = Arc::new(Mutex::new(Vec::<(bool, String)>::new()));
    let heard = found.clone();
    ammonia::Builder::new()
        .attribute_filter(move |_, attribute, value| {
            if let ("src" | "href", Ok(mut heard)) = (attribute, heard.lock()) {
                heard.push((attribute == "src", value.into()));
            }
            None
        })
        .clean(&text[span.clone()]);
    let found = found.lock().map(|found| found.clone()).unwrap_or_default();
    let mut links = Vec::new();
    for (is_a_picture, address) in found.into_iter().filter(|(_, address)| !address.is_empty()) {
        for written in [address.clone(), address.replace('&', "&amp;")] {
            for (at, _) in text[span.clone()].match_indices(&written) {
                let (start, end) = (span.start + at, span.start + at + written.len());
                let before =
                    text[span.start..start].trim_end_matches(['"', '\'', ' ', '=']).to_lowercase();
                let is_whole = text[end..].starts_with(['"', '\'', ' ', '\n', '>']);
                if is_whole && before.ends_with(if is_a_picture { "src" } else { "href" }) {
                    let address = address.clone();
                    links.push(WrittenLink {
                        address,
                        is_a_picture,
                        span: start..end,
                        is_in_html: true,
                    });
                }
            }
        }
    }
    links
}

/// Gives the links in the order of their addresses in the text.
pub(super) fn find(text: &str) -> Vec<WrittenLink> {
    let start = start_of(text);
    let definitions = parser(&text[start..]);
    let (mut links, mut open, mut last_end) = (Vec::new(), Vec::new(), 0);
    for (event, span) in events(text) {
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, id, .. }
                | Tag::Image { link_type, dest_url, id, .. },
            ) => {
                open.push((link_type, dest_url, id));
                last_end = span.start;
                continue;
            }
            Event::End(end @ (TagEnd::Link | TagEnd::Image)) => {
                let Some((link_type, address, id)) = open.pop() else { continue };
                let (from, mark) = match definitions.reference_definitions().get(&id) {
                    _ if link_type == LinkType::Inline => (last_end, "]("),
                    Some(definition) => (start + definition.span.start, "]:"),
                    None => continue,
                };
                links.extend(text[from..].find(mark).map(|at| WrittenLink {
                    address: address.to_string(),
                    is_a_picture: end == TagEnd::Image,
                    span: address_after(text, from + at + mark.len()),
                    is_in_html: false,
                }));
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                links.extend(in_html(text, span.clone()))
            }
            _ => {}
        }
        last_end = span.end;
    }
    links.sort_by_key(|link| (link.span.start, !link.is_a_picture));
    links.dedup_by_key(|link| link.span.start);
    links
}
