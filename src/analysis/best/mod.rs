//! Works out `best`: tries every legal combination of a player's choices, and finds the Pareto frontier.

mod traps;

pub(crate) use traps::Trap;

use super::{Analyst, Estimate};
use crate::engine::Metric;
use crate::error::Error;
use crate::scenario::{Demand, Measure, Scenario, Setting, UpfrontDecision};
use std::cmp::Ordering;

#[derive(Clone, Debug)]
pub(crate) struct SearchGoal {
    pub(crate) measure: Measure,
    pub(crate) is_maximised: bool,
}

/// This is one legal combination of a player's choices, which players call a build.
pub(crate) struct Combination {
    picks: Vec<usize>,
    pub(crate) label: String,
    pub(crate) settings: Vec<Setting>,
    /// There is a figure for each of [`Search::goals`].
    figures: Vec<Estimate>,
    /// A build that never succeeds is cheap only because it does nothing.
    pub(crate) can_succeed: bool,
    pub(crate) meets_demands: bool,
    pub(crate) on_frontier: bool,
}

pub(crate) struct Search {
    pub(crate) scenario: Scenario,
    pub(crate) demands: Vec<Demand>,
    /// These are all that a build is judged on: the user's goal, success, the prices of a success, then the demands.
    pub(crate) goals: Vec<SearchGoal>,
    /// The best build comes first.
    pub(crate) builds: Vec<Combination>,
    pub(crate) traps: Vec<Trap>,
}

impl Analyst<'_> {
    pub(crate) fn best(
        &self,
        scenario: Scenario,
        goal: SearchGoal,
        demands: Vec<Demand>,
    ) -> Result<Search, Error> {
        let sheet = &scenario.ritual.sheet;
        let mut tolls = sheet.tolls();
        tolls.sort_by_key(|toll| toll.name() != Metric::SILVER.name());
        let prices = tolls.into_iter().map(Measure::per_success);
        let mut goals = vec![goal, SearchGoal { measure: Measure::Success, is_maximised: true }];
        goals.extend(prices.map(|measure| SearchGoal { measure, is_maximised: false }));
        goals.extend(demands.iter().map(|demand| SearchGoal {
            measure: demand.measure.clone(),
            is_maximised: demand.min.is_some(),
        }));

        let decisions = scenario.decisions()?;
        let mut combinations = vec![Vec::new()];
        for UpfrontDecision(options) in &decisions {
            let extended = |picks: &Vec<usize>| {
                Vec::from_iter(
                    (0..options.len()).map(|option| [picks.as_slice(), &[option]].concat()),
                )
            };
            combinations = combinations.iter().flat_map(extended).collect();
        }
        let settings = |picks: &[usize]| -> Vec<Setting> {
            let chosen = decisions
                .iter()
                .zip(picks)
                .flat_map(|(decision, &option)| &decision.0[option].settings);
            chosen.cloned().collect()
        };
        let found = self.deciding().cells(
            &scenario.draft,
            combinations.len(),
            |cell| settings(&combinations[cell]),
            |_, results| {
                let figures =
                    Vec::from_iter(goals.iter().map(|goal| results.measure(&goal.measure)));
                // A figure until success is not held to the plan and its purse.
                let gets_there = matches!(goals[0].measure, Measure::UntilSuccess(_))
                    && figures[0].value().is_some();
                (figures, gets_there || results.measure(&Measure::Success).value() > Some(0.0))
            },
        )?;

        let mut search = Search { scenario, demands, goals, builds: Vec::new(), traps: Vec::new() };
        for (picks, (figures, can_succeed)) in combinations
            .into_iter()
            .zip(found)
            .filter_map(|(picks, found)| Some((picks, found.ok()?)))
        {
            let taken = decisions
                .iter()
                .zip(&picks)
                .filter(|&(_, &option)| option > 0)
                .map(|(decision, &option)| decision.0[option].label.as_str());
            let label = Some(taken.collect::<Vec<_>>().join(" + "))
                .filter(|label| !label.is_empty())
                .unwrap_or("Plain casting".into());
            let mut changes = settings(&picks);
            changes.retain(|change| {
                search.scenario.value(&change.address).as_ref() != Some(&change.value)
            });
            search.builds.push(Combination {
                label,
                settings: changes,
                picks,
                figures,
                can_succeed,
                meets_demands: false,
                on_frontier: false,
            });
        }
        search.judge();
        if search.builds.iter().any(|build| build.can_succeed) {
            search.traps = traps::find(&search, &decisions);
        }
        Ok(search)
    }
}

impl Search {
    pub(crate) fn figure(&self, build: &Combination, measure: &Measure) -> Estimate {
        self.goals
            .iter()
            .position(|goal| goal.measure == *measure)
            .map(|at| build.figures[at])
            .unwrap_or_default()
    }

    pub(crate) fn best(&self) -> Option<&Combination> {
        self.builds.first().filter(|build| build.meets_demands)
    }

    /// Gives the other builds that meet the demands, and that the best does not certainly beat on the user's goal.
    pub(crate) fn rivals(&self) -> impl Iterator<Item = &Combination> + Clone {
        let is_level = |other: &&Combination| {
            self.best()
                .is_some_and(|best| !best.figures[0].differs_significantly(&other.figures[0]))
                && other.meets_demands
        };
        self.builds.iter().skip(1).filter(is_level)
    }

    /// Gives every figure that builds are judged on, once each.
    pub(crate) fn measures(&self) -> Vec<&Measure> {
        let mut measures = Vec::new();
        for goal in &self.goals {
            measures.extend((!measures.contains(&&goal.measure)).then_some(&goal.measure));
        }
        measures
    }

    /// Says whether a build is certainly no worse than another on any goal.
    fn is_as_good(&self, build: &Combination, other: &Combination) -> bool {
        let is_no_worse = |(goal, (mine, theirs)): (&SearchGoal, (&Estimate, &Estimate))| match mine
            .minus(theirs)
        {
            Some(lead) => {
                lead.amount == 0.0
                    || lead.is_significant() && (lead.amount > 0.0) == goal.is_maximised
            }
            None => mine.value().is_some() || theirs.value().is_none(),
        };
        let mut figures = self.goals.iter().zip(build.figures.iter().zip(&other.figures));
        !other.can_succeed || build.can_succeed && figures.all(is_no_worse)
    }

    fn judge(&mut self) {
        let mut builds = std::mem::take(&mut self.builds);
        for build in &mut builds {
            let meets = |demand: &Demand| {
                self.figure(build, &demand.measure)
                    .value()
                    .is_some_and(|value| demand.allows(value, value))
            };
            build.meets_demands = build.can_succeed && self.demands.iter().all(meets);
        }
        // Single precision makes ties of figures that differ only by rounding; the simpler build wins those.
        let rank = |build: &Combination| {
            let figures = self.goals.iter().zip(&build.figures);
            let signed = figures.map(|(goal, figure)| {
                figure
                    .value()
                    .map_or(f32::INFINITY, |v| if goal.is_maximised { -v } else { v } as f32)
            });
            (!build.meets_demands, signed.collect::<Vec<_>>(), build.picks.iter().sum::<usize>())
        };
        builds.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
        for at in 0..builds.len() {
            let build = &builds[at];
            let is_beaten = |(place, other): (usize, &Combination)| {
                self.is_as_good(other, build) && (place < at || !self.is_as_good(build, other))
            };
            builds[at].on_frontier = build.can_succeed && !builds.iter().enumerate().any(is_beaten);
        }
        self.builds = builds;
    }
}
