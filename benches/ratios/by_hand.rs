//! A campaign and two rule files, each as the loop that a programmer would write for it: die by
//! die, on rayon and xoshiro, keeping one small number a trial.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;

const BLOCK: u64 = 1 << 16;

/// The mean of a trial's number, and its standard error.
pub fn mean(trials: u64, trial: impl Fn(&mut Rng) -> u64 + Sync) -> (f64, f64) {
    let block = |block| {
        let mut rng = Rng::seed_from_u64(block);
        (0..BLOCK)
            .map(|_| trial(&mut rng))
            .fold((0, 0), |(sum, squares), number| (sum + number, squares + number * number))
    };
    let blocks = trials.div_ceil(BLOCK);
    let (sum, squares) =
        (0..blocks).into_par_iter().map(block).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let played = (blocks * BLOCK) as f64;
    let mean = sum as f64 / played;
    (mean, ((squares as f64 / played - mean * mean) / played).sqrt())
}

fn d(rng: &mut Rng, sides: i32) -> i32 {
    rng.random_range(1..=sides)
}

/// 1 for a success.
pub fn extended_pool(rng: &mut Rng) -> u64 {
    let mut gathered = 0;
    for _ in 0..5 {
        let mut dice = 5;
        while dice > 0 {
            let face = d(rng, 10);
            gathered += i32::from(face >= 8);
            dice -= i32::from(face < 10);
        }
        if gathered >= 10 {
            return 1;
        }
    }
    0
}

/// 1 for a success.
pub fn gathering(rng: &mut Rng) -> u64 {
    let mut margin = |skill: i32| match d(rng, 6) + d(rng, 6) + d(rng, 6) {
        total @ ..=4 => Some((skill - total).max(0)),
        17.. => None,
        total => (total - skill < 10).then_some(skill - total),
    };
    let (mut energy, mut rolls) = (0, 0);
    while energy < 10 {
        rolls += 1;
        let Some(made_by) = margin(12 - rolls / 3) else { return 0 };
        energy += made_by.max(1);
    }
    loop {
        match margin(12) {
            None => return 0,
            Some(0..) => return 1,
            Some(_) => {}
        }
    }
}

#[derive(Clone, Copy)]
struct Ritual {
    dc: i32,
    cost: i32,
    needs_craft: bool,
}

const SIMPLE: Ritual = Ritual { dc: 15, cost: 5, needs_craft: false };
const MODERATE: Ritual = Ritual { dc: 20, cost: 10, needs_craft: false };
const COMPLEX: Ritual = Ritual { dc: 25, cost: 15, needs_craft: false };
const POTION: Ritual = Ritual { needs_craft: true, ..MODERATE };
/// After each rest, one of the first and four of the second.
const DAYS: [[Ritual; 2]; 4] =
    [[MODERATE, SIMPLE], [COMPLEX, MODERATE], [POTION, SIMPLE], [MODERATE, MODERATE]];

const WOUNDED: i32 = 2;
const DISABLED: i32 = 3;
const DYING: i32 = 4;

#[derive(Default)]
struct Caster {
    wealth: i32,
    conviction: i32,
    fatigue: i32,
    injury: i32,
    earlier_injuries: i32,
}

impl Caster {
    fn buys(&mut self, cost: i32) -> bool {
        if self.wealth == 0 && cost >= 10 {
            return false;
        }
        let above = cost - self.wealth;
        let loss = [above >= 1, above >= 11, above >= 16, cost >= 15].map(i32::from);
        self.wealth = (self.wealth - loss.iter().sum::<i32>()).max(0);
        true
    }

    fn casts(&mut self, ritual: Ritual, rng: &mut Rng) -> bool {
        let needed = ritual.dc + if self.injury >= WOUNDED { 2 } else { 0 };
        if d(rng, 4) == 1 && d(rng, 20) + 14 < needed {
            let missed_by = 20 - (d(rng, 20) + 3 - self.earlier_injuries);
            let grade = if missed_by > 0 { 1 + missed_by / 5 } else { 0 };
            self.earlier_injuries += i32::from((1..=WOUNDED).contains(&grade));
            self.injury = self.injury.max(grade);
            return false;
        }
        let mut passed = d(rng, 20) + 13 >= needed;
        if !passed && self.conviction > 0 {
            self.conviction -= 1;
            passed = 10 + d(rng, 10) + 13 >= needed;
        }
        passed = passed && (!ritual.needs_craft || d(rng, 20) + 12 >= needed);
        self.fatigue += i32::from(d(rng, 20) + 6 < needed);
        passed
    }

    fn wins(&mut self, ritual: Ritual, rng: &mut Rng) -> bool {
        for _ in 0..2 {
            if self.fatigue >= 4 || self.injury >= DISABLED || !self.buys(ritual.cost) {
                return false;
            } else if self.casts(ritual, rng) {
                return true;
            }
        }
        false
    }
}

/// The steps won.
pub fn campaign(rng: &mut Rng) -> u64 {
    let (mut caster, mut won) = (Caster { wealth: 12, conviction: 2, ..Caster::default() }, 0);
    for [first, others] in DAYS {
        if caster.injury < DYING {
            (caster.fatigue, caster.injury, caster.earlier_injuries) = (0, 0, 0);
        }
        for ritual in [first, others, others, others, others] {
            won += u64::from(caster.wins(ritual, rng));
        }
    }
    won
}
