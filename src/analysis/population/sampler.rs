//! Samples a population. Each trial draws its member, and then each member plays the trials that drew it.

use super::noting_the_member;
use crate::analysis::Options;
use crate::analysis::sampling::TrialSource;
use crate::dice::SeededDice;
use crate::engine::sampler::{Forecast, Path, Sampler};
use crate::engine::{Ledger, Outcome, Sheet, Tally, Watcher};
use crate::error::Error;
use crate::scenario::Population;
use rayon::prelude::*;
use std::ops::Range;

pub(super) struct PopulationSampler<'a> {
    pub(super) population: &'a Population,
    pub(super) sheet: &'a Sheet,
    pub(super) options: Options,
    pub(super) seed: u64,
    pub(super) keeps_endings: bool,
}

impl PopulationSampler<'_> {
    fn play_a_member(
        &self,
        member: usize,
        trials: u64,
        seed: u64,
        watcher: Watcher,
    ) -> Result<Tally, Error> {
        let Some(ritual) = self.population.members[member].ritual() else {
            let (mut tally, id) =
                (Tally::new(self.keeps_endings), self.sheet.outcome_id(Outcome::NOT_ALLOWED));
            tally.add(id.expect("a population lists this outcome"), &Ledger::default(), trials);
            return watcher(trials).map(|()| tally);
        };
        let (Options { path, kernel, .. }, forecast) =
            (self.options, Forecast::new(ritual, trials));
        let states = if path == Path::Direct { None } else { forecast.explore()? };
        let mut sampler = Sampler::new(&forecast, states.as_deref(), path, kernel, seed);
        sampler.keeps_endings = self.keeps_endings;
        Ok(sampler.play(0..trials, watcher)?.for_the_sheet(self.sheet, &ritual.sheet))
    }
}

impl TrialSource for PopulationSampler<'_> {
    fn block(&self) -> u64 {
        Population::BLOCK
    }

    fn play(&self, trials: Range<u64>, watcher: Watcher) -> Result<Tally, Error> {
        let seed = SeededDice::seed_for(self.seed, trials.start);
        let counts = self.population.count_trials(self.seed, trials, || watcher(0))?;
        let play = |(member, trials): (usize, u64)| {
            self.play_a_member(member, trials, SeededDice::seed_for(seed, member as u64), watcher)
                .map_err(|error| noting_the_member(error, self.population, member))
        };
        let drawn = counts.into_par_iter().enumerate().filter(|&(_, trials)| trials > 0);
        drawn
            .map(play)
            .try_reduce(|| Tally::new(self.keeps_endings), |one, other| Ok(one.merged(other)))
    }
}
