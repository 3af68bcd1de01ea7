//! A folder for files that are written in full before they are moved into place.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use tempfile::TempDir;

const PREFIX: &str = ".augury-";
/// A name proves nothing, since a user may have a `.augury-backup`. This file in it does.
const MARK: &str = "staging";
const MARK_TEXT: &str =
    "Augury is writing here. If it was stopped, its next run removes this folder.\n";

/// It is removed when it is dropped.
pub(super) struct Staging {
    /// Its lock tells a living run's folder from one that a killed run left.
    _mark: File,
    folder: TempDir,
}

impl Staging {
    /// Also clears what killed runs have left in `parent`.
    pub(super) fn new(parent: &Path) -> io::Result<Self> {
        for entry in fs::read_dir(parent)?.flatten().filter(is_left_over) {
            // What cannot be removed is in nobody's way.
            let _ = fs::remove_dir_all(entry.path());
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let mut mark = File::create_new(folder.path().join(MARK))?;
        // Where files cannot be locked, it stays unmarked, and nothing ever clears it.
        if mark.lock().is_ok() {
            mark.write_all(MARK_TEXT.as_bytes())?;
        }
        Ok(Self { _mark: mark, folder })
    }

    /// Its files must be named by numbers, with or without `.old`.
    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn is_left_over(entry: &fs::DirEntry) -> bool {
    let is_staged = |file: fs::DirEntry| {
        let name = file.file_name().to_string_lossy().into_owned();
        file.file_type().is_ok_and(|kind| kind.is_file())
            && (name == MARK || name.trim_end_matches(".old").parse::<u64>().is_ok())
    };
    let is_abandoned = |mark: File| {
        mark.try_lock().is_ok()
            && io::read_to_string(mark.take(1000)).is_ok_and(|text| text == MARK_TEXT)
    };
    entry.file_name().to_string_lossy().starts_with(PREFIX)
        && entry.file_type().is_ok_and(|kind| kind.is_dir())
        && fs::read_dir(entry.path()).is_ok_and(|files| files.flatten().all(is_staged))
        && File::open(entry.path().join(MARK)).is_ok_and(is_abandoned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_killed_run_left_is_cleared() {
        let parent = tempfile::tempdir().unwrap();
        let [living, killed, added_to] = [(); 3].map(|()| Staging::new(parent.path()).unwrap());
        let [killed, added_to] = [killed, added_to].map(|staging| staging.folder.keep());
        fs::write(killed.join("0.old"), "").unwrap();
        fs::write(added_to.join("notes.txt"), "").unwrap();
        Staging::new(parent.path()).unwrap();
        assert_eq!([living.path(), &killed, &added_to].map(Path::exists), [true, false, true]);
    }
}
