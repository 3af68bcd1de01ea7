//! Results for people and programs to read.
//!
//! `pages` says what each command's answer is, once, as [`Block`]s and dataframes. `formats` has a
//! file for each way of writing those down.

mod charts;
mod document;
mod explorer;
mod figures;
pub(crate) mod formats;
pub(crate) mod manual;
pub(crate) mod pages;
pub(crate) mod publish;

pub(crate) use document::Block;

use crate::Error;
use crate::analysis::frame::Frame;
use document::Page;
use rayon::prelude::*;
use std::path::Path;

/// What a command prints.
pub(crate) trait Answer {
    /// For the terminal, and for `--format markdown`.
    fn brief(&self) -> Vec<Block>;
    /// For `--format csv`.
    fn frame(&self) -> Frame;
    fn json(&self) -> formats::json::Json;
}

/// What a command writes to its folder.
pub(crate) trait Report: Answer + Sync {
    fn page(&self, invocation: &Invocation) -> Page;
    /// The CSV files, by their paths in the folder.
    fn tables(&self) -> Vec<(String, Frame)>;
}

/// The command line, without what does not change a figure.
pub(crate) struct Invocation {
    pub(crate) command: &'static str,
    pub(crate) flags: Vec<String>,
    pub(crate) seed: Option<u64>,
    /// Whether the scenarios are the examples, which have no files to name.
    pub(crate) is_built_in: bool,
}

impl Invocation {
    fn line<'a>(&self, files: impl IntoIterator<Item = &'a str>) -> String {
        // A whole path would tell readers about the author's machine, and change with it.
        let files = Vec::from_iter(files.into_iter().filter(|_| !self.is_built_in).map(Path::new));
        let mut whole = files.iter().filter(|file| file.is_absolute());
        let mut folders = whole.next().into_iter().flat_map(|first| first.ancestors().skip(1));
        let shared = folders.find(|folder| whole.clone().all(|file| file.starts_with(folder)));
        let files = files.iter().map(|file| {
            let within = shared.and_then(|shared| file.strip_prefix(shared).ok()).unwrap_or(file);
            within.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        });
        shell_line(
            ["augury", self.command]
                .map(String::from)
                .into_iter()
                .chain(files)
                .chain(self.flags.iter().cloned()),
        )
    }
}

pub(crate) fn shell_line(words: impl Iterator<Item = String>) -> String {
    let quote = |word: String| match crate::words::printable(&word) {
        word if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=+,:".contains(c)) => word,
        word => shlex::try_quote(&word).map_or(word.clone(), |quoted| quoted.into_owned()),
    };
    words.map(quote).collect::<Vec<_>>().join(" ")
}

/// Every file of a report, by its path in the folder.
pub(crate) fn files(
    report: &impl Report,
    invocation: &Invocation,
    png: bool,
) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let (page, tables) = rayon::join(|| report.page(invocation), || report.tables());
    let mut files: Vec<_> =
        tables.par_iter().map(|(path, frame)| (path.clone(), formats::csv::write(frame))).collect();
    let chart_files = |chart: &&charts::Chart| {
        let path = |extension| format!("charts/{}.{extension}", chart.name);
        let mut files = vec![
            (path("svg"), chart.svg().as_bytes().to_vec()),
            (path("csv"), formats::csv::write(&chart.data)),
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
    files.extend(
        page.explorers().iter().map(|explorer| {
            (explorer.file.clone(), formats::html::explorer(explorer).into_bytes())
        }),
    );
    files.push(("README.md".into(), formats::markdown::page(&page).into_bytes()));
    files.push(("index.html".into(), formats::html::page(&page).into_bytes()));
    Ok(files)
}
