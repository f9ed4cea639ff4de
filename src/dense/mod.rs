//! Engines that hold every cell of one rectangle: what they have in common, and the CPU reference.

pub(crate) mod reference;
mod spec;
pub(crate) mod wide;

pub use spec::EngineError;
pub(crate) use spec::{Blend, BoardSpec, DenseEngine, Effort, MAX_SOUP_BAND_CELLS, Spacing, TileSummary};
