//! `run`: all the scenarios side by side, and then each in full.

use super::overview::Overview;
use super::{credits, headline, other_readings, question_page, scenario};
use crate::analysis::coverage::Coverage;
use crate::analysis::frame::{Frame, Rows};
use crate::analysis::roster::Roster;
use crate::analysis::run::Played;
use crate::analysis::{Results, tables};
use crate::error::Error;
use crate::keys::spelling::slug;
use crate::report::charts::Chart;
use crate::report::document::{Block, Link, Page};
use crate::report::formats::json::{self, Json};
use crate::report::{Invocation, Report};
use rayon::prelude::*;
use serde_json::json;
use std::collections::{BTreeMap, HashSet};

pub(crate) struct Run {
    pub(crate) played: Vec<Played>,
    pub(crate) coverage: Option<Coverage>,
}

/// The terminal shows so many scenarios in full, and more as one table.
const FEW: usize = 2;

type Tabulate = fn(&[&Results]) -> Frame;

const TABLES: [(&str, Tabulate); 4] = [
    ("summary", tables::summary),
    ("outcomes", tables::outcomes),
    ("distributions", tables::distributions),
    ("by_outcome", tables::by_outcome),
];

fn steps(all: &[Played]) -> Frame {
    crate::analysis::steps::frame(
        all.iter().map(|played| (played.results.name.as_str(), played.steps.as_slice())),
    )
}

impl Run {
    pub(crate) fn results(&self) -> Vec<&Results> {
        self.played.iter().map(|played| &played.results).collect()
    }

    fn figures(&self) -> Vec<Block> {
        if let Some(roster) = Roster::of(&self.played) {
            return roster.blocks(false);
        } else if self.played.len() <= FEW {
            return self.played.iter().flat_map(scenario::brief).collect();
        }
        let mut blocks = vec![Block::Lead(self.sentence())];
        blocks.extend(Overview(&self.played).tables(None));
        let named = self
            .played
            .iter()
            .filter_map(|played| Some((played.results.name.clone(), played.alternative.as_ref()?)));
        blocks.extend(other_readings(named));
        blocks
    }

    /// A name for each scenario's files: letters and digits only, so never a path, and each its own.
    fn stems(&self) -> Vec<String> {
        let (mut taken, mut repeats) =
            (HashSet::from(["TOP".to_string()]), BTreeMap::<String, u32>::new());
        let stem = |played: &Played| {
            let name: String = slug(&played.results.name).chars().take(40).collect();
            let name = Some(name.trim_end_matches('-'))
                .filter(|name| !name.is_empty())
                .unwrap_or("scenario");
            let mut stem = name.to_string();
            while !taken.insert(stem.to_uppercase()) {
                stem = format!(
                    "{name}-{}",
                    repeats.entry(name.to_string()).and_modify(|repeat| *repeat += 1).or_insert(2)
                );
            }
            stem
        };
        self.played.iter().map(stem).collect()
    }
}

impl Report for Run {
    fn scenarios(&self) -> Vec<&crate::Scenario> {
        self.played.iter().map(|played| &played.scenario).collect()
    }

    fn sentence(&self) -> String {
        match self.played.as_slice() {
            all if let Some(roster) = Roster::of(all) => roster.sentence(),
            [only] => headline::of_results(&only.results),
            all => Overview(all).sentence(),
        }
    }

    fn brief(&self) -> Vec<Block> {
        self.figures().into_iter().chain(self.coverage.iter().flat_map(Coverage::blocks)).collect()
    }

    fn glance(&self, _: &Invocation) -> Result<(Vec<Chart>, Vec<Block>), Error> {
        Ok(match (Roster::of(&self.played), self.played.as_slice()) {
            (Some(roster), _) => (roster.chart().into_iter().collect(), roster.blocks(true)),
            (None, [only]) => (scenario::charts(only, &self.stems()[0]), self.brief()),
            (None, all) => (Overview(all).charts().0, self.brief()),
        })
    }

