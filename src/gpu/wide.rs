//! The passes of Larger than Life, which are one generation each: `spread.wgsl` if need be, and then `wide.wgsl`.

use std::collections::HashMap;

use minijinja::Value;

use super::{
    Hardware, Tuning,
    batch::Batch,
    bindings::{Binding, Bound},
    board::Board,
    layout::{STAGGER, ShaderVariant, TEXEL_BYTES, TEXEL_CELLS, TILE_ROWS, divide_up},
    pace::Work,
    pieces::Pieces,
    shader::Program,
    slice::Slice,
};
use crate::{
    circuit::Formula,
    dense::EngineError,
    host::lock,
    model::{progress::Progress, rule::wide::WideRule, topology::Joins},
};

/// The pieces that an invocation reads in one dispatch. Mesa's software driver ends loops after 65535 turns in all.
const LEG_PIECES: usize = 1 << 15;
/// The rows of the spread that an invocation fills.
const SPREAD_ROWS: i64 = 32;
/// Reading a piece, and laying out a plane of a texel, take about as long as this many gates.
const PIECE_GATES: usize = 60;

mod gpu_data {
    /// Matches `Spread` in spread.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Spread {
        pub wraps: [u32; 2],
        pub columns: i32,
        pub shift: u32,
        pub strip_rows: i32,
        pub leg_turns: i32,
        pub parity: i32,
        pub padding: u32,
    }
}

/// A wide rule, compiled.
pub(crate) struct WideKernel {
    rule: &'static WideRule,
    pieces: Pieces,
    /// Whether it reads the board itself, and needs no spread.
    is_direct: bool,
    fused: bool,
    group_size: u32,
}

impl WideKernel {
    pub fn new(rule: &'static WideRule, is_joined: bool, tuning: Tuning, hardware: Hardware) -> Self {
        Self {
            rule,
            pieces: Pieces::new(rule),
            is_direct: !is_joined && rule.range <= STAGGER && rule.values == [0, 1],
            fused: tuning.fused_for(hardware),
            group_size: tuning.group_size_for(hardware),
        }
    }

    fn constants(&self, is_spreading: bool) -> Vec<(&'static str, Value)> {
        vec![
            ("IS_SPREADING", is_spreading.into()),
            ("RANGE", self.rule.range.into()),
            ("VALUE_BITS", self.pieces.value_bits.into()),
            ("STATES", self.rule.states.into()),
            ("FUSED", self.fused.into()),
        ]
    }

    pub fn spread_source(&self, variant: ShaderVariant) -> String {
        let values = &self.rule.values;
        let formula =
            Formula::new(self.pieces.value_bits as usize, |state| values.get(state).map(|value| value ^ values[0]));
        let body = formula.wgsl("array", |plane| format!("cells[{plane}]"));
        Program("spread").source(variant, &[self.constants(true), vec![("VALUES", body.into())]].concat())
    }

    /// For generations of `phase`, and walks that take several dispatches or one.
    pub fn source(&self, variant: ShaderVariant, phase: usize, has_legs: bool) -> String {
        let (&Pieces { bits, bias, empty, .. }, groups) = (&self.pieces, self.pieces.groups());
        let biased = |thresholds: &Vec<i64>| -> Vec<i64> {
            thresholds
                .iter()
                .map(|threshold| (threshold + bias).max(0))
                .filter(|&threshold| threshold < 1 << bits)
                .collect()
        };
        let own = vec![
            ("BITS", bits.into()),
            ("COUNTS", groups.len().into()),
            ("GROUPS", groups.into()),
            ("FIRST_COUNT", (empty + bias).into()),
            ("THRESHOLDS", self.rule.phases[phase].iter().map(biased).collect()),
            ("IS_DIRECT", self.is_direct.into()),
            ("HAS_LEGS", has_legs.into()),
            ("STEP_GROUP_SIZE", self.group_size.into()),
        ];
        Program("wide").source(variant, &[self.constants(false), own].concat())
    }
}

