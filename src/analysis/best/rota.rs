//! Chooses who casts each step of a party's campaign.
//!
//! Few rotas are all tried. Otherwise a local search hands a step to another member, or swaps the
//! casters of two steps, for as long as that gains and its budget lasts.

use super::{Combination, Search, figures};
use crate::analysis::solved_parts::SolvedParts;
use crate::analysis::steps::StepFigures;
use crate::analysis::{Analyst, Method, Options, search};
use crate::error::Error;
use crate::scenario::{Draft, Measure, Scenario};
use crate::words::{list, person};
use rayon::prelude::*;
use std::collections::HashSet;

/// All rotas are tried up to this many, if the members' own campaigns have few enough steps in all.
const MOST_FOR_ALL: f64 = 5000.0;
const MOST_STEPS_SOLVED: f64 = 12_000.0;
/// A local search tries up to this many rotas of independent members.
const MOST_IN_A_SEARCH: usize = 800;
/// A rota whose members bear on each other takes about this many times as long.
const WORK_IF_DEPENDENT: usize = 6;
/// Rotas that cannot be solved are ranked by samples of this size, and the best few are then played in full.
const TRIALS_TO_RANK: u64 = 10_000;
const FINALISTS: usize = 3;

pub(crate) struct Rota {
    /// These are the steps of the winner, or with none of the nearest to it.
    pub(crate) steps: Vec<StepFigures>,
    /// This member does best when given every step that they may cast, which makes this build.
    pub(crate) strongest: (String, Combination),
    /// This says whether the rules keep some of the open steps from the strongest.
    pub(crate) strongest_is_helped: bool,
    pub(crate) is_proven: bool,
    pub(crate) tried: usize,
}

/// Counts the rotas that may be tried.
pub(super) fn most_tries(scenario: &Scenario) -> usize {
    let (members, open) = (scenario.campaign.party.len(), scenario.open_steps().len() as i32);
    let (rotas, subsets) = ((members as f64).powi(open), members as f64 * 2f64.powi(open));
    let shares_parts = scenario.population.is_none() && !scenario.campaign.may_couple_members();
    if shares_parts
        && rotas <= MOST_FOR_ALL
        && subsets * scenario.ritual.sheet.checkpoints.len() as f64 <= MOST_STEPS_SOLVED
    {
        return rotas as usize;
    }
    let work = if shares_parts { 1 } else { WORK_IF_DEPENDENT.max(scenario.members()) };
    (MOST_IN_A_SEARCH / work).max(4 * members).min(rotas as usize)
}

/// A rota is written as its picks: for each open step, the place of its caster in the party.
struct RotaSearch<'a> {
    analyst: Analyst<'a>,
    search: &'a Search,
    open: Vec<usize>,
    /// Each open step has here the members whom the rules allow to cast it.
    able: Vec<Vec<usize>>,
    tried: HashSet<Vec<usize>>,
    found: Vec<Combination>,
    most: usize,
}

