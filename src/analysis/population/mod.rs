//! Works out a population's figures, which are those of its members mixed by their shares.

mod persistence;
mod sampler;
mod spread;

pub(super) use persistence::MixedPersistence;
pub(crate) use spread::{Spread, Unable};

use super::analyst::Job;
use super::{Analyst, Method, Results};
use crate::campaign::ByStep;
use crate::dice::SeededDice;
use crate::engine::sampler::Path;
use crate::engine::{Histograms, Ledger, Metric, Outcome, Ritual, Sheet, WorkLimit};
use crate::error::Error;
use crate::scenario::{Member, Population};
use crate::words::quoted;
use rayon::prelude::*;
use sampler::PopulationSampler;
use std::sync::Arc;

/// Members are mixed in groups of this many, so that threads cannot change the order of a sum.
const GROUP: usize = 16;

/// These are the exact figures of some members, mixed.
struct Solved {
    histograms: Histograms,
    by_step: Option<ByStep>,
    successes: Vec<f64>,
}

impl Solved {
    fn of_nobody() -> Self {
        Self {
            histograms: Histograms::default(),
            by_step: Some(ByStep::default()),
            successes: Vec::new(),
        }
    }

    fn mix_in(&mut self, other: Self, share: f64, sheet: &Sheet) {
        self.histograms.mix_in(&other.histograms, share, sheet);
        self.by_step
            .take_if(|mine| other.by_step.as_ref().map(|it| mine.mix_in(it, share)).is_none());
        self.successes.extend(other.successes);
    }
}

/// Names the member that met an error.
fn noting_the_member(error: Error, population: &Population, member: usize) -> Error {
    match error.diagnostics()[0].kind {
        crate::DiagnosticKind::Cancelled => error,
        _ => error
            .noting(format_args!("The member is the one with {}.", population.grid.label(member))),
    }
}

impl Analyst<'_> {
    pub(super) fn of_a_population(
        &self,
        job: &Job,
        population: &Arc<Population>,
    ) -> Result<Results, Error> {
        let (method, sheet) = (self.options.method, &job.ritual.sheet);
        let for_solving = match method {
            Method::Sampled => 0.0,
            Method::Both => 0.5,
            Method::Exact | Method::ExactOrSampled => 1.0,
        };
        let solved = if method == Method::Sampled {
            None
        } else {
            self.solve_members(job, population, for_solving)?
        };
        let mut results = match solved {
            Some(Solved { histograms, by_step, successes }) => Results {
                by_step,
                member_successes: successes,
                ..self.results(job, Some(histograms), Some(population))
            },
            None => self.results(job, None, Some(population)),
        };
        if results.solver_gave_up && self.in_depth {
            self.progress.note(&format!(
                "some member of {} has too many states for the solver's budget, so all are only sampled; --exact tries for longer",
                quoted(job.name)
            ));
        }
        if self.is_sampled(results.exact.as_ref()) {
            let sampler = PopulationSampler {
                population,
                sheet,
                options: self.options,
                seed: job.seed,
                keeps_endings: self.keeps_endings(job),
            };
            let tally = self.sample(&sampler, job.trials, 1.0 - for_solving)?;
            results.sample = Some((tally.counts(sheet), self.options.path.max(Path::Particles)));
            results.most =
                (self.needs_bounds && results.exact.is_none()).then(|| most(population)).flatten();
        }
        Ok(results)
    }

    /// Gives `None` if some member is too much work. That is `share` of the whole job.
    fn solve_members(
        &self,
        job: &Job,
        population: &Population,
        share: f64,
    ) -> Result<Option<Solved>, Error> {
        let (sheet, members) = (&job.ritual.sheet, &population.members);
        let wanted = self.wanted(sheet);
        let solve_a_group = |first: usize| -> Result<Solved, Option<Error>> {
            let mut group = Solved::of_nobody();
            for (at, member) in members.iter().enumerate().skip(first).take(GROUP) {
                self.goes_on().map_err(Some)?;
                let solved = self.solve_a_member(job.name, member.ritual(), &wanted);
                let solved = solved.map_err(|it| Some(noting_the_member(it, population, at)))?;
                group.mix_in(solved.ok_or(None)?, member.share, sheet);
                self.progress.advance(share / members.len() as f64);
            }
            Ok(group)
        };
        // Groups are solved in waves, so that few wait to be mixed. The first failure in order counts.
        let firsts = Vec::from_iter((0..members.len()).step_by(GROUP));
        let mut all = Solved::of_nobody();
        for wave in firsts.chunks(8 * rayon::current_num_threads()) {
            let mut groups = Vec::from_iter(wave.iter().map(|&first| (first, None::<Solved>)));
            let failure =
                groups.par_iter_mut().with_max_len(1).find_map_first(|(first, solved)| {
                    solve_a_group(*first).map(|group| *solved = Some(group)).err()
                });
            if let Some(failure) = failure {
                return failure.map_or(Ok(None), Err);
            }
            groups
                .into_iter()
                .flat_map(|(_, group)| group)
                .for_each(|it| all.mix_in(it, 1.0, sheet));
        }
        Ok(Some(all))
    }

    fn solve_a_member(
        &self,
        name: &str,
        ritual: Option<&Ritual>,
        wanted: &[&Metric],
    ) -> Result<Option<Solved>, Error> {
        let Some(ritual) = ritual else {
            let histograms = Histograms::of_nothing(Outcome::NOT_ALLOWED, wanted);
            return Ok(Some(Solved { histograms, successes: vec![0.0], ..Solved::of_nobody() }));
        };
        let states = ritual.explore_parts(WorkLimit::QUICK)?;
        let exact =
            Analyst::new(self.options, &()).solve(name, ritual, states.as_deref(), wanted)?;
        Ok(exact.map(|histograms| {
            let won = histograms.outcomes.iter().filter(|(outcome, _)| outcome.is_success());
            let won = won.fold(0.0, |sum, (_, chance)| sum + chance);
            Solved {
                successes: vec![won / histograms.outcomes.values().sum::<f64>()],
                by_step: states
                    .filter(|_| ritual.sheet.is_a_campaign())
                    .and_then(|it| ByStep::solve(&it)),
                histograms,
            }
        }))
    }
}

/// Gives the most that any member's trial can add to each total.
fn most(population: &Population) -> Option<Ledger> {
    let each = population.members.par_iter().filter_map(Member::ritual);
    each.map(|ritual| ritual.most(&ritual.explore_parts(WorkLimit::QUICK).ok()??))
        .try_reduce(Ledger::default, |one, other| {
            Some(Ledger(std::array::from_fn(|at| one.0[at].max(other.0[at]))))
        })
}

/// Samples a population's figures by step. Each trial draws its member, and plays the rules.
pub(super) fn play_by_step(
    population: &Population,
    like: &Ritual,
    seed: u64,
    most_trials: u64,
) -> Result<ByStep, Error> {
    let trials = ByStep::trials_for(like, most_trials).max(1);
    let counts = population.count_trials(seed, 0..trials, || Ok(()))?;
    let mut all = ByStep { trials: Some(trials), ..ByStep::default() };
    for (at, (member, count)) in (1..).zip(population.members.iter().zip(counts)) {
        if let Some(ritual) = member.ritual().filter(|_| count > 0) {
            let played = ByStep::play(ritual, SeededDice::seed_for(seed, at), count)?;
            all.mix_in(&played, count as f64 / played.trials.unwrap_or(count) as f64);
        }
    }
    Ok(all)
}
