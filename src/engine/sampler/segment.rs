//! A segment of play, which many trials begin together in one state.
//!
//! Trials that are in the same state, and have gained the same since the segment began, form a
//! cohort. Only a cohort's size is kept, though each of its trials takes its own draw at each step.

use super::branch_tables::BranchTables;
use super::draws::Draws;
use super::packing::Packed;

/// This is a cohort that has not yet come to an end of its segment.
#[derive(Clone, Copy)]
pub(super) struct Cohort {
    pub(super) table: u32,
    /// The cohorts that its branches lead to start at this place in [`Segment::next`].
    pub(super) first_next: u32,
}

/// An end stands for all paths through a segment that gain the same and lead to the same place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SegmentEnd {
    pub(super) gain: Packed,
    /// This is `None` if the trial cannot go on.
    pub(super) onward: Option<NextSegment>,
    /// If a try ends here, this is the outcome's place among those of the segment graph.
    pub(super) outcome: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NextSegment {
    pub(super) segment: u32,
    /// This is set if the segment belongs to the same try, and does not start at a checkpoint.
    pub(super) is_within: bool,
}

/// A segment numbers its cohorts in topological order, and then its ends.
pub(super) struct Segment {
    pub(super) cohorts: Box<[Cohort]>,
    pub(super) next: Box<[u32]>,
    pub(super) ends: Box<[SegmentEnd]>,
}

impl Segment {
    pub(super) fn len(&self) -> usize {
        self.cohorts.len() + self.ends.len()
    }

    /// Gives the fewest trials that repay a pass through the cohorts. Fewer are cheaper to pool and
    /// shuffle.
    pub(super) fn fewest_trials(&self) -> usize {
        2 * self.len() + self.next.len() / 2
    }

    /// Gives how many particles are pooled at once: enough to repay the pass, or else as many as
    /// fit the cache.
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
