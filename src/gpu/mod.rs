//! The GPU engine. `shaders/board.wgsl` explains how cells are stored, and each pipeline is one file here and
//! one of the same name there.

mod adapters;
mod batch;
pub(crate) mod bindings;
pub(crate) mod board;
mod census;
mod context;
pub(crate) mod density;
mod edges;
mod engine;
mod forecast;
mod halo;
pub(crate) mod kernel;
pub(crate) mod layout;
pub(crate) mod limits;
mod pace;
mod pieces;
mod plan;
pub(crate) mod queue;
pub(crate) mod resident;
mod selector;
pub(crate) mod shader;
pub(crate) mod sharing;
mod slice;
mod soup;
mod step;
#[cfg(all(feature = "app", not(target_family = "wasm")))]
pub(crate) mod store;
mod strip;
mod strips;
pub(crate) mod tile;
mod transfer;
mod tuning;
pub(crate) mod wide;

#[cfg(any(feature = "app", test))]
pub(crate) use adapters::{adapters, instance};
pub use context::Gpu;
pub(crate) use context::release;
pub(crate) use engine::{CurrentBoard, GpuEngine};
pub(crate) use tuning::Hardware;
#[cfg(all(feature = "app", not(target_family = "wasm")))]
pub(crate) use tuning::KernelKind;
pub use tuning::Tuning;

/// Every compute shader but the step kernel, whose source depends on the rule.
#[cfg(test)]
pub(crate) const PROGRAMS: [shader::Program; 7] =
    [halo::PROGRAM, halo::MARGIN, census::PROGRAM, density::PROGRAM, plan::PROGRAM, soup::PROGRAM, transfer::PROGRAM];

#[cfg(test)]
impl Gpu {
    /// The same device, taken to need `seconds_per_gate` whatever the clock says.
    pub(crate) fn timed_at(&self, seconds_per_gate: f64) -> Self {
        let learnt = (pace::Pace::fixed(seconds_per_gate), strips::Choice::default());
        let mut gpu = self.clone();
        gpu.learnt = std::sync::Arc::new(learnt.into());
        gpu
    }
}

/// One device for all the tests in the crate.
#[cfg(test)]
pub(crate) fn test_gpu() -> Gpu {
    static GPU: std::sync::LazyLock<Gpu> = std::sync::LazyLock::new(|| Gpu::new().expect("the tests need an adapter"));
    GPU.clone()
}
