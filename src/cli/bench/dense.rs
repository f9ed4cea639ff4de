//! Times a board that is all awake, and tells what holds it back.

use std::time::{Duration, Instant};

use anyhow::Result;
use pollster::block_on;
use serde_json::Value;

use super::{Work, soup};
use crate::{
    blocking::Simulation,
    dense::TileSummary,
    engine::Backend,
    gpu::{
        Gpu, KernelKind, Tuning,
        layout::{TEXEL_BYTES, TEXEL_CELLS},
    },
    model::geometry::Size,
};

/// A GPU takes this long to reach its full clock, and the engine to find its strips.
const WARM_UP: Duration = Duration::from_millis(400);
/// The warm-up continues for at most this long while the engine compiles and times its other kernels.
const EXPLORATION_TIMEOUT: Duration = Duration::from_secs(20);
/// Each figure is the better of two runs that last at least this long, whatever the speed of the device.
const LAP: Duration = Duration::from_millis(500);

/// What the passes of a run were like.
#[derive(Clone, Copy)]
pub(super) struct Passes {
    count: u64,
    dispatches: u64,
    strip_rows: u64,
    tile: Option<TileSummary>,
    /// Written, and read with the cells round each strip or tile. Two invocations load each texel, which counts as once.
    bytes: f64,
}

/// The `--tuning` settings that select `tile`.
fn format_tile_settings(tile: TileSummary) -> String {
    let TileSummary { size, rows_per_lane, depth, is_fused, uses_multiply_add, .. } = tile;
    let lane_count = size.height / i64::from(rows_per_lane);
    let (width, [fused, mad]) = (size.width, [is_fused, uses_multiply_add].map(u8::from));
    let shape = format!("tile_width={width},tile_rows={rows_per_lane},tile_group={lane_count}");
    format!("{shape},tile_depth={depth},tile_mad={mad},fused={fused}")
}

impl Passes {
    pub fn fields(self, seconds: f64) -> [(String, Value); 6] {
        let kernel = if self.tile.is_some() { KernelKind::Tile } else { KernelKind::Strip };
        [
            ("kernel".into(), kernel.get_name().into()),
            ("tuning".into(), self.tile.map(format_tile_settings).into()),
            ("passes".into(), self.count.into()),
            ("dispatches_per_pass".into(), (self.dispatches as f64 / self.count as f64).into()),
            ("strip_rows".into(), self.strip_rows.into()),
            ("bytes_per_second".into(), (self.bytes / seconds).into()),
        ]
    }

    pub fn describe(self, seconds: f64) -> String {
        let count = self.count as f64;
        let shape = self.tile.map_or_else(|| format!("strips of {}", self.strip_rows), format_tile_settings);
        let (micros, dispatches, traffic) =
            (seconds * 1e6 / count, self.dispatches as f64 / count, self.bytes / seconds / 1e9);
        format!("a pass: {micros:.1} µs, {dispatches:.1} dispatches, {shape}; {traffic:.1} GB/s")
    }
}

/// Runs full passes for at least `time`, with no break and no skipping of cycles.
fn lap(simulation: &mut Simulation, time: Duration) -> Result<(Work, Duration)> {
    let (before, start, began) = (simulation.0.engine().effort(), simulation.generation(), Instant::now());
    let depth = simulation.0.engine().stride();
    while began.elapsed() < time {
        simulation.progress().check()?;
        block_on(simulation.0.compute(depth << 20))?;
    }
    simulation.step(0)?;
    let (took, after) = (began.elapsed(), simulation.0.engine().effort());
    let stepped = after.stepped_cells - before.stepped_cells;
    let texels = (stepped / TEXEL_CELLS as u64 * simulation.rule().planes() as u64) as f64;
    let (count, generations) = (after.passes - before.passes, simulation.generation() - start);
    let strip_redundancy = 1.0 + (2 * depth.max(2)) as f64 / after.strip_rows as f64;
    let passes = Passes {
        count,
        dispatches: after.dispatches - before.dispatches,
        strip_rows: after.tile.map_or(after.strip_rows, |tile| tile.rows_per_lane.into()),
        tile: after.tile,
        bytes: texels * TEXEL_BYTES as f64 * (1.0 + after.tile.map_or(strip_redundancy, |tile| tile.redundancy)),
    };
    // A bounded board's last texels reach past it, and only its own cells count.
    let board = simulation.universe().board();
    let updates = board.map_or(stepped / count * generations, |board| board.area() * generations);
    Ok((Work::Dense(updates, Some(passes)), took))
}

/// The rate of stepping a soup whose tiles are held awake. The kernel does just what it does in a young soup,
/// which on a fast GPU is over in a millisecond.
pub(super) fn rate(gpu: &Gpu, rule: &str, size: Size) -> Result<(Work, Duration)> {
    let mut simulation = soup(Backend::Gpu(gpu.tuned(Tuning { held_awake: true, ..gpu.tuning })), rule, size)?;
    simulation.warm_up(simulation.0.engine().stride() << 20)?;
    lap(&mut simulation, WARM_UP)?;
    let deadline = Instant::now() + EXPLORATION_TIMEOUT;
    while simulation.0.engine().effort().is_exploring && Instant::now() < deadline {
        lap(&mut simulation, WARM_UP / 4)?;
    }
    let laps = [lap(&mut simulation, LAP)?, lap(&mut simulation, LAP)?];
    let rate = |(work, took): &(Work, Duration)| work.amount() as f64 / took.as_secs_f64();
    Ok(if rate(&laps[0]) > rate(&laps[1]) { laps[0] } else { laps[1] })
}

/// The rate at which the device copies a buffer that is too large for its caches, counting reads and writes.
pub(super) fn copying(gpu: &Gpu) -> Result<(Work, Duration)> {
    let bytes = gpu.device.limits().max_buffer_size.min(1 << 28);
    let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let [from, to] = ["from", "to"].map(|label| gpu.buffer(label, bytes, usage));
    let mut copies = 1;
    loop {
        let began = Instant::now();
        for _ in 0..copies {
            let mut encoder = gpu.encoder("copy");
            encoder.copy_buffer_to_buffer(&from, 0, &to, 0, bytes);
            gpu.take_turn().submit([encoder.finish()]);
        }
        block_on(gpu.finish())?;
        // The first copy also has the buffers cleared.
        if copies > 1 && began.elapsed() > LAP / 2 {
            return Ok((Work::Traffic(2 * bytes * copies), began.elapsed()));
        }
        copies *= 2;
    }
}
