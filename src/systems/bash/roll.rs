//! The BASH! roll: 2d6, and on doubles another die for as long as it matches.

use crate::dice::{Dice, NEGLIGIBLE, Odds, Roll};
use std::sync::LazyLock;

const SIDES: i32 = 6;

pub(super) struct TwoDice;

static ODDS: LazyLock<Odds<i32>> = LazyLock::new(|| {
    let one_face = 1.0 / f64::from(SIDES);
    let mut totals = Vec::new();
    for first in 1..=SIDES {
        // The run of dice that show `first`, ended by one that does not.
        let (mut run, mut chance) = (first, one_face);
        while chance * f64::from(SIDES) >= NEGLIGIBLE {
            let others = (1..=SIDES).filter(|&last| last != first);
            totals.extend(others.map(|last| (run + last, chance * one_face)));
            (run, chance) = (run + first, chance * one_face);
        }
    }
    totals.into_iter().collect()
});

impl Roll for TwoDice {
    type Result = i32;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> i32 {
        let first = dice.die(SIDES as u32);
        let mut total = first;
        loop {
            let last = dice.die(SIDES as u32);
            total += last;
            if last != first {
                return total;
            }
        }
    }

    fn odds(&self) -> impl AsRef<[(i32, f64)]> {
        &*ODDS
    }

    fn is_open_ended(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_7_point_7_and_only_a_1_and_a_2_make_3() {
        let odds = ODDS.as_ref();
        let mean: f64 = odds.iter().map(|&(total, chance)| f64::from(total) * chance).sum();
        assert!((mean - 7.7).abs() < 1e-12);
        assert_eq!(odds[0].0, 3);
        assert!((odds[0].1 - 2.0 / 36.0).abs() < 1e-15);
    }

    #[test]
    fn throws_match_the_odds() {
        crate::dice::fit::assert_throws_match_odds(&TwoDice);
    }
}
