//! Reads a user's file as text, and says why if it cannot be read.

use super::Files;
use crate::error::{Diagnostic, DiagnosticKind::Unreadable, Source};
use std::io::ErrorKind;
use std::path::Path;

const MOST_BYTES: u64 = 1 << 20;

/// Excel reads a file as UTF-8 only if it starts with this mark.
pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub(crate) fn read_text(files: &dyn Files, path: &Path) -> Result<Source, Box<Diagnostic>> {
    decode(path.display().to_string(), &read_bytes(files, path, MOST_BYTES)?)
}

/// Gives text that is in no file as if it had been read from one.
pub(crate) fn as_a_file(name: &str, text: &str) -> Result<Source, Box<Diagnostic>> {
    match text.len() as u64 > MOST_BYTES {
        true => too_large(name, MOST_BYTES),
        false => decode(name.into(), text.as_bytes()),
    }
}

fn too_large<T>(name: &str, most: u64) -> Result<T, Box<Diagnostic>> {
    unreadable(format!("{name} is larger than {} MB, the limit for such a file", most >> 20))
}

/// `most` is a whole number of megabytes.
pub(crate) fn read_bytes(
    files: &dyn Files,
    path: &Path,
    most: u64,
) -> Result<Vec<u8>, Box<Diagnostic>> {
    let name = path.display().to_string();
    if has_ending(path, &["xls", "xlsb", "numbers"]) {
        return unreadable(format!(
            "{name} is a workbook of a kind that Augury does not read; save it as .xlsx"
        ));
    }
    match files.read(path, most + 1) {
        Ok(bytes) if bytes.len() as u64 > most => too_large(&name, most),
        Ok(bytes) => Ok(bytes),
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
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(Source { name, text: text.into_owned() }),
        (text, ..) => {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            unreadable(format!(
                "{name} is not UTF-8 text, as line {line} shows; save it again with the encoding UTF-8"
            ))
        }
    }
}

fn unreadable<T>(message: String) -> Result<T, Box<Diagnostic>> {
    Err(Box::new(Diagnostic::new(Unreadable, message)))
}
