//! An author's own Markdown, with Augury's answers in the places that ask for them.

mod assumptions;
mod slots;
mod writing;

pub(crate) use slots::{Form, Slot};
pub(super) use writing::PICTURES_FOLDER;

use super::document::{Block, Page};
use super::{Invocation, Report, figures};
use crate::analysis::{Estimate, Results};
use crate::error::{Diagnostic, Error, Location, Source};
use crate::files::{Files, read_text};
use crate::scenario::{Measure, Scenario};
use assumptions::Assumptions;
use std::path::Path;
use std::sync::Arc;

/// What a block can show of an answer.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Part {
    Sentence,
    Chart,
    Table,
    Explorer,
}

enum Filling {
    Figure(String),
    Blocks(Vec<Block>),
}

pub(crate) struct Post {
    source: Arc<Source>,
    pub(crate) slots: Vec<Slot>,
    /// For each slot so far.
    fillings: Vec<Filling>,
    assumptions: Assumptions,
}

impl Post {
    pub(crate) fn read(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let Source { name, text } = read_text(files, path)?;
        let source = Arc::new(Source { name, text: text.replace("\r\n", "\n") });
        Ok(Self {
            slots: slots::find(&source)?,
            source,
            fillings: Vec::new(),
            assumptions: Assumptions::default(),
        })
    }

    /// The error, at the post's line or with a note of it.
    pub(crate) fn blaming(&self, slot: &Slot, error: Error) -> Error {
        let blame = |problem: &Diagnostic| {
            Err::<(), _>(match problem.location {
                None => problem
                    .clone()
                    .at(Location { source: self.source.clone(), span: Some(slot.asked_at.clone()) })
                    .into(),
                Some(_) => Error::from(problem.clone()).noting(format_args!(
                    "asked at {}:{}",
                    self.source.name,
                    self.source.line_number(slot.asked_at.start)
                )),
            })
        };
        Error::gather(error.diagnostics().iter().map(blame)).err().unwrap_or(error)
    }

    pub(crate) fn add_figure(&mut self, scenario: &Scenario, results: &Results, measure: Measure) {
        let figure = match measure.metric() {
            Some(metric) if results.sheet.metric(metric).is_none() => {
                Estimate { has_no_such_rule: true, ..Estimate::default() }
            }
            _ => results.measure(measure),
        };
        let said = if figure.margin() > 0.0 { figures::figure } else { figures::in_a_range };
        self.fillings.push(Filling::Figure(said(&figure, measure.unit())));
        self.assumptions.add(&[scenario], figure.only_trials().is_some());
    }

    pub(crate) fn add_trace(&mut self, told: String) {
        self.fillings.push(Filling::Blocks(vec![Block::Code(told)]));
    }

    /// With no `parts`, it shows the sentence, the chart if there is one, and the table.
    pub(crate) fn add_answer(
        &mut self,
        report: &dyn Report,
        invocation: &Invocation,
        parts: &[Part],
    ) -> Result<(), Error> {
        let number = 1 + self
            .fillings
            .iter()
            .filter(|filling| matches!(filling, Filling::Blocks(_)))
            .count();
        let is_sampled = report
            .brief()
            .iter()
            .any(|block| matches!(block, Block::Note(note) if note.contains(figures::MARGIN_NOTE)));
        self.assumptions.add(&report.scenarios(), is_sampled);
        let needs_a_page =
            parts.is_empty() || parts.contains(&Part::Chart) || parts.contains(&Part::Explorer);
        let mut page = if needs_a_page {
            report.styled_page(invocation)?
        } else {
            Page { title: String::new(), blocks: Vec::new() }
        };
        let mut blocks = Vec::new();
        for part in
            if parts.is_empty() { &[Part::Sentence, Part::Chart, Part::Table] } else { parts }
        {
            match part {
                Part::Sentence => blocks.extend(
                    report
                        .brief()
                        .into_iter()
                        .filter(|block| matches!(block, Block::Lead(_) | Block::List(_))),
                ),
                Part::Table => {
                    blocks.extend(report.brief().into_iter().filter(|block| match block {
                        Block::Note(note) => !self.assumptions.has(note),
                        _ => matches!(block, Block::Table(_) | Block::Text(_)),
                    }))
                }
                Part::Chart => match page.take_charts().into_iter().next() {
                    Some(mut chart) => {
                        (chart.name, chart.heatmap) = (format!("{number}-{}", chart.name), None);
                        blocks.push(Block::Charts(vec![chart]));
                    }
                    None if parts.is_empty() => {}
                    None => {
                        return Err(Error::with_help(
                            "this answer has no chart",
                            "show its sentence or its table",
                        ));
                    }
                },
                Part::Explorer => {
                    let found = page
                        .blocks
                        .extract_if(.., |block| matches!(block, Block::Explorer(_)))
                        .next();
                    let Some(Block::Explorer(mut explorer)) = found else {
                        return Err(Error::with_help(
                            "only the sweep of one scenario has an explorer",
                            "show a chart or a table",
                        ));
                    };
                    (explorer.id, explorer.file) =
                        (number.to_string(), format!("explorers/{number}.html"));
                    blocks.push(Block::Explorer(explorer));
                }
            }
        }
        self.fillings.push(Filling::Blocks(blocks));
        Ok(())
    }
}
