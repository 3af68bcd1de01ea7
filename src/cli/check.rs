use super::Exit;
use super::flags::{Playing, spelt};
use super::output::Printing;
use crate::Error;
use crate::analysis::baseline::Baseline;
use crate::keys::spelling;
use crate::report::formats::junit;
use crate::report::pages::check::Checked;
use crate::report::publish::write_file;
use crate::report::shell_line;
use std::path::{Path, PathBuf};

const USUAL_BASELINE: &str = "reports/baseline.csv";

/// Did an edit move the balance? Exits 1 if it did, or if an expectation is broken
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury check first.toml --accept\n  augury check first.toml --format markdown --junit balance.xml"
)]
pub(super) struct Check {
    /// Scenario files or folders [default: ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The figures to compare with [default: reports/baseline.csv]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write today's figures to the baseline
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
        return Err(Error::new(format!(
            "--junit will not overwrite {}, which is not a JUnit report\n  = help: give it a file of its own, as in --junit balance.xml",
            path.display()
        )));
    }
    Ok(())
}

impl Check {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let Self { paths, baseline, accept, tolerance, junit, playing, printing, .. } = self;
        let accept_command = |keeps_exact_figures: bool| {
            let flags = playing
                .spelt()
                .into_iter()
                .filter(|flag| !(keeps_exact_figures && flag == "--no-exact"));
            let words = ["augury", "check"].map(String::from).into_iter();
            let words = words.chain(paths.iter().map(|path| path.display().to_string()));
            let baseline = spelt("baseline", baseline.iter().map(|path| path.display()));
            shell_line(words.chain(baseline).chain(flags).chain(["--accept".into()]))
        };
        let path = baseline.clone().unwrap_or_else(|| USUAL_BASELINE.into());
        junit.as_deref().map_or(Ok(()), may_take_junit)?;

        // A gate over the built-in examples would pass whatever became of the user's own files.
        let (scenarios, _) = super::run::find(&paths, None, &playing, &printing)?;
        let accepted = if accept {
            Baseline::may_replace(&path).map(|()| None)?
        } else {
            Some(Baseline::read(&path, &accept_command(false))?)
        };
        let today = playing.study(printing.quiet, |analyst| analyst.snapshot(&scenarios))?;
        if accept {
            write_file(&path, &today.baseline.to_csv())?;
        }
        let findings = today.against(accepted.as_ref().unwrap_or(&today.baseline), tolerance);
        let checked = Checked {
            findings,
            accept_command: accept_command(accepted.as_ref().is_some_and(Baseline::is_exact)),
            accepted: accept.then(|| path.display().to_string()),
        };
        printing.print(&checked)?;
        if let Some(junit) = junit {
            // It may name the baseline, which has only now been written.
            may_take_junit(&junit)?;
            write_file(&junit, checked.junit().as_bytes())?;
        }
        Ok(Exit::met_if(checked.passes()))
    }
}
