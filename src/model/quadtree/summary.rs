//! What counting a node finds, from what counting its quarters did.

use super::nodes::{LEAF_SIDE, Plane, Square, occupied, slot};
use crate::model::{census::Census, geometry::Rect};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub population: u128,
    /// The squares of 64x64 that have a cell, or `u64::MAX` if there are more.
    pub tiles: u64,
    /// The first and the last column and row that have a cell, counted from the node's corner.
    first: [i64; 2],
    last: [i64; 2],
}

impl Summary {
    pub const EMPTY: Self = Self { population: 0, tiles: 0, first: [i64::MAX; 2], last: [0; 2] };

    pub fn of_leaf(leaf: &[Plane]) -> Self {
        let cells = occupied(leaf);
        let columns = cells.iter().fold(0, |any, row| any | row);
        if columns == 0 {
            return Self::EMPTY;
        }
        let rows = (0..LEAF_SIDE).fold(0u32, |rows, row| rows | u32::from(cells[slot(row)] != 0) << row);
        Self {
            population: cells.iter().map(|row| row.count_ones()).sum::<u32>().into(),
            tiles: 0,
            first: [columns, rows].map(|bits| bits.trailing_zeros().into()),
            last: [columns, rows].map(|bits| bits.ilog2().into()),
        }
    }

    /// Of a node of `level`.
    pub fn of_quarters(quarters: [Self; 4], level: u32) -> Self {
        let mut whole = Self::EMPTY;
        for (place, quarter) in (0i64..).zip(quarters).filter(|(_, quarter)| quarter.population > 0) {
            whole.population += quarter.population;
            whole.tiles = whole.tiles.saturating_add(quarter.tiles).max(1);
            for (axis, offset) in [place % 2, place / 2].map(|half| half << (level - 1)).into_iter().enumerate() {
                whole.first[axis] = whole.first[axis].min(quarter.first[axis] + offset);
                whole.last[axis] = whole.last[axis].max(quarter.last[axis] + offset);
            }
        }
        whole
    }

    /// The census of a node that lies at `square`. There is none if it has a cell past the edge of the plane.
    pub fn census(self, square: Square) -> Option<Census> {
        if self.population == 0 {
            return Some(Census::default());
        }
        let [left, top] = [square.corner.x + self.first[0], square.corner.y + self.first[1]];
        let [right, bottom] = [square.corner.x + self.last[0] + 1, square.corner.y + self.last[1] + 1];
        let plane = Rect::PLANE;
        (left >= plane.x && top >= plane.y && right <= plane.right() && bottom <= plane.bottom())
            .then(|| Census { population: self.population, bounds: Some(Rect::between(left, top, right, bottom)) })
    }
}
