//! Defines [`Files`], the place that scenario files come from. Nothing else that reads them knows
//! of an operating system.

#[cfg(not(target_family = "wasm"))]
mod disk;
mod text;

#[cfg(not(target_family = "wasm"))]
pub use disk::Disk;
pub(crate) use text::{BYTE_ORDER_MARK, as_a_file, decode, has_ending, read_bytes, read_text};

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

/// This is a place to read files from: [`Disk`], a `BTreeMap` of paths to contents, or one of your
/// own.
pub trait Files: Sync {
    /// Reads a file's contents. No more than `most` bytes of them are needed.
    ///
    /// # Errors
    /// If there is no such file, or it cannot be read.
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>>;

    /// Lists the files in a folder and all below it, in order of name, or gives `None` if it is no
    /// folder. `skipped` hears why anything was passed over.
    ///
    /// # Errors
    /// If the folder cannot be read.
    fn list(
        &self,
        folder: &Path,
        skipped: &mut dyn FnMut(String),
    ) -> io::Result<Option<Vec<PathBuf>>>;

    /// Gives a path that is the same for every path to one file.
    fn identity(&self, path: &Path) -> PathBuf {
        tidied(path)
    }
}

/// Gives the path of a file that another names, by a path from its own folder.
pub(crate) fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}

/// Gives a file's path from a folder, with forward slashes.
pub(crate) fn path_from(files: &dyn Files, folder: &Path, file: &Path) -> String {
    let folder = files.identity(folder);
    let file =
        files.identity(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default());
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts =
        up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
    Vec::from_iter(parts).join("/")
}

/// Gives a path without its `.` and `..`.
pub(crate) fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// The keys are paths with no `.` or `..` in them.
impl<Contents: AsRef<[u8]> + Sync> Files for BTreeMap<PathBuf, Contents> {
    fn read(&self, path: &Path, _: u64) -> io::Result<Vec<u8>> {
        Ok(self.get(&tidied(path)).ok_or(io::ErrorKind::NotFound)?.as_ref().to_vec())
    }

    fn list(&self, folder: &Path, _: &mut dyn FnMut(String)) -> io::Result<Option<Vec<PathBuf>>> {
        let folder = tidied(folder);
        let below = self.keys().filter(|path| path.starts_with(&folder) && **path != folder);
        Ok(Some(Vec::from_iter(below.cloned())).filter(|files| !files.is_empty()))
    }
}

/// Gives the files of callers who name no other place.
pub(crate) fn usual() -> &'static dyn Files {
    #[cfg(target_family = "wasm")]
    return {
        static NONE: BTreeMap<PathBuf, &[u8]> = BTreeMap::new();
        &NONE
    };
    #[cfg(not(target_family = "wasm"))]
    &Disk
}

/// These are files by their paths from some folder.
pub(crate) struct Within<'a> {
    pub(crate) files: &'a dyn Files,
    pub(crate) folder: &'a Path,
}

impl Files for Within<'_> {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        self.files.read(&self.folder.join(path), most)
    }

    fn list(
        &self,
        folder: &Path,
        skipped: &mut dyn FnMut(String),
    ) -> io::Result<Option<Vec<PathBuf>>> {
        let from_here =
            |path: PathBuf| path.strip_prefix(self.folder).map_or(path.clone(), PathBuf::from);
        Ok(self
            .files
            .list(&self.folder.join(folder), skipped)?
            .map(|paths| paths.into_iter().map(from_here).collect()))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(&self.folder.join(path))
    }
}

/// These are some files as they will be once one more is written.
pub(crate) struct WithOneMore<'a> {
    pub(crate) files: &'a dyn Files,
    pub(crate) path: &'a Path,
    pub(crate) contents: &'a [u8],
}

impl Files for WithOneMore<'_> {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        match self.identity(path) == self.identity(self.path) {
            true => Ok(self.contents.to_vec()),
            // The new file's folder may not be there yet.
            false => self.files.read(&self.identity(path), most),
        }
    }

    fn list(
        &self,
        folder: &Path,
        skipped: &mut dyn FnMut(String),
    ) -> io::Result<Option<Vec<PathBuf>>> {
        self.files.list(folder, skipped)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(path)
    }
}
