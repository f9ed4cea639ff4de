//! The mouse and fingers on the board, and what is drawn over the cells: selection, brush and paste.

use std::sync::Arc;

use egui::{CursorIcon, Event, PointerButton, Pos2, Stroke, TouchPhase, Ui};

use super::{Frame, bindings, colour, objects, pictures, projection::Projection};
use crate::{
    model::geometry::{Point, Rect},
    session::{
        action::{Action, Tool},
        brush::Segment,
        controller::Controller,
        messages::Command,
        paste::{Paste, PasteMode},
        preview::Preview,
    },
};

/// Points of scrolling that double the zoom.
const WHEEL_POINTS: f64 = 120.0;
/// A finger that moves no farther is still tapping.
const TAP_POINTS: f32 = 8.0;

#[derive(Clone, Copy)]
enum Drag {
    Paint {
        erase: bool,
    },
    Select(Point),
    /// The selection, from this cell.
    Move(Point),
    Pan(Pos2),
    /// A finger has landed here. It does nothing until it moves or lifts, as a second may follow.
    Finger(Pos2),
    /// It lasts until the last finger lifts.
    Pinch,
}

#[derive(Default)]
pub(super) struct Canvas {
    pub cursor: Option<Point>,
    drag: Option<Drag>,
    /// The cell that the pointer was last moved to, or that a new paste was put on.
    hovered: Option<Point>,
    had_paste: bool,
    /// Whether the last scroll came from a Mac's trackpad. That pans, as a pinch zooms there.
    is_trackpad_scroll: bool,
    preview: Option<(Arc<Preview>, egui::TextureHandle)>,
}

/// A brush of less than a pixel would change cells that cannot be seen, so then the painting tools pan.
fn tool_in_effect(controller: &Controller, tool: Tool) -> Tool {
    let is_visible = controller.brush as f64 * controller.viewpoint.zoom() >= 1.0;
    if is_visible || tool == Tool::Select { tool } else { Tool::Pan }
}

impl Canvas {
    pub fn is_selecting(&self) -> bool {
        matches!(self.drag, Some(Drag::Select(_)))
    }

    /// A paste goes where the pointer does, but stays where it was nudged to until that reaches another cell.
    fn hover(&mut self, cell: Point, frame: &mut Frame) {
        if frame.controller.paste.is_some() && self.hovered.replace(cell) != Some(cell) {
            frame.actions.push(Action::Hover(cell));
        }
    }

