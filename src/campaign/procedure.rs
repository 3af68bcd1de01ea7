//! One caster's campaign as the engine's [`Procedure`], which plays step after step as one long try.
//!
//! A member of a party plays their own steps, and at the others' only takes the rest before.

use super::Campaign;
use super::losses::StepEnd;
use super::state::{CampaignPosition, CampaignState, StepPhase};
use super::turns::Turn;
use crate::engine::{
    Checkpoint, Context, Growth, Metric, MetricId, Outcome, OutcomeId, PlayPurpose, Procedure,
    RollMode, StepResult, Stop, Trial,
};
use crate::error::Error;
use crate::language::ScriptProcedure;
use crate::words::person;
use rustc_hash::FxHashMap;

/// This says who makes the player's decisions.
#[derive(Clone, Copy)]
pub(super) enum DecisionMode<'a> {
    Usual,
    /// Every option is taken in turn, so that the solver can compare them.
    Open,
    Following(Result<&'a Picks, &'a Error>),
}

/// This gives the option to take in each state that has a decision. No state here has a cooldown,
/// since a wait changes only the time.
pub(super) type Picks = FxHashMap<CampaignState, usize>;

/// A role says how much of a trial one caster's procedure answers for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The caster has every step.
    Alone,
    /// The caster is an independent part of a trial, and ranks a loss by its step.
    Part,
    /// A party's procedure heads and marks the steps, and knows whether one is lost already.
    Led { party_has_lost: bool },
}

pub(super) struct CampaignProcedure<'a> {
    campaign: &'a Campaign,
    member: usize,
    mode: DecisionMode<'a>,
    pub(super) role: Role,
    /// Each of the caster's steps as written has a procedure.
    procedures: Vec<ScriptProcedure<'a>>,
    turns: Vec<Turn<'a>>,
    /// This is the procedure that played last. `effort` has the work that others did before it.
    last: usize,
    effort: u64,
}

impl<'a> CampaignProcedure<'a> {
    /// The member must cast some step.
    pub(super) fn new(
        campaign: &'a Campaign,
        member: usize,
        mode: DecisionMode<'a>,
        purpose: PlayPurpose,
    ) -> Self {
        let own = campaign.steps.iter().filter(|step| step.caster == member);
        let procedures = Vec::from_iter(own.map(|step| {
            let asks = !matches!(mode, DecisionMode::Usual);
            let mut procedure = ScriptProcedure::new(&step.script, purpose, asks);
            procedure.full_cooldown = campaign.cooldown(step.ritual);
            procedure
        }));
        Self {
            campaign,
            member,
            mode,
            role: if procedures.len() == campaign.steps.len() { Role::Alone } else { Role::Part },
            effort: 64 * procedures.len() as u64,
            turns: campaign.turns(member, &procedures),
            procedures,
            last: 0,
        }
    }

    #[inline]
    pub(super) fn turn_and_procedure(
        &mut self,
        at: CampaignPosition,
    ) -> (&Turn<'a>, &mut ScriptProcedure<'a>) {
        let turn = &self.turns[at.steps_behind];
        if turn.procedure != self.last {
            self.effort += self.procedures[self.last].effort();
            self.procedures[turn.procedure].forget_rolls();
            self.last = turn.procedure;
        }
        (turn, &mut self.procedures[turn.procedure])
    }

    fn decide(
        &mut self,
        state: &mut CampaignState,
        context: &mut impl Context,
    ) -> Result<(), Stop> {
        let Some(options) = state.trial.state().options() else { return Ok(()) };
        let pick = match (self.mode, context.roll_mode()) {
            (DecisionMode::Following(Err(error)), _) => return Err(Stop::Fault(error.clone())),
            (DecisionMode::Following(Ok(picks)), _) => {
                picks.get(&state.without_cooldowns()).copied()
            }
            (_, RollMode::Enumerated(paths)) => Some(paths.decide(options)),
            _ => None,
        };
        state.trial.state_mut().decide(pick);
        Ok(())
    }

    /// Moves on from the rest before a step, or from where there is none.
    fn come_to_the_step(&self, state: &mut CampaignState, context: &mut impl Context) {
        match &self.turns[state.at.steps_behind] {
            Turn { is_own: false, .. } => self.move_on(&mut state.at, false, context),
            Turn { is_the_first_own: true, .. } => self.begin_the_step(state, context),
            _ => state.at.phase = StepPhase::BeforeStep,
        }
    }

    fn begin_the_step(&self, state: &mut CampaignState, context: &mut impl Context) {
        context.totals().add_count(Metric::STEPS_BEGUN.id(), self.campaign.has_steps().into());
        state.at.phase = StepPhase::Playing;
        if state.at.learned >> self.turns[state.at.steps_behind].ritual & 1 == 1 {
            state.trial.skip_preparing();
        }
    }

