//! Steps a board whose rule has the 3x3 neighbourhood, with whichever kernel the selector chooses.

use super::{
    batch::Batch,
    board::Board,
    kernel::Kernel,
    layout::TILE_ROWS,
    resident,
    selector::{KernelChoice, KernelSelector},
    strip::StripPass,
    tile::{TileConfig, TilePass, TileSource, list_candidates},
    tuning::KernelKind,
};
use crate::{dense::EngineError, model::progress::Progress};

/// Submissions of the resident kernel between two checks of whether the board sleeps. Each check empties the queue.
const SUBMISSIONS_PER_SLEEP_CHECK: u64 = 32;

/// A request of up to this many full tile passes is assumed to be one of a series, such as the frames of a window.
const MAX_SHORT_REQUEST_PASSES: u64 = 4;
/// Nearly all ash repeats after this many generations.
const ASH_PERIOD: u32 = 6;
/// From this many cells, the strip kernel has enough invocations to fill a large GPU.
const FULL_DEVICE_CELLS: u64 = 1 << 28;
/// Such a board starts on a tile only if that computes fewer than this many texels for each one that it stores.
const MAX_INITIAL_REDUNDANCY: f64 = 1.35;

/// One pass. A tile stays asleep only through equal passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum PassKind {
    Strip { depth: u32 },
    Tile(TileConfig),
}

impl PassKind {
    fn get_depth(self) -> u32 {
        let (Self::Strip { depth } | Self::Tile(TileConfig { depth, .. })) = self;
        depth
    }
}

pub(super) struct Step {
    pub kernel: Kernel,
    pub strip: StripPass,
    tile: TilePass,
    pub selector: KernelSelector,
    last_pass: Option<PassKind>,
    /// Whether the awake tiles are valid for another pass like the last.
    is_activity_valid: bool,
    /// What the last call to [`Self::advance`] left of its limit. A call with that limit continues the same request.
    remaining_generations: u64,
    resident_submissions: u64,
    pub resident_dispatches: u64,
}

/// The kernels that `board` may use, in the order in which they are tried.
fn list_choices(board: &Board, kernel: &Kernel, source: &TileSource) -> Vec<KernelChoice> {
    let required = kernel.tuning.get_required_kernel();
    let configs = match required {
        Some(KernelKind::Strip) => Vec::new(),
        _ => list_candidates(source, kernel, &board.layout),
    };
    // The strip kernel computes fewer redundant cells, which matters for a large circuit or on a full device. Otherwise
    // it is the first challenger, in case the device runs the first tile badly.
    let is_efficient = |config: &TileConfig| {
        board.frame.area() < FULL_DEVICE_CELLS || config.compute_redundancy() < MAX_INITIAL_REDUNDANCY
    };
    let starts_with_tile =
        !board.gpu.is_software() && kernel.compiled.is_small() && configs.first().is_some_and(is_efficient);
    let mut choices: Vec<KernelChoice> = configs.into_iter().map(KernelChoice::Tile).collect();
    if choices.is_empty() || required.is_none() {
        choices.insert(usize::from(starts_with_tile), KernelChoice::Strip);
    }
    choices
}

impl Step {
    pub async fn new(board: &Board, kernel: Kernel) -> Result<Self, EngineError> {
        let source = TileSource::new(board.spec(), &kernel, &board.gpu.device.limits(), board.gpu.may_use_fxc());
        let mut selector = KernelSelector::new(list_choices(board, &kernel, &source), board.gpu.is_software());
        if board.gpu.tuning.held_awake && !board.gpu.is_software() {
            selector.explore_eagerly();
        }
        Ok(Self {
            strip: StripPass::new(board, &kernel).await?,
            tile: TilePass::new(source),
            kernel,
            selector,
            last_pass: None,
            is_activity_valid: false,
            remaining_generations: 0,
            resident_submissions: 0,
            resident_dispatches: 0,
        })
    }

    /// The generations in a full pass of the current kernel.
    pub fn get_full_depth(&self) -> u32 {
        match self.selector.get_current() {
            KernelChoice::Strip => self.kernel.depth,
            KernelChoice::Tile(config) => config.depth,
        }
    }

    pub fn get_last_depth(&self) -> Option<u32> {
        self.last_pass.map(PassKind::get_depth)
    }

    /// The next pass under `choice`, of at most `limit` generations.
    fn plan_pass(&self, choice: KernelChoice, limit: u64) -> PassKind {
        let is_short = limit < self.kernel.depth.into();
        let KernelChoice::Tile(config) = choice else {
            return PassKind::Strip { depth: if is_short { 1 } else { self.kernel.depth } };
        };
        let last_depth = match self.last_pass {
            Some(PassKind::Tile(last)) if last.shape == config.shape => Some(last.depth.min(config.depth)),
            _ => None,
        };
        let divides_limit = |depth: &u32| limit.is_multiple_of((*depth).into());
        let depth = match last_depth {
            _ if limit > MAX_SHORT_REQUEST_PASSES * u64::from(config.depth) => config.depth,
            Some(depth) if limit == self.remaining_generations => depth,
            // A board that is stepped a few generations at a time uses strip passes of depth 1, in which blinkers sleep.
            _ if is_short && self.kernel.tuning.get_required_kernel().is_none() => return PassKind::Strip { depth: 1 },
            // A change of depth wakes the board, so a series of short requests keeps to one depth where it can.
            _ => {
                let multiples = (1..=config.depth / ASH_PERIOD).rev().map(|count| count * ASH_PERIOD);
                let previous = last_depth.filter(|depth| depth.is_multiple_of(ASH_PERIOD));
                previous.into_iter().chain([config.depth]).chain(multiples).find(divides_limit).unwrap_or(config.depth)
            }
        };
        PassKind::Tile(TileConfig { depth: limit.min(depth.into()) as u32, ..config })
    }

