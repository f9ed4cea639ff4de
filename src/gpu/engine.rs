//! The [`DenseEngine`] that runs on a GPU.

use std::sync::{Arc, Mutex};

use super::{
    Gpu,
    batch::Batch,
    board::Board,
    census::Counter,
    kernel::Kernel,
    layout::{Layout, TEXEL_CELLS, TILE_ROWS},
    release,
    selector::KernelChoice,
    soup,
    step::Step,
    transfer,
    wide::WideStep,
};
use crate::{
    dense::{Blend, BoardSpec, DenseEngine, Effort, EngineError, Spacing},
    host::lock,
    model::{census::Fingerprint, geometry::Rect, grid::Grid, progress::Progress, soup::Soup},
};

/// Whichever board an engine has now. Whoever draws it keeps no earlier one alive.
#[derive(Clone)]
pub(crate) struct CurrentBoard(Arc<Mutex<Arc<Board>>>);

impl CurrentBoard {
    pub fn get(&self) -> Arc<Board> {
        lock(&self.0).clone()
    }
}

#[allow(clippy::large_enum_variant, reason = "an engine has only one")]
enum Stepper {
    /// For the 3x3 neighbourhood.
    Near(Step),
    Wide(WideStep),
}

pub(crate) struct GpuEngine {
    spec: BoardSpec,
    batch: Batch,
    stepper: Stepper,
    counter: Counter,
    current: CurrentBoard,
    /// Results that were read back early and not yet asked for.
    censuses: Vec<Fingerprint>,
    /// What was done in earlier frames.
    effort: Effort,
}

impl GpuEngine {
    pub async fn new(gpu: &Gpu, spec: BoardSpec) -> Result<Self, EngineError> {
        Self::with_kernel(gpu, spec, |held| Kernel::new(held, gpu.tuning, gpu.hardware())).await
    }

    /// `kernel` is given the spec as the textures hold it. A wide rule has no use for it.
    pub async fn with_kernel(
        gpu: &Gpu,
        spec: BoardSpec,
        kernel: impl FnOnce(BoardSpec) -> Kernel,
    ) -> Result<Self, EngineError> {
        let board = Arc::new(Board::new(gpu, spec).await?);
        let stepper = match spec.rule.wide() {
            Some(rule) => Stepper::Wide(WideStep::new(&board, rule).await?),
            None => Stepper::Near(Step::new(&board, kernel(board.spec())).await?),
        };
        let counter = Counter::new(&board).await?;
        gpu.check()?;
        Ok(Self {
            spec,
            current: CurrentBoard(Arc::new(Mutex::new(board.clone()))),
            batch: Batch::new(board),
            stepper,
            counter,
            censuses: Vec::new(),
            effort: Effort::default(),
        })
    }

    /// The board, with all work so far submitted, so that what is drawn next is up to date.
    pub async fn submitted_board(&mut self) -> Result<CurrentBoard, EngineError> {
        self.batch.submit().await?;
        Ok(self.current.clone())
    }

    /// Takes a rectangle from the universe to the textures, or back.
    fn orient(&self, rect: Rect) -> Rect {
        if self.batch.board.is_swapped { rect.transposed() } else { rect }
    }

    async fn successor(&self, spec: BoardSpec) -> Result<Self, EngineError> {
        Self::new(&self.batch.board.gpu, spec).await
    }

    fn replace_with(&mut self, mut next: Self) {
        if let (Stepper::Near(previous), Stepper::Near(step)) = (&self.stepper, &mut next.stepper) {
            step.selector.inherit(&previous.selector);
        }
        let both = 2 * (self.batch.board.layout.texture_bytes() + next.batch.board.layout.texture_bytes());
        self.effort.most_bytes = self.effort.most_bytes.max(both);
        *lock(&self.current.0) = next.batch.board.clone();
        *self = Self {
            current: self.current.clone(),
            censuses: std::mem::take(&mut self.censuses),
            effort: self.effort(),
            ..next
        };
    }

