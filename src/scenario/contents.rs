//! Reads one scenario file's tables against a system's keys, and lays them over those of the file
//! that it extends.

use super::Address;
use super::axis::{Axis, Grid};
use super::demand::Expectation;
use super::figures::{self, WrittenFigure};
use super::look::{self, Look};
use super::party::Party;
use super::population::{self, Draw};
use super::values::{SpannedValue, ValueReader, join, scalar, text_of};
use crate::error::{Diagnostic, DiagnosticKind, Fault, Location, Source};
use crate::keys::{Shape, spelling};
use crate::systems::RuleSet;
use crate::systems::layout::{PARTY, POPULATION, SPECIAL, STEP};
use serde_json::Value;
use std::sync::Arc;
use toml::de::{DeTable, DeValue};

/// A saved sweep is a `[sweep]` table, which is kept with its scenario.
#[derive(Clone, Debug, Default)]
pub(crate) struct SavedSweep {
    pub(crate) grid: Grid,
    pub(crate) metric: Option<String>,
    pub(crate) look: Look,
}

impl SavedSweep {
    fn read(
        &mut self,
        rule_set: &RuleSet,
        path: &str,
        typed: &SpannedValue,
        file: &str,
    ) -> Result<(), Fault> {
        let text = text_of(typed.get_ref());
        let size = |sizes: std::ops::RangeInclusive<u32>| {
            let shape = Shape::Whole((*sizes.start()).into()..=(*sizes.end()).into());
            scalar(&text, &shape).map(|size| size.as_u64().map(|size| size as u32))
        };
        match spelling::folded(path).as_str() {
            "metric" => self.metric = Some(text),
            "title" => {
                self.look.title =
                    scalar(&text, &Shape::Text(Look::LONGEST_TEXT))?.as_str().map(String::from)
            }
            "width" => self.look.width = size(Look::WIDTHS)?,
            "height" => self.look.height = size(Look::HEIGHTS)?,
            "lines" => self.look.lines = scalar(&text, &Shape::Switch)?.as_bool(),
            _ if let Some(what) = labelled(path) => {
                look::label(&mut Vec::from_iter(&mut self.grid.axes), what, &text)?
            }
            _ => self.grid.push(Axis::of_an_entry(rule_set, path, typed, file)?)?,
        }
        Ok(())
    }
}

/// Gives what an entry of `[sweep]` gives a label to, if it is one of the labels.
fn labelled(path: &str) -> Option<&str> {
    let (table, what) = path.split_once('.')?;
    ["labels", "label"].contains(&spelling::folded(table).as_str()).then_some(what)
}

/// This is what a file sets, with the place of each value and the problems that were found.
#[derive(Clone, Debug, Default)]
pub(super) struct FileContents {
    pub(super) given: Value,
    pub(super) party: Party,
    pub(super) draws: Vec<Draw>,
    pub(super) sweep: Option<SavedSweep>,
    pub(super) expectations: Vec<Expectation>,
    pub(super) figures: Vec<WrittenFigure>,
    pub(super) places: Vec<(String, Location)>,
    pub(super) problems: Vec<Diagnostic>,
}

/// Finds an entry of a table, however its name is spelt.
pub(super) fn entry<'t, 'a>(table: &'t DeTable<'a>, name: &str) -> Option<&'t SpannedValue<'a>> {
    table.iter().find(|(key, _)| spelling::folded(key.get_ref()) == name).map(|(_, value)| value)
}

