//! Sampling casters who keep trying until the first success, one after another.
//!
//! Nothing bounds their tries, so the sample is bounded by a count of steps.

use super::{Forecast, Path};
use crate::dice::{AliasTables, SeededDice};
use crate::engine::direct::FinishedTrial;
use crate::engine::ending_cache::EndingCache;
use crate::engine::graph::Node;
use crate::engine::{Branch, Counts, Ledger, Ritual, StateGraph, Tally};

const MOST_CASTERS: u64 = 100_000;
/// No further caster starts after this many steps.
const MOST_STEPS: u64 = 1_000_000;
/// Past either of these, the casters who finish are no fair sample of all.
const MOST_STEPS_EACH: u64 = 200_000;
const FEWEST_CASTERS: u64 = 30;
/// This block number is far from the sampler's, which count up, and the traces', which count down.
const BLOCK: u64 = 1 << 63;

pub(crate) fn forecast(ritual: &Ritual, wanted: u64) -> Forecast<'_> {
    Forecast::new(ritual, wanted.min(MOST_CASTERS)).stopping_at(MOST_STEPS)
}

/// This says what one member of a sample is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SampleUnit {
    /// A member is one caster, who succeeds or has to stop.
    Caster,
    /// A member is as many casters in a row as it takes for one to succeed.
    Success,
}

/// Gives `None` if casters take too long to succeed or stop.
pub(crate) fn sample(
    forecast: &Forecast,
    graph: Option<&StateGraph>,
    path: Path,
    seed: u64,
    unit: SampleUnit,
) -> Option<Counts> {
    let (Ritual { rules, played_plan, .. }, dice) = (forecast.ritual, SeededDice::new(seed, BLOCK));
    let mut caster = match graph.filter(|graph| path < Path::Direct && forecast.repays(graph)) {
        Some(graph) => Box::new(on_the_graph(graph, dice)),
        None => rules.trials(*played_plan, dice, path.rolls(), MOST_STEPS_EACH),
    };
    let tally = match unit {
        SampleUnit::Caster => gather(forecast, caster),
        SampleUnit::Success => gather(forecast, || until_one_succeeds(&mut caster)),
    };
    Some(tally?.counts(&forecast.ritual.sheet))
}

fn until_one_succeeds(mut caster: impl FnMut() -> Option<FinishedTrial>) -> Option<FinishedTrial> {
    let mut all = caster()?;
    while !all.outcome.is_success() {
        let next = caster().filter(|_| all.steps < MOST_STEPS_EACH)?;
        next.totals.nonzero().for_each(|(slot, ticks)| all.totals.add_ticks(slot, ticks));
        (all.outcome, all.steps) = (next.outcome, all.steps + next.steps);
    }
    Some(all)
}

fn gather(forecast: &Forecast, mut caster: impl FnMut() -> Option<FinishedTrial>) -> Option<Tally> {
    let (wanted, sheet) = (forecast.trials, &forecast.ritual.sheet);
    let (mut tally, mut cache, mut casters) = (Tally::default(), EndingCache::new(sheet), 0);
    while casters < wanted && tally.steps < MOST_STEPS {
        let mut played = caster().filter(|played| !played.totals.0.contains(&i64::MAX))?;
        cache.take(played.outcome, &mut played.totals, &mut tally);
        tally.steps += played.steps;
        casters += 1;
    }
    cache.empty_into(&mut tally);
    (casters >= wanted.min(FEWEST_CASTERS)).then_some(tally)
}

fn on_the_graph(graph: &StateGraph, mut dice: SeededDice) -> impl FnMut() -> Option<FinishedTrial> {
    let (mut alias, mut tables) = (AliasTables::default(), vec![None; graph.len()]);
    let gains = Vec::from_iter(graph.gains.iter().map(|gain| Vec::from_iter(gain.nonzero())));
    move || {
        let (mut state, mut totals) = (0, Ledger::default());
        for steps in 1..MOST_STEPS_EACH {
            let branches = Some(graph.branches_of(state)).filter(|all| !all.is_empty())?;
            let chances = branches.iter().map(|branch| branch.chance);
            let table = *tables[state].get_or_insert_with(|| alias.push(chances));
            let Branch { target, gain, .. } = branches[alias.picker(table)(dice.next_u32())];
            for &(slot, ticks) in &gains[gain as usize] {
                totals.add_ticks(slot, ticks);
            }
            state = match target.node() {
                Node::State(next) => next,
                Node::Exit(exit) => match graph.exits[exit].next {
                    Some(next) => next as usize,
                    None => {
                        return Some(FinishedTrial {
                            outcome: graph.exits[exit].outcome,
                            totals,
                            steps,
                        });
                    }
                },
            };
        }
        None
    }
}
