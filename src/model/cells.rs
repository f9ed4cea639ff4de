//! Any set of cells on the host: tiles, or a quadtree that may stand for more cells than any memory holds.

use std::{borrow::Cow, sync::Arc};

pub use super::tiles::Run;
pub(crate) use super::tiles::TILE;
use super::{
    geometry::{Point, Rect, coalesce},
    grid::Grid,
    quadtree::{Builder, LEAF_LEVEL, Mix, Nodes, Quadtree, slot},
    tiles::Tiles,
};

/// A tree is covered with about this many patches at most, however many cells it has.
const MOST_PATCHES: usize = 1 << 16;

/// Cells on the infinite plane. Two sets are equal when each cell has the same state in both.
///
/// Those from a macrocell file or from HashLife stay a quadtree, so counting, moving and comparing them takes time
/// that follows the tree. Visiting their runs or adding to them takes time that follows the cells.
#[derive(Clone, Debug)]
pub struct Cells(Body);

#[derive(Clone, Debug)]
enum Body {
    Tiles(Tiles),
    /// With how far it has been moved.
    Tree(Arc<Quadtree>, Point),
}

impl Default for Cells {
    fn default() -> Self {
        Self(Body::Tiles(Tiles::default()))
    }
}

impl Cells {
    pub(crate) fn from_tree(tree: impl Into<Arc<Quadtree>>) -> Self {
        Self(Body::Tree(tree.into(), Point::default()))
    }

    /// The state of one cell: 0 is dead and 1 is alive.
    pub fn get(&self, at: Point) -> u8 {
        match &self.0 {
            Body::Tiles(tiles) => tiles.get(at),
            Body::Tree(..) => self.grid(Rect::cell(at), self.planes()).get(at),
        }
    }

    /// Adds a run of cells where all were dead.
    pub fn add(&mut self, run: Run) {
        self.tiles_mut().add(run);
    }

    /// Sets `bits` in one plane of the 64 cells that start at `at`.
    pub(crate) fn or_word(&mut self, at: Point, plane: usize, bits: u64) {
        self.tiles_mut().or_word(at, plane, bits);
    }

    /// Adds the cells of `grid` where all were dead or the same.
    pub(crate) fn add_grid(&mut self, grid: &Grid) {
        self.tiles_mut().add_grid(grid);
    }

    /// Whether every cell is dead.
    pub fn is_empty(&self) -> bool {
        self.tile_count() == 0
    }

    /// The number of cells that are not dead.
    pub fn population(&self) -> u128 {
        match &self.0 {
            Body::Tiles(tiles) => tiles.population(),
            Body::Tree(tree, _) => tree.census().population,
        }
    }

    /// The smallest rectangle that holds every cell that is not dead.
    pub fn bounds(&self) -> Option<Rect> {
        match &self.0 {
            Body::Tiles(tiles) => tiles.bounds(),
            Body::Tree(tree, by) => tree.census().bounds.map(|bounds| bounds.moved(by.x, by.y)),
        }
    }

    /// The same cells, `dx` to the right and `dy` down.
    pub fn moved(self, dx: i64, dy: i64) -> Self {
        Self(match self.0 {
            Body::Tiles(tiles) => Body::Tiles(tiles.moved(dx, dy)),
            Body::Tree(tree, by) => Body::Tree(tree, Point::new(by.x + dx, by.y + dy)),
        })
    }

    /// The same cells, with their bounding box starting at `corner`.
    #[cfg(feature = "app")]
    pub(crate) fn with_corner(self, corner: Point) -> Self {
        let bounds = self.bounds().unwrap_or_default();
        self.moved(corner.x - bounds.x, corner.y - bounds.y)
    }

    /// Those that are where `other` has none.
    pub(crate) fn without(&self, other: &Self) -> Self {
        Self::from_tree(self.tree().mixed(&other.tree(), Mix::Erase))
    }

    /// Calls `visit` with each longest run of cells that are not dead, in reading order.
    pub fn for_each_run(&self, mut visit: impl FnMut(Run)) {
        match &self.0 {
            Body::Tiles(tiles) => tiles.for_each_run(visit),
            Body::Tree(tree, by) => expand(tree, *by).for_each(|band| band.for_each_run(&mut visit)),
        }
    }

