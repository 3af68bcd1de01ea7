//! Trials on a route. They keep their totals at a waypoint, while their cohorts play the next leg.
//!
//! A crowd of trials with the same totals plays a leg by itself. The stragglers play it together,
//! as the rules cannot tell apart those that set out from one state. Which of them took which draws
//! is then settled by lot, so that every way through that was played goes to just one trial.

use super::Tally;
use super::draws::Draws;
use super::leg::Leg;
use super::moves::{Move, Totals};
use super::pace::Pace;
use super::route::Route;
use crate::engine::Weighed;
use crate::error::Error;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Recording an ending is dear, and a campaign of 20 steps can have 300,000.
const MOST_ENDINGS_HELD: usize = 1 << 19;

/// In the order in which they are played, so that all who come to one set out together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Waypoint {
    tries_behind: u32,
    leg: u32,
}

/// The totals of the trials at a waypoint.
#[derive(Default)]
struct Party<T> {
    crowds: Weighed<T, u32>,
    /// The stragglers.
    bands: Vec<Vec<T>>,
}

impl<T> Party<T> {
    #[inline]
    fn straggle(&mut self, leg: &Leg, stragglers: impl ExactSizeIterator<Item = T>) {
        match self.bands.last_mut() {
            Some(band) if band.len() + stragglers.len() <= leg.band() => band.extend(stragglers),
            full => {
                // Most parties never fill their first band.
                let mut band = Vec::with_capacity(full.map_or(0, |_| leg.band()));
                band.extend(stragglers);
                self.bands.push(band);
            }
        }
    }
}

/// One thread's trials.
pub(super) struct Walkers<'a, T> {
    route: &'a Route,
    parties: BTreeMap<Waypoint, Party<T>>,
    /// For each outcome of a last try, the trials that have ended with the same totals.
    endings: Vec<FxHashMap<T, u64>>,
    /// Of this block.
    ended: u64,
    // These three are kept for their memory.
    cohort_sizes: Vec<u32>,
    ends: Vec<(&'a Move, u32)>,
    band: Vec<T>,
}

impl<'a, T: Totals> Walkers<'a, T> {
    pub(super) fn new(route: &'a Route) -> Self {
        Self {
            route,
            parties: BTreeMap::new(),
            endings: vec![FxHashMap::default(); route.outcomes.len()],
            ended: 0,
            cohort_sizes: vec![0; route.legs.iter().map(Leg::cohorts).max().unwrap_or(0)],
            ends: Vec::new(),
            band: Vec::new(),
        }
    }

    pub(super) fn play(
        mut self,
        blocks: impl Iterator<Item = (Draws, u32)>,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        for (mut draws, trials) in blocks {
            self.play_a_block(trials, &mut draws, pace)?;
            tally.steps += draws.taken;
            if self.endings.iter().map(FxHashMap::len).sum::<usize>() > MOST_ENDINGS_HELD {
                self.record(tally);
            }
        }
        self.record(tally);
        Ok(())
    }

    fn play_a_block(
        &mut self,
        trials: u32,
        draws: &mut Draws,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let Route { packing, leg_from, .. } = self.route;
        let start = Waypoint { tries_behind: 0, leg: leg_from[0].unwrap_or_default() };
        self.ended = 0;
        self.lead_a_crowd(start, T::of(packing.fresh), trials, draws);
        let (trials, mut trials_told, mut steps_told) = (u64::from(trials), 0, 0);
        while let Some((from, party)) = self.parties.pop_first() {
            self.lead(from, party, draws);
            // A block's trials may all last to its end, so each counts for the tries behind it.
            let under_way = (trials - self.ended) * u64::from(from.tries_behind);
            let done = self.ended + under_way / u64::from(packing.tries());
            pace.played(done - trials_told, 1 + draws.taken - steps_told)?;
            (trials_told, steps_told) = (done, draws.taken);
        }
        pace.played(trials - trials_told, trials + draws.taken - steps_told)
    }

