//! Parses a file's text as TOML, and names the likely cause where a file is not TOML.

use crate::error::{Diagnostic, DiagnosticKind, Error, Location, Source};
use crate::keys::spelling;
use crate::words::shortened;
use std::sync::Arc;
use toml::de::DeTable;

pub(super) fn parse(source: &Arc<Source>) -> Result<DeTable<'_>, Error> {
    let error = match DeTable::parse(&source.text) {
        Ok(table) => return Ok(table.into_inner()),
        Err(error) => error,
    };
    let line = error.span().map_or("", |span| source.line_at(span.start).0);
    let (message, fix) = match cause(&shortened(line, 300), error.message()) {
        Some((cause, fix)) => (cause.to_string(), fix),
        None => (
            format!("this is not TOML: {}", error.message()),
            "a line is `key = value` or `[table]`, with text in \"quotes\"".into(),
        ),
    };
    let place = Location { source: source.clone(), span: error.span() };
    Err(Diagnostic::new(DiagnosticKind::Syntax, message).fixed_by(fix).at(place).into())
}

/// Says why a line that looks right to its author is not TOML, and how to write it.
fn cause(line: &str, complaint: &str) -> Option<(&'static str, String)> {
    let write = |line: &str| format!("write: {}", line.trim());
    if complaint.contains("duplicate") {
        return Some(("this key or table is written twice", "keep one of the two".into()));
    }
    if complaint.contains("recurs") {
        return Some((
            "the brackets are nested too deeply",
            "no key takes more than a list of tables".into(),
        ));
    }
    if complaint.contains("mantissa") && line.contains('{') {
        return Some((
            "a number needs a digit on each side of its point",
            "write 0.5 for .5".into(),
        ));
    }
    let line = line.split(" #").next().unwrap_or(line);
    let lookalikes: [(&[char], &str, &str); 4] = [
        (
            &['“', '”', '„', '‘', '’', '«', '»'],
            "\"",
            "curly quotes, as word processors type them, are not TOML",
        ),
        (&['−', '–', '—'], "-", "a typographic dash is not a minus sign"),
        (
            &['\u{a0}', '\u{202f}', '\u{2009}', '\u{3000}'],
            " ",
            "a no-break or other special space is not a plain space",
        ),
        (&['\u{200b}', '\u{feff}'], "", "this line holds an invisible character"),
    ];
    let outside_quotes: String = line.split('"').step_by(2).collect();
    if let Some((typed, plain, cause)) =
        lookalikes.iter().find(|lookalike| outside_quotes.contains(lookalike.0))
    {
        return Some((cause, write(&line.replace(*typed, plain))));
    }
    if line.starts_with("```") {
        return Some((
            "a Markdown code fence was pasted in with the file",
            "remove this line".into(),
        ));
    }
    if line.contains('\0') {
        return Some((
            "this is not UTF-8 text",
            "save the file again with the encoding UTF-8".into(),
        ));
    }
    if line.contains('\r') {
        return Some((
            "the lines end in a bare carriage return",
            "save the file with Unix or Windows line endings".into(),
        ));
    }
    let Some((key, value)) = line.split_once('=').map(|(key, value)| (key.trim(), value.trim()))
    else {
        return line.contains(':').then(|| {
            ("a key is followed by `=`, not by a colon", write(&line.replacen(':', " =", 1)))
        });
    };
    let with = |value: &str| write(&format!("{key} = {value}"));
    let is_word =
        |word: &str| !word.is_empty() && !word.contains(['"', '\'', '[', ']', '{', '}', '=']);
    let items = value.strip_prefix('[').and_then(|value| value.strip_suffix(']'));
    Some(if key.contains(' ') && is_word(key) {
        ("a key cannot hold a space", write(&format!("{} = {value}", key.replace(' ', "_"))))
    } else if value.is_empty() {
        ("this key has no value", "give it one, or remove the line".into())
    } else if let Some(count) =
        spelling::count(value).filter(|_| value.contains([',', ' ']) && !value.starts_with('0'))
    {
        (
            "a number cannot hold a comma or a space",
            with(&count.to_string()) + ", or use a decimal point",
        )
    } else if spelling::fraction(&value.replacen(',', ".", 1)).is_some() && value.contains(',') {
        ("a decimal comma is not TOML; use a decimal point", with(&value.replacen(',', ".", 1)))
    } else if let Some(number) = spelling::number(value) {
        ("this is not how TOML writes a number", with(&number.to_string()))
    } else if let Some(truth) = super::values::truth(value) {
        (
            "a bare word is not TOML, except `true` and `false` in lower case",
            with(&truth.to_string()),
        )
    } else if let Some(number) = without_its_unit(value) {
        (
            "a number is written without its unit",
            with(number) + ", in the unit that the key asks for",
        )
    } else if is_word(value) {
        ("a bare word is not TOML; text needs quotes", with(&format!("{value:?}")))
    } else if let Some(items) =
        items.filter(|items| is_word(items) && items.contains(char::is_alphabetic))
    {
        let items: Vec<&str> = items.split(',').map(str::trim).collect();
        ("a bare word is not TOML; text needs quotes", with(&format!("{items:?}")))
    } else if value.starts_with('"') && value.contains('\\') {
        ("a backslash in double quotes starts an escape", with(&value.replace('\\', "/")))
    } else {
        return None;
    })
}

fn without_its_unit(value: &str) -> Option<&str> {
    const UNITS: [&str; 11] =
        ["gp", "sp", "s", "seconds", "min", "minutes", "h", "hour", "hours", "rounds", "days"];
    let number = value.trim_end_matches(char::is_alphabetic);
    let is_a_unit = UNITS.contains(&value[number.len()..].to_lowercase().as_str());
    (is_a_unit && spelling::number(number).is_some()).then(|| number.trim())
}
