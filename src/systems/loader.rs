//! Reads a rule file with all that it extends and includes, in the order in which they are
//! compiled.

use super::rule_set::LoadedFile;
use crate::error::{Diagnostic, DiagnosticKind, Error, Fix, Location, Source};
use crate::files::{Files, beside, read_text, tidied};
use crate::language::{Opening, Role, RuleFile};
use crate::words::{list, quoted};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A system may have so many files of the user's own.
const MOST_FILES: usize = 32;

pub(crate) fn is_a_rule_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rules"))
}

/// This gives the files of the built-in system with some name, or else the fix for that name.
type BuiltInFiles = fn(&str) -> Result<&'static [LoadedFile], Fix>;

/// Reads a user's rule file, which is named at `place`.
pub(super) fn own(
    path: &Path,
    place: Option<&Location>,
    files: &dyn Files,
    built_in_files: BuiltInFiles,
) -> Result<Vec<LoadedFile>, Error> {
    let mut loader = Loader::new(files, built_in_files, false);
    loader.load(path, place, false).map(|()| loader.loaded)
}

pub(super) fn built_in(
    path: &Path,
    files: &dyn Files,
    built_in_files: BuiltInFiles,
) -> Result<Vec<LoadedFile>, Error> {
    let mut loader = Loader::new(files, built_in_files, true);
    loader.load(path, None, false).map(|()| loader.loaded)
}

struct Loader<'a> {
    files: &'a dyn Files,
    built_in_files: BuiltInFiles,
    is_built_in: bool,
    /// Each file comes after those that it extends or includes.
    loaded: Vec<LoadedFile>,
    layer: u8,
    /// These files have been read, and these of them wait for others, under their names.
    seen: Vec<PathBuf>,
    waiting: Vec<(PathBuf, String)>,
}

impl<'a> Loader<'a> {
    fn new(files: &'a dyn Files, built_in_files: BuiltInFiles, is_built_in: bool) -> Self {
        Self {
            files,
            built_in_files,
            is_built_in,
            loaded: Vec::new(),
            layer: 0,
            seen: Vec::new(),
            waiting: Vec::new(),
        }
    }

    /// Reads a file that is named at `place`. A file that has been included already is not included
    /// again.
    fn load(
        &mut self,
        path: &Path,
        place: Option<&Location>,
        is_included: bool,
    ) -> Result<(), Error> {
        let refuse = |message: String, fix: &str| fault(message, fix.into(), place);
        let identity = self.files.identity(path);
        if self.waiting.iter().any(|(waiting, _)| *waiting == identity) {
            let names = list(self.waiting.iter().map(|(_, name)| name), "and");
            let fix = match is_included {
                true => "remove one include()",
                false => "start one of them with system(…), or extend a built-in system",
            };
            return Err(refuse(format!("this makes a cycle of {names}"), fix));
        } else if !is_a_rule_file(path) {
            return Err(refuse(
                "only a rule file can be included".into(),
                "name a file that ends in .rules",
            ));
        } else if self.seen.contains(&identity) {
            return Ok(());
        } else if self.seen.len() == MOST_FILES {
            return Err(refuse(
                format!("more than {MOST_FILES} rule files extend or include each other"),
                "merge some of them",
            ));
        }
        let source = read_text(self.files, path).map_err(|unreadable| {
            refuse(unreadable.message, "name one file, by its path from this file's folder")
        })?;
        let name = tidied(path).display().to_string();
        let name =
            if self.is_built_in { format!("{} (built in)", name.replace('\\', "/")) } else { name };
        let role = Role { layer: 0, is_included, is_built_in: self.is_built_in };
        let file = RuleFile::parse(&Arc::new(Source { name: name.clone(), ..source }), 0, role)?;

        self.seen.push(identity.clone());
        self.waiting.push((identity, name));
        self.load_the_base(&file, path)?;
        for (name, place) in &file.includes {
            self.load(&beside(path, name), Some(place), true)?;
        }
        self.waiting.pop();
        self.loaded.push((file.source, Role { layer: self.layer, ..role }));
        Ok(())
    }

    fn load_the_base(&mut self, file: &RuleFile, path: &Path) -> Result<(), Error> {
        let (place, files, built_in_files) =
            (file.opening_place(), self.files, self.built_in_files);
        let built_in = |name: &str| {
            built_in_files(name).map_err(|fix| unknown(name, path, fix, Some(&place), files))
        };
        match &file.opening {
            Opening::Extends(base) if is_a_rule_file(base) => {
                self.load(&beside(path, base), Some(&place), false)?
            }
            Opening::Extends(base) => self.loaded.extend_from_slice(built_in(base)?),
            Opening::System { keys: Some(base), .. } => {
                self.loaded
                    .extend(built_in(base)?.iter().filter(|(_, role)| role.is_included).cloned());
            }
            Opening::System { keys: None, .. } | Opening::None => return Ok(()),
        }
        self.layer += 1;
        Ok(())
    }
}

fn fault(message: String, fix: Fix, place: Option<&Location>) -> Error {
    Diagnostic {
        location: place.cloned(),
        ..Diagnostic::new(DiagnosticKind::BadValue, message).fixed_by(fix)
    }
    .into()
}

pub(super) fn unknown(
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
