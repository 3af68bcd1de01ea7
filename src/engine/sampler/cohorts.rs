//! The fastest path, for rituals whose every state and total fits a small table.
//!
//! Trials in the same state with the same totals differ in nothing, so a block keeps only how
//! many are in each such cohort. Each of them still draws its own ticket, which is compared with
//! the row's cuts while those sit in registers.

use super::Tally;
use super::draws::Draws;
use super::moves::{Moves, Packed};
use super::pace::Pace;
use super::rows::{AliasRow, AliasRows, MOST_TICKETS};
use crate::engine::{Ledger, Numbered, Outcome, Verdict};
use crate::error::Error;
use std::ops::Range;

/// Beyond this, visiting the table costs a block more than it saves.
const MOST_BRANCHES: usize = 60_000;
/// A block's trials. Each row costs a little however few are in it.
pub(super) const BLOCK: u64 = 1 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Cohort {
    Playing(u32, Packed),
    Done(&'static Outcome, Packed),
}

/// How one state splits a draw. The cohorts in that state share it.
#[derive(Clone)]
struct Split {
    /// The ways that hold tickets come first, in the order of these.
    cuts: Range<usize>,
    spare: Option<AliasRow>,
    ways: usize,
}

struct Row {
    cohort: usize,
    split: Split,
    /// Where the cohorts that it leads to start in `next`.
    first_next: usize,
}

pub(super) struct Cohorts {
    /// Each row comes before those that it leads to.
    rows: Vec<Row>,
    next: Vec<u32>,
    cuts: Vec<i8>,
    alias: AliasRows,
    done: Vec<(usize, Verdict, Ledger)>,
    cohorts: usize,
}

impl Cohorts {
    /// `None` if the table would be too large, or a try may have no end of states.
    pub(super) fn new(moves: &Moves) -> Option<Self> {
        if moves.states.laps.is_some() || moves.states.is_cut() {
            return None;
        }
        let (mut rows, mut next, mut done) = (Vec::new(), Vec::new(), Vec::new());
        let (mut cuts, mut alias) = (Vec::new(), AliasRows::default());
        let mut splits = vec![None; moves.states.len()];
        let mut cohorts = Numbered::default();
        cohorts.number(&Cohort::Playing(0, moves.packing.fresh));

        let mut cohort = 0;
        while let Some(here) = cohorts.items.get(cohort) {
            match *here {
                Cohort::Done(last, totals) => {
                    let totals = moves.packing.unpack(totals);
                    done.push((cohort, moves.packing.verdict(last, &totals), totals));
                }
                Cohort::Playing(state, totals) => {
                    let (split, branches) = splits[state as usize].get_or_insert_with(|| {
                        let tickets = moves.tickets(state as usize, MOST_TICKETS);
                        let (mut ways, first_cut) = (Numbered::default(), cuts.len());
                        tickets.held.iter().for_each(|(way, _)| _ = ways.number(way));
                        cuts.extend(tickets.cuts());
                        let spare =
                            tickets.spare.iter().map(|(way, share)| (ways.number(way).0, *share));
                        let spare = Vec::from_iter(spare);
                        let spare = (!spare.is_empty()).then(|| alias.push(&spare));
                        (
                            Split { cuts: first_cut..cuts.len(), spare, ways: ways.items.len() },
                            ways.items,
                        )
                    });
                    rows.push(Row { cohort, split: split.clone(), first_next: next.len() });
                    next.extend(branches.iter().map(|&branch| {
                        let step = moves.along(&moves.states.row(state as usize)[branch]);
                        let totals = totals + step.gain;
                        let there = match (step.outcome, step.next) {
                            (Some(last), next)
                                if next.is_none() || totals & moves.packing.over != 0 =>
                            {
                                Cohort::Done(last, totals)
                            }
                            (_, next) => Cohort::Playing(next.unwrap_or_default(), totals),
                        };
                        cohorts.number(&there).0
                    }));
                    if next.len() > MOST_BRANCHES {
                        return None;
                    }
                }
            }
            cohort += 1;
        }
        let rows = in_order(rows, &next, cohort);
        Some(Self { rows, next, cuts, alias, done, cohorts: cohort })
    }

    pub(super) fn play(
        &self,
        blocks: impl Iterator<Item = (Draws, u32)>,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let mut trials_in = vec![0u32; self.cohorts];
        let mut finished = vec![0u64; self.done.len()];
        let mut below = [0; MOST_TICKETS];
        for (mut draws, trials) in blocks {
            trials_in[0] = trials;
            for row in &self.rows {
                let trials = std::mem::take(&mut trials_in[row.cohort]);
                if trials > 0 {
                    self.step(row, trials, &mut draws, &mut below, &mut trials_in);
                }
            }
            for (finished, done) in finished.iter_mut().zip(&self.done) {
                *finished += u64::from(std::mem::take(&mut trials_in[done.0]));
            }
            tally.steps += draws.taken;
            pace.played(trials.into(), draws.taken + u64::from(trials))?;
        }
        for (&trials, (_, verdict, totals)) in finished.iter().zip(&self.done) {
            tally.add(*verdict, totals, trials);
        }
        Ok(())
    }

    #[inline]
    fn step(
        &self,
        row: &Row,
        trials: u32,
        draws: &mut Draws,
        below: &mut [u32],
        trials_in: &mut [u32],
    ) {
        let (cuts, next) = (&self.cuts[row.split.cuts.clone()], &self.next[row.first_next..]);
        let (below, mut moved) = (&mut below[..cuts.len()], 0);
        if row.split.ways > 1 {
            draws.count_below(trials as usize, cuts, below);
        }
        for (&next, below) in next.iter().zip(below) {
            trials_in[next as usize] += *below - moved;
            moved = std::mem::take(below);
        }
        match row.split.spare {
            None => trials_in[next[cuts.len()] as usize] += trials - moved,
            Some(spare) => {
                for _ in moved..trials {
                    trials_in[next[self.alias.way(spare, draws.word())] as usize] += 1;
                }
            }
        }
    }
}

/// Kahn's algorithm. There is no cycle: a try has none, and each try raises the count of tries.
fn in_order(rows: Vec<Row>, next: &[u32], cohorts: usize) -> Vec<Row> {
    let mut waiting_for = vec![0u32; cohorts];
    next.iter().for_each(|&cohort| waiting_for[cohort as usize] += 1);
    let mut row_of: Vec<Option<Row>> = (0..cohorts).map(|_| None).collect();
    for row in rows {
        let cohort = row.cohort;
        row_of[cohort] = Some(row);
    }

    let (mut ordered, mut ready) = (Vec::new(), vec![0]);
    while let Some(cohort) = ready.pop() {
        let Some(row) = row_of[cohort].take() else { continue };
        for &next in &next[row.first_next..][..row.split.ways] {
            waiting_for[next as usize] -= 1;
            if waiting_for[next as usize] == 0 {
                ready.push(next as usize);
            }
        }
        ordered.push(row);
    }
    ordered
}
