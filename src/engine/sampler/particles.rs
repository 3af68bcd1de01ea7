//! Moving trials from segment to segment, as particles that carry their packed totals.
//!
//! Many particles with equal totals play a segment as one group. All others that start a segment in
//! the same state are pooled, since the rules never read a total. The pool plays the segment as
//! cohorts, and a random shuffle then gives each path that was played to exactly one particle.

use super::batch::{Party, Wave};
use super::draws::Draws;
use super::endings::Endings;
use super::packing::Totals;
use super::segment::{End, Leg, Onward};
use super::segment_graph::Route;
use crate::engine::progress::Pace;
use crate::engine::{Tally, WeightMap};
use crate::error::Error;

/// One thread's trials.
pub(super) struct Particles<'a, T> {
    route: &'a Route,
    /// Those still within this try or step, and those who wait for all to finish it.
    /// So most who come to a waypoint set out together.
    within: Wave<T>,
    beyond: Wave<T>,
    endings: Endings<T>,
    /// Of this block: the trials, and the tries.
    ended: u64,
    tried: u64,
    // These are kept for their memory.
    cohort_sizes: Vec<u32>,
    ends: Vec<(&'a End, u32)>,
    crowds: WeightMap<T, u32>,
    band: Vec<T>,
}

impl<'a, T: Totals> Particles<'a, T> {
    pub(super) fn new(route: &'a Route) -> Self {
        Self {
            route,
            within: Wave::new(route.legs.len()),
            beyond: Wave::new(route.legs.len()),
            endings: Endings::new(route),
            ended: 0,
            tried: 0,
            cohort_sizes: vec![0; route.legs.iter().map(Leg::cohorts).max().unwrap_or(0)],
            ends: Vec::new(),
            crowds: WeightMap::default(),
            band: Vec::new(),
        }
    }

    pub(super) fn play(
        mut self,
        blocks: impl Iterator<Item = (Draws, u32)>,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let mut wave = Wave::new(self.route.legs.len());
        for (mut draws, trials) in blocks {
            if !self.route.is_whole {
                wave.make_room(trials as usize);
                self.beyond.make_room(trials as usize);
            }
            wave.add_a_crowd(0, T::of(self.route.packing.fresh), trials);
            self.play_a_block(&mut wave, trials.into(), &mut draws, pace)?;
            tally.steps += draws.taken;
            if self.endings.are_many() {
                self.endings.empty_into(tally, self.route);
            }
        }
        self.endings.empty_into(tally, self.route);
        Ok(())
    }

    fn play_a_block(
        &mut self,
        wave: &mut Wave<T>,
        trials: u64,
        draws: &mut Draws,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        (self.ended, self.tried) = (0, 0);
        let (mut trials_told, mut steps_told) = (0, 0);
        while !wave.legs().is_empty() {
            for &leg in wave.legs() {
                self.lead(&self.route.legs[leg as usize], wave.parties(leg), draws);
            }
            wave.clear();
            let is_through = self.within.legs().is_empty();
            std::mem::swap(wave, if is_through { &mut self.beyond } else { &mut self.within });

            // A block's trials may all last to its end, so their tries count too.
            let done = self.ended.max(self.tried / u64::from(self.route.packing.tries()));
            pace.played(done - trials_told, 1 + draws.taken - steps_told)?;
            (trials_told, steps_told) = (done, draws.taken);
        }
        pace.played(trials - trials_told, trials)
    }

    fn lead<'w>(
        &mut self,
        leg: &'a Leg,
        parties: impl Iterator<Item = Party<'w, T>>,
        draws: &mut Draws,
    ) {
        let mut crowds = std::mem::take(&mut self.crowds);
        for party in parties {
            match party {
                Party::Crowd(totals, trials) => *crowds.weight_of(&totals) += trials,
                Party::Stragglers(totals) => self.straggle(leg, totals.iter().copied(), draws),
            }
        }
        for (&totals, &mut trials) in crowds.each_mut() {
            if trials as usize >= leg.fewest_trials() {
                self.lead_a_crowd(leg, totals, trials, draws);
            } else {
                self.straggle(leg, std::iter::repeat_n(totals, trials as usize), draws);
            }
        }
        self.lead_the_band(leg, draws);
        crowds.clear();
        self.crowds = crowds;
    }

    #[inline]
    fn straggle(
        &mut self,
        leg: &'a Leg,
        stragglers: impl ExactSizeIterator<Item = T>,
        draws: &mut Draws,
    ) {
        if self.band.len() + stragglers.len() > leg.band() {
            self.lead_the_band(leg, draws);
        }
        self.band.extend(stragglers);
    }

    /// Gives [`Self::ends`], with the trials that come to each.
    fn play_a_leg(&mut self, leg: &'a Leg, trials: u32, draws: &mut Draws) -> Vec<(&'a End, u32)> {
        let mut ends = std::mem::take(&mut self.ends);
        ends.clear();
        leg.play(trials, &self.route.splits, draws, &mut self.cohort_sizes, &mut ends);
        ends
    }

    fn lead_a_crowd(&mut self, leg: &'a Leg, before: T, trials: u32, draws: &mut Draws) {
        let ends = self.play_a_leg(leg, trials, draws);
        for &(end, trials) in &ends {
            let totals = before + T::of(end.gain);
            self.tried += u64::from(end.outcome.map_or(0, |_| trials));
            match end.onward.filter(|_| !self.route.packing.is_over(totals)) {
                Some(onward) => self.wave(onward).add_a_crowd(onward.leg, totals, trials),
                None => self.finish(end, &[before], trials),
            }
        }
        self.ends = ends;
    }

    fn lead_the_band(&mut self, leg: &'a Leg, draws: &mut Draws) {
        if self.band.is_empty() {
            return;
        }
        let mut band = std::mem::take(&mut self.band);
        let mut ends = self.play_a_leg(leg, band.len() as u32, draws);
        // Those whom no lot picks have come to the commonest end.
        let commonest = (0..ends.len()).max_by_key(|&end| ends[end].1).unwrap_or_default();
        ends.swap(0, commonest);
        draws.pick_by_lot(&mut band, ends[0].1 as usize);
        let mut rest = band.as_mut_slice();
        for &(end, trials) in &ends {
            self.tried += u64::from(end.outcome.map_or(0, |_| trials));
            self.arrive(end, rest.split_off_mut(..trials as usize).unwrap_or_default());
        }
        band.clear();
        (self.band, self.ends) = (band, ends);
    }

    /// Stragglers that set out with these totals have come to one end of their leg.
    #[inline]
    fn arrive(&mut self, end: &End, mut trials: &mut [T]) {
        let Some(onward) = end.onward else { return self.finish(end, trials, 1) };
        let (packing, gain) = (&self.route.packing, T::of(end.gain));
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
            self.wave(onward).add_stragglers(onward.leg, trials.iter().map(|&it| it + gain));
        }
    }

    #[inline]
    fn wave(&mut self, onward: Onward) -> &mut Wave<T> {
        if onward.is_within { &mut self.within } else { &mut self.beyond }
    }

    /// So many trials that set out with each of these totals have ended.
    #[inline]
    fn finish(&mut self, end: &End, before: &[T], trials: u32) {
        let (Some(outcome), gain) = (end.outcome, T::of(end.gain)) else { return };
        self.endings.add(outcome, before.iter().map(|&before| before + gain), trials.into());
        self.ended += before.len() as u64 * u64::from(trials);
    }
}
