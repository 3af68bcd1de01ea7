//! This file tracks the names under `fact`, and the expressions that reports show as their
//! workings.

use super::TopStatement;
use crate::language::ir::{Code, Slot};
use crate::language::mistake::Span;

#[derive(Debug)]
pub(in crate::language) struct DeclaredFact {
    pub(in crate::language) name: String,
    pub(in crate::language) slot: Slot,
    /// `file` is the last file that assigns to the fact.
    pub(in crate::language) file: u8,
    /// Reports show the fact unasked if its system or house rule has no `show`.
    pub(in crate::language) shows_itself: bool,
    /// The working is the one expression that defines the fact, with the names in it.
    pub(in crate::language) working: Option<(Span, Vec<Mention>)>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::language) struct Mention {
    pub(in crate::language) span: Span,
    pub(in crate::language) slot: Slot,
}

impl DeclaredFact {
    /// A working shows the last value of each name. So it must be what gives the fact its last
    /// value, and none of its names may change after that.
    pub(super) fn forget_a_stale_working(&mut self, statements: &[TopStatement], code: &Code) {
        let Some(last) = statements.iter().rposition(|it| it.gives.contains(&self.slot)) else {
            return;
        };
        let giver = code.functions[statements[last].function].span;
        let changes_later =
            |slot: Slot| statements[last..].iter().any(|it| it.gives.contains(&slot));
        self.working.take_if(|(span, mentions)| {
            giver.with(*span) != giver
                || giver.file != span.file
                || mentions.iter().any(|it| changes_later(it.slot))
        });
    }
}
