//! A rulebook with one scenario's keys.

use super::bytecode::{Program, Purpose};
use super::declared::{self, Part, Total};
use super::ir::Op;
use super::mistake::{Checked, Evaluated};
use super::resolve::{InputSource, TopStatement};
use super::specialise::{Setting, specialise_to_what_stays};
use super::top_level::{Runner, TopLevel};
use super::values::{Constants, Heap, Word};
use super::{Rulebook, ScriptProcedure};
use crate::engine::{self, Outcome, Playable, Procedure, Sheet};
use crate::error::{Diagnostic, DiagnosticKind};
use crate::keys::{Problems, Shape};
use serde_json::Value as Json;
use std::sync::{Arc, OnceLock};

/// Rules that are ready to play.
pub(crate) struct Script {
    pub(super) rulebook: &'static Rulebook,
    /// Each static has its value here, as a word of `constants`.
    pub(super) statics: Vec<Word>,
    pub(super) constants: Constants,
    /// The first values of `state` and `progress` are saved here.
    pub(super) first_state: Vec<Word>,
    /// These two go by the symbols' numbers. One that this ritual does not have is `None`.
    pub(super) outcomes: Vec<Option<&'static Outcome>>,
    pub(super) totals: Vec<Option<Total>>,
    /// Whether it is a step of a campaign, and so may be handed a caster whom other rules have changed.
    pub(crate) shares_its_caster: bool,
    /// Each purpose has a program, which is made when it is first needed.
    programs: [OnceLock<Box<(Program, Constants)>>; 6],
}

impl Playable for Arc<Script> {
    fn procedure(&self, purpose: engine::Purpose) -> impl Procedure {
        ScriptProcedure::new(self, purpose, false)
    }
}

/// Gives a key's value. Its numbers are decimals where its shape says so, and otherwise whole where they have no fraction.
fn key_value(heap: &mut Heap, json: &Json, shape: Option<&Shape>) -> Evaluated<Word> {
    match (json.as_f64(), shape) {
        (Some(decimal), Some(Shape::Number { .. } | Shape::Chance)) => heap.decimal(decimal),
        _ => heap.json(json),
    }
}

impl Rulebook {
    /// `settings` has every key, and `fact` gives each given fact by its place. It gives `None` only with a problem.
    pub(crate) fn script(
        &'static self,
        system: &'static str,
        settings: &Json,
        fact: impl Fn(usize) -> Json,
        problems: &mut Problems,
    ) -> Option<(Script, Sheet)> {
        let resolved = &self.resolved;
        let top =
            if resolved.keeps_constants { self.fixed.clone() } else { TopLevel::new(resolved) };
        let mut runner = Runner::new(resolved, &self.top_level, Heap::on(&self.constants), top);
        let first_state = self.run_what_varies(&mut runner, settings, fact);
        problems.0.extend(runner.forbidden.drain(..).map(|(message, span)| {
            Diagnostic::new(DiagnosticKind::Forbidden, message)
                .at(span.in_file(&self.sources[usize::from(span.file)]))
        }));
        let (first_state, (TopLevel { statics, outcomes, metrics }, heap)) =
            match first_state.and_then(|it| Ok((it, runner.finish()?))) {
                Ok(found) => found,
                Err(mistake) => {
                    // What follows a broken rule may well rely on it.
                    problems.0.extend(problems.0.is_empty().then(|| mistake.among(&self.sources)));
                    return None;
                }
            };

        // A house rule that names something may well reach it, whatever its base's `when` says.
        let is_listed =
            |is_listed: bool, file: u8, named_in: &Option<u8>| is_listed || *named_in > Some(file);
        let outcomes = Vec::from_iter(outcomes.into_iter().zip(&resolved.outcomes_named_in).map(
            |(known, named_in)| match known {
                Some((outcome, file)) => {
                    is_listed(outcome.is_listed, file, named_in).then_some(outcome.item)
                }
                None => named_in.map(|_| Outcome::UNAFFORDABLE),
            },
        ));
        let metrics = Vec::from_iter(metrics.into_iter().zip(&resolved.metrics_named_in).map(
            |(known, named_in)| match known {
                Some((metric, file)) => {
                    is_listed(metric.is_listed, file, named_in).then_some(metric.item)
                }
                None => Some((Total::MINUTES, None)),
            },
        ));
        let mut sheet = sheet(system, &outcomes, &metrics);
        sheet.rule_notes.clone_from(&resolved.notes);
        sheet.has_a_purse = first_state.has_a_purse;
        let totals = metrics.into_iter().map(|metric| Some(metric?.0)).collect();
        let (constants, first_state, programs) =
            (heap.into_constants(), first_state.words, Default::default());
        Some((
            Script {
                rulebook: self,
                statics,
                constants,
                first_state,
                outcomes,
                totals,
                shares_its_caster: false,
                programs,
            },
            sheet,
        ))
    }

