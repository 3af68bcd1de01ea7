//! Compiles a formula: one expression of the rule language, whose names get their values from
//! outside.
//!
//! The expression becomes the one statement of a rule file, with a key in place of each name, so it
//! means just what it would there.

use super::ir::Slot;
use super::mistake::Span;
use super::syntax::{self, Expression, ExpressionKind, StatementKind};
use super::top_level::Runner;
use super::values::{Heap, Word, has_no_result};
use super::{Role, RuleFile, Rulebook};
use crate::error::{Fault, Source};
use crate::keys::{Key, Shape};
use serde_json::Value as Json;
use std::sync::Arc;

const LONGEST: usize = 1000;
const DEEPEST: usize = 4;
/// A formula may be worked out for each of half a million ways in which a trial can end.
const MOST_OPERATIONS: u64 = 10_000;
const TABLE: &str = "situation";
const ROLLS: [&str; 7] = ["d", "roll", "chance", "pool", "shuffle", "choose", "random"];

#[derive(Debug)]
pub(crate) struct Formula {
    pub(crate) text: String,
    /// The formula needs a value for each of these.
    pub(crate) operands: Vec<Operand>,
    /// This says whether the formula is its one operand, and nothing more.
    pub(crate) is_bare: bool,
    rulebook: Rulebook,
    result: Slot,
}

#[derive(Debug)]
pub(crate) enum Operand {
    Name(String),
    /// This text is compared with `outcome`, and so must name one.
    OutcomeName(String),
    Share(Arc<Formula>),
    Mean(Arc<Formula>),
}

/// This says why a formula gave no number.
pub(crate) enum NoNumber {
    /// The arithmetic has no result for these values, as when it divides by 0.
    Undefined,
    Wrong(Fault),
}

fn refusal<T>(message: &str, fix: &str) -> Result<T, Fault> {
    Err((message.into(), fix.into()))
}

/// Gives the names that the expression itself binds, in a comprehension, a lambda or with `:=`.
fn bound_names(expression: &Expression) -> Vec<&str> {
    let mut names = vec!["math"];
    expression.has(&mut |part| {
        match &*part.kind {
            ExpressionKind::Comprehension(it) => names.extend(
                it.clauses.iter().flat_map(|it| it.target.leaves()).filter_map(Expression::name),
            ),
            ExpressionKind::Lambda(own, _) => names.extend(own.iter().map(|it| it.text.as_str())),
            ExpressionKind::Walrus(target, _) => names.extend(target.name()),
            _ => {}
        }
        false
    });
    names
}

/// Gives the texts that a comparison holds against `outcome`.
fn outcome_names(part: &Expression) -> Vec<&Expression> {
    let ExpressionKind::Compare(first, chain) = &*part.kind else { return Vec::new() };
    let sides = || [first].into_iter().chain(chain.iter().map(|(_, side)| side));
    let items = sides().flat_map(|side| match &*side.kind {
        ExpressionKind::Collection(_, items) => Vec::from_iter(items),
        _ => vec![side],
    });
    let is_of_the_outcome = sides().any(|side| side.name() == Some("outcome"));
    items.filter(|item| is_of_the_outcome && item.text().is_some()).collect()
}

/// Finds the operands of an expression in `text`, in the order in which they stand.
fn operands(
    expression: &Expression,
    text: &str,
    depth: usize,
) -> Result<Vec<(Span, Operand)>, Fault> {
    let (bound, mut callees) = (bound_names(expression), Vec::new());
    let mut found = Vec::<(Span, Result<Operand, Fault>)>::new();
    expression.has(&mut |part| {
        if callees.contains(&part.span)
            || found.iter().any(|(span, _)| span.with(part.span) == *span)
        {
            return false;
        }
        for name in outcome_names(part) {
            found.push((
                name.span,
                Ok(Operand::OutcomeName(name.text().unwrap_or_default().into())),
            ));
        }
        let root = |path: &str| path.split('.').next().unwrap_or_default().to_string();
        let operand = match (&*part.kind, part.call(), part.path()) {
            (_, Some((name @ ("share" | "mean"), arguments)), _) => Some(match arguments {
                [only] => {
                    let inner = &text[only.value.span.start as usize..only.value.span.end as usize];
                    let wrapped = if name == "share" { Operand::Share } else { Operand::Mean };
                    Formula::nested(inner, depth + 1).map(|it| wrapped(it.into()))
                }
                _ => {
                    refusal(&format!("{name}() takes one expression"), "join conditions with `and`")
                }
            }),
            (ExpressionKind::Call(function, _), ..) => {
                callees.push(function.span);
                let rolls = function.path().is_some_and(|it| ROLLS.contains(&root(&it).as_str()));
                rolls.then(|| {
                    refusal("a formula cannot roll", "add the roll to a metric in a rule file")
                })
            }
            (_, _, Some(path)) if !bound.contains(&root(&path).as_str()) => {
                Some(Ok(Operand::Name(path)))
            }
            _ => None,
        };
        found.extend(operand.map(|operand| (part.span, operand)));
        false
    });
    found.sort_by_key(|(span, _)| *span);
    found.into_iter().map(|(span, operand)| Ok((span, operand?))).collect()
}

