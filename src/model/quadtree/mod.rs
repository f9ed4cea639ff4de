//! Cells as a quadtree in which equal squares are stored once. Each module imports only from those above it.

mod nodes;

mod operations;
mod summary;

mod tree;

mod builder;

mod runs;

pub(crate) use builder::Builder;
pub(crate) use nodes::{
    Build, CENTRE, EMPTY, Id, LEAF, LEAF_LEVEL, LEAF_SIDE, MAX_LEVEL, Nodes, Plane, Planes, Root, block, occupied,
    slot, state_at, sure,
};
pub(crate) use operations::{Copier, Mix};
pub(crate) use summary::Summary;
pub(crate) use tree::Quadtree;
