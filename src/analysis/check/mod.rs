//! Works out `check`: compares today's figures with the baseline and with each scenario's expectations.

mod intent;
mod keys;
mod moves;
mod patch;
mod scope;

pub(crate) use keys::ChangedKey;
pub(crate) use scope::Scope;

use super::baseline::{Baseline, Record, RecordedFigures, figures_of, keys_of};
use super::intervals::SureBounds;
use super::patch_notes::PatchNotes;
use super::{Analyst, Estimate, Results};
use crate::error::Error;
use crate::scenario::{Demand, Scenario};
use crate::words::natural_order;
use intent::Judgement;
use moves::Test;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

const FALSE_ALARMS: f64 = 1e-6;

pub(crate) struct Snapshot<'a> {
    baseline: Baseline,
    /// Each scenario is here under its name in `baseline`, with its results and its expectations.
    played: BTreeMap<String, (&'a Scenario, Results, Vec<Demand>)>,
}

pub(crate) struct Verdicts {
    pub(crate) findings: Vec<Finding>,
    pub(crate) patch_notes: PatchNotes,
    /// These are the accepted scenarios that were not asked about.
    pub(crate) left_alone: BTreeSet<String>,
    /// The new baseline has those scenarios, and today's figures.
    pub(crate) merged: Baseline,
}

pub(crate) struct Finding {
    pub(crate) name: String,
    pub(crate) renamed_from: Option<String>,
    pub(crate) changed_keys: Vec<ChangedKey>,
    /// The scenario itself comes first, and then each cell of its saved sweep.
    pub(crate) cells: Vec<CellFinding>,
    pub(crate) broken: Vec<(Demand, Estimate)>,
    /// These are expectations that no sample could ever break.
    pub(crate) unjudged: Vec<Demand>,
    /// This says whether it has figures until success, and the baseline none to compare them with.
    pub(crate) predates_until_success: bool,
}

pub(crate) struct CellFinding {
    /// The scenario itself has no settings.
    pub(crate) settings: String,
    pub(crate) standing: CheckStatus,
    pub(crate) moves: Vec<MovedFigure>,
    /// This is the smallest change in success that the samples could have shown.
    pub(crate) blind_below: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckStatus {
    Unchanged,
    Changed,
    New,
    Missing,
}

impl CheckStatus {
    pub(crate) fn name(self) -> &'static str {
        ["unchanged", "changed", "new", "missing"][self as usize]
    }
}

pub(crate) struct MovedFigure {
    pub(crate) name: String,
    pub(crate) is_chance: bool,
    /// A figure is `None` where it does not exist, as in a cell that the rules forbid, and infinite for "never".
    pub(crate) old: Option<f64>,
    pub(crate) new: Option<f64>,
}

impl Finding {
    /// A scenario has changed if any of its cells has.
    pub(crate) fn standing(&self) -> CheckStatus {
        match self.cells.first().map_or(CheckStatus::Unchanged, |itself| itself.standing) {
            CheckStatus::Unchanged if self.moved_cells().next().is_some() => CheckStatus::Changed,
            standing => standing,
        }
    }

    pub(crate) fn moved_cells(&self) -> impl Iterator<Item = &CellFinding> {
        self.cells
            .iter()
            .filter(|cell| !cell.settings.is_empty() && cell.standing != CheckStatus::Unchanged)
    }
}

impl Analyst<'_> {
    pub(crate) fn snapshot<'s>(
        &self,
        scenarios: &'s [Scenario],
        scope: &Scope,
    ) -> Result<Snapshot<'s>, Error> {
        let analyst = self.deciding().with_bounds();
        let grids = scenarios.iter().filter_map(|scenario| scenario.draft.sweep());
        analyst
            .progress
            .expect(scenarios.len() + grids.map(|sweep| sweep.grid.len()).sum::<usize>());
        let take = |scenario: &'s Scenario| {
            let results = analyst.analyze(scenario)?;
            let mut cells = BTreeMap::from([(String::new(), figures_of(&results))]);
            if let Some(grid) = scenario.draft.sweep().map(|sweep| &sweep.grid) {
                let found = analyst.expected_cells(
                    &scenario.draft,
                    grid.len(),
                    |cell| grid.settings(cell),
                    |_, results| figures_of(results),
                )?;
                cells.extend(
                    found
                        .into_iter()
                        .enumerate()
                        .map(|(cell, figures)| (grid.label(cell), figures.unwrap_or_default())),
                );
            }
            let (file, caster) = scope.sources_of(scenario);
            let record = Record { file: Some(file), caster, keys: keys_of(&scenario.draft), cells };
            let name = scope.name_of(scenario);
            Ok((
                (name.clone(), record),
                (name, (scenario, results, scenario.draft.demands(scenario))),
            ))
        };
        let (records, played) =
            Error::gather(Vec::from_par_iter(scenarios.par_iter().map(take)))?.into_iter().unzip();
        Ok(Snapshot { baseline: Baseline(records), played })
    }
}

