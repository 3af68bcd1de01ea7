//! The first phase parses a rule file's text to a syntax tree, and finds all its syntax errors.
//!
//! Each line is parsed by itself, so that a mistake in one hides none in the next.

mod blocks;
mod grammar;
mod hints;
mod lexer;
mod quotes;
mod tree;

pub(super) use tree::*;

use super::mistake::Mistake;
use crate::error::DiagnosticKind;

pub(super) struct Parsed {
    pub(super) statements: Vec<Statement>,
    pub(super) mistakes: Vec<Mistake>,
    /// These words stand in lines that cannot be read, and so may be names that those lines define.
    pub(super) words_of_invalid_lines: Vec<String>,
}

/// `file` is how many files this one builds on.
pub(super) fn parse(file: u8, text: &str) -> Parsed {
    let mut parsed = blocks::gather(lexer::lines(file, text));
    parsed.mistakes.iter_mut().for_each(|mistake| mistake.kind = DiagnosticKind::Syntax);
    parsed
}
