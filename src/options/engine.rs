//! The options that choose an engine.

use crate::{
    engine::{Auto, Backend, HashLife},
    gpu::Gpu,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Engine {
    /// The GPU or HashLife, whichever is quicker at each moment
    Auto,
    /// The dense kernel
    Gpu,
    /// The quadtree, for the unbounded plane
    Hashlife,
    /// The plain reference
    Cpu,
}

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub(crate) struct EngineArguments {
    /// The engine [default: auto; gpu for verify]
    #[arg(long, help_heading = "Engine", ignore_case = true)]
    pub engine: Option<Engine>,
    /// The most memory that HashLife may hold, in MiB [default: half of what is free]
    #[arg(long, help_heading = "Engine", value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
}

impl EngineArguments {
    pub fn hashlife(self) -> HashLife {
        let usual = HashLife::default();
        self.memory.map_or(usual, |mebibytes| usual.with_memory(u64::from(mebibytes) << 20))
    }

    /// For a command that has a device anyway.
    pub fn backend_on(self, gpu: &Gpu) -> Backend {
        match self.engine.unwrap_or(Engine::Auto) {
            Engine::Auto => Backend::Auto(Auto::on(gpu.clone()).with_hashlife(self.hashlife())),
            Engine::Gpu => Backend::Gpu(gpu.clone()),
            Engine::Hashlife => Backend::HashLife(self.hashlife()),
            Engine::Cpu => Backend::Cpu,
        }
    }
}
