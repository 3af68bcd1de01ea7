//! A campaign as the engine's [`Procedure`], which plays step after step as one long try.

use super::losses::StepEnd;
use super::state::{Milestone, Phase, Standing};
use super::{Campaign, Step};
use crate::engine::{
    Checkpoint, Context, Growth, Metric, MetricId, Outcome, OutcomeId, PlayPurpose, Procedure,
    RollMode, StepResult, Stop, Trial,
};
use crate::error::Error;
use crate::language::ScriptProcedure;
use rustc_hash::FxHashMap;

/// How decisions are made.
#[derive(Clone, Copy)]
pub(super) enum Play<'a> {
    Usual,
    /// In every way, for the solver.
    Open,
    Following(Result<&'a Picks, &'a Error>),
}

/// This gives the option to take in each state that has a decision.
pub(super) type Picks = FxHashMap<Standing, usize>;

pub(super) struct Course<'a> {
    campaign: &'a Campaign,
    play: Play<'a>,
    /// For each step as written.
    players: Vec<ScriptProcedure<'a>>,
    /// For each step as played, the rituals from there on that have anything to learn.
    to_learn: Vec<u128>,
    /// For each step as played, the rituals from there on.
    to_come: Vec<u128>,
    /// This says of each step as played whether `between_tries` comes before it.
    between_tries: Vec<bool>,
    /// The player that last played, and the work that others did before it.
    last: usize,
    effort: u64,
}

impl<'a> Course<'a> {
    pub(super) fn new(campaign: &'a Campaign, play: Play<'a>, purpose: PlayPurpose) -> Self {
        let player = |step: &'a Step| {
            ScriptProcedure::new(&step.script, purpose, !matches!(play, Play::Usual))
        };
        let mut players = Vec::from_iter(campaign.steps.iter().map(player));
        // Steps of one ritual may differ in their rules, and must count from the same longest wait.
        for (place, step) in campaign.steps.iter().enumerate() {
            players[step.ritual].full_cooldown =
                players[step.ritual].full_cooldown.max(players[place].full_cooldown);
        }
        for (place, step) in campaign.steps.iter().enumerate() {
            players[place].full_cooldown = players[step.ritual].full_cooldown;
        }
        let mut to_learn = vec![0; campaign.played.len() + 1];
        let mut to_come = to_learn.clone();
        for (at, &place) in campaign.played.iter().enumerate().rev() {
            to_come[at] = to_come[at + 1] | 1 << campaign.steps[place].ritual;
            to_learn[at] = to_learn[at + 1]
                | u128::from(players[place].prepares()) << campaign.steps[place].ritual;
        }
        Self {
            campaign,
            play,
            effort: 64 * players.len() as u64,
            players,
            to_learn,
            to_come,
            between_tries: campaign.between_tries(),
            last: 0,
        }
    }

    /// The step in play, by its place among those written. After the last, it is the last.
    fn place(&self, steps_behind: usize) -> usize {
        self.campaign.played[steps_behind.min(self.campaign.played.len() - 1)]
    }

    #[inline]
    pub(super) fn step_and_player(
        &mut self,
        at: Milestone,
    ) -> (&'a Step, &mut ScriptProcedure<'a>) {
        let place = self.place(at.steps_behind);
        if place != self.last {
            self.effort += self.players[self.last].effort();
            self.players[place].forget_rolls();
            self.last = place;
        }
        (&self.campaign.steps[place], &mut self.players[place])
    }

    fn decide(&mut self, standing: &mut Standing, context: &mut impl Context) -> Result<(), Stop> {
        let Some(options) = standing.trial.state().options() else { return Ok(()) };
        let pick = match (self.play, context.roll_mode()) {
            (Play::Following(Err(error)), _) => return Err(Stop::Fault(error.clone())),
            (Play::Following(Ok(picks)), _) => picks.get(standing).copied(),
            (_, RollMode::Enumerated(paths)) => Some(paths.decide(options)),
            _ => None,
        };
        standing.trial.state_mut().decide(pick);
        Ok(())
    }

    fn end_the_step(
        &mut self,
        standing: &mut Standing,
        end: StepEnd,
        context: &mut impl Context,
    ) -> Result<(), Stop> {
        let (step, player) = self.step_and_player(standing.at);
        player.hand_on(standing.trial.state_mut())?;
        let at = &mut standing.at;
        let is_won = matches!(end, StepEnd::Played(outcome) if outcome.is_success());
        context.tell(|| {
            let outcome = match end {
                StepEnd::Played(outcome) => step.sheet.outcome(outcome),
                StepEnd::Skipped => Outcome::SKIPPED,
            };
            format!("The step is {}: {}.", if is_won { "won" } else { "lost" }, outcome.name())
        });
        context.totals().add(Metric::STEPS_WON.id(), is_won.into());
        if !is_won && !std::mem::replace(&mut at.has_lost, true) {
            let step = self.place(at.steps_behind);
            context.totals().record_failure(self.campaign.loss_places.of(step, end));
        }
        if let RollMode::Enumerated(paths) = context.roll_mode() {
            // So that each step begins in a state of its own.
            paths.fork(1, |_| 1.0);
        }
        at.steps_behind += 1;
        let is_over = at.steps_behind == self.campaign.played.len() || step.is_required && !is_won;
        at.phase = if is_over { Phase::Over } else { Phase::Arrived };
        at.learned &= if is_over { 0 } else { self.to_learn[at.steps_behind] };
        standing.trial.start_again();
        let to_come = if is_over { 0 } else { self.to_come[at.steps_behind] };
        let (next, player) = self.step_and_player(standing.at);
        standing.change_rituals(step.ritual, next.ritual, to_come);
        player.take_over(standing.trial.state_mut())
    }

    fn begin_the_step(&self, standing: &mut Standing, step: &Step, context: &mut impl Context) {
        context.totals().add(Metric::STEPS_BEGUN.id(), self.campaign.has_steps().into());
        standing.at.phase = Phase::Playing;
        if standing.at.learned >> step.ritual & 1 == 1 {
            standing.trial.skip_preparing();
        }
    }
}

