//! The interface. It shows the controller's state, and turns input into actions.

mod bindings;
mod board_form;
mod canvas;
mod comments;
mod controls;
mod density;
mod dialogs;
mod file_dialog;
mod gallery;
mod graph;
mod objects;
mod overlays;
mod panel;
mod pictures;
mod projection;
mod status;
mod style;
#[cfg(not(target_family = "wasm"))]
mod system_chooser;
#[cfg(test)]
mod tests;
mod toolbar;

use egui::{Context, Response, Ui};

pub(crate) use overlays::MINIMAP_POINTS;
#[cfg(target_family = "wasm")]
pub(crate) use status::spoken_status;

use self::style::colour;
use crate::{
    render::{Theme, Viewport},
    session::{
        action::{Action, Switch},
        controller::Controller,
        messages::Watched,
        preferences::Panels,
    },
};

/// The controller to read, and the actions to apply when the frame is done.
struct Frame<'a> {
    controller: &'a Controller,
    actions: Vec<Action>,
    /// As the user is arranging them.
    panels: Panels,
}

impl Frame<'_> {
    /// Emits `action` on a click. Its tooltip comes from the table of keys.
    fn on_click(&mut self, response: Response, action: Action) {
        let is_mac = bindings::is_on_mac(&response.ctx);
        let response = match bindings::all(is_mac).iter().find(|binding| binding.action == action) {
            Some(binding) => response.on_hover_text(format!("{} ({})", binding.meaning, binding.keys_text(is_mac))),
            None => response,
        };
        self.actions.extend(response.clicked().then_some(action));
    }

    fn button(&mut self, ui: &mut Ui, label: &str, action: Action) {
        self.button_if(ui, true, label, action);
    }

    fn button_if(&mut self, ui: &mut Ui, enabled: bool, label: &str, action: Action) {
        self.on_click(ui.add_enabled(enabled, egui::Button::new(label)), action);
    }

    fn switch(&mut self, ui: &mut Ui, label: &str, switch: Switch) {
        self.on_click(ui.checkbox(&mut self.controller.is_on(switch), label), Action::Toggle(switch));
    }
}

/// What the interface keeps from frame to frame: text being typed, drags, and textures.
#[derive(Default)]
pub(crate) struct Interface {
    toolbar: toolbar::Toolbar,
    panel: panel::Panel,
    canvas: canvas::Canvas,
    dialogs: dialogs::Dialogs,
    overlays: overlays::Overlays,
    styled: Option<(Theme, bool)>,
    magnification: Option<f32>,
}

/// What the window has to draw under the interface.
pub(crate) struct Layout {
    /// The part of the window that shows the board, in points.
    pub canvas: egui::Rect,
    /// The camera for the minimap, if it is on show. Its zoom is in points.
    pub minimap: Option<Viewport>,
}

impl Interface {
    /// Runs one frame. `minimap` is the texture that the window draws the minimap into.
    pub fn show(&mut self, ui: &mut Ui, controller: &mut Controller, minimap: egui::TextureId) -> Layout {
        let context = ui.ctx().clone();
        controller.sync();
        if refuse_long_pastes(&context) {
            controller.complain("the clipboard holds too much for a field; to place a pattern, paste it on the board");
        }
        let look = (controller.theme, style::is_compact(&context));
        if self.styled.replace(look) != Some(look) {
            style::apply(&context, controller.theme);
            ui.set_style(context.global_style());
        }
        let magnification = style::magnification(&context);
        if self.magnification.replace(magnification) != Some(magnification) {
            context.set_zoom_factor(magnification);
        }
        // A click that closes a menu or ends the typing is not meant for the board.
        let is_elsewhere = context.any_popup_open() || context.egui_wants_keyboard_input();
        let (actions, panels) = (keys_and_drops(&context, controller), controller.preferences.panels.clone());
        let mut frame = Frame { controller, actions, panels };
        if controller.interface {
            egui::Panel::top("toolbar").show(ui, |ui| self.toolbar.show(ui, &mut frame));
            egui::Panel::bottom("status").show(ui, |ui| status::show(ui, controller, self.canvas.cursor));
            if frame.panels.shows_panel {
                self.panel.show(ui, &mut frame);
            }
            if frame.panels.shows_comments {
                comments::show(ui, &mut frame);
            }
        }
        let area = ui.available_rect_before_wrap();
        // The panels' edges are dragged from either side.
        let edges = [frame.panels.shows_panel && !panel::is_below(&context), frame.panels.shows_comments]
            .map(|is_shown| f32::from(is_shown && controller.interface));
        let handles = egui::Vec2::from(edges) * (ui.style().interaction.resize_grab_radius_side + 1.0);
        self.canvas.interact(
            ui,
            (area, area.with_max_x(area.max.x - handles.x).with_max_y(area.max.y - handles.y)),
            is_elsewhere || controller.dialog.is_some(),
            &mut frame,
        );
        controller.worker.watch(Watched {
            cell: self.canvas.cursor.filter(|_| controller.status.rule.states() > 2),
            selection: controller.selection.filter(|_| !self.canvas.is_selecting()),
            object: objects::resting_cell(ui, controller, self.canvas.cursor),
        });
        let minimap = self.overlays.show(&context, area, minimap, &mut frame);
        self.dialogs.show(&context, &mut frame);

        let Frame { mut actions, panels, .. } = frame;
        if panels != controller.preferences.panels {
            actions.insert(0, Action::Arrange(panels));
        }
        let acted = !actions.is_empty();
        actions.into_iter().for_each(|action| controller.apply(action));
        let pixels = area.size().max(egui::Vec2::splat(1.0)) * context.pixels_per_point();
        let seconds = context.input(|input| input.stable_dt.min(0.1));
        // A new magnification takes effect only in the next frame.
        let scale = context.pixels_per_point() / context.zoom_factor() * magnification;
        if controller.move_camera(([pixels.x.into(), pixels.y.into()], scale.into()), seconds.into()) || acted {
            context.request_repaint();
        }
        if !controller.is_idle() {
            context.request_repaint_after_secs(0.1);
        }
        self.canvas.paint(ui, area, controller);
        Layout { canvas: area, minimap }
    }
}