    /// The board is shown in an `area`, and takes the pointer in its `active` part.
    pub fn interact(
        &mut self,
        ui: &Ui,
        (area, active): (egui::Rect, egui::Rect),
        ignore_presses: bool,
        frame: &mut Frame,
    ) {
        let (controller, projection) = (frame.controller, Projection::new(ui, area, frame.controller));
        let response = ui.interact(active, egui::Id::unique("canvas"), egui::Sense::CLICK | egui::Sense::DRAG);
        let is_ours = |position: Pos2| {
            active.contains(position)
                && !ignore_presses
                && ui.ctx().layer_id_at(position).is_none_or(|layer| layer == ui.layer_id())
        };
        if !std::mem::replace(&mut self.had_paste, controller.paste.is_some()) {
            self.hovered = None;
            let start = projection.cell(response.hover_pos().unwrap_or(area.center()));
            // It comes before any key of this frame that nudges or places the paste.
            frame.actions.splice(..0, controller.paste.as_ref().map(|_| Action::Hover(*self.hovered.insert(start))));
        }
        let (events, is_touching, pinch) =
            ui.input(|input| (input.events.clone(), input.any_touches(), input.multi_touch()));
        let is_finger = is_touching || events.iter().any(|event| matches!(event, Event::Touch { .. }));
        // Each event counts, not only the last of a frame, so that a fast stroke keeps its shape.
        for event in events {
            match (event, self.drag) {
                (Event::PointerButton { pos, button, pressed: true, .. }, None) if is_ours(pos) => match is_finger {
                    true => self.drag = Some(Drag::Finger(pos)),
                    false => self.press(pos, button, projection, frame),
                },
                (Event::MouseWheel { source, .. }, _) => {
                    self.is_trackpad_scroll = source != egui::MouseWheelSource::Wheel && bindings::is_on_mac(ui.ctx())
                }
                (_, Some(Drag::Pinch)) => {}
                (Event::PointerMoved(_), _) if pinch.is_some() => {}
                (Event::PointerMoved(position), None | Some(Drag::Finger(_)))
                    if controller.paste.is_some() && is_ours(position) =>
                {
                    self.hover(projection.cell(position), frame)
                }
                (Event::PointerMoved(position), Some(Drag::Finger(start)))
                    if start.distance(position) > TAP_POINTS && controller.paste.is_none() =>
                {
                    self.press(start, PointerButton::Primary, projection, frame);
                    self.drag_to(position, projection, frame);
                }
                (Event::PointerMoved(position), _) => self.drag_to(position, projection, frame),
                (Event::PointerButton { pos, pressed: false, .. }, Some(Drag::Finger(start))) => {
                    self.press(
                        if controller.paste.is_some() { pos } else { start },
                        PointerButton::Primary,
                        projection,
                        frame,
                    );
                    self.release(frame);
                }
                (
                    Event::PointerButton { pressed: false, .. }
                    | Event::Touch { phase: TouchPhase::Cancel, .. }
                    | Event::WindowFocused(false),
                    _,
                ) => self.release(frame),
                (Event::Key { key: egui::Key::Escape, .. }, Some(Drag::Move(_))) => self.drag = None,
                _ => {}
            }
        }
        self.drag.take_if(|drag| matches!(drag, Drag::Pinch) && !is_touching);
        if let Some(pinch) = pinch.filter(|_| self.drag.is_some()) {
            self.release(frame);
            self.drag = Some(Drag::Pinch);
            let pan = Action::Pan(projection.offset(projection.middle - pinch.translation_delta));
            frame.actions.extend([pan, Action::Zoom(pinch.zoom_delta.into(), projection.offset(pinch.center_pos))]);
        }
        let hover = response.hover_pos().filter(|_| pinch.is_none());
        self.cursor = hover.map(|position| projection.cell(position));
        if let Some(position) = hover {
            let (scroll, mut factor) = ui.input(|input| (input.smooth_scroll_delta, f64::from(input.zoom_delta())));
            if !self.is_trackpad_scroll {
                factor *= (f64::from(scroll.y) / WHEEL_POINTS).exp2();
            } else if scroll != egui::Vec2::ZERO {
                frame.actions.push(Action::Pan(projection.offset(projection.middle - scroll)));
            }
            frame.actions.extend((factor != 1.0).then(|| Action::Zoom(factor, projection.offset(position))));
            ui.ctx().set_cursor_icon(match (self.drag, tool_in_effect(controller, controller.tool)) {
                (Some(Drag::Pan(_)), _) => CursorIcon::Grabbing,
                (_, Tool::Pan) if controller.paste.is_none() => CursorIcon::Grab,
                (_, Tool::Select)
                    if controller.selection.zip(self.cursor).is_some_and(|(rect, cell)| rect.contains(cell))
                        && !self.is_selecting() =>
                {
                    CursorIcon::Move
                }
                _ => CursorIcon::Crosshair,
            });
        }
    }

    fn release(&mut self, frame: &mut Frame) {
        frame.actions.extend(match self.drag.take() {
            Some(Drag::Move(_)) => Some(Action::DropSelection),
            Some(Drag::Paint { .. }) => Some(Action::EndStroke),
            _ => None,
        });
    }

    fn press(&mut self, position: Pos2, button: PointerButton, projection: Projection, frame: &mut Frame) {
        self.drag = None;
        let (controller, cell) = (frame.controller, projection.cell(position));
        let tool = match button {
            PointerButton::Primary if controller.paste.is_some() => {
                self.hover(cell, frame);
                return frame.actions.push(Action::Place);
            }
            PointerButton::Primary => controller.tool,
            PointerButton::Secondary => Tool::Erase,
            _ => Tool::Pan,
        };
        self.drag = Some(match tool_in_effect(controller, tool) {
            Tool::Pick => return frame.actions.push(Action::Board(Command::Pick(cell))),
            Tool::Pan => Drag::Pan(position),
            Tool::Select if controller.selection.is_some_and(|rect| rect.contains(cell)) => Drag::Move(cell),
            Tool::Select => Drag::Select(cell),
            tool => Drag::Paint { erase: tool == Tool::Erase },
        });
        match self.drag {
            // A click with no drag selects nothing.
            Some(Drag::Select(_)) => frame.actions.push(Action::Select(Rect::default())),
            _ => self.drag_to(position, projection, frame),
        }
    }

