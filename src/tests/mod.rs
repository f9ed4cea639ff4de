//! Tests that need what the crate keeps private. The rest are in `tests/`.

mod effort;
mod hashlife;
#[cfg(feature = "app")]
mod history;
mod shaders;
mod simulation;
