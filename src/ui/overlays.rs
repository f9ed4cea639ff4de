//! What floats over the board: hints, messages, progress and the minimap.

use egui::{Align2, Context, Sense, Stroke, StrokeKind, Ui, vec2};

use super::{Frame, colour, panel::turn_buttons, projection::Projection};
use crate::{
    render::Viewport,
    session::{
        action::{Action, Tool},
        paste::PasteMode,
        recovery::describe_copy,
    },
};

pub(crate) const MINIMAP_POINTS: f32 = 160.0;
/// A board with no side this long is easy enough to find one's way round.
const MINIMAP_FROM_CELLS: i64 = 256;
const MARGIN: f32 = 12.0;

#[derive(Default)]
pub(super) struct Overlays {
    has_acted: bool,
}

/// A card in a corner, or at the middle of an edge, of the canvas. A new `name` has it measured again.
fn card(context: &Context, area: egui::Rect, align: Align2, name: &str, contents: impl FnOnce(&mut Ui)) {
    let position = align.pos_in_rect(&area.shrink(MARGIN));
    egui::Area::new(egui::Id::unique(name)).pivot(align).fixed_pos(position).default_width(area.width()).show(
        context,
        |ui| {
            ui.set_max_width((area.width() - 4.0 * MARGIN).clamp(100.0, 720.0));
            egui::Frame::popup(ui.style()).show(ui, contents);
        },
    );
}

impl Overlays {
    /// Gives the minimap's camera if that is on show.
    pub fn show(
        &mut self,
        context: &Context,
        area: egui::Rect,
        minimap: egui::TextureId,
        frame: &mut Frame,
    ) -> Option<Viewport> {
        let controller = frame.controller;
        self.has_acted |= frame.actions.iter().any(|action| !matches!(action, Action::Hover(_)));
        if let Some(work) = controller.long_work() {
            card(context, area, Align2::CENTER_TOP, "progress", |ui| {
                ui.horizontal(|ui| {
                    ui.label(format!("{work:?}"));
                    ui.add(
                        egui::ProgressBar::new(controller.worker.progress.fraction())
                            .desired_width((area.width() - 220.0).clamp(60.0, 220.0))
                            .show_percentage(),
                    );
                    frame.button(ui, "Cancel", Action::Escape);
                });
            });
        } else if let Some(message) = &controller.message {
            card(context, area, Align2::CENTER_TOP, &message.text, |ui| {
                ui.horizontal(|ui| {
                    frame.button(ui, "OK", Action::Dismiss);
                    let colour =
                        if message.is_error { ui.visuals().error_fg_color } else { ui.visuals().strong_text_color() };
                    ui.add(egui::Label::new(egui::RichText::new(&message.text).color(colour)).wrap());
                });
            });
        }
        if !controller.recovery_copies.is_empty() && controller.paste.is_none() {
            card(context, area, Align2::CENTER_BOTTOM, "recovery", |ui| show_recovery_offer(ui, frame));
        }
        if let Some(frames) = controller.status.recorded {
            card(context, area, Align2::RIGHT_BOTTOM, "recording", |ui| {
                ui.horizontal(|ui| {
                    frame.button(ui, "Stop", Action::Record);
                    ui.colored_label(ui.visuals().error_fg_color, format!("Recording: {frames} frames"));
                });
            });
        }
        if controller.paste.is_some() {
            card(context, area, Align2::CENTER_BOTTOM, "paste buttons", |ui| {
                drop(ui.horizontal_wrapped(|ui| paste_buttons(ui, frame)))
            });
        } else if !self.has_acted && controller.message.is_none() && controller.long_work().is_none() {
            let verb = if controller.running { "pauses" } else { "runs" };
            // Only a touch screen starts with that tool.
            let hint = match controller.tool {
                Tool::Pan => "Drag to move  ·  Pinch to zoom".into(),
                _ => format!("Scroll to zoom  ·  F fits it all  ·  Enter {verb}  ·  F1 lists the controls"),
            };
            card(context, area, Align2::CENTER_TOP, &hint, |ui| _ = ui.strong(&hint));
        }
        (controller.interface && controller.paste.is_none() && controller.recovery_copies.is_empty())
            .then(|| show_minimap(context, area, minimap, frame))
            .flatten()
    }
}

