//! Reads and lists the files on the machine's own disk.

use super::{Files, tidied};
use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// These are the machine's own files. Listing follows links, and leaves out names that start with a
/// dot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

impl Files for Disk {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(
        &self,
        folder: &Path,
        skipped: &mut dyn FnMut(String),
    ) -> io::Result<Option<Vec<PathBuf>>> {
        if !folder.is_dir() {
            return Ok(None);
        }
        let (mut folders, mut files) = (HashSet::new(), Vec::new());
        let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| {
            (entry.depth() == 0 || !is_hidden(entry.path()))
                && (!entry.file_type().is_dir() || folders.insert(self.identity(entry.path())))
        });
        for entry in entries {
            match entry {
                Ok(entry) => files.extend(entry.file_type().is_file().then(|| entry.into_path())),
                Err(error) => match error.path() {
                    Some(path) if error.depth() > 0 && is_hidden(path) => {}
                    Some(path) if path.is_symlink() => {
                        skipped(format!(
                            "skipped {}: the link is broken, or makes a loop",
                            path.display()
                        ));
                    }
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(Some(files))
    }

    /// A file that is not there is known by the nearest of its folders that is.
    fn identity(&self, path: &Path) -> PathBuf {
        let whole = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
        let known = |folder: &Path| {
            Some(tidied(&folder.canonicalize().ok()?.join(whole.strip_prefix(folder).ok()?)))
        };
        whole.ancestors().find_map(known).unwrap_or_else(|| tidied(path))
    }
}
