//! A campaign as the engine's [`Procedure`], which plays step after step as one long try.

use super::losses::StepEnd;
use super::state::{CampaignPosition, CampaignState, StepPhase};
use super::{Campaign, Step};
use crate::engine::{
    Checkpoint, Context, Growth, Metric, MetricId, Outcome, OutcomeId, PlayPurpose, Procedure,
    RollMode, StepResult, Stop, Trial,
};
use crate::error::Error;
use crate::language::ScriptProcedure;
use rustc_hash::FxHashMap;

/// This says who makes the player's decisions.
#[derive(Clone, Copy)]
pub(super) enum DecisionMode<'a> {
    Usual,
    /// Every option is taken in turn, so that the solver can compare them.
    Open,
    Following(Result<&'a Picks, &'a Error>),
}

/// This gives the option to take in each state that has a decision.
pub(super) type Picks = FxHashMap<CampaignState, usize>;

pub(super) struct CampaignProcedure<'a> {
    campaign: &'a Campaign,
    mode: DecisionMode<'a>,
    /// Each step as written has a procedure.
    procedures: Vec<ScriptProcedure<'a>>,
    /// Each step as played has a bit for each ritual, from there on, that has anything to learn.
    to_learn: Vec<u128>,
    /// Each step as played has a bit for each ritual from there on.
    to_come: Vec<u128>,
    /// This says of each step as played whether `between_tries` comes before it.
    between_tries: Vec<bool>,
    /// This is the procedure that played last. `effort` has the work that others did before it.
    last: usize,
    effort: u64,
}

impl<'a> CampaignProcedure<'a> {
    pub(super) fn new(
        campaign: &'a Campaign,
        mode: DecisionMode<'a>,
        purpose: PlayPurpose,
    ) -> Self {
        let procedure = |step: &'a Step| {
            ScriptProcedure::new(&step.script, purpose, !matches!(mode, DecisionMode::Usual))
        };
        let mut procedures = Vec::from_iter(campaign.steps.iter().map(procedure));
        // Steps of one ritual may differ in their rules, and must count from the same longest wait.
        for (place, step) in campaign.steps.iter().enumerate() {
            procedures[step.ritual].full_cooldown =
                procedures[step.ritual].full_cooldown.max(procedures[place].full_cooldown);
        }
        for (place, step) in campaign.steps.iter().enumerate() {
            procedures[place].full_cooldown = procedures[step.ritual].full_cooldown;
        }
        let mut to_learn = vec![0; campaign.played.len() + 1];
        let mut to_come = to_learn.clone();
        for (at, &place) in campaign.played.iter().enumerate().rev() {
            to_come[at] = to_come[at + 1] | 1 << campaign.steps[place].ritual;
            to_learn[at] = to_learn[at + 1]
                | u128::from(procedures[place].prepares()) << campaign.steps[place].ritual;
        }
        Self {
            campaign,
            mode,
            effort: 64 * procedures.len() as u64,
            procedures,
            to_learn,
            to_come,
            between_tries: campaign.between_tries(),
            last: 0,
        }
    }

    /// Gives the place in the written steps of the step in play, or of the last once all are over.
    fn place(&self, steps_behind: usize) -> usize {
        self.campaign.played[steps_behind.min(self.campaign.played.len() - 1)]
    }

    #[inline]
    pub(super) fn step_and_procedure(
        &mut self,
        at: CampaignPosition,
    ) -> (&'a Step, &mut ScriptProcedure<'a>) {
        let place = self.place(at.steps_behind);
        if place != self.last {
            self.effort += self.procedures[self.last].effort();
            self.procedures[place].forget_rolls();
            self.last = place;
        }
        (&self.campaign.steps[place], &mut self.procedures[place])
    }

    fn decide(
        &mut self,
        state: &mut CampaignState,
        context: &mut impl Context,
    ) -> Result<(), Stop> {
        let Some(options) = state.trial.state().options() else { return Ok(()) };
        let pick = match (self.mode, context.roll_mode()) {
            (DecisionMode::Following(Err(error)), _) => return Err(Stop::Fault(error.clone())),
            (DecisionMode::Following(Ok(picks)), _) => picks.get(state).copied(),
            (_, RollMode::Enumerated(paths)) => Some(paths.decide(options)),
            _ => None,
        };
        state.trial.state_mut().decide(pick);
        Ok(())
    }

    fn end_the_step(
        &mut self,
        state: &mut CampaignState,
        end: StepEnd,
        context: &mut impl Context,
    ) -> Result<(), Stop> {
        let (step, procedure) = self.step_and_procedure(state.at);
        procedure.hand_on(state.trial.state_mut())?;
        let at = &mut state.at;
        let is_won = matches!(end, StepEnd::Played(outcome) if outcome.is_success());
        context.tell(|| {
            let outcome = match end {
                StepEnd::Played(outcome) => step.sheet.outcome(outcome),
                StepEnd::Skipped => Outcome::SKIPPED,
            };
            format!("The step is {}: {}.", if is_won { "won" } else { "lost" }, outcome.name())
        });
        context.totals().add_count(Metric::STEPS_WON.id(), is_won.into());
        if !is_won && !std::mem::replace(&mut at.has_lost, true) {
            let step = self.place(at.steps_behind);
            context.totals().record_failure(self.campaign.loss_places.of(step, end));
        }
        if let RollMode::Enumerated(paths) = context.roll_mode() {
            // A fork with one branch makes the explorer keep this state, which is a checkpoint.
            paths.fork(1, |_| 1.0);
        }
        at.steps_behind += 1;
        let is_over = at.steps_behind == self.campaign.played.len() || step.is_required && !is_won;
        at.phase = if is_over { StepPhase::Over } else { StepPhase::Arrived };
        at.learned &= if is_over { 0 } else { self.to_learn[at.steps_behind] };
        state.trial.start_again();
        let to_come = if is_over { 0 } else { self.to_come[at.steps_behind] };
        let (next, procedure) = self.step_and_procedure(state.at);
        state.change_rituals(step.ritual, next.ritual, to_come);
        procedure.take_over(state.trial.state_mut())
    }

    fn begin_the_step(&self, state: &mut CampaignState, step: &Step, context: &mut impl Context) {
        context.totals().add_count(Metric::STEPS_BEGUN.id(), self.campaign.has_steps().into());
        state.at.phase = StepPhase::Playing;
        if state.at.learned >> step.ritual & 1 == 1 {
            state.trial.skip_preparing();
        }
    }
}

