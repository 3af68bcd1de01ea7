//! A scenario before the rules have had their say.

use super::diagnostics::{Location, Source, report};
use super::extends::{Head, Shelf};
use super::layer::{Layer, SavedSweep, merge};
use super::layout::{PlanKeys, Sections, Top};
use super::values::join;
use super::{Address, Demand, Measure, Scenario, Setting, syntax};
use crate::Error;
use crate::engine::{Plan, Rest};
use crate::keys::{Key, Presence, Problem, Problems, Shape, label, written};
use crate::systems::{RuleSet, Settings};
use crate::words::{list, printable};
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) rule_set: &'static RuleSet,
    file: Arc<File>,
    /// Laid over the file, in this order.
    overrides: Vec<Setting>,
}

#[derive(Debug)]
struct File {
    source: Arc<Source>,
    stem: String,
    layer: Layer,
}

impl Draft {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        Self::new(path, Head::new(path, syntax::read(path)?)?, Shelf::Disk)
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let path = Path::new("");
        Self::named(
            name,
            path,
            Head::new(path, syntax::decode(name.to_string(), text.as_bytes())?)?,
            Shelf::Disk,
        )
    }

    pub(super) fn new(path: &Path, head: Head, shelf: Shelf) -> Result<Self, Error> {
        Self::named(&path.file_stem().unwrap_or_default().to_string_lossy(), path, head, shelf)
    }

    fn named(stem: &str, path: &Path, head: Head, shelf: Shelf) -> Result<Self, Error> {
        let source = head.source.clone();
        let (rule_set, layer) = head.layers(path, shelf)?;
        let file = Arc::new(File { source, stem: printable(stem).trim().to_string(), layer });
        let draft = Self { rule_set, file, overrides: Vec::new() };
        if draft.file.layer.problems.is_empty() { Ok(draft) } else { Err(draft.all_problems()) }
    }

    /// The file's path, as the user gave it.
    pub(crate) fn path(&self) -> &str {
        &self.file.source.name
    }

    pub(crate) fn sweep(&self) -> Option<&SavedSweep> {
        self.file.layer.sweep.as_ref().filter(|sweep| !sweep.grid.axes.is_empty())
    }

    pub(crate) fn overrides(&self) -> impl Iterator<Item = &Setting> {
        self.overrides.iter()
    }

    pub(crate) fn with<'a>(&self, settings: impl IntoIterator<Item = &'a Setting>) -> Self {
        let mut draft = self.clone();
        draft.overrides.extend(settings.into_iter().cloned());
        draft
    }

    pub(crate) fn scenario(&self) -> Result<Scenario, Error> {
        let mut problems = Problems::default();
        let scenario = self.build(&mut problems);
        scenario.iter().for_each(|scenario| self.check_tables(scenario, &mut problems));
        scenario.filter(|_| problems.0.is_empty()).ok_or_else(|| report(&self.placed(problems)))
    }

    /// For one of many cells: the scenario, or else the rule that forbids it.
    pub(crate) fn cell(&self) -> Result<Scenario, String> {
        let mut problems = Problems::default();
        let scenario = self.build(&mut problems).filter(|_| problems.0.is_empty());
        scenario.ok_or_else(|| problems.0.swap_remove(0).message)
    }

    /// What the file's `[expect]` table demands.
    pub(crate) fn demands(&self, scenario: &Scenario) -> Vec<Demand> {
        let expectations = self.file.layer.expectations.iter();
        expectations
            .filter_map(|expectation| expectation.resolve(&scenario.ritual.sheet).ok())
            .collect()
    }

    fn check_tables(&self, scenario: &Scenario, problems: &mut Problems) {
        let sheet = &scenario.ritual.sheet;
        for expectation in &self.file.layer.expectations {
            if let Err((message, fix)) = expectation.resolve(sheet) {
                problems.add(&join("expect", &expectation.measure), message, fix);
            }
        }
        if let Some(Err((message, fix))) =
            self.sweep().and_then(|s| s.metric.as_ref()).map(|m| Measure::resolve(m, sheet))
        {
            problems.add("sweep.metric", message, fix);
        }
    }

    /// The bad values, and what the rules say of the rest, unless a bad value may be its cause.
    fn all_problems(&self) -> Error {
        let misread = &self.file.layer.problems;
        // An example stands in for a required value that is bad, so that the rest can be judged.
        let keys = self.rule_set.sections().flat_map(|section| {
            section.children().iter().map(|key| (join(section.name, key.name), key))
        });
        let stand_ins: Vec<Setting> = keys
            .filter(|(path, key)| {
                matches!(key.presence, Presence::Required)
                    && misread.iter().any(|(_, cause)| cause.key == *path)
            })
            .filter_map(|(path, key)| {
                Some(Address::resolve(self.rule_set, &path).ok()?.to(key.example.clone()?))
            })
            .collect();
        let mut problems = Problems::default();
        if let Some(scenario) = self.with(&stand_ins).build(&mut problems) {
            self.check_tables(&scenario, &mut problems);
        }
        problems.0.retain(|problem| {
            !misread.iter().any(|(_, cause)| {
                let named =
                    cause.key.split('.').skip(1).chain(cause.fix.split('`').skip(1).take(1));
                named.map(|name| name.rsplit('.').next().unwrap_or(name)).any(|name| {
                    [&problem.key, &problem.message, &problem.fix]
                        .iter()
                        .any(|said| said.contains(name))
                })
            })
        });
        report(&[misread.clone(), self.placed(problems)].concat())
    }

    fn placed(&self, problems: Problems) -> Vec<(Location, Problem)> {
        let place = |key: &str| {
            let is_overridden =
                self.overrides.iter().any(|setting| setting.address.to_string().starts_with(key));
            let written =
                self.file.layer.places.iter().rev().find(|(path, _)| path == key && !is_overridden);
            written
                .map_or(Location { source: self.file.source.clone(), span: None }, |(_, place)| {
                    place.clone()
                })
        };
        problems.0.into_iter().map(|problem| (place(&problem.key), problem)).collect()
    }

    /// `None` only with a problem.
    fn build(&self, problems: &mut Problems) -> Option<Scenario> {
        let mut given = self.file.layer.given.clone();
        for setting in &self.overrides {
            setting.apply(&mut given).unwrap_or_else(|(message, fix)| {
                problems.add(&setting.address.to_string(), message, fix)
            });
        }
        let mut full = given.clone();
        fill("", self.rule_set.file_keys(), &mut full, problems);
        if !problems.0.is_empty() {
            return None;
        }
        let settings = Settings { given, full };
        forbid_foreign_keys(&self.rule_set.tables.ritual, &settings, problems);

        let top =
            Top::deserialize(&settings.full).expect("the values were checked against these keys");
        let PlanKeys { tries, successes, rest, rest_minutes } = settings.table("plan");
        problems.forbid(
            successes > tries,
            "plan.successes",
            || {
                format!(
                    "a plan cannot have {successes} successes in {}",
                    crate::words::count(tries, "tries")
                )
            },
            "raise `tries` under [plan], or lower `successes`",
        );
        let rest = if rest { Rest::Always } else { Rest::Never };
        let plan = Plan { tries, successes, rest, rest_minutes };
        let ritual = (self.rule_set.build)(&settings, plan, problems)?;
        Some(Scenario {
            draft: self.clone(),
            settings,
            ritual,
            name: top
                .name
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| self.file.stem.clone()),
            description: top.description.unwrap_or_default(),
            trials: top.trials,
            seed: top.seed,
        })
    }
}

