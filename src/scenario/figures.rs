//! Reads the designer's own figures, from a `[figures]` table or from `--figure`, and binds them
//! to a scenario.

use super::binding::{Binder, BoundFormula};
use super::contents::entry;
use super::values::{SpannedValue, join, text_of};
use super::{Measure, Scenario};
use crate::engine::{NamedFigure, OwnedUnit, Unit};
use crate::error::DiagnosticKind::BadValue;
use crate::error::{Diagnostic, Error, Fault, Location};
use crate::keys::Problems;
use crate::keys::spelling::folded;
use crate::language::Formula;
use crate::words::{printable, quoted, shortened};
use std::sync::Arc;

pub(super) const TABLE: &str = "figures";
/// A formula or a book's table gives these names another meaning.
const TAKEN: [&str; 9] =
    ["outcome", "fact", "share", "mean", "math", "name", "caster", "ritual", "system"];

/// This is a figure as it was written, since its names are known only once the ritual is.
#[derive(Clone, Debug)]
pub(crate) struct WrittenFigure {
    pub(crate) name: String,
    pub(crate) formula: Arc<Formula>,
    unit: Option<OwnedUnit>,
    label: Option<String>,
    /// A figure from the command line has no place.
    pub(super) place: Option<Location>,
}

impl WrittenFigure {
    fn new(name: &str, formula: &str) -> Result<Self, Fault> {
        let is_a_name = name.starts_with(char::is_alphabetic)
            && name.len() <= 60
            && name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
        if !is_a_name || TAKEN.contains(&folded(name).as_str()) {
            let fix =
                "choose a word of your own, with underscores for spaces, as in value_for_money";
            return Err((format!("{} cannot name a figure", quoted(name)), fix.into()));
        }
        let formula = Formula::new(formula)?.into();
        Ok(Self { name: name.into(), formula, unit: None, label: None, place: None })
    }

    /// Reads `NAME=FORMULA`.
    pub(crate) fn parse(typed: &str) -> Result<Self, Error> {
        let parts = typed.split_once('=').filter(|(_, formula)| !formula.starts_with('='));
        let no_name = (
            "this has no name".into(),
            "write NAME=FORMULA, as in \"value=damage / silver\"".into(),
        );
        let read = parts.ok_or(no_name).and_then(|(name, formula)| Self::new(name.trim(), formula));
        read.map_err(|fault| Error::in_typed(BadValue, typed, fault))
    }

    /// Reads an entry of `[figures]`.
    pub(super) fn read(name: &str, typed: &SpannedValue, place: Location) -> Result<Self, Fault> {
        let Some(table) = typed.get_ref().as_table() else {
            return Ok(Self { place: Some(place), ..Self::new(name, &text_of(typed.get_ref()))? });
        };
        let parts =
            ["formula", "unit", "label"].map(|it| Some(text_of(entry(table, it)?.get_ref())));
        let ([Some(formula), unit, label], true) =
            (&parts, parts.iter().flatten().count() == table.len())
        else {
            return Err((
                "a figure has a `formula`, and may have a `unit` and a `label`".into(),
                "write it as { formula = \"damage / silver\", unit = \"points\" }".into(),
            ));
        };
        let line = |text: &String| shortened(&printable(text.trim()), 60);
        let unit = unit.as_ref().map(line).map(|unit| match unit.as_str() {
            "%" | "chance" | "probability" => OwnedUnit::Chance,
            "minutes" => OwnedUnit::Minutes,
            other => Unit::Of(other).into(),
        });
        let label = label.as_ref().map(line).filter(|label| !label.is_empty());
        Ok(Self { unit, label, place: Some(place), ..Self::new(name, formula)? })
    }

    /// Adds it to some figures, in the place of any that has its name.
    pub(super) fn add_to(self, figures: &mut Vec<Self>) {
        match figures.iter_mut().find(|other| folded(&other.name) == folded(&self.name)) {
            Some(other) => *other = self,
            None => figures.push(self),
        }
    }

    fn described(&self, bound: Option<&BoundFormula>) -> Arc<NamedFigure> {
        let unit = self.unit.clone().or_else(|| bound?.unit()).unwrap_or(Unit::Of("").into());
        let label = self.label.clone().unwrap_or(self.name.replace(['_', '-'], " "));
        Arc::new(NamedFigure { name: self.name.clone(), label, unit })
    }

    fn problem(&self, (message, fix): Fault) -> Diagnostic {
        match &self.place {
            Some(place) => Diagnostic::of_key(BadValue, &join(TABLE, &self.name), (message, fix))
                .at(place.clone()),
            None => Diagnostic::new(BadValue, format!("--figure {}: {message}", self.name))
                .fixed_by(fix),
        }
    }
}

/// Says whether a figure uses another, by itself or through a third.
fn uses(all: &[WrittenFigure], bound: &[BoundFormula], user: usize, used: usize) -> bool {
    let (mut open, mut seen) = (vec![user], vec![false; all.len()]);
    while let Some(next) = open.pop() {
        for name in bound[next].own_figures() {
            let at = all.iter().position(|it| it.name == name);
            open.extend(at.filter(|&at| !std::mem::replace(&mut seen[at], true)));
        }
    }
    seen[used]
}

/// Checks that a figure uses only those before it. An inherited one may use any that do not use it.
fn check_the_order(all: &[WrittenFigure], bound: &[BoundFormula], at: usize) -> Result<(), Fault> {
    if uses(all, bound, at, at) {
        return Err((
            "this formula refers to itself".into(),
            "work it out from other figures".into(),
        ));
    }
    let file = |figure: &WrittenFigure| figure.place.as_ref().map(|it| Arc::as_ptr(&it.source));
    let start =
        |at: usize| (all[at].place.as_ref().and_then(|it| Some(it.span.as_ref()?.start)), at);
    let is_later = |&other: &usize| file(&all[other]) == file(&all[at]) && start(other) > start(at);
    let used = bound[at].own_figures();
    match (0..all.len()).filter(is_later).find(|&other| used.contains(&all[other].name.as_str())) {
        Some(later) => {
            Err((format!("`{}` is not defined until later", all[later].name), "move it up".into()))
        }
        None => Ok(()),
    }
}

impl Scenario {
    /// Lists the figures on its sheet, and gives each name in their formulas its meaning.
    pub(super) fn bind_figures(&mut self, all: &[WrittenFigure], problems: &mut Problems) {
        let sheet = &self.ritual.sheet;
        let is_taken = |it: &&WrittenFigure| Measure::resolve(&it.name, sheet).is_ok();
        problems.0.extend(all.iter().filter(is_taken).map(|it| {
            it.problem((format!("`{}` is a figure already", it.name), "choose another name".into()))
        }));
        Arc::make_mut(&mut self.ritual.sheet).own_figures =
            all.iter().map(|it| it.described(None)).collect();
        let mut bound = Vec::new();
        for figure in all {
            match Binder::of(self).bind(&figure.formula) {
                Ok(formula) => bound.push(formula),
                Err(fault) => problems.0.push(figure.problem(fault)),
            }
        }
        if bound.len() == all.len() {
            let faults =
                (0..all.len()).filter_map(|at| Some((at, check_the_order(all, &bound, at).err()?)));
            problems.0.extend(faults.map(|(at, fault)| all[at].problem(fault)));
            let described = all.iter().zip(&bound).map(|(it, bound)| it.described(Some(bound)));
            Arc::make_mut(&mut self.ritual.sheet).own_figures = described.collect();
            self.figures = bound.into();
        }
    }
}
