//! Upper bounds on a trial's totals, found as longest paths through the state graph.

use super::order::TopologicalOrder;
use super::state_graph::{Node, StateGraph};
use crate::engine::{Ledger, Plan, SLOTS};

/// One pass serves this many totals, since passing the states costs more than the additions.
const AT_ONCE: usize = 4;

impl StateGraph {
    /// Gives the most that a trial can add to each total, or `None` if a try has no limit.
    pub(crate) fn most(&self, plan: &Plan) -> Option<Ledger> {
        self.most_explored(plan).filter(|_| self.most_returns.is_none() && !self.is_truncated())
    }

    /// Gives each total's longest path through all tries, among the explored states. A loop counts
    /// as often as [`StateGraph::most_returns`] says.
    pub(in crate::engine) fn most_explored(&self, plan: &Plan) -> Option<Ledger> {
        let order = self.order();
        let is_gained = |&slot: &usize| self.gains.iter().any(|gain| gain.0[slot] != 0);
        let (mut most, mut ahead) = (Ledger::default(), Vec::new());
        for slots in Vec::from_iter((0..SLOTS).filter(is_gained)).chunks(AT_ONCE) {
            self.most_ahead(slots, 1, &order, &mut ahead);
            for (place, &slot) in slots.iter().enumerate() {
                let tries = i64::from(plan.tries);
                most.0[slot] = if let Some(most_returns) = self.most_returns {
                    let one_pass = ahead.iter().map(|ahead| ahead[place]).fold(0, i64::max);
                    one_pass.saturating_mul(most_returns).saturating_mul(tries)
                } else {
                    let further = self.exits.iter().filter_map(|exit| exit.next);
                    let further = further.map(|next| ahead[next as usize][place]).fold(0, i64::max);
                    further.saturating_mul(tries - 1).saturating_add(ahead[0][place])
                };
            }
        }
        Some(most)
    }

    /// Gives the most that one try, or one pass of a loop, can add to a total or, with a `sign` of
    /// -1, take from it.
    pub(in crate::engine) fn farthest(&self, slot: usize, sign: i64) -> i64 {
        let mut ahead = Vec::new();
        self.most_ahead(&[slot], sign, &self.order(), &mut ahead);
        ahead.iter().map(|ahead| ahead[0]).fold(0, i64::max)
    }

    /// Finds for each state the most that the rest of its try or pass can add to some totals, times
    /// `sign`.
    fn most_ahead(
        &self,
        slots: &[usize],
        sign: i64,
        order: &TopologicalOrder,
        ahead: &mut Vec<[i64; AT_ONCE]>,
    ) {
        let of_the_slots = |gain: &Ledger| {
            std::array::from_fn(|at| slots.get(at).map_or(0, |&slot| sign * gain.0[slot]))
        };
        let gains: Vec<[i64; AT_ONCE]> = self.gains.iter().map(of_the_slots).collect();
        ahead.clear();
        ahead.resize(self.len(), [0; AT_ONCE]);
        for &state in order.states.iter().rev() {
            ahead[state] = self.branches_of(state).iter().fold([0; AT_ONCE], |most, branch| {
                let after = match branch.target.node() {
                    Node::State(next) => ahead[next],
                    Node::Exit(_) => [0; AT_ONCE],
                };
                let gain = gains[branch.gain as usize];
                std::array::from_fn(|at| most[at].max(gain[at].saturating_add(after[at])))
            });
        }
    }
}
