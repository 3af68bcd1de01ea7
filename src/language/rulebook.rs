//! A rule file with those that it extends, compiled, and with all read that no scenario changes.

use super::code::Code;
use super::compiler::{self, Compiled, Declaration, Declares, Input, Parts};
use super::declared::OwnKey;
use super::mistake::Checked;
use super::play::SharedOdds;
use super::recent::RecentStates;
use super::script::{Reader, TopLevel};
use super::{Given, RuleFile};
use crate::error::{Error, Source};
use crate::keys::Shape;
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Rulebook {
    /// From the file that all the others extend.
    pub(crate) sources: Vec<Arc<Source>>,
    pub(crate) keys: Vec<OwnKey>,
    pub(super) code: Code,
    pub(super) declarations: Vec<Declaration>,
    pub(super) inputs: Vec<Input>,
    pub(super) parts: Parts,
    /// For each file, whether it has a `say`.
    pub(super) says: Vec<bool>,
    /// These notes name the functions and keys that nothing uses.
    pub(super) notes: Vec<String>,
    /// For each outcome and each metric, the last file that names it.
    pub(super) outcomes_named_in: Vec<Option<u8>>,
    pub(super) metrics_named_in: Vec<Option<u8>>,
    pub(super) carried: Vec<Carried>,
    /// `money` marks the names at these places in `carried`.
    pub(super) purses: Vec<usize>,
    /// What the declarations that use no key come to.
    pub(super) fixed: TopLevel,
    pub(super) may_loop: bool,
    pub(super) odds: SharedOdds,
    pub(super) recent: RecentStates,
}

/// A name under `state`, or else under `progress`.
#[derive(Debug)]
pub(super) struct Carried {
    /// In words.
    pub(super) name: &'static str,
    pub(super) is_the_casters: bool,
}

impl Carried {
    fn new(path: &str) -> Self {
        let (table, name) = path.split_once('.').unwrap_or_default();
        Self {
            name: super::kept_for_good(name.replace('_', " ").trim()),
            is_the_casters: table == "state",
        }
    }
}

impl Rulebook {
    /// What the caster carries that makes a difference to play, by its place.
    pub(super) fn levels(&self) -> impl Iterator<Item = (usize, &Carried)> {
        self.carried
            .iter()
            .enumerate()
            .filter(|(at, carried)| carried.is_the_casters && self.code.carried_read >> at & 1 == 1)
    }

    /// `files` start with the one that all the others extend.
    pub(crate) fn new(files: &[RuleFile], given: Given) -> Result<Self, Error> {
        let sources = Vec::from_iter(files.iter().map(|file| file.source.clone()));
        Self::compile(files, sources.clone(), given)
            .map_err(|mistake| mistake.among(&sources).into())
    }

    fn compile(files: &[RuleFile], sources: Vec<Arc<Source>>, given: Given) -> Checked<Self> {
        let statements = Vec::from_iter(files.iter().map(|file| file.statements.as_slice()));
        let Compiled {
            code,
            declarations,
            inputs,
            carried,
            purses,
            parts,
            outcomes_named_in,
            metrics_named_in,
            says,
            notes,
        } = compiler::compile(&statements, given, files[files.len() - 1].opening_span)?;
        let mut rulebook = Self {
            may_loop: parts.all().any(|part| code.functions[part].habits.loops_unfolded),
            fixed: TopLevel::new(
                &code,
                outcomes_named_in.len(),
                metrics_named_in.len(),
                carried.len(),
            ),
            carried: carried.iter().map(|path| Carried::new(path)).collect(),
            keys: Vec::new(),
            odds: SharedOdds::default(),
            recent: RecentStates::default(),
            sources,
            code,
            declarations,
            inputs,
            purses,
            parts,
            says,
            notes,
            outcomes_named_in,
            metrics_named_in,
        };
        let mut reader = Reader::new(&rulebook, &rulebook.fixed);
        for declaration in &rulebook.declarations {
            match declaration.declares {
                Declares::Key { .. } if declaration.varies => {
                    let span = rulebook.code.functions[declaration.function].span;
                    return span.refuse(
                        "a key cannot depend on another key",
                        "give it plain values, and check the two with forbid()",
                    );
                }
                Declares::Forbid => {}
                _ if declaration.varies => {}
                _ => reader.read(declaration)?,
            }
        }
        (rulebook.fixed, rulebook.keys) = reader.finish();
        for input in &mut rulebook.inputs {
            if let Input::Key { path, is_decimal, .. } = input
                && let Some(own) =
                    rulebook.keys.iter().find(|own| *path == [own.table, own.key.name])
            {
                *is_decimal = matches!(own.key.shape, Shape::Number { .. } | Shape::Chance);
            }
        }
        Ok(rulebook)
    }

    /// Of any ritual, as the file spells them.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.declarations.iter().filter_map(|declaration| match declaration.declares {
            Declares::Outcome(symbol) => Some(symbol.name),
            _ => None,
        })
    }
}
