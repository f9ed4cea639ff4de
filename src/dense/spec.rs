//! The trait that dense engines meet, with what it takes and gives.

use crate::model::{
    census::Fingerprint,
    geometry::{Rect, Size},
    grid::Grid,
    progress::Progress,
    rule::Rule,
    soup::Soup,
    topology::Universe,
};

/// Why an engine cannot go on.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EngineError {
    /// No GPU driver that runs compute shaders is installed.
    #[error("no GPU adapter found; install a Vulkan driver (mesa-vulkan-drivers has a software one)")]
    NoAdapter,
    /// No adapter has the name that was asked for.
    #[error("no adapter matches '{wanted}'; choose from: {known}")]
    UnknownAdapter {
        /// The name that was asked for.
        wanted: String,
        /// The adapters that there are.
        known: String,
    },
    /// The board does not fit the engine's limits or its memory.
    #[error("a {size} board is too large: {cause}; use a smaller board, or an adapter with more room")]
    TooLarge {
        /// The board.
        size: Size,
        /// The limit that it met.
        cause: String,
    },
    /// HashLife cannot hold the pattern, even with nothing else.
    #[error("HashLife has no room for it in {mebibytes} MiB; use a smaller pattern, or allow it more with --memory")]
    OutOfMemory {
        /// What it was allowed.
        mebibytes: u64,
    },
    /// A cell would be too far from the origin.
    #[error("the plane ends 2^62 cells from the origin")]
    EdgeOfThePlane,
    /// HashLife was asked for a board with edges.
    #[error("HashLife runs only on the unbounded plane; make the edges unbounded, or use another engine")]
    NeedsThePlane,
    /// A Larger than Life rule was asked of an engine or a board that cannot run it.
    #[error("Larger than Life {0}")]
    NotForWideRules(String),
    /// The device was lost or failed, and the board with it.
    #[error("the GPU failed ({0}); try again, or choose another adapter")]
    Device(String),
}

/// The most cells that [`DenseEngine::generate_soup`] takes at once.
pub(crate) const MAX_SOUP_BAND_CELLS: u64 = 1 << 27;

/// What a dense engine is made for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoardSpec {
    pub rule: Rule,
    pub universe: Universe,
    /// The part of the universe that it holds.
    pub frame: Rect,
}

impl BoardSpec {
    /// With rows and columns swapped.
    pub fn transposed(self) -> Self {
        Self { rule: self.rule.transposed(), universe: self.universe.transposed(), frame: self.frame.transposed() }
    }
}

/// How an engine likes a growing frame to be laid out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spacing {
    /// The least empty space worth keeping round a growing pattern.
    pub margin: i64,
    /// A growing frame's left edge stays on a multiple of this, so that equal boards keep equal hashes.
    pub grain: i64,
}

/// What an engine has done for a board so far, as far as the host has heard.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    /// Passes of the step kernel, and dispatches of the resident one.
    pub passes: u64,
    pub resident_dispatches: u64,
    /// Dispatches of every kind.
    pub dispatches: u64,
    /// The cells of the tiles that passes found awake.
    pub stepped_cells: u64,
    /// The most memory that its textures took at once.
    pub most_bytes: u64,
    /// HashLife's garbage collections.
    #[cfg_attr(not(test), allow(dead_code, reason = "only the tests read it"))]
    pub collections: u64,
    /// The rows in a strip of a full pass, as now chosen.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the benchmarks report it"))]
    pub strip_rows: u64,
    /// The tile kernel's configuration, if that kernel is chosen now.
    #[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the benchmarks and tests read it"))]
    pub tile: Option<TileSummary>,
    /// Whether a benchmark's board has kernels left to time.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the benchmarks read it"))]
    pub is_exploring: bool,
}

/// A configuration of the tile kernel, in the terms of its `--tuning` settings.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the benchmarks and tests read it"))]
pub(crate) struct TileSummary {
    /// The cells that a workgroup holds, halo included.
    pub size: Size,
    pub rows_per_lane: u32,
    pub depth: u32,
    pub is_fused: bool,
    pub uses_multiply_add: bool,
    /// The texels that it computes for each one that it stores.
    pub redundancy: f64,
}

/// What writing a grid does to the cells under it. The values are those of `BLEND_` in transfer.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blend {
    /// All take the grid's states.
    Replace = 0,
    /// Those under cells that are not dead take their states.
    Paint = 1,
    /// Those under cells that are not dead are killed.
    Erase = 2,
}

/// Holds one rectangle of a universe, its frame, and steps it. All positions are the universe's own.
///
/// Along an unbounded side, the caller keeps live cells from reaching the edge of the frame.
pub(crate) trait DenseEngine: Send {
    const SPACING: Spacing;

    /// Multiples of this many generations are cheaper to run than single generations.
    fn stride(&self) -> u64;

    /// The generations in a full pass at present. It is at least [`Self::stride`], unless a tuning says otherwise.
    fn get_pass_depth(&self) -> u64 {
        self.stride()
    }

    fn spec(&self) -> BoardSpec;

    /// Takes another spec with as many states, and keeps the cells in its frame. On an error nothing has changed.
    async fn reshape(&mut self, spec: BoardSpec) -> Result<(), EngineError>;

    /// Changes the cells of a rectangle inside the frame.
    async fn write(&mut self, grid: &Grid, blend: Blend) -> Result<(), EngineError>;

    /// Whether [`Self::generate_soup`] is faster for `soup` than writing the host's grids.
    fn should_generate_soup(&self, _soup: Soup) -> bool {
        false
    }

    /// Replaces the cells of `band`, which is whole rows of `soup` and has at most [`MAX_SOUP_BAND_CELLS`] over all planes.
    async fn generate_soup(&mut self, soup: Soup, band: Rect) -> Result<(), EngineError> {
        self.write(&soup.grid(band, &self.spec().rule), Blend::Replace).await
    }

    /// Reads a rectangle inside the frame.
    async fn read(&mut self, rect: Rect) -> Result<Grid, EngineError>;

    /// Rectangles that cover every cell that is not dead.
    async fn patches(&mut self) -> Result<Vec<Rect>, EngineError>;

    /// Runs from `generation` for a moment, and for at most `limit` generations. Returns how many, which is none
    /// only if `progress` was cancelled.
    async fn step(&mut self, generation: u64, limit: u64, progress: &Progress) -> Result<u64, EngineError>;

    /// Compiles what is needed to run `generations` from `generation`.
    async fn warm_up(&mut self, _generation: u64, _generations: u64) -> Result<(), EngineError> {
        Ok(())
    }

    /// A number of generations after which the board is known to be the same again.
    fn period(&self) -> Option<u64> {
        None
    }

    /// Starts a census of the board as it is now, without waiting for it.
    async fn start_census(&mut self) -> Result<(), EngineError>;

    /// Waits for every census that was started, and gives those that have not been taken from this list, in order.
    async fn censuses(&mut self) -> Result<&mut Vec<Fingerprint>, EngineError>;

    async fn census(&mut self) -> Result<Fingerprint, EngineError> {
        self.start_census().await?;
        Ok(self.censuses().await?.pop().expect("a census was started"))
    }

    /// The columns and the rows at which its storage is cut, where faults are likelier.
    fn seams(&self) -> [Vec<i64>; 2] {
        Default::default()
    }

    fn effort(&self) -> Effort {
        Effort::default()
    }

    /// Waits until all the work asked for is done.
    async fn finish(&mut self) -> Result<(), EngineError> {
        Ok(())
    }
}
