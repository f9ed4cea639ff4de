//! A board, its rule and its generation, on any engine.

use std::path::Path;

use async_trait::async_trait;

use super::{
    cycles::CycleDetector,
    edit::{Edit, admit, check_fit, check_laws},
};
use crate::{
    engine::{Backend, Engine, EngineKind, Error, Ink, Picture, Populations, Snapshot, is_busy},
    formats::{self, Bands, Source, Supply},
    model::{
        cells::Cells,
        census::{Census, Fingerprint},
        geometry::Rect,
        pattern::{Header, Pattern},
        progress::Progress,
        rule::Rule,
        soup::Soup,
        symmetry::Symmetry,
        topology::Universe,
    },
};

/// A whole board at one generation, kept to go back to.
pub(crate) struct Checkpoint {
    engine: EngineKind,
    laws: (Rule, Universe),
    pub generation: u64,
    pub snapshot: Snapshot,
}

/// The rectangles that an edit wrote, with what they held before.
#[cfg(feature = "app")]
pub(crate) struct Replaced {
    patches: Vec<Rect>,
    pub cells: Cells,
}

/// `teralife::Simulation` is this with calls that block, and has the documentation of those that it shares.
pub(crate) struct Simulation {
    engine: Box<dyn Engine>,
    backend: Backend,
    rule: Rule,
    universe: Universe,
    generation: u64,
    cycles: CycleDetector,
    /// Its long calls report to this, and are cancelled by it.
    pub progress: Progress,
}

impl Simulation {
    /// An empty board at generation 0, with room for cells in `content`. `busy` ones start on the GPU, given a choice.
    pub async fn around(
        backend: &Backend,
        laws: (Rule, Universe),
        (content, busy): (Rect, bool),
        progress: &Progress,
    ) -> Result<Self, Error> {
        check_laws(laws)?;
        check_fit(laws.1, content)?;
        Ok(Self::on_engine(backend.engine(laws, content, busy).await?, backend, laws, progress))
    }

    pub fn on_engine(
        engine: Box<dyn Engine>,
        backend: &Backend,
        (rule, universe): (Rule, Universe),
        progress: &Progress,
    ) -> Self {
        let (backend, progress) = (backend.clone(), progress.clone());
        Self { engine, backend, rule, universe, generation: 0, cycles: CycleDetector::default(), progress }
    }

    pub async fn from_pattern(backend: &Backend, pattern: &Pattern, progress: &Progress) -> Result<Self, Error> {
        let (Header { rule, universe, generation, .. }, cells) = (&pattern.header, &pattern.cells);
        let census = Census { population: cells.population(), bounds: cells.bounds() };
        let content = (census.bounds.unwrap_or_default(), is_busy(census) && !cells.is_repetitive());
        let mut simulation = Self::around(backend, (*rule, *universe), content, progress).await?;
        simulation.generation = *generation;
        simulation.write(Ink::Paint(cells), progress).await?;
        Ok(simulation)
    }

    pub async fn from_soup(
        backend: &Backend,
        laws: (Rule, Universe),
        (soup, symmetry): (Soup, Symmetry),
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut simulation = Self::around(backend, laws, (soup.rect, is_busy(soup.expected())), progress).await?;
        simulation.write(Ink::Fill(soup, symmetry), progress).await?;
        Ok(simulation)
    }

    pub async fn from_checkpoint(
        backend: &Backend,
        checkpoint: &Checkpoint,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let content = (checkpoint.snapshot.bounds().unwrap_or_default(), checkpoint.engine == EngineKind::Gpu);
        let mut simulation = Self::around(backend, checkpoint.laws, content, progress).await?;
        simulation.restore(checkpoint).await?;
        Ok(simulation)
    }

    pub fn rule(&self) -> Rule {
        self.rule
    }

    pub fn universe(&self) -> Universe {
        self.universe
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    pub fn header(&self) -> Header {
        Header { rule: self.rule, universe: self.universe, generation: self.generation, ..Header::default() }
    }

    /// Some `cells` alone on the plane, under its rule and at its generation.
    pub fn on_the_plane(&self, cells: Cells) -> Pattern {
        Pattern { header: Header { universe: Universe::UNBOUNDED, ..self.header() }, cells }
    }

    /// For what can be asked of it without changing it.
    pub fn engine(&self) -> &dyn Engine {
        self.engine.as_ref()
    }

    /// Does `work` that reports to `progress`, and is cancelled by it, in place of the usual handle.
    pub async fn watched_by<T>(&mut self, progress: Progress, work: impl AsyncFnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.progress, progress);
        let outcome = work(self).await;
        self.progress = usual;
        outcome
    }

    /// The generation that is `generations` on.
    pub fn end_after(&self, generations: u64) -> Result<u64, Error> {
        self.generation.checked_add(generations).ok_or(Error::TooManyGenerations)
    }

