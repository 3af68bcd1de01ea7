//! Works out `best`: tries every legal combination of a player's choices, and finds the Pareto frontier.

mod book;
mod rota;
mod traps;

pub(crate) use book::{BestOfBook, ChoiceTally, RowWinner, Winner};
pub(crate) use rota::Rota;
pub(crate) use traps::Trap;

use super::{Analyst, Estimate, Results, search};
use crate::engine::Metric;
use crate::error::Error;
use crate::scenario::{Demand, Measure, Scenario, Setting, Sign, UpfrontDecision};
use std::cmp::Ordering;

/// An exploit costs less than this share of a plain casting, for each success.
const BARGAIN: f64 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct SearchGoal {
    pub(crate) measure: Measure,
    pub(crate) is_maximised: bool,
}

/// This is one legal combination of a player's choices, which players call a build.
#[derive(Clone)]
pub(crate) struct Combination {
    picks: Vec<usize>,
    pub(crate) label: String,
    /// These are the labels of the options that it takes.
    pub(crate) taken: Vec<String>,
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
    /// This is there if the choice is who casts each step.
    pub(crate) rota: Option<Rota>,
}

/// Each pair of figures has that of a plain casting, and then that of the exploit.
pub(crate) struct Exploit {
    pub(crate) label: String,
    pub(crate) success: [Estimate; 2],
    pub(crate) price: Measure,
    pub(crate) prices: [Estimate; 2],
    /// The times are for each success, as the prices are.
    pub(crate) times: [Estimate; 2],
}

fn builds_to_try(scenario: &Scenario) -> Result<usize, Error> {
    match scenario.open_steps().is_empty() {
        true => Ok(scenario.decisions()?.iter().map(|it| it.0.len()).product()),
        false => Ok(rota::most_tries(scenario)),
    }
}

/// Gives a figure for each goal, and whether the ritual can succeed at all.
fn figures(goals: &[SearchGoal], results: &Results) -> (Vec<Estimate>, bool) {
    let figures = Vec::from_iter(goals.iter().map(|goal| results.measure(&goal.measure)));
    // A figure until success is not held to the plan and its purse.
    let gets_there =
        matches!(goals[0].measure, Measure::UntilSuccess(_)) && figures[0].value().is_some();
    (figures, gets_there || results.measure(&Measure::Success).value() > Some(0.0))
}

