//! Which choices should a player make, and which are traps? Every legal combination is tried.

use super::frames::{Columns, DataFrame};
use super::{Estimate, Study};
use crate::Error;
use crate::engine::Metric;
use crate::scenario::{Address, Demand, Measure, Scenario, Setting};
use crate::systems::Decision;
use std::cmp::Ordering;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub(crate) measure: Measure,
    pub(crate) is_maximised: bool,
}

/// One legal combination of a player's choices.
pub(crate) struct Build {
    /// The option taken at each decision.
    picks: Vec<usize>,
    pub(crate) label: String,
    pub(crate) settings: Vec<Setting>,
    /// One for each of [`Search::goals`].
    figures: Vec<Estimate>,
    pub(crate) meets_demands: bool,
    pub(crate) on_frontier: bool,
}

pub(crate) struct Search {
    pub(crate) scenario: Scenario,
    pub(crate) demands: Vec<Demand>,
    /// All that a build is judged on: the user's goal, success, the prices of a success, then the demands.
    pub(crate) goals: Vec<Goal>,
    /// The best first.
    pub(crate) builds: Vec<Build>,
    /// Each with what is always at least as good.
    pub(crate) traps: Vec<(String, &'static str)>,
}

impl Study<'_> {
    pub(crate) fn best(
        &self,
        scenario: Scenario,
        goal: Goal,
        demands: Vec<Demand>,
    ) -> Result<Search, Error> {
        let (rule_set, sheet) = (scenario.rule_set(), &scenario.ritual.sheet);
        let prices =
            [Metric::SILVER, Metric::COST, Metric::MINUTES, Metric::FATIGUE, Metric::BACKLASH];
        let prices =
            prices.into_iter().filter_map(|metric| sheet.metric(metric)).map(Measure::PerSuccess);
        let mut goals = vec![goal, Goal { measure: Measure::Success, is_maximised: true }];
        goals.extend(prices.map(|measure| Goal { measure, is_maximised: false }));
        goals.extend(
            demands
                .iter()
                .map(|demand| Goal { measure: demand.measure, is_maximised: demand.min.is_some() }),
        );

        let decisions = (rule_set.decisions)(&scenario.settings);
        let mut combinations = vec![Vec::new()];
        for Decision(options) in &decisions {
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
            chosen
                .map(|(key, value)| {
                    Address::new(rule_set, key)
                        .expect("a system decides on its own keys")
                        .to(value.clone())
                })
                .collect()
        };
        let found = self.deciding().cells(
            &scenario.draft,
            combinations.len(),
            |cell| settings(&combinations[cell]),
            |_, results| goals.iter().map(|goal| results.measure(goal.measure)).collect::<Vec<_>>(),
        )?;

        let mut search = Search { scenario, demands, goals, builds: Vec::new(), traps: Vec::new() };
        for (picks, figures) in combinations
            .into_iter()
            .zip(found)
            .filter_map(|(picks, found)| Some((picks, found.ok()?)))
        {
            let taken = decisions
                .iter()
                .zip(&picks)
                .filter(|pick| *pick.1 > 0)
                .map(|(decision, &option)| decision.0[option].label.as_str());
            let label = Some(taken.collect::<Vec<_>>().join(" + "))
                .filter(|label| !label.is_empty())
                .unwrap_or("Plain casting".into());
            let mut changes = settings(&picks);
            changes.retain(|change| {
                search.scenario.value(&change.address).as_ref() != Some(&change.value)
            });
            search.builds.push(Build {
                label,
                settings: changes,
                picks,
                figures,
                meets_demands: false,
                on_frontier: false,
            });
        }
        search.judge();
        if search.builds.iter().any(Search::can_succeed) {
            search.traps = search.find_traps(&decisions);
        }
        Ok(search)
    }
}

impl Search {
    pub(crate) fn figure(&self, build: &Build, measure: Measure) -> Estimate {
        self.goals
            .iter()
            .position(|goal| goal.measure == measure)
            .map(|at| build.figures[at])
            .unwrap_or_default()
    }

    /// A build that never succeeds is cheap only because it does nothing.
    pub(crate) fn can_succeed(build: &Build) -> bool {
        build.figures[1].value() > Some(0.0)
    }

    pub(crate) fn best(&self) -> Option<&Build> {
        self.builds.first().filter(|build| build.meets_demands)
    }

