//! The inner loop: operations on plain whole numbers and truths.

use super::fitting::{NOT_FITTED, Place};
use super::hand::Hand;
use super::heap::Word;
use super::machine::{Machine, enter};
use super::way::Way;
use super::work::OPERATIONS_IN_A_DRAW;
use crate::language::code::{Address, Slot};
use crate::language::limits::MOST_SIDES;

/// Why the quick ways go no further.
pub(super) enum Hitch {
    NotFitted(Address),
    Slow,
    /// The operation is the player's to finish.
    Stop,
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn run_quickly(&mut self, carried: &mut [Word], hand: &mut impl Hand) -> Hitch {
        let (fitted, slots) = (self.fitted.as_slice(), self.slots.as_mut_slice());
        // Work is counted at each jump, by the places passed since the last.
        let (mut beside, mut landed) = (self.place as usize, self.place as usize);
        let (hitch, op) = loop {
            let op = &fitted[beside];
            beside += 1;
            hand.see(op, slots);
            let get = |slot: Slot| slots[slot as usize];
            let passed = || (beside - landed) as u64;
            macro_rules! plain {
                ($found:expr) => {{
                    let Some(found) = $found else {
                        std::hint::cold_path();
                        break (Hitch::Slow, op);
                    };
                    found
                }};
            }
            macro_rules! give {
                ($word:expr) => {{
                    slots[op.to as usize] = $word;
                    continue;
                }};
            }
            macro_rules! take {
                ($result:expr) => {{
                    self.work.note_a_roll();
                    self.last_rolls.note(op.at, $result);
                    give!($result)
                }};
            }
            let target = match op.way {
                Way::Copy(from) => give!(get(from)),
                Way::Sure(truth) => give!(Word::truth(truth)),
                Way::Plus(left, right) => give!(plain!(get(left).plus(get(right)))),
                Way::Minus(left, right) => give!(plain!(get(left).minus(get(right)))),
                Way::Times(left, right) => give!(plain!(get(left).times(get(right)))),
                Way::FloorOver(left, right) => give!(plain!(get(left).floor_over(get(right)))),
                Way::Lesser(left, right) => give!(plain!(get(left).lesser(get(right)))),
                Way::Greater(left, right) => give!(plain!(get(left).greater(get(right)))),
                Way::Not(of) => give!(Word::truth(!self.heap.is_true(get(of)))),
                Way::Below(if_so, left, right) => {
                    give!(Word::truth(plain!(get(left).is_below(get(right))) == if_so))
                }
                Way::Equal(if_so, left, right) => {
                    give!(Word::truth(plain!(get(left).equals(get(right))) == if_so))
                }
                Way::Load(number) => give!(plain!(carried[usize::from(number)].if_set())),
                Way::Usual(option) if get(option).is_a_truth() => give!(get(option)),
                Way::UnpackPair { from, second } => {
                    let [one, other] = plain!(self.heap.pair(get(from)));
                    (slots[op.to as usize], slots[second as usize]) = (one, other);
                    continue;
                }
                Way::Store(number, from) => {
                    carried[usize::from(number)] = get(from);
                    continue;
                }
                Way::AddTicks(total, ticks) => {
                    hand.totals().add_ticks(total.into(), ticks);
                    continue;
                }
                Way::Add(total, amount) => {
                    let Some(ticks) = self.heap.ticks(get(amount), total.into()) else {
                        break (Hitch::Stop, op);
                    };
                    hand.totals().add_ticks(total.into(), ticks);
                    continue;
                }
                Way::IfBelow(left, right, when, target) => {
                    if plain!(get(left).is_below(get(right))) == when { target } else { continue }
                }
                Way::IfEqual(left, right, when, target) => {
                    if plain!(get(left).equals(get(right))) == when { target } else { continue }
                }
                Way::If(on, when, target) => {
                    if self.heap.is_true(get(on)) == when {
                        target
                    } else {
                        continue;
                    }
                }
                Way::CountUp { next, stop, done } => {
                    let number = get(next);
                    if plain!(number.is_below(get(stop))) {
                        slots[next as usize] = plain!(number.plus(Word::small(1)));
                        give!(number.as_whole())
                    }
                    done
                }
                Way::Jump(target) => target,
                Way::Loop(top) if self.work.allows(passed()) => {
                    self.has_looped = true;
                    top
                }
                Way::Die(sides)
                    if let Some(sides @ 2..=MOST_SIDES) = get(sides).number()
                        && let Some(face) = hand.die(sides as u32) =>
                {
                    take!(face)
                }
                Way::Roll | Way::Fold
                    if self.work.allows(passed())
                        && let Some(result) =
                            hand.draw(op.at, [slots, carried], self.memo.clearings) =>
                {
                    self.work.done += OPERATIONS_IN_A_DRAW;
                    take!(result)
                }
                Way::Fold if self.folds && self.work.allows(passed()) => {
                    break (Hitch::Stop, op);
                }
                Way::Call | Way::Fold if self.work.allows(passed()) => {
                    enter(self.code, slots, op.at)
                }
                Way::Return { value, link } if let Some(call) = get(link).number() => {
                    let call = self.places[call as usize] as usize;
                    slots[fitted[call].to as usize] = get(value);
                    self.work.done += passed();
                    (beside, landed) = (call + 1, call + 1);
                    continue;
                }
                Way::Return { .. } | Way::Usual(_) | Way::Die(_) | Way::Roll | Way::Stop => {
                    break (Hitch::Stop, op);
                }
                Way::Slow | Way::SlowFork(_) | Way::Loop(_) | Way::Call | Way::Fold => {
                    break (Hitch::Slow, op);
                }
            };
            let place = self.places[target as usize];
            if place == NOT_FITTED {
                std::hint::cold_path();
                break (Hitch::NotFitted(target), op);
            }
            self.work.done += passed();
            (beside, landed) = (place as usize, place as usize);
        };
        self.work.done += (beside - landed) as u64;
        (self.place, self.at) = (beside as Place - 1, op.at);
        hitch
    }
}
