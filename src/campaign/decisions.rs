//! Every decision that a scenario's players can meet, and what any way of making them comes to.

use super::Campaign;
use super::party::{PartyProcedure, PartyState};
use super::procedure::{CampaignProcedure, DecisionMode};
use super::state::CampaignState;
use crate::engine::{
    DecisionProcess, Evaluation, Metric, Objective, OptimalPolicy, Outcome, PlayPurpose, Procedure,
    Sheet, Stop, WorkLimit,
};
use crate::error::Error;
use crate::language::DecisionView;
use std::sync::Arc;

/// This describes a decision as its player sees it.
pub(crate) struct Decision<'a> {
    pub(crate) view: DecisionView<'a>,
    /// This names the player, if there are several.
    pub(crate) member: Option<&'a String>,
    /// Steps are counted from 1. A plain scenario has none.
    pub(crate) step: Option<usize>,
    /// These words say what loss the player knows of, and the flag whether it has happened.
    pub(crate) loss: (&'static str, bool),
    /// This does not count the try in play.
    pub(crate) tries_left: u32,
    pub(crate) successes_wanted: u32,
}

/// The decisions are numbered in the order of `all`, which is that of the campaigns and their parts.
pub(crate) struct Decisions<'a> {
    /// Each campaign has the share of the trials that play it, and a process for each independent part.
    campaigns: Vec<(f64, Vec<DecisionProcess>)>,
    /// These trials end before anything is decided.
    unplayed: Evaluation,
    pub(crate) all: Vec<Decision<'a>>,
    limit: WorkLimit,
}

pub(super) fn explore<P: Procedure>(
    procedure: &mut P,
    sheet: &Arc<Sheet>,
    limit: &mut WorkLimit,
) -> Result<(DecisionProcess, Vec<P::State>), Error> {
    let found = DecisionProcess::explore(procedure, sheet.clone(), Metric::STEPS_WON.id(), limit);
    found.map_err(|stop| match stop {
        Stop::Fault(error) => error,
        Stop::OutOfWork => Decisions::too_many(),
    })
}

impl<'a> Decisions<'a> {
    pub(crate) fn new() -> Self {
        let (campaigns, unplayed, all) = Default::default();
        Self { campaigns, unplayed, all, limit: WorkLimit::PATIENT }
    }

    pub(crate) fn too_many() -> Error {
        Error::with_help(
            "best play cannot be worked out here: there are too many states for the solver, and a sample would be only a guess",
            "shorten the plan or the ritual, or give the caster less to spend",
        )
    }

    pub(crate) fn endless() -> Error {
        Error::with_help(
            "under best play a try may never end, since going on is as good as stopping",
            "in choose(), list first the option that ends the loop",
        )
    }

    pub(crate) fn add_unplayed(&mut self, outcome: &Outcome, share: f64) {
        *self.unplayed.outcomes.entry(outcome.clone()).or_default() += share;
    }

    /// Adds a campaign that a share of the trials play, and gives its decisions. `sheet` is that of
    /// its ritual. Unless it `tells_losses_apart`, a party's only outcome may be its success.
    pub(crate) fn add(
        &mut self,
        campaign: &'a Campaign,
        sheet: &Arc<Sheet>,
        share: f64,
        tells_losses_apart: bool,
    ) -> Result<&mut [Decision<'a>], Error> {
        let (active, first, mut parts) = (campaign.active_members(), self.all.len(), Vec::new());
        let open = |&member: &usize| {
            CampaignProcedure::new(campaign, member, DecisionMode::Open, PlayPurpose::Solving)
        };
        let is_alone = active.len() == 1;
        if is_alone || campaign.members_are_independent() && !tells_losses_apart {
            let loss = if is_alone { ANY_LOSS } else { OWN_LOSS };
            for (member, mut procedure) in active.iter().map(|member| (*member, open(member))) {
                let (process, states) = explore(&mut procedure, sheet, &mut self.limit)?;
                self.all.extend(states.iter().map(|state| {
                    decision(campaign, member, &mut procedure, state, (loss, state.at.has_lost))
                }));
                parts.push(process);
            }
        } else {
            let mut party = PartyProcedure::new(campaign, active.iter().map(open).collect(), false);
            let (process, states) = explore(&mut party, sheet, &mut self.limit)?;
            self.all.extend(states.iter().map(
                |state @ PartyState { members, has_lost, .. }| {
                    let at = party.acting(state);
                    decision(
                        campaign,
                        active[at],
                        &mut party.members[at],
                        &members[at],
                        (ANY_LOSS, *has_lost),
                    )
                },
            ));
            parts.push(process);
        }
        self.campaigns.push((share, parts));
        Ok(&mut self.all[first..])
    }

    /// Finds the optimal policy. Independent parts need no common one: totals add, and the chances
    /// of success multiply. It gives `None` if the work outgrows its limit.
    pub(crate) fn optimise(&self, objective: Objective) -> Option<OptimalPolicy> {
        let mut all = OptimalPolicy::default();
        for process in self.campaigns.iter().flat_map(|(_, parts)| parts) {
            let OptimalPolicy { picks, losses } = process.optimise(objective)?;
            all.picks.extend(picks);
            all.losses.extend(losses);
        }
        Some(all)
    }

    /// Evaluates the policy that takes each option of each decision with the chance that `chance`
    /// gives. It gives `None` if trials may then never end.
    pub(crate) fn evaluate(&self, chance: impl Fn(usize, usize) -> f64) -> Option<Evaluation> {
        let (mut all, mut behind) = (Evaluation::default(), 0);
        all.outcomes.clone_from(&self.unplayed.outcomes);
        for (share, parts) in &self.campaigns {
            let each = parts.iter().map(|process| {
                let first = behind;
                behind += process.decisions();
                process.evaluate(|decision, option| chance(first + decision, option))
            });
            all.mix_in(each.reduce(|one, other| Some(one?.beside(other?)))??, *share);
        }
        Some(all)
    }
}

const ANY_LOSS: &str = "a step is already lost";
const OWN_LOSS: &str = "a step of their own is already lost";

fn decision<'a>(
    campaign: &'a Campaign,
    member: usize,
    procedure: &mut CampaignProcedure<'a>,
    CampaignState { at, trial, .. }: &CampaignState,
    loss: (&'static str, bool),
) -> Decision<'a> {
    let (turn, procedure) = procedure.turn_and_procedure(*at);
    Decision {
        view: procedure.view(trial.state()),
        member: campaign.party.get(member).filter(|_| campaign.party.len() > 1),
        step: campaign.has_steps().then_some(at.steps_behind + 1),
        loss,
        tries_left: turn.step.plan.tries.saturating_sub(trial.tries + 1),
        successes_wanted: turn.step.plan.successes - trial.successes,
    }
}
