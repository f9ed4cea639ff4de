//! A small pattern as a part of a link: its RLE, gzipped, in base64url.

use std::io::Read;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use flate2::{Compression, read::GzEncoder};

use crate::model::pattern::Pattern;

/// In all of a link's query and fragment. Every browser takes this many.
pub(crate) const MOST_CHARACTERS: usize = 60_000;
/// The options beside the pattern take no more.
const OPTIONS_CHARACTERS: usize = 1000;
const MOST_RLE_BYTES: usize = 1 << 22;
/// A shared link starts and ends with these names, so that a truncated one is recognised.
pub(crate) const START_MARKER: &str = "shared";
pub(crate) const END_MARKER: &str = "end";
/// More are not worth trying.
pub(crate) const MOST_CELLS: u128 = 1 << 20;

/// There is none for a pattern that is too large.
pub(crate) fn pack(pattern: &Pattern) -> Option<String> {
    let rle = (pattern.cells.population() <= MOST_CELLS)
        .then(|| pattern.to_rle())
        .filter(|rle| rle.len() <= MOST_RLE_BYTES)?;
    let (most, mut bytes) = (MOST_CHARACTERS - OPTIONS_CHARACTERS, Vec::new());
    let mut packer = GzEncoder::new(rle.as_bytes(), Compression::default()).take(most as u64);
    packer.read_to_end(&mut bytes).expect("memory gives any bytes");
    Some(BASE64_URL_SAFE_NO_PAD.encode(bytes)).filter(|text| text.len() <= most)
}

/// Gives the RLE.
#[cfg(any(target_family = "wasm", test))]
pub(crate) fn unpack(text: &str) -> std::io::Result<Vec<u8>> {
    let damaged = || std::io::Error::other("its pattern is cut short or damaged; ask for the link again");
    let (bytes, mut rle) = (BASE64_URL_SAFE_NO_PAD.decode(text).map_err(|_| damaged())?, Vec::new());
    match flate2::read::GzDecoder::new(&bytes[..]).take(MOST_RLE_BYTES as u64 + 1).read_to_end(&mut rle) {
        Ok(..=MOST_RLE_BYTES) => Ok(rle),
        Ok(_) => Err(std::io::Error::other(format!("its pattern is too large, at over {} MiB", MOST_RLE_BYTES >> 20))),
        Err(_) => Err(damaged()),
    }
}
