//! HashLife as an [`Engine`].

use std::sync::Arc;

use async_trait::async_trait;

use super::{HashLife, forest::Forest, pace::Pace};
use crate::{
    dense::{Effort, EngineError},
    engine::{
        error::Error,
        interface::{Engine, EngineKind, Ink, Picture, Populations, Snapshot},
    },
    model::{
        cells::Cells,
        census::{Census, Fingerprint},
        geometry::Rect,
        progress::Progress,
        quadtree::{Builder, Copier, Mix, Quadtree, Root, sure},
        rule::Rule,
        soup::Soup,
        symmetry::Symmetry,
        topology::Universe,
    },
};

/// A part of the plane with no more cells is read as tiles, which are quicker to compare and to move.
const SMALL_REGION: u64 = 1 << 20;

pub(crate) struct HashLifeEngine {
    forest: Forest,
    rule: Rule,
    settings: HashLife,
    /// A copy of the whole universe, until that changes.
    copy: Option<Arc<Quadtree>>,
    fingerprints: Vec<Fingerprint>,
}

impl HashLifeEngine {
    pub fn new((rule, universe): (Rule, Universe), settings: HashLife) -> Result<Self, EngineError> {
        if universe != Universe::UNBOUNDED {
            return Err(EngineError::NeedsThePlane);
        }
        if rule.wide().is_some() {
            return Err(EngineError::NotForWideRules("does not run on HashLife; use another engine".into()));
        }
        Ok(Self { forest: Forest::new(rule, settings)?, rule, settings, copy: None, fingerprints: Vec::new() })
    }

    /// The squares of 64x64 that have a cell.
    pub fn tiles(&mut self) -> u64 {
        self.copy.as_ref().map_or_else(|| self.forest.count().1.tiles, |copy| copy.tiles())
    }

    pub fn pace(&self) -> &Pace {
        &self.forest.pace
    }

    /// Forgets its cells and all that it has learnt.
    pub fn clear(&mut self) -> Result<(), EngineError> {
        Self::new((self.rule, Universe::UNBOUNDED), self.settings).map(|empty| *self = empty)
    }

    /// The cells in any of `rects`.
    fn part(&self, rects: &[Rect]) -> Quadtree {
        let (Forest { store, root, .. }, mut builder) = (&self.forest, Builder::new(self.rule.planes()));
        let (mut copier, mut all) = (Copier::new(store), Root::EMPTY);
        for &rect in rects {
            let part = Root { id: sure(copier.part(root.square(), rect, &mut builder)), ..*root };
            all = sure(Mix::Paint.apply([all, part], &mut builder));
        }
        builder.finish(all)
    }

    fn whole(&mut self) -> Arc<Quadtree> {
        let copy = self.copy.take().unwrap_or_else(|| self.part(&[Rect::PLANE]).into());
        self.copy.insert(copy).clone()
    }

    /// Erases the cells under one tree, and then paints those of another. On an error nothing has changed.
    fn mix(
        &mut self,
        erased: Option<&Quadtree>,
        painted: Option<&Quadtree>,
        is_over_nothing: bool,
    ) -> Result<(), Error> {
        painted.into_iter().for_each(|tree| self.forest.reserve(tree.counts()));
        self.copy = None;
        // A whole board that comes back, as from a trial of the GPU, is much like the one that left.
        if is_over_nothing {
            self.forest.pace.give_up()
        } else {
            self.forest.pace = Default::default()
        }
        Ok(self.forest.change(|writer, root| {
            let mut root = if is_over_nothing { Root::EMPTY } else { root };
            for (mix, tree) in [(Mix::Erase, erased), (Mix::Paint, painted)] {
                if let Some(tree) = tree {
                    let upper = Copier::new(tree).root(tree.root(), writer)?;
                    root = mix.apply([root, upper], writer)?;
                }
            }
            Ok(root)
        })?)
    }

    /// It goes a band at a time, so on an error a part is filled.
    fn fill(&mut self, soup: Soup, symmetry: Symmetry, progress: &Progress) -> Result<(), Error> {
        self.mix(Some(&self.part(&[soup.rect])), None, false)?;
        for band in soup.rect.bands() {
            progress.report((band.y - soup.rect.y) as u64, soup.rect.height as u64)?;
            let mut cells = Cells::default();
            cells.add_grid(&symmetry.grid(soup, band, &self.rule));
            self.mix(None, Some(&*Self::tree_of(&cells)?), false)?;
        }
        Ok(())
    }

