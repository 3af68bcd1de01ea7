//! Words the facts of a ritual as reports show them, each with its working: `DC: 25 = 20 moderate +
//! 5 efficient`.

use super::remarks::unit;
use super::{given, prose};
use crate::engine::{Sheet, Term, Unit};
use crate::error::Source;
use crate::language::ir::Slot;
use crate::language::mistake::{Evaluated, Span, fault};
use crate::language::resolve::{DeclaredFact, Mention, Resolved};
use crate::language::run::Interpreter;
use crate::language::values::{Heap, Value, Word};
use crate::words::{capitalised, count, duration, number, printable, term};
use std::sync::Arc;

/// An expression that is longer would not help as a working.
const LONGEST_WORKING: usize = 200;
const HOUSE_RULE: &str = " (house rule)";
const MOST_SHOWN: usize = 3000;

/// This words the facts of one ritual.
pub(in crate::language) struct FactWriter<'a> {
    resolved: &'a Resolved,
    sources: &'a [Arc<Source>],
    /// `show` has been given these facts.
    shown: Vec<Slot>,
}

fn in_words(heap: &Heap, word: Word, unit: Unit) -> String {
    match (heap.value(word), heap.amount(word), unit) {
        (_, Some(minutes), Unit::Minutes) => duration(minutes),
        (_, Some(amount), Unit::Of(unit)) if !unit.is_empty() => count(amount, unit),
        (Value::Decimal(decimal), ..) if decimal.abs() >= 0.01 => number(decimal),
        (Value::Whole(whole), ..) if whole.unsigned_abs() < 1 << 53 => number(whole as f64),
        (Value::Text(text), ..) => printable(text),
        _ => printable(&heap.abridged(word, 200)),
    }
}

/// Gives ` = 20 moderate + 5 efficient`, or ` (moderate)` for one term. Terms that do not add up to the total give nothing.
fn sum(mut terms: Vec<(String, f64)>, total: Option<f64>) -> String {
    let sum: f64 = terms.iter().map(|term| term.1).sum();
    let mut is_first = true;
    terms.retain(|term| std::mem::take(&mut is_first) || term.1 != 0.0);
    let starts_at_0 = matches!(terms[..], [(_, 0.0), (_, 0.0..), ..]);
    match &terms[usize::from(starts_at_0)..] {
        _ if total.is_none_or(|total| (total - sum).abs() > 1e-9 * sum.abs()) => String::new(),
        [] => String::new(),
        [(why, _)] => format!(" ({why})"),
        [(why, first), rest @ ..] => {
            let rest = String::from_iter(rest.iter().map(|(why, amount)| term(*amount, why)));
            format!(" = {} {why}{rest}", number(*first))
        }
    }
}

/// Words a `working=`: a text, or a dict of each term's reason and its amount.
fn working(heap: &Heap, working: Word, total: Word) -> Evaluated<String> {
    let Some(dict) = heap.collection(working).filter(|it| it.kind.is_a_dict()) else {
        return Ok(format!(" {}", prose(heap, working, "a working", 2000)?));
    };
    let terms =
        dict.items.iter().zip(&dict.entries).map(|(&why, &amount)| match heap.amount(amount) {
            Some(amount) => Ok((prose(heap, why, "a term's reason", 100)?, amount)),
            None => fault(
                format!("a term of a working is a number, not {}", heap.described(amount)),
                "write working={\"base\": 10, \"haste\": 5}",
            ),
        });
    Ok(sum(terms.collect::<Evaluated<_>>()?, heap.amount(total)))
}

impl<'a> FactWriter<'a> {
    pub(in crate::language) fn new(resolved: &'a Resolved, sources: &'a [Arc<Source>]) -> Self {
        Self { resolved, sources, shown: Vec::new() }
    }

