//! The files of a report.

use super::charts::Chart;
use super::formats::{csv, html, markdown};
use super::{Invocation, Report};
use crate::error::Error;
use rayon::prelude::*;

/// Each file's path in the folder, and its contents.
pub(crate) type Folder = Vec<(String, Vec<u8>)>;

pub(crate) fn files(
    report: &dyn Report,
    invocation: &Invocation,
    png: bool,
) -> Result<Folder, Error> {
    let (page, tables) =
        rayon::join(|| report.page(invocation), || report.tables(invocation.command));
    let page = page?;
    let mut files = Folder::from_par_iter(
        tables.into_par_iter().map(|(path, frame)| (path, csv::write(&frame))),
    );
    if png && !page.charts().iter().all(|chart| chart.suits_png()) {
        invocation.analyst.progress.warn(
            "a PNG cannot show all the letters of some name, or sets them backwards; use the SVG",
        );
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
    files.extend(
        page.charts()
            .par_iter()
            .map(chart_files)
            .collect::<Result<Vec<_>, Error>>()?
            .into_iter()
            .flatten(),
    );
    let explorers = page
        .explorers()
        .into_iter()
        .map(|explorer| (explorer.file.clone(), html::explorer(explorer)));
    let texts =
        explorers.chain(markdown::pages(&page)).chain([("index.html".into(), html::page(&page))]);
    files.extend(texts.map(|(path, text)| (path, text.into_bytes())));
    Ok(files)
}
