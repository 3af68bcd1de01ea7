//! Results of a wide roll that end a try in the same way, such as all that reach a goal. The
//! solver need follow only one of them, and the others need only fit its trail.

use super::hand::Hand;
use super::heap::{Heap, Word};
use super::player::Player;
use super::quick::Hitch;
use super::trail::Trail;
use super::way::Fitted;
use crate::dice::Explorer;
use crate::engine::Ledger;
use crate::language::code::{Address, Code, Op};

/// With fewer results left, looking ahead costs more than it saves.
const FEWEST_RESULTS: usize = 8;
const FITTINGS_IN_A_STEP: u64 = 4;

/// Plays one result for its trail. What that gains is dropped, since it is followed for itself too.
struct Scout<'a> {
    trail: &'a mut Trail,
    code: &'a Code,
    totals: Ledger,
}

impl Hand for Scout<'_> {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.totals
    }

    #[inline(always)]
    fn see(&mut self, op: &Fitted, slots: &[Word], heap: &mut Heap) {
        self.trail.see(op, slots, heap, self.code);
    }
}

impl Player<'_> {
    /// For a part that has paused at a roll, with these words.
    #[inline(never)]
    pub(super) fn look_ahead(
        &mut self,
        at: Address,
        odds: u32,
        words: &[Word],
        explorer: &mut Explorer,
    ) {
        let Some(ways) =
            explorer.untried_ways().filter(|ways| ways.end() - ways.start() >= FEWEST_RESULTS)
        else {
            return;
        };
        let results = &self.dealer.dealt[odds as usize].results[ways];
        let (carried, variables) = words.split_at(self.script.carried.len());
        let (machine, trail) = (&mut self.machine, &mut self.trail);
        machine.allow_a_try();
        machine.unpack(at, variables);
        machine.give(results[0].0);
        trail.start(machine.op().writes()[0]);
        let mut scout = Scout { trail, code: machine.code, totals: Ledger::default() };
        // A trail shows only the quick ways.
        let hitch = machine.run_quickly(&mut carried.to_vec(), &mut scout);
        if let (Hitch::Stop, &Op::Return { value, .. }) = (hitch, machine.op()) {
            trail.fix(value, &machine.slots, &mut machine.heap);
            let alike = &results[1..][..trail.fitting(&results[1..], &mut machine.heap)];
            self.dealer.steps += alike.len() as u64 / FITTINGS_IN_A_STEP;
            explorer.take_along(alike.len(), alike.iter().map(|(_, chance)| chance).sum());
        }
    }
}
