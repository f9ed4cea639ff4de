//! What can be found out about a board by running it.

mod divisors;
pub(crate) mod growth;
pub(crate) mod identify;
mod lift;
mod light_cone;
pub(crate) mod objects;
pub(crate) mod settle;
mod speed;
pub(crate) mod verify;
