//! The files that the user has given the page, which stay in its memory. One that is written is downloaded.

use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = keptFile)]
    fn kept_file(path: &str) -> Option<Uint8Array>;
    #[wasm_bindgen(js_name = getRevision)]
    fn get_stored_revision(path: &str) -> Option<u32>;
    #[wasm_bindgen(js_name = keptBelow)]
    fn kept_below(folder: &str) -> Vec<String>;
}

#[wasm_bindgen(raw_module = "./recovery.js")]
extern "C" {
    type Download;
    #[wasm_bindgen(js_name = createFile)]
    fn create_file(path: &str) -> Download;
    #[wasm_bindgen(method)]
    fn add(this: &Download, bytes: &[u8]);
    #[wasm_bindgen(method)]
    fn finish(this: &Download);
}

pub(crate) struct File {
    bytes: Uint8Array,
    position: u64,
}

/// A file that is downloaded when it is committed, or stored if it is a recovery copy.
pub(crate) struct Replacement(Download);

fn key(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into()
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    let missing = || io::Error::new(io::ErrorKind::NotFound, "the page does not have it; open it, drop it or paste it");
    kept_file(&key(path)).map(|bytes| File { bytes, position: 0 }).ok_or_else(missing)
}

/// The bytes of an ordinary file.
pub(crate) fn size(path: &Path) -> Option<u64> {
    kept_file(&key(path)).map(|bytes| bytes.length().into())
}

/// A number that changes when the file at `path`, or the zip file that contains it, is replaced.
pub(crate) fn get_revision(path: &Path) -> Option<u64> {
    path.ancestors().find_map(|path| get_stored_revision(&key(path))).map(u64::from)
}

pub(crate) fn is_folder(path: &Path) -> bool {
    !kept_below(&key(path)).is_empty()
}

/// The `root`, and all below it that is not hidden.
pub(crate) fn walk(root: &Path) -> impl Iterator<Item = io::Result<PathBuf>> {
    [root.into()].into_iter().chain(kept_below(&key(root)).into_iter().map(PathBuf::from)).map(Ok)
}

pub(crate) fn create(path: &Path) -> io::Result<Replacement> {
    Ok(Replacement(create_file(&key(path))))
}

/// The next of `stem-001.extension`, `stem-002.extension` and so on. A browser renames a download whose name is taken.
pub(crate) fn free_name(_folder: &Path, stem: &str, extension: &str) -> io::Result<PathBuf> {
    static NUMBER: AtomicU32 = AtomicU32::new(1);
    Ok(format!("{stem}-{:03}.{extension}", NUMBER.fetch_add(1, Relaxed)).into())
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let within = |at: u64| at.min(self.bytes.length().into()) as u32;
        let part =
            self.bytes.subarray(within(self.position), within(self.position.saturating_add(buffer.len() as u64)));
        part.copy_to(&mut buffer[..part.length() as usize]);
        self.position += u64::from(part.length());
        Ok(part.length() as usize)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => u64::from(self.bytes.length()).checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Replacement {
    pub fn commit(self) -> io::Result<()> {
        self.0.finish();
        Ok(())
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.add(bytes);
        super::tasks::give_way();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Replacement {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::Error::new(io::ErrorKind::NotSeekable, "a download is written in order"))
    }
}