    fn rows(&self) -> Rows<'_> {
        tables::summary(&self.results()).into()
    }

    fn json(&self) -> Json<'_> {
        let scenario = |place: usize| {
            let played @ Played { scenario, results, alternative, sweep, .. } = &self.played[place];
            let fields = json!({
                "name": results.name,
                "system": results.sheet.system,
                "description": scenario.description,
                "seed": results.seed,
                // JavaScript rounds numbers past 2^53.
                "seed_text": results.seed.to_string(),
                "trials": results.trials(),
                "sentence": headline::of_results(results),
                "facts": Vec::from_iter(results.sheet.facts().iter().map(|fact| json!({ "name": fact.name(), "value": fact.value() }))),
                "notes": Vec::from_iter(results.sheet.all_notes()),
                "alternative": alternative.as_ref().map(|(other, success)| json!({ "key": other.key, "value": other.value, "success": json::figure(success.value()) })),
            });
            let parts = vec![
                ("summary", Json::Rows(tables::summary(&[results]).into())),
                ("outcomes", Json::Rows(tables::outcomes(&[results]).into())),
                ("distributions", Json::Rows(tables::distributions(&[results]).into())),
                ("by_outcome", Json::Rows(tables::by_outcome(&[results]).into())),
                ("steps", Json::Rows(steps(std::slice::from_ref(played)).into())),
                ("sweep", sweep.as_ref().map_or(Json::Plain(json!(null)), Report::json)),
            ];
            Json::Object(fields, parts)
        };
        let scenarios = Json::List((0..self.played.len()).into_par_iter().map(scenario).collect());
        let coverage = self.coverage.as_ref().map(|Coverage { unreached, statements, trials }| {
            (
                "coverage",
                Json::Plain(
                    json!({ "statements": statements, "trials": trials, "unreached": unreached }),
                ),
            )
        });
        Json::Object(
            json!({ "version": env!("CARGO_PKG_VERSION") }),
            [("scenarios", scenarios)].into_iter().chain(coverage).collect(),
        )
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        if let Some(roster) = Roster::of(&self.played) {
            let mut blocks = roster.blocks(true);
            blocks.insert(4, Block::Charts(roster.chart().into_iter().collect()));
            blocks.extend(self.coverage.iter().flat_map(Coverage::blocks));
            let list = std::path::Path::new(self.played[0].scenario.draft.path())
                .file_stem()
                .unwrap_or_default();
            return question_page(
                crate::words::capitalised(&list.to_string_lossy()),
                blocks,
                Vec::new(),
                self,
                invocation,
            );
        }
        let stems = self.stems();
        let mut blocks = Vec::new();
        let files = TABLES
            .map(|(name, _)| Link { text: format!("{name}.csv"), file: format!("{name}.csv") });
        if self.played.len() > 1 {
            let overview = Overview(&self.played);
            let (first, later) = overview.charts();
            blocks.extend([
                Block::Lead(self.sentence()),
                Block::Charts(first),
                Block::Links(files.into()),
            ]);
            blocks.extend(overview.tables(Some(&stems)));
            blocks.extend(
                (!later.is_empty()).then(|| {
                    Block::Fold("Every scenario, ranked".into(), vec![Block::Charts(later)])
                }),
            );
        } else {
            blocks.push(Block::Links(files.into()));
        }
        let section = |(played, stem): (&Played, &String)| {
            scenario::section(played, stem, self.played.len() > FEW, invocation)
        };
        blocks.extend(
            self.played.par_iter().zip(&stems).map(section).collect::<Result<Vec<_>, _>>()?,
        );
        blocks.extend(self.coverage.iter().flat_map(Coverage::blocks));
        blocks.push(credits(self.played.iter().map(|played| &played.scenario)));
        Ok(Page { title: "Ritual balance report".into(), blocks })
    }

    fn tables(&self, _: &str) -> Result<Vec<(String, Rows<'_>)>, Error> {
        #[cfg(not(target_family = "wasm"))]
        let table =
            Some(("table.csv".to_string(), crate::analysis::table::frame(&self.played)?.into()));
        #[cfg(target_family = "wasm")]
        let table = None;
        let results = self.results();
        let sweeps = self.played.iter().zip(self.stems()).filter_map(|(played, stem)| {
            Some((format!("sweeps/{stem}--sweep.csv"), played.sweep.as_ref()?.rows()))
        });
        Ok(table
            .into_iter()
            .chain(TABLES.map(|(name, frame)| (format!("{name}.csv"), frame(&results).into())))
            .chain(sweeps)
            .chain(
                self.played
                    .iter()
                    .any(|played| !played.steps.is_empty())
                    .then(|| ("steps.csv".into(), steps(&self.played).into())),
            )
            .collect())
    }
}
