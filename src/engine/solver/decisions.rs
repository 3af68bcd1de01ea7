//! A trial in which the player makes decisions, as a Markov decision process.
//!
//! The optimal policy is found by value iteration, which is one pass of backward induction if no
//! state can recur. Any policy can be evaluated, or turned into a plain Markov chain.

use crate::engine::graph::{Node, Target, TopologicalOrder, VisitMark, explore};
use crate::engine::{
    Branch, Metric, MetricId, Numbered, Outcome, OutcomeId, Plan, Procedure, SLOTS, Sheet,
    StateGraph, Stop, WorkLimit,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Options that differ by no more than this are as good as each other.
const TIE: f64 = 1e-12;

/// A decision's branches are its options, in their order, and have no chance of their own.
pub(crate) struct DecisionProcess {
    graph: StateGraph,
    order: TopologicalOrder,
    /// Each state that is a decision has the decision's number here.
    decision_at: Vec<Option<u32>>,
    decisions: usize,
    sheet: Arc<Sheet>,
    /// Of two options that are as good as each other, the one that adds more to this total is
    /// taken.
    tie_break: MetricId,
}

/// An objective is the reward that a player maximises: so much for each tick of each total, and so
/// much for each outcome.
#[derive(Clone, Copy)]
pub(crate) struct Objective<'a> {
    pub(crate) ticks: [f64; SLOTS],
    pub(crate) outcome: &'a dyn Fn(&Outcome) -> f64,
}

impl Objective<'_> {
    pub(crate) const SUCCESS: Self =
        Self { ticks: [0.0; SLOTS], outcome: &|outcome| outcome.is_success().into() };
    pub(crate) const NOTHING: Self = Self { ticks: [0.0; SLOTS], outcome: &|_| 0.0 };

    pub(crate) fn and(mut self, metric: &Metric, worth: f64) -> Self {
        self.ticks[metric.slot()] += worth / metric.ticks_per_unit();
        self
    }
}

#[derive(Default)]
pub(crate) struct OptimalPolicy {
    /// This has the option to take at each decision.
    pub(crate) picks: Vec<usize>,
    /// This has each option's regret at each decision, which is what it loses against the pick.
    pub(crate) losses: Vec<Vec<f64>>,
}

/// These are the expected results of one policy.
#[derive(Default)]
pub(crate) struct Evaluation {
    /// This says how often a trial meets each decision, on average.
    pub(crate) met: Vec<f64>,
    totals: [f64; SLOTS],
    pub(crate) outcomes: BTreeMap<Outcome, f64>,
}

impl Evaluation {
    pub(crate) fn mean(&self, metric: &Metric) -> f64 {
        self.totals[metric.slot()] / metric.ticks_per_unit()
    }

    /// Gives the results of a trial of which this and `other` are independent parts. Of its
    /// outcomes, only the success is kept.
    pub(crate) fn beside(mut self, mut other: Self) -> Self {
        let others = std::mem::take(&mut other.outcomes);
        self.outcomes.retain(|outcome, chance| {
            *chance *= others.get(outcome).unwrap_or(&0.0);
            outcome.is_success()
        });
        self.mix_in(other, 1.0);
        self
    }

    /// Adds the results of another ritual, which a share of the trials play. Its decisions come last.
    pub(crate) fn mix_in(&mut self, other: Self, share: f64) {
        self.met.extend(other.met.iter().map(|met| share * met));
        self.totals.iter_mut().zip(other.totals).for_each(|(sum, more)| *sum += share * more);
        for (outcome, chance) in other.outcomes {
            *self.outcomes.entry(outcome).or_default() += share * chance;
        }
    }
}

