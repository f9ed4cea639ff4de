//! Makes a dense engine's finite frame behave as the infinite plane.
//!
//! Nothing moves faster than the rule's range in a generation. So a board whose live cells are n ranges from every open
//! edge can run n generations unwatched. When n gets small, the frame is laid anew round the live cells.

use async_trait::async_trait;

use super::{
    error::Error,
    interface::{Engine, EngineKind, Ink, Picture, Snapshot},
};
use crate::{
    dense::{Blend, BoardSpec, DenseEngine, Effort, EngineError, MAX_SOUP_BAND_CELLS, Spacing, reference::Reference},
    gpu::GpuEngine,
    model::{
        cells::Cells,
        census::Fingerprint,
        geometry::{MAX_SIDE, Rect},
        grid::Grid,
        progress::Progress,
        rule::Rule,
        symmetry::Symmetry,
        topology::Universe,
    },
};

/// The least room that is worth a new frame. It is more than a stride.
const LEAST_MARGIN: i64 = 12;
/// Margins are one part in this many of the pattern: thin at first, and wide once it has been seen to grow.
/// A margin in proportion to the pattern spreads the cost of moving it over as many generations.
const FIRST_SHARE: i64 = 64;
const GROWING_SHARE: i64 = 6;
/// Reading this many cells takes less time than finding out which of them are worth reading.
const SMALL_REGION: u64 = 1 << 18;

/// A dense engine, with what there is of it to draw.
pub(crate) trait Pictured: DenseEngine {
    const KIND: EngineKind;

    /// There is none if its cells have to be copied to be drawn.
    async fn picture(&mut self) -> Result<Option<Picture>, Error>;
}

impl Pictured for GpuEngine {
    const KIND: EngineKind = EngineKind::Gpu;

    async fn picture(&mut self) -> Result<Option<Picture>, Error> {
        Ok(Some(Picture::Board(self.submitted_board().await?)))
    }
}

impl Pictured for Reference {
    const KIND: EngineKind = EngineKind::Cpu;

    async fn picture(&mut self) -> Result<Option<Picture>, Error> {
        Ok(None)
    }
}

/// The least empty space worth keeping round a pattern. A wide rule pays more for it, as it sleeps in larger parts.
fn least_margin(Spacing { margin, .. }: Spacing, rule: Rule) -> i64 {
    if rule.wide().is_some() { (margin / 10).max(4 * rule.range() + 4) } else { margin }
}

/// Tries `make` on frames round `content`, with less and less to spare, until the engine can hold one.
async fn roomiest<T>(
    (rule, universe): (Rule, Universe),
    content: Rect,
    (spacing @ Spacing { grain, .. }, share): (Spacing, i64),
    mut make: impl AsyncFnMut(BoardSpec) -> Result<T, EngineError>,
) -> Result<T, EngineError> {
    if universe.board().is_none() && content.width.max(content.height) > MAX_SIDE {
        return Err(EngineError::TooLarge {
            size: content.size(),
            cause: format!("a side is at most {MAX_SIDE} cells"),
        });
    }
    let least = LEAST_MARGIN.max(rule.range() + 2);
    let mut margins = [content.width, content.height].map(|length| (length / share).max(least_margin(spacing, rule)));
    loop {
        let [dx, dy] = margins;
        let left = (content.x - dx).div_euclid(grain) * grain;
        let frame = universe.span(Rect::between(left, content.y - dy, content.right() + dx, content.bottom() + dy));
        let is_near = universe.extent().encloses(frame);
        match if is_near { make(BoardSpec { rule, universe, frame }).await } else { Err(EngineError::EdgeOfThePlane) } {
            Err(EngineError::TooLarge { .. } | EngineError::EdgeOfThePlane)
                if universe.board().is_none() && margins != [least; 2] =>
            {
                margins = margins.map(|margin| (margin / 2).max(least));
            }
            outcome => return outcome,
        }
    }
}

pub(crate) struct Growing<Dense> {
    dense: Dense,
    /// The generations for which no cell can reach an open edge of the frame.
    room: u64,
}

