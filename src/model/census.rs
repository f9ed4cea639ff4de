//! What counting a board finds.

use super::geometry::Rect;

/// A summary of the whole board. It is the same for equal boards, on any engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// The number of cells that are not dead.
    pub population: u128,
    /// The smallest rectangle that holds them.
    pub bounds: Option<Rect>,
}

/// A census with a hash, which is equal for equal boards only on one engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub census: Census,
    pub hash: u64,
}