    /// Does `show(…)`, whose value may be the fact in a slot.
    pub(in crate::language) fn show(
        &mut self,
        interpreter: &Interpreter,
        replaced: &[Slot],
        (fact, span): (Option<Slot>, Span),
        arguments: &[Word],
        sheet: &mut Sheet,
    ) -> Evaluated<()> {
        let &[name, value, of_what, worked, remark, after] = arguments else {
            unreachable!("the compiler binds them")
        };
        if sheet.facts.len() > MOST_SHOWN {
            return fault("over 3,000 facts are shown", "show fewer");
        }
        let (heap, name) =
            (&interpreter.heap, prose(&interpreter.heap, name, "a fact's name", 60)?);
        let figure = in_words(heap, value, unit(heap, of_what)?.as_unit());
        self.shown.extend(fact);
        let fact = self.resolved.facts.iter().find(|it| Some(it.slot) == fact);
        let working = match fact.filter(|it| it.file > span.file && replaced.contains(&it.slot)) {
            // The working that was written here is of the value that a house rule has replaced.
            Some(fact) => self.derived(interpreter, fact, &figure).unwrap_or(HOUSE_RULE.into()),
            None => {
                given(worked).map(|it| working(heap, it, value)).transpose()?.unwrap_or_default()
            }
        };
        let remark = given(remark).map(|it| heap.shown(it)).transpose()?.unwrap_or_default();
        let line =
            crate::engine::Fact::new(name, format!("{figure}{working}{}", printable(&remark)));
        let place_of = |name: &str| sheet.facts.iter().position(|known| known.name() == name);
        match (place_of(line.name()), heap.as_text(after).and_then(place_of)) {
            (Some(place), _) => sheet.facts[place] = line,
            (None, Some(place)) => sheet.facts.insert(place + 1, line),
            (None, None) => sheet.facts.push(line),
        }
        Ok(())
    }

    /// Shows each fact of a file that has no `show` of its own.
    pub(in crate::language) fn show_the_rest(
        &self,
        interpreter: &Interpreter,
        replaced: &[Slot],
        sheet: &mut Sheet,
    ) {
        let is_left = |fact: &&DeclaredFact| fact.shows_itself && !self.shown.contains(&fact.slot);
        for fact in self.resolved.facts.iter().filter(is_left) {
            let (heap, value) = (&interpreter.heap, interpreter.get(fact.slot));
            if value == Word::UNSET {
                continue;
            }
            let words = fact.name.split('_').map(|word| if word == "dc" { "DC" } else { word });
            let name = capitalised(Vec::from_iter(words).join(" ").trim());
            let (unit, figure) = (Unit::Of(""), in_words(heap, value, Unit::Of("")));
            let working = self.derived(interpreter, fact, &figure);
            let mark = replaced.contains(&fact.slot).then(|| HOUSE_RULE.into());
            let working = working.or(mark).unwrap_or_default();
            let is_new = sheet.terms.iter().all(|term| term.name != name);
            let term = |figure| Term { name: name.clone(), figure, unit: unit.into() };
            sheet.terms.extend(heap.amount(value).filter(|_| is_new).map(term));
            sheet.facts.push(crate::engine::Fact::new(name, figure + &working));
        }
    }

    /// Gives a working from the expression that gives a fact its value, if one does.
    fn derived(
        &self,
        interpreter: &Interpreter,
        fact: &DeclaredFact,
        figure: &str,
    ) -> Option<String> {
        let (span, mentions) =
            fact.working.as_ref().filter(|(_, mentions)| !mentions.is_empty())?;
        let working = self.with_values(interpreter, *span, mentions);
        Some(match working.strip_prefix(&format!("{figure} ")) {
            _ if working.len() > LONGEST_WORKING => return None,
            // A fallback or a lookup by a quoted name reads as code, and explains nothing.
            _ if [" or ", "[\"", "['"].iter().any(|code| working.contains(code)) => return None,
            Some(source) if !source.contains(' ') => format!(" ({source})"),
            _ if working.contains(" if ") => format!(" ({working})"),
            _ => format!(" = {working}"),
        })
    }

    /// Gives an expression as it was written, with each number before its name: `26 + 5 level`.
    fn with_values(&self, interpreter: &Interpreter, span: Span, mentions: &[Mention]) -> String {
        let (heap, mut working, mut from) = (&interpreter.heap, String::new(), span.start);
        let mut mentions = mentions.to_vec();
        mentions.sort_by_key(|mention| mention.span.start);
        for Mention { span: name, slot } in mentions {
            if name.start >= from && name.end <= span.end {
                working += Span { start: from, end: name.start, ..span }.text(self.sources);
                let called = name.text(self.sources).rsplit('.').next().unwrap_or_default();
                let value = interpreter.get(slot);
                let shown = in_words(heap, value, Unit::Of(""));
                working += &match heap.value(value) {
                    Value::Whole(_) | Value::Decimal(_) => format!("{shown} {called}"),
                    Value::Truth(_) | Value::Text(_) => format!("{called} [{shown}]"),
                    _ => called.into(),
                };
                from = name.end;
            }
        }
        working += Span { start: from, ..span }.text(self.sources);
        Vec::from_iter(printable(&working).split_whitespace())
            .join(" ")
            .replace(" * ", " × ")
            .replace(" - ", " − ")
    }
}
