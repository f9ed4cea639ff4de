//! Moves rectangles of cells between a board and buffers, for the host or for another board.

use super::{
    batch::Batch,
    bindings::{Binding, Bound},
    layout::{BLOCK_ROWS, Layout, MAX_DEPTH, TILE_ROWS},
    pace::Work,
    release,
    shader::Program,
    slice::Slice,
};
use crate::{
    dense::{Blend, EngineError},
    model::{geometry::Rect, grid::Grid},
};

pub(super) const PROGRAM: Program = Program("transfer");

/// An invocation takes about as long as this many gates, for each plane.
const GATES: f64 = 100.0;

mod gpu_data {
    /// Matches `Region` in transfer.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Region {
        pub corner: [i32; 2],
        pub size: [i32; 2],
        pub span: [i32; 2],
        pub first_column: i32,
        pub columns: u32,
        pub first_block: [i32; 2],
        pub blocks: [u32; 2],
        pub stride: u32,
        pub blend: u32,
    }
}

/// `rect` is in the board's own coordinates, and `part` is as much of it as the board has.
fn bind(batch: &Batch, rect: Rect, part: Rect, words: &wgpu::Buffer, blend: Blend) -> (gpu_data::Region, Bound) {
    let (gpu, layout) = (&batch.board.gpu, &batch.board.layout);
    let [first, last] = [part.x, part.right() - 1].map(|x| Layout::column_of(x, batch.parity));
    // One block more on every side covers the cells within reach, in either texture.
    let rows = [rect.y, rect.bottom() - 1].map(|y| y / BLOCK_ROWS);
    let blocks = Rect::between(first, rows[0], last + 1, rows[1] + 1).grown(1);
    let blocks = blocks.intersection(Rect::new(0, 0, layout.columns, layout.rows_of_blocks())).unwrap_or_default();
    let region = gpu_data::Region {
        corner: [rect.x as i32, rect.y as i32],
        size: [rect.width as i32, rect.height as i32],
        span: [part.x as i32, part.right() as i32],
        first_column: first as i32,
        columns: (last - first + 1) as u32,
        first_block: [blocks.x as i32, blocks.y as i32],
        blocks: [blocks.width as u32, blocks.height as u32],
        stride: Grid::stride(rect) as u32,
        blend: blend as u32,
    };
    (
        region,
        gpu.bind_compute("transfer", &[Binding::Uniform(&gpu.uniform("region", &region)), Binding::Storage(words)]),
    )
}

fn on_board(batch: &Batch, rect: Rect) -> Rect {
    let frame = batch.board.frame;
    assert!(frame.encloses(rect), "{rect:?} is not inside {frame:?}");
    rect.moved(-frame.x, -frame.y)
}

/// A transfer is small enough for one dispatch on any device.
async fn dispatch(
    batch: &mut Batch,
    entry: &str,
    bound: &Bound,
    source: usize,
    threads: u64,
) -> Result<(), EngineError> {
    let pipeline = batch.board.pipeline(PROGRAM, entry, Some(bound));
    let work = Work::exactly((threads * batch.board.layout.variant.planes as u64) as f64 * GATES);
    batch
        .record(&pipeline, (source, Slice::WHOLE, work), |pass| {
            pass.set_bind_group(2, &bound.group, &[]);
            pass.dispatch_workgroups(Slice::WHOLE.groups(threads), 1, 1);
        })
        .await
}

/// Records the reading of `rect` into a new buffer.
pub(super) async fn export(batch: &mut Batch, rect: Rect) -> Result<wgpu::Buffer, EngineError> {
    let bytes = Grid::word_count(rect, batch.board.layout.variant.planes) as u64 * 8;
    let words = batch.board.gpu.buffer("cells", bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
    let rect = on_board(batch, rect);
    let (region, bound) = bind(batch, rect, rect, &words, Blend::Replace);
    dispatch(batch, "read", &bound, batch.parity, u64::from(region.stride) * rect.height as u64).await?;
    Ok(words)
}

/// Changes the cells of `rect` by those in `words`, and their copies on a wrapped board too. That uses `words` up.
pub(super) async fn import(
    batch: &mut Batch,
    rect: Rect,
    words: &wgpu::Buffer,
    blend: Blend,
) -> Result<(), EngineError> {
    let (rect, width, parity) = (on_board(batch, rect), batch.board.frame.width, batch.parity);
    let span = batch.board.joining.span(width, parity);
    for copy in [0, -width, width].map(|dx| rect.moved(dx, 0)) {
        let Some(part) = copy.intersection(Rect { x: span.start, width: span.end - span.start, ..copy }) else {
            continue;
        };
        let (region, bound) = bind(batch, copy, part, words, blend);
        let texels = u64::from(region.columns) * rect.height as u64;
        dispatch(batch, "merge", &bound, parity, texels).await?;
        dispatch(batch, "commit", &bound, 1 - parity, texels).await?;
        dispatch(batch, "wake", &bound, parity, u64::from(region.blocks[0] * region.blocks[1])).await?;
        batch
            .forecast
            .stir(u64::from(region.blocks[0]) * ((rect.height + 2 * i64::from(MAX_DEPTH)) / TILE_ROWS + 1) as u64);
    }
    // Submitting each one bounds the staging memory, which loses the device if it runs out.
    batch.submit().await.map(|()| release(words))
}
