//! Reads the pictures and the linked files of a post, and gives each its address in the published folder.

use super::Post;
use super::links::{self, WrittenLink};
use crate::error::{Diagnostic, DiagnosticKind::Unreadable, Error, Location};
use crate::files::{Files, has_ending, path_from};
use crate::keys::spelling::slug;
use crate::report::folder::PICTURES_FOLDER;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const MOST_BYTES: u64 = 10 << 20;
const PICTURES: [(&str, &str); 6] = [
    ("png", "png"),
    ("jpg", "jpeg"),
    ("jpeg", "jpeg"),
    ("gif", "gif"),
    ("webp", "webp"),
    ("svg", "svg+xml"),
];
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Default)]
pub(super) struct Attachments {
    /// These files are copied into the published folder, by their paths there.
    pub(super) copies: Vec<(String, Vec<u8>)>,
    /// Each address that the author wrote and that changes has its new one here.
    pub(super) moved: BTreeMap<String, String>,
    /// The page has each picture within it, under this `data:` address.
    pub(super) inlined: BTreeMap<String, String>,
}

impl WrittenLink {
    /// Gives the file that it names from the post's folder, and the fragment that follows.
    fn file(&self) -> Option<(PathBuf, &str)> {
        let address = self.address.trim();
        let path = address.split(['?', '#']).next().filter(|path| !path.is_empty())?;
        let has_a_scheme = path.split('/').next()?.contains(':');
        let is_of_a_site = path.starts_with(if self.is_a_picture { "//" } else { "/" });
        let fragment = address.find('#').map_or("", |at| &address[at..]);
        let path = percent_decode_str(path).decode_utf8_lossy().into_owned();
        (!has_a_scheme && !is_of_a_site).then_some((path.into(), fragment))
    }
}

impl Post {
    /// The paths start from the post's folder.
    pub(crate) fn picture_paths(&self) -> Vec<PathBuf> {
        let pictures = links::find(&self.source.text).into_iter().filter(|link| link.is_a_picture);
        pictures.filter_map(|link| Some(link.file()?.0)).collect()
    }

    /// Gives a picture's ending, its kind and its bytes.
    fn picture(
        &self,
        beside: &dyn Files,
        link: &WrittenLink,
        path: &Path,
    ) -> Result<(&str, &str, Vec<u8>), Error> {
        let refuse = |why: String| {
            Diagnostic::new(Unreadable, format_args!("cannot use the picture {}: {why}", path.display()))
                .fixed_by("name a PNG, JPEG, GIF, WebP or SVG file of up to 10 MB, by its path from the post's folder")
                .at(Location { source: self.source.clone(), span: Some(link.span.clone()) })
        };
        let known = PICTURES.iter().find(|(ending, _)| has_ending(path, &[ending]));
        let (ending, kind) = known.ok_or_else(|| refuse("it is of another kind".into()))?;
        match beside.read(path, MOST_BYTES + 1) {
            Ok(bytes) if bytes.len() as u64 <= MOST_BYTES => Ok((ending, kind, bytes)),
            Ok(_) => Err(refuse("it is too large".into()).into()),
            Err(error) => Err(refuse(error.to_string()).into()),
        }
    }

    /// `out` is the published folder, by a path that `beside` can follow.
    pub(super) fn attachments(&self, beside: &dyn Files, out: &Path) -> Result<Attachments, Error> {
        let (mut all, home) = (Attachments::default(), beside.identity(Path::new("")));
        let (mut places, mut pictures, mut files) = (BTreeMap::<PathBuf, String>::new(), 0, 0);
        let mut links = links::find(&self.source.text);
        links.sort_by_key(|link| !link.is_a_picture);
        for link in &links {
            let Some((path, fragment)) = link.file() else { continue };
            let picture = link.is_a_picture.then(|| self.picture(beside, link, &path));
            // The picture of an HTML tag that cannot be read may be meant for the author's own site.
            let picture = match picture {
                Some(Err(_)) if link.is_in_html => continue,
                picture => picture.transpose()?,
            };
            all.inlined.extend(picture.as_ref().map(|(_, kind, bytes)| {
                (
                    link.address.clone(),
                    format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes)),
                )
            }));
            let file = beside.identity(&path);
            if beside.identity(out) == home {
                continue;
            } else if !places.contains_key(&file) {
                let (place, bytes) = match (picture, beside.read(&path, MOST_BYTES + 1)) {
                    (Some((ending, _, bytes)), _) => {
                        pictures += 1;
                        (format!("{PICTURES_FOLDER}{pictures}.{ending}"), Some(bytes))
                    }
                    // Only what lies within the post's own folder is published with it.
                    (None, Ok(bytes))
                        if file.starts_with(&home) && bytes.len() as u64 <= MOST_BYTES =>
                    {
                        files += 1;
                        let name = path.file_name().unwrap_or_default().to_string_lossy();
                        let name =
                            Vec::from_iter(name.split('.').map(slug).filter(|it| !it.is_empty()));
                        (format!("files/{files}-{}", name.join(".")), Some(bytes))
                    }
                    (None, Err(error)) if error.kind() == std::io::ErrorKind::NotFound => continue,
                    (None, _) => (path_from(beside, out, &path), None),
                };
                all.copies.extend(bytes.map(|bytes| (place.clone(), bytes)));
                places.insert(file.clone(), place);
            }
            let [place, fragment] = [&places[&file], fragment.trim_start_matches('#')]
                .map(|part| utf8_percent_encode(part, ENCODED).to_string());
            all.moved.insert(
                link.address.clone(),
                if fragment.is_empty() { place } else { format!("{place}#{fragment}") },
            );
        }
        Ok(all)
    }
}
