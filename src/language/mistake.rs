//! What is wrong with a rule file, before it is known in which file that is.

use crate::error::{Diagnostic, DiagnosticKind, Fault, Fix, Location, Source};
use std::sync::Arc;

/// Some bytes of one of the files that extend each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    /// Counted from the file that all the others extend.
    pub(super) file: u8,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    pub(super) fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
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

    pub(super) fn blame<T>(self, result: Worked<T>) -> Checked<T> {
        result.map_err(|fault| Mistake { span: self, fault })
    }
}

#[derive(Debug)]
pub(super) struct Mistake {
    pub(super) span: Span,
    pub(super) fault: Box<Fault>,
}

impl Mistake {
    pub(super) fn in_file(self, kind: DiagnosticKind, source: &Arc<Source>) -> Diagnostic {
        Diagnostic::of_key(kind, "", *self.fault).at(self.span.in_file(source))
    }

    pub(super) fn among(self, sources: &[Arc<Source>]) -> Diagnostic {
        let source = &sources[usize::from(self.span.file)];
        self.in_file(DiagnosticKind::Rule, source)
    }
}

pub(super) type Checked<T> = Result<T, Mistake>;

/// The result of working with values, which knows of no line.
pub(super) type Worked<T> = Result<T, Box<Fault>>;

#[cold]
pub(super) fn fault<T>(message: impl Into<String>, fix: impl Into<Fix>) -> Worked<T> {
    Err(Box::new((message.into(), fix.into())))
}
