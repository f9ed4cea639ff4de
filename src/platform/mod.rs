//! What the interface runs in: a desktop's window, or a web page.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod native;
mod painter;
#[cfg(target_family = "wasm")]
mod web;
