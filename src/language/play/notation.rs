//! Dice as they are written: `4d6kh3 + 2`.

use super::odds::{LEAST, TAIL};
use crate::dice::Dice;
use crate::language::limits::{MOST_DICE, MOST_SIDES};
use crate::language::mistake::{Worked, fault};
use crate::words::quoted;
use statrs::distribution::{Binomial, Discrete};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub(in crate::language) struct Notation {
    bonus: i64,
    /// Each with its sign.
    pools: Vec<(i64, Pool)>,
}

#[derive(Clone, Copy, Debug)]
struct Pool {
    dice: i64,
    lowest: i64,
    highest: i64,
    explodes: bool,
    /// How many count, and whether those are the highest.
    keeps: Option<(i64, bool)>,
    target: Option<i64>,
}

enum Term {
    Number(i64),
    Pool(Pool),
}

peg::parser! {
    grammar dice() for str {
        rule _ = [' ' | '\t']*
        rule letter(wanted: char) = [c if c.eq_ignore_ascii_case(&wanted)]
        rule number() -> i64 = digits:$(['0'..='9']*<1,15>) {? digits.parse().or(Err("a number")) }
        rule sign() -> i64 = signs:(_ sign:("+" { 1 } / "-" { -1 }) { sign })* _ { signs.iter().product() }
        rule faces() -> (i64, i64) = sides:number() { (1, sides) } / "%" { (1, 100) } / letter('f') { (-1, 1) }
        rule keeps() -> (i64, bool)
            = _ letter('k') highest:(letter('h') { true } / letter('l') { false }) kept:number()? { (kept.unwrap_or(1), highest) }
        rule term() -> (i64, Term) = sign:sign() term:(
            dice:number()? letter('d') faces:faces() explodes:"!"? keeps:keeps()?
            target:(_ ">=" sign:sign() target:number() { sign * target })? {
                let (lowest, highest) = faces;
                Term::Pool(Pool { dice: dice.unwrap_or(1), lowest, highest, explodes: explodes.is_some(), keeps, target })
            }
            / number:number() { Term::Number(number) }
        ) { (sign, term) }
        pub(super) rule terms() -> Vec<(i64, Term)> = terms:term() **<1,1000> (_ &['+' | '-']) _ { terms }
    }
}

/// Chances by total.
type Totals = BTreeMap<i64, f64>;

fn add_to(totals: &mut Totals, total: i64, chance: f64) {
    *totals.entry(total).or_default() += chance.max(LEAST);
}

impl Notation {
    pub(in crate::language) fn parse(typed: &str) -> Worked<Self> {
        let refuse = |why: &str, fix: &str| fault(format!("{} {why}", quoted(typed)), fix);
        let Ok(terms) = dice::terms(typed) else {
            return refuse(
                "is not dice that can be rolled",
                match typed {
                    _ if typed.contains('{') => "to fill in the braces, put an f before the quotes",
                    _ if typed.contains('.') => "its numbers must be whole: divide with //",
                    _ => {
                        "write NdS, then any of !, khN or klN, and >=T, in that order; join terms with + and -"
                    }
                },
            );
        };
        let mut notation = Self::default();
        for (sign, term) in terms {
            match term {
                Term::Number(number) => notation.bonus += sign * number,
                Term::Pool(Pool { highest: 1, lowest: 1, explodes: true, .. }) => {
                    return refuse(
                        "would explode for ever",
                        "a die that explodes needs two sides or more",
                    );
                }
                Term::Pool(pool @ Pool { highest: 1..=MOST_SIDES, .. }) => {
                    notation.pools.push((sign, pool))
                }
                Term::Pool(_) => {
                    return refuse("has a die that cannot be made", "give it 1 to 1,000,000 sides");
                }
            }
        }
        if notation.dice() > MOST_DICE as usize {
            return refuse("has over 10,000 dice, which is the limit", "roll fewer");
        }
        Ok(notation)
    }

    pub(super) fn dice(&self) -> usize {
        self.pools.iter().map(|(_, pool)| pool.dice).sum::<i64>().min(MOST_DICE + 1) as usize
    }

    pub(super) fn explodes(&self) -> bool {
        self.pools.iter().any(|(_, pool)| pool.explodes && pool.dice > 0)
    }

    /// `shown` hears every face.
    pub(super) fn throw(&self, dice: &mut impl Dice, mut shown: impl FnMut(i64)) -> i64 {
        self.pools
            .iter()
            .fold(self.bonus, |total, (sign, pool)| total + sign * pool.throw(dice, &mut shown))
    }

    /// `None` if `sums` run out.
    pub(super) fn odds(&self, sums: &mut u64) -> Option<Totals> {
        let mut totals = Totals::from([(self.bonus, 1.0)]);
        for (sign, pool) in &self.pools {
            let signed = pool.odds(sums)?.into_iter().map(|(total, chance)| (sign * total, chance));
            totals = added(&totals, &signed.collect(), self.explodes(), sums)?;
        }
        Some(totals)
    }
}

