//! The trait through which the engine plays a ritual's rules, one step at a time.
//!
//! A procedure is a Markov decision process: each step takes a state to a roll, a decision or an
//! ending, and depends on nothing but that state and the context's dice.

use super::{Context, OutcomeId};
use crate::error::Error;
use std::hash::Hash;

/// This says why play cannot go on.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The rules are at fault.
    Fault(Error),
    /// Working out the odds takes more than is allowed.
    OutOfWork,
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fault(error) => error,
            Stop::OutOfWork => Self::new("playing this ritual takes too much work"),
        }
    }
}

/// One step gives this. With `None` the part in play is unfinished, and must be called again.
pub(crate) type StepResult<T> = Result<Option<T>, Stop>;

/// This says what a procedure is wanted for, so that its rules can be compiled to suit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlayPurpose {
    /// Its states are explored, or a few trials are played as for drawing.
    Solving,
    /// A whole sample is played, with each roll drawn from its odds.
    Drawing,
    /// Each die is thrown.
    Throwing,
    Tracing,
    /// It notes which lines of its rules are reached.
    Covering,
}

/// This names what multiplies the states of a ritual that is too large to solve.
pub(crate) struct Growth {
    /// This is `None` for a list that is still being made.
    pub(crate) variable: Option<String>,
    /// The variable has at least this many values.
    pub(crate) values: usize,
    /// This names the file and the line of the roll at which most of them are met.
    pub(crate) line: String,
    pub(crate) advice: &'static str,
}

/// A checkpoint is a mark on a state, where one part of a long try ends and the next begins.
///
/// The state graph keeps it for those who want figures part by part. Many paths meet at such
/// states, so the sampler gathers its trials there.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checkpoint {
    pub(crate) number: usize,
    /// These are any figures that the procedure reads from the state. The engine only keeps them.
    pub(crate) readings: Vec<f64>,
}

/// A procedure plays a ritual's rules on one thread. Each part of a trial has a method, which plays
/// one step and depends only on the state and the context.
pub(crate) trait Procedure {
    /// A state holds the caster, and how far the part in play has come.
    type State: Clone + Eq + Hash;

    fn start(&mut self) -> Self::State;

    /// Starts again in a state that is there already, and keeps its memory. A trial that
    /// `is_unwatched` is played by chance, and nobody reads or copies its state, so the procedure
    /// may keep that to itself.
    #[inline]
    fn start_again(&mut self, state: &mut Self::State, _is_unwatched: bool) {
        *state = self.start();
    }

    /// Gives the outcome that ends the trial before any try, if one does.
    fn prepare(
        &mut self,
        _: &mut Self::State,
        _: &mut impl Context,
    ) -> StepResult<Option<OutcomeId>> {
        Ok(Some(None))
    }

    /// Plays a try. One that gives a refusal was never begun, and is not counted.
    fn attempt(
        &mut self,
        state: &mut Self::State,
        context: &mut impl Context,
    ) -> StepResult<OutcomeId>;

    fn can_go_on(
        &mut self,
        _: &mut Self::State,
        _resting: bool,
        _: &mut impl Context,
    ) -> StepResult<bool> {
        Ok(Some(true))
    }

    fn rest(&mut self, _: &mut Self::State, _minutes: f64, _: &mut impl Context) -> StepResult<()> {
        Ok(Some(()))
    }

    fn between_tries(
        &mut self,
        _: &mut Self::State,
        _after_a_rest: bool,
        _: &mut impl Context,
    ) -> StepResult<()> {
        Ok(Some(()))
    }

    fn can_rest(&self) -> bool {
        true
    }

    /// Says whether [`Self::prepare`] may do anything.
    fn has_a_prepare(&self) -> bool {
        true
    }

    /// Says whether [`Self::between_tries`] may do anything.
    fn has_a_between_tries(&self) -> bool {
        true
    }

    /// Says whether a try may be refused.
    fn may_refuse(&self) -> bool {
        true
    }

    /// Gives the same state with the caster's purse at its first value.
    fn refilled(&mut self, state: &Self::State) -> Self::State {
        state.clone()
    }

    /// Gives the work done since the last call, beyond the steps themselves, counted in steps.
    fn effort(&mut self) -> u64 {
        0
    }

    /// Counts the memory that a state holds beside its own.
    fn bytes_of(&self, _: &Self::State) -> usize {
        0
    }

    /// Counts the memory that the procedure has taken for all states together.
    fn bytes_held(&self) -> usize {
        0
    }

    /// Finds what tells most of these states apart, if the rules have a name for it.
    fn growth<'s>(&mut self, _: impl Iterator<Item = &'s Self::State>) -> Option<Growth>
    where
        Self::State: 's,
    {
        None
    }

    /// Says whether a try may have states without end, so that only the likely ones can be
    /// explored.
    fn may_loop(&self) -> bool {
        false
    }

    /// Words the fault of a try that cannot end once it is in this state.
    fn endless(&mut self, _: &Self::State) -> Error {
        Error::new("a try can come to a state from which it never ends")
    }

    /// Gives the mark that this state carries, if it carries one.
    #[inline(always)]
    fn checkpoint(&mut self, _: &Self::State) -> Option<Checkpoint> {
        None
    }
}
