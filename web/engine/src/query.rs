//! This module answers a question from the page by calling the matching method of `Study`.

use crate::worker;
use crate::workspace::{RequestError, Workspace};
use augury::{Answer, Error, Extras, Fit, Goal, Look, Method, Options, Progress, Study};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;

/// A preview samples this many trials when the scenario is too large to solve.
const PREVIEW_TRIALS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    Run,
    Sweep,
    Tune,
    Compare,
    Levers,
    Best,
    Advise,
    Trace,
}

/// `values` is one value or several, written as on the command line.
#[derive(Deserialize)]
struct KeyValues {
    key: String,
    values: String,
}

/// A rival is a file to compare the main one with, optionally with one key changed.
#[derive(Deserialize)]
struct Rival {
    file: PathBuf,
    #[serde(flatten)]
    change: KeyValues,
}

#[derive(Deserialize)]
pub struct Query {
    question: Question,
    /// For `tune`, the first entry is the key to tune, and the others give the rows of the table.
    vary: Vec<KeyValues>,
    rivals: Vec<Rival>,
    metric: String,
    target: String,
    minimize: bool,
    /// `best` considers only the choices whose chance of success is at least this.
    demand: String,
    outcome: String,
    seed: u32,
    title: String,
}

#[derive(Default)]
struct ProgressReporter(Mutex<ProgressState>);

#[derive(Default)]
struct ProgressState {
    expected: f64,
    jobs: f64,
    percent_sent: u32,
}

impl Progress for ProgressReporter {
    fn expect(&self, jobs: usize) {
        self.0.lock().into_iter().for_each(|mut state| state.expected += jobs as f64);
    }

    fn advance(&self, share: f64) {
        let Ok(mut state) = self.0.lock() else { return };
        state.jobs += share;
        let percent = (100.0 * state.jobs / state.expected.max(1.0)) as u32;
        if std::mem::replace(&mut state.percent_sent, percent) != percent {
            worker::send(&json!({ "percent": percent }));
        }
    }

    fn note(&self, note: &str) {
        worker::send(&json!({ "note": note }));
    }

    fn warn(&self, warning: &str) {
        self.note(warning);
    }
}

impl KeyValues {
    fn to_argument(&self) -> Option<String> {
        (!self.key.is_empty()).then(|| format!("{}={}", self.key, self.values))
    }
}

fn non_blank(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

fn to_json(answer: &Answer) -> Result<Value, Error> {
    let csv = String::from_utf8_lossy(&answer.csv()).into_owned();
    Ok(
        json!({ "sentence": answer.sentence(), "html": answer.fragment()?, "csv": csv, "command": answer.command() }),
    )
}

impl Query {
    fn evaluate<'a>(&self, workspace: &Workspace, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let mut look = Look::default();
        look.title = non_blank(&self.title).map(String::from);
        let (study, main) = (study.styled(look)?, std::slice::from_ref(&workspace.main));
        let vary = Vec::from_iter(self.vary.iter().filter_map(KeyValues::to_argument));
        let (vary, metric) = (
            Vec::from_iter(vary.iter().map(String::as_str)),
            non_blank(&self.metric).unwrap_or("success"),
        );
        let goal = if self.minimize { Goal::Minimize(metric) } else { Goal::Maximize(metric) };
        match self.question {
            Question::Run | Question::Trace => study.run(&study.read_each(main)?, &[]),
            Question::Sweep => {
                study.sweep_each(&study.read_each(main)?, &vary, non_blank(&self.metric))
            }
            Question::Tune => {
                let (tuned, rows) = vary.split_first().unwrap_or((&"", &[]));
                study.tune(
                    &study.read(&workspace.main)?,
                    tuned,
                    &format!("{metric}={}", self.target),
                    rows,
                    Fit::Nearest,
                )
            }
            Question::Compare => {
                let files = Vec::from_iter(
                    main.iter().chain(self.rivals.iter().map(|rival| &rival.file)).cloned(),
                );
                let changes = (2..).zip(&self.rivals).filter_map(|(place, rival)| {
                    Some(format!("{place}:{}", rival.change.to_argument()?))
                });
                let study = changes.fold(study, |study, change| study.set(&change));
                study.compare(&study.read_each(&files)?)
            }
            Question::Levers => study.levers(&study.read(&workspace.main)?, metric),
            Question::Best => {
                let demand = non_blank(&self.demand).map(|least| format!("success>={least}"));
                study.best(&study.read(&workspace.main)?, goal, demand.as_deref().as_slice())
            }
            Question::Advise => study.advise(&study.read(&workspace.main)?, goal),
        }
    }

    fn trace(&self, workspace: &Workspace) -> Result<Value, Error> {
        let (study, mut trace) =
            (workspace.study(Options::default().seed(self.seed.into())), String::new());
        study.trace(&study.read(&workspace.main)?, non_blank(&self.outcome), 1, |text| {
            (trace += &text, ControlFlow::Continue(())).1
        })?;
        Ok(json!({ "trace": trace }))
    }

    /// `run` and `sweep` send a preview before they sample, so that the page need not wait for the
    /// full sample to show the exact figures.
    pub fn answer(&self, workspace: &Workspace) -> Result<Value, RequestError> {
        if self.question == Question::Trace {
            return Ok(self.trace(workspace)?);
        } else if [Question::Run, Question::Sweep].contains(&self.question) {
            let (options, reporter) = (
                Options::default().method(Method::ExactOrSampled).trials(PREVIEW_TRIALS),
                ProgressReporter::default(),
            );
            let answer = self.evaluate(
                workspace,
                workspace.study(options).without_saved_sweeps().watched_by(&reporter),
            )?;
            worker::send(
                &json!({ "preview": { "sentence": answer.sentence(), "html": answer.fragment()? } }),
            );
        }
        Ok(to_json(
            &self.evaluate(
                workspace,
                workspace
                    .study(Options::default())
                    .without_saved_sweeps()
                    .watched_by(&ProgressReporter::default()),
            )?,
        )?)
    }

    pub fn report(&self, workspace: &Workspace) -> Result<Value, RequestError> {
        let files = self
            .evaluate(
                workspace,
                workspace.study(Options::default()).watched_by(&ProgressReporter::default()),
            )?
            .files(Extras::default())?;
        let texts = files
            .into_iter()
            .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()));
        Ok(json!({ "files": BTreeMap::from_iter(texts) }))
    }
}
