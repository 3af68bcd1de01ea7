//! Packing all of a trial's totals into the bit fields of one integer, so that a step is one
//! addition.

use crate::engine::{Ledger, MetricId, OutcomeId, Plan, SLOTS, StateGraph};
use std::hash::Hash;
use std::ops::{Add, BitOr};

/// This holds all of a trial's totals. Successes and tries have the lowest bits.
pub(super) type Packed = u128;

/// This is [`Packed`], or as much of it as a ritual needs. The narrower it is, the more trials the
/// cache holds.
pub(super) trait PackedWord:
    Copy + Default + 'static + Eq + Hash + Add<Output = Self> + BitOr<Output = Self> + Into<Packed>
{
    fn of(packed: Packed) -> Self;
}

macro_rules! totals {
    ($($width:ty),*) => {$(
        impl PackedWord for $width {
            #[inline(always)]
            fn of(packed: Packed) -> Self {
                packed as Self
            }
        }
    )*};
}

totals!(u32, u64, Packed);

pub(super) struct Packing {
    plan: Plan,
    fields: [BitField; SLOTS],
    pub(super) bits: u32,
    /// A trial starts with these totals. Its two counts start as far below a power of two as the
    /// plan lets them rise.
    pub(super) initial: Packed,
    /// This masks those two powers, so one test tells whether the plan is over.
    over: Packed,
}

#[derive(Clone, Copy, Default)]
struct BitField {
    shift: u32,
    bits: u32,
    unit: i64,
}

impl Packing {
    pub(super) fn new(graph: &StateGraph, plan: &Plan) -> Option<Self> {
        if graph.gains.iter().flat_map(|gain| gain.0).any(|ticks| ticks < 0) {
            return None;
        }
        let most = graph.most_explored(plan)?;
        let mut fields = [BitField::default(); SLOTS];
        let (mut shift, mut initial, mut over) = (0, 0, 0);
        // No count ends a trial that is played whole.
        let counts = if plan.is_whole { &[][..] } else { &[plan.successes, plan.tries] };
        for slot in 0..SLOTS {
            let (unit, most) = match counts.get(slot) {
                Some(&count) => {
                    let power = count.next_power_of_two();
                    initial |= Packed::from(power - count) << shift;
                    over |= Packed::from(power) << shift;
                    // Successes never pass their goal, and tries never pass theirs.
                    (MetricId::TRIES.ticks(1.0), power.into())
                }
                None if slot == MetricId::UNSAMPLED.slot() => (i64::MAX, 0),
                None => {
                    let unit = graph.common_unit(slot).max(1);
                    (unit, Some(most.0[slot]).filter(|&most| most < i64::MAX)? / unit)
                }
            };
            // Pages and minutes, or gold and silver, differ only by a factor, and share their bits.
            let is_alike = |&other: &usize| {
                let in_units =
                    |gain: &Ledger| gain.0[other] / fields[other].unit == gain.0[slot] / unit;
                fields[other].bits > 0 && most > 0 && graph.gains.iter().all(in_units)
            };
            fields[slot] = match (counts.len()..slot).find(is_alike) {
                Some(other) => BitField { unit, ..fields[other] },
                None => BitField { shift, bits: i64::BITS - most.leading_zeros(), unit },
            };
            shift = shift.max(fields[slot].shift + fields[slot].bits);
        }
        (shift < Packed::BITS).then_some(Self { plan: *plan, fields, bits: shift, initial, over })
    }

    pub(super) fn tries(&self) -> u32 {
        self.plan.tries
    }

    #[inline(always)]
    pub(super) fn is_over(&self, totals: impl PackedWord) -> bool {
        totals.into() & self.over != 0
    }

    pub(super) fn pack(&self, ledger: &Ledger) -> Packed {
        let fields = self.fields.iter().zip(ledger.0);
        fields
            .map(|(field, ticks)| ((ticks / field.unit) as Packed) << field.shift)
            .fold(0, |all, field| all | field)
    }

    pub(super) fn unpack(&self, totals: Packed) -> Ledger {
        let (mut ledger, gained) = (Ledger::default(), totals - self.initial);
        for (total, field) in ledger.0.iter_mut().zip(&self.fields).filter(|it| it.1.bits > 0) {
            *total = ((gained >> field.shift) as u64 & ((1 << field.bits) - 1)) as i64 * field.unit;
        }
        ledger
    }

    pub(super) fn final_outcome(&self, last: OutcomeId, totals: &Ledger) -> OutcomeId {
        match self.plan.is_whole {
            true => last,
            false => self.plan.final_outcome(last, totals.count(MetricId::SUCCESSES)),
        }
    }
}
