//! The tile kernel, which runs 16 to 64 generations in a dispatch. `shaders/tile.wgsl` explains how.

mod candidates;
mod shape;
mod source;

use std::collections::HashMap;

use web_time::Instant;

#[cfg(test)]
pub(crate) use self::shape::GateForm;
pub(crate) use self::{
    candidates::list_candidates,
    shape::{TileConfig, TileShape},
    source::TileSource,
};
use super::{batch::Batch, board::Board, kernel::Kernel, layout::TILE_ROWS, pace::Work, slice::Slice};
use crate::dense::EngineError;

/// A workgroup that finds its tile asleep takes about as long as this many gates.
const IDLE_WORKGROUP_GATES: f64 = 16_384.0;

/// A smaller slice would leave most of any device idle, and so be no shorter.
const MIN_SLICE_WORKGROUPS: u64 = 8;

/// Records the dispatches of tile passes on one board, for the shapes that it has compiled.
pub(super) struct TilePass {
    source: TileSource,
    pipelines: HashMap<TileShape, wgpu::ComputePipeline>,
    /// The time that the latest compilation took, until it is taken.
    pub compile_seconds: Option<f64>,
}

impl TilePass {
    pub fn new(source: TileSource) -> Self {
        Self { source, pipelines: HashMap::new(), compile_seconds: None }
    }

    /// Compiles the pipeline for `shape`, unless it has been. Returns `false` if the device rejects it.
    pub async fn compile(&mut self, board: &Board, kernel: &Kernel, shape: TileShape) -> bool {
        if self.pipelines.contains_key(&shape) {
            return true;
        }
        let (source, variant) = (self.source, board.layout.variant);
        let label = format!("tile {} {variant:?} {source:?} {shape:?}", kernel.label);
        // It stays empty if the device already has the pipeline.
        let mut start_time: Option<Instant> = None;
        let generate_wgsl = || {
            start_time = Some(Instant::now());
            source.generate_wgsl(kernel, variant, shape)
        };
        let create = || board.compile(label.clone(), "step_tile", None, generate_wgsl);
        let Some(pipeline) = board.gpu.try_create_pipeline(&label, create).await else { return false };
        self.compile_seconds = start_time.map(|start| start.elapsed().as_secs_f64());
        self.pipelines.insert(shape, pipeline);
        true
    }

    /// Some drivers finish compiling at the first dispatch, so this dispatches one workgroup that lies below the board.
    pub async fn warm_up(&self, batch: &mut Batch, config: TileConfig) -> Result<(), EngineError> {
        let pipeline = &self.pipelines[&config.shape];
        let index = config.count_workgroups(&batch.board.layout) as u32;
        let tiles = config.count_stored_rows() / TILE_ROWS as u32;
        let slice = Slice { index, count: index + 1, tiles, ..Slice::WHOLE };
        batch.record(pipeline, (batch.parity, slice, Work::NONE), |pass| pass.dispatch_workgroups(1, 1, 1)).await
    }

    /// Records `config.depth` generations from `generation`, for a board with about `awake_tiles` activity tiles awake.
    pub async fn record(
        &self,
        batch: &mut Batch,
        kernel: &Kernel,
        config: TileConfig,
        generation: u64,
        awake_tiles: u64,
    ) -> Result<(), EngineError> {
        let pipeline = &self.pipelines[&config.shape];
        let workgroup_count = config.count_workgroups(&batch.board.layout);
        let idle_gates = workgroup_count as f64 * IDLE_WORKGROUP_GATES;
        let mut work = batch.forecast.work(awake_tiles, kernel.gates(config.depth) * config.compute_redundancy());
        work += Work { expected: idle_gates, worst: idle_gates };
        let max_slice_count = 1 << (workgroup_count / MIN_SLICE_WORKGROUPS).max(1).ilog2();
        let first = Slice {
            tiles: config.count_stored_rows() / TILE_ROWS as u32,
            forced: if kernel.tuning.held_awake { u32::MAX } else { 0 },
            depth: config.depth,
            phase: kernel.phase(generation) as u32,
            ..Slice::first(batch.slices_for(work).min(max_slice_count), workgroup_count, 1)
        };
        for slice in first.all() {
            let dispatch =
                |pass: &mut wgpu::ComputePass| pass.dispatch_workgroups(slice.groups_of(workgroup_count, 1), 1, 1);
            batch.record(pipeline, (batch.parity, slice, work), dispatch).await?;
            batch.count_generations(f64::from(config.depth) / f64::from(slice.count));
        }
        Ok(())
    }
}
