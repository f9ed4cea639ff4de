//! The dimensions of a tile. `shaders/tile.wgsl` has the diagram.

use crate::{
    dense::TileSummary,
    gpu::layout::{Layout, TEXEL_CELLS, TILE_ROWS},
    model::geometry::Size,
};

pub(crate) const SEGMENT_CELLS: u32 = 128;

/// The parameters of the tile kernel that need a pipeline of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileShape {
    /// Segments of 128 cells in a row.
    pub segment_count: u32,
    /// Texel columns that a workgroup stores. The other cells of a row are its side halos.
    pub column_count: u32,
    /// Rows that an invocation holds. It is even.
    pub rows_per_lane: u32,
    /// Invocations in a workgroup. It is a multiple of 32.
    pub lane_count: u32,
    pub gates: GateForm,
}

/// How the rule's gates are written. Which is fastest depends on the device's instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GateForm {
    /// Whether they are written for hardware that computes any function of three inputs in one instruction.
    pub is_fused: bool,
    /// Whether row sums use integer multiply-adds in place of a three-input XOR.
    pub uses_multiply_add: bool,
}

impl GateForm {
    pub const FUSED: Self = Self { is_fused: true, uses_multiply_add: false };
}

/// A shape, with the generations in a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileConfig {
    pub shape: TileShape,
    pub depth: u32,
}

impl TileShape {
    /// Segments that an invocation holds in each plane.
    pub fn count_lane_segments(self) -> u32 {
        self.segment_count * self.rows_per_lane
    }

    pub fn count_rows(self) -> u32 {
        self.rows_per_lane * self.lane_count
    }
}

impl TileConfig {
    /// Stores as many columns as `depth` leaves valid. Returns `None` if that is no column or no row.
    pub fn new(segment_count: u32, rows_per_lane: u32, lane_count: u32, depth: u32) -> Option<Self> {
        let column_count = (segment_count * SEGMENT_CELLS).checked_sub(2 * depth)? / TEXEL_CELLS as u32;
        let shape = TileShape { segment_count, column_count, rows_per_lane, lane_count, gates: GateForm::FUSED };
        Some(Self { shape, depth }).filter(|config| column_count > 0 && config.count_stored_rows() > 0)
    }

    pub fn with_gates(self, gates: GateForm) -> Self {
        Self { shape: TileShape { gates, ..self.shape }, ..self }
    }

    /// The rows between the vertical halos. Each halo is whole invocations, and the result is whole activity tiles.
    pub fn count_stored_rows(self) -> u32 {
        let rows_per_lane = self.shape.rows_per_lane;
        let alignment = rows_per_lane * if rows_per_lane.is_multiple_of(TILE_ROWS as u32 / 2) { 1 } else { 2 };
        self.shape.count_rows().saturating_sub(2 * self.depth.next_multiple_of(alignment))
    }

    /// The workgroups in a pass over `layout`.
    pub fn count_workgroups(self, layout: &Layout) -> u64 {
        let across = (layout.columns as u64).div_ceil(self.shape.column_count.into());
        across * (layout.size.height as u64).div_ceil(self.count_stored_rows().into())
    }

    /// The texels that a workgroup computes for each one that it stores.
    pub fn compute_redundancy(self) -> f64 {
        let computed = self.shape.segment_count * self.shape.count_rows();
        f64::from(computed) / f64::from(self.shape.column_count * self.count_stored_rows())
    }

    pub fn summarise(self) -> TileSummary {
        let TileShape { segment_count, rows_per_lane, gates: GateForm { is_fused, uses_multiply_add }, .. } =
            self.shape;
        let size = Size::new((segment_count * SEGMENT_CELLS).into(), self.shape.count_rows().into());
        TileSummary {
            size,
            rows_per_lane,
            depth: self.depth,
            is_fused,
            uses_multiply_add,
            redundancy: self.compute_redundancy(),
        }
    }
}
