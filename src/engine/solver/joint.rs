//! The exact joint distribution of the outcome and a few totals.

use super::distribution::{SolverBudget, TotalDistribution};
use super::over_plan::{ByOutcome, PlanSolver};
use crate::engine::outcome_id::first_failure;
use crate::engine::{
    Graphs, Histogram, Ledger, MetricId, OutcomeId, Ritual, StateGraph, WorkLimit,
};
use std::collections::BTreeMap;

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
    pub(crate) fn endings(&self) -> impl Iterator<Item = (OutcomeId, Ledger, f64)> {
        self.by_outcome.iter().flat_map(move |(outcome, histogram)| {
            histogram.0.iter().map(move |(ticks, chance)| {
                let mut totals = Ledger::default();
                self.metrics.iter().zip(ticks).for_each(|(it, &ticks)| totals.0[it.slot()] = ticks);
                (outcome.resolved(&totals), totals, *chance)
            })
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.by_outcome.iter().map(|(_, histogram)| histogram.0.len()).sum()
    }

    /// Gives the distribution of a trial of which this and `other` are independent parts.
    fn convolved(self, other: &Self, limit: WorkLimit) -> Option<Self> {
        /// A point that is put in a tree takes about as long as this many additions.
        const SUMS_FOR_A_POINT: usize = 50;
        ((SUMS_FOR_A_POINT * self.len() * other.len()) as u64 <= limit.sums).then_some(())?;
        let failure = self.metrics.iter().position(|&it| it == MetricId::RECORDED_FAILURE);
        let mut sums = BTreeMap::<(OutcomeId, Totals), f64>::new();
        for (outcome, (totals, chance)) in self.points() {
            for (other_outcome, (more, other_chance)) in other.points() {
                let sum = std::array::from_fn(|at| match Some(at) == failure {
                    true => first_failure(totals[at], more[at]),
                    false => totals[at].saturating_add(more[at]),
                });
                let outcome = if outcome.is_success() { other_outcome } else { outcome };
                *sums.entry((outcome, sum)).or_default() += chance * other_chance;
            }
            (POINT_SIZE * sums.len() <= limit.points).then_some(())?;
        }
        let mut by_outcome = ByOutcome::<JointHistogram>::new();
        for ((outcome, totals), chance) in sums {
            outcome.entry_in(&mut by_outcome).0.push((totals, chance));
        }
        Some(Self { by_outcome, ..self })
    }

    fn points(&self) -> impl Iterator<Item = (OutcomeId, (Totals, f64))> {
        self.by_outcome.iter().flat_map(|(outcome, all)| all.0.iter().map(|&it| (*outcome, it)))
    }
}

impl Ritual {
    /// Gives `None` if the budget runs out, or more than 7 of the totals can be other than 0.
    pub(crate) fn solve_jointly(
        &self,
        graphs: &Graphs,
        limit: WorkLimit,
        wanted: &[MetricId],
    ) -> Option<Joint> {
        let mut metrics = [wanted, &[MetricId::RECORDED_FAILURE]].concat();
        metrics.sort_by_key(|metric| metric.slot());
        metrics.dedup();
        metrics.retain(|metric| graphs.iter().any(|graph| graph.common_unit(metric.slot()) != 0));
        (metrics.len() <= WIDTH).then_some(())?;
        let solve = |graph: &StateGraph| {
            let gains = Vec::from_iter(graph.gains.iter().map(|gain| -> Totals {
                std::array::from_fn(|at| metrics.get(at).map_or(0, |&metric| gain[metric]))
            }));
            let by_outcome = PlanSolver::new(graph, &self.played_plan, limit).over_plan(&gains)?;
            Some(Joint { metrics: metrics.clone(), by_outcome })
        };
        graphs[1..].iter().try_fold(solve(&graphs[0])?, |sum, it| sum.convolved(&solve(it)?, limit))
    }
}