    /// Calls `visit` with the top-left cell of each tile, and the cells of its rows that are not dead. Tiles line up.
    pub(crate) fn for_each_tile(&self, mut visit: impl FnMut(Point, [u64; TILE as usize])) {
        let mut visit_all = |tiles: &Tiles| tiles.occupied().for_each(|(corner, rows)| visit(corner, rows));
        match &self.0 {
            Body::Tiles(tiles) => visit_all(tiles),
            Body::Tree(tree, by) => expand(tree, *by).for_each(|band| visit_all(&band)),
        }
    }

    /// As [`Self::for_each_run`], for a picture of `pixels`. A tree gives one cell for each pixel or so that it covers.
    #[cfg(feature = "app")]
    pub(crate) fn outline(&self, pixels: super::geometry::Size, visit: &mut impl FnMut(Run)) {
        let bounds = self.bounds().unwrap_or_default();
        let level = (bounds.width / pixels.width).max(bounds.height / pixels.height).max(1).ilog2();
        match &self.0 {
            Body::Tree(tree, by) if level > LEAF_LEVEL => tree.for_each_square(Rect::PLANE, level, &mut |square| {
                visit(Run { at: Point::new(square.corner.x + by.x, square.corner.y + by.y), length: 1, state: 1 })
            }),
            _ => self.for_each_run(visit),
        }
    }

    /// Moves each cell to `place(cell)`, which must keep them apart.
    pub fn rearranged(&self, place: impl Fn(Point) -> Point) -> Self {
        let mut moved = Self::default();
        self.for_each_run(|Run { at, length, state }| {
            (0..length).for_each(|dx| moved.add(Run { at: place(Point::new(at.x + dx, at.y)), length: 1, state }));
        });
        moved
    }

    /// Their shape after a turn or a flip about (0, 0), in any place.
    #[cfg(feature = "app")]
    pub(crate) fn turned(&self, turn: impl Fn(Point) -> Point) -> Self {
        match &self.0 {
            Body::Tiles(_) => self.rearranged(turn),
            Body::Tree(tree, _) => Self::from_tree(tree.mapped(&turn, &|state| state)),
        }
    }

    /// Changes the cells of each state to `change(state)`.
    pub(crate) fn restated(&self, change: impl Fn(u8) -> u8) -> Self {
        if let Body::Tree(tree, by) = &self.0 {
            return Self(Body::Tree(tree.mapped(&|at| at, &change).into(), *by));
        }
        let mut changed = Self::default();
        self.for_each_run(|run| changed.add(Run { state: change(run.state), ..run }));
        changed
    }

    pub(crate) fn highest_state(&self) -> u8 {
        match &self.0 {
            Body::Tiles(tiles) => tiles.highest_state(),
            Body::Tree(tree, _) => tree.highest_state(),
        }
    }

    /// The most host memory that the cells take.
    pub(crate) fn bytes(&self) -> u64 {
        match &self.0 {
            Body::Tiles(tiles) => tiles.bytes(),
            Body::Tree(tree, _) => tree.bytes(),
        }
    }

    /// The bits that are stored of each state.
    pub(crate) fn planes(&self) -> usize {
        match &self.0 {
            Body::Tiles(tiles) => tiles.planes,
            Body::Tree(tree, _) => tree.planes(),
        }
    }

    /// The tiles that have a cell, or would have.
    pub(crate) fn tile_count(&self) -> u64 {
        match &self.0 {
            Body::Tiles(tiles) => tiles.count(),
            Body::Tree(tree, _) => tree.tiles(),
        }
    }

    /// Whether they are a tree that has each of its leaves several times, on the whole.
    pub(crate) fn is_repetitive(&self) -> bool {
        matches!(&self.0, Body::Tree(tree, _) if tree.counts()[1] < tree.tiles())
    }

