//! How to draw.

use super::{camera::Camera, theme::Theme};

/// How to draw a board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Which cells.
    pub camera: Camera,
    /// In which colours.
    pub theme: Theme,
    /// The width of the grid lines that appear close up, in pixels. There are none at 0.
    pub line_pixels: f32,
    /// Whether cells leave trails that fade over the next frames.
    pub trails: bool,
}

impl Default for View {
    fn default() -> Self {
        Self { camera: Camera::default(), theme: Theme::default(), line_pixels: 1.0, trails: false }
    }
}
