//! The listed states as the tuned paths want them: shares of a draw in place of chances, and all
//! of a trial's totals packed into one integer, so that a step is one addition.

use super::rows::shares;
use crate::engine::solver::common_unit;
use crate::engine::states::{Branch, Place};
use crate::engine::{Ledger, Metric, Outcome, Plan, SLOTS, States, Verdict};

/// A trial's totals. Successes and tries have the lowest bits.
pub(super) type Packed = u128;
const COUNT_BITS: u32 = 10;

/// Where a branch takes a trial.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) gain: Packed,
    /// `None` if the trial cannot go on.
    pub(super) next: Option<u32>,
    /// The outcome, if a try ends here.
    pub(super) outcome: Option<&'static Outcome>,
}

pub(super) struct Moves<'a> {
    pub(super) states: &'a States,
    pub(super) packing: Packing,
    gains: Vec<Packed>,
}

impl<'a> Moves<'a> {
    /// `None` if the totals can outgrow their bits.
    pub(super) fn new(states: &'a States, plan: &Plan) -> Option<Self> {
        let packing = Packing::new(states, plan)?;
        let gains = states.gains.iter().map(|gain| packing.pack(gain)).collect();
        Some(Self { states, packing, gains })
    }

    /// A state's branches, each with its share of the draws.
    pub(super) fn shares(&self, state: usize) -> Vec<(&'a Branch, u64)> {
        shares(self.states.row(state).iter().map(|branch| (branch, branch.chance)))
    }

    pub(super) fn along(&self, branch: &Branch) -> Move {
        let gain = self.gains[branch.gain as usize];
        match branch.target.place() {
            Place::State(next) => Move { gain, next: Some(next as u32), outcome: None },
            Place::Exit(exit) => {
                let exit = self.states.exits[exit];
                Move { gain, next: exit.next, outcome: Some(exit.outcome) }
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Packing {
    plan: Plan,
    fields: [Field; SLOTS],
    losses: Vec<&'static Outcome>,
}

#[derive(Clone, Copy, Default)]
struct Field {
    shift: u32,
    bits: u32,
    unit: i64,
}

impl Packing {
    fn new(states: &States, plan: &Plan) -> Option<Self> {
        const _: () = assert!(Plan::MOST_TRIES < 1 << COUNT_BITS);
        if states.gains.iter().flat_map(|gain| gain.0).any(|ticks| ticks < 0) {
            return None;
        }
        let most = states.most_followed(plan)?;
        let mut fields = [Field::default(); SLOTS];
        let mut shift = 0;
        for (slot, field) in fields.iter_mut().enumerate() {
            let (unit, bits) = if slot <= Metric::TRIES.slot() && !plan.is_whole {
                (Metric::TRIES.ticks(1.0), COUNT_BITS)
            } else {
                let unit = common_unit(&states.gains, slot).max(1);
                let most = Some(most.0[slot]).filter(|&most| most < i64::MAX)? / unit;
                (unit, i64::BITS - most.leading_zeros())
            };
            *field = Field { shift, bits, unit };
            shift += bits;
        }
        // No count ends a trial that is played whole.
        let plan = if plan.is_whole {
            Plan { tries: u32::MAX, successes: u32::MAX, ..*plan }
        } else {
            *plan
        };
        (shift < Packed::BITS).then(|| Self { plan, fields, losses: states.losses.clone() })
    }

    fn pack(&self, ledger: &Ledger) -> Packed {
        let fields = self.fields.iter().zip(ledger.0);
        fields.map(|(field, ticks)| ((ticks / field.unit) as Packed) << field.shift).sum()
    }

    pub(super) fn unpack(&self, totals: Packed) -> Ledger {
        Ledger(self.fields.map(|field| {
            ((totals >> field.shift) as u64 & ((1 << field.bits) - 1)) as i64 * field.unit
        }))
    }

    #[inline(always)]
    fn counts(totals: Packed) -> (u32, u32) {
        let mask = (1 << COUNT_BITS) - 1;
        (totals as u32 >> COUNT_BITS & mask, totals as u32 & mask)
    }

    /// Tries and successes change only as a try ends, so this can be asked after any step.
    #[inline(always)]
    pub(super) fn is_over(&self, can_go_on: bool, totals: Packed) -> bool {
        let (tries, successes) = Self::counts(totals);
        self.plan.is_over(can_go_on, tries, successes)
    }

    pub(super) fn verdict(&self, last: &'static Outcome, totals: Packed) -> Verdict {
        match self.plan.is_whole {
            true if last == Outcome::AS_FIRST_LOST => Verdict(
                self.losses[self.unpack(totals).count(Metric::FIRST_LOSS).max(1) as usize - 1],
            ),
            true => Verdict(last),
            false => self.plan.verdict(last, Self::counts(totals).1),
        }
    }
}
