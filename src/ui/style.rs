//! Colours and sizes.

use egui::{Color32, Context};

use crate::render::Theme;

/// A window of this many points is on a dense display that the system does not scale.
const VAST_WINDOW: egui::Vec2 = egui::vec2(3000.0, 1600.0);
const PHONE: egui::Vec2 = egui::vec2(560.0, 440.0);

pub(super) fn colour(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

/// Whether the window is as small as a phone's screen, either way up.
pub(super) fn is_compact(context: &Context) -> bool {
    context.content_rect().width() < PHONE.x || context.content_rect().height() < PHONE.y
}

pub(super) fn apply(context: &Context, theme: Theme) {
    let background = colour(theme.background);
    let is_light = background.intensity() > 0.5;
    let mut visuals = if is_light { egui::Visuals::light() } else { egui::Visuals::dark() };
    let shade = |share: f32| background.lerp_to_gamma(colour(theme.lines), share);
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (shade(0.3), shade(0.4), background);
    (visuals.widgets.inactive.weak_bg_fill, visuals.widgets.inactive.bg_fill) = (shade(1.0), shade(1.0));
    visuals.widgets.noninteractive.bg_stroke.color = shade(1.0);
    visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(if is_light { 60 } else { 185 });
    visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(if is_light { 30 } else { 220 });
    (visuals.selection.bg_fill, visuals.selection.stroke.color) = (colour(theme.sparse), colour(theme.live));
    visuals.error_fg_color = if is_light { Color32::from_rgb(176, 32, 32) } else { Color32::from_rgb(255, 150, 140) };
    visuals.hyperlink_color = colour(theme.dying);
    visuals.weak_text_color = Some(Color32::from_gray(if is_light { 105 } else { 145 }));
    // A blinking cursor would keep a paused window drawing.
    visuals.text_cursor.blink = false;
    context.set_theme(if is_light { egui::Theme::Light } else { egui::Theme::Dark });
    context.set_visuals(visuals);
    // A finger needs more room.
    let (padding, height) = if is_compact(context) { (7.0, 30.0) } else { (3.0, 18.0) };
    context.all_styles_mut(|style| {
        (style.spacing.button_padding, style.spacing.interact_size.y) = (egui::vec2(7.0, padding), height)
    });
}

/// How much to magnify the interface.
pub(super) fn magnification(context: &Context) -> f32 {
    let points = context.content_rect().size() * context.zoom_factor();
    if points.x >= VAST_WINDOW.x && points.y >= VAST_WINDOW.y { 2.0 } else { 1.0 }
}