impl DecisionProcess {
    /// Explores a procedure that plays whole trials and leaves its decisions open. It also gives
    /// the procedure's state at each decision. `limit` is left with what others may still use.
    pub(crate) fn explore<P: Procedure>(
        procedure: &mut P,
        sheet: Arc<Sheet>,
        tie_break: MetricId,
        limit: &mut WorkLimit,
    ) -> Result<(Self, Vec<P::State>), Stop> {
        let (graph, found) = explore(procedure, &Plan::WHOLE, limit)?;
        *limit = limit.after(&graph);
        let mut decision_at = vec![None; graph.len()];
        for (decision, (state, _)) in (0..).zip(&found) {
            decision_at[*state as usize] = Some(decision);
        }
        let order = graph.in_order(&[0], &mut vec![VisitMark::NotYet; graph.len()]);
        let process = Self { graph, order, decision_at, decisions: found.len(), sheet, tie_break };
        Ok((process, found.into_iter().map(|(_, state)| state).collect()))
    }

    pub(crate) fn decisions(&self) -> usize {
        self.decisions
    }

    /// Gives a function that says what `of` makes of the outcome that a branch settles, if it
    /// settles one. A failure counts on the branch that records it, and not at the trial's end.
    fn settled<T: Copy, Of: Fn(OutcomeId) -> T>(
        &self,
        of: Of,
    ) -> impl Fn(&Branch) -> Option<T> + use<T, Of> {
        let StateGraph { gains, exits, .. } = &self.graph;
        let recorded =
            gains.iter().map(|gain| OutcomeId::recorded(gain[MetricId::RECORDED_FAILURE]));
        let by_gain = Vec::from_iter(recorded.map(|outcome| outcome.map(&of)));
        let by_exit = Vec::from_iter(
            exits
                .iter()
                .map(|exit| (exit.outcome != OutcomeId::RECORDED).then(|| of(exit.outcome))),
        );
        move |branch| {
            by_gain[branch.gain as usize].or(match branch.target.node() {
                Node::Exit(exit) => by_exit[exit],
                Node::State(_) => None,
            })
        }
    }

    /// Finds the optimal policy by value iteration. Ties go to the option that adds more to the
    /// tie-breaking total, and then to the earliest. It gives `None` if the work outgrows its
    /// limit.
    pub(crate) fn optimise(&self, objective: Objective) -> Option<OptimalPolicy> {
        let worth_of = |ticks: [f64; SLOTS]| {
            Vec::from_iter(self.graph.gains.iter().map(|gain| {
                gain.0.iter().zip(ticks).map(|(&gained, worth)| gained as f64 * worth).sum::<f64>()
            }))
        };
        let mut tie_break = [0.0; SLOTS];
        tie_break[self.tie_break.slot()] = 1.0 / self.tie_break.ticks_per_unit();
        let (gains, tie_gains) = (worth_of(objective.ticks), worth_of(tie_break));
        let reward = self.settled(|outcome| (objective.outcome)(self.sheet.outcome(outcome)));
        let mut ahead = vec![[0.0; 2]; self.graph.len()];
        let mut best = OptimalPolicy {
            picks: vec![0; self.decisions],
            losses: vec![Vec::new(); self.decisions],
        };
        let mut sums_left = WorkLimit::PATIENT.sums / 8;
        loop {
            let mut has_moved = false;
            for &state in self.order.states.iter().rev() {
                let branches = self.graph.branches_of(state);
                sums_left = sums_left.checked_sub(1 + branches.len() as u64)?;
                let worths = branches.iter().map(|branch| {
                    let [worth, tie_worth] = if let Node::State(next) = branch.target.node() {
                        ahead[next]
                    } else {
                        [0.0; 2]
                    };
                    let settled = reward(branch).unwrap_or(0.0);
                    [
                        worth + gains[branch.gain as usize] + settled,
                        tie_worth + tie_gains[branch.gain as usize],
                    ]
                });
                let here = match self.decision_at[state] {
                    None => worths.zip(branches).fold([0.0; 2], |sum, (worth, branch)| {
                        [0, 1].map(|at| sum[at] + worth[at] * branch.chance)
                    }),
                    Some(decision) => {
                        let worths = Vec::from_iter(worths);
                        let pick = pick(&worths);
                        best.picks[decision as usize] = pick;
                        best.losses[decision as usize] = worths
                            .iter()
                            .map(|worth| (worths[pick][0] - worth[0]).max(0.0))
                            .collect();
                        worths[pick]
                    }
                };
                let before = std::mem::replace(&mut ahead[state], here);
                has_moved |= (0..2).any(|at| {
                    (here[at] - before[at]).abs() > 2.0 * TIE * here[at].abs().max(1.0) / 1e3
                });
            }
            if !(has_moved && self.order.has_cycles()) {
                return Some(best);
            }
        }
    }

