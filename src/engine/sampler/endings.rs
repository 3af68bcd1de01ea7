//! Counting how particles ended. Their totals stay packed until the counts go to a [`Tally`].

use super::packing::{Packed, PackedWord};
use super::segment_graph::SegmentGraph;
use crate::engine::{MOST_ENDINGS, Tally};
use hashbrown::HashTable;

/// Adding an ending to a tally is slow, so up to this many are held. A long trial can have 300,000.
const MOST_HELD: usize = 1 << 19;

/// Each outcome of a last try has a table, which counts the trials that ended with the same totals.
pub(super) struct PackedEndings<T>(Vec<HashTable<(T, u64)>>);

/// Totals may differ only in their highest bits, which a plain product would not carry down.
#[inline(always)]
fn hash(totals: impl PackedWord) -> u64 {
    let totals: Packed = totals.into();
    let product = u128::from(totals as u64 ^ (totals >> 64) as u64) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

impl<T: PackedWord> PackedEndings<T> {
    pub(super) fn new(graph: &SegmentGraph) -> Self {
        Self(vec![HashTable::new(); graph.outcomes.len()])
    }

    /// Counts so many `trials` for each of these totals.
    #[inline]
    pub(super) fn add(&mut self, outcome: u32, totals: impl Iterator<Item = T>, trials: u64) {
        let endings = &mut self.0[outcome as usize];
        for totals in totals {
            match endings.find_mut(hash(totals), |known| known.0 == totals) {
                Some(known) => known.1 += trials,
                None => _ = endings.insert_unique(hash(totals), (totals, trials), |it| hash(it.0)),
            }
        }
    }

    pub(super) fn are_many(&self) -> bool {
        self.0.iter().map(HashTable::len).sum::<usize>() > MOST_HELD
    }

    pub(super) fn empty_into(&mut self, tally: &mut Tally, graph: &SegmentGraph) {
        if self.0.iter().any(|endings| endings.len() > MOST_ENDINGS) {
            tally.keep_only_histograms();
        }
        for (&last, endings) in graph.outcomes.iter().zip(&mut self.0) {
            for (totals, trials) in endings.drain() {
                let totals = graph.packing.unpack(totals.into());
                tally.add(graph.packing.final_outcome(last, &totals), &totals, trials);
            }
        }
    }
}
