//! A stretch of play that trials set out on together, from one state.
//!
//! Those that are in the same state and have gained the same on the way form a cohort, of which
//! only the size is kept. Each of them still takes its own draw at each step.

use super::draws::Draws;
use super::moves::{Move, Moves, Packed};
use super::splits::{Split, Splits};
use crate::engine::Numbered;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Cohort {
    Playing(u32, Packed),
    Arrived(Move),
}

/// A cohort that is playing.
struct Row {
    split: Split,
    /// Where the cohorts that it leads to start in `next`.
    first_next: usize,
}

/// The cohorts are numbered: first the rows, each before those that it leads to, and then the ends.
pub(super) struct Leg {
    rows: Vec<Row>,
    next: Vec<u32>,
    /// Each way through the leg, as one move.
    ends: Vec<Move>,
}

/// Lays out legs, which share the splits of their states.
pub(super) struct Surveyor<'a> {
    moves: &'a Moves<'a>,
    pub(super) splits: Splits,
    /// For each state that has been met: its split, and the branch of each way.
    known: Vec<Option<(Split, Vec<usize>)>>,
    /// By the bits of their chances, the likeliest first. Many states roll alike, and the cache holds few splits.
    shared: FxHashMap<Vec<u64>, (Split, Vec<usize>)>,
    cohorts: Numbered<Cohort>,
    /// How many more branches the legs may have together.
    pub(super) room: usize,
}

impl<'a> Surveyor<'a> {
    pub(super) fn new(moves: &'a Moves<'a>) -> Self {
        let (splits, known) = (Splits::default(), vec![None; moves.states.len()]);
        Self {
            moves,
            splits,
            known,
            shared: FxHashMap::default(),
            cohorts: Numbered::default(),
            room: 0,
        }
    }

    /// From a state as far as the trial's end or a waypoint, of which every loop must have one.
    /// `None` if the room runs out.
    pub(super) fn leg(&mut self, start: u32, is_waypoint: impl Fn(u32) -> bool) -> Option<Leg> {
        let Self { moves, splits, known, shared, cohorts, room } = self;
        let (mut rows, mut next, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        cohorts.clear();
        cohorts.number(&Cohort::Playing(start, 0));
        while let Some(cohort) = cohorts.items.get(rows.len()) {
            let (state, gained) = match *cohort {
                Cohort::Playing(state, gained) => (state as usize, gained),
                Cohort::Arrived(end) => {
                    ends.push((rows.len(), end));
                    rows.push(None);
                    continue;
                }
            };
            let branches = moves.states.row(state);
            let (split, ways) = known[state].get_or_insert_with(|| {
                let mut order = Vec::from_iter(0..branches.len());
                order.sort_by_key(|&branch| Reverse(branches[branch].chance.to_bits()));
                let chances = order.iter().map(|&branch| branches[branch].chance);
                let key = chances.clone().map(f64::to_bits).collect();
                let (split, ways) = shared.entry(key).or_insert_with(|| splits.add(chances));
                (split.clone(), ways.iter().map(|&way| order[way]).collect())
            });
            *room = room.checked_sub(ways.len())?;
            rows.push(Some(Row { split: split.clone(), first_next: next.len() }));
            next.extend(ways.iter().map(|&way| {
                let so_far = moves.along(&branches[way], gained);
                let cohort = match so_far.next {
                    Some(state) if !is_waypoint(state) => Cohort::Playing(state, so_far.gain),
                    _ => Cohort::Arrived(so_far),
                };
                cohorts.number(&cohort).0
            }));
        }
        Some(Leg::in_order(rows, &next, ends))
    }
}

impl Leg {
    /// Numbers the cohorts anew, by Kahn's algorithm.
    fn in_order(mut rows: Vec<Option<Row>>, next: &[u32], ends: Vec<(usize, Move)>) -> Self {
        let (mut waiting_for, mut numbers) = (vec![0u32; rows.len()], vec![0; rows.len()]);
        next.iter().for_each(|&cohort| waiting_for[cohort as usize] += 1);
        let (mut ordered, mut ready) = (Vec::new(), vec![0]);
        while let Some(cohort) = ready.pop() {
            let Some(row) = rows[cohort].take() else { continue };
            for &next in &next[row.first_next..][..row.split.ways] {
                waiting_for[next as usize] -= 1;
                ready.extend((waiting_for[next as usize] == 0).then_some(next as usize));
            }
            numbers[cohort] = ordered.len() as u32;
            ordered.push(row);
        }
        for (number, (cohort, _)) in (ordered.len() as u32..).zip(&ends) {
            numbers[*cohort] = number;
        }
        Self {
            rows: ordered,
            next: next.iter().map(|&cohort| numbers[cohort as usize]).collect(),
            ends: ends.into_iter().map(|(_, end)| end).collect(),
        }
    }

    pub(super) fn cohorts(&self) -> usize {
        self.rows.len() + self.ends.len()
    }

    /// For fewer than so many, going through its cohorts costs more than drawing lots for them.
    pub(super) fn fewest_trials(&self) -> usize {
        2 * self.cohorts() + self.next.len() / 2
    }

    /// How many stragglers play it together: enough to repay it, or else as many as fit the cache.
    pub(super) fn band(&self) -> usize {
        (4 * self.fewest_trials()).max(1 << 14)
    }

    /// Adds each end that any of the trials come to, and how many do. `sizes` has a 0 for each
    /// cohort, and is left so.
    pub(super) fn play<'a>(
        &'a self,
        trials: u32,
        splits: &Splits,
        draws: &mut Draws,
        sizes: &mut [u32],
        ends: &mut Vec<(&'a Move, u32)>,
    ) {
        sizes[0] = trials;
        for (cohort, row) in self.rows.iter().enumerate() {
            if sizes[cohort] > 0 {
                let (trials, next) =
                    (std::mem::take(&mut sizes[cohort]), &self.next[row.first_next..]);
                splits.share_out(&row.split, trials, draws, |way, trials| {
                    sizes[next[way] as usize] += trials;
                });
            }
        }
        let arrived = sizes[self.rows.len()..].iter_mut().map(std::mem::take);
        ends.extend(self.ends.iter().zip(arrived).filter(|&(_, trials)| trials > 0));
    }
}
