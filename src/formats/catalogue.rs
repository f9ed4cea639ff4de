//! Finds the patterns in a folder or a zip file, by their names alone.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::{
    PatternError,
    archive::{Archive, is_pattern, is_zip},
};
use crate::{
    host::files,
    model::{count::grouped, progress::Progress},
};

/// The most files, of any kind, that are looked through.
const MOST_FILES: usize = 200_000;

/// The patterns below a folder, or in a zip file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Catalogue {
    pub root: PathBuf,
    /// From the root, in the order in which a person would sort them. There is at least one.
    pub paths: Vec<PathBuf>,
}

pub(crate) fn is_collection(path: &Path) -> bool {
    files::is_folder(path) || is_zip(path)
}

/// Sorts `p9` before `P10`.
fn natural_key(path: &Path) -> Vec<Vec<(usize, Vec<u8>)>> {
    let key = |name: String| {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
    };
    path.iter().map(|name| key(name.to_string_lossy().to_lowercase())).collect()
}

impl Catalogue {
    /// Hidden files, links to folders, and whatever below the root cannot be read are passed over.
    pub fn scan(root: &Path, progress: &Progress) -> Result<Self, PatternError> {
        let failed = |cause: io::Error| PatternError::Io { action: "list", file: root.display().to_string(), cause };
        let mut paths: Vec<PathBuf> = Vec::new();
        for (seen, entry) in files::walk(root).enumerate() {
            progress.check()?;
            if seen.max(paths.len()) > MOST_FILES {
                let most = grouped(MOST_FILES as u64);
                return Err(failed(io::Error::other(format!("it has over {most} files; open a folder within it"))));
            }
            let path = entry.map_err(failed)?;
            let below = path.strip_prefix(root).unwrap_or(&path);
            match is_zip(&path).then(|| Archive::open(&path)) {
                Some(Ok(archive)) => paths.extend(archive.list_patterns().map(|member| below.join(member))),
                Some(Err(error)) if path == root => return Err(failed(error)),
                None if is_pattern(&below.to_string_lossy()) && files::size(&path).is_some() => {
                    paths.push(below.into())
                }
                _ => {}
            }
        }
        if paths.is_empty() {
            return Err(failed(io::Error::other("there is no pattern in it")));
        }
        paths.sort_by_cached_key(|path| natural_key(path));
        Ok(Self { root: root.into(), paths })
    }
}
