//! Compiles a system's rule files into a [`RuleSet`], which has its rules, its names and all its keys.

use super::layout;
use crate::error::{Error, Source};
use crate::keys::{Key, Shape};
use crate::language::{
    Assumption, DiceExpression, ExchangeRate, Opening, Role, RuleFile, Rulebook,
};
use crate::words::{list, printable};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

/// This is a file's text, and its part in a system.
pub(super) type LoadedFile = (Arc<Source>, Role);

/// A rule set is a compiled system, with its name and all keys of its scenarios.
#[derive(Debug)]
pub(crate) struct RuleSet {
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) credit: String,
    pub(crate) keys: Vec<Key>,
    pub(crate) rulebook: Arc<Rulebook>,
    /// These are the last of its files: those that are not built in.
    pub(crate) own_files: Vec<OwnFile>,
}

#[derive(Debug)]
pub(crate) struct OwnFile {
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) is_a_house_rule: bool,
}

impl PartialEq for RuleSet {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.name == other.name && self.texts().eq(other.texts())
    }
}

fn parsed(
    files: impl Iterator<Item = LoadedFile>,
) -> impl Iterator<Item = Result<RuleFile, Error>> {
    files.zip(0..).map(|((source, role), number)| RuleFile::parse(&source, number, role))
}

impl RuleSet {
    pub(super) fn new(files: &[LoadedFile]) -> Result<Self, Error> {
        Self::compile(&Error::gather(parsed(files.iter().cloned()))?)
    }

    /// Gives the rules whose every try is one roll of an expression, which can use all that `base` has.
    pub(crate) fn rolling(expression: &DiceExpression, base: Option<&Self>) -> Result<Self, Error> {
        let files = Vec::from_iter(base.into_iter().flat_map(Self::files));
        let role =
            Role { layer: files.last().map_or(0, |(_, role)| role.layer + 1), ..Role::default() };
        let own = expression.as_a_file(files.len() as u8, role);
        Self::compile(&Error::gather(parsed(files.into_iter()).chain([own]))?)
    }

    fn compile(files: &[RuleFile]) -> Result<Self, Error> {
        let rulebook = Arc::new(Rulebook::new(files, &layout::file_keys(&[]))?);
        let part = |file: &RuleFile, part: fn(&Path) -> Option<&OsStr>| {
            printable(&part(Path::new(&file.source.name)).unwrap_or_default().to_string_lossy())
        };
        let own_files =
            Vec::from_iter(files.iter().filter(|file| !file.role.is_built_in).map(|file| {
                OwnFile {
                    name: part(file, Path::file_name),
                    about: file.about.clone(),
                    is_a_house_rule: matches!(file.opening, Opening::Extends(_)),
                }
            }));
        let system = files.iter().find_map(|file| match &file.opening {
            Opening::System { title, credit, .. } => Some((file, title, credit)),
            _ => None,
        });
        let (system, title, credit) = system.expect("a chain of house rules ends in a system");
        let name = part(&files[files.len() - 1], Path::file_stem);
        let credit = match credit.as_str() {
            "" => format!("{title}, as {} gives it", part(system, Path::file_name)),
            _ => credit.into(),
        };
        let house_rules = own_files.iter().filter(|file| file.is_a_house_rule);
        let (title, credit) = match list(house_rules.map(|file| &file.name), "and").as_str() {
            "" => (title.into(), credit),
            house_rules => (
                format!("{title} with {}", name.replace(['-', '_'], " ")),
                format!("{credit}, changed by {house_rules}"),
            ),
        };
        let keys = layout::file_keys(&rulebook.keys);
        Ok(Self { name, title, credit, keys, rulebook, own_files })
    }

    pub(super) fn files(&self) -> impl Iterator<Item = LoadedFile> {
        self.rulebook.sources.iter().cloned().zip(self.rulebook.roles.iter().copied())
    }

    fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.rulebook.sources.iter().map(|source| source.text.as_str())
    }

    /// Gives the text of its rule file. A built-in system's has each included file in place, so that it plays by itself.
    pub(crate) fn text(&self) -> String {
        let line_or_file = |line: &str| {
            let included =
                line.trim_end().strip_prefix("include(\"").and_then(|it| it.strip_suffix("\")"));
            let name = included.map(|included| format!("{}/{included} (built in)", self.name));
            let file =
                self.rulebook.sources.iter().find(|source| {
                    self.own_files.is_empty() && Some(&source.name) == name.as_ref()
                });
            file.map_or(line.into(), |file| format!("\n\n{}", file.text))
        };
        self.texts()
            .next_back()
            .unwrap_or_default()
            .split_inclusive('\n')
            .map(line_or_file)
            .collect()
    }

    pub(crate) fn assumptions(&self) -> &[Assumption] {
        &self.rulebook.assumptions
    }

    pub(crate) fn exchange_rate(&self) -> Option<&ExchangeRate> {
        self.rulebook.exchange_rate.as_ref()
    }

    /// Says whether it has all of another's keys: it extends that, or has each key of a built-in system.
    pub(crate) fn builds_on(&self, other: &Self) -> bool {
        let has_its_keys = |section: &Key| {
            let own = self.section(&section.name);
            section.children().iter().all(|key| own.iter().any(|own| own.name == key.name))
        };
        self.texts().take(other.rulebook.sources.len()).eq(other.texts())
            || other.own_files.is_empty() && other.sections().all(has_its_keys)
    }

    /// Gives a number that changes with any line of the user's files, but not with their line
    /// endings.
    pub(crate) fn checksum(&self) -> Option<u32> {
        let own = self.texts().skip(self.rulebook.sources.len() - self.own_files.len());
        let lines = Vec::from_iter(own.flat_map(str::lines));
        (!lines.is_empty()).then(|| crc32fast::hash(lines.join("\n").as_bytes()))
    }

    /// Gives the `system` that a scenario in the rule file's folder would name.
    pub(crate) fn as_named(&self) -> &str {
        self.own_files.last().map_or(&self.name, |file| &file.name)
    }

    /// Gives the tables `[caster]`, `[ritual]`, `[situation]`, `[plan]` and `[rules]`.
    pub(crate) fn sections(&self) -> impl Iterator<Item = &Key> + Clone {
        self.keys.iter().filter(|key| matches!(key.shape, Shape::Table(_)))
    }

    pub(crate) fn section(&self, name: &str) -> &[Key] {
        self.sections().find(|section| section.name == name).map_or(&[], Key::children)
    }
}
