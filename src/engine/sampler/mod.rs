//! Seeded trials, in parallel.
//!
//! Trials are cut into blocks of a size that each path fixes. A block's streams derive from the seed and the
//! block's number, and counts are integers, so threads and processors cannot change a result.
//! On every path each trial gets a draw of its own for each of its steps.

pub(super) mod direct;
mod draws;
mod endings;
mod forecast;
mod kernel;
mod leg;
mod moves;
pub(super) mod pace;
pub(crate) mod persistent;
mod route;
mod splits;
mod survey;
mod tally;
mod walkers;
mod wave;

pub(crate) use forecast::Forecast;
pub use kernel::Kernel;
pub(crate) use tally::{Counts, Ending, MOST_ENDINGS, Tally};

use super::{Ritual, StateGraph};
use crate::dice::SeededDice;
use crate::error::Error;
use direct::Rolling;
use draws::Draws;
use moves::Packed;
use pace::{Pace, Watcher};
use rayon::prelude::*;
use route::Route;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use walkers::Particles;

/// A way of playing trials. All three play the same rules with the same odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Path {
    /// Trials in the same state, with the same totals, take their draws together. The fastest.
    Cohorts,
    /// They do so for one try or one stretch between checkpoints at a time, with their totals kept beside them.
    Particles,
    /// The rules are played line by line, with no table; and if this path is asked for, die by die.
    Direct,
}

enum Tables {
    Route(Box<Route>),
    None(Rolling),
}

impl Kernel {
    /// Makes about so many draws on all threads, and plays nothing: the ceiling in the benchmarks.
    #[doc(hidden)]
    pub fn only_generate(self, draws: u64) -> u32 {
        const BATCHES: u64 = 1024;
        let block = |block| {
            let mut draws = Draws::new(self, 1, block);
            (0..BATCHES).fold(0, |bits, _| bits ^ u32::from(draws.batch()[0][0]))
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
    /// The trials of a block.
    pub(crate) block: u64,
    /// Whether the joint table of endings is kept beside the histograms.
    pub(crate) keeps_endings: bool,
}

impl<'a> Sampler<'a> {
    /// Takes the `fastest` path if the ritual fits it and the sample repays it, and otherwise the next.
    pub(crate) fn new(
        forecast: &Forecast<'a>,
        graph: Option<&StateGraph>,
        fastest: Path,
        kernel: Kernel,
        seed: u64,
    ) -> Self {
        let ritual = forecast.ritual;
        let graph = graph.filter(|graph| fastest < Path::Direct && forecast.repays(graph));
        let route = graph
            .and_then(|graph| Route::new(graph, &ritual.played_plan, fastest == Path::Cohorts));
        let block =
            route.as_ref().map_or_else(|| forecast.block(), |route| route.block(forecast.trials));
        let tables =
            route.map_or(Tables::None(Rolling::on(fastest)), |route| Tables::Route(route.into()));
        Self { ritual, tables, kernel, seed, block, keeps_endings: false }
    }

    pub(crate) fn path(&self) -> Path {
        match &self.tables {
            Tables::Route(route) if route.is_whole => Path::Cohorts,
            Tables::Route(_) => Path::Particles,
            Tables::None(_) => Path::Direct,
        }
    }

    /// Plays the trials with these numbers, which start at a block's edge, unless the watcher stops it.
    pub(crate) fn play(&self, trials: Range<u64>, watcher: Watcher) -> Result<Tally, Error> {
        let size = self.block;
        let end = trials.end.div_ceil(size);
        let next = AtomicU64::new(trials.start / size);
        let workers = (end - trials.start / size).min(rayon::current_num_threads() as u64);
        let work = |_| {
            // Taking blocks in runs keeps the threads off each other's cache lines.
            let run = ((end - trials.start / size) / (workers * 64)).clamp(1, 64);
            let runs = std::iter::repeat_with(|| next.fetch_add(run, Relaxed));
            let blocks = runs
                .take_while(|&first| first < end)
                .flat_map(|first| first..(first + run).min(end));
            let blocks = blocks.map(|block| (block, (trials.end - block * size).min(size) as u32));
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
        let drawing = |(block, trials)| (Draws::new(self.kernel, self.seed, block), trials);
        match &self.tables {
            Tables::Route(route) if route.packing.bits <= u32::BITS => {
                Particles::<u32>::new(route).play(blocks.map(drawing), &mut tally, pace)
            }
            Tables::Route(route) if route.packing.bits <= u64::BITS => {
                Particles::<u64>::new(route).play(blocks.map(drawing), &mut tally, pace)
            }
            Tables::Route(route) => {
                Particles::<Packed>::new(route).play(blocks.map(drawing), &mut tally, pace)
            }
            Tables::None(rolling) => blocks.try_for_each(|(block, trials)| {
                let (Ritual { machine, played_plan, .. }, dice) =
                    (self.ritual, SeededDice::new(self.seed, block));
                machine.play(played_plan, dice, *rolling, trials, &mut tally, pace)
            }),
        }?;
        pace.report()?;
        Ok(tally)
    }
}
