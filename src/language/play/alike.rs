//! Results of a wide roll that end a try in the same way, such as all that reach a goal. The
//! solver need follow only one of them, and running the others to their end here costs far less.

use super::heap::Word;
use super::player::Player;
use crate::dice::Explorer;
use crate::engine::Ledger;
use crate::language::code::{Address, Op};

/// With fewer results left, looking ahead costs more than it saves.
const FEWEST_RESULTS: usize = 8;

#[derive(Default, PartialEq)]
struct Ending {
    returned: Word,
    carried: Vec<Word>,
    gain: Ledger,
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
        let Some(mut ways) =
            explorer.untried_ways().filter(|ways| ways.end() - ways.start() >= FEWEST_RESULTS)
        else {
            return;
        };
        let (carried, variables) = words.split_at(self.script.carried.len());
        let mut play = |way: usize, ending: &mut Ending| {
            let (result, chance) = self.dealer.dealt[odds as usize].results[way];
            carried.clone_into(&mut ending.carried);
            ending.gain = Ledger::default();
            self.dealer.steps += 1;
            self.machine.allow_a_try();
            self.machine.unpack(at, variables);
            self.machine.give(result);
            // A fault is met again when its result is followed.
            let op = self.machine.run(&mut ending.carried, &mut ending.gain).ok()?;
            let Op::Return { value, .. } = *op else { return None };
            ending.returned = self.machine.get(value);
            Some(chance)
        };
        let (mut first, mut next) = (Ending::default(), Ending::default());
        if ways.next().and_then(|way| play(way, &mut first)).is_some() {
            let alike = ways.map_while(|way| play(way, &mut next).filter(|_| next == first));
            let (ways, chance) =
                alike.fold((0, 0.0), |(ways, sum), chance| (ways + 1, sum + chance));
            explorer.take_along(ways, chance);
        }
    }
}
