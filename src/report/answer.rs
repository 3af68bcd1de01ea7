//! The answer to any question, as named parts. Every format is put together from these.

use super::Invocation;
use super::charts::Chart;
use super::data::Rows;
use super::document::{Block, SweepExplorer};
use super::formats::json::Json;
use crate::error::Error;
use crate::scenario::Scenario;
use serde_json::{Map, Value};
use std::collections::BTreeSet;

/// Each question's typed result implements this.
pub(crate) trait Findings: Send + Sync {
    fn report(&self) -> Report<'_>;
}

/// A part of a report is worked out only when a format asks for it.
pub(crate) struct Lazy<'a, T>(Box<dyn Fn() -> T + Sync + 'a>);

pub(super) fn lazy<'a, T>(make: impl Fn() -> T + Sync + 'a) -> Lazy<'a, T> {
    Lazy(Box::new(make))
}

impl<T> Lazy<'_, T> {
    pub(crate) fn get(&self) -> T {
        self.0()
    }
}

impl<T: Default> Default for Lazy<'_, T> {
    fn default() -> Self {
        lazy(|| T::default())
    }
}

/// Such a part plays more scenarios, to find the rulings that matter, and so it can fail.
pub(super) type Fallible<'a, T> = Box<dyn Fn(&Invocation) -> Result<T, Error> + Sync + 'a>;

/// Most questions give only the parts up to `fields`.
#[derive(Default)]
pub(crate) struct Report<'a> {
    pub(super) title: String,
    pub(crate) scenarios: Vec<&'a Scenario>,
    /// A check has failed, or a target or a demand cannot be met.
    pub(crate) is_unmet: bool,
    pub(crate) sentence: Lazy<'a, String>,
    /// The tables come with the text that introduces them.
    pub(super) tables: Lazy<'a, Vec<Block>>,
    pub(super) notes: Lazy<'a, Vec<Block>>,
    pub(super) charts: Lazy<'a, Vec<Chart>>,
    /// These rows are `--format csv`, and `rows` in JSON.
    pub(crate) rows: Lazy<'a, Rows<'a>>,
    /// The fields of this object stand between `answer` and `rows` in JSON.
    pub(super) fields: Lazy<'a, Value>,

    /// These lists and tables complete the sentence.
    pub(super) points: Lazy<'a, Vec<Block>>,
    /// If there are sections, they are shown in place of the sentence.
    pub(super) sections: Lazy<'a, Vec<Section>>,
    /// A web page shows these in place of `tables`, since it is wider than a terminal.
    pub(super) wide_tables: Option<Lazy<'a, Vec<Block>>>,
    /// A post can choose one of these charts too, but the workbench leaves them out.
    pub(super) more_charts: Lazy<'a, Vec<Chart>>,
    pub(super) explorer: Option<Fallible<'a, SweepExplorer>>,
    /// Only the report's page has this, after the notes.
    pub(super) appendix: Lazy<'a, Vec<Block>>,
    pub(super) layout: PageLayout<'a>,
    /// These are all the CSV files by their paths, where `rows` as `COMMAND.csv` is not enough.
    pub(super) csv_files: Option<Lazy<'a, Vec<(String, Rows<'a>)>>>,
    /// This replaces the usual JSON object.
    pub(super) nested_json: Option<Lazy<'a, Json<'a>>>,
}

/// A section tells of one scenario, under its own heading and with its own sentence.
pub(super) struct Section {
    pub(super) heading: String,
    pub(super) preface: String,
    pub(super) sentence: String,
    pub(super) body: Vec<Block>,
}

/// A layout is the order of the parts on the report's page.
#[derive(Default)]
pub(super) enum PageLayout<'a> {
    /// The order is sentence, charts, tables, notes and rulings.
    #[default]
    Usual,
    /// The rulings are left out, since no ritual was played.
    WithoutRulings,
    TablesBeforeCharts,
    /// The tables are long, and fold away after the notes.
    TablesFolded,
    /// The question gives every block of the page.
    Custom(Fallible<'a, Vec<Block>>),
}

impl<'a> Report<'a> {
    /// Gives what a reader must know of how its lists were read.
    pub(crate) fn remarks(&self) -> BTreeSet<&'a String> {
        self.scenarios.iter().flat_map(|it| it.draft.remarks_on_its_list()).collect()
    }

    pub(crate) fn with_its_remarks(self) -> Self {
        let (remarks, notes) = (self.remarks(), self.notes);
        let remarks = move || remarks.iter().map(|&it| Block::Note(it.clone())).collect();
        Self { notes: lazy(move || joined([remarks(), notes.get()])), ..self }
    }

    /// Gives the tables as a web page shows them.
    pub(super) fn wide_tables(&self) -> Vec<Block> {
        self.wide_tables.as_ref().unwrap_or(&self.tables).get()
    }

    /// Gives the sentence with its points, or else each section as `tell` shows it.
    pub(super) fn opening(&self, tell: impl Fn(Section) -> Vec<Block>) -> Vec<Block> {
        let sections = self.sections.get();
        if sections.is_empty() {
            joined([vec![Block::Lead(self.sentence.get())], self.points.get()])
        } else {
            sections.into_iter().flat_map(tell).collect()
        }
    }

    /// Gives what the terminal, `--format markdown` and `--format html` show.
    pub(crate) fn brief(&self) -> Vec<Block> {
        joined([self.opening(Section::blocks), self.tables.get(), self.notes.get()])
    }

    pub(crate) fn json(&self) -> Json<'a> {
        if let Some(nested) = &self.nested_json {
            return nested.get();
        }
        let mut object = Map::from_iter([("answer".into(), self.sentence.get().into())]);
        if let Value::Object(fields) = self.fields.get() {
            object.extend(fields);
        }
        Json::Object(object.into(), vec![("rows", Json::Rows(self.rows.get()))])
    }
}

impl Section {
    pub(super) fn blocks(self) -> Vec<Block> {
        let Self { heading, preface, sentence, body } = self;
        joined([vec![Block::Heading(heading), Block::Note(preface), Block::Lead(sentence)], body])
    }
}

/// Makes a list of some points, if there are any.
pub(super) fn listed(points: impl IntoIterator<Item = String>) -> Vec<Block> {
    let points = Vec::from_iter(points);
    if points.is_empty() { Vec::new() } else { vec![Block::List(points)] }
}

pub(super) fn joined<const N: usize>(parts: [Vec<Block>; N]) -> Vec<Block> {
    parts.into_iter().flatten().collect()
}
