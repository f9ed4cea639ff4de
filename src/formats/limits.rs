//! How large a pattern may be in a format that lists its cells. What is written must read back.

use crate::{
    host::IS_BROWSER,
    model::geometry::{MAX_SIDE, Rect},
};

/// No adapter holds a board of more cells, and no tab has the memory to read one.
pub(crate) const MAX_AREA: u64 = if IS_BROWSER { 1 << 32 } else { 1 << 37 };
/// The tiles, once for each bit of their states, that are read of a pattern which fits no board: under 5 GiB, or
/// an eighth of that.
pub(super) const MAX_SPARSE_TILES: u64 = if IS_BROWSER { 1 << 20 } else { 1 << 23 };

/// Whether `bounds` fit a board of at most `max_area` cells.
pub(super) fn fits_board(bounds: Rect, max_area: u64) -> bool {
    bounds.width.max(bounds.height) <= MAX_SIDE && bounds.area() <= max_area
}
