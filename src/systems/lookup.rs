//! Finds the system that a scenario names, and compiles a user's files unless they are in use.

use super::loader::{self, is_a_rule_file, unknown};
use super::registry;
use super::rule_set::{LoadedFile, RuleSet};
use crate::error::{Error, Location};
use crate::files::{Files, beside};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Finds the system that a file at `from` means by a name: a built-in one, or a rule file.
pub(crate) fn named(
    name: &str,
    from: &Path,
    place: Option<&Location>,
    files: &dyn Files,
) -> Result<Arc<RuleSet>, Error> {
    if !is_a_rule_file(name) {
        return registry::named(name)
            .cloned()
            .map_err(|fix| unknown(name, from, fix, place, files));
    }
    compiled(&loader::own(&beside(from, name), place, files, registry::files)?)
}

/// Compiles some files, unless a rule set of the same files is still in use.
fn compiled(files: &[LoadedFile]) -> Result<Arc<RuleSet>, Error> {
    static IN_USE: Mutex<Vec<Weak<RuleSet>>> = Mutex::new(Vec::new());
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    in_use.retain(|rule_set| rule_set.strong_count() > 0);
    let has_these_files = |rule_set: &Arc<RuleSet>| rule_set.files().eq(files.iter().cloned());
    if let Some(rule_set) = in_use.iter().filter_map(Weak::upgrade).find(has_these_files) {
        return Ok(rule_set);
    }
    let rule_set = Arc::new(RuleSet::new(files)?);
    in_use.push(Arc::downgrade(&rule_set));
    Ok(rule_set)
}
