//! The native window: the only place that knows winit.

mod screen;
pub(crate) mod window;
