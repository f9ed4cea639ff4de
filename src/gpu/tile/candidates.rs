//! Lists the tile configurations that are worth timing on a board.
//!
//! wgpu does not report a device's compute units or registers. So a cost model picks the best configuration for each
//! of several plausible devices, and the selector times those few.

use super::{
    shape::{GateForm, SEGMENT_CELLS, TileConfig},
    source::TileSource,
};
use crate::gpu::{Tuning, kernel::Kernel, layout::Layout};

/// A kind of device that the model finds a configuration for.
#[derive(Clone, Copy)]
struct DeviceClass {
    unit_count: u64,
    /// The segments, over all planes, that an invocation can hold without spills or low occupancy.
    max_segments: u32,
}

/// In the order in which their best configurations are tried.
const DEVICE_CLASSES: [DeviceClass; 6] = [
    DeviceClass { unit_count: 128, max_segments: 32 },
    DeviceClass { unit_count: 128, max_segments: 16 },
    DeviceClass { unit_count: 144, max_segments: 32 },
    DeviceClass { unit_count: 80, max_segments: 32 },
    DeviceClass { unit_count: 40, max_segments: 32 },
    DeviceClass { unit_count: 12, max_segments: 8 },
];
/// The most gates in the loop over generations, if the tile can be made that small. It bounds the compile time.
const MAX_LOOP_GATES: usize = 640;
/// Each is a multiple of 6, so that oscillators of periods 2 and 3 sleep, and divides the cycle detector's interval.
const DEPTHS: [u32; 6] = [18, 24, 30, 36, 48, 60];
const SEGMENT_COUNTS: [u32; 3] = [2, 3, 4];
const ROWS_PER_LANE: [u32; 3] = [2, 4, 8];
const LANE_COUNTS: [u32; 2] = [64, 128];
/// A configuration that is within this factor of an earlier candidate is not worth another pipeline.
const MIN_GAIN: f64 = 1.05;

/// The model's unit of time is one gate on one segment, in each of 128 lanes of a compute unit.
const LANES_PER_UNIT: u64 = 128;
/// Starting a dispatch, and waiting for its loads, stores and atomics.
const PASS_LATENCY: f64 = 2500.0;
/// Waiting at the barriers of one generation.
const BARRIER_LATENCY: f64 = 20.0;
/// Exchanging one segment of both edge rows.
const EXCHANGE_COST: f64 = 6.0;
/// Loading, storing and comparing one segment.
const TRANSFER_COST: f64 = 20.0;

/// The modelled time of one generation on `unit_count` compute units, for a circuit of `gate_count` gates.
fn estimate_cost(config: TileConfig, layout: &Layout, gate_count: f64, unit_count: u64) -> f64 {
    let (shape, depth) = (config.shape, f64::from(config.depth));
    let lanes_per_unit = config.count_workgroups(layout).div_ceil(unit_count) * u64::from(shape.lane_count);
    let round_count = lanes_per_unit.div_ceil(LANES_PER_UNIT) as f64;
    let segment_count = f64::from(shape.count_lane_segments());
    let generation = segment_count * gate_count + f64::from(shape.segment_count) * EXCHANGE_COST;
    let transfer = segment_count * layout.variant.planes as f64 * TRANSFER_COST;
    BARRIER_LATENCY + round_count * (generation + transfer / depth) + PASS_LATENCY / depth
}

/// Every configuration that the device supports and `tuning` allows.
fn list_configs(source: &TileSource, tuning: Tuning) -> Vec<TileConfig> {
    let allow = |setting: Option<u32>, values: &[u32]| setting.map_or_else(|| values.to_vec(), |value| vec![value]);
    let mut configs: Vec<TileConfig> = Vec::new();
    for segment_count in allow(tuning.tile_width.map(|cells| cells / SEGMENT_CELLS), &SEGMENT_COUNTS) {
        for rows_per_lane in allow(tuning.tile_rows, &ROWS_PER_LANE) {
            for lane_count in allow(tuning.tile_group, &LANE_COUNTS) {
                let create = |depth: u32| TileConfig::new(segment_count, rows_per_lane, lane_count, depth);
                configs.extend(allow(tuning.tile_depth, &DEPTHS).into_iter().filter_map(create));
            }
        }
    }
    configs.retain(|config| source.supports_shape(config.shape));
    configs
}

/// The forms of gates that the tuning allows, starting with the one that the strip kernel uses.
fn list_gate_forms(kernel: &Kernel) -> Vec<GateForm> {
    let tuning = kernel.tuning;
    let first = GateForm { is_fused: kernel.fused, uses_multiply_add: tuning.tile_mad == Some(1) };
    let multiply_add = tuning.tile_mad.is_none().then_some(GateForm { uses_multiply_add: true, ..first });
    let other_gates = tuning.fused.is_none().then_some(GateForm { is_fused: !first.is_fused, ..first });
    [first].into_iter().chain(multiply_add).chain(other_gates).collect()
}

/// The candidates for `layout`, the most promising first. It is empty if no configuration is possible.
pub(crate) fn list_candidates(source: &TileSource, kernel: &Kernel, layout: &Layout) -> Vec<TileConfig> {
    let (configs, gate_count) = (list_configs(source, kernel.tuning), kernel.compiled.size());
    let plane_count = layout.variant.planes as u32;
    let mut candidates: Vec<TileConfig> = Vec::new();
    for DeviceClass { unit_count, max_segments } in DEVICE_CLASSES {
        let max_segments = (max_segments / plane_count).min((MAX_LOOP_GATES / gate_count.max(1)).max(8) as u32);
        // A configuration over the budget is chosen only if there is no other, as when `tuning` forces it.
        let estimate = |config: &TileConfig| {
            let excess_segments = config.shape.count_lane_segments().saturating_sub(max_segments);
            estimate_cost(*config, layout, gate_count as f64, unit_count) * f64::from(1 + excess_segments)
        };
        let best = configs.iter().min_by(|first, second| estimate(first).total_cmp(&estimate(second)));
        let is_distinct =
            |best: &&TileConfig| candidates.iter().all(|known| estimate(known) > MIN_GAIN * estimate(best));
        candidates.extend(best.filter(is_distinct));
    }
    let forms = list_gate_forms(kernel);
    candidates.into_iter().flat_map(|config| forms.iter().map(move |&gates| config.with_gates(gates))).collect()
}
