//! Previews as textures.

use egui::{Color32, Context, TextureHandle, TextureOptions};

use super::colour;
use crate::session::preview::Preview;

/// `colours` has one for each state. Where there is no cell it is clear.
pub(super) fn texture(context: &Context, preview: &Preview, colours: &[u32]) -> TextureHandle {
    let shade = |&(state, strength): &(u8, u8)| {
        colours.get(usize::from(state)).map_or(Color32::WHITE, |&rgb| colour(rgb)).gamma_multiply_u8(strength)
    };
    let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
    context.load_texture(
        "preview",
        egui::ColorImage::new(preview.size, preview.pixels.iter().map(shade).collect()),
        options,
    )
}
