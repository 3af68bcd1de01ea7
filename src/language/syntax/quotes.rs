//! This file parses what stands between quotes: escapes, and the fields of an f-string.

use super::{ExpressionKind, FStringPart, Literal, grammar, hints, lexer};
use crate::language::limits::{DEEPEST, MOST_OPERATORS};
use crate::language::mistake::{Checked, Span};
use crate::language::values::FormatSpec;

enum RawPiece<'a> {
    Letter(char),
    Nothing,
    /// A field has the offset of its expression, that expression's text, and its format.
    Field(usize, &'a str, &'a str),
}

peg::parser! {
    grammar inside(is_raw: bool, has_fields: bool) for str {
        rule code(digits: usize) -> char = hex:$([c if c.is_ascii_hexdigit()]*<{digits}>) {?
            u32::from_str_radix(hex, 16).ok().and_then(char::from_u32).ok_or("a character")
        }
        rule escape() -> RawPiece<'input>
            = ("\r\n" / "\n") { RawPiece::Nothing }
            / letter:("n" { '\n' } / "t" { '\t' } / ['\\' | '\'' | '"'] / "x" c:code(2) { c }
                      / "u" c:code(4) { c } / "U" c:code(8) { c }
                      / !['0'..='7' | 'a' | 'b' | 'f' | 'r' | 'v' | 'x' | 'u' | 'U' | 'N'] { '\\' }) {
                RawPiece::Letter(letter)
            }
        rule bracket() = ['(' | ')' | '[' | ']' | '{' | '}']
        rule nested(depth: usize)
            = "'" [^'\'']* "'" / "\"" [^'"']* "\""
            / ['(' | '[' | '{' if depth > 0] (nested(depth - 1) / !bracket() [_])* [')' | ']' | '}']
        rule field() -> RawPiece<'input>
            = "{" start:position!() value:$((nested(DEEPEST) / "!=" / !bracket() [^':' | '!'])+)
              format:(":" format:$([^'{' | '}']*) { format })? "}" {
                RawPiece::Field(start, value, format.unwrap_or(""))
            }
        rule piece() -> RawPiece<'input>
            = ['\\' if !is_raw] escape:escape() { escape }
            / &[_ if has_fields] raw:("{{" { RawPiece::Letter('{') } / "}}" { RawPiece::Letter('}') } / field()) { raw }
            / "\r"? "\n" { RawPiece::Letter('\n') }
            / letter:[c if (is_raw || c != '\\') && !(has_fields && matches!(c, '{' | '}'))] { RawPiece::Letter(letter) }
        pub(super) rule pieces() -> Vec<RawPiece<'input>> = piece()*
    }
}

/// `quoted` has its prefix and quotes, and is `operators` deep in an expression.
pub(super) fn pieces(quoted: &str, span: Span, operators: usize) -> Checked<Vec<FStringPart>> {
    let body = quoted.trim_start_matches(char::is_alphabetic);
    let quotes = if body.starts_with("\"\"\"") || body.starts_with("'''") { 3 } else { 1 };
    let first = quoted.len() - body.len() + quotes;
    let (is_raw, has_fields) = (quoted.starts_with(['r', 'R']), quoted.starts_with(['f', 'F']));
    let Ok(raws) = inside::pieces(&quoted[first..quoted.len() - quotes], is_raw, has_fields) else {
        let fix = "write a value as {name} or {name:+d}, a brace itself as {{ or }}, and a backslash as \\\\";
        return span.refuse("this text has a brace or a backslash that cannot be read", fix);
    };
    let mut pieces = Vec::new();
    for raw in raws {
        match (raw, pieces.last_mut()) {
            (RawPiece::Nothing, _) => {}
            (RawPiece::Letter(letter), Some(FStringPart::Text(words))) => words.push(letter),
            (RawPiece::Letter(letter), _) => pieces.push(FStringPart::Text(letter.into())),
            (RawPiece::Field(start, value, format), _) => {
                let start = span.start + (first + start) as u32;
                let span = Span { start, end: start + value.len() as u32, ..span };
                pieces.push(field(value, format, span, operators.min(MOST_OPERATORS))?);
            }
        }
    }
    Ok(pieces)
}

fn field(value: &str, format: &str, span: Span, operators: usize) -> Checked<FStringPart> {
    let tokens = lexer::field(span, value, operators)?;
    if FormatSpec::parse(format).is_none() || tokens.0.is_empty() {
        let fix = "write {name}, {name:+d} for a sign, {name:.1f} for one place, or {name:.0%}; a width is at most 999";
        return span.refuse("this is not a value with a known format", fix);
    }
    let value = grammar::expressions(&tokens).or_else(|error| hints::explain(&tokens, &error))?;
    Ok(FStringPart::Field(value, format.into()))
}

/// Texts that stand side by side are one.
pub(super) fn joined(pieces: Vec<FStringPart>) -> ExpressionKind {
    let words = pieces.iter().map(|piece| match piece {
        FStringPart::Text(words) => Some(words.as_str()),
        FStringPart::Field(..) => None,
    });
    match words.collect::<Option<String>>() {
        Some(text) => ExpressionKind::Literal(Literal::Text(text)),
        None => ExpressionKind::FString(pieces),
    }
}
