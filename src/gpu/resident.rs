//! Many passes over a tiny board in one dispatch.

use super::{
    batch::Batch,
    board::Board,
    kernel::Kernel,
    layout::{ShaderVariant, TEXEL_BYTES},
    shader::Program,
    slice::Slice,
};
use crate::dense::EngineError;

const PROGRAM: Program = Program("resident");

/// Odd, so that the result belongs in the other texture. Mesa's software driver ends loops after 65535 turns
/// in all, and this keeps well below that.
pub(super) const PASSES: u32 = 63;
/// Compiling the kernel takes about as long as this many ordinary passes, so it waits for them.
pub(super) const WORTH_COMPILING: u64 = 1000;
/// Workgroup memory that is left for the least that walk.wgsl can declare.
const RESERVED_BYTES: u64 = 128;

/// The texels that a workgroup can hold for each copy of a board, and for its halo if it has one.
fn capacity(board: &Board) -> u64 {
    let bytes = u64::from(board.gpu.device.limits().max_compute_workgroup_storage_size).min(1 << 15);
    (bytes - RESERVED_BYTES) / TEXEL_BYTES / (2 + u64::from(board.joining.has_halo()))
}

/// Every pass of a dispatch starts with the same circuit, which rules out odd depths for B0 rules.
/// FXC never finishes compiling this kernel.
pub(super) fn suits(board: &Board, kernel: &Kernel) -> bool {
    let halo_texels = board.joining.halo_texels(&board.layout) * board.layout.variant.planes as u64;
    !board.gpu.may_use_fxc()
        && halo_texels.max(board.layout.texture_bytes() / TEXEL_BYTES) <= capacity(board)
        && !board.layout.variant.folded
        && (kernel.depth as usize).is_multiple_of(kernel.compiled.phases())
        && kernel.compiled.lookup().is_none()
}

pub(crate) fn source(kernel: &Kernel, variant: ShaderVariant, phase: usize, texels: u64) -> String {
    let mut constants = kernel.constants(kernel.depth, phase, false);
    constants.extend([("PASSES", PASSES.into()), ("RESIDENT_TEXELS", texels.into())]);
    PROGRAM.source(variant, &constants)
}

/// Records [`PASSES`] full passes from `generation`.
pub(super) async fn record(batch: &mut Batch, kernel: &Kernel, generation: u64) -> Result<(), EngineError> {
    let board = &batch.board;
    let (variant, phase, tiles) = (board.layout.variant, kernel.phase(generation), board.layout.tiles());
    let label = format!("resident {} {} {variant:?} {} {phase}", kernel.label, kernel.tuning.of_kernel(), kernel.depth);
    let pipeline = board.compile(label, "run_resident", None, || source(kernel, variant, phase, capacity(board)));
    // Its strips are so short that most of the work is the rows round them.
    let work = batch.forecast.work(tiles, 8.0 * f64::from(PASSES) * kernel.gates(kernel.depth));
    batch.forecast.stir(tiles);
    batch.begin_pass(&Default::default());
    batch.record(&pipeline, (batch.parity, Slice::WHOLE, work), |pass| pass.dispatch_workgroups(1, 1, 1)).await?;
    batch.count_generations((PASSES * kernel.depth).into());
    batch.end_pass().await.map(drop)
}
