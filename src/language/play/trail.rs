//! What the operations read, on the way from one result of a roll to the end of its part.
//!
//! A sum of the result and a fixed number only rises with the result, or only falls. So if two
//! results go into no other sums, and take the same turns, then so do all that lie between them.

use super::hand::Hand;
use super::heap::Word;
use super::way::{Fitted, Way};
use crate::engine::Ledger;
use crate::language::code::{Code, Op, Slot};

const MOST_WORDS: usize = 1024;

/// Lays a trail, or follows it. What it gains is dropped.
pub(super) struct Scout<'a> {
    code: &'a Code,
    trail: &'a mut Vec<Word>,
    /// How far it has followed the trail, unless it is laying it.
    followed: Option<usize>,
    pub(super) has_strayed: bool,
    totals: Ledger,
}

impl<'a> Scout<'a> {
    pub(super) fn new(code: &'a Code, trail: &'a mut Vec<Word>, lays_it: bool) -> Self {
        trail.truncate(if lays_it { 0 } else { MOST_WORDS });
        let followed = (!lays_it).then_some(0);
        Self { code, trail, followed, has_strayed: false, totals: Ledger::default() }
    }

    /// Gives what the first result read here.
    #[inline(always)]
    fn read(&mut self, word: Word) -> Word {
        let first = match &mut self.followed {
            Some(at) => self.trail.get(std::mem::replace(at, *at + 1)).copied(),
            None => (self.trail.len() < MOST_WORDS).then(|| *self.trail.push_mut(word)),
        };
        self.has_strayed |= first.is_none();
        first.unwrap_or(word)
    }

    /// A word that must be the same for all results.
    #[inline(always)]
    pub(super) fn fix(&mut self, word: Word) {
        self.has_strayed |= self.read(word) != word;
    }

    /// One of two whole numbers may differ, as long as `turn` does not.
    #[inline(always)]
    fn allow<Turn: PartialEq>(&mut self, now: [Word; 2], turn: impl Fn(i64, i64) -> Turn) {
        let first = [self.read(now[0]), self.read(now[1])];
        if first != now {
            let turn = |[left, right]: [Word; 2]| Some(turn(left.if_whole()?, right.if_whole()?));
            let both_differ = first[0] != now[0] && first[1] != now[1];
            self.has_strayed |= both_differ || turn(now).is_none() || turn(now) != turn(first);
        }
    }
}

impl Hand for Scout<'_> {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.totals
    }

    #[inline(always)]
    fn see(&mut self, op: &Fitted, slots: &[Word]) {
        let get = |slot: Slot| slots[slot as usize];
        match op.way {
            Way::Plus(left, right)
            | Way::Minus(left, right)
            | Way::Times(left, right)
            | Way::Lesser(left, right)
            | Way::Greater(left, right) => self.allow([get(left), get(right)], |_, _| ()),
            Way::FloorOver(left, right) => self.allow([get(left), get(right)], |_, parts| parts),
            Way::Below(_, left, right) | Way::IfBelow(left, right, ..) => {
                self.allow([get(left), get(right)], |left, right| left < right)
            }
            // Between a lesser and a greater lies an equal.
            Way::Equal(_, left, right) | Way::IfEqual(left, right, ..) => {
                self.allow([get(left), get(right)], |left, right| left.cmp(&right))
            }
            Way::Not(on) | Way::If(on, ..) => {
                self.allow([get(on), Word::small(0)], |number, _| number.signum())
            }
            Way::Store(_, from) | Way::Add(_, from) | Way::Usual(from) => self.fix(get(from)),
            // These only move words, or read none, or stop the scout.
            Way::Copy(_) | Way::UnpackPair { .. } | Way::Call | Way::Return { .. } => {}
            Way::Sure(_) | Way::Load(_) | Way::AddTicks(..) | Way::Jump(_) | Way::Loop(_) => {}
            Way::Die(_) | Way::Roll | Way::Fold | Way::Stop => {}
            Way::CountUp { .. } | Way::Slow | Way::SlowFork(_) => {
                match &self.code.ops[op.at as usize] {
                    Op::Unpack { .. } => {}
                    op => op.each_read(|slot| self.fix(get(slot))),
                }
            }
        }
    }
}
