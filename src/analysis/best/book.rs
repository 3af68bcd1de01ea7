//! Works out `best` over a book: each row's winner, and how often each choice is part of one.

use super::{Exploit, Search, SearchGoal, Trap, builds_to_try};
use crate::analysis::book::{Book, EntryNames, read_for_any};
use crate::analysis::cells::IfAllowed;
use crate::analysis::{Analyst, Estimate, frames};
use crate::error::Error;
use crate::scenario::{Demand, Measure, Scenario, Setting};
use crate::words::number;
use rayon::prelude::*;

/// A book with more builds than this in all is refused.
const MOST_BUILDS: f64 = 3_000_000.0;

pub(crate) struct BestOfBook {
    pub(crate) goal: SearchGoal,
    pub(crate) demands: Vec<Demand>,
    pub(crate) rows: Vec<(EntryNames, IfAllowed<RowWinner>)>,
    /// The choice that wins most often comes first.
    pub(crate) choices: Vec<ChoiceTally>,
}

pub(crate) struct RowWinner {
    pub(crate) scenario: Scenario,
    /// There is no winner if no build can succeed and meet the demands.
    pub(crate) winner: Option<Winner>,
    /// This is the goal's figure for a plain casting.
    pub(crate) plain: Option<Estimate>,
    pub(crate) exploit: Option<Exploit>,
    /// Each choice that some legal build takes is here, and says whether it is a trap.
    offered: Vec<(String, bool)>,
}

pub(crate) struct Winner {
    pub(crate) label: String,
    taken: Vec<String>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) figure: Estimate,
    pub(crate) success: Estimate,
    /// This says whether another build is level with it on the goal.
    pub(crate) is_tied: bool,
}

/// The counts are of the rows that have a winner.
pub(crate) struct ChoiceTally {
    pub(crate) label: String,
    pub(crate) offered: usize,
    pub(crate) wins: usize,
    /// In so many rows, leaving it out is at least as good on every figure.
    pub(crate) traps: usize,
}

impl RowWinner {
    fn of(search: Search) -> Self {
        let goal = &search.goals[0].measure;
        let winner = search.best().map(|best| Winner {
            label: best.label.clone(),
            taken: best.taken.clone(),
            settings: best.settings.clone(),
            figure: search.figure(best, goal),
            success: search.figure(best, &Measure::Success),
            is_tied: search.rivals().next().is_some(),
        });
        let is_a_trap = |label: &String| {
            search.traps.iter().any(|it| matches!(it, Trap::Alone(own) if own == label))
        };
        let labels = std::collections::BTreeSet::from_iter(
            search.builds.iter().flat_map(|build| &build.taken),
        );
        Self {
            offered: labels.into_iter().map(|label| (label.clone(), is_a_trap(label))).collect(),
            plain: search.plain().map(|plain| search.figure(plain, goal)),
            exploit: search.exploit(),
            winner,
            scenario: search.scenario,
        }
    }
}

fn tally(rows: &[(EntryNames, IfAllowed<RowWinner>)]) -> Vec<ChoiceTally> {
    let won = rows
        .iter()
        .filter_map(|(_, row)| Some((row.as_ref().ok()?, row.as_ref().ok()?.winner.as_ref()?)));
    let offers = won.flat_map(|(row, winner)| {
        row.offered
            .iter()
            .map(|(label, is_a_trap)| (label, winner.taken.contains(label), *is_a_trap))
    });
    let offers = Vec::from_iter(offers);
    let groups = frames::groups(&Vec::from_iter(offers.iter().map(|offer| offer.0.clone())));
    let mut tallies = Vec::from_iter(groups.iter().map(|places| {
        Some(ChoiceTally {
            label: offers[places[0]].0.clone(),
            offered: places.len(),
            wins: places.iter().filter(|&&at| offers[at].1).count(),
            traps: places.iter().filter(|&&at| offers[at].2).count(),
        })
    }));
    let shares =
        Vec::from_iter(tallies.iter().flatten().map(|it| Some(it.wins as f64 / it.offered as f64)));
    frames::order(&shares, true).into_iter().filter_map(|at| tallies[at].take()).collect()
}

impl Analyst<'_> {
    /// There is a scenario for each of the book's entries.
    pub(crate) fn best_of_book(
        &self,
        book: &Book,
        scenarios: Vec<IfAllowed<Scenario>>,
        goal: SearchGoal,
        typed: &[&str],
    ) -> Result<BestOfBook, Error> {
        let read = |typed: &&str| {
            read_for_any(scenarios.iter().flatten(), |sheet| Demand::parse(typed, sheet))
        };
        let demands = Error::gather(typed.iter().map(read))?;
        let builds = |it: &Scenario| {
            let noting = |error: Error| error.noting(format_args!("this is {}", it.draft.origin()));
            Ok(builds_to_try(it).map_err(noting)? as f64)
        };
        let builds: f64 = Error::gather(scenarios.iter().flatten().map(builds))?.iter().sum();
        if builds > MOST_BUILDS {
            let message = format!(
                "this book has {} builds to try, and the limit is 3,000,000",
                number(builds)
            );
            return Err(Error::with_help(message, "narrow --for, or split the book"));
        }
        self.progress.expect(builds as usize);

        let search = |scenario: IfAllowed<Scenario>| {
            let scenario = match scenario {
                Ok(scenario) => scenario,
                Err(rule) => return Ok(Err(rule)),
            };
            let sheet = &scenario.ritual.sheet;
            let own_goal =
                goal.measure.in_sheet(sheet).filter(|it| it.unit() == goal.measure.unit());
            let own_demands =
                typed.iter().map(|it| Demand::parse(it, sheet).ok()).collect::<Option<_>>();
            let Some((measure, demands)) = own_goal.zip(own_demands) else {
                return Ok(Err(
                    "it lacks one of these figures, or counts it in another unit".into()
                ));
            };
            Ok(Ok(RowWinner::of(self.expected_best(
                scenario,
                SearchGoal { measure, ..goal },
                demands,
            )?)))
        };
        let found = scenarios
            .into_par_iter()
            .with_max_len(1)
            .map(search)
            .collect::<Result<Vec<_>, Error>>()?;
        let rows = Vec::from_iter(book.entries().map(|entry| entry.names.clone()).zip(found));
        Ok(BestOfBook { choices: tally(&rows), goal, demands, rows })
    }
}
