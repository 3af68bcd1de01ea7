//! Random walks on a state graph, one trial at a time and with one draw for each step.

use crate::dice::{AliasTable, AliasTables, SeededDice};
use crate::engine::direct::FinishedTrial;
use crate::engine::ending_cache::EndingCache;
use crate::engine::graph::Node;
use crate::engine::outcome_id::first_failure;
use crate::engine::progress::ProgressMeter;
use crate::engine::{Branch, Graphs, Ledger, MetricId, OutcomeId, Sheet, StateGraph, Tally};
use crate::error::Error;

pub(super) struct GraphWalk<'a> {
    graph: &'a StateGraph,
    alias: AliasTables,
    /// A state's table is made when the state is first met.
    tables: Vec<Option<AliasTable>>,
    /// Each of the graph's gains has here the slots that it adds to, with their ticks.
    gains: Vec<Vec<(usize, i64)>>,
}

impl<'a> GraphWalk<'a> {
    pub(super) fn new(graph: &'a StateGraph) -> Self {
        let gains = graph.gains.iter().map(|gain| gain.nonzero().collect()).collect();
        Self { graph, alias: AliasTables::default(), tables: vec![None; graph.len()], gains }
    }

    /// Plays try after try until there is no next. It gives `None` after `most_steps`, or in a state
    /// that was too unlikely to explore.
    pub(super) fn trial(
        &mut self,
        dice: &mut SeededDice,
        most_steps: u64,
    ) -> Option<FinishedTrial> {
        let mut totals = Ledger::default();
        let (outcome, steps) = self.walk(dice, &mut totals, most_steps)?;
        Some(FinishedTrial { outcome, totals, steps })
    }

    #[inline]
    fn walk(
        &mut self,
        dice: &mut SeededDice,
        totals: &mut Ledger,
        most_steps: u64,
    ) -> Option<(OutcomeId, u64)> {
        let (Self { graph, alias, tables, gains }, mut state) = (self, 0);
        for steps in 1..most_steps {
            let branches = Some(graph.branches_of(state)).filter(|all| !all.is_empty())?;
            let chances = branches.iter().map(|branch| branch.chance);
            let table = *tables[state].get_or_insert_with(|| alias.push(chances));
            let Branch { target, gain, .. } = branches[alias.picker(table)(dice.next_u32())];
            gains[gain as usize].iter().for_each(|&(slot, ticks)| totals.add_ticks(slot, ticks));
            state = match target.node() {
                Node::State(next) => next,
                Node::Exit(exit) => match graph.exits[exit].next {
                    Some(next) => next as usize,
                    None => return Some((graph.exits[exit].outcome, steps)),
                },
            };
        }
        None
    }
}

/// Plays blocks of trials that are made of independent parts. No graph may be truncated.
pub(super) fn play_parts(
    graphs: &Graphs,
    sheet: &Sheet,
    blocks: impl Iterator<Item = (SeededDice, u32)>,
    tally: &mut Tally,
    meter: &mut ProgressMeter,
) -> Result<(), Error> {
    let mut walks = Vec::from_iter(graphs.iter().map(|graph| GraphWalk::new(graph)));
    let (mut cache, mut totals) = (EndingCache::new(sheet), Ledger::default());
    for (mut dice, trials) in blocks {
        for _ in 0..trials {
            let (mut outcome, mut failure, mut steps) = (OutcomeId::RECORDED, 0, 0);
            for walk in &mut walks {
                let (ending, taken) =
                    walk.walk(&mut dice, &mut totals, u64::MAX).expect("every state has branches");
                let recorded = std::mem::take(&mut totals.0[MetricId::RECORDED_FAILURE.slot()]);
                (outcome, failure, steps) =
                    (ending, first_failure(failure, recorded), steps + taken);
            }
            cache.take(OutcomeId::recorded(failure).unwrap_or(outcome), &mut totals, tally);
            tally.steps += steps;
            meter.played(1, steps)?;
        }
    }
    cache.empty_into(tally);
    Ok(())
}
