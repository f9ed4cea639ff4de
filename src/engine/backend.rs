//! The choice of engine.

use super::{
    auto::{Auto, Switching},
    error::Error,
    growing::Growing,
    hashlife::{HashLife, HashLifeEngine},
    interface::Engine,
};
use crate::{
    dense::{
        EngineError,
        reference::{self, Reference},
    },
    formats::limits::MAX_AREA,
    gpu::{Gpu, GpuEngine, layout::Layout},
    host,
    model::{geometry::Rect, rule::Rule, topology::Universe},
};

/// The engine that runs a board. All give the same results.
#[derive(Clone)]
pub enum Backend {
    /// The GPU or HashLife, whichever is quicker at each moment. It is the default.
    Auto(Auto),
    /// The bit-sliced kernel on a device.
    Gpu(Gpu),
    /// A quadtree that never works out the same square twice. It runs only on the unbounded plane.
    HashLife(HashLife),
    /// The plain reference.
    Cpu,
}

impl Default for Backend {
    fn default() -> Self {
        Self::Auto(Auto::default())
    }
}

impl Backend {
    /// Its device, if it has opened one.
    pub fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Auto(auto) => auto.opened(),
            Self::Gpu(gpu) => Some(gpu),
            Self::HashLife(_) | Self::Cpu => None,
        }
    }

    /// The same, for one of several boards that each have a core.
    pub(crate) fn on_one_thread(&self) -> Self {
        match self {
            Self::Auto(auto) => Self::Auto(auto.clone().with_hashlife(auto.hashlife.with_threads(1))),
            Self::HashLife(settings) => Self::HashLife(settings.with_threads(1)),
            other => other.clone(),
        }
    }

    /// No board with edges has more cells on it. Memory may run out sooner.
    pub fn max_area(&self) -> u64 {
        match (self, self.gpu()) {
            (Self::Cpu, _) => reference::MAX_CELLS,
            (_, Some(gpu)) => Layout::max_area(gpu.limits()),
            // The cells of a larger one would take over a quarter of the host's memory on their way to it.
            (_, None) => host::MEMORY.map_or(MAX_AREA, |memory| MAX_AREA.min(2 * memory.total)),
        }
    }

    /// An empty board that is ready for cells in `content`. If they are `busy`, they are best started on the GPU.
    pub(crate) async fn engine(
        &self,
        laws: (Rule, Universe),
        content: Rect,
        busy: bool,
    ) -> Result<Box<dyn Engine>, Error> {
        let on_gpu =
            async |gpu: &Gpu| Growing::around(laws, content, async |spec| GpuEngine::new(gpu, spec).await).await;
        let on_cpu = async || Growing::around(laws, content, async |spec| Reference::new(spec)).await;
        Ok(match self {
            Self::Auto(auto) if laws.1 == Universe::UNBOUNDED && laws.0.wide().is_none() => {
                Box::new(Switching::new(auto, laws.0, busy.then_some(content)).await?)
            }
            Self::Auto(auto) => match auto.gpu() {
                Err(EngineError::NoAdapter) => Box::new(on_cpu().await?),
                gpu => Box::new(on_gpu(gpu?).await?),
            },
            Self::Gpu(gpu) => Box::new(on_gpu(gpu).await?),
            Self::HashLife(settings) => Box::new(HashLifeEngine::new(laws, *settings)?),
            Self::Cpu => Box::new(on_cpu().await?),
        })
    }
}
