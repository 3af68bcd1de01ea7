//! Records how a question was asked, and writes the command line that gives its answer again.

use crate::analysis::Analyst;
use crate::files::tidied;
use crate::scenario::{Look, Scenario};
use crate::words::first_few;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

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
    /// Gives the command, which writes no file and so cannot replace a report. If it must be run in
    /// another folder than this one was, it also says what that folder holds.
    pub(crate) fn line_and_folder(&self, scenarios: &[&Scenario]) -> (String, Option<String>) {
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
        let (files, folder_of) = without_this_machine(&files);
        let files = files.iter().enumerate().flat_map(|(place, within)| {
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
        (
            shell_line(words.chain(self.flags.iter().cloned()).chain(["--no-report".into()])),
            folder_of,
        )
    }
}

/// Gives paths from the current folder if all are within it, and otherwise from the folder that they
/// share. Files that share none go by their names, as if they had been put together.
fn without_this_machine(files: &[&Path]) -> (Vec<PathBuf>, Option<String>) {
    if !files.iter().any(|file| file.is_absolute()) {
        return (files.iter().map(PathBuf::from).collect(), None);
    }
    let here = std::env::current_dir().unwrap_or_default();
    let whole = Vec::from_iter(files.iter().map(|file| tidied(&here.join(file))));
    let holds_all = |folder: &&Path| {
        folder.parent().is_some()
            && whole.iter().all(|file| file.starts_with(folder) && file != folder)
    };
    let usual = Some(here.as_path()).filter(holds_all);
    let folder = usual.or_else(|| whole[0].ancestors().find(holds_all));
    let within = Vec::from_iter(whole.iter().map(|file| {
        let within = folder.and_then(|folder| file.strip_prefix(folder).ok());
        PathBuf::from(within.map_or(file.file_name().unwrap_or_default(), Path::as_os_str))
    }));
    let tops = BTreeSet::from_iter(within.iter().filter_map(|file| file.iter().next()));
    let tops = first_few(tops.into_iter().map(|name| name.to_string_lossy().into()), 4);
    (within, usual.is_none().then_some(tops))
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
