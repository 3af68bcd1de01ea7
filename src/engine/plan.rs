//! Retries, several successes and rest, written once around any system.

use super::{Metric, Outcome, Preparation, System, Table};
use crate::Error;

/// How many tries a trial has, how many must succeed, and whether the caster rests between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub(crate) tries: u32,
    pub(crate) successes: u32,
    pub(crate) rest_minutes: Option<f64>,
}

impl Default for Plan {
    /// A single try.
    fn default() -> Self {
        Self { tries: 1, successes: 1, rest_minutes: None }
    }
}

/// Where a trial stands between two steps.
pub(super) type StageOf<S> = Stage<<S as System>::Caster, <S as System>::Progress>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stage<Caster, Progress> {
    caster: Caster,
    phase: Phase<Progress>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Phase<Progress> {
    Preparing,
    Ready,
    Trying(Progress),
    BetweenTries,
}

/// How a try ended, or why none was begun.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ending {
    pub(super) outcome: &'static Outcome,
    pub(super) can_go_on: bool,
}

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Verdict(pub(crate) &'static Outcome);

impl Verdict {
    /// A trial ends on a successful outcome only by winning: otherwise it fell short.
    pub(crate) fn won(self) -> bool {
        self.0.is_success()
    }
}

impl Plan {
    /// The most tries that a plan may have.
    pub const MOST_TRIES: u32 = 1_000;

    /// A trial that stops, won, at `successes`, and otherwise after `tries`.
    ///
    /// # Errors
    /// Unless 1 ≤ `successes` ≤ `tries` ≤ [`Self::MOST_TRIES`].
    pub fn new(tries: u32, successes: u32) -> Result<Self, Error> {
        if (1..=tries).contains(&successes) && tries <= Self::MOST_TRIES {
            return Ok(Self { tries, successes, rest_minutes: None });
        }
        Err(Error::new(format!(
            "a plan of {tries} tries cannot ask for {successes} successes: it needs at least 1 \
             success, no fewer tries than successes, and at most {} tries",
            Self::MOST_TRIES
        )))
    }

    /// The same plan, with a rest of so many minutes before each further try.
    pub fn with_rest(self, minutes: u32) -> Self {
        Self { rest_minutes: Some(minutes.into()), ..self }
    }

    /// Whether the caster rests before every further try.
    pub(crate) fn rests(&self) -> bool {
        self.rest_minutes.is_some()
    }

    #[inline]
    pub(super) fn start<S: System>(system: &S) -> StageOf<S> {
        Stage { caster: system.caster(), phase: Phase::Preparing }
    }

    /// Plays one step. After an ending, the stage is that before the next try.
    #[inline(always)]
    pub(super) fn advance<S: System>(
        &self,
        system: &S,
        Stage { caster, phase }: &mut StageOf<S>,
        table: &mut impl Table,
    ) -> Option<Ending> {
        let stop = |outcome| Some(Ending { outcome, can_go_on: false });
        match phase {
            Phase::Preparing => match system.prepare(caster, table) {
                Preparation::Ready => *phase = Phase::Ready,
                Preparation::Again => {}
                Preparation::Failed(outcome) => return stop(outcome),
            },
            Phase::BetweenTries => {
                system.between_tries(caster, self.rest_minutes, table);
                *phase = Phase::Ready;
            }
            Phase::Ready => match system.begin(caster, table) {
                Some(progress) => *phase = Phase::Trying(progress),
                None => return stop(Outcome::UNAFFORDABLE),
            },
            Phase::Trying(progress) => {
                let outcome = system.step(caster, progress, table)?;
                *phase = Phase::BetweenTries;
                return Some(self.end_try(system, caster, outcome, table));
            }
        }
        None
    }

    /// Plays a whole trial, through the phases of [`Self::advance`] with no stop between them,
    /// which lets the compiler keep the direct path's state in registers.
    /// `on_try` hears the number of each try as it starts, and then as it ends.
    #[inline(always)]
    pub(super) fn play<S: System, T: Table>(
        &self,
        system: &S,
        table: &mut T,
        mut on_try: impl FnMut(&mut T, u32, Option<&'static Outcome>),
    ) -> Verdict {
        let mut caster = system.caster();
        loop {
            match system.prepare(&mut caster, table) {
                Preparation::Ready => break,
                Preparation::Again => {}
                Preparation::Failed(outcome) => return Verdict(outcome),
            }
        }
        let (mut tries, mut successes) = (0, 0);
        loop {
            tries += 1;
            on_try(table, tries, None);
            let Some(mut progress) = system.begin(&mut caster, table) else {
                return Verdict(Outcome::UNAFFORDABLE);
            };
            let outcome = loop {
                if let Some(outcome) = system.step(&mut caster, &mut progress, table) {
                    break outcome;
                }
            };
            let ending = self.end_try(system, &caster, outcome, table);
            successes += u32::from(outcome.is_success());
            on_try(table, tries, Some(outcome));
            if self.is_over(ending.can_go_on, tries, successes) {
                return self.verdict(outcome, successes);
            }
            system.between_tries(&mut caster, self.rest_minutes, table);
        }
    }

    #[inline(always)]
    fn end_try<S: System>(
        &self,
        system: &S,
        caster: &S::Caster,
        outcome: &'static Outcome,
        table: &mut impl Table,
    ) -> Ending {
        table.add(Metric::TRIES, 1);
        table.add(Metric::SUCCESSES, u8::from(outcome.is_success()));
        Ending { outcome, can_go_on: system.can_go_on(caster, self.rest_minutes.is_some()) }
    }

    /// Whether the trial stops after this many tries and successes.
    #[inline(always)]
    pub(super) fn is_over(&self, can_go_on: bool, tries: u32, successes: u32) -> bool {
        !can_go_on | (tries >= self.tries) | (successes >= self.successes)
    }

    #[inline]
    pub(super) fn verdict(&self, last: &'static Outcome, successes: u32) -> Verdict {
        let fell_short = last.is_success() & (successes < self.successes);
        Verdict(if fell_short { Outcome::FELL_SHORT } else { last })
    }
}
