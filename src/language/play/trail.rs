//! The sums that a roll's result went into, on the way to the next stop. Doing only those few again
//! tells whether another result takes the same turns.

use super::heap::{Heap, Word};
use super::way::{Fitted, Way};
use crate::language::code::{Code, Op, Slot};

/// How many results are tried at once.
const ABREAST: usize = 16;
const MOST_MARKS: usize = 64;

/// A value's place on the trail. The roll's result is the first.
type Mark = usize;

#[derive(Clone, Copy)]
enum Sum {
    Plus,
    Minus,
    Times,
    FloorOver,
    Lesser,
    Greater,
    Below(bool),
    Equal(bool),
    Truth(bool),
    First,
    Second,
    Itself,
}

impl Sum {
    /// For each pair of words in turn, for as long as `take` goes on. Gives how many it took.
    #[inline(always)]
    fn of_each(
        self,
        [left, right]: [&[Word]; 2],
        heap: &mut Heap,
        mut take: impl FnMut(usize, Word) -> bool,
    ) -> usize {
        macro_rules! each {
            ($sum:expr) => {
                std::iter::zip(left, right)
                    .enumerate()
                    .take_while(|&(at, (&left, &right))| {
                        $sum(left, right).is_some_and(|word| take(at, word))
                    })
                    .count()
            };
        }
        let truth = |if_so: bool| move |holds: bool| Word::truth(holds == if_so);
        match self {
            Self::Plus => each!(Word::plus),
            Self::Minus => each!(Word::minus),
            Self::Times => each!(Word::times),
            Self::FloorOver => each!(Word::floor_over),
            Self::Lesser => each!(Word::lesser),
            Self::Greater => each!(Word::greater),
            Self::Below(if_so) => each!(|left: Word, right| left.is_below(right).map(truth(if_so))),
            Self::Equal(if_so) => each!(|left: Word, right| left.equals(right).map(truth(if_so))),
            Self::Truth(if_so) => each!(|of, _| Some(heap.is_true(of)).map(truth(if_so))),
            Self::First => each!(|of, _| heap.pair(of).map(|[first, _]| first)),
            Self::Second => each!(|of, _| heap.pair(of).map(|[_, second]| second)),
            Self::Itself => each!(|of, _| Some(of)),
        }
    }
}

struct Footstep {
    sum: Sum,
    of: [Mark; 2],
    /// After both of those.
    to: Mark,
    /// What it must come to, where a turn or a total hangs on it.
    must_be: Option<Word>,
}

#[derive(Default)]
pub(super) struct Trail {
    /// For each mark, its word with each of the results that were last tried. Empty once it is lost.
    words: Vec<[Word; ABREAST]>,
    footsteps: Vec<Footstep>,
    /// The slots whose words hang on the result.
    holders: Vec<(Slot, Mark)>,
}

impl Trail {
    pub(super) fn start(&mut self, holder: Slot) {
        self.lose();
        self.words.push(Default::default());
        self.holders.push((holder, 0));
    }

    /// Something has happened that it does not show.
    fn lose(&mut self) {
        self.words.clear();
        self.footsteps.clear();
        self.holders.clear();
    }

    /// How many results, from the first on, take the same turns.
    pub(super) fn fitting(&mut self, results: &[(Word, f64)], heap: &mut Heap) -> usize {
        let mut fitting = 0;
        for results in results.chunks(ABREAST) {
            let more = self.fitting_abreast(results, heap);
            fitting += more;
            if more < ABREAST {
                break;
            }
        }
        fitting
    }

    fn fitting_abreast(&mut self, results: &[(Word, f64)], heap: &mut Heap) -> usize {
        let Some(tried) = self.words.first_mut() else { return 0 };
        let mut fitting =
            tried.iter_mut().zip(results).map(|(word, result)| *word = result.0).count();
        for &Footstep { sum, of, to, must_be } in &self.footsteps {
            let (before, [words, ..]) = self.words.split_at_mut(to) else { return 0 };
            let of = of.map(|mark| &before[mark][..fitting]);
            fitting = match must_be {
                Some(must_be) => sum.of_each(of, heap, |_, word| word == must_be),
                None => sum.of_each(of, heap, |at, word| {
                    words[at] = word;
                    true
                }),
            };
        }
        fitting
    }

    /// From now on a result fits only if it leaves the same word in this slot.
    #[inline]
    pub(super) fn fix(&mut self, slot: Slot, slots: &[Word], heap: &mut Heap) {
        self.work_out(Sum::Itself, [slot; 2], true, slots, heap);
    }

