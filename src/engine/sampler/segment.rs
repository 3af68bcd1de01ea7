//! A segment of play, which many trials begin together in one state.
//!
//! Trials that are in the same state, and have gained the same since the segment began, form a
//! cohort. Only a cohort's size is kept, though each of its trials takes its own draw at each step.

use super::branch_tables::BranchTables;
use super::draws::Draws;
use super::packing::Packed;

/// A cohort that is playing.
#[derive(Clone, Copy)]
pub(super) struct Cohort {
    pub(super) table: u32,
    /// Where the len that it leads to start in `next`.
    pub(super) first_next: u32,
}

/// One way through a leg.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SegmentEnd {
    pub(super) gain: Packed,
    /// `None` if the trial cannot go on.
    pub(super) onward: Option<NextSegment>,
    /// Among the route's outcomes, if a try ends here.
    pub(super) outcome: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NextSegment {
    pub(super) segment: u32,
    /// Whether it belongs to the same try, and lies before the same checkpoint.
    pub(super) is_within: bool,
}

/// The cohorts are numbered: first the rows, each before those that it leads to, and then the ends.
pub(super) struct Segment {
    pub(super) cohorts: Box<[Cohort]>,
    pub(super) next: Box<[u32]>,
    pub(super) ends: Box<[SegmentEnd]>,
}

impl Segment {
    pub(super) fn len(&self) -> usize {
        self.cohorts.len() + self.ends.len()
    }

    /// For fewer than so many, going through its cohorts costs more than drawing lots for them.
    pub(super) fn fewest_trials(&self) -> usize {
        2 * self.len() + self.next.len() / 2
    }

    /// How many stragglers play it together: enough to repay it, or else as many as fit the cache.
    pub(super) fn pool_size(&self) -> usize {
        (4 * self.fewest_trials()).max(1 << 14)
    }

    /// Adds each end that any of the trials come to, and how many do. `sizes` has a 0 for each
    /// cohort, and is left so.
    pub(super) fn play<'a>(
        &'a self,
        trials: u32,
        tables: &BranchTables,
        draws: &mut Draws,
        sizes: &mut [u32],
        ends: &mut Vec<(&'a SegmentEnd, u32)>,
    ) {
        sizes[0] = trials;
        for (number, cohort) in self.cohorts.iter().enumerate() {
            if sizes[number] > 0 {
                let (trials, next) =
                    (std::mem::take(&mut sizes[number]), &self.next[cohort.first_next as usize..]);
                tables.divide(cohort.table, trials, draws, |branch, trials| {
                    sizes[next[branch] as usize] += trials;
                });
            }
        }
        let arrived = sizes[self.cohorts.len()..].iter_mut().map(std::mem::take);
        ends.extend(self.ends.iter().zip(arrived).filter(|&(_, trials)| trials > 0));
    }
}
