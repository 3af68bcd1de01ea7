//! This file plays one hook: straight through with thrown dice, or pausing at each roll for the
//! solver.

use super::branches::Branches;
use super::dispatch::{ThrowingHost, TracingHost};
use super::interpreter::Event;
use super::procedure::ScriptProcedure;
use super::rolls::{Die, Throw};
use super::state::{Pause, SavedState};
use crate::dice::SeededDice;
use crate::engine::{Context, Metric, RollMode, StepResult, Stop};
use crate::error::Fault;
use crate::language::ir::{Op, RollKind};
use crate::language::mistake::Evaluated;
use crate::language::values::Word;

/// Rolls that follow each other, such as a check and its save, are one step while they have no more
/// results than this.
const FEW_RESULTS: usize = 8;
/// One draw counts as this many operations.
const DRAW: u64 = 8;
/// Saving, hashing and restoring this many words counts as a step of the solver's.
const WORDS_IN_A_STEP: usize = 8;
const STEPS_FOR_A_CONTAINER: usize = 2;

/// A hook is interrupted by a fault, or with `None` by too much work.
type Interruption = Option<Box<Fault>>;

impl ScriptProcedure<'_> {
    /// Plays a hook on from where it has paused, or else from its start. Returns what it returns.
    #[inline(always)]
    pub(super) fn play(
        &mut self,
        hook: usize,
        argument: Word,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> StepResult<Word> {
        self.time_seen = context.totals()[Metric::MINUTES];
        let played = if self.keeps_the_state && context.roll_mode().is_by_chance() {
            self.play_through(hook, argument, state, context).map(Some).map_err(Some)
        } else {
            self.play_on(hook, argument, state, context)
        };
        self.pass_the_time(state, context);
        self.flush_rolls(context);
        if let RollMode::Enumerated(paths) = context.roll_mode() {
            paths.note_if_open_ended(self.odds.met_an_open_end);
            let containers = self.interpreter.heap.count_containers();
            self.odds.steps +=
                (state.words.len() / WORDS_IN_A_STEP + containers * STEPS_FOR_A_CONTAINER) as u64;
        }
        played.map_err(|interruption| {
            interruption.map_or(Stop::OutOfWork, |fault| Stop::Fault(self.blame(fault)))
        })
    }

    /// Plays a whole hook by chance, with the carried values already in the registers.
    #[inline(always)]
    fn play_through(
        &mut self,
        hook: usize,
        argument: Word,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> Evaluated<Word> {
        self.interpreter.folds = !matches!(context.roll_mode(), RollMode::DieByDie);
        self.interpreter.work.start_a_try();
        self.interpreter.begin(hook);
        self.interpreter.set(0, argument);
        loop {
            match self.interpreter.run(&mut ThrowingHost(context))? {
                Event::Returned(value) => return Ok(value),
                Event::Suspended if self.interpreter.op().may_pause() => self.roll(context)?,
                Event::Suspended => self.run_command(state, context)?,
            }
        }
    }

    #[inline(never)]
    fn play_on(
        &mut self,
        hook: usize,
        argument: Word,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> Result<Option<Word>, Interruption> {
        let (interpreter, is_by_chance) =
            (&mut self.interpreter, context.roll_mode().is_by_chance());
        (interpreter.folds, interpreter.has_looped) =
            (!matches!(context.roll_mode(), RollMode::DieByDie), false);
        interpreter.work.start_a_try();
        self.odds.solve_to(if let RollMode::Enumerated(paths) = context.roll_mode() {
            Some(paths.negligible())
        } else {
            None
        });
        self.is_solving = !is_by_chance;
        let (pause, mut results_so_far, mut is_wide) = (state.pause.take(), usize::MAX, false);
        // With thrown dice the hook has only just paused, and the registers still have what a trace
        // reads.
        if pause.is_none() || !is_by_chance {
            interpreter.restore(&state.words, pause.map(Pause::at))?;
        }
        match pause {
            None => {
                interpreter.begin(hook);
                interpreter.set(0, argument);
            }
            Some(Pause::Rolling(_)) => {
                let branches = self.odds.branches(interpreter)?.ok_or(None)?;
                is_wide = self.odds.branch_count(&interpreter.heap, branches) > FEW_RESULTS
                    && self.wide_roll.begin(interpreter, branches, context.totals());
                results_so_far = self.fork(branches, context)?;
            }
            Some(Pause::Decided { pick, .. }) => self.take_the_pick(pick, context)?,
            Some(Pause::Deciding { .. }) => unreachable!("whoever asks for decisions makes them"),
        }
        let returned = loop {
            let is_listening = context.is_listening();
            let event = match context.roll_mode() {
                RollMode::Enumerated(_) => self.interpreter.run(context.totals())?,
                _ if is_listening => self.interpreter.run(&mut TracingHost)?,
                _ => self.interpreter.run(&mut ThrowingHost(context))?,
            };
            match (event, self.interpreter.op()) {
                (Event::Returned(value), _) => break Some(value),
                (_, Op::Roll { .. } | Op::Call { .. } | Op::Reveal(..)) if is_by_chance => {
                    self.roll(context)?
                }
                (_, Op::Roll { .. } | Op::Call { .. } | Op::Reveal(..)) => {
                    state.pause = self.branch_or_pause(&mut results_so_far, context)?
                }
                (_, Op::Choose { arguments, .. }) => {
                    state.pause = self.pause_at_decision(arguments)?
                }
                _ => self.run_command(state, context)?,
            }
            if state.pause.is_some() {
                break None;
            }
        };
        // A decision is looked up by its state, so that is saved as the solver saves it.
        let saving = self.interpreter.saving(!is_by_chance || returned.is_none());
        self.interpreter.save(&mut state.words, saving, returned.is_none())?;
        if let Some(returned) = returned.filter(|_| is_wide) {
            self.merge_equal_results(returned, context);
        }
        Ok(returned)
    }

    /// Returns a pause at the current roll, unless the solver can branch on it within the current
    /// step.
    #[inline(always)]
    fn branch_or_pause(
        &mut self,
        results_so_far: &mut usize,
        context: &mut impl Context,
    ) -> Result<Option<Pause>, Interruption> {
        let Some(branches) = self.odds.branches(&mut self.interpreter)? else {
            return self.unfold().map(|()| None);
        };
        match self.odds.branch_count(&self.interpreter.heap, branches) {
            1 => self.odds.take(&mut self.interpreter, branches, 0, true)?,
            branch_count
                if branch_count.saturating_mul(*results_so_far) <= FEW_RESULTS
                    && !self.interpreter.has_looped =>
            {
                *results_so_far *= self.fork(branches, context)?
            }
            _ => return Ok(Some(Pause::Rolling(self.interpreter.at))),
        }
        Ok(None)
    }

    /// Takes the branch that the solver asks for, and returns how many there are.
    #[inline(always)]
    fn fork(&mut self, branches: Branches, context: &mut impl Context) -> Evaluated<usize> {
        let (heap, branch_count) =
            (&self.interpreter.heap, self.odds.branch_count(&self.interpreter.heap, branches));
        let branch = match context.roll_mode() {
            RollMode::Enumerated(paths) => {
                paths.fork(branch_count, |branch| self.odds.chance(heap, branches, branch))
            }
            _ => 0,
        };
        self.odds.take(&mut self.interpreter, branches, branch, false).map(|()| branch_count)
    }

    /// Goes into a call whose odds take too much work.
    #[cold]
    fn unfold(&mut self) -> Result<(), Interruption> {
        let function = match *self.interpreter.op() {
            Op::Call { function, .. } => function as usize,
            // Throwing a pool once shows whether its faces are at fault.
            Op::Roll { roll: RollKind::Pool, ref arguments, .. } => {
                let throw = self.interpreter.throw_of(
                    RollKind::Pool,
                    arguments,
                    &mut self.odds.notations,
                )?;
                throw.throw(&mut self.interpreter.heap, &mut SeededDice::new(0, 0), |_| ())?;
                return Err(None);
            }
            _ => return Err(None),
        };
        // The solver starts again, now that it knows of the loop.
        if self.interpreter.code.functions[function].effects.loops
            && !std::mem::replace(&mut self.has_unfolded_a_loop, true)
        {
            return Err(None);
        }
        Ok(self.interpreter.call()?)
    }

    /// Makes the current roll by chance, with one draw if the context draws and the odds are at
    /// hand.
    #[inline(always)]
    fn roll(&mut self, context: &mut impl Context) -> Evaluated<()> {
        let throw = match *self.interpreter.op() {
            Op::Roll { roll, ref arguments, .. } => {
                Some(self.interpreter.throw_of(roll, arguments, &mut self.odds.notations)?)
            }
            Op::Reveal(register, looking) => {
                let hidden = self.interpreter.hidden(register, looking)?.unwrap_or(Word::NONE);
                return self.turn_a_card(hidden, context);
            }
            _ => None,
        };
        if let RollMode::Drawn(dice) = context.roll_mode()
            && matches!(throw, None | Some(Throw::Written(..)))
            && let Some(number) = self.odds.find(&mut self.interpreter, throw.as_ref())?
        {
            let is_sure = self.odds.odds(number).chances.len() == 1;
            let branch = if is_sure { 0 } else { self.odds.draw(number, dice) };
            self.interpreter.work.done += DRAW;
            return self.odds.take(&mut self.interpreter, Branches::Odds(number), branch, is_sure);
        }
        match throw {
            Some(throw) => self.throw(&throw, context),
            None => self.interpreter.call(),
        }
    }

    #[inline(never)]
    fn throw(&mut self, throw: &Throw, context: &mut impl Context) -> Evaluated<()> {
        let (info, heap) = (self.interpreter.info(), &mut self.interpreter.heap);
        let (known, work) = (heap.count_containers(), throw.work(heap));
        let result = if context.is_listening() {
            // A file that calls `say` tells for itself what came of a chance.
            let says = self.script.rulebook.resolved.says[usize::from(info.span.file)];
            let has_a_line = !(says && matches!(throw, Throw::Chance(_)));
            self.pending_rolls.throw(
                throw,
                has_a_line.then_some(&self.interpreter.code.labels[info.label as usize]),
                heap,
                context,
            )?
        } else {
            throw.throw(heap, context, |_| ())?
        };
        heap.set_detail(result, known, info.detail);
        self.interpreter.work.done += work as u64;
        if !throw.is_sure() {
            self.interpreter.note_a_roll(result);
        }
        self.interpreter.complete(result);
        Ok(())
    }

    #[cold]
    fn turn_a_card(&mut self, hidden: Word, context: &mut impl Context) -> Evaluated<()> {
        let (undrawn, heap) = (hidden.undrawn_cards(), &mut self.interpreter.heap);
        let throw = Throw::Die(Die::Faces(undrawn));
        let card = match context.is_listening() {
            true => self.pending_rolls.throw(&throw, Some("A card is turned"), heap, context)?,
            false => throw.throw(heap, context, |_| ())?,
        };
        let place = heap.items(undrawn).iter().position(|&it| it == card);
        self.interpreter.reveal(hidden, place.unwrap_or_default())
    }
}
