//! The tuned path for long plans and wide rolls.
//!
//! The table holds one try. A batch of trials walks it in step, again and again, each with its
//! packed totals beside it. The loop has no branch on the dice, so their look-ups overlap.

use super::Tally;
use super::draws::{BATCH, Draws};
use super::moves::{Moves, Packed, Packing};
use super::rows::{AliasRow, AliasRows};
use crate::engine::Outcome;
use crate::engine::states::Numbered;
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

#[derive(Clone, Copy, Default)]
struct Walker {
    totals: Packed,
    row: AliasRow,
    outcome: u32,
}

impl Walkers {
    pub(super) fn new(moves: &Moves) -> Self {
        let (mut taken, mut steps) = (Numbered::default(), Vec::new());
        let mut alias = AliasRows::default();
        let mut row_of = |state| {
            let shares = moves.shares(state).into_iter().map(|(branch, share)| {
                let (number, is_new) = taken.number((branch.target, branch.gain));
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
            outcome: outcomes.number(step.outcome).0,
        }));
        Self { arrivals, alias, outcomes: outcomes.items, packing: moves.packing.clone() }
    }

    pub(super) fn play(&self, mut draws: Draws, trials: u32, tally: &mut Tally) {
        let fresh = Walker { row: self.arrivals[0].row, ..Walker::default() };
        let mut results = FxHashMap::<(Packed, u32), u32>::default();
        let (mut playing, mut finished) = ([fresh; IN_STEP], [fresh; IN_STEP]);
        let (mut waiting, mut active) = (trials as usize, 0);

        while waiting + active > 0 {
            let joining = waiting.min(IN_STEP - active);
            playing[active..active + joining].fill(fresh);
            (waiting, active) = (waiting - joining, active + joining);

            let (mut stepped, mut going_on, mut done) = (0, 0, 0);
            while stepped < active {
                for &draw in draws.take(active - stepped) {
                    let Walker { totals, row, .. } = playing[stepped % IN_STEP];
                    let arrival = &self.arrivals[self.alias.way(row, draw)];
                    let totals = totals + arrival.gain;
                    let walker = Walker { totals, row: arrival.row, outcome: arrival.outcome };
                    let is_over = self.packing.is_over(arrival.can_go_on, totals);
                    playing[going_on % IN_STEP] = walker;
                    finished[done % IN_STEP] = walker;
                    going_on += usize::from(!is_over);
                    done += usize::from(is_over);
                    stepped += 1;
                }
            }
            active = going_on;
            for walker in &finished[..done] {
                *results.entry((walker.totals, walker.outcome)).or_default() += 1;
            }
        }

        for ((totals, outcome), trials) in results {
            let last = self.outcomes[outcome as usize].expect("a trial ends only with a try");
            let verdict = self.packing.verdict(last, totals);
            tally.add(verdict, &self.packing.unpack(totals), trials.into());
        }
        tally.draws += draws.taken;
    }
}
