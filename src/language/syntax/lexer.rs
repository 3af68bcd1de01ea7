//! The lexer splits a file into logical lines, each with its indentation and its tokens.

use super::{FStringPart, Literal, hints, quotes};
use crate::language::limits::{DEEPEST, LONGEST_NAME, MOST_OPERATORS};
use crate::language::mistake::{Checked, Mistake, Span};

pub(super) const KEYWORDS: [&str; 21] = [
    "and", "as", "assert", "break", "continue", "def", "del", "elif", "else", "for", "from", "if",
    "import", "in", "is", "lambda", "not", "or", "pass", "return", "while",
];
/// None of these keywords can stand inside brackets, so one there shows that a bracket was left
/// open.
const ONLY_IN_STATEMENTS: [&str; 9] =
    ["assert", "break", "continue", "def", "elif", "import", "pass", "return", "while"];
/// Far more mistakes than are shown are not worth the time that finding each may take.
const MOST_UNREAD_LINES: usize = 100;

#[derive(Clone, Debug)]
pub(super) enum TokenKind {
    Name,
    /// A keyword counts as a sign.
    Sign,
    Literal(Literal),
    Quoted(Vec<FStringPart>),
    LineEnd,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

pub(super) struct Tokens<'a>(pub(super) Vec<Token<'a>>);

/// A logical line goes on while a bracket is open, as in Python.
pub(super) struct Line<'a> {
    pub(super) indent: &'a str,
    pub(super) text: &'a str,
    /// A line has the span of its first token.
    pub(super) span: Span,
    pub(super) tokens: Checked<Tokens<'a>>,
}

enum RawToken {
    Gap,
    LineEnd,
    Name,
    Number,
    Quoted,
    Sign,
    Stray,
}

peg::parser! {
    grammar raw() for str {
        rule line_end() = "\r\n" / "\n" / "\r"
        rule letter() = [c if c.is_alphanumeric() || c == '_']
        rule until(end: rule<()>) = ("\\" (line_end() / [_]) / !end() [_])*
        rule quoted()
            = "\"\"\"" until(<"\"\"\"">) "\"\"\"" / "'''" until(<"'''">) "'''"
            / !"\"\"\"" "\"" until(<"\"" / "\n" / "\r">) "\"" / !"'''" "'" until(<"'" / "\n" / "\r">) "'"
        rule kind() -> RawToken
            = ([' ' | '\t' | '\x0c']+ / "#" (!line_end() [_])* / "\\" line_end()) { RawToken::Gap }
            / line_end() { RawToken::LineEnd }
            / ['f' | 'F' | 'r' | 'R']? quoted() { RawToken::Quoted }
            / "."? ['0'..='9'] (['e' | 'E'] ['+' | '-'] / letter() / ".")* { RawToken::Number }
            / letter()+ { RawToken::Name }
            / ("->" / "..." / "!=" / ("**" / "//" / ['+' | '-' | '*' | '/' | '%' | '<' | '>' | '=' | '|' | '&' | '^' | ':']) "="?
               / ['(' | ')' | '[' | ']' | '{' | '}' | ',' | ';' | '.']) { RawToken::Sign }
            / [_] { RawToken::Stray }
        #[no_eof]
        pub(super) rule next() -> (RawToken, usize) = kind:kind() length:position!() { (kind, length) }
    }
}

struct Lexer<'a> {
    text: &'a str,
    /// The origin is the span of the text's first byte.
    origin: Span,
    at: usize,
    tokens: Vec<Token<'a>>,
    /// Each open bracket keeps the value that `operators` had at it.
    brackets: Vec<(Token<'a>, usize)>,
    /// The count of operators bounds the depth of the expression that is being read.
    operators: usize,
}

pub(super) fn lines(file: u8, text: &str) -> Vec<Line<'_>> {
    let mut lexer = Lexer::new(Span { file, ..Span::default() }, text);
    let (mut lines, mut line_start, mut unread) = (Vec::new(), 0, 0);
    while let Ok((raw, length)) = raw::next(&text[lexer.at..]) {
        if matches!(raw, RawToken::Gap | RawToken::LineEnd) {
            lexer.at += length;
            line_start = if matches!(raw, RawToken::LineEnd) { lexer.at } else { line_start };
            continue;
        }
        let (start, span) = (lexer.at, lexer.span(length));
        let (indent, tokens) = (&text[line_start..start], lexer.read(0, true));
        if let Err(mistake) = &tokens {
            unread += 1;
            lexer.skip_the_line(start, indent, mistake, unread == MOST_UNREAD_LINES);
            line_start = lexer.at;
        }
        lines.push(Line { indent, text: &text[start..lexer.at], span, tokens });
    }
    lines
}

/// Reads what stands in the braces of an f-string, which starts at `at` and is `operators` deep.
pub(super) fn field(at: Span, text: &str, operators: usize) -> Checked<Tokens<'_>> {
    Lexer::new(at, text).read(operators, false)
}

impl<'a> Lexer<'a> {
    fn new(origin: Span, text: &'a str) -> Self {
        Self { text, origin, at: 0, tokens: Vec::new(), brackets: Vec::new(), operators: 0 }
    }

    fn span(&self, length: usize) -> Span {
        let start = self.origin.start + self.at as u32;
        Span { start, end: start + length as u32, ..self.origin }
    }

