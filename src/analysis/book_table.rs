//! Reads `--columns` and `--sort`, which choose a book's table, and puts its rituals in order.

use super::book::read_for_any;
use super::run::PlayedScenario;
use super::{Estimate, frames};
use crate::error::Error;
use crate::keys::spelling::{folded, number};
use crate::scenario::{Address, Measure, Scenario};
use crate::words::natural_order;
use serde_json::Value;

#[derive(Clone, Default)]
pub(crate) struct BookTable {
    /// With no columns, the table has its usual ones.
    pub(crate) columns: Vec<BookColumn>,
    pub(crate) sorted_by: Option<BookColumn>,
    pub(crate) is_descending: bool,
}

#[derive(Clone)]
pub(crate) enum BookColumn {
    Name,
    /// With this column, a ritual has a line for each caster.
    Caster,
    System,
    Key(Address),
    Figure(Measure),
    /// This is the heading of a column of the user's own list.
    Own(String),
}

impl BookColumn {
    fn read(typed: &str, scenarios: &[Scenario]) -> Result<Self, Error> {
        let typed = typed.trim();
        let mut keys = scenarios.iter().filter_map(|it| Address::new(it.rule_set(), typed).ok());
        let is_a_key = scenarios[0]
            .rule_set()
            .sections()
            .any(|it| typed.starts_with(&format!("{}.", it.name)));
        let headings =
            scenarios.iter().flat_map(|it| it.draft.own_cells()).map(|(heading, _)| heading);
        let own =
            headings.clone().find(|it| folded(it) == folded(typed)).map(|it| Self::Own(it.into()));
        let figure = read_for_any(scenarios, |sheet| Measure::parse(typed, sheet));
        // Where a heading is also a figure's name, only the heading's own capitals choose it.
        let is_spelt_so = typed != typed.to_lowercase() && headings.clone().any(|it| it == typed);
        match folded(typed).as_str() {
            _ if is_spelt_so => Ok(Self::Own(typed.into())),
            "name" | "ritual" | "scenario" => Ok(Self::Name),
            "caster" => Ok(Self::Caster),
            "system" => Ok(Self::System),
            _ if is_a_key => keys
                .next()
                .map_or_else(|| Address::new(scenarios[0].rule_set(), typed), Ok)
                .map(Self::Key),
            _ => figure.map(Self::Figure).or_else(|error| own.ok_or(error)),
        }
    }
}

impl PlayedScenario {
    /// Gives a figure that was read for another ritual of the book, with this one's unit.
    pub(crate) fn same_figure(&self, measure: &Measure) -> Option<(Measure, Estimate)> {
        let own = measure.in_sheet(&self.results.sheet)?;
        Some((own.clone(), self.figure(&own)))
    }

    /// The inner `None` is a figure that it has, but without a value.
    fn number(&self, column: &BookColumn) -> Option<Option<f64>> {
        match column {
            BookColumn::Key(key) => self.scenario.value(key)?.as_f64().map(Some),
            BookColumn::Figure(measure) => Some(self.same_figure(measure)?.1.value()),
            BookColumn::Own(_) => number(&self.text(column)?).map(Some),
            _ => None,
        }
    }

    pub(crate) fn text(&self, column: &BookColumn) -> Option<String> {
        let (ritual, caster) = self.scenario.draft.ritual_and_caster();
        match column {
            BookColumn::Name => Some(ritual),
            BookColumn::Caster => Some(caster.into()),
            BookColumn::System => Some(self.scenario.rule_set().title.clone()),
            BookColumn::Key(key) => {
                self.scenario.value(key).as_ref().map(|it: &Value| key.value_in_words(it))
            }
            BookColumn::Own(heading) => {
                let (_, cell) = self.scenario.draft.own_cells().find(|(own, _)| own == heading)?;
                Some(cell.to_string()).filter(|cell| !cell.is_empty())
            }
            BookColumn::Figure(_) => None,
        }
    }
}

/// Gives a column's mean over the casters who have it. There is none if one of them can never succeed.
pub(crate) fn mean<'a>(
    casters: impl Iterator<Item = &'a PlayedScenario>,
    column: &BookColumn,
) -> Option<f64> {
    let numbers: Vec<f64> =
        casters.filter_map(|played| played.number(column)).collect::<Option<_>>()?;
    (!numbers.is_empty()).then(|| numbers.iter().sum::<f64>() / numbers.len() as f64)
}

impl BookTable {
    pub(crate) fn read(
        columns: &[String],
        sort: Option<&str>,
        scenarios: &[Scenario],
    ) -> Result<Self, Error> {
        let read = |typed: &str| BookColumn::read(typed, scenarios);
        let sorted_by = sort.map(|it| read(it.trim_start_matches(['-', '−', '+']))).transpose();
        Ok(Self {
            columns: Error::gather(columns.iter().map(|typed| read(typed)))?,
            is_descending: sort.is_some_and(|it| it.starts_with(['-', '−'])),
            sorted_by: sorted_by?,
        })
    }

    pub(crate) fn is_chosen(&self) -> bool {
        !self.columns.is_empty() || self.sorted_by.is_some()
    }

    pub(crate) fn has_a_line_for_each_caster(&self) -> bool {
        self.columns.iter().any(|it| matches!(it, BookColumn::Caster))
    }

    /// A ritual's casters stay together, unless each has a line of its own.
    pub(crate) fn sort(&self, all: Vec<PlayedScenario>) -> Vec<PlayedScenario> {
        let Some(column) = &self.sorted_by else { return all };
        let lines = match self.has_a_line_for_each_caster() {
            true => (0..all.len()).map(|at| vec![at]).collect(),
            false => frames::groups(&Vec::from_iter(
                all.iter().map(|it| it.scenario.draft.ritual_and_caster().0),
            )),
        };
        // Single precision makes ties of figures that differ only by rounding.
        let mean = |places: &Vec<usize>| {
            Some(f64::from(mean(places.iter().map(|&at| &all[at]), column)? as f32))
        };
        let mut keys = Vec::from_iter(lines.iter().map(mean));
        if keys.iter().all(Option::is_none) {
            let texts = Vec::from_iter(
                lines.iter().map(|it| all[it[0]].text(column).map(|it| natural_order(&it))),
            );
            let mut sorted = Vec::from_iter(texts.iter().flatten());
            sorted.sort();
            keys = texts
                .iter()
                .map(|text| {
                    Some(sorted.partition_point(|it| Some(*it) < text.as_ref()) as f64)
                        .filter(|_| text.is_some())
                })
                .collect();
        }
        let mut all = Vec::from_iter(all.into_iter().map(Some));
        let order = frames::order(&keys, self.is_descending);
        order.into_iter().flat_map(|line| &lines[line]).filter_map(|&at| all[at].take()).collect()
    }
}