    fn tree_of(cells: &Cells) -> Result<Arc<Quadtree>, EngineError> {
        let is_within = Rect::PLANE.encloses(cells.bounds().unwrap_or_default());
        is_within.then(|| cells.tree()).ok_or(EngineError::EdgeOfThePlane)
    }
}

#[async_trait(?Send)]
impl Engine for HashLifeEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::HashLife
    }

    async fn advance(&mut self, generation: u64, limit: u64, progress: &Progress) -> Result<u64, Error> {
        let done =
            self.forest.advance(generation, limit, progress).map_err(|cause| Error::Outgrown { generation, cause })?;
        self.copy.take_if(|_| done > 0);
        Ok(done)
    }

    async fn warm_up(&mut self, _generation: u64, generations: u64) -> Result<(), Error> {
        if generations > 0 {
            self.forest.compile();
        }
        Ok(())
    }

    async fn fingerprint(&mut self) -> Result<Fingerprint, Error> {
        Ok(self.forest.count().0)
    }

    async fn census(&mut self) -> Result<Census, Error> {
        Ok(self.copy.as_ref().map_or_else(|| self.forest.count().0.census, |copy| copy.census()))
    }

    async fn foresee(&mut self, generation: u64, progress: &Progress) -> Option<Populations> {
        self.forest.foresee(generation, progress)
    }

    async fn start_fingerprint(&mut self) -> Result<(), Error> {
        self.fingerprints.push(self.forest.count().0);
        Ok(())
    }

    async fn take_fingerprints(&mut self) -> Result<Vec<Fingerprint>, Error> {
        Ok(std::mem::take(&mut self.fingerprints))
    }

    fn held(&self) -> Rect {
        Rect::PLANE
    }

    async fn occupied(&mut self, region: Rect) -> Result<Vec<Rect>, Error> {
        Ok(region.intersection(Rect::PLANE).into_iter().collect())
    }

    async fn read(&mut self, patches: &[Rect], _progress: &Progress) -> Result<Cells, Error> {
        let cells = Cells::from_tree(if patches == [Rect::PLANE] { self.whole() } else { self.part(patches).into() });
        Ok(if cells.bounds().is_none_or(|bounds| bounds.area() <= SMALL_REGION) {
            cells.expanded().into_owned()
        } else {
            cells
        })
    }

    async fn write(&mut self, ink: Ink<'_>, progress: &Progress) -> Result<(), Error> {
        match ink {
            Ink::Paint(cells) => self.mix(None, Some(&*Self::tree_of(cells)?), false),
            Ink::Erase(cells) => self.mix(Some(&*Self::tree_of(cells)?), None, false),
            Ink::Clear(rect) => self.mix(Some(&self.part(&[rect])), None, false),
            Ink::Fill(soup, symmetry) => {
                if soup.rect.area() / 8 > self.settings.memory() / self.rule.planes() as u64 {
                    return Err(self.forest.out_of_memory().into());
                }
                let before = self.whole();
                self.fill(soup, symmetry, progress).or_else(|error| self.mix(None, Some(&before), true).and(Err(error)))
            }
        }
    }

    async fn reshape(&mut self, rule: Rule, universe: Universe, _kept: Rect) -> Result<(), Error> {
        let (mut next, tree) = (Self::new((rule, universe), self.settings)?, self.whole());
        self.shed();
        next.mix(None, Some(&tree), true).map(|()| *self = next)
    }

    async fn snapshot(&mut self, _progress: &Progress) -> Result<Snapshot, Error> {
        Ok(Snapshot(Cells::from_tree(self.whole())))
    }

    async fn snapshot_bytes(&mut self) -> Result<u64, Error> {
        Ok(self.whole().bytes())
    }

    async fn restore(&mut self, Snapshot(cells): &Snapshot) -> Result<(), Error> {
        self.mix(None, Some(&*Self::tree_of(cells)?), true)
    }

    async fn picture(&mut self) -> Result<Picture, Error> {
        Ok(Picture::Tree { tree: self.whole(), rule: self.rule, universe: Universe::UNBOUNDED })
    }

    fn shed(&mut self) {
        if self.forest.store.fullness() > 0.25 {
            self.forest.shed();
        }
    }

    fn effort(&self) -> Effort {
        Effort { collections: self.forest.collections, ..Effort::default() }
    }
}