impl RotaSearch<'_> {
    fn draft(&self, picks: &[usize]) -> Draft {
        let settings =
            self.open.iter().zip(picks).map(|(&step, &it)| self.search.scenario.casting(step, it));
        self.search.scenario.draft.with(&Vec::from_iter(settings))
    }

    fn play(&self, analyst: Analyst, picks: &[usize]) -> Result<Option<Combination>, Error> {
        let Search { scenario, goals, .. } = self.search;
        let found = analyst.cell(&self.draft(picks), |_, results| figures(goals, results))?;
        let (party, each) =
            (&scenario.campaign.party, || self.open.iter().copied().zip(picks.iter().copied()));
        let share = |member: usize| {
            let steps = list(each().filter(|it| it.1 == member).map(|it| it.0), "and");
            (!steps.is_empty()).then(|| format!("{} {steps}", person(&party[member])))
        };
        Ok(found.ok().map(|(figures, can_succeed)| {
            let build = Combination {
                picks: picks.into(),
                label: Vec::from_iter((0..party.len()).filter_map(share)).join("; "),
                taken: each()
                    .map(|(step, it)| format!("{} casts step {step}", person(&party[it])))
                    .collect(),
                settings: each().map(|(step, member)| scenario.casting(step, member)).collect(),
                figures,
                can_succeed,
                meets_demands: false,
                on_frontier: false,
            };
            Combination { meets_demands: self.search.meets_the_demands(&build), ..build }
        }))
    }

    /// Plays those of some rotas that are new, as far as the budget goes.
    fn try_each(&mut self, rotas: impl Iterator<Item = Vec<usize>>) -> Result<(), Error> {
        let left = self.most.saturating_sub(self.tried.len());
        let new = Vec::from_iter(rotas.filter(|it| self.tried.insert(it.clone())).take(left));
        let played = new.par_iter().with_max_len(1).map(|picks| self.play(self.analyst, picks));
        let played = played.collect::<Result<Vec<_>, _>>()?;
        self.found.extend(played.into_iter().flatten());
        Ok(())
    }

    /// Gives a key by which the better rota sorts first. Of those that miss a demand, that is the nearest.
    fn rank(&self, build: &Combination) -> (bool, f32, (bool, Vec<f32>, usize)) {
        let miss = self.search.demands.iter().map(|demand| {
            let Some(value) = self.search.figure(build, &demand.measure).value() else {
                return 1.0;
            };
            let nearest = value.max(demand.min.unwrap_or(value)).min(demand.max.unwrap_or(value));
            (value - nearest).abs() / value.abs().max(nearest.abs()).max(f64::MIN_POSITIVE)
        });
        (!build.meets_demands, miss.sum::<f64>() as f32, self.search.rank(build))
    }

    fn best_of<'b>(
        &self,
        builds: impl Iterator<Item = &'b Combination>,
    ) -> Option<&'b Combination> {
        builds.reduce(|best, other| if self.rank(other) < self.rank(best) { other } else { best })
    }

    fn best(&self) -> Vec<usize> {
        self.best_of(self.found.iter()).map(|best| best.picks.clone()).unwrap_or_default()
    }

    /// Gives each step to the member who is wanted for it, or else to the first who may cast it.
    fn as_far_as_allowed(&self, wanted: impl Fn(usize) -> usize) -> Vec<usize> {
        let each = self.able.iter().enumerate();
        each.map(|(at, able)| if able.contains(&wanted(at)) { wanted(at) } else { able[0] })
            .collect()
    }

    fn climb(&mut self) -> Result<(), Error> {
        let (members, steps) = (self.search.scenario.campaign.party.len(), self.open.len());
        let in_turn = (0..members).map(|first| self.as_far_as_allowed(|at| (first + at) % members));
        self.try_each(Vec::from_iter(in_turn).into_iter())?;
        let mut swaps = false;
        while self.tried.len() < self.most {
            let before = self.best();
            for at in 0..steps {
                let from = self.best();
                let changed = |changes: &[(usize, usize)]| {
                    let mut picks = from.clone();
                    changes.iter().for_each(|&(at, member)| picks[at] = member);
                    changes
                        .iter()
                        .all(|(at, member)| self.able[*at].contains(member))
                        .then_some(picks)
                };
                let near = match swaps {
                    false => {
                        Vec::from_iter((0..members).filter_map(|member| changed(&[(at, member)])))
                    }
                    true => (at..steps)
                        .filter_map(|other| changed(&[(at, from[other]), (other, from[at])]))
                        .collect(),
                };
                self.try_each(near.into_iter())?;
            }
            let has_gained = self.best() != before;
            if swaps && !has_gained {
                break;
            }
            swaps = !has_gained;
        }
        Ok(())
    }
}

