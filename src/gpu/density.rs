//! The density pyramid, from which a board is drawn far out. `shaders/pyramid.wgsl` has its layout.

use std::time::Duration;

use super::{
    bindings::Binding,
    board::Board,
    layout::{STAGGER, TILE_ROWS, divide_up},
    pace::Work,
    queue::Turn,
    shader::{GROUP_SIZE, Program},
    slice::Slice,
};
use crate::{dense::EngineError, host::lock};

pub(super) const PROGRAM: Program = Program("density");

/// Cells along the side of a square of level 0.
pub(crate) const FINEST_SQUARE: i64 = STAGGER;
/// Counting one plane of a texel for level 0 takes about as long as this many gates. Each level takes half the last.
const GATES: f64 = 30.0;
/// A frame waits for all the slices, so they need be short only for the watchdog's sake.
const SLICE_TIME: Duration = Duration::from_millis(32);

impl Board {
    /// Makes the levels of the pyramid up to `level`, unless they were asked for before.
    pub async fn make_density(&self, level: usize) -> Result<(), EngineError> {
        let gpu = &self.gpu;
        let texture = |size: [u32; 2]| {
            gpu.texture("density", size, wgpu::TextureFormat::R32Float, wgpu::TextureUsages::STORAGE_BINDING)
        };
        let made = lock(&self.density).len();
        for number in made..=level {
            let side = FINEST_SQUARE << number;
            // There are fewer than half as many squares as texels, so this fits wherever the board does.
            let squares = divide_up(self.frame.width, side) * divide_up(self.frame.height, side);
            let size = gpu.limits().texture_for(squares as u64);
            let counts = Board::allocate(gpu, &self.layout, || texture(size)).await?.create_view(&Default::default());
            let mut levels = lock(&self.density);
            // Another thread may have made it meanwhile.
            if levels.len() == number {
                let unused = || texture([1, 1]).create_view(&Default::default());
                let finer = levels.last().map_or_else(unused, |(finer, _)| finer.clone());
                let number = gpu.uniform("level", &[number as u32; 4]);
                let bindings = [Binding::Uniform(&number), Binding::Sampled(&finer), Binding::Written(&counts)];
                let bound = gpu.bind_compute("density", &bindings);
                lock(&self.textures).push(counts.texture().clone());
                levels.push((counts, bound));
            }
        }
        Ok(())
    }

    /// Submits the work that brings the pyramid up to `level` for the published texture, and gives that level if it
    /// has been made. Only what has changed is counted again.
    pub fn density(&self, turn: &Turn, level: usize) -> Option<wgpu::TextureView> {
        let (gpu, levels) = (&self.gpu, lock(&self.density));
        let (counts, _) = levels.get(level)?;
        let (pace, blocks) = (lock(&gpu.learnt).0, self.layout.blocks());
        let texels = self.layout.tiles() * TILE_ROWS as u64 * self.layout.variant.planes as u64;
        let mut encoder = gpu.encoder("density");
        for (index, (_, bound)) in levels.iter().enumerate().take(level + 1) {
            let pipeline = self.pipeline(PROGRAM, if index == 0 { "count_cells" } else { "add_squares" }, Some(bound));
            let slices = pace.submissions(Work::exactly((texels >> index) as f64 * GATES), SLICE_TIME).ceil();
            for slice in Slice::first(slices as u32, blocks, GROUP_SIZE).all() {
                if slice.index > 0 {
                    turn.submit([std::mem::replace(&mut encoder, gpu.encoder("density")).finish()]);
                }
                let descriptor = wgpu::ComputePassDescriptor { label: Some("density"), timestamp_writes: None };
                let mut pass = encoder.begin_compute_pass(&descriptor);
                self.select(&mut pass, &pipeline, self.published());
                pass.set_bind_group(1, &gpu.bind_slice(slice).group, &[]);
                pass.set_bind_group(2, &bound.group, &[]);
                pass.dispatch_workgroups(slice.groups(blocks), 1, 1);
            }
        }
        turn.submit([encoder.finish()]);
        Some(counts.clone())
    }
}
