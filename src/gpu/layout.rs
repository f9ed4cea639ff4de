//! How large a board's textures are, and how it is folded into them. `shaders/board.wgsl` has the diagram.

use super::limits::AdapterLimits;
use crate::model::geometry::{MAX_SIDE, Size};

pub(crate) const TEXEL_CELLS: i64 = 112;
pub(crate) const HALO: i64 = 8;
pub(crate) const STAGGER: i64 = 16;
/// The most generations in a pass of any kernel. An edit wakes the tiles within this many cells.
pub(crate) const MAX_DEPTH: u32 = 64;
pub(crate) const TEXEL_BYTES: u64 = 16;
/// A tile is as tall as the halo, so a change reaches only the tiles next to its own.
pub(crate) const TILE_ROWS: i64 = HALO;
pub(crate) const BLOCK_TILES: i64 = 32;
pub(crate) const BLOCK_ROWS: i64 = BLOCK_TILES * TILE_ROWS;
/// Tiles in a short listed strip: enough for a lone glider and the tiles that it wakes.
pub(crate) const SHORT_TILES: i64 = 4;
/// A taller strip would save under 1%, and come near the 65535 turns at which Mesa's software driver ends loops.
pub(crate) const MOST_STRIP_TILES: i64 = 256;
/// The usual step kernel asks for four rows a turn, whether the board has them or not. Variants that ask for more
/// get whatever wgpu gives for a load past the texture, which reaches no cell of the board.
const READ_AHEAD: i64 = 4;
/// The most that any buffer holds for each block: the strips that it can be cut into.
const MOST_BYTES_PER_BLOCK: u64 = 64;

/// What every shader needs to know of a board when it is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShaderVariant {
    pub planes: usize,
    pub folded: bool,
    pub transposed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: Size,
    pub variant: ShaderVariant,
    /// Texels in one plane of one row.
    pub columns: i64,
    pub band_rows: i64,
    /// A shelf has 2 to this power columns.
    pub shelf_shift: u32,
    pub texture: [u32; 2],
}

pub(super) fn divide_up(value: i64, by: i64) -> i64 {
    (value + by - 1) / by
}

impl Layout {
    /// Fails with the limit that the board is past.
    pub fn new(size: Size, planes: usize, limits: AdapterLimits, transposed: bool) -> Result<Self, String> {
        if size.width.max(size.height) > MAX_SIDE {
            return Err(format!("a side is at most {MAX_SIDE} cells"));
        }
        let columns = divide_up(2 * STAGGER + size.width + HALO, TEXEL_CELLS);
        let rows = 2 * divide_up(size.height + 2 * HALO + READ_AHEAD, 2);
        let (across, down) = (limits.texture_side / planes as i64, limits.texture_side / 2 * 2);
        let bands = divide_up(rows, down);
        let band_rows = 2 * divide_up(rows, 2 * bands);
        // The narrowest shelves that fit leave the least unused in the last one.
        let shelves = |shift: u32| divide_up(columns, 1 << shift);
        let shelf_shift = match columns <= across {
            true => Some(30),
            false => (0..=across.ilog2()).find(|&shift| bands == 1 && shelves(shift) * rows <= down),
        };
        let too_large = || format!("it does not fit in the adapter's textures of {0}x{0} texels", limits.texture_side);
        let shelf_shift = shelf_shift.ok_or_else(too_large)?;
        let width = columns.min(1 << shelf_shift) * bands;
        if width > across {
            return Err(too_large());
        }
        let [across, down] = [width * planes as i64, band_rows * shelves(shelf_shift)].map(|side| side as u32);
        let layout = Self {
            size,
            variant: ShaderVariant { planes, folded: bands > 1 || shelves(shelf_shift) > 1, transposed },
            columns,
            band_rows,
            shelf_shift,
            texture: if transposed { [down, across] } else { [across, down] },
        };
        if layout.texture_bytes() > limits.texture_bytes {
            return Err(format!("it does not fit in the adapter's textures of {} MiB", limits.texture_bytes >> 20));
        }
        if 2 * layout.texture_bytes() > limits.board_bytes {
            return Err(format!("it needs more than the {} MiB that this machine can spare", limits.board_bytes >> 20));
        }
        if layout.blocks() * MOST_BYTES_PER_BLOCK > limits.buffer_bytes {
            return Err(format!("its blocks do not fit in the adapter's buffers of {} bytes", limits.buffer_bytes));
        }
        Ok(layout)
    }

