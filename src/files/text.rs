//! Reads a user's file as text, and says why if it cannot be read.

use super::Files;
use crate::error::{Diagnostic, DiagnosticKind::Unreadable, Source};
use std::io::ErrorKind;
use std::path::Path;

const MOST_BYTES: u64 = 1 << 20;

pub(crate) fn read_text(files: &dyn Files, path: &Path) -> Result<Source, Box<Diagnostic>> {
    let name = path.display().to_string();
    if path.extension().is_some_and(|ending| {
        ["xlsx", "xls", "ods", "numbers"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    }) {
        return unreadable(format!("{name} is a workbook; save its sheet as CSV UTF-8"));
    }
    match files.read(path, MOST_BYTES + 1) {
        Ok(bytes) => decode(name, &bytes),
        Err(error) if error.kind() == ErrorKind::IsADirectory => {
            unreadable(format!("{name} is a folder; name one file in it"))
        }
        // In double quotes, `"..\base.toml"` has a backspace in place of `\b`.
        Err(_) if name.contains(char::is_control) => unreadable(format!(
            "cannot read {}: a backslash in double quotes starts an escape, so write / between folders",
            String::from_iter(name.chars().map(as_typed))
        )),
        Err(error) => unreadable(format!("cannot read {name}: {error}")),
    }
}

fn as_typed(letter: char) -> String {
    match letter {
        '\u{8}' => "\\b".into(),
        '\u{c}' => "\\f".into(),
        '\u{1b}' => "\\e".into(),
        _ if letter.is_control() => letter.escape_default().collect(),
        _ => letter.into(),
    }
}

pub(crate) fn decode(name: String, bytes: &[u8]) -> Result<Source, Box<Diagnostic>> {
    if bytes.len() as u64 > MOST_BYTES {
        return unreadable(format!("{name} is larger than 1 MB, the limit for a file"));
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(Source { name, text: text.into_owned() }),
        _ => unreadable(format!("{name} is not UTF-8 text; save it again with the encoding UTF-8")),
    }
}

fn unreadable(message: String) -> Result<Source, Box<Diagnostic>> {
    Err(Box::new(Diagnostic::new(Unreadable, message)))
}
