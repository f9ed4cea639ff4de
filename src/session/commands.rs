//! What the worker does for each command.

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

use super::{
    brush::Segment,
    film::Film,
    messages::{Command, Event, Goal, Work},
    recovery::Recovery,
    running::Session,
    speed::{Clock, Tempo},
};
use crate::{
    analysis::{
        identify::{Identity, identify},
        settle::Settling,
    },
    engine::Error,
    formats::{
        Reader,
        catalogue::{Catalogue, is_collection},
        rules,
    },
    host::files,
    model::{
        count::grouped,
        geometry::{Rect, Size},
        pattern::Pattern,
        rule::{Rule, RuleError, RuleString},
        topology::Universe,
    },
    render::recording::{Medium, Recording},
    simulation::{
        Edit, Simulation,
        history::Gesture,
        run::{Run, step},
        start::Start,
    },
};

/// The window gives up looking for a repeat after this many generations.
const MAX_SETTLE: u64 = 1_000_000;

impl Session {
    /// Gives what to tell the window once the new status is out.
    pub(crate) async fn execute(&mut self, command: Command) -> Result<Option<Event>> {
        use Command::{GoTo, Redo, Settle, Step, StepBack, Undo, UndoToUnsaved};
        if matches!(command, Step | StepBack | GoTo(_) | Settle | Undo | UndoToUnsaved | Redo | Command::CountObjects) {
            self.pause();
        }
        let leaves_board = matches!(
            command,
            StepBack | GoTo(_) | Command::Start(_) | Command::Open(_) | Command::OpenText(_) | Command::Recover(_)
        );
        let evolves_board = matches!(command.work(), Work::Running | Work::Counting);
        if leaves_board || evolves_board && self.recovery.as_ref().is_some_and(Recovery::has_quick_copy_pending) {
            self.write_recovery_copy().await;
        }
        let generation = self.history.simulation().generation();
        match command {
            Command::Run(tempo) => self.set_tempo(tempo),
            Step => self.history.run(async |simulation| step(simulation, 1).await).await?,
            StepBack => self.history.go_to(generation.saturating_sub(1), Some(Gesture::SteppingBack)).await?,
            GoTo(goal) => self.go_to(goal).await?,
            Undo => return Ok(self.history.undo().await.map(|()| self.selection_then())?),
            UndoToUnsaved => self.history.undo_to_unsaved().await?,
            Redo => return Ok(self.history.redo().await.map(|()| self.selection_then())?),
            Settle => return self.settle().await.map(Some),
            Command::Start(start) => return self.start(start, None).await.map(Some),
            Command::Open(path) if path.extension().is_some_and(|extension| extension == "rule") => {
                return self.reshape(rules::open(&path)?, self.status.universe).await;
            }
            Command::Open(path) if is_collection(&path) => {
                let catalogue = Catalogue::scan(&path, &self.history.simulation().progress)?;
                let first = catalogue.root.join(&catalogue.paths[0]);
                self.tell(Event::Listed(catalogue));
                return self.open(first).await.map(Some);
            }
            Command::OpenText(text) => {
                let pattern = self.clipboard_pattern(&text)?;
                return self.start_paused(pattern, None).await.map(Some);
            }
            Command::Open(path) => return self.open(path).await.map(Some),
            Command::Recover(path) => return self.recover(path).await.map(Some),
            Command::DeleteRecoveryCopy(path) => {
                self.recovery.iter().for_each(|recovery| recovery.remove_abandoned_copy(&path))
            }
            Command::Save(path) => {
                self.history.simulation().save(&path, &self.status.about).await?;
                self.history.mark_saved();
                self.files.insert(self.history.origin_number(), Some(path.clone()));
                return Ok(Some(Event::Saved(path)));
            }
            Command::SaveText(path, text) => return save_text(&path, &text).map(Some),
            Command::CountObjects => return self.count_objects().await.map(Some),
            Command::Reshape(rule, universe) => return self.reshape(rule, universe).await,
            Command::FindRule(text) => {
                let found = self.find_rule(&text)?;
                return self.reshape(found.rule, found.universe.unwrap_or(self.status.universe)).await;
            }
            Command::Paint { stroke, segment, erase } => self.paint(stroke, segment, erase).await?,
            Command::OnSelection(selection, job) => return self.on_selection(selection, job).await,
            Command::ReadPaste(text) => return self.float_text(&text).await.map(Some),
            Command::Stamp(name) => return self.float_named(&name).await.map(Some),
            Command::TurnPaste(turn) => return self.turn_paste(turn),
            Command::AdvancePaste => return self.advance_paste().await,
            Command::Place(at, mode) => self.place(at, mode).await?,
            Command::Pick(cell) => return Ok(Some(Event::Picked(self.state_at(cell).await?))),
            Command::Share(view) => return self.share(view).await.map(Some),
            Command::Watch => {}
            Command::Identify(selection) => return self.identify(selection).await.map(Some),
            Command::Screenshot(pixels, size) => return screenshot(&pixels, size).map(Some),
            Command::Record { path, size, has_counter } => {
                self.stop_recording().await?;
                self.film = Some(Film::new(&self.gpu, path, size, has_counter)?);
            }
            Command::StopRecording => self.stop_recording().await?,
        }
        Ok(None)
    }

