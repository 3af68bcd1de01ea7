//! A file and the files that it extends, and the system that they name.

use super::diagnostics::{Location, Source, report};
use super::layer::{Layer, entry};
use super::syntax;
use super::values::text_of;
use crate::Error;
use crate::keys::Problem;
use crate::systems::{RULE_SETS, RuleSet};
use crate::words::{list, quoted};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const LONGEST_CHAIN: usize = 32;

/// Where files come from.
#[derive(Clone, Copy)]
pub(super) enum Shelf {
    Disk,
    BuiltIn(Examples),
}

/// The scenarios that the program carries.
pub(crate) type Examples = &'static include_dir::Dir<'static>;

impl Shelf {
    pub(super) fn read(self, path: &Path) -> Result<Source, Error> {
        match self {
            Self::Disk => syntax::read(path),
            Self::BuiltIn(examples) => {
                let file = examples.get_file(self.identity(path));
                let file = file
                    .ok_or_else(|| Error::new(format!("no example is named {}", path.display())))?;
                syntax::decode(format!("scenarios/{}", path.display()), file.contents())
            }
        }
    }

    /// The same for every path to one file.
    pub(super) fn identity(self, path: &Path) -> PathBuf {
        match self {
            Self::Disk => path.canonicalize().unwrap_or_else(|_| path.to_path_buf()),
            Self::BuiltIn(_) => path.iter().fold(PathBuf::new(), |mut plain, part| {
                if part == ".." {
                    plain.pop();
                } else {
                    plain.push(part);
                }
                plain
            }),
        }
    }
}

/// What a file says about its place among other files.
#[derive(Clone)]
pub(super) struct Head {
    pub(super) source: Arc<Source>,
    pub(super) parent: Option<(PathBuf, Location)>,
    pub(super) system: Option<(String, Location)>,
    pub(super) has_ritual: bool,
    pub(super) has_caster_or_rules: bool,
}

impl Head {
    pub(super) fn new(path: &Path, source: Source) -> Result<Self, Error> {
        let source = Arc::new(source);
        let file = syntax::parse(&source)?;
        let text = |name| {
            let typed = entry(&file, name)?;
            Some((
                text_of(typed.get_ref()),
                Location { source: source.clone(), span: Some(typed.span()) },
            ))
        };
        let beside =
            |name: String| path.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"));
        Ok(Self {
            parent: text("extends").map(|(name, place)| (beside(name), place)),
            system: text("system"),
            has_ritual: entry(&file, "ritual").is_some(),
            has_caster_or_rules: ["caster", "rules"]
                .iter()
                .any(|name| entry(&file, name).is_some()),
            source: source.clone(),
        })
    }

    /// The file's system, and its contents laid over those of the files that it extends.
    pub(super) fn layers(
        self,
        path: &Path,
        shelf: Shelf,
    ) -> Result<(&'static RuleSet, Layer), Error> {
        let chain = self.chain(path, shelf)?;
        let rule_set = rule_set(&chain)?;
        let mut merged = Layer::default();
        for head in chain.iter().rev() {
            merged.extend_with(Layer::read(rule_set, &head.source, &syntax::parse(&head.source)?));
        }
        Ok((rule_set, merged))
    }

    /// This file, its parent, and so on.
    pub(super) fn chain(self, path: &Path, shelf: Shelf) -> Result<Vec<Self>, Error> {
        let (mut chain, mut seen) = (vec![self], vec![shelf.identity(path)]);
        while let Some((parent, place)) = chain[chain.len() - 1].parent.clone() {
            let fail = |message: String, fix: &str| fault(&place, "extends", message, fix.into());
            if seen.contains(&shelf.identity(&parent)) {
                let names = chain
                    .iter()
                    .map(|head| head.source.name.clone())
                    .chain([parent.display().to_string()]);
                let cycle = names.collect::<Vec<_>>().join(" → ");
                return Err(fail(
                    format!("these files extend each other in a cycle: {cycle}"),
                    "remove one `extends`",
                ));
            }
            if chain.len() == LONGEST_CHAIN {
                return Err(fail(
                    format!("more than {LONGEST_CHAIN} files extend each other"),
                    "merge some of them",
                ));
            }
            let source = shelf.read(&parent).map_err(|error| {
                fail(
                    error.to_string().replacen("error: ", "", 1),
                    "name one file, by its path from this file's folder",
                )
            })?;
            seen.push(shelf.identity(&parent));
            chain.push(Self::new(&parent, source)?);
        }
        Ok(chain)
    }
}

fn fault(place: &Location, key: &str, message: String, fix: String) -> Error {
    report(&[(place.clone(), Problem { key: key.to_string(), message, fix })])
}

fn rule_set(chain: &[Head]) -> Result<&'static RuleSet, Error> {
    let mut found: Option<&'static RuleSet> = None;
    for (name, place) in chain.iter().filter_map(|head| head.system.as_ref()) {
        let named = RuleSet::named(name).map_err(|fix| {
            fault(place, "system", format!("{} is not a system", quoted(name)), fix)
        })?;
        let first = *found.get_or_insert(named);
        if first.name != named.name {
            let message = format!(
                "this file is for {}, but a {} scenario extends it",
                named.name, first.name
            );
            return Err(fault(place, "system", message, "extend a file of the same system".into()));
        }
    }
    found.ok_or_else(|| {
        let names = list(RULE_SETS.iter().map(|rule_set| format!("{:?}", rule_set.name)), "or");
        let place = Location { source: chain[0].source.clone(), span: None };
        let fix = format!("at the top of the file, before any [table], add system = {names}");
        fault(&place, "system", "this key is missing, so the file is not a scenario".into(), fix)
    })
}
