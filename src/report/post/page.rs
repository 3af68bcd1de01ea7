//! Renders a post's Markdown as GitHub would, and keeps only the harmless parts of the author's own HTML.

use super::attachments::Attachments;
use super::slots::{events, opens_a_block, start_of};
use crate::report::document::Block;
use crate::report::formats::html;
use linkify::{LinkFinder, LinkKind};
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd, TextMergeStream};
use std::borrow::Cow;
use std::collections::HashSet;

/// The sanitiser escapes these quotation marks and brackets wherever they are not those of a tag.
fn placeholder(answer: usize) -> String {
    format!("<div data-answer=\"{answer}\"></div>")
}

fn as_event<'a>(markup: Markup) -> Event<'a> {
    Event::InlineHtml(markup.into_string().into())
}

/// Links the web and e-mail addresses in some text.
fn with_links(text: &str) -> Markup {
    let target = |found: &linkify::Span| match (found.kind()?, found.as_str()) {
        (LinkKind::Email, address) => Some(format!("mailto:{address}")),
        (_, address) if address.starts_with("www.") => Some(format!("http://{address}")),
        (_, address) => {
            ["http://", "https://"].iter().any(|it| address.starts_with(it)).then(|| address.into())
        }
    };
    html! {
        @for part in LinkFinder::new().url_must_have_scheme(false).spans(text) {
            @match target(&part) {
                Some(target) => a href=(target) { (part.as_str()) },
                None => (part.as_str()),
            }
        }
    }
}

/// Gives the words of the heading that some events begin with.
fn heading_of(events: &[Event]) -> String {
    let inside = events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let words = inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    words.collect()
}

/// Gives a heading the id that GitHub does, so that one link serves both outputs.
fn anchor(heading: &str, taken: &mut HashSet<String>) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let name = String::from_iter(heading.to_lowercase().chars().filter(is_kept)).replace(' ', "-");
    let mut ids =
        (0..).map(|repeat| if repeat == 0 { name.clone() } else { format!("{name}-{repeat}") });
    ids.find(|id| taken.insert(id.clone())).unwrap_or_default()
}

/// Gives the HTML of some events, with a placeholder for each answer.
fn rendered(all: &[Event]) -> String {
    let (mut events, mut shown) = (all.iter().cloned().enumerate(), Vec::new());
    let (mut anchors, mut answers, mut unlinked) = (HashSet::new(), 0.., 0);
    while let Some((at, event)) = events.next() {
        if opens_a_block(&event) {
            events.find(|(_, event)| *event == Event::End(TagEnd::CodeBlock));
            shown.extend(answers.next().map(|answer| Event::Html(placeholder(answer).into())));
            continue;
        }
        unlinked += match &event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)) => 1,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => -1,
            Event::InlineHtml(tag) => {
                i32::from(tag.starts_with("<a ")) - i32::from(&**tag == "</a>" && unlinked > 0)
            }
            _ => 0,
        };
        match event {
            Event::Text(text) if unlinked == 0 => shown.push(as_event(with_links(&text))),
            Event::Start(Tag::Heading { level, classes, attrs, .. }) => {
                let id = Some(anchor(&heading_of(&all[at..]), &mut anchors).into());
                shown.push(Event::Start(Tag::Heading { level, id, classes, attrs }));
            }
            Event::Start(Tag::BlockQuote(Some(kind))) => {
                shown.extend([event, as_event(html! { p { strong { (format!("{kind:?}")) } } })]);
            }
            event => shown.push(event),
        }
    }
    let mut body = String::new();
    pulldown_cmark::html::push_html(&mut body, shown.into_iter());
    body
}

fn sanitised(body: &str, Attachments { moved, inlined, .. }: &Attachments) -> String {
    // The renderer escapes some letters of an address, so addresses are matched with none escaped.
    let plain = |address: &str| {
        percent_encoding::percent_decode_str(address).decode_utf8_lossy().into_owned()
    };
    let [moved, inlined] = [moved, inlined].map(|addresses| {
        std::collections::HashMap::<_, _>::from_iter(
            addresses.iter().map(|(old, new)| (plain(old), new.clone())),
        )
    });
    ammonia::Builder::new()
        .link_rel(None)
        .url_schemes(["http", "https", "mailto", "data"].into())
        .add_tags(["input"])
        .add_generic_attributes(["id", "align"])
        .add_tag_attributes("a", ["name"])
        .add_tag_attributes("details", ["open"])
        .add_tag_attributes("div", ["data-answer"])
        .add_tag_attributes("input", ["checked", "disabled"])
        .set_tag_attribute_value("input", "type", "checkbox")
        .add_tag_attributes("td", ["style"])
        .add_tag_attributes("th", ["style"])
        .filter_style_properties(["text-align"].into())
        .add_allowed_classes("div", ["footnote-definition"])
        .attribute_filter(move |_, attribute, value| match attribute {
            "src" => {
                Some(inlined.get(&plain(value)).map_or(value.into(), |it| Cow::Owned(it.clone())))
            }
            "href" | "cite" if ammonia::Url::parse(value).is_ok_and(|it| it.scheme() == "data") => {
                None
            }
            "href" => {
                Some(moved.get(&plain(value)).map_or(value.into(), |it| Cow::Owned(it.clone())))
            }
            _ => Some(value.into()),
        })
        .clean(body)
        .to_string()
}

fn title_in_front_matter(text: &str) -> Option<&str> {
    let title = text[..start_of(text)].lines().find_map(|line| line.strip_prefix("title:"))?.trim();
    let unquoted =
        ['"', '\''].iter().find_map(|&mark| title.strip_prefix(mark)?.strip_suffix(mark));
    Some(unquoted.unwrap_or(title)).filter(|title| !title.is_empty())
}

/// `text` has its figures filled in, and `name` is the title of a post that gives none.
pub(super) fn write(
    text: &str,
    name: &str,
    answers: &[&[Block]],
    attachments: &Attachments,
    assumptions: &[Block],
) -> String {
    let events = Vec::from_iter(TextMergeStream::new(events(text).map(|(event, _)| event)));
    let is_the_heading =
        |event: &Event| matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }));
    let heading = events.iter().position(is_the_heading).map(|at| heading_of(&events[at..]));
    let title = title_in_front_matter(text);
    let (body, mut filled) = (sanitised(&rendered(&events), attachments), String::new());
    let mut rest = body.as_str();
    for (number, blocks) in answers.iter().enumerate() {
        // An answer within a tag that is taken out, such as an unclosed script, follows the last that was shown.
        let (before, after) = rest.split_once(&placeholder(number)).unwrap_or(("", rest));
        filled += &format!("{before}{}", html::blocks(blocks).into_string());
        rest = after;
    }
    html::file(
        title.or(heading.as_deref()).filter(|it| !it.is_empty()).unwrap_or(name),
        html! {
            article .post {
                @if let (Some(title), None) = (title, &heading) { h1 { (title) } }
                (PreEscaped(filled + rest))
                @if !assumptions.is_empty() { footer #assumptions { (html::blocks(assumptions)) } }
            }
        },
    )
}
