//! Finds traps: choices, or pairs of them, that are never better than leaving them out.

use super::{Combination, Search};
use crate::scenario::UpfrontDecision;
use std::collections::HashMap;

/// A decision's first option is to do nothing special, so this is one of the others.
#[derive(Clone, Copy)]
struct TakenOption {
    decision: usize,
    option: usize,
}

/// A trap holds the labels of its choices.
pub(crate) enum Trap {
    Alone(String),
    Together(String, String),
}

pub(super) fn find(search: &Search, decisions: &[UpfrontDecision]) -> Vec<Trap> {
    let by_picks: HashMap<&[usize], &Combination> =
        search.builds.iter().map(|build| (build.picks.as_slice(), build)).collect();
    let is_trap = |taken: &[TakenOption]| {
        let takes = |build: &&Combination| {
            taken.iter().all(|choice| build.picks[choice.decision] == choice.option)
        };
        let is_no_better = |build: &Combination| {
            let mut without = build.picks.clone();
            taken.iter().for_each(|choice| without[choice.decision] = 0);
            by_picks
                .get(without.as_slice())
                .is_some_and(|without| search.is_as_good(without, build))
        };
        let mut with = search.builds.iter().filter(takes).peekable();
        with.peek().is_some() && with.all(is_no_better)
    };
    let options = |choice: TakenOption| &decisions[choice.decision].0;
    let label = |choice: TakenOption| &options(choice)[choice.option].label;

    let choices = decisions.iter().enumerate().flat_map(|(decision, UpfrontDecision(options))| {
        (1..options.len()).map(move |option| TakenOption { decision, option })
    });
    let judged: Vec<(TakenOption, bool)> =
        choices.map(|choice| (choice, is_trap(&[choice]))).collect();
    let alone = judged.iter().filter(|(_, is_trap)| *is_trap);
    let mut traps = Vec::from_iter(alone.map(|&(choice, _)| Trap::Alone(label(choice).clone())));
    for (at, &(first, first_is_trap)) in judged.iter().enumerate() {
        for &(second, second_is_trap) in &judged[at + 1..] {
            let is_worth_reporting = !(first_is_trap || second_is_trap);
            if first.decision != second.decision && is_worth_reporting && is_trap(&[first, second])
            {
                traps.push(Trap::Together(label(first).clone(), label(second).clone()));
            }
        }
    }
    traps
}
