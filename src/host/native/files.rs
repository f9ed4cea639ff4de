//! Reads files and folders, and replaces a file only when the new one is whole.

use std::{
    fs,
    hash::{BuildHasher, RandomState},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Mutex,
};

pub(crate) use std::fs::File;

use atomic_write_file::AtomicWriteFile;

use crate::host::lock;

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;
/// A name has at most 255 bytes, and that of the file that is written first is 8 longer.
const LONGEST_DIRECT_NAME: usize = 247;

/// The paths of all `Intermediate`s that exist.
static INTERMEDIATE_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file that takes the place of another when it is committed, and leaves nothing behind if it is not.
pub(crate) struct Replacement {
    file: AtomicWriteFile,
    /// Where it is written first, if not to its destination.
    intermediate: Option<Intermediate>,
}

/// A short, unique name that is renamed to the destination. `AtomicWriteFile` does not reveal the name of its temporary
/// file, but derives it from this one. So it can be found and removed after a failed rename, or before a forced exit.
struct Intermediate {
    path: PathBuf,
    destination: PathBuf,
}

/// Removes the file at an intermediate `path`, and its temporary file.
fn remove_intermediate_files(path: &Path) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let entries = Path::new(".").join(path.with_file_name("")).read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().contains(&*name))
        .for_each(|entry| _ = fs::remove_file(entry.path()));
}

impl Drop for Intermediate {
    fn drop(&mut self) {
        lock(&INTERMEDIATE_PATHS).retain(|path| *path != self.path);
    }
}

/// Ends the process at once with `status`, after removing the files that are partly written.
#[cfg(feature = "app")]
pub(crate) fn discard_and_exit(status: i32) -> ! {
    let paths = lock(&INTERMEDIATE_PATHS);
    paths.iter().for_each(|path| remove_intermediate_files(path));
    std::process::exit(status)
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// The bytes of an ordinary file.
pub(crate) fn size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
}

/// A number that changes when the file at `path`, or the zip file that contains it, is modified or replaced.
pub(crate) fn get_revision(path: &Path) -> Option<u64> {
    let metadata = path.ancestors().find_map(|path| path.metadata().ok()).filter(fs::Metadata::is_file)?;
    Some(foldhash::fast::FixedState::default().hash_one((
        metadata.len(),
        metadata.modified().ok(),
        metadata.created().ok(),
    )))
}

#[cfg(feature = "app")]
pub(crate) fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// The `root`, and all below it that is not hidden, can be read and is not behind a link.
#[cfg(feature = "app")]
pub(crate) fn walk(root: &Path) -> impl Iterator<Item = io::Result<PathBuf>> {
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    walkdir::WalkDir::new(root).into_iter().filter_entry(is_shown).filter_map(|entry| match entry {
        Ok(entry) => Some(Ok(entry.into_path())),
        Err(error) => (error.depth() == 0).then(|| Err(error.into())),
    })
}

/// Where `path` leads, whether there is a file there or not.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
    let chain: Vec<PathBuf> = std::iter::successors(Some(path.into()), follow).take(MOST_LINKS + 2).collect();
    let is_endless = chain.len() > MOST_LINKS + 1;
    chain.into_iter().last().filter(|_| !is_endless).ok_or_else(|| io::Error::other("its links go round in a circle"))
}

/// Starts the replacement for `path`, or for the file that it links to.
pub(crate) fn create(path: &Path) -> io::Result<Replacement> {
    let path = follow_links(path)?;
    let permissions = match path.metadata() {
        Ok(metadata) if !metadata.is_file() => return Err(io::Error::other("it is not an ordinary file")),
        Ok(metadata) if metadata.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(metadata) => Some(metadata.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // On Linux the temporary file has no name until it is committed.
    if cfg!(target_os = "linux") && path.file_name().is_none_or(|name| name.len() <= LONGEST_DIRECT_NAME) {
        return Ok(Replacement { file: AtomicWriteFile::open(path)?, intermediate: None });
    }
    let name = format!(".teralife-{:016x}", RandomState::new().hash_one(&path));
    let intermediate = Intermediate { path: path.with_file_name(name), destination: path };
    lock(&INTERMEDIATE_PATHS).push(intermediate.path.clone());
    let file = AtomicWriteFile::open(&intermediate.path)?;
    permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
    Ok(Replacement { file, intermediate: Some(intermediate) })
}

/// The whole path of the first of `stem-001.extension`, `stem-002.extension` and so on that `folder` does not have.
#[cfg(feature = "app")]
pub(crate) fn free_name(folder: &Path, stem: &str, extension: &str) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number: u64| folder.join(format!("{stem}-{number:03}.{extension}")));
    std::path::absolute(names.find(|path| path.symlink_metadata().is_err()).expect("the numbers do not end"))
}

impl Replacement {
    pub fn commit(self) -> io::Result<()> {
        let outcome = self.file.commit();
        let Some(Intermediate { path, destination }) = &self.intermediate else { return outcome };
        outcome.and_then(|()| fs::rename(path, destination)).inspect_err(|_| remove_intermediate_files(path))
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Replacement {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_rename_leaves_no_temporary_file() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a".repeat(LONGEST_DIRECT_NAME + 1));
        let file = create(&path).unwrap();
        fs::create_dir(&path).unwrap();
        assert!(file.commit().is_err());
        assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    }
}
