//! Defines the crate's one error: a list of diagnostics, which stay values until they are printed.

mod diagnostic;
mod render;

pub use diagnostic::{Diagnostic, DiagnosticKind};
pub(crate) use diagnostic::{Fault, Fix, Location, Source};

use std::collections::{HashMap, HashSet};
use std::fmt;

/// Past this many problems, a file is probably not what it was taken for.
pub(crate) const MOST_PROBLEMS: usize = 30;

/// An error is bad input or a failed write. It prints as a message for the user, with the fix where
/// one is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Diagnostic::new(DiagnosticKind::Refused, message).into()
    }

    pub(crate) fn with_help(message: impl fmt::Display, help: impl Into<Fix>) -> Self {
        Diagnostic::new(DiagnosticKind::Refused, message).fixed_by(help).into()
    }

    pub(crate) fn cancelled() -> Self {
        Diagnostic::new(DiagnosticKind::Cancelled, "the job was cancelled").into()
    }

    /// Reports a fault in something typed outside a file, such as a flag's value.
    pub(crate) fn in_typed(kind: DiagnosticKind, typed: &str, (message, fix): Fault) -> Self {
        Diagnostic::new(kind, format_args!("{}: {message}", crate::words::quoted(typed)))
            .fixed_by(fix)
            .into()
    }

    /// Reports one file's problems, of which only the first few are worth showing.
    pub(crate) fn of_a_file(mut diagnostics: Vec<Diagnostic>) -> Self {
        let is_cut = diagnostics.len() > MOST_PROBLEMS;
        diagnostics.truncate(MOST_PROBLEMS);
        let error = Self { diagnostics };
        if is_cut {
            error.noting(format_args!("Only the first {MOST_PROBLEMS} problems are shown."))
        } else {
            error
        }
    }

    pub(crate) fn cut_short(self) -> Self {
        Self::of_a_file(self.diagnostics)
    }

    pub(crate) fn noting(mut self, note: impl fmt::Display) -> Self {
        self.diagnostics.last_mut().into_iter().for_each(|last| last.notes.push(note.to_string()));
        self
    }

    /// Gives every result, or else every error as one.
    pub(crate) fn gather<T>(
        results: impl IntoIterator<Item = Result<T, Self>>,
    ) -> Result<Vec<T>, Self> {
        let (mut values, mut diagnostics) = (Vec::new(), Vec::<Diagnostic>::new());
        let (mut seen, mut causes) = (HashSet::new(), HashMap::<String, usize>::new());
        for result in results {
            for new in result
                .map(|value| values.push(value))
                .err()
                .into_iter()
                .flat_map(|it| it.diagnostics)
            {
                match new.rows.as_deref() {
                    Some(rows) if let Some(&first) = causes.get(&rows.cause) => {
                        diagnostics[first].absorb(rows)
                    }
                    // A fault in a shared file is found once for each file that extends it.
                    None if !seen.insert(new.clone()) => {}
                    rows => {
                        causes.extend(rows.map(|rows| (rows.cause.clone(), diagnostics.len())));
                        diagnostics.push(new);
                    }
                }
            }
        }
        if diagnostics.is_empty() { Ok(values) } else { Err(Self { diagnostics }) }
    }

    /// Gives each thing that is wrong. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl From<Box<Diagnostic>> for Error {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        (*diagnostic).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.diagnostics.iter().map(render::render)).join("\n\n"))
    }
}

impl std::error::Error for Error {}
