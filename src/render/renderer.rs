//! The render pass that draws a board's current texture, or a raster of a quadtree.

use std::collections::HashMap;

use super::{
    lattice::Lattice,
    subject::{Distance, Place, Sight, Source, Subject, pyramid_level},
    theme::Theme,
};
use crate::{
    engine::Error,
    gpu::{
        Gpu,
        bindings::{Binding, Bound},
        layout::ShaderVariant,
        queue::Turn,
        shader::Program,
    },
    model::geometry::{Point, Rect},
    simulation::Simulation,
};

const PROGRAM: Program = Program("renderer");
const MEMORY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;
/// It holds the bits of floats, as GL cannot always render to those.
const SURVEY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const SURVEY_SIDE: u32 = 16;
/// The new pictures of the board that a trail lasts for, and what it loses with each.
pub(crate) const TRAIL_FRAMES: u16 = 32;
const TRAIL_FADE: f32 = (256 / TRAIL_FRAMES) as f32 / 255.0;

/// What differs between frames this many generations apart need not be active, so it does not glow.
const LONG_AGO: u64 = 4096;

/// What the last frame showed at each pixel. Matches the constants in renderer.wgsl.
enum LastFrame {
    Elsewhere,
    Same,
    Earlier,
    LongAgo,
}

mod gpu_data {
    /// Matches `Scene` in renderer.wgsl.
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    pub struct Scene {
        pub colours: [[f32; 4]; 8],
        pub shown: [f32; 4],
        pub inside: [f32; 4],
        pub corner_unit: [i32; 2],
        pub corner_fraction: [f32; 2],
        pub raster_size: [i32; 2],
        pub tens: [i32; 2],
        pub trail_offset: [f32; 2],
        pub trail_scale: f32,
        pub trail_fade: f32,
        pub units_per_pixel: f32,
        pub unit_area: f32,
        pub level: u32,
        pub line_strength: f32,
        pub line_pixels: f32,
        pub is_swapped: u32,
        pub contrast: f32,
        pub last_frame: u32,
        pub palette: [[u32; 4]; 64],
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DrawVariant {
    /// There is none for a raster.
    pub board: Option<ShaderVariant>,
    pub distance: Distance,
    pub trails: bool,
    pub contrast: bool,
    /// Whether the rule has more than two states.
    pub has_states: bool,
    pub lattice: Lattice,
    pub format: wgpu::TextureFormat,
}

impl DrawVariant {
    pub fn source(self) -> String {
        let constants = [
            ("DISTANCE", (self.distance as u32).into()),
            ("RASTER", self.board.is_none().into()),
            ("HAS_STATES", self.has_states.into()),
            ("HEXAGONS", (self.lattice == Lattice::Hexagonal).into()),
            ("TRAILS", self.trails.into()),
            ("CONTRAST", self.contrast.into()),
            ("SURVEY_SIDE", SURVEY_SIDE.into()),
            ("LINEAR_OUTPUT", self.format.is_srgb().into()),
        ];
        PROGRAM.source(self.board.unwrap_or(ShaderVariant { planes: 1, folded: false, transposed: false }), &constants)
    }
}

/// Each pixel's trail and heat, twice: what the last frame left, and what the next one writes.
struct Memory {
    views: [wgpu::TextureView; 2],
    corner: Place,
    zoom: f64,
    generation: u64,
}

/// Draws boards into textures. It keeps pipelines and trails from one frame to the next.
pub struct Renderer {
    gpu: Gpu,
    scene: wgpu::Buffer,
    survey: wgpu::TextureView,
    /// These stand in for textures that a pass does not read.
    unused: wgpu::TextureView,
    no_memory: wgpu::TextureView,
    /// The same for a board.
    no_board: Bound,
    raster: Option<wgpu::TextureView>,
    pipelines: HashMap<(DrawVariant, &'static str), wgpu::RenderPipeline>,
    memory: Option<Memory>,
}

fn colour(rgb: u32) -> [f32; 4] {
    [rgb >> 16, rgb >> 8, rgb, 0xff].map(|channel| f32::from(channel as u8) / 255.0)
}

fn target(gpu: &Gpu, label: &str, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureView {
    gpu.texture(label, size, format, wgpu::TextureUsages::RENDER_ATTACHMENT).create_view(&Default::default())
}

impl Renderer {
    /// A renderer for boards on `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            gpu: gpu.clone(),
            scene: gpu.buffer("scene", size_of::<gpu_data::Scene>() as u64, usage),
            survey: target(gpu, "survey", [SURVEY_SIDE; 2], SURVEY_FORMAT),
            unused: target(gpu, "unused", [1, 1], wgpu::TextureFormat::R8Unorm),
            no_memory: target(gpu, "no memory", [1, 1], MEMORY_FORMAT),
            no_board: gpu.bind("no board", wgpu::ShaderStages::FRAGMENT, &[]),
            raster: None,
            pipelines: HashMap::new(),
            memory: None,
        }
    }

    /// Submits a pass that fills `target`.
    pub(crate) async fn submit(
        &mut self,
        simulation: &mut Simulation,
        sight: Sight,
        target: &wgpu::Texture,
    ) -> Result<(), Error> {
        let (picture, size) = (simulation.picture().await?, [target.width(), target.height()]);
        let subject = Subject::new(&self.gpu, (&picture, simulation.generation()), sight, size).await?;
        let mut encoder = self.gpu.encoder("draw");
        let gpu = if let Source::Board(board) = &subject.source { board.gpu.clone() } else { self.gpu.clone() };
        let turn = gpu.take_turn();
        self.record((&turn, &mut encoder), &subject, target, None);
        turn.submit([encoder.finish()]);
        Ok(self.gpu.check()?)
    }

    /// Forgets where cells have been.
    pub fn clear_trails(&mut self) {
        self.memory = None;
    }

    /// Records the pass, for the whole target or the pixels `within` a part of it.
    /// The caller submits the encoder in the same turn.
    pub(crate) fn record(
        &mut self,
        (turn, encoder): (&Turn, &mut wgpu::CommandEncoder),
        subject @ Subject { view, distance, .. }: &Subject,
        target: &wgpu::Texture,
        within: Option<Rect>,
    ) {
        let (size, mut scene) = ([target.width(), target.height()], Self::scene(subject));
        let (board, cells, counts) = match &subject.source {
            Source::Board(board) => {
                let counts = (*distance == Distance::Far).then(|| board.density(turn, pyramid_level(subject.level)));
                (Some(board.layout.variant), board.drawing[board.published()].clone(), counts.flatten())
            }
            Source::Raster(raster) => {
                self.raster = Some(raster.upload(&self.gpu, self.raster.take()));
                scene.raster_size = raster.size(&self.gpu).map(|side| side as i32);
                (None, self.no_board.clone(), self.raster.clone())
            }
        };
        let counts = counts.unwrap_or_else(|| self.unused.clone());
        let whole = Rect::new(0, 0, size[0].into(), size[1].into());
        let drawn = within.map_or(whole, |part| part.intersection(whole).unwrap_or_default());
        scene.shown = [drawn.x, drawn.y, drawn.right(), drawn.bottom()].map(|edge| edge as f32);
        let contrast = subject.contrast > 0.0;
        self.advance_memory(view.trails || contrast, size, subject, &mut scene);
        self.gpu.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));

        let variant = DrawVariant {
            board,
            distance: *distance,
            trails: view.trails,
            contrast,
            has_states: subject.rule.states() > 2,
            lattice: Lattice::of(&subject.rule),
            format: target.format(),
        };
        let last_memory = self.memory.as_ref().map_or(&self.no_memory, |memory| &memory.views[0]);
        let mut draw = |entry: &'static str, survey: &wgpu::TextureView, targets: &[&wgpu::TextureView], part: Rect| {
            let [counts, memory, survey] = [&counts, last_memory, survey].map(Binding::Sampled);
            let bindings = [Binding::Uniform(&self.scene), counts, memory, survey];
            let bound = self.gpu.bind("draw", wgpu::ShaderStages::VERTEX_FRAGMENT, &bindings);
            let compile = || compile(&self.gpu, (variant, entry), &[&cells.layout, &bound.layout], targets);
            let attachments: Vec<_> =
                targets.iter().map(|view| attachment(view, wgpu::LoadOp::Clear(wgpu::Color::BLACK))).collect();
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some(entry),
                color_attachments: &attachments,
                ..Default::default()
            };
            let mut pass = encoder.begin_render_pass(&descriptor);
            pass.set_scissor_rect(part.x as u32, part.y as u32, part.width as u32, part.height as u32);
            pass.set_pipeline(self.pipelines.entry((variant, entry)).or_insert_with(compile));
            pass.set_bind_group(0, &cells.group, &[]);
            pass.set_bind_group(1, &bound.group, &[]);
            pass.draw(0..3, 0..1);
        };
        if contrast {
            draw(
                "sample_view",
                &self.no_memory,
                &[&self.survey],
                Rect::new(0, 0, SURVEY_SIDE.into(), SURVEY_SIDE.into()),
            );
        }
        let target = target.create_view(&Default::default());
        match &self.memory {
            Some(memory) => draw("with_memory", &self.survey, &[&target, &memory.views[1]], drawn),
            None => draw("plain", &self.survey, &[&target], drawn),
        }
    }

    fn scene(subject @ Subject { view, corner, level, .. }: &Subject) -> gpu_data::Scene {
        let Theme { background, outside, lines, live, sparse, dying, trail, .. } = view.theme.under(&subject.rule);
        let mut palette = [0u32; 256];
        palette[..subject.rule.states().into()].copy_from_slice(&view.theme.state_colours(&subject.rule));
        let (zoom, unit) = (view.camera.zoom, f64::from(*level).exp2());
        let is_swapped = matches!(&subject.source, Source::Board(board) if board.is_swapped);
        let mut units = corner.beyond(subject.source_corner()).map(|cells| cells / unit);
        let mut tens = corner.cell().map(|at| at.rem_euclid(10) as i32);
        units.rotate_left(is_swapped.into());
        tens.rotate_left(is_swapped.into());
        let extent = subject.universe.extent();
        let [[left, top], [right, bottom]] = [extent.corner(), Point::new(extent.right(), extent.bottom())]
            .map(|edge| Place::of(edge).beyond(*corner).map(|cells| (cells * zoom) as f32));
        // Farther than this from the source, nothing of it is in the picture.
        let reach = f64::from(1 << 30);
        gpu_data::Scene {
            colours: [background, outside, lines, live, sparse, dying, trail, view.theme.hot()].map(colour),
            contrast: subject.contrast,
            inside: [left, top, right, bottom],
            corner_unit: units.map(|at| at.floor().clamp(-reach, reach) as i32),
            corner_fraction: units.map(|at| (at - at.floor()) as f32),
            tens,
            units_per_pixel: (zoom * unit).recip() as f32,
            unit_area: (unit * unit) as f32,
            level: pyramid_level(*level) as u32,
            palette: bytemuck::cast(palette),
            line_strength: if view.line_pixels > 0.0 {
                ((zoom as f32 / view.line_pixels - 4.0) / 4.0).clamp(0.0, 1.0)
            } else {
                0.0
            },
            line_pixels: view.line_pixels,
            is_swapped: is_swapped.into(),
            ..bytemuck::Zeroable::zeroed()
        }
    }

    /// Swaps the memory's textures, and tells `scene` how the last frame lines up with this one.
    fn advance_memory(&mut self, wanted: bool, size: [u32; 2], subject: &Subject, scene: &mut gpu_data::Scene) {
        let (corner, zoom, generation) = (subject.corner, subject.view.camera.zoom, subject.generation);
        let fits = |memory: &Memory| [memory.views[0].texture().width(), memory.views[0].texture().height()] == size;
        let last = self.memory.take().filter(|memory| fits(memory) && memory.generation <= generation);
        self.memory = wanted.then(|| {
            let texture = |_| target(&self.gpu, "memory", size, MEMORY_FORMAT);
            let last = last.unwrap_or_else(|| Memory { views: [0, 1].map(texture), corner, zoom, generation });
            scene.trail_offset = corner.beyond(last.corner).map(|cells| (cells * last.zoom) as f32);
            scene.trail_scale = (last.zoom / zoom) as f32;
            // A zoom smears the trails, so it also wears them away, even while the board is paused.
            scene.trail_fade =
                TRAIL_FADE * (f32::from(generation != last.generation) + 4.0 * f32::from(zoom != last.zoom));
            // Sheared, even a pan by whole pixels puts other cells under them.
            let is_sheared = Lattice::of(&subject.rule) == Lattice::Hexagonal && scene.trail_offset != [0.0; 2];
            scene.last_frame = match generation - last.generation {
                LONG_AGO.. => LastFrame::LongAgo,
                _ if zoom != last.zoom || is_sheared => LastFrame::Elsewhere,
                0 => LastFrame::Same,
                _ => LastFrame::Earlier,
            } as u32;
            let [read, written] = last.views;
            Memory { views: [written, read], corner, zoom, generation }
        });
    }
}

pub(crate) fn attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

fn compile(
    gpu: &Gpu,
    (variant, entry): (DrawVariant, &str),
    layouts: &[&wgpu::BindGroupLayout],
    targets: &[&wgpu::TextureView],
) -> wgpu::RenderPipeline {
    let module = &gpu.module("draw", variant.source());
    let targets: Vec<_> = targets.iter().map(|view| Some(view.texture().format().into())).collect();
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("draw"),
        layout: Some(&gpu.pipeline_layout("draw", layouts)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("cover"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
