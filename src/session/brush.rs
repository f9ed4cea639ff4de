//! The cells that a piece of a stroke covers.

use crate::model::{
    cells::{Cells, Run},
    geometry::{Point, Rect},
};

/// A square brush that moves in a straight line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub from: Point,
    pub to: Point,
    pub brush: i64,
    /// It is not 0.
    pub state: u8,
}

impl Segment {
    /// The cells under the brush when it is on `at`.
    pub fn footprint(at: Point, brush: i64) -> Rect {
        Rect::new(at.x - brush / 2, at.y - brush / 2, brush, brush)
    }

    /// Every cell within `clip` that the brush passes over, however far apart the two ends are.
    pub fn cells(self, clip: Rect) -> Cells {
        let Self { from, to, brush, state } = self;
        let whole = Self::footprint(from, brush).union(Self::footprint(to, brush));
        let steps = (to.x - from.x).abs().max((to.y - from.y).abs()).max(1);
        let along = |start: i64, end: i64, step: i64| start + (2 * (end - start) * step + steps).div_euclid(2 * steps);
        // The shape is convex, so it is one run in each row.
        let mut rows = vec![(i64::MAX, i64::MIN); whole.height as usize];
        for step in 0..=steps {
            let square = Self::footprint(Point::new(along(from.x, to.x, step), along(from.y, to.y, step)), brush);
            for (left, right) in &mut rows[(square.y - whole.y) as usize..][..brush as usize] {
                (*left, *right) = ((*left).min(square.x), (*right).max(square.right()));
            }
        }
        let mut cells = Cells::default();
        let runs = (whole.y..)
            .zip(rows)
            .filter_map(|(y, (left, right))| Rect::between(left, y, right, y + 1).intersection(clip));
        runs.for_each(|run| cells.add(Run { at: run.corner(), length: run.width, state }));
        cells
    }
}
