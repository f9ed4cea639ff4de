//! What every engine can do.

use std::sync::Arc;

use async_trait::async_trait;

use super::error::Error;
use crate::{
    dense::Effort,
    gpu::CurrentBoard,
    model::{
        cells::Cells,
        census::{Census, Fingerprint},
        geometry::Rect,
        progress::Progress,
        quadtree::Quadtree,
        rule::Rule,
        soup::Soup,
        symmetry::Symmetry,
        topology::Universe,
    },
};

/// The engine that has a board at the moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    /// The bit-sliced kernel on a device.
    Gpu,
    /// The quadtree engine for the plane.
    HashLife,
    /// The plain reference.
    Cpu,
}

impl EngineKind {
    /// `GPU`, `HashLife` or `CPU`.
    pub fn name(self) -> &'static str {
        ["GPU", "HashLife", "CPU"][self as usize]
    }
}

/// What the render pass draws.
#[derive(Clone)]
pub(crate) enum Picture {
    /// It goes on to show whatever is submitted later.
    Board(CurrentBoard),
    /// Each frame makes a raster of the part that is in view.
    Tree { tree: Arc<Quadtree>, rule: Rule, universe: Universe },
}

/// The population at each of the next generations.
pub(crate) type Populations = [u64; 16];

/// A change to the cells, as [`Edit`](crate::Edit) describes it.
#[derive(Clone, Copy)]
pub(crate) enum Ink<'a> {
    Paint(&'a Cells),
    Erase(&'a Cells),
    Clear(Rect),
    Fill(Soup, Symmetry),
}

impl Ink<'_> {
    /// Where it may bring cells to life.
    pub fn reach(self) -> Option<Rect> {
        match self {
            Self::Paint(cells) => cells.bounds(),
            Self::Fill(soup, _) => Some(soup.rect).filter(|rect| rect.area() > 0),
            Self::Erase(_) | Self::Clear(_) => None,
        }
    }

    /// Rectangles that cover all that it would change on `engine`. They may reach past what that holds.
    pub async fn patches(self, engine: &mut dyn Engine) -> Result<Vec<Rect>, Error> {
        Ok(match self {
            Self::Paint(cells) | Self::Erase(cells) => cells.patches(),
            Self::Clear(rect) => engine.occupied(rect).await?,
            Self::Fill(..) => self.reach().into_iter().collect(),
        })
    }
}

/// An engine's cells at one moment, in a form that it takes back quickly.
#[derive(Default, PartialEq)]
pub(crate) struct Snapshot(pub(super) Cells);

impl Snapshot {
    /// The host memory that it takes.
    #[cfg(feature = "app")]
    pub fn bytes(&self) -> u64 {
        self.0.bytes()
    }

    pub fn cells(&self) -> &Cells {
        &self.0
    }

    /// The smallest rectangle that holds its cells.
    pub fn bounds(&self) -> Option<Rect> {
        self.0.bounds()
    }
}

/// A whole universe under one rule, bounded or not. It does not count generations, so it is told which one it is at.
///
/// Unless the device has failed, an error leaves it whole.
#[async_trait(?Send)]
pub(crate) trait Engine: Send {
    fn kind(&self) -> EngineKind;

    /// Runs from `generation` for a few milliseconds, and for at most `limit` generations, which is not 0.
    /// Returns how many, which is none if `progress` was cancelled, or if the work goes on in the next call.
    async fn advance(&mut self, generation: u64, limit: u64, progress: &Progress) -> Result<u64, Error>;

    /// Hears that the caller wants `generations` more, though it may ask for fewer at a time.
    fn expect(&mut self, _generations: u64) {}

    /// While it is pinned, its hashes are to stay comparable, so it changes its kind only if it must.
    fn pin(&mut self, _is_pinned: bool) {}

    /// Multiples of this many generations are the cheapest to run.
    #[cfg(any(feature = "app", test))]
    fn stride(&self) -> u64 {
        1
    }

    /// A number of generations after which the board is known to be the same again.
    fn period(&self) -> Option<u64> {
        None
    }

    /// Compiles what is needed to run `generations` from `generation`.
    async fn warm_up(&mut self, generation: u64, generations: u64) -> Result<(), Error>;

    /// Waits until all the work asked for is done.
    async fn finish(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Counts the board as it is now.
    async fn fingerprint(&mut self) -> Result<Fingerprint, Error>;

    /// The same without the hash.
    async fn census(&mut self) -> Result<Census, Error> {
        Ok(self.fingerprint().await?.census)
    }

    /// The populations after `generation`, if it can tell them more cheaply than by running to each.
    async fn foresee(&mut self, _generation: u64, _progress: &Progress) -> Option<Populations> {
        None
    }

    /// A fingerprint without waiting for the result, which [`Self::take_fingerprints`] gives.
    async fn start_fingerprint(&mut self) -> Result<(), Error>;

    async fn take_fingerprints(&mut self) -> Result<Vec<Fingerprint>, Error>;

    /// The part of the universe that it holds. All else is dead.
    fn held(&self) -> Rect;

    /// Rectangles that it holds, which cover all the cells of `region` that are not dead.
    async fn occupied(&mut self, region: Rect) -> Result<Vec<Rect>, Error>;

    /// The cells of rectangles that it holds.
    async fn read(&mut self, patches: &[Rect], progress: &Progress) -> Result<Cells, Error>;

    /// Makes room for a change that is within the universe and the rule, and makes it. If there is no room, nothing
    /// has changed.
    async fn write(&mut self, ink: Ink<'_>, progress: &Progress) -> Result<(), Error>;

    /// Takes another rule with as many states, or another universe, and keeps the cells in `kept`.
    /// It stays on the plane or off it.
    async fn reshape(&mut self, rule: Rule, universe: Universe, kept: Rect) -> Result<(), Error>;

    async fn snapshot(&mut self, progress: &Progress) -> Result<Snapshot, Error>;

    /// About the host memory that a snapshot would take.
    async fn snapshot_bytes(&mut self) -> Result<u64, Error>;

    /// Takes the cells of any engine's snapshot in place of its own. It cannot be cancelled, which would leave it
    /// with neither.
    async fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error>;

    /// A picture that has all the work so far.
    async fn picture(&mut self) -> Result<Picture, Error>;

    /// Gives back memory that only makes it quicker, because another engine is about to need some.
    fn shed(&mut self) {}

    /// The columns and the rows at which its storage is cut, where faults are likelier.
    fn seams(&self) -> [Vec<i64>; 2] {
        Default::default()
    }

    #[cfg_attr(not(any(feature = "app", test)), allow(dead_code, reason = "only the benchmarks report it"))]
    fn effort(&self) -> Effort;
}
