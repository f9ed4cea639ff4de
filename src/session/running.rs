//! The worker's loop: commands first, then generations as they fall due, and a census now and then.

use std::{
    collections::HashMap,
    num::NonZeroU64,
    path::PathBuf,
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use futures_channel::mpsc::{RecvError, UnboundedReceiver};
use futures_lite::future;
use futures_timer::Delay;
use web_time::Instant;

use super::{
    film::{FRAME_TIME, Film},
    graph::PopulationGraphs,
    messages::{Command, Event, Selection, Shared, Status, Work},
    paste::Paste,
    recovery::Recovery,
    selection::Carried,
    speed::Clock,
};
use crate::{
    analysis::objects::Classifier,
    dense::EngineError,
    engine::{EngineKind, Error},
    gpu::Gpu,
    host::{IS_BROWSER, lock, tasks},
    model::{
        count::grouped,
        geometry::{Point, Rect},
        pattern::Pattern,
        progress::Progress,
    },
    simulation::{
        Simulation,
        history::{Gesture, History, Moment},
        run::Resumable,
    },
};

/// A board of up to this many cells is counted whenever it is shown.
const SMALL_CELLS: u64 = 1 << 24;
/// Counting a larger one takes at most about one part in this many of the running time.
const CENSUS_SHARE: u32 = 20;
/// How often a board that never rests is shown, and how often while frames are few.
const SHOW_GAP: Duration = Duration::from_millis(12);
const RARE_SHOW_GAP: Duration = Duration::from_millis(100);
const RATE_WINDOW: Duration = Duration::from_millis(500);
/// A board that waits for each frame to be drawn goes on after this long all the same.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

/// The next command if there is one within `wait`, or the news that there will be no more.
async fn next_within(inbox: &mut UnboundedReceiver<Command>, wait: Duration) -> Option<Result<Command, RecvError>> {
    let timeout = async {
        match wait {
            Duration::ZERO => {}
            Duration::MAX => future::pending().await,
            _ => Delay::new(wait).await,
        }
        None
    };
    future::or(async { Some(inbox.recv().await) }, timeout).await
}

/// What the worker hands back when it stops.
pub(crate) struct Finished {
    pub history: History,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page never removes its copies on closing"))]
    pub recovery: Option<Recovery>,
    pub stepping: Duration,
}

pub(crate) struct Session {
    pub gpu: Gpu,
    pub history: History,
    /// There is none while the board is paused.
    pub clock: Option<Clock>,
    pub status: Status,
    pub shared: Arc<Mutex<Shared>>,
    pub floating: Option<Paste>,
    /// A copy that is too large for the system's clipboard, and the text that stands for it there.
    pub held: Option<(String, Pattern)>,
    pub selection: Option<Selection>,
    pub carried: Vec<Carried>,
    pub film: Option<Film>,
    pub graphs: PopulationGraphs,
    pub recovery: Option<Recovery>,
    pub has_recovery_failed: bool,
    pub classifier: Option<Classifier>,
    /// When the board last stopped running, with which step, and what was left of that.
    pub broken_step: Option<(Moment, Option<NonZeroU64>, u64)>,
    /// By the number of the board's origin.
    pub files: HashMap<usize, Option<PathBuf>>,
    pub rule_folders: Vec<PathBuf>,
    /// Whether the stroke being painted erases, and which it is.
    pub stroke: Option<(bool, Gesture)>,
    events: mpsc::Sender<Event>,
    wake: Box<dyn Fn() + Send>,
    shown: Instant,
    next_census: Instant,
    /// When the rate was last measured, and at which generation.
    lap: (Instant, u64),
    stepping: Duration,
    has_failed: bool,
}

impl Session {
    pub async fn new(
        gpu: &Gpu,
        mut history: History,
        (file, rule_folders): (Option<PathBuf>, Vec<PathBuf>),
        events: mpsc::Sender<Event>,
        wake: Box<dyn Fn() + Send>,
    ) -> Result<Self, Error> {
        let status = Status {
            picture: history.simulation().picture().await?,
            engine: history.simulation().engine().kind(),
            rule: history.simulation().rule(),
            universe: history.simulation().universe(),
            version: 0,
            generation: 0,
            census: Default::default(),
            counted_at: 0,
            watched: None,
            selected: None,
            recorded: None,
            rate: 0.0,
            graph: Arc::default(),
            about: Arc::default(),
            seed: None,
            origin: 0,
            change: 0,
            next_change: None,
            named: None,
            file: None,
            can_undo: false,
            can_redo: false,
            has_unsaved_edits: false,
            shows_unsaved_edits: false,
            history_is_full: false,
            commands_done: 0,
        };
        let shared = Arc::new(Mutex::new(Shared {
            status: status.clone(),
            busy: None,
            dropped_through: 0,
            watched: Default::default(),
            drawn: None,
        }));
        let now = Instant::now();
        let (clock, floating, stroke, stepping) = (None, None, None, Duration::ZERO);
        let mut session = Self {
            gpu: gpu.clone(),
            history,
            clock,
            status,
            shared,
            floating,
            held: None,
            selection: None,
            carried: Vec::new(),
            film: None,
            graphs: PopulationGraphs::default(),
            recovery: None,
            has_recovery_failed: false,
            classifier: None,
            broken_step: None,
            files: HashMap::from([(0, file)]),
            rule_folders,
            stroke,
            events,
            wake,
            shown: now,
            next_census: now,
            lap: (now, 0),
            stepping,
            has_failed: false,
        };
        session.survey().await?;
        session.publish();
        Ok(session)
    }

    /// Takes commands and runs the board until the `inbox` is closed or the device fails.
    pub async fn serve(mut self, mut inbox: UnboundedReceiver<Command>) -> Finished {
        let mut wait = Duration::MAX;
        while !self.has_failed {
            match self.recovery.as_ref().and_then(Recovery::get_remaining_delay) {
                Some(Duration::ZERO) => self.write_recovery_copy().await,
                delay => wait = wait.min(delay.unwrap_or(Duration::MAX)),
            }
            tasks::pause().await;
            // After a command or an error, the board is looked at again at once.
            match next_within(&mut inbox, std::mem::take(&mut wait)).await {
                Some(Ok(Command::Watch)) => self.attend().await.unwrap_or_else(|error| self.report(error)),
                Some(Ok(command)) => self.obey(command).await,
                None => match self.run().await {
                    Ok(until_due) => wait = until_due,
                    Err(error) => self.report(error.into()),
                },
                Some(Err(RecvError)) => break,
            }
        }
        // The window has gone, so there is nobody to tell of an error.
        _ = self.stop_recording().await;
        Finished { history: self.history, recovery: self.recovery, stepping: self.stepping }
    }

    fn watched_parts(&self) -> impl PartialEq + use<> {
        (self.status.watched, self.status.selected, self.status.named.clone(), self.status.recorded)
    }

    /// Answers a change in what the window watches or has drawn.
    async fn attend(&mut self) -> anyhow::Result<()> {
        let before = self.watched_parts();
        self.read_watched(self.clock.is_some()).await?;
        let drawn = lock(&self.shared).drawn.filter(|&(version, _)| version == self.status.version);
        if let Some((film, drawn)) = self.film.as_mut().zip(drawn) {
            let tempo = self.clock.as_ref().map(|clock| clock.tempo);
            let outcome = film.shoot(&mut self.history, drawn, tempo).await;
            self.status.recorded = Some(film.frames);
            if !matches!(outcome, Ok(true)) {
                let stopped = self.stop_recording().await;
                self.publish();
                outcome.and(stopped)?;
            }
        }
        if before != self.watched_parts() {
            self.publish();
        }
        Ok(())
    }

    pub async fn stop_recording(&mut self) -> anyhow::Result<()> {
        self.status.recorded = None;
        let Some(film) = self.film.take() else { return Ok(()) };
        let frames = film.frames;
        film.finish().await.map(|path| self.tell(Event::Notice(format!("Saved {frames} frames as {}", path.display()))))
    }

    /// With a step or a recording, each picture is drawn before the board goes on. Gives how long to wait for that.
    fn wait_for_frame(&self, clock: &Clock) -> Option<Duration> {
        let is_drawn = match &self.film {
            Some(film) => film.version == Some(self.status.version),
            None => {
                clock.tempo.step.is_none()
                    || lock(&self.shared).drawn.is_some_and(|(version, _)| version == self.status.version)
            }
        };
        let least = if self.film.is_some() { FRAME_TIME } else { Duration::ZERO };
        if is_drawn { least } else { LONGEST_FRAME }.checked_sub(self.shown.elapsed()).filter(|_| clock.left == 0)
    }

    pub fn tell(&self, event: Event) {
        if self.events.send(event).is_ok() {
            (self.wake)();
        }
    }

    /// Tells the window what went wrong.
    fn report(&mut self, error: anyhow::Error) {
        let was_cancelled = self.history.simulation().progress.reset();
        self.has_failed = matches!(error.downcast_ref(), Some(Error::Engine(EngineError::Device(_))));
        let was_dropped = self.status.commands_done < lock(&self.shared).dropped_through;
        self.tell(match error {
            error if self.has_failed => Event::Fatal(error),
            _ if was_cancelled && was_dropped => return,
            _ if was_cancelled => Event::Notice("Cancelled".into()),
            error => Event::Error(format!("{error:#}")),
        });
    }

    pub fn pause(&mut self) {
        if self.clock.take().is_some() {
            self.tell(Event::Paused);
        }
    }

    /// The window gets the new status first, then the event that refers to it, and then sees the command done.
    async fn obey(&mut self, command: Command) {
        let is_wanted = {
            // Whoever cancels holds this lock, so the cancelling reaches just the command that it was meant for.
            let mut shared = lock(&self.shared);
            self.history.simulation().progress.reset();
            shared.busy = Some(command.work());
            command.work().is_lasting() || self.status.commands_done >= shared.dropped_through
        };
        let start_generation = self.history.simulation().generation();
        let (next_change, is_edit) = (self.status.next_change, command.work() == Work::Editing);
        // The window takes it that the board runs or rests as it last said.
        let outcome =
            if is_wanted || matches!(command, Command::Run(_)) { self.execute(command).await } else { Ok(None) };
        let surveyed = self.survey().await;
        self.publish();
        if self.status.generation.abs_diff(start_generation) > 1 {
            self.tell(Event::Jumped);
        }
        if let Some(generation) = next_change.filter(|_| is_edit && self.status.next_change.is_none()).map(grouped) {
            self.tell(Event::Notice(format!(
                "This replaces the changes from generation {generation} on. Undo restores them."
            )));
        }
        match outcome.and_then(|event| Ok(surveyed.map(|()| event)?)) {
            Ok(event) => event.into_iter().for_each(|event| self.tell(event)),
            Err(error) => self.report(error),
        }
        self.status.commands_done += 1;
        lock(&self.shared).busy = None;
        self.publish();
    }

    /// Runs what is due. Gives the time until more is.
    async fn run(&mut self) -> Result<Duration, Error> {
        if let Some(wait) = self.clock.as_ref().and_then(|clock| self.wait_for_frame(clock)) {
            return Ok(wait);
        }
        let Some(clock) = &mut self.clock else { return Ok(Duration::MAX) };
        let limit = self.history.limit_generations(u64::MAX);
        let simulation = self.history.simulation();
        let (engine, before) = (simulation.engine(), simulation.generation());
        // The last generation that can be counted is run, and only the next is an error.
        let due = match clock.due(engine.stride(), engine.kind() == EngineKind::HashLife) {
            Ok(due) => due.min(u64::MAX - before).min(limit).max(1),
            Err(wait) => return Ok(wait),
        };
        let began = Instant::now();
        let outcome = self.history.run(async |simulation| simulation.advance(due).await).await;
        let done = self.history.simulation().generation() - before;
        clock.paid(done);
        let is_within_step = clock.left > 0;
        self.stepping += began.elapsed();
        if outcome.is_err() {
            self.pause();
        }
        if outcome.is_err() || done == due || !is_within_step && self.shown.elapsed() >= SHOW_GAP {
            self.show(outcome.is_err(), done == due).await?;
        }
        // A board that sleeps takes no time to run, and must not take a core instead.
        outcome.map(|()| if done == due { Duration::from_millis(2) } else { Duration::ZERO })
    }

    /// Does all of `work` at full speed, and shows the board on its way.
    pub async fn run_through(&mut self, work: &mut impl Resumable) -> Result<(), Error> {
        let gpu = self.gpu.clone();
        let (_first, began) = (gpu.sharing.put_stepping_first(), Instant::now());
        let mut run = async || -> Result<(), Error> {
            while self.history.run(async |simulation| work.resume(simulation, &mut Vec::new()).await).await? {
                if self.shown.elapsed() >= if gpu.sharing.is_stepping_first() { RARE_SHOW_GAP } else { SHOW_GAP } {
                    self.show(false, false).await?;
                }
            }
            self.history.simulation().finish().await
        };
        let outcome = run().await;
        self.stepping += began.elapsed();
        outcome
    }

    /// Publishes a board that is running. A small one is counted each time, and a large one as often as there is time.
    async fn show(&mut self, must_count: bool, is_on_time: bool) -> Result<(), Error> {
        let engine = self.history.simulation().engine();
        let (is_tree, has_slow_readback) =
            (engine.kind() == EngineKind::HashLife, self.gpu.sharing.has_slow_readback());
        // A browser is slow to answer, and its device would be idle meanwhile.
        let is_small = engine.held().area() <= SMALL_CELLS && (is_on_time || !IS_BROWSER) && !has_slow_readback;
        // A picture of a tree has its census in it.
        let is_count_due = must_count || is_small || is_tree || Instant::now() >= self.next_census;
        if is_count_due && has_slow_readback && !is_tree {
            self.look(false).await?;
            self.publish();
        }
        self.look(is_count_due).await?;
        self.read_watched(true).await?;
        if self.lap.0.elapsed() > RATE_WINDOW {
            let generations = self.status.generation.saturating_sub(self.lap.1);
            self.status.rate = generations as f64 / self.lap.0.elapsed().as_secs_f64();
            self.lap = (Instant::now(), self.status.generation);
        }
        self.publish();
        self.shown = Instant::now();
        Ok(())
    }

    /// Brings the board, the generation and perhaps the census up to date.
    async fn look(&mut self, count: bool) -> Result<(), Error> {
        let (simulation, status) = (self.history.simulation(), &mut self.status);
        (status.picture, status.generation) = (simulation.picture().await?, simulation.generation());
        (status.rule, status.universe) = (simulation.rule(), simulation.universe());
        (status.engine, status.version) = (simulation.engine().kind(), status.version + 1);
        if count {
            simulation.finish().await?;
            let began = Instant::now();
            (status.census, status.counted_at) = (simulation.census().await?, status.generation);
            self.next_census = Instant::now() + SHOW_GAP.max(began.elapsed() * CENSUS_SHARE);
            status.graph = self.graphs.add_sample(&self.history, status.generation, status.census.population).into();
        }
        (status.can_undo, status.can_redo) = self.history.can_undo_and_redo();
        (status.watched, status.selected, status.named, status.change) =
            (None, None, None, self.history.change_number());
        status.recorded = self.film.as_ref().map(|film| film.frames);
        status.next_change = self.history.get_later_changes().map(|[next, _]| next);
        Ok(())
    }

    pub async fn state_at(&mut self, cell: Point) -> Result<u8, Error> {
        let read = async |simulation: &mut Simulation| simulation.read(Rect::cell(cell)).await;
        Ok(self.history.simulation().watched_by(Progress::default(), read).await?.get(cell))
    }

    /// Reads what the window watches, unless the status has it.
    async fn read_watched(&mut self, is_running: bool) -> Result<(), Error> {
        let watched = lock(&self.shared).watched;
        self.status.watched = match (watched.cell, self.status.watched) {
            (Some(cell), known @ Some((last, _))) if cell == last => known,
            (Some(cell), _) => Some((cell, self.state_at(cell).await?)),
            (None, _) => None,
        };
        self.status.selected = match (watched.selection, self.status.selected) {
            (Some(rect), known @ Some((last, _))) if rect == last => known,
            (Some(rect), _) => match self.count_within(rect, is_running).await {
                Err(Error::Cancelled(_)) => None,
                population => population?.map(|population| (rect, population)),
            },
            (None, _) => None,
        };
        self.status.named = match (watched.object.filter(|_| !is_running), self.status.named.take()) {
            (Some(cell), known @ Some((last, _))) if cell == last => known,
            // It is only a hint, so what stops it is no error to report.
            (Some(cell), _) => Some((cell, self.object_at(cell).await.unwrap_or_default())),
            (None, _) => None,
        };
        Ok(())
    }

    /// Brings the whole status up to date.
    async fn survey(&mut self) -> Result<(), Error> {
        self.look(true).await?;
        self.read_watched(self.clock.is_some()).await?;
        if let Some(recovery) = &mut self.recovery {
            recovery.track_history(&mut self.history).await?;
        }
        let (history, status) = (&self.history, &mut self.status);
        (status.about, status.seed) = (Arc::new(history.origin().about()), history.origin().seed());
        (status.has_unsaved_edits, status.history_is_full) = (history.has_unsaved_edits(), history.is_full());
        (status.shows_unsaved_edits, status.origin) = (history.shows_unsaved_edits(), history.origin_number());
        status.file = self.files.get(&history.origin_number()).cloned().flatten();
        status.rate = if self.clock.is_some() { status.rate } else { 0.0 };
        (self.lap, self.shown) = ((Instant::now(), status.generation), Instant::now());
        Ok(())
    }

    fn publish(&self) {
        lock(&self.shared).status = self.status.clone();
        (self.wake)();
    }
}
