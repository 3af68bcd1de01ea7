//! A file's words and signs, with its indentation made into tokens.

use super::{Expression, Piece, hints, quotes};
use crate::language::limits::{DEEPEST, LONGEST_NAME, MOST_OPERATORS};
use crate::language::mistake::{Checked, Span};
use crate::language::values::Value;

pub(super) const KEYWORDS: [&str; 15] = [
    "and", "break", "continue", "def", "elif", "else", "for", "if", "in", "is", "not", "or",
    "pass", "return", "while",
];

#[derive(Clone, Debug)]
pub(super) enum Word {
    Name,
    /// A keyword or a sign.
    Sign,
    Literal(Value),
    Quoted(Vec<Piece<Expression>>),
    LineEnd,
    Indent,
    Dedent,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) word: Word,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

pub(super) struct Tokens<'a>(pub(super) Vec<Token<'a>>);

enum Raw {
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
        rule kind() -> Raw
            = ([' ' | '\t' | '\x0c']+ / "#" (!line_end() [_])* / "\\" line_end()) { Raw::Gap }
            / line_end() { Raw::LineEnd }
            / ['f' | 'F' | 'r' | 'R']? quoted() { Raw::Quoted }
            / "."? ['0'..='9'] (['e' | 'E'] ['+' | '-'] / letter() / ".")* { Raw::Number }
            / letter()+ { Raw::Name }
            / (("**" / "//" / ['+' | '-' | '*' | '/' | '%' | '<' | '>' | '=']) "="? / "!="
               / ['(' | ')' | '[' | ']' | '{' | '}' | ',' | ':' | ';' | '.']) { Raw::Sign }
            / [_] { Raw::Stray }
        #[no_eof]
        pub(super) rule next() -> (Raw, usize) = kind:kind() length:position!() { (kind, length) }
    }
}

struct Lexer<'a> {
    tokens: Vec<Token<'a>>,
    indents: Vec<&'a str>,
    /// Each open bracket, with `operators` as it was there.
    brackets: Vec<(Token<'a>, usize)>,
    /// No fewer than the depth of the expression that is being read.
    operators: usize,
}

pub(super) fn lines(file: u8, text: &str) -> Checked<Tokens<'_>> {
    let mut lexer = Lexer::new(0);
    let end = lexer.read(Span { file, ..Span::default() }, text, true)?;
    lexer.end_line(end);
    lexer.indent("", end)?;
    Ok(Tokens(lexer.tokens))
}

/// What stands in the braces of an f-string, which starts at `at` and is `operators` deep.
pub(super) fn field(at: Span, text: &str, operators: usize) -> Checked<Tokens<'_>> {
    let mut lexer = Lexer::new(operators);
    lexer.read(at, text, false)?;
    Ok(Tokens(lexer.tokens))
}

impl<'a> Lexer<'a> {
    fn new(operators: usize) -> Self {
        Self { tokens: Vec::new(), indents: vec![""], brackets: Vec::new(), operators }
    }

    fn read(&mut self, mut span: Span, all: &'a str, has_lines: bool) -> Checked<Span> {
        let (mut at, mut line_start, floor) = (0, has_lines.then_some(0), self.operators);
        span.end = span.start;
        while let Ok((raw, length)) = raw::next(&all[at..]) {
            let text = &all[at..at + length];
            span = Span { start: span.end, end: span.end + length as u32, ..span };
            match raw {
                Raw::Gap => {}
                Raw::LineEnd if !has_lines || !self.brackets.is_empty() => {}
                Raw::LineEnd => {
                    self.end_line(span);
                    line_start = Some(at + length);
                }
                Raw::Stray => return hints::stray(&all[at..], span),
                _ => {
                    if let Some(start) = line_start.take() {
                        self.indent(&all[start..at], span)?;
                    }
                    let word = self.word(&raw, text, span)?;
                    self.push(Token { word, text, span }, floor)?;
                }
            }
            at += length;
        }
        match self.brackets.pop() {
            Some((open, _)) => open.span.refuse("this bracket is never closed", "add its partner"),
            None => Ok(Span { start: span.end, ..span }),
        }
    }

    fn word(&self, raw: &Raw, text: &str, span: Span) -> Checked<Word> {
        Ok(match (raw, text) {
            (Raw::Number, _) => {
                Word::Literal(number(text).map_or_else(|| hints::number(text, span), Ok)?)
            }
            (Raw::Quoted, _) => Word::Quoted(quotes::pieces(text, span, self.operators + 10)?),
            (Raw::Name, "True" | "False") => Word::Literal((text == "True").into()),
            (Raw::Name, "None") => Word::Literal(Value::None),
            (Raw::Name, _) if text.chars().count() > LONGEST_NAME => {
                return span
                    .refuse(format!("this name has over {LONGEST_NAME} letters"), "shorten it");
            }
            (Raw::Name, _) if !KEYWORDS.contains(&text) => {
                hints::left_out(text, span).map(|()| Word::Name)?
            }
            _ => Word::Sign,
        })
    }

    fn push(&mut self, token: Token<'a>, floor: usize) -> Checked<()> {
        let span = token.span;
        match token.text {
            _ if !matches!(token.word, Word::Sign) => {}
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
                    let fix = format!("close the `{}` before it first", open.text);
                    return span.refuse("this bracket does not match the one that is open", fix);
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

    fn mark(&mut self, word: Word, span: Span) {
        self.tokens.push(Token { word, text: "", span });
    }

    fn end_line(&mut self, span: Span) {
        if self.tokens.last().is_some_and(|last| !matches!(last.word, Word::LineEnd)) {
            self.mark(Word::LineEnd, Span { end: span.start, ..span });
        }
        self.operators = 0;
    }

    fn indent(&mut self, indent: &'a str, span: Span) -> Checked<()> {
        let depth = self.indents.len();
        if let Some(known) = self.indents.iter().position(|known| *known == indent) {
            self.indents.truncate(known + 1);
            (known + 1..depth).for_each(|_| self.mark(Word::Dedent, span));
        } else if depth > DEEPEST {
            return span.refuse(
                format!("blocks are nested over {DEEPEST} deep"),
                "move some into a function",
            );
        } else if indent.starts_with(self.indents[depth - 1]) {
            self.indents.push(indent);
            self.mark(Word::Indent, span);
        } else if indent.contains('\t') || self.indents[depth - 1].contains('\t') {
            return span.refuse(
                "tabs and spaces are mixed in the indentation",
                "indent every line with spaces",
            );
        } else {
            let fix =
                "indent it as far as the other lines of its block: four spaces for each level";
            return span.refuse("this line's indentation matches no line above it", fix);
        }
        Ok(())
    }
}

fn number(typed: &str) -> Option<Value> {
    let digits = typed.replace('_', "");
    if digits.contains(['.', 'e', 'E']) {
        Value::decimal(digits.parse().ok()?).ok()
    } else {
        digits
            .parse()
            .ok()
            .filter(|&whole| whole == 0 || !digits.starts_with('0'))
            .map(Value::Whole)
    }
}
