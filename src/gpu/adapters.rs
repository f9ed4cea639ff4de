//! Finds the adapters of this machine and opens one.

use super::{Gpu, sharing::Sharing};
use crate::dense::EngineError;

/// An instance that honours wgpu's environment variables, such as `WGPU_BACKEND`.
pub(crate) fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // Our indirect dispatches are within the limits by construction, and checking one costs a dispatch more.
    let flags = wgpu::InstanceFlags::empty();
    // There is no memory threshold. It would also refuse staging buffers, whose heap may be only 256 MB, and wgpu
    // answers that by losing the device.
    wgpu::Instance::new(wgpu::InstanceDescriptor { flags, ..descriptor }.with_env())
}

/// The adapters that can run the engine, the best first.
pub(crate) async fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(needed));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::IntegratedGpu => 1,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
            wgpu::DeviceType::Cpu => 3,
        };
        (kind, info.backend == wgpu::Backend::Gl)
    });
    adapters
}

impl Gpu {
    /// Opens the best adapter.
    pub fn new() -> Result<Self, EngineError> {
        Self::named(None)
    }

    /// Opens the best adapter whose name or back end contains `name`, in any letter case.
    pub fn named(name: Option<&str>) -> Result<Self, EngineError> {
        // Starting GL takes longer than a small run does, so it is tried only if nothing else will do.
        let among = |backends: wgpu::Backends| {
            let descriptor =
                wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
            pollster::block_on(Self::choose(&instance(descriptor), name, |_| true)).map(|(gpu, _)| gpu)
        };
        among(wgpu::Backends::PRIMARY).or_else(|_| among(wgpu::Backends::all()))
    }

    /// Opens the best `usable` adapter that matches `name`, and tries the next if it fails.
    pub(crate) async fn choose(
        instance: &wgpu::Instance,
        name: Option<&str>,
        usable: impl Fn(&wgpu::Adapter) -> bool,
    ) -> Result<(Self, wgpu::Adapter), EngineError> {
        let mut adapters = adapters(instance).await;
        adapters.retain(usable);
        let mut failure = EngineError::NoAdapter;
        if let Some(wanted) = name {
            let known: Vec<String> = adapters.iter().map(|adapter| Self::describe(&adapter.get_info())).collect();
            let known = if known.is_empty() { "(none)".into() } else { known.join("; ") };
            failure = EngineError::UnknownAdapter { wanted: wanted.into(), known };
            adapters
                .retain(|adapter| Self::describe(&adapter.get_info()).to_lowercase().contains(&wanted.to_lowercase()));
        }
        for adapter in adapters {
            match Self::open(&adapter, adapter.limits(), || {}).await {
                Ok(gpu) => return Ok((gpu, adapter)),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// Makes a device of our own, whose errors are returned instead of raised as panics. `wake` is called at the first.
    pub(crate) async fn open(
        adapter: &wgpu::Adapter,
        limits: wgpu::Limits,
        wake: impl Fn() + Clone + Send + Sync + 'static,
    ) -> Result<Self, EngineError> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("teralife"),
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| EngineError::Device(error.to_string()))?;
        let mut gpu = Self::from_device(&device, &queue);
        gpu.sharing = Sharing::Nobody;
        gpu.catch_failures(wake);
        Ok(gpu)
    }
}
