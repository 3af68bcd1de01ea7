//! `run`: all the scenarios side by side, and then each in full.

use super::headline::sentence;
use super::{MOST_ROWS, credits, exchange_rates, other_readings, scenario};
use crate::analysis::frame::{Columns, Frame};
use crate::analysis::run::Played;
use crate::analysis::tables;
use crate::analysis::{Estimate, Results};
use crate::engine::{Metric, Unit};
use crate::keys::spelling::slug;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, MARGIN_NOTE, NO_SUCH_RULE};
use crate::report::formats::json::{self, Json};
use crate::report::{Answer, Invocation, Report};
use crate::scenario::Measure;
use crate::words::{abridged, capitalised, count};
use rayon::prelude::*;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet, HashSet};

pub(crate) struct Run(pub(crate) Vec<Played>);

/// The terminal shows so many scenarios in full, and more as one table.
const FEW: usize = 2;

impl Run {
    fn results(&self) -> Vec<&Results> {
        self.0.iter().map(|played| &played.results).collect()
    }

    /// A name for each scenario's files: letters and digits only, so never a path, and each its own.
    fn stems(&self) -> Vec<String> {
        let (mut taken, mut repeats) = (HashSet::new(), BTreeMap::<String, u32>::new());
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
        self.0.iter().map(stem).collect()
    }

    fn lead(&self) -> String {
        let successes = self
            .0
            .iter()
            .map(|played| (&played.results.name, played.results.measure(Measure::Success)));
        let said = |(name, success): (&String, Estimate)| {
            format!("{} ({})", figures::in_a_range(&success, Unit::Chance), abridged(name, 60))
        };
        let scenarios = count(self.0.len() as f64, "scenarios");
        match Estimate::extremes(successes) {
            Some([least, most]) if least.0 != most.0 => {
                format!("Across {scenarios}, success runs from {} to {}.", said(least), said(most))
            }
            _ => format!("All {scenarios} have the same chance of success."),
        }
    }

    /// The terminal has no room for margins, units or "no such rule", and explains them below.
    fn overview(&self, played: &[&Played], anchors: Vec<String>) -> Block {
        let is_roomy = !anchors.is_empty();
        let said = if is_roomy { figures::figure } else { figures::briefly };
        let row = |played: &&Played| {
            let (results, sheet) = (&played.results, &played.results.sheet);
            let success = results.measure(Measure::Success);
            let mean = |metric| match sheet.metric(metric) {
                Some(metric) => said(&results.measure(Measure::mean(metric)), Unit::Of("")),
                None => if is_roomy { NO_SUCH_RULE } else { "-" }.to_string(),
            };
            let per_success =
                |metric: Metric| said(&results.measure(Measure::PerSuccess(metric)), metric.unit());
            vec![
                results.name.clone(),
                (if is_roomy { figures::sampled } else { figures::sampled_briefly })(
                    &success,
                    Unit::Chance,
                ),
                figures::exact(&success, Unit::Chance),
                mean(Metric::FATIGUE),
                mean(Metric::BACKLASH),
                per_success(sheet.price()),
                per_success(Metric::MINUTES),
            ]
        };
        let sampled = played.iter().any(|played| played.results.trials().is_some());
        let [first, second] = if sampled { ["Success", "Exact"] } else { ["", "Success"] };
        let [fatigue, backlash] = [Metric::FATIGUE, Metric::BACKLASH].map(|metric| {
            let unit = played[0].results.sheet.metric(metric).filter(|_| is_roomy);
            capitalised(metric.name())
                + &unit.map(|own| format!(", {}", own.unit().name())).unwrap_or_default()
        });
        let mut table = TextTable::new(
            &[played[0].scenario.rule_set().title],
            &[first, second, &fatigue, &backlash, "Cost a success", "Time a success"],
        );
        table.anchors = anchors;
        table.block(played.iter().take(MOST_ROWS).map(row))
    }

