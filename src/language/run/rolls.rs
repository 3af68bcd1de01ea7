//! This file checks the arguments of each kind of roll, and throws it.

use super::interpreter::Interpreter;
use crate::dice::Dice;
use crate::language::bytecode::Register;
use crate::language::ir::{FIRST_STATIC, RollKind};
use crate::language::limits::{MOST_DICE, MOST_SIDES};
use crate::language::mistake::{Evaluated, fault};
use crate::language::notation::Notation;
use crate::language::values::{Heap, Kind, Value, Word};
use crate::words::{count, number, shortened};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const MOST_NOTATIONS: usize = 200;

/// The cache keeps the texts that `roll` has been given, so that each is parsed once.
#[derive(Default)]
pub(super) struct Notations(FxHashMap<Box<str>, Rc<Notation>>);

/// All sides of a die are equally likely.
#[derive(Clone, Copy)]
pub(super) enum Die {
    Numbers {
        first: i64,
        step: i64,
        sides: u32,
    },
    /// The word is a collection, whose items are the faces.
    Faces(Word),
}

#[derive(Clone)]
pub(super) enum Throw {
    Die(Die),
    Pool {
        dice: usize,
        die: Die,
    },
    Weighted {
        items: Word,
        weights: Word,
        total: f64,
    },
    /// The word is the notation's text.
    Written(Rc<Notation>, Word),
    Chance(f64),
}

impl Die {
    fn new(heap: &Heap, of: Word) -> Evaluated<Self> {
        let fix = match heap.value(of) {
            Value::Whole(sides @ 1..=MOST_SIDES) => {
                return Ok(Self::Numbers { first: 1, step: 1, sides: sides as u32 });
            }
            Value::Collection(it)
                if (it.kind.is_a_sequence() || it.kind == Kind::Set) && !it.items.is_empty() =>
            {
                return Ok(Self::Faces(of));
            }
            Value::Text(_) => "dice in quotes go to roll(), as in roll(\"2d6\")",
            _ => "give d() a whole number of sides, from 1 to 1,000,000, or a list of faces",
        };
        fault(format!("{} is no die", heap.described(of)), fix)
    }

    fn counting(first: i64, stop: i128, step: i64) -> Evaluated<Self> {
        let sides =
            (stop - i128::from(first) + i128::from(step - step.signum())).checked_div(step.into());
        match sides.map(|sides| sides.clamp(0, i64::MAX.into()) as i64) {
            Some(sides @ 1..=MOST_SIDES) => Ok(Self::Numbers { first, step, sides: sides as u32 }),
            Some(1..) => fault(
                "this picks from over 1,000,000 numbers, which is the limit",
                "use chance() for so fine a chance",
            ),
            _ => fault("there is no number in this range", "give the lower end first"),
        }
    }

    #[inline]
    pub(super) fn sides(self, heap: &Heap) -> usize {
        match self {
            Self::Numbers { sides, .. } => sides as usize,
            Self::Faces(faces) => heap.items(faces).len(),
        }
    }

    /// The sides are counted from 0.
    #[inline]
    pub(super) fn face(self, heap: &mut Heap, side: usize) -> Word {
        match self {
            Self::Numbers { first, step, .. } => {
                heap.whole(first.wrapping_add(step.wrapping_mul(side as i64)))
            }
            Self::Faces(faces) => heap.items(faces)[side],
        }
    }

    #[inline]
    fn throw(self, heap: &mut Heap, dice: &mut impl Dice) -> Word {
        let shown_on = |side: i32| match self {
            Self::Numbers { first, step, .. } => {
                Some(first.wrapping_add(step.wrapping_mul(i64::from(side) - 1)))
            }
            Self::Faces(faces) => heap.as_whole(heap.items(faces)[side as usize - 1]),
        };
        let side = dice.marked_die(self.sides(heap) as u32, shown_on);
        self.face(heap, side as usize - 1)
    }

    fn describe(self, heap: &Heap) -> String {
        match self {
            Self::Numbers { first: 1, step: 1, sides } => format!("d{sides}"),
            Self::Numbers { sides, .. } => format!("one of {}", count(sides, "numbers")),
            Self::Faces(_) => format!("a die of {}", count(self.sides(heap) as f64, "faces")),
        }
    }
}