pub(super) const RECOVERY_OFFER: &str = "Unsaved edits from an earlier run were kept";

fn show_recovery_offer(ui: &mut Ui, frame: &mut Frame) {
    ui.strong(match frame.controller.recovery_copies.len() {
        1 => format!("{RECOVERY_OFFER}."),
        count => format!("{RECOVERY_OFFER}. This is the latest of {count} boards."),
    });
    ui.label(frame.controller.recovery_copies.last().and_then(|path| describe_copy(path)).unwrap_or_default());
    ui.horizontal(|ui| {
        frame.button(ui, "Recover", Action::Recover);
        frame.button(ui, "Later", Action::PostponeRecovery);
        frame.button(ui, "Discard", Action::DeleteRecoveryCopy);
    });
}

fn paste_buttons(ui: &mut Ui, frame: &mut Frame) {
    ui.strong(if ui.input(egui::InputState::has_touch_screen) { "Tap to place" } else { "Click to place" });
    for mode in PasteMode::ALL {
        let meaning = ["Adds its cells", "Replaces all in its box", "Flips the cells under its own"][mode as usize];
        let button = ui.selectable_label(mode == frame.controller.paste_mode, format!("{mode:?}"));
        frame.on_click(button.on_hover_text(format!("{meaning} (Shift+M)")), Action::SetPasteMode(mode));
    }
    turn_buttons(ui, frame);
    frame.button(ui, "Cancel", Action::Escape);
}

fn show_minimap(context: &Context, area: egui::Rect, texture: egui::TextureId, frame: &mut Frame) -> Option<Viewport> {
    let (controller, visible) = (frame.controller, frame.controller.viewpoint.visible());
    let whole = controller.status.universe.board().or(controller.status.census.bounds)?;
    let is_zoomed_in = whole.width / 2 > visible.width || whole.height / 2 > visible.height;
    if !is_zoomed_in
        || whole.width.max(whole.height) < MINIMAP_FROM_CELLS
        || area.size().min_elem() < 1.5 * MINIMAP_POINTS
    {
        return None;
    }
    let viewport = Viewport::fitting(whole, [MINIMAP_POINTS.into(); 2], controller.viewpoint.lattice);
    let side = MINIMAP_POINTS.min(area.size().min_elem() / 4.0).round();
    card(context, area, Align2::LEFT_BOTTOM, "minimap", |ui| {
        let image =
            ui.add(egui::Image::new((texture, vec2(side, side))).alt_text("Minimap").sense(Sense::CLICK | Sense::DRAG));
        let projection = Projection {
            viewport,
            lattice: controller.viewpoint.lattice,
            middle: image.rect.center(),
            pixels_per_point: MINIMAP_POINTS / side,
        };
        // As hexagons, these two are the corners of the view itself.
        let [first, _, last, _] = projection.corners(visible, f64::INFINITY);
        let marker = egui::Rect::from_two_pos(first, last);
        let marker = egui::Rect::from_center_size(marker.center(), marker.size().max(vec2(5.0, 5.0)));
        for (width, rgb) in [(4.0, controller.theme.background), (2.0, controller.theme.live)] {
            ui.painter_at(image.rect).rect_stroke(marker, 0.0, Stroke::new(width, colour(rgb)), StrokeKind::Middle);
        }
        let pointer = image.interact_pointer_pos().map(|position| image.rect.clamp(position));
        frame.actions.extend(pointer.map(|position| Action::LookAt(projection.cell(position))));
    });
    Some(viewport)
}