/// Fills in the defaults, and finds the required keys that are missing.
fn fill(path: &str, keys: &[Key], table: &mut Value, problems: &mut Problems) {
    let Value::Object(table) = table else { return };
    for key in keys {
        match (&key.presence, table.get_mut(key.name)) {
            (Presence::Default(default), None) => {
                drop(table.insert(key.name.to_string(), default.clone()))
            }
            (Presence::Default(default @ Value::Object(entries)), Some(given))
                if !entries.is_empty() =>
            {
                let own = std::mem::replace(given, default.clone());
                merge(given, &own);
            }
            (Presence::Required, None) => {
                let example = key.example.as_ref().map(written).unwrap_or_default();
                let fix = format!(
                    "add it, as in {} = {example}; it takes {}",
                    key.name,
                    key.shape.described()
                );
                problems.add(
                    &join(path, key.name),
                    format!("`{}` is required, and missing", join(path, key.name)),
                    fix,
                );
            }
            _ => {}
        }
        match (&key.shape, table.get_mut(key.name)) {
            (Shape::Table(keys), Some(inner)) => fill(&join(path, key.name), keys, inner, problems),
            (Shape::Named(_, most), Some(Value::Object(names))) if names.len() > *most => {
                problems.add(
                    &join(path, key.name),
                    "there are too many names",
                    format!("give {}", key.shape.described()),
                );
            }
            (Shape::List(item, _), Some(Value::Array(items)))
                if let Shape::Table(keys) = &**item =>
            {
                for (entry, item) in (1..).zip(items) {
                    fill(&format!("{}.{entry}", join(path, key.name)), keys, item, problems);
                }
            }
            _ => {}
        }
    }
}

/// A `[ritual]` key that belongs to another kind or keyword.
fn forbid_foreign_keys(keys: &[Key], settings: &Settings, problems: &mut Problems) {
    for key in keys.iter().filter(|key| settings.given["ritual"].get(key.name).is_some()) {
        let Some((selector, owners)) = key.only_for else { continue };
        let this = label(&settings.full["ritual"][selector]);
        problems.forbid(
            !owners.contains(&this.as_str()),
            &join("ritual", key.name),
            || format!("`{}` belongs to {}, not to {this}", key.name, list(owners, "and")),
            &format!("remove it, or change `{selector}`"),
        );
    }
}
