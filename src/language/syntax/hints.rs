//! These hints explain common syntax errors, and say what to write instead.

use super::lexer::{KEYWORDS, Token, TokenKind, Tokens};
use crate::keys::spelling;
use crate::language::mistake::{Checked, Span};
use crate::language::notation::Notation;
use crate::words::quoted;

/// Refuses a keyword of Python's that rule files lack.
pub(super) fn left_out(word: &str, span: Span) -> Checked<()> {
    let fix = match word {
        "class" => "keep what lasts in state.NAME, and write functions with def",
        "try" | "except" | "finally" => "test with `if` before doing what may go wrong",
        "raise" => {
            "write assert condition, \"message\"; to refuse a ritual, forbid(condition, message)"
        }
        "global" | "nonlocal" => "declare state.NAME = … at the top level, and change that",
        "yield" => "gather the items in a list, and return that",
        "await" | "async" | "with" => "leave it out",
        _ => return Ok(()),
    };
    span.refuse(format!("rule files have no `{word}`"), fix)
}

pub(super) fn number<T>(typed: &str, span: Span) -> Checked<T> {
    let digits = typed.trim_end_matches(char::is_alphabetic);
    if Notation::parse(typed).is_ok_and(|notation| notation.dice() > 0) {
        span.refuse("dice are rolled by a function", format!("write roll(\"{typed}\")"))
    } else if typed.len() > 18 && typed.bytes().all(|byte| byte.is_ascii_digit()) {
        span.refuse("this number is too large", "whole numbers end at about 9 quintillion")
    } else if let Ok(number) = digits.parse::<f64>() {
        span.refuse(
            format!("{} is not how a number is written", quoted(typed)),
            format!("write {number}"),
        )
    } else {
        let fix = "write a number as 12 or 0.5, and start a name with a letter";
        span.refuse(format!("{} is neither a number nor a name", quoted(typed)), fix)
    }
}

/// `rest` starts with a character that is no part of the language.
pub(super) fn stray<T>(rest: &str, span: Span) -> Checked<T> {
    let stray = rest.chars().next().unwrap_or_default();
    let (message, fix) = match stray {
        _ if rest.starts_with("\"\"\"") || rest.starts_with("'''") => {
            ("this text has no closing quotes", "end it with the same three quotes")
        }
        '"' | '\'' => {
            ("this text has no closing quote", "end it with the same quote, on the same line")
        }
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => {
            ("these are curly quotes, as word processors type them", "write plain quotes: \"")
        }
        '−' | '–' | '—' => ("a typographic dash is not a minus sign", "write -"),
        '×' | '·' => ("this is not the sign for multiplying", "write *"),
        '÷' => ("this is not the sign for dividing", "write / or, to round down, //"),
        '≥' | '≤' | '≠' => ("this sign takes two characters", "write >=, <= or !="),
        '!' => (
            "rule files have no ! but that of !=",
            "write `not`; for dice that explode, roll(\"d6!\")",
        ),
        '?' => ("rule files have no ?", "write: a if condition else b"),
        '`' => ("a Markdown code fence was pasted in with the file", "remove the backticks"),
        '\0' => ("this is not UTF-8 text", "save the file again with the encoding UTF-8"),
        '\u{200b}' | '\u{feff}' => {
            ("this line holds an invisible character", "type the line again")
        }
        _ if stray.is_whitespace() => (
            "a no-break or other special space is not a plain space",
            "replace each with a plain space",
        ),
        _ => ("this character has no meaning here", "remove it; a comment starts with #"),
    };
    span.refuse(message, fix)
}

pub(super) fn explain<T>(
    Tokens(tokens): &Tokens,
    error: &peg::error::ParseError<usize>,
) -> Checked<T> {
    let at = error.location.min(tokens.len() - 1);
    let is_a_break = |token: &Token| matches!(token.kind, TokenKind::LineEnd);
    let line = &tokens[..=at];
    let expects = |what: &str| error.expected.tokens().any(|token| token.trim_matches('"') == what);
    let (first, here) = (line[0].text, &tokens[at]);
    let before = line.len().checked_sub(2).map_or("", |before| line[before].text);
    let is_word = |token: &Token| !matches!(token.kind, TokenKind::Sign) && !is_a_break(token);
    let keyword = spelling::nearest(first, KEYWORDS.into_iter())
        .filter(|keyword| *keyword != first && !matches!(first, "match" | "case"));

    let (message, fix) = match (before, here.text) {
        ("else", "if") => ("`else if` is one word", "write elif"),
        ("&", "&") => ("rule files have no &&", "write `and`"),
        ("|", "|") => ("rule files have no ||", "write `or`"),
        ("", "//" | "/") => ("this is not how a comment starts", "start it with #"),
        ("=", "<" | ">") | ("<", ">") | ("==", "=") => {
            ("this is no comparison", "write ==, !=, <= or >=")
        }
        ("<", "<") | (">", ">") => {
            ("rule files have no << or >>", "multiply or divide by a power of 2")
        }
        (_, "=") if matches!(first, "if" | "elif" | "while" | "return") || expects("else") => {
            ("one = gives a name a value, and does not compare", "write ==")
        }
        ("%", _) if expects("a value") => {
            ("% gives a remainder, and is no percentage", "write 25% as 0.25")
        }
        ("+", _) | ("-", _)
            if is_a_break(here) && line.len() > 2 && line[line.len() - 3].text == before =>
        {
            ("rule files have no ++ or --", "write += 1 or -= 1")
        }
        ("(" | ",", "**") => ("rule files do not pass arguments with **", "name each one"),
        (_, _) if first == "def" && expects("(") => {
            ("a function's name needs brackets", "write def name():")
        }
        _ if line.len() > 1
            && is_word(&line[0])
            && is_word(&line[1])
            && let Some(keyword) = keyword =>
        {
            return line[0].span.refuse(
                format!("{} is not a keyword", quoted(first)),
                format!("did you mean `{keyword}`?"),
            );
        }
        _ if expects(":")
            && matches!(
                first,
                "if" | "elif" | "else" | "while" | "for" | "def" | "match" | "case"
            )
            && !is_word(here) =>
        {
            ("this line needs a colon at its end", "add :")
        }
        _ if expects("else") => ("this `if` has no `else`", "write: a if condition else b"),
        _ if is_a_break(here) && expects("=") && line.iter().any(|token| token.text == ":") => {
            ("a name gets its value with =", "write name = value")
        }
        _ if expects("a value") && is_a_break(here) => (
            "this line ends too soon",
            "finish it; to go on in the next line, put brackets round it",
        ),
        _ if expects("a value") => {
            ("a value is missing before this", "add a number, a name or a text")
        }
        _ if is_word(here) => (
            "an operator or a comma is missing before this",
            "add one; text goes in quotes, a name has no spaces, and a comment starts with #",
        ),
        _ => ("this cannot stand here", "look for a missing comma, bracket or operator before it"),
    };
    here.span.refuse(message, fix)
}
