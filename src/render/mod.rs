//! Draws boards, in a window or with none. Each module imports only from those above it.

mod camera;
#[cfg(feature = "app")]
mod changes;
pub(crate) mod lattice;
mod raster;
mod theme;

#[cfg(feature = "app")]
pub(crate) mod counter;
#[cfg(all(feature = "app", not(target_family = "wasm")))]
mod mp4;
#[cfg(feature = "app")]
pub(crate) mod recording;
mod view;

pub(crate) mod subject;

pub(crate) mod renderer;
#[cfg(feature = "app")]
mod viewport;

pub(crate) mod offscreen;

pub use camera::Camera;
pub use offscreen::Offscreen;
pub use renderer::Renderer;
pub use theme::Theme;
pub use view::View;
#[cfg(feature = "app")]
pub(crate) use viewport::{Framing, Viewport};
