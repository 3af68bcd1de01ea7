//! Makes a [`Script`]: runs a rulebook's top level with one scenario's keys, and keeps what play
//! needs of the result.

use super::Rulebook;
use super::bytecode::{AddTarget, Program, Purpose};
use super::declared::{self, DeclaredMetric, FactWriter, MetricRole, Offer, RitualRemarks};
use super::ir::{Op, Subject};
use super::mistake::Checked;
use super::resolve::TopStatement;
use super::rulebook::LAYERS;
use super::specialise::{Specialisation, specialise_with_constant_state};
use super::top_level::{Runner, TopLevel};
use super::values::{Constants, Heap, Restorer, Saver, Saving, Word};
use crate::engine::{Outcome, OutcomeId, Sheet};
use crate::error::{Diagnostic, DiagnosticKind};
use crate::keys::Problems;
use serde_json::Value as Json;
use std::sync::{Arc, OnceLock};

/// A script is a rulebook with one scenario's keys, which is ready to play.
pub(crate) struct Script {
    pub(super) rulebook: Arc<Rulebook>,
    /// Each static that the hooks read has its value here, as a word of `constants`.
    pub(super) statics: Vec<Word>,
    pub(super) constants: Constants,
    /// The first values of `state` and `progress` are saved here.
    pub(super) first_state: Vec<Word>,
    /// These two go by the symbols' numbers. One that this ritual does not have is `None`.
    pub(super) outcomes: Vec<Option<OutcomeId>>,
    pub(super) totals: Vec<Option<AddTarget>>,
    /// This is true if it is a step of a campaign, and so may be handed a caster whom other rules
    /// have changed.
    pub(crate) shares_its_caster: bool,
    /// A player settles these before the ritual.
    pub(crate) offers: Vec<Offer>,
    /// Each purpose has a program, which is made when it is first needed.
    programs: [OnceLock<Box<(Program, Constants)>>; 6],
}

/// An extent says how much of a scenario's sheet is worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// It has its facts, notes and offers too, for a report.
    Whole,
    /// It has only what its figures need, for one of the many cells of a search.
    Figures,
}

impl Rulebook {
    /// Makes one scenario's script. `given` has the keys that it sets, and `full` has all. If this
    /// gives `None`, `problems` says why.
    pub(crate) fn script(
        self: &Arc<Self>,
        system: &str,
        [given, full]: [&Json; 2],
        extent: Extent,
        problems: &mut Problems,
    ) -> Option<(Script, Sheet)> {
        let resolved = &self.resolved;
        let top =
            if resolved.keeps_constants { self.fixed.clone() } else { TopLevel::new(resolved) };
        let mut runner = Runner::new(resolved, &self.top_level, Heap::on(&self.constants), top);
        runner.ritual = Some((
            RitualRemarks::new(Sheet::new(system), given),
            FactWriter::new(resolved, &self.sources),
        ));
        self.set_the_inputs(&mut runner, [given, full], extent);
        let first_state = self.run_what_varies(&mut runner, extent);
        let (RitualRemarks { mut sheet, broken_rules, offers, .. }, facts) =
            runner.ritual.take()?;
        problems.0.extend(broken_rules.into_iter().map(|broken| {
            let source = &self.sources[usize::from(broken.span.file)];
            Diagnostic {
                location: broken.key.is_none().then(|| broken.span.in_file(source)),
                key: broken.key.unwrap_or_default(),
                fix: broken.fix,
                ..Diagnostic::new(DiagnosticKind::Forbidden, broken.message)
            }
        }));
        if extent == Extent::Whole {
            facts.show_the_rest(&runner.interpreter, &runner.top.replaced, &mut sheet);
            let value = |slot| runner.interpreter.heap.to_json(runner.interpreter.get(slot));
            let values = resolved.facts.iter().map(|it| (it.name.clone(), value(it.slot)));
            let values = values.map(|(name, it)| (name, it.ok().flatten().unwrap_or_default()));
            sheet.fact_values = values.collect();
        }
        let finished = first_state
            .and_then(|it| Ok((it, runner.finish(|slot| resolved.read_in_play.contains(&slot))?)));
        let (first_state, (TopLevel { statics, outcomes, metrics, .. }, heap)) = match finished {
            Ok(found) => found,
            Err(mistake) => {
                // What follows a broken rule may well rely on it.
                problems.0.extend(problems.0.is_empty().then(|| mistake.among(&self.sources)));
                return None;
            }
        };

        // A house rule that names something may well reach it, whatever its base's `when` says.
        let layer = |file: u8| self.roles[usize::from(file)].layer;
        let is_listed = |is_listed: bool, file: u8, named_in: &Option<u8>| {
            is_listed || named_in.map(layer) > Some(layer(file))
        };
        let outcomes = Vec::from_iter(outcomes.into_iter().zip(&resolved.outcomes_named_in).map(
            |(known, named_in)| match known {
                Some((outcome, file)) => {
                    is_listed(outcome.is_listed, file, named_in).then_some(outcome.outcome)
                }
                None => named_in.map(|_| Outcome::UNAFFORDABLE.clone()),
            },
        ));
        let metrics = Vec::from_iter(metrics.into_iter().zip(&resolved.metrics_named_in).map(
            |(known, named_in)| match known {
                Some((metric, file)) => {
                    is_listed(metric.is_listed, file, named_in).then_some(metric)
                }
                None => Some(DeclaredMetric::minutes()),
            },
        ));
        let totals = metrics.iter().map(|it| it.as_ref().map(DeclaredMetric::add_target)).collect();
        list_metrics(&mut sheet, metrics.into_iter().flatten());
        let outcomes = list_outcomes(&mut sheet, outcomes);
        sheet.rule_notes.clone_from(&resolved.notes);
        sheet.has_a_purse = first_state.has_a_purse;
        let (constants, first_state, programs) =
            (heap.into_constants(), first_state.words, Default::default());
        Some((
            Script {
                rulebook: self.clone(),
                statics,
                constants,
                first_state,
                outcomes,
                totals,
                shares_its_caster: false,
                offers,
                programs,
            },
            sheet,
        ))
    }