    /// Reads up to the end of the line, or else of the text.
    fn read(&mut self, operators: usize, is_a_line: bool) -> Checked<Tokens<'a>> {
        (self.tokens, self.brackets, self.operators) = (Vec::new(), Vec::new(), operators);
        let mut starts_a_line = false;
        while let Ok((raw, length)) = raw::next(&self.text[self.at..]) {
            let (text, span) = (&self.text[self.at..][..length], self.span(length));
            match raw {
                RawToken::Gap => {}
                RawToken::LineEnd if is_a_line && self.brackets.is_empty() => break,
                RawToken::LineEnd => starts_a_line = true,
                RawToken::Stray => return hints::stray(&self.text[self.at..], span),
                _ if std::mem::take(&mut starts_a_line) && ONLY_IN_STATEMENTS.contains(&text) => {
                    break;
                }
                _ => {
                    let kind = self.kind(&raw, text, span)?;
                    self.push(Token { kind, text, span }, operators)?;
                }
            }
            self.at += length;
        }
        if let Some((open, _)) = self.brackets.last() {
            return open.span.refuse("this bracket is never closed", "add its partner");
        } else if is_a_line {
            self.tokens.push(Token { kind: TokenKind::LineEnd, text: "", span: self.span(0) });
        }
        Ok(Tokens(std::mem::take(&mut self.tokens)))
    }

    /// Recovers from an error at the next line that does not look like a continuation of the
    /// invalid one.
    fn skip_the_line(&mut self, start: usize, indent: &str, mistake: &Mistake, is_the_last: bool) {
        let from = (mistake.span.start as usize).max(start);
        let opens_a_text = ["\"\"\"", "'''"].iter().any(|it| self.text[from..].starts_with(it));
        let is_endless = opens_a_text && mistake.span.end - mistake.span.start == 1;
        let mut lines = self.text[from..].split_inclusive(['\n', '\r']);
        self.at = from;
        while let Some(line) = lines.next() {
            self.at += line.len();
            let next = lines.clone().next().unwrap_or_default();
            let words = next.trim_start();
            let falls_through = words.is_empty()
                || words.starts_with([')', ']', '}'])
                || next.len() - words.len() > indent.len();
            let opens_a_block =
                line.split('#').next().is_some_and(|it| it.trim_end().ends_with(':'));
            if !(is_the_last || is_endless) && (opens_a_block || !falls_through) {
                break;
            }
        }
    }

    fn kind(&self, raw: &RawToken, text: &str, span: Span) -> Checked<TokenKind> {
        Ok(match (raw, text) {
            (RawToken::Number, _) => {
                TokenKind::Literal(number(text).map_or_else(|| hints::number(text, span), Ok)?)
            }
            (RawToken::Quoted, _) => {
                TokenKind::Quoted(quotes::pieces(text, span, self.operators + 10)?)
            }
            (RawToken::Name, "True" | "False") => {
                TokenKind::Literal(Literal::Truth(text == "True"))
            }
            (RawToken::Name, "None") | (RawToken::Sign, "...") => TokenKind::Literal(Literal::None),
            (RawToken::Name, _) if text.chars().count() > LONGEST_NAME => {
                return span
                    .refuse(format!("this name has over {LONGEST_NAME} letters"), "shorten it");
            }
            (RawToken::Name, _) if !KEYWORDS.contains(&text) => {
                hints::left_out(text, span).map(|()| TokenKind::Name)?
            }
            _ => TokenKind::Sign,
        })
    }

    fn push(&mut self, token: Token<'a>, floor: usize) -> Checked<()> {
        let span = token.span;
        match token.text {
            _ if !matches!(token.kind, TokenKind::Sign) => {}
            "(" | "[" | "{" => {
                self.operators += 1;
                self.brackets.push((token.clone(), self.operators));
            }
            ")" | "]" | "}" => match self.brackets.pop() {
                Some((open, operators))
                    if ["()", "[]", "{}"].contains(&&*[open.text, token.text].concat()) =>
                {
                    self.operators = operators;
                }
                Some((open, _)) => {
                    let message =
                        format!("this bracket is still open when a `{}` follows", token.text);
                    return open.span.refuse(message, "close it with its own partner first");
                }
                None => {
                    return span
                        .refuse("this bracket closes nothing", "remove it, or add its partner");
                }
            },
            "," | ";" => self.operators = self.brackets.last().map_or(floor, |open| open.1),
            _ => self.operators += 1,
        }
        if self.brackets.len() > DEEPEST || self.operators > MOST_OPERATORS {
            let message = format!(
                "this has over {MOST_OPERATORS} operators, or brackets nested over {DEEPEST} deep"
            );
            return span
                .refuse(message, "work it out over several lines, giving names to its parts");
        }
        self.tokens.push(token);
        Ok(())
    }
}

fn number(typed: &str) -> Option<Literal> {
    let digits = typed.replace('_', "");
    if digits.contains(['.', 'e', 'E']) {
        digits.parse().ok().filter(|decimal: &f64| decimal.is_finite()).map(Literal::Decimal)
    } else {
        digits
            .parse()
            .ok()
            .filter(|&whole| whole == 0 || !digits.starts_with('0'))
            .map(Literal::Whole)
    }
}
