//! The facts that a rule file declares, as reports show them: each with its working.

use super::ir::{FIRST_STATIC, Slot};
use super::mistake::Span;
use super::resolve::{Fact, Mention};
use super::values::{Heap, Value, Word};
use super::{Script, intern};
use crate::engine::{Sheet, Term};
use crate::words::{capitalised, number, printable};

/// A longer working would not help.
const LONGEST_WORKING: usize = 200;

fn shown(heap: &Heap, word: Word) -> String {
    match heap.value(word) {
        Value::Decimal(decimal) if decimal.abs() >= 0.01 => number(decimal),
        _ => printable(&heap.abridged(word, 200)),
    }
}

impl Script {
    fn value(&self, slot: Slot) -> Word {
        self.statics[(slot - FIRST_STATIC) as usize]
    }

    pub(crate) fn show_facts(&self, sheet: &mut Sheet) {
        let facts = self.rulebook.resolved.facts.iter();
        for Fact { name, slot, working } in
            facts.filter(|fact| self.value(fact.slot) != Word::UNSET)
        {
            let heap = &Heap::on(&self.constants);
            let words =
                Vec::from_iter(name.split('_').map(|word| if word == "dc" { "DC" } else { word }));
            let (name, shown) =
                (intern(&capitalised(words.join(" ").trim())), shown(heap, self.value(*slot)));
            sheet
                .terms
                .extend(heap.amount(self.value(*slot)).map(|figure| Term::plain(name, figure)));
            let working = working.as_ref().filter(|(_, mentions)| !mentions.is_empty());
            let working = working.map(|(span, mentions)| self.working(heap, *span, mentions));
            match working.as_deref().filter(|working| working.len() <= LONGEST_WORKING) {
                None => sheet.fact(name, shown),
                Some(working) => match working.strip_prefix(&format!("{shown} ")) {
                    Some(source) if !source.contains(' ') => {
                        sheet.fact(name, format_args!("{shown} ({source})"))
                    }
                    _ if working.contains(" if ") => {
                        sheet.fact(name, format_args!("{shown} ({working})"))
                    }
                    _ => sheet.fact(name, format_args!("{shown} = {working}")),
                },
            }
        }
    }

    /// Gives an expression as it was written, with each number before its name: `26 + 5 level`.
    fn working(&self, heap: &Heap, span: Span, mentions: &[Mention]) -> String {
        let (sources, mut working, mut from) = (&self.rulebook.sources, String::new(), span.start);
        let mut mentions = mentions.to_vec();
        mentions.sort_by_key(|mention| mention.span.start);
        for Mention { span: name, slot } in mentions {
            if name.start >= from && name.end <= span.end {
                working += Span { start: from, end: name.start, ..span }.text(sources);
                let (called, value) =
                    (name.text(sources).rsplit('.').next().unwrap_or_default(), self.value(slot));
                working += &match heap.value(value) {
                    Value::Whole(_) | Value::Decimal(_) => {
                        format!("{} {called}", shown(heap, value))
                    }
                    Value::Truth(_) | Value::Text(_) => {
                        format!("{called} [{}]", shown(heap, value))
                    }
                    _ => called.into(),
                };
                from = name.end;
            }
        }
        working += Span { start: from, ..span }.text(sources);
        Vec::from_iter(printable(&working).split_whitespace())
            .join(" ")
            .replace(" * ", " × ")
            .replace(" - ", " − ")
    }
}
