//! Describes the answer of `run`. A list is told as a roster, one or two scenarios in full, and more as an overview.

use super::notes::{credits, other_readings};
use super::overview::Overview;
use super::population::{self, PopulationPage};
use super::{headline, scenario};
use crate::analysis::Results;
use crate::analysis::book_table::BookTable;
use crate::analysis::coverage::Coverage;
use crate::analysis::roster::Roster;
use crate::analysis::run::PlayedScenario;
use crate::error::Error;
use crate::keys::spelling::slug;
use crate::report::answer::{Findings, PageLayout, Report, joined, lazy, listed};
use crate::report::charts::Chart;
use crate::report::data::{DataTable, Rows};
use crate::report::document::{Block, Link};
use crate::report::formats::json::{self, Json};
use crate::report::{Invocation, csv_files};
use crate::words::capitalised;
use rayon::prelude::*;
use serde_json::json;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

pub(crate) struct RunFindings {
    pub(crate) played: Vec<PlayedScenario>,
    pub(crate) coverage: Option<Coverage>,
    pub(crate) chosen: BookTable,
    pub(crate) shows_all: bool,
    /// The author has these words for some casters, by their names.
    pub(crate) caster_labels: BTreeMap<String, String>,
}

/// The terminal shows so many scenarios in full, and more as one table.
const FEW: usize = 2;

type Tabulate = fn(&[&Results]) -> DataTable;

const TABLES: [(&str, Tabulate); 4] = [
    ("summary", csv_files::summary),
    ("outcomes", csv_files::outcomes),
    ("distributions", csv_files::distributions),
    ("by_outcome", csv_files::by_outcome),
];

fn steps(all: &[PlayedScenario]) -> DataTable {
    csv_files::steps(
        all.iter().map(|played| (played.results.name.as_str(), played.steps.as_slice())),
    )
}

impl RunFindings {
    pub(crate) fn results(&self) -> Vec<&Results> {
        self.played.iter().map(|played| &played.results).collect()
    }

    fn each(&self) -> Vec<Option<&PlayedScenario>> {
        self.played.iter().map(Some).collect()
    }

    fn coverage_blocks(&self) -> Vec<Block> {
        self.coverage.iter().flat_map(Coverage::blocks).collect()
    }

