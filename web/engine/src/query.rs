//! This module answers a question from the page by calling the matching method of `Study`.

use crate::worker;
use crate::workspace::{KeyValues, RequestError, Workspace, is_a_list};
use augury::{Answer, Draft, Error, Extras, Fit, Goal, Look, Method, Options, Progress, Study};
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
    Roll,
    Convert,
    Diff,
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
    /// For `tune` of one ritual, the first entry is the key to tune, and the others give the rows of
    /// the table. For `diff`, these are the changes.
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
    /// Semicolons part the rolls.
    dice: String,
    /// A book is tuned to these targets too.
    targets: Vec<KeyValues>,
    /// For `convert`, these files have the casters in the other system.
    characters: Vec<PathBuf>,
    /// A book's table is sorted by this figure.
    sort: String,
    /// A question about one ritual takes the scenario at this place in a list.
    row: usize,
    all: bool,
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

fn non_blank(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

fn arguments(entries: &[KeyValues]) -> Vec<String> {
    entries.iter().filter_map(KeyValues::to_argument).collect()
}

fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

impl Query {
    fn one_ritual(&self, workspace: &Workspace, study: &Study) -> Result<Draft, Error> {
        let mut drafts = study.read_each(std::slice::from_ref(&workspace.main))?;
        Ok(drafts.swap_remove(if self.row < drafts.len() { self.row } else { 0 }))
    }

    fn evaluate<'a>(&self, workspace: &Workspace, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let mut look = Look::default();
        look.title = non_blank(&self.title).map(String::from);
        let (study, main) = (study.styled(look)?, std::slice::from_ref(&workspace.main));
        let (drafts, one) = (|| study.read_each(main), || self.one_ritual(workspace, &study));
        let (vary, is_a_book) = (arguments(&self.vary), is_a_list(&workspace.main));
        let (vary, metric) = (borrowed(&vary), non_blank(&self.metric).unwrap_or("success"));
        let goal = if self.minimize { Goal::Minimize(metric) } else { Goal::Maximize(metric) };
        let demand = non_blank(&self.demand).map(|least| format!("success>={least}"));
        let target = non_blank(&self.target).map(|target| format!("{metric}={target}"));
        match self.question {
            Question::Run | Question::Trace => {
                let sort = non_blank(&self.sort).filter(|_| is_a_book);
                let study = sort.into_iter().fold(study.clone(), Study::sorted_by);
                (if self.all { study.with_all_figures() } else { study }).run(&drafts()?, &[])
            }
            Question::Roll => {
                study.roll(&Vec::from_iter(self.dice.split(';').filter_map(non_blank)), None)
            }
            Question::Sweep => study.sweep_each(&drafts()?, &vary, non_blank(&self.metric)),
            Question::Tune if is_a_book => {
                let targets = Vec::from_iter(target.into_iter().chain(arguments(&self.targets)));
                study.tune_book(&drafts()?, &vary, &borrowed(&targets), &[])
            }
            Question::Tune => {
                let (tuned, rows) = vary.split_first().unwrap_or((&"", &[]));
                study.tune(&one()?, tuned, &format!("{metric}={}", self.target), rows, Fit::Nearest)
            }
            Question::Convert => {
                let characters = self.characters.iter().map(|file| study.read(file));
                study.convert(&drafts()?, &characters.collect::<Result<Vec<_>, _>>()?, &vary, &[])
            }
            Question::Diff => match self.rivals.first() {
                Some(old) => {
                    study.diff(&study.read_each(std::slice::from_ref(&old.file))?, &drafts()?, &[])
                }
                None => study.diff_of_changes(&drafts()?, &vary, &[]),
            },
            Question::Compare => {
                let files = Vec::from_iter(
                    main.iter().chain(self.rivals.iter().map(|rival| &rival.file)).cloned(),
                );
                let changes =
                    (2..).zip(&self.rivals).filter(|_| !is_a_book).filter_map(|(place, rival)| {
                        Some(format!("{place}:{}", rival.change.to_argument()?))
                    });
                let study = changes.fold(study.clone(), |study, change| study.set(&change));
                study.compare(&study.read_each(&files)?)
            }
            Question::Levers if is_a_book => study.levers_of_book(&drafts()?, metric),
            Question::Levers => study.levers(&one()?, metric),
            Question::Best if is_a_book => {
                study.best_of_book(&drafts()?, goal, demand.as_deref().as_slice(), &[])
            }
            Question::Best => study.best(&one()?, goal, demand.as_deref().as_slice()),
            Question::Advise => study.advise(&one()?, goal),
        }
    }

    /// Gives all the figures of its answer, as CSV.
    pub fn figures(&self, workspace: &Workspace, study: Study) -> Result<Vec<u8>, Error> {
        Ok(self.evaluate(workspace, study)?.csv())
    }

    fn to_json(&self, workspace: &Workspace, answer: &Answer) -> Result<Value, Error> {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        let is_a_book = is_a_list(&workspace.main);
        let ending = if self.question == Question::Tune { "tuned" } else { "converted" };
        let stem = workspace.main.file_stem().unwrap_or_default().to_string_lossy();
        let names = (1..).map(|repeat| {
            let repeat = if repeat > 1 { format!("-{repeat}") } else { String::new() };
            let kind = if is_a_book { "csv" } else { "toml" };
            workspace.main.with_file_name(format!("{stem}-{ending}{repeat}.{kind}"))
        });
        let name =
            names.take(workspace.files.len() + 1).find(|it| !workspace.files.contains_key(it));
        let result = name.and_then(|name| Some(json!([name, text(answer.saved_as(&name).ok()?)])));
        // The command line cannot ask this of one row of a list.
        let command = (!is_a_book || self.question != Question::Advise).then(|| answer.command());
        Ok(json!({
            "sentence": answer.sentence(),
            "html": answer.fragment()?,
            "csv": text(answer.csv()),
            "command": command,
            "result": result,
        }))
    }

    fn trace(&self, workspace: &Workspace) -> Result<Value, Error> {
        let (study, mut trace) =
            (workspace.study(Options::default().seed(self.seed.into())), String::new());
        study.trace(&self.one_ritual(workspace, &study)?, non_blank(&self.outcome), 1, |text| {
            (trace += &text, ControlFlow::Continue(())).1
        })?;
        Ok(json!({ "trace": trace }))
    }

    fn reply(&self, workspace: &Workspace, options: Options) -> Result<Value, Error> {
        let reporter = ProgressReporter::default();
        let study = if self.question == Question::Roll {
            Study::new(options)
        } else {
            workspace.study(options)
        };
        self.to_json(
            workspace,
            &self.evaluate(workspace, study.without_saved_sweeps().watched_by(&reporter))?,
        )
    }

    /// `run` and `sweep` send a preview before they sample, so that the page need not wait for the
    /// full sample to show the exact figures.
    pub fn answer(&self, workspace: &Workspace) -> Result<Value, RequestError> {
        if self.question == Question::Trace {
            return Ok(self.trace(workspace)?);
        } else if [Question::Run, Question::Sweep].contains(&self.question) {
            let options = Options::default().method(Method::ExactOrSampled).trials(PREVIEW_TRIALS);
            let mut preview = self.reply(workspace, options)?;
            // No command gives these very figures.
            preview["command"].take();
            worker::send(&json!({ "preview": preview }));
        }
        Ok(self.reply(workspace, Options::default())?)
    }

    pub fn report(&self, workspace: &Workspace) -> Result<Value, RequestError> {
        let reporter = ProgressReporter::default();
        let answer =
            self.evaluate(workspace, workspace.study(Options::default()).watched_by(&reporter))?;
        let files = answer.files(Extras::default())?.into_iter();
        let texts = files.map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()));
        Ok(json!({ "files": BTreeMap::from_iter(texts) }))
    }
}
