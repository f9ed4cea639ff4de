//! The panel beside the board.

use egui::{CollapsingHeader, RichText, ScrollArea, Ui};

use super::{Frame, board_form::BoardForm, colour, density::show_density_slider, gallery::Gallery, graph, objects};
use crate::{
    render::Theme,
    session::{
        action::{Action, FileJob, Switch},
        messages::Command,
        paste::Turn,
        preferences::Tab,
    },
};

const NARROWEST: f32 = 250.0;
/// The lines of comments that the panel has. The rest are in their pane.
const COMMENT_LINES: usize = 3;

#[derive(Default)]
pub(super) struct Panel {
    form: BoardForm,
    gallery: Gallery,
}

/// On a narrow screen it goes under the board.
pub(super) fn is_below(context: &egui::Context) -> bool {
    context.content_rect().width() < 2.0 * NARROWEST
}

fn section(ui: &mut Ui, title: &str, frame: &mut Frame, contents: impl FnOnce(&mut Ui, &mut Frame)) {
    ui.separator();
    let header = CollapsingHeader::new(RichText::new(title).strong()).open(Some(!frame.panels.folded.contains(title)));
    if header.show_unindented(ui, |ui| contents(ui, frame)).header_response.clicked()
        && !frame.panels.folded.remove(title)
    {
        frame.panels.folded.insert(title.into());
    }
}

impl Panel {
    pub fn show(&mut self, ui: &mut Ui, frame: &mut Frame) {
        if is_below(ui.ctx()) {
            let sheet = egui::Panel::bottom("sheet").resizable(false).exact_size(ui.available_height() * 0.55);
            sheet.show(ui, |ui| self.tabs(ui, frame));
            return;
        }
        let widest = (ui.available_width() * 0.6).max(NARROWEST);
        let panel = egui::Panel::right("panel").resizable(true).default_size(frame.panels.panel_width.into());
        let panel = panel.size_range(NARROWEST..=widest).show(ui, |ui| self.tabs(ui, frame));
        if ui.input(|input| input.pointer.any_released()) && panel.response.rect.width() < widest {
            frame.panels.panel_width = panel.response.rect.width().round() as u16;
        }
    }

    fn tabs(&mut self, ui: &mut Ui, frame: &mut Frame) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for tab in [Tab::Board, Tab::Objects, Tab::Patterns, Tab::Files] {
                ui.selectable_value(&mut frame.panels.tab, tab, format!("{tab:?}"));
            }
        });
        ui.separator();
        match frame.controller.preferences.panels.tab {
            Tab::Board => _ = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.board(ui, frame)),
            Tab::Patterns => self.gallery.show(ui, &frame.controller.library, "Search: gun, period 3, Gosper…", frame),
            Tab::Objects => objects::show_list(ui, &mut self.gallery, frame),
            Tab::Files => self.files(ui, frame),
        }
    }

    /// What belongs to this board comes first.
    fn board(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let controller = frame.controller;
        about(ui, frame);
        if controller.selection.is_some() {
            section(ui, "Selection", frame, selection);
        }
        section(ui, "Population", frame, population);
        if controller.status.seed.is_some() {
            section(ui, "Soup", frame, |ui, frame| self.form.show_soup(ui, frame));
        }
        section(ui, "Rule and edges", frame, |ui, frame| self.form.show(ui, frame));
        section(ui, "Look", frame, look);
    }

    fn files(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let controller = frame.controller;
        let recent = |ui: &mut Ui, frame: &mut Frame| {
            for path in &controller.preferences.recent {
                let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
                let button = ui.add(egui::Button::selectable(false, name).truncate());
                frame.on_click(button.on_hover_text(path.display().to_string()), Action::Open(path.clone()));
            }
        };
        ui.horizontal(|ui| {
            frame.button(ui, "Open a folder", Action::ChooseFolder);
            if controller.folder.is_some() && !controller.preferences.recent.is_empty() {
                ui.menu_button("Recent", |ui| recent(ui, frame));
            }
        });
        let Some(folder) = &controller.folder else {
            ui.weak("A folder or a zip file that is opened or dropped is listed here.");
            if !controller.preferences.recent.is_empty() {
                ui.separator();
                ui.strong("Recent");
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| recent(ui, frame));
            }
            return;
        };
        ui.add(egui::Label::new(RichText::new(&folder.title).strong()).truncate());
        self.gallery.show(ui, folder, "Search the names", frame);
    }
}

