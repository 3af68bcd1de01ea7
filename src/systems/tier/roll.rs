//! The tier system's roll: a skill die and an attribute die against a difficulty.

use super::keys::{DiceRule, Rules};
use crate::dice::{Dice, Die, Roll};
use crate::words::term;

pub(super) struct SkillRoll {
    name: &'static str,
    dice: [Die; 2],
    bonus: i32,
    difficulty: i32,
    rule: DiceRule,
    exploding: bool,
}

impl SkillRoll {
    pub(super) fn new(
        name: &'static str,
        dice: [Die; 2],
        bonus: i32,
        difficulty: i32,
        rules: &Rules,
    ) -> Self {
        Self { name, dice, bonus, difficulty, rule: rules.dice, exploding: rules.exploding }
    }

    pub(super) fn is_out_of_reach(&self) -> bool {
        self.odds().as_ref()[0].1 == 0.0
    }

    #[inline(always)]
    fn die(&self, Die(sides): Die, dice: &mut impl Dice) -> i32 {
        let mut face = dice.die(sides);
        let mut total = face;
        while self.exploding && face == sides as i32 {
            face = dice.die(sides);
            total += face;
        }
        total
    }

    /// The chance that one die comes to `total` or more.
    fn at_least(&self, Die(sides): Die, total: i32) -> f64 {
        let (sides, below) = (sides as i32, (total - 1).max(0));
        let (explosions, below) =
            if self.exploding { (below / sides, below % sides) } else { (0, below.min(sides)) };
        f64::from(sides - below) / f64::from(sides).powi(explosions + 1)
    }
}

impl Roll for SkillRoll {
    type Result = bool;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> bool {
        let [skill, attribute] = self.dice;
        let (first, second) = (self.die(skill, dice), self.die(attribute, dice));
        let rolled = if self.rule == DiceRule::Sum { first + second } else { first.max(second) };
        let total = rolled + self.bonus;
        dice.tell(|faces| {
            let read = if self.rule == DiceRule::Sum { "sum" } else { "higher" };
            let result = if total >= self.difficulty { "passed" } else { "failed" };
            let apart = if self.exploding { format!(" come to {first} and {second}") } else { String::new() };
            let (name, bonus, difficulty) = (self.name, term(self.bonus, "bonus"), self.difficulty);
            format!("{name}: {skill} and {attribute} {faces}{apart}, {read} {rolled}{bonus} = {total} against {difficulty}: {result}")
        });
        total >= self.difficulty
    }

    fn odds(&self) -> impl AsRef<[(bool, f64)]> {
        let ([skill, attribute], needed) = (self.dice, self.difficulty - self.bonus);
        let (mut passed, mut failed) = (self.at_least(skill, needed), 0.0);
        for first in 1..needed {
            let chance = self.at_least(skill, first) - self.at_least(skill, first + 1);
            let still_needed = if self.rule == DiceRule::Sum { needed - first } else { needed };
            let made_up = self.at_least(attribute, still_needed);
            passed += chance * made_up;
            failed += chance * (1.0 - made_up);
        }
        [(true, passed), (false, failed)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn throws_match_the_odds() {
        for (rule, difficulty) in [(DiceRule::Sum, 11), (DiceRule::Highest, 8)] {
            for exploding in [false, true] {
                let roll = SkillRoll {
                    name: "",
                    dice: [Die(4), Die(6)],
                    bonus: 2,
                    difficulty,
                    rule,
                    exploding,
                };
                crate::dice::fit::assert_throws_match_odds(&roll);
            }
        }
    }
}
