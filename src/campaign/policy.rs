//! Best play: every decision that a trial can meet, and the option to take in each.

use super::Campaign;
use super::procedure::{CampaignProcedure, DecisionMode, Picks};
use super::state::CampaignState;
use crate::engine::{DecisionProcess, Metric, Objective, PlayPurpose, Sheet, StateGraph, Stop};
use crate::error::Error;
use crate::language::DecisionView;
use std::sync::Arc;

pub(super) struct Policy {
    pub(super) picks: Picks,
    pub(super) graph: Arc<StateGraph>,
}

/// This describes a decision as its player sees it.
pub(crate) struct Decision<'a> {
    pub(crate) view: DecisionView<'a>,
    /// Steps are counted from 1. A plain scenario has none.
    pub(crate) step: Option<usize>,
    pub(crate) has_lost_a_step: bool,
    /// This does not count the try in play.
    pub(crate) tries_left: u32,
    pub(crate) successes_wanted: u32,
}

pub(crate) struct Decisions<'a> {
    pub(crate) process: DecisionProcess,
    pub(crate) all: Vec<Decision<'a>>,
}

impl Decisions<'_> {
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
}

fn explore(
    procedure: &mut CampaignProcedure,
    sheet: &Arc<Sheet>,
) -> Result<(DecisionProcess, Vec<CampaignState>), Error> {
    DecisionProcess::explore(procedure, sheet.clone(), Metric::STEPS_WON.id()).map_err(|stop| {
        match stop {
            Stop::Fault(error) => error,
            Stop::OutOfWork => Decisions::too_many(),
        }
    })
}

impl Policy {
    pub(super) fn new(campaign: &Campaign, sheet: &Arc<Sheet>) -> Result<Self, Error> {
        let mut procedure =
            CampaignProcedure::new(campaign, DecisionMode::Open, PlayPurpose::Solving);
        let (process, states) = explore(&mut procedure, sheet)?;
        let best = process.optimise(Objective::SUCCESS).ok_or_else(Decisions::too_many)?;
        let (graph, met) = process.chain_under(&best.picks).ok_or_else(Decisions::endless)?;
        let picks =
            met.into_iter().map(|decision| (states[decision].clone(), best.picks[decision]));
        Ok(Self { picks: picks.collect(), graph: graph.into() })
    }
}

impl Campaign {
    /// `sheet` is that of the ritual which this campaign gives.
    pub(crate) fn decisions(&self, sheet: &Arc<Sheet>) -> Result<Decisions<'_>, Error> {
        let mut procedure = CampaignProcedure::new(self, DecisionMode::Open, PlayPurpose::Solving);
        let (process, states) = explore(&mut procedure, sheet)?;
        let decision = |CampaignState { at, trial, .. }: CampaignState| {
            let (step, procedure) = procedure.step_and_procedure(at);
            Decision {
                view: procedure.view(trial.state()),
                step: self.has_steps().then_some(at.steps_behind + 1),
                has_lost_a_step: at.has_lost,
                tries_left: step.plan.tries.saturating_sub(trial.tries + 1),
                successes_wanted: step.plan.successes - trial.successes,
            }
        };
        Ok(Decisions { process, all: states.into_iter().map(decision).collect() })
    }
}
