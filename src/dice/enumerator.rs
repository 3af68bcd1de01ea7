//! Dice that show every face in turn.
//!
//! A procedure that is played again and again with them takes every path through its rolls, depth
//! first, and each path comes with its chance.

use super::{Dice, NEGLIGIBLE};

#[derive(Clone)]
pub(crate) struct PathEnumerator {
    forks: Vec<Fork>,
    depth: usize,
    chance: f64,
    negligible: f64,
    met_open_ended_roll: bool,
    has_decided: bool,
}

#[derive(Clone)]
struct Fork {
    taken: usize,
    last: usize,
}

impl Default for PathEnumerator {
    fn default() -> Self {
        Self::with_tail_cutoff(NEGLIGIBLE)
    }
}

impl PathEnumerator {
    /// Makes dice that follow a roll with no upper limit until less than this chance remains.
    pub(crate) fn with_tail_cutoff(negligible: f64) -> Self {
        let forks = Vec::new();
        Self {
            forks,
            depth: 0,
            chance: 1.0,
            negligible,
            met_open_ended_roll: false,
            has_decided: false,
        }
    }

    #[inline(always)]
    pub(crate) fn negligible(&self) -> f64 {
        self.negligible
    }

    /// Starts the first path through a procedure.
    pub(crate) fn start(&mut self) {
        self.forks.clear();
        self.has_decided = false;
        (self.depth, self.chance) = (0, 1.0);
    }

    /// Starts a path that takes these branches at its first forks.
    pub(crate) fn start_along(&mut self, branches: Vec<usize>) {
        self.start();
        self.forks.extend(branches.into_iter().map(|branch| Fork { taken: branch, last: branch }));
    }

    /// Gives the branches that this path has taken so far.
    pub(crate) fn taken(&self) -> impl ExactSizeIterator<Item = usize> {
        self.forks[..self.depth].iter().map(|fork| fork.taken)
    }

    /// Starts the next path, if one is left.
    #[inline]
    pub(crate) fn next_path(&mut self) -> bool {
        (self.depth, self.chance) = (0, 1.0);
        while let Some(fork) = self.forks.last_mut() {
            if fork.taken < fork.last {
                fork.taken += 1;
                return true;
            }
            self.forks.pop();
        }
        false
    }

    /// Gives the branch that the next path takes, if this one has had only one fork.
    #[inline]
    pub(crate) fn next_branch(&self) -> Option<usize> {
        let [Fork { taken, last }] = self.forks[..] else { return None };
        (taken < last).then_some(taken + 1)
    }

    /// Makes that next path a part of this one, for a caller who knows that it ends in the same
    /// way.
    #[inline]
    pub(crate) fn merge_next_path(&mut self, chance: f64) {
        self.forks[0].taken += 1;
        self.chance += chance;
    }

    pub(crate) fn chance_of_path(&self) -> f64 {
        self.chance
    }

    pub(crate) fn has_forked(&self) -> bool {
        self.depth > 0
    }

    pub(crate) fn met_open_ended_roll(&self) -> bool {
        self.met_open_ended_roll
    }

    pub(crate) fn note_if_open_ended(&mut self, is_open_ended: bool) {
        self.met_open_ended_roll |= is_open_ended;
    }

    /// Takes one of a player's options. A decision leaves the path's chance as it is.
    pub(crate) fn decide(&mut self, options: usize) -> usize {
        self.has_decided = true;
        self.fork(options, |_| 1.0)
    }

    pub(crate) fn has_decided(&self) -> bool {
        self.has_decided
    }

    /// Takes one of `branches`, and skips those that have no chance.
    #[inline(always)]
    pub(crate) fn fork(&mut self, branches: usize, chance_of: impl Fn(usize) -> f64) -> usize {
        if self.depth == self.forks.len() {
            let last = (0..branches).rfind(|&branch| chance_of(branch) > 0.0).unwrap_or(0);
            self.forks.push(Fork { taken: 0, last });
        }
        let fork = &mut self.forks[self.depth];
        let mut chance = chance_of(fork.taken);
        while fork.taken < fork.last && chance <= 0.0 {
            fork.taken += 1;
            chance = chance_of(fork.taken);
        }
        self.depth += 1;
        self.chance *= chance;
        fork.taken
    }
}

impl Dice for PathEnumerator {
    fn die(&mut self, sides: u32) -> i32 {
        self.fork(sides as usize, |_| 1.0 / f64::from(sides)) as i32 + 1
    }

    fn chance(&mut self, chance: f64) -> bool {
        chance > 0.0
            && (chance >= 1.0 || self.fork(2, |branch| [chance, 1.0 - chance][branch]) == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_is_followed_once() {
        let (mut dice, mut chances) = (PathEnumerator::default(), [0.0; 13]);
        dice.start();
        let mut has_more = true;
        while has_more {
            let total = if dice.chance(0.25) { 0 } else { dice.die(6) + dice.die(6) };
            chances[total as usize] += dice.chance_of_path();
            has_more = dice.next_path();
        }
        assert_eq!(chances[0], 0.25);
        assert!((chances[7] - 0.75 / 6.0).abs() < 1e-15);
    }
}
