//! The direct path: the rules played die by die, for rituals too large for a table.

use super::Tally;
use crate::dice::{Dice, Thrown};
use crate::engine::{Amount, Ledger, Metric, Outcome, Plan, SLOTS, System, Table, Verdict};

struct Direct {
    dice: Thrown,
    totals: Ledger,
}

impl crate::sealed::Sealed for Direct {}

impl Dice for Direct {
    #[inline(always)]
    fn die(&mut self, sides: u32) -> i32 {
        self.dice.die(sides)
    }

    #[inline(always)]
    fn handful(&mut self, dice: u32, sides: u32, each: impl FnMut(i32)) {
        self.dice.handful(dice, sides, each);
    }

    #[inline(always)]
    fn chance(&mut self, chance: f64) -> bool {
        self.dice.chance(chance)
    }
}

impl Table for Direct {
    #[inline(always)]
    fn add(&mut self, metric: Metric, amount: impl Amount) {
        self.totals.add(metric, amount);
    }
}

#[derive(Clone, Copy)]
struct Recent {
    totals: Ledger,
    verdict: Verdict,
    trials: u64,
}

const RECENT_BITS: u32 = 10;

pub(in crate::engine) fn play<S: System>(
    system: &S,
    plan: &Plan,
    dice: Thrown,
    trials: u32,
    tally: &mut Tally,
) {
    let mut table = Direct { dice, totals: Ledger::default() };
    // Most trials end as another did, so results gather here before they go to the histograms.
    let nothing =
        Recent { totals: table.totals, verdict: Verdict(Outcome::UNAFFORDABLE), trials: 0 };
    let mut recent = Box::new([nothing; 1 << RECENT_BITS]);
    for _ in 0..trials {
        table.totals = Ledger::default();
        let verdict = plan.play(system, &mut table, |_, _, _| {});
        let totals = table.totals;

        let outcome = std::ptr::from_ref(verdict.0);
        let mixed = (0..SLOTS).fold(outcome as u64, |mix, slot| {
            mix ^ (totals.0[slot] as u64).rotate_left(5 * slot as u32 + 3)
        });
        let place = mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - RECENT_BITS);
        let seen = &mut recent[place as usize];
        let differs = seen.totals.0.iter().zip(totals.0).fold(0, |bits, (a, b)| bits | (a ^ b));
        if differs != 0 || !std::ptr::eq(seen.verdict.0, outcome) {
            tally.add(seen.verdict, &seen.totals, seen.trials);
            *seen = Recent { totals, verdict, trials: 0 };
        }
        seen.trials += 1;
    }
    recent.iter().for_each(|seen| tally.add(seen.verdict, &seen.totals, seen.trials));
}
