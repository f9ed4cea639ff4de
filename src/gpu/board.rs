//! The two textures that hold a board, and the record of which parts of it are awake.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{
    Gpu,
    bindings::{Binding, Bound},
    edges::Joining,
    layout::Layout,
    release,
    shader::Program,
    slice::Slice,
};
use crate::{
    dense::{BoardSpec, EngineError},
    model::{
        geometry::Rect,
        rule::{Family, Rule},
        topology::{Join, Joins, Universe},
    },
};

/// Memory that must be left once a large board is made.
const HEADROOM_BYTES: u64 = 128 << 20;

pub(super) mod gpu_data {
    /// Matches `Board` in board.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Board {
        pub size: [i32; 2],
        pub parity: u32,
        pub columns: i32,
        pub band_rows: i32,
        pub shelf_shift: u32,
        pub block_count: u32,
        pub rim: u32,
        pub reversed: [u32; 2],
        pub shift: [i32; 2],
        pub sphere: u32,
        pub reach: i32,
        pub halo_texels: i32,
        pub halo_shift: u32,
        pub multipliers: [i32; 4],
    }

    /// Matches `Activity` in activity.wgsl, up to its blocks.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Activity {
        pub awake_tiles: [u32; 32],
        pub seen_tiles: [u32; 32],
        pub changed_tiles: [u32; 32],
        pub passes: [u32; 2],
        pub rim_pass: [u32; 2],
    }

    pub const BLOCK_BYTES: u64 = 36;
}

pub(crate) struct Board {
    pub gpu: Gpu,
    pub layout: Layout,
    /// The part of the universe that the textures hold.
    pub frame: Rect,
    pub rule: Rule,
    pub universe: Universe,
    /// The rule as it was asked for.
    pub own_rule: Rule,
    /// Whether the frame, the rule and the universe have rows and columns swapped. A narrow board would leave most of each texel empty.
    pub is_swapped: bool,
    pub(super) joining: Joining,
    /// One texel, unless the joining needs it.
    pub(super) halo: wgpu::TextureView,
    pub(super) activity: wgpu::Buffer,
    /// For each texture as the source: what compute shaders bind, and what drawing binds.
    computing: [Bound; 2],
    pub drawing: [Bound; 2],
    /// The levels of the density pyramid that have been asked for.
    pub(super) density: Mutex<Vec<(wgpu::TextureView, Bound)>>,
    /// The texture that is current after all submitted work.
    published: AtomicUsize,
    /// All whose size follows the board's.
    pub(super) textures: Mutex<Vec<wgpu::Texture>>,
}

/// As with [`release`]. Elsewhere a program may have recorded a frame of the board, and not yet submitted it.
#[cfg(target_family = "wasm")]
impl Drop for Board {
    fn drop(&mut self) {
        crate::host::lock(&self.textures).iter().for_each(wgpu::Texture::destroy);
    }
}

