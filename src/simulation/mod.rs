//! A board that runs: its generation, its edits and its history. Whatever waits for an engine is async.

mod board;
#[cfg(feature = "app")]
mod checkpoints;
mod cycles;
mod edit;
#[cfg(feature = "app")]
pub(crate) mod history;
pub(crate) mod populations;
pub(crate) mod run;
pub(crate) mod start;

pub(crate) use board::{Checkpoint, Simulation};
pub use edit::Edit;