impl Formula {
    pub(crate) fn new(text: &str) -> Result<Self, Fault> {
        if text.len() > LONGEST {
            return refusal("a formula may have 1,000 characters", "split it into several figures");
        }
        Self::nested(text.trim(), 0)
    }

    fn nested(text: &str, depth: usize) -> Result<Self, Fault> {
        if depth > DEEPEST {
            return refusal(
                "share() and mean() are nested too deep",
                "make the inner one a figure",
            );
        }
        // Brackets let it run over several lines.
        let mut line = format!("({text}\n)");
        let parsed = syntax::parse(0, &line);
        if let Some(mistake) = parsed.mistakes.into_iter().next() {
            return Err(mistake.into_fault());
        }
        let expression = match &parsed.statements[..] {
            [only]
                if let StatementKind::Evaluate(value) = &only.kind
                    && !text.is_empty() =>
            {
                value
            }
            _ => return refusal("a formula is one expression", "write it as in damage / silver"),
        };
        let (spans, operands): (Vec<_>, Vec<_>) =
            operands(expression, &line, depth)?.into_iter().unzip();
        let is_bare = spans == [expression.span];
        for (number, span) in spans.iter().enumerate().rev() {
            line.replace_range(
                span.start as usize..span.end as usize,
                &format!("({TABLE}.n{number})"),
            );
        }
        let rulebook = compile(&line, operands.len())?;
        let result = rulebook.resolved.facts[0].slot;
        Ok(Self { text: text.into(), operands, is_bare, rulebook, result })
    }

    /// Works it out from a value for each operand. True and false count as 1 and 0.
    pub(crate) fn evaluate(&self, values: &[Json]) -> Result<f64, NoNumber> {
        let Rulebook { resolved, top_level, constants, fixed, .. } = &self.rulebook;
        let mut runner = Runner::new(resolved, top_level, Heap::on(constants), fixed.clone());
        for input in &resolved.inputs {
            let value = input.path[1][1..].parse().ok().and_then(|at: usize| values.get(at));
            let word =
                value.and_then(|it| runner.interpreter.heap.of_a_key(it, &Shape::Switch).ok());
            runner.interpreter.set(input.slot, word.unwrap_or(Word::NONE));
        }
        let mut statements = resolved.top_level.iter().filter(|it| it.varies);
        let ran = statements.try_for_each(|it| runner.run(it)).map_err(|it| it.into_fault());
        let (heap, result) = (&runner.interpreter.heap, runner.interpreter.get(self.result));
        let wrong = |message: String, fix: &str| Err(NoNumber::Wrong((message, fix.into())));
        match (ran, heap.amount(result)) {
            (Err(fault), _) if has_no_result(&fault) => Err(NoNumber::Undefined),
            (Err(fault), _) => Err(NoNumber::Wrong(fault)),
            _ if runner.interpreter.operations() > MOST_OPERATIONS => {
                wrong("this takes over 10,000 operations".into(), "use shorter ranges")
            }
            (_, Some(number)) => Ok(number),
            _ if result.is_a_truth() => Ok(f64::from(heap.is_true(result))),
            _ if result == Word::NONE => Err(NoNumber::Undefined),
            _ => wrong(
                format!("this gives {}, and not a number", heap.described(result)),
                "write a number with a decimal point, and with no comma",
            ),
        }
    }
}

/// Compiles a rule file whose one fact is the expression, and which has so many keys.
fn compile(expression: &str, keys: usize) -> Result<Rulebook, Fault> {
    let text = format!(
        "system('Formula')\nimport math\nfact.value = {expression}\n\
         it_is_done = outcome('Done.', wins=True)\ndef attempt():\n    return it_is_done\n"
    );
    let any_value = Shape::List(Shape::Switch.into(), 0..=1);
    let keys =
        (0..keys).map(|number| Key::from(any_value.clone()).named(&format!("n{number}"), ""));
    let given = [Key::from(Shape::Table(keys.collect())).named(TABLE, "")];
    let source = Arc::new(Source { name: "the formula".into(), text });
    let compiled =
        RuleFile::parse(&source, 0, Role::default()).and_then(|it| Rulebook::new(&[it], &given));
    compiled.map_err(|error| {
        let first = error.diagnostics()[0].clone();
        (first.message, first.fix.unwrap_or("see the manual's page on balancing".into()))
    })
}
