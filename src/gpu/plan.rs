//! The dispatch that lists the strips for a pass.

use super::{
    batch::Batch,
    bindings::{Binding, Bound},
    board::Board,
    layout::{BLOCK_TILES, SHORT_TILES, divide_up},
    pace::Work,
    shader::Program,
    slice::Slice,
};
use crate::dense::EngineError;

pub(super) const PROGRAM: Program = Program("plan");

const STRIP_BYTES: u64 = 8;
/// Looking at a block takes about as long as this many gates.
const GATES: f64 = 100.0;

mod gpu_data {
    /// Matches `List` in plan.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct List {
        pub groups: [u32; 3],
        pub strips: [u32; 3],
    }

    /// Matches `Dispatches` in plan.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Dispatches {
        pub lists: [List; 2],
        pub halo_groups: [u32; 3],
        pub step_group_size: u32,
    }
}

pub(super) struct Plan {
    pub strips: wgpu::Buffer,
    /// The size of each list, and indirect workgroup counts.
    pub dispatches: wgpu::Buffer,
    /// The list that the next listed pass uses, as a slice numbers it. It is empty.
    pub next_list: u32,
    bound: Bound,
    /// It is compiled when a pass is first listed.
    pipeline: Option<wgpu::ComputePipeline>,
}

impl Plan {
    pub const HALO_OFFSET: u64 = std::mem::offset_of!(gpu_data::Dispatches, halo_groups) as u64;

    pub async fn new(board: &Board, step_group_size: u32) -> Result<Self, EngineError> {
        let (gpu, layout, storage) = (&board.gpu, &board.layout, wgpu::BufferUsages::STORAGE);
        let per_block = divide_up(layout.rows_of_tiles().min(BLOCK_TILES), SHORT_TILES) as u64;
        let bytes = layout.blocks() * per_block * STRIP_BYTES;
        let strips = Board::allocate(gpu, layout, || gpu.buffer("strips", bytes, storage)).await?;
        let lists = [gpu_data::List { groups: [0, 1, 1], strips: [0; 3] }; 2];
        let empty = gpu_data::Dispatches { lists, halo_groups: [0, 1, 1], step_group_size };
        let dispatches =
            gpu.buffer_with("dispatches", bytemuck::bytes_of(&empty), storage | wgpu::BufferUsages::INDIRECT);
        let bound = gpu.bind_compute("plan", &[Binding::Storage(&strips), Binding::Storage(&dispatches)]);
        Ok(Self { strips, dispatches, next_list: 1, bound, pipeline: None })
    }

    /// The most strips that a list can have.
    pub fn capacity(&self) -> u64 {
        self.strips.size() / STRIP_BYTES
    }

    /// Where in `dispatches` the workgroup counts for a slice of the step are.
    pub fn step_offset(slice: Slice) -> u64 {
        u64::from(slice.list - 1) * size_of::<gpu_data::List>() as u64
    }

    /// Lists the strips for the step whose first slice is `step`, and gives that slice with the list named in it.
    pub async fn record(&mut self, batch: &mut Batch, step: Slice) -> Result<Slice, EngineError> {
        let step = Slice { list: self.next_list, ..step };
        self.next_list = 3 - self.next_list;
        let (board, bound) = (&batch.board, &self.bound);
        let pipeline = self.pipeline.get_or_insert_with(|| board.pipeline(PROGRAM, "list_awake", Some(bound)));
        let threads = (board.layout.columns * divide_up(board.layout.rows_of_blocks(), 32)) as u64;
        // The step's work includes this, so that direct and listed passes can be compared.
        batch
            .record(pipeline, (batch.parity, step, Work::NONE), |pass| {
                pass.set_bind_group(2, &bound.group, &[]);
                pass.dispatch_workgroups(Slice::WHOLE.groups(threads), 1, 1);
            })
            .await?;
        Ok(step)
    }

    /// Wakes every tile that may hold anything, and `reach` tiles above and below, for a pass that differs from the last.
    pub async fn wake_seen(&self, batch: &mut Batch, reach: u32) -> Result<(), EngineError> {
        let (pipeline, blocks) =
            (batch.board.pipeline(PROGRAM, "wake_seen", Some(&self.bound)), batch.board.layout.blocks());
        let work = Work::exactly(blocks as f64 * GATES);
        batch.forecast.stir(0);
        batch
            .record_all(
                &pipeline,
                &self.bound.group,
                (batch.parity, Slice { tiles: reach, ..Slice::WHOLE }, work),
                blocks,
            )
            .await
    }
}
