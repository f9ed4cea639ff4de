//! The state of the window, and what each action does to it. It needs no window to run.

use std::{num::NonZeroU64, path::PathBuf, time::Duration};

use web_time::Instant;

use super::{
    action::{Action, ClipboardUse, FileJob, Switch, Tool},
    brush::Segment,
    editing::Dragged,
    inventory::Inventory,
    listing::Listing,
    messages::{Command, Event, Goal, SelectionJob, Status, Work},
    paste::{Paste, PasteMode},
    preferences::{Preferences, Tab},
    speed::Tempo,
    viewpoint::{Opening, Viewpoint},
    worker::Worker,
};
use crate::{
    engine::{Backend, Error},
    formats::catalogue::Catalogue,
    gpu::Gpu,
    host::{IS_BROWSER, RecoveryStore},
    model::{
        geometry::{Point, Rect, Size},
        progress::Progress,
        symmetry::Symmetry,
    },
    render::{Framing, Theme},
    simulation::{history::History, start::Start},
};

/// The side of a new soup where the universe has no side of its own.
const OPEN_SOUP_SIDE: i64 = 512;
/// Work that is done sooner than this shows no progress bar.
const BRIEF: Duration = Duration::from_millis(250);

/// How the window starts.
pub(crate) struct Settings {
    pub start: Start,
    pub file: Option<PathBuf>,
    pub rule_folders: Vec<PathBuf>,
    pub framing: Framing,
    /// A folder to browse, whose first pattern is the start.
    pub catalogue: Option<Catalogue>,
    pub preferences: Preferences,
    /// It comes before the preferred one.
    pub theme: Option<Theme>,
    pub trails: Option<bool>,
    /// A generation to run to first.
    pub goal: Option<u64>,
    pub running: bool,
    pub tempo: Tempo,
    pub history_bytes: u64,
    pub recovery_store: Option<RecoveryStore>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Dialog {
    File(FileJob),
    /// Quitting would lose edits.
    Quit,
    /// This command cannot be undone.
    Forget(Command),
    /// Whether to delete the recovery copy that is on offer.
    DeleteRecoveryCopy,
    /// This command would replace a file.
    Replace(PathBuf, Command),
}

pub(crate) struct Message {
    pub text: String,
    pub is_error: bool,
}

/// A browser's own way to open files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Chooser {
    Files,
    Folder,
}

/// What only the window can do. It takes these after each frame.
#[derive(Default)]
pub(crate) struct Requests {
    pub copy: Option<String>,
    pub share: Option<String>,
    pub chooser: Option<Chooser>,
    pub clipboard: Option<ClipboardUse>,
    pub screenshot: bool,
    pub fullscreen: bool,
    pub clear_trails: bool,
    pub hide_application: bool,
    pub exit: Option<anyhow::Result<()>>,
}

pub(crate) struct Controller {
    pub worker: Worker,
    pub status: Status,
    pub running: bool,
    pub tempo: Tempo,

    pub viewpoint: Viewpoint,
    /// The view to take as soon as the size of the canvas is known.
    pub(super) opening: Option<Opening>,
    pub theme: Theme,
    pub preferences: Preferences,
    pub interface: bool,
    pub controls: bool,
    pub(super) lines: bool,
    /// Until the user chooses, soups have trails.
    trails: Option<bool>,
    pub(super) counter: bool,

    pub tool: Tool,
    pub brush: i64,
    /// The state that the brush draws, if the rule has it.
    pub(super) state: u8,
    /// The number of the stroke being painted, and its last point.
    pub(super) stroke: Option<(u64, Point)>,
    /// Pieces of strokes that the worker has yet to paint, each with its command's number.
    pub unpainted: Vec<(u64, Segment)>,
    pub selection: Option<Rect>,
    pub(super) selection_number: u64,
    pub dragged: Option<Dragged>,
    pub paste: Option<Paste>,
    /// The cell that it is held at.
    pub paste_at: Point,
    pub paste_mode: PasteMode,

    pub density: f64,
    pub symmetry: Symmetry,
    pub(super) soup_size: Size,
    pub library: Listing,
    pub folder: Option<Listing>,
    pub inventory: Option<Inventory>,
    pub rule_folders: Vec<PathBuf>,