impl Board {
    pub async fn new(gpu: &Gpu, asked: BoardSpec) -> Result<Self, EngineError> {
        let too_large = |cause: String| EngineError::TooLarge { size: asked.frame.size(), cause };
        let is_swapped = asked.rule.family() == Family::Plain
            && asked.universe.board().is_some_and(|board| Layout::is_better_swapped(board.size()));
        let spec @ BoardSpec { rule, universe, frame } = if is_swapped { asked.transposed() } else { asked };
        let transposed = gpu.tuning.transposed_for(gpu.hardware());
        let layout = Layout::new(frame.size(), rule.planes(), gpu.limits(), transposed).map_err(too_large)?;
        let joining = Joining::of(spec);
        let halo_size = gpu.limits().texture_for(joining.halo_texels(&layout) * rule.planes() as u64);
        if i64::from(halo_size[1]) > gpu.limits().texture_side {
            return Err(too_large("its halo does not fit in the adapter's textures".into()));
        }
        let (textures, halo, activity) = Self::allocate(gpu, &layout, || {
            let (format, usage) = (wgpu::TextureFormat::Rgba32Uint, wgpu::TextureUsages::STORAGE_BINDING);
            let bytes = size_of::<gpu_data::Activity>() as u64 + layout.blocks() * gpu_data::BLOCK_BYTES;
            (
                ["board 0", "board 1"].map(|label| gpu.texture(label, layout.texture, format, usage)),
                gpu.texture("halo", halo_size, format, usage),
                gpu.buffer("activity", bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC),
            )
        })
        .await?;
        let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
        let joins = match universe.joins() {
            Joins::Opposite { top_and_bottom, left_and_right } => [top_and_bottom, left_and_right],
            _ => [Join::default(); 2],
        };
        let uniforms = [0, 1].map(|parity| {
            let board = gpu_data::Board {
                size: [frame.width as i32, frame.height as i32],
                parity,
                columns: layout.columns as i32,
                band_rows: layout.band_rows as i32,
                shelf_shift: layout.shelf_shift,
                block_count: layout.blocks() as u32,
                rim: joining.rim(),
                reach: joining.reach() as i32,
                sphere: (universe.joins() == Joins::Adjacent).into(),
                reversed: joins.map(|join| join.reversed.into()),
                shift: joins.map(|join| join.shift as i32),
                halo_texels: joining.halo_texels(&layout) as i32,
                halo_shift: halo_size[0].ilog2(),
                multipliers: [1, 1, -2, 0],
            };
            gpu.uniform("board", &board)
        });
        let bindings = [0, 1].map(|parity| {
            let (source, destination) = (Binding::Sampled(&views[parity]), Binding::Written(&views[1 - parity]));
            [Binding::Uniform(&uniforms[parity]), source, destination, Binding::Storage(&activity)]
        });
        Ok(Self {
            computing: bindings.map(|bindings| gpu.bind_compute("board", &bindings)),
            drawing: bindings.map(|bindings| gpu.bind("board", wgpu::ShaderStages::FRAGMENT, &bindings[..2])),
            gpu: gpu.clone(),
            layout,
            frame,
            rule,
            universe,
            own_rule: asked.rule,
            is_swapped,
            joining,
            halo: halo.create_view(&Default::default()),
            activity,
            density: Mutex::default(),
            published: AtomicUsize::new(0),
            textures: Mutex::new(textures.into_iter().chain([halo]).collect()),
        })
    }

    /// What the textures hold, as they hold it.
    pub(super) fn spec(&self) -> BoardSpec {
        BoardSpec { rule: self.rule, universe: self.universe, frame: self.frame }
    }

    /// Runs `allocate`, which makes resources whose size follows the board's.
    pub(super) async fn allocate<T>(
        gpu: &Gpu,
        layout: &Layout,
        allocate: impl FnOnce() -> T,
    ) -> Result<T, EngineError> {
        gpu.check()?;
        // Transfers and frames need memory too, and running out then would lose the device.
        let headroom = (layout.texture_bytes() / 2).min(HEADROOM_BYTES).next_multiple_of(4);
        let with_headroom = || (allocate(), release(&gpu.buffer("headroom", headroom, wgpu::BufferUsages::STORAGE))).0;
        gpu.if_memory(with_headroom).await.ok_or_else(|| EngineError::TooLarge {
            size: layout.size,
            cause: format!("the adapter has no memory for its {} MiB", layout.texture_bytes() >> 19),
        })
    }

    /// The texture to draw. Hold [`Gpu::take_turn`] from this call until the drawing is submitted.
    pub fn published(&self) -> usize {
        self.published.load(Relaxed)
    }

    pub(super) fn publish(&self, parity: usize) {
        self.published.store(parity, Relaxed);
    }

    /// The pipeline for an entry point whose bindings are the board's, a slice's and then `extra`.
    pub(super) fn pipeline(&self, program: Program, entry: &str, extra: Option<&Bound>) -> wgpu::ComputePipeline {
        let label = format!("{} {entry} {:?}", program.0, self.layout.variant);
        self.compile(label, entry, extra, || program.source(self.layout.variant, &[]))
    }

    pub(super) fn compile(
        &self,
        label: String,
        entry: &str,
        extra: Option<&Bound>,
        source: impl FnOnce() -> String,
    ) -> wgpu::ComputePipeline {
        let slice = self.gpu.bind_slice(Slice::WHOLE);
        let layouts: Vec<_> =
            [&self.computing[0], &slice].into_iter().chain(extra).map(|bound| &bound.layout).collect();
        self.gpu.pipeline(label, entry, &layouts, source)
    }

    /// Readies `pass` to run `pipeline` from texture `parity` to the other.
    pub(super) fn select(&self, pass: &mut wgpu::ComputePass, pipeline: &wgpu::ComputePipeline, parity: usize) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.computing[parity].group, &[]);
    }
}