impl Interpreter<'_> {
    /// Checks the arguments of a roll.
    #[inline]
    pub(super) fn throw_of(
        &mut self,
        roll: RollKind,
        arguments: &[Register],
        notations: &mut Notations,
    ) -> Evaluated<Throw> {
        let at = |place: usize| arguments.get(place).map_or(Word::UNSET, |&it| self.get(it));
        let (first, second, third, heap) = (at(0), at(1), at(2), &mut self.heap);
        let end = |word: Word| heap.whole_as(word, "a range's end");
        match roll {
            RollKind::Die => Die::new(heap, first).map(Throw::Die),
            RollKind::Between => {
                Die::counting(end(first)?, i128::from(end(second)?) + 1, 1).map(Throw::Die)
            }
            RollKind::Range => {
                Die::counting(end(first)?, end(second)?.into(), end(third)?).map(Throw::Die)
            }
            RollKind::Pool => match heap.whole_as(first, "the number of dice")? {
                dice @ 0..=MOST_DICE => {
                    Ok(Throw::Pool { dice: dice as usize, die: Die::new(heap, second)? })
                }
                dice => {
                    fault(format!("a pool cannot have {dice} dice"), "give it 0 to 10,000 dice")
                }
            },
            RollKind::Choice => choice(heap, first, second),
            RollKind::Chance => match heap.amount(first) {
                Some(chance @ 0.0..=1.0) => Ok(Throw::Chance(chance)),
                _ => fault(
                    format!("{} is no chance", heap.described(first)),
                    "a chance runs from 0 to 1: write 25% as 0.25",
                ),
            },
            RollKind::Notation => match heap.as_text(first) {
                Some(text) => Ok(Throw::Written(notations.read(text)?, first)),
                None => fault(
                    format!("{} is no dice", heap.described(first)),
                    "give roll() text, as in roll(\"2d6\") or roll(f\"{dice}d6\")",
                ),
            },
        }
    }

    /// Shuffles a list, or with no dice hides its cards. Returns its length before any were
    /// dropped.
    pub(super) fn shuffle(
        &mut self,
        list: Word,
        kept: Word,
        dice: Option<&mut impl Dice>,
    ) -> Evaluated<usize> {
        let cards = self.heap.items(list).len();
        let kept = if kept == Word::UNSET {
            cards as i64
        } else {
            self.heap.whole_as(kept, "the size of a sample")?
        };
        if self.heap.kind(list) != Some(Kind::List) {
            return fault(
                format!("{} cannot be shuffled", self.heap.described(list)),
                "make a list of it first, with list(…)",
            );
        } else if !(0..=cards as i64).contains(&kept) {
            return fault(
                format!("{kept} cannot be drawn from {}", count(cards as f64, "items")),
                "draw no more than there are, with min(…)",
            );
        }
        match dice {
            None => self.heap.shuffle_lazily(list, kept as usize)?,
            Some(dice) => {
                for place in 0..(kept as usize).min(cards.saturating_sub(1)) {
                    let shown_on = |side: i32| {
                        self.heap.as_whole(self.heap.items(list)[place + side as usize - 1])
                    };
                    let side = dice.marked_die((cards - place) as u32, shown_on);
                    self.heap.swap(list, [place, place + side as usize - 1])?;
                }
                self.heap.truncate(list, kept as usize)?;
                self.work.note_a_roll();
            }
        }
        self.work.done += 2 * cards as u64;
        self.heap.set_detail(list, 0, self.info().detail);
        Ok(cards)
    }

    /// Turns a hidden card into the undrawn card at an index. The current operation then runs
    /// again.
    pub(super) fn reveal(&mut self, hidden: Word, place: usize) -> Evaluated<()> {
        let card = self.heap.reveal(hidden, place)?;
        let registers = self.registers.iter_mut().take(FIRST_STATIC as usize);
        registers.filter(|word| **word == hidden).for_each(|word| *word = card);
        self.note_a_roll(card);
        Ok(())
    }
}

