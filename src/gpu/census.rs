//! Counts a board on the GPU. Results wait in a buffer, so that many can be read back at once.

use super::{
    batch::Batch,
    bindings::{Binding, Bound, SLOT_BYTES},
    board::Board,
    layout::{BLOCK_TILES, Layout, TEXEL_CELLS, TILE_ROWS},
    shader::{GROUP_SIZE, Program},
    slice::Slice,
};
use crate::{
    dense::EngineError,
    model::{
        census::{Census, Fingerprint},
        geometry::{Rect, coalesce},
    },
};

pub(super) const PROGRAM: Program = Program("census");

/// Results that can wait on the device.
const SLOTS: u32 = 256;
/// Blocks are counted in parts where that gives the device more to do at once, up to this many in all.
const MOST_PARTS: u64 = 1 << 16;
/// Counting one plane of a texel takes about as long as this many gates.
const GATES: f64 = 40.0;

mod gpu_data {
    /// Matches `Summary` in census.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Summary {
        pub population: u32,
        pub bounds: u32,
        pub hash: [u32; 2],
    }

    /// Matches `Totals` in census.wgsl, filled out to a slot.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Totals {
        pub population: [u32; 2],
        pub hash: [u32; 2],
        pub bounds: [u32; 4],
        pub padding: [[u32; 8]; 7],
    }
}

pub(super) struct Counter {
    summaries: wgpu::Buffer,
    totals: wgpu::Buffer,
    bound: Bound,
    pipeline: wgpu::ComputePipeline,
    slots_used: u32,
    /// For each texture at its last census: the tiles in each part, and those that had been written by then.
    counted: [(i64, u64); 2],
}

/// The tiles in each part that gives at most `threads` parts, or else one for each block.
fn part_tiles(layout: &Layout, threads: u64) -> i64 {
    BLOCK_TILES >> (threads.min(MOST_PARTS) / layout.blocks()).clamp(1, BLOCK_TILES as u64).ilog2()
}

fn parts(layout: &Layout, tiles: i64) -> u64 {
    layout.columns as u64 * (layout.rows_of_tiles() as u64).div_ceil(tiles as u64)
}

impl Counter {
    pub async fn new(board: &Board) -> Result<Self, EngineError> {
        let gpu = &board.gpu;
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let bytes =
            2 * parts(&board.layout, part_tiles(&board.layout, MOST_PARTS)) * size_of::<gpu_data::Summary>() as u64;
        let summaries = Board::allocate(gpu, &board.layout, || gpu.buffer("summaries", bytes, usage)).await?;
        let totals = gpu.buffer("totals", u64::from(SLOTS) * SLOT_BYTES, usage);
        let origin = gpu.uniform("origin", &[board.frame.x.div_euclid(TEXEL_CELLS) as i32, board.frame.y as i32, 0, 0]);
        let bindings = [Binding::Uniform(&origin), Binding::Storage(&summaries), Binding::StorageSlot(&totals)];
        let bound = gpu.bind_compute("census", &bindings);
        let (pipeline, counted) = (board.pipeline(PROGRAM, "census", Some(&bound)), [(0, 0); 2]);
        Ok(Self { pipeline, summaries, totals, bound, slots_used: 0, counted })
    }

    pub fn is_full(&self) -> bool {
        self.slots_used == SLOTS
    }

    pub async fn start(&mut self, batch: &mut Batch) -> Result<(), EngineError> {
        let (layout, parity) = (batch.board.layout, batch.parity);
        let now @ (tiles, written) = (part_tiles(&layout, batch.best().threads()), batch.forecast.written_tiles);
        let (tiles_before, written_before) = std::mem::replace(&mut self.counted[parity], now);
        // Summaries of other parts are no use. Those of a new board are zero, which is right for any parts.
        let is_recut = ![0, tiles].contains(&tiles_before);
        // A tile that is written makes its whole block out of date, but seldom is the only one there.
        let stale = if is_recut { layout.tiles() } else { 4 * (written - written_before) };
        let (work, threads) = (batch.forecast.work(stale, GATES * layout.variant.planes as f64), parts(&layout, tiles));
        let first = Slice {
            tiles: tiles as u32,
            forced: if is_recut { u32::MAX } else { 0 },
            ..Slice::first(batch.slices_for(work), threads, GROUP_SIZE)
        };
        for slice in first.all() {
            batch
                .record(&self.pipeline, (parity, slice, work), |pass| {
                    pass.set_bind_group(2, &self.bound.group, &[self.slots_used * SLOT_BYTES as u32]);
                    pass.dispatch_workgroups(slice.groups(threads), 1, 1);
                })
                .await?;
        }
        self.slots_used += 1;
        batch.submit_if_full().await
    }

    pub async fn collect(&mut self, batch: &mut Batch) -> Result<Vec<Fingerprint>, EngineError> {
        let bytes = u64::from(std::mem::take(&mut self.slots_used)) * SLOT_BYTES;
        if bytes == 0 {
            return Ok(Vec::new());
        }
        let clear = |encoder: &mut wgpu::CommandEncoder| encoder.clear_buffer(&self.totals, 0, Some(bytes));
        let totals: Vec<gpu_data::Totals> = batch.read_back(&self.totals, (0, bytes), clear).await?;
        let frame = batch.board.frame;
        let wide = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        let census = |totals: &gpu_data::Totals| {
            let [left, right, top, bottom] = totals.bounds;
            let bounds = Rect::between((!left).into(), (!top).into(), i64::from(right) + 1, i64::from(bottom) + 1);
            let population = u128::from(wide(totals.population));
            let bounds = (population > 0).then(|| bounds.moved(frame.x, frame.y));
            Fingerprint { census: Census { population, bounds }, hash: wide(totals.hash) & batch.board.gpu.hash_bits }
        };
        Ok(totals.iter().map(census).collect())
    }

    /// Rectangles that cover every cell that the last census found.
    pub async fn patches(&self, batch: &mut Batch) -> Result<Vec<Rect>, EngineError> {
        let (layout, frame, (tiles, _)) = (batch.board.layout, batch.board.frame, self.counted[batch.parity]);
        let half = batch.parity as u64 * self.summaries.size() / 2;
        let bytes = parts(&layout, tiles) * size_of::<gpu_data::Summary>() as u64;
        let summaries: Vec<gpu_data::Summary> = batch.read_back(&self.summaries, (half, bytes), |_| {}).await?;
        let occupied = (0..).zip(summaries).filter(|(_, summary)| summary.population > 0);
        Ok(coalesce(occupied.map(|(part, summary): (i64, gpu_data::Summary)| {
            let [left, right, top, bottom] = [(0, 127), (7, 127), (14, 511), (23, 511)]
                .map(|(shift, mask)| i64::from(summary.bounds >> shift & mask));
            let x = Layout::column_start(part % layout.columns, batch.parity);
            Rect::between(left, top, right + 1, bottom + 1)
                .moved(frame.x + x, frame.y + part / layout.columns * tiles * TILE_ROWS)
        })))
    }
}
