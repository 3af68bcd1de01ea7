//! Moving trials from segment to segment, as particles that carry their packed totals.
//!
//! Many particles with equal totals play a segment as one group. All others that start a segment in
//! the same state are pooled, since the rules never read a total. The pool plays the segment as
//! cohorts, and a random shuffle then gives each path that was played to exactly one particle.

use super::batch::{Batch, ParticleGroup};
use super::draws::Draws;
use super::endings::PackedEndings;
use super::packing::PackedWord;
use super::segment::{NextSegment, Segment, SegmentEnd};
use super::segment_graph::SegmentGraph;
use crate::engine::progress::ProgressMeter;
use crate::engine::{Tally, WeightMap};
use crate::error::Error;

/// These are the trials of one thread.
pub(super) struct Particles<'a, T> {
    graph: &'a SegmentGraph,
    /// Particles in `within` have not finished this try or reached the next checkpoint. Those in
    /// `beyond` wait for them, so that most who come to a segment play it together.
    within: Batch<T>,
    beyond: Batch<T>,
    endings: PackedEndings<T>,
    /// These two count the block's finished trials and tries, for reports of progress.
    ended: u64,
    tried: u64,
    // The rest is scratch space, kept to save allocations.
    cohort_sizes: Vec<u32>,
    ends: Vec<(&'a SegmentEnd, u32)>,
    equal_groups: WeightMap<T, u32>,
    pool: Vec<T>,
}

impl<'a, T: PackedWord> Particles<'a, T> {
    pub(super) fn new(graph: &'a SegmentGraph) -> Self {
        Self {
            graph,
            within: Batch::new(graph.segments.len()),
            beyond: Batch::new(graph.segments.len()),
            endings: PackedEndings::new(graph),
            ended: 0,
            tried: 0,
            cohort_sizes: vec![0; graph.segments.iter().map(Segment::len).max().unwrap_or(0)],
            ends: Vec::new(),
            equal_groups: WeightMap::default(),
            pool: Vec::new(),
        }
    }

    pub(super) fn play(
        mut self,
        blocks: impl Iterator<Item = (Draws, u32)>,
        tally: &mut Tally,
        meter: &mut ProgressMeter,
    ) -> Result<(), Error> {
        let mut batch = Batch::new(self.graph.segments.len());
        for (mut draws, trials) in blocks {
            if !self.graph.is_one_segment {
                batch.reserve(trials as usize);
                self.beyond.reserve(trials as usize);
            }
            batch.add_equal(0, T::of(self.graph.packing.initial), trials);
            self.play_a_block(&mut batch, trials.into(), &mut draws, meter)?;
            tally.steps += draws.taken;
            if self.endings.are_many() {
                self.endings.empty_into(tally, self.graph);
            }
        }
        self.endings.empty_into(tally, self.graph);
        Ok(())
    }

    fn play_a_block(
        &mut self,
        batch: &mut Batch<T>,
        trials: u64,
        draws: &mut Draws,
        meter: &mut ProgressMeter,
    ) -> Result<(), Error> {
        (self.ended, self.tried) = (0, 0);
        let (mut trials_told, mut steps_told) = (0, 0);
        while !batch.segments().is_empty() {
            for &segment in batch.segments() {
                self.advance(&self.graph.segments[segment as usize], batch.groups(segment), draws);
            }
            batch.clear();
            let is_through = self.within.segments().is_empty();
            std::mem::swap(batch, if is_through { &mut self.beyond } else { &mut self.within });

            // A block's trials may all last to its end, so their tries count too.
            let done = self.ended.max(self.tried / u64::from(self.graph.packing.tries()));
            meter.played(done - trials_told, 1 + draws.taken - steps_told)?;
            (trials_told, steps_told) = (done, draws.taken);
        }
        meter.played(trials - trials_told, trials)
    }