impl Procedure for CampaignProcedure<'_> {
    type State = CampaignState;

    fn start(&mut self) -> CampaignState {
        let at = CampaignPosition {
            steps_behind: 0,
            phase: StepPhase::Arrived,
            has_lost: false,
            learned: 0,
        };
        let trial = Trial::new(self.step_and_procedure(at).1.start());
        CampaignState { at, trial, cooldowns: Vec::new() }
    }

    fn attempt(
        &mut self,
        state: &mut CampaignState,
        context: &mut impl Context,
    ) -> StepResult<OutcomeId> {
        if !matches!(self.mode, DecisionMode::Usual) {
            self.decide(state, context)?;
        }
        let (campaign, behind) = (self.campaign, state.at.steps_behind);
        let is_between_tries = self.between_tries.get(behind) == Some(&true);
        let (step, procedure) = self.step_and_procedure(state.at);
        let (saved, phase) = (state.trial.state_mut(), &mut state.at.phase);
        let (began_at, mut ending) = (context.totals()[MetricId::MINUTES], None);
        match *phase {
            StepPhase::Arrived => {
                if campaign.has_steps() {
                    context.head(|| {
                        format!("Step {} of {}: {}", behind + 1, campaign.played.len(), step.name)
                    });
                }
                match behind {
                    0 => self.begin_the_step(state, step, context),
                    _ => {
                        *phase = if step.rests_before {
                            StepPhase::BeforeRest
                        } else {
                            StepPhase::BeforeStep
                        }
                    }
                }
            }
            StepPhase::BeforeRest => {
                if let Some(can_rest) = procedure.can_go_on(saved, true, context)? {
                    *phase = if can_rest { StepPhase::Resting } else { StepPhase::BeforeStep };
                }
            }
            StepPhase::Resting => {
                if procedure.rest(saved, step.plan.rest_minutes, context)?.is_some() {
                    *phase = StepPhase::BeforeStep;
                }
            }
            StepPhase::BeforeStep => match procedure.can_go_on(saved, false, context)? {
                None => {}
                Some(false) => ending = Some(StepEnd::Skipped),
                Some(true) if is_between_tries => *phase = StepPhase::Waiting,
                Some(true) => self.begin_the_step(state, step, context),
            },
            StepPhase::Waiting => {
                if procedure.between_tries(saved, false, context)?.is_some() {
                    self.begin_the_step(state, step, context);
                }
            }
            StepPhase::Playing => {
                if let Some(outcome) =
                    state.trial.traced_step(&step.plan, &step.sheet, procedure, context)?
                {
                    if !campaign.has_steps() {
                        return Ok(Some(outcome));
                    }
                    state.at.learned |= u128::from(state.trial.is_prepared()) << step.ritual;
                    ending = Some(StepEnd::Played(outcome));
                }
            }
            StepPhase::Over if state.at.has_lost => return Ok(Some(OutcomeId::RECORDED)),
            StepPhase::Over => return Ok(Some(OutcomeId::new(0, Outcome::COMPLETED))),
        }
        state.pass_the_time(context.totals()[MetricId::MINUTES] - began_at);
        if let Some(end) = ending {
            self.end_the_step(state, end, context)?;
        }
        Ok(None)
    }

    fn effort(&mut self) -> u64 {
        std::mem::take(&mut self.effort) + self.procedures[self.last].effort()
    }

    fn bytes_of(&self, state: &CampaignState) -> usize {
        state.trial.state().bytes() + size_of_val(&state.cooldowns[..])
    }

    fn bytes_held(&self) -> usize {
        self.procedures.iter().map(ScriptProcedure::bytes_held).sum()
    }

    /// Looks only at the step in which the last state lies, since exploring stopped there.
    fn growth<'s>(&mut self, states: impl Iterator<Item = &'s CampaignState>) -> Option<Growth> {
        let states = Vec::from_iter(states);
        let place = self.place(states.last()?.at.steps_behind);
        let in_that_step = states.into_iter().filter(|it| self.place(it.at.steps_behind) == place);
        let states = Vec::from_iter(in_that_step.map(|state| state.trial.state()));
        self.procedures[place].growth(states.into_iter())
    }

    fn may_loop(&self) -> bool {
        self.procedures.iter().any(ScriptProcedure::may_loop)
    }

    fn endless(&mut self, state: &CampaignState) -> Error {
        self.step_and_procedure(state.at).1.endless(state.trial.state())
    }

    fn checkpoint(&mut self, state: &CampaignState) -> Option<Checkpoint> {
        let CampaignPosition {
            steps_behind: steps_behind @ 1..,
            phase: StepPhase::Arrived | StepPhase::Over,
            ..
        } = state.at
        else {
            return None;
        };
        Some(Checkpoint {
            number: steps_behind,
            readings: self.step_and_procedure(state.at).1.levels(state.trial.state()),
        })
    }
}
