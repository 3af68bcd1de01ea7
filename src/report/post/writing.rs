//! Writes a filled post as `README.md`, and as an `index.html` that needs no other file.

use super::attachments::Attachments;
use super::{Filling, Post, links, page};
use crate::analysis::Progress;
use crate::error::Error;
use crate::files::Files;
use crate::report::document::{Block, Page};
use crate::report::folder::{self, Contents, Folder};
use crate::report::formats::markdown;
use std::ops::Range;
use std::path::Path;

/// An edit puts some text in place of a span of the post.
type Edit = (Range<usize>, String);

impl Post {
    fn edited(&self, edits: impl Iterator<Item = Edit>) -> String {
        let (mut edits, mut edited, mut from) = (Vec::from_iter(edits), String::new(), 0);
        edits.sort_by_key(|(span, _)| span.start);
        for (span, text) in edits {
            if let Some(before) = self.source.text.get(from..span.start) {
                edited.extend([before, &text]);
                from = span.end;
            }
        }
        edited + &self.source.text[from..]
    }

    fn figures(&self) -> impl Iterator<Item = Edit> {
        self.slots.iter().zip(&self.fillings).filter_map(|(slot, filling)| match filling {
            Filling::Figure(figure) => Some((slot.span.clone(), markdown::escaped(figure))),
            Filling::Blocks(_) => None,
        })
    }

    fn answers(&self) -> impl Iterator<Item = (&Range<usize>, &[Block])> {
        self.slots.iter().zip(&self.fillings).filter_map(|(slot, filling)| match filling {
            Filling::Blocks(blocks) => Some((&slot.span, &blocks[..])),
            Filling::Figure(_) => None,
        })
    }

    fn in_markdown(&self, (span, blocks): (&Range<usize>, &[Block])) -> Edit {
        // In a list or a quotation, every line keeps the fence's indent.
        let (text, (line, start)) = (&self.source.text, self.source.line_at(span.start));
        let indent = format!("\n{}", line[..span.start - start].replace(|c| c != '>', " "));
        // A fence needs no blank line beside it, and a table does.
        let before =
            if span.start == 0 || text[..span.start].ends_with("\n\n") { "" } else { "\n" };
        let after = if text[span.end..].starts_with("\n\n") { "" } else { "\n" };
        let answer = format!("{before}{}{after}", markdown::write(blocks).trim_end());
        (span.clone(), answer.replace('\n', &indent))
    }

    fn readme(&self, Attachments { moved, .. }: &Attachments, assumptions: &[Block]) -> String {
        let links = links::find(&self.source.text).into_iter();
        let links = links.filter_map(|link| Some((link.span, moved.get(&link.address)?.clone())));
        let answers = self.answers().map(|answer| self.in_markdown(answer));
        let text = self.edited(self.figures().chain(answers).chain(links));
        let whole = format!("{}\n\n{}", text.trim_end(), markdown::write(assumptions));
        whole.trim_end().to_string() + "\n"
    }

    /// Every slot has been filled. `beside` reads from the post's folder, and the files go to `out`.
    pub(crate) fn files(
        self,
        beside: &dyn Files,
        out: &Path,
        png: bool,
        progress: &dyn Progress,
    ) -> Result<Folder<'static>, Error> {
        let (attachments, assumptions) =
            (self.attachments(beside, out)?, self.assumptions.blocks());
        let name = Path::new(&self.source.name).file_stem().unwrap_or_default().to_string_lossy();
        let answers = Vec::from_iter(self.answers().map(|(_, blocks)| blocks));
        let index =
            page::write(&self.edited(self.figures()), &name, &answers, &attachments, &assumptions);
        let mut files = vec![
            ("README.md".into(), self.readme(&attachments, &assumptions).into()),
            ("index.html".into(), index.into()),
        ];
        files.extend(
            attachments.copies.into_iter().map(|(path, bytes)| (path, Contents::Bytes(bytes))),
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
