//! A pool of d10s: each die at or above the difficulty is a success, and each 1 cancels one.

use super::keys::{Botch, Tens};
use crate::dice::{Dice, NEGLIGIBLE, Odds, Roll};
use crate::words::count;
use std::sync::OnceLock;

const SIDES: i32 = 10;

pub(super) struct Pool {
    name: &'static str,
    pub(super) dice: i32,
    difficulty: i32,
    botch: Botch,
    tens: Tens,
    /// What each face adds to the successes, the 1s and the 10s, a byte each, so that one sum counts all three.
    faces: [u32; 16],
    odds: OnceLock<Odds<Rolled>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Rolled {
    pub(super) successes: i32,
    pub(super) botched: bool,
}

impl Pool {
    pub(super) fn new(
        name: &'static str,
        dice: i32,
        difficulty: i32,
        botch: Botch,
        tens: Tens,
    ) -> Self {
        let counts =
            |face: i32| [face >= difficulty, face == 1, face == SIDES, false].map(u8::from);
        let faces = std::array::from_fn(|face| u32::from_le_bytes(counts(face as i32)));
        Self { name, dice, difficulty, botch, tens, faces, odds: OnceLock::new() }
    }

    /// `net` is the successes less the 1s.
    #[inline]
    fn read(&self, net: i32, any_success: bool) -> Rolled {
        let botched = match self.botch {
            Botch::Revised => (net < 0) & !any_success,
            Botch::Classic => net < 0,
            Botch::None => false,
        };
        Rolled { successes: net.max(0), botched }
    }

    /// The chance that one die gives 1, 2, 3… successes.
    fn successes_of_a_die(&self) -> Vec<f64> {
        let faces = |faces: i32| f64::from(faces) / f64::from(SIDES);
        let (miss, plain, ten) =
            (faces(self.difficulty - 1), faces(SIDES - self.difficulty), faces(1));
        match self.tens {
            Tens::Single => vec![plain + ten],
            Tens::Double => vec![plain, ten],
            Tens::Reroll => {
                // A run of 10s, and then a plain success, or one more 10 and a miss.
                let runs = std::iter::successors(Some(1.0), |run| Some(run * ten));
                let runs = runs.take_while(|run| run * f64::from(self.dice) >= NEGLIGIBLE);
                runs.map(|run| run * (plain + ten * miss)).collect()
            }
        }
    }

    fn work_out_odds(&self) -> Odds<Rolled> {
        let (one, blank) =
            (1.0 / f64::from(SIDES), f64::from(self.difficulty - 2) / f64::from(SIDES));
        let successes = self.successes_of_a_die();
        // Chances by the net, counted from −dice: with no success so far, and with one.
        let mut nets = vec![[1.0, 0.0]];
        for _ in 0..self.dice {
            let mut next = vec![[0.0; 2]; nets.len() + 1 + successes.len()];
            for (net, chances) in nets.iter().enumerate() {
                for (any_success, chance) in chances.iter().enumerate() {
                    next[net][any_success] += chance * one;
                    next[net + 1][any_success] += chance * blank;
                    for (more, success) in successes.iter().enumerate() {
                        next[net + 2 + more][1] += chance * success;
                    }
                }
            }
            nets = next;
        }
        let results = (-self.dice..).zip(nets);
        let results = results.flat_map(|(net, [none, some])| {
            [(self.read(net, false), none), (self.read(net, true), some)]
        });
        results
            .filter(|result| {
                !self.is_open_ended()
                    || result.0.successes <= self.dice
                    || result.1 > NEGLIGIBLE * 1e-3
            })
            .collect()
    }
}

impl Roll for Pool {
    type Result = Rolled;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> Rolled {
        let mut counts = 0u32;
        dice.handful(self.dice as u32, SIDES as u32, |face| {
            counts += self.faces[face as usize % 16]
        });
        let [mut successes, ones, mut tens, _] = counts.to_le_bytes().map(i32::from);
        if self.tens == Tens::Double {
            successes += tens;
        }
        while self.tens == Tens::Reroll && tens > 0 {
            let face = dice.die(SIDES as u32);
            successes += i32::from(face >= self.difficulty);
            tens -= i32::from(face != SIDES);
        }
        let rolled = self.read(successes - ones, successes > 0);
        dice.tell(|faces| {
            let cancelled = if ones > 0 {
                format!(" − {ones} for 1s = {}", rolled.successes)
            } else {
                String::new()
            };
            let botch = if rolled.botched { ", a botch" } else { "" };
            let (name, pool, difficulty) = (self.name, self.dice, self.difficulty);
            format!(
                "{name}: {pool}d10 {faces} at difficulty {difficulty}: {}{cancelled}{botch}",
                count(successes, "successes")
            )
        });
        rolled
    }

    fn odds(&self) -> impl AsRef<[(Rolled, f64)]> {
        self.odds.get_or_init(|| self.work_out_odds())
    }

    fn is_open_ended(&self) -> bool {
        self.tens == Tens::Reroll && self.dice > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chance(dice: i32, difficulty: i32, botch: Botch, of: fn(Rolled) -> bool) -> f64 {
        let odds = Pool::new("", dice, difficulty, botch, Tens::Single).work_out_odds();
        odds.as_ref().iter().filter(|result| of(result.0)).map(|result| result.1).sum()
    }

    /// John H. Kim's figures, at darkshire.net.
    #[test]
    fn a_second_die_can_be_worse_than_one() {
        assert!((chance(1, 2, Botch::Revised, |roll| roll.successes > 0) - 0.90).abs() < 1e-12);
        assert!((chance(2, 2, Botch::Revised, |roll| roll.successes > 0) - 0.81).abs() < 1e-12);
    }

    #[test]
    fn five_dice_at_difficulty_8_botch_as_published() {
        assert!((chance(5, 8, Botch::Revised, |roll| roll.botched) - 0.0903).abs() < 5e-5);
        assert!((chance(5, 8, Botch::Classic, |roll| roll.botched) - 0.1274).abs() < 5e-5);
    }

    #[test]
    fn throws_match_the_odds() {
        for tens in [Tens::Single, Tens::Double, Tens::Reroll] {
            for (botch, difficulty) in [(Botch::Revised, 2), (Botch::Classic, 7), (Botch::None, 10)]
            {
                crate::dice::fit::assert_throws_match_odds(&Pool::new(
                    "", 5, difficulty, botch, tens,
                ));
            }
        }
    }
}