    /// The recovery copies on offer, the latest last.
    pub recovery_copies: Vec<PathBuf>,
    pub dialog: Option<Dialog>,
    pub message: Option<Message>,
    pub requests: Requests,
    /// When the worker last had nothing to do.
    idle_at: Instant,
    /// The number of the last command that edits the board or writes a file. Quitting waits for it.
    last_lasting: u64,
    quitting: bool,
    pub(super) is_undrawn: bool,
    /// The question that was answered with "Save first".
    pub(super) after_save: Option<Dialog>,
}

impl Controller {
    pub async fn new(
        gpu: &Gpu,
        backend: &Backend,
        settings: Settings,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, Error> {
        let (density, soup_size, symmetry) = match &settings.start {
            Start::Soup(.., soup, symmetry) => (soup.density, soup.rect.size(), *symmetry),
            Start::Pattern(_) => (0.5, Size::new(OPEN_SOUP_SIDE, OPEN_SOUP_SIDE), Symmetry::C1),
        };
        let history = History::new(backend, settings.start, settings.history_bytes, &Progress::default()).await?;
        let recovery_copies = settings.recovery_store.as_ref().map_or_default(RecoveryStore::list_abandoned_copies);
        let paths = (settings.file, settings.rule_folders.clone());
        let worker = Worker::spawn(gpu, history, paths, settings.recovery_store, wake).await?;
        let preferred = settings.preferences.theme.as_ref().and_then(|name| name.parse().ok());
        let mut controller = Self {
            status: worker.status(),
            worker,
            running: false,
            tempo: settings.tempo,
            viewpoint: Viewpoint::default(),
            opening: Some(Opening::Framed(settings.framing)),
            theme: settings.theme.or(preferred).unwrap_or_default(),
            preferences: settings.preferences,
            interface: true,
            controls: false,
            lines: true,
            trails: settings.trails,
            counter: false,
            tool: Tool::Draw,
            brush: 1,
            state: 1,
            stroke: None,
            unpainted: Vec::new(),
            selection: None,
            selection_number: 0,
            dragged: None,
            paste: None,
            paste_at: Point::default(),
            paste_mode: PasteMode::default(),
            density,
            symmetry,
            soup_size,
            library: Listing::library(),
            folder: None,
            inventory: None,
            rule_folders: settings.rule_folders,
            recovery_copies,
            dialog: None,
            message: None,
            requests: Requests::default(),
            idle_at: Instant::now(),
            last_lasting: 0,
            quitting: false,
            is_undrawn: false,
            after_save: None,
        };
        settings.catalogue.into_iter().for_each(|catalogue| controller.show_folder(catalogue));
        controller.remember_file();
        settings.goal.into_iter().for_each(|generation| controller.send(Command::GoTo(Goal::At(generation))));
        controller.set_running(settings.running);
        Ok(controller)
    }

    /// Takes in what the worker has done.
    pub fn sync(&mut self) {
        // A command counts as done only once its events are in, and they may refer to a later status.
        let commands_done = self.worker.status().commands_done;
        let events: Vec<Event> = self.worker.events.try_iter().collect();
        let last = std::mem::replace(&mut self.status, Status { commands_done, ..self.worker.status() });
        // Undo and redo lead to other boards too.
        if last.origin != self.status.origin {
            self.opening = Some(Opening::Next);
        }
        for event in events {
            match event {
                Event::Notice(text) => self.message = Some(Message { text, is_error: false }),
                Event::Error(text) => (self.message, self.quitting) = (Some(Message { text, is_error: true }), false),
                Event::Fatal(error) => self.requests.exit = Some(Err(error)),
                Event::Paused => self.running = false,
                Event::Started => {
                    self.select(None);
                    self.inventory = None;
                    self.remember_file();
                    self.requests.clear_trails = true;
                    self.opening = Some(Opening::Next);
                }
                Event::Jumped => self.requests.clear_trails = true,
                Event::Saved(path) => {
                    self.preferences.remember(&path);
                    self.message = Some(Message { text: format!("Saved {}", path.display()), is_error: false });
                    match self.after_save.take() {
                        // An earlier board may have edits too.
                        Some(question) if self.status.has_unsaved_edits => self.dialog = Some(question),
                        Some(question) => self.go_ahead(question),
                        None => {}
                    }
                }
                Event::Picked(state) => self.apply(Action::SetState(state)),
                Event::Copied(text) => self.requests.copy = Some(text),
                Event::Shared(address) => self.requests.share = Some(address),
                Event::Listed(catalogue) => self.show_folder(catalogue),
                Event::Counted(counted) => self.show_objects(counted),
                Event::Floating(paste) => self.paste = Some(paste),
                Event::Refloated(paste) => self.paste = self.paste.take().and(Some(paste)),
                Event::Lifted(cells) => self.dragged = self.dragged.take().map(|dragged| Dragged { cells, ..dragged }),
                Event::Reselected(selection) => _ = self.reselect(selection),
                Event::Shrunk(selection) if self.reselect(selection) => self.viewpoint.fit_and_stay(selection.rect),
                Event::Shrunk(_) => {}
            }
        }
        self.unpainted.retain(|(number, _)| *number > self.status.commands_done);
        if self.is_idle() {
            self.idle_at = Instant::now();
        }
        if self.quitting && self.status.commands_done >= self.last_lasting {
            self.quitting = false;
            if self.status.has_unsaved_edits {
                self.dialog = Some(Dialog::Quit)
            } else {
                self.requests.exit = Some(Ok(()))
            }
        }
    }

    pub fn is_idle(&self) -> bool {
        self.status.commands_done == self.worker.commands_sent
    }

    /// Whether a request to quit is waiting for the worker or for the user's answer.
    pub fn is_quit_pending(&self) -> bool {
        self.quitting || matches!(self.dialog, Some(Dialog::Quit))
    }

    /// Whether anything would be lost if it ended at this moment.
    #[cfg(target_family = "wasm")]
    pub fn has_unsaved_work(&self) -> bool {
        self.status.has_unsaved_edits || self.status.recorded.is_some() || self.status.commands_done < self.last_lasting
    }

    /// What the worker has been at for long enough to say so.
    pub fn long_work(&self) -> Option<Work> {
        self.worker.busy().filter(|_| !self.is_idle() && self.idle_at.elapsed() > BRIEF)
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        match switch {
            Switch::Interface => self.interface,
            Switch::Controls => self.controls,
            Switch::Lines => self.lines,
            Switch::Trails => self.trails.unwrap_or(self.status.seed.is_some()),
            Switch::Panel => self.preferences.panels.shows_panel,
            Switch::Comments => self.preferences.panels.shows_comments,
            Switch::Counter => self.counter,
            Switch::AutoFit => self.viewpoint.auto_fit,
            Switch::Fullscreen => self.requests.fullscreen,
        }
    }

    pub fn apply(&mut self, action: Action) {
        let (board, bounds, tempo) = (self.status.universe.board(), self.status.census.bounds, self.tempo);
        match action {
            Action::Board(command) => self.send(command),
            Action::RunOrPause if self.paste.is_some() && !self.running && self.long_work().is_none() => self.place(),
            Action::RunOrPause if self.stop_long_run() => {}
            Action::RunOrPause => self.set_running(!self.running),
            Action::Faster => self.apply(Action::SetSpeed(tempo.speed.faster())),
            Action::Slower => self.apply(Action::SetSpeed(tempo.speed.slower())),
            Action::SetSpeed(speed) => self.set_tempo(Tempo { speed, ..tempo }),
            Action::SetStep(step) => self.set_tempo(Tempo { step, ..tempo }),
            Action::NextStep => self.send(Command::GoTo(Goal::Ahead(tempo.step.map_or(1, NonZeroU64::get)))),
            Action::Clear => self.clear(),
            Action::NewSoup(seed) => self.new_soup(seed),
            Action::Open(path) => self.replace_board(Command::Open(path)),
            Action::Recover => {
                self.recovery_copies.pop().into_iter().for_each(|path| self.replace_board(Command::Recover(path)))
            }
            Action::DeleteRecoveryCopy => self.dialog = Some(Dialog::DeleteRecoveryCopy),
            Action::PostponeRecovery => self.recovery_copies.clear(),
            Action::OpenClipboard => self.requests.clipboard = Some(ClipboardUse::Open),
            Action::Search(text) => _ = self.listing().map(|listing| listing.search_for(text)),
            Action::OpenRow(row) if self.preferences.panels.tab == Tab::Objects => self.choose_kind(row),
            Action::OpenRow(row) => self.open_listed(|listing| listing.choose(row)),
            Action::Page(by) if self.preferences.panels.tab == Tab::Objects => self.fly(by),
            Action::Page(by) => self.open_listed(|listing| listing.page(by)),
            Action::RarestFirst(is_rarest_first) => self.order_objects(is_rarest_first),
            Action::Record if self.status.recorded.is_some() => self.send(Command::StopRecording),
            Action::Record => self.apply(Action::ChooseFile(FileJob::Record)),
            Action::ChooseFile(FileJob::Open) if IS_BROWSER => self.requests.chooser = Some(Chooser::Files),
            Action::ChooseFolder if IS_BROWSER => self.requests.chooser = Some(Chooser::Folder),
            Action::ChooseFolder => self.apply(Action::ChooseFile(FileJob::Open)),
            Action::Share => self.share(),
            Action::ChooseFile(job) => self.after_save = self.dialog.replace(Dialog::File(job)),
            Action::UseFile(job, path) => self.use_file(job, path),

            Action::ZoomStep(factor) => self.viewpoint.zoom_by(factor),
            Action::PanStep(share) => self.viewpoint.pan_by(share),
            Action::Zoom(factor, anchor) => self.viewpoint.drag(|camera| camera.zoomed(factor, anchor)),
            Action::Pan(offset) => self.viewpoint.drag(|camera| camera.panned(offset)),
            Action::LookAt(cell) => self.viewpoint.look_at(cell),
            Action::FitPattern => bounds.or(board).into_iter().for_each(|subject| self.viewpoint.fit(subject)),
            Action::FitBoard => board.or(bounds).into_iter().for_each(|whole| self.viewpoint.fit_and_stay(whole)),
            Action::Toggle(switch) => self.toggle(switch),
            Action::SetTheme(theme) => (self.theme, self.preferences.theme) = (theme, Some(theme.name.into())),
            Action::NextTheme => {
                let next = Theme::ALL.into_iter().skip_while(|theme| *theme != self.theme).nth(1);
                self.apply(Action::SetTheme(next.unwrap_or_default()));
            }
            Action::Arrange(panels) => self.preferences.panels = panels,
            Action::Screenshot => self.requests.screenshot = true,

            Action::SetTool(tool) => self.tool = tool,
            Action::SetBrush(brush) => self.brush = brush,
            Action::SetState(0) => self.tool = Tool::Erase,
            Action::SetState(state) => (self.tool, self.state) = (Tool::Draw, state),
            Action::SetDensity(density) => self.density = density,
            Action::SetSymmetry(symmetry) => self.symmetry = symmetry,
            Action::Paint { to, erase } => self.paint(to, erase),
            Action::EndStroke => self.stroke = None,
            Action::Select(rect) => self.select(Some(rect)),
            Action::SelectAll => self.select(bounds),
            Action::Cut | Action::Copy => self.on_selection(SelectionJob::Copy { cut: action == Action::Cut }),
            Action::Paste => self.requests.clipboard = Some(ClipboardUse::Paste),
            Action::Clipboard(ClipboardUse::Paste, text) => self.send(Command::ReadPaste(text)),
            Action::Clipboard(ClipboardUse::Open, text) => self.replace_board(Command::OpenText(text)),
            Action::Turn(turn) => self.on_paste_or_selection(Command::TurnPaste(turn), SelectionJob::Turn(turn)),
            Action::Advance => self.on_paste_or_selection(Command::AdvancePaste, SelectionJob::Advance),
            Action::Nudge(by) => self.nudge(by),
            Action::Hover(cell) => self.paste_at = cell,
            Action::Place => self.place(),
            Action::SetPasteMode(mode) => self.paste_mode = mode,
            Action::NextPasteMode => self.paste_mode = self.paste_mode.next(),
            Action::DragSelection(by) => self.drag_selection(by),
            Action::DropSelection => self.drop_selection(),
            Action::Shrink => self.on_selection(SelectionJob::Shrink),
            Action::ClearSelection => self.on_selection(SelectionJob::Clear),
            Action::ClearOutside => self.on_selection(SelectionJob::ClearOutside),
            Action::FillSelection => {
                let (seed, density) = (self.fresh_seed(), self.density);
                seed.into_iter().for_each(|seed| self.on_selection(SelectionJob::Fill { seed, density }));
            }
            Action::Identify => self.send(Command::Identify(self.selection)),

            Action::Escape => self.escape(),
            Action::Confirm => self.dialog.take().into_iter().for_each(|question| self.go_ahead(question)),
            Action::ShowUnsaved => {
                self.dialog = None;
                self.send(Command::UndoToUnsaved);
            }
            Action::HideApplication => self.requests.hide_application = true,
            #[cfg(target_family = "wasm")]
            Action::Notify(text) => self.message = Some(Message { text, is_error: false }),
            Action::Dismiss => self.message = None,
            Action::Quit => {
                self.worker.drop_work();
                if self.status.recorded.is_some() {
                    self.send(Command::StopRecording);
                }
                self.quitting = true;
            }
        }
    }

    fn go_ahead(&mut self, question: Dialog) {
        match question {
            Dialog::Forget(command) | Dialog::Replace(_, command) => self.send(command),
            Dialog::Quit => self.requests.exit = Some(Ok(())),
            Dialog::DeleteRecoveryCopy => {
                self.recovery_copies.pop().into_iter().for_each(|path| self.send(Command::DeleteRecoveryCopy(path)))
            }
            Dialog::File(_) => {}
        }
    }

    pub(super) fn send(&mut self, command: Command) {
        if self.is_idle() {
            self.idle_at = Instant::now();
        }
        // Quitting must see these through, or it could not tell what is unsaved.
        let is_lasting = command.work().is_lasting();
        let continues_stroke = matches!(&command, Command::Paint { segment, .. } if segment.from != segment.to);
        self.message.take_if(|message| !(continues_stroke || message.is_error && matches!(command, Command::Run(_))));
        self.worker.send(command);
        self.last_lasting = if is_lasting { self.worker.commands_sent } else { self.last_lasting };
    }

    /// Cancels a run to a generation or until stable. Tells whether there was one.
    pub(super) fn stop_long_run(&mut self) -> bool {
        self.long_work().filter(|&work| work == Work::Running).inspect(|_| self.worker.progress.cancel()).is_some()
    }

    fn set_tempo(&mut self, tempo: Tempo) {
        self.tempo = tempo;
        self.set_running(self.running);
    }

    pub(super) fn set_running(&mut self, running: bool) {
        self.running = running;
        self.send(Command::Run(running.then_some(self.tempo)));
    }

    pub fn complain(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: true });
    }

    fn toggle(&mut self, switch: Switch) {
        let was_on = self.is_on(switch);
        *match switch {
            Switch::Interface => &mut self.interface,
            Switch::Controls => &mut self.controls,
            Switch::Lines => &mut self.lines,
            Switch::Trails => self.trails.insert(was_on),
            Switch::Panel => &mut self.preferences.panels.shows_panel,
            Switch::Comments => &mut self.preferences.panels.shows_comments,
            Switch::Counter => &mut self.counter,
            Switch::AutoFit => &mut self.viewpoint.auto_fit,
            Switch::Fullscreen => &mut self.requests.fullscreen,
        } = !was_on;
    }

    fn escape(&mut self) {
        if self.dialog.take().is_some() || std::mem::take(&mut self.controls) {
            return;
        }
        if self.long_work().is_some() {
            self.worker.progress.cancel();
        } else if self.paste.take().is_none() && self.message.take().is_none() && !self.unchoose_kind() {
            self.select(None);
            self.recovery_copies.clear();
        }
    }
}