    fn run_what_varies(
        &self,
        runner: &mut Runner,
        settings: &Json,
        fact: impl Fn(usize) -> Json,
    ) -> Checked<FirstState> {
        let resolved = &self.resolved;
        for input in &resolved.inputs {
            let heap = &mut runner.interpreter.heap;
            let value = match &input.source {
                InputSource::Fact(number) => heap.json(&fact(*number)),
                InputSource::Key { path, shape } => key_value(
                    heap,
                    path.iter().fold(settings, |table, name| &table[name]),
                    shape.as_ref(),
                ),
            };
            heap.take_work();
            runner.interpreter.set(input.slot, value.unwrap_or(Word::NONE));
        }
        let is_to_run = |it: &&TopStatement| {
            it.varies || !resolved.keeps_constants && !resolved.declares_a_key(it)
        };
        resolved
            .top_level
            .iter()
            .filter(is_to_run)
            .try_for_each(|statement| runner.run(statement))?;
        let has_a_purse =
            resolved.purses.iter().any(|&purse| runner.interpreter.carried()[purse] != Word::NONE);
        Ok(FirstState { words: runner.first_state()?, has_a_purse })
    }
}

struct FirstState {
    words: Vec<Word>,
    /// Whether some purse has a limit.
    has_a_purse: bool,
}

fn sheet(
    system: &'static str,
    outcomes: &[Option<&'static Outcome>],
    metrics: &[Option<(Total, Option<Part>)>],
) -> Sheet {
    let mut listed = Vec::from_iter(metrics.iter().flatten().map(|(total, _)| total.metric));
    listed.sort_by_key(|metric| metric.slot());
    let outcomes = Vec::from_iter(outcomes[1..].iter().chain(&outcomes[..1]).flatten().copied());
    let mut sheet = Sheet::new(system, &listed, &outcomes);
    for &(Total { metric, is_signed }, part) in metrics.iter().flatten() {
        sheet.signed.extend(is_signed.then_some(metric));
        match part {
            Some(Part::Toll) if declared::standard(metric.name()).is_none() => {
                sheet.own_tolls.push(metric)
            }
            Some(Part::Clock) => sheet.clock = Some(metric),
            Some(Part::Price) => sheet.price = Some(metric),
            _ => {}
        }
    }
    sheet
}

impl Script {
    pub(super) fn program(&self, purpose: Purpose) -> &(Program, Constants) {
        self.programs[purpose as usize].get_or_init(|| {
            let (resolved, mut heap) = (&self.rulebook.resolved, Heap::on(&self.constants));
            let is_plain =
                self.first_state.iter().all(|word| word.is_shared_by(heap.shared_layers()));
            let is_worth_it = purpose.runs_long() && is_plain && !self.shares_its_caster;
            let carried = Vec::from_iter(
                self.first_state.iter().map(|&word| Some(word)).take_while(|_| is_worth_it),
            );
            let setting = Setting {
                code: &resolved.code,
                purpose,
                statics: &self.statics,
                metrics: &self.totals,
                carried: &carried,
            };
            (
                specialise_to_what_stays(setting, &Vec::from_iter(resolved.hooks.all()), &mut heap),
                heap.into_constants(),
            )
                .into()
        })
    }

    /// Says whether it has the same states as another under any plan.
    pub(crate) fn plays_as(&self, other: &Self) -> bool {
        std::ptr::eq(self.rulebook, other.rulebook)
            && (&self.statics, &self.first_state, &self.constants)
                == (&other.statics, &other.first_state, &other.constants)
            && (&self.outcomes, &self.totals) == (&other.outcomes, &other.totals)
    }

    pub(crate) fn has_decisions(&self) -> bool {
        self.rulebook.resolved.code.ops.iter().any(|op| matches!(op, Op::Choose { .. }))
    }

    /// Says whether anything may come between two tries.
    pub(crate) fn has_a_between_tries(&self) -> bool {
        let hook = self.rulebook.resolved.hooks.between_tries;
        hook.is_some_and(|hook| !self.program(Purpose::Solving).0.is_idle(hook))
    }

    /// Gives the names of what the caster carries through a campaign.
    pub(crate) fn levels(&self) -> Vec<&'static str> {
        self.rulebook.levels().map(|(_, carried)| carried.name).collect()
    }
}
