//! A ritual that is made of independent parts, which are explored and solved one by one.
//!
//! Such a trial's totals are the sums of its parts'. It is won if all of them are, and otherwise
//! ends in the failure that was recorded with the lowest rank. So the work grows with the sum of the
//! parts' states, and not with their product.

use super::{Histograms, Ledger, Metric, Ritual, StateGraph, WorkLimit, solver};
use crate::error::Error;
use std::sync::Arc;

/// There is a graph for each of [`Ritual::parts`].
pub(crate) type Graphs = [Arc<StateGraph>];

impl Ritual {
    /// Each part must play whole trials, and have this ritual's outcomes.
    pub(crate) fn made_of(self, parts: Vec<Self>) -> Self {
        Self { parts: Some(parts.into()), ..self }
    }

    /// Most rituals are their own only part.
    pub(crate) fn parts(&self) -> &[Self] {
        self.parts.as_deref().unwrap_or(std::slice::from_ref(self))
    }

    /// Gives `None` if the parts together have too many states for the limit.
    pub(crate) fn explore_parts(
        &self,
        mut limit: WorkLimit,
    ) -> Result<Option<Vec<Arc<StateGraph>>>, Error> {
        let mut graphs = Vec::new();
        for part in self.parts() {
            let Some(graph) = part.explore(limit)? else { return Ok(None) };
            limit = limit.after(&graph);
            graphs.push(graph);
        }
        Ok(Some(graphs))
    }

    /// Gives `None` if the budget runs out.
    pub(crate) fn solve_parts(
        &self,
        graphs: &Graphs,
        limit: WorkLimit,
        wanted: &[&Metric],
    ) -> Option<Histograms> {
        if let [graph] = graphs {
            return self.solve(graph, limit, wanted);
        }
        let each =
            self.parts().iter().zip(graphs).map(|(it, graph)| it.solve(graph, limit, wanted));
        let each = each.collect::<Option<Vec<_>>>()?;
        Some(solver::convolved(&Vec::from_iter(&each), &self.sheet, limit))
    }

    /// Gives the most that a trial can add to each total, or `None` if a try has no limit.
    pub(crate) fn most(&self, graphs: &Graphs) -> Option<Ledger> {
        graphs.iter().try_fold(Ledger::default(), |mut sum, graph| {
            graph.most(&self.played_plan)?.nonzero().for_each(|(slot, it)| sum.add_ticks(slot, it));
            Some(sum)
        })
    }
}
