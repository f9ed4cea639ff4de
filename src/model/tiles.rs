//! Cells as bit-packed tiles, which are quick to change, and in which empty space costs nothing.

use std::collections::BTreeMap;

use super::{
    geometry::{Point, Rect, coalesce},
    grid::{Grid, highest_state, low_bits},
    quadtree::{Build, Builder, CENTRE, Id, LEAF_SIDE, Nodes, Plane, Quadtree, slot, sure},
};
use crate::host::tasks::tick;

/// Cells along each side of a tile.
pub(crate) const TILE: i64 = 64;

/// One word a row, for as many bit planes as the tile's highest state needs. No stored tile is empty.
#[derive(Clone, Debug, Default)]
struct Tile(Vec<[u64; TILE as usize]>);

impl Tile {
    fn occupied(&self, row: usize) -> u64 {
        self.0.iter().fold(0, |any, plane| any | plane[row])
    }

    fn state(&self, column: u32, row: usize) -> u8 {
        self.0.iter().rev().fold(0, |state, plane| state << 1 | (plane[row] >> column) as u8 & 1)
    }

    fn bounds(&self) -> Rect {
        let rows = || (0..TILE).filter(|&row| self.occupied(row as usize) != 0);
        let columns = self.0.iter().flatten().fold(0, |any, word| any | word);
        let (left, right) = (columns.trailing_zeros().into(), (64 - columns.leading_zeros()).into());
        Rect::between(left, rows().next().unwrap_or(0), right, rows().next_back().unwrap_or(0) + 1)
    }
}

/// The tile that a row or a column is in, counted from `origin`, and its place in that tile.
fn divide(at: i64, origin: i64) -> (i64, u32) {
    let distance = i128::from(at) - i128::from(origin);
    ((distance >> TILE.ilog2()) as i64, (distance as i64 & (TILE - 1)) as u32)
}

/// Cells of one state, side by side in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The leftmost cell.
    pub at: Point,
    /// The number of cells.
    pub length: i64,
    /// Their state, which is never 0.
    pub state: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Tiles {
    /// The top-left cell of tile (0, 0).
    origin: Point,
    /// By row, then column.
    tiles: BTreeMap<(i64, i64), Tile>,
    /// The most that any tile has.
    pub planes: usize,
}

/// Until they are moved, tiles line up with the squares of a quadtree.
impl Default for Tiles {
    fn default() -> Self {
        Self { origin: CENTRE, tiles: BTreeMap::new(), planes: 0 }
    }
}

impl Tiles {
    pub fn get(&self, at: Point) -> u8 {
        let ((column, x), (row, y)) = (divide(at.x, self.origin.x), divide(at.y, self.origin.y));
        self.tiles.get(&(row, column)).map_or(0, |tile| tile.state(x, y as usize))
    }

    pub fn add(&mut self, run: Run) {
        let (mut x, end) = (run.at.x, run.at.x + run.length);
        while x < end {
            let bits = low_bits(end - x);
            for plane in (0..8).filter(|plane| run.state >> plane & 1 == 1) {
                self.or_word(Point::new(x, run.at.y), plane, bits);
            }
            x += 64;
        }
    }

    pub fn or_word(&mut self, at: Point, plane: usize, bits: u64) {
        let ((column, x), (row, y)) = (divide(at.x, self.origin.x), divide(at.y, self.origin.y));
        let wide = u128::from(bits) << x;
        for (column, bits) in [(column, wide as u64), (column + 1, (wide >> 64) as u64)] {
            if bits != 0 {
                self.plane_mut((row, column), plane)[y as usize] |= bits;
            }
        }
    }

    /// Each tile's top-left cell, and the cells of its rows that are not dead.
    pub fn occupied(&self) -> impl Iterator<Item = (Point, [u64; TILE as usize])> {
        self.tiles.iter().map(|(&key, tile)| (self.corner(key), std::array::from_fn(|row| tile.occupied(row))))
    }

    pub fn count(&self) -> u64 {
        self.tiles.len() as u64
    }

    pub fn population(&self) -> u128 {
        let rows = self.tiles.values().flat_map(|tile| (0..TILE as usize).map(|row| tile.occupied(row)));
        rows.map(|row| u128::from(row.count_ones())).sum()
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.tile_bounds().reduce(Rect::union)
    }

