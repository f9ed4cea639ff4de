//! The sheet of keys.

use egui::{Align2, Context, RichText, Ui};

use super::{Frame, bindings};
use crate::session::action::{Action, Switch};

/// In points.
const KEYS_WIDTH: f32 = 108.0;
const LEAST_COLUMN: f32 = 285.0;
const WIDEST: f32 = 1220.0;

type Group = (&'static str, Vec<(String, &'static str)>);

fn table(ui: &mut Ui, (title, rows): Group) {
    ui.label(RichText::new(title).heading().size(15.0).strong());
    let rest = ui.available_width() - KEYS_WIDTH - 16.0;
    egui::Grid::new(title).striped(true).min_row_height(14.0).show(ui, |ui| {
        for (keys, meaning) in rows {
            for (text, width) in [(RichText::new(keys).strong(), KEYS_WIDTH), (RichText::new(meaning), rest)] {
                ui.vertical(|ui| {
                    ui.set_width(width);
                    ui.add(egui::Label::new(text).wrap());
                });
            }
            ui.end_row();
        }
    });
    ui.add_space(8.0);
}

pub(super) fn show(context: &Context, frame: &mut Frame) {
    let room = context.content_rect().size() - egui::vec2(36.0, 80.0);
    let is_mac = bindings::is_on_mac(context);
    let keys = bindings::groups(is_mac).map(|(title, group)| {
        (title, group.iter().map(|binding| (binding.keys_text(is_mac), binding.meaning)).collect())
    });
    let mouse: Group =
        ("Mouse and touch", bindings::MOUSE.map(|(gesture, meaning)| (gesture.to_owned(), meaning)).to_vec());
    let mut groups: Vec<Group> = keys.into_iter().chain([mouse]).collect();
    groups.rotate_right(context.input(egui::InputState::has_touch_screen).into());
    let (mut open, width) = (true, room.x.clamp(1.0, WIDEST));
    let window = egui::Window::new("Keys and mouse").open(&mut open).collapsible(false).resizable(false);
    window.order(egui::Order::Foreground).anchor(Align2::CENTER_CENTER, [0.0; 2]).show(context, |ui| {
        ui.set_width(width);
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.columns(((width / LEAST_COLUMN) as usize).max(1), |columns| {
                for group in groups.drain(..) {
                    let shortest = columns.iter_mut().min_by(|a, b| a.cursor().top().total_cmp(&b.cursor().top()));
                    table(shortest.expect("there is a column"), group);
                }
            });
        });
    });
    frame.actions.extend((!open).then_some(Action::Toggle(Switch::Controls)));
}
