//! A device, with what every pipeline on it shares.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
};

use web_time::Instant;

use super::{
    Hardware, Tuning,
    bindings::{Binding, Bound},
    limits::AdapterLimits,
    pace::Pace,
    sharing::Sharing,
    slice::Slice,
    strips::Choice,
};
use crate::{
    dense::EngineError,
    host::{IS_BROWSER, lock},
};

/// Each different slice keeps a small buffer, until there are this many.
const MOST_SLICES_KEPT: usize = 4096;

/// A device to run boards on. Clones share it and its compiled shaders.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) info: Arc<wgpu::AdapterInfo>,
    pub(crate) tuning: Tuning,
    pub(crate) sharing: Sharing,
    /// What the last board to run found out about the device, for the next to start from.
    pub(super) learnt: Arc<Mutex<(Pace, Choice)>>,
    slices: Arc<Mutex<HashMap<Slice, Bound>>>,
    /// The bits of a board's hash that are kept. Tests keep none, so that every two hashes collide.
    pub(crate) hash_bits: u64,
    /// The first error that the device reported.
    failure: Arc<OnceLock<String>>,
    pub(super) turn: Arc<Mutex<()>>,
    /// When the device last said that a submission was done.
    pub(super) last_heard: Arc<Mutex<Instant>>,
    pipelines: Arc<Mutex<HashMap<String, wgpu::ComputePipeline>>>,
}

/// Frees a buffer whose last use has been submitted. Dropping it leaves that to a browser's collector, which may be late.
pub(crate) fn release(buffer: &wgpu::Buffer) {
    if IS_BROWSER {
        buffer.destroy();
    }
}

impl Gpu {
    /// Uses a device that the caller made. It needs no features, and its limits bound the size of a board.
    ///
    /// The device's error handlers are left as they are.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            info: Arc::new(device.adapter_info()),
            tuning: Tuning::default(),
            sharing: Sharing::Frames,
            learnt: Arc::default(),
            slices: Arc::default(),
            hash_bits: u64::MAX,
            failure: Arc::default(),
            turn: Arc::default(),
            last_heard: Arc::new(Instant::now().into()),
            pipelines: Arc::default(),
        }
    }

    /// The same device, with other kernel parameters for the boards that are made on it from now on.
    pub fn tuned(&self, tuning: Tuning) -> Self {
        Self { tuning, ..self.clone() }
    }

    /// The adapter's name and back end.
    pub fn name(&self) -> String {
        Self::describe(&self.info)
    }

    pub(crate) fn describe(info: &wgpu::AdapterInfo) -> String {
        format!("{}, {}", info.name, info.backend)
    }

    pub(crate) fn limits(&self) -> AdapterLimits {
        AdapterLimits::new(&self.device.limits(), &self.info)
    }

    pub(crate) fn hardware(&self) -> Hardware {
        Hardware { kind: self.info.device_type, vendor: self.info.vendor }
    }

    pub(crate) fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Whether shaders may be compiled by FXC, Direct3D's default compiler, which is very slow on large kernels.
    pub(super) fn may_use_fxc(&self) -> bool {
        matches!(self.info.backend, wgpu::Backend::Dx12 | wgpu::Backend::BrowserWebGpu)
    }

    /// Has [`Self::check`] give the device's errors. `wake` is called at the first.
    pub(super) fn catch_failures(&self, wake: impl Fn() + Clone + Send + Sync + 'static) {
        let note = self.create_failure_handler(wake);
        let note_error = note.clone();
        self.device.on_uncaptured_error(Arc::new(move |error| note_error(error.to_string())));
        self.device.set_device_lost_callback(move |_, cause| note(format!("device lost: {cause}")));
    }

    /// A function that records an error's message for [`Self::check`], and calls `wake` if that is the first.
    pub(crate) fn create_failure_handler<F: Fn() + Clone>(&self, wake: F) -> impl Fn(String) + Clone + use<F> {
        let failure = self.failure.clone();
        move |text: String| {
            if failure.set(text.split_whitespace().collect::<Vec<_>>().join(" ")).is_ok() {
                wake();
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), EngineError> {
        self.failure.get().map_or(Ok(()), |failure| Err(EngineError::Device(failure.clone())))
    }

    /// Runs `allocate`, and gives `None` if the device had no memory for it.
    pub(crate) async fn if_memory<T>(&self, allocate: impl FnOnce() -> T) -> Option<T> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let allocated = allocate();
        scope.pop().await.is_none().then_some(allocated)
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A buffer that holds `contents` from the next submission on.
    pub(crate) fn buffer_with(&self, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(label, contents.len() as u64, usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub(crate) fn uniform(&self, label: &str, value: &impl bytemuck::Pod) -> wgpu::Buffer {
        self.buffer_with(label, bytemuck::bytes_of(value), wgpu::BufferUsages::UNIFORM)
    }

    pub(crate) fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    }

    pub(crate) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub(crate) fn readback_buffer(&self, size: u64) -> wgpu::Buffer {
        self.buffer("readback", size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
    }

    pub(crate) fn bind(&self, label: &str, visibility: wgpu::ShaderStages, bindings: &[Binding]) -> Bound {
        Bound::new(&self.device, label, visibility, bindings)
    }

    pub(crate) fn bind_compute(&self, label: &str, bindings: &[Binding]) -> Bound {
        self.bind(label, wgpu::ShaderStages::COMPUTE, bindings)
    }

    /// A run uses the same few slices again and again, so they are kept.
    pub(super) fn bind_slice(&self, slice: Slice) -> Bound {
        let mut kept = lock(&self.slices);
        if kept.len() >= MOST_SLICES_KEPT {
            kept.clear();
        }
        let bind = || self.bind_compute("slice", &[Binding::Uniform(&self.uniform("slice", &slice))]);
        kept.entry(slice).or_insert_with(bind).clone()
    }

    pub(crate) fn module(&self, label: &str, source: String) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub(crate) fn pipeline_layout(&self, label: &str, layouts: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let bind_group_layouts: Vec<_> = layouts.iter().copied().map(Some).collect();
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &bind_group_layouts,
            immediate_size: 0,
        })
    }

    /// Runs `create`, which compiles the pipeline `label`. Returns `None`, and caches nothing, if the device rejects it.
    pub(super) async fn try_create_pipeline(
        &self,
        label: &str,
        create: impl FnOnce() -> wgpu::ComputePipeline,
    ) -> Option<wgpu::ComputePipeline> {
        let [outer, inner] = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
            .map(|filter| self.device.push_error_scope(filter));
        let pipeline = create();
        let (internal, validation) = (inner.pop(), outer.pop());
        let is_valid = internal.await.or(validation.await).is_none();
        if !is_valid {
            lock(&self.pipelines).remove(label);
        }
        is_valid.then_some(pipeline)
    }

    /// Compiles a compute pipeline, unless one with this `label` was compiled before.
    pub(crate) fn pipeline(
        &self,
        label: String,
        entry: &str,
        layouts: &[&wgpu::BindGroupLayout],
        source: impl FnOnce() -> String,
    ) -> wgpu::ComputePipeline {
        if let Some(pipeline) = lock(&self.pipelines).get(&label) {
            return pipeline.clone();
        }
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&label),
            layout: Some(&self.pipeline_layout(&label, layouts)),
            module: &self.module(&label, source()),
            entry_point: Some(entry),
            // The shaders that have workgroup memory fill it themselves, and zeroing it is slow to compile.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        lock(&self.pipelines).insert(label, pipeline.clone());
        pipeline
    }
}
