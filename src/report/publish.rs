//! Putting a report in its folder without losing anything.
//!
//! A manifest lists the files that Augury wrote there, each with a checksum. Only those are ever
//! replaced or removed, and only after the whole new report has been written beside them.

use super::folder::Folder;
use crate::error::Error;
use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Component, Path};

const MANIFEST: &str = ".augury-report";
/// Of what is written beside its place, and then moved there.
const STAGED: &str = ".augury-";
const HEADING: &str = "# The files that Augury wrote here. It replaces or removes no others.";

/// Git on Windows changes line endings, and the file is still ours.
fn checksum(bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    bytes.split(|&byte| byte == b'\r').for_each(|part| hasher.update(part));
    hasher.finalize()
}

#[derive(Default)]
struct Manifest(BTreeMap<String, Vec<u32>>);

impl Manifest {
    fn read(folder: &Path) -> Self {
        let mut manifest = Self::default();
        for (sum, path) in fs::read_to_string(folder.join(MANIFEST))
            .unwrap_or_default()
            .lines()
            .filter_map(|line| line.split_once(' '))
        {
            let stays_inside =
                Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
            if let (Ok(sum), true) = (u32::from_str_radix(sum, 16), stays_inside) {
                manifest.0.entry(path.to_string()).or_default().push(sum);
            }
        }
        manifest
    }

    fn with(mut self, files: &Folder) -> Self {
        files.iter().for_each(|(path, bytes)| {
            self.0.entry(path.clone()).or_default().push(checksum(bytes))
        });
        self
    }

    fn lists(&self, path: &str, bytes: &[u8]) -> bool {
        self.0.get(path).is_some_and(|sums| sums.contains(&checksum(bytes)))
    }

    fn text(&self) -> String {
        let lines = self
            .0
            .iter()
            .flat_map(|(path, sums)| sums.iter().map(move |sum| format!("{sum:08x} {path}\n")));
        format!("{HEADING}\n{}", lines.collect::<String>())
    }
}

/// A plain file's bytes, or `None` if nothing is there. A link could lead out of the folder.
fn existing(folder: &Path, path: &str) -> io::Result<Option<Vec<u8>>> {
    let file = folder.join(path);
    let is_linked = file.ancestors().take(Path::new(path).iter().count()).any(Path::is_symlink);
    match fs::metadata(&file) {
        Err(error) if !is_linked && error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !is_linked && found.is_file() => fs::read(file).map(Some),
        _ => Err(io::ErrorKind::AlreadyExists.into()),
    }
}

/// The right to write to a folder. Runs take turns, on the systems where a folder can be locked.
pub(crate) struct Turn {
    _lock: Option<File>,
}

impl Turn {
    pub(crate) fn at(folder: &Path, on_waiting: impl FnOnce(String)) -> Self {
        let lock =
            File::open(Path::new(".").join(folder)).ok().filter(|lock| match lock.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    on_waiting(format!(
                        "waiting for another run to finish with {}",
                        Path::new(".").join(folder).display()
                    ));
                    lock.lock().is_ok()
                }
                locked => locked.is_ok(),
            });
        lock.iter().for_each(|_| clear_leftovers(&Path::new(".").join(folder)));
        Self { _lock: lock }
    }
}

/// What a killed run had staged. With the folder locked, no living run has any.
fn clear_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_random =
            |rest: &str| rest.len() == 6 && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if name != MANIFEST && name.strip_prefix(STAGED).is_some_and(is_random) {
            let is_staged = |file: fs::DirEntry| {
                file.file_name().to_string_lossy().trim_end_matches(".old").parse::<u64>().is_ok()
            };
            let _ = match fs::read_dir(entry.path()) {
                Ok(files) => {
                    files.flatten().all(is_staged).then(|| fs::remove_dir_all(entry.path()))
                }
                Err(_) => Some(fs::remove_file(entry.path())),
            };
        }
    }
}

