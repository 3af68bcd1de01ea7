//! Holds the methods of [`Study`] that ask a question. Each reads its arguments, calls `analysis`, and wraps the
//! findings in an [`Answer`].

use super::Wanted;
use super::answer::AnswerKind;
use super::books::files_of;
use super::{Answer, Study, spelt};
use crate::analysis::book_table::BookTable;
use crate::analysis::compare::Lineup;
use crate::analysis::sweep::Sweep;
use crate::analysis::{best, coverage, idle, run};
use crate::engine::Sheet;
use crate::error::Error;
use crate::report::Findings;
use crate::report::pages::run::RunFindings;
use crate::report::pages::sweeps::Sweeps;
use crate::scenario::{Axis, Demand, Draft, Grid, Look, Measure, Scenario};
use std::collections::BTreeSet;

/// A goal names the metric that [`Study::best`] aims for, as the command line does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal<'a> {
    /// The metric is to be as small as can be.
    Minimize(&'a str),
    /// The metric is to be as large as can be.
    Maximize(&'a str),
}

/// A fit says how [`Study::tune`] fills a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// Each row gets the value that is nearest the target.
    #[default]
    Nearest,
    /// The values never turn back along the first key of the rows.
    Monotone,
}

impl Goal<'_> {
    /// Reads the goal for a ritual, and gives the flag that asks for it.
    pub(super) fn of(self, sheet: &Sheet) -> Result<(best::SearchGoal, Vec<String>), Error> {
        let (flag, metric, is_maximised) = match self {
            Self::Minimize(metric) => ("minimize", metric, false),
            Self::Maximize(metric) => ("maximize", metric, true),
        };
        Ok((
            best::SearchGoal { measure: Measure::parse(metric, sheet)?, is_maximised },
            spelt(flag, [metric]),
        ))
    }
}

fn grid(draft: &Draft, typed: &[&str]) -> Result<Grid, Error> {
    Grid::new(typed.iter().map(|typed| axis(draft, typed)))
}

fn axis(draft: &Draft, typed: &str) -> Result<Axis, Error> {
    let axis = Axis::parse(&draft.rule_set, typed)?;
    draft.check_varied(&axis).map(|()| axis)
}