    /// Moves the cells of `patches` to a new frame by way of the host, so that the two frames never exist together.
    async fn reframe_tightly(&mut self, spec: BoardSpec, patches: &[Rect]) -> Result<(), EngineError> {
        let (old, mut grids) = (self.spec, Vec::<Grid>::new());
        for &patch in patches {
            grids.push(self.read(patch).await?);
        }
        let least = BoardSpec { frame: old.universe.span(Rect::cell(old.frame.corner())), ..old };
        self.replace_with(self.successor(least).await?);
        self.batch.board.gpu.finish().await?;
        let (mut next, outcome) = match self.successor(spec).await {
            Ok(next) => (next, Ok(())),
            Err(error) => {
                let lost = |error: EngineError| EngineError::Device(format!("its memory was taken: {error}"));
                (self.successor(old).await.map_err(lost)?, Err(error))
            }
        };
        for grid in grids {
            next.write(&grid, Blend::Replace).await?;
        }
        self.replace_with(next);
        outcome
    }

    /// Whether a frame that grows to `spec` has to do so tightly, to stay within the memory of the adapter's
    /// largest board. It fails if even that would not.
    fn must_reframe_tightly(&self, spec: BoardSpec, patches: &[Rect]) -> Result<bool, EngineError> {
        let (old, planes) = (&self.batch.board, spec.rule.planes());
        let is_growth = spec.universe.board().is_none() && (spec.rule, spec.universe) == (old.rule, old.universe);
        // The rest is for the tracking of tiles, and for what the driver itself takes.
        let limit = Layout::max_bytes(old.gpu.limits()) / 16 * 15;
        let layout = Layout::new(spec.frame.size(), planes, old.gpu.limits(), false);
        let Some(new) = layout.ok().filter(|_| is_growth) else { return Ok(false) };
        let [old, new] = [old.layout, new].map(|layout| 2 * layout.texture_bytes());
        let on_host: u64 = patches.iter().map(|&patch| 8 * Grid::word_count(patch, planes) as u64).sum();
        if old + new > limit && old.max(new) + on_host > limit {
            let cause = format!("moving its cells there would take more than the adapter's {} MiB", limit >> 20);
            return Err(EngineError::TooLarge { size: spec.frame.size(), cause });
        }
        Ok(old + new > limit)
    }
}

impl DenseEngine for GpuEngine {
    const SPACING: Spacing = Spacing { margin: 1024, grain: TEXEL_CELLS };

    fn stride(&self) -> u64 {
        if let Stepper::Near(step) = &self.stepper { step.kernel.depth.into() } else { 1 }
    }

    fn get_pass_depth(&self) -> u64 {
        if let Stepper::Near(step) = &self.stepper { step.get_full_depth().into() } else { 1 }
    }

    fn spec(&self) -> BoardSpec {
        self.spec
    }

    async fn reshape(&mut self, spec: BoardSpec) -> Result<(), EngineError> {
        let patches: Vec<Rect> =
            self.patches().await?.iter().filter_map(|patch| patch.intersection(spec.frame)).collect();
        if self.must_reframe_tightly(spec, &patches)? {
            return self.reframe_tightly(spec, &patches).await;
        }
        let mut next = self.successor(spec).await?;
        for patch in patches {
            if next.batch.board.is_swapped == self.batch.board.is_swapped {
                let patch = self.orient(patch);
                let words = transfer::export(&mut self.batch, patch).await?;
                self.batch.submit().await?;
                transfer::import(&mut next.batch, patch, &words, Blend::Replace).await?;
            } else {
                next.write(&self.read(patch).await?, Blend::Replace).await?;
            }
        }
        self.replace_with(next);
        Ok(())
    }

    async fn write(&mut self, grid: &Grid, blend: Blend) -> Result<(), EngineError> {
        let swapped = self.batch.board.is_swapped.then(|| grid.transposed());
        let (grid, gpu) = (swapped.as_ref().unwrap_or(grid), &self.batch.board.gpu);
        let words = gpu.buffer_with("cells", bytemuck::cast_slice(grid.words()), wgpu::BufferUsages::STORAGE);
        transfer::import(&mut self.batch, grid.rect(), &words, blend).await
    }

    fn should_generate_soup(&self, soup: Soup) -> bool {
        soup::should_generate(&self.batch.board, soup)
    }

