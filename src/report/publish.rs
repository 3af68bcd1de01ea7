//! Writes a report into its folder without losing any file of the user's.
//!
//! A manifest lists the files that Augury wrote there, each with a checksum. Only those are ever
//! replaced or removed, and only after the whole new report has been written beside them.

use super::folder::{Contents, Folder, PICTURES_FOLDER};
use super::staging::Staging;
use crate::error::Error;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

const MANIFEST: &str = ".augury-report";
const HEADING: &str = "# The files that Augury wrote here. It replaces or removes no others.";
/// A manifest without this line may list an author's own pictures, which were taken for copies.
const FORMAT: &str = "# format 2";

/// This writer passes bytes on and sums them. It skips carriage returns, which git on Windows may add.
struct Summing<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes)?;
        bytes.split(|&byte| byte == b'\r').for_each(|part| self.1.update(part));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn checksum(
    to: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<u32> {
    let mut summing = Summing(to, crc32fast::Hasher::new());
    write(&mut summing).map(|()| summing.1.finalize())
}

/// A staged file has been written in full, but not yet moved into place.
struct Staged<'a> {
    path: &'a str,
    file: PathBuf,
    sum: u32,
}

impl<'a> Staged<'a> {
    fn new(
        path: &'a str,
        contents: &Contents,
        file: PathBuf,
    ) -> Result<Self, (&'a str, io::Error)> {
        let sum = File::create(&file).and_then(|to| checksum(to, |to| contents.write(to)));
        sum.map(|sum| Self { path, file, sum }).map_err(|error| (path, error))
    }
}

#[derive(Default)]
struct Manifest {
    sums: BTreeMap<String, Vec<u32>>,
    is_format_1: bool,
}

impl Manifest {
    /// There is no manifest to use if a file of the user's has its name.
    fn read(folder: &Path) -> Option<Self> {
        let mut manifest = Self::default();
        if existing(folder, MANIFEST).ok()?.is_none() {
            return Some(manifest);
        }
        let text =
            fs::read_to_string(folder.join(MANIFEST)).ok().filter(|text| text.contains(HEADING))?;
        manifest.is_format_1 = !text.lines().any(|line| line == FORMAT);
        for (sum, path) in text.lines().filter_map(|line| line.split_once(' ')) {
            let stays_inside =
                Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
            if let (Ok(sum), true) = (u32::from_str_radix(sum, 16), stays_inside) {
                manifest.sums.entry(path.to_string()).or_default().push(sum);
            }
        }
        Some(manifest)
    }

    fn with(mut self, files: &[&Staged]) -> Self {
        files.iter().for_each(|file| self.sums.entry(file.path.into()).or_default().push(file.sum));
        self
    }

    fn lists(&self, path: &str, sum: u32) -> bool {
        self.sums.get(path).is_some_and(|sums| sums.contains(&sum))
    }

    fn text(&self) -> String {
        let lines = self
            .sums
            .iter()
            .flat_map(|(path, sums)| sums.iter().map(move |sum| format!("{sum:08x} {path}\n")));
        format!("{HEADING}\n{FORMAT}\n{}", lines.collect::<String>())
    }
}

/// Gives a plain file's checksum, or `None` if nothing is there. A link is refused, since it could lead out of the folder.
fn existing(folder: &Path, path: &str) -> io::Result<Option<u32>> {
    let file = folder.join(path);
    let is_linked = file.ancestors().take(Path::new(path).iter().count()).any(Path::is_symlink);
    match fs::metadata(&file) {
        Err(error) if !is_linked && error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !is_linked && found.is_file() => {
            checksum(io::sink(), |to| io::copy(&mut File::open(file)?, to).map(drop)).map(Some)
        }
        _ => Err(io::ErrorKind::AlreadyExists.into()),
    }
}

/// This lock has runs take turns to write to a folder, on the systems where a folder can be locked.
pub(crate) struct FolderLock {
    _lock: Option<File>,
}

impl FolderLock {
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
        Self { _lock: lock }
    }
}

