//! The passes that run the strip kernel.

use std::collections::HashMap;

use super::{
    batch::Batch,
    bindings::{Binding, Bound},
    board::Board,
    edges::SCREEN_CELLS,
    halo::Halo,
    kernel::Kernel,
    layout::TILE_ROWS,
    pace::{DISPATCH_GATES, Work},
    plan::Plan,
    slice::Slice,
    strips::Demand,
};
use crate::dense::EngineError;

pub(super) struct StripPass {
    pub plan: Plan,
    halo: Option<Halo>,
    bound: Bound,
    /// By depth and phase.
    pipelines: HashMap<(u32, usize), wgpu::ComputePipeline>,
    /// What the last pass had to do.
    pub last_demand: Option<Demand>,
}

impl StripPass {
    pub async fn new(board: &Board, kernel: &Kernel) -> Result<Self, EngineError> {
        let plan = Plan::new(board, kernel.group_size).await?;
        let mut bindings =
            vec![Binding::ReadOnly(&plan.strips), Binding::ReadOnly(&plan.dispatches), Binding::Sampled(&board.halo)];
        let entries = kernel.compiled.lookup().map(|lookup| {
            let (size, format) = (kernel.entry_texels(), wgpu::TextureFormat::R32Uint);
            let texture = board.gpu.texture("entries", size, format, wgpu::TextureUsages::COPY_DST);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size[0]), ..Default::default() };
            let bytes = bytemuck::cast_slice(&lookup.entries);
            board.gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
            texture.create_view(&Default::default())
        });
        bindings.extend(entries.as_ref().map(Binding::Sampled));
        let bound = board.gpu.bind_compute("step", &bindings);
        Ok(Self { plan, halo: Halo::new(board), bound, pipelines: HashMap::new(), last_demand: None })
    }

    fn pipeline(&mut self, board: &Board, kernel: &Kernel, depth: u32, generation: u64) -> wgpu::ComputePipeline {
        let (variant, phase) = (board.layout.variant, kernel.phase(generation));
        let compile = || {
            let label = format!("step {} {} {variant:?} {depth} {phase}", kernel.label, kernel.tuning.of_kernel());
            board.compile(label, "step", Some(&self.bound), || kernel.source(variant, depth, phase))
        };
        self.pipelines.entry((depth, phase)).or_insert_with(compile).clone()
    }

    /// Compiles the kernel for a pass. Some drivers do so only at the first dispatch, so it is dispatched too, on
    /// the list that is empty.
    pub async fn warm_up(
        &mut self,
        batch: &mut Batch,
        kernel: &Kernel,
        depth: u32,
        generation: u64,
    ) -> Result<(), EngineError> {
        let pipeline = self.pipeline(&batch.board, kernel, depth, generation);
        let slice = Slice { list: self.plan.next_list, ..Slice::WHOLE };
        batch
            .record(&pipeline, (batch.parity, slice, Work::NONE), |pass| {
                pass.set_bind_group(2, &self.bound.group, &[]);
                pass.dispatch_workgroups(1, 1, 1);
            })
            .await
    }

    /// Whether a pass has to be listed, or has to be direct. Otherwise timing decides.
    fn must_list(&self, batch: &Batch, kernel: &Kernel, work: Work, gates: f64) -> Option<bool> {
        let is_screen = batch.board.frame.area() <= SCREEN_CELLS;
        // A direct pass may step all of a board for the few tiles that are awake.
        let whole = batch.forecast.work(batch.board.layout.tiles(), gates);
        let is_sparse = whole.expected > 4.0 * work.expected + 64.0 * DISPATCH_GATES;
        let is_dense = work.expected > 0.8 * whole.expected;
        (kernel.tuning.listed.map(|listed| listed == 1))
            .or((is_dense || (is_screen && self.halo.is_some())).then_some(false))
            .or(is_sparse.then_some(true))
    }

    /// Records one pass of `depth` generations from `generation`, for a board with about `awake_tiles` awake.
    pub async fn record(
        &mut self,
        batch: &mut Batch,
        kernel: &Kernel,
        depth: u32,
        generation: u64,
        awake_tiles: u64,
    ) -> Result<(), EngineError> {
        let (layout, gates) = (batch.board.layout, kernel.gates(depth));
        let work = batch.forecast.work(awake_tiles, gates);
        let demand = Demand {
            columns: layout.columns as u64,
            rows_of_tiles: layout.rows_of_tiles() as u64,
            awake_tiles,
            slices: batch.slices_for(work),
            tiles: kernel.tuning.strip_rows.map(|rows| rows / TILE_ROWS as u32),
            listed: self.must_list(batch, kernel, work, gates),
        };
        let cut = batch.choose(demand).cut(demand);
        self.last_demand = Some(demand);

        let pipeline = &self.pipeline(&batch.board, kernel, depth, generation);
        let threads = match cut.listed {
            true => self.plan.capacity(),
            false => demand.columns * demand.rows_of_tiles.div_ceil(cut.tiles.into()),
        };
        let halo = self.halo.as_ref().map(|halo| (halo, halo.cut(batch)));
        let mut first = Slice {
            tiles: cut.tiles,
            forced: if kernel.tuning.held_awake { u32::MAX } else { 0 },
            halo_groups: halo.map_or(0, |(_, (.., groups))| groups),
            ..Slice::first(demand.slices, threads, kernel.group_size)
        };
        if cut.listed {
            first = self.plan.record(batch, first).await?;
        }
        if let Some((halo, slices)) = halo {
            halo.record(batch, slices, cut.listed.then_some(&self.plan)).await?;
        }
        for slice in first.all() {
            batch
                .record(pipeline, (batch.parity, slice, work), |pass| {
                    pass.set_bind_group(2, &self.bound.group, &[]);
                    match cut.listed {
                        true => pass.dispatch_workgroups_indirect(&self.plan.dispatches, Plan::step_offset(slice)),
                        false => pass.dispatch_workgroups(slice.groups_of(threads, kernel.group_size), 1, 1),
                    }
                })
                .await?;
            batch.count_generations(f64::from(depth) / f64::from(slice.count));
        }
        Ok(())
    }
}
