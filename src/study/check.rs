//! Holds [`Study::check`] and [`Study::accept`], which compare today's figures with a baseline, and
//! renew it.

use super::answer::AnswerKind;
use super::{Answer, Study, spelt};
use crate::analysis::baseline::{Baseline, Damage, Unusable};
use crate::analysis::check::Scope;
use crate::error::Error;
use crate::report::pages::check::CheckFindings;
use crate::report::shell_line;
use crate::words::quoted;
use std::io::ErrorKind;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// A check says what [`Study::check`] and [`Study::accept`] are to hold against what.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// These scenario files and folders are checked. With none, the folder `scenarios` is.
    pub paths: Vec<PathBuf>,
    /// The baseline is this file, or else `reports/baseline.csv`.
    pub baseline: Option<PathBuf>,
    /// So much drift is allowed: absolute for a figure up to 1, and a share of a larger one.
    pub tolerance: f64,
}

impl Check {
    pub(crate) fn baseline(&self) -> &Path {
        self.baseline.as_deref().unwrap_or(Path::new("reports/baseline.csv"))
    }
}

impl<'a> Study<'a> {
    /// Did an edit move the balance? [`Answer::is_met`] says that it did not.
    ///
    /// # Errors
    /// If a scenario is wrong, or the baseline is missing, damaged or from a newer Augury.
    pub fn check(&self, check: &Check) -> Result<Answer<'a>, Error> {
        self.check_or_accept(check, false)
    }

    /// Takes today's figures for right. Nothing is written: [`Answer::baseline`] has the new
    /// baseline, with the scenarios that were not asked about as they were.
    ///
    /// # Errors
    /// If a scenario is wrong, or replacing the baseline would lose something.
    pub fn accept(&self, check: &Check) -> Result<Answer<'a>, Error> {
        self.check_or_accept(check, true)
    }

    fn check_or_accept(&self, check: &Check, is_accepting: bool) -> Result<Answer<'a>, Error> {
        // A check of the built-in examples would pass whatever became of the user's own files.
        let paths = if check.paths.is_empty() {
            vec![self.usual_folder().ok_or_else(no_folder)?]
        } else {
            check.paths.clone()
        };
        let scenarios = self.scenarios(&self.find(&paths)?)?;
        let (path, name) = (check.baseline(), check.baseline().display());
        let (accepted, damage) = match self.files.read(path, u64::MAX) {
            Err(error) if error.kind() == ErrorKind::NotFound && is_accepting => {
                (Baseline::default(), None)
            }
            Err(error) => {
                let help = format!(
                    "restore it, or record today's figures with `{}`",
                    self.accept_command(check, false)
                );
                return Err(Error::with_help(
                    format!("cannot use the baseline {name}: {error}"),
                    help,
                ));
            }
            Ok(bytes) => {
                Baseline::from_csv(&bytes).map_err(|why| unusable(path, &why, is_accepting))?
            }
        };
        let accept_command = self.accept_command(check, accepted.is_exact());
        if let Some(damage) = damage.as_ref().filter(|_| !is_accepting) {
            let help = match damage {
                Damage::Merge { .. } => format!(
                    "`{accept_command}` settles it, and keeps the other scenarios of both sides"
                ),
                _ => format!("restore it, or record today's figures with `{accept_command}`"),
            };
            return Err(Error::with_help(
                format!("cannot use the baseline {name}: {damage}"),
                help,
            ));
        }

        let scope = Scope::new(self.files, &paths, &scenarios, path, &accepted, is_accepting);
        let tolerance = if is_accepting { 0.0 } else { check.tolerance };
        let verdicts = self.analyst.snapshot(&scenarios, &scope)?.against(&scope, tolerance);
        if let Some(damage) = damage
            && let Some(other) = verdicts.left_alone.iter().find(|other| damage.touches(other))
        {
            let why = format!(
                "will not overwrite {name}: {damage}, and this run leaves out {}",
                quoted(other)
            );
            return Err(Error::with_help(why, "restore it, or accept all its scenarios at once"));
        }
        let checked = CheckFindings {
            verdicts,
            accept_command,
            accepted: is_accepting.then(|| name.to_string()),
            is_first: accepted.is_empty(),
        };
        Ok(Answer::new(AnswerKind::Check(checked), self.invocation("check", Vec::new())))
    }

    /// Gives the folder `scenarios`, if it is there.
    pub(crate) fn usual_folder(&self) -> Option<PathBuf> {
        let folder = PathBuf::from("scenarios");
        (!matches!(self.files.list(&folder, &mut drop), Ok(None))).then_some(folder)
    }

    fn accept_command(&self, check: &Check, keeps_exact_figures: bool) -> String {
        let typed = |path: &PathBuf| path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let mut flags = self
            .invocation(
                "check",
                [
                    spelt("with", self.bases.iter().map(typed)),
                    spelt("baseline", check.baseline.iter().map(typed)),
                ]
                .concat(),
            )
            .flags;
        flags.retain(|flag| !(keeps_exact_figures && flag == "--no-exact"));
        let words =
            ["augury", "check"].map(String::from).into_iter().chain(check.paths.iter().map(typed));
        shell_line(words.chain(flags).chain(["--accept".into()]))
    }
}

fn no_folder() -> Error {
    Error::with_help(
        "there is no scenarios folder here",
        "name your scenario files, or their folder",
    )
}

fn unusable(path: &Path, why: &Unusable, is_accepting: bool) -> Error {
    let refusal = if is_accepting { "will not overwrite" } else { "cannot use the baseline" };
    Error::with_help(
        format!("{refusal} {}: {why}", path.display()),
        "name another file with --baseline",
    )
}
