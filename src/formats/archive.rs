//! A zip file of patterns, and perhaps their rules. Nothing in it is unpacked to disk, and no script is run.

use std::{
    collections::HashMap,
    io::{self, BufReader, Cursor, Read, Seek},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use zip::{ZipArchive, read::ZipArchiveMetadata};

use super::{rules, text::excerpt};
use crate::{
    host::{
        files::{self, File},
        lock,
    },
    model::rule::{Rule, RuleError},
};

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";
const MAX_BYTES: u64 = 1 << 30;
const EXTENSIONS: [&str; 8] = ["rle", "mc", "lif", "life", "cells", "mcl", "pbm", "pgm"];
/// The most patterns that a message lists.
const LISTED: usize = 30;

pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    directory: Arc<Directory>,
}

/// What an archive's central directory says.
struct Directory {
    metadata: Arc<ZipArchiveMetadata>,
    /// Each pattern's path, which stays within the archive, and its entry's index. They are sorted by path.
    patterns: Vec<(String, usize)>,
    /// The index of the first entry that has each rule file's name.
    rules: HashMap<String, usize>,
}

/// The last archive that was opened, by path and revision. Reading all its members then parses its directory once.
static LAST_DIRECTORY: Mutex<Option<(PathBuf, u64, Arc<Directory>)>> = Mutex::new(None);

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether a file's name says that it is a pattern.
pub(super) fn is_pattern(name: &str) -> bool {
    let name = name.to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

pub(super) fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) && files::size(path).is_some()
}

impl Archive<Cursor<Vec<u8>>> {
    pub fn read(source: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
            return Err(io::Error::other(format!("a zip file is too large at over {} MiB", MAX_BYTES >> 20)));
        }
        Self::new(Cursor::new(bytes))
    }
}

impl Archive<BufReader<File>> {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (revision, source) = (files::get_revision(path), BufReader::new(files::open(path)?));
        let cached = lock(&LAST_DIRECTORY).clone().filter(|last| last.0 == path && Some(last.1) == revision);
        if let Some((.., directory)) = cached {
            // SAFETY: the metadata was read from this revision of this file.
            let zip = unsafe { ZipArchive::unsafe_new_with_metadata(source, directory.metadata.clone()) };
            return Ok(Self { zip, directory });
        }
        let archive = Self::new(source)?;
        *lock(&LAST_DIRECTORY) = revision.map(|revision| (path.into(), revision, archive.directory.clone()));
        Ok(archive)
    }
}

impl Directory {
    fn new(zip: &ZipArchive<impl Read + Seek>) -> Self {
        let mut directory = Self { metadata: zip.metadata(), patterns: Vec::new(), rules: HashMap::new() };
        let entries = (0..zip.len()).filter_map(|index| Some((index, zip.name_for_index(index)?.ok()?)));
        // macOS adds hidden entries.
        for (index, path) in entries.filter(|(_, path)| !base_name(path).starts_with('.')) {
            if is_pattern(&path) {
                let components = path.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part));
                directory.patterns.push((components.collect::<Vec<&str>>().join("/"), index));
            } else if let Some(name) = base_name(&path).strip_suffix(".rule") {
                directory.rules.entry(name.into()).or_insert(index);
            }
        }
        directory.patterns.sort_unstable_by(|(first, _), (second, _)| Path::new(first).cmp(Path::new(second)));
        directory
    }

    /// The patterns whose path is `member`, or all if that is `None`.
    fn find_patterns(&self, member: Option<&Path>) -> &[(String, usize)] {
        let Some(member) = member else { return &self.patterns };
        let rest = &self.patterns[self.patterns.partition_point(|(path, _)| Path::new(path) < member)..];
        &rest[..rest.partition_point(|(path, _)| Path::new(path) == member)]
    }
}

impl<R: Read + Seek> Archive<R> {
    fn new(source: R) -> io::Result<Self> {
        let damaged = |error| io::Error::other(format!("the zip file is truncated or damaged ({error})"));
        let zip = ZipArchive::new(source).map_err(damaged)?;
        Ok(Self { directory: Directory::new(&zip).into(), zip })
    }

    #[cfg(feature = "app")]
    pub fn list_patterns(&self) -> impl Iterator<Item = &str> {
        self.directory.patterns.iter().map(|(path, _)| path.as_str())
    }

    /// The name and the bytes of the pattern at `member`, or else of its only one.
    pub fn pattern(&mut self, member: Option<&Path>) -> io::Result<(String, impl Read)> {
        match self.directory.find_patterns(member) {
            [] if member.is_some() => Err(io::Error::other("it has no such pattern")),
            [] => Err(io::Error::other("there is no pattern in it, and teralife runs no scripts")),
            [(path, index)] => Ok((excerpt(base_name(path)), self.zip.by_index(*index)?)),
            all => {
                let names: Vec<String> = all.iter().take(LISTED).map(|(path, _)| excerpt(path)).collect();
                let more = if all.len() > LISTED { " and more" } else { "" };
                Err(io::Error::other(format!(
                    "it holds {} patterns, so add /NAME to its path: {}{more}",
                    all.len(),
                    names.join(", ")
                )))
            }
        }
    }

    /// The rule called `name`, if it has that file. `archive` is its own name.
    pub fn rule(&mut self, name: &str, archive: &str) -> Option<Result<Rule, RuleError>> {
        let entry = self.zip.by_index(*self.directory.rules.get(name)?);
        Some(rules::read(name, entry.map_err(Into::into), &format!("{name}.rule in {archive}")))
    }
}
