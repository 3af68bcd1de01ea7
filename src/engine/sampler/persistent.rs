//! Sampling casters who keep trying until the first success, one after another.
//!
//! Nothing bounds their tries, so the sample is bounded by a count of steps.

use super::{Forecast, Path};
use crate::dice::{AliasTables, SeededDice};
use crate::engine::direct::Played;
use crate::engine::graph::Place;
use crate::engine::tally::Recent;
use crate::engine::{Branch, Counts, Ledger, Ritual, StateGraph, Tally};

const MOST_CASTERS: u64 = 100_000;
/// No further caster starts after this many steps.
const MOST_STEPS: u64 = 1_000_000;
/// Past either of these, the casters who finish are no fair sample of all.
const MOST_STEPS_EACH: u64 = 200_000;
const FEWEST_CASTERS: u64 = 30;
/// Far from the sampler's blocks, which count up, and the traces, which count down.
const BLOCK: u64 = 1 << 63;

pub(crate) fn forecast(ritual: &Ritual, wanted: u64) -> Forecast<'_> {
    Forecast::new(ritual, wanted.min(MOST_CASTERS)).stopping_at(MOST_STEPS)
}

/// What one member of a sample is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SampleUnit {
    /// One caster, who succeeds or has to stop.
    Caster,
    /// As many casters in a row as it takes for one to succeed.
    Success,
}

/// `None` if casters take too long to succeed or stop.
pub(crate) fn sample(
    forecast: &Forecast,
    graph: Option<&StateGraph>,
    path: Path,
    seed: u64,
    unit: SampleUnit,
) -> Option<Counts> {
    let (Ritual { machine, played_plan, .. }, dice) =
        (forecast.ritual, SeededDice::new(seed, BLOCK));
    let mut caster = match graph.filter(|graph| path < Path::Direct && forecast.repays(graph)) {
        Some(graph) => Box::new(on_table(graph, dice)),
        None => machine.trials(*played_plan, dice, path.rolling(), MOST_STEPS_EACH),
    };
    let tally = match unit {
        SampleUnit::Caster => gather(forecast.trials, caster),
        SampleUnit::Success => gather(forecast.trials, || until_one_succeeds(&mut caster)),
    };
    Some(tally?.counts(&forecast.ritual.sheet))
}

fn until_one_succeeds(mut caster: impl FnMut() -> Option<Played>) -> Option<Played> {
    let mut all = caster()?;
    while !all.outcome.is_success() {
        let next = caster().filter(|_| all.steps < MOST_STEPS_EACH)?;
        next.totals.nonzero().for_each(|(slot, ticks)| all.totals.add_ticks(slot, ticks));
        (all.outcome, all.steps) = (next.outcome, all.steps + next.steps);
    }
    Some(all)
}

fn gather(wanted: u64, mut caster: impl FnMut() -> Option<Played>) -> Option<Tally> {
    let (mut tally, mut recent, mut casters) = (Tally::default(), Recent::new(), 0);
    while casters < wanted && tally.steps < MOST_STEPS {
        let played = caster().filter(|played| !played.totals.0.contains(&i64::MAX))?;
        recent.add(played.outcome, &played.totals, &mut tally);
        tally.steps += played.steps;
        casters += 1;
    }
    recent.empty_into(&mut tally);
    (casters >= wanted.min(FEWEST_CASTERS)).then_some(tally)
}

fn on_table(states: &StateGraph, mut dice: SeededDice) -> impl FnMut() -> Option<Played> {
    let (mut alias, mut rows) = (AliasTables::default(), vec![None; states.len()]);
    let gains = Vec::from_iter(states.gains.iter().map(|gain| Vec::from_iter(gain.nonzero())));
    move || {
        let (mut state, mut totals) = (0, Ledger::default());
        for steps in 1..MOST_STEPS_EACH {
            let branches = Some(states.row(state)).filter(|row| !row.is_empty())?;
            let chances = branches.iter().map(|branch| branch.chance);
            let row = *rows[state].get_or_insert_with(|| alias.push(chances));
            let Branch { target, gain, .. } = branches[alias.picker(row)(dice.next_u32())];
            for &(slot, ticks) in &gains[gain as usize] {
                totals.add_ticks(slot, ticks);
            }
            state = match target.place() {
                Place::State(next) => next,
                Place::Exit(exit) => match states.exits[exit].next {
                    Some(next) => next as usize,
                    None => {
                        return Some(Played { outcome: states.exits[exit].outcome, totals, steps });
                    }
                },
            };
        }
        None
    }
}
