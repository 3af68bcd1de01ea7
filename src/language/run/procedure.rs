//! This file makes a script the engine's [`Procedure`], by playing one hook for each part of a
//! trial.

use super::interpreter::Interpreter;
use super::narration::PendingRolls;
use super::odds_cache::OddsCache;
use super::state::{Pause, SavedState};
use super::waiting::Cooldown;
use super::wide_roll::WideRoll;
use super::work::OPERATIONS_IN_A_STEP;
use crate::engine::{
    self, Context, Growth, MetricId, OutcomeId, Playable, Procedure, StepResult, Stop,
};
use crate::error::{Error, Fault};
use crate::language::bytecode::Purpose;
use crate::language::mistake::{Evaluated, Mistake};
use crate::language::resolve::Hooks;
use crate::language::values::{Heap, Restorer, Saving, Value, Word};
use crate::language::{Script, rulebook};

pub(crate) struct ScriptProcedure<'a> {
    pub(super) script: &'a Script,
    pub(super) interpreter: Interpreter<'a>,
    pub(super) odds: OddsCache<'a>,
    pub(super) pending_rolls: PendingRolls,
    /// Hooks that do nothing in this scenario are left out.
    hooks: Hooks,
    pub(super) is_solving: bool,
    /// If set, the carried values stay in the registers for a whole trial, and are never saved.
    pub(super) keeps_the_state: bool,
    pub(super) wide_roll: WideRoll,
    work_reported: u64,
    /// The flag is set once a function with a loop was too large to count as one roll.
    pub(super) has_unfolded_a_loop: bool,
    /// The end of each try sets the state's cooldown to this.
    pub(crate) full_cooldown: Cooldown,
    /// The context's minutes have been taken off the cooldown up to this many ticks.
    pub(super) time_seen: i64,
}

impl<'a> ScriptProcedure<'a> {
    /// A procedure that `asks` pauses at each decision, in place of taking the usual option.
    pub(crate) fn new(script: &'a Script, purpose: engine::PlayPurpose, asks: bool) -> Self {
        let (program, constants) = script.program(match purpose {
            engine::PlayPurpose::Covering => Purpose::Covering,
            // A trace of best play looks its decisions up by the solver's states, so both need one
            // program.
            _ if asks => Purpose::Narrating,
            engine::PlayPurpose::Tracing => Purpose::Narrating,
            engine::PlayPurpose::Throwing => Purpose::Throwing,
            engine::PlayPurpose::Drawing => Purpose::Drawing,
            engine::PlayPurpose::Solving => Purpose::Solving,
        });
        let resolved = &script.rulebook.resolved;
        let mut interpreter = Interpreter::new(&resolved.code, program, Heap::on(constants));
        interpreter.asks = asks;
        let unless_idle = |hook: Option<usize>| {
            hook.filter(|&it| purpose == engine::PlayPurpose::Tracing || !program.is_idle(it))
        };
        let Hooks { prepare, between_tries, .. } = resolved.hooks;
        Self {
            script,
            interpreter,
            odds: OddsCache::new(script, 0),
            pending_rolls: PendingRolls::default(),
            hooks: Hooks {
                prepare: unless_idle(prepare),
                between_tries: unless_idle(between_tries),
                ..resolved.hooks
            },
            is_solving: false,
            keeps_the_state: false,
            wide_roll: WideRoll::default(),
            work_reported: 0,
            has_unfolded_a_loop: false,
            full_cooldown: script.cooldown(),
            time_seen: 0,
        }
    }

    /// Clears the rolls that a fault's message would list, once they no longer lead to the current
    /// state.
    pub(crate) fn forget_rolls(&mut self) {
        self.interpreter.last_rolls.forget();
    }

    /// Returns whether `prepare` may do anything in this scenario.
    pub(crate) fn prepares(&self) -> bool {
        self.hooks.prepare.is_some_and(|prepare| !self.interpreter.program.is_idle(prepare))
    }

    /// Makes an error of a fault at the current operation, with the rolls that led there.
    #[cold]
    pub(super) fn blame(&self, fault: Box<Fault>) -> Error {
        let (Interpreter { code, program, heap, last_rolls, .. }, sources) =
            (&self.interpreter, &self.script.rulebook.sources);
        let error = Error::from(Mistake::new(self.interpreter.info().span, fault).among(sources));
        let written =
            |at: u32| code.info[program.origins[at as usize].address as usize].span.text(sources);
        match last_rolls.describe(heap, written) {
            Some(rolls) => error.noting(rolls),
            None => error,
        }
    }

    #[cold]
    fn refuse<T>(&self, message: impl Into<String>, fix: &str) -> Result<T, Stop> {
        Err(Stop::Fault(self.blame(Box::new((message.into(), fix.into())))))
    }

