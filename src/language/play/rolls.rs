//! `d`, `roll` and `chance`: thrown, or as odds.

use super::odds::Odds;
use crate::dice::Dice;
use crate::language::code::Roll;
use crate::language::limits::MOST_SIDES;
use crate::language::mistake::{Worked, fault};
use crate::language::notation::Notation;
use crate::language::values::{Kind, Value};
use crate::words::{number, shortened};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The texts that `roll` has been given, so that each is read once.
#[derive(Default)]
pub(super) struct Notations(FxHashMap<Arc<String>, Notation>);

/// A roll whose argument has been checked.
pub(super) enum Throw<'a> {
    Sides(u32),
    Faces(&'a [Value]),
    Written(&'a Notation, &'a str),
    Chance(f64),
}

impl<'a> Throw<'a> {
    #[inline]
    pub(super) fn new(roll: Roll, of: &'a Value, notations: &'a mut Notations) -> Worked<Self> {
        match (roll, of) {
            (Roll::Die, &Value::Whole(sides @ 1..=MOST_SIDES)) => Ok(Self::Sides(sides as u32)),
            (Roll::Die, Value::Items(faces))
                if faces.kind != Kind::Dict && !faces.values.is_empty() =>
            {
                Ok(Self::Faces(&faces.values))
            }
            (Roll::Notation, Value::Text(text)) => {
                if !notations.0.contains_key(text) {
                    if notations.0.len() > 200 {
                        notations.0.clear();
                    }
                    notations.0.insert(text.clone(), Notation::parse(text)?);
                }
                Ok(Self::Written(&notations.0[text], text))
            }
            (Roll::Chance, _) if let Some(chance @ 0.0..=1.0) = of.amount() => {
                Ok(Self::Chance(chance))
            }
            _ => misfit(roll, of),
        }
    }

    /// In operations.
    #[inline]
    pub(super) fn work(&self) -> usize {
        if let Self::Written(notation, text) = self { 4 * notation.dice() + text.len() } else { 0 }
    }

    #[inline]
    pub(super) fn is_a_roll(&self) -> bool {
        !matches!(self, Self::Sides(1) | Self::Chance(0.0 | 1.0))
    }

    /// `shown` hears every face.
    #[inline]
    pub(super) fn throw(&self, dice: &mut impl Dice, mut shown: impl FnMut(&Value)) -> Value {
        let face = match *self {
            Self::Sides(sides) => dice.die(sides).into(),
            Self::Faces(faces) => {
                let shown_on = |side: i32| &faces[side as usize - 1];
                shown_on(dice.marked_die(faces.len() as u32, |side| shown_on(side).whole())).clone()
            }
            Self::Written(notation, _) => {
                return notation.throw(dice, &mut |face| shown(&face.into())).into();
            }
            Self::Chance(chance) => return dice.chance(chance).into(),
        };
        shown(&face);
        face
    }

    /// For a trace.
    pub(super) fn told(&self, faces: &str, result: &Value) -> String {
        match self {
            Self::Sides(sides) => format!("d{sides} {faces}"),
            Self::Faces(all) => format!("a die of {} faces {faces}", all.len()),
            Self::Written(_, text) => format!("{} {faces} = {result}", shortened(text, 60)),
            Self::Chance(chance) => format!(
                "a chance of {}%: {}",
                number(100.0 * chance),
                if result.is_true() { "yes" } else { "no" }
            ),
        }
    }

    /// `None` if `sums` run out.
    pub(super) fn odds(&self, sums: &mut u64) -> Option<Odds> {
        let evenly = |faces: usize| std::iter::repeat(1.0 / faces as f64);
        Some(match *self {
            Self::Sides(sides) => {
                *sums = sums.checked_sub(64 * u64::from(sides))?;
                Odds::new(
                    (1..=i64::from(sides)).map(Value::Whole).zip(evenly(sides as usize)),
                    false,
                )
            }
            Self::Faces(faces) => Odds::new(faces.iter().cloned().zip(evenly(faces.len())), false),
            Self::Written(notation, _) => Odds::new(
                notation.odds(sums)?.into_iter().map(|(total, chance)| (total.into(), chance)),
                notation.explodes(),
            ),
            Self::Chance(chance) => {
                Odds::new([(true.into(), chance), (false.into(), 1.0 - chance)], false)
            }
        })
    }
}

#[cold]
fn misfit<T>(roll: Roll, of: &Value) -> Worked<T> {
    let (what, fix) = match (roll, of) {
        (Roll::Die, Value::Text(_)) => ("die", "dice in quotes go to roll(), as in roll(\"2d6\")"),
        (Roll::Die, _) => {
            ("die", "give d() a whole number of sides, from 1 to 1,000,000, or a list of faces")
        }
        (Roll::Notation, _) => {
            ("dice", "give roll() text, as in roll(\"2d6\") or roll(f\"{dice}d6\")")
        }
        (Roll::Chance, _) => ("chance", "a chance runs from 0 to 1: write 25% as 0.25"),
    };
    fault(format!("{} is no {what}", of.described()), fix)
}
