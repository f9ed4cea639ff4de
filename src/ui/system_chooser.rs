//! The desktop's own file chooser, which the file dialog offers.

use std::{
    path::{Path, PathBuf},
    sync::mpsc,
};

use egui::{Context, Ui};

use crate::{host::tasks::Task, session::action::FileJob};

#[derive(Default)]
pub(super) struct SystemChooser {
    /// While it is open.
    answer: Option<mpsc::Receiver<Option<PathBuf>>>,
    pub was_closed: bool,
}

impl SystemChooser {
    /// Shows its buttons. Gives the path that was chosen, once one has been.
    pub fn show(&mut self, ui: &mut Ui, job: FileJob, start: &Path) -> Option<PathBuf> {
        for (label, is_folder) in
            [("Browse…", false), ("Folder…", true)].into_iter().take(1 + usize::from(job == FileJob::Open))
        {
            if ui.add_enabled(self.answer.is_none(), egui::Button::new(label)).clicked() {
                self.answer = Some(browse(ui.ctx().clone(), (job, is_folder), start));
            }
        }
        let chosen = self.answer.as_ref()?.try_recv().ok()?;
        (self.answer, self.was_closed) = (None, true);
        ui.ctx().request_repaint();
        chosen
    }
}

/// Opens the chooser without stopping the frame loop.
fn browse(context: Context, (job, is_folder): (FileJob, bool), start: &Path) -> mpsc::Receiver<Option<PathBuf>> {
    let ((sender, receiver), name) =
        (mpsc::channel(), start.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let folder = start
        .parent()
        .filter(|folder| folder.is_dir())
        .map_or_else(|| std::env::current_dir().unwrap_or_default(), Into::into);
    let dialog = rfd::AsyncFileDialog::new().set_directory(folder);
    Task::spawn(async move || {
        let file = match job {
            _ if is_folder => dialog.pick_folder().await,
            FileJob::Open => dialog.pick_file().await,
            _ => dialog.set_file_name(name).save_file().await,
        };
        if sender.send(file.map(|file| file.path().into())).is_ok() {
            context.request_repaint();
        }
    });
    receiver
}
