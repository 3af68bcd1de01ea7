//! A population: the scenarios among which each trial draws one, and their shares of the trials.

mod draws;
mod sheet;

pub(crate) use draws::Draw;
pub(super) use draws::holds_weights;

use super::{Address, Axis, Draft, Grid, Scenario, Setting};
use crate::campaign::Campaign;
use crate::dice::{AliasTables, SeededDice};
use crate::engine::{Outcome, Ritual, Sheet, Tone};
use crate::error::{Diagnostic, DiagnosticKind, Error};
use crate::keys::Problems;
use crate::language::Extent;
use crate::words::number;
use rayon::prelude::*;
use serde_json::Value;
use std::ops::Range;
use std::sync::Arc;

const MOST_MEMBERS: usize = 10_000;

impl Outcome {
    pub(crate) const NOT_ALLOWED: &'static Self = &Self::built_in(
        "not-allowed",
        "The rules forbid it to the caster who was drawn.",
        Tone::NotBegun,
    );
}

#[derive(Debug)]
pub(crate) struct Population {
    pub(crate) draws: Vec<Draw>,
    /// The grid has the draws' axes, and a cell for each member.
    pub(crate) grid: Grid,
    pub(crate) members: Vec<Member>,
    /// These facts are not the same for all members.
    pub(super) varying_facts: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) share: f64,
    /// The error is the rule that forbids the scenario to this member.
    pub(crate) played: Result<(Ritual, Campaign), String>,
}

impl Member {
    pub(crate) fn ritual(&self) -> Option<&Ritual> {
        self.played.as_ref().ok().map(|(ritual, _)| ritual)
    }
}

impl Population {
    /// Trials draw their members in blocks of this many.
    pub(crate) const BLOCK: u64 = 1 << 16;

    pub(crate) fn draws(&self, key: &Address) -> bool {
        self.grid.axes.iter().flat_map(|axis| &axis.keys).any(|drawn| drawn.overlaps(key))
    }

    /// Gives a function that draws a member, with one draw of its own at each call.
    pub(crate) fn drawer(&self) -> impl Fn(&mut SeededDice) -> usize + Sync {
        let mut alias = AliasTables::default();
        let shares = alias.push(self.members.iter().map(|member| member.share));
        move |dice| alias.picker(shares)(dice.next_u32())
    }

    /// Has each of some trials draw its member, and counts them. They start at a block's edge.
    /// `goes_on` is asked before each block.
    pub(crate) fn count_trials(
        &self,
        seed: u64,
        trials: Range<u64>,
        goes_on: impl Fn() -> Result<(), Error> + Sync,
    ) -> Result<Vec<u64>, Error> {
        let (draw, nobody) = (self.drawer(), || vec![0; self.members.len()]);
        let blocks = (trials.start / Self::BLOCK..trials.end.div_ceil(Self::BLOCK)).into_par_iter();
        let counts = blocks.try_fold(nobody, |mut counts, block| {
            let (mut dice, left) = (SeededDice::new(seed, block), trials.end - block * Self::BLOCK);
            (0..left.min(Self::BLOCK)).for_each(|_| counts[draw(&mut dice)] += 1);
            goes_on().map(|()| counts)
        });
        counts.try_reduce(nobody, |one, other| {
            Ok(one.iter().zip(other).map(|(a, b)| a + b).collect())
        })
    }

