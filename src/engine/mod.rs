//! The seam between a simulation and whatever holds its cells. Each module imports only from those above it.

mod error;

mod interface;

mod growing;
mod hashlife;
mod referee;

mod auto;

mod backend;

pub use auto::Auto;
pub use backend::Backend;
pub use error::Error;
#[cfg(test)]
pub(crate) use growing::Growing;
pub use hashlife::HashLife;
pub use interface::EngineKind;
pub(crate) use interface::{Engine, Ink, Picture, Populations, Snapshot};
pub(crate) use referee::is_busy;
