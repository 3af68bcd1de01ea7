//! This file groups lines into nested statements, by their indentation.

use super::grammar::{self, Header, ParsedLine};
use super::lexer::Line;
use super::{Case, Definition, Parsed, Statement, StatementKind, Suite, hints};
use crate::language::limits::DEEPEST;
use crate::language::mistake::{Checked, Span};
use std::iter::Peekable;

struct Gatherer<'a> {
    lines: Peekable<std::vec::IntoIter<Line<'a>>>,
    parsed: Parsed,
}

pub(super) fn gather(lines: Vec<Line>) -> Parsed {
    let parsed =
        Parsed { statements: Vec::new(), mistakes: Vec::new(), words_of_invalid_lines: Vec::new() };
    let mut gatherer = Gatherer { lines: lines.into_iter().peekable(), parsed };
    let statements = gatherer.block(None, 0, None);
    Parsed { statements, ..gatherer.parsed }
}

fn width(indent: &str) -> usize {
    indent.chars().fold(0, |width, gap| if gap == '\t' { width / 8 * 8 + 8 } else { width + 1 })
}

/// `indent` is what a line has, and `usual` what the first of its block has.
fn check_indent(indent: &str, usual: &str, span: Span) -> Checked<()> {
    if indent == usual {
        Ok(())
    } else if indent.starts_with(usual) {
        let fix = "line it up with the line above, or end that one with a colon";
        span.refuse("this line is indented further than its block", fix)
    } else if indent.contains('\t') || usual.contains('\t') {
        span.refuse("tabs and spaces are mixed in the indentation", "indent every line with spaces")
    } else {
        let fix = "indent it as far as the other lines of its block: four spaces for each level";
        span.refuse("this line's indentation matches no line above it", fix)
    }
}

impl<'a> Gatherer<'a> {
    fn note<T>(&mut self, result: Checked<T>) -> Option<T> {
        result.map_err(|mistake| self.parsed.mistakes.push(mistake)).ok()
    }