    /// Starts a few milliseconds of work, on at most `limit` generations, which is not 0. It may finish none.
    /// A board that is known to repeat needs no work for whole periods.
    pub async fn advance(&mut self, limit: u64) -> Result<(), Error> {
        let end = self.end_after(limit)?;
        let period = self.engine.period().into_iter().chain(self.cycles.period()).find(|&period| period <= limit);
        self.generation += period.map_or(0, |period| limit - limit % period);
        if self.generation == end {
            return Ok(());
        }
        self.engine.expect(end - self.generation);
        // HashLife skips cycles of itself, and the reference skips nothing.
        if self.engine.kind() != EngineKind::Gpu {
            return self.compute(end - self.generation).await;
        }
        let until_look = self.cycles.until_next_look(self.generation);
        self.compute(until_look.min(end - self.generation)).await?;
        self.cycles.look(self.engine.as_mut(), self.generation, self.rule.phases(), &self.progress).await
    }

    /// As [`Self::advance`], but it computes every generation.
    pub async fn compute(&mut self, limit: u64) -> Result<(), Error> {
        crate::host::tasks::pause().await;
        match self.engine.advance(self.generation, limit, &self.progress).await? {
            0 => self.progress.check()?,
            done => self.generation += done,
        }
        Ok(())
    }

    /// While it is pinned, equal boards have equal hashes.
    pub fn pin(&mut self, is_pinned: bool) {
        self.engine.pin(is_pinned);
    }

    /// Gives back memory that only makes it quicker.
    #[cfg(feature = "app")]
    pub fn shed(&mut self) {
        self.engine.shed();
    }

    #[cfg(test)]
    pub fn known_period(&self) -> Option<u64> {
        self.cycles.period()
    }

    /// Calls the board an earlier `generation`, at which it was just as it is now.
    pub fn rewind_to(&mut self, generation: u64) {
        (self.generation, self.cycles) = (generation, CycleDetector::default());
    }

    pub async fn warm_up(&mut self, generations: u64) -> Result<(), Error> {
        self.engine.warm_up(self.generation, generations).await?;
        self.finish().await
    }

    /// Waits for the generations that have been started.
    pub async fn finish(&mut self) -> Result<(), Error> {
        self.engine.finish().await
    }

    pub async fn census(&mut self) -> Result<Census, Error> {
        self.engine.census().await
    }

    pub(super) async fn foresee(&mut self) -> Option<Populations> {
        self.engine.foresee(self.generation, &self.progress).await
    }

    pub(super) async fn start_fingerprint(&mut self) -> Result<(), Error> {
        self.engine.start_fingerprint().await
    }

    pub(super) async fn take_fingerprints(&mut self) -> Result<Vec<Fingerprint>, Error> {
        self.engine.take_fingerprints().await
    }

    /// Rectangles that cover all the cells of `region` that are not dead.
    pub async fn occupied(&mut self, region: Rect) -> Result<Vec<Rect>, Error> {
        self.engine.occupied(region).await
    }

    pub async fn read(&mut self, region: Rect) -> Result<Cells, Error> {
        let patches = self.engine.occupied(region).await?;
        self.read_all(&patches).await
    }

    /// The cells of some rectangles, which may reach past the board.
    pub async fn read_all(&mut self, patches: &[Rect]) -> Result<Cells, Error> {
        let held: Vec<Rect> = patches.iter().filter_map(|patch| patch.intersection(self.engine.held())).collect();
        self.engine.read(&held, &self.progress).await
    }

    pub async fn cells(&mut self) -> Result<Cells, Error> {
        self.read(self.engine.held()).await
    }

    pub async fn pattern(&mut self) -> Result<Pattern, Error> {
        Ok(Pattern { header: self.header(), cells: self.cells().await? })
    }

    pub async fn picture(&mut self) -> Result<Picture, Error> {
        self.engine.picture().await
    }

    pub async fn save(&mut self, path: &Path, about: &Header) -> Result<(), Error> {
        let header = Header { name: about.name.clone(), comments: about.comments.clone(), ..self.header() };
        let progress = self.progress.clone();
        if self.engine.kind() == EngineKind::HashLife {
            return formats::save(path, &header, Source::whole(&self.cells().await?, progress)).await;
        }
        let bounds = self.census().await?.bounds;
        let bands = &mut Saving { patches: self.occupied(self.engine.held()).await?, simulation: self };
        formats::save(path, &header, Source { bounds, supply: Supply::Bands(bands), progress }).await
    }

    /// About the host memory that a checkpoint would take.
    #[cfg(feature = "app")]
    pub async fn checkpoint_bytes(&mut self) -> Result<u64, Error> {
        self.engine.snapshot_bytes().await
    }

