//! Defines the flags that name a book, and those that save one.

use super::flags::Bases;
use super::output::Reporting;
use crate::error::Error;
use crate::scenario::{Draft, SavedBook};
use crate::study::{Answer, Study};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct BookFlags {
    /// A scenario; or a book, which is a list, a folder or several files
    #[arg(value_name = "PATH", required = true)]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) bases: Bases,
}

impl BookFlags {
    /// Gives the study with the book's casters, and the book.
    pub(super) fn read<'a>(&self, study: Study<'a>) -> Result<(Study<'a>, Vec<Draft>), Error> {
        let study = self.bases.laid_on(study);
        study.find(&self.paths).map(|drafts| (study, drafts))
    }

    /// Gives the scenario, if one file was named and no caster.
    pub(super) fn only_scenario<'d>(&self, drafts: &'d [Draft]) -> Option<&'d Draft> {
        let is_named =
            |it: &&Draft| it.row_origin().is_none() && Path::new(it.path()) == self.paths[0];
        drafts.first().filter(is_named).filter(|_| drafts.len() == 1)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Saving {
    /// Write the result as a list (.csv) or as a scenario (.toml)
    #[arg(long, value_name = "FILE")]
    pub(super) save: Option<PathBuf>,
    /// Let --save replace a file
    #[arg(long, requires = "save")]
    force: bool,
}

impl Saving {
    /// Refuses what could not be saved, before any time is spent on a search.
    pub(super) fn check(
        &self,
        drafts: &[Draft],
        reporting: &Reporting,
        command: &str,
    ) -> Result<(), Error> {
        let Some(path) = &self.save else { return Ok(()) };
        let table = reporting.folder(command).map(|it| it.join(command).with_extension("csv"));
        let whole = |path: &Path| std::path::absolute(path).ok();
        if table.is_some_and(|table| whole(&table) == whole(path)) {
            let message = format!("{} is where the report puts its own table", path.display());
            return Err(Error::with_help(message, "save under another name"));
        } else if path.symlink_metadata().is_ok() && !self.force {
            let message = format!("{} is there already", path.display());
            return Err(Error::with_help(
                message,
                "name another file, or add --force to replace it",
            ));
        }
        SavedBook::check_the_name(path, drafts)
    }

    /// The file is written whole or not at all.
    pub(super) fn write(&self, answer: &Answer) -> Result<(), Error> {
        let Some(path) = &self.save else { return Ok(()) };
        let (contents, folder) =
            (answer.saved_as(path)?, Path::new(".").join(path.parent().unwrap_or(path)));
        let write = || {
            std::fs::create_dir_all(&folder)?;
            let mut file = tempfile::Builder::new()
                .make_in(&folder, |path| std::fs::File::create_new(path))?;
            file.write_all(&contents)?;
            Ok(if self.force { file.persist(path) } else { file.persist_noclobber(path) }?)
        };
        write().map_err(|error: std::io::Error| {
            Error::new(format!("cannot write {}: {error}", path.display()))
        })?;
        answer.invocation.analyst.progress.note(&format!("the result is in {}", path.display()));
        Ok(())
    }
}
