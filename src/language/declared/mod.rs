//! Works out what the declarations of a rule file mean, given the values of their arguments.

mod facts;
mod figures;
mod keys;
mod remarks;

pub(super) use facts::FactWriter;
pub(super) use figures::{DeclaredMetric, DeclaredOutcome, MetricRole, metric, outcome, standard};
pub(crate) use keys::OwnKey;
pub(super) use keys::{check_entries, key};
pub(crate) use remarks::{Assumption, ExchangeRate, Offer};
pub(super) use remarks::{RitualRemarks, SystemRemarks};

use super::mistake::{Evaluated, fault};
use super::values::{Heap, Word};
use crate::words::{list, printable, shortened};

/// An argument that is `None` counts as left out.
fn given(word: Word) -> Option<Word> {
    Some(word).filter(|word| ![Word::UNSET, Word::NONE].contains(word))
}

/// Gives a text as one line.
fn prose(heap: &Heap, word: Word, role: &str, most: usize) -> Evaluated<String> {
    let is_a_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    match heap.as_text(word) {
        // Each cell of a sweep declares its outcomes again.
        Some(text)
            if text.len() <= most && text.as_bytes().split(|&byte| byte == b' ').all(is_a_word) =>
        {
            Ok(text.into())
        }
        Some(text) => {
            Ok(shortened(&Vec::from_iter(printable(text).split_whitespace()).join(" "), most))
        }
        None => fault(
            format!("{role} must be text, and this is {}", heap.described(word)),
            "put it in quotes",
        ),
    }
}

fn one_of<T: Copy>(
    heap: &Heap,
    word: Word,
    role: &str,
    options: &[(&str, T)],
) -> Evaluated<Option<T>> {
    let Some(word) = given(word) else { return Ok(None) };
    match options.iter().find(|(name, _)| heap.as_text(word) == Some(name)) {
        Some((_, option)) => Ok(Some(*option)),
        None => {
            let names = list(options.iter().map(|(name, _)| format!("{name:?}")), "or");
            fault(format!("{} is no {role}", heap.described(word)), format!("write {names}"))
        }
    }
}

fn switch(heap: &Heap, word: Word, name: &str, usual: bool) -> Evaluated<bool> {
    if heap.as_text(word).is_some() {
        return fault(format!("`{name}` takes True or False"), "leave the quotes out");
    }
    Ok(given(word).map_or(usual, |word| heap.is_true(word)))
}
