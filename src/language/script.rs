//! A rulebook with one scenario's keys: its top level, read in order.

use super::Rulebook;
use super::code::{Code, Op, Slot};
use super::compiler::{Declaration, Declares, Input, Mention};
use super::declared::{self, Listed, OwnKey, Part};
use super::mistake::{Checked, Span};
use super::play::{Machine, Player};
use super::values::Value;
use crate::engine::{
    self, Metric, Outcome, Plan, Playable, Procedure, Sheet, Stop, Term, WorkLimit,
};
use crate::error::{Diagnostic, DiagnosticKind};
use crate::keys::Problems;
use crate::words::{capitalised, number, printable, shortened};
use std::sync::Arc;

/// Rules that are ready to play.
pub(crate) struct Script {
    pub(super) rulebook: &'static Rulebook,
    pub(super) slots: Vec<Value>,
    /// The first values of `state` and `progress`.
    pub(super) carried: Vec<Value>,
    /// By their numbers; `None` for those that this ritual does not have.
    pub(super) outcomes: Vec<Option<&'static Outcome>>,
    pub(super) metrics: Vec<Option<Metric>>,
}

impl Playable for Arc<Script> {
    fn procedure(&self) -> impl Procedure {
        Player::new(self)
    }

    fn listed(&self, plan: &Plan, limit: WorkLimit) -> Result<engine::Listed, Stop> {
        let list = || engine::Listed::new(&mut self.procedure(), plan, limit);
        self.rulebook.recent.get_or_list(self, plan, limit, list)
    }
}

/// With the file that declared it.
type Declared<T> = Option<(Listed<T>, u8)>;

/// What the declarations so far come to.
#[derive(Clone, Debug)]
pub(super) struct TopLevel {
    slots: Vec<Value>,
    carried: Vec<Value>,
    /// `unaffordable` and `minutes` come first.
    outcomes: Vec<Declared<&'static Outcome>>,
    metrics: Vec<Declared<(Metric, Option<Part>)>>,
}

impl TopLevel {
    pub(super) fn new(code: &Code, outcomes: usize, metrics: usize, carried: usize) -> Self {
        Self {
            slots: code.slots.clone(),
            carried: vec![Value::Unset; carried],
            outcomes: vec![None; outcomes],
            metrics: vec![None; metrics],
        }
    }
}

pub(super) struct Reader<'a> {
    rulebook: &'a Rulebook,
    machine: Machine<'a>,
    top: TopLevel,
    keys: Vec<OwnKey>,
    forbidden: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(rulebook: &'a Rulebook, top: &'a TopLevel) -> Self {
        let machine = Machine::new(&rulebook.code, &top.slots, &top.carried);
        Self { rulebook, machine, top: top.clone(), keys: Vec::new(), forbidden: Vec::new() }
    }

    pub(super) fn finish(self) -> (TopLevel, Vec<OwnKey>) {
        (TopLevel { carried: self.machine.carried_values(), ..self.top }, self.keys)
    }

    pub(super) fn read(&mut self, declaration: &Declaration) -> Checked<()> {
        let (code, returned) = (&self.rulebook.code, self.machine.declare(declaration.function));
        let returned = code.spans[self.machine.at as usize].blame(returned)?;
        let (arguments, span) = (
            if let Value::Items(all) = &returned { &all.values[..] } else { &[] },
            code.functions[declaration.function].span,
        );
        match declaration.declares {
            Declares::Values | Declares::Facts { .. } => {
                for &slot in &declaration.gives {
                    self.top.slots[slot as usize] = self.machine.value(slot).into_owned();
                }
            }
            Declares::Key { table, name } => {
                self.keys.push(span.blame(declared::key(table, name, arguments))?)
            }
            Declares::Outcome(symbol) => {
                let outcome = span.blame(declared::outcome(symbol, arguments))?;
                let known = &mut self.top.outcomes[symbol.number];
                if known.is_none_or(|(_, file)| file <= span.file) {
                    *known = Some((outcome, span.file));
                }
            }
            Declares::Metric(symbol) => {
                let own = self.rulebook.own_metrics_before(symbol.number);
                let metric = span.blame(declared::metric(symbol, own, arguments))?;
                // Declaring a metric that the base has keeps it.
                match &mut self.top.metrics[symbol.number] {
                    Some((known, file)) if *file < span.file => known.is_listed |= metric.is_listed,
                    known => {
                        let is_listed =
                            metric.is_listed || known.is_some_and(|(known, _)| known.is_listed);
                        *known = Some((Listed { is_listed, ..metric }, span.file));
                    }
                }
            }
            Declares::Forbid if arguments[0].is_true() => {
                let message = span.blame(declared::prose(&arguments[1], "the message", 500))?;
                let place = span.in_file(&self.rulebook.sources[usize::from(span.file)]);
                self.forbidden.push(Diagnostic::new(DiagnosticKind::Forbidden, message).at(place));
            }
            Declares::Forbid => {}
        }
        Ok(())
    }
}