    fn set_the_inputs(&self, runner: &mut Runner, [given, full]: [&Json; 2], extent: Extent) {
        let resolved = &self.resolved;
        for (input, &default) in resolved.inputs.iter().zip(&self.defaults) {
            let is_set = !given[&input.path[0]][&input.path[1]].is_null();
            let is_needed =
                || extent == Extent::Whole || resolved.needed_by_a_cell.contains(&input.slot);
            let value = match &input.shape {
                Some(shape) if is_set && is_needed() => {
                    let heap = &mut runner.interpreter.heap;
                    let value = heap
                        .of_a_key(input.path.iter().fold(full, |table, name| &table[name]), shape);
                    heap.take_work();
                    value.unwrap_or(Word::NONE)
                }
                _ => default,
            };
            runner.interpreter.set(input.slot, value);
        }
    }

    fn run_what_varies(&self, runner: &mut Runner, extent: Extent) -> Checked<FirstState> {
        let resolved = &self.resolved;
        let is_to_run = |it: &&TopStatement| {
            (extent == Extent::Whole || !it.is_report_only)
                && (it.varies
                    || !resolved.keeps_constants && !it.declares(Subject::System, &resolved.code))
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
    /// This is true if some purse has a limit.
    has_a_purse: bool,
}

/// Adds metrics to a sheet in the order of their slots, and notes their roles.
fn list_metrics(sheet: &mut Sheet, metrics: impl Iterator<Item = DeclaredMetric>) {
    let first = sheet.metrics.len();
    for DeclaredMetric { metric, role, is_signed, .. } in metrics {
        sheet.signed.extend(is_signed.then(|| metric.clone()));
        match role {
            Some(MetricRole::Toll) if declared::standard(metric.name()).is_none() => {
                sheet.own_tolls.push(metric.clone())
            }
            Some(MetricRole::Clock) => sheet.clock = Some(metric.clone()),
            Some(MetricRole::Price) => sheet.price = Some(metric.clone()),
            _ => {}
        }
        sheet.metrics.push(metric);
    }
    sheet.metrics[first..].sort_by_key(|metric| metric.slot());
}

/// Adds outcomes to a sheet, and gives their ids. The first is `unaffordable`, which is listed last.
fn list_outcomes(sheet: &mut Sheet, mut outcomes: Vec<Option<Outcome>>) -> Vec<Option<OutcomeId>> {
    outcomes.rotate_left(1);
    let mut ids = Vec::from_iter(outcomes.into_iter().map(|outcome| {
        sheet.outcomes.push(outcome?);
        sheet.outcome_id(sheet.outcomes.last()?)
    }));
    ids.rotate_right(1);
    ids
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
            let specialisation = Specialisation {
                code: &resolved.code,
                purpose,
                statics: &self.statics,
                metrics: &self.totals,
                carried: &carried,
            };
            (
                specialise_with_constant_state(
                    specialisation,
                    &Vec::from_iter(resolved.hooks.all()),
                    &mut heap,
                ),
                heap.into_constants(),
            )
                .into()
        })
    }

    /// Says whether it has the same states as another under any plan.
    pub(crate) fn plays_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rulebook, &other.rulebook)
            && (&self.outcomes, &self.totals) == (&other.outcomes, &other.totals)
            && self.values().is_some_and(|values| other.values() == Some(values))
    }

    /// Writes out all that play starts from, in words that mean the same in any script of its rulebook.
    fn values(&self) -> Option<Vec<Word>> {
        let (mut heap, mut words) = (Heap::on(&self.constants), Vec::new());
        let mut values = vec![Word::UNSET; self.rulebook.carried.len()];
        Restorer::new(&mut heap, &self.first_state).restore_all(&mut values).ok()?;
        values.extend(&self.statics);
        let saving = Saving { shared_layers: LAYERS, merges: false };
        Saver::new(&heap, saving, &mut words).save_all(&values).ok()?;
        Some(words)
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
    pub(crate) fn levels(&self) -> Vec<String> {
        self.rulebook.levels().map(|(_, carried)| carried.name.clone()).collect()
    }
}
