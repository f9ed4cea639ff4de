//! What any store of a quadtree's nodes offers.
//!
//! A node of level n is a square of 2^n cells a side. One of level 5 is a leaf, and holds its cells. Any other has
//! four quarters, in reading order. A store keeps each different node once, so equal squares have equal ids.

use std::{borrow::Cow, convert::Infallible};

use crate::model::geometry::{Point, Rect};

pub(crate) type Id = u32;

/// A square of any level that has only dead cells.
pub(crate) const EMPTY: Id = 0;
/// The bit that marks the id of a square that holds its cells. The rest is its number among those.
pub(crate) const LEAF: Id = 1 << 31;
pub(crate) const LEAF_LEVEL: u32 = 5;
pub(crate) const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// A root of this level holds the whole plane.
pub(crate) const MAX_LEVEL: u32 = 63;
/// Every root is centred on this cell's top-left corner, as in a macrocell file.
pub(crate) const CENTRE: Point = Point::new(0, 1);

/// One bit of the state of each cell of a leaf: a word a row, with the leftmost cell in its lowest bit.
pub(crate) type Plane = [u32; LEAF_SIDE];
/// Room for the planes of any leaf.
pub(crate) type Planes = [Plane; u8::BITS as usize];

/// Where a row is in a [`Plane`]. Rows 8 apart lie side by side, so that when a plane is loaded into vectors, the
/// rows above and below are in the same lanes of the next vectors.
pub(crate) const fn slot(row: usize) -> usize {
    row % 8 * 4 + row / 8
}

/// The cells that have a bit in any of `planes`.
#[inline(always)]
pub(crate) fn occupied(planes: &[Plane]) -> Plane {
    planes.iter().fold(Plane::default(), |any, plane| std::array::from_fn(|slot| any[slot] | plane[slot]))
}

pub(crate) fn state_at(leaf: &[Plane], column: u32, row: usize) -> u8 {
    leaf.iter().rev().fold(0, |state, plane| state << 1 | (plane[slot(row)] >> column) as u8 & 1)
}

/// Both calls take [`EMPTY`] too.
pub(crate) trait Nodes {
    fn quarters(&self, node: Id) -> [Id; 4];

    fn leaf(&self, leaf: Id) -> Cow<'_, [Plane]>;

    fn planes(&self) -> usize {
        self.leaf(EMPTY).len()
    }

    /// The sixteen quarters of four nodes that make a square, by row and column.
    #[inline(always)]
    fn sixteenths(&self, [nw, ne, sw, se]: [Id; 4]) -> [[Id; 4]; 4] {
        let [a, b, c, d] = [self.quarters(nw), self.quarters(ne), self.quarters(sw), self.quarters(se)];
        [[a[0], a[1], b[0], b[1]], [a[2], a[3], b[2], b[3]], [c[0], c[1], d[0], d[1]], [c[2], c[3], d[2], d[3]]]
    }
}

/// Two rows by two columns of some squares.
#[inline(always)]
pub(crate) fn block<const SIDE: usize>(squares: &[[Id; SIDE]; SIDE], row: usize, column: usize) -> [Id; 4] {
    [squares[row][column], squares[row][column + 1], squares[row + 1][column], squares[row + 1][column + 1]]
}

pub(crate) trait Build: Nodes {
    /// Why it takes no more nodes.
    type Full;

    fn join(&mut self, quarters: [Id; 4]) -> Result<Id, Self::Full>;

    /// `leaf` has just as many planes as the store.
    fn intern(&mut self, leaf: &[Plane]) -> Result<Id, Self::Full>;

    /// Takes the lowest planes of a leaf that may have more or fewer.
    fn add_leaf(&mut self, leaf: &[Plane]) -> Result<Id, Self::Full> {
        let planes = self.planes();
        if let Some(lowest) = leaf.get(..planes) {
            return self.intern(lowest);
        }
        let mut padded = Planes::default();
        padded[..leaf.len()].copy_from_slice(leaf);
        self.intern(&padded[..planes])
    }
}

/// The outcome of building in a store that is never full.
pub(crate) fn sure<T>(outcome: Result<T, Infallible>) -> T {
    let Ok(value) = outcome;
    value
}

/// A whole universe: a node that is centred on [`CENTRE`], with only dead cells round it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub id: Id,
    pub level: u32,
}

impl Root {
    /// No root is lower, so that its quarters are at least tiles.
    pub const EMPTY: Self = Self { id: EMPTY, level: LEAF_LEVEL + 2 };

    /// The same universe, at no less than `level`.
    pub fn raised<B: Build>(mut self, level: u32, nodes: &mut B) -> Result<Self, B::Full> {
        while self.level < level {
            let mut quarters = nodes.quarters(self.id);
            for (place, quarter) in quarters.iter_mut().enumerate() {
                *quarter =
                    nodes.join(std::array::from_fn(|inner| if inner == 3 - place { *quarter } else { EMPTY }))?;
            }
            self = Self { id: nodes.join(quarters)?, level: self.level + 1 };
        }
        Ok(self)
    }

    /// The same universe, at the lowest level that holds it.
    pub fn lowered<B: Build>(mut self, nodes: &mut B) -> Result<Self, B::Full> {
        while self.level > Self::EMPTY.level {
            let sixteenths = nodes.sixteenths(nodes.quarters(self.id));
            let (middle, used) = (block(&sixteenths, 1, 1), |ids: &[Id]| ids.iter().filter(|&&id| id != EMPTY).count());
            if used(sixteenths.as_flattened()) > used(&middle) {
                break;
            }
            self = Self { id: nodes.join(middle)?, level: self.level - 1 };
        }
        Ok(self)
    }

    /// Its level is at most [`MAX_LEVEL`].
    pub fn square(self) -> Square {
        let half = 1 << (self.level - 1);
        Square { id: self.id, level: self.level, corner: Point::new(CENTRE.x - half, CENTRE.y - half) }
    }
}

/// A node in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Square {
    pub id: Id,
    pub level: u32,
    pub corner: Point,
}

impl Square {
    pub fn quarters(self, nodes: &impl Nodes) -> [Self; 4] {
        let (ids, level, Point { x, y }) = (nodes.quarters(self.id), self.level - 1, self.corner);
        std::array::from_fn(|place| {
            let corner = Point::new(x + ((place as i64 % 2) << level), y + ((place as i64 / 2) << level));
            Self { id: ids[place], level, corner }
        })
    }

    /// Its last row or column, counted from its first.
    pub fn last(self) -> i64 {
        i64::MAX >> (MAX_LEVEL - self.level)
    }

    /// The left, top, right and bottom cells of the part that is in `rect`, counted from its corner. There is none
    /// if the square is empty or outside.
    pub fn part_in(self, rect: Rect) -> Option<[i64; 4]> {
        let Point { x, y } = self.corner;
        let (left, right) = (rect.x.max(x), (rect.right() - 1).min(x + self.last()));
        let (top, bottom) = (rect.y.max(y), (rect.bottom() - 1).min(y + self.last()));
        (self.id != EMPTY && left <= right && top <= bottom).then(|| [left - x, top - y, right - x, bottom - y])
    }
}