impl Analyst<'_> {
    pub(crate) fn best(
        &self,
        scenario: Scenario,
        goal: SearchGoal,
        demands: Vec<Demand>,
    ) -> Result<Search, Error> {
        self.progress.expect(builds_to_try(&scenario)?);
        self.expected_best(scenario, goal, demands)
    }

    /// Works as [`Self::best`] does, for builds that the progress listener already expects.
    fn expected_best(
        &self,
        scenario: Scenario,
        goal: SearchGoal,
        demands: Vec<Demand>,
    ) -> Result<Search, Error> {
        let sheet = &scenario.ritual.sheet;
        let mut tolls = sheet.tolls();
        tolls.extend((!tolls.contains(&sheet.price())).then(|| sheet.price()));
        tolls.sort_by_key(|toll| toll.name() != Metric::SILVER.name());
        let prices = tolls.into_iter().map(Measure::per_success);
        let mut goals = vec![goal, SearchGoal { measure: Measure::Success, is_maximised: true }];
        let has_a_rota = !scenario.open_steps().is_empty();
        goals.extend(
            has_a_rota.then(|| SearchGoal {
                measure: Measure::mean(Metric::STEPS_WON),
                is_maximised: true,
            }),
        );
        goals.extend(prices.map(|measure| SearchGoal { measure, is_maximised: false }));
        goals.extend(demands.iter().map(|demand| SearchGoal {
            measure: demand.measure.clone(),
            is_maximised: demand.min.is_some(),
        }));

        if has_a_rota {
            return self.best_rota(Search {
                scenario,
                demands,
                goals,
                builds: Vec::new(),
                traps: Vec::new(),
                rota: None,
            });
        }
        let decisions = scenario.decisions()?;
        let sizes = Vec::from_iter(decisions.iter().map(|UpfrontDecision(options)| options.len()));
        let known = scenario.already_known(&decisions);
        let settings = |picks: &[usize]| -> Vec<Setting> {
            let chosen = decisions
                .iter()
                .zip(picks)
                .flat_map(|(decision, &option)| &decision.0[option].settings);
            let is_known = known.as_ref().filter(|(as_written, _)| as_written == picks);
            chosen.chain(is_known.map(|(_, setting)| setting)).cloned().collect()
        };
        let figures = |_: &Scenario, results: &Results| figures(&goals, results);
        let found = search::every(&sizes, |picks| {
            let found = self.deciding().cell(&scenario.draft.with(&settings(&picks)), figures)?;
            Ok(found.ok().map(|found| (picks, found)))
        })?;

        let mut search =
            Search { scenario, demands, goals, builds: Vec::new(), traps: Vec::new(), rota: None };
        for (picks, (figures, can_succeed)) in found.into_iter().flatten() {
            let taken = decisions
                .iter()
                .zip(&picks)
                .filter(|&(_, &option)| option > 0)
                .map(|(decision, &option)| decision.0[option].label.clone());
            let taken = Vec::from_iter(taken);
            let label = Some(taken.join(" + "))
                .filter(|label| !label.is_empty())
                .unwrap_or("Plain casting".into());
            let mut changes = settings(&picks);
            changes.retain(|change| {
                search.scenario.value(&change.address).as_ref() != Some(&change.value)
            });
            search.builds.push(Combination {
                label,
                taken,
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

    /// Gives the build that takes no option, if the rules allow it.
    pub(crate) fn plain(&self) -> Option<&Combination> {
        self.builds.iter().find(|build| build.taken.is_empty())
    }

    /// Finds the cheapest build that is at least as likely as a plain casting that can succeed, at
    /// under half its price for each success.
    pub(crate) fn exploit(&self) -> Option<Exploit> {
        let (plain, price) =
            (self.plain()?, Measure::per_success(self.scenario.ritual.sheet.price()));
        let time = Measure::per_success(Metric::MINUTES);
        let figures = |build: &Combination| {
            [&Measure::Success, &price, &time].map(|it| self.figure(build, it))
        };
        let [plain_success, plain_price, _] = figures(plain);
        let most = BARGAIN * (plain_price.value()? - plain_price.margin());
        let is_one = |build: &&Combination| {
            let [success, price, _] = figures(build);
            success.minus(&plain_success).is_some_and(|lead| lead.amount >= 0.0)
                && price.value().is_some_and(|it| Sign::Below.holds(it + price.margin(), most))
        };
        let priced =
            self.builds.iter().filter(is_one).map(|build| (build, self.figure(build, &price)));
        let [(build, _), _] = Estimate::extremes(priced)?;
        let [success, prices, times] = [0, 1, 2].map(|at| [figures(plain)[at], figures(build)[at]]);
        Some(Exploit { label: build.label.clone(), success, price: price.clone(), prices, times })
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

    fn meets_the_demands(&self, build: &Combination) -> bool {
        let meets = |demand: &Demand| {
            self.figure(build, &demand.measure)
                .value()
                .is_some_and(|value| demand.allows(value, value))
        };
        build.can_succeed && self.demands.iter().all(meets)
    }

    /// Gives a key by which the better build sorts first. Single precision makes ties of figures that
    /// differ only by rounding; the simpler build wins those.
    fn rank(&self, build: &Combination) -> (bool, Vec<f32>, usize) {
        let signed = self.goals.iter().zip(&build.figures).map(|(goal, figure)| {
            figure.value().map_or(f32::INFINITY, |v| if goal.is_maximised { -v } else { v } as f32)
        });
        (!build.meets_demands, signed.collect(), build.picks.iter().sum())
    }

    fn judge(&mut self) {
        let mut builds = std::mem::take(&mut self.builds);
        builds.iter_mut().for_each(|build| build.meets_demands = self.meets_the_demands(build));
        builds.sort_by(|a, b| self.rank(a).partial_cmp(&self.rank(b)).unwrap_or(Ordering::Equal));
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
