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
    /// A working shows the last value of each name, so it must not have one that is set twice.
    pub(super) fn forget_a_stale_working(&mut self, statements: &[TopStatement], code: &Code) {
        let file = |statement: &TopStatement| code.functions[statement.function].span.file;
        let is_set_twice = |slot: Slot| {
            let giving = statements.iter().filter(|it| it.gives.contains(&slot));
            let last_file = giving.clone().map(file).max();
            let mut giving = giving.filter(|it| Some(file(it)) == last_file);
            giving.next().is_some_and(|first| !first.is_simple) || giving.next().is_some()
        };
        let own = self.slot;
        self.working.take_if(|(_, mentions)| {
            is_set_twice(own) || mentions.iter().any(|it| it.slot == own || is_set_twice(it.slot))
        });
    }
}
