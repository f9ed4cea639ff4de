//! Makes the board and the engine that the options describe, and tells the terminal how that goes.

use std::path::Path;

use anyhow::Result;

use super::{Device, terminal};
use crate::{
    blocking::Simulation,
    dense::EngineError,
    engine::{Auto, Backend, EngineKind},
    formats::{Draft, PatternError, Reader},
    gpu::{Gpu, KernelKind},
    model::pattern::Header,
    options::{
        board::Board,
        engine::{Engine, EngineArguments},
    },
};

pub(super) fn read(reader: &Reader, name: &Path) -> Result<Draft, PatternError> {
    let draft = terminal::with_bar("reading", &reader.progress, || reader.named(name))?;
    draft.warnings.iter().for_each(|warning| terminal::notice(format_args!("{}: {warning}", name.display())));
    Ok(draft)
}

impl EngineArguments {
    /// For a run of `generations`. It opens the device only if that is sure to be needed, or was asked for by name.
    pub(super) fn backend(self, device: &Device, generations: u64) -> Result<Backend, EngineError> {
        Ok(match self.engine.unwrap_or(Engine::Auto) {
            Engine::Auto if device.adapter.is_none() => {
                let device = device.clone();
                Backend::Auto(
                    Auto::opening(move || device.open()).with_hashlife(self.hashlife()).expecting(generations),
                )
            }
            Engine::Auto | Engine::Gpu => self.backend_on(&device.open()?),
            Engine::Hashlife => Backend::HashLife(self.hashlife()),
            Engine::Cpu => Backend::Cpu,
        })
    }
}

impl Board {
    /// A board to run, with what there is to say about where it came from.
    pub(super) fn load(&self, backend: &Backend) -> Result<Loaded> {
        let start = self.start(Some(backend.max_area()), read)?;
        let progress = terminal::progress();
        let simulation = terminal::with_bar("loading", &progress, || {
            pollster::block_on(start.load(backend, &progress)).map(Simulation)
        })?;
        if matches!(backend, Backend::Auto(_)) && simulation.engine() == EngineKind::Cpu {
            terminal::notice("no GPU adapter found, so this runs on the CPU; install a Vulkan driver for speed");
        }
        let requires_tile = |gpu: &Gpu| gpu.tuning.get_required_kernel() == Some(KernelKind::Tile);
        let runs_strips = simulation.engine() == EngineKind::Gpu && simulation.0.engine().effort().tile.is_none();
        if runs_strips && backend.gpu().is_some_and(requires_tile) {
            terminal::notice(
                "the tile kernel cannot run this rule and universe with these --tuning settings, so it is not used",
            );
        }
        Ok(Loaded { simulation, about: start.about(), seed: start.seed() })
    }
}

pub(super) struct Loaded {
    pub simulation: Simulation,
    /// The name and comments for a saved file.
    pub about: Header,
    pub seed: Option<u64>,
}