fn about(ui: &mut Ui, frame: &mut Frame) {
    let status = &frame.controller.status;
    let file = status.file.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy());
    let short = |text: &str| text.chars().take(200).collect::<String>();
    let unnamed = if status.seed.is_some() { "Soup" } else { "Untitled" };
    let title = status.about.name.as_deref().or(file.as_deref()).unwrap_or(unnamed);
    ui.add(egui::Label::new(RichText::new(short(title)).heading().strong()).truncate());
    if let Some(file) = file.as_deref().filter(|&file| file != title) {
        ui.add(egui::Label::new(RichText::new(file).weak()).truncate());
    }
    // A soup's own section says all that its comment does.
    let comments = if status.seed.is_some() { &[] } else { &status.about.comments[..] };
    for line in comments.iter().filter(|line| !line.is_empty()).take(COMMENT_LINES) {
        ui.add(egui::Label::new(short(line)).truncate());
    }
    ui.horizontal_wrapped(|ui| {
        if !comments.is_empty() {
            frame.button(ui, "Comments", Action::Toggle(Switch::Comments));
        }
        frame.button(ui, "New soup", Action::NewSoup(None));
        frame.button(ui, "Clear", Action::Clear);
    });
}

fn population(ui: &mut Ui, frame: &mut Frame) {
    graph::show(ui, &frame.controller.status.graph, colour(frame.controller.theme.dying));
    ui.horizontal_wrapped(|ui| {
        frame.button(ui, "Identify", Action::Identify);
        frame.button(ui, "Until stable", Action::Board(Command::Settle));
        frame.button(ui, "CSV", Action::ChooseFile(FileJob::SaveGraph));
    });
}

fn look(ui: &mut Ui, frame: &mut Frame) {
    let current = frame.controller.theme;
    ui.horizontal_wrapped(|ui| {
        frame.switch(ui, "Trails", Switch::Trails);
        frame.switch(ui, "Grid", Switch::Lines);
        frame.switch(ui, "Auto-fit", Switch::AutoFit);
    });
    ui.horizontal_wrapped(|ui| {
        let menu = egui::ComboBox::from_id_salt("theme").width(0.0).selected_text(current.name).show_ui(ui, |ui| {
            for theme in Theme::ALL {
                frame.on_click(ui.selectable_label(theme == current, theme.name), Action::SetTheme(theme));
            }
        });
        menu.response.accessible_name("Theme");
        frame.button(ui, "Picture", Action::Screenshot);
        frame.button_if(ui, frame.controller.status.recorded.is_none(), "Record", Action::Record);
    });
}

/// The buttons that a selection and a paste share.
pub(super) fn turn_buttons(ui: &mut Ui, frame: &mut Frame) {
    for (label, action) in [
        ("Turn left", Action::Turn(Turn::Anticlockwise)),
        ("Turn right", Action::Turn(Turn::Clockwise)),
        ("Advance", Action::Advance),
        ("Flip X", Action::Turn(Turn::LeftRight)),
        ("Flip Y", Action::Turn(Turn::UpDown)),
    ] {
        frame.button(ui, label, action);
    }
}

fn selection(ui: &mut Ui, frame: &mut Frame) {
    ui.horizontal_wrapped(|ui| {
        turn_buttons(ui, frame);
        for (label, action) in [
            ("Shrink", Action::Shrink),
            ("Cut", Action::Cut),
            ("Copy", Action::Copy),
            ("Paste", Action::Paste),
            ("Delete", Action::ClearSelection),
            ("Clear outside", Action::ClearOutside),
        ] {
            frame.button(ui, label, action);
        }
    });
    ui.horizontal(|ui| {
        frame.button(ui, "Fill", Action::FillSelection);
        show_density_slider(ui, frame).0.accessible_name("Density of the fill");
    });
}
