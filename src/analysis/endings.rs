//! Filters and groups the joint table of a sample's endings with polars, for what separate histograms cannot tell.

use super::estimate::MeanByOutcome;
use super::{Distribution, Estimate, intervals};
use crate::engine::{Counts, Ending, Histogram, Histograms, Metric, Outcome, SLOTS, Sheet};
use crate::error::Error;
use crate::scenario::TrialFilter;
use polars_core::prelude::*;
use std::collections::BTreeMap;

/// These two columns stand beside the totals, which are named by their slots and hold ticks.
const OUTCOME: &str = "outcome";
const TRIALS: &str = "trials";

struct JointTable<'a> {
    frame: DataFrame,
    /// This says what the numbers in the outcome's column stand for.
    verdicts: Vec<&'a Outcome>,
}

/// A group holds the trials that share an outcome, a number of successes and one total.
struct EndingGroup<'a> {
    verdict: &'a Outcome,
    successes: u32,
    ticks: i64,
    trials: u64,
}

impl<'a> JointTable<'a> {
    /// `endings` are in the order of their verdicts.
    fn new(endings: &'a [Ending]) -> PolarsResult<Self> {
        let mut verdicts = Vec::from_iter(endings.iter().map(|ending| &ending.outcome));
        verdicts.dedup();
        let column = |name: &str, cell: &dyn Fn(&Ending) -> i64| {
            Column::new(name.into(), Vec::from_iter(endings.iter().map(cell)))
        };
        let mut columns = Vec::from_iter(
            (0..SLOTS).map(|slot| column(&slot.to_string(), &|ending| ending.totals.0[slot])),
        );
        columns.push(column(OUTCOME, &|ending| {
            verdicts.partition_point(|verdict| **verdict < ending.outcome) as i64
        }));
        columns.push(column(TRIALS, &|ending| ending.trials as i64));
        Ok(Self { frame: DataFrame::new(endings.len(), columns)?, verdicts })
    }

    fn groups(&self, slot: usize) -> PolarsResult<Vec<EndingGroup<'a>>> {
        let (successes, total) = (Metric::SUCCESSES.slot().to_string(), slot.to_string());
        let mut keys = vec![OUTCOME, &successes, &total];
        keys.dedup();
        let column = |name: &str| {
            self.frame.column(name)?.i64().map(|cells| Vec::from_iter(cells.into_no_null_iter()))
        };
        let (outcomes, successes) = (column(OUTCOME)?, column(&successes)?);
        let (ticks, trials) = (column(&total)?, column(TRIALS)?);
        let group = |rows: GroupsIndicator| {
            let first = rows.first() as usize;
            let trials: i64 = match rows {
                GroupsIndicator::Idx((_, rows)) => {
                    rows.iter().map(|&row| trials[row as usize]).sum()
                }
                GroupsIndicator::Slice([_, length]) => {
                    trials[first..][..length as usize].iter().sum()
                }
            };
            EndingGroup {
                verdict: self.verdicts[outcomes[first] as usize],
                successes: Metric::SUCCESSES.amount(successes[first]) as u32,
                ticks: ticks[first],
                trials: trials as u64,
            }
        };
        Ok(self.frame.group_by_stable(keys)?.get_groups().iter().map(group).collect())
    }
}

fn histogram<'a>(groups: impl Iterator<Item = &'a EndingGroup<'a>>) -> Histogram {
    let mut counts = BTreeMap::<i64, u64>::new();
    groups.for_each(|group| *counts.entry(group.ticks).or_default() += group.trials);
    Histogram::from_counts(counts.into_iter())
}

/// Gives the sample of only those trials that meet every condition.
pub(super) fn matching(endings: &[Ending], filters: &[TrialFilter]) -> Result<Counts, Error> {
    let aggregate = || {
        let mut table = JointTable::new(endings)?;
        let meets =
            |it: &Ending| filters.iter().all(|filter| filter.holds(&it.outcome, &it.totals));
        let kept: BooleanChunked = endings.iter().map(meets).collect();
        table.frame = table.frame.filter(&kept)?;
        let (mut histograms, mut with_successes) = (Histograms::default(), [0.0; SLOTS]);
        for (slot, product) in with_successes.iter_mut().enumerate() {
            let groups = table.groups(slot)?;
            histograms.totals[slot] = [false, true].map(|won| {
                histogram(groups.iter().filter(|group| group.verdict.is_success() == won))
            });
            *product = groups
                .iter()
                .map(|group| group.ticks as f64 * f64::from(group.successes) * group.trials as f64)
                .sum();
        }
        for group in table.groups(Metric::SUCCESSES.slot())? {
            *histograms.outcomes.entry(group.verdict.clone()).or_default() += group.trials as f64;
        }
        let endings = endings.iter().zip(kept.iter()).filter(|(_, is_kept)| *is_kept == Some(true));
        let trials = table.frame.column(TRIALS)?.i64()?.sum().unwrap_or(0) as u64;
        let endings = Some(endings.map(|(ending, _)| ending.clone()).collect());
        Ok(Counts { trials, histograms, with_successes, steps: 0, endings })
    };
    aggregate().map_err(|error: PolarsError| Error::new(error))
}

/// Gives each metric's mean among the trials of each outcome that was seen.
pub(super) fn by_outcome(endings: &[Ending], sheet: &Sheet) -> Result<Vec<MeanByOutcome>, Error> {
    let table = JointTable::new(endings).map_err(Error::new)?;
    let mut means = Vec::new();
    for metric in sheet.metrics.iter().filter(|_| !endings.is_empty()) {
        let groups = table.groups(metric.slot()).map_err(Error::new)?;
        for &verdict in &table.verdicts {
            let totals = [histogram(groups.iter().filter(|group| group.verdict == verdict))];
            let totals = Distribution::of(metric, &totals, true);
            let (sampled, trials) = (Some(totals.mean()), Some(totals.weight as u64));
            let mean = Estimate {
                sampled,
                trials,
                interval: intervals::mean(&totals),
                ..Estimate::default()
            };
            means.push(MeanByOutcome { outcome: verdict.clone(), metric: metric.clone(), mean });
        }
    }
    means.sort_by_key(|of| sheet.outcomes.iter().position(|listed| *listed == of.outcome));
    Ok(means)
}
