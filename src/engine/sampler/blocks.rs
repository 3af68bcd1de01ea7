//! Choosing a path for a sample, and sharing its blocks of trials among threads.
//!
//! A block's random streams derive from the seed and the block's number, and all counts are whole
//! numbers, so neither threads nor processors can change a result.

use super::draws::Draws;
use super::packing::Packed;
use super::particles::Particles;
use super::segment_graph::Route;
use super::{Forecast, Kernel, Path};
use crate::dice::SeededDice;
use crate::engine::direct::Rolling;
use crate::engine::progress::{Pace, Watcher};
use crate::engine::{Ritual, StateGraph, Tally};
use crate::error::Error;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

enum Tables {
    Route(Box<Route>),
    None(Rolling),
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
            route.map_or(Tables::None(fastest.rolling()), |route| Tables::Route(route.into()));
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
