//! Keeps a pattern on the plane on whichever of the GPU and HashLife is quicker, and moves it as that changes.

use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use web_time::Instant;

use super::{
    error::Error,
    growing::Growing,
    hashlife::{HashLife, HashLifeEngine},
    interface::{Engine, EngineKind, Ink, Picture, Populations, Snapshot},
    referee::{Call, Estimate, Horizon, Referee, is_busy},
};
use crate::{
    circuit::Compiled,
    dense::{Effort, EngineError},
    gpu::{Gpu, GpuEngine},
    host::IS_BROWSER,
    model::{
        cells::{Cells, TILE},
        census::{Census, Fingerprint},
        geometry::{MAX_SIDE, Rect},
        progress::Progress,
        rule::Rule,
        topology::Universe,
    },
};

/// Rough times in seconds, which only decide when a trial is made: moving a tile, clearing a cell of a new frame,
/// and starting an engine: the GPU for the first time, and either of them again.
const TILE_TIME: f64 = 1.5e-6;
const FRAME_CELL_TIME: f64 = 1.5e-10;
const START_TIMES: [f64; 2] = [0.1, 0.02];
/// The best that a GPU does on a rule of so many gates a word: cell updates a second, on hardware and in software.
const GPU_RATES: [f64; 2] = [5e12, 1e11];
/// A browser's software driver takes this many times as long as Mesa's.
const BROWSER_SLOWNESS: f64 = 10.0;
const LIFE_GATES: usize = 16;
/// The time for any generation, and for any call.
const GPU_LEAST_TIMES: [f64; 2] = [2e-6, 5e-5];
/// A frame of fewer cells costs little, however empty it is.
const SMALL_FRAME: u64 = 1 << 28;

/// A soup of up to this many cells, which is to run for so many generations, would leave the GPU before that had repaid
/// opening it.
const BRIEF_SOUP: (u64, u64) = (1 << 21, 1 << 13);

type Device = LazyLock<Result<Gpu, EngineError>, Box<dyn FnOnce() -> Result<Gpu, EngineError> + Send>>;

/// Settings for the automatic choice of engine. Clones share their device.
///
/// A board with edges runs on the GPU, or on the CPU reference if the machine has no adapter. A pattern on the plane
/// moves between the GPU and HashLife as their measured times say. The default opens the best adapter only when a
/// board needs it.
///
/// ```
/// use teralife::{Backend, EngineKind, Pattern, Simulation};
///
/// let mut life = Simulation::from_pattern(&Backend::default(), &Pattern::built_in("acorn")?)?;
/// life.step(1 << 40)?;
/// assert_eq!((life.census()?.population, life.engine()), (633, EngineKind::HashLife));
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone)]
pub struct Auto {
    device: Arc<Device>,
    pub(super) hashlife: HashLife,
    /// The generations that a board is known to be made for.
    expected: u64,
    /// Tests move the board wherever this says so of a generation.
    #[cfg(test)]
    pub(crate) moves_at: Option<fn(u64) -> bool>,
}

impl Default for Auto {
    fn default() -> Self {
        Self::opening(Gpu::new)
    }
}

impl Auto {
    /// With a device that is already open.
    pub fn on(gpu: Gpu) -> Self {
        let auto = Self::opening(|| Ok(gpu));
        LazyLock::force(&auto.device);
        auto
    }

    /// With the device that `open` gives when one is first needed.
    pub(crate) fn opening(open: impl FnOnce() -> Result<Gpu, EngineError> + Send + 'static) -> Self {
        Self {
            device: Arc::new(LazyLock::new(Box::new(open))),
            hashlife: HashLife::default(),
            expected: 0,
            #[cfg(test)]
            moves_at: None,
        }
    }

    /// With other settings for HashLife.
    pub fn with_hashlife(self, hashlife: HashLife) -> Self {
        Self { hashlife, ..self }
    }

    #[cfg(feature = "app")]
    pub(crate) fn expecting(self, generations: u64) -> Self {
        Self { expected: generations, ..self }
    }

    pub(super) fn gpu(&self) -> Result<&Gpu, EngineError> {
        LazyLock::force(&self.device).as_ref().map_err(Clone::clone)
    }

    pub(super) fn opened(&self) -> Option<&Gpu> {
        LazyLock::get(&self.device)?.as_ref().ok()
    }

    fn is_worth_a_device(&self, soup: Rect) -> bool {
        self.opened().is_some() || soup.area() > BRIEF_SOUP.0 || self.expected < BRIEF_SOUP.1
    }
}