    fn drag_to(&mut self, position: Pos2, projection: Projection, frame: &mut Frame) {
        let cell = projection.cell(position);
        frame.actions.extend(self.drag.as_mut().and_then(|drag| match drag {
            Drag::Paint { erase } => Some(Action::Paint { to: cell, erase: *erase }),
            Drag::Select(anchor) => Some(Action::Select(Rect::cell(*anchor).union(Rect::cell(cell)))),
            Drag::Move(start) => Some(Action::DragSelection(Point::new(cell.x - start.x, cell.y - start.y))),
            Drag::Finger(_) | Drag::Pinch => None,
            Drag::Pan(last) if *last == position => None,
            Drag::Pan(last) => Some(Action::Pan(
                Projection { middle: position, ..projection }.offset(std::mem::replace(last, position)),
            )),
        }));
    }

    pub fn paint(&mut self, ui: &Ui, area: egui::Rect, controller: &Controller) {
        let (painter, projection) = (ui.painter_at(area), Projection::new(ui, area, controller));
        let (accent, live) = (colour(controller.theme.dying), colour(controller.theme.live));
        let outline = |cells: Rect, fill: f32| {
            let stroke = egui::epaint::PathStroke::new(1.0, accent).outside();
            painter.add(egui::Shape::convex_polygon(projection.outline(cells), accent.gamma_multiply(fill), stroke));
        };
        let by = controller.dragged.as_ref().map(|dragged| dragged.by).unwrap_or_default();
        controller.selection.and_then(|rect| rect.checked_moved(by)).into_iter().for_each(|rect| outline(rect, 0.2));
        objects::paint_marks(&painter, projection, controller);
        objects::paint_name(&painter, projection, controller, self.cursor);
        // However slow a generation is, a stroke shows at once.
        for (_, segment) in &controller.unpainted {
            let [from, to] = [segment.from, segment.to].map(|at| Segment::footprint(at, segment.brush));
            let [start, end] = [from, to].map(|cells| egui::Rect::from_points(&projection.outline(cells)));
            let width = (segment.brush as f64 * projection.viewport.camera.zoom) as f32 / projection.pixels_per_point;
            painter.line_segment([start.center(), end.center()], Stroke::new(width, live.gamma_multiply(0.5)));
            painter.add(egui::Shape::convex_polygon(projection.outline(to), live.gamma_multiply(0.5), Stroke::NONE));
        }
        let lifted =
            controller.dragged.as_ref().and_then(|dragged| dragged.cells.as_ref()).filter(|_| by != Point::default());
        let floating: Option<(&Paste, Point)> =
            controller.paste.as_ref().map(|paste| (paste, controller.paste_at)).or(lifted.map(|cells| (cells, by)));
        self.preview.take_if(|(image, _)| !floating.is_some_and(|(paste, _)| Arc::ptr_eq(image, &paste.preview)));
        match (floating.and_then(|(paste, at)| Some((paste, paste.rect(at)?))), self.cursor) {
            (Some((paste, cells)), _) => {
                let rule = paste.rule;
                let colours = if rule.states() > 2 {
                    controller.theme.state_colours(&rule)
                } else {
                    vec![controller.theme.dying; 2]
                };
                let load = || (paste.preview.clone(), pictures::texture(ui.ctx(), &paste.preview, &colours));
                let (_, texture) = self.preview.get_or_insert_with(load);
                if controller.paste.is_some() {
                    // A copy hides what it will replace.
                    let is_opaque = controller.paste_mode == PasteMode::Copy;
                    let ground = colour(controller.theme.background).gamma_multiply(if is_opaque { 0.85 } else { 0.0 });
                    painter.add(egui::Shape::convex_polygon(projection.outline(cells), ground, Stroke::NONE));
                    outline(cells, 0.1);
                }
                let mut mesh = egui::Mesh::with_texture(texture.id());
                mesh.add_rect_with_uv(
                    area,
                    egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)),
                    egui::Color32::WHITE,
                );
                let [top_left, top_right, bottom_right, bottom_left] = projection.corners(cells, f64::INFINITY);
                let places = [top_left, top_right, bottom_left, bottom_right];
                mesh.vertices.iter_mut().zip(places).for_each(|(vertex, place)| vertex.pos = place);
                painter.add(mesh);
            }
            (None, Some(cursor)) if matches!(tool_in_effect(controller, controller.tool), Tool::Draw | Tool::Erase) => {
                outline(Segment::footprint(cursor, controller.brush), 0.0);
            }
            _ => {}
        }
    }
}
