//! Generates large soups on the device, which saves computing and uploading them on the host.

use super::{batch::Batch, bindings::Binding, board::Board, pace::Work, shader::Program, slice::Slice, transfer};
use crate::{
    dense::{Blend, EngineError},
    model::{geometry::Rect, grid::Grid, rule::Family, soup::Soup},
};

pub(super) const PROGRAM: Program = Program("soup");

/// The host generates a smaller soup in less time than compiling the shader takes.
const MIN_CELLS: u64 = 1 << 28;
/// A row is generated sequentially, so a wider one would make a dispatch too long.
const MAX_WIDTH: i64 = 1 << 20;
/// Generating one word takes about as long as this many gates.
const WORD_GATES: f64 = 40.0;

mod gpu_data {
    /// Matches `Parameters` in soup.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Parameters {
        pub threshold: u64,
        pub plane_stride: u32,
        pub row_stride: u32,
    }
}

/// Whether [`write_band`] gives the right cells for `soup`, and is faster than the host.
pub(super) fn should_generate(board: &Board, soup: Soup) -> bool {
    !board.gpu.is_software()
        && !board.is_swapped
        && !matches!(board.rule.family(), Family::File(_))
        && soup.density < 1.0
        && soup.rect.area() >= MIN_CELLS
        && soup.rect.width <= MAX_WIDTH
}

/// Replaces the cells of `band`, which is whole rows of `soup`.
pub(super) async fn write_band(batch: &mut Batch, soup: Soup, band: Rect) -> Result<(), EngineError> {
    let (gpu, plane_count) = (&batch.board.gpu, batch.board.layout.variant.planes);
    let (word_count, plane_stride) = (Grid::word_count(band, plane_count), Grid::stride(band) as u32);
    let parameters = gpu_data::Parameters {
        threshold: soup.get_threshold(),
        plane_stride,
        row_stride: plane_stride * plane_count as u32,
    };
    let states: Vec<[u64; 4]> = soup.list_row_states(band).collect();
    let uniform = gpu.uniform("soup", &parameters);
    let generators = gpu.buffer_with("generators", bytemuck::cast_slice(&states), wgpu::BufferUsages::STORAGE);
    let words = gpu.buffer("cells", 8 * word_count as u64, wgpu::BufferUsages::STORAGE);
    let bindings = [Binding::Uniform(&uniform), Binding::ReadOnly(&generators), Binding::Storage(&words)];
    let bound = gpu.bind_compute("soup", &bindings);
    let pipeline = batch.board.pipeline(PROGRAM, "generate_rows", Some(&bound));
    let work = Work::exactly(word_count as f64 * WORD_GATES);
    batch
        .record(&pipeline, (batch.parity, Slice::WHOLE, work), |pass| {
            pass.set_bind_group(2, &bound.group, &[]);
            pass.dispatch_workgroups(Slice::WHOLE.groups(band.height as u64), 1, 1);
        })
        .await?;
    transfer::import(batch, band, &words, Blend::Replace).await
}