/// Takes out of the input any paste that is too long for a text field, which would lay out all of it. Tells whether
/// there was one.
fn refuse_long_pastes(context: &Context) -> bool {
    /// The longest path.
    const MOST_BYTES: usize = 4096;
    let is_too_long = |event: &mut egui::Event| matches!(event, egui::Event::Paste(text) if text.len() > MOST_BYTES);
    context.input_mut(|input| input.events.extract_if(.., is_too_long).count() > 0)
}

fn keys_and_drops(context: &Context, controller: &Controller) -> Vec<Action> {
    let is_typing = context.egui_wants_keyboard_input() && controller.dialog.is_none();
    let is_mac = bindings::is_on_mac(context);
    let actions: Vec<Action> = context.input(|input| {
        let pressed = input.events.iter().filter_map(|event| match *event {
            // A held key must not queue work faster than the board can do it.
            egui::Event::Key { key, modifiers, pressed: true, repeat, .. }
                if !is_typing || !is_for_typing(key, modifiers) =>
            {
                bindings::action_for(key, modifiers, is_mac)
                    .filter(|action| !repeat || controller.is_idle() || !is_work(action))
            }
            _ => None,
        });
        let dropped = input.raw.dropped_files.first().map(|file| Action::Open(file.path().into()));
        pressed.filter(|action| controller.dialog.is_none() || *action == Action::Escape).chain(dropped).collect()
    });
    // Tab would also move the keyboard to the toolbar. Shift+Tab still does.
    if actions.contains(&Action::NextStep) {
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
    let is_shift_tab = |event: &egui::Event| matches!(event, egui::Event::Key { key: egui::Key::Tab, pressed: true, modifiers, .. } if modifiers.shift);
    // From the board it goes to the first button, as the last widget may be invisible, or delete something.
    if !context.egui_wants_keyboard_input() && context.input(|input| input.events.iter().any(is_shift_tab)) {
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::Next));
    }
    actions
}

/// Whether a key is the interface's, and so not the browser's.
#[cfg(target_family = "wasm")]
pub(crate) fn takes_key(context: &Context, key: egui::Key, modifiers: egui::Modifiers, is_typing: bool) -> bool {
    let is_it =
        |shortcut: &egui::KeyboardShortcut| shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers);
    !(is_typing && is_for_typing(key, modifiers))
        && bindings::all(bindings::is_on_mac(context)).iter().flat_map(|binding| &binding.keys).any(is_it)
}

fn is_work(action: &Action) -> bool {
    use Action::{Advance, Board, NewSoup, NextStep, Nudge, Page, Turn};
    matches!(action, Board(_) | NextStep | NewSoup(_) | Page(_) | Turn(_) | Nudge(_) | Advance)
}

/// Whether a key may mean something to a text field.
fn is_for_typing(key: egui::Key, modifiers: egui::Modifiers) -> bool {
    use egui::Key::{F1, F12, H, O, PageDown, PageUp, Q, S};
    !((F1..=F12).contains(&key)
        || [PageUp, PageDown].contains(&key)
        || modifiers.command && [H, O, Q, S].contains(&key))
}

/// Whether Enter has just ended the typing in a field.
fn entered(field: Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}