    /// A step that was broken off is finished first, so that frames keep their phase.
    fn set_tempo(&mut self, tempo: Option<Tempo>) {
        let now = self.history.now();
        if let Some(clock) = &self.clock {
            self.broken_step = Some((now, clock.tempo.step, clock.left));
        }
        self.clock = tempo.map(|tempo| {
            let broken = self.broken_step.filter(|&(then, step, _)| (then, step) == (now, tempo.step));
            Clock::new(tempo, broken.map_or(0, |(.., left)| left))
        });
    }

    pub(super) fn reader(&mut self) -> Reader {
        let simulation = self.history.simulation();
        let (max_area, progress) = (simulation.backend().max_area(), simulation.progress.clone());
        Reader { max_area, rule_folders: self.rule_folders.clone(), progress, ..Reader::default() }
    }

    async fn start(&mut self, start: Start, file: Option<PathBuf>) -> Result<Event> {
        let was_full = self.history.is_full();
        self.history.start(start).await?;
        self.recovery.iter_mut().filter(|_| was_full).for_each(Recovery::forget_history);
        self.graphs.clear_origin(self.history.origin_number());
        self.carried.clear();
        self.files.insert(self.history.origin_number(), file);
        self.clock = self.clock.take().map(|clock| Clock::new(clock.tempo, 0));
        Ok(Event::Started)
    }

    async fn start_paused(&mut self, pattern: Pattern, file: Option<PathBuf>) -> Result<Event> {
        self.start(Start::Pattern(Arc::new(pattern)), file).await.inspect(|_| self.pause())
    }

    async fn open(&mut self, path: PathBuf) -> Result<Event> {
        let draft = self.reader().named(&path)?;
        draft.warnings.iter().for_each(|warning| self.tell(Event::Notice(format!("{}: {warning}", path.display()))));
        self.start_paused(draft.place(), Some(path).filter(|path| Reader::is_file(path))).await
    }

    async fn recover(&mut self, path: PathBuf) -> Result<Event> {
        ensure!(files::size(&path).is_some(), "another window has saved or discarded that recovery copy");
        let pattern = self.reader().file(&path)?.place();
        let started = self.start_paused(pattern, None).await?;
        self.recovery.iter_mut().for_each(|recovery| recovery.inherit_copy(&mut self.history, path.clone()));
        Ok(started)
    }

    /// The user is told only of the first failure. Later copies are still tried.
    pub(super) async fn write_recovery_copy(&mut self) {
        if let Some(recovery) = &mut self.recovery
            && let Err(error) = recovery.write_copy(&mut self.history).await
            && !std::mem::replace(&mut self.has_recovery_failed, true)
        {
            self.tell(Event::Error(format!("{error:#}")));
        }
    }

    /// A rule that has no file is one that the board has, or that it came with.
    fn find_rule(&self, text: &str) -> Result<RuleString, RuleError> {
        let own = self.status.file.as_deref().map(rules::folder_of);
        rules::typed(text, &own.into_iter().chain(self.rule_folders.clone()).collect::<Vec<_>>()).or_else(|error| {
            let ((name, grid), is_missing) = (RuleString::split(text), matches!(error, RuleError::Missing { .. }));
            let known = [self.status.rule, self.status.about.rule].into_iter().find(|rule| rule.to_string() == name);
            Ok(RuleString { rule: known.filter(|_| is_missing).ok_or(error)?, universe: grid? })
        })
    }