impl Rulebook {
    fn own_metrics_before(&self, number: usize) -> usize {
        let own = self.declarations.iter().filter_map(|declaration| match declaration.declares {
            Declares::Metric(symbol)
                if symbol.number < number && declared::standard(symbol.name).is_none() =>
            {
                Some(symbol.number)
            }
            _ => None,
        });
        std::collections::BTreeSet::from_iter(own).len()
    }

    /// `settings` has every key, and `fact` gives each given fact by its place. `None` only with a problem.
    pub(crate) fn script(
        &'static self,
        system: &'static str,
        settings: &serde_json::Value,
        fact: impl Fn(usize) -> Value,
        problems: &mut Problems,
    ) -> Option<(Script, Sheet)> {
        let mut top = self.fixed.clone();
        for input in &self.inputs {
            match input {
                Input::Fact { slot, number } => top.slots[*slot as usize] = fact(*number),
                Input::Key { slot, path, is_decimal } => {
                    let json = path.iter().fold(settings, |table, name| &table[name]);
                    top.slots[*slot as usize] = json
                        .as_f64()
                        .filter(|_| *is_decimal)
                        .map_or_else(|| Value::from_json(json), Value::from);
                }
            }
        }
        let mut reader = Reader::new(self, &top);
        let mut unread = self.declarations.iter().filter(|declaration| {
            declaration.varies || matches!(declaration.declares, Declares::Forbid)
        });
        let read = unread.try_for_each(|declaration| reader.read(declaration));
        problems.0.append(&mut reader.forbidden);
        if let Err(mistake) = read {
            // What follows a broken rule may well rely on it.
            problems.0.extend(problems.0.is_empty().then(|| mistake.among(&self.sources)));
            return None;
        }
        let (TopLevel { slots, carried, outcomes, metrics }, _) = reader.finish();

        // A house rule that names something may well reach it, whatever its base's `when` says.
        let is_listed =
            |is_listed: bool, file: u8, named_in: Option<u8>| is_listed || named_in > Some(file);
        let outcomes = Vec::from_iter(outcomes.into_iter().zip(&self.outcomes_named_in).map(
            |(known, named_in)| match known {
                Some((outcome, file)) => {
                    is_listed(outcome.is_listed, file, *named_in).then_some(outcome.item)
                }
                None => named_in.map(|_| Outcome::UNAFFORDABLE),
            },
        ));
        let metrics = Vec::from_iter(metrics.into_iter().zip(&self.metrics_named_in).map(
            |(known, named_in)| match known {
                Some((metric, file)) => {
                    is_listed(metric.is_listed, file, *named_in).then_some(metric.item)
                }
                None => Some((Metric::MINUTES, None)),
            },
        ));
        let mut sheet = sheet(system, &outcomes, &metrics);
        sheet.rule_notes.clone_from(&self.notes);
        sheet.has_a_purse = self.purses.iter().any(|&purse| carried[purse] != Value::None);
        let metrics = metrics.into_iter().map(|metric| Some(metric?.0)).collect();
        Some((Script { rulebook: self, slots, carried, outcomes, metrics }, sheet))
    }
}