    pub async fn checkpoint(&mut self) -> Result<Checkpoint, Error> {
        let snapshot = self.engine.snapshot(&self.progress).await?;
        Ok(Checkpoint {
            engine: self.engine.kind(),
            laws: (self.rule, self.universe),
            generation: self.generation,
            snapshot,
        })
    }

    /// Goes back to a checkpoint with the same rule and universe.
    pub async fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        assert_eq!(checkpoint.laws, (self.rule, self.universe));
        self.engine.restore(&checkpoint.snapshot).await?;
        self.rewind_to(checkpoint.generation);
        Ok(())
    }

    /// Takes other cells in place of its own, at any generation. Its engine keeps what it has learnt.
    pub async fn start_over(&mut self, ink: Ink<'_>, generation: u64) -> Result<(), Error> {
        self.engine.restore(&Snapshot::default()).await?;
        self.rewind_to(generation);
        self.write(ink, &self.progress.clone()).await
    }

    pub async fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        self.write(edit.ink(), &self.progress.clone()).await
    }

    /// Makes all of an edit or none of it, and gives what it replaced unless that could be over `most_bytes`.
    #[cfg(feature = "app")]
    pub async fn edit_keeping(&mut self, edit: &Edit, most_bytes: u64) -> Result<Option<Replaced>, Error> {
        let patches = edit.ink().patches(self.engine.as_mut()).await?;
        let area = patches.iter().fold(0u64, |area, patch| area.saturating_add(patch.area()));
        let is_small = area / 8 <= most_bytes / self.rule.planes() as u64;
        if !is_small && self.engine.kind() == EngineKind::HashLife {
            match self.edit(edit).await {
                // Only HashLife takes back what it has begun.
                Err(Error::Cancelled(_)) if self.engine.kind() != EngineKind::HashLife => {}
                outcome => return outcome.map(|()| None),
            }
        }
        let make = async |this: &mut Self| {
            let replaced =
                if is_small { Some(Replaced { cells: this.read_all(&patches).await?, patches }) } else { None };
            this.edit(edit).await.map(|()| replaced)
        };
        self.watched_by(Progress::default(), make).await
    }

    /// Takes back the last edit.
    #[cfg(feature = "app")]
    pub async fn put_back(&mut self, Replaced { patches, cells }: &Replaced) -> Result<(), Error> {
        for ink in patches.iter().map(|&patch| Ink::Clear(patch)).chain([Ink::Paint(cells)]) {
            self.write(ink, &Progress::default()).await?;
        }
        Ok(())
    }

    async fn write(&mut self, ink: Ink<'_>, progress: &Progress) -> Result<(), Error> {
        admit(ink, (self.rule, self.universe))?;
        self.cycles = CycleDetector::default();
        self.engine.write(ink, progress).await
    }

    pub async fn reshape(&mut self, rule: Rule, universe: Universe) -> Result<(), Error> {
        let (bounds, extent) = (self.census().await?.bounds.unwrap_or_default(), universe.extent());
        let centred =
            Some(Rect::centred(bounds.size())).filter(|&centred| !extent.encloses(bounds) && extent.encloses(centred));
        let kept = if centred.is_some() { bounds } else { bounds.intersection(extent).unwrap_or_default() };
        let keeps_engine = (universe == Universe::UNBOUNDED) == (self.universe == Universe::UNBOUNDED)
            && rule.wide().is_none()
            && self.rule.wide().is_none();
        let old = self.rule;
        let carried = |state: u8| old.state_under(&rule, state).unwrap_or(0);
        let keeps_states = (0..self.rule.states()).all(|state| u16::from(carried(state as u8)) == state);
        if rule.states() == self.rule.states() && keeps_states && centred.is_none() && keeps_engine {
            self.engine.reshape(rule, universe, kept).await?;
            (self.rule, self.universe, self.cycles) = (rule, universe, CycleDetector::default());
        } else {
            let corner = centred.unwrap_or(kept).corner();
            let mut cells = self.read(kept).await?.moved(corner.x - kept.x, corner.y - kept.y);
            if (0..=cells.highest_state()).any(|state| carried(state) != state) {
                cells = cells.restated(carried);
            }
            let pattern = Pattern { header: Header { rule, universe, ..self.header() }, cells };
            *self = Self::from_pattern(&self.backend, &pattern, &self.progress).await?;
        }
        Ok(())
    }
}

/// A board that is being written to a file, with the rectangles that hold its cells.
struct Saving<'a> {
    simulation: &'a mut Simulation,
    patches: Vec<Rect>,
}

#[async_trait(?Send)]
impl Bands<Error> for Saving<'_> {
    async fn read(&mut self, band: Rect) -> Result<Cells, Error> {
        let inside: Vec<Rect> = self.patches.iter().filter_map(|patch| patch.intersection(band)).collect();
        self.simulation.read_all(&inside).await
    }
}
