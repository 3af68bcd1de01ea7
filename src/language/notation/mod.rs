//! This module parses, throws and finds the odds of dice notation, such as `4d6kh3 + 2`.

mod odds;
mod parse;
mod words;

pub(super) use odds::{LEAST, TAIL};

use crate::dice::Dice;
use std::ops::RangeInclusive;

/// The parser has checked that no total of a notation overflows.
#[derive(Clone, Debug)]
pub(super) enum Notation {
    Number(i64),
    Pool(Pool),
    /// Each term has a sign, 1 or −1.
    Sum(Vec<(i64, Notation)>),
    Product(Vec<Notation>),
}

/// A pool is some dice of one kind. Its fields apply in their order.
#[derive(Clone, Debug)]
pub(super) struct Pool {
    dice: i64,
    faces: RangeInclusive<i64>,
    reroll: Option<Reroll>,
    /// A face outside this range counts as its nearer end.
    clamp: RangeInclusive<i64>,
    explosion: Option<Explosion>,
    keep: Option<Keep>,
    /// With a target, the pool is worth the number of its dice that lie in it.
    target: Option<RangeInclusive<i64>>,
}

#[derive(Clone, Debug)]
struct Reroll {
    faces: RangeInclusive<i64>,
    is_once: bool,
}

/// An explosion says what becomes of the die that a top face earns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Explosion {
    AddsUp,
    CountsAlone,
}

#[derive(Clone, Copy, Debug)]
struct Keep {
    dice: i64,
    is_highest: bool,
}

impl Notation {
    /// Counts the dice that are thrown before any reroll or explosion.
    pub(super) fn dice(&self) -> usize {
        match self {
            Self::Number(_) => 0,
            Self::Pool(pool) => pool.dice as usize,
            Self::Sum(terms) => {
                terms.iter().map(|(_, term)| term.dice()).fold(0, usize::saturating_add)
            }
            Self::Product(factors) => factors.iter().map(Self::dice).fold(0, usize::saturating_add),
        }
    }

    pub(super) fn explodes(&self) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Pool(pool) => pool.explosion.is_some() && pool.dice > 0,
            Self::Sum(terms) => terms.iter().any(|(_, term)| term.explodes()),
            Self::Product(factors) => factors.iter().any(Self::explodes),
        }
    }

    /// `shown` is called with every face.
    pub(super) fn throw(&self, dice: &mut impl Dice, shown: &mut impl FnMut(i64)) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Pool(pool) => pool.throw(dice, shown),
            Self::Sum(terms) => {
                terms.iter().map(|(sign, term)| sign * term.throw(dice, shown)).sum()
            }
            Self::Product(factors) => {
                factors.iter().map(|factor| factor.throw(dice, shown)).product()
            }
        }
    }
}

impl Pool {
    fn top(&self) -> i64 {
        *self.faces.end()
    }

    fn sides(&self) -> i64 {
        self.top() - self.faces.start() + 1
    }

    fn clamped(&self, face: i64) -> i64 {
        face.clamp(*self.clamp.start(), *self.clamp.end())
    }

    /// Returns what a die adds to the pool's total.
    fn worth(&self, die: i64) -> i64 {
        self.target.as_ref().map_or(die, |target| i64::from(target.contains(&die)))
    }

    fn throw(&self, dice: &mut impl Dice, shown: &mut impl FnMut(i64)) -> i64 {
        let mut face = || {
            let shown_on = |side: i32| i64::from(side) + self.faces.start() - 1;
            let face = shown_on(dice.marked_die(self.sides() as u32, |side| Some(shown_on(side))));
            shown(face);
            face
        };
        let all = (0..self.dice).map(|_| self.throw_one(&mut face));
        match self.keep {
            _ if self.explosion == Some(Explosion::CountsAlone) => all.sum(),
            None => all.map(|die| self.worth(die)).sum(),
            Some(Keep { dice: kept, is_highest }) => {
                let mut all = Vec::from_iter(all);
                all.sort_unstable_by_key(|&die| if is_highest { -die } else { die });
                all.into_iter().take(kept as usize).map(|die| self.worth(die)).sum()
            }
        }
    }

    /// Throws one die with those that it earns. Where they count alone, the result is their worth
    /// together.
    fn throw_one(&self, face: &mut impl FnMut() -> i64) -> i64 {
        let mut last = face();
        if let Some(Reroll { faces, is_once }) = &self.reroll {
            while faces.contains(&last) {
                last = face();
                if *is_once {
                    break;
                }
            }
        }
        let mut total = self.part(last);
        while self.explosion.is_some() && last == self.top() {
            last = face();
            total += self.part(last);
        }
        total
    }

    /// Returns what one face adds to [`Self::throw_one`].
    fn part(&self, face: i64) -> i64 {
        if self.explosion == Some(Explosion::CountsAlone) {
            self.worth(face)
        } else {
            self.clamped(face)
        }
    }
}
