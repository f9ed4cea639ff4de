//! The pane of a pattern's comments.

use egui::{RichText, ScrollArea, Sense, TextStyle, Ui};
use linkify::{LinkFinder, LinkKind};

use super::Frame;
use crate::session::action::{Action, Switch};

/// Laying out more of a line would slow every frame.
const MOST_CHARACTERS: usize = 2000;

/// The parts of a line, each with where it leads if it is a link. Only the web's own are links.
pub(super) fn parts(line: &str) -> Vec<(&str, Option<String>)> {
    let line = &line[..line.char_indices().nth(MOST_CHARACTERS).map_or(line.len(), |(index, _)| index)];
    let part = |text: &str, is_link: bool| {
        let starts_with =
            |start: &str| is_link && text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
        match starts_with("www.") {
            true => Some(format!("https://{text}")),
            false => (starts_with("http://") || starts_with("https://")).then(|| text.into()),
        }
    };
    let spans = LinkFinder::new().kinds(&[LinkKind::Url]).url_must_have_scheme(false).spans(line);
    spans.map(|span| (span.as_str(), part(span.as_str(), span.kind().is_some()))).collect()
}

pub(super) fn show(ui: &mut Ui, frame: &mut Frame) {
    let (about, tallest) = (&frame.controller.status.about, (ui.available_height() * 0.8).max(60.0));
    let text_id = egui::Id::unique("comments text");
    let pane = egui::Panel::bottom("comments").resizable(true).default_size(frame.panels.comments_height.into());
    let pane = pane.size_range(60.0..=tallest).show(ui, |ui| {
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            ui.strong("Comments");
            frame.button(ui, "Close", Action::Toggle(Switch::Comments));
            if about.comments.is_empty() {
                ui.weak("This pattern has none.");
            }
            if ui.memory(|memory| memory.has_focus(text_id)) {
                ui.weak("Read-only. Escape returns the keys to the board.");
            }
        });
        // After a click, the text has the keyboard as a field would, so that typing runs no shortcut.
        let text_area = ui.interact(ui.available_rect_before_wrap(), text_id, Sense::focusable_noninteractive());
        if text_area.contains_pointer() && ui.input(|input| input.pointer.any_pressed() || input.pointer.any_released())
        {
            text_area.request_focus();
        }
        let height = ui.text_style_height(&TextStyle::Monospace);
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (egui::Vec2::ZERO, height);
        let area = ScrollArea::both()
            .id_salt((&about.name, &frame.controller.status.file))
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, height, about.comments.len(), |ui, rows| {
            for line in &about.comments[rows] {
                ui.horizontal(|ui| {
                    for (text, link) in parts(line) {
                        let text = RichText::new(text).monospace();
                        _ = match link {
                            Some(address) => {
                                ui.add(egui::Hyperlink::from_label_and_url(text, address).open_in_new_tab(true))
                            }
                            None => ui.label(text),
                        };
                    }
                });
            }
        });
    });
    if ui.input(|input| input.pointer.any_released()) && pane.response.rect.height() < tallest {
        frame.panels.comments_height = pane.response.rect.height().round() as u16;
    }
}
