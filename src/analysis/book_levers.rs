//! Works out `levers` over a book: how far one step of each key moves its rituals, and how many.

use super::book::{Book, EntryNames, read_for_any};
use super::levers::{LeverGroup, Levers};
use super::{Analyst, Estimate, frames};
use crate::error::Error;
use crate::scenario::{Address, Measure, Scenario};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::BTreeSet;

pub(crate) struct BookLevers {
    pub(crate) measure: Measure,
    /// These are the rituals that have the figure, for each caster, with that figure as written.
    pub(crate) played: Vec<(Scenario, Estimate)>,
    pub(crate) rituals: usize,
    /// The key that moves the book the farthest comes first.
    pub(crate) levers: Vec<BookLever>,
}

pub(crate) struct BookLever {
    /// Only a key that moves some ritual is a lever.
    pub(crate) largest: KeyEffect,
    pub(crate) rituals_moved: usize,
    /// This is the mean size of its move, over all rituals and casters.
    pub(crate) mean_move: f64,
    /// For so many of those it makes the figure exist or vanish, which the mean leaves out.
    pub(crate) flips: usize,
}

/// This is the largest move that one step of a key makes in one ritual, for one caster.
#[derive(Clone)]
pub(crate) struct KeyEffect {
    pub(crate) names: EntryNames,
    pub(crate) key: Address,
    pub(crate) group: LeverGroup,
    pub(crate) values: [Value; 2],
    pub(crate) figures: [Estimate; 2],
    size: f64,
}

fn effects(Levers { levers, base, .. }: &Levers, names: &EntryNames) -> Vec<KeyEffect> {
    let moves = levers.iter().flat_map(|lever| lever.moves.iter().map(move |step| (lever, step)));
    let moves = moves
        .filter(|(_, step)| step.found.as_ref().is_ok_and(|it| it.differs_significantly(base)));
    let mut effects = Vec::from_iter(moves.map(|(lever, step)| KeyEffect {
        names: names.clone(),
        key: lever.key.clone(),
        group: lever.group,
        values: [lever.from.clone(), step.to.clone()],
        figures: [*base, step.found.clone().unwrap_or_default()],
        size: step.change.map_or(f64::INFINITY, |change| change.amount.abs()),
    }));
    effects.sort_by(|a, b| (b.size as f32).total_cmp(&(a.size as f32)));
    let mut seen = BTreeSet::new();
    effects.retain(|effect| seen.insert(effect.key.to_string()));
    effects
}

impl Analyst<'_> {
    pub(crate) fn book_levers(&self, book: &Book, metric: &str) -> Result<BookLevers, Error> {
        let scenarios = book.scenarios()?;
        let measure =
            read_for_any(scenarios.iter().flatten(), |sheet| Measure::parse(metric, sheet))?;
        let allowed =
            book.entries().zip(scenarios).filter_map(|(entry, it)| Some((&entry.names, it.ok()?)));
        let allowed =
            Vec::from_iter(allowed.filter(|(_, it)| measure.in_sheet(&it.ritual.sheet).is_some()));
        let has_its_unit = |it: &Scenario| {
            measure.in_sheet(&it.ritual.sheet).is_some_and(|it| it.unit() == measure.unit())
        };
        if !allowed.iter().all(|(_, scenario)| has_its_unit(scenario)) {
            return Err(Error::with_help(
                "the rituals differ in the unit of this figure",
                "ask about each system's by themselves",
            ));
        }
        let rituals = BTreeSet::from_iter(allowed.iter().map(|(names, _)| &names.ritual)).len();
        let found = allowed.into_par_iter().with_max_len(1).map(|(names, scenario)| {
            let levers = self.levers(scenario, metric)?;
            Ok((effects(&levers, names), (levers.scenario, levers.base)))
        });
        let (effects, played): (Vec<_>, Vec<_>) =
            found.collect::<Result<Vec<_>, Error>>()?.into_iter().unzip();

        let effects = effects.concat();
        let lever = |places: Vec<usize>| {
            let of_the_key = places.iter().map(|&at| &effects[at]);
            let (finite, flips): (Vec<_>, Vec<_>) =
                of_the_key.clone().partition(|it| it.size.is_finite());
            let largest = of_the_key.clone().reduce(|one, other| {
                if other.size as f32 > one.size as f32 { other } else { one }
            })?;
            Some(BookLever {
                largest: largest.clone(),
                rituals_moved: BTreeSet::from_iter(of_the_key.map(|it| &it.names.ritual)).len(),
                mean_move: finite.iter().fold(0.0, |sum, it| sum + it.size) / played.len() as f64,
                flips: flips.len(),
            })
        };
        let keys = Vec::from_iter(effects.iter().map(|it| it.key.to_string()));
        let mut levers = Vec::from_iter(frames::groups(&keys).into_iter().map(lever));
        levers.sort_by_key(|it| std::cmp::Reverse(it.as_ref().map(|it| it.rituals_moved)));
        let moves =
            Vec::from_iter(levers.iter().map(|it| Some(f64::from(it.as_ref()?.mean_move as f32))));
        let levers =
            frames::order(&moves, true).into_iter().filter_map(|at| levers[at].take()).collect();
        Ok(BookLevers { measure, played, rituals, levers })
    }
}
