//! Arranges a list's results as rituals down and casters across, and finds the rituals that stand out.

use super::run::PlayedScenario;
use super::{Estimate, frames};
use crate::engine::Numbered;
use crate::scenario::Measure;

pub(crate) struct Roster<'a> {
    pub(crate) casters: Vec<&'a str>,
    pub(crate) rituals: Vec<RosterRow<'a>>,
}

pub(crate) struct RosterRow<'a> {
    pub(crate) name: &'a str,
    pub(crate) played: Vec<Option<&'a PlayedScenario>>,
    pub(crate) outliers: Vec<Outlier>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outlier {
    TooSure,
    TooCheap,
    OutOfReach,
}

impl Outlier {
    /// A ritual is too sure if every caster's chance is at least `SURE`, and out of reach if each is under `IN_REACH`.
    pub(crate) const SURE: f64 = 0.95;
    pub(crate) const IN_REACH: f64 = 0.05;
    /// A ritual is too cheap if the median price of those that are no harder, or just as hard, is so many times its own.
    pub(crate) const BARGAIN: f64 = 3.0;
}

fn median(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

impl PlayedScenario {
    pub(crate) fn success(&self) -> Estimate {
        self.results.measure(&Measure::Success)
    }

    /// Gives the mean price until success.
    pub(crate) fn price(&self) -> Estimate {
        self.figure(&Measure::until_success(self.results.sheet.price()))
    }

    pub(crate) fn figure(&self, measure: &Measure) -> Estimate {
        self.results.measure(measure)
    }
}

impl<'a> Roster<'a> {
    /// Says whether every scenario is a row of a book, with no `--where` to pick out some of its trials.
    pub(crate) fn suits(all: &[PlayedScenario]) -> bool {
        all.iter()
            .all(|it| it.scenario.draft.row_origin().is_some() && it.results.matching.is_none())
    }

    /// Pivots some results. A scenario that is in no list is a ritual with its own caster.
    pub(crate) fn of(all: &'a [PlayedScenario]) -> Self {
        let names = |it: &'a PlayedScenario| match it.scenario.draft.row_origin() {
            Some(listed) => (listed.ritual.as_str(), listed.caster.as_str()),
            None => (it.results.name.as_str(), ""),
        };
        let mut casters = Numbered::default();
        let columns = Vec::from_iter(all.iter().map(|it| casters.number(&names(it).1).0 as usize));
        let row = |places: Vec<usize>| {
            let mut played = vec![None; casters.items.len()];
            places.iter().for_each(|&at| played[columns[at]] = Some(&all[at]));
            RosterRow { name: names(&all[places[0]]).0, played, outliers: Vec::new() }
        };
        let rituals = frames::groups(&Vec::from_iter(all.iter().map(|it| names(it).0.to_string())));
        let rituals = rituals.into_iter().map(row).collect();
        let mut roster = Self { casters: casters.items, rituals };
        roster.find_outliers();
        roster
    }

    /// Says of each ritual that has a price for this caster whether it is far cheaper than those that are no harder.
    fn bargains(&self, caster: usize) -> Vec<Option<bool>> {
        let priced = self.rituals.iter().enumerate().filter_map(|(row, entry)| {
            let played = entry.played[caster]?;
            // Chances that are equal but for rounding must count as equal.
            let success = (played.success().value()? * 1e9).round() as i64;
            Some((
                played.results.sheet.system(),
                std::cmp::Reverse(success),
                row,
                played.price().value()?,
            ))
        });
        let (mut priced, mut bargains) = (Vec::from_iter(priced), vec![None; self.rituals.len()]);
        priced.sort_by_key(|&(system, success, ..)| (system, success));
        for of_a_system in priced.chunk_by(|a, b| a.0 == b.0) {
            let mut no_harder = Vec::<f64>::new();
            for alike in of_a_system.chunk_by(|a, b| a.1 == b.1) {
                alike.iter().for_each(|&(.., price)| {
                    no_harder.insert(no_harder.partition_point(|&other| other < price), price)
                });
                // Many easy rituals that are cheap would hide a slip among the hard ones.
                let mut as_hard = Vec::from_iter(alike.iter().map(|&(.., price)| price));
                as_hard.sort_by(f64::total_cmp);
                let usual = Some(median(&as_hard)).filter(|_| as_hard.len() > 2);
                let median = median(&no_harder).max(usual.unwrap_or_default());
                alike.iter().for_each(|&(_, _, row, price)| {
                    bargains[row] = Some(price * Outlier::BARGAIN < median)
                });
            }
        }
        bargains
    }

    fn find_outliers(&mut self) {
        let bargains = Vec::from_iter((0..self.casters.len()).map(|caster| self.bargains(caster)));
        for (row, entry) in self.rituals.iter_mut().enumerate() {
            let chances = entry.played.iter().flatten().map(|played| played.success());
            let all = |holds: fn(f64, f64) -> bool| {
                chances
                    .clone()
                    .all(|chance| holds(chance.value().unwrap_or_default(), chance.margin()))
            };
            let mut priced = bargains.iter().filter_map(|bargains| bargains[row]).peekable();
            let found = [
                (Outlier::TooSure, all(|chance, margin| chance - margin >= Outlier::SURE - 1e-12)),
                (
                    Outlier::TooCheap,
                    priced.peek().is_some() && priced.all(|is_a_bargain| is_a_bargain),
                ),
                (
                    Outlier::OutOfReach,
                    all(|chance, margin| chance + margin < Outlier::IN_REACH - 1e-12),
                ),
            ];
            entry.outliers = found
                .into_iter()
                .filter_map(|(outlier, is_one)| is_one.then_some(outlier))
                .collect();
        }
    }
}
