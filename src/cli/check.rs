use super::Exit;
use super::flags::{Playing, spelt};
use super::output::Printing;
use crate::Error;
use crate::analysis::baseline::Baseline;
use crate::keys::spelling;
use crate::report::pages::check::Checked;
use crate::report::publish::write_file;
use crate::report::shell_line;
use crate::scenario::Examples;
use std::path::PathBuf;

const USUAL_BASELINE: &str = "reports/baseline.csv";

/// Did an edit move the balance? Exits 1 if it did, or if an expectation is broken
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury check first.toml --accept\n  augury check first.toml --format markdown --junit balance.xml"
)]
pub(super) struct Check {
    /// Scenario files or folders [default: ./scenarios, or else the built-in examples]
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

impl Check {
    pub(super) fn execute(self, examples: Examples) -> Result<Exit, Error> {
        let Self { paths, baseline, accept, tolerance, junit, playing, printing, .. } = self;
        let words = ["augury", "check"]
            .map(String::from)
            .into_iter()
            .chain(paths.iter().map(|path| path.display().to_string()));
        let flags = [
            spelt("baseline", baseline.iter().map(|path| path.display())),
            playing.spelt(),
            vec!["--accept".into()],
        ];
        let accept_command = shell_line(words.chain(flags.concat()));
        let path = baseline.unwrap_or_else(|| USUAL_BASELINE.into());

        let (scenarios, _) = super::run::find(&paths, examples, &playing, &printing)?;
        let accepted = if accept {
            Baseline::may_replace(&path).map(|()| None)?
        } else {
            Some(Baseline::read(&path, &accept_command)?)
        };
        if junit.as_ref().is_some_and(|junit| {
            junit == &path
                || junit
                    .canonicalize()
                    .is_ok_and(|junit| path.canonicalize().is_ok_and(|path| path == junit))
        }) {
            return Err(Error::new(
                "--junit names the baseline itself\n  = help: give it a file of its own, as in --junit balance.xml",
            ));
        }
        let today = playing.study(printing.quiet, |study| study.snapshot(&scenarios))?;
        if accept {
            write_file(&path, &today.baseline.to_csv())?;
        }
        let findings = today.against(accepted.as_ref().unwrap_or(&today.baseline), tolerance);
        let checked = Checked {
            findings,
            accept_command,
            accepted: accept.then(|| path.display().to_string()),
        };
        printing.print(&checked)?;
        junit.map_or(Ok(()), |junit| write_file(&junit, checked.junit().as_bytes()))?;
        Ok(Exit::met_if(checked.passes()))
    }
}
