//! Turning a campaign, or a scenario under best play, into a [`Ritual`] that the engine can play.

use super::party::PartyProcedure;
use super::policy::Policy;
use super::procedure::{CampaignProcedure, DecisionMode};
use super::{Campaign, sheet};
use crate::engine::{
    Plan, PlayPurpose, Playable, Procedure, Ritual, Sheet, StateGraph, Stop, WorkLimit,
};
use crate::error::Error;
use std::sync::{Arc, OnceLock};

impl Campaign {
    pub(crate) fn ritual(&self, plays_best: bool) -> Ritual {
        let first = &self.steps[0];
        let is_best = plays_best && first.script.has_decisions();
        let rules = |member, sheet| {
            let policy = is_best.then(OnceLock::new);
            Arc::new(CampaignRules { campaign: self.clone(), member, sheet, policy })
        };
        if !self.has_steps() {
            let mut sheet = first.sheet.clone();
            if is_best {
                let note = "Best play is for this plan's tries, so the figures until success, which have no last try, are not worked out.";
                sheet.notes.push(note.into());
                sheet.is_played_best = true;
            }
            let ritual = Ritual::of(sheet, first.script.clone(), first.plan);
            return if is_best {
                ritual.played_whole(rules(0, ritual.sheet.clone()))
            } else {
                ritual
            };
        }
        let (sheet, plan) = sheet::of(self);
        let (sheet, active) = (Arc::new(sheet), self.active_members());
        let members = Vec::from_iter(active.into_iter().map(|member| rules(member, sheet.clone())));
        let alone = |rules: &Arc<CampaignRules>| {
            Ritual::of_whole_trials(sheet.clone(), rules.clone(), plan)
        };
        if let [only] = &members[..] {
            return alone(only);
        }
        let parts = self.members_are_independent().then(|| members.iter().map(alone).collect());
        let whole = Ritual::of_whole_trials(sheet.clone(), PartyRules(members), plan);
        parts.into_iter().fold(whole, Ritual::made_of)
    }
}

/// These are one caster's rules.
struct CampaignRules {
    campaign: Campaign,
    member: usize,
    sheet: Arc<Sheet>,
    /// Only best play has a policy. It is costly, so it is found when it is first needed.
    policy: Option<OnceLock<Result<Policy, Error>>>,
}

impl CampaignRules {
    fn policy(&self) -> Option<&Result<Policy, Error>> {
        let find = || Policy::new(&self.campaign, self.member, &self.sheet);
        Some(self.policy.as_ref()?.get_or_init(find))
    }

    fn own_procedure(&self, purpose: PlayPurpose) -> CampaignProcedure<'_> {
        let mode = match purpose {
            // A line counts as reached if any choice leads there.
            PlayPurpose::Covering if self.policy.is_some() => DecisionMode::Open,
            _ => match self.policy() {
                None => DecisionMode::Usual,
                Some(policy) => DecisionMode::Following(policy.as_ref().map(|it| &it.picks)),
            },
        };
        CampaignProcedure::new(&self.campaign, self.member, mode, purpose)
    }
}

/// These are the rules of each active member.
struct PartyRules(Vec<Arc<CampaignRules>>);

impl Playable for PartyRules {
    fn procedure(&self, purpose: PlayPurpose) -> impl Procedure {
        let members = self.0.iter().map(|member| member.own_procedure(purpose)).collect();
        PartyProcedure::new(&self.0[0].campaign, members, self.0[0].policy.is_some())
    }
}

impl Playable for Arc<CampaignRules> {
    fn procedure(&self, purpose: PlayPurpose) -> impl Procedure {
        self.own_procedure(purpose)
    }

    fn needs_its_states(&self) -> bool {
        self.policy.is_some()
    }

    fn explore(&self, plan: &Plan, limit: WorkLimit) -> Result<Arc<StateGraph>, Stop> {
        match self.policy() {
            None => StateGraph::explore(&mut self.procedure(PlayPurpose::Solving), plan, limit)
                .map(Arc::new),
            Some(Ok(policy)) => Ok(policy.graph.clone()),
            Some(Err(error)) => Err(Stop::Fault(error.clone())),
        }
    }
}
