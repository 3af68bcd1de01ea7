//! Arranges the parts of any answer as a report's page, or as a piece of the workbench's page.

use super::notes::{credits, reproduction};
use super::rulings;
use crate::error::Error;
use crate::report::answer::{PageLayout, Section, joined};
use crate::report::document::{Block, Link, Page, SweepExplorer};
use crate::report::formats::html;
use crate::report::{Invocation, Report};

/// Gives the page of a report, with the author's title and sizes for its charts.
pub(in crate::report) fn page(report: &Report, invocation: &Invocation) -> Result<Page, Error> {
    let blocks = match &report.layout {
        PageLayout::Custom(blocks) => blocks(invocation)?,
        _ => joined([body(report, invocation)?, report.appendix.get(), footer(report, invocation)]),
    };
    let mut page = Page { title: report.title.clone(), blocks };
    page.restyle(&invocation.look).map(|()| page)
}

fn body(report: &Report, invocation: &Invocation) -> Result<Vec<Block>, Error> {
    let mut pictures = vec![Block::Charts(report.charts.get())];
    if let Some(explorer) = &report.explorer {
        pictures.extend(with_embedding(explorer(invocation)?));
    }
    let sentence = vec![Block::Lead(report.sentence.get())];
    let points = report.points.get();
    let (tables, notes) = (report.wide_tables(), report.notes.get());
    Ok(joined(match report.layout {
        PageLayout::TablesBeforeCharts => [sentence, points, tables, pictures, notes],
        PageLayout::TablesFolded => {
            [sentence, pictures, points, notes, vec![Block::Fold("The table".into(), tables)]]
        }
        _ => [sentence, pictures, points, tables, notes],
    }))
}

fn with_embedding(explorer: SweepExplorer) -> [Block; 2] {
    let frame = format!(
        "<iframe src=\"{}\" title=\"Ritual odds\" width=\"100%\" height=\"{}\" style=\"border: 0\"></iframe>",
        explorer.file,
        explorer.height()
    );
    let how = "Upload the explorer's file to your site, and put this in the post:";
    let embedding = vec![Block::Text(how.into()), Block::Code(frame)];
    [Block::Explorer(explorer), Block::Fold("Embed the explorer".into(), embedding)]
}

fn footer(Report { scenarios, layout, .. }: &Report, invocation: &Invocation) -> Vec<Block> {
    let mut blocks = match layout {
        PageLayout::WithoutRulings => Vec::new(),
        _ => rulings::of_each(scenarios),
    };
    let stem = if invocation.command == "run" { "summary" } else { invocation.command };
    let link = Link { text: "Every figure, as CSV".into(), file: format!("{stem}.csv") };
    blocks.extend([
        Block::Links(vec![link]),
        reproduction(invocation, scenarios),
        credits(scenarios),
    ]);
    blocks
}

/// Gives an answer as HTML for the workbench, whose page has its own headings.
pub(crate) fn fragment(report: &Report, invocation: &Invocation) -> String {
    let mut charts = report.charts.get();
    for (place, chart) in charts.iter_mut().enumerate() {
        chart.restyle(&invocation.look, place == 0);
        chart.heatmap = None;
    }
    let more = charts.split_off(charts.len().min(2));
    let mut blocks = report.opening(Section::blocks);
    let lead = blocks.iter().position(|block| matches!(block, Block::Lead(_)));
    let after = lead.filter(|_| report.sections.get().len() == 1).map_or(blocks.len(), |at| at + 1);
    blocks.insert(after, Block::Charts(charts));
    blocks.extend(joined([report.wide_tables(), report.notes.get()]));
    if report.sections.get().len() == 1 {
        blocks.remove(0);
    }
    let mut blocks = Vec::from_iter(blocks.into_iter().map(Block::demoted));
    if !more.is_empty() {
        blocks.push(Block::Fold("More charts".into(), vec![Block::Charts(more)]));
    }
    blocks.extend(rulings::of_each(&report.scenarios));
    blocks.push(credits(&report.scenarios));
    html::blocks(&blocks).into_string()
}
