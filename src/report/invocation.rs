//! Records how a question was asked, and writes the command line that gives its answer again.

use crate::analysis::Analyst;
use crate::scenario::{Look, Scenario};
use std::path::PathBuf;

/// An invocation leaves out the flags that change no figure.
pub(crate) struct Invocation<'a> {
    pub(crate) command: &'static str,
    /// These are the expressions of a `roll`. With them, a scenario is named by `--in`.
    pub(crate) operands: Vec<String>,
    /// These are the files that were asked about, if they are not those of the answer's scenarios.
    pub(crate) files: Option<Vec<PathBuf>>,
    pub(crate) flags: Vec<String>,
    /// The analyst finds what only a page shows, such as the rulings that matter.
    pub(crate) analyst: Analyst<'a>,
    /// This says whether the scenarios are the examples, which have no files to name.
    pub(crate) is_built_in: bool,
    /// The rows of lists are laid over these scenarios.
    pub(crate) bases: Vec<PathBuf>,
    /// A conversion has these in the second system.
    pub(crate) characters: Vec<PathBuf>,
    pub(crate) look: Look,
}

impl Invocation<'_> {
    /// The command writes no file, so it cannot replace a report.
    pub(crate) fn line(&self, scenarios: &[&Scenario]) -> String {
        let drafts = scenarios.iter().map(|scenario| &scenario.draft).filter(|_| !self.is_built_in);
        let mut own = Vec::from_iter(drafts.clone());
        own.dedup_by(|row, first| row.row_origin().is_some() && row.path() == first.path());
        let asked =
            self.files.clone().unwrap_or_else(|| own.iter().map(|it| it.path().into()).collect());
        let has_rows = self.files.is_some() || drafts.clone().any(|it| it.row_origin().is_some());
        let bases = self.bases.iter().filter(|_| has_rows);
        // A whole path would tell readers about the author's machine, and change with it.
        let files =
            Vec::from_iter(asked.iter().chain(bases).chain(&self.characters).map(PathBuf::as_path));
        let mut whole = files.iter().filter(|file| file.is_absolute());
        let mut folders = whole.next().into_iter().flat_map(|first| first.ancestors().skip(1));
        let shared = folders.find(|folder| whole.clone().all(|file| file.starts_with(folder)));
        let files = files.iter().enumerate().flat_map(|(place, file)| {
            let within = shared.and_then(|shared| file.strip_prefix(shared).ok()).unwrap_or(file);
            let flag = match place {
                _ if !self.operands.is_empty() => Some("--in"),
                _ if place >= files.len() - self.characters.len() => Some("--as"),
                _ => (place >= asked.len()).then_some("--with"),
            };
            flag.map(String::from)
                .into_iter()
                .chain([within.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")])
        });
        // A space keeps an expression with a minus from being read as a flag.
        let operands = self
            .operands
            .iter()
            .map(|it| if it.starts_with('-') { format!(" {it}") } else { it.clone() });
        let words =
            ["augury", self.command].map(String::from).into_iter().chain(operands).chain(files);
        shell_line(words.chain(self.flags.iter().cloned()).chain(["--no-report".into()]))
    }
}

/// Double quotes mean the same to sh, cmd.exe and PowerShell, but for a few signs. Those get sh's quotes.
pub(crate) fn shell_line(words: impl Iterator<Item = String>) -> String {
    let quote = |word: String| match crate::words::printable(&word) {
        word if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=+:".contains(c)) => word,
        word if !word.contains(['"', '$', '`', '\\', '!']) => format!("\"{word}\""),
        word => shlex::try_quote(&word).map_or(word.clone(), |quoted| quoted.into_owned()),
    };
    words.map(quote).collect::<Vec<_>>().join(" ")
}