impl FileContents {
    pub(super) fn read(rule_set: &RuleSet, source: &Arc<Source>, file: &DeTable) -> Self {
        let mut reader = ValueReader { file_keys: &rule_set.keys, ..ValueReader::default() };
        let given = reader.table("", &rule_set.keys, &SPECIAL, file).into();

        let mut sweep = entry(file, "sweep").map(|_| SavedSweep::default());
        let mut entries = leaves("sweep", file, &mut reader, |_, _| false);
        entries.sort_by_key(|(path, _)| labelled(path).is_some());
        for (path, typed) in entries {
            let read = sweep.get_or_insert_default().read(rule_set, &path, typed, &source.text);
            read.unwrap_or_else(|fault| reader.fault(&join("sweep", &path), typed.span(), fault));
            if reader.has_given_up() {
                break;
            }
        }

        if let Some(SavedSweep { grid, metric: Some(_), .. }) = &sweep
            && let Some(table) =
                entry(file, "sweep").filter(|_| grid.axes.is_empty() && reader.problems.is_empty())
        {
            let fault =
                ("there is no key to vary".into(), "add one, as in plan.tries = \"1..5\"".into());
            reader.fault("sweep", table.span(), fault);
        }

        let holds_bounds =
            |_: &str, table: &DeTable| table.values().any(|value| !value.get_ref().is_table());
        let mut expectations = Vec::new();
        for (path, typed) in leaves("expect", file, &mut reader, holds_bounds) {
            match expectation(&path, typed) {
                Ok(expectation) => expectations.push(expectation),
                Err(fault) => reader.fault(&join("expect", &path), typed.span(), fault),
            }
        }

        let place = |span| Location { source: source.clone(), span: Some(span) };
        let mut figures = Vec::new();
        for (name, typed) in leaves(figures::TABLE, file, &mut reader, |_, _| true) {
            match WrittenFigure::read(&name, typed, place(typed.span())) {
                Ok(figure) => figure.add_to(&mut figures),
                Err(fault) => reader.fault(&join(figures::TABLE, &name), typed.span(), fault),
            }
        }
        let mut draws = Vec::new();
        let holds_weights =
            |keys: &str, table: &DeTable| population::holds_weights(rule_set, keys, table);
        for (keys, typed) in leaves(POPULATION, file, &mut reader, holds_weights) {
            match Draw::read(rule_set, &keys, typed, place(typed.span())) {
                Ok(draw) => draws.push(draw),
                Err(fault) => reader.fault(&join(POPULATION, &keys), typed.span(), fault),
            }
        }
        // The values are kept in order of name, and the spans in the order of the file.
        let members =
            reader.spans.iter().filter_map(|(path, _)| path.strip_prefix(PARTY)?.strip_prefix('.'));
        Self {
            party: Party(members.filter(|name| !name.contains('.')).map(String::from).collect()),
            draws,
            figures,
            given,
            sweep,
            expectations,
            places: reader.spans.into_iter().map(|(path, span)| (path, place(span))).collect(),
            problems: reader
                .problems
                .into_iter()
                .map(|(span, problem)| problem.at(place(span)))
                .collect(),
        }
    }

    /// Gives the values that `augury new` starts from, for a rule file that is played by itself.
    pub(super) fn of_a_starter(rule_set: &RuleSet) -> Self {
        let mut given = serde_json::json!({});
        for section in rule_set.sections() {
            for key in section.children().iter().filter(|key| key.starter) {
                key.example
                    .iter()
                    .for_each(|example| given[&section.name][&key.name] = example.clone());
            }
        }
        Self { given, ..Self::default() }
    }

    /// Gives the keys that it sets outside `[caster]` and `[party]`. A campaign's steps count as one.
    pub(super) fn ritual_keys(&self) -> Vec<String> {
        let keys = super::settings::given_keys(&self.given).into_keys();
        let keys =
            keys.filter(|key| !["caster.", PARTY, STEP].iter().any(|it| key.starts_with(it)));
        keys.chain(self.given.get(STEP).map(|_| STEP.into())).collect()
    }

    /// Takes some keys out of the population, since something later sets them.
    pub(super) fn stop_drawing(&mut self, is_set: impl Fn(&Address) -> bool) {
        self.draws = self.draws.iter().filter_map(|draw| draw.without(&is_set)).collect();
    }

    /// Finds what is wrong between the tables of a file and those of the files that it extends.
    pub(super) fn check_the_tables(&mut self) {
        let varied = || self.sweep.iter().flat_map(|sweep| &sweep.grid.axes);
        for draw in &self.draws {
            let fix = "take it out of [population] or [sweep]; an empty [sweep] drops one that is inherited";
            self.problems.extend(
                draw.axis.shares_a_key(varied()).then(|| population::drawn_and_varied(draw, fix)),
            );
            let unknown =
                draw.axis.keys.iter().find_map(|key| self.party.check(&key.to_string()).err());
            self.problems.extend(unknown.map(|fault| draw.problem(fault)));
        }
        for axis in varied() {
            let (path, mut keys) = (join("sweep", &axis.name()), axis.keys.iter());
            if let Some(fault) = keys.find_map(|key| self.party.check(&key.to_string()).err()) {
                let place = self
                    .places
                    .iter()
                    .rfind(|(known, _)| spelling::folded(known) == spelling::folded(&path));
                let problem = Diagnostic::of_key(DiagnosticKind::BadValue, &path, fault);
                self.problems.push(Diagnostic {
                    location: place.map(|(_, place)| place.clone()),
                    ..problem
                });
            }
        }
    }