/// Whether an engine has refused for want of room or of an adapter, and so the other is worth a try.
fn is_refusal(error: &Error) -> bool {
    !matches!(error, Error::Engine(EngineError::Device(_)) | Error::Cancelled(_))
}

pub(super) struct Switching {
    settings: Auto,
    rule: Rule,
    /// It has the board whenever there is one.
    gpu: Option<Growing<GpuEngine>>,
    /// It keeps what it has learnt while the GPU is on trial.
    hashlife: HashLifeEngine,
    referee: Referee,
    /// Time spent on counting, which the referee has not heard of.
    counting: f64,
    /// Whether the engine has yet to run since it got the board. Its first call may compile.
    is_fresh: bool,
    has_used_gpu: bool,
    is_pinned: bool,
    horizon: Horizon,
    /// Taken by an engine that no longer has the board.
    fingerprints: Vec<Fingerprint>,
}

impl Switching {
    /// It starts on the GPU if that can hold the `soup`.
    pub async fn new(settings: &Auto, rule: Rule, soup: Option<Rect>) -> Result<Self, Error> {
        let mut switching = Self {
            settings: settings.clone(),
            rule,
            gpu: None,
            hashlife: HashLifeEngine::new((rule, Universe::UNBOUNDED), settings.hashlife)?,
            referee: Referee::default(),
            counting: 0.0,
            is_fresh: true,
            has_used_gpu: false,
            is_pinned: false,
            horizon: Horizon::default(),
            fingerprints: Vec::new(),
        };
        if soup.is_some_and(|soup| settings.is_worth_a_device(soup)) {
            switching.settle(soup, &Progress::default()).await?;
        }
        Ok(switching)
    }

    fn engine(&self) -> &dyn Engine {
        self.gpu.as_ref().map_or(&self.hashlife, |gpu| gpu)
    }

    fn engine_mut(&mut self) -> &mut dyn Engine {
        self.gpu.as_mut().map_or(&mut self.hashlife, |gpu| gpu)
    }

    /// Moves the board to the other engine, with room for `more`. Tells whether that could take it.
    async fn switch(&mut self, more: Option<Rect>, progress: &Progress) -> Result<bool, Error> {
        let taken = self.engine_mut().take_fingerprints().await?;
        self.fingerprints.extend(taken);
        let snapshot = self.engine_mut().snapshot(&progress.part()).await?;
        let outcome = match self.gpu {
            Some(_) => self.hashlife.restore(&snapshot).await.map(|()| None),
            None => self.on_gpu(&snapshot, more, progress).await.map(Some),
        };
        match outcome {
            Ok(gpu) => (self.gpu, self.is_fresh) = (gpu, true),
            Err(Error::Cancelled(cancelled)) => return Err(cancelled.into()),
            // The engine that has the board is still whole, even if the other has failed.
            Err(_) => return Ok(false),
        }
        self.has_used_gpu = true;
        Ok(true)
    }

    async fn on_gpu(
        &self,
        Snapshot(cells): &Snapshot,
        more: Option<Rect>,
        progress: &Progress,
    ) -> Result<Growing<GpuEngine>, Error> {
        let content = cells.bounds().into_iter().chain(more).reduce(Rect::union).unwrap_or_default();
        let make = async |spec| GpuEngine::new(self.settings.gpu()?, spec).await;
        let mut engine = Growing::around((self.rule, Universe::UNBOUNDED), content, make).await?;
        engine.write(Ink::Paint(cells), &progress.part()).await.map(|()| engine)
    }

    /// The same with no trial.
    async fn settle(&mut self, more: Option<Rect>, progress: &Progress) -> Result<bool, Error> {
        let has_moved = self.switch(more, progress).await?;
        if has_moved {
            self.referee = Referee::default();
            self.drop_idle()?;
        }
        Ok(has_moved)
    }

    fn drop_idle(&mut self) -> Result<(), Error> {
        Ok(if self.gpu.is_some() { self.hashlife.clear() } else { Ok(()) }?)
    }

