//! When rules have too many states to solve, this file finds the variable to blame.

use super::procedure::ScriptProcedure;
use super::state::{Pause, SavedState};
use crate::engine::Growth;
use crate::language::mistake::Span;
use crate::language::values::{Detail, Kind, Saver, Value, Word};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// The hashes of one variable's values are gathered over the states.
#[derive(Default)]
struct SeenValues {
    values: FxHashSet<u64>,
    /// Each roll has a count of the states there in which the variable was live.
    rolls: BTreeMap<Span, usize>,
    advice: &'static str,
}

fn advice(value: Value) -> &'static str {
    match value {
        Value::Collection(it) if it.kind == Kind::List && it.detail == Detail::Order => {
            "Its order is looked at, so each order is a state of its own. If it is only counted, summed, searched or sorted, or is made with pool(), they are one."
        }
        Value::Collection(_) => {
            "Keep only the counts or totals that decide the outcome, and not every item."
        }
        Value::Text(_) => "Put a text together only inside say(…).",
        _ => {
            "Cap it with min() once more makes no difference, round it, or count it with add() if only its total matters."
        }
    }
}

impl ScriptProcedure<'_> {
    /// Finds the variable that has the most values among some states.
    pub(super) fn find_the_growth<'s>(
        &mut self,
        states: impl Iterator<Item = &'s SavedState>,
    ) -> Option<Growth> {
        let (mut seen, mut words) = (BTreeMap::<&str, SeenValues>::new(), Vec::new());
        let (rulebook, interpreter) = (&self.script.rulebook, &mut self.interpreter);
        for (state, at) in states.filter_map(|state| Some((state, state.pause.map(Pause::at)?))) {
            interpreter.restore(&state.words, Some(at)).ok()?;
            let live = interpreter.live_variables().into_iter();
            let mut variables =
                Vec::from_iter(live.map(|(name, word)| (name.written.as_str(), word)));
            let paths = rulebook.resolved.carried.iter().map(|(path, _)| path.as_str());
            variables.extend(paths.zip(interpreter.carried().iter().copied()));
            // A list that a comprehension is making has no name yet.
            let is_unnamed = |word: &Word| {
                word.is_a_container() && variables.iter().all(|(_, named)| named != word)
            };
            let live =
                interpreter.program.registers(interpreter.program.saved[at as usize][0]).0.iter();
            let unnamed = live.map(|&register| interpreter.get(register.into())).rfind(is_unnamed);
            for (name, word) in variables.iter().copied().chain(unnamed.map(|word| ("", word))) {
                words.clear();
                Saver::new(&interpreter.heap, interpreter.saving(true), &mut words)
                    .save(word)
                    .ok()?;
                let seen = seen.entry(name).or_default();
                seen.values.insert(FxBuildHasher.hash_one(&words));
                *seen.rolls.entry(interpreter.info().span).or_default() += 1;
                seen.advice = advice(interpreter.heap.value(word));
            }
            interpreter.heap.take_work();
        }
        let (name, seen) = seen.into_iter().max_by_key(|(_, seen)| seen.values.len())?;
        let (span, _) = seen.rolls.into_iter().max_by_key(|(_, states)| *states)?;
        let source = &rulebook.sources[usize::from(span.file)];
        Some(Growth {
            variable: Some(name).filter(|name| !name.is_empty()).map(String::from),
            values: seen.values.len(),
            line: format!("{}:{}", source.name, source.line_number(span.start as usize)),
            advice: seen.advice,
        })
    }
}
