//! The compiler has two kinds of error. A [`Fault`] is a message and a fix, from code that knows no
//! source. A [`Mistake`] is a fault with the [`Span`] of the rule file that caused it.

use crate::error::{Diagnostic, DiagnosticKind, Error, Fault, Fix, Location, Source};
use std::sync::Arc;

/// A span is a range of bytes in one of the files that extend each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    /// Files are counted from the one that all the others extend.
    pub(super) file: u8,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    pub(super) fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    /// Covers both spans if they are in one file, and else the one in the later file.
    pub(super) fn with(self, other: Self) -> Self {
        if self.file != other.file {
            return self.max(other);
        }
        Self { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }

    pub(super) fn text(self, sources: &[Arc<Source>]) -> &str {
        &sources[usize::from(self.file)].text[self.start as usize..self.end as usize]
    }

    pub(super) fn in_file(self, source: &Arc<Source>) -> Location {
        Location { source: source.clone(), span: Some(self.start as usize..self.end as usize) }
    }

    pub(super) fn refuse<T>(self, message: impl Into<String>, fix: impl Into<Fix>) -> Checked<T> {
        self.blame(fault(message, fix))
    }

    pub(super) fn blame<T>(self, result: Evaluated<T>) -> Checked<T> {
        result.map_err(|fault| Mistake::new(self, fault))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Mistake {
    pub(super) span: Span,
    pub(super) kind: DiagnosticKind,
    fault: Box<Fault>,
    /// A cascading mistake may only follow from another, and so is reported only if all are such.
    is_cascading: bool,
}

impl Mistake {
    pub(super) fn new(span: Span, fault: Box<Fault>) -> Self {
        Self { span, kind: DiagnosticKind::Rule, fault, is_cascading: false }
    }

    pub(super) fn cascading(self, is_cascading: bool) -> Self {
        Self { is_cascading, ..self }
    }

    pub(super) fn into_fault(self) -> Fault {
        *self.fault
    }

    pub(super) fn in_file(self, source: &Arc<Source>) -> Diagnostic {
        Diagnostic::of_key(self.kind, "", *self.fault).at(self.span.in_file(source))
    }

    pub(super) fn among(self, sources: &[Arc<Source>]) -> Diagnostic {
        let source = &sources[usize::from(self.span.file)];
        self.in_file(source)
    }
}

/// Reports the mistakes in source order, with at most one for each position.
pub(super) fn report(
    mut mistakes: Vec<Mistake>,
    diagnose: impl Fn(Mistake) -> Diagnostic,
) -> Error {
    if mistakes.iter().any(|mistake| !mistake.is_cascading) {
        mistakes.retain(|mistake| !mistake.is_cascading);
    }
    mistakes.sort_by_key(|mistake| mistake.span);
    mistakes.dedup_by_key(|mistake| (mistake.span.file, mistake.span.start));
    Error::of_a_file(mistakes.into_iter().map(diagnose).collect())
}

pub(super) type Checked<T> = Result<T, Mistake>;

/// Work on values knows no source, so its caller adds the span with [`Span::blame`].
pub(super) type Evaluated<T> = Result<T, Box<Fault>>;

#[cold]
pub(super) fn fault<T>(message: impl Into<String>, fix: impl Into<Fix>) -> Evaluated<T> {
    Err(Box::new((message.into(), fix.into())))
}