    async fn reshape(&mut self, rule: Rule, universe: Universe) -> Result<Option<Event>> {
        let before = self.history.simulation().census().await?.population;
        self.history.reshape(rule, universe).await?;
        let lost = before - self.history.simulation().census().await?.population;
        let notice =
            || format!("The new board or rule has no room for {} cells. Undo brings them back.", grouped(lost));
        Ok((lost > 0).then(|| Event::Notice(notice())))
    }

    pub(super) async fn go_to(&mut self, goal: Goal) -> Result<(), Error> {
        let simulation = self.history.simulation();
        let now = simulation.generation();
        let end = match goal {
            Goal::Ahead(count) => simulation.end_after(count)?,
            Goal::At(later) if later > now => later,
            Goal::At(earlier) => return self.history.go_to(earlier, None).await,
            Goal::Back(count) => return self.history.go_to(now.saturating_sub(count), None).await,
        };
        while let remaining @ 1.. = end - self.history.simulation().generation() {
            let count = self.history.limit_generations(remaining);
            let mut run = Run::new(self.history.simulation(), count)?.within(now..end);
            self.run_through(&mut run).await?;
        }
        Ok(())
    }

    /// Runs through the changes that the board has gone back past. From there on only its rule changes it.
    pub(super) async fn go_to_last_change(&mut self) -> Result<(), Error> {
        match self.history.get_later_changes() {
            Some([_, last]) => self.go_to(Goal::At(last)).await,
            None => Ok(()),
        }
    }

    async fn settle(&mut self) -> Result<Event> {
        self.go_to_last_change().await?;
        let mut settling = Settling::new(self.history.simulation(), MAX_SETTLE, true).await?;
        self.run_through(&mut settling).await?;
        Ok(Event::Notice(match settling.period {
            Some(period) => format!("The board repeats with period {period}"),
            None => format!("The board has not repeated in {MAX_SETTLE} generations"),
        }))
    }

    async fn paint(&mut self, stroke: u64, segment: Segment, erase: bool) -> Result<(), Error> {
        let (erase, gesture) = match self.stroke {
            Some(known @ (_, Gesture::Stroke { number, .. })) if number == stroke => known,
            // As in Golly, a stroke that starts on a cell in its own state erases.
            _ => (
                erase || segment.brush == 1 && self.state_at(segment.from).await? == segment.state,
                Gesture::Stroke { number: stroke, while_running: self.clock.is_some() },
            ),
        };
        self.stroke = Some((erase, gesture));
        let cells = Arc::new(segment.cells(self.history.simulation().universe().extent()));
        if cells.is_empty() {
            return Ok(());
        }
        self.history.edit(if erase { Edit::Erase(cells) } else { Edit::Paste(cells) }, Some(gesture)).await
    }

    async fn identify(&mut self, selection: Option<Rect>) -> Result<Event> {
        let simulation = self.history.simulation();
        let pattern = match selection {
            Some(rect) => simulation.read(rect).await.map(|cells| simulation.on_the_plane(cells))?,
            None => simulation.pattern().await?,
        };
        let mut alone = Simulation::from_pattern(simulation.backend(), &pattern, &simulation.progress).await?;
        let identity = identify(&mut alone, Identity::USUAL_GENERATIONS).await?;
        Ok(Event::Notice(format!("{}: {identity}", if selection.is_some() { "Selection" } else { "Board" })))
    }
}

fn save_text(path: &Path, text: &str) -> Result<Event> {
    let written = files::create(path).and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.commit()));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Event::Notice(format!("Saved {}", path.display())))
}

fn screenshot(pixels: &[u8], size: Size) -> Result<Event> {
    let path = files::free_name(Path::new("."), "teralife", "png")?;
    Recording { medium: Medium::Png, size, frames: 1, fps: 1 }.write(&path, std::iter::once(Ok(pixels.into())))?;
    Ok(Event::Notice(format!("Saved {}", path.display())))
}
