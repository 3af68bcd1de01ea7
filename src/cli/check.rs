//! Defines the command `check`, which compares the figures with a baseline, or accepts them.

use super::Exit;
use super::flags::{Bases, Playing};
use super::output::{Printing, outlast_interrupts};
use crate::analysis::Progress;
use crate::error::Error;
use crate::keys::spelling;
use crate::report::formats::junit;
use crate::report::publish::{FolderLock, write_file};
use crate::study;
use std::path::{Path, PathBuf};

/// Did an edit move the balance? Exits 1 if it did, or if an expectation is broken
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury check first.toml --accept\n  augury check first.toml --format markdown --junit balance.xml"
)]
pub(super) struct CheckCommand {
    /// Scenario files, lists or folders [default: ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The figures to compare with [default: reports/baseline.csv]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write today's figures to the baseline, and leave its other scenarios as they are
    #[arg(long)]
    accept: bool,
    /// Drift to allow, as in 0.01 or 1%: absolute for a chance or any figure up to 1, and a share of a larger one
    #[arg(long, value_name = "X", value_parser = tolerance, default_value = "0")]
    tolerance: f64,
    /// Write the findings as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Accepted for the sake of scripts; check writes no report
    #[arg(long, hide = true)]
    no_report: bool,
    #[command(flatten)]
    bases: Bases,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    printing: Printing,
}

fn tolerance(typed: &str) -> Result<f64, String> {
    spelling::fraction(typed)
        .filter(|tolerance| (0.0..1.0).contains(tolerance))
        .ok_or_else(|| "give a fraction from 0 to under 1, as in 0.01 or 1%".into())
}

/// `--junit *.toml`, with the file's name forgotten, must not eat a scenario.
fn may_take_junit(path: &Path) -> Result<(), Error> {
    let is_junit = |bytes: Vec<u8>| bytes.is_empty() || junit::is_junit(&bytes);
    if path.is_file() && !std::fs::read(path).is_ok_and(is_junit) {
        return Err(Error::with_help(
            format!("--junit will not overwrite {}, which is not a JUnit report", path.display()),
            "give it a file of its own, as in --junit balance.xml",
        ));
    }
    Ok(())
}

/// Has git keep both sides of a merge, so that branches which each add a scenario never conflict.
fn ease_merges(baseline: &Path, progress: &dyn Progress) -> Result<(), Error> {
    let attributes = baseline.with_file_name(".gitattributes");
    let is_in_git = std::path::absolute(baseline)
        .is_ok_and(|path| path.ancestors().any(|folder| folder.join(".git").exists()));
    let name = baseline.file_name().unwrap_or_default().to_string_lossy();
    let line = format!(
        "/{} merge=union\n",
        name.replace(|c: char| c.is_whitespace() || "[]*\\".contains(c), "?")
    );
    let old = std::fs::read_to_string(&attributes).ok();
    if !is_in_git || old.as_ref().is_some_and(|old| old.contains(line.trim())) {
        return Ok(());
    }
    let is_ours = |old: &String| {
        old.ends_with('\n')
            && old.lines().all(|line| line.starts_with('/') && line.ends_with(" merge=union"))
    };
    if attributes.is_symlink() || attributes.exists() && !old.as_ref().is_some_and(is_ours) {
        progress.note(&format!(
            "to let git merge the baseline, add this line to {}: {}",
            attributes.display(),
            line.trim()
        ));
    } else {
        write_file(&attributes, (old.unwrap_or_default() + &line).as_bytes())?;
        progress
            .note(&format!("commit {} too: it lets git merge the baseline", attributes.display()));
    }
    Ok(())
}

impl CheckCommand {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let Self { paths, baseline, accept, tolerance, junit, bases, playing, printing, .. } = self;
        let check = study::Check { paths, baseline, tolerance };
        junit.as_deref().map_or(Ok(()), may_take_junit)?;
        playing.study(printing.quiet, |study, display| {
            let study = bases.laid_on(study);
            // Two runs that accept different files must not undo each other.
            let folder = check.baseline().parent().filter(|_| accept);
            let _turn =
                folder.map(|folder| FolderLock::at(folder, |waiting| display.note(&waiting)));
            let answer = if accept { study.accept(&check) } else { study.check(&check) }?;
            outlast_interrupts();
            if let Some(baseline) = answer.baseline() {
                write_file(check.baseline(), &baseline)?;
                ease_merges(check.baseline(), display)?;
            }
            let exit = printing.print(&answer, display)?;
            if let Some((path, xml)) = junit.zip(answer.junit()) {
                // It may name the baseline, which has only now been written.
                may_take_junit(&path)?;
                write_file(&path, xml.as_bytes())?;
            }
            Ok(exit)
        })
    }
}