    /// Sees an operation that is about to be done the quick way, for the solver.
    #[inline(always)]
    pub(super) fn see(&mut self, op: &Fitted, slots: &[Word], heap: &mut Heap, code: &Code) {
        let (sum, of, is_a_turn) = match op.way {
            Way::Plus(left, right) => (Sum::Plus, [left, right], false),
            Way::Minus(left, right) => (Sum::Minus, [left, right], false),
            Way::Times(left, right) => (Sum::Times, [left, right], false),
            Way::FloorOver(left, right) => (Sum::FloorOver, [left, right], false),
            Way::Lesser(left, right) => (Sum::Lesser, [left, right], false),
            Way::Greater(left, right) => (Sum::Greater, [left, right], false),
            Way::Below(if_so, left, right) => (Sum::Below(if_so), [left, right], false),
            Way::Equal(if_so, left, right) => (Sum::Equal(if_so), [left, right], false),
            Way::Not(of) => (Sum::Truth(false), [of; 2], false),
            Way::IfBelow(left, right, ..) => (Sum::Below(true), [left, right], true),
            Way::IfEqual(left, right, ..) => (Sum::Equal(true), [left, right], true),
            Way::If(on, ..) => (Sum::Truth(true), [on; 2], true),
            Way::Store(_, from) | Way::Add(_, from) => (Sum::Itself, [from; 2], true),
            Way::Copy(from) => return self.hold(op.to, self.mark_of(from)),
            Way::Load(_) => return self.hold(op.to, None),
            Way::UnpackPair { from, second } => {
                let [one, other] = [Sum::First, Sum::Second]
                    .map(|item| self.work_out(item, [from; 2], false, slots, heap));
                self.hold(op.to, one);
                return self.hold(second, other);
            }
            Way::Usual(option) => {
                self.fix(option, slots, heap);
                return self.hold(op.to, None);
            }
            Way::CountUp { next, stop, .. } => {
                // Past its last number, a `for` leaves its variable as it was.
                return [next, stop, op.to].into_iter().for_each(|slot| {
                    self.fix(slot, slots, heap);
                    self.hold(slot, None);
                });
            }
            Way::Call => {
                if let Op::Call { function, ref with, .. } = code.ops[op.at as usize] {
                    let function = &code.functions[function as usize];
                    for (&parameter, &argument) in function.variables.iter().zip(with) {
                        self.hold(parameter, self.mark_of(argument));
                    }
                    function.unsure.iter().for_each(|&slot| self.hold(slot, None));
                }
                return;
            }
            Way::Return { value, link } => {
                if let Some(call) = slots[link as usize].number() {
                    self.hold(code.ops[call as usize].writes()[0], self.mark_of(value));
                }
                return;
            }
            Way::AddTicks(..) | Way::Jump(_) | Way::Loop(_) => return,
            Way::Die(_) | Way::Roll | Way::Fold | Way::Stop | Way::Slow | Way::SlowFork(_) => {
                return;
            }
        };
        let mark = self.work_out(sum, of, is_a_turn, slots, heap);
        if !is_a_turn {
            self.hold(op.to, mark);
        }
    }

    /// `None` if it does not hang on the result.
    #[inline(always)]
    fn work_out(
        &mut self,
        sum: Sum,
        of: [Slot; 2],
        is_fixed: bool,
        slots: &[Word],
        heap: &mut Heap,
    ) -> Option<Mark> {
        let marks = of.map(|slot| self.mark_of(slot));
        marks[0].or(marks[1])?;
        self.add(sum, marks, of.map(|slot| slots[slot as usize]), is_fixed, heap)
    }

    fn add(
        &mut self,
        sum: Sum,
        marks: [Option<Mark>; 2],
        words: [Word; 2],
        is_fixed: bool,
        heap: &mut Heap,
    ) -> Option<Mark> {
        let mut found = None;
        sum.of_each(words.each_ref().map(std::slice::from_ref), heap, |_, word| {
            found.replace(word).is_none()
        });
        if found.is_none() || self.words.len() >= MOST_MARKS {
            self.lose();
            return None;
        }
        let mut mark = |word| {
            self.words.push([word; _]);
            self.words.len() - 1
        };
        let mut side = |side: usize| marks[side].unwrap_or_else(|| mark(words[side]));
        let of = [side(0), side(1)];
        let to = mark(found?);
        self.footsteps.push(Footstep { sum, of, to, must_be: found.filter(|_| is_fixed) });
        Some(to)
    }

    #[inline(always)]
    fn mark_of(&self, slot: Slot) -> Option<Mark> {
        self.holders.iter().find(|holder| holder.0 == slot).map(|holder| holder.1)
    }

    #[inline(always)]
    fn hold(&mut self, slot: Slot, mark: Option<Mark>) {
        if let Some(before) = self.holders.iter().position(|holder| holder.0 == slot) {
            self.holders.swap_remove(before);
        }
        self.holders.extend(mark.filter(|_| !self.words.is_empty()).map(|mark| (slot, mark)));
        if self.holders.len() > MOST_MARKS {
            self.lose();
        }
    }
}
