//! Did an edit move the balance? Today's figures, held against the baseline and the intents.

mod test;

use super::baseline::{Baseline, Record, Subject};
use super::intervals::SureBounds;
use super::{Analyst, Estimate, Results};
use crate::Error;
use crate::scenario::{Demand, Scenario};
use rayon::prelude::*;
use std::collections::BTreeSet;
use test::Test;

const FALSE_ALARMS: f64 = 1e-6;

/// Today's figures.
pub(crate) struct Snapshot {
    pub(crate) baseline: Baseline,
    intents: Vec<(Subject, Results, Vec<Demand>)>,
}

/// What was found of one scenario or cell.
pub(crate) struct Finding {
    pub(crate) subject: Subject,
    pub(crate) standing: Standing,
    pub(crate) moves: Vec<Moved>,
    /// Each key with its old and new value, where it was set.
    pub(crate) changed_keys: Vec<(String, Option<String>, Option<String>)>,
    pub(crate) broken: Vec<(Demand, Estimate)>,
    /// The smallest change in success that the samples could have shown.
    pub(crate) blind_below: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Unchanged,
    Changed,
    New,
    Missing,
}

impl Standing {
    pub(crate) fn name(self) -> &'static str {
        ["unchanged", "changed", "new", "missing"][self as usize]
    }
}

pub(crate) struct Moved {
    pub(crate) name: String,
    pub(crate) is_chance: bool,
    /// `None` where the figure does not exist, as in a cell that the rules forbid.
    pub(crate) old: Option<f64>,
    pub(crate) new: Option<f64>,
}

impl Finding {
    pub(crate) fn passes(&self) -> bool {
        self.standing == Standing::Unchanged && self.broken.is_empty()
    }
}

impl Analyst<'_> {
    pub(crate) fn snapshot(&self, scenarios: &[Scenario]) -> Result<Snapshot, Error> {
        let analyst = self.deciding();
        analyst.progress.expect(scenarios.len());
        let take =
            |scenario: &Scenario| {
                let subject = |cell| Subject { scenario: scenario.name.clone(), cell };
                let results = analyst.analyze(scenario)?;
                let mut records =
                    vec![(subject(String::new()), Record::of(&results).with_keys(scenario))];
                if let Some(grid) = scenario.draft.sweep().map(|sweep| &sweep.grid) {
                    let cells = analyst.cells(
                        &scenario.draft,
                        grid.len(),
                        |cell| grid.settings(cell),
                        |_, results| Record::of(results),
                    )?;
                    records.extend(cells.into_iter().enumerate().map(|(cell, record)| {
                        (subject(grid.label(cell)), record.unwrap_or_default())
                    }));
                }
                Ok((records, (subject(String::new()), results, scenario.draft.demands(scenario))))
            };
        let (records, intents): (Vec<_>, _) =
            Error::gather(scenarios.par_iter().map(take).collect::<Vec<_>>())?.into_iter().unzip();
        Ok(Snapshot { baseline: Baseline(records.into_iter().flatten().collect()), intents })
    }
}

impl Snapshot {
    pub(crate) fn against(&self, accepted: &Baseline, tolerance: f64) -> Vec<Finding> {
        let (old, new) = (&accepted.0, &self.baseline.0);
        // Up to two intervals, of the mean and the sd, for each sampled figure and each intent.
        let sampled = accepted.sampled_figures() + self.baseline.sampled_figures();
        let intervals =
            2 * (sampled + self.intents.iter().map(|intent| intent.2.len()).sum::<usize>());
        let test =
            Test { sure: SureBounds { risk: FALSE_ALARMS / intervals.max(1) as f64 }, tolerance };

        let subjects: BTreeSet<&Subject> = old.keys().chain(new.keys()).collect();
        let mut findings: Vec<Finding> = subjects
            .into_iter()
            .map(|subject| test.finding(subject, old.get(subject), new.get(subject)))
            .collect();
        for (subject, results, demands) in &self.intents {
            let is_broken = |demand: &&Demand| {
                // A figure for each success is without end where nothing succeeds.
                let (low, high) = test
                    .bounds(results, demand.measure, old.get(subject))
                    .unwrap_or((f64::INFINITY, f64::INFINITY));
                !demand.allows(low, high)
            };
            if let Ok(at) = findings.binary_search_by(|finding| finding.subject.cmp(subject)) {
                findings[at].broken = demands
                    .iter()
                    .filter(is_broken)
                    .map(|demand| (*demand, results.measure(demand.measure)))
                    .collect();
            }
        }
        findings
    }
}
