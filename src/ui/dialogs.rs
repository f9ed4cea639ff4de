//! What takes over the window: the questions, the file dialog and the Controls sheet.

use egui::{Context, Id, Modal};

use super::{Frame, controls, file_dialog::FileDialog};
use crate::session::{
    action::{Action, FileJob},
    controller::Dialog,
};

#[derive(Default)]
pub(super) struct Dialogs {
    file: Option<FileDialog>,
}

impl Dialogs {
    pub fn show(&mut self, context: &Context, frame: &mut Frame) {
        if frame.controller.controls {
            controls::show(context, frame);
        }
        self.file.take_if(|_| !matches!(frame.controller.dialog, Some(Dialog::File(_))));
        let Some(dialog) = &frame.controller.dialog else { return };
        let status = &frame.controller.status;
        let is_earlier = status.has_unsaved_edits && !status.shows_unsaved_edits;
        Modal::new(Id::unique("dialog")).show(context, |ui| {
            ui.set_width((context.content_rect().width() - 40.0).clamp(100.0, 440.0));
            let (question, answer) = match dialog {
                Dialog::File(job) => {
                    return self.file.get_or_insert_with(|| FileDialog::new(*job, frame)).show(ui, frame);
                }
                Dialog::Quit if is_earlier => {
                    ("An earlier board has edits that are not saved.".into(), "Quit without saving")
                }
                Dialog::Quit => ("You have edits that are not saved.".into(), "Quit without saving"),
                Dialog::Forget(_) => {
                    ("The history is full, so this cannot be undone. Unsaved edits will be lost.".into(), "Go ahead")
                }
                Dialog::DeleteRecoveryCopy => ("Discard these edits? This cannot be undone.".into(), "Discard them"),
                Dialog::Replace(path, _) => (format!("{} already exists.", path.display()), "Replace"),
            };
            ui.strong(question);
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                match dialog {
                    Dialog::Replace(..) | Dialog::DeleteRecoveryCopy => {}
                    _ if is_earlier => frame.button(ui, "Go back to the edits", Action::ShowUnsaved),
                    _ => frame.button(ui, "Save first", Action::ChooseFile(FileJob::Save)),
                }
                frame.button(ui, answer, Action::Confirm);
                frame.button(ui, "Cancel", Action::Escape);
            });
        });
    }
}
