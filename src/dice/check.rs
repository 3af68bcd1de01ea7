//! The d20 check that two of the systems share, and the polyhedral dice.

use super::{Dice, Roll};
use crate::words::term;
use serde::Deserialize;
use std::fmt;

/// The sides of the die that a [`Check`] rolls.
pub(crate) const D20: u32 = 20;

/// A polyhedral die, by its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Die(pub(crate) u32);

impl Die {
    pub(crate) const SIDES: [i64; 6] = [4, 6, 8, 10, 12, 20];
}

impl fmt::Display for Die {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{}", self.0)
    }
}

/// A d20 plus modifiers, which passes at or above a DC.
#[derive(Clone, Copy, Debug)]
pub struct Check<'a> {
    name: &'a str,
    modifiers: &'a [(i32, &'a str)],
    dc: i32,
}

impl<'a> Check<'a> {
    /// Each modifier comes with the word that a trace shows for it.
    #[inline(always)]
    pub fn new(name: &'a str, modifiers: &'a [(i32, &'a str)], dc: i32) -> Self {
        Self { name, modifiers, dc }
    }

    #[inline(always)]
    pub(crate) fn total(&self, face: i32) -> i32 {
        face + self.modifiers.iter().map(|modifier| modifier.0).sum::<i32>()
    }

    /// How far the total falls short of the DC: 0 or less for a pass.
    #[inline(always)]
    pub(crate) fn missed_by(&self, face: i32) -> i32 {
        self.dc - self.total(face)
    }

    #[inline(always)]
    pub(crate) fn passes_on(&self, face: i32) -> bool {
        self.missed_by(face) <= 0
    }

    pub(crate) fn passing_faces(&self) -> u32 {
        (1 - self.missed_by(D20 as i32)).clamp(0, D20 as i32) as u32
    }

    /// Rolls the check and gives the face, for rules that read more than pass or fail.
    #[inline(always)]
    pub(crate) fn face(&self, dice: &mut impl Dice) -> i32 {
        let face = dice.die(D20);
        dice.tell(|faces| self.told(&format!("d20 {faces}"), face));
        face
    }

    /// The check's line in a trace, where `die` says how it came by `face`.
    pub(crate) fn told(&self, die: &str, face: i32) -> String {
        let terms: String = self.modifiers.iter().map(|&(amount, why)| term(amount, why)).collect();
        let result = match self.missed_by(face) {
            ..=0 => "passed".to_string(),
            short => format!("missed by {short}"),
        };
        format!(
            "{}: {die}{terms} = {} against DC {}: {result}",
            self.name,
            self.total(face),
            self.dc
        )
    }
}

impl Roll for Check<'_> {
    type Result = bool;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> bool {
        self.passes_on(self.face(dice))
    }

    fn odds(&self) -> impl AsRef<[(bool, f64)]> {
        let passing = self.passing_faces();
        [(true, passing), (false, D20 - passing)]
            .map(|(passed, faces)| (passed, f64::from(faces) / f64::from(D20)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Odds;

    #[test]
    fn the_odds_of_a_check_are_those_of_its_faces() {
        for dc in -3..30 {
            let check = Check::new("Check", &[(4, "skill"), (-2, "wounded")], dc);
            let by_faces = Odds::of(&check);
            let passed: f64 = by_faces.as_ref().iter().filter(|o| o.0).map(|o| o.1).sum();
            assert!((check.odds().as_ref()[0].1 - passed).abs() < 1e-12, "DC {dc}");
        }
    }
}