    pub fn moved(mut self, dx: i64, dy: i64) -> Self {
        self.origin = Point::new(self.origin.x + dx, self.origin.y + dy);
        self
    }

    pub fn for_each_run(&self, mut visit: impl FnMut(Run)) {
        let tiles: Vec<(&(i64, i64), &Tile)> = self.tiles.iter().collect();
        for band in tiles.chunk_by(|a, b| a.0.0 == b.0.0) {
            let mut occupied = [0; TILE as usize];
            for plane in band.iter().flat_map(|(_, tile)| &tile.0) {
                occupied.iter_mut().zip(plane).for_each(|(any, word)| *any |= word);
            }
            for row in (0..TILE as usize).filter(|&row| occupied[row] != 0) {
                let y = self.corner(*band[0].0).y + row as i64;
                // The run that the last tile ended in, which the next may go on with.
                let (mut start, mut state, mut end) = (0, 0, i64::MIN);
                let mut close = |start: i64, end: i64, state: u8| {
                    if state != 0 {
                        visit(Run { at: Point::new(start, y), length: end - start, state });
                    }
                };
                for &(&key, tile) in band {
                    tick();
                    let left = self.corner(key).x;
                    if left != end || tile.state(0, row) != state {
                        close(start, end, state);
                        (start, state) = (left, tile.state(0, row));
                    }
                    let mut changes = tile.0.iter().fold(0, |any, plane| any | (plane[row] ^ plane[row] << 1)) & !1;
                    while changes != 0 {
                        let column = changes.trailing_zeros();
                        close(start, left + i64::from(column), state);
                        (start, state) = (left + i64::from(column), tile.state(column, row));
                        changes &= changes - 1;
                    }
                    end = left + TILE;
                }
                close(start, end, state);
            }
        }
    }

    pub fn highest_state(&self) -> u8 {
        let highest = |tile: &Tile, row: usize| highest_state(tile.0.iter().map(|plane| plane[row]));
        self.tiles.values().flat_map(|tile| (0..TILE as usize).map(|row| highest(tile, row))).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> u64 {
        self.count() * (self.planes * size_of::<[u64; TILE as usize]>() + 64) as u64
    }

    pub fn patches(&self) -> Vec<Rect> {
        coalesce(self.tile_bounds())
    }

    pub fn add_grid(&mut self, grid: &Grid) {
        let (rows, columns) = self.tile_ranges(grid.rect());
        for key in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let corner = self.corner(key);
            for plane in 0..grid.planes() {
                let mut words = [0; TILE as usize];
                for y in corner.y.max(grid.rect().y)..(corner.y + TILE).min(grid.rect().bottom()) {
                    words[(y - corner.y) as usize] = grid.word(Point::new(corner.x, y), plane);
                }
                if words != [0; TILE as usize] {
                    let stored = self.plane_mut(key, plane);
                    stored.iter_mut().zip(words).for_each(|(stored, word)| *stored |= word);
                }
            }
        }
    }

    pub fn grid(&self, rect: Rect, planes: usize) -> Grid {
        let mut grid = Grid::new(rect, planes);
        let (rows, columns) = self.tile_ranges(rect);
        for (&key, tile) in rows.flat_map(|row| self.tiles.range((row, columns.start)..(row, columns.end))) {
            tick();
            let corner = self.corner(key);
            for (plane, words) in tile.0.iter().enumerate().take(planes) {
                for y in corner.y.max(rect.y)..(corner.y + TILE).min(rect.bottom()) {
                    grid.or_word(Point::new(corner.x, y), plane, words[(y - corner.y) as usize]);
                }
            }
        }
        grid
    }

    pub fn difference(&self, other: &Self) -> Self {
        let planes = self.planes.max(other.planes);
        let mut different = Self::default();
        for rect in self.patches().into_iter().chain(other.patches()) {
            let (ours, theirs) = (self.grid(rect, planes), other.grid(rect, planes));
            let (mut changed, stride) = (Grid::new(rect, 1), Grid::stride(rect));
            for (index, (ours, theirs)) in ours.words().chunks(stride).zip(theirs.words().chunks(stride)).enumerate() {
                let row = &mut changed.words_mut()[index / planes * stride..][..stride];
                row.iter_mut().zip(ours.iter().zip(theirs)).for_each(|(word, (a, b))| *word |= a ^ b);
            }
            different.add_grid(&changed);
        }
        different
    }

