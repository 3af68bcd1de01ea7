//! A party's campaign as the engine's [`Procedure`], which has each member's procedure take its turn.
//!
//! Its states are the products of the members', so it is explored only where they bear on each other.

use super::Campaign;
use super::procedure::{CampaignProcedure, Role, final_outcome, keep_as_a_checkpoint};
use super::state::{CampaignState, StepPhase};
use crate::engine::{Checkpoint, Context, MetricId, OutcomeId, Procedure, StepResult};
use crate::error::Error;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PartyState {
    steps_behind: usize,
    pub(super) has_lost: bool,
    is_over: bool,
    pub(super) members: Vec<CampaignState>,
}

impl Clone for PartyState {
    fn clone(&self) -> Self {
        Self { members: self.members.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.members.clone_from(&other.members);
        (self.steps_behind, self.has_lost, self.is_over) =
            (other.steps_behind, other.has_lost, other.is_over);
    }
}

impl PartyState {
    fn is_between_steps(&self) -> bool {
        let mut positions = self.members.iter().map(|member| member.at);
        self.is_over
            || positions
                .all(|at| (at.steps_behind, at.phase) == (self.steps_behind, StepPhase::Arrived))
    }
}

pub(super) struct PartyProcedure<'a> {
    campaign: &'a Campaign,
    /// Each active member has a procedure.
    pub(super) members: Vec<CampaignProcedure<'a>>,
    /// Each step as played has here its caster's place in `members`.
    casters: Vec<usize>,
    /// Under best play a member's decisions depend on their own losses, and otherwise nothing does.
    keeps_own_losses: bool,
}

impl<'a> PartyProcedure<'a> {
    pub(super) fn new(
        campaign: &'a Campaign,
        members: Vec<CampaignProcedure<'a>>,
        keeps_own_losses: bool,
    ) -> Self {
        let active = campaign.active_members();
        let casters = (0..campaign.played.len())
            .map(|at| active.partition_point(|&it| it < campaign.step_played(at).caster));
        Self { campaign, members, casters: casters.collect(), keeps_own_losses }
    }

    /// Gives the member whose move it is. The others take their rest before the step's caster starts.
    pub(super) fn acting(&self, state: &PartyState) -> usize {
        let caster = self.casters[state.steps_behind];
        let is_due =
            |at: usize| at != caster && state.members[at].at.steps_behind == state.steps_behind;
        (0..self.members.len()).find(|&at| is_due(at)).unwrap_or(caster)
    }
}

impl Procedure for PartyProcedure<'_> {
    type State = PartyState;

    fn start(&mut self) -> PartyState {
        let members = self.members.iter_mut().map(Procedure::start).collect();
        PartyState { steps_behind: 0, has_lost: false, is_over: false, members }
    }

    fn attempt(
        &mut self,
        state: &mut PartyState,
        context: &mut impl Context,
    ) -> StepResult<OutcomeId> {
        if state.is_over {
            return Ok(Some(final_outcome(state.has_lost)));
        } else if context.is_listening() && state.is_between_steps() {
            context.head(|| self.campaign.heading(state.steps_behind));
        }
        let (acting, began_at) = (self.acting(state), context.totals()[MetricId::MINUTES]);
        let (procedure, member) = (&mut self.members[acting], &mut state.members[acting]);
        procedure.role = Role::Led { party_has_lost: state.has_lost };
        procedure.attempt(member, context)?;
        state.has_lost |= member.at.has_lost;
        member.at.has_lost &= self.keeps_own_losses;
        if acting == self.casters[state.steps_behind] && member.at.steps_behind > state.steps_behind
        {
            (state.steps_behind, state.is_over) =
                (state.steps_behind + 1, member.at.phase == StepPhase::Over);
            keep_as_a_checkpoint(context);
        }
        let ticks = context.totals()[MetricId::MINUTES] - began_at;
        for (_, other) in
            state.members.iter_mut().enumerate().filter(|(at, _)| *at != acting && ticks > 0)
        {
            other.trial.state_mut().cooldown.pass(ticks);
            other.pass_the_time(ticks);
        }
        Ok(None)
    }

    fn effort(&mut self) -> u64 {
        self.members.iter_mut().map(Procedure::effort).sum()
    }

    fn bytes_of(&self, state: &PartyState) -> usize {
        let each = self.members.iter().zip(&state.members);
        each.map(|(procedure, member)| size_of_val(member) + procedure.bytes_of(member)).sum()
    }

    fn bytes_held(&self) -> usize {
        self.members.iter().map(Procedure::bytes_held).sum()
    }

    fn may_loop(&self) -> bool {
        self.members.iter().any(Procedure::may_loop)
    }

    fn endless(&mut self, state: &PartyState) -> Error {
        let acting = self.acting(state);
        self.members[acting].endless(&state.members[acting])
    }

    fn checkpoint(&mut self, state: &PartyState) -> Option<Checkpoint> {
        let last = state.steps_behind.checked_sub(1).filter(|_| state.is_between_steps())?;
        self.members[self.casters[last]].checkpoint(&state.members[self.casters[last]])
    }
}

#[cfg(test)]
mod tests {
    use crate::Scenario;
    use crate::engine::WorkLimit;

    #[test]
    fn the_parts_come_to_what_the_product_of_their_states_does() {
        let text = "system = 'true20'
            caster = { rank = 6, fortitude = -3, wealth = 7 }
            party = { ana.conviction = 1, bo.rank = 9, cy = {} }
            step = [
                { caster = 'bo', ritual.kind = 'identify', repeat = 2 },
                { ritual.kind = 'magic-circle', situation.distractions = 1 },
                { caster = 'cy', ritual.kind = 'identify', rest_before = true },
                { ritual.kind = 'identify' },
            ]";
        let (ritual, limit) = (Scenario::parse("it", text).unwrap().ritual, WorkLimit::PATIENT);
        let (parts, whole) = (
            ritual.explore_parts(limit).unwrap().unwrap(),
            ritual.explore(limit).unwrap().unwrap(),
        );
        assert!(parts.len() == 3 && parts.iter().map(|it| it.len()).sum::<usize>() < whole.len());
        let wanted = ritual.sheet.reported_metrics();
        let [apart, together] =
            [&parts[..], &[whole]].map(|it| ritual.solve_parts(it, limit, &wanted).unwrap());
        assert!(apart.outcomes.len() > 2 && apart.outcomes.keys().eq(together.outcomes.keys()));
        assert!(
            apart
                .outcomes
                .values()
                .zip(together.outcomes.values())
                .all(|(a, b)| (a - b).abs() < 1e-12)
        );
        for metric in wanted {
            for (one, other) in
                apart.totals[metric.slot()].iter().zip(&together.totals[metric.slot()])
            {
                assert_eq!(one.points().len(), other.points().len(), "{}", metric.name());
                assert!(
                    one.points()
                        .iter()
                        .zip(other.points())
                        .all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-12)
                );
            }
        }
    }
}
