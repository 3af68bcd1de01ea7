//! A rule file with those that it extends, resolved, and with all run that no scenario changes.

use super::bytecode::{Program, Purpose};
use super::declared::OwnKey;
use super::ir::{Declaration, Op};
use super::mistake::{self, Mistake};
use super::resolve::{self, InputSource, Resolved, TopStatement};
use super::run::SharedOdds;
use super::specialise::{Setting, specialise};
use super::top_level::{Runner, TopLevel};
use super::values::{Constants, Heap};
use super::{Given, RuleFile, in_words};
use crate::error::{Error, Source};
use std::sync::Arc;

/// The literals lie in the first layer of a heap, and what the top level makes of them in the second.
pub(super) const LAYERS: usize = 2;

#[derive(Debug)]
pub(crate) struct Rulebook {
    /// These start with the file that all the others extend.
    pub(crate) sources: Vec<Arc<Source>>,
    pub(crate) keys: Vec<OwnKey>,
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

/// A name under `state`, or else under `progress`.
#[derive(Debug)]
pub(super) struct Carried {
    /// This is as it stands in a sentence.
    pub(super) name: &'static str,
    pub(super) is_the_casters: bool,
}

impl Carried {
    fn new(path: &str) -> Self {
        let (table, name) = path.split_once('.').unwrap_or_default();
        Self { name: in_words(name), is_the_casters: table == "state" }
    }
}

impl Resolved {
    pub(super) fn declares_a_key(&self, statement: &TopStatement) -> bool {
        let ops = &self.code.ops[self.code.functions[statement.function].addresses()];
        ops.iter().any(|op| matches!(op, Op::Declare { what: Declaration::Key(_), .. }))
    }

    /// Runs the statements that use no key, and notes their mistakes.
    fn run_what_is_fixed(&self, runner: &mut Runner, mistakes: &mut Vec<Mistake>) {
        // What a statement with a mistake should have given is missing, so nothing that needs it is run.
        let mut missing = Vec::new();
        for statement in &self.top_level {
            let function = &self.code.functions[statement.function];
            let has_a_mistake = |it: &Mistake| it.span == function.span;
            let result = if statement.varies && self.declares_a_key(statement) {
                function.span.refuse(
                    "a key cannot depend on another key",
                    "give it plain values, and check the two with forbid()",
                )
            } else if function.effects.globals.iter().any(|it| missing.contains(it))
                || mistakes.iter().any(has_a_mistake)
            {
                function
                    .span
                    .refuse("this needs what has a mistake", "")
                    .map_err(|it| it.following(true))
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

impl Rulebook {
    /// `files` start with the one that all the others extend.
    pub(crate) fn new(files: &[RuleFile], given: Given) -> Result<Self, Error> {
        let sources = Vec::from_iter(files.iter().map(|file| file.source.clone()));
        let report = |mistakes| mistake::report(mistakes, |mistake| mistake.among(&sources));
        let mut heap = Heap::new();
        let mut resolved = resolve::resolve(files, given, &mut heap);
        let (top, mut mistakes) =
            (TopLevel::new(&resolved), std::mem::take(&mut resolved.mistakes));

        let setting = Setting {
            code: &resolved.code,
            purpose: Purpose::TopLevel,
            statics: &top.statics,
            metrics: &[],
            carried: &[],
        };
        let top_level =
            specialise(setting, resolved.top_level.iter().map(|it| it.function), &mut heap);
        let mut runner = Runner::new(&resolved, &top_level, Heap::on(&heap.into_constants()), top);
        resolved.run_what_is_fixed(&mut runner, &mut mistakes);
        if !mistakes.is_empty() {
            return Err(report(mistakes));
        }
        let keys = std::mem::take(&mut runner.keys);
        let (fixed, heap) = runner.finish().map_err(|mistake| report(vec![mistake]))?;

        for input in &mut resolved.inputs {
            if let InputSource::Key { path, shape: shape @ None } = &mut input.source {
                *shape = keys
                    .iter()
                    .find(|own| *path == [own.table, own.key.name])
                    .map(|own| own.key.shape.clone());
            }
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
            keys,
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

    /// Gives the outcomes of any ritual, as the file spells them.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &str> + Clone {
        self.resolved.outcome_names[1..].iter().map(String::as_str)
    }
}
