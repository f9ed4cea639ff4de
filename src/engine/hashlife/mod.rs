//! HashLife: the plane as a quadtree in which each different square is stored, and run, only once.
//!
//! Each module imports only from those above it.

mod arena;
mod blocks;
mod pace;
mod settings;

mod kernel;
mod store;

mod collect;
mod counter;
mod evolve;
mod foresight;

mod forest;

mod engine;

pub(crate) use engine::HashLifeEngine;
pub use settings::HashLife;