impl<'a> Study<'a> {
    /// What are the odds and the costs? With `conditions`, such as `fatigue<=1`, only the trials that meet them count.
    ///
    /// # Errors
    /// This and every question fails if its input is wrong, or if it is cancelled.
    pub fn run(&self, drafts: &[Draft], conditions: &[&str]) -> Result<Answer<'a>, Error> {
        let scenarios = self.scenarios(drafts)?;
        let chosen = BookTable::read(&self.columns, self.sort.as_deref(), &scenarios)?;
        if chosen.is_chosen() && !conditions.is_empty() {
            let fix = "give the table a column such as --figure \"clean=share(fatigue == 0)\"";
            return Err(Error::with_help(
                "a book's table describes all trials, so it cannot take --where",
                fix,
            ));
        }
        let caster_labels = self.look.of_casters(drafts)?;
        let played = self.analyst.run(
            scenarios,
            conditions,
            self.wanted != Wanted::Rows,
            self.wanted != Wanted::NoSweeps,
        )?;
        let coverage = self.covers.then(|| coverage::find(&played)).transpose()?;
        let flags = [
            spelt("where", conditions),
            Vec::from_iter(self.covers.then(|| "--coverage".into())),
            Vec::from_iter(self.shows_all.then(|| "--all".into())),
            spelt("columns", (!self.columns.is_empty()).then(|| self.columns.join(","))),
            Vec::from_iter(self.sort.iter().map(|column| format!("--sort={column}"))),
        ];
        let mut invocation = self.invocation("run", flags.concat());
        invocation.files = (chosen.is_chosen() && !self.is_built_in).then(|| files_of(drafts));
        let findings = RunFindings {
            played: chosen.sort(played),
            coverage,
            chosen,
            shows_all: self.shows_all,
            caster_labels,
        };
        Ok(Answer::new(AnswerKind::Run(findings), invocation))
    }

    /// What does each of some rolls come to? An expression is dice notation, such as `4d6kh3`, or
    /// the rule language, such as `max(d(20), d(20))`. It can call the functions of the draft that it is `within`.
    pub fn roll(&self, expressions: &[&str], within: Option<&Draft>) -> Result<Answer<'a>, Error> {
        if within.is_none() && !self.settings.is_empty() {
            return Err(Error::with_help(
                "--set changes a key of a scenario, and there is none here",
                "name one with --in FILE",
            ));
        }
        let scenario = within.map(|draft| self.apply(draft)?.scenario()).transpose()?;
        let rolls = self.analyst.roll(expressions, scenario)?;
        let mut answer = self.answer(rolls, "roll", []);
        answer.invocation.operands = expressions.iter().map(|typed| typed.to_string()).collect();
        Ok(answer)
    }

    /// How do the figures change with some keys? With nothing to `vary`, the file's own sweep is played.
    pub fn sweep(
        &self,
        draft: &Draft,
        vary: &[&str],
        metric: Option<&str>,
    ) -> Result<Answer<'a>, Error> {
        let sweep = self.swept(&self.apply(draft)?, vary, metric)?;
        self.warn_of(&[&sweep.scenario], &[(&sweep.draft, &sweep.grid)]);
        Ok(self.answer(
            sweep,
            "sweep",
            [spelt("vary", vary), spelt("metric", metric), spelt("set", draft.overrides())],
        ))
    }

    /// Plays the same sweep for each of some scenarios, such as the rows of a list.
    pub fn sweep_each(
        &self,
        drafts: &[Draft],
        vary: &[&str],
        metric: Option<&str>,
    ) -> Result<Answer<'a>, Error> {
        let first = match drafts {
            [only] => return self.sweep(only, vary, metric),
            [first, ..] if !vary.is_empty() => first,
            _ => {
                return Err(Error::with_help(
                    "there is nothing to vary",
                    "add --vary KEY=VALUES, as in --vary plan.tries=1..5",
                ));
            }
        };
        if grid(first, vary)?.len() * drafts.len() > Grid::MOST_CELLS {
            return Err(Error::with_help(
                "with all the rows, that makes over 100,000 cells",
                "narrow a range, or split the list",
            ));
        }
        let sweeps = drafts
            .iter()
            .map(|draft| self.swept(&self.apply(draft)?, vary, metric))
            .collect::<Result<Vec<_>, _>>()?;
        if sweeps.iter().any(|sweep| {
            sweep.measure.unit() != sweeps[0].measure.unit()
                || sweep
                    .grid
                    .axes
                    .iter()
                    .zip(&sweeps[0].grid.axes)
                    .any(|(own, first)| own.values != first.values)
        }) {
            return Err(Error::with_help(
                "the rows differ in the unit of this figure, or in the values of a key",
                "sweep each system's rows by themselves",
            ));
        }
        self.warn_of(&Vec::from_iter(sweeps.iter().map(|sweep| &sweep.scenario)), &[]);
        Ok(self.answer(Sweeps(sweeps), "sweep", [spelt("vary", vary), spelt("metric", metric)]))
    }

    fn swept(&self, draft: &Draft, vary: &[&str], metric: Option<&str>) -> Result<Sweep, Error> {
        let (mut grid, usual_metric, look) = match draft.sweep() {
            _ if !vary.is_empty() => (grid(draft, vary)?, None, Look::default()),
            Some(saved) => (saved.grid.clone(), saved.metric.as_deref(), saved.look.clone()),
            None => {
                let nothing =
                    format!("there is nothing to vary: {} has no [sweep] table", draft.path());
                return Err(Error::with_help(
                    nothing,
                    "add --vary KEY=VALUES, as in --vary plan.tries=1..5",
                ));
            }
        };
        self.look.label(&mut grid.axes)?;
        let look = Look { lines: self.look.lines.or(look.lines), ..look };
        if look.lines == Some(true) && grid.stride(0) > Look::MOST_LINES {
            let message = format!(
                "that would be {} lines, and no more than {} can be told apart",
                grid.stride(0),
                Look::MOST_LINES
            );
            return Err(Error::with_help(
                message,
                "vary the key with many values first, or leave out --lines",
            ));
        }
        let sweep = self.analyst.sweep(
            draft,
            grid,
            metric.or(usual_metric),
            self.wanted == Wanted::Brief,
        )?;
        Ok(Sweep { look, ..sweep })
    }

    /// Which value of a key reaches a target? With `rows_by`, a value is found for each row of a table.
    pub fn tune(
        &self,
        draft: &Draft,
        vary: &str,
        target: &str,
        rows_by: &[&str],
        fit: Fit,
    ) -> Result<Answer<'a>, Error> {
        let (own_flags, draft) = (spelt("set", draft.overrides()), self.apply(draft)?);
        let (mut tuned, mut rows) = (axis(&draft, vary)?, grid(&draft, rows_by)?);
        self.look.label(rows.axes.iter_mut().chain([&mut tuned]))?;
        let mut tuning = self.analyst.tune(&draft, tuned, rows, target)?;
        if fit == Fit::Monotone {
            tuning.make_monotone();
        }
        self.warn_of(&[&tuning.scenario], &[(&draft, &tuning.grid)]);
        let monotone = Vec::from_iter((fit == Fit::Monotone).then(|| "--monotone".to_string()));
        let saved = Some((tuning.saved(), self.files));
        let flags = [
            spelt("vary", [vary]),
            spelt("target", [target]),
            spelt("for", rows_by),
            monotone,
            own_flags,
        ];
        Ok(Answer { saved, ..self.answer(tuning, "tune", flags) })
    }

    /// Which is cheaper, safer, quicker? Differences are from the first.
    pub fn compare(&self, drafts: &[Draft]) -> Result<Answer<'a>, Error> {
        self.compared(drafts, Lineup::of, Vec::new())
    }

    /// Compares the first with the second, the third with the fourth, and so on. Each pair is a step.
    pub fn compare_pairs(&self, drafts: &[Draft]) -> Result<Answer<'a>, Error> {
        self.compared(drafts, Lineup::in_pairs, vec!["--pairs".into()])
    }

    fn compared(
        &self,
        drafts: &[Draft],
        line_up: fn(&[Draft], &Look) -> Result<Lineup, Error>,
        flags: Vec<String>,
    ) -> Result<Answer<'a>, Error> {
        if drafts.len() < 2 {
            return Err(Error::with_help("it takes two scenarios to compare", "name another file"));
        }
        let own_settings = (1..).zip(drafts).flat_map(|(place, draft)| {
            draft.overrides().map(move |setting| format!("{place}:{setting}"))
        });
        let applied = self.apply_across(drafts)?;
        let comparison = self.analyst.compare(&applied, line_up(&applied, &self.look)?)?;
        self.warn_of_each(&comparison.scenarios);
        Ok(self.answer(comparison, "compare", [flags, spelt("set", own_settings)]))
    }

    /// What is one step of each key worth to a metric?
    pub fn levers(&self, draft: &Draft, metric: &str) -> Result<Answer<'a>, Error> {
        let scenario = self.scenarios(std::slice::from_ref(draft))?.remove(0);
        let levers = self.analyst.levers(scenario, metric)?;
        Ok(self.answer(
            levers,
            "levers",
            [spelt("metric", [metric]), spelt("set", draft.overrides())],
        ))
    }

    /// Which choices should a player make, under some demands such as `success>=0.7`?
    pub fn best(&self, draft: &Draft, goal: Goal, demands: &[&str]) -> Result<Answer<'a>, Error> {
        let scenario = self.apply(draft)?.cast_by_whoever_may().scenario()?;
        self.warn_of(&[&scenario], &[]);
        let sheet = &scenario.ritual.sheet;
        let (goal, flag) = goal.of(&scenario.ritual.sheet)?;
        let parsed = Error::gather(demands.iter().map(|typed| Demand::parse(typed, sheet)))?;
        let search = self.analyst.best(scenario, goal, parsed)?;
        Ok(self.answer(
            search,
            "best",
            [flag, spelt("require", demands), spelt("set", draft.overrides())],
        ))
    }

    /// When should a player spend? The answer says what best play gains on a goal, and gives a short form of it.
    pub fn advise(&self, draft: &Draft, goal: Goal) -> Result<Answer<'a>, Error> {
        let scenario = self.apply(draft)?.scenario()?;
        self.warn_of_each(std::slice::from_ref(&scenario));
        let (goal, flag) = goal.of(&scenario.ritual.sheet)?;
        Ok(self.answer(
            self.analyst.advise(scenario, goal)?,
            "advise",
            [flag, spelt("set", draft.overrides())],
        ))
    }

    pub(super) fn answer<const N: usize>(
        &self,
        findings: impl Findings + 'static,
        command: &'static str,
        flags: [Vec<String>; N],
    ) -> Answer<'a> {
        Answer::new(AnswerKind::Other(Box::new(findings)), self.invocation(command, flags.concat()))
    }

    pub(super) fn scenarios(&self, drafts: &[Draft]) -> Result<Vec<Scenario>, Error> {
        if drafts.is_empty() {
            return Err(Error::new("there is no scenario to play"));
        }
        let drafts = drafts.iter().map(|draft| self.apply(draft)).collect::<Result<Vec<_>, _>>()?;
        let scenarios = run::scenarios(&drafts)?;
        self.warn_of_each(&scenarios);
        Ok(scenarios)
    }

    fn warn_of_each(&self, scenarios: &[Scenario]) {
        let alone = Grid::default();
        self.warn_of(
            &Vec::from_iter(scenarios),
            &Vec::from_iter(scenarios.iter().map(|scenario| (&scenario.draft, &alone))),
        );
    }

    /// Passes on the rules' own warnings, and notes the settings that do nothing in any cell of what was `played`.
    pub(super) fn warn_of(&self, scenarios: &[&Scenario], played: &[(&Draft, &Grid)]) {
        let progress = self.analyst.progress;
        for scenario in scenarios {
            scenario.ritual.sheet.warnings.iter().for_each(|warning| {
                progress.warn(&format!("{}: {warning}", scenario.draft.origin()))
            });
        }
        let keys = BTreeSet::from_iter(
            played
                .iter()
                .flat_map(|(draft, _)| draft.overrides())
                .map(|setting| setting.address.to_string()),
        );
        for key in keys {
            if played.iter().any(|(_, grid)| grid.varies(&key)) {
                progress.note(&format!("--set {key} is left out, since that key is varied"));
            } else if idle::is_setting_idle(played, &key) {
                progress.note(&format!(
                    "--set {key} has no effect here: every figure is the same without it"
                ));
            }
        }
    }
}
