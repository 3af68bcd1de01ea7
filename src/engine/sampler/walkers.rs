//! The tuned path for long plans and wide rolls.
//!
//! The table holds one try. A batch of trials walks it in step, again and again, each with its
//! packed totals beside it. Their look-ups do not wait for each other.

use super::Tally;
use super::draws::{BATCH, Draws};
use super::moves::{Moves, Packed, Packing};
use super::pace::Pace;
use super::rows::{AliasRow, AliasRows};
use crate::engine::Numbered;
use crate::engine::Outcome;
use crate::error::Error;
use rustc_hash::FxHashMap;

const IN_STEP: usize = BATCH / 4;

/// The last branch that a trial took, which is all that it needs to take the next.
#[derive(Clone, Copy)]
struct Arrival {
    gain: Packed,
    row: AliasRow,
    can_go_on: bool,
    /// The outcome's number, if a try ends here.
    outcome: u32,
}

pub(super) struct Walkers {
    /// Arrival 0 is the start of a trial.
    arrivals: Vec<Arrival>,
    alias: AliasRows,
    outcomes: Vec<Option<&'static Outcome>>,
    packing: Packing,
}

#[derive(Clone, Copy)]
struct Walker {
    totals: Packed,
    row: AliasRow,
}

impl Walkers {
    pub(super) fn new(moves: &Moves) -> Self {
        let (mut taken, mut steps) = (Numbered::default(), Vec::new());
        let mut alias = AliasRows::default();
        let mut row_of = |state| {
            // One trial in 1e15 gets past the states that were followed, and starts its try again.
            let state = if moves.states.row(state).is_empty() { 0 } else { state };
            let shares = moves.shares(state).into_iter().map(|(branch, share)| {
                let (number, is_new) = taken.number(&(branch.target, branch.gain));
                if is_new {
                    steps.push(moves.along(branch));
                }
                (number + 1, share)
            });
            alias.push(&shares.collect::<Vec<_>>())
        };
        let rows: Vec<AliasRow> = (0..moves.states.len()).map(&mut row_of).collect();

        let mut outcomes = Numbered::default();
        let mut arrivals = vec![Arrival { gain: 0, row: rows[0], can_go_on: true, outcome: 0 }];
        arrivals.extend(steps.iter().map(|step| Arrival {
            gain: step.gain,
            row: rows[step.next.unwrap_or_default() as usize],
            can_go_on: step.next.is_some(),
            outcome: outcomes.number(&step.outcome).0,
        }));
        Self { arrivals, alias, outcomes: outcomes.items, packing: moves.packing.clone() }
    }

    pub(super) fn play(
        &self,
        mut draws: Draws,
        trials: u32,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let fresh = Walker { row: self.arrivals[0].row, totals: 0 };
        let mut results = FxHashMap::<(Packed, u32), u32>::default();
        let mut playing = vec![fresh; IN_STEP.min(trials as usize)];
        let (mut waiting, mut finished) = (trials as usize - playing.len(), Vec::new());

        let mut ways = [0; IN_STEP];

        while !playing.is_empty() {
            let mut stepped = 0;
            while stepped < playing.len() {
                let draws = draws.take(playing.len() - stepped);
                let walkers = &mut playing[stepped..stepped + draws.len()];
                // A large table misses the cache; in a loop of their own, the misses overlap.
                for ((way, walker), &draw) in ways.iter_mut().zip(&*walkers).zip(draws) {
                    *way = self.alias.way(walker.row, draw);
                }
                for (place, (walker, &way)) in (stepped..).zip(walkers.iter_mut().zip(&ways)) {
                    let arrival = &self.arrivals[way];
                    let totals = walker.totals + arrival.gain;
                    *walker = Walker { totals, row: arrival.row };
                    if self.packing.is_over(arrival.can_go_on, totals) {
                        finished.push((place, arrival.outcome));
                    }
                }
                stepped += draws.len();
            }
            pace.played(finished.len() as u64, playing.len() as u64)?;
            // A finished trial's place goes to a new one, for as long as any are waiting.
            for (place, outcome) in finished.drain(..).rev() {
                let walker = match waiting {
                    0 => playing.swap_remove(place),
                    _ => std::mem::replace(&mut playing[place], fresh),
                };
                waiting = waiting.saturating_sub(1);
                *results.entry((walker.totals, outcome)).or_default() += 1;
            }
        }

        for ((totals, outcome), trials) in results {
            let last = self.outcomes[outcome as usize].expect("a trial ends only with a try");
            let verdict = self.packing.verdict(last, totals);
            tally.add(verdict, &self.packing.unpack(totals), trials.into());
        }
        tally.steps += draws.taken;
        Ok(())
    }
}
