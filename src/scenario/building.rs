//! Fills in the defaults of one ritual's keys, and has the rules turn them into a script.

use super::Settings;
use super::contents::merge;
use super::values::join;
use crate::engine::{Plan, Sheet};
use crate::error::Diagnostic;
use crate::error::DiagnosticKind::MissingKey;
use crate::keys::{Key, Presence, Problems, Shape, label, written};
use crate::language::{Extent, Script};
use crate::systems::RuleSet;
use crate::systems::layout::PlanKeys;
use crate::words::{count, list};
use serde_json::Value;
use serde_json::map::Entry;

impl RuleSet {
    pub(super) fn fill(&self, tables: &mut Value, problems: &mut Problems) {
        fill("", &self.keys, tables, problems);
    }

    /// Builds one ritual. If that gives `None`, `problems` says why. A ritual that is built despite
    /// a problem may be checked further, but not played.
    pub(crate) fn build(
        &self,
        given: Value,
        extent: Extent,
        problems: &mut Problems,
    ) -> Option<(Settings, Script, Sheet, Plan)> {
        let mut full = given.clone();
        self.fill(&mut full, problems);
        if !problems.0.is_empty() {
            return None;
        }
        let settings = Settings { given, full };
        self.sections().for_each(|section| forbid_foreign_keys(section, &settings, problems));

        let PlanKeys { tries, successes, rest, rest_minutes, .. } = settings.table("plan");
        problems.forbid(
            successes > tries,
            "plan.successes",
            || format!("a plan cannot have {successes} successes in {}", count(tries, "tries")),
            "raise `tries` under [plan], or lower `successes`",
        );
        let plan = Plan { tries, successes, rests: rest, rest_minutes, ..Plan::default() };
        let (script, sheet) = self.rulebook.script(
            &self.name,
            [&settings.given, &settings.full],
            extent,
            problems,
        )?;
        Some((settings, script, sheet, plan))
    }
}

/// Fills in the defaults, and finds the required keys that are missing.
fn fill(path: &str, keys: &[Key], table: &mut Value, problems: &mut Problems) {
    let Value::Object(table) = table else { return };
    for key in keys {
        let value = match (table.entry(&key.name), &key.presence) {
            (Entry::Occupied(given), Presence::Default(default @ Value::Object(entries)))
                if !entries.is_empty() =>
            {
                let given = given.into_mut();
                let own = std::mem::replace(given, default.clone());
                merge(given, &own);
                given
            }
            (Entry::Occupied(given), _) => given.into_mut(),
            (Entry::Vacant(gap), Presence::Default(default)) => gap.insert(default.clone()),
            (Entry::Vacant(_), presence) => {
                problems.0.extend((*presence == Presence::Required).then(|| missing(path, key)));
                continue;
            }
        };
        match (&key.shape, value) {
            (Shape::Table(keys), inner) => fill(&join(path, &key.name), keys, inner, problems),
            (Shape::Named(_, most), Value::Object(names)) if names.len() > *most => {
                problems.add(
                    &join(path, &key.name),
                    "there are too many names",
                    format!("give {}", key.shape.described()),
                );
            }
            (Shape::List(item, _), Value::Array(items)) if let Shape::Table(keys) = &**item => {
                for (entry, item) in (1..).zip(items) {
                    fill(&format!("{}.{entry}", join(path, &key.name)), keys, item, problems);
                }
            }
            _ => {}
        }
    }
}

fn missing(table: &str, key: &Key) -> Diagnostic {
    let (path, example) = (join(table, &key.name), key.example.as_ref().map(written));
    let fix = format!(
        "add it, as in {} = {}; it takes {}",
        key.name,
        example.unwrap_or_default(),
        key.shape.described()
    );
    Diagnostic::of_key(
        MissingKey,
        &path,
        (format!("`{path}` is required, and missing"), fix.into()),
    )
}

/// Refuses each key of a table that belongs to another kind of ritual than this one.
fn forbid_foreign_keys(table: &Key, settings: &Settings, problems: &mut Problems) {
    for key in table.children() {
        let is_set = |_: &_| settings.given[&table.name].get(&key.name).is_some();
        let Some((selector, owners)) = key.only_for.as_ref().filter(is_set) else { continue };
        let this = label(&settings.full[&table.name][selector]);
        problems.forbid(
            !owners.contains(&this),
            &join(&table.name, &key.name),
            || format!("`{}` belongs to {}, not to {this}", key.name, list(owners.iter(), "and")),
            &format!("remove it, or change `{selector}`"),
        );
    }
}
