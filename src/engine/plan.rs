//! Retries, several successes and rest, written once around any system.

use super::{Amount, Metric, Outcome, Preparation, System, Table};
use crate::dice::{Dice, Thrown};
use crate::error::Error;

/// How many tries a trial has, how many must succeed, and whether the caster rests between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub(crate) tries: u32,
    pub(crate) successes: u32,
    pub(crate) rest: Rest,
    pub(crate) rest_minutes: f64,
}

/// When a caster rests before a further try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    Never,
    WhenNeeded,
    Always,
}

impl Default for Plan {
    /// A single try.
    fn default() -> Self {
        Self { tries: 1, successes: 1, rest: Rest::Never, rest_minutes: Self::NIGHT.into() }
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
pub(super) struct TryEnd {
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
    /// The minutes of a rest, unless the scenario says otherwise.
    pub(crate) const NIGHT: u32 = 480;

    /// A trial that stops, won, at `successes`, and otherwise after `tries`.
    ///
    /// # Errors
    /// Unless 1 ≤ `successes` ≤ `tries` ≤ [`Self::MOST_TRIES`].
    pub fn new(tries: u32, successes: u32) -> Result<Self, Error> {
        if (1..=tries).contains(&successes) && tries <= Self::MOST_TRIES {
            return Ok(Self { tries, successes, ..Self::default() });
        }
        Err(Error::new(format!(
            "a plan of {tries} tries cannot ask for {successes} successes: it needs at least 1 \
             success, no fewer tries than successes, and at most {} tries",
            Self::MOST_TRIES
        )))
    }

    /// The same plan, with a rest of so many minutes before each further try.
    pub fn with_rest(self, minutes: u32) -> Self {
        Self { rest: Rest::Always, rest_minutes: minutes.into(), ..self }
    }

    /// Whether the caster rests before every further try.
    pub(crate) fn rests(&self) -> bool {
        self.rest == Rest::Always
    }

    /// The plan of a caster who keeps trying until the first success.
    pub(super) fn persistent(self, may_retry: bool) -> Self {
        let rest = if self.rests() { Rest::Always } else { Rest::WhenNeeded };
        Self { tries: if may_retry { u32::MAX } else { 1 }, successes: 1, rest, ..self }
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
    ) -> Option<TryEnd> {
        let stop = |outcome| Some(TryEnd { outcome, can_go_on: false });
        match phase {
            Phase::Preparing => match system.prepare(caster, table) {
                Preparation::Ready => *phase = Phase::Ready,
                Preparation::Again => {}
                Preparation::Failed(outcome) => return stop(outcome),
            },
            Phase::BetweenTries => {
                let rests = self.rests()
                    || self.rest == Rest::WhenNeeded && self.needs_rest(system, caster);
                system.between_tries(caster, rests.then_some(self.rest_minutes), table);
                *phase = Phase::Ready;
            }
            Phase::Ready => match system.begin(caster, table) {
                Some(progress) => *phase = Phase::Trying(progress),
                None => return stop(Outcome::UNAFFORDABLE),
            },
            Phase::Trying(progress) => {
                let outcome = system.step(caster, progress, table)?;
                *phase = Phase::BetweenTries;
                table.add(Metric::TRIES, 1);
                table.add(Metric::SUCCESSES, u8::from(outcome.is_success()));
                let can_go_on = system.can_go_on(caster, self.rest != Rest::Never);
                return Some(TryEnd { outcome, can_go_on });
            }
        }
        None
    }

    /// Whether the caster cannot try again now, but could after a rest.
    #[cold]
    fn needs_rest<S: System>(&self, system: &S, caster: &S::Caster) -> bool {
        let is_refused = |rest| {
            let mut caster = caster.clone();
            let mut table = Rehearsal { dice: Thrown::seeded(0, 0), has_rolled: false };
            system.between_tries(&mut caster, rest, &mut table);
            system.begin(&mut caster, &mut table).is_none() && !table.has_rolled
        };
        !system.can_go_on(caster, false) || is_refused(None) && !is_refused(Some(self.rest_minutes))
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

/// One trial in play, with its count of tries and successes.
pub(super) struct Trial<S: System> {
    stage: StageOf<S>,
    pub(super) tries: u32,
    successes: u32,
}

/// What a step of a trial came to.
pub(super) enum Turn {
    Playing,
    /// A try has ended so, and another follows.
    Tried(&'static Outcome),
    /// With the last try's outcome, if the trial ended on a try.
    Over(Verdict, Option<&'static Outcome>),
}

impl<S: System> Trial<S> {
    #[inline(always)]
    pub(super) fn new(system: &S) -> Self {
        Self { stage: Plan::start(system), tries: 0, successes: 0 }
    }

    pub(super) fn is_before_a_try(&self) -> bool {
        self.stage.phase == Phase::Ready
    }

    #[inline(always)]
    pub(super) fn step(&mut self, plan: &Plan, system: &S, table: &mut impl Table) -> Turn {
        let Some(TryEnd { outcome, can_go_on }) = plan.advance(system, &mut self.stage, table)
        else {
            return Turn::Playing;
        };
        if !matches!(self.stage.phase, Phase::BetweenTries) {
            return Turn::Over(Verdict(outcome), None);
        }
        self.tries += 1;
        self.successes += u32::from(outcome.is_success());
        if plan.is_over(can_go_on, self.tries, self.successes) {
            Turn::Over(plan.verdict(outcome, self.successes), Some(outcome))
        } else {
            Turn::Tried(outcome)
        }
    }
}

/// A table at which nothing counts, to see what would happen.
struct Rehearsal {
    dice: Thrown,
    has_rolled: bool,
}

impl crate::dice::Sealed for Rehearsal {}

impl Dice for Rehearsal {
    fn die(&mut self, sides: u32) -> i32 {
        self.has_rolled = true;
        self.dice.die(sides)
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.has_rolled |= 0.0 < chance && chance < 1.0;
        self.dice.chance(chance)
    }
}

impl Table for Rehearsal {
    fn add(&mut self, _: Metric, _: impl Amount) {}
}