impl Procedure for Course<'_> {
    type State = Standing;

    fn start(&mut self) -> Standing {
        let at = Milestone { steps_behind: 0, phase: Phase::Arrived, has_lost: false, learned: 0 };
        let trial = Trial::new(self.step_and_player(at).1.start());
        Standing { at, trial, cooldowns: Vec::new() }
    }

    fn attempt(
        &mut self,
        standing: &mut Standing,
        context: &mut impl Context,
    ) -> StepResult<OutcomeId> {
        if !matches!(self.play, Play::Usual) {
            self.decide(standing, context)?;
        }
        let (campaign, behind) = (self.campaign, standing.at.steps_behind);
        let is_between_tries = self.between_tries.get(behind) == Some(&true);
        let (step, player) = self.step_and_player(standing.at);
        let (position, phase) = (standing.trial.state_mut(), &mut standing.at.phase);
        let (began_at, mut ending) = (context.totals()[MetricId::MINUTES], None);
        match *phase {
            Phase::Arrived => {
                if campaign.has_steps() {
                    context.head(|| {
                        format!("Step {} of {}: {}", behind + 1, campaign.played.len(), step.name)
                    });
                }
                match behind {
                    0 => self.begin_the_step(standing, step, context),
                    _ => {
                        *phase =
                            if step.rests_before { Phase::BeforeRest } else { Phase::BeforeStep }
                    }
                }
            }
            Phase::BeforeRest => {
                if let Some(can_rest) = player.can_go_on(position, true, context)? {
                    *phase = if can_rest { Phase::Resting } else { Phase::BeforeStep };
                }
            }
            Phase::Resting => {
                if player.rest(position, step.plan.rest_minutes, context)?.is_some() {
                    *phase = Phase::BeforeStep;
                }
            }
            Phase::BeforeStep => match player.can_go_on(position, false, context)? {
                None => {}
                Some(false) => ending = Some(StepEnd::Skipped),
                Some(true) if is_between_tries => *phase = Phase::Waiting,
                Some(true) => self.begin_the_step(standing, step, context),
            },
            Phase::Waiting => {
                if player.between_tries(position, false, context)?.is_some() {
                    self.begin_the_step(standing, step, context);
                }
            }
            Phase::Playing => {
                if let Some(outcome) =
                    standing.trial.traced_step(&step.plan, &step.sheet, player, context)?
                {
                    if !campaign.has_steps() {
                        return Ok(Some(outcome));
                    }
                    standing.at.learned |= u128::from(standing.trial.is_prepared()) << step.ritual;
                    ending = Some(StepEnd::Played(outcome));
                }
            }
            Phase::Over if standing.at.has_lost => return Ok(Some(OutcomeId::RECORDED)),
            Phase::Over => return Ok(Some(OutcomeId::new(0, Outcome::COMPLETED))),
        }
        standing.pass_the_time(context.totals()[MetricId::MINUTES] - began_at);
        if let Some(end) = ending {
            self.end_the_step(standing, end, context)?;
        }
        Ok(None)
    }

    fn effort(&mut self) -> u64 {
        std::mem::take(&mut self.effort) + self.players[self.last].effort()
    }

    fn bytes_of(&self, standing: &Standing) -> usize {
        standing.trial.state().bytes() + size_of_val(&standing.cooldowns[..])
    }

    fn bytes_held(&self) -> usize {
        self.players.iter().map(ScriptProcedure::bytes_held).sum()
    }

    /// Looks at the step that the last of the states lies in.
    fn growth<'s>(&mut self, standings: impl Iterator<Item = &'s Standing>) -> Option<Growth> {
        let standings = Vec::from_iter(standings);
        let place = self.place(standings.last()?.at.steps_behind);
        let in_that_step =
            standings.into_iter().filter(|it| self.place(it.at.steps_behind) == place);
        let states = Vec::from_iter(in_that_step.map(|standing| standing.trial.state()));
        self.players[place].growth(states.into_iter())
    }

    fn may_loop(&self) -> bool {
        self.players.iter().any(ScriptProcedure::may_loop)
    }

    fn endless(&mut self, standing: &Standing) -> Error {
        self.step_and_player(standing.at).1.endless(standing.trial.state())
    }

    fn checkpoint(&mut self, standing: &Standing) -> Option<Checkpoint> {
        let Milestone {
            steps_behind: steps_behind @ 1.., phase: Phase::Arrived | Phase::Over, ..
        } = standing.at
        else {
            return None;
        };
        Some(Checkpoint {
            number: steps_behind,
            readings: self.step_and_player(standing.at).1.levels(standing.trial.state()),
        })
    }
}