    /// A table for each system, since their units differ.
    fn overviews(&self, stems: Option<&[String]>) -> Vec<Block> {
        let mut blocks = Vec::new();
        for rule_set in crate::systems::RULE_SETS {
            let own = self
                .0
                .iter()
                .enumerate()
                .filter(|(_, played)| played.results.sheet.system == rule_set.name);
            let (numbers, played): (Vec<usize>, Vec<&Played>) = own.unzip();
            let Some(first) = played.first() else { continue };
            let anchors = stems.map_or(Vec::new(), |stems| {
                numbers.iter().map(|&number| stems[number].clone()).collect()
            });
            let units = [Metric::FATIGUE, Metric::BACKLASH].map(|metric| {
                match first.results.sheet.metric(metric) {
                    Some(metric) => format!("{} in {}", metric.name(), metric.unit().name()),
                    None => format!("{}: {NO_SUCH_RULE}", metric.name()),
                }
            });
            blocks.push(self.overview(&played, anchors));
            blocks.extend(stems.is_none().then(|| Block::Note(format!("({})", units.join("; ")))));
            blocks.extend((played.len() > MOST_ROWS).then(|| {
                Block::Note(format!("The first {MOST_ROWS} are shown; summary.csv has them all."))
            }));
        }
        blocks.push(Block::Note(self.reading_note(stems.is_some())));
        let notes: BTreeSet<&String> =
            self.0.iter().flat_map(|played| played.results.sheet.all_notes()).collect();
        blocks.extend(notes.into_iter().cloned().map(Block::Note));
        blocks
    }

    fn reading_note(&self, shows_margins: bool) -> String {
        let mut note = "Fatigue and backlash are means for one trial; cost and time are for each success, failed tries included.".to_string();
        let samples = self
            .0
            .iter()
            .map(|played| Estimate { exact: None, ..played.results.measure(Measure::Success) });
        let trials: BTreeSet<u64> = samples.clone().filter_map(|sample| sample.trials).collect();
        if let Some(fewest) = trials.first() {
            let margin = figures::gap(
                crate::words::significant(
                    samples.map(|sample| sample.margin()).fold(0.0, f64::max),
                    1,
                ),
                Unit::Chance,
            );
            let within = if shows_margins {
                format!(". {MARGIN_NOTE}")
            } else {
                format!(", and is within ± {margin} (95% confidence).")
            };
            note += &format!(
                " Success is sampled from {}{}{within}",
                if trials.len() > 1 { "at least " } else { "" },
                count(*fewest as f64, "trials")
            );
        }
        if self.0.iter().any(|played| played.results.solved().is_some()) {
            note += if trials.is_empty() {
                " The figures are exact."
            } else {
                " The other figures are exact where success has an exact figure."
            };
        }
        note
    }

    fn overview_charts(&self) -> Vec<Chart> {
        let chart = |name: &str, measure: Measure, played: Vec<&Played>, shows: &str| {
            let rows: Vec<(&String, Estimate)> = played
                .iter()
                .map(|played| (&played.results.name, played.results.measure(measure)))
                .collect();
            let [least, most] = Estimate::extremes(rows.iter().copied())?
                .map(|end| figures::in_a_range(&end.1, measure.unit()));
            let title = format!("{} runs from {least} to {most}", capitalised(&measure.in_words()));
            let mut bars: Vec<Bar> = rows
                .iter()
                .map(|row| Bar {
                    label: row.0.clone(),
                    figure: Ok(row.1),
                    colour: palette::of_measure(measure),
                })
                .collect();
            let size = |bar: &Bar| {
                bar.figure.ok().and_then(|figure| figure.value()).unwrap_or(f64::INFINITY) as f32
            };
            bars.sort_by(|a, b| size(b).total_cmp(&size(a)));
            let data = Columns::of(&rows)
                .text("scenario", |row| row.0)
                .estimate(&measure.to_string(), |row| Some(row.1))
                .frame();
            (least != most).then(|| {
                bars::chart(
                    Caption { name: name.into(), title, subtitle: shows.into(), data },
                    &bars,
                    measure.unit(),
                )
            })
        };
        let pays = |played: &&Played| {
            played.results.measure(Measure::mean(Metric::SILVER)).value() > Some(0.0)
        };
        let success = chart(
            "success",
            Measure::Success,
            self.0.iter().collect(),
            "The chance that each scenario's plan succeeds.",
        );
        let rates = exchange_rates(self.0.iter().map(|played| &played.scenario));
        let shows = &format!("Failed tries included, for the scenarios that cost money.{rates}");
        success
            .into_iter()
            .chain(chart(
                "silver",
                Measure::PerSuccess(Metric::SILVER),
                self.0.iter().filter(pays).collect(),
                shows,
            ))
            .collect()
    }
}

