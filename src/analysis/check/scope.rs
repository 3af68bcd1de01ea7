//! Which of the baseline's scenarios a check is about. The others must be left alone.

use crate::analysis::baseline::{Baseline, Record, composed};
use crate::files::Files;
use crate::scenario::{is_a_list, names_in};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};

/// What was asked about, and where the baseline lies.
pub(crate) struct Scope<'a> {
    files: &'a dyn Files,
    paths: &'a [PathBuf],
    baselines_folder: PathBuf,
}

/// What became of the accepted scenarios whose names are not among today's.
#[derive(Default)]
pub(super) struct Absent {
    /// Each old name, by the new.
    pub(super) renamed: BTreeMap<String, String>,
    pub(super) missing: BTreeSet<String>,
    /// Those that were not asked about.
    pub(super) left_alone: BTreeSet<String>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(files: &'a dyn Files, paths: &'a [PathBuf], baseline: &Path) -> Self {
        Self {
            files,
            paths,
            baselines_folder: files.identity(baseline.parent().unwrap_or(baseline)),
        }
    }

    /// A file's path from the baseline's folder, which is the same wherever the command is run.
    pub(super) fn recorded(&self, file: &Path) -> String {
        let file = self
            .files
            .identity(file.parent().unwrap_or(file))
            .join(file.file_name().unwrap_or_default());
        let shared = file
            .components()
            .zip(self.baselines_folder.components())
            .take_while(|(a, b)| a == b)
            .count();
        let up = self.baselines_folder.components().skip(shared).map(|_| Component::ParentDir);
        let parts =
            up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
        composed(&Vec::from_iter(parts).join("/"))
    }

    fn exists(&self, recorded: &str) -> bool {
        self.files.read(&self.baselines_folder.join(recorded), 0).is_ok()
    }

    pub(super) fn absent(&self, accepted: &Baseline, today: &Baseline) -> Absent {
        let asked = Vec::from_iter(
            self.paths.iter().map(|path| PathBuf::from(self.recorded(&self.files.identity(path)))),
        );
        let is_asked = |file: &str| {
            let below = |asked| {
                Path::new(file).strip_prefix(asked).is_ok_and(|rest| !rest.starts_with(".."))
            };
            // A folder above the baseline's holds all that climbs no higher.
            let climbs = |path: &Path| {
                path.components().take_while(|part| *part == Component::ParentDir).count()
            };
            asked.iter().any(|asked| {
                // A folder's lists are not read with it.
                if is_a_list(file) && self.exists(file) {
                    return asked == Path::new(file);
                }
                below(asked)
                    || climbs(asked) == asked.components().count()
                        && climbs(Path::new(file)) <= climbs(asked)
            })
        };
        // A baseline that was copied elsewhere knows its files no better than one of format 1.
        let knows_files = accepted
            .0
            .values()
            .filter_map(|record| record.file.as_deref())
            .any(|file| self.exists(file));
        let mut nearby = None;

        let (mut absent, mut gone) = (Absent::default(), BTreeSet::new());
        for (name, record) in accepted.0.iter().filter(|(name, _)| !today.0.contains_key(*name)) {
            let file = record.file.as_deref();
            let mut is_elsewhere = || match file.filter(|_| knows_files) {
                Some(file) => self.exists(file),
                None => nearby.get_or_insert_with(|| self.names_nearby()).contains(name),
            };
            if file.is_some_and(is_asked) {
                absent.missing.insert(name.clone());
            } else if is_elsewhere() {
                absent.left_alone.insert(name.clone());
            } else {
                gone.insert(name.clone());
            }
        }
        let mut unmatched = BTreeSet::from_iter(absent.missing.iter().chain(&gone).cloned());
        absent.match_up(accepted, today, &mut unmatched, |record| record.file.clone());
        absent.match_up(accepted, today, &mut unmatched, |record| Some(record.keys.clone()));
        absent.missing.retain(|name| unmatched.contains(name));
        gone.retain(|name| unmatched.contains(name));
        // A file that is gone from outside these paths is missed by a run over all that are left.
        if absent.left_alone.is_empty() { &mut absent.missing } else { &mut absent.left_alone }
            .extend(gone);
        absent
    }

    fn names_nearby(&self) -> BTreeSet<String> {
        let beside = self
            .paths
            .iter()
            .filter(|path| path.is_absolute() || path.starts_with(".."))
            .filter_map(|path| path.parent());
        let folders = BTreeSet::from_iter(beside.chain([Path::new(".")]).map(PathBuf::from));
        names_in(self.files, &Vec::from_iter(folders)).iter().map(|name| composed(name)).collect()
    }
}

impl Absent {
    /// Takes a new scenario for an unmatched one that has the same mark.
    fn match_up<Mark: Eq + Hash>(
        &mut self,
        accepted: &Baseline,
        today: &Baseline,
        unmatched: &mut BTreeSet<String>,
        mark: impl Fn(&Record) -> Option<Mark>,
    ) {
        let mut by_mark = HashMap::<Mark, Vec<String>>::new();
        for name in unmatched.iter().rev() {
            mark(&accepted.0[name])
                .into_iter()
                .for_each(|mark| by_mark.entry(mark).or_default().push(name.clone()));
        }
        for (name, record) in today.0.iter().filter(|(name, _)| !accepted.0.contains_key(*name)) {
            if !self.renamed.contains_key(name)
                && let Some(old) = mark(record).and_then(|mark| by_mark.get_mut(&mark)?.pop())
            {
                unmatched.remove(&old);
                self.renamed.insert(name.clone(), old);
            }
        }
    }
}
