//! Defines [`Diagnostic`], which describes one thing that is wrong: its kind, where it is, and its
//! fix.

use crate::words::{first_few, list};
use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

/// A kind says what sort of thing is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// A file cannot be read as text.
    Unreadable,
    /// A file breaks the grammar of its format.
    Syntax,
    /// There is no such key.
    UnknownKey,
    /// A value does not suit its key.
    BadValue,
    /// A required key is not there.
    MissingKey,
    /// The values are well formed, but the game's rules do not allow them.
    Forbidden,
    /// The job cannot be done as it was asked for.
    Refused,
    /// [`Progress::is_cancelled`](crate::Progress::is_cancelled) said so.
    Cancelled,
    /// A rule file says something that cannot be played.
    Rule,
}

/// A diagnostic describes one thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub(crate) kind: DiagnosticKind,
    /// This is the key's path, such as `caster.rank`. It is empty if no key is at fault.
    pub(crate) key: String,
    pub(crate) location: Option<Location>,
    pub(crate) message: String,
    pub(crate) fix: Option<Fix>,
    pub(crate) notes: Vec<String>,
    pub(crate) rows: Option<Box<FaultyRows>>,
}

/// These rows of a list are wrong for one cause, and share one diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FaultyRows {
    pub(super) cause: String,
    pub(super) numbers: BTreeSet<usize>,
}

impl Diagnostic {
    pub(crate) fn new(kind: DiagnosticKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            key: String::new(),
            location: None,
            message: message.to_string(),
            fix: None,
            notes: Vec::new(),
            rows: None,
        }
    }

    pub(crate) fn of_key(kind: DiagnosticKind, key: &str, (message, fix): Fault) -> Self {
        Self { key: key.to_string(), ..Self::new(kind, message).fixed_by(fix) }
    }

    pub(crate) fn fixed_by(self, fix: impl Into<Fix>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(crate) fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    pub(crate) fn in_row(self, row: usize, cause: String) -> Self {
        Self { rows: Some(Box::new(FaultyRows { cause, numbers: [row].into() })), ..self }
    }

    /// Takes in the rows of another diagnostic that has the same cause.
    pub(super) fn absorb(&mut self, other: &FaultyRows) {
        const LEAD: &str = "The same is wrong in rows ";
        let Some(rows) = &mut self.rows else { return };
        rows.numbers.extend(&other.numbers);
        if rows.numbers.len() > 1 {
            let numbers = first_few(rows.numbers.iter().map(usize::to_string), 20);
            self.notes.retain(|note| !note.starts_with(LEAD));
            self.notes.insert(0, format!("{LEAD}{numbers}."));
        }
    }

    /// Says what sort of thing is wrong.
    pub fn kind(&self) -> DiagnosticKind {
        self.kind
    }

    /// Says what is wrong, in words that may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Gives the path of the key at fault, if one is.
    pub fn key(&self) -> Option<&str> {
        Some(self.key.as_str()).filter(|key| !key.is_empty())
    }

    /// Gives what else is known, such as the rolls that led there.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Says what to do about it, if that is known.
    pub fn fix(&self) -> Option<String> {
        self.fix.as_ref().map(Fix::to_string)
    }

    /// Gives the file, by the path that it was read from.
    pub fn file(&self) -> Option<&str> {
        self.location.as_ref().map(|location| location.source.name.as_str())
    }

    /// Gives the bytes at fault, in the file's text as UTF-8.
    pub fn span(&self) -> Option<Range<usize>> {
        self.location.as_ref()?.span.clone()
    }
}

/// A fault is a message and its fix, before it is known where they belong.
pub(crate) type Fault = (String, Fix);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fix {
    Advice(String),
    /// A misspelt name is nearest to this one.
    Nearest(String),
    /// No name is near, so these are the names to choose from.
    ChooseFrom(Vec<String>),
    /// These are the whole paths of the keys that have this name.
    Elsewhere(Vec<String>),
}

impl<T: Into<String>> From<T> for Fix {
    fn from(advice: T) -> Self {
        Self::Advice(advice.into())
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Advice(advice) => f.write_str(advice),
            Self::Nearest(name) => write!(f, "did you mean `{name}`?"),
            Self::ChooseFrom(names) => write!(f, "choose from {}", list(names, "and")),
            Self::Elsewhere(paths) => match (paths.as_slice(), paths[0].rsplit_once('.')) {
                ([key], None) => {
                    write!(f, "`{key}` belongs at the top of the file, before any [table]")
                }
                ([path], Some((table, _))) => write!(f, "it belongs under [{table}], as `{path}`"),
                _ => write!(
                    f,
                    "the keys of that name are {}",
                    list(paths.iter().map(|path| format!("`{path}`")), "and")
                ),
            },
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    /// This is the file's path, as the user gave it.
    pub(crate) name: String,
    pub(crate) text: String,
}

impl Source {
    /// Gives the line that holds a byte, and where that line starts.
    pub(crate) fn line_at(&self, byte: usize) -> (&str, usize) {
        let byte = self.text.floor_char_boundary(byte);
        let start = self.text[..byte].rfind('\n').map_or(0, |newline| newline + 1);
        (self.text[start..].lines().next().unwrap_or_default(), start)
    }

    pub(crate) fn line_number(&self, byte: usize) -> usize {
        self.text.as_bytes().iter().take(byte).filter(|&&byte| byte == b'\n').count() + 1
    }
}

/// A location says where a value was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Option<Range<usize>>,
}

impl Hash for Location {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.source.name, &self.span).hash(hasher);
    }
}
