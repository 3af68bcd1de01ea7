//! This file finds the exact odds of dice notation. Each function returns `None` once its budget of
//! `sums` runs out.

use super::{Explosion, Keep, Notation, Pool, Reroll};
use statrs::distribution::{Binomial, Discrete};
use std::collections::BTreeMap;

/// Rolls build on rolls, so one with no upper limit leaves out only this share of what is
/// negligible.
pub(in crate::language) const TAIL: f64 = 1e-4;
/// A chance is never rounded down to 0, which is kept for what cannot happen.
pub(in crate::language) const LEAST: f64 = 1e-280;

/// Each total maps to its chance.
type Totals = BTreeMap<i64, f64>;

fn add_to(totals: &mut Totals, total: i64, chance: f64) {
    *totals.entry(total).or_default() += chance.max(LEAST);
}

impl Notation {
    pub(in crate::language) fn odds(&self, negligible: f64, sums: &mut u64) -> Option<Totals> {
        let least = if self.explodes() { negligible * TAIL * 1e-6 } else { 0.0 };
        match self {
            Self::Number(number) => Some(Totals::from([(*number, 1.0)])),
            Self::Pool(pool) => pool.odds(negligible, sums),
            Self::Sum(terms) => {
                terms.iter().try_fold(Totals::from([(0, 1.0)]), |totals, (sign, term)| {
                    let signed = term
                        .odds(negligible, sums)?
                        .into_iter()
                        .map(|(total, chance)| (sign * total, chance));
                    added(&totals, &signed.collect(), least, sums)
                })
            }
            Self::Product(factors) => {
                factors.iter().try_fold(Totals::from([(1, 1.0)]), |totals, factor| {
                    combined(
                        &totals,
                        &factor.odds(negligible, sums)?,
                        |one, other| one * other,
                        sums,
                    )
                })
            }
        }
    }
}

fn combined(
    one: &Totals,
    other: &Totals,
    combine: fn(i64, i64) -> i64,
    sums: &mut u64,
) -> Option<Totals> {
    *sums = sums.checked_sub(64 * one.len() as u64 * other.len() as u64)?;
    let mut totals = Totals::new();
    for (total, chance) in one {
        for (more, its_chance) in other {
            add_to(&mut totals, combine(*total, *more), chance * its_chance);
        }
    }
    Some(totals)
}

/// Totals that lie close together are added in an array, which is far quicker than [`combined`].
/// Chances of `least` or less are left out.
fn added(one: &Totals, other: &Totals, least: f64, sums: &mut u64) -> Option<Totals> {
    let ends = |totals: &Totals| Some((*totals.first_key_value()?.0, *totals.last_key_value()?.0));
    let ((low, high), (other_low, other_high)) = (ends(one)?, ends(other)?);
    let width = (high - low + other_high - other_low + 1) as u64;
    if width / 4 > one.len() as u64 * other.len() as u64 {
        return combined(one, other, |total, more| total + more, sums);
    }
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
    Some((low + other_low..).zip(chances).filter(|(_, chance)| *chance > least).collect())
}

impl Pool {
    /// Returns the chance that a die shows this face once any rerolls are over.
    fn chance_of(&self, face: i64) -> f64 {
        let sides = self.sides() as f64;
        let Some(Reroll { faces, is_once }) = &self.reroll else { return 1.0 / sides };
        let rerolled = (faces.end().min(self.faces.end()) - faces.start().max(self.faces.start())
            + 1)
        .max(0) as f64;
        let stands = f64::from(!faces.contains(&face));
        if *is_once { (stands + rerolled / sides) / sides } else { stands / (sides - rerolled) }
    }

    /// Returns the odds of what [`Self::throw_one`] returns.
    fn one_die(&self, negligible: f64, sums: &mut u64) -> Option<Totals> {
        let (mut totals, mut so_far, mut reached) = (Totals::new(), 0, 1.0);
        let explodes = self.explosion.is_some();
        loop {
            *sums = sums.checked_sub(16 * self.sides() as u64)?;
            for face in *self.faces.start()..self.top() + i64::from(!explodes) {
                if self.chance_of(face) > 0.0 {
                    add_to(&mut totals, so_far + self.part(face), reached * self.chance_of(face));
                }
            }
            reached /= self.sides() as f64;
            if !explodes || reached * (self.dice as f64) < negligible * TAIL {
                return Some(totals);
            }
            so_far += self.part(self.top());
        }
    }

    fn odds(&self, negligible: f64, sums: &mut u64) -> Option<Totals> {
        let (die, none) = (self.one_die(negligible, sums)?, Totals::from([(0, 1.0)]));
        match self.keep {
            Some(Keep { dice: 0, .. }) => Some(none),
            Some(Keep { dice: kept, is_highest }) if kept < self.dice => {
                let mut faces = Vec::from_iter(die);
                faces.sort_by_key(|&(face, _)| if is_highest { -face } else { face });
                self.odds_of_the_first(kept as usize, &faces, sums)
            }
            _ => {
                let is_counted = self.explosion == Some(Explosion::CountsAlone);
                let mut worths = Totals::new();
                for (die, chance) in die {
                    add_to(&mut worths, if is_counted { die } else { self.worth(die) }, chance);
                }
                let least = if self.explosion.is_some() { negligible * TAIL * 1e-6 } else { 0.0 };
                (0..self.dice).try_fold(none, |totals, _| added(&totals, &worths, least, sums))
            }
        }
    }

    /// The faces are taken from the best down, branching on how many of the remaining dice show
    /// each.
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
