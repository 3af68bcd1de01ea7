//! Turning a campaign, or a scenario under best play, into a [`Ritual`] that the engine can play.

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
        let policy = (plays_best && first.script.has_decisions()).then(OnceLock::new);
        let is_best = policy.is_some();
        let rules = |sheet| CampaignRules { campaign: self.clone(), sheet, policy };
        if self.has_steps() {
            let (sheet, plan) = sheet::of(&self.steps, &self.played, &self.losses);
            let sheet = Arc::new(sheet);
            return Ritual::of_whole_trials(sheet.clone(), rules(sheet), plan);
        }
        let mut sheet = first.sheet.clone();
        if is_best {
            let note = "Best play is for this plan's tries, so the figures until success, which have no last try, are not worked out.";
            sheet.notes.push(note.into());
            sheet.is_played_best = true;
        }
        let ritual = Ritual::of(sheet, first.script.clone(), first.plan);
        if is_best { ritual.played_whole(rules(ritual.sheet.clone())) } else { ritual }
    }
}

struct CampaignRules {
    campaign: Campaign,
    sheet: Arc<Sheet>,
    /// Only best play has a policy. It is costly, so it is found when it is first needed.
    policy: Option<OnceLock<Result<Policy, Error>>>,
}

impl CampaignRules {
    fn policy(&self) -> Option<&Result<Policy, Error>> {
        Some(self.policy.as_ref()?.get_or_init(|| Policy::new(&self.campaign, &self.sheet)))
    }
}

impl Playable for CampaignRules {
    fn procedure(&self, purpose: PlayPurpose) -> impl Procedure {
        let mode = match purpose {
            // A line counts as reached if any choice leads there.
            PlayPurpose::Covering if self.policy.is_some() => DecisionMode::Open,
            _ => match self.policy() {
                None => DecisionMode::Usual,
                Some(policy) => DecisionMode::Following(policy.as_ref().map(|it| &it.picks)),
            },
        };
        CampaignProcedure::new(&self.campaign, mode, purpose)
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
