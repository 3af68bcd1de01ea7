//! Finds the scenarios among some files and folders.

use super::Draft;
use super::extends::FileHeader;
use super::list::{self, BaseScenario, ListCells, ListOptions, is_a_list};
use crate::error::{DiagnosticKind, Error};
use crate::files::{Files, read_text};
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

struct Candidate {
    path: PathBuf,
    /// A file that the user named must be a scenario; one in a folder may be something else.
    is_named: bool,
}

/// Reads each file and each row of each list, for each of the `bases`.
pub(crate) fn read_each(
    files: &dyn Files,
    paths: &[PathBuf],
    bases: &[PathBuf],
    options: &ListOptions,
    skipped: &mut dyn FnMut(String),
) -> Result<Vec<Draft>, Error> {
    let bases = Error::gather(bases.iter().map(|path| BaseScenario::read(files, path)))?;
    let lists = Vec::from_iter(paths.iter().filter(|path| is_a_list(path)));
    let mut lists = list::read_each(files, &lists, &bases, options, skipped)?.into_iter();
    let read = |path: &PathBuf| match is_a_list(path) {
        true => Ok(lists.next().unwrap_or_default()),
        false => for_each_caster(Draft::new(path, header(files, path, &bases)?, files)?, &bases),
    };
    Ok(Error::gather(paths.iter().map(read))?.concat())
}

/// A base that cannot be read only makes the row of headings harder to find.
pub(crate) fn cells_of(
    files: &dyn Files,
    text: &str,
    bases: &[PathBuf],
    options: &ListOptions,
) -> Result<ListCells, Error> {
    let bases =
        Vec::from_iter(bases.iter().filter_map(|path| BaseScenario::read(files, path).ok()));
    ListCells::of(text, &bases, options)
}

fn header(files: &dyn Files, path: &Path, bases: &[BaseScenario]) -> Result<FileHeader, Error> {
    let mut header = FileHeader::new(path, read_text(files, path)?)?;
    let is_shared = |first: &&BaseScenario| bases.iter().all(|it| it.rule_set == first.rule_set);
    header.casters_system = bases.first().filter(is_shared).map(|it| it.rule_set.clone());
    Ok(header)
}

/// Gives a scenario file for each caster of its system, or as it is if there are no casters.
fn for_each_caster(draft: Draft, bases: &[BaseScenario]) -> Result<Vec<Draft>, Error> {
    match Vec::from_iter(bases.iter().filter_map(|base| draft.played_by(base, bases.len() > 1))) {
        _ if bases.is_empty() => Ok(vec![draft]),
        drafts if drafts.is_empty() => Err(Error::with_help(
            format!("{} is of a system that no --with file has", draft.path()),
            "name a caster of that system too, or leave the file out",
        )),
        drafts => Ok(drafts),
    }
}

/// Finds the scenarios among some paths. A list is read only if it is named. `skipped` hears what
/// was passed over, and why.
pub(crate) fn discover(
    files: &dyn Files,
    paths: &[PathBuf],
    bases: &[PathBuf],
    options: &ListOptions,
    skipped: &mut dyn FnMut(String),
) -> Result<Vec<Draft>, Error> {
    let (mut lists, others): (Vec<_>, Vec<_>) = paths
        .iter()
        .cloned()
        .partition(|path| is_a_list(path) && !matches!(files.list(path, &mut drop), Ok(Some(_))));
    let mut seen = HashSet::new();
    lists.retain(|path| seen.insert(files.identity(path)));
    let rows = read_each(files, &lists, bases, options, skipped)?;
    if others.is_empty() && !rows.is_empty() {
        return Ok(rows);
    }
    let bases = Error::gather(bases.iter().map(|path| BaseScenario::read(files, path)))?;
    let found = scenario_files(files, &others, &bases, skipped)?.into_iter();
    Ok([Error::gather(found.map(|draft| for_each_caster(draft, &bases)))?.concat(), rows].concat())
}

