//! Writes a filled post as `README.md`, and as an `index.html` that needs no other file.

use super::slots::{events, opens_a_block};
use super::{Filling, Post};
use crate::analysis::Progress;
use crate::error::{Diagnostic, DiagnosticKind::Unreadable, Error, Location};
use crate::files::Files;
use crate::report::document::{Block, Page};
use crate::report::folder::{self, Contents, Folder, PICTURES_FOLDER};
use crate::report::formats::{html, markdown};
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::PreEscaped;
use pulldown_cmark::{CowStr, Event, HeadingLevel, Tag, TagEnd};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

const MOST_PICTURE_BYTES: u64 = 10 << 20;
const PICTURES: [(&str, &str); 6] = [
    ("png", "png"),
    ("jpg", "jpeg"),
    ("jpeg", "jpeg"),
    ("gif", "gif"),
    ("webp", "webp"),
    ("svg", "svg+xml"),
];

/// A picture is a file of the author's own.
struct Picture {
    /// The picture is copied to this path.
    file: String,
    kind: &'static str,
    bytes: Vec<u8>,
}

/// Gives the scheme of an address, if it has one.
fn scheme(address: &str) -> Option<String> {
    address.split(['/', '?', '#']).next()?.split_once(':').map(|(scheme, _)| scheme.to_lowercase())
}

fn path_of(address: &str) -> String {
    address.replace("%20", " ")
}

impl Post {
    /// Gives the author's text with its figures in, and if `with_blocks` is set, with the answers in place of the blocks.
    fn filled(&self, with_blocks: bool) -> String {
        let (text, mut filled, mut from) = (&self.source.text, String::new(), 0);
        for (slot, filling) in self.slots.iter().zip(&self.fillings) {
            filled += &text[from..slot.span.start];
            from = slot.span.end;
            match filling {
                Filling::Figure(figure) => filled += &markdown::escaped(figure),
                Filling::Blocks(blocks) if with_blocks => {
                    // In a list or a quotation, every line keeps the fence's indent.
                    let (line, start) = self.source.line_at(slot.span.start);
                    let indent =
                        format!("\n{}", line[..slot.span.start - start].replace(|c| c != '>', " "));
                    // A fence needs no blank line beside it, and a table does.
                    let before =
                        if filled.is_empty() || filled.ends_with("\n\n") { "" } else { "\n" };
                    let after = if text[from..].starts_with("\n\n") { "" } else { "\n" };
                    filled += &format!("{before}{}{after}", markdown::write(blocks).trim_end())
                        .replace('\n', &indent);
                }
                Filling::Blocks(_) => filled += &text[slot.span.clone()],
            }
        }
        filled + &text[from..]
    }

    /// Gives the address and span of each picture that is a file of the author's.
    fn own_pictures(&self) -> impl Iterator<Item = (CowStr<'_>, Range<usize>)> {
        events(&self.source.text).filter_map(|(event, span)| match event {
            Event::Start(Tag::Image { dest_url, .. }) if scheme(&dest_url).is_none() => {
                Some((dest_url, span))
            }
            _ => None,
        })
    }

