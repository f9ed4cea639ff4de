//! Pattern files: bytes to cells and back, one file a format.

pub(crate) mod apgcode;
mod archive;
mod canvas;
#[cfg(feature = "app")]
pub(crate) mod catalogue;
mod detect;
mod draft;
mod error;
pub(crate) mod library;
mod life;
pub(crate) mod limits;
#[cfg(feature = "app")]
pub(crate) mod link;
mod macrocell;
mod mcell;
mod netpbm;
mod notes;
mod plaintext;
mod read;
mod rle;
pub(crate) mod rules;
#[cfg(all(feature = "app", not(target_family = "wasm")))]
pub(crate) mod settings;
mod source;
mod text;
mod write;

use std::path::Path;

pub(crate) use draft::Draft;
pub use error::PatternError;
pub(crate) use read::Reader;
pub(crate) use source::{Bands, Source, Supply};
#[cfg(feature = "app")]
pub(crate) use write::Format;
pub(crate) use write::save;

use crate::model::pattern::Pattern;

impl Pattern {
    /// Reads a file in any format, gzipped or not. The format is told by its content. A rule that is not built in is
    /// looked for in the file, in its folder, and where Golly is installed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PatternError> {
        Reader::default().file(path.as_ref()).map(Draft::place)
    }

    /// Reads a pattern in any format from memory.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Result<Self, PatternError> {
        Reader::default().stream("the text", bytes.as_ref()).map(Draft::place)
    }

    /// One of the built-in patterns, such as `glider` or `gosper-glider-gun`.
    pub fn built_in(name: &str) -> Result<Self, PatternError> {
        Self::parse(library::find(name)?.text())
    }

    /// Writes the pattern in the format that the extension of `path` names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), PatternError> {
        self.with_source(async |source| save(path.as_ref(), &self.header, source).await)
    }

    /// The pattern as RLE, in time and memory that follow its cells.
    pub fn to_rle(&self) -> String {
        let mut bytes = Vec::new();
        let written = self.with_source(async |source| rle::write(&mut bytes, &self.header, source).await);
        assert!(written.is_ok(), "memory takes any bytes");
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Cells in memory never keep a writer waiting.
    fn with_source<T>(&self, work: impl AsyncFnOnce(Source<PatternError>) -> T) -> T {
        pollster::block_on(work(Source::whole(&self.cells, Default::default())))
    }
}