    fn next_under(&mut self, header: Option<&str>) -> Option<Line<'a>> {
        self.lines.next_if(|line| header.is_none_or(|header| width(line.indent) > width(header)))
    }

    fn leave_unread(&mut self, line: &str) {
        let words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        self.parsed
            .words_of_invalid_lines
            .extend(words.filter(|word| !word.is_empty()).map(String::from));
    }

    /// Gathers the lines under a header with this indentation. Under a `match`, its cases go to
    /// `cases`.
    fn block(
        &mut self,
        header: Option<&'a str>,
        depth: usize,
        mut cases: Option<&mut Vec<Case>>,
    ) -> Suite {
        let first = header.and(self.lines.peek()).map_or("", |line| line.indent);
        // A block mixes tabs and spaces if its indentation does not start with its header's.
        let usual = header.filter(|header| !first.starts_with(header)).unwrap_or(first);
        let (mut block, mut last_indent) = (Suite::new(), usual);
        // An `else` may follow a statement only once.
        let mut is_open = false;
        while let Some(Line { indent, text, span, tokens }) = self.next_under(header) {
            if std::mem::replace(&mut last_indent, indent) != indent {
                self.note(check_indent(indent, usual, span));
            }
            let line = tokens.and_then(|tokens| {
                if depth > DEEPEST {
                    let message = format!("blocks are nested over {DEEPEST} deep");
                    return span.refuse(message, "move some into a function");
                }
                grammar::line(&tokens).or_else(|error| hints::explain(&tokens, &error))
            });
            let was_open = std::mem::take(&mut is_open);
            let kind = match self.note(line) {
                None => {
                    self.leave_unread(text);
                    StatementKind::Invalid(self.invalid_block(indent, text, depth))
                }
                Some(ParsedLine::Simple(statements)) => {
                    block.extend(statements);
                    continue;
                }
                Some(ParsedLine::Header(Header::Match(subject), _)) => {
                    let mut cases = Vec::new();
                    let others = self.body(indent, span, depth, Some(&mut cases));
                    let stray =
                        others.iter().find(|it| !matches!(it.kind, StatementKind::Invalid(_)));
                    if let Some(Statement { span, .. }) = stray {
                        self.note(span.refuse::<()>(
                            "only `case` lines stand under a `match`",
                            "indent this under a case",
                        ));
                    }
                    block.push(Statement { kind: StatementKind::Match(subject, cases), span });
                    block.extend(others);
                    continue;
                }
                Some(ParsedLine::Header(header, beside)) => {
                    let body = if beside.is_empty() {
                        self.body(indent, span, depth, None)
                    } else {
                        beside
                    };
                    is_open = !matches!(header, Header::Else);
                    let before = block.last_mut().map(|it| &mut it.kind);
                    match self.statement(
                        header,
                        body,
                        before.filter(|it| was_open || matches!(it, StatementKind::Invalid(_))),
                        cases.as_deref_mut(),
                        span,
                    ) {
                        Some(kind) => kind,
                        None => continue,
                    }
                }
            };
            block.push(Statement { kind, span });
        }
        block
    }

    fn body(
        &mut self,
        header: &'a str,
        span: Span,
        depth: usize,
        cases: Option<&mut Vec<Case>>,
    ) -> Suite {
        let next = self.lines.peek();
        if next.is_none_or(|line| width(line.indent) <= width(header)) {
            let fix = "indent the lines under it by four more spaces, or put `pass` there";
            self.note(
                span.refuse::<()>(
                    "the colon of this line must be followed by an indented block",
                    fix,
                ),
            );
        }
        self.block(Some(header), depth + 1, cases)
    }

    /// Gathers the block under an invalid line. A function's block is searched only for syntax
    /// errors, since its parameters are not known.
    fn invalid_block(&mut self, header: &'a str, text: &str, depth: usize) -> Suite {
        if depth > DEEPEST {
            while let Some(line) = self.next_under(Some(header)) {
                self.leave_unread(line.text);
            }
            return Suite::new();
        }
        let block = self.block(Some(header), depth + 1, Some(&mut Vec::new()));
        if text.starts_with("def") || depth == 0 { Suite::new() } else { block }
    }

    /// Returns a new statement, unless the header continues the one `before` it or is one of the
    /// `cases`.
    fn statement(
        &mut self,
        header: Header,
        body: Suite,
        before: Option<&mut StatementKind>,
        cases: Option<&mut Vec<Case>>,
        span: Span,
    ) -> Option<StatementKind> {
        let otherwise = Suite::new();
        match (header, before, cases) {
            (Header::If(condition), ..) => {
                return Some(StatementKind::If(vec![(condition, body)], otherwise));
            }
            (Header::While(condition), ..) => {
                return Some(StatementKind::While { condition, body, otherwise });
            }
            (Header::For(target, items), ..) => {
                return Some(StatementKind::For { target, items, body, otherwise });
            }
            (Header::Def(name, parameters), ..) => {
                return Some(StatementKind::Define(Definition { name, parameters, body }));
            }
            (Header::Elif(condition), Some(StatementKind::If(cases, _)), _) => {
                cases.push((condition, body))
            }
            (
                Header::Else,
                Some(
                    StatementKind::If(_, otherwise)
                    | StatementKind::While { otherwise, .. }
                    | StatementKind::For { otherwise, .. },
                ),
                _,
            ) => *otherwise = body,
            (Header::Elif(_) | Header::Else, Some(StatementKind::Invalid(block)), _) => {
                block.extend(body)
            }
            (Header::Case(pattern, capture, guard), _, Some(cases)) => {
                cases.push(Case { pattern, capture, guard, body })
            }
            (header, ..) => {
                let (message, fix) = match header {
                    Header::Case(..) => ("this stands under no `match`", "indent it under one"),
                    _ => ("this follows no `if`", "line it up with its `if`"),
                };
                self.note(span.refuse::<()>(message, fix));
                return Some(StatementKind::Invalid(body));
            }
        }
        None
    }
}