pub(super) struct WideStep {
    kernel: WideKernel,
    spreading: Option<(wgpu::ComputePipeline, Bound)>,
    bound: Bound,
    /// By phase.
    pipelines: HashMap<usize, wgpu::ComputePipeline>,
    /// Invocations for the spread, and for the strips.
    threads: [u64; 2],
    pub strip_rows: i64,
    legs: u32,
}

impl WideStep {
    pub async fn new(board: &Board, rule: &'static WideRule) -> Result<Self, EngineError> {
        let (gpu, layout, range) = (&board.gpu, &board.layout, rule.range);
        let (sides, first) = (board.universe.size(), board.universe.first_triangle());
        let wraps = [sides.width, sides.height].map(|side| side > 0 && board.universe.joins() != Joins::None);
        let (kernel, height) =
            (WideKernel::new(rule, wraps != [false; 2], gpu.tuning, gpu.hardware()), layout.size.height);
        // A taller strip wastes less on the rows above it, but the device needs enough of them.
        let wanted = if gpu.is_software() { 64 } else { 1 << 15 };
        let (fewest, most) = (divide_up(height, (32 * range).min(1024).max(2 * range)), divide_up(height, 2 * range));
        let rows = divide_up(height, (wanted / layout.columns).clamp(fewest, most));
        let rows = gpu.tuning.strip_rows.map_or(rows, i64::from);
        let strip_rows = divide_up(rows, TILE_ROWS) * TILE_ROWS;
        let leg_turns = (LEG_PIECES / (kernel.pieces.count() + 8)).max(1) as i64;
        let columns = layout.columns + divide_up(2 * range + STAGGER, TEXEL_CELLS) + 1;
        let threads =
            [columns * divide_up(height + 2 * range, SPREAD_ROWS), layout.columns * divide_up(height, strip_rows)];
        let legs = divide_up(2 * range + strip_rows, leg_turns) as u32;
        let texels = (columns * (height + 2 * range)) as u64 * u64::from(kernel.pieces.value_bits);
        let size = gpu.limits().texture_for(if kernel.is_direct { 1 } else { texels });
        // Room for two counts.
        let kept_bytes = if legs > 1 { threads[1] as u64 } else { 1 } * 2 * u64::from(kernel.pieces.bits) * TEXEL_BYTES;
        let bytes = u64::from(size[0]) * u64::from(size[1]) * TEXEL_BYTES;
        let limits = gpu.limits();
        if i64::from(size[1]) > limits.texture_side || bytes > limits.texture_bytes || kept_bytes > limits.buffer_bytes
        {
            let cause = "with its range round it, it does not fit in the adapter's textures".into();
            return Err(EngineError::TooLarge { size: layout.size, cause });
        }
        let (texture, kept) = Board::allocate(gpu, layout, || {
            let texture =
                gpu.texture("spread", size, wgpu::TextureFormat::Rgba32Uint, wgpu::TextureUsages::STORAGE_BINDING);
            (texture, gpu.buffer("counts", kept_bytes, wgpu::BufferUsages::STORAGE))
        })
        .await?;
        let spread = gpu_data::Spread {
            wraps: wraps.map(u32::from),
            columns: columns as i32,
            shift: size[0].ilog2(),
            strip_rows: strip_rows as i32,
            leg_turns: leg_turns as i32,
            parity: ((board.frame.x ^ board.frame.y ^ first.x ^ first.y) & 1) as i32,
            padding: 0,
        };
        let (uniform, view) = (gpu.uniform("spread", &spread), texture.create_view(&Default::default()));
        lock(&board.textures).push(texture);
        let list = [kernel.pieces.all(), vec![[0; 4]]].concat();
        let pieces = gpu.buffer_with("pieces", bytemuck::cast_slice(&list), wgpu::BufferUsages::STORAGE);
        let spreading = (!kernel.is_direct).then(|| {
            let written = gpu.bind_compute("spread", &[Binding::Uniform(&uniform), Binding::Written(&view)]);
            let label = format!("spread {rule:?} {:?} {}", layout.variant, kernel.fused);
            (board.compile(label, "lay_out", Some(&written), || kernel.spread_source(layout.variant)), written)
        });
        let bindings =
            [Binding::Uniform(&uniform), Binding::Sampled(&view), Binding::ReadOnly(&pieces), Binding::Storage(&kept)];
        let (bound, threads) = (gpu.bind_compute("wide", &bindings), threads.map(|threads| threads as u64));
        Ok(Self { kernel, spreading, bound, pipelines: HashMap::new(), threads, strip_rows, legs })
    }

