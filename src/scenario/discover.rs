//! Finding the scenarios of a run: in files, in folders, or built in.

use super::Draft;
use super::extends::{Examples, Head, Shelf};
use crate::Error;
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const USUAL_FOLDER: &str = "scenarios";

pub(crate) struct Found {
    pub(crate) drafts: Vec<Draft>,
    pub(crate) is_built_in: bool,
    /// What was passed over, and why.
    pub(crate) notes: Vec<String>,
}

struct Candidate {
    path: PathBuf,
    /// A file that the user named must be a scenario; one in a folder may be something else.
    is_named: bool,
}

/// With no paths: `./scenarios` if it exists, and else the examples, if there are any.
pub(crate) fn discover(paths: &[PathBuf], examples: Option<Examples>) -> Result<Found, Error> {
    let usual = [PathBuf::from(USUAL_FOLDER)];
    let paths = if paths.is_empty() && usual[0].is_dir() { &usual } else { paths };
    let (mut candidates, mut notes) = (Vec::new(), Vec::new());
    let mut shelf = Shelf::Disk;
    if paths.is_empty() {
        let none = "there is no scenarios folder here\n  = help: name your scenario files, or their folder";
        let examples = examples.ok_or_else(|| Error::new(none))?;
        shelf = Shelf::BuiltIn(examples);
        notes.push(
            "there is no scenarios folder here, so these are the built-in examples".to_string(),
        );
        built_in(examples, &mut candidates);
        candidates.sort_by(|a, b| a.path.cmp(&b.path));
    }
    for path in paths {
        if path.is_dir() {
            walk(path, &mut candidates, &mut notes)?;
        } else {
            candidates.push(Candidate { path: path.clone(), is_named: true });
        }
    }
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.insert(shelf.identity(&candidate.path)));

    let heads: Vec<_> =
        candidates.par_iter().map(|file| Head::new(&file.path, shelf.read(&file.path)?)).collect();
    let parents = heads.iter().flatten().filter_map(|head| head.parent.as_ref());
    let extended: HashSet<PathBuf> = parents.map(|(parent, _)| shelf.identity(parent)).collect();
    let mut scenarios = Vec::new();
    for (file, head) in candidates.iter().zip(heads) {
        match &head {
            Ok(head)
                if extended.contains(&shelf.identity(&file.path))
                    && is_a_part(head, file, shelf) => {}
            Ok(head)
                if !file.is_named
                    && !head.has_ritual
                    && head.parent.is_none()
                    && head.system.is_none() =>
            {
                let why = if head.has_caster_or_rules {
                    "no scenario here extends it"
                } else {
                    "it is not a scenario"
                };
                notes.push(format!(
                    "skipped {}: it has no `system` and no [ritual], and {why}",
                    file.path.display()
                ));
            }
            _ => scenarios.push((&file.path, head)),
        }
    }
    if scenarios.is_empty() {
        let places = crate::words::list(paths.iter().map(|path| path.display()), "or");
        let skipped: String = notes.iter().map(|note| format!("\n  = note: {note}")).collect();
        let help = "a scenario is a .toml file; `augury new true20 > first.toml` starts one";
        return Err(Error::new(format!(
            "there is no scenario in {places}{skipped}\n  = help: {help}"
        )));
    }
    let drafts: Vec<_> =
        scenarios.into_par_iter().map(|(path, head)| Draft::new(path, head?, shelf)).collect();
    Ok(Found { drafts: Error::gather(drafts)?, is_built_in: paths.is_empty(), notes })
}

/// Whether neither a file nor any that it extends has a `[ritual]`, so that it is only a shared part.
fn is_a_part(head: &Head, file: &Candidate, shelf: Shelf) -> bool {
    head.clone()
        .chain(&file.path, shelf)
        .is_ok_and(|chain| chain.iter().all(|link| !link.has_ritual))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// As Notepad saves a file when it adds an ending of its own.
fn is_toml_saved_as_text(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(".toml.txt")
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn built_in(folder: &include_dir::Dir, candidates: &mut Vec<Candidate>) {
    let files = folder.files().map(|file| file.path().to_path_buf()).filter(|path| is_toml(path));
    candidates.extend(files.map(|path| Candidate { path, is_named: false }));
    folder.dirs().for_each(|inner| built_in(inner, candidates));
}

fn walk(
    folder: &Path,
    candidates: &mut Vec<Candidate>,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let mut folders = HashSet::new();
    let entries = walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            (entry.depth() == 0 || !is_hidden(entry.path()))
                && (!entry.file_type().is_dir()
                    || folders.insert(Shelf::Disk.identity(entry.path())))
        });
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_toml(entry.path()) => {
                candidates.push(Candidate { path: entry.into_path(), is_named: false });
            }
            Ok(entry) if is_toml_saved_as_text(entry.path()) => {
                notes.push(format!(
                    "skipped {}: rename it so that it ends in .toml",
                    entry.path().display()
                ));
            }
            Ok(_) => {}
            Err(error) => match error.path() {
                Some(path) if error.depth() > 0 && is_hidden(path) => {}
                Some(path) if path.is_symlink() => {
                    notes.push(format!(
                        "skipped {}: the link is broken, or makes a loop",
                        path.display()
                    ));
                }
                _ => return Err(Error::new(format!("cannot read {}: {error}", folder.display()))),
            },
        }
    }
    Ok(())
}