impl<Dense: DenseEngine> Growing<Dense> {
    /// An empty board from `make`, with room for cells in `content`.
    pub async fn around(
        (rule, universe): (Rule, Universe),
        content: Rect,
        make: impl AsyncFnMut(BoardSpec) -> Result<Dense, EngineError>,
    ) -> Result<Self, EngineError> {
        Ok(Self { dense: roomiest((rule, universe), content, (Dense::SPACING, FIRST_SHARE), make).await?, room: 0 })
    }

    /// How many of `wanted` generations can run now, after growing the frame if need be. It is at least 1.
    async fn room_to_run(&mut self, generation: u64, wanted: u64) -> Result<u64, Error> {
        let depth = self.dense.get_pass_depth();
        if self.dense.spec().universe.board().is_some() {
            return Ok(wanted);
        }
        if self.room < wanted.min(depth) {
            let bounds = self.dense.census().await?.census.bounds;
            let rule = self.dense.spec().rule;
            let least = least_margin(Dense::SPACING, rule) / 4 / rule.range();
            if let Some(bounds) = bounds.filter(|&bounds| self.clearance(bounds) < least) {
                match self.grow_around(bounds).await {
                    Err(EngineError::TooLarge { .. } | EngineError::EdgeOfThePlane)
                        if self.clearance(bounds) >= self.dense.stride() as i64 => {}
                    Err(cause @ (EngineError::TooLarge { .. } | EngineError::EdgeOfThePlane)) => {
                        return Err(Error::Outgrown { generation, cause });
                    }
                    outcome => outcome?,
                }
            }
            self.room = bounds.map_or(u64::MAX, |bounds| self.clearance(bounds) as u64);
        }
        // Whole passes only, unless the caller requests less or the frame has room for less.
        Ok(if wanted <= self.room || self.room < depth { wanted.min(self.room) } else { self.room - self.room % depth })
    }

    async fn reframe(&mut self, laws: (Rule, Universe), content: Rect, share: i64) -> Result<(), EngineError> {
        self.room = 0;
        roomiest(laws, content, (Dense::SPACING, share), async |spec| self.dense.reshape(spec).await).await
    }

    async fn grow_around(&mut self, content: Rect) -> Result<(), EngineError> {
        let BoardSpec { rule, universe, .. } = self.dense.spec();
        self.reframe((rule, universe), content, GROWING_SHARE).await
    }

    /// Makes sure that it holds `rect`.
    async fn reserve(&mut self, rect: Rect) -> Result<(), Error> {
        if self.clearance(rect) < 1 {
            let bounds = self.dense.census().await?.census.bounds;
            self.grow_around(bounds.map_or(rect, |bounds| bounds.union(rect))).await?;
        }
        Ok(())
    }

    /// The generations for which cells in `rect` cannot reach the outermost cells along an open edge.
    /// Those stay empty, so it makes no difference what an engine joins to them.
    fn clearance(&self, rect: Rect) -> i64 {
        let BoardSpec { frame, universe, rule } = self.dense.spec();
        let across = (universe.size().width == 0)
            .then(|| rect.x.saturating_sub(frame.x).min(frame.right().saturating_sub(rect.right())));
        let down = (universe.size().height == 0)
            .then(|| rect.y.saturating_sub(frame.y).min(frame.bottom().saturating_sub(rect.bottom())));
        across.into_iter().chain(down).min().map_or(i64::MAX, |gap| gap.saturating_sub(1).div_euclid(rule.range()))
    }
}

#[async_trait(?Send)]
impl<Dense: Pictured> Engine for Growing<Dense> {
    fn kind(&self) -> EngineKind {
        Dense::KIND
    }

    async fn advance(&mut self, generation: u64, limit: u64, progress: &Progress) -> Result<u64, Error> {
        let limit = self.room_to_run(generation, limit).await?;
        let done = self.dense.step(generation, limit, progress).await?;
        self.room = self.room.saturating_sub(done);
        Ok(done)
    }

    #[cfg(any(feature = "app", test))]
    fn stride(&self) -> u64 {
        self.dense.stride()
    }

    fn period(&self) -> Option<u64> {
        self.dense.period()
    }

    async fn warm_up(&mut self, generation: u64, generations: u64) -> Result<(), Error> {
        Ok(self.dense.warm_up(generation, generations).await?)
    }

    async fn finish(&mut self) -> Result<(), Error> {
        Ok(self.dense.finish().await?)
    }