    /// Evaluates the policy that takes each option of each decision with the chance that `share`
    /// gives. It gives `None` if trials may then never end.
    pub(crate) fn evaluate(&self, share: impl Fn(usize, usize) -> f64) -> Option<Evaluation> {
        let mut found = Evaluation {
            met: vec![0.0; self.decisions],
            totals: [0.0; SLOTS],
            outcomes: BTreeMap::new(),
        };
        let (mut reached, mut taken) =
            (vec![0.0; self.graph.len()], vec![0.0; self.graph.gains.len()]);
        let (settled, mut outcomes) = (self.settled(|outcome| outcome), Vec::new());
        reached[0] = 1.0;
        let chance_of = |state: usize, option, branch: &Branch| {
            self.decision_at[state]
                .map_or(branch.chance, |decision| share(decision as usize, option))
        };
        self.graph.flow_by(
            &self.order,
            &mut reached,
            &mut { WorkLimit::QUICK.sums * 2 },
            chance_of,
            |state, branch, chance| {
                taken[branch.gain as usize] += chance;
                self.decision_at[state]
                    .into_iter()
                    .for_each(|decision| found.met[decision as usize] += chance);
                if let Some(outcome) = settled(branch) {
                    *outcome.entry_in(&mut outcomes) += chance;
                }
            },
        )?;
        for (gain, chance) in self.graph.gains.iter().zip(taken) {
            gain.add_to(&mut found.totals, chance);
        }
        found.outcomes = self.sheet.by_outcome(outcomes);
        Some(found)
    }

    /// Gives the Markov chain of a player who keeps to these picks, and the decisions that it
    /// meets. It gives `None` if trials may then never end.
    pub(crate) fn chain_under(&self, picks: &[usize]) -> Option<(StateGraph, Vec<usize>)> {
        let (mut kept, mut met, old) = (Numbered::default(), Vec::new(), &self.graph);
        let mut graph = StateGraph {
            branch_ranges: Vec::new(),
            branches: Vec::new(),
            exits: old.exits.clone(),
            gains: old.gains.clone(),
            tail: old.tail,
            most_returns: None,
            // Every way of playing the ritual needs the picks, so this graph costs nothing more.
            steps_to_explore: 0,
            holds_from: None,
            checkpoints: Default::default(),
        };
        kept.number(&0);
        while let Some(&state) = kept.items.get(graph.branch_ranges.len()) {
            let (first, decision) = (
                graph.branches.len() as u32,
                self.decision_at[state].map(|decision| decision as usize),
            );
            met.extend(decision);
            for branch in decision.map_or(old.branches_of(state), |decision| {
                &old.branches_of(state)[picks[decision]..=picks[decision]]
            }) {
                let target = match branch.target.node() {
                    Node::State(next) => Target::state(kept.number(&next).0),
                    Node::Exit(_) => branch.target,
                };
                graph.branches.push(Branch { target, ..*branch });
            }
            graph.checkpoints.extend(
                old.checkpoints
                    .get(&state)
                    .map(|checkpoint| (graph.branch_ranges.len(), checkpoint.clone())),
            );
            graph.branch_ranges.push((first, graph.branches.len() as u32));
        }
        if self.order.has_cycles()
            && let order = graph.order()
            && order.has_cycles()
        {
            graph.trap().is_none().then_some(())?;
            graph.most_returns =
                Some(graph.most_returns(&order, &mut { WorkLimit::PATIENT.sums })?);
        }
        Some((graph, met))
    }
}

fn pick(worths: &[[f64; 2]]) -> usize {
    let mut level = Vec::from_iter(0..worths.len());
    for by in [0, 1] {
        let most = level.iter().map(|&option| worths[option][by]).fold(f64::NEG_INFINITY, f64::max);
        level.retain(|&option| worths[option][by] >= most - TIE * most.abs().max(1.0));
    }
    level.first().copied().unwrap_or_default()
}