/// `take_turn` is called once the folder is there. A path for which `is_the_users` holds is never
/// replaced or removed, whatever the manifest says.
pub(crate) fn publish(
    folder: &Path,
    files: &Folder,
    is_the_users: impl Fn(&str) -> bool,
    take_turn: impl FnOnce() -> FolderLock,
) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|error| {
        Error::new(format!("cannot write the report to {}: {error}", folder.display()))
    })?;
    let _turn = take_turn();
    let failed = |(path, error): (&str, io::Error)| {
        Error::new(format!("cannot write {}: {error}", folder.join(path).display()))
            .noting("the old report is as it was")
    };
    let staging = Staging::new(folder).map_err(|error| failed(("", error)))?;
    let beside = |number: usize| staging.path().join(number.to_string());
    let staged = files
        .par_iter()
        .enumerate()
        .map(|(number, (path, contents))| Staged::new(path, contents, beside(number)));
    let staged = Result::<Vec<_>, _>::from_par_iter(staged).map_err(failed)?;

    let (mut changed, mut owned, mut foreign) = (Vec::new(), Vec::new(), Vec::new());
    let mut old = Manifest::read(folder).unwrap_or_else(|| {
        foreign.push(folder.join(MANIFEST).display().to_string());
        Manifest::default()
    });
    let may_be_an_original = |path: &str| {
        old.is_format_1
            && path.starts_with(PICTURES_FOLDER)
            && staged.iter().all(|file| file.path != path)
    };
    old.sums.retain(|path, _| !is_the_users(path) && !may_be_an_original(path));
    for file in &staged {
        match existing(folder, file.path) {
            // A file of the user's stays theirs, even if it is just what Augury would write.
            Ok(Some(there)) if there == file.sum => {
                owned.extend(old.sums.contains_key(file.path).then_some(file))
            }
            Ok(there) if there.is_none_or(|there| old.lists(file.path, there)) => {
                owned.push(file);
                changed.push(file);
            }
            _ => foreign.push(folder.join(file.path).display().to_string()),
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
    let new = Manifest::default().with(&owned);
    let is_ours = |path: &&String| {
        existing(folder, path).is_ok_and(|there| there.is_some_and(|there| old.lists(path, there)))
    };
    let stale: Vec<String> = old
        .sums
        .keys()
        .filter(|path| !new.sums.contains_key(*path))
        .filter(is_ours)
        .cloned()
        .collect();

    // While files are being moved, the manifest owns both reports, so that a crash locks nobody out.
    let manifest = |manifest: Manifest, number| {
        Staged::new(MANIFEST, &manifest.text().into(), beside(number)).map_err(failed)
    };
    let (both, new) = (manifest(old.with(&owned), files.len())?, manifest(new, files.len() + 1)?);
    let mut changes = Vec::from_iter(
        [&both].into_iter().chain(changed).map(|file| (file.path, Some(file.file.as_path()))),
    );
    changes.extend(stale.iter().map(|path| (path.as_str(), None)));
    changes.push((MANIFEST, Some(&new.file)));
    replace(folder, staging.path(), &changes, &|from, to| fs::rename(from, to)).map_err(failed)
}

type Rename<'a> = &'a dyn Fn(&Path, &Path) -> io::Result<()>;

/// Gives each path its staged file, or removes it; or else changes nothing, and names the path that failed.
fn replace<'a>(
    folder: &Path,
    staging: &Path,
    changes: &[(&'a str, Option<&Path>)],
    rename: Rename,
) -> Result<(), (&'a str, io::Error)> {
    let old = |number: usize| staging.join(format!("{number}.old"));
    for (number, &(path, new)) in changes.iter().enumerate() {
        let (place, failed) = (folder.join(path), |error| (path, error));
        if new.is_some() {
            place.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
            place.is_file().then(|| fs::copy(&place, old(number))).transpose().map_err(failed)?;
        }
    }
    for (number, &(path, new)) in changes.iter().enumerate() {
        let place = folder.join(path);
        if let Err(error) =
            if let Some(new) = new { rename(new, &place) } else { rename(&place, &old(number)) }
        {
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
        let staging = Staging::new(folder)?;
        let staged = staging.path().join("0");
        fs::write(&staged, bytes)?;
        if let Ok(old) = fs::metadata(&path) {
            fs::set_permissions(&staged, old.permissions())?;
        }
        fs::rename(staged, &path)
    };
    write().map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_moved_leaves_the_old_report_whole() {
        for stuck in ["a", "fresh", "b", "c"] {
            let (folder, staging) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            let new = ["0", "1", "2"].map(|name| staging.path().join(name));
            new.iter().for_each(|file| fs::write(file, "new").unwrap());
            let changes = [
                ("a", Some(&*new[0])),
                ("fresh", Some(&*new[1])),
                ("b", None),
                ("c", Some(&*new[2])),
            ];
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
            assert_eq!(
                replace(folder.path(), staging.path(), &changes, &rename).unwrap_err().0,
                stuck
            );
            let left = fs::read_dir(folder.path())
                .unwrap()
                .map(|file| fs::read(file.unwrap().path()).unwrap());
            assert_eq!(Vec::from_iter(left), [b"old"; 3]);
        }
    }
}
