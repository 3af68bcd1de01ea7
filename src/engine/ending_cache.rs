//! A direct-mapped cache in front of a tally. Most trials end as another did, and adding to a tally
//! is slow.

use super::{Ledger, MetricId, OutcomeId, Sheet, Tally};

const BITS: u32 = 10;

pub(super) struct EndingCache {
    /// A ritual uses few of a ledger's slots, and only these are kept.
    slots: Vec<MetricId>,
    /// Each entry is its count of trials, and then the ticks in each of `slots`.
    entries: Vec<i64>,
    outcomes: Vec<OutcomeId>,
}

impl EndingCache {
    pub(super) fn new(sheet: &Sheet) -> Self {
        let mut slots = Vec::from_iter(sheet.metrics.iter().map(|metric| metric.id()));
        // Any ritual's rests take time, and any procedure with checkpoints may record a failure.
        slots.extend((!slots.contains(&MetricId::MINUTES)).then_some(MetricId::MINUTES));
        slots.extend((!sheet.checkpoints.is_empty()).then_some(MetricId::RECORDED_FAILURE));
        Self {
            entries: vec![0; (1 + slots.len()) << BITS],
            outcomes: vec![OutcomeId::FELL_SHORT; 1 << BITS],
            slots,
        }
    }

    /// Counts a trial, and leaves its totals at 0 for the next.
    #[inline(always)]
    pub(super) fn take(&mut self, outcome: OutcomeId, totals: &mut Ledger, tally: &mut Tally) {
        let hash = self.slots.iter().fold(u64::from(outcome.bits()), |hash, &slot| {
            hash.rotate_left(7).wrapping_add(totals[slot] as u64)
        });
        let place = (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - BITS)) as usize;
        let first = place * (1 + self.slots.len());
        let seen = self.slots.iter().zip(&self.entries[first + 1..]);
        let differs = seen.fold(0, |bits, (&slot, ticks)| bits | (totals[slot] ^ ticks));
        if differs != 0 || self.outcomes[place] != outcome {
            self.replace(place, outcome, totals, tally);
        }
        self.entries[first] += 1;
        *totals = Ledger::default();
    }

    #[inline(never)]
    fn replace(&mut self, place: usize, outcome: OutcomeId, totals: &Ledger, tally: &mut Tally) {
        let (width, mut seen) = (1 + self.slots.len(), Ledger::default());
        let entry = &mut self.entries[place * width..][..width];
        for (&slot, ticks) in self.slots.iter().zip(&mut entry[1..]) {
            seen.0[slot.slot()] = std::mem::replace(ticks, totals[slot]);
        }
        let outcome = std::mem::replace(&mut self.outcomes[place], outcome);
        tally.add(outcome, &seen, std::mem::take(&mut entry[0]) as u64);
    }

    pub(super) fn empty_into(mut self, tally: &mut Tally) {
        for place in 0..self.outcomes.len() {
            self.replace(place, OutcomeId::FELL_SHORT, &Ledger::default(), tally);
        }
    }
}