    async fn generate_soup(&mut self, soup: Soup, band: Rect) -> Result<(), EngineError> {
        soup::write_band(&mut self.batch, soup, band).await
    }

    async fn read(&mut self, rect: Rect) -> Result<Grid, EngineError> {
        let rect = self.orient(rect);
        let buffer = transfer::export(&mut self.batch, rect).await?;
        let words = self.batch.read_back(&buffer, (0, buffer.size()), |_| {}).await?;
        release(&buffer);
        let grid = Grid::from_words(rect, self.spec.rule.planes(), words);
        Ok(if self.batch.board.is_swapped { grid.transposed() } else { grid })
    }

    async fn patches(&mut self) -> Result<Vec<Rect>, EngineError> {
        self.census().await?;
        Ok(self.counter.patches(&mut self.batch).await?.into_iter().map(|patch| self.orient(patch)).collect())
    }

    async fn step(&mut self, generation: u64, limit: u64, progress: &Progress) -> Result<u64, EngineError> {
        let step = match &mut self.stepper {
            Stepper::Near(step) => return step.advance(&mut self.batch, generation, limit, progress).await,
            Stepper::Wide(step) => step,
        };
        let (before, mut done) = (self.batch.full_submissions, 0);
        while self.batch.full_submissions == before
            && done < limit
            && step.record(&mut self.batch, generation + done, progress).await?
        {
            done += 1;
        }
        Ok(done)
    }

    async fn warm_up(&mut self, generation: u64, generations: u64) -> Result<(), EngineError> {
        match &mut self.stepper {
            Stepper::Near(step) => step.warm_up(&mut self.batch, generation, generations).await,
            Stepper::Wide(step) if generations > 0 => step.warm_up(&mut self.batch, generation).await,
            Stepper::Wide(_) => Ok(()),
        }
    }

    fn period(&self) -> Option<u64> {
        match &self.stepper {
            _ if !self.batch.forecast.is_asleep() => None,
            Stepper::Near(step) => step.get_last_depth().map(|depth| depth.max(2).into()),
            Stepper::Wide(_) => Some(1),
        }
    }

    async fn start_census(&mut self) -> Result<(), EngineError> {
        if self.counter.is_full() {
            self.censuses().await?;
        }
        self.counter.start(&mut self.batch).await
    }

    async fn censuses(&mut self) -> Result<&mut Vec<Fingerprint>, EngineError> {
        for mut found in self.counter.collect(&mut self.batch).await? {
            found.census.bounds = found.census.bounds.map(|bounds| self.orient(bounds));
            self.censuses.push(found);
        }
        Ok(&mut self.censuses)
    }

    fn seams(&self) -> [Vec<i64>; 2] {
        let board = &self.batch.board;
        let (columns, rows) = board.layout.seams();
        let mut seams = [(columns, board.frame.x), (rows, board.frame.y)]
            .map(|(seams, start)| seams.into_iter().map(|seam| start + seam).collect());
        seams.rotate_left(board.is_swapped.into());
        seams
    }

    fn effort(&self) -> Effort {
        let (Self { effort, batch, .. }, tile_rows) = (self, TILE_ROWS as u64);
        let totals = Effort {
            passes: effort.passes + batch.forecast.passes(),
            dispatches: effort.dispatches + batch.dispatches,
            stepped_cells: effort.stepped_cells + batch.forecast.stepped_tiles * tile_rows * TEXEL_CELLS as u64,
            ..*effort
        };
        match &self.stepper {
            Stepper::Near(step) => Effort {
                resident_dispatches: effort.resident_dispatches + step.resident_dispatches,
                strip_rows: step.strip.last_demand.map_or(0, |demand| batch.best().cut(demand).tiles) as u64
                    * tile_rows,
                tile: match step.selector.get_incumbent() {
                    KernelChoice::Strip => None,
                    KernelChoice::Tile(config) => Some(config.summarise()),
                },
                is_exploring: step.selector.is_exploring(),
                ..totals
            },
            Stepper::Wide(step) => Effort { strip_rows: step.strip_rows as u64, tile: None, ..totals },
        }
    }

    async fn finish(&mut self) -> Result<(), EngineError> {
        self.batch.finish().await
    }
}

#[cfg(test)]
mod tests;