    /// Gives each scenario a distinct name for its files, with only letters, digits and hyphens.
    fn stems(&self) -> Vec<String> {
        let (mut taken, mut repeats) =
            (HashSet::from(["TOP".to_string()]), BTreeMap::<String, u32>::new());
        let stem = |played: &PlayedScenario| {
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

    fn json(&self) -> Json<'_> {
        let scenario = |place: usize| {
            let played @ PlayedScenario { scenario, results, alternative, sweep, .. } =
                &self.played[place];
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
                "population": PopulationPage::of(played).map(|it| it.json()),
                "alternative": alternative.as_ref().map(|(other, success)| json!({ "key": other.key, "value": other.value, "success": json::figure(success.value()) })),
            });
            let mut parts =
                Vec::from(TABLES.map(|(name, table)| (name, Json::Rows(table(&[results]).into()))));
            parts.extend([
                ("steps", Json::Rows(steps(std::slice::from_ref(played)).into())),
                ("sweep", sweep.as_ref().map_or(Json::Plain(json!(null)), |it| it.report().json())),
            ]);
            Json::Object(fields, parts)
        };
        let scenarios = Json::List((0..self.played.len()).into_par_iter().map(scenario).collect());
        let coverage = self.coverage.as_ref().map(|Coverage { unreached, statements, trials }| {
            let fields =
                json!({ "statements": statements, "trials": trials, "unreached": unreached });
            ("coverage", Json::Plain(fields))
        });
        Json::Object(
            json!({ "version": env!("CARGO_PKG_VERSION") }),
            [("scenarios", scenarios)].into_iter().chain(coverage).collect(),
        )
    }

    fn csv_files(&self) -> Vec<(String, Rows<'_>)> {
        let (mut files, results) = (Vec::new(), self.results());
        if cfg!(not(target_family = "wasm")) {
            files.push(("table.csv".into(), csv_files::one_row_each(&self.played).into()));
        }
        if !self.chosen.columns.is_empty() {
            let (roster, each) = (Roster::of(&self.played), self.each());
            let table = roster.chosen_table(&self.chosen, &roster.lines(&self.chosen, &each), true);
            files.push(("book.csv".into(), table.data().into()));
        }
        files.extend(TABLES.map(|(name, table)| (format!("{name}.csv"), table(&results).into())));
        files.extend(self.played.iter().zip(self.stems()).filter_map(|(played, stem)| {
            Some((format!("sweeps/{stem}--sweep.csv"), played.sweep.as_ref()?.report().rows.get()))
        }));
        if self.played.iter().any(|played| !played.steps.is_empty()) {
            files.push(("steps.csv".into(), steps(&self.played).into()));
        }
        let populations = Vec::from_iter(self.played.iter().filter_map(PopulationPage::of));
        if !populations.is_empty() {
            files.push(("members.csv".into(), population::members(&populations).into()));
        }
        files
    }

    /// Gives the overview, if there are several scenarios, and then a section for each.
    fn page(&self, invocation: &Invocation) -> Result<Vec<Block>, Error> {
        let (stems, overview) = (self.stems(), Overview(&self.played));
        let files = TABLES
            .map(|(name, _)| Link { text: format!("{name}.csv"), file: format!("{name}.csv") });
        let mut blocks = vec![Block::Links(files.into())];
        if self.played.len() > 1 {
            let (first, later) = overview.charts();
            blocks.splice(0..0, [Block::Lead(overview.sentence()), Block::Charts(first)]);
            blocks.extend(overview.tables(Some(&stems)));
            if !later.is_empty() {
                blocks
                    .push(Block::Fold("Every scenario, ranked".into(), vec![Block::Charts(later)]));
            }
        }
        let section = |(played, stem): (&PlayedScenario, &String)| {
            scenario::on_the_page(played, stem, self.played.len() > FEW, invocation)
        };
        let sections = self.played.par_iter().zip(&stems).map(section).collect::<Result<_, _>>()?;
        let scenarios = Vec::from_iter(self.played.iter().map(|played| &played.scenario));
        Ok(joined([blocks, sections, self.coverage_blocks(), vec![credits(&scenarios)]]))
    }

    /// Gives the charts of the page that follow those which it opens with.
    fn more_charts(&self) -> Vec<Chart> {
        let is_alone = self.played.len() == 1;
        let mut charts = if is_alone { Vec::new() } else { Overview(&self.played).charts().1 };
        for (played, stem) in self.played.iter().zip(self.stems()) {
            charts.extend(if is_alone { Vec::new() } else { scenario::charts(played, &stem) });
            charts.extend(played.sweep.iter().map(|sweep| sweep.chart(format!("{stem}--sweep"))));
        }
        charts
    }

    fn as_a_roster(&self) -> Report<'_> {
        let roster = || {
            let mut roster = Roster::of(&self.played);
            for caster in &mut roster.casters {
                *caster = self.caster_labels.get(*caster).map_or(caster, |label| label);
            }
            roster
        };
        let path = |played: &'_ PlayedScenario| played.scenario.draft.path().to_string();
        let is_one_file = self.played.iter().all(|played| path(played) == path(&self.played[0]));
        let list = Path::new(self.played[0].scenario.draft.path()).file_stem().unwrap_or_default();
        let tables = move |is_roomy| roster().tables(&self.chosen, &self.each(), is_roomy);
        Report {
            title: if is_one_file {
                capitalised(&list.to_string_lossy())
            } else {
                "A book of rituals".into()
            },
            sentence: lazy(move || {
                let ranking = roster().ranking(&self.chosen).map(|ranking| ranking + ". ");
                ranking.unwrap_or_default() + &roster().sentence()
            }),
            points: lazy(move || listed(roster().outliers())),
            tables: lazy(move || tables(false)),
            wide_tables: Some(lazy(move || tables(true))),
            notes: lazy(move || joined([roster().notes(), self.coverage_blocks()])),
            charts: lazy(move || {
                Vec::from_iter(roster().chosen_chart(&self.chosen).or_else(|| roster().chart()))
            }),
            layout: PageLayout::TablesBeforeCharts,
            ..Report::default()
        }
    }

    fn as_scenarios(&self) -> Report<'_> {
        let mut report = Report {
            title: "Ritual balance report".into(),
            sentence: lazy(|| Overview(&self.played).sentence()),
            notes: lazy(|| self.coverage_blocks()),
            charts: lazy(|| Overview(&self.played).charts().0),
            more_charts: lazy(|| self.more_charts()),
            layout: PageLayout::Custom(Box::new(|invocation| self.page(invocation))),
            ..Report::default()
        };
        if let [only] = self.played.as_slice() {
            report.sentence = lazy(|| headline::of_results(&only.results));
            report.charts = lazy(|| scenario::charts(only, &self.stems()[0]));
        }
        if self.played.len() <= FEW {
            report.sections = lazy(|| {
                self.played.iter().map(|it| scenario::section(it, self.shows_all)).collect()
            });
        } else {
            report.tables = lazy(|| {
                let named = self
                    .played
                    .iter()
                    .filter_map(|it| Some((it.results.name.clone(), it.alternative.as_ref()?)));
                joined([Overview(&self.played).tables(None), other_readings(named)])
            });
        }
        report
    }
}

impl Findings for RunFindings {
    fn report(&self) -> Report<'_> {
        Report {
            scenarios: self.played.iter().map(|played| &played.scenario).collect(),
            rows: lazy(|| csv_files::summary(&self.results()).into()),
            csv_files: Some(lazy(|| self.csv_files())),
            nested_json: Some(lazy(|| self.json())),
            ..if Roster::suits(&self.played) || self.chosen.is_chosen() {
                self.as_a_roster()
            } else {
                self.as_scenarios()
            }
        }
    }
}