    /// Returns the outcome that a hook has returned.
    #[inline(always)]
    fn outcome(&self, returned: Word) -> Result<OutcomeId, Stop> {
        let symbol = self.interpreter.heap.as_an_outcome(returned);
        let known = symbol.and_then(|symbol| self.script.outcomes[symbol.number]);
        known.map_or_else(|| self.no_outcome(returned), Ok)
    }

    #[cold]
    fn no_outcome<T>(&self, returned: Word) -> Result<T, Stop> {
        let described = self.interpreter.heap.described(returned);
        match self.interpreter.heap.value(returned) {
            Value::Outcome(_) => self
                .refuse(format!("{described} is not in this ritual"), "declare it with no `when`"),
            Value::None => self.refuse(
                "this can end with no outcome",
                "end every way through it with `return` and an outcome",
            ),
            _ => self.refuse(
                format!("this returns {described}, which is no outcome"),
                "return a name that outcome(…) declares, with no quotes",
            ),
        }
    }

    /// Plays a hook that the file need not have, and whose result does not matter.
    #[inline]
    fn play_any(
        &mut self,
        hook: Option<usize>,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> StepResult<()> {
        hook.map_or(Ok(Some(())), |hook| Ok(self.play(hook, Word::NONE, state, context)?.map(drop)))
    }

    /// Sets each carried name to whichever of its current and first values `pick` returns.
    fn reset(
        &mut self,
        words: &mut Vec<Word>,
        pick: impl Fn(&Heap, usize, [Word; 2]) -> Word,
    ) -> Evaluated<()> {
        self.interpreter.restore(words, None)?;
        let (mut firsts, mut has_changed) =
            (std::mem::take(&mut self.interpreter.arguments), false);
        firsts.resize(self.interpreter.code.carried, Word::UNSET);
        Restorer::new(&mut self.interpreter.heap, &self.script.first_state)
            .restore_all(&mut firsts)?;
        for (place, &first) in firsts.iter().enumerate() {
            let now = self.interpreter.carried()[place];
            let picked = pick(&self.interpreter.heap, place, [now, first]);
            has_changed |= picked != now;
            self.interpreter.carried()[place] = picked;
        }
        self.interpreter.arguments = firsts;
        if has_changed || words.iter().any(|word| word.number().is_none()) {
            self.interpreter.save(words, self.interpreter.saving(self.is_solving), false)?;
        }
        Ok(())
    }

    /// Saves a state again in a form that any script of the same rulebook can restore.
    pub(crate) fn hand_on(&mut self, state: &mut SavedState) -> Result<(), Stop> {
        if state.words.iter().all(|word| word.is_shared_by(rulebook::LAYERS)) {
            return Ok(());
        }
        let saving = Saving { shared_layers: rulebook::LAYERS, merges: false };
        let saved = self
            .interpreter
            .restore(&state.words, None)
            .and_then(|()| self.interpreter.save(&mut state.words, saving, false));
        saved.map_err(|fault| Stop::Fault(self.blame(fault)))
    }

    /// Resets `progress` for the start of this ritual, and keeps the caster's `state`.
    pub(crate) fn take_over(&mut self, state: &mut SavedState) -> Result<(), Stop> {
        let carried = &self.script.rulebook.carried;
        let reset =
            self.reset(
                &mut state.words,
                |_, place, [now, first]| if carried[place].is_the_casters { now } else { first },
            );
        reset.map_err(|fault| Stop::Fault(self.blame(fault)))
    }

    /// Returns an amount for each of [`Script::levels`].
    pub(crate) fn levels(&mut self, state: &SavedState) -> Vec<f64> {
        let is_restored = self.interpreter.restore(&state.words, None).is_ok();
        let level = |(place, _)| {
            let word = self.interpreter.carried()[place];
            self.interpreter.heap.amount(word).filter(|_| is_restored).unwrap_or(f64::NAN)
        };
        self.script.rulebook.levels().map(level).collect()
    }
}

impl Procedure for ScriptProcedure<'_> {
    type State = SavedState;

    fn start(&mut self) -> SavedState {
        self.forget_rolls();
        SavedState {
            words: self.script.first_state.clone(),
            pause: None,
            cooldown: Cooldown::default(),
        }
    }

    #[inline(always)]
    fn start_again(&mut self, state: &mut SavedState, is_unwatched: bool) {
        self.forget_rolls();
        (state.pause, state.cooldown) = Default::default();
        // A first state that cannot be restored is met again, with its fault, when it is played.
        self.keeps_the_state =
            is_unwatched && self.interpreter.restore(&self.script.first_state, None).is_ok();
        if !self.keeps_the_state {
            state.words.clone_from(&self.script.first_state);
        }
    }