    async fn fingerprint(&mut self) -> Result<Fingerprint, Error> {
        Ok(self.dense.census().await?)
    }

    async fn start_fingerprint(&mut self) -> Result<(), Error> {
        Ok(self.dense.start_census().await?)
    }

    async fn take_fingerprints(&mut self) -> Result<Vec<Fingerprint>, Error> {
        Ok(std::mem::take(self.dense.censuses().await?))
    }

    fn held(&self) -> Rect {
        self.dense.spec().frame
    }

    async fn occupied(&mut self, region: Rect) -> Result<Vec<Rect>, Error> {
        Ok(match region.intersection(self.held()) {
            None => Vec::new(),
            Some(region) if region.area() <= SMALL_REGION => vec![region],
            Some(region) => self.dense.patches().await?.iter().filter_map(|patch| patch.intersection(region)).collect(),
        })
    }

    async fn read(&mut self, patches: &[Rect], progress: &Progress) -> Result<Cells, Error> {
        let mut cells = Cells::default();
        for band in patches.iter().flat_map(|patch| patch.bands()) {
            progress.check()?;
            cells.add_grid(&self.dense.read(band).await?);
        }
        Ok(cells)
    }

    async fn write(&mut self, ink: Ink<'_>, progress: &Progress) -> Result<(), Error> {
        if let Some(reach) = ink.reach() {
            self.reserve(reach).await?;
        }
        let (patches, held, planes) = (ink.patches(self).await?, self.held(), self.dense.spec().rule.planes());
        let bands: Vec<Rect> =
            patches.iter().filter_map(|patch| patch.intersection(held)).flat_map(Rect::bands).collect();
        self.room = 0;
        if let Ink::Fill(soup, Symmetry::C1) = ink
            && self.dense.should_generate_soup(soup)
        {
            for band in soup.rect.split_into_bands(MAX_SOUP_BAND_CELLS / planes as u64) {
                progress.report((band.y - soup.rect.y) as u64, soup.rect.height as u64)?;
                self.dense.generate_soup(soup, band).await?;
            }
            return Ok(());
        }
        for (index, &band) in bands.iter().enumerate() {
            progress.report(index as u64, bands.len() as u64)?;
            let (grid, blend) = match ink {
                Ink::Paint(cells) => (cells.grid(band, planes), Blend::Paint),
                Ink::Erase(cells) => (cells.grid(band, planes), Blend::Erase),
                Ink::Clear(_) => (Grid::new(band, planes), Blend::Replace),
                Ink::Fill(soup, symmetry) => (symmetry.grid(soup, band, &self.dense.spec().rule), Blend::Replace),
            };
            self.dense.write(&grid, blend).await?;
        }
        Ok(())
    }

    async fn reshape(&mut self, rule: Rule, universe: Universe, kept: Rect) -> Result<(), Error> {
        Ok(self.reframe((rule, universe), kept, FIRST_SHARE).await?)
    }

    async fn snapshot(&mut self, progress: &Progress) -> Result<Snapshot, Error> {
        let patches = self.occupied(self.held()).await?;
        self.read(&patches, progress).await.map(Snapshot)
    }

    async fn snapshot_bytes(&mut self) -> Result<u64, Error> {
        let area: u64 = self.occupied(self.held()).await?.iter().map(|patch| patch.area()).sum();
        Ok(area * self.dense.spec().rule.planes() as u64 / 8)
    }

    async fn restore(&mut self, Snapshot(cells): &Snapshot) -> Result<(), Error> {
        if let Some(bounds) = cells.bounds() {
            self.reserve(bounds).await?;
        }
        self.write(Ink::Clear(self.held()), &Progress::default()).await?;
        self.write(Ink::Paint(cells), &Progress::default()).await
    }

    async fn picture(&mut self) -> Result<Picture, Error> {
        let BoardSpec { rule, universe, .. } = self.dense.spec();
        Ok(match self.dense.picture().await? {
            Some(picture) => picture,
            None => Picture::Tree { tree: self.snapshot(&Progress::default()).await?.0.tree(), rule, universe },
        })
    }

    fn seams(&self) -> [Vec<i64>; 2] {
        self.dense.seams()
    }

    fn effort(&self) -> Effort {
        self.dense.effort()
    }
}
