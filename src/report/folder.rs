//! The files of a report.

use super::charts::Chart;
use super::document::Page;
use super::formats::{csv, html, markdown};
use super::{Invocation, Report};
use crate::analysis::Progress;
use crate::analysis::frame::Frame;
use crate::error::Error;
use rayon::prelude::*;

/// Each file's path in the folder, and its contents.
pub(crate) type Folder = Vec<(String, Vec<u8>)>;

/// What a report holds beyond the usual files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extras {
    /// Each chart as PNG too.
    pub png: bool,
    /// For a run, `endings.csv`.
    pub endings: bool,
    /// The tables as a workbook too, `tables.xlsx`.
    pub xlsx: bool,
}

/// `more` are tables beyond the report's own.
pub(crate) fn files(
    report: &dyn Report,
    invocation: &Invocation,
    extras: Extras,
    more: Option<(String, Frame)>,
) -> Result<Folder, Error> {
    let mut tables = report.tables(invocation.command)?;
    tables.extend(more);
    let written = || {
        Folder::from_par_iter(
            tables.par_iter().map(|(path, frame)| (path.clone(), csv::write(frame))),
        )
    };
    let (page, mut files) = rayon::join(|| report.styled_page(invocation), written);
    let page = page?;
    #[cfg(not(target_family = "wasm"))]
    files.extend(
        extras
            .xlsx
            .then(|| super::formats::xlsx::write(&tables))
            .transpose()?
            .map(|workbook| ("tables.xlsx".into(), workbook)),
    );
    files.extend(pictures(&page, extras.png, invocation.analyst.progress)?);
    let texts =
        markdown::pages(&page).into_iter().chain([("index.html".into(), html::page(&page))]);
    files.extend(texts.map(|(path, text)| (path, text.into_bytes())));
    Ok(files)
}

/// The files of a page's charts and explorers.
pub(super) fn pictures(page: &Page, png: bool, progress: &dyn Progress) -> Result<Folder, Error> {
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
    let mut files =
        page.charts().par_iter().map(chart_files).collect::<Result<Vec<_>, Error>>()?.concat();
    files.extend(
        page.explorers()
            .into_iter()
            .map(|explorer| (explorer.file.clone(), html::explorer(explorer).into_bytes())),
    );
    Ok(files)
}
