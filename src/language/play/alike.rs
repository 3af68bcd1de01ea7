//! Results of a wide roll that end a part in the same way, such as all that reach a goal. The
//! solver need follow only the first of them, and a scout finds the last.

use super::frame::Frame;
use super::heap::{Heap, Word};
use super::player::Player;
use super::trail::Scout;
use crate::dice::Explorer;
use crate::language::code::{Address, Op};
use crate::language::values::{Kind, Value};

/// With fewer results left, scouting costs more than it saves.
pub(super) const FEWEST_RESULTS: usize = 2;
const CHANCES_IN_A_STEP: u64 = 16;

#[derive(Default)]
pub(super) struct Scouting {
    /// Those of the position that paused at the roll.
    pub(super) words: Vec<Word>,
    frame: Frame,
    carried: Vec<Word>,
    trail: Vec<Word>,
    /// How many results in a row have ended with none alike. The more, the less often it looks.
    misses: u32,
}

impl Player<'_> {
    /// After one result of a roll has ended its part.
    #[inline(never)]
    pub(super) fn take_along_the_alike(&mut self, at: Address, odds: u32, explorer: &mut Explorer) {
        let Some(first) = explorer.only_way_taken() else { return };
        let dealt = &mut self.dealer.dealt[odds as usize];
        if dealt.rises_to.is_empty() {
            dealt.rises_to = rises_to(&dealt.results[..dealt.likely], &self.machine.heap);
        }
        let last = dealt.rises_to[first];
        if last - first < FEWEST_RESULTS {
            return;
        }
        self.scouting.misses += 1;
        if !self.scouting.misses.is_power_of_two() {
            return;
        }
        let (ended_at, Scouting { words, frame, .. }) = (self.machine.at, &mut self.scouting);
        self.machine.unpack_into(frame, at, &words[self.script.carried.len()..]);
        let last = last_that_fits(first, last, |way| self.scout(odds, way, way == first));
        self.machine.at = ended_at;
        if last > first {
            let alike = &self.dealer.dealt[odds as usize].results[first + 1..=last];
            explorer.take_along(alike.len(), alike.iter().map(|(_, chance)| chance).sum());
            self.dealer.steps += alike.len() as u64 / CHANCES_IN_A_STEP;
            self.scouting.misses = 0;
        }
    }

    /// Whether a result keeps to the trail, as far as the part's end.
    fn scout(&mut self, odds: u32, way: usize, lays_it: bool) -> bool {
        let (machine, Scouting { words, frame, carried, trail, .. }) =
            (&mut self.machine, &mut self.scouting);
        words[..self.script.carried.len()].clone_into(carried);
        machine.resume(frame, self.dealer.dealt[odds as usize].results[way].0);
        let mut scout = Scout::new(machine.code, trail, lays_it);
        let Ok(&Op::Return { value, .. }) = machine.run(carried, &mut scout) else { return false };
        scout.fix(machine.get(value));
        !scout.has_strayed
    }
}

/// Of ways that fit up to some point. Mostly all do, or none but the first, which is asked first.
fn last_that_fits(first: usize, last: usize, mut fits: impl FnMut(usize) -> bool) -> usize {
    if !fits(first) {
        return first;
    }
    let (mut fitting, mut beyond, mut way) = (first, last + 1, last);
    while fitting + 1 < beyond {
        *if fits(way) { &mut fitting } else { &mut beyond } = way;
        way = if way == last { first + 1 } else { fitting.midpoint(beyond) };
    }
    fitting
}

/// For each result, the last that is reached from it with no number falling on the way.
#[cold]
fn rises_to(results: &[(Word, f64)], heap: &Heap) -> Vec<usize> {
    let mut lasts = Vec::from_iter(0..results.len());
    for (at, pair) in results.windows(2).enumerate().rev() {
        if rises(&heap.value(pair[0].0), &heap.value(pair[1].0)) {
            lasts[at] = lasts[at + 1];
        }
    }
    lasts
}

fn rises(one: &Value, next: &Value) -> bool {
    match (one, next) {
        (Value::Whole(one), Value::Whole(next)) => one <= next,
        (Value::Items(one), Value::Items(next)) if [one.kind, next.kind] == [Kind::Tuple; 2] => {
            one.values.len() == next.values.len()
                && std::iter::zip(&one.values, &next.values).all(|(one, next)| rises(one, next))
        }
        _ => one == next,
    }
}