    #[inline]
    fn prepare(
        &mut self,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> StepResult<Option<OutcomeId>> {
        let Some(prepare) = self.hooks.prepare else { return Ok(Some(None)) };
        match self.play(prepare, Word::NONE, state, context)? {
            None => Ok(None),
            Some(Word::NONE) => Ok(Some(None)),
            Some(returned) => match self.outcome(returned)? {
                outcome if outcome.is_success() => self.refuse(
                    "prepare() cannot win, since no try has been made",
                    "return it from attempt()",
                ),
                outcome => Ok(Some(Some(outcome))),
            },
        }
    }

    #[inline]
    fn attempt(
        &mut self,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> StepResult<OutcomeId> {
        let attempt = self.hooks.attempt.expect("a file with no attempt() is refused");
        let Some(returned) = self.play(attempt, Word::NONE, state, context)? else {
            return Ok(None);
        };
        let outcome = self.outcome(returned)?;
        if !outcome.is_unaffordable() {
            state.cooldown = self.full_cooldown;
        }
        Ok(Some(outcome))
    }

    #[inline]
    fn can_go_on(
        &mut self,
        state: &mut SavedState,
        resting: bool,
        context: &mut impl Context,
    ) -> StepResult<bool> {
        let Some(can_go_on) = self.hooks.can_go_on else { return Ok(Some(true)) };
        match self.play(can_go_on, Word::truth(resting), state, context)? {
            Some(Word::NONE) => self.refuse(
                "this can end with no answer",
                "end every way through it with `return` and True or False",
            ),
            answer => Ok(answer.map(|answer| self.interpreter.heap.is_true(answer))),
        }
    }

    fn rest(
        &mut self,
        state: &mut SavedState,
        minutes: f64,
        context: &mut impl Context,
    ) -> StepResult<()> {
        let rested = self.play_any(self.hooks.rest, state, context)?;
        if self.hooks.rest.and(rested).is_some() {
            context.add(MetricId::MINUTES, minutes);
            self.pass_the_time(state, context);
        }
        Ok(rested)
    }

    #[inline]
    fn between_tries(
        &mut self,
        state: &mut SavedState,
        _: bool,
        context: &mut impl Context,
    ) -> StepResult<()> {
        self.play_any(self.hooks.between_tries, state, context)
    }

    fn can_rest(&self) -> bool {
        self.hooks.rest.is_some()
    }

    #[inline(always)]
    fn has_a_prepare(&self) -> bool {
        self.hooks.prepare.is_some()
    }

    #[inline(always)]
    fn has_a_between_tries(&self) -> bool {
        self.hooks.between_tries.is_some()
    }

    fn may_refuse(&self) -> bool {
        self.script.outcomes[0].is_some()
    }

    fn refilled(&mut self, state: &SavedState) -> SavedState {
        let (mut refilled, purses) = (state.clone(), &self.script.rulebook.resolved.purses);
        let is_refilled = std::cell::Cell::new(false);
        let reset = self.reset(&mut refilled.words, |heap, place, [now, first]| {
            // A caster who has earned more money keeps it.
            let is_short = match heap.amount(now).zip(heap.amount(first)) {
                Some((now, first)) => now < first,
                None => !heap.equals(now, first).unwrap_or(true),
            };
            is_refilled.set(is_refilled.get() || is_short && purses.contains(&place));
            if is_short && purses.contains(&place) { first } else { now }
        });
        if reset.is_ok() && is_refilled.get() { refilled } else { state.clone() }
    }

    #[inline]
    fn effort(&mut self) -> u64 {
        let work = self.interpreter.work.done - self.work_reported;
        self.work_reported = self.interpreter.work.done - work % OPERATIONS_IN_A_STEP;
        work / OPERATIONS_IN_A_STEP
            + if self.is_solving { std::mem::take(&mut self.odds.steps) } else { 0 }
    }

    fn bytes_of(&self, state: &SavedState) -> usize {
        state.bytes()
    }

    fn bytes_held(&self) -> usize {
        self.odds.bytes
    }

    fn may_loop(&self) -> bool {
        self.has_unfolded_a_loop || self.script.rulebook.may_loop
    }

    fn endless(&mut self, state: &SavedState) -> Error {
        self.interpreter.at = state.pause.map_or(self.interpreter.at, Pause::at);
        let fix = "see that the loop can end: some result of its rolls must reach a `return` or a `break`";
        self.blame(Box::new(("a try can come to this roll and never end".into(), fix.into())))
    }

    fn growth<'s>(&mut self, states: impl Iterator<Item = &'s SavedState>) -> Option<Growth> {
        self.find_the_growth(states)
    }
}

impl Playable for std::sync::Arc<Script> {
    fn procedure(&self, purpose: engine::PlayPurpose) -> impl Procedure {
        ScriptProcedure::new(self, purpose, false)
    }
}
