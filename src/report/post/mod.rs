//! Fills an author's own Markdown with Augury's answers, in the places that ask for them.

mod assumptions;
mod attachments;
mod links;
mod page;
mod slots;
mod writing;

pub(crate) use slots::{PostSlot, SlotForm};

use super::answer::{Section, joined};
use super::charts::{self, Chart};
use super::document::{Block, SweepExplorer};
use super::{Invocation, Report, figures};
use crate::analysis::{Estimate, Results};
use crate::error::{Diagnostic, Error, Location, Source};
use crate::files::{Files, read_text};
use crate::keys::spelling::slug;
use crate::scenario::{Look, Measure, Scenario};
use crate::words::shortened;
use assumptions::Assumptions;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

/// `--show` picks among these parts of a [`Report`].
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ShownPart {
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
    pub(crate) slots: Vec<PostSlot>,
    /// There is a filling for each slot so far.
    fillings: Vec<Filling>,
    assumptions: Assumptions,
    explorer_ids: HashSet<String>,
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
            explorer_ids: HashSet::new(),
        })
    }

    /// Points an error at the post's line, or notes that line in it.
    pub(crate) fn blaming(&self, slot: &PostSlot, error: Error) -> Error {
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

    /// Words a figure, and notes what it assumes.
    pub(crate) fn figure(
        &mut self,
        scenario: &Scenario,
        results: &Results,
        measure: &Measure,
    ) -> String {
        let figure = match measure.metric() {
            Some(metric) if results.sheet.metric(metric).is_none() => Estimate::no_such_rule(),
            _ => results.measure(measure),
        };
        let said = figures::in_a_sentence(&figure, measure.unit());
        let label = format!("the {said} of {}", shortened(&scenario.name, 60));
        self.assumptions.add(label, &[scenario], figure.trials_if_unsolved().is_some());
        said
    }

    pub(crate) fn add_figure(&mut self, said: String) {
        self.fillings.push(Filling::Figure(said));
    }

    /// Names an explorer by what it sweeps, so that a link to it survives changes elsewhere in the post.
    fn explorer_id(&mut self, explorer: &SweepExplorer) -> String {
        let keys = explorer.controls.iter().map(|control| format!(" {}", control.key));
        let name = slug(&shortened(&explorer.title, 40)) + &String::from_iter(keys);
        let name = String::from_iter(slug(&name).chars().take(80));
        let mut ids =
            (1..).map(|repeat| if repeat == 1 { name.clone() } else { format!("{name}-{repeat}") });
        ids.find(|id| self.explorer_ids.insert(id.clone())).unwrap_or_default()
    }

    pub(crate) fn add_trace(&mut self, told: String) {
        self.fillings.push(Filling::Blocks(vec![Block::Code(told)]));
    }

    /// With no `parts`, it shows the sentence, the chart if there is one, and the table.
    pub(crate) fn add_answer(
        &mut self,
        report: &Report,
        invocation: &Invocation,
        parts: &[ShownPart],
    ) -> Result<(), Error> {
        let number = 1 + self.fillings.iter().filter(|it| matches!(it, Filling::Blocks(_))).count();
        let is_one_of_several = report.sections.get().len() > 1;
        let told = |Section { heading, preface, body, .. }| {
            let heading = Vec::from_iter(is_one_of_several.then_some(Block::Heading(heading)));
            joined([heading, vec![Block::Note(preface)], body])
        };
        let sections = report.sections.get().into_iter().flat_map(told).collect();
        let evidence = joined([sections, report.wide_tables(), report.notes.get()]);
        let mut evidence = Vec::from_iter(evidence.into_iter().map(Block::demoted));
        let is_sampled = evidence
            .iter()
            .any(|block| matches!(block, Block::Note(note) if note.contains(figures::MARGIN_NOTE)));
        let subject = match report.scenarios[..] {
            [only] => &only.name,
            _ => &report.title,
        };
        let label = format!("answer {number} ({})", shortened(subject, 60));
        self.assumptions.add(label, &report.scenarios, is_sampled);
        // A post gathers the notes that answers share at its end.
        evidence.retain(|block| !matches!(block, Block::Note(note) if self.assumptions.has(note)));
        let (usual, mut blocks) =
            ([ShownPart::Sentence, ShownPart::Chart, ShownPart::Table], Vec::new());
        let shown = if parts.is_empty() { &usual } else { parts };
        for (at, part) in shown.iter().enumerate() {
            match part {
                _ if shown[..at].contains(part) => {}
                ShownPart::Sentence => {
                    blocks.extend(report.opening(|Section { heading, sentence, .. }| {
                        vec![Block::Lead(if is_one_of_several {
                            format!("{heading}: {sentence}")
                        } else {
                            sentence
                        })]
                    }))
                }
                ShownPart::Table => blocks.append(&mut evidence),
                ShownPart::Chart => match chosen_chart(report, &invocation.look)? {
                    Some(mut chart) => {
                        (chart.name, chart.heatmap) = (format!("{number}-{}", chart.name), None);
                        blocks.push(Block::Charts(vec![chart]));
                    }
                    None if parts.is_empty() => {}
                    None => {
                        let fix = "show its sentence or its table";
                        return Err(Error::with_help("this answer has no chart", fix));
                    }
                },
                ShownPart::Explorer => {
                    let explorer = report.explorer.as_ref().ok_or_else(|| {
                        let fix = "show a chart or a table";
                        Error::with_help("only the sweep of one scenario has an explorer", fix)
                    })?;
                    let explorer = explorer(invocation)?;
                    let id = self.explorer_id(&explorer);
                    let (file, number) = (format!("explorers/{id}.html"), Some(number));
                    blocks.push(Block::Explorer(SweepExplorer { id, number, file, ..explorer }));
                }
            }
        }
        self.fillings.push(Filling::Blocks(blocks));
        Ok(())
    }
}

/// Gives the first chart that `--chart` allows, with the author's title and size.
fn chosen_chart(report: &Report, look: &Look) -> Result<Option<Chart>, Error> {
    let mut all = report.charts.get();
    if all.is_empty() || look.chart.is_some() {
        all.extend(report.more_charts.get());
    }
    charts::check_choice(&Vec::from_iter(&all), look)?;
    let mut chosen = all.into_iter().find(|chart| chart.is_chosen(look));
    chosen.iter_mut().for_each(|chart| chart.restyle(look, true));
    Ok(chosen)
}