impl Analyst<'_> {
    /// Fills in the builds of a search whose scenario has open steps.
    pub(super) fn best_rota(&self, search: Search) -> Result<Search, Error> {
        let (scenario, solved_parts) = (&search.scenario, SolvedParts::default());
        let (members, open) = (scenario.campaign.party.len(), scenario.open_steps());
        let able = Vec::from_par_iter(open.par_iter().map(|&step| {
            let may_cast = |&it: &usize| {
                scenario.draft.with([&scenario.casting(step, it)]).cell_for_figures().is_ok()
            };
            Vec::from_iter((0..members).filter(may_cast))
        }));
        let measures = Vec::from_iter(search.measures().into_iter().cloned());
        let in_full = self.deciding().only_these(&measures).sharing_parts(&solved_parts);
        let (tried, found, most) = (HashSet::new(), Vec::new(), most_tries(scenario));
        let mut rotas =
            RotaSearch { analyst: in_full, search: &search, open, able, tried, found, most };

        // Where even this rota is too large to solve, finding that out for each would take most of the time.
        let in_turn = rotas.draft(&rotas.as_far_as_allowed(|at| at % members));
        let small = |method| Options {
            precision: None,
            ..self.options.method(method).trials(TRIALS_TO_RANK)
        };
        let probe = Analyst { options: small(in_full.options.method), progress: &(), ..in_full };
        let is_sampled = probe.cell(&in_turn, |_, it| it.solved().is_none())?.unwrap_or(false);
        if is_sampled {
            rotas.analyst = Analyst::new(small(Method::Sampled), self.progress);
        }
        let alone = Vec::from_iter((0..members).map(|member| rotas.as_far_as_allowed(|_| member)));
        rotas.try_each(alone.iter().cloned())?;
        let sizes = Vec::from_iter(rotas.able.iter().map(Vec::len));
        let tries_all = sizes.iter().map(|&size| size as f64).product::<f64>() <= most as f64;
        if tries_all {
            let picks = |places: Vec<usize>| {
                Ok(places.iter().zip(&rotas.able).map(|(&at, able)| able[at]).collect())
            };
            rotas.try_each(search::every(&sizes, picks)?.into_iter())?;
        } else {
            rotas.climb()?;
        }
        let tried = rotas.tried.len();
        self.progress.advance(most.saturating_sub(tried) as f64);

        let strongest = rotas.best_of(rotas.found.iter().filter(|it| alone.contains(&it.picks)));
        let strongest =
            strongest.ok_or_else(|| Error::new("the rules allow no rota"))?.picks.clone();
        if is_sampled {
            // Fresh trials keep the luck that won the ranking out of the figures.
            let mut finalists = std::mem::take(&mut rotas.found);
            finalists.sort_by(|a, b| {
                rotas.rank(a).partial_cmp(&rotas.rank(b)).unwrap_or(std::cmp::Ordering::Equal)
            });
            let seed = self.options.seed.unwrap_or(scenario.seed).wrapping_add(1);
            rotas.analyst = Analyst { options: in_full.options.seed(seed), ..in_full };
            (rotas.tried, rotas.most) = (HashSet::new(), FINALISTS + 1);
            self.progress.expect(rotas.most);
            rotas.try_each(
                finalists.into_iter().take(FINALISTS).map(|it| it.picks).chain([strongest.clone()]),
            )?;
        }
        let winner = rotas.draft(&rotas.best()).scenario()?;
        let steps = Analyst::new(self.aside().options, &())
            .only(&Measure::Success)
            .analyze(&winner)?
            .steps(&winner)?;
        let member = alone.iter().position(|it| *it == strongest).unwrap_or_default();
        let rota = rotas.found.iter().find(|it| it.picks == strongest).map(|build| Rota {
            steps,
            strongest: (person(&scenario.campaign.party[member]), build.clone()),
            strongest_is_helped: strongest.iter().any(|&caster| caster != member),
            is_proven: tries_all
                && rotas.found.iter().flat_map(|it| &it.figures).all(|it| it.was_solved),
            tried,
        });
        let builds = rotas.found;
        let mut search = Search { builds, rota, ..search };
        search.judge();
        Ok(search)
    }
}
