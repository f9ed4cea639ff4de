//! Plain values, with their parsed and printed forms. Each module imports only from those above it.

#[cfg(feature = "app")]
pub(crate) mod count;
pub(crate) mod geometry;
pub(crate) mod progress;
pub(crate) mod rule;

pub(crate) mod census;
pub(crate) mod grid;
pub(crate) mod topology;

pub(crate) mod quadtree;
pub(crate) mod soup;

pub(crate) mod symmetry;
pub(crate) mod tiles;

pub(crate) mod cells;

pub(crate) mod pattern;