/// A folder's files that are among the `bases` are passed over.
fn scenario_files(
    files: &dyn Files,
    paths: &[PathBuf],
    bases: &[BaseScenario],
    skipped: &mut dyn FnMut(String),
) -> Result<Vec<Draft>, Error> {
    let casters = Vec::from_iter(bases.iter().map(|base| files.identity(&base.file)));
    let mut notes = Vec::new();
    let mut candidates = candidates(files, paths, &mut |note| notes.push(note))?;
    candidates.retain(|file| file.is_named || !casters.contains(&files.identity(&file.path)));
    let heads = Vec::from_par_iter(candidates.par_iter().map(|it| header(files, &it.path, bases)));
    let parents = heads.iter().flatten().filter_map(|header| header.parent.as_ref());
    let extended: HashSet<PathBuf> = parents.map(|(parent, _)| files.identity(parent)).collect();

    let is_alone = candidates.len() == 1;
    let judge = |(file, header): (&Candidate, Result<FileHeader, Error>)| {
        let (header, path) = (header?, file.path.as_path());
        let is_a_part = header
            .clone()
            .chain(path, files)
            .is_ok_and(|chain| chain.iter().all(|link| !link.has_ritual));
        let skip = |why| Ok(Discovered::Skipped(format!("skipped {}: {why}", path.display())));
        if is_a_part && extended.contains(&files.identity(path)) {
            return Ok(Discovered::OnlyABase);
        } else if is_a_part && !file.is_named && header.parent.is_none() && header.system.is_none()
        {
            return skip(match header.has_caster_or_rules {
                true => "it has no `system` and no [ritual], and no scenario here extends it",
                false => "it has no `system` and no [ritual], and it is not a scenario",
            });
        }
        let draft = Draft::new(path, header, files)?;
        if is_a_part && !(file.is_named && is_alone) && lacks_only_a_ritual(&draft) {
            return skip(
                "it has no [ritual] and cannot be played without one, and no scenario here extends it",
            );
        }
        Ok(Discovered::Scenario(draft))
    };
    let mut drafts = Vec::new();
    for judged in Error::gather(Vec::from_par_iter(candidates.par_iter().zip(heads).map(judge)))? {
        match judged {
            Discovered::Scenario(draft) => drafts.push(draft),
            Discovered::Skipped(note) => notes.push(note),
            Discovered::OnlyABase => {}
        }
    }
    if drafts.is_empty() {
        let places = crate::words::list(paths.iter().map(|path| path.display()), "or");
        let help = "a scenario is a .toml file; `augury new true20` prints one to start from";
        return Err(notes.iter().fold(
            Error::with_help(format!("there is no scenario in {places}"), help),
            Error::noting,
        ));
    }
    notes.into_iter().for_each(skipped);
    Ok(drafts)
}

/// Gives the name of each scenario that can be read in some folders.
pub(crate) fn names_in(files: &dyn Files, folders: &[PathBuf]) -> Vec<String> {
    let each = folders.iter().flat_map(|folder| {
        candidates(files, std::slice::from_ref(folder), &mut drop).unwrap_or_default()
    });
    each.filter_map(|file| Some(Draft::read_from(files, &file.path).ok()?.name())).collect()
}

enum Discovered {
    Scenario(Draft),
    /// The file is only there to be extended.
    OnlyABase,
    Skipped(String),
}

fn lacks_only_a_ritual(draft: &Draft) -> bool {
    draft.scenario().is_err_and(|error| {
        let is_lacking =
            |kind, key: &str| kind == DiagnosticKind::MissingKey || key.starts_with("ritual.");
        error.diagnostics().iter().any(|problem| problem.key.starts_with("ritual."))
            && error.diagnostics().iter().all(|problem| is_lacking(problem.kind, &problem.key))
    })
}

fn candidates(
    files: &dyn Files,
    paths: &[PathBuf],
    skipped: &mut dyn FnMut(String),
) -> Result<Vec<Candidate>, Error> {
    let ends_in = |path: &Path, ending| path.to_string_lossy().to_lowercase().ends_with(ending);
    let mut candidates = Vec::new();
    for path in paths {
        let listed = files
            .list(path, skipped)
            .map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?;
        candidates
            .extend(listed.is_none().then(|| Candidate { path: path.clone(), is_named: true }));
        for path in listed.into_iter().flatten() {
            if ends_in(&path, ".toml") {
                candidates.push(Candidate { path, is_named: false });
            } else if ends_in(&path, ".toml.txt") {
                // Notepad names a file so when it adds an ending of its own.
                skipped(format!("skipped {}: rename it so that it ends in .toml", path.display()));
            }
        }
    }
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.insert(files.identity(&candidate.path)));
    Ok(candidates)
}
