//! The task that a session runs as, and the handle on it.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, mpsc},
};

use futures_channel::mpsc::{UnboundedSender, unbounded};

use super::{
    messages::{Command, Event, Shared, Status, Watched, Work},
    recovery::Recovery,
    running::{Finished, Session},
};
use crate::{
    engine::Error,
    gpu::Gpu,
    host::{RecoveryStore, lock, tasks::Task},
    model::progress::Progress,
    render::subject::Sight,
    simulation::history::History,
};

pub(crate) struct Worker {
    commands: UnboundedSender<Command>,
    pub events: mpsc::Receiver<Event>,
    shared: Arc<Mutex<Shared>>,
    pub progress: Progress,
    pub commands_sent: u64,
    task: Task<Finished>,
}

impl Worker {
    /// `places` are the board's file and the folders of rules. `wake` is called whenever there is something new to show.
    pub async fn spawn(
        gpu: &Gpu,
        mut history: History,
        places: (Option<PathBuf>, Vec<PathBuf>),
        recovery_store: Option<RecoveryStore>,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, Error> {
        let ((commands, inbox), (outbox, events)) = (unbounded(), mpsc::channel());
        let progress = history.simulation().progress.clone();
        let mut session = Session::new(gpu, history, places, outbox, Box::new(wake)).await?;
        session.recovery = recovery_store.map(Recovery::new);
        let shared = session.shared.clone();
        Ok(Self {
            commands,
            events,
            shared,
            progress,
            commands_sent: 0,
            task: Task::spawn(async move || session.serve(inbox).await),
        })
    }

    pub fn send(&mut self, command: Command) {
        // The worker stops early only after a fatal event, which ends the window too.
        self.commands_sent += u64::from(self.commands.unbounded_send(command).is_ok());
    }

    /// Has the status tell about these from now on. That is no work to wait for.
    pub fn watch(&self, watched: Watched) {
        if std::mem::replace(&mut lock(&self.shared).watched, watched) != watched {
            _ = self.commands.unbounded_send(Command::Watch);
        }
    }

    /// Tells a board that goes frame by frame that this `version` of it is on the screen.
    pub fn note_frame(&self, version: u64, sight: Sight) {
        if lock(&self.shared).drawn.replace((version, sight)) != Some((version, sight)) {
            _ = self.commands.unbounded_send(Command::Watch);
        }
    }

    pub fn status(&self) -> Status {
        lock(&self.shared).status.clone()
    }

    pub fn busy(&self) -> Option<Work> {
        lock(&self.shared).busy
    }

    /// Cancels the command in hand and drops those that wait, but for edits and saves.
    pub fn drop_work(&self) {
        let mut shared = lock(&self.shared);
        shared.dropped_through = self.commands_sent;
        if shared.busy.is_some_and(|work| !work.is_lasting()) {
            self.progress.cancel();
        }
    }

    pub async fn stop(self) -> Finished {
        self.drop_work();
        // With no command in hand, the board may be running, in a pass that takes a while.
        if let Shared { busy: None, .. } = *lock(&self.shared) {
            self.progress.cancel();
        }
        drop(self.commands);
        self.task.join().await
    }
}
