//! Decides which of the baseline's scenarios a check is about, and which are renamed, missing or to be left alone.

use crate::analysis::baseline::{Baseline, Record, composed};
use crate::files::Files;
use crate::scenario::{Scenario, is_a_list, names_in};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};

/// A scope holds what was asked about, and where the baseline lies.
pub(crate) struct Scope<'a> {
    files: &'a dyn Files,
    paths: &'a [PathBuf],
    baselines_folder: PathBuf,
    pub(super) accepted: &'a Baseline,
    is_accepting: bool,
    /// These are the paths and the casters that were asked about, as the baseline would record them.
    asked: Vec<PathBuf>,
    casters: BTreeSet<String>,
    /// These are the names of today's scenarios, and of the rituals of each list.
    names: BTreeSet<String>,
    rituals: BTreeSet<(String, String)>,
}

/// This says what became of the accepted scenarios whose names are not among today's.
#[derive(Default)]
pub(super) struct Absent {
    /// Each new name maps to the old one.
    pub(super) renamed: BTreeMap<String, String>,
    pub(super) missing: BTreeSet<String>,
    /// These scenarios were not asked about.
    pub(super) left_alone: BTreeSet<String>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(
        files: &'a dyn Files,
        paths: &'a [PathBuf],
        scenarios: &[Scenario],
        baseline: &Path,
        accepted: &'a Baseline,
        is_accepting: bool,
    ) -> Self {
        let mut scope = Self {
            files,
            paths,
            baselines_folder: files.identity(baseline.parent().unwrap_or(baseline)),
            accepted,
            is_accepting,
            asked: Vec::new(),
            casters: BTreeSet::new(),
            names: scenarios.iter().map(|scenario| composed(&scenario.name)).collect(),
            rituals: BTreeSet::new(),
        };
        scope.asked =
            paths.iter().map(|path| scope.recorded(&files.identity(path)).into()).collect();
        for scenario in scenarios {
            if let (Some(listed), (list, Some(caster))) =
                (scenario.draft.row_origin(), scope.sources_of(scenario))
            {
                scope.casters.insert(caster);
                scope.rituals.insert((list, composed(&listed.ritual)));
            }
        }
        scope
    }

    /// Gives a scenario's file, and its caster's file if it is a row of a list.
    pub(super) fn sources_of(&self, scenario: &Scenario) -> (String, Option<String>) {
        let caster = scenario.draft.row_origin().and_then(|listed| listed.caster_file.as_ref());
        (self.recorded(Path::new(scenario.draft.path())), caster.map(|file| self.recorded(file)))
    }

    /// Gives the name under which the baseline has a scenario's figures, or is to have them. It is the
    /// scenario's own, unless another file or caster has that.
    pub(super) fn name_of(&self, scenario: &Scenario) -> String {
        let (own, (file, caster)) = (composed(&scenario.name), self.sources_of(scenario));
        let with_its_caster =
            scenario.draft.row_origin().map(|listed| composed(&listed.full_name()));
        let with_its_files = format!(
            "{own} ({})",
            Vec::from_iter([&file].into_iter().chain(&caster).cloned()).join(", ")
        );
        let mut others = with_its_caster
            .into_iter()
            .chain([with_its_files])
            .filter(|name| !self.names.contains(name));
        let is_its_own = |name: &String| {
            self.accepted.0.get(name).is_some_and(|old| {
                old.file.as_ref() == Some(&file) && (old.caster.is_none() || old.caster == caster)
            })
        };
        // A check alone loses nothing by comparing a copy with its original.
        let is_taken = || {
            self.is_accepting && self.accepted.0.get(&own).is_some_and(|old| self.is_left_out(old))
        };
        if is_its_own(&own) {
            return own;
        }
        let other = others.clone().find(is_its_own);
        other
            .or_else(|| others.find(|name| is_taken() && !self.accepted.0.contains_key(name)))
            .unwrap_or(own)
    }

    /// Says whether a record's files are still there, and this run is not about them.
    fn is_left_out(&self, record: &Record) -> bool {
        let is_for_another =
            |caster: &String| !self.casters.contains(caster) && self.exists(caster);
        record.file.as_ref().is_some_and(|file| {
            self.exists(file)
                && (!self.is_asked(file) || record.caster.as_ref().is_some_and(is_for_another))
        })
    }

    /// Format 2 does not record a list's casters, so only a name such as `Ward (Novice)` tells.
    fn is_named_for_another_caster(&self, name: &str, record: &Record) -> bool {
        let is_a_ritual_of_its_list = |(end, _): (usize, &str)| {
            let ritual = &name[..end];
            !self.accepted.0.contains_key(ritual)
                && record
                    .file
                    .clone()
                    .is_some_and(|list| self.rituals.contains(&(list, ritual.into())))
        };
        record.caster.is_none()
            && name.ends_with(')')
            && name.match_indices(" (").any(is_a_ritual_of_its_list)
    }

    /// Gives a file's path from the baseline's folder, which is the same wherever the command is run.
    fn recorded(&self, file: &Path) -> String {
        composed(&crate::files::path_from(self.files, &self.baselines_folder, file))
    }

    fn exists(&self, recorded: &str) -> bool {
        self.files.read(&self.baselines_folder.join(recorded), 0).is_ok()
    }

    fn is_asked(&self, file: &str) -> bool {
        let below =
            |asked| Path::new(file).strip_prefix(asked).is_ok_and(|rest| !rest.starts_with(".."));
        // A folder above the baseline's holds all that climbs no higher.
        let climbs = |path: &Path| {
            path.components().take_while(|part| *part == Component::ParentDir).count()
        };
        self.asked.iter().any(|asked| {
            // A folder's lists are not read with it.
            if is_a_list(file) && self.exists(file) {
                return asked == Path::new(file);
            }
            below(asked)
                || climbs(asked) == asked.components().count()
                    && climbs(Path::new(file)) <= climbs(asked)
        })
    }

    pub(super) fn absent(&self, today: &Baseline) -> Absent {
        let accepted = self.accepted;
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
            if self.is_left_out(record) || self.is_named_for_another_caster(name, record) {
                absent.left_alone.insert(name.clone());
            } else if file.is_some_and(|file| self.is_asked(file)) {
                absent.missing.insert(name.clone());
            } else if is_elsewhere() {
                absent.left_alone.insert(name.clone());
            } else {
                gone.insert(name.clone());
            }
        }
        let mut unmatched = BTreeSet::from_iter(absent.missing.iter().chain(&gone).cloned());
        // The rows of a list share their file, so those that have the same keys go first.
        absent.match_up(accepted, today, &mut unmatched, |record| {
            Some((record.file.clone()?, record.keys.clone()))
        });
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