    /// The paths start from the post's folder.
    pub(crate) fn picture_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.own_pictures().map(|(address, _)| path_of(&address).into())
    }

    fn pictures(&self, files: &dyn Files) -> Result<BTreeMap<String, Picture>, Error> {
        let mut pictures = BTreeMap::new();
        for (dest_url, span) in self.own_pictures() {
            if pictures.contains_key(&*dest_url) {
                continue;
            }
            let path = path_of(&dest_url);
            let refuse = |why: String| {
                let problem = Diagnostic::new(
                    Unreadable,
                    format_args!("cannot use the picture {path}: {why}"),
                );
                problem.fixed_by("name a PNG, JPEG, GIF, WebP or SVG file of up to 10 MB, by its path from the post's folder").at(Location { source: self.source.clone(), span: Some(span.clone()) })
            };
            let known = PICTURES.iter().find(|(ending, _)| {
                Path::new(&path).extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
            });
            let (ending, kind) = known.ok_or_else(|| refuse("it is of another kind".into()))?;
            let bytes = files
                .read(path.as_ref(), MOST_PICTURE_BYTES + 1)
                .map_err(|error| refuse(error.to_string()))?;
            if bytes.len() as u64 > MOST_PICTURE_BYTES {
                return Err(refuse("it is too large".into()).into());
            }
            pictures.insert(
                dest_url.to_string(),
                Picture {
                    file: format!("{PICTURES_FOLDER}{}.{ending}", pictures.len() + 1),
                    kind,
                    bytes,
                },
            );
        }
        Ok(pictures)
    }

    fn readme(&self, pictures: &BTreeMap<String, Picture>, assumptions: &[Block]) -> String {
        let mut text = self.filled(true);
        for (address, Picture { file, .. }) in pictures {
            for before in ["](", "](<", "]: "] {
                text = text.replace(&format!("{before}{address}"), &format!("{before}{file}"));
            }
        }
        format!("{}\n\n{}", text.trim_end(), markdown::write(assumptions)).trim_end().to_string()
            + "\n"
    }

    /// The author's own HTML stays text, and a link leads only to a page or an e-mail address.
    fn index(&self, pictures: &BTreeMap<String, Picture>, assumptions: &[Block]) -> String {
        let text = self.filled(false);
        let mut answers = self.fillings.iter().filter_map(|filling| {
            if let Filling::Blocks(blocks) = filling { Some(blocks) } else { None }
        });
        let (mut events, mut safe) = (events(&text).map(|(event, _)| event), Vec::new());
        while let Some(event) = events.next() {
            safe.push(match event {
                _ if opens_a_block(&event) => {
                    events.find(|event| *event == Event::End(TagEnd::CodeBlock));
                    Event::Html(
                        html::blocks(answers.next().map_or(&[], Vec::as_slice))
                            .into_string()
                            .into(),
                    )
                }
                Event::Start(Tag::HtmlBlock) => {
                    let lines = events.by_ref().map_while(|event| {
                        if let Event::Html(line) | Event::Text(line) = event {
                            Some(line.to_string())
                        } else {
                            None
                        }
                    });
                    let written = String::from_iter(lines);
                    let shown =
                        written.trim().strip_prefix("<!--").map_or(written.as_str(), |rest| {
                            rest.split_once("-->").map_or("", |(_, after)| after)
                        });
                    Event::Html(
                        maud::html! { @if !shown.trim().is_empty() { p { (shown) } } }
                            .into_string()
                            .into(),
                    )
                }
                Event::InlineHtml(tag) => {
                    Event::Text(if tag.starts_with("<!--") { "".into() } else { tag })
                }
                Event::Start(Tag::Link { link_type, dest_url, title, id })
                    if scheme(&dest_url).is_some_and(|scheme| {
                        !["http", "https", "mailto"].contains(&scheme.as_str())
                    }) =>
                {
                    Event::Start(Tag::Link { link_type, dest_url: "#".into(), title, id })
                }
                Event::Start(Tag::Image { link_type, dest_url, title, id })
                    if let Some(Picture { kind, bytes, .. }) = pictures.get(&*dest_url) =>
                {
                    Event::Start(Tag::Image {
                        link_type,
                        dest_url: format!(
                            "data:image/{kind};base64,{}",
                            BASE64_STANDARD.encode(bytes)
                        )
                        .into(),
                        title,
                        id,
                    })
                }
                _ => event,
            });
        }
        let heading = safe.iter().skip_while(|event| {
            !matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }))
        });
        let heading = heading.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let title = String::from_iter(heading.filter_map(|event| {
            if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None }
        }));
        let title = Some(title).filter(|title| !title.is_empty()).unwrap_or_else(|| {
            Path::new(&self.source.name).file_stem().unwrap_or_default().to_string_lossy().into()
        });
        let mut body = String::new();
        pulldown_cmark::html::push_html(&mut body, safe.into_iter());
        html::file(
            &title,
            maud::html! { article .post { (PreEscaped(body)) @if !assumptions.is_empty() { footer { (html::blocks(assumptions)) } } } },
        )
    }

    /// Every slot has been filled. `beside` reads from the post's folder, and `is_in_place` says that the files go there.
    pub(crate) fn files(
        self,
        beside: &dyn Files,
        is_in_place: bool,
        png: bool,
        progress: &dyn Progress,
    ) -> Result<Folder<'static>, Error> {
        let (pictures, assumptions) = (self.pictures(beside)?, self.assumptions.blocks());
        let index = self.index(&pictures, &assumptions);
        let copies = if is_in_place { BTreeMap::new() } else { pictures };
        let mut files = vec![
            ("README.md".into(), self.readme(&copies, &assumptions).into()),
            ("index.html".into(), index.into()),
        ];
        files.extend(
            copies.into_values().map(|picture| (picture.file, Contents::Bytes(picture.bytes))),
        );
        let blocks = self.fillings.into_iter().flat_map(|filling| {
            if let Filling::Blocks(blocks) = filling { blocks } else { Vec::new() }
        });
        files.extend(folder::pictures(
            &Page { title: String::new(), blocks: blocks.collect() },
            png,
            progress,
        )?);
        Ok(files)
    }
}
