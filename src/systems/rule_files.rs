//! Making a rule set from a rule file and those that it extends.

use super::basis::AnyCasting;
use super::{Basis, OwnFile, RuleSet, Tables, registry};
use crate::error::{Diagnostic, DiagnosticKind, Error, Fix, Location, Source};
use crate::files::{Files, beside, read_text, tidied};
use crate::language::{DiceExpression, Given, Opening, RuleFile, Rulebook, intern};
use crate::words::{list, printable, quoted};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

const LONGEST_CHAIN: usize = 32;

pub(crate) fn is_a_rule_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rules"))
}

/// The system that a file at `from` means by a name: a built-in one, or a rule file.
pub(crate) fn named(
    name: &str,
    from: &Path,
    place: Option<&Location>,
    files: &dyn Files,
) -> Result<&'static RuleSet, Error> {
    if !is_a_rule_file(name) {
        return registry::named(name).map_err(|fix| unknown(name, from, fix, place, files));
    }
    let (mut path, mut place) = (beside(from, name), place.cloned());
    let (mut sources, mut seen) = (Vec::new(), Vec::new());
    let basis = loop {
        let refuse = |message: String, fix: &str| fault(message, fix.into(), place.as_ref());
        if seen.contains(&files.identity(&path)) {
            let names = list(sources.iter().map(|source: &Arc<Source>| &source.name), "and");
            return Err(refuse(
                format!("this makes a cycle of {names}"),
                "start one of them with system(…), or extend a built-in system",
            ));
        } else if sources.len() == LONGEST_CHAIN {
            return Err(refuse(
                format!("more than {LONGEST_CHAIN} rule files extend each other"),
                "merge some of them",
            ));
        }
        let source = read_text(files, &path).map_err(|unreadable| {
            refuse(unreadable.message, "name one file, by its path from this file's folder")
        })?;
        let file = RuleFile::parse(
            &Arc::new(Source { name: tidied(&path).display().to_string(), ..source }),
            0,
        )?;
        seen.push(files.identity(&path));
        sources.push(file.source.clone());
        place = Some(file.opening_place());
        let basis = |name: &str| {
            registry::basis(name).map_err(|fix| unknown(name, &path, fix, place.as_ref(), files))
        };
        match &file.opening {
            Opening::Extends(base) if is_a_rule_file(base) => path = beside(&path, base),
            Opening::Extends(base) => {
                let basis = basis(base)?;
                sources.push(basis.source());
                break Some((basis, true));
            }
            Opening::System { keys, .. } => {
                break keys.as_deref().map(basis).transpose()?.zip(Some(false));
            }
        }
    };
    sources.reverse();
    compiled(
        &sources,
        basis.map(|(basis, _)| basis),
        basis.is_some_and(|(_, is_extended)| is_extended),
    )
}

fn fault(message: String, fix: Fix, place: Option<&Location>) -> Error {
    Diagnostic {
        location: place.cloned(),
        ..Diagnostic::new(DiagnosticKind::BadValue, message).fixed_by(fix)
    }
    .into()
}

fn unknown(
    name: &str,
    from: &Path,
    fix: Fix,
    place: Option<&Location>,
    files: &dyn Files,
) -> Error {
    let with_ending = format!("{name}.rules");
    let fix = match fix {
        _ if files.read(&beside(from, &with_ending), 0).is_ok() => Fix::Nearest(with_ending),
        Fix::ChooseFrom(names) => {
            format!("choose from {}, or name a file that ends in .rules", list(names, "and")).into()
        }
        nearest => nearest,
    };
    fault(format!("{} is not a system", quoted(name)), fix, place)
}

/// A rule set lasts as long as the program, so the same files are compiled only once.
fn compiled(
    sources: &[Arc<Source>],
    basis: Option<&'static Basis>,
    extends_it: bool,
) -> Result<&'static RuleSet, Error> {
    static KNOWN: Mutex<Vec<&RuleSet>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(rule_set) = known.iter().find(|rule_set| rule_set.rulebook.sources == sources) {
        return Ok(rule_set);
    }
    let rule_set = Box::leak(Box::new(RuleSet::new(sources, basis, usize::from(extends_it))?));
    known.push(rule_set);
    Ok(rule_set)
}

