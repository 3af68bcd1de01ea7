//! Follows a scenario file's `extends` to the files that it builds on, and finds the system that
//! they name.

use super::contents::{FileContents, entry};
use super::is_a_list;
use super::syntax;
use super::values::text_of;
use crate::error::{Diagnostic, DiagnosticKind, Error, Fix, Location, Source};
use crate::files::{Files, beside, read_text};
use crate::systems::layout::{PARTY, POPULATION, STEP};
use crate::systems::{self, RuleSet, registry};
use crate::words::list;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::de::DeValue;

const LONGEST_CHAIN: usize = 32;

pub(super) fn refuse_a_list(path: &Path) -> Result<(), Error> {
    let message = format!("{} is a list, not a scenario", path.display());
    let fix = "this takes one scenario file";
    if is_a_list(path) { Err(Error::with_help(message, fix)) } else { Ok(()) }
}

/// A header is what a file says about its place among other files.
#[derive(Clone)]
pub(super) struct FileHeader {
    pub(super) source: Arc<Source>,
    path: PathBuf,
    pub(super) parent: Option<(PathBuf, Location)>,
    pub(super) system: Option<(String, Location)>,
    /// A ritual's file that names no system is of its casters'.
    pub(super) casters_system: Option<Arc<RuleSet>>,
    pub(super) has_ritual: bool,
    pub(super) has_caster_or_rules: bool,
}

impl FileHeader {
    pub(super) fn new(path: &Path, source: Source) -> Result<Self, Error> {
        let source = Arc::new(source);
        refuse_a_list(path)?;
        if systems::is_a_rule_file(path) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            let system = Some((name, Location { source: source.clone(), span: None }));
            return Ok(Self {
                source,
                path: path.into(),
                parent: None,
                system,
                casters_system: None,
                has_ritual: true,
                has_caster_or_rules: true,
            });
        }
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
        Ok(Self {
            parent: text("extends")?.map(|(name, place)| (beside(path, &name), place)),
            system: text("system")?,
            casters_system: None,
            has_ritual: ["ritual", STEP].iter().any(|name| entry(&file, name).is_some()),
            has_caster_or_rules: ["caster", "rules", PARTY, POPULATION]
                .iter()
                .any(|name| entry(&file, name).is_some()),
            source: source.clone(),
            path: path.into(),
        })
    }

    /// Gives the file's system, and its contents laid over those of the files that it extends.
    pub(super) fn merged_contents(
        self,
        path: &Path,
        files: &dyn Files,
    ) -> Result<(Arc<RuleSet>, FileContents), Error> {
        let chain = self.chain(path, files)?;
        let rule_set = rule_set(&chain, files)?;
        let mut merged = FileContents::default();
        for header in chain.iter().rev() {
            merged.extend_with(match systems::is_a_rule_file(&header.path) {
                true => FileContents::of_a_starter(&rule_set),
                false => {
                    FileContents::read(&rule_set, &header.source, &syntax::parse(&header.source)?)
                }
            });
        }
        merged.check_the_tables();
        Ok((rule_set, merged))
    }

    /// Gives this file, its parent, and so on.
    pub(super) fn chain(self, path: &Path, files: &dyn Files) -> Result<Vec<Self>, Error> {
        let (mut chain, mut seen) = (vec![self], vec![files.identity(path)]);
        while let Some((parent, place)) = chain[chain.len() - 1].parent.clone() {
            let fail = |message: String, fix: &str| fault(&place, "extends", message, fix.into());
            if seen.contains(&files.identity(&parent)) {
                let names = chain
                    .iter()
                    .map(|header| header.source.name.clone())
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

fn rule_set(chain: &[FileHeader], files: &dyn Files) -> Result<Arc<RuleSet>, Error> {
    let mut found: Option<Arc<RuleSet>> = None;
    for (header, (name, place)) in
        chain.iter().filter_map(|header| Some((header, header.system.as_ref()?)))
    {
        let named = systems::named(name, &header.path, Some(place), files)?;
        let first = found.get_or_insert_with(|| named.clone());
        if !first.builds_on(&named) {
            let message = format!(
                "this file is for {}, but a {} scenario extends it",
                named.name, first.name
            );
            return Err(fault(place, "system", message, "extend a file of the same system".into()));
        }
    }
    found.or_else(|| chain[0].casters_system.clone()).ok_or_else(|| {
        let names = list(registry::names().map(|name| format!("{name:?}")), "or");
        let place = Location { source: chain[0].source.clone(), span: None };
        let fix = format!("at the top of the file, before any [table], add system = {names}");
        let missing = ("this key is missing, so the file is not a scenario".into(), fix.into());
        Diagnostic::of_key(DiagnosticKind::MissingKey, "system", missing).at(place).into()
    })
}