    /// Builds each member, and gives the first that is allowed with the sheet and the plan of all.
    /// If that gives `None`, `problems` says why.
    pub(crate) fn build(
        draws: Vec<Draw>,
        build: impl Fn(&[Setting], &mut Problems) -> Option<(Ritual, Campaign)> + Sync,
        problems: &mut Problems,
    ) -> Option<(Self, Ritual)> {
        let grid = Self::grid(&draws).map_err(|problem| problems.0.push(*problem)).ok()?;
        let built = (0..grid.len()).into_par_iter().map(|member| {
            let mut found = Problems::default();
            let built = build(&grid.settings(member), &mut found).filter(|_| found.0.is_empty());
            built.ok_or(found.0)
        });
        let built = Vec::from_par_iter(built);
        let is_a_mistake =
            |found: &[Diagnostic]| found.iter().any(|it| it.kind != DiagnosticKind::Forbidden);
        let mut refused =
            built.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref().err()?)));
        let none_may = built.iter().all(Result::is_err);
        if let Some((member, found)) = refused.find(|(_, found)| none_may || is_a_mistake(found)) {
            let whose = if is_a_mistake(found) {
                "That"
            } else {
                "The rules allow no member of the population. That"
            };
            let note = format!("{whose} was with {}.", grid.label(member));
            problems.0.extend(
                found.iter().map(|it| Diagnostic { notes: vec![note.clone()], ..it.clone() }),
            );
            return None;
        }
        let members = built.into_iter().enumerate().map(|(member, built)| Member {
            share: draws
                .iter()
                .enumerate()
                .map(|(at, it)| it.shares[grid.step(member, at)])
                .product(),
            played: built.map_err(|mut found| found.swap_remove(0).message),
        });
        let mut population =
            Self { members: members.collect(), draws, grid, varying_facts: Vec::new() };
        let rituals = || population.members.iter().filter_map(Member::ritual);
        let mut ritual = rituals().next()?.clone();
        for Ritual { plan, .. } in rituals() {
            ritual.plan.tries = ritual.plan.tries.max(plan.tries);
            ritual.plan.successes = ritual.plan.successes.max(plan.successes);
        }
        let sheets = Vec::from_iter(
            population.members.iter().filter_map(|it| Some((it.share, it.ritual()?.sheet()))),
        );
        let (sheet, varying_facts): (Sheet, _) = sheet::of(&population, &sheets)
            .map_err(|fault| problems.0.push(population.draws[0].problem(fault)))
            .ok()?;
        (ritual.sheet, population.varying_facts) = (sheet.into(), varying_facts);
        Some((population, ritual))
    }

    fn grid(draws: &[Draw]) -> Result<Grid, Box<Diagnostic>> {
        let mut grid = Grid::default();
        for draw in draws {
            let members = grid.len() * draw.axis.values.len();
            let fault = if draw.axis.shares_a_key(grid.axes.iter()) {
                ("this key is drawn twice".into(), "draw each key once".into())
            } else if members > MOST_MEMBERS {
                let why = format!(
                    "that makes {} members, and the limit is 10,000",
                    number(members as f64)
                );
                (why, "narrow a range, or join keys that go together with +".into())
            } else {
                grid.axes.push(draw.axis.clone());
                continue;
            };
            return Err(draw.problem(fault).into());
        }
        Ok(grid)
    }
}

impl Draft {
    /// Gives what `[population]` draws, but for the keys that an override has fixed.
    pub(crate) fn draws(&self) -> Vec<Draw> {
        let is_fixed =
            |key: &Address| self.overrides().any(|it| key.is_at_or_below(&it.address.to_string()));
        self.file.contents.draws.iter().filter_map(|draw| draw.without(is_fixed)).collect()
    }

    /// Refuses to vary a key that is drawn, or that is of somebody who is not in the party.
    pub(crate) fn check_varied(&self, axis: &Axis) -> Result<(), Error> {
        if let Some(draw) = self.draws().iter().find(|it| axis.shares_a_key([&it.axis].into_iter()))
        {
            return Err(
                drawn_and_varied(draw, "take it out of [population], or vary another key").into()
            );
        }
        let unknown =
            axis.keys.iter().find_map(|key| self.file.contents.party.check(&key.to_string()).err());
        unknown.map_or(Ok(()), |fault| {
            Err(Error::in_typed(DiagnosticKind::UnknownKey, &axis.name(), fault))
        })
    }

    /// Gives the scenario of the first member that the rules allow, to stand for all of them.
    pub(super) fn build_a_population(
        &self,
        draws: Vec<Draw>,
        extent: Extent,
        problems: &mut Problems,
    ) -> Option<Scenario> {
        let build = |drawn: &[Setting], problems: &mut Problems| {
            self.build_one(drawn, extent, problems).map(|it| (it.ritual, it.campaign))
        };
        let (population, ritual) = Population::build(draws, build, problems)?;
        let first = population.members.iter().position(|it| it.played.is_ok())?;
        let mut scenario = self.build_one(&population.grid.settings(first), extent, problems)?;
        scenario.settings.given = self.with_its_overrides();
        for key in population.grid.axes.iter().flat_map(|axis| &axis.keys) {
            _ = key.to(Value::Null).apply(&mut scenario.settings.given);
        }
        Some(Scenario { ritual, population: Some(Arc::new(population)), ..scenario })
    }
}

pub(super) fn drawn_and_varied(draw: &Draw, fix: &str) -> Diagnostic {
    draw.problem(("this key is both drawn and varied".into(), fix.into()))
}

impl Scenario {
    /// Gives each ritual that a trial may play, with its campaign.
    pub(crate) fn each_played(&self) -> Vec<(&Ritual, &Campaign)> {
        match &self.population {
            None => vec![(&self.ritual, &self.campaign)],
            Some(it) => {
                it.members.iter().flat_map(|it| &it.played).map(|it| (&it.0, &it.1)).collect()
            }
        }
    }

    /// Counts the scenarios that it is a mixture of.
    pub(crate) fn members(&self) -> usize {
        self.population.as_ref().map_or(1, |it| it.members.len())
    }
}