    fn end_the_step(
        &mut self,
        state: &mut CampaignState,
        end: StepEnd,
        context: &mut impl Context,
    ) -> Result<(), Stop> {
        let (&Turn { step, .. }, procedure) = self.turn_and_procedure(state.at);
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
        let is_the_first_loss = !is_won && !std::mem::replace(&mut at.has_lost, true);
        if is_the_first_loss && self.role != (Role::Led { party_has_lost: true }) {
            let place = self.campaign.loss_places.of(self.campaign.played[at.steps_behind], end);
            let rank = if self.role == Role::Part { at.steps_behind } else { 0 };
            context.totals().record_failure(place, rank);
        }
        self.move_on(at, step.is_required && !is_won, context);
        let is_over = at.phase == StepPhase::Over;
        let (next, procedure) = self.turn_and_procedure(state.at);
        state.at.learned &= if is_over { 0 } else { next.to_learn };
        state.trial.start_again();
        state.change_rituals(step.ritual, next.ritual, if is_over { 0 } else { next.to_come });
        procedure.take_over(state.trial.state_mut())
    }

    fn move_on(&self, at: &mut CampaignPosition, must_stop: bool, context: &mut impl Context) {
        if !matches!(self.role, Role::Led { .. }) {
            keep_as_a_checkpoint(context);
        }
        at.steps_behind += 1;
        let is_over = must_stop || at.steps_behind == self.campaign.played.len();
        at.phase = if is_over { StepPhase::Over } else { StepPhase::Arrived };
    }
}

/// A fork with one branch makes the explorer keep the state that this step comes to.
pub(super) fn keep_as_a_checkpoint(context: &mut impl Context) {
    if let RollMode::Enumerated(paths) = context.roll_mode() {
        paths.fork(1, |_| 1.0);
    }
}

pub(super) fn final_outcome(has_lost: bool) -> OutcomeId {
    if has_lost { OutcomeId::RECORDED } else { OutcomeId::new(0, Outcome::COMPLETED) }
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
        let trial = Trial::new(self.turn_and_procedure(at).1.start());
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
        let (campaign, member, role) = (self.campaign, self.member, self.role);
        let (turn @ &Turn { step, .. }, procedure) = self.turn_and_procedure(state.at);
        let (saved, phase) = (state.trial.state_mut(), &mut state.at.phase);
        let (began_at, mut ending) = (context.totals()[MetricId::MINUTES], None);
        let is_of_a_party = campaign.party.len() > 1;
        match *phase {
            StepPhase::Arrived => {
                if campaign.has_steps() && role == Role::Alone {
                    context.head(|| campaign.heading(state.at.steps_behind));
                }
                if turn.is_retired {
                    *saved = procedure.start();
                }
                match turn.rests_before {
                    true => *phase = StepPhase::BeforeRest,
                    false => self.come_to_the_step(state, context),
                }
            }
            StepPhase::BeforeRest => match procedure.can_go_on(saved, true, context)? {
                None => {}
                Some(true) => {
                    if is_of_a_party && procedure.can_rest() {
                        context.tell(|| format!("{}:", person(&campaign.party[member])));
                    }
                    *phase = StepPhase::Resting;
                }
                Some(false) => {
                    // The others still rest, and their time is counted with this step's caster.
                    if is_of_a_party && turn.is_own && procedure.can_rest() {
                        context.add(MetricId::MINUTES, step.plan.rest_minutes);
                        saved.cooldown.pass(MetricId::MINUTES.ticks(step.plan.rest_minutes));
                    }
                    self.come_to_the_step(state, context);
                }
            },
            StepPhase::Resting => {
                let minutes = if turn.is_own { step.plan.rest_minutes } else { 0.0 };
                if procedure.rest(saved, minutes, context)?.is_some() {
                    self.come_to_the_step(state, context);
                }
            }
            StepPhase::BeforeStep => match procedure.can_go_on(saved, false, context)? {
                None => {}
                Some(false) => ending = Some(StepEnd::Skipped),
                Some(true) if turn.is_between_tries => *phase = StepPhase::Waiting,
                Some(true) => self.begin_the_step(state, context),
            },
            StepPhase::Waiting => {
                if procedure.between_tries(saved, false, context)?.is_some() {
                    self.begin_the_step(state, context);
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
            StepPhase::Over => return Ok(Some(final_outcome(state.at.has_lost))),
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
        let place_of = |state: &CampaignState| self.turns[state.at.steps_behind].procedure;
        let place = place_of(states.last()?);
        let in_that_step = states.into_iter().filter(|it| place_of(it) == place);
        let states = Vec::from_iter(in_that_step.map(|state| state.trial.state()));
        self.procedures[place].growth(states.into_iter())
    }

    fn may_loop(&self) -> bool {
        self.procedures.iter().any(ScriptProcedure::may_loop)
    }

    fn endless(&mut self, state: &CampaignState) -> Error {
        self.turn_and_procedure(state.at).1.endless(state.trial.state())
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
        // A step's levels are those of its own caster.
        let readings = match self.turns[steps_behind - 1].is_own {
            true => self.turn_and_procedure(state.at).1.levels(state.trial.state()),
            false => Vec::new(),
        };
        Some(Checkpoint { number: steps_behind, readings })
    }
}