    fn lead(&mut self, from: Waypoint, mut party: Party<T>, draws: &mut Draws) {
        let leg = &self.route.legs[from.leg as usize];
        for (&totals, &mut trials) in std::mem::take(&mut party.crowds).each_mut() {
            if trials as usize >= leg.fewest_trials() {
                self.lead_a_crowd(from, totals, trials, draws);
            } else {
                party.straggle(leg, std::iter::repeat_n(totals, trials as usize));
            }
        }
        let mut band = std::mem::take(&mut self.band);
        for stragglers in party.bands {
            // Copying brings them into the cache far sooner than the lots would.
            stragglers.clone_into(&mut band);
            self.lead_a_band(from, &mut band, draws);
        }
        self.band = band;
    }

    /// Gives [`Self::ends`], with the trials that come to each.
    fn play_a_leg(&mut self, leg: u32, trials: u32, draws: &mut Draws) -> Vec<(&'a Move, u32)> {
        let (Route { legs, splits, .. }, mut ends) = (self.route, std::mem::take(&mut self.ends));
        ends.clear();
        legs[leg as usize].play(trials, splits, draws, &mut self.cohort_sizes, &mut ends);
        ends
    }

    fn lead_a_crowd(&mut self, from: Waypoint, before: T, trials: u32, draws: &mut Draws) {
        let ends = self.play_a_leg(from.leg, trials, draws);
        for &(end, trials) in &ends {
            let totals = before + T::of(end.gain);
            match self.after(from, end).filter(|_| !self.route.packing.is_over(totals)) {
                Some(next) => {
                    *self.parties.entry(next).or_default().crowds.weight_of(&totals) += trials
                }
                None => self.finish(end, &[totals], trials.into()),
            }
        }
        self.ends = ends;
    }

    fn lead_a_band(&mut self, from: Waypoint, mut band: &mut [T], draws: &mut Draws) {
        let mut ends = self.play_a_leg(from.leg, band.len() as u32, draws);
        // Those whom no lot picks have come to the commonest end.
        let commonest = (0..ends.len()).max_by_key(|&end| ends[end].1).unwrap_or_default();
        ends.swap(0, commonest);
        draws.pick_by_lot(band, ends[0].1 as usize);
        for &(end, trials) in &ends {
            self.arrive(from, end, band.split_off_mut(..trials as usize).unwrap_or_default());
        }
        self.ends = ends;
    }

    /// Stragglers that set out with these totals have come to one end of their leg.
    fn arrive(&mut self, from: Waypoint, end: &Move, trials: &mut [T]) {
        let (packing, gain, mut any) = (&self.route.packing, T::of(end.gain), T::default());
        for totals in &mut *trials {
            *totals = *totals + gain;
            any = any | *totals;
        }
        let Some(next) = self.after(from, end) else { return self.finish(end, trials, 1) };
        let mut over = 0;
        if packing.is_over(any) {
            for at in 0..trials.len() {
                trials.swap(over, at);
                over += usize::from(packing.is_over(trials[over]));
            }
        }
        self.finish(end, &trials[..over], 1);
        if over < trials.len() {
            let leg = &self.route.legs[next.leg as usize];
            self.parties.entry(next).or_default().straggle(leg, trials[over..].iter().copied());
        }
    }

    #[inline]
    fn after(&self, from: Waypoint, end: &Move) -> Option<Waypoint> {
        let leg = self.route.leg_from[end.next? as usize]?;
        Some(Waypoint { tries_behind: from.tries_behind + u32::from(end.outcome.is_some()), leg })
    }

    /// So many trials have ended with each of these totals.
    #[inline]
    fn finish(&mut self, end: &Move, totals: &[T], trials: u64) {
        let Some(outcome) = end.outcome else { return };
        let endings = &mut self.endings[outcome as usize];
        totals.iter().for_each(|&totals| *endings.entry(totals).or_default() += trials);
        self.ended += totals.len() as u64 * trials;
    }

    fn record(&mut self, tally: &mut Tally) {
        let Route { outcomes, packing, .. } = self.route;
        for (last, endings) in outcomes.iter().zip(&mut self.endings) {
            for (totals, trials) in endings.drain() {
                let totals = packing.unpack(totals.into());
                tally.add(packing.verdict(last, &totals), &totals, trials);
            }
        }
    }
}
