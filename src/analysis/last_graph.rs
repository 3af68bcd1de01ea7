//! Lets the cells of a grid share one state graph, where they differ only in their number of tries.

use crate::engine::{Plan, StateGraph, WorkLimit};
use crate::error::Error;
use crate::language::Script;
use crate::scenario::Scenario;
use std::sync::{Arc, Mutex, PoisonError};

/// A cache of the graph of the cell that was explored last.
#[derive(Default)]
pub(super) struct LastGraph(Mutex<Option<ExploredCell>>);

type ExploredCell = (Arc<Script>, Plan, Arc<StateGraph>);

impl LastGraph {
    /// Gives just what exploring the scenario would, so that no figure depends on which cell came before.
    pub(super) fn get_or_explore(
        &self,
        scenario: &Scenario,
    ) -> Result<Option<Vec<Arc<StateGraph>>>, Error> {
        let (ritual, plan) = (&scenario.ritual, scenario.ritual.played_plan);
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(script) = scenario.campaign.scripts().next().filter(|_| plan.tries > 1) else {
            return ritual.explore_parts(WorkLimit::QUICK);
        };
        if let Some((last, last_plan, graph)) = &*lock()
            && graph.holds_from.is_some_and(|tries| tries <= plan.tries)
            && (Plan { tries: plan.tries, ..*last_plan }) == plan
            && last.plays_as(script)
        {
            return Ok(Some(vec![graph.clone()]));
        }
        let graph = ritual.explore(WorkLimit::QUICK)?;
        if let Some(graph) = graph.as_ref().filter(|graph| graph.holds_from.is_some()) {
            *lock() = Some((script.clone(), plan, graph.clone()));
        }
        Ok(graph.map(|graph| vec![graph]))
    }
}
