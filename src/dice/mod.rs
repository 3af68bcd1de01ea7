//! Rolls and their distributions.
//!
//! A [`Roll`] can be thrown die by die, and knows its exact odds. [`Odds::of`] works the odds
//! out from the throw, so most rolls are written only once.

mod check;
mod explorer;
mod thrown;

pub use check::Check;
pub(crate) use check::{D20, Die};
pub(crate) use explorer::Explorer;
pub use explorer::Odds;
pub(crate) use thrown::Thrown;

pub(crate) use sealed::Sealed;

/// Keeps other crates from implementing a trait, so that it can grow.
mod sealed {
    pub trait Sealed {}
}

/// A die with no upper limit is followed until less than this chance remains.
pub(crate) const NEGLIGIBLE: f64 = 1e-15;

/// A source of rolls: real ones for the sampler and the narrator, every one in turn for the solver.
pub trait Dice: Sized + Sealed {
    /// One die, from 1 to `sides`.
    fn die(&mut self, sides: u32) -> i32;

    /// One die whose sides need not show their own numbers. `shown_on` gives what a side shows, if that is a whole number.
    #[doc(hidden)]
    #[inline(always)]
    fn marked_die(&mut self, sides: u32, shown_on: impl Fn(i32) -> Option<i64>) -> i32 {
        let _ = shown_on;
        self.die(sides)
    }

    /// A handful of dice of one kind. `each` hears every face.
    #[inline(always)]
    fn handful(&mut self, dice: u32, sides: u32, mut each: impl FnMut(i32)) {
        (0..dice).for_each(|_| each(self.die(sides)));
    }

    /// Whether something that has this chance happens.
    fn chance(&mut self, chance: f64) -> bool;

    /// Makes a roll. The solver takes its odds whole, and does not follow each die.
    #[inline(always)]
    fn roll<R: Roll>(&mut self, roll: &R) -> R::Result {
        roll.throw(self)
    }

    /// Adds a line to a trace. `line` gets the faces thrown since the last line, such as `[3, 5]`,
    /// and is not called unless somebody is listening.
    #[inline(always)]
    fn tell(&mut self, line: impl FnOnce(&str) -> String) {
        let _ = line;
    }
}

/// Dice that are read together, such as a pool or a check.
pub trait Roll {
    /// What the rules read off the dice.
    type Result: Copy;

    /// Throws the dice one by one.
    fn throw(&self, dice: &mut impl Dice) -> Self::Result;

    /// Each result with its chance. The chances sum to 1.
    fn odds(&self) -> impl AsRef<[(Self::Result, f64)]>;

    /// Whether the odds leave out a negligible tail, as those of an exploding die must.
    fn is_open_ended(&self) -> bool {
        false
    }
}

#[cfg(test)]
pub(crate) mod fit {
    use super::*;
    use statrs::distribution::{ChiSquared, ContinuousCDF};

    /// Holds a roll's throws to its odds by Pearson's test: a fixed seed, and a false-alarm
    /// rate of one in a million.
    pub(crate) fn assert_throws_match_odds<R: Roll<Result: PartialEq>>(roll: &R) {
        const THROWS: u32 = 200_000;
        let odds = roll.odds().as_ref().to_vec();
        assert!((odds.iter().map(|o| o.1).sum::<f64>() - 1.0).abs() < 1e-12);

        let mut dice = Thrown::seeded(7, 0);
        let mut seen = vec![0.0; odds.len()];
        for _ in 0..THROWS {
            let result = roll.throw(&mut dice);
            seen[odds.iter().position(|o| o.0 == result).expect("a listed result")] += 1.0;
        }
        let (mut statistic, mut bins, mut pooled) = (0.0, 0.0, (0.0, 0.0));
        for (seen, (_, chance)) in seen.iter().zip(&odds) {
            pooled = (pooled.0 + seen, pooled.1 + chance * f64::from(THROWS));
            if pooled.1 >= 50.0 {
                statistic += (pooled.0 - pooled.1).powi(2) / pooled.1;
                bins += 1.0;
                pooled = (0.0, 0.0);
            }
        }
        let chance = ChiSquared::new(bins).unwrap().sf(statistic);
        assert!(chance > 1e-6, "chi-squared {statistic} over {bins} bins");
    }
}
