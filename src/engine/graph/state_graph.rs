//! The Markov chain of a ritual: every state that a trial can reach, with its branches and their
//! chances.
//!
//! The states hold neither totals nor the count of tries. Each branch says what it adds to the
//! totals, and the end of a try points at the state in which the next begins, so a long plan reuses
//! the states of one try.

use crate::engine::{Checkpoint, Ledger, OutcomeId, Sheet, common_factor};
use rustc_hash::FxHashMap;

/// A target is a [`Node`] packed into 32 bits, which keeps a branch at 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Target(u32);

pub(in crate::engine) enum Node {
    State(usize),
    Exit(usize),
}

impl Target {
    const EXIT: u32 = 1 << 31;

    pub(in crate::engine) fn state(number: u32) -> Self {
        Self(number)
    }

    pub(in crate::engine) fn exit(number: u32) -> Self {
        Self(number | Self::EXIT)
    }

    #[inline]
    pub(in crate::engine) fn node(self) -> Node {
        let number = (self.0 & !Self::EXIT) as usize;
        if self.0 & Self::EXIT == 0 { Node::State(number) } else { Node::Exit(number) }
    }

    #[inline]
    pub(crate) fn as_state(self) -> Option<usize> {
        (self.0 & Self::EXIT == 0).then_some(self.0 as usize)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    pub(crate) chance: f64,
    pub(crate) target: Target,
    /// This indexes [`StateGraph::gains`], for what the branch adds to the totals.
    pub(in crate::engine) gain: u32,
}

/// An exit is one way in which a try ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) struct TryExit {
    pub(in crate::engine) outcome: OutcomeId,
    /// The next try begins in this state, unless there can be none.
    pub(in crate::engine) next: Option<u32>,
}

/// The tail is what was left out of a roll with no upper limit, or of states with no end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tail {
    /// The tail has at most about this chance.
    pub(crate) chance: f64,
    /// This is set if some of the tail could not be followed, since it meets a limit of the rules.
    pub(crate) meets_a_limit: bool,
}

/// A trial starts in state 0.
#[derive(Clone)]
pub(crate) struct StateGraph {
    /// Each state has its range of `branches` here.
    pub(in crate::engine) branch_ranges: Vec<(u32, u32)>,
    pub(in crate::engine) branches: Vec<Branch>,
    pub(in crate::engine) exits: Vec<TryExit>,
    pub(in crate::engine) gains: Vec<Ledger>,
    pub(crate) tail: Option<Tail>,
    /// If a try can come back to a state, it does so no more often than this, but for a chance
    /// under 1e-60.
    pub(in crate::engine) most_returns: Option<i64>,
    pub(in crate::engine) checkpoints: FxHashMap<usize, Checkpoint>,
    /// Any limit of at least this many steps finds the same graph.
    pub(in crate::engine) steps_to_explore: u64,
    /// Every plan of at least this many tries, and otherwise alike, has this same graph.
    pub(crate) holds_from: Option<u32>,
}

impl StateGraph {
    pub(crate) fn len(&self) -> usize {
        self.branch_ranges.len()
    }

    /// Says whether two graphs are equal but for rounding, since the same chances may have been
    /// added up in another order.
    pub(crate) fn are_as(&self, other: &Self, sheets: [&Sheet; 2]) -> bool {
        let is_as = |(one, other): (&Branch, &Branch)| {
            (one.target, one.gain) == (other.target, other.gain)
                && (one.chance - other.chance).abs() <= 1e-13 * one.chance
        };
        // One outcome may have another id in each sheet.
        let ends_as = |(one, other): (&TryExit, &TryExit)| {
            one.next == other.next
                && (one.outcome == OutcomeId::RECORDED) == (other.outcome == OutcomeId::RECORDED)
                && match one.outcome {
                    OutcomeId::RECORDED => sheets[0].outcomes == sheets[1].outcomes,
                    _ => sheets[0].outcome(one.outcome) == sheets[1].outcome(other.outcome),
                }
        };
        let Self { branch_ranges, branches, exits, gains, tail, most_returns, checkpoints, .. } =
            other;
        (&self.branch_ranges, &self.gains, &self.checkpoints) == (branch_ranges, gains, checkpoints)
            && (&self.tail, &self.most_returns, self.exits.len())
                == (tail, most_returns, exits.len())
            && self.exits.iter().zip(exits).all(ends_as)
            && self.branches.iter().zip(branches).all(is_as)
    }

    #[inline]
    pub(crate) fn branches_of(&self, state: usize) -> &[Branch] {
        let (first, end) = self.branch_ranges[state];
        &self.branches[first as usize..end as usize]
    }

    pub(crate) fn branch_count(&self) -> usize {
        self.branches.len()
    }

    /// Gives the number of a state's first branch, among all the branches of the graph.
    #[inline]
    pub(crate) fn first_branch(&self, state: usize) -> usize {
        self.branch_ranges[state].0 as usize
    }

    #[inline]
    pub(crate) fn gain(&self, branch: &Branch) -> &Ledger {
        &self.gains[branch.gain as usize]
    }

    #[inline]
    pub(crate) fn checkpoint(&self, state: usize) -> Option<&Checkpoint> {
        self.checkpoints.get(&state)
    }

    /// Gives the greatest number of ticks that divides all of a total's gains, or 0 if it has none.
    pub(in crate::engine) fn common_unit(&self, slot: usize) -> i64 {
        common_factor(self.gains.iter().map(|gain| gain.0[slot]))
    }

    /// Gives the states in which the trial, or a further try, can begin.
    pub(in crate::engine) fn entries(&self) -> Vec<usize> {
        self.exits.iter().filter_map(|exit| Some(exit.next? as usize)).chain([0]).collect()
    }

    /// Says whether some states were too unlikely to expand, and so have no branches.
    pub(in crate::engine) fn is_truncated(&self) -> bool {
        self.branch_ranges.iter().any(|(first, end)| first == end)
    }

    /// Finds a state from which the try can never end, if there is one.
    pub(in crate::engine) fn trap(&self) -> Option<usize> {
        let mut comes_from = vec![Vec::new(); self.len()];
        let mut ending =
            Vec::from_iter((0..self.len()).filter(|&state| self.branches_of(state).is_empty()));
        for state in 0..self.len() {
            for branch in self.branches_of(state) {
                match branch.target.node() {
                    Node::State(next) => comes_from[next].push(state),
                    Node::Exit(_) => ending.push(state),
                }
            }
        }
        let mut can_end = vec![false; self.len()];
        while let Some(state) = ending.pop() {
            can_end[state] = true;
            ending.append(&mut comes_from[state]);
        }
        can_end.iter().rposition(|can_end| !can_end)
    }
}