    /// Whether a board takes a third fewer texels if its rows and columns are swapped.
    pub fn is_better_swapped(Size { width, height }: Size) -> bool {
        let texels = |across: i64, down: i64| divide_up(2 * STAGGER + across + HALO, TEXEL_CELLS) * (down + 2 * HALO);
        width.max(height) <= MAX_SIDE && height >= 1024 && 3 * texels(height, width) < 2 * texels(width, height)
    }

    /// The most that the two textures of a board within `limits` take.
    pub fn max_bytes(limits: AdapterLimits) -> u64 {
        (2 * limits.texture_bytes.min(limits.texture_side.pow(2) as u64 * TEXEL_BYTES)).min(limits.board_bytes)
    }

    /// No board within `limits` has more cells.
    pub fn max_area(limits: AdapterLimits) -> u64 {
        Self::max_bytes(limits) / 2 / TEXEL_BYTES * TEXEL_CELLS as u64
    }

    /// The largest square two-state board within `limits`. Memory may run out sooner.
    #[cfg(any(feature = "app", test))]
    pub fn largest(limits: AdapterLimits) -> Option<Self> {
        let square = |side: i64| Self::new(Size::new(side, side), 1, limits, false).ok();
        (0..MAX_SIDE.ilog2())
            .rev()
            .fold(None, |best: Option<Self>, bit| square(best.map_or(0, |best| best.size.width) | 1 << bit).or(best))
    }

    /// The size of one of the two textures.
    pub fn texture_bytes(&self) -> u64 {
        u64::from(self.texture[0]) * u64::from(self.texture[1]) * TEXEL_BYTES
    }

    pub fn rows_of_blocks(&self) -> i64 {
        divide_up(self.size.height, BLOCK_ROWS)
    }

    pub fn blocks(&self) -> u64 {
        (self.columns * self.rows_of_blocks()) as u64
    }

    pub fn rows_of_tiles(&self) -> i64 {
        divide_up(self.size.height, TILE_ROWS)
    }

    pub fn tiles(&self) -> u64 {
        (self.columns * self.rows_of_tiles()) as u64
    }

    /// The x at which each shelf after the first starts, and the y at which each band does.
    pub fn seams(&self) -> (Vec<i64>, Vec<i64>) {
        let shelves =
            (0..self.columns).step_by(1 << self.shelf_shift).skip(1).map(|column| Self::column_start(column, 0));
        (shelves.collect(), (-HALO..self.size.height).step_by(self.band_rows as usize).skip(1).collect())
    }

    /// The x of the first cell in a column of texture `parity`.
    pub fn column_start(column: i64, parity: usize) -> i64 {
        column * TEXEL_CELLS - STAGGER * (2 - parity as i64)
    }

    pub fn column_of(x: i64, parity: usize) -> i64 {
        (x - Self::column_start(0, parity)) / TEXEL_CELLS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: u64 = 1 << 30;

    fn limits(side: u32, max_buffer_size: u64, host_bytes: Option<u64>) -> AdapterLimits {
        let device = wgpu::Limits {
            max_texture_dimension_2d: side,
            max_buffer_size,
            max_storage_buffer_binding_size: 2 * GIB - 1,
            ..Default::default()
        };
        AdapterLimits::within(&device, host_bytes)
    }

    #[test]
    fn the_largest_board_fits_the_largest_allocation_and_the_hosts_memory() {
        let bytes = |limits| Layout::largest(limits).unwrap().texture_bytes();
        assert!((GIB * 19 / 10..2 * GIB).contains(&bytes(limits(32768, 2 * GIB - 1, None))));
        assert!((14 * GIB..=16 * GIB).contains(&bytes(limits(32768, 1 << 40, None))));
        assert!((GIB * 19 / 10..=2 * GIB).contains(&bytes(limits(32768, 1 << 40, Some(6 * GIB)))));
    }

    #[test]
    fn no_texture_is_wider_than_wgpu_can_clear() {
        for size in [Size::new(6_000_000, 10), Size::new(10, 60_000)] {
            for transposed in [false, true] {
                let layout = Layout::new(size, 1, limits(65536, 1 << 40, None), transposed).unwrap();
                assert!(layout.texture[0] <= 32768, "{layout:?}");
            }
        }
    }
}
