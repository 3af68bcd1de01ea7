//! The exact joint distribution of the outcome and a few totals.

use super::distribution::{SolverBudget, TotalDistribution};
use super::over_plan::{ByOutcome, PlanSolver};
use crate::engine::{Histogram, Ledger, MetricId, Outcome, Ritual, Sheet, StateGraph, WorkLimit};

/// A point has room for so many totals. A campaign needs one of them for its first loss.
const WIDTH: usize = 8;
/// A point takes as much memory and work as so many of one total's histogram.
const POINT_SIZE: usize = 4;

type Totals = [i64; WIDTH];

/// The points are in lexicographic order, which adding the same totals to each keeps.
#[derive(Clone, Default)]
struct JointHistogram(Vec<(Totals, f64)>);

impl TotalDistribution for JointHistogram {
    type Total = Totals;

    fn certain(totals: Totals) -> Self {
        Self(vec![(totals, 1.0)])
    }

    fn weight(&self) -> f64 {
        self.0.iter().map(|(_, weight)| weight).sum()
    }

    fn size(&self) -> usize {
        POINT_SIZE * self.0.len()
    }

    fn add(&mut self, other: &Self, shift: Totals, factor: f64) -> usize {
        let moved = |&(totals, weight): &(Totals, f64)| {
            let totals: Totals = std::array::from_fn(|at| totals[at].saturating_add(shift[at]));
            (totals, (weight * factor).max(Histogram::LEAST))
        };
        let Some((first, _)) = other.0.first().map(moved) else { return 1 };
        let start = self.0.partition_point(|(totals, _)| *totals < first);
        let mut later = self.0.split_off(start).into_iter().peekable();
        for (totals, weight) in other.0.iter().map(moved) {
            self.0.extend(std::iter::from_fn(|| later.next_if(|point| point.0 < totals)));
            let here = later.next_if(|point| point.0 == totals).map_or(0.0, |point| point.1);
            self.0.push((totals, here + weight));
        }
        self.0.extend(later);
        POINT_SIZE * (self.0.len() - start)
    }

    fn add_sum(&mut self, one: &Self, other: &Self, work: &mut SolverBudget) -> Option<()> {
        other.0.iter().try_for_each(|&(gain, chance)| {
            work.spend(self.add(one, gain, chance)).filter(|()| self.size() <= work.most_points)
        })
    }

    fn trim(&mut self) {
        if self.0.len() > 32 {
            let least = self.weight() * Histogram::TRIMMED;
            self.0.retain(|(_, weight)| *weight >= least);
        }
    }
}

pub(crate) struct Joint {
    metrics: Vec<MetricId>,
    by_outcome: ByOutcome<JointHistogram>,
}

impl Joint {
    /// Gives each way in which a trial can end, with its chance. Totals that were not asked for are 0.
    pub(crate) fn endings<'a>(
        &'a self,
        sheet: &'a Sheet,
    ) -> impl Iterator<Item = (&'a Outcome, Ledger, f64)> {
        self.by_outcome.iter().flat_map(move |(outcome, histogram)| {
            histogram.0.iter().map(move |(ticks, chance)| {
                let mut totals = Ledger::default();
                self.metrics.iter().zip(ticks).for_each(|(it, &ticks)| totals.0[it.slot()] = ticks);
                (sheet.outcome(outcome.resolved(&totals)), totals, *chance)
            })
        })
    }
}

impl Ritual {
    /// Gives `None` if the budget runs out, or more than 7 of the totals can be other than 0.
    pub(crate) fn solve_jointly(
        &self,
        graph: &StateGraph,
        limit: WorkLimit,
        wanted: &[MetricId],
    ) -> Option<Joint> {
        let mut metrics = [wanted, &[MetricId::RECORDED_FAILURE]].concat();
        metrics.sort_by_key(|metric| metric.slot());
        metrics.dedup();
        metrics.retain(|metric| graph.common_unit(metric.slot()) != 0);
        (metrics.len() <= WIDTH).then_some(())?;
        let gains = Vec::from_iter(graph.gains.iter().map(|gain| -> Totals {
            std::array::from_fn(|at| metrics.get(at).map_or(0, |&metric| gain[metric]))
        }));
        let by_outcome = PlanSolver::new(graph, &self.played_plan, limit).over_plan(&gains)?;
        Some(Joint { metrics, by_outcome })
    }
}
