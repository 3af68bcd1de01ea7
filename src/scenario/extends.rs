//! A file and the files that it extends, and the system that they name.

use super::layer::{Layer, entry};
use super::syntax;
use super::values::text_of;
use crate::error::{Diagnostic, DiagnosticKind, Error, Fix, Location, Source};
use crate::files::{Files, read_text};
use crate::systems::{Registry, RuleSet};
use crate::words::{list, quoted};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::de::DeValue;

const LONGEST_CHAIN: usize = 32;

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
            let Some(typed) = entry(&file, name) else { return Ok(None) };
            let place = Location { source: source.clone(), span: Some(typed.span()) };
            match typed.get_ref() {
                DeValue::Array(_) | DeValue::Table(_) => {
                    let fix = "give one name in quotes; to build on two files, let one of them extend the other";
                    Err(fault(&place, name, "this takes one name, not several".into(), fix.into()))
                }
                plain => Ok(Some((text_of(plain), place))),
            }
        };
        let beside =
            |name: String| path.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"));
        Ok(Self {
            parent: text("extends")?.map(|(name, place)| (beside(name), place)),
            system: text("system")?,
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
        files: &dyn Files,
    ) -> Result<(&'static RuleSet, Layer), Error> {
        let chain = self.chain(path, files)?;
        let rule_set = rule_set(&chain)?;
        let mut merged = Layer::default();
        for head in chain.iter().rev() {
            merged.extend_with(Layer::read(rule_set, &head.source, &syntax::parse(&head.source)?));
        }
        Ok((rule_set, merged))
    }

    /// This file, its parent, and so on.
    pub(super) fn chain(self, path: &Path, files: &dyn Files) -> Result<Vec<Self>, Error> {
        let (mut chain, mut seen) = (vec![self], vec![files.identity(path)]);
        while let Some((parent, place)) = chain[chain.len() - 1].parent.clone() {
            let fail = |message: String, fix: &str| fault(&place, "extends", message, fix.into());
            if seen.contains(&files.identity(&parent)) {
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
            let source = read_text(files, &parent).map_err(|unreadable| {
                let fix = "name one file, by its path from this file's folder";
                Diagnostic { key: "extends".into(), ..unreadable.at(place.clone()).fixed_by(fix) }
            })?;
            seen.push(files.identity(&parent));
            chain.push(Self::new(&parent, source)?);
        }
        Ok(chain)
    }
}

fn fault(place: &Location, key: &str, message: String, fix: Fix) -> Error {
    Diagnostic::of_key(DiagnosticKind::BadValue, key, (message, fix)).at(place.clone()).into()
}

fn rule_set(chain: &[Head]) -> Result<&'static RuleSet, Error> {
    let mut found: Option<&'static RuleSet> = None;
    for (name, place) in chain.iter().filter_map(|head| head.system.as_ref()) {
        let named = Registry::built_in().named(name).map_err(|fix| {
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
        let names = list(Registry::built_in().names().map(|name| format!("{name:?}")), "or");
        let place = Location { source: chain[0].source.clone(), span: None };
        let fix = format!("at the top of the file, before any [table], add system = {names}");
        let missing = ("this key is missing, so the file is not a scenario".into(), fix.into());
        Diagnostic::of_key(DiagnosticKind::MissingKey, "system", missing).at(place).into()
    })
}