    fn pipeline(&mut self, board: &Board, generation: u64) -> wgpu::ComputePipeline {
        let (&WideKernel { rule, is_direct, fused, group_size, .. }, variant) = (&self.kernel, board.layout.variant);
        let (phase, has_legs) = ((generation % rule.phases.len() as u64) as usize, self.legs > 1);
        let compile = || {
            let label = format!("wide {rule:?} {variant:?} {phase} {has_legs} {is_direct} {fused} {group_size}");
            board.compile(label, "step", Some(&self.bound), || self.kernel.source(variant, phase, has_legs))
        };
        self.pipelines.entry(phase).or_insert_with(compile).clone()
    }

    /// Compiles the kernels. Some drivers do so only at the first dispatch, so each is dispatched too, past its work.
    pub async fn warm_up(&mut self, batch: &mut Batch, generation: u64) -> Result<(), EngineError> {
        let stepping = (self.pipeline(&batch.board, generation), self.bound.clone());
        let index = self.threads[0].max(self.threads[1]) as u32 / 16 + 1;
        let past = Slice { index, count: index + 1, tiles: SPREAD_ROWS as u32, ..Slice::WHOLE };
        for (pipeline, bound) in self.spreading.iter().chain([&stepping]) {
            batch
                .record(pipeline, (batch.parity, past, Work::NONE), |pass| {
                    pass.set_bind_group(2, &bound.group, &[]);
                    pass.dispatch_workgroups(1, 1, 1);
                })
                .await?;
        }
        Ok(())
    }

    /// Records the generation after `generation`. Tells whether it did, or was cancelled first.
    pub async fn record(
        &mut self,
        batch: &mut Batch,
        generation: u64,
        progress: &Progress,
    ) -> Result<bool, EngineError> {
        let (board, &WideKernel { rule, group_size, .. }) = (batch.board.clone(), &self.kernel);
        // What a rule that strobes leaves as it is in one generation, it may change in the next.
        let is_forced = rule.phases.len() > 1 || board.gpu.tuning.held_awake || board.gpu.tuning.sleep == Some(0);
        let (forced, pipeline) = (if is_forced { u32::MAX } else { 0 }, self.pipeline(&board, generation));
        // What is awake can spread far in one generation, so at worst the work is all of it.
        let work = |texels: u64, reads: usize| {
            let whole = texels as f64 * (PIECE_GATES * reads) as f64;
            let share = batch.forecast.awake_tiles() as f64 / board.layout.tiles() as f64;
            Work::dispatched(if is_forced { whole } else { whole * share }, whole)
        };
        let laying = work(self.threads[0] * SPREAD_ROWS as u64, 2 * board.layout.variant.planes);
        let turns = (2 * rule.range + self.strip_rows) as u64 / u64::from(self.legs) + 1;
        let walking = work(self.threads[1] * turns, self.kernel.pieces.count() + 2 * board.layout.variant.planes);
        batch.begin_pass(progress);
        let settings = Slice { tiles: SPREAD_ROWS as u32, forced, ..Slice::WHOLE };
        if let Some((pipeline, bound)) = &self.spreading {
            batch.record_all(pipeline, &bound.group, (batch.parity, settings, laying), self.threads[0]).await?;
        }
        for leg in 0..self.legs {
            batch.submit_if_full().await?;
            for slice in
                (Slice { list: leg, forced, ..Slice::first(batch.slices_for(walking), self.threads[1], group_size) })
                    .all()
            {
                batch
                    .record(&pipeline, (batch.parity, slice, walking), |pass| {
                        pass.set_bind_group(2, &self.bound.group, &[]);
                        pass.dispatch_workgroups(slice.groups_of(self.threads[1], group_size), 1, 1);
                    })
                    .await?;
            }
        }
        batch.end_pass().await
    }
}