impl Basis {
    fn source(&self) -> Arc<Source> {
        Arc::new(Source {
            name: format!("{}.rules (built in)", self.name),
            text: self.procedure.into(),
        })
    }
}

impl RuleSet {
    pub(super) fn built_in(basis: &'static Basis) -> Self {
        Self::new(&[basis.source()], Some(basis), 1).unwrap_or_else(|error| panic!("{error}"))
    }

    /// `sources` start with the one that all the others extend, and so many of them are built in.
    fn new(
        sources: &[Arc<Source>],
        basis: Option<&'static Basis>,
        built_in: usize,
    ) -> Result<Self, Error> {
        let files = Error::gather(
            sources.iter().zip(0..).map(|(source, number)| RuleFile::parse(source, number)),
        )?;
        Self::of_files(&files, basis, built_in)
    }

    /// Gives the rules whose every try is one roll of an expression, which can use all that `base` has.
    pub(crate) fn rolling(
        expression: &DiceExpression,
        base: Option<&Self>,
    ) -> Result<&'static Self, Error> {
        let sources = base.map_or(&[][..], |base| &base.rulebook.sources);
        let files = sources.iter().zip(0..).map(|(source, number)| RuleFile::parse(source, number));
        let files = Error::gather(files.chain([expression.as_a_file(sources.len() as u8)]))?;
        let built_in = sources.len() - base.map_or(0, |base| base.own_files.len());
        Ok(Box::leak(Box::new(Self::of_files(&files, base.and_then(|base| base.basis), built_in)?)))
    }

    fn of_files(
        files: &[RuleFile],
        basis: Option<&'static Basis>,
        built_in: usize,
    ) -> Result<Self, Error> {
        let tables = || basis.map_or_else(Tables::default, |basis| (basis.tables)());
        let (mut keys, facts) = (
            tables().file_keys(),
            (basis.map_or(&AnyCasting::of::<()>(), |basis| &basis.casting).facts)(),
        );
        let rulebook = Rulebook::new(files, Given { keys: &keys, facts: &facts })?;
        if !rulebook.keys.is_empty() {
            keys = rulebook
                .keys
                .iter()
                .fold(tables(), |tables, own| tables.with(own.table, own.key.clone()))
                .file_keys();
        }

        let part = |file: &RuleFile, part: fn(&Path) -> Option<&std::ffi::OsStr>| {
            printable(&part(Path::new(&file.source.name)).unwrap_or_default().to_string_lossy())
        };
        let own_files = Vec::from_iter(files[built_in..].iter().map(|file| OwnFile {
            name: part(file, Path::file_name),
            about: file.about.clone(),
            is_a_house_rule: matches!(file.opening, Opening::Extends(_)),
        }));
        let Opening::System { title, credit, .. } = files[0].opening else {
            unreachable!("a chain ends in a system")
        };
        let name = match (basis, &files[built_in..]) {
            (Some(basis), []) => basis.name,
            _ => intern(&part(&files[files.len() - 1], Path::file_stem)),
        };
        let credit = if credit.is_empty() {
            format!("{title}, as {} gives it", own_files[0].name)
        } else {
            credit.into()
        };
        let (title, credit) =
            match list(files[1..].iter().map(|file| part(file, Path::file_name)), "and").as_str() {
                "" => (title.into(), credit),
                house_rules => (
                    format!("{title} with {}", name.replace(['-', '_'], " ")),
                    format!("{credit}, changed by {house_rules}"),
                ),
            };
        Ok(Self {
            name,
            title: intern(&title),
            credit: intern(&credit),
            keys,
            basis,
            rulebook,
            own_files,
        })
    }
}