impl Snapshot<'_> {
    pub(crate) fn against(self, scope: &Scope, tolerance: f64) -> Verdicts {
        let accepted = scope.accepted;
        // Each sampled figure and each expectation has up to two intervals: of the mean and of the sd.
        let sampled = accepted.sampled_figures() + self.baseline.sampled_figures();
        let intents = self.played.values().map(|(.., demands)| demands.len());
        let intervals = 2 * (sampled + intents.sum::<usize>());
        let test =
            Test { sure: SureBounds { risk: FALSE_ALARMS / intervals.max(1) as f64 }, tolerance };

        let absent = scope.absent(&self.baseline);
        let finding = |name: &String| {
            let renamed_from = absent.renamed.get(name).cloned();
            let (old, new) =
                (accepted.0.get(renamed_from.as_ref().unwrap_or(name)), self.baseline.0.get(name));
            let changed_keys = old
                .zip(new)
                .map(|(old, new)| keys::changed(old, new, self.played[name].0))
                .unwrap_or_default();
            let mut finding = Finding {
                name: name.clone(),
                renamed_from,
                cells: cells(&test, old, new, !changed_keys.is_empty()),
                changed_keys,
                predates_until_success: old.zip(new).is_some_and(|(old, new)| {
                    let has_them = |record: &Record| {
                        record.cells.values().any(moves::has_figures_until_success)
                    };
                    has_them(new) && !has_them(old)
                }),
                broken: Vec::new(),
                unjudged: Vec::new(),
            };
            let Some((_, results, demands)) = self.played.get(name) else { return finding };
            for demand in demands {
                match intent::judge(test.sure, results, demand) {
                    Judgement::Stands => {}
                    Judgement::Broken => {
                        finding.broken.push((demand.clone(), results.measure(&demand.measure)))
                    }
                    Judgement::BeyondSampling => finding.unjudged.push(demand.clone()),
                }
            }
            finding
        };
        let mut findings =
            Vec::from_iter(self.baseline.0.keys().chain(&absent.missing).map(finding));
        findings.sort_by_cached_key(|finding| natural_order(&finding.name));

        // With no baseline yet, only a broken expectation is news.
        let told = findings.iter().filter(|it| !accepted.is_empty() || !it.broken.is_empty());
        let lines =
            told.map(|it| patch::line(it, self.played.get(&it.name).map(|played| played.0)));
        let patch_notes = PatchNotes::new(lines.collect(), Vec::new());

        let mut merged = self.baseline;
        merged
            .0
            .extend(absent.left_alone.iter().map(|name| (name.clone(), accepted.0[name].clone())));
        Verdicts { findings, patch_notes, left_alone: absent.left_alone, merged }
    }
}

fn cells(
    test: &Test,
    old: Option<&Record>,
    new: Option<&Record>,
    is_edited: bool,
) -> Vec<CellFinding> {
    let cell = |settings: &String| {
        let [old, new]: [Option<&RecordedFigures>; 2] =
            [old, new].map(|record| record?.cells.get(settings));
        let moves =
            old.zip(new).map(|(old, new)| test.moves(old, new, is_edited)).unwrap_or_default();
        let standing = match (old, new) {
            (None, _) => CheckStatus::New,
            (_, None) => CheckStatus::Missing,
            _ if moves.is_empty() => CheckStatus::Unchanged,
            _ => CheckStatus::Changed,
        };
        let blind_below = old.zip(new).and_then(|(old, new)| test.blind_below(old, new));
        CellFinding { settings: settings.clone(), standing, moves, blind_below }
    };
    let all =
        BTreeSet::from_iter(old.into_iter().chain(new).flat_map(|record| record.cells.keys()));
    let mut cells = Vec::from_iter(all.into_iter().map(cell));
    cells.sort_by_cached_key(|cell| natural_order(&cell.settings));
    cells
}
