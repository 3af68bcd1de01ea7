//! Makes a [`Rulebook`]: resolves a system's rule files, and runs the statements that no scenario
//! changes.

use super::bytecode::{Program, Purpose};
use super::declared::{Assumption, ExchangeRate, OwnKey};
use super::ir::{KeyInput, Op, Subject};
use super::mistake::{self, Checked, Mistake, Span};
use super::resolve::{self, Resolved};
use super::run::SharedOdds;
use super::specialise::{Specialisation, specialise};
use super::top_level::{Runner, TopLevel};
use super::values::{Constants, Heap, Operator, Word};
use super::{Role, RuleFile, in_words};
use crate::error::{Error, Source};
use crate::keys::{Key, Presence, Shape, spelling};
use serde_json::Value as Json;
use std::sync::Arc;

/// The literals lie in the first layer of a heap, and what the top level makes of them in the second.
pub(super) const LAYERS: usize = 2;

#[derive(Debug)]
pub(crate) struct Rulebook {
    /// These start with the file that all the others extend.
    pub(crate) sources: Vec<Arc<Source>>,
    /// Each source has its role here.
    pub(crate) roles: Vec<Role>,
    pub(crate) keys: Vec<OwnKey>,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) exchange_rate: Option<ExchangeRate>,
    /// Each input has here the value that it has unless a scenario sets its key.
    pub(super) defaults: Vec<Word>,
    pub(super) resolved: Resolved,
    pub(super) carried: Vec<Carried>,
    /// This program has each statement of the top level.
    pub(super) top_level: Program,
    /// This is what the statements that use no key come to.
    pub(super) fixed: TopLevel,
    pub(super) constants: Constants,
    pub(super) may_loop: bool,
    pub(super) odds: SharedOdds,
}

/// This is a name under `state`, or else under `progress`.
#[derive(Debug)]
pub(super) struct Carried {
    /// The name is as it stands in a sentence.
    pub(super) name: String,
    pub(super) is_the_casters: bool,
}

impl Carried {
    fn new(path: &str) -> Self {
        let (table, name) = path.split_once('.').unwrap_or_default();
        Self { name: in_words(name), is_the_casters: table == "state" }
    }
}

impl Resolved {
    /// Runs the statements that use no key, and notes their mistakes.
    fn run_what_is_fixed(&self, runner: &mut Runner, mistakes: &mut Vec<Mistake>) {
        // What a statement with a mistake should have given is missing, so nothing that needs it is run.
        let mut missing = Vec::new();
        for statement in &self.top_level {
            let function = &self.code.functions[statement.function];
            let has_a_mistake = |it: &Mistake| it.span == function.span;
            let result = if statement.varies && statement.declares(Subject::System, &self.code) {
                function.span.refuse(
                    "a key, a catalogue, an assumption or an exchange rate cannot depend on a key",
                    "give it plain values, and check one key against another with forbid()",
                ).map_err(|it| statement.blamed(it))
            } else if function.effects.globals.iter().any(|it| missing.contains(it))
                || mistakes.iter().any(has_a_mistake)
            {
                function
                    .span
                    .refuse("this needs what has a mistake", "")
                    .map_err(|it| it.cascading(true))
            } else if statement.varies {
                Ok(())
            } else {
                runner.run(statement)
            };
            if let Err(mistake) = result {
                missing.extend(&statement.gives);
                mistakes.push(mistake);
            }
        }
    }
}

/// Checks that a key's `only_for` names a key of its table, and choices of that.
fn check_its_owners(own: &OwnKey, span: Span, all: &[(OwnKey, Span)]) -> Checked<()> {
    let Some((selector, owners)) = &own.key.only_for else { return Ok(()) };
    let selector =
        all.iter().find(|(other, _)| other.table == own.table && other.key.name == *selector);
    match selector.map(|(other, _)| &other.key.shape) {
        Some(Shape::Choice(choices)) if owners.iter().all(|owner| choices.contains(owner)) => {
            Ok(())
        }
        _ => span.refuse(
            "`only_for` must name a key of the same table, and choices that it has",
            "check their spelling",
        ),
    }
}

/// A starter scenario has the keys marked `first`. Where a layer marks none, it has all with a
/// default that apply to every ritual, outside `[rules]`.
fn with_their_starters(keys: Vec<(OwnKey, Span)>, files: &[RuleFile]) -> Vec<OwnKey> {
    let layer = |span: &Span| files[usize::from(span.file)].role.layer;
    let marking =
        Vec::from_iter(keys.iter().filter(|(own, _)| own.is_first).map(|(_, span)| layer(span)));
    let with_its_mark = |(mut own, span): (OwnKey, Span)| {
        let is_usual = own.table != "rules"
            && own.key.presence != Presence::Optional
            && own.key.only_for.is_none();
        own.key.starter = own.is_first
            || own.key.presence == Presence::Required
            || is_usual && !marking.contains(&layer(&span));
        own
    };
    keys.into_iter().map(with_its_mark).collect()
}