    /// What a trial of the other engine would take. There is none if it could not hold the board.
    async fn estimate(&mut self) -> Result<Option<Estimate>, Error> {
        let tile_cells = (TILE * TILE) as f64;
        if let Some(gpu) = &mut self.gpu {
            let tiles = gpu.snapshot_bytes().await? as f64 * 8.0 / tile_cells;
            return Ok(Some(Estimate { moving: tiles * TILE_TIME + START_TIMES[1], best_cost: 0.0 }));
        }
        let bounds = self.hashlife.census().await?.bounds;
        let (tiles, planes) = (self.hashlife.tiles() as f64, self.rule.planes() as f64);
        let gates = Compiled::new(self.rule, true).size().max(LIFE_GATES) as f64 / LIFE_GATES as f64;
        let is_software = self.settings.opened().is_some_and(Gpu::is_software);
        let slowness = if is_software && IS_BROWSER { BROWSER_SLOWNESS } else { 1.0 };
        let rate = GPU_RATES[usize::from(is_software)] / gates / slowness;
        // A step that takes long is likely that of a growing pattern, which will cost the GPU more too.
        let growth = 1.0 + self.horizon.share_of_run(self.hashlife.pace().next(self.horizon.wanted)) / 2.0;
        let least = GPU_LEAST_TIMES[0] + GPU_LEAST_TIMES[1] / self.horizon.wanted.max(1) as f64;
        Ok(bounds.filter(|bounds| bounds.width.max(bounds.height) < MAX_SIDE).map(|bounds| Estimate {
            moving: (tiles * TILE_TIME + bounds.area() as f64 * FRAME_CELL_TIME) * planes
                + START_TIMES[usize::from(self.has_used_gpu)] * slowness,
            best_cost: least + growth * tiles * tile_cells / rate,
        }))
    }

    async fn is_trial_due(&mut self) -> Result<bool, Error> {
        let estimate = self.estimate().await?.unwrap_or(Estimate { moving: f64::INFINITY, best_cost: 0.0 });
        Ok(self.referee.consider(estimate, self.horizon.likely()))
    }

    /// Acts on the referee's `call`, when the board is at `generation`.
    async fn follow(&mut self, call: Call, generation: u64, progress: &Progress) -> Result<(), Error> {
        match call {
            Call::Stay => {}
            Call::Won => self.drop_idle()?,
            Call::Lost => {
                self.switch(None, progress).await?;
                self.drop_idle()?;
            }
            // The estimate is better once the kind of adapter is known.
            Call::Consider
                if self.is_trial_due().await? && self.settings.gpu().is_ok() && self.is_trial_due().await? =>
            {
                let (began, wanted) = (Instant::now(), self.horizon.wanted.max(1));
                if self.switch(None, progress).await? {
                    self.engine_mut().warm_up(generation, wanted).await?;
                    self.referee.begin_trial(began.elapsed().as_secs_f64(), self.horizon.likely());
                }
            }
            Call::Consider => {}
        }
        Ok(())
    }

    /// Does `work` that counts towards the engine's cost.
    async fn timed<T>(&mut self, work: impl AsyncFnOnce(&mut dyn Engine) -> T) -> T {
        let began = Instant::now();
        let outcome = work(self.engine_mut()).await;
        self.counting += began.elapsed().as_secs_f64();
        outcome
    }

    /// Does `change`, on the other engine if this one has no room for it.
    async fn on_either(
        &mut self,
        reach: Option<Rect>,
        mut change: impl AsyncFnMut(&mut dyn Engine) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match change(self.engine_mut()).await {
            Err(error) if is_refusal(&error) && self.settle(reach, &Progress::default()).await? => {
                change(self.engine_mut()).await
            }
            outcome => outcome,
        }
    }

    /// Whether the GPU has the board, and would need a far larger frame to hold `reach` too.
    fn is_stretched_by(&self, reach: Rect) -> bool {
        let frame = self.gpu.as_ref().map(|gpu| gpu.held());
        frame.is_some_and(|frame| frame.union(reach).area() > SMALL_FRAME.max(4 * frame.area()))
    }
}

#[async_trait(?Send)]
impl Engine for Switching {
    fn kind(&self) -> EngineKind {
        self.engine().kind()
    }

    async fn advance(&mut self, generation: u64, limit: u64, progress: &Progress) -> Result<u64, Error> {
        #[cfg(test)]
        if let Some(moves_at) = self.settings.moves_at {
            if moves_at(generation) && !self.is_pinned && !self.is_fresh {
                assert!(self.settle(None, progress).await?);
            }
            let done = self.engine_mut().advance(generation, limit, progress).await?;
            self.is_fresh &= done == 0;
            return Ok(done);
        }
        let frame = self.held();
        let done = match self.timed(async |engine| engine.advance(generation, limit, progress).await).await {
            Err(error) if is_refusal(&error) && !self.is_fresh && self.settle(None, progress).await? => return Ok(0),
            outcome => outcome?,
        };
        if self.held() != frame && self.held().area() > SMALL_FRAME {
            self.referee.hurry();
        }
        self.horizon.note(done);
        let time = std::mem::take(&mut self.counting);
        if !std::mem::replace(&mut self.is_fresh, false) && !self.is_pinned {
            let call =
                self.referee.note(time, done, if self.gpu.is_some() { 0 } else { self.hashlife.pace().in_hand() });
            // The generations are done, so the caller must hear of them. It will find a failed device soon enough.
            let _ = self.follow(call, generation + done, progress).await;
        }
        Ok(done)
    }

