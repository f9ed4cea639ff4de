//! A path to type, which works on every desktop, and the system's own chooser one click away.

use std::path::PathBuf;

use egui::{
    Key, Modifiers, Ui,
    text::{CCursor, CCursorRange},
};

use super::{Frame, entered};
use crate::{
    formats::Format,
    host::IS_BROWSER,
    session::{
        action::{Action, FileJob, Switch},
        paths::{completions, shared_start},
    },
};

/// The rows of paths on offer.
const ROWS: usize = 6;

pub(super) struct FileDialog {
    job: FileJob,
    path: String,
    /// What the path may go on to be, and the one that the arrow keys are on.
    offers: Vec<String>,
    offer: Option<usize>,
    /// The characters to select once the field is there.
    selected: Option<[usize; 2]>,
    #[cfg(not(target_family = "wasm"))]
    chooser: super::system_chooser::SystemChooser,
}

impl FileDialog {
    pub fn new(job: FileJob, frame: &Frame) -> Self {
        let status = &frame.controller.status;
        let path = match (job, &status.file) {
            (FileJob::Open, _) => String::new(),
            (FileJob::SaveGraph, _) => "population.csv".into(),
            (FileJob::SaveObjects, _) => "objects.csv".into(),
            (FileJob::Record, _) => "life.gif".into(),
            (FileJob::Save, Some(file)) if file.is_file() => file.display().to_string(),
            (FileJob::Save, Some(member)) => member.file_name().unwrap_or_default().display().to_string(),
            (FileJob::Save, None) if Format::needs_tree(status.census.bounds) => "pattern.mc".into(),
            (FileJob::Save, None) => "pattern.rle".into(),
        };
        // All of it is selected, so that typing replaces the suggestion.
        let selected = Some([0, path.chars().count()]);
        let mut dialog = Self {
            job,
            path,
            offers: Vec::new(),
            offer: None,
            selected,
            #[cfg(not(target_family = "wasm"))]
            chooser: Default::default(),
        };
        dialog.make_offers(frame);
        dialog
    }

    fn make_offers(&mut self, frame: &Frame) {
        let recent = frame.controller.preferences.recent.iter().map(|path| path.display().to_string());
        self.offers =
            if self.path.is_empty() && self.job == FileJob::Open { recent.collect() } else { completions(&self.path) };
        self.offer = None;
    }

    fn fill_in(&mut self, path: String, frame: &Frame) {
        (self.selected, self.path) = (Some([path.chars().count(); 2]), path);
        self.make_offers(frame);
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let (title, hint) = match self.job {
            FileJob::Open => {
                ("Open a pattern", "A file, a folder, a zip file, a built-in name or an apgcode. Tab completes.")
            }
            FileJob::Save => ("Save the board", "Ends in .rle, .cells, .lif, .mc, .pbm or .pgm, with or without .gz."),
            FileJob::SaveGraph => ("Save the graph", "The points of the population graph, as CSV."),
            FileJob::SaveObjects => ("Save the objects", "Each kind and its count, as CSV."),
            FileJob::Record if IS_BROWSER => ("Record the view", "A GIF, which is downloaded when you stop it."),
            FileJob::Record => ("Record the view", "Ends in .gif or .mp4. It goes on until you stop it."),
        };
        let heading = ui.heading(title);
        let field = egui::TextEdit::singleline(&mut self.path).desired_width(f32::INFINITY).lock_focus(true);
        let field = ui.add(field).labelled_by(heading.id);
        if field.changed() {
            self.make_offers(frame);
        }
        self.take_keys(ui, frame);
        let mut is_chosen = entered(field.clone());
        ui.weak(hint);
        is_chosen |= self.show_offers(ui, frame);
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        if let Some([start, end]) = self.selected.take() {
            let mut state = egui::text_edit::TextEditState::default();
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(start), CCursor::new(end))));
            state.store(ui.ctx(), field.id);
            ui.ctx().request_repaint();
        }
        if self.job == FileJob::Record {
            frame.switch(ui, "Show the generation", Switch::Counter);
        }
        #[cfg(not(target_family = "wasm"))]
        if self.chooser.was_closed {
            ui.weak("No file was chosen. If no chooser opened, this desktop has none: type the path.");
        }
        let buttons = ui.horizontal(|ui| {
            let chosen = (ui.button("OK").clicked() || is_chosen).then(|| PathBuf::from(self.path.trim()));
            #[cfg(not(target_family = "wasm"))]
            let chosen = self.chooser.show(ui, self.job, self.path.trim().as_ref()).or(chosen);
            frame.button(ui, "Cancel", Action::Escape);
            chosen
        });
        frame.actions.extend(
            buttons.inner.filter(|path| !path.as_os_str().is_empty()).map(|path| Action::UseFile(self.job, path)),
        );
    }

    /// Tab completes as far as all offers agree, and the arrows go through them.
    fn take_keys(&mut self, ui: &Ui, frame: &Frame) {
        let is_pressed =
            |key: Key| !self.offers.is_empty() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [tab, up, down] = [Key::Tab, Key::ArrowUp, Key::ArrowDown].map(is_pressed);
        let shared = if self.offer.is_some() { &self.path } else { shared_start(&self.offers) };
        if tab && shared.len() >= self.path.len() {
            self.fill_in(shared.into(), frame);
        } else if up || down {
            let count = self.offers.len();
            let next = self
                .offer
                .map_or(if up { count - 1 } else { 0 }, |offer| (offer + if up { count - 1 } else { 1 }) % count);
            (self.offer, self.path) = (Some(next), self.offers[next].clone());
            self.selected = Some([self.path.chars().count(); 2]);
        }
    }

    /// Tells whether a file to open was clicked.
    fn show_offers(&mut self, ui: &mut Ui, frame: &Frame) -> bool {
        let rows = if self.job == FileJob::Open { ROWS } else { ROWS / 3 };
        let (first, mut clicked) = (self.offer.map_or(0, |offer| offer.saturating_sub(rows - 1)), None);
        let is_recent = self.path.is_empty() && self.job == FileJob::Open;
        ui.vertical(|ui| {
            // The field stays where it is as the list changes.
            ui.set_height((rows + 1) as f32 * (ui.spacing().interact_size.y + ui.spacing().item_spacing.y + 2.0));
            if is_recent && !self.offers.is_empty() {
                ui.strong("Recent");
            }
            for (index, path) in self.offers.iter().enumerate().skip(first).take(rows) {
                let start = path[..path.len() - usize::from(path.ends_with(std::path::is_separator))]
                    .rfind(std::path::is_separator);
                let (folder, name) = path.split_at(start.map_or(0, |index| index + 1));
                let button = egui::Button::selectable(self.offer == Some(index), name).truncate();
                if ui.add(button).on_hover_text(format!("{folder}{name}")).clicked() {
                    clicked = Some(path.clone());
                }
            }
            match self.offers.len().saturating_sub(first + rows) {
                _ if is_recent => {}
                0 => {}
                more => _ = ui.weak(format!("and {more} more")),
            }
        });
        let Some(path) = clicked else { return false };
        self.fill_in(path, frame);
        self.job == FileJob::Open && !self.path.ends_with(std::path::is_separator)
    }
}
