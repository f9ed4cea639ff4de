//! The directory of recovery copies. A window holds a lock while it has copies, so that others are not offered them.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

const LOCK_EXTENSION: &str = "lock";

pub(crate) struct RecoveryStore {
    directory: PathBuf,
    /// The start of this window's file names. Later windows have greater ones.
    id: String,
    lock_file: Option<File>,
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

impl RecoveryStore {
    /// There is none for a user with no home.
    pub fn open_default() -> Option<Self> {
        dirs::data_local_dir().map(|directory| Self::new(directory.join("teralife").join("recovery")))
    }

    pub fn new(directory: PathBuf) -> Self {
        let nanoseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self { directory, id: format!("{nanoseconds}-{}", std::process::id()), lock_file: None }
    }

    fn get_lock_path(&self, id: &str) -> PathBuf {
        self.directory.join(format!("{id}.{LOCK_EXTENSION}"))
    }

    /// The path at which this window can save a copy called `name`.
    pub fn prepare_path(&mut self, name: &str) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.directory)?;
        if self.lock_file.is_none() {
            // On a file system without locks, the copies are offered while this window is still open.
            _ = self.lock_file.insert(File::create(self.get_lock_path(&self.id))?).lock();
        }
        Ok(self.directory.join(format!("{}.{name}", self.id)))
    }

    /// A copy that cannot be removed is only offered again.
    pub fn remove_copy(&self, path: &Path) {
        _ = fs::remove_file(path);
    }

    /// The copies of windows that have ended, the oldest first. Their stale lock files are removed.
    pub fn list_abandoned_copies(&self) -> Vec<PathBuf> {
        let is_abandoned = |path: &PathBuf| {
            // A temporary file's name starts with a dot.
            let id = path.file_prefix().and_then(|id| id.to_str()).filter(|id| !id.starts_with('.'));
            id.is_some_and(|id| !is_locked(&self.get_lock_path(id)))
        };
        let paths = self.directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let (locks, mut copies): (Vec<PathBuf>, Vec<PathBuf>) =
            paths.filter(is_abandoned).partition(|path| path.extension() == Some(LOCK_EXTENSION.as_ref()));
        locks.iter().for_each(|path| self.remove_copy(path));
        copies.sort();
        copies
    }
}

impl Drop for RecoveryStore {
    fn drop(&mut self) {
        if self.lock_file.take().is_some() {
            _ = fs::remove_file(self.get_lock_path(&self.id));
        }
    }
}
