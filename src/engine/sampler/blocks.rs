//! Choosing a path for a sample, and sharing its blocks of trials among threads.
//!
//! A block's random streams derive from the seed and the block's number, and all counts are whole
//! numbers, so neither threads nor processors can change a result.

use super::draws::Draws;
use super::packing::Packed;
use super::particles::Particles;
use super::segment_graph::SegmentGraph;
use super::{Forecast, Kernel, Path, walk};
use crate::dice::SeededDice;
use crate::engine::direct::DirectRolls;
use crate::engine::progress::{ProgressMeter, Watcher};
use crate::engine::{Graphs, Ritual, StateGraph, Tally};
use crate::error::Error;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

enum SamplingMethod {
    Segments(Box<SegmentGraph>),
    Parts(Vec<Arc<StateGraph>>),
    Direct(DirectRolls),
}

pub(crate) struct Sampler<'a> {
    ritual: &'a Ritual,
    method: SamplingMethod,
    kernel: Kernel,
    seed: u64,
    /// A block has this many trials.
    pub(crate) block: u64,
    /// If this is set, the joint table of endings is kept beside the histograms.
    pub(crate) keeps_endings: bool,
}

impl<'a> Sampler<'a> {
    /// Takes the `fastest` path if the ritual fits it and the sample repays it, and otherwise the
    /// next.
    pub(crate) fn new(
        forecast: &Forecast<'a>,
        graphs: Option<&Graphs>,
        fastest: Path,
        kernel: Kernel,
        seed: u64,
    ) -> Self {
        let ritual = forecast.ritual;
        let graphs = graphs
            .filter(|all| fastest < Path::Direct && all.iter().all(|graph| forecast.repays(graph)));
        let method = match graphs {
            Some([graph]) => {
                SegmentGraph::new(graph, &ritual.played_plan, fastest == Path::Cohorts)
                    .map(|graph| SamplingMethod::Segments(graph.into()))
            }
            Some(parts) if !parts.iter().any(|graph| graph.is_truncated()) => {
                Some(SamplingMethod::Parts(parts.to_vec()))
            }
            _ => None,
        };
        let method = method.unwrap_or(SamplingMethod::Direct(fastest.rolls()));
        let block = match &method {
            SamplingMethod::Segments(graph) => graph.block(forecast.trials),
            _ => forecast.block(),
        };
        Self { ritual, method, kernel, seed, block, keeps_endings: false }
    }

    pub(crate) fn path(&self) -> Path {
        match &self.method {
            SamplingMethod::Segments(graph) if graph.is_one_segment => Path::Cohorts,
            SamplingMethod::Segments(_) | SamplingMethod::Parts(_) => Path::Particles,
            SamplingMethod::Direct(_) => Path::Direct,
        }
    }

    /// Plays the trials with these numbers, which start at a block's edge, unless the watcher stops
    /// it.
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
            self.play_blocks(blocks, &mut ProgressMeter::new(watcher))
        };
        (0..workers)
            .into_par_iter()
            .map(work)
            .try_reduce(|| Tally::new(self.keeps_endings), |one, other| Ok(one.merged(other)))
    }

    fn play_blocks(
        &self,
        mut blocks: impl Iterator<Item = (u64, u32)>,
        meter: &mut ProgressMeter,
    ) -> Result<Tally, Error> {
        let mut tally = Tally::new(self.keeps_endings);
        let drawing = |(block, trials)| (Draws::new(self.kernel, self.seed, block), trials);
        match &self.method {
            SamplingMethod::Segments(graph) if graph.packing.bits <= u32::BITS => {
                Particles::<u32>::new(graph).play(blocks.map(drawing), &mut tally, meter)
            }
            SamplingMethod::Segments(graph) if graph.packing.bits <= u64::BITS => {
                Particles::<u64>::new(graph).play(blocks.map(drawing), &mut tally, meter)
            }
            SamplingMethod::Segments(graph) => {
                Particles::<Packed>::new(graph).play(blocks.map(drawing), &mut tally, meter)
            }
            SamplingMethod::Parts(graphs) => {
                let blocks =
                    blocks.map(|(block, trials)| (SeededDice::new(self.seed, block), trials));
                walk::play_parts(graphs, &self.ritual.sheet, blocks, &mut tally, meter)
            }
            SamplingMethod::Direct(rolls) => blocks.try_for_each(|(block, trials)| {
                let dice = SeededDice::new(self.seed, block);
                self.ritual.rules.play(self.ritual, dice, *rolls, trials, &mut tally, meter)
            }),
        }?;
        meter.report()?;
        Ok(tally)
    }
}