/// Gives an input its shape, now that the keys are declared, and gives its default as a word.
fn settle(input: &mut KeyInput, given: &[Key], own: &[OwnKey], heap: &mut Heap) -> Checked<Word> {
    let (table, name, parts) = (&input.path[0], &input.path[1], &input.path[2..]);
    let given = given.iter().filter(|section| section.name == *table).flat_map(Key::children);
    let own = own.iter().filter(|own| own.table == *table).map(|own| &own.key);
    let Some(mut key) = given.chain(own).find(|key| key.name == *name && !input.has_given_way)
    else {
        return Ok(Word::NONE);
    };
    let mut default = key.default();
    for part in parts {
        let Some(inner) = key.children().iter().find(|inner| inner.name == *part) else {
            let fix = match key.children() {
                [] => "use the key by itself, or an index, as in key[0]".into(),
                inner => spelling::suggestion(part, Key::names(inner)),
            };
            return input.span.refuse(format!("`{}` has no part `{part}`", key.name), fix);
        };
        (key, default) = (inner, default.and_then(|table| table.get(part).or(inner.default())));
    }
    input.shape = Some(key.shape.clone());
    heap.take_work();
    input.span.blame(heap.of_a_key(default.unwrap_or(&Json::Null), &key.shape))
}

impl Rulebook {
    /// Compiles some files, which start with those that the others extend or include. Every
    /// scenario has the keys in `given`.
    pub(crate) fn new(files: &[RuleFile], given: &[Key]) -> Result<Self, Error> {
        let sources = Vec::from_iter(files.iter().map(|file| file.source.clone()));
        let report = |mistakes| mistake::report(mistakes, |mistake| mistake.among(&sources));
        let mut heap = Heap::new();
        let mut resolved = resolve::resolve(files, given, &mut heap);
        let (top, mut mistakes) =
            (TopLevel::new(&resolved), std::mem::take(&mut resolved.mistakes));

        let specialisation = Specialisation {
            code: &resolved.code,
            purpose: Purpose::TopLevel,
            statics: &top.statics,
            metrics: &[],
            carried: &[],
        };
        let top_level =
            specialise(specialisation, resolved.top_level.iter().map(|it| it.function), &mut heap);
        let mut runner = Runner::new(&resolved, &top_level, Heap::on(&heap.into_constants()), top);
        resolved.run_what_is_fixed(&mut runner, &mut mistakes);
        if !mistakes.is_empty() {
            return Err(report(mistakes));
        }
        let (mut keys, system) =
            (std::mem::take(&mut runner.keys), std::mem::take(&mut runner.system));
        let (fixed, mut heap) = runner.finish(|_| true).map_err(|mistake| report(vec![mistake]))?;
        keys.sort_by_key(|(_, span)| *span);
        mistakes.extend(
            keys.iter().filter_map(|(own, span)| check_its_owners(own, *span, &keys).err()),
        );
        let keys = with_their_starters(keys, files);

        let mut defaults = Vec::new();
        for input in &mut resolved.inputs {
            match settle(input, given, &keys, &mut heap) {
                Ok(default) => defaults.push(default),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        if !mistakes.is_empty() {
            return Err(report(mistakes));
        }
        Ok(Self {
            may_loop: resolved
                .hooks
                .all()
                .any(|hook| resolved.code.functions[hook].effects.loops_unfolded),
            carried: resolved.carried.iter().map(|(path, _)| Carried::new(path)).collect(),
            constants: heap.into_constants(),
            odds: SharedOdds::default(),
            sources,
            roles: files.iter().map(|file| file.role).collect(),
            keys,
            assumptions: system.assumptions,
            exchange_rate: system.exchange_rate,
            defaults,
            resolved,
            top_level,
            fixed,
        })
    }

    /// Gives what the caster carries that makes a difference to play, with its place.
    pub(super) fn levels(&self) -> impl Iterator<Item = (usize, &Carried)> {
        let is_read = |place: usize| self.resolved.code.carried_read >> place & 1 == 1;
        self.carried
            .iter()
            .enumerate()
            .filter(move |(place, it)| it.is_the_casters && is_read(*place))
    }

    /// Says whether the rules can reach an entry of a key's table only by indexing that table at the
    /// top level.
    pub(crate) fn only_looks_up(&self, key: [&String; 2], entry: &String) -> bool {
        let (resolved, is_of_the_key) =
            (&self.resolved, |it: &&KeyInput| it.path.iter().take(2).eq(key));
        resolved.inputs.iter().filter(is_of_the_key).all(|input| {
            let is_a_lookup = |op: &Op| {
                matches!(*op, Op::Combine { operator: Operator::Index, right, .. } if right != input.slot)
            };
            let mut readers = resolved.code.ops.iter().filter(|op| op.reads().contains(&input.slot));
            match input.path.get(2) {
                Some(named) => named != entry,
                None => !resolved.read_in_play.contains(&input.slot) && readers.all(is_a_lookup),
            }
        })
    }

    /// Gives the metrics of any ritual, as the file spells them.
    pub(crate) fn metrics(&self) -> impl Iterator<Item = &str> + Clone {
        self.resolved.metric_names.iter().map(String::as_str)
    }

    /// Gives the outcomes of any ritual, as the file spells them.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &str> + Clone {
        self.resolved.outcome_names[1..].iter().map(String::as_str)
    }
}