/// `take_turn` is called once the folder is there.
pub(crate) fn publish(
    folder: &Path,
    files: &Folder,
    take_turn: impl FnOnce() -> Turn,
) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|error| {
        Error::new(format!("cannot write the report to {}: {error}", folder.display()))
    })?;
    let _turn = take_turn();
    let old = Manifest::read(folder);
    let (mut changed, mut foreign) = (Vec::new(), Vec::new());
    for (path, bytes) in files {
        match existing(folder, path) {
            Ok(Some(there)) if there == *bytes => {}
            Ok(None) => changed.push((path, bytes)),
            Ok(Some(there)) if old.lists(path, &there) => changed.push((path, bytes)),
            _ => foreign.push(folder.join(path).display().to_string()),
        }
    }
    if let Some(first) = foreign.first() {
        let others = if foreign.len() > 1 {
            format!(" (and {} more)", foreign.len() - 1)
        } else {
            String::new()
        };
        return Err(Error::with_help(
            format!(
                "the report would overwrite {first}{others}, which Augury did not write or which has been edited since"
            ),
            "choose another folder with --out, or move that file away; nothing was changed",
        ));
    }
    let new = Manifest::default().with(files);
    let is_ours = |path: &&String| {
        existing(folder, path).is_ok_and(|there| there.is_some_and(|there| old.lists(path, &there)))
    };
    let stale: Vec<String> =
        old.0.keys().filter(|path| !new.0.contains_key(*path)).filter(is_ours).cloned().collect();

    // While files are being moved, the manifest owns both reports, so that a crash locks nobody out.
    let (both, new) = (old.with(files).text(), new.text());
    let mut changes = vec![(MANIFEST, Some(both.as_bytes()))];
    changes.extend(changed.iter().map(|(path, bytes)| (path.as_str(), Some(bytes.as_slice()))));
    changes.extend(stale.iter().map(|path| (path.as_str(), None)));
    changes.push((MANIFEST, Some(new.as_bytes())));
    replace(folder, &changes, &|from, to| fs::rename(from, to)).map_err(|(path, error)| {
        Error::new(format!("cannot write {}: {error}", folder.join(path).display()))
            .noting("the old report is as it was")
    })
}

type Rename<'a> = &'a dyn Fn(&Path, &Path) -> io::Result<()>;

/// Gives each path its new contents, or removes it; or else changes nothing, and names the path that failed.
fn replace<'a>(
    folder: &Path,
    changes: &[(&'a str, Option<&[u8]>)],
    rename: Rename,
) -> Result<(), (&'a str, io::Error)> {
    let staging =
        tempfile::Builder::new().prefix(STAGED).tempdir_in(folder).map_err(|error| ("", error))?;
    let new = |number: usize| staging.path().join(number.to_string());
    let old = |number: usize| new(number).with_extension("old");
    for (number, &(path, bytes)) in changes.iter().enumerate() {
        let (place, failed) = (folder.join(path), |error| (path, error));
        if let Some(bytes) = bytes {
            fs::write(new(number), bytes).map_err(failed)?;
            place.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
            place.is_file().then(|| fs::copy(&place, old(number))).transpose().map_err(failed)?;
        }
    }
    for (number, &(path, bytes)) in changes.iter().enumerate() {
        let place = folder.join(path);
        if let Err(error) = if bytes.is_some() {
            rename(&new(number), &place)
        } else {
            rename(&place, &old(number))
        } {
            for (done, (path, _)) in changes[..number].iter().enumerate().rev() {
                let _ = if old(done).exists() {
                    fs::rename(old(done), folder.join(path))
                } else {
                    fs::remove_file(folder.join(path))
                };
            }
            return Err((path, error));
        }
    }
    Ok(())
}

/// Replaces one file whole, or not at all.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        // A device such as /dev/stdout cannot be replaced, only written to.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, bytes);
        }
        let path = path.canonicalize().unwrap_or(path.to_path_buf());
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut staged = tempfile::Builder::new()
            .prefix(STAGED)
            .make_in(folder, |path| fs::File::create_new(path))?;
        staged.write_all(bytes)?;
        if let Ok(old) = fs::metadata(&path) {
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_moved_leaves_the_old_report_whole() {
        let changes: [(&str, Option<&[u8]>); 4] =
            [("a", Some(b"new")), ("fresh", Some(b"new")), ("b", None), ("c", Some(b"new"))];
        for (stuck, _) in changes {
            let folder = tempfile::tempdir().unwrap();
            ["a", "b", "c"]
                .iter()
                .for_each(|name| fs::write(folder.path().join(name), "old").unwrap());
            let rename = |from: &Path, to: &Path| {
                if from.ends_with(stuck) || to.ends_with(stuck) {
                    Err(io::Error::other("in use"))
                } else {
                    fs::rename(from, to)
                }
            };
            assert_eq!(replace(folder.path(), &changes, &rename).unwrap_err().0, stuck);
            let left = fs::read_dir(folder.path())
                .unwrap()
                .map(|file| fs::read(file.unwrap().path()).unwrap());
            assert_eq!(Vec::from_iter(left), [b"old"; 3]);
        }
    }
}