    /// Lays a file over the one that it extends.
    pub(super) fn extend_with(&mut self, child: Self) {
        if let Value::Object(parent) = &mut self.given {
            parent.retain(|key, _| key != "name" && key != "description");
            // Steps stand in place of a ritual, and a ritual in place of steps.
            parent.retain(|key, _| {
                [("ritual", STEP), (STEP, "ritual")]
                    .iter()
                    .all(|(old, new)| key != old || child.given.get(new).is_none())
            });
        }
        // A ritual's schools or dots describe one ritual, and are not mixed with another's.
        if let (Some(Value::Object(parent)), Some(child)) =
            (self.given.get_mut("ritual"), child.given.get("ritual"))
        {
            parent.retain(|key, _| child.get(key).is_none());
        }
        merge(&mut self.given, &child.given);
        self.party.extend_with(child.party);
        let drawn_anew = || child.draws.iter().flat_map(|draw| &draw.axis.keys);
        self.stop_drawing(|key| {
            key.value_in(&child.given).is_some() || drawn_anew().any(|it| it.overlaps(key))
        });
        self.draws.extend(child.draws);
        self.sweep = child.sweep.or(self.sweep.take());
        let restated: std::collections::HashSet<_> =
            child.expectations.iter().map(|own| spelling::folded(&own.measure)).collect();
        self.expectations
            .retain(|inherited| !restated.contains(&spelling::folded(&inherited.measure)));
        self.expectations.extend(child.expectations);
        child.figures.into_iter().for_each(|figure| figure.add_to(&mut self.figures));
        self.places.extend(child.places);
        self.problems.extend(child.problems);
    }
}

/// Tables are merged key by key; any other value replaces the one beneath.
pub(super) fn merge(beneath: &mut Value, above: &Value) {
    match (beneath, above) {
        (Value::Object(beneath), Value::Object(above)) => {
            above
                .iter()
                .for_each(|(key, value)| merge(beneath.entry(key).or_insert(Value::Null), value));
        }
        (beneath, above) => *beneath = above.clone(),
    }
}

/// Gives a special table's entries by their dotted paths, so that `a.b = 1` and `"a.b" = 1` are
/// alike.
fn leaves<'t, 'a>(
    name: &str,
    file: &'t DeTable<'a>,
    reader: &mut ValueReader,
    is_leaf: impl Fn(&str, &DeTable) -> bool,
) -> Vec<(String, &'t SpannedValue<'a>)> {
    const MOST: usize = 200;
    let (mut leaves, mut open) =
        (Vec::new(), Vec::from_iter(entry(file, name).map(|typed| (String::new(), typed))));
    while let Some((path, typed)) = open.pop() {
        let too_much = |what: &str| {
            (
                what.to_string(),
                format!("write [{name}] on a line, and at most {MOST} entries under it").into(),
            )
        };
        match typed.get_ref() {
            DeValue::Table(table)
                if leaves.len() + open.len() + table.len() > MOST || path.len() > MOST =>
            {
                reader.fault(name, typed.span(), too_much("this table is too large"));
                return Vec::new();
            }
            DeValue::Table(table)
                if path.is_empty() || !(table.is_empty() || is_leaf(&path, table)) =>
            {
                open.extend(
                    table.iter().rev().map(|(key, value)| (join(&path, key.get_ref()), value)),
                );
            }
            _ if path.is_empty() => {
                reader.fault(name, typed.span(), too_much("this is not a table"))
            }
            _ => {
                reader.spans.push((join(name, &path), typed.span()));
                leaves.push((path, typed));
            }
        }
    }
    leaves
}

fn expectation(measure: &str, typed: &SpannedValue) -> Result<Expectation, Fault> {
    let bounds = typed.get_ref().as_table();
    let bound =
        |name| bounds.and_then(|bounds| entry(bounds, name)).map(|bound| text_of(bound.get_ref()));
    let (min, max) = (bound("min"), bound("max"));
    if bounds
        .is_none_or(|bounds| bounds.is_empty() || bounds.len() != min.iter().chain(&max).count())
    {
        return Err((
            "an expectation has a `min`, a `max` or both, and nothing else".into(),
            "write it as { min = 0.6, max = 0.7 }".into(),
        ));
    }
    Ok(Expectation { measure: measure.to_string(), min, max })
}
