//! A pattern that floats over the board until it is placed, and the ways to turn one.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::preview::Preview;
use crate::{
    model::{
        cells::{Cells, Run},
        count::grouped,
        geometry::{Point, Rect, Size},
        rule::Rule,
    },
    render::lattice::Lattice,
};

/// The most pixels along a side of the preview.
const PREVIEW_SIDE: i64 = 1024;
const MOST_HEXAGONS: u64 = 10_000_000;
pub(super) const PAST_EDGE: &str = "it cannot go there, as it would reach past the edge of the board";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Clockwise,
    Anticlockwise,
    LeftRight,
    UpDown,
}

impl Turn {
    /// The shape of `cells` afterwards, in any place. Hexagons turn by a sixth, and are moved one by one.
    pub(super) fn apply(self, cells: &Cells, lattice: Lattice) -> Result<Cells> {
        let bounds = cells.bounds().unwrap_or_default();
        let cells = cells.clone().moved(-bounds.x, -bounds.y);
        if lattice == Lattice::Square {
            return Ok(cells.turned(|Point { x, y }| match self {
                Self::Clockwise => Point::new(-y, x),
                Self::Anticlockwise => Point::new(y, -x),
                Self::LeftRight => Point::new(-x, y),
                Self::UpDown => Point::new(x, -y),
            }));
        }
        let is_small = cells.population() <= MOST_HEXAGONS.into() && bounds.width.max(bounds.height) <= 1 << 60;
        ensure!(is_small, "at most {} hexagons can be turned or flipped", grouped(MOST_HEXAGONS));
        let mut turned = Cells::default();
        cells.for_each_run(|Run { at: Point { x, y }, length, state }| {
            let moved = |x: i64| match self {
                Self::Clockwise => Point::new(x - y, x),
                Self::Anticlockwise => Point::new(y, y - x),
                Self::LeftRight => Point::new(y - x, y),
                Self::UpDown => Point::new(x - y, -y),
            };
            (x..x + length).for_each(|x| turned.add(Run { at: moved(x), length: 1, state }));
        });
        Ok(turned)
    }
}

/// How a paste meets the cells under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PasteMode {
    /// Its dead cells leave them as they are.
    #[default]
    Or,
    /// All of its bounding box replaces them.
    Copy,
    /// Where both have a cell, that dies.
    Xor,
}

impl PasteMode {
    pub const ALL: [Self; 3] = [Self::Or, Self::Copy, Self::Xor];

    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Paste {
    /// Measured from the cell that it is held by.
    pub cells: Arc<Cells>,
    pub bounds: Rect,
    pub preview: Arc<Preview>,
    /// It is the board's, unless that is empty.
    pub rule: Rule,
}

impl Paste {
    /// Held by its middle. There is none for an empty pattern.
    pub fn centred(cells: Cells, rule: Rule) -> Option<Self> {
        let bounds = cells.bounds()?;
        Self::new(cells.with_corner(Rect::centred(bounds.size()).corner()), rule)
    }

    /// Held by (0, 0).
    pub fn new(cells: Cells, rule: Rule) -> Option<Self> {
        let preview = Preview::new(&cells, Size::new(PREVIEW_SIDE, PREVIEW_SIDE)).into();
        Some(Self { bounds: cells.bounds()?, cells: Arc::new(cells), preview, rule })
    }

    /// The cells that it covers when it is held at `at`, if those are numbers.
    pub fn rect(&self, at: Point) -> Option<Rect> {
        self.bounds.checked_moved(at)
    }
}