    /// The tiles of each row of them, from the top.
    pub fn bands(&self) -> impl Iterator<Item = Self> {
        let row_from = |row: i64| self.tiles.range((row, i64::MIN)..).next().map(|(&(row, _), _)| row);
        std::iter::successors(row_from(i64::MIN), move |row| row_from(row + 1)).map(|row| {
            let tiles = self.tiles.range((row, i64::MIN)..=(row, i64::MAX)).map(|(&key, tile)| (key, tile.clone()));
            Self { tiles: tiles.collect(), ..*self }
        })
    }

    /// Adds a node of `tree` that is as large as a tile, to tiles that have not been moved.
    pub fn add_node(&mut self, tree: &Quadtree, node: Id, corner: Point) {
        let key = (divide(corner.y, self.origin.y).0, divide(corner.x, self.origin.x).0);
        for (quarter, leaf) in tree.quarters(node).into_iter().enumerate() {
            for (plane, rows) in tree.leaf(leaf).iter().enumerate().filter(|(_, rows)| **rows != Plane::default()) {
                let words = &mut self.plane_mut(key, plane)[quarter / 2 * LEAF_SIDE..][..LEAF_SIDE];
                let shift = quarter % 2 * LEAF_SIDE;
                words.iter_mut().enumerate().for_each(|(row, word)| *word |= u64::from(rows[slot(row)]) << shift);
            }
        }
    }

    pub fn tree(&self) -> Quadtree {
        let (mut builder, mut leaf) = (Builder::new(self.planes), Vec::<Plane>::new());
        let mut node = |Tile(planes): &Tile| {
            let quarters = [0, 1, 2, 3].map(|quarter: usize| {
                leaf.clear();
                leaf.resize(planes.len(), Plane::default());
                for (rows, words) in leaf.iter_mut().zip(planes) {
                    let (words, shift) = (&words[quarter / 2 * LEAF_SIDE..][..LEAF_SIDE], quarter % 2 * LEAF_SIDE);
                    words.iter().enumerate().for_each(|(row, word)| rows[slot(row)] = (word >> shift) as u32);
                }
                sure(builder.add_leaf(&leaf))
            });
            sure(builder.join(quarters))
        };
        // Whole tiles of the move are made here, so that the tree is no larger than the cells need.
        let ((columns, dx), (rows, dy)) = (divide(self.origin.x, CENTRE.x), divide(self.origin.y, CENTRE.y));
        let nodes = self.tiles.iter().map(|(&(row, column), tile)| ((row + rows, column + columns), node(tile)));
        let nodes = nodes.collect();
        let root = builder.gather(nodes);
        builder.finish_moved(root, [dx.into(), dy.into()])
    }

    /// One plane of a tile, in which the caller is about to set a bit.
    fn plane_mut(&mut self, key: (i64, i64), plane: usize) -> &mut [u64; TILE as usize] {
        tick();
        let Tile(planes) = self.tiles.entry(key).or_default();
        if planes.len() <= plane {
            planes.reserve_exact(plane + 1 - planes.len());
            planes.resize(plane + 1, [0; TILE as usize]);
            self.planes = self.planes.max(plane + 1);
        }
        &mut planes[plane]
    }

    fn corner(&self, (row, column): (i64, i64)) -> Point {
        let along = |origin: i64, tiles: i64| origin.wrapping_add(tiles.wrapping_mul(TILE));
        Point::new(along(self.origin.x, column), along(self.origin.y, row))
    }

    fn tile_bounds(&self) -> impl Iterator<Item = Rect> {
        self.tiles.iter().map(|(&key, tile)| tile.bounds().moved(self.corner(key).x, self.corner(key).y))
    }

    fn tile_ranges(&self, rect: Rect) -> (std::ops::Range<i64>, std::ops::Range<i64>) {
        let range = |start: i64, end: i64, origin: i64| divide(start, origin).0..divide(end + TILE - 1, origin).0;
        (range(rect.y, rect.bottom(), self.origin.y), range(rect.x, rect.right(), self.origin.x))
    }
}
