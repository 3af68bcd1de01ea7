//! Building segments, by following every path from a segment's first state as far as the next segment.

use super::branch_tables::Splits;
use super::packed_graph::{Move, Moves};
use super::packing::Packed;
use super::segment::{End, Leg, Onward, Row};
use crate::engine::{Numbered, StateGraph};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Fewer legs than this are not worth another thread.
const LEGS_FOR_A_THREAD: usize = 256;

/// How each state shares out its trials.
pub(super) struct Survey {
    pub(super) splits: Splits,
    /// For each state: its split, and where its ways lie in `ways`.
    forks: Vec<(u32, Range<u32>)>,
    /// Each way's place among its state's branches.
    ways: Vec<u32>,
}

impl Survey {
    pub(super) fn new(states: &StateGraph) -> Self {
        let mut survey = Self { splits: Splits::default(), forks: Vec::new(), ways: Vec::new() };
        // By the bits of their chances, the likeliest first. Many states roll alike, and the cache holds few splits.
        let mut shared = FxHashMap::<Vec<u64>, (u32, Vec<usize>)>::default();
        let (mut order, mut chances) = (Vec::new(), Vec::new());
        for branches in (0..states.len()).map(|state| states.row(state)) {
            let (bits, first) =
                (|at: u32| branches[at as usize].chance.to_bits(), survey.ways.len());
            order.splice(.., 0..branches.len() as u32);
            order.sort_by_key(|&branch| Reverse(bits(branch)));
            chances.splice(.., order.iter().map(|&branch| bits(branch)));
            let (split, ways) = match shared.get(&chances) {
                Some(known) => known,
                None => {
                    let split = survey.splits.add(chances.iter().map(|&it| f64::from_bits(it)));
                    shared.entry(chances.clone()).or_insert(split)
                }
            };
            survey.ways.extend(ways.iter().map(|&way| order[way]));
            survey.forks.push((*split, first as u32..survey.ways.len() as u32));
        }
        survey
    }

    /// One from each of the `starts`, as far as the trial's end or a state that has a way `onward`,
    /// of which every loop must have one. `None` if together they have more branches than `room`.
    pub(super) fn legs(
        &self,
        moves: &Moves,
        starts: &[usize],
        onward: &[Option<Onward>],
        room: usize,
    ) -> Option<Vec<Leg>> {
        let taken = AtomicUsize::new(0);
        let lay_out = |cohorts: &mut Cohorts, &start: &usize| {
            cohorts.follow(start, self, moves, onward, room.checked_sub(taken.load(Relaxed))?)?;
            let branches = cohorts.next.len();
            (taken.fetch_add(branches, Relaxed) + branches <= room).then(|| cohorts.in_order(self))
        };
        starts
            .par_iter()
            .with_min_len(LEGS_FOR_A_THREAD)
            .map_init(Cohorts::default, lay_out)
            .collect()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Cohort {
    Playing(u32, Packed),
    Arrived(End),
}

/// Of one leg after another.
#[derive(Default)]
struct Cohorts {
    met: Numbered<Cohort>,
    /// For each, where the cohorts that it leads to lie in `next`.
    leads_to: Vec<Range<usize>>,
    next: Vec<u32>,
    // These are kept for their memory.
    waiting_for: Vec<u32>,
    ready: Vec<u32>,
    numbers: Vec<u32>,
}

impl Cohorts {
    fn follow(
        &mut self,
        start: usize,
        survey: &Survey,
        moves: &Moves,
        onward: &[Option<Onward>],
        room: usize,
    ) -> Option<()> {
        let Self { met, leads_to, next, .. } = self;
        met.clear();
        leads_to.clear();
        next.clear();
        met.number(&Cohort::Playing(start as u32, 0));
        while let Some(cohort) = met.items.get(leads_to.len()).filter(|_| next.len() <= room) {
            let first = next.len();
            if let Cohort::Playing(state, gained) = *cohort {
                let (branches, ways) =
                    (moves.states.row(state as usize), &survey.forks[state as usize].1);
                for &way in &survey.ways[ways.start as usize..ways.end as usize] {
                    let cohort =
                        Cohort::after(moves.along(&branches[way as usize], gained), onward);
                    next.push(met.number(&cohort).0);
                }
            }
            leads_to.push(first..next.len());
        }
        (next.len() <= room).then_some(())
    }

    /// Numbers the cohorts anew, by Kahn's algorithm.
    fn in_order(&mut self, survey: &Survey) -> Leg {
        let Self { met, leads_to, next, waiting_for, ready, numbers } = self;
        let is_playing = |cohort: &&Cohort| matches!(cohort, Cohort::Playing(..));
        let playing = met.items.iter().filter(is_playing).count();
        let (mut rows, mut ends) =
            (Vec::with_capacity(playing), Vec::with_capacity(met.items.len() - playing));
        // Each wait is counted down to 0 again.
        waiting_for.resize(met.items.len(), 0);
        numbers.resize(met.items.len(), 0);
        next.iter().for_each(|&cohort| waiting_for[cohort as usize] += 1);
        ready.push(0);
        while let Some(cohort) = ready.pop().map(|cohort| cohort as usize) {
            let leads_to = leads_to[cohort].clone();
            numbers[cohort] = match met.items[cohort] {
                Cohort::Playing(state, _) => {
                    let split = survey.forks[state as usize].0;
                    rows.push(Row { split, first_next: leads_to.start as u32 });
                    rows.len() - 1
                }
                Cohort::Arrived(end) => {
                    ends.push(end);
                    playing + ends.len() - 1
                }
            } as u32;
            for &next in &next[leads_to] {
                waiting_for[next as usize] -= 1;
                ready.extend((waiting_for[next as usize] == 0).then_some(next));
            }
        }
        let next = next.iter().map(|&cohort| numbers[cohort as usize]).collect();
        Leg { rows: rows.into(), next, ends: ends.into() }
    }
}

impl Cohort {
    #[inline]
    fn after(Move { gain, next, outcome }: Move, onward: &[Option<Onward>]) -> Self {
        let onward = match next.map(|state| (state, onward[state as usize])) {
            Some((state, None)) => return Self::Playing(state, gain),
            Some((_, Some(it))) => {
                Some(Onward { is_within: it.is_within && outcome.is_none(), ..it })
            }
            None => None,
        };
        Self::Arrived(End { gain, onward, outcome })
    }
}
