//! Putting a report in its folder without losing anything.
//!
//! A manifest lists the files that Augury wrote there, each with a checksum. Only those are ever
//! replaced or removed, and only after the whole new report has been written beside them.

use crate::Error;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Component, Path};

const MANIFEST: &str = ".augury-report";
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
        for (sum, path) in std::fs::read_to_string(folder.join(MANIFEST))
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

    fn with(mut self, files: &[(String, Vec<u8>)]) -> Self {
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
    match std::fs::metadata(&file) {
        Err(error) if !is_linked && error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !is_linked && found.is_file() => std::fs::read(file).map(Some),
        _ => Err(io::ErrorKind::AlreadyExists.into()),
    }
}

/// `is_interrupted` is asked until the new report starts to replace the old.
pub(crate) fn publish(
    folder: &Path,
    files: &[(String, Vec<u8>)],
    is_interrupted: impl Fn() -> bool,
) -> Result<(), Error> {
    let failed = |error: io::Error| {
        Error::new(format!("cannot write the report to {}: {error}", folder.display()))
    };
    std::fs::create_dir_all(folder).map_err(failed)?;
    // Runs into one folder take turns, on the systems where a folder can be locked.
    let _turn = std::fs::File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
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
        return Err(Error::new(format!(
            "the report would overwrite {first}{others}, which Augury did not write or which has been edited since\n  \
             = help: choose another folder with --out, or move that file away; nothing was changed"
        )));
    }
    let new = Manifest::default().with(files);
    let is_ours = |path: &&String| {
        existing(folder, path).is_ok_and(|there| there.is_some_and(|there| old.lists(path, &there)))
    };
    let stale: Vec<String> =
        old.0.keys().filter(|path| !new.0.contains_key(*path)).filter(is_ours).cloned().collect();

    // While files are being moved, the manifest owns both reports, so that a crash locks nobody out.
    let (both, new) = (old.with(files).text(), new.text());
    let moves = [(MANIFEST, both.as_bytes())]
        .into_iter()
        .chain(changed.iter().map(|file| (file.0.as_str(), file.1.as_slice())));
    let moves: Vec<(&str, &[u8])> = moves.chain([(MANIFEST, new.as_bytes())]).collect();
    let replace = || {
        let staging = tempfile::Builder::new().prefix(".augury-").tempdir_in(folder)?;
        for (number, (path, bytes)) in moves.iter().enumerate() {
            std::fs::write(staging.path().join(number.to_string()), bytes)?;
            folder.join(path).parent().map_or(Ok(()), std::fs::create_dir_all)?;
            if is_interrupted() {
                return Err(io::Error::other("interrupted; the old report is as it was"));
            }
        }
        for (number, (path, _)) in moves.iter().enumerate() {
            if number == moves.len() - 1 {
                stale.iter().try_for_each(|path| std::fs::remove_file(folder.join(path)))?;
            }
            std::fs::rename(staging.path().join(number.to_string()), folder.join(path))?;
        }
        Ok(())
    };
    replace().map_err(failed)
}

/// Replaces one file whole, or not at all.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        // A device such as /dev/stdout cannot be replaced, only written to.
        if std::fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return std::fs::write(path, bytes);
        }
        let path = path.canonicalize().unwrap_or(path.to_path_buf());
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut staged = tempfile::Builder::new()
            .prefix(".augury-")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        staged.write_all(bytes)?;
        if let Ok(old) = std::fs::metadata(&path) {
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
    fn an_interrupt_leaves_the_old_report_whole() {
        let folder = tempfile::tempdir().unwrap();
        let report = |text: &str| {
            vec![("a.csv".to_string(), text.into()), (format!("charts/{text}.svg"), text.into())]
        };
        publish(folder.path(), &report("old"), || false).unwrap();
        for patience in 0..4 {
            let asked = std::cell::Cell::new(0);
            assert!(
                publish(folder.path(), &report("new"), || asked.replace(asked.get() + 1)
                    == patience)
                .is_err()
            );
            let files = walkdir::WalkDir::new(folder.path())
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file());
            assert_eq!(files.count(), 3);
            assert_eq!(std::fs::read(folder.path().join("a.csv")).unwrap(), b"old");
        }
    }
}
