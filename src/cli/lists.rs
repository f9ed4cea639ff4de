//! The commands that only print what there is: `patterns`, `adapters` and `kernel`.

use anyhow::{Context, Result};

use super::{Device, terminal::say};
use crate::{
    dense::{BoardSpec, EngineError},
    formats::library::{ENTRIES, Entry},
    gpu::{
        self, Gpu, Hardware, KernelKind,
        kernel::Kernel,
        layout::{Layout, ShaderVariant},
        limits::AdapterLimits,
        tile::{TileSource, list_candidates},
        wide::WideKernel,
    },
    model::{geometry::Size, topology::Universe},
    options::rule::RuleArguments,
};

pub(super) fn patterns() -> Result<()> {
    ENTRIES.iter().try_for_each(|Entry { name, claim, credit, rule, .. }| {
        say(format_args!("{name:<20} {rule:<8} {claim} ({credit})"))
    })
}

pub(super) fn adapters() -> Result<()> {
    let adapters =
        pollster::block_on(gpu::adapters(&gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle())));
    if adapters.is_empty() {
        return Err(EngineError::NoAdapter.into());
    }
    adapters.iter().try_for_each(|adapter| {
        let info = adapter.get_info();
        let largest = Layout::largest(AdapterLimits::new(&adapter.limits(), &info));
        let (side, bytes) = largest.map_or((0, 0), |layout| (layout.size.width, 2 * layout.texture_bytes()));
        let gibibytes = bytes as f64 / f64::from(1 << 30);
        say(format_args!(
            "{} ({:?}): largest board {side}x{side}, given {gibibytes:.1} GiB of memory",
            Gpu::describe(&info),
            info.device_type
        ))
    })
}

#[derive(clap::Args)]
pub(super) struct KernelArguments {
    #[command(flatten)]
    rule: RuleArguments,
}

pub(super) fn kernel(arguments: KernelArguments, device: &Device) -> Result<()> {
    let (rule, universe) = arguments.rule.find()?.map(|given| (given.rule, given.universe)).unwrap_or_default();
    let (universe, tuning) = (universe.unwrap_or(Universe::UNBOUNDED), device.tuning.unwrap_or_default());
    let hardware = Hardware { kind: wgpu::DeviceType::DiscreteGpu, vendor: Hardware::AMD };
    let variant = ShaderVariant { planes: rule.planes(), folded: true, transposed: tuning.transposed_for(hardware) };
    if let Some(wide) = rule.wide() {
        return say(WideKernel::new(wide, true, tuning, hardware).source(variant, 0, false));
    }
    let spec = BoardSpec { rule, universe, frame: Default::default() };
    let kernel = Kernel::new(spec, tuning, hardware);
    if tuning.get_required_kernel() != Some(KernelKind::Tile) {
        return say(kernel.source(variant, kernel.depth, 0));
    }
    // The limits of a desktop GPU, and a board that fills one unless the rule names another.
    let limits = wgpu::Limits { max_compute_workgroup_storage_size: 48 << 10, ..Default::default() };
    let size = universe.board().map_or(Size::new(16384, 16384), |board| board.size());
    let layout = Layout::new(size, rule.planes(), AdapterLimits::within(&limits, None), variant.transposed);
    let (source, layout) = (TileSource::new(spec, &kernel, &limits, false), layout.map_err(anyhow::Error::msg)?);
    let candidates = list_candidates(&source, &kernel, &layout);
    let config = candidates.first().with_context(|| {
        format!("the tile kernel cannot run {rule}{universe} with {tuning}; see Tuning in docs/performance.md")
    })?;
    say(source.generate_wgsl(&kernel, variant, config.shape))
}
