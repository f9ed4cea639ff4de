//! Picks a format by a file's name, and writes the file.

use std::{
    io::{self, BufWriter, Write},
    path::Path,
};

use super::{
    PatternError, life,
    limits::{MAX_AREA, MAX_SPARSE_TILES, fits_board},
    macrocell, netpbm, notes, plaintext, rle,
    source::{Failure, Source, Supply},
};
use crate::{
    host::files::create,
    model::{geometry::Rect, pattern::Header, rule::Rule},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Rle,
    Plaintext,
    Life106,
    Macrocell,
    Pbm,
    Pgm,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    kind: Kind,
    gzipped: bool,
}

fn unsuitable<T>(path: &Path, cause: String) -> Result<T, PatternError> {
    Err(PatternError::Unsuitable { file: path.display().to_string(), cause })
}

fn cannot_write(path: &Path, cause: io::Error) -> PatternError {
    PatternError::Io { action: "write", file: path.display().to_string(), cause }
}

impl Format {
    /// The format that `path` names, if it can hold a board with this rule.
    fn choose(path: &Path, rule: Rule) -> Result<Self, PatternError> {
        let name = path.to_string_lossy().to_lowercase();
        let plain = name.strip_suffix(".gz");
        let kind = match plain.unwrap_or(&name).rsplit_once('.').map(|(_, extension)| extension) {
            Some("rle") => Kind::Rle,
            Some("cells" | "txt") => Kind::Plaintext,
            Some("lif" | "life") => Kind::Life106,
            Some("mc") => Kind::Macrocell,
            Some("pbm") => Kind::Pbm,
            Some("pgm") => Kind::Pgm,
            _ => {
                return unsuitable(
                    path,
                    "its name must end in .rle, .cells, .lif, .mc, .pbm or .pgm, with or without .gz".into(),
                );
            }
        };
        match kind {
            Kind::Plaintext | Kind::Life106 | Kind::Pbm if rule.states() > 2 => unsuitable(
                path,
                format!("the format holds 2 states and the rule {rule} has {}; use .rle, .mc or .pgm", rule.states()),
            ),
            Kind::Plaintext | Kind::Life106 if rule != Rule::default() => {
                unsuitable(path, format!("the format cannot hold the rule {rule}, only B3/S23; use .rle, .mc or .pbm"))
            }
            _ => Ok(Self { kind, gzipped: plain.is_some() }),
        }
    }

    /// Whether saving to `path` writes a macrocell.
    #[cfg(feature = "app")]
    pub fn is_tree(path: &Path, rule: Rule) -> bool {
        Self::choose(path, rule).is_ok_and(|format| format.kind == Kind::Macrocell)
    }

    /// Whether a pattern within `bounds` is best saved as a macrocell. Golly misreads any other format so far out.
    #[cfg(feature = "app")]
    pub fn needs_tree(bounds: Option<Rect>) -> bool {
        const REACH: i64 = 1_000_000_000;
        bounds.is_some_and(|bounds| !Rect::between(-REACH, -REACH, REACH, REACH).encloses(bounds))
    }

    /// Finds out, before long work, whether a board like this one can be saved at `path`. It changes nothing there.
    /// `population` is that of a soup, or else 0.
    #[cfg(feature = "app")]
    pub fn check(path: &Path, rule: Rule, population: u128) -> Result<(), PatternError> {
        // A soup has a node for every 24 live cells or so.
        if Self::choose(path, rule)?.kind == Kind::Macrocell && population / 24 > macrocell::MAX_NODES as u128 {
            return unsuitable(
                path,
                format!("{population} cells may be too many for a macrocell tree; use .rle or .pbm"),
            );
        }
        create(path).map(drop).map_err(|cause| cannot_write(path, cause))
    }

    async fn write<E>(self, out: &mut dyn Write, header: &Header, source: Source<'_, E>) -> Result<(), Failure<E>> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match self.kind {
            Kind::Rle => rle::write(&mut out, header, source).await,
            Kind::Plaintext => plaintext::write(&mut out, header, source).await,
            Kind::Life106 => life::write(&mut out, header, source).await,
            Kind::Macrocell => macrocell::write(&mut out, header, source).await,
            Kind::Pbm | Kind::Pgm => netpbm::write(&mut out, header, source, self.kind == Kind::Pgm).await,
        }?;
        Ok(out.flush()?)
    }
}

/// Refuses what the readers would, before any file is touched.
fn check_readable<E>(path: &Path, kind: Kind, header: &Header, source: &Source<'_, E>) -> Result<(), PatternError> {
    if header.name.iter().chain(&header.comments).map(|text| notes::bytes(text)).sum::<usize>() > notes::MAX_BYTES {
        return unsuitable(path, format!("the comments are too large: over {} MiB", notes::MAX_BYTES >> 20));
    }
    let bounds = source.bounds.unwrap_or_default();
    // When they are read back, the cells of one tile may lie in four.
    let most_tiles = MAX_SPARSE_TILES / 4 / header.rule.planes() as u64;
    let is_sparse = matches!(source.supply, Supply::Whole(cells) if cells.tile_count() <= most_tiles);
    match kind {
        _ if !Rect::PLANE.encloses(bounds) => {
            unsuitable(path, "the pattern has a cell 2^62 or more from the origin".into())
        }
        _ if fits_board(bounds, MAX_AREA) => Ok(()),
        Kind::Macrocell => Ok(()),
        Kind::Rle | Kind::Life106 if is_sparse => Ok(()),
        _ => {
            unsuitable(path, format!("the pattern spans {}, and is too large for this format; use .mc", bounds.size()))
        }
    }
}

/// Writes a file in the format that the extension of `path` names.
pub(crate) async fn save<E: From<PatternError>>(path: &Path, header: &Header, source: Source<'_, E>) -> Result<(), E> {
    let format = Format::choose(path, header.rule)?;
    check_readable(path, format.kind, header, &source)?;
    let write = async || -> Result<(), Failure<E>> {
        let mut file = create(path)?;
        if format.gzipped {
            let mut compressed = flate2::write::GzEncoder::new(&mut file, flate2::Compression::new(2));
            format.write(&mut compressed, header, source).await?;
            compressed.finish()?;
        } else {
            format.write(&mut file, header, source).await?;
        }
        Ok(file.commit()?)
    };
    write().await.map_err(|failure| match failure {
        Failure::Io(cause) => cannot_write(path, cause).into(),
        Failure::Cancelled(cancelled) => PatternError::from(cancelled).into(),
        Failure::Source(error) => error,
    })
}
