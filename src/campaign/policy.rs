//! Best play for one caster: the option to take at every decision that a trial can meet.

use super::Campaign;
use super::decisions::{Decisions, explore};
use super::procedure::{CampaignProcedure, DecisionMode, Picks};
use crate::engine::{Objective, PlayPurpose, Sheet, StateGraph, WorkLimit};
use crate::error::Error;
use std::sync::Arc;

pub(super) struct Policy {
    pub(super) picks: Picks,
    pub(super) graph: Arc<StateGraph>,
}

impl Policy {
    /// A member of a party plays to win all of their own steps, which is best for the party too.
    pub(super) fn new(
        campaign: &Campaign,
        member: usize,
        sheet: &Arc<Sheet>,
    ) -> Result<Self, Error> {
        let mut procedure =
            CampaignProcedure::new(campaign, member, DecisionMode::Open, PlayPurpose::Solving);
        let (process, states) = explore(&mut procedure, sheet, &mut { WorkLimit::PATIENT })?;
        let best = process.optimise(Objective::SUCCESS).ok_or_else(Decisions::too_many)?;
        let (graph, met) = process.chain_under(&best.picks).ok_or_else(Decisions::endless)?;
        let picks = met.into_iter().map(|at| (states[at].without_cooldowns(), best.picks[at]));
        Ok(Self { picks: picks.collect(), graph: graph.into() })
    }
}
