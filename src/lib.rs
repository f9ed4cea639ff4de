//! Conway's Game of Life and its relatives on the GPU, for boards of billions of cells.
//!
//! A [`Simulation`] is made from a [`Pattern`] or a [`Soup`], on a [`Backend`]: a [`Gpu`], [`HashLife`], the CPU
//! reference, or by default whichever is quickest. It steps, counts and reads regions, and a [`Renderer`] draws it into
//! a texture. [`Gpu::from_device`] puts all of that on a `wgpu::Device` of your own.
//!
//! ```
//! use teralife::{Backend, Pattern, Rect, Simulation};
//!
//! let glider = Pattern::parse("bo$2bo$3o!")?;
//! let mut life = Simulation::from_pattern(&Backend::default(), &glider)?;
//! life.step(20)?;
//! assert_eq!(life.census()?.bounds, Some(Rect::new(5, 5, 3, 3)));
//! assert_eq!(life.read(Rect::new(0, 0, 10, 10))?, glider.cells.moved(5, 5));
//! # Ok::<(), teralife::Error>(())
//! ```
//!
//! The default `app` feature holds the window and the command line. Turn it off to build neither.

#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports, reason = "the page has no command line"))]

// Each module imports only from those above it.
mod host;
mod model;

mod formats;

mod circuit;
mod dense;

mod gpu;

mod engine;

mod simulation;

mod analysis;
mod render;

mod blocking;

#[cfg(feature = "app")]
mod session;

#[cfg(feature = "app")]
mod options;
#[cfg(feature = "app")]
mod ui;

#[cfg(feature = "app")]
mod platform;

#[cfg(all(feature = "app", not(target_family = "wasm")))]
mod cli;

#[cfg(test)]
mod tests;

pub use analysis::{
    growth::Growth,
    identify::{Behaviour, Identity},
    objects::{ObjectKind, Objects},
    verify::{Mismatch, Verdict},
};
pub use blocking::Simulation;
#[cfg(all(feature = "app", not(target_family = "wasm")))]
#[doc(hidden)]
pub use cli::main;
pub use dense::EngineError;
pub use engine::{Auto, Backend, EngineKind, Error, HashLife};
pub use formats::PatternError;
pub use gpu::{Gpu, Tuning};
pub use model::{
    cells::{Cells, Run},
    census::Census,
    geometry::{MAX_SIDE, Point, Rect, Size},
    pattern::{Header, Pattern},
    progress::{Cancelled, Progress},
    rule::{Rule, RuleError},
    soup::Soup,
    symmetry::Symmetry,
    topology::{Edges, Universe, UniverseError},
};
pub use render::{Camera, Offscreen, Renderer, Theme, View};
pub use simulation::Edit;
pub use wgpu;