    /// A few rectangles that cover every cell that is not dead, and little else.
    pub(crate) fn patches(&self) -> Vec<Rect> {
        match &self.0 {
            Body::Tiles(tiles) => tiles.patches(),
            Body::Tree(tree, by) => coalesce(tree.cover(MOST_PATCHES).into_iter().map(|rect| rect.moved(by.x, by.y))),
        }
    }

    /// The cells in parts, from the top. No part is empty, and no two share a row.
    pub(crate) fn bands(&self) -> impl Iterator<Item = Self> {
        let bands: Box<dyn Iterator<Item = Tiles>> = match &self.0 {
            Body::Tiles(tiles) => Box::new(tiles.bands()),
            Body::Tree(tree, by) => Box::new(expand(tree, *by)),
        };
        bands.map(|band| Self(Body::Tiles(band)))
    }

    /// The lowest `planes` bits of the cells in `rect`.
    pub(crate) fn grid(&self, rect: Rect, planes: usize) -> Grid {
        let (tree, by) = match &self.0 {
            Body::Tiles(tiles) => return tiles.grid(rect, planes),
            Body::Tree(tree, by) => (tree, by),
        };
        let mut grid = Grid::new(rect, planes);
        let Some(wanted) = self.bounds().and_then(|bounds| bounds.intersection(rect)) else { return grid };
        tree.for_each_square(wanted.moved(-by.x, -by.y), LEAF_LEVEL, &mut |square| {
            let corner = Point::new(square.corner.x + by.x, square.corner.y + by.y);
            for (plane, rows) in tree.leaf(square.id).iter().enumerate().take(planes) {
                for y in corner.y.max(rect.y)..(corner.y + (1 << LEAF_LEVEL)).min(rect.bottom()) {
                    grid.or_word(Point { y, ..corner }, plane, rows[slot((y - corner.y) as usize)].into());
                }
            }
        });
        grid
    }

    /// The cells as a quadtree. They must be within the plane.
    pub(crate) fn tree(&self) -> Arc<Quadtree> {
        match &self.0 {
            Body::Tiles(tiles) => tiles.tree().into(),
            Body::Tree(tree, by) if *by == Point::default() => tree.clone(),
            Body::Tree(tree, by) => {
                let mut builder = Builder::new(tree.planes());
                let root = builder.import(tree);
                builder.finish_moved(root, [by.x, by.y]).into()
            }
        }
    }

    /// The cells whose state differs between the two sets, as live cells.
    pub(crate) fn difference(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Body::Tiles(ours), Body::Tiles(theirs)) => Self(Body::Tiles(ours.difference(theirs))),
            _ => Self::from_tree(self.tree().mixed(&other.tree(), Mix::Difference)),
        }
    }

    /// The same cells as tiles.
    pub(crate) fn expanded(&self) -> Cow<'_, Self> {
        let Body::Tree(tree, by) = &self.0 else { return Cow::Borrowed(self) };
        let mut tiles = Tiles::default();
        tree.for_each_square(Rect::PLANE, TILE.ilog2(), &mut |square| tiles.add_node(tree, square.id, square.corner));
        Cow::Owned(Self(Body::Tiles(tiles.moved(by.x, by.y))))
    }

    fn tiles_mut(&mut self) -> &mut Tiles {
        if let Cow::Owned(expanded) = self.expanded() {
            *self = expanded;
        }
        let Body::Tiles(tiles) = &mut self.0 else { unreachable!("it has just been expanded") };
        tiles
    }
}

/// Each row of tiles of a tree that has been moved `by`.
fn expand(tree: &Quadtree, by: Point) -> impl Iterator<Item = Tiles> {
    tree.rows(TILE.ilog2()).map(move |row| {
        let mut tiles = Tiles::default();
        row.into_iter().for_each(|square| tiles.add_node(tree, square.id, square.corner));
        tiles.moved(by.x, by.y)
    })
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.bounds() == other.bounds() && self.difference(other).is_empty()
    }
}

/// Live cells at the given points.
impl FromIterator<Point> for Cells {
    fn from_iter<Points: IntoIterator<Item = Point>>(points: Points) -> Self {
        let mut cells = Self::default();
        points.into_iter().for_each(|at| cells.or_word(at, 0, 1));
        cells
    }
}