fn added(one: &Totals, other: &Totals, may_cut: bool, sums: &mut u64) -> Option<Totals> {
    let ends = |totals: &Totals| Some((*totals.first_key_value()?.0, *totals.last_key_value()?.0));
    let ((low, high), (other_low, other_high)) = (ends(one)?, ends(other)?);
    let width = (high - low + other_high - other_low + 1) as u64;
    *sums = sums.checked_sub(one.len() as u64 * other.len() as u64 + 16 * width)?;
    let (mut chances, other) = (
        vec![0.0; width as usize],
        Vec::from_iter(other.iter().map(|(total, chance)| (*total, *chance))),
    );
    for (total, chance) in one {
        for (more, its_chance) in &other {
            chances[(total - low + more - other_low) as usize] += (chance * its_chance).max(LEAST);
        }
    }
    let least = if may_cut { TAIL * 1e-6 } else { 0.0 };
    Some((low + other_low..).zip(chances).filter(|(_, chance)| *chance > least).collect())
}

impl Pool {
    fn sides(&self) -> i64 {
        self.highest - self.lowest + 1
    }

    fn worth(&self, die: i64) -> i64 {
        self.target.map_or(die, |target| i64::from(die >= target))
    }

    fn throw(&self, dice: &mut impl Dice, shown: &mut impl FnMut(i64)) -> i64 {
        let die = |_| {
            let mut total = 0;
            loop {
                let face = i64::from(dice.die(self.sides() as u32)) + self.lowest - 1;
                shown(face);
                total += face;
                if !self.explodes || face < self.highest {
                    return total;
                }
            }
        };
        let all = (0..self.dice).map(die);
        let Some((kept, keeps_highest)) = self.keeps else {
            return all.map(|die| self.worth(die)).sum();
        };
        let mut all = Vec::from_iter(all);
        all.sort_unstable_by_key(|&die| if keeps_highest { -die } else { die });
        all.into_iter().take(kept.min(MOST_DICE) as usize).map(|die| self.worth(die)).sum()
    }

    fn one_die(&self, sums: &mut u64) -> Option<Totals> {
        let (mut totals, mut so_far, mut chance) = (Totals::new(), 0, 1.0);
        loop {
            *sums = sums.checked_sub(16 * self.sides() as u64)?;
            chance /= self.sides() as f64;
            for face in self.lowest..self.highest + i64::from(!self.explodes) {
                add_to(&mut totals, so_far + face, chance);
            }
            if !self.explodes || chance * (self.dice as f64) < TAIL {
                return Some(totals);
            }
            so_far += self.highest;
        }
    }

    fn odds(&self, sums: &mut u64) -> Option<Totals> {
        let (die, none) = (self.one_die(sums)?, Totals::from([(0, 1.0)]));
        match self.keeps {
            Some((0, _)) => Some(none),
            Some((kept, keeps_highest)) if kept < self.dice => {
                let mut faces = Vec::from_iter(die);
                faces.sort_by_key(|&(face, _)| if keeps_highest { -face } else { face });
                self.odds_of_the_first(kept as usize, &faces, sums)
            }
            _ => {
                let mut worths = Totals::new();
                die.into_iter()
                    .for_each(|(face, chance)| add_to(&mut worths, self.worth(face), chance));
                (0..self.dice)
                    .try_fold(none, |totals, _| added(&totals, &worths, self.explodes, sums))
            }
        }
    }

    /// Face by face, from the best: how many of the dice that are left show it?
    fn odds_of_the_first(
        &self,
        kept: usize,
        faces: &[(i64, f64)],
        sums: &mut u64,
    ) -> Option<Totals> {
        let mut this_or_worse = Vec::from_iter(faces.iter().rev().scan(0.0, |sum, face| {
            *sum += face.1;
            Some(*sum)
        }));
        let mut by_dice_kept = vec![Totals::new(); kept + 1];
        by_dice_kept[0].insert(0, 1.0);
        for &(face, chance) in faces {
            let share = (chance / this_or_worse.pop()?).min(1.0);
            for so_far in (0..kept).rev() {
                let (totals, left) =
                    (std::mem::take(&mut by_dice_kept[so_far]), self.dice as u64 - so_far as u64);
                *sums = sums.checked_sub(16 * left * (2 + totals.len() as u64))?;
                let showing = Binomial::new(share, left).ok()?;
                for shown in if this_or_worse.is_empty() { left } else { 0 }..=left {
                    let (taken, chance) = ((shown as usize).min(kept - so_far), showing.pmf(shown));
                    for (total, before) in &totals {
                        add_to(
                            &mut by_dice_kept[so_far + taken],
                            total + taken as i64 * self.worth(face),
                            before * chance,
                        );
                    }
                }
            }
        }
        by_dice_kept.pop()
    }
}
