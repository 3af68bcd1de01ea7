//! Finds keys that make no difference to a ritual, by listing its states with and without them.

use crate::engine::{Ritual, WorkLimit};
use crate::scenario::{Address, Draft, Grid, Scenario};
use rayon::prelude::*;
use serde_json::Value;

/// A larger population is too much to list for a side remark.
const MOST_MEMBERS: usize = 100;

fn are_alike(one: &Scenario, other: &Scenario) -> bool {
    match (&one.population, &other.population) {
        (None, None) => play_alike(&one.ritual, &other.ritual),
        (Some(one), Some(other)) if one.members.len() == other.members.len() => {
            one.members.iter().zip(&other.members).all(|(one, other)| {
                match (one.ritual(), other.ritual()) {
                    (Some(one), Some(other)) => play_alike(one, other),
                    (one, other) => one.is_none() && other.is_none(),
                }
            })
        }
        _ => false,
    }
}

/// Two rituals count as different if either is too large to list quickly.
fn play_alike(one: &Ritual, other: &Ritual) -> bool {
    let have_the_same_states = |one: &Ritual, other: &Ritual| {
        let states = |ritual: &Ritual| ritual.explore_parts(WorkLimit::GLANCE).ok().flatten();
        let sheets = [one.sheet(), other.sheet()];
        let Some((one, other)) = states(one).and_then(|one| Some((one, states(other)?))) else {
            return false;
        };
        one.len() == other.len() && one.iter().zip(other).all(|(one, it)| one.are_as(&it, sheets))
    };
    (one.plan.tries, one.plan.successes) == (other.plan.tries, other.plan.successes)
        && one.sheet.facts == other.sheet.facts
        && have_the_same_states(one, other)
        && (one.sheet.is_a_campaign()
            || have_the_same_states(&one.persistent(), &other.persistent())
                && (!one.sheet.has_a_purse
                    || have_the_same_states(&one.refilling(), &other.refilling())))
}

/// Says whether some pair of drafts differs in `key`, and yet every pair plays alike.
fn makes_no_difference(key: &Address, pairs: impl ParallelIterator<Item = [Draft; 2]>) -> bool {
    let is_small = |draft: &Draft| {
        draft.draws().iter().map(|it| it.shares.len() as f64).product::<f64>()
            <= MOST_MEMBERS as f64
    };
    let differs_idly = |pair: [Draft; 2]| match pair
        .iter()
        .all(is_small)
        .then(|| pair.map(|draft| draft.cell()))?
    {
        [Ok(one), Ok(other)] if one.value(key) == other.value(key) => Some(false),
        [Ok(one), Ok(other)] => are_alike(&one, &other).then_some(true),
        [Err(_), Err(_)] => Some(false),
        _ => None,
    };
    key.is_in_a_table()
        && pairs.map(differs_idly).try_reduce(|| false, |one, other| Some(one || other))
            == Some(true)
}

/// Says whether an override makes no difference in any cell of some grids.
pub(crate) fn is_setting_idle(played: &[(&Draft, &Grid)], key: &str) -> bool {
    let mut overrides = played.iter().flat_map(|(draft, _)| draft.overrides());
    let Some(setting) = overrides.find(|setting| setting.address.to_string() == key) else {
        return false;
    };
    let pairs = played.par_iter().flat_map(|&(draft, grid)| {
        (0..grid.len()).into_par_iter().map(move |cell| {
            [draft.clone(), draft.without(key)].map(|draft| draft.with(&grid.settings(cell)))
        })
    });
    makes_no_difference(&setting.address, pairs)
}

/// Gives the names of the axes along which nothing changes.
pub(super) fn idle_axes(draft: &Draft, grid: &Grid) -> Vec<String> {
    let is_idle = |&axis: &usize| {
        let pair = |cell: usize| {
            [cell, cell - grid.stride(axis)].map(|cell| draft.with(&grid.settings(cell)))
        };
        makes_no_difference(
            &grid.axes[axis].keys[0],
            (0..grid.len()).into_par_iter().filter(|&cell| grid.step(cell, axis) > 0).map(pair),
        )
    };
    (0..grid.axes.len()).filter(is_idle).map(|axis| grid.axes[axis].name()).collect()
}

/// Gives the keys that a scenario sets, though it would play alike without.
pub(crate) fn idle_keys(scenario: &Scenario) -> Vec<String> {
    let is_idle = |key: &String| {
        Address::new(scenario.rule_set(), key).is_ok_and(|key| {
            makes_no_difference(
                &key,
                rayon::iter::once([
                    scenario.draft.clone(),
                    scenario.draft.with([&key.to(Value::Null)]),
                ]),
            )
        })
    };
    scenario.given_keys().into_keys().filter(is_idle).collect()
}
