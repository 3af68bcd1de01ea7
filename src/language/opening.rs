//! Parses one rule file, and reads its first lines: `system(…)` or `extends(…)`, and any
//! `include(…)`.

use super::mistake::{self, Checked, Span};
use super::syntax::{self, Argument, Expression, Parsed, Statement, StatementKind};
use crate::error::{DiagnosticKind, Error, Location, Source};
use crate::keys::spelling;
use crate::words::{printable, shortened};
use std::sync::Arc;

/// A role says what part a file has among those that make up a system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Role {
    /// A system is layer 0, with all that it includes, and each file that builds on it starts another.
    pub(crate) layer: u8,
    pub(crate) is_included: bool,
    pub(crate) is_built_in: bool,
}

pub(crate) struct RuleFile {
    pub(crate) source: Arc<Source>,
    pub(crate) role: Role,
    pub(crate) opening: Opening,
    pub(super) opening_span: Span,
    /// It includes the files of these names, at these places.
    pub(crate) includes: Vec<(String, Location)>,
    /// This has all statements but the first lines, and the syntax errors that did not keep those from being read.
    pub(super) parsed: Parsed,
    /// This is its docstring's first paragraph.
    pub(crate) about: String,
}

#[derive(Clone)]
pub(crate) enum Opening {
    System {
        title: String,
        credit: String,
        keys: Option<String>,
    },
    Extends(String),
    /// An included file has no opening.
    None,
}

fn value(statement: Option<&Statement>) -> Option<&Expression> {
    match &statement?.kind {
        StatementKind::Evaluate(value) => Some(value),
        _ => None,
    }
}

/// Gives the place of the first statement that is neither a docstring nor an import.
fn first_line(statements: &[Statement]) -> usize {
    let may_come_first =
        |it: &&Statement| it.is_a_docstring() || matches!(it.kind, StatementKind::Import(_));
    statements.iter().take_while(may_come_first).count()
}

impl RuleFile {
    /// Parses a file. `number` is how many files come before it.
    pub(crate) fn parse(source: &Arc<Source>, number: u8, role: Role) -> Result<Self, Error> {
        let mut parsed = syntax::parse(number, &source.text);
        let about =
            value(parsed.statements.first()).and_then(|value| value.text()).unwrap_or_default();
        let about = about.trim().lines().map(str::trim).take_while(|line| !line.is_empty());
        let about = printable(&shortened(&Vec::from_iter(about).join(" "), 500));
        let whole = Span { file: number, ..Span::default() };
        let opening = match role.is_included {
            true => Ok((Opening::None, whole)),
            false => Self::take_the_opening(&mut parsed.statements, whole),
        };
        match opening
            .and_then(|it| Ok((it, Self::take_the_includes(&mut parsed.statements, source)?)))
        {
            Ok(((opening, opening_span), includes)) => Ok(Self {
                source: source.clone(),
                role,
                opening,
                opening_span,
                includes,
                parsed,
                about,
            }),
            Err(mut mistake) => {
                mistake.kind = DiagnosticKind::Syntax;
                let is_unread = |it: &Statement| {
                    it.span == mistake.span && matches!(it.kind, StatementKind::Invalid(_))
                };
                if !parsed.statements.iter().any(is_unread) {
                    parsed.mistakes.push(mistake);
                }
                Err(mistake::report(parsed.mistakes, |mistake| mistake.in_file(source)))
            }
        }
    }

    fn take_the_includes(
        statements: &mut Vec<Statement>,
        source: &Arc<Source>,
    ) -> Checked<Vec<(String, Location)>> {
        let (mut includes, first) = (Vec::new(), first_line(statements));
        // A file may have a function of its own with this name.
        let is_taken = statements
            .iter()
            .any(|it| matches!(&it.kind, StatementKind::Define(own) if own.name.text == "include"));
        for statement in statements[first..].iter().take_while(|_| !is_taken) {
            let Some(("include", arguments)) = value(Some(statement)).and_then(Expression::call)
            else {
                break;
            };
            let [name] = texts(["file"], arguments, statement.span)?;
            includes.push((name.unwrap_or_default().into(), statement.span.in_file(source)));
        }
        statements.drain(first..first + includes.len());
        Ok(includes)
    }

    fn take_the_opening(statements: &mut Vec<Statement>, whole: Span) -> Checked<(Opening, Span)> {
        let first = first_line(statements);
        let opening_span = statements.get(first).map_or(whole, |line| line.span);
        let opening = match value(statements.get(first)).and_then(|value| value.call()) {
            Some(("system", arguments)) => {
                let [title, credit, keys] =
                    texts(["title", "credit", "keys"], arguments, opening_span)?;
                let kept = |text: Option<&str>, most| {
                    printable(&shortened(text.unwrap_or_default().trim(), most))
                };
                Opening::System {
                    title: kept(title, 100),
                    credit: kept(credit, 500),
                    keys: keys.map(String::from),
                }
            }
            Some(("extends", arguments)) => Opening::Extends(
                texts(["base"], arguments, opening_span)?[0].unwrap_or_default().into(),
            ),
            _ => {
                let fix = "start it with system(\"Its title\"), or with extends(\"tier\") for a house rule";
                return opening_span.refuse("a rule file must first say what it is", fix);
            }
        };
        statements.remove(first);
        Ok((opening, opening_span))
    }

    pub(crate) fn opening_place(&self) -> Location {
        self.opening_span.in_file(&self.source)
    }
}

/// Reads the arguments of a first line, which are plain texts. The first is required.
fn texts<'a, const N: usize>(
    names: [&str; N],
    arguments: &'a [Argument],
    span: Span,
) -> Checked<[Option<&'a str>; N]> {
    let mut texts = [None; N];
    for (number, Argument { name, value }) in arguments.iter().enumerate() {
        let place = name
            .as_ref()
            .map_or(Some(number), |name| names.iter().position(|known| *known == name.text));
        let Some(text) = place.and_then(|place| texts.get_mut(place)).filter(|text| text.is_none())
        else {
            let typed = name.as_ref().map_or("", |name| &name.text);
            return value
                .span
                .refuse("this is not taken here", spelling::suggestion(typed, names.into_iter()));
        };
        *text = Some(value.text().map_or_else(
            || value.span.refuse("this must be plain text", "put it in quotes"),
            Ok,
        )?);
    }
    match texts[0] {
        Some(text) if !text.trim().is_empty() => Ok(texts),
        _ => {
            span.refuse(format!("this needs its {}", names[0]), "put it in the brackets, in quotes")
        }
    }
}
