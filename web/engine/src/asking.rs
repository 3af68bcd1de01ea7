//! A question from the page, put to a `Study`.

use crate::desk::{Desk, Refusal};
use crate::tell;
use augury::{Answer, Error, Extras, Fit, Goal, Look, Method, Options, Progress, Study};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;

/// For the first answer, where the solver gives up.
const FIRST_TRIALS: u64 = 10_000;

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

/// A key, with a value or several as the command line takes them.
#[derive(Deserialize)]
struct Pick {
    key: String,
    values: String,
}

/// Another file to compare with, perhaps with one key changed.
#[derive(Deserialize)]
struct Rival {
    file: PathBuf,
    #[serde(flatten)]
    change: Pick,
}

#[derive(Deserialize)]
pub struct Ask {
    question: Question,
    /// To tune, the first is the key and the others make the table.
    vary: Vec<Pick>,
    rivals: Vec<Rival>,
    metric: String,
    target: String,
    minimize: bool,
    /// The least chance of success that `best` may settle for.
    demand: String,
    outcome: String,
    seed: u32,
    title: String,
}

#[derive(Default)]
struct Watch(Mutex<Done>);

#[derive(Default)]
struct Done {
    expected: f64,
    jobs: f64,
    percent_told: u32,
}

impl Progress for Watch {
    fn expect(&self, jobs: usize) {
        self.0.lock().into_iter().for_each(|mut done| done.expected += jobs as f64);
    }

    fn advance(&self, share: f64) {
        let Ok(mut done) = self.0.lock() else { return };
        done.jobs += share;
        let percent = (100.0 * done.jobs / done.expected.max(1.0)) as u32;
        if std::mem::replace(&mut done.percent_told, percent) != percent {
            tell(&json!({ "percent": percent }));
        }
    }

    fn note(&self, note: &str) {
        tell(&json!({ "note": note }));
    }

    fn warn(&self, warning: &str) {
        self.note(warning);
    }
}

impl Pick {
    fn typed(&self) -> Option<String> {
        (!self.key.is_empty()).then(|| format!("{}={}", self.key, self.values))
    }
}

fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

fn shown(answer: &Answer) -> Result<Value, Error> {
    let csv = String::from_utf8_lossy(&answer.csv()).into_owned();
    Ok(
        json!({ "sentence": answer.sentence(), "html": answer.fragment()?, "csv": csv, "command": answer.command() }),
    )
}

impl Ask {
    fn put<'a>(&self, desk: &Desk, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let mut look = Look::default();
        look.title = filled(&self.title).map(String::from);
        let (study, one) = (study.styled(look)?, std::slice::from_ref(&desk.main));
        let vary = Vec::from_iter(self.vary.iter().filter_map(Pick::typed));
        let (vary, metric) = (
            Vec::from_iter(vary.iter().map(String::as_str)),
            filled(&self.metric).unwrap_or("success"),
        );
        let goal = if self.minimize { Goal::Minimize(metric) } else { Goal::Maximize(metric) };
        match self.question {
            Question::Run | Question::Trace => study.run(&study.read_each(one)?, &[]),
            Question::Sweep => {
                study.sweep_each(&study.read_each(one)?, &vary, filled(&self.metric))
            }
            Question::Tune => {
                let (tuned, rows) = vary.split_first().unwrap_or((&"", &[]));
                study.tune(
                    &study.read(&desk.main)?,
                    tuned,
                    &format!("{metric}={}", self.target),
                    rows,
                    Fit::Nearest,
                )
            }
            Question::Compare => {
                let files = Vec::from_iter(
                    one.iter().chain(self.rivals.iter().map(|rival| &rival.file)).cloned(),
                );
                let changes = (2..).zip(&self.rivals).filter_map(|(place, rival)| {
                    Some(format!("{place}:{}", rival.change.typed()?))
                });
                let study = changes.fold(study, |study, change| study.set(&change));
                study.compare(&study.read_each(&files)?)
            }
            Question::Levers => study.levers(&study.read(&desk.main)?, metric),
            Question::Best => {
                let demand = filled(&self.demand).map(|least| format!("success>={least}"));
                study.best(&study.read(&desk.main)?, goal, demand.as_deref().as_slice())
            }
            Question::Advise => study.advise(&study.read(&desk.main)?, goal),
        }
    }

    fn trace(&self, desk: &Desk) -> Result<Value, Error> {
        let (study, mut told) =
            (desk.study(Options::default().seed(self.seed.into())), String::new());
        study.trace(&study.read(&desk.main)?, filled(&self.outcome), 1, |text| {
            (told += &text, ControlFlow::Continue(())).1
        })?;
        Ok(json!({ "trace": told }))
    }

    /// What samples as well as solves is told twice: first without the sample.
    pub fn answer(&self, desk: &Desk) -> Result<Value, Refusal> {
        if self.question == Question::Trace {
            return Ok(self.trace(desk)?);
        } else if [Question::Run, Question::Sweep].contains(&self.question) {
            let (options, watch) = (
                Options::default().method(Method::ExactOrSampled).trials(FIRST_TRIALS),
                Watch::default(),
            );
            let answer =
                self.put(desk, desk.study(options).without_saved_sweeps().watched_by(&watch))?;
            tell(
                &json!({ "first": { "sentence": answer.sentence(), "html": answer.fragment()? } }),
            );
        }
        Ok(shown(&self.put(
            desk,
            desk.study(Options::default()).without_saved_sweeps().watched_by(&Watch::default()),
        )?)?)
    }

    pub fn report(&self, desk: &Desk) -> Result<Value, Refusal> {
        let files = self
            .put(desk, desk.study(Options::default()).watched_by(&Watch::default()))?
            .files(Extras::default())?;
        let texts = files
            .into_iter()
            .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()));
        Ok(json!({ "files": BTreeMap::from_iter(texts) }))
    }
}
