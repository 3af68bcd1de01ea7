//! This lint finds functions that nothing calls and keys that nothing reads. Either is mostly a
//! typo, which leaves the odds unchanged.

use super::Hooks;
use super::names::{FunctionVersion, KEY_TABLES, Names, as_written};
use crate::error::Fix;
use crate::keys::spelling::folded;
use crate::language::ir::{Code, Op};
use crate::language::mistake::Mistake;
use crate::words::list;
use std::collections::BTreeSet;

/// A near miss is one edit away, or two in a long name. It has the same first letter, so `test` is
/// none for `rest`.
fn is_a_near_miss(typed: &str, name: &str) -> bool {
    let (typed, name) = (folded(typed), folded(name));
    typed.chars().next() == name.chars().next()
        && strsim::damerau_levenshtein(&typed, &name) <= if name.len() < 8 { 1 } else { 2 }
}

/// Returns a note on the uncalled functions and one on the unread keys, if there are any. A near
/// miss of what could have been meant is a mistake.
pub(super) fn find(
    code: &Code,
    names: &Names,
    poisoned: &BTreeSet<String>,
    mistakes: &mut Vec<Mistake>,
) -> Vec<String> {
    let calls = code.functions.iter().enumerate().flat_map(|(caller, it)| {
        code.ops[it.addresses()].iter().filter_map(move |op| match *op {
            Op::Call { function, .. } if function as usize != caller => Some(function as usize),
            _ => None,
        })
    });
    let called = BTreeSet::from_iter(calls);
    let mut uncalled = Vec::new();
    for (name, versions) in &names.versions {
        let name = as_written(name);
        if Hooks::NAMES.contains(&name)
            || names.is_built_in(code.functions[versions[0].function].span)
            || versions.iter().any(|it| called.contains(&it.function))
        {
            continue;
        }
        let FunctionVersion { file, function, .. } = versions[0];
        // A function that this file defines itself is not one that it meant to replace.
        let is_free = |other: &&str| {
            names.versions.get(*other).is_none_or(|all| all.iter().all(|it| it.file != file))
        };
        let of_its_base = names
            .versions
            .iter()
            .filter(|(name, all)| all[0].file < file && as_written(name) == *name)
            .map(|(name, _)| name.as_str());
        let mut meant = Hooks::NAMES.into_iter().chain(of_its_base).filter(is_free);
        if let Some(meant) = meant.find(|meant| is_a_near_miss(name, meant)) {
            let fault = (format!("nothing calls `{name}`"), Fix::Nearest(meant.into()));
            let mistake = Mistake::new(code.functions[function].span, fault.into());
            mistakes.push(mistake.cascading(poisoned.contains(name)));
        }
        uncalled.push(format!("{name}()"));
    }

    let read = BTreeSet::from_iter(code.ops.iter().flat_map(Op::reads));
    let read = names.inputs.iter().filter(|input| read.contains(&input.slot));
    let read = BTreeSet::from_iter(read.map(|input| input.path[..2].join(".")));
    let unread = names.entries.iter().filter(|(path, entry)| {
        let is_a_key = path.split_once('.').is_some_and(|(table, _)| KEY_TABLES.contains(&table));
        is_a_key
            && entry.declared.is_some_and(|span| !names.is_built_in(span))
            && !read.contains(as_written(path))
    });
    let unread = Vec::from_iter(unread.map(|(path, _)| as_written(path).to_string()));
    let misspelt = misspelt_facts(code, names);
    let hooks = list(Hooks::NAMES.map(|hook| format!("{hook}()")), "and");
    let notes = [
        (
            some_of(uncalled, "Nothing in the rules calls"),
            format!(" The functions that Augury calls itself are {hooks}."),
        ),
        (some_of(unread, "Nothing in the rules reads"), String::new()),
    ];
    notes.into_iter().filter_map(|(note, more)| Some(note? + &more)).chain(misspelt).collect()
}

/// Returns a note on each new fact that nothing reads, and that is spelt much as one of its base.
fn misspelt_facts(code: &Code, names: &Names) -> Vec<String> {
    let read = BTreeSet::from_iter(code.ops.iter().flat_map(Op::reads));
    let facts = Vec::from_iter(names.entries.iter().filter_map(|(path, entry)| {
        Some((path.strip_prefix("fact.")?, entry.binding.slot()?, names.layer(entry.declared?)))
    }));
    let notes = facts.iter().filter(|it| !read.contains(&it.1)).filter_map(|&(name, _, layer)| {
        let (meant, ..) = facts.iter().find(|it| it.2 < layer && is_a_near_miss(name, it.0))?;
        Some(format!(
            "Nothing in the rules reads fact.{name}, so it changes no figure. Its base has fact.{meant}."
        ))
    });
    notes.collect()
}

fn some_of(mut names: Vec<String>, lead: &str) -> Option<String> {
    const MOST_NAMED: usize = 10;
    let what = if names.len() > 1 { "they change" } else { "it changes" };
    if names.len() > MOST_NAMED {
        let others = names.drain(MOST_NAMED - 1..).count();
        names.push(format!("{others} more"));
    }
    (!names.is_empty()).then(|| format!("{lead} {}, so {what} no figure.", list(names, "or")))
}