    fn expect(&mut self, generations: u64) {
        self.horizon.expect(generations);
    }

    fn pin(&mut self, is_pinned: bool) {
        self.is_pinned = is_pinned;
    }

    #[cfg(any(feature = "app", test))]
    fn stride(&self) -> u64 {
        self.engine().stride()
    }

    fn period(&self) -> Option<u64> {
        self.engine().period()
    }

    async fn warm_up(&mut self, generation: u64, generations: u64) -> Result<(), Error> {
        self.engine_mut().warm_up(generation, generations).await
    }

    async fn finish(&mut self) -> Result<(), Error> {
        self.timed(async |engine| engine.finish().await).await
    }

    async fn fingerprint(&mut self) -> Result<Fingerprint, Error> {
        self.timed(async |engine| engine.fingerprint().await).await
    }

    async fn census(&mut self) -> Result<Census, Error> {
        self.timed(async |engine| engine.census().await).await
    }

    async fn foresee(&mut self, generation: u64, progress: &Progress) -> Option<Populations> {
        self.timed(async |engine| engine.foresee(generation, progress).await).await
    }

    async fn start_fingerprint(&mut self) -> Result<(), Error> {
        self.timed(async |engine| engine.start_fingerprint().await).await
    }

    async fn take_fingerprints(&mut self) -> Result<Vec<Fingerprint>, Error> {
        let taken = self.timed(async |engine| engine.take_fingerprints().await).await?;
        Ok(self.fingerprints.drain(..).chain(taken).collect())
    }

    fn held(&self) -> Rect {
        self.engine().held()
    }

    async fn occupied(&mut self, region: Rect) -> Result<Vec<Rect>, Error> {
        self.engine_mut().occupied(region).await
    }

    async fn read(&mut self, patches: &[Rect], progress: &Progress) -> Result<Cells, Error> {
        self.engine_mut().read(patches, progress).await
    }

    async fn write(&mut self, ink: Ink<'_>, progress: &Progress) -> Result<(), Error> {
        let should_move = match (ink, ink.reach()) {
            (Ink::Fill(soup, _), Some(reach)) if self.gpu.is_none() => {
                let whole = self.hashlife.census().await?.bounds.map_or(reach, |bounds| bounds.union(reach));
                is_busy(soup.expected()) && self.settings.is_worth_a_device(reach) && whole.area() / 4 <= reach.area()
            }
            (Ink::Paint(_), Some(reach)) => self.is_stretched_by(reach),
            _ => false,
        };
        if should_move {
            self.settle(ink.reach(), progress).await?;
        }
        self.on_either(ink.reach(), async |engine| engine.write(ink, progress).await).await
    }

    async fn reshape(&mut self, rule: Rule, universe: Universe, kept: Rect) -> Result<(), Error> {
        let idle = HashLifeEngine::new((rule, universe), self.settings.hashlife)?;
        self.engine_mut().reshape(rule, universe, kept).await?;
        if self.gpu.is_some() {
            self.hashlife = idle;
        }
        (self.rule, self.referee, self.is_fresh) = (rule, Referee::default(), true);
        Ok(())
    }

    async fn snapshot(&mut self, progress: &Progress) -> Result<Snapshot, Error> {
        self.engine_mut().snapshot(progress).await
    }

    async fn snapshot_bytes(&mut self) -> Result<u64, Error> {
        self.engine_mut().snapshot_bytes().await
    }

    async fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.on_either(snapshot.bounds(), async |engine| engine.restore(snapshot).await).await
    }

    async fn picture(&mut self) -> Result<Picture, Error> {
        self.timed(async |engine| engine.picture().await).await
    }

    fn shed(&mut self) {
        self.hashlife.shed();
    }

    fn seams(&self) -> [Vec<i64>; 2] {
        self.engine().seams()
    }

    fn effort(&self) -> Effort {
        self.engine().effort()
    }
}
