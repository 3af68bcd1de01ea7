//! Sampling casters who keep trying until the first success, one after another.
//!
//! Nothing bounds their tries, so the sample is bounded by a count of steps.

use super::walk::GraphWalk;
use super::{Forecast, Path};
use crate::dice::{AliasTables, SeededDice};
use crate::engine::direct::FinishedTrial;
use crate::engine::ending_cache::EndingCache;
use crate::engine::{Counts, Ledger, OutcomeId, Ritual, Sheet, StateGraph, Tally};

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
    let (ritual, mut dice) = (forecast.ritual, SeededDice::new(seed, BLOCK));
    let mut caster = match graph.filter(|graph| path < Path::Direct && forecast.repays(graph)) {
        Some(graph) => {
            let mut walk = GraphWalk::new(graph);
            Box::new(move || walk.trial(&mut dice, MOST_STEPS_EACH))
        }
        None => ritual.rules.trials(ritual.played_plan, dice, path.rolls(), MOST_STEPS_EACH),
    };
    gather(forecast.trials, &ritual.sheet, || unit.play(&mut caster))
}

/// Does the same where each member of the sample first draws its ritual, by these shares. One that
/// draws none stops at once. `sheet` lists the outcomes of all.
pub(crate) fn sample_among(
    rituals: &[(f64, Option<Ritual>)],
    sheet: &Sheet,
    wanted: u64,
    path: Path,
    seed: u64,
    unit: SampleUnit,
) -> Option<Counts> {
    let (mut alias, mut dice) = (AliasTables::default(), SeededDice::new(seed, BLOCK));
    let shares = alias.push(rituals.iter().map(|(share, _)| *share));
    let mut casters = Vec::from_iter(rituals.iter().map(|_| None));
    gather(wanted.min(MOST_CASTERS), sheet, || {
        let drawn = alias.picker(shares)(dice.next_u32());
        let Some(ritual) = &rituals[drawn].1 else {
            let (outcome, totals) = (OutcomeId::FELL_SHORT, Ledger::default());
            return (unit == SampleUnit::Caster).then_some(FinishedTrial {
                outcome,
                totals,
                steps: 1,
            });
        };
        let played = unit.play(casters[drawn].get_or_insert_with(|| {
            let dice = SeededDice::new(seed, BLOCK + 1 + drawn as u64);
            ritual.rules.trials(ritual.played_plan, dice, path.rolls(), MOST_STEPS_EACH)
        }))?;
        Some(FinishedTrial { outcome: sheet.id_of(played.outcome, &ritual.sheet), ..played })
    })
}

impl SampleUnit {
    fn play(self, mut caster: impl FnMut() -> Option<FinishedTrial>) -> Option<FinishedTrial> {
        match self {
            Self::Caster => caster(),
            Self::Success => until_one_succeeds(caster),
        }
    }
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

fn gather(
    wanted: u64,
    sheet: &Sheet,
    mut caster: impl FnMut() -> Option<FinishedTrial>,
) -> Option<Counts> {
    let (mut tally, mut cache, mut casters) = (Tally::default(), EndingCache::new(sheet), 0);
    while casters < wanted && tally.steps < MOST_STEPS {
        let mut played = caster().filter(|played| !played.totals.0.contains(&i64::MAX))?;
        cache.take(played.outcome, &mut played.totals, &mut tally);
        tally.steps += played.steps;
        casters += 1;
    }
    cache.empty_into(&mut tally);
    (casters >= wanted.min(FEWEST_CASTERS)).then(|| tally.counts(sheet))
}
