//! Turns one expression into a rule file of its own, whose every try adds the expression's value to
//! a total.

use super::mistake;
use super::notation::Notation;
use super::syntax::{self, ExpressionKind, StatementKind};
use super::{Role, RuleFile};
use crate::error::{Error, Source};
use std::sync::Arc;

/// This file is put around the expression. Its names are such that no file which it extends is
/// likely to have them.
const AROUND: &str = r#"
import math, random
from collections import Counter
value_of_the_expression = metric("", signed=True)
the_expression_is_rolled = outcome("It is rolled.", wins=True)
def prepare():
    pass
def attempt():
    add(value_of_the_expression, 0)
    return the_expression_is_rolled
"#;

/// This is dice notation, or an expression of the rule language.
pub(crate) struct DiceExpression {
    pub(crate) typed: String,
    is_notation: bool,
}

impl DiceExpression {
    /// This is the name of the total that has its value.
    pub(crate) const TOTAL: &str = "value_of_the_expression";

    /// Text is meant as notation if it has a die such as `d6`, and neither quotes nor a call.
    pub(crate) fn new(typed: &str) -> Self {
        let typed = typed.trim();
        let mut words =
            typed.split(|letter: char| !letter.is_alphanumeric() && !"_%.".contains(letter));
        let is_a_die = |word: &str| {
            let sides =
                word.trim_start_matches(|it: char| it.is_ascii_digit()).strip_prefix(['d', 'D']);
            sides.is_some_and(|sides| {
                sides.starts_with(|it: char| it.is_ascii_digit() || it == '%')
                    || sides.starts_with(['f', 'F'])
                        && (sides.len() == 1 || sides.len() + 1 < word.len())
            })
        };
        let has_a_call =
            typed.match_indices('(').any(|(at, _)| typed[..at].ends_with(char::is_alphabetic));
        let is_notation =
            words.any(is_a_die) && !has_a_call && !typed.contains(['"', '\'', '\\', '\n']);
        Self { typed: typed.into(), is_notation }
    }

    /// Says how it is read, if it is notation.
    pub(crate) fn in_words(&self) -> Option<String> {
        Some(Notation::parse(&self.typed).ok().filter(|_| self.is_notation)?.in_words())
    }

    /// Makes a file that builds on `number` others. The expression stands on the first line, where
    /// a message will show it.
    pub(crate) fn as_a_file(&self, number: u8, role: Role) -> Result<RuleFile, Error> {
        let line =
            if self.is_notation { format!("roll(\"{}\")", self.typed) } else { self.typed.clone() };
        let source = |text: String| Arc::new(Source { name: "the expression".into(), text });
        let (alone, mut parsed) = (source(line.clone()), syntax::parse(number, &line));
        if !parsed.mistakes.is_empty() {
            return Err(mistake::report(parsed.mistakes, |mistake| mistake.in_file(&alone)));
        }
        let (Some(StatementKind::Evaluate(value)), []) =
            (parsed.statements.pop().map(|it| it.kind), &parsed.statements[..])
        else {
            return Err(Error::with_help(
                "a roll is one expression",
                "give dice such as 2d6+1, or a value such as max(d(20), d(20))",
            ));
        };
        // A comment keeps its place while the rest is parsed.
        let opening = if number == 0 { "system('Dice')" } else { "extends('its file')" };
        let rest = format!("\n{opening}{AROUND}");
        let mut file = RuleFile::parse(&source("#".repeat(line.len()) + &rest), number, role)?;
        file.source = source(line + &rest);
        if let Some(StatementKind::Define(attempt)) =
            file.parsed.statements.last_mut().map(|it| &mut it.kind)
            && let StatementKind::Evaluate(add) = &mut attempt.body[0].kind
            && let ExpressionKind::Call(_, arguments) = &mut *add.kind
        {
            add.span = value.span;
            arguments[1].value = value;
        }
        Ok(file)
    }
}
