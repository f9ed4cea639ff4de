//! The tile kernel's WGSL for a rule, a universe and a shape.

use minijinja::Value;

use super::shape::{SEGMENT_CELLS, TileShape};
use crate::{
    circuit::Compiled,
    dense::BoardSpec,
    gpu::{
        edges::Joining,
        kernel::Kernel,
        layout::{ShaderVariant, TEXEL_BYTES},
        shader::Program,
    },
    model::topology::{Join, Joins},
};

const PROGRAM: Program = Program("tile");

/// The most segments, over all planes, that an invocation can hold without spilling registers.
const MAX_LANE_SEGMENTS: u32 = 32;
/// Up to this many, it can hold a second copy for the final comparison.
const MAX_KEPT_SEGMENTS: u32 = 8;
/// FXC takes over a minute to compile the largest tiles.
const MAX_FXC_SEGMENTS: u32 = 8;
/// Workgroup memory that tile.wgsl declares besides its exchange buffers.
const RESERVED_BYTES: u32 = 256;

/// What tile_io.wgsl needs to know about the joins of a board.
#[derive(Clone, Copy, Debug)]
struct TileTopology {
    is_joined: [bool; 2],
    shifted_axis: usize,
    is_twisted: bool,
    is_word_aligned: bool,
}

/// The tile kernel for one board and device, before a shape is chosen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileSource {
    topology: TileTopology,
    /// False for a rule that is looked up, and for joins that the kernel cannot follow.
    is_supported: bool,
    plane_count: u32,
    exchanges_sums: bool,
    /// The values that an invocation sends for each segment of an edge row.
    exchange_texels: u32,
    max_workgroup_bytes: u32,
    max_lane_count: u32,
    max_lane_segments: u32,
}

impl TileSource {
    pub fn new(spec: BoardSpec, kernel: &Kernel, limits: &wgpu::Limits, may_use_fxc: bool) -> Self {
        let size = spec.universe.size();
        let (joins, is_joined) = match spec.universe.joins() {
            Joins::Opposite { top_and_bottom, left_and_right } => {
                ([top_and_bottom, left_and_right], [size.width > 0, size.height > 0])
            }
            _ => ([Join::default(); 2], [false; 2]),
        };
        let shifted_axis = usize::from(joins[1] != Join::default());
        let Join { reversed: is_twisted, shift } = joins[shifted_axis];
        let is_word_aligned = !is_joined[0] || size.width % 4 == 0 && joins[0].shift % 4 == 0;
        // The shader multiplies the shift by the number of crossings, in 32 bits.
        let max_crossings = 2 + i64::from(4 * SEGMENT_CELLS) / [size.height, size.width][shifted_axis].max(1);
        let is_supported = kernel.compiled.lookup().is_none()
            && !Joining::of(spec).is_shallow()
            && shift.abs() * max_crossings < 1 << 30;
        let plane_count = spec.rule.planes() as u32;
        let exchanges_sums = kernel.compiled.reads_only_outer_sums();
        Self {
            topology: TileTopology { is_joined, shifted_axis, is_twisted, is_word_aligned },
            is_supported,
            plane_count,
            exchanges_sums,
            exchange_texels: match kernel.compiled {
                _ if exchanges_sums => 2,
                Compiled::Plain(_) => 1,
                _ => plane_count,
            },
            max_workgroup_bytes: limits.max_compute_workgroup_storage_size,
            max_lane_count: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
            max_lane_segments: if may_use_fxc { MAX_FXC_SEGMENTS } else { MAX_LANE_SEGMENTS },
        }
    }

    /// The exchange buffers that fit in workgroup memory, up to 2.
    fn count_exchange_buffers(&self, shape: TileShape) -> u32 {
        let buffer_bytes = 2 * shape.segment_count * self.exchange_texels * shape.lane_count * TEXEL_BYTES as u32;
        (self.max_workgroup_bytes.saturating_sub(RESERVED_BYTES) / buffer_bytes).min(2)
    }

    /// Whether the kernel can run this board, and `shape` is within the device's limits and the register budget.
    pub fn supports_shape(&self, shape: TileShape) -> bool {
        self.is_supported
            && shape.lane_count <= self.max_lane_count
            && self.count_exchange_buffers(shape) > 0
            && shape.count_lane_segments() * self.plane_count <= self.max_lane_segments
    }

    pub fn generate_wgsl(&self, kernel: &Kernel, variant: ShaderVariant, shape: TileShape) -> String {
        let topology = self.topology;
        let own_constants: [(&'static str, Value); 13] = [
            ("TILE_WIDTH", shape.segment_count.into()),
            ("TILE_COLUMNS", shape.column_count.into()),
            ("TILE_ROWS_PER_LANE", shape.rows_per_lane.into()),
            ("TILE_LANE_COUNT", shape.lane_count.into()),
            ("MULTIPLY_ADD", shape.gates.uses_multiply_add.into()),
            ("KEEPS_INITIAL_ROWS", (shape.count_lane_segments() * self.plane_count <= MAX_KEPT_SEGMENTS).into()),
            ("EXCHANGES_SUMS", self.exchanges_sums.into()),
            ("EXCHANGE_TEXELS", self.exchange_texels.into()),
            ("EXCHANGE_BUFFERS", self.count_exchange_buffers(shape).into()),
            ("IS_JOINED", topology.is_joined.into_iter().collect()),
            ("SHIFTED_AXIS", topology.shifted_axis.into()),
            ("IS_TWISTED", topology.is_twisted.into()),
            ("IS_WORD_ALIGNED", topology.is_word_aligned.into()),
        ];
        let mut constants = kernel.with_fused(shape.gates.is_fused).constants(kernel.depth, 0, false);
        constants.extend(own_constants);
        PROGRAM.source(variant, &constants)
    }
}