fn sheet(
    system: &'static str,
    outcomes: &[Option<&'static Outcome>],
    metrics: &[Option<(Metric, Option<Part>)>],
) -> Sheet {
    let mut listed = Vec::from_iter(metrics.iter().flatten().map(|(metric, _)| *metric));
    listed.sort_by_key(|metric| metric.slot());
    let outcomes = Vec::from_iter(outcomes[1..].iter().chain(&outcomes[..1]).flatten().copied());
    let mut sheet = Sheet::new(system, &listed, &outcomes);
    for &(metric, part) in metrics.iter().flatten() {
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
    /// Of another script of the same rulebook.
    pub(super) fn plays_as(&self, other: &Self) -> bool {
        (&self.slots, &self.carried, &self.outcomes, &self.metrics)
            == (&other.slots, &other.carried, &other.outcomes, &other.metrics)
    }

    pub(crate) fn has_decisions(&self) -> bool {
        self.rulebook.code.ops.iter().any(|op| matches!(op, Op::Choose { .. }))
    }

    /// Whether anything may come between two tries.
    pub(crate) fn has_a_between_tries(&self) -> bool {
        self.rulebook
            .parts
            .between_tries
            .is_some_and(|part| !Machine::new(&self.rulebook.code, &self.slots, &[]).is_idle(part))
    }

    /// The names of what the caster carries through a campaign.
    pub(crate) fn levels(&self) -> Vec<&'static str> {
        self.rulebook.levels().map(|(_, carried)| carried.name).collect()
    }

    /// Adds the facts that the files declare, each with its working.
    pub(crate) fn show_facts(&self, sheet: &mut Sheet) {
        for declaration in &self.rulebook.declarations {
            let Declares::Facts { facts, working, mentions } = &declaration.declares else {
                continue;
            };
            for &(name, slot) in facts {
                let (shown, working) = (self.shown(slot), self.working(*working, mentions));
                let is_plain = facts.len() > 1 || mentions.is_empty() || working.len() > 200;
                let words = Vec::from_iter(
                    name.split('_').map(|word| if word == "dc" { "DC" } else { word }),
                )
                .join(" ");
                let name = super::kept_for_good(&capitalised(words.trim()));
                sheet.terms.extend(
                    self.slots[slot as usize].amount().map(|figure| Term::plain(name, figure)),
                );
                match working.strip_prefix(&format!("{shown} ")).filter(|rest| !rest.contains(' '))
                {
                    _ if is_plain => sheet.fact(name, shown),
                    Some(source) => sheet.fact(name, format_args!("{shown} ({source})")),
                    None if working.contains(" if ") => {
                        sheet.fact(name, format_args!("{shown} ({working})"))
                    }
                    None => sheet.fact(name, format_args!("{shown} = {working}")),
                }
            }
        }
    }

    fn shown(&self, slot: Slot) -> String {
        match &self.slots[slot as usize] {
            Value::Decimal(decimal) if decimal.get().abs() >= 0.01 => number(decimal.get()),
            value => printable(&shortened(&value.to_string(), 200)),
        }
    }

    /// The expression as it was written, with each number before its name: `26 + 5 level`.
    fn working(&self, span: Span, mentions: &[Mention]) -> String {
        let (sources, mut working, mut from) = (&self.rulebook.sources, String::new(), span.start);
        let mut mentions = mentions.to_vec();
        mentions.sort_by_key(|mention| mention.span.start);
        for Mention { span: name, slot } in mentions {
            if name.start >= from && name.end <= span.end {
                working += Span { start: from, end: name.start, ..span }.text(sources);
                let called = name.text(sources).rsplit('.').next().unwrap_or_default();
                working += &match self.slots[slot as usize] {
                    Value::Whole(_) | Value::Decimal(_) => format!("{} {called}", self.shown(slot)),
                    Value::Truth(_) | Value::Text(_) => format!("{called} [{}]", self.shown(slot)),
                    _ => called.into(),
                };
                from = name.end;
            }
        }
        working += Span { start: from, ..span }.text(sources);
        Vec::from_iter(printable(&working).split_whitespace())
            .join(" ")
            .replace(" * ", " × ")
            .replace(" - ", " − ")
    }
}
