//! Runs a board until only still lifes, oscillators and departing spaceships remain, and counts them.
//!
//! An engine does the running. Now and then its cells are run a little further on the host, and all that is ever alive
//! meanwhile falls into pieces that are too far apart to touch. The board has settled if each piece repeats alone, and no
//! ship will meet anything. Each module imports only from those above it.

mod kind;
mod names;

mod field;

mod departure;
mod orbit;

mod split;

mod classifier;

mod ash;

mod lifespan;

mod batch;

#[cfg(feature = "app")]
pub(crate) use ash::{Ash, kind_at};
pub(crate) use batch::count_all;
pub(crate) use classifier::Classifier;
pub use kind::{ObjectKind, Objects};
pub(crate) use lifespan::settle;