    fn advance<'w>(
        &mut self,
        segment: &'a Segment,
        groups: impl Iterator<Item = ParticleGroup<'w, T>>,
        draws: &mut Draws,
    ) {
        let mut equal_groups = std::mem::take(&mut self.equal_groups);
        for group in groups {
            match group {
                ParticleGroup::Equal(totals, trials) => *equal_groups.weight_of(&totals) += trials,
                ParticleGroup::Single(totals) => {
                    self.add_to_the_pool(segment, totals.iter().copied(), draws)
                }
            }
        }
        for (&totals, &mut trials) in equal_groups.each_mut() {
            if trials as usize >= segment.fewest_trials() {
                self.advance_equal(segment, totals, trials, draws);
            } else {
                self.add_to_the_pool(segment, std::iter::repeat_n(totals, trials as usize), draws);
            }
        }
        self.advance_the_pool(segment, draws);
        equal_groups.clear();
        self.equal_groups = equal_groups;
    }

    #[inline]
    fn add_to_the_pool(
        &mut self,
        segment: &'a Segment,
        singles: impl ExactSizeIterator<Item = T>,
        draws: &mut Draws,
    ) {
        if self.pool.len() + singles.len() > segment.pool_size() {
            self.advance_the_pool(segment, draws);
        }
        self.pool.extend(singles);
    }

    /// Gives each end that the trials come to, and how many do, in the memory of [`Self::ends`].
    fn play_a_segment(
        &mut self,
        segment: &'a Segment,
        trials: u32,
        draws: &mut Draws,
    ) -> Vec<(&'a SegmentEnd, u32)> {
        let mut ends = std::mem::take(&mut self.ends);
        ends.clear();
        segment.play(trials, &self.graph.tables, draws, &mut self.cohort_sizes, &mut ends);
        ends
    }

    fn advance_equal(&mut self, segment: &'a Segment, before: T, trials: u32, draws: &mut Draws) {
        let ends = self.play_a_segment(segment, trials, draws);
        for &(end, trials) in &ends {
            let totals = before + T::of(end.gain);
            self.tried += u64::from(end.outcome.map_or(0, |_| trials));
            match end.onward.filter(|_| !self.graph.packing.is_over(totals)) {
                Some(onward) => self.batch(onward).add_equal(onward.segment, totals, trials),
                None => self.finish(end, &[before], trials),
            }
        }
        self.ends = ends;
    }

    fn advance_the_pool(&mut self, segment: &'a Segment, draws: &mut Draws) {
        if self.pool.is_empty() {
            return;
        }
        let mut pool = std::mem::take(&mut self.pool);
        let mut ends = self.play_a_segment(segment, pool.len() as u32, draws);
        // The commonest end goes first, because its particles need no draws in the shuffle.
        let commonest = (0..ends.len()).max_by_key(|&end| ends[end].1).unwrap_or_default();
        ends.swap(0, commonest);
        draws.shuffle(&mut pool, ends[0].1 as usize);
        let mut rest = pool.as_mut_slice();
        for &(end, trials) in &ends {
            self.tried += u64::from(end.outcome.map_or(0, |_| trials));
            self.arrive(end, rest.split_off_mut(..trials as usize).unwrap_or_default());
        }
        pool.clear();
        (self.pool, self.ends) = (pool, ends);
    }

    /// Moves on some single particles, which began a segment with these totals and came to this
    /// end.
    #[inline]
    fn arrive(&mut self, end: &SegmentEnd, mut trials: &mut [T]) {
        let Some(onward) = end.onward else { return self.finish(end, trials, 1) };
        let (packing, gain) = (&self.graph.packing, T::of(end.gain));
        let any = || trials.iter().fold(T::default(), |any, &before| any | (before + gain));
        if end.outcome.is_some() && packing.is_over(any()) {
            let mut over = 0;
            for at in 0..trials.len() {
                trials.swap(over, at);
                over += usize::from(packing.is_over(trials[over] + gain));
            }
            self.finish(end, trials.split_off_mut(..over).unwrap_or_default(), 1);
        }
        if !trials.is_empty() {
            self.batch(onward).add_singles(onward.segment, trials.iter().map(|&it| it + gain));
        }
    }

    #[inline]
    fn batch(&mut self, onward: NextSegment) -> &mut Batch<T> {
        if onward.is_within { &mut self.within } else { &mut self.beyond }
    }

    /// Counts so many finished `trials` for each of the totals with which they began their last
    /// segment.
    #[inline]
    fn finish(&mut self, end: &SegmentEnd, before: &[T], trials: u32) {
        let (Some(outcome), gain) = (end.outcome, T::of(end.gain)) else { return };
        self.endings.add(outcome, before.iter().map(|&before| before + gain), trials.into());
        self.ended += before.len() as u64 * u64::from(trials);
    }
}