    /// How a build stands against another on each goal: `Less` is better.
    fn standing<'a>(
        &'a self,
        build: &'a Build,
        other: &'a Build,
    ) -> impl Iterator<Item = Ordering> + 'a {
        self.goals.iter().zip(build.figures.iter().zip(&other.figures)).map(
            |(goal, (mine, theirs))| match mine.minus(theirs) {
                Some(difference) if goal.is_maximised => {
                    0.0.partial_cmp(&difference.amount).unwrap_or(Ordering::Equal)
                }
                Some(difference) => difference.amount.partial_cmp(&0.0).unwrap_or(Ordering::Equal),
                None => mine.value().is_none().cmp(&theirs.value().is_none()),
            },
        )
    }

    fn is_as_good(&self, build: &Build, other: &Build) -> bool {
        !Self::can_succeed(other)
            || Self::can_succeed(build) && self.standing(build, other).all(Ordering::is_le)
    }

    fn judge(&mut self) {
        let mut builds = std::mem::take(&mut self.builds);
        for build in &mut builds {
            let meets = |demand: &Demand| {
                self.figure(build, demand.measure)
                    .value()
                    .is_some_and(|value| demand.allows(value, value))
            };
            build.meets_demands = Self::can_succeed(build) && self.demands.iter().all(meets);
        }
        // Single precision makes ties of figures that differ only by rounding; the simpler build wins those.
        let rank = |build: &Build| {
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
            let is_beaten = |(place, other): (usize, &Build)| {
                self.is_as_good(other, build) && (place < at || !self.is_as_good(build, other))
            };
            builds[at].on_frontier =
                Self::can_succeed(build) && !builds.iter().enumerate().any(is_beaten);
        }
        self.builds = builds;
    }

    /// Options, and pairs of them, that are never better than leaving them out, whatever else is chosen.
    fn find_traps(&self, decisions: &[Decision]) -> Vec<(String, &'static str)> {
        let by_picks: HashMap<&[usize], &Build> =
            self.builds.iter().map(|build| (build.picks.as_slice(), build)).collect();
        let is_trap = |taken: &[(usize, usize)]| {
            let mut with = self
                .builds
                .iter()
                .filter(|build| {
                    taken.iter().all(|&(decision, option)| build.picks[decision] == option)
                })
                .peekable();
            let is_no_better = |build: &Build| {
                let mut without = build.picks.clone();
                taken.iter().for_each(|&(decision, _)| without[decision] = 0);
                by_picks
                    .get(without.as_slice())
                    .is_some_and(|without| self.is_as_good(without, build))
            };
            with.peek().is_some() && with.all(is_no_better)
        };
        let options = decisions
            .iter()
            .enumerate()
            .flat_map(|(decision, all)| (1..all.0.len()).map(move |option| (decision, option)));
        let options: Vec<_> = options.map(|option| (option, is_trap(&[option]))).collect();
        let label = |(decision, option): (usize, usize)| &decisions[decision].0[option].label;
        let is_yes_or_no = |(decision, _): (usize, usize)| decisions[decision].0.len() == 2;

        let mut traps: Vec<_> = options
            .iter()
            .filter(|option| option.1)
            .map(|option| (label(option.0).clone(), "leaving it out"))
            .collect();
        for (at, &(first, first_is_trap)) in options.iter().enumerate() {
            for &(second, second_is_trap) in
                options[at + 1..].iter().filter(|second| second.0.0 != first.0)
            {
                let is_news = !(first_is_trap || second_is_trap)
                    || is_yes_or_no(first) && is_yes_or_no(second);
                if is_news && is_trap(&[first, second]) {
                    traps.push((format!("{} with {}", label(first), label(second)), "neither"));
                }
            }
        }
        traps
    }

    pub(crate) fn frame(&self) -> DataFrame {
        let columns = Columns::of(&self.builds)
            .text("choices", |build| &build.label)
            .text("settings", |build| {
                build.settings.iter().map(Setting::to_string).collect::<Vec<_>>().join(" ")
            })
            .flag("meets_demands", |build| build.meets_demands)
            .flag("on_frontier", |build| build.on_frontier);
        let is_first = |&(at, goal): &(usize, &Goal)| {
            self.goals[..at].iter().all(|earlier| earlier.measure != goal.measure)
        };
        let goals = self.goals.iter().enumerate().filter(is_first);
        goals
            .fold(columns, |columns, (at, goal)| {
                columns.estimate(&goal.measure.to_string(), |build| Some(build.figures[at]))
            })
            .frame()
    }
}
