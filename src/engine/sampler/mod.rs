//! Seeded trials, in parallel.
//!
//! Trials are cut into blocks of a fixed size. A block's streams derive from the seed and the
//! block's number, and counts are integers, so threads and processors cannot change a result.
//! On every path each trial gets a draw of its own for each of its steps.

mod cohorts;
pub(super) mod direct;
mod draws;
mod kernel;
mod moves;
pub(super) mod pace;
pub(crate) mod persistent;
mod rows;
mod tally;
mod walkers;

pub use kernel::Kernel;
pub(crate) use tally::{Counts, Ending, MOST_ENDINGS, Tally};

use super::{Ritual, States};
use crate::dice::Thrown;
use crate::error::Error;
use cohorts::Cohorts;
use draws::Draws;
use moves::Moves;
use pace::{Pace, Watcher};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use walkers::Walkers;

pub(crate) const BLOCK: u64 = 1 << 16;

/// A way of playing trials. All three play the same rules with the same odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Path {
    /// Trials in the same state, with the same totals, take their draws together. The fastest.
    Cohorts,
    /// Each trial walks the table of one try again and again, with its totals beside it.
    Walkers,
    /// The rules are played die by die, with no table.
    Direct,
}

enum Tables {
    Cohorts(Cohorts),
    Walkers(Box<Walkers>),
    None,
}

impl Kernel {
    /// Makes about so many draws on all threads, and plays nothing: the ceiling in the benchmarks.
    #[doc(hidden)]
    pub fn only_generate(self, draws: u64) -> u32 {
        const BATCHES: u64 = 4096;
        let block = |block| {
            let mut draws = Draws::new(self, 1, block);
            (0..BATCHES).fold(0, |bits, _| bits ^ draws.take(draws::BATCH)[0])
        };
        (0..draws / BATCHES / draws::BATCH as u64)
            .into_par_iter()
            .map(block)
            .reduce(|| 0, |a, b| a ^ b)
    }
}

pub(crate) struct Sampler<'a> {
    ritual: &'a Ritual,
    tables: Tables,
    kernel: Kernel,
    seed: u64,
    /// Whether the joint table of endings is kept beside the histograms.
    pub(crate) keeps_endings: bool,
}

impl<'a> Sampler<'a> {
    /// Takes the `fastest` path if the ritual fits it, and otherwise the next that it fits.
    pub(crate) fn new(
        ritual: &'a Ritual,
        states: Option<&States>,
        fastest: Path,
        kernel: Kernel,
        seed: u64,
    ) -> Self {
        let plan = &ritual.paced;
        let moves = states.filter(|_| fastest < Path::Direct).and_then(|s| Moves::new(s, plan));
        let tables = moves.map_or(Tables::None, |moves| {
            let cohorts = (fastest == Path::Cohorts).then(|| Cohorts::new(&moves)).flatten();
            cohorts.map_or_else(|| Tables::Walkers(Walkers::new(&moves).into()), Tables::Cohorts)
        });
        Self { ritual, tables, kernel, seed, keeps_endings: false }
    }

    pub(crate) fn path(&self) -> Path {
        match self.tables {
            Tables::Cohorts(_) => Path::Cohorts,
            Tables::Walkers(_) => Path::Walkers,
            Tables::None => Path::Direct,
        }
    }

    /// Plays the trials with these numbers, which start at a block's edge, unless the watcher stops it.
    pub(crate) fn play(&self, trials: Range<u64>, watcher: Watcher) -> Result<Tally, Error> {
        let end = trials.end.div_ceil(BLOCK);
        let next = AtomicU64::new(trials.start / BLOCK);
        let workers = (end - trials.start / BLOCK).min(rayon::current_num_threads() as u64);
        let work = |_| {
            // Taking blocks in runs keeps the threads off each other's cache lines.
            let run = ((end - trials.start / BLOCK) / (workers * 64)).clamp(1, 64);
            let runs = std::iter::repeat_with(|| next.fetch_add(run, Relaxed));
            let blocks = runs
                .take_while(|&first| first < end)
                .flat_map(|first| first..(first + run).min(end));
            let blocks =
                blocks.map(|block| (block, (trials.end - block * BLOCK).min(BLOCK) as u32));
            self.play_blocks(blocks, &mut Pace::new(watcher))
        };
        (0..workers)
            .into_par_iter()
            .map(work)
            .try_reduce(|| Tally::new(self.keeps_endings), |one, other| Ok(one.merged(other)))
    }

    fn play_blocks(
        &self,
        mut blocks: impl Iterator<Item = (u64, u32)>,
        pace: &mut Pace,
    ) -> Result<Tally, Error> {
        let mut tally = Tally::new(self.keeps_endings);
        let draws = |block| Draws::new(self.kernel, self.seed, block);
        match &self.tables {
            Tables::Cohorts(cohorts) => {
                cohorts.play(blocks.map(|(block, trials)| (draws(block), trials)), &mut tally, pace)
            }
            Tables::Walkers(walkers) => blocks.try_for_each(|(block, trials)| {
                walkers.play(draws(block), trials, &mut tally, pace)
            }),
            Tables::None => blocks.try_for_each(|(block, trials)| {
                let dice = Thrown::seeded(self.seed, block);
                self.ritual.machine.play(&self.ritual.paced, dice, trials, &mut tally, pace)
            }),
        }?;
        pace.report()?;
        Ok(tally)
    }
}
