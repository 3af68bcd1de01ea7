//! One rule file, and its first line: `system(…)` or `extends(…)`.

use super::intern;
use super::mistake::{self, Checked, Span};
use super::syntax::{self, Action, Argument, Parsed, Statement};
use crate::error::{DiagnosticKind, Error, Location, Source};
use crate::keys::spelling;
use crate::words::{printable, shortened};
use std::sync::Arc;

pub(crate) struct RuleFile {
    pub(crate) source: Arc<Source>,
    pub(crate) opening: Opening,
    pub(super) opening_span: Span,
    /// This has all statements but the opening, and the syntax errors that did not keep that from being read.
    pub(super) parsed: Parsed,
    /// This is its docstring's first paragraph.
    pub(crate) about: String,
}

#[derive(Clone)]
pub(crate) enum Opening {
    System { title: &'static str, credit: &'static str, keys: Option<String> },
    Extends(String),
}

impl RuleFile {
    /// `number` is how many files it builds on.
    pub(crate) fn parse(source: &Arc<Source>, number: u8) -> Result<Self, Error> {
        let mut parsed = syntax::parse(number, &source.text);
        match Self::opening(&mut parsed.statements, number) {
            Ok((opening, opening_span, about)) => {
                Ok(Self { source: source.clone(), opening, opening_span, parsed, about })
            }
            Err(mut mistake) => {
                mistake.kind = DiagnosticKind::Syntax;
                let is_unread = |it: &Statement| {
                    it.span == mistake.span && matches!(it.action, Action::Unread(_))
                };
                if !parsed.statements.iter().any(is_unread) {
                    parsed.mistakes.push(mistake);
                }
                Err(mistake::report(parsed.mistakes, |mistake| mistake.in_file(source)))
            }
        }
    }

    /// Takes the opening out of the statements, and gives it with its span and the file's description.
    fn opening(statements: &mut Vec<Statement>, number: u8) -> Checked<(Opening, Span, String)> {
        let may_come_first =
            |it: &&Statement| it.is_a_docstring() || matches!(it.action, Action::Import(_));
        let first = statements.iter().take_while(may_come_first).count();
        let value = |at: usize| match &statements.get(at)?.action {
            Action::Evaluate(value) => Some(value),
            _ => None,
        };
        let opening_span = statements
            .get(first)
            .map_or(Span { file: number, ..Span::default() }, |line| line.span);
        let opening = match value(first).and_then(|value| value.call()) {
            Some(("system", arguments)) => {
                let [title, credit, keys] =
                    texts(["title", "credit", "keys"], arguments, opening_span)?;
                let kept = |text: Option<&str>, most| {
                    intern(&printable(&shortened(text.unwrap_or_default().trim(), most)))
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
        let about = value(0).and_then(|value| value.text()).unwrap_or_default().trim().lines();
        let about =
            Vec::from_iter(about.map(str::trim).take_while(|line| !line.is_empty())).join(" ");
        statements.remove(first);
        Ok((opening, opening_span, printable(&shortened(&about, 500))))
    }

    pub(crate) fn opening_place(&self) -> Location {
        self.opening_span.in_file(&self.source)
    }
}

/// The first is required.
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
