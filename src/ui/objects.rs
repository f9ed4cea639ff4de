//! The board's objects: their list, the marks on those of one kind, and the name of the one under the pointer.

use egui::{Painter, RichText, Stroke, StrokeKind, Ui};

use super::{Frame, colour, gallery::Gallery, projection::Projection};
use crate::{
    model::{
        count::grouped,
        geometry::{Point, Rect},
    },
    session::{
        action::{Action, FileJob},
        controller::Controller,
        messages::Command,
    },
};

/// With more in view, an even sample of them is marked.
const MOST_MARKS: usize = 2000;
/// In points.
const LEAST_MARK: f32 = 9.0;
/// The pointer rests once it has been still for this long.
const RESTING_SECONDS: f32 = 0.3;

pub(super) fn show_list(ui: &mut Ui, gallery: &mut Gallery, frame: &mut Frame) {
    let Some(inventory) = frame.controller.current_inventory() else {
        frame.button(ui, "Count the objects", Action::Board(Command::CountObjects));
        ui.weak("Runs the board until only still lifes, oscillators and departing spaceships remain, and lists them.");
        return;
    };
    let counted = &inventory.counted;
    let total: u64 = counted.ash.counts.iter().map(|(_, count)| count).sum();
    let some = |count: u64, noun: &str| format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" });
    ui.strong(format!("{} of {}", some(total, "object"), some(counted.ash.counts.len() as u64, "kind")));
    ui.label(format!("Settled {} generation {}", if counted.is_first { "at" } else { "by" }, grouped(counted.from)));
    ui.horizontal(|ui| {
        frame.on_click(
            ui.checkbox(&mut { inventory.is_rarest_first }, "Rarest first"),
            Action::RarestFirst(!inventory.is_rarest_first),
        );
        frame.button(ui, "Save as CSV", Action::ChooseFile(FileJob::SaveObjects));
    });
    ui.horizontal(|ui| {
        frame.button_if(ui, inventory.chosen.is_some(), "Previous", Action::Page(-1));
        frame.button_if(ui, inventory.chosen.is_some(), "Next", Action::Page(1));
        if let Some((kind, index)) = inventory.chosen {
            ui.add(
                egui::Label::new(format!(
                    "{} of {}",
                    grouped(index as u64 + 1),
                    grouped(inventory.places(kind) as u64)
                ))
                .truncate(),
            );
        }
    });
    gallery.show(ui, &inventory.listing, "Search: boat, p2, xs8…", frame);
}

fn mark(painter: &Painter, projection: Projection, cells: Rect, stroke: Stroke) {
    let around = egui::Rect::from_points(&projection.corners(cells, Projection::PAST_ANY_WINDOW)).expand(3.0);
    let around = egui::Rect::from_center_size(around.center(), around.size().max(egui::Vec2::splat(LEAST_MARK)));
    painter.rect_stroke(around, 3.0, stroke, StrokeKind::Outside);
}

pub(super) fn paint_marks(painter: &Painter, projection: Projection, controller: &Controller) {
    let (visible, theme) = (controller.viewpoint.visible(), controller.theme);
    let shown: Vec<(Rect, bool)> =
        controller.highlights().filter(|(cells, _)| cells.intersection(visible).is_some()).collect();
    for (index, &(cells, is_current)) in shown.iter().enumerate() {
        if is_current || index % shown.len().div_ceil(MOST_MARKS) == 0 {
            mark(painter, projection, cells, Stroke::new(if is_current { 3.0 } else { 1.2 }, colour(theme.hot())));
        }
    }
}

/// The cell under the pointer, if that rests there on a paused board whose cells can be seen.
pub(super) fn resting_cell(ui: &Ui, controller: &Controller, cursor: Option<Point>) -> Option<Point> {
    let cell =
        cursor.filter(|_| !controller.running && controller.paste.is_none() && controller.viewpoint.zoom() >= 1.0)?;
    let (still, is_down) = ui.input(|input| {
        (input.pointer.time_since_last_movement().min(input.pointer.time_since_last_click()), input.pointer.any_down())
    });
    if still < RESTING_SECONDS {
        ui.ctx().request_repaint_after_secs(RESTING_SECONDS - still);
    }
    (still >= RESTING_SECONDS && !is_down).then_some(cell)
}

pub(super) fn paint_name(painter: &Painter, projection: Projection, controller: &Controller, cursor: Option<Point>) {
    let Some((_, Some((object, cells)))) = controller.status.named.as_ref().filter(|(cell, _)| Some(*cell) == cursor)
    else {
        return;
    };
    mark(painter, projection, *cells, Stroke::new(1.0, colour(controller.theme.dying)));
    let corner = projection.corners(*cells, Projection::PAST_ANY_WINDOW)[3].max(painter.clip_rect().min)
        + egui::vec2(-4.0, 10.0);
    let card = egui::Area::new(egui::Id::unique("name")).order(egui::Order::Tooltip).interactable(false);
    card.fixed_pos(corner).constrain_to(painter.clip_rect()).show(painter.ctx(), |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            object.name.into_iter().for_each(|name| _ = ui.strong(name));
            ui.label(object.description());
            let code = object.apgcode.iter().filter(|code| code.len() <= 64);
            code.for_each(|code| _ = ui.label(RichText::new(code).monospace()));
        });
    });
}
