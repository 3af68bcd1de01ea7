//! This file explains dice notation in English.

use super::{Explosion, Keep, Notation, Pool, Reroll};
use crate::words::count;
use std::ops::RangeInclusive;

impl Notation {
    pub(in crate::language) fn in_words(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Pool(pool) => pool.in_words(),
            Self::Sum(terms) => {
                let term = |(place, (sign, term)): (usize, &(i64, Self))| {
                    let words = if terms.len() > 1 || *sign < 0 {
                        term.bracketed_sum()
                    } else {
                        term.in_words()
                    };
                    match (place, *sign < 0) {
                        (0, false) => words,
                        (0, true) => format!("minus {words}"),
                        (_, is_negative) => {
                            format!("; {} {words}", if is_negative { "minus" } else { "plus" })
                        }
                    }
                };
                terms.iter().enumerate().map(term).collect()
            }
            Self::Product(factors) => {
                Vec::from_iter(factors.iter().map(Self::bracketed_sum)).join(", times ")
            }
        }
    }

    fn bracketed_sum(&self) -> String {
        match self {
            Self::Sum(terms) if terms.len() > 1 => format!("({})", self.in_words()),
            _ => self.in_words(),
        }
    }
}

impl Pool {
    fn in_words(&self) -> String {
        let (dice, top) = (
            if self.dice == 1 { "one die".into() } else { count(self.dice as f64, "dice") },
            self.top(),
        );
        let mut parts = vec![match self.faces.start() {
            1 => format!("{dice} of {}", count(top as f64, "sides")),
            _ => format!("{dice} with the faces −1, 0 and 1"),
        }];
        parts.extend(self.reroll.as_ref().map(|Reroll { faces, is_once }| {
            format!(
                "rerolling {} {}",
                faces_in_words(faces),
                if *is_once { "once" } else { "until none is left" }
            )
        }));
        let (&least, &most) = (self.clamp.start(), self.clamp.end());
        parts.extend((least > i64::MIN).then(|| format!("counting each as at least {least}")));
        parts.extend((most < i64::MAX).then(|| format!("counting each as at most {most}")));
        parts.extend(self.explosion.map(|explosion| match explosion {
            Explosion::AddsUp => {
                format!("rolling each {top} again and adding that to the same die")
            }
            Explosion::CountsAlone => format!("rolling one more die for each {top}"),
        }));
        parts.extend(self.keep.map(|Keep { dice, is_highest }| {
            let end = if is_highest { "highest" } else { "lowest" };
            if dice == 1 {
                format!("keeping the {end}")
            } else {
                format!("keeping the {end} {dice}")
            }
        }));
        parts.extend(match &self.target {
            Some(target) => Some(format!("counting the dice that show {}", faces_in_words(target))),
            None => (self.keep.map_or(self.dice, |keep| keep.dice) > 1).then(|| "added up".into()),
        });
        parts.join(", ")
    }
}

fn faces_in_words(faces: &RangeInclusive<i64>) -> String {
    match (*faces.start(), *faces.end()) {
        (i64::MIN, most) => format!("{most} or less"),
        (least, i64::MAX) => format!("{least} or more"),
        (least, most) if least == most => format!("exactly {least}"),
        (least, most) => format!("{least} to {most}"),
    }
}
