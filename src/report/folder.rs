//! Gathers the files of a report's folder: its tables, charts and pages.

use super::charts::Chart;
use super::data::Rows;
use super::document::{Block, Page};
use super::formats::{csv, html, markdown};
use super::pages::layout;
use super::{Invocation, Report};
use crate::analysis::Progress;
use crate::error::Error;
use rayon::prelude::*;
use std::io::{self, Write};

/// A post copies its author's pictures into this folder.
pub(super) const PICTURES_FOLDER: &str = "pictures/";

/// A folder has each file's path and its contents.
pub(crate) type Folder<'a> = Vec<(String, Contents<'a>)>;

pub(crate) enum Contents<'a> {
    Bytes(Vec<u8>),
    /// A table is streamed as CSV, since that of a large sweep is too large to hold.
    Table(Rows<'a>),
}

impl From<String> for Contents<'_> {
    fn from(text: String) -> Self {
        Self::Bytes(text.into_bytes())
    }
}

impl Contents<'_> {
    pub(crate) fn write(&self, to: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => to.write_all(bytes),
            Self::Table(rows) => csv::stream_to_a_file(rows, to),
        }
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).expect("memory can be written to");
        bytes
    }
}

/// Extras are what a report holds beyond the usual files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extras {
    /// Each chart is written as PNG too.
    pub png: bool,
    /// A run writes `endings.csv` too.
    pub endings: bool,
    /// The tables are written as a workbook too, `tables.xlsx`.
    pub xlsx: bool,
}

/// `more` are tables beyond the report's own.
pub(crate) fn files<'a>(
    report: &Report<'a>,
    invocation: &Invocation,
    extras: Extras,
    more: Option<(String, Rows<'a>)>,
) -> Result<Folder<'a>, Error> {
    let tables = || match &report.csv_files {
        Some(files) => files.get(),
        None => vec![(format!("{}.csv", invocation.command), report.rows.get())],
    };
    let (mut tables, page) = rayon::join(tables, || layout::page(report, invocation));
    let page = page?;
    tables.extend(more);
    #[cfg(not(target_family = "wasm"))]
    let workbook = extras.xlsx.then(|| super::formats::xlsx::write(&tables)).transpose()?;
    let mut files =
        Folder::from_iter(tables.into_iter().map(|(path, rows)| (path, Contents::Table(rows))));
    #[cfg(not(target_family = "wasm"))]
    files.extend(workbook.map(|workbook| ("tables.xlsx".into(), Contents::Bytes(workbook))));
    files.extend(pictures(&page, extras.png, invocation.analyst.progress)?);
    let texts =
        markdown::pages(&page).into_iter().chain([("index.html".into(), html::page(&page))]);
    files.extend(texts.map(|(path, text)| (path, text.into())));
    Ok(files)
}

/// Gives the files of a page's charts and explorers.
pub(super) fn pictures(
    page: &Page,
    png: bool,
    progress: &dyn Progress,
) -> Result<Folder<'static>, Error> {
    if png && !page.charts().iter().all(|chart| chart.suits_png()) {
        progress.warn(
            "a PNG cannot show all the letters of some name, or sets them backwards; use the SVG",
        );
    }
    if let Some(height) =
        page.charts().iter().filter_map(|chart| chart.outgrown_height()).reduce(f64::max)
    {
        progress.warn(&format!(
            "a chart needs a height of {height} for its text; make it wider, or its title shorter"
        ));
    }
    let chart_files = |chart: &&Chart| {
        let path = |extension| format!("charts/{}.{extension}", chart.name);
        let mut files = vec![
            (path("svg"), chart.svg().as_bytes().to_vec()),
            (path("csv"), csv::write(&chart.data)),
        ];
        files.extend(png.then(|| chart.png()).transpose()?.map(|image| (path("png"), image)));
        Ok(files)
    };
    let charts = page.charts().par_iter().map(chart_files).collect::<Result<Vec<_>, Error>>()?;
    let mut files = Folder::from_iter(
        charts.into_iter().flatten().map(|(path, bytes)| (path, Contents::Bytes(bytes))),
    );
    for block in page.all_blocks() {
        if let Block::Explorer(explorer) = block {
            // A frame in somebody's blog may name an explorer by its number.
            let numbered = explorer.number.map(|number| format!("explorers/{number}.html"));
            let paths = [explorer.file.clone()].into_iter().chain(numbered);
            files.extend(paths.map(|path| (path, html::explorer(explorer).into())));
        }
    }
    Ok(files)
}