impl Answer for Run {
    fn brief(&self) -> Vec<Block> {
        if self.0.len() <= FEW {
            return self.0.iter().flat_map(scenario::brief).collect();
        }
        let mut blocks = vec![Block::Lead(self.lead())];
        blocks.extend(self.overviews(None));
        let named = self
            .0
            .iter()
            .filter_map(|played| Some((played.results.name.clone(), played.alternative.as_ref()?)));
        blocks.extend(other_readings(named));
        blocks
    }

    fn frame(&self) -> Frame {
        tables::summary(&self.results())
    }

    fn json(&self) -> Json {
        let scenario = |Played { scenario, results, alternative, sweep }: &Played| {
            let fields = json!({
                "name": results.name,
                "system": results.sheet.system,
                "description": scenario.description,
                "seed": results.seed,
                "trials": results.trials(),
                "sentence": sentence(&results.sheet, |measure| results.measure(measure)),
                "facts": Vec::from_iter(results.sheet.facts().iter().map(|fact| json!({ "name": fact.name(), "value": fact.value() }))),
                "notes": Vec::from_iter(results.sheet.all_notes()),
                "alternative": alternative.as_ref().map(|(other, success)| json!({ "key": other.key, "value": other.value, "success": json::figure(success.value()) })),
            });
            let parts = vec![
                ("summary", Json::Rows(tables::summary(&[results]))),
                ("outcomes", Json::Rows(tables::outcomes(&[results]))),
                ("distributions", Json::Rows(tables::distributions(&[results]))),
                ("sweep", sweep.as_ref().map_or(Json::Plain(json!(null)), Answer::json)),
            ];
            Json::Object(fields, parts)
        };
        let scenarios = Json::List(self.0.par_iter().map(scenario).collect());
        Json::Object(
            json!({ "version": env!("CARGO_PKG_VERSION") }),
            vec![("scenarios", scenarios)],
        )
    }
}

impl Report for Run {
    fn page(&self, invocation: &Invocation) -> Page {
        let stems = self.stems();
        let mut blocks = Vec::new();
        if self.0.len() > 1 {
            blocks.push(Block::Lead(self.lead()));
            blocks.extend(self.overviews(Some(&stems)));
            blocks.push(Block::Charts(self.overview_charts()));
        }
        blocks.extend(
            self.0
                .par_iter()
                .zip(&stems)
                .flat_map_iter(|(played, stem)| scenario::in_full(played, stem, invocation))
                .collect::<Vec<_>>(),
        );
        blocks.push(credits(self.0.iter().map(|played| &played.scenario)));
        Page { title: "Ritual balance report".into(), blocks }
    }

    fn tables(&self) -> Vec<(String, Frame)> {
        let results = self.results();
        let usual = [
            ("summary", tables::summary as fn(&[&Results]) -> Frame),
            ("outcomes", tables::outcomes),
            ("distributions", tables::distributions),
        ];
        let sweeps = self.0.iter().zip(self.stems()).filter_map(|(played, stem)| {
            Some((format!("sweeps/{stem}--sweep.csv"), played.sweep.as_ref()?.frame()))
        });
        usual
            .into_iter()
            .map(|(name, frame)| (format!("{name}.csv"), frame(&results)))
            .chain(sweeps)
            .collect()
    }
}