    /// Plans the next pass under the selector's choice, and compiles it if it is a tile pass.
    async fn prepare_pass(&mut self, board: &Board, limit: u64) -> PassKind {
        loop {
            match self.plan_pass(self.selector.get_current(), limit) {
                PassKind::Tile(config) if !self.tile.compile(board, &self.kernel, config.shape).await => {
                    self.selector.reject_current()
                }
                pass => return pass,
            }
        }
    }

    /// Compiles the pipelines for `generations` from `generation`.
    pub async fn warm_up(&mut self, batch: &mut Batch, generation: u64, generations: u64) -> Result<(), EngineError> {
        if generations == 0 {
            return Ok(());
        }
        let depth = self.kernel.depth;
        match self.prepare_pass(&batch.board, generations).await {
            PassKind::Tile(config) => self.tile.warm_up(batch, config).await?,
            PassKind::Strip { depth: first_depth } => {
                self.strip.warm_up(batch, &self.kernel, first_depth, generation).await?;
                // Passes of depth 1 finish the run, and a rule that strobes has a pipeline for each parity.
                for offset in 0..(generations % u64::from(depth)).min(2) {
                    self.strip.warm_up(batch, &self.kernel, 1, generation.wrapping_add(offset)).await?;
                }
            }
        }
        Ok(())
    }

    /// Records one pass from `generation`. Returns `false` if it was cancelled part way.
    async fn record_pass(
        &mut self,
        batch: &mut Batch,
        pass: PassKind,
        generation: u64,
        progress: &Progress,
    ) -> Result<bool, EngineError> {
        let previous = self.last_pass.replace(pass);
        let needs_waking = previous.is_some_and(|previous| previous != pass || !self.is_activity_valid);
        if needs_waking {
            let reach = if let PassKind::Tile(config) = pass { config.depth.div_ceil(TILE_ROWS as u32) } else { 0 };
            self.strip.plan.wake_seen(batch, reach).await?;
        }
        let awake_tiles = if needs_waking { batch.forecast.seen_tiles() } else { batch.forecast.awake_tiles() };
        batch.begin_pass(progress);
        match pass {
            PassKind::Strip { depth } => self.strip.record(batch, &self.kernel, depth, generation, awake_tiles).await?,
            PassKind::Tile(config) => {
                // The forecast for the following passes is still that of the finer kernel.
                if matches!(previous, Some(PassKind::Strip { .. })) {
                    batch.forecast.stir(awake_tiles);
                }
                self.tile.record(batch, &self.kernel, config, generation, awake_tiles).await?;
            }
        }
        let is_complete = batch.end_pass().await?;
        // After an odd number of generations, a rule that strobes continues with its other circuit.
        let changes_phase = matches!(pass, PassKind::Tile(config) if self.kernel.phase(config.depth.into()) != 0);
        self.is_activity_valid = is_complete && !changes_phase;
        if !self.is_activity_valid {
            batch.forecast.stir(0);
        }
        Ok(is_complete)
    }

    /// Records passes from `generation` until a submission is full, for at most `limit` generations. Returns the
    /// generations recorded.
    pub async fn advance(
        &mut self,
        batch: &mut Batch,
        generation: u64,
        limit: u64,
        progress: &Progress,
    ) -> Result<u64, EngineError> {
        if let Some(seconds) = self.tile.compile_seconds.take() {
            self.selector.record_compilation(seconds);
        }
        for timing in batch.timings.drain(..) {
            self.selector.record_timing(timing, batch.forecast.occupancy);
        }
        let pass = self.prepare_pass(&batch.board, limit).await;
        let choice = self.selector.get_current();
        let depth = u64::from(pass.get_depth());
        if limit >= self.kernel.depth.into() {
            batch.set_kernel(choice);
        }
        let is_long =
            batch.forecast.passes() >= resident::WORTH_COMPILING && limit >= depth * u64::from(resident::PASSES);
        if choice == KernelChoice::Strip && is_long && resident::suits(&batch.board, &self.kernel) {
            return self.advance_resident(batch, generation, limit).await;
        }
        let (submission_count, mut done) = (batch.full_submissions, 0);
        while batch.full_submissions == submission_count
            && limit - done >= depth
            && self.record_pass(batch, pass, generation + done, progress).await?
        {
            done += depth;
        }
        self.remaining_generations = limit - done;
        Ok(done)
    }

    /// The same as [`Self::advance`], with the resident kernel.
    async fn advance_resident(&mut self, batch: &mut Batch, generation: u64, limit: u64) -> Result<u64, EngineError> {
        let (depth, before) = (u64::from(self.kernel.depth), batch.full_submissions);
        let (dispatch_generations, mut done) = (depth * u64::from(resident::PASSES), 0);
        while batch.full_submissions == before && limit - done >= dispatch_generations {
            resident::record(batch, &self.kernel, generation + done).await?;
            self.resident_dispatches += 1;
            done += dispatch_generations;
        }
        self.resident_submissions += batch.full_submissions - before;
        let count = self.resident_submissions;
        let is_check_due = count.is_multiple_of(SUBMISSIONS_PER_SLEEP_CHECK) || count.is_power_of_two();
        // It tracks no changes. One strip pass does, and the next shows whether there were any.
        if is_check_due && batch.full_submissions > before && limit - done >= 2 * depth {
            for _ in 0..2 {
                let pass = PassKind::Strip { depth: self.kernel.depth };
                self.record_pass(batch, pass, generation + done, &Progress::default()).await?;
                batch.finish().await?;
                done += depth;
            }
        }
        Ok(done)
    }
}