fn choice(heap: &mut Heap, of: Word, weights: Word) -> Evaluated<Throw> {
    let items = if heap.as_text(of).is_some() { heap.listed(of)? } else { of };
    let length = match heap.sequence(items).map(<[Word]>::len) {
        None => {
            return fault(
                format!("nothing can be picked from {}", heap.described(of)),
                "give a list, as list(…) makes",
            );
        }
        Some(0) => {
            return fault("there is nothing left to pick from", "test the list first, with `if`");
        }
        Some(_) if [Word::UNSET, Word::NONE].contains(&weights) => {
            return Ok(Throw::Die(Die::Faces(items)));
        }
        Some(length) => length,
    };
    let weights = heap.listed(weights)?;
    let amounts =
        heap.items(weights).iter().map(|&weight| heap.amount(weight).filter(|it| *it >= 0.0));
    match amounts.sum::<Option<f64>>() {
        Some(total) if total > 0.0 && total.is_finite() && heap.items(weights).len() == length => {
            Ok(Throw::Weighted { items, weights, total })
        }
        _ => fault(
            format!(
                "{} are not the weights of {}",
                heap.described(weights),
                count(length as f64, "items")
            ),
            "give a number of 0 or more for each, and at least one above 0",
        ),
    }
}

impl Notations {
    fn read(&mut self, text: &str) -> Evaluated<Rc<Notation>> {
        if let Some(known) = self.0.get(text) {
            return Ok(known.clone());
        } else if self.0.len() > MOST_NOTATIONS {
            self.0.clear();
        }
        let notation = Rc::new(Notation::parse(text)?);
        self.0.insert(text.into(), notation.clone());
        Ok(notation)
    }
}

impl Throw {
    /// Counts the operations that the throw takes.
    #[inline]
    pub(super) fn work(&self, heap: &Heap) -> usize {
        match *self {
            Self::Written(ref notation, text) => {
                4 * notation.dice() + heap.as_text(text).map_or(0, str::len)
            }
            Self::Pool { dice, .. } => 4 * dice,
            Self::Weighted { items, .. } => 4 * heap.items(items).len(),
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn is_sure(&self) -> bool {
        matches!(self, Self::Die(Die::Numbers { sides: 1, .. }) | Self::Chance(0.0 | 1.0))
    }

    /// `shown` is called with every face.
    #[inline]
    pub(super) fn throw(
        &self,
        heap: &mut Heap,
        dice: &mut impl Dice,
        mut shown: impl FnMut(Word),
    ) -> Evaluated<Word> {
        let face = match *self {
            Self::Die(die) => die.throw(heap, dice),
            Self::Chance(chance) => return Ok(Word::truth(dice.chance(chance))),
            Self::Written(ref notation, _) => {
                let total = notation
                    .throw(dice, &mut |face| Word::whole(face).into_iter().for_each(&mut shown));
                return Ok(heap.whole(total));
            }
            Self::Pool { dice: size, die } => {
                let mut faces = heap.vector();
                faces.extend((0..size).map(|_| die.throw(heap, dice)).inspect(|&face| shown(face)));
                heap.sort(&mut faces, None, false)?;
                return heap.collect(Kind::List, faces);
            }
            Self::Weighted { items, weights, total } => {
                let (mut left, mut picked) = (total, 0);
                let weights =
                    heap.items(weights).iter().map(|&it| heap.amount(it).unwrap_or_default());
                for (place, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
                    picked = place;
                    if dice.chance(weight / left.max(weight)) {
                        break;
                    }
                    left -= weight;
                }
                heap.items(items)[picked]
            }
        };
        shown(face);
        Ok(face)
    }

    /// Returns the throw's line in a trace.
    pub(super) fn describe(&self, heap: &Heap, faces: &str, result: Word) -> String {
        match *self {
            Self::Die(die) => format!("{} {faces}", die.describe(heap)),
            Self::Pool { dice, die } => format!("{dice} × {} {faces}", die.describe(heap)),
            Self::Weighted { items, .. } => format!(
                "one of {} by weight {faces}",
                count(heap.items(items).len() as f64, "items")
            ),
            Self::Written(_, text) => {
                format!(
                    "{} {faces} = {}",
                    shortened(heap.as_text(text).unwrap_or_default(), 60),
                    heap.written(result)
                )
            }
            Self::Chance(chance) => {
                format!(
                    "a chance of {}%: {}",
                    number(100.0 * chance),
                    if heap.is_true(result) { "yes" } else { "no" }
                )
            }
        }
    }
}
