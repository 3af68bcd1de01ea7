//! Results of a wide roll that end a try in the same way, such as all that reach a goal. The
//! solver need follow only one of them, and the others need only fit its trail.

use super::heap::Word;
use super::player::Player;
use super::trail::FEWEST_RESULTS;
use crate::dice::Explorer;
use crate::language::code::{Address, Op};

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
        let (carried, variables) = words.split_at(self.script.carried.len());
        let (machine, trail) = (&mut self.machine, &mut self.trail);
        let [(first, _), others @ ..] = &self.dealer.dealt[odds as usize].results[ways] else {
            return;
        };
        machine.allow_a_try();
        machine.unpack(at, variables);
        // A fault is met again when its result is followed.
        let stop = machine.run_leaving(trail, *first, &mut carried.to_vec());
        if let Ok(&Op::Return { value, .. }) = stop {
            trail.fix(value, &machine.slots, &mut machine.heap);
            let mut ways = 0;
            while let more @ 1.. = trail.fitting(&others[ways..], &mut machine.heap) {
                ways += more;
            }
            let chance = others[..ways].iter().map(|(_, chance)| chance).sum();
            self.dealer.steps += ways as u64;
            explorer.take_along(ways, chance);
        }
    }
}
