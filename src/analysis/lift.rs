//! Takes cells off a board with joined edges and lays them on the plane, with the parts that a seam divides put
//! back together.

use crate::model::{
    cells::{Cells, Run},
    geometry::{Point, Rect, Size},
    topology::{Join, Joins, Universe},
};

/// More cells than this are left as they lie.
const MOST_CELLS: usize = 1 << 20;
/// Up to this many cells, each of several gaps that are equally wide is tried.
const FEW_CELLS: usize = 1 << 12;
const MOST_TIES: usize = 8;

/// A cell's x and y, and its state.
type Spot = ([i64; 2], u8);

/// One way to lay the cells on the plane. They are counted from the board's top-left cell.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lift {
    pub bounds: Rect,
    /// Sorted, and counted from the corner of `bounds`.
    shape: Vec<Spot>,
}

impl Lift {
    fn new(spots: impl Iterator<Item = Spot>) -> Self {
        let mut shape: Vec<Spot> = spots.collect();
        let bounds = shape.iter().map(|&([x, y], _)| Rect::new(x, y, 1, 1)).reduce(Rect::union).unwrap_or_default();
        shape.iter_mut().for_each(|([x, y], _)| (*x, *y) = (*x - bounds.x, *y - bounds.y));
        shape.sort_unstable();
        Self { bounds, shape }
    }

    /// The ways that take the least room. The first is the same shape wherever on the board the cells lie, and is
    /// as they lie unless that takes more room.
    pub fn all(universe: Universe, cells: &Cells) -> Vec<Self> {
        let (corner, size, mut spots) = (Rect::centred(universe.size()).corner(), universe.size(), Vec::<Spot>::new());
        cells.for_each_run(|Run { at, length, state }| {
            spots.extend((at.x..at.x + length).map(|x| ([x - corner.x, at.y - corner.y], state)));
        });
        let mut ways = vec![spots.clone()];
        match universe.joins() {
            _ if spots.len() > MOST_CELLS => {}
            Joins::None => {}
            // A sphere's seams lie either side of its diagonal, so the half below it turns about one end or the other.
            Joins::Adjacent => {
                let turns: [&dyn Fn([i64; 2]) -> [i64; 2]; 2] =
                    [&|[x, y]| [y, -1 - x], &|[x, y]| [2 * size.width - 1 - y, x]];
                let turned = |turn: &dyn Fn([i64; 2]) -> [i64; 2]| {
                    spots.iter().map(|&(at, state)| (if at[1] > at[0] { turn(at) } else { at }, state)).collect()
                };
                ways.extend(turns.map(turned));
            }
            Joins::Opposite { top_and_bottom, left_and_right } => {
                let seams = [(0, left_and_right), (1, top_and_bottom)].map(|(axis, join)| Seam { axis, join, size });
                for [first, second] in [[seams[0], seams[1]], [seams[1], seams[0]]] {
                    for once in first.reopened(&spots) {
                        ways.extend(second.reopened(&once));
                        ways.push(once);
                    }
                }
            }
        }
        let mut lifts: Vec<Self> = ways.into_iter().map(|way| Self::new(way.into_iter())).collect();
        let least = lifts.iter().map(|lift| lift.bounds.area()).min();
        lifts.retain(|lift| Some(lift.bounds.area()) == least);
        if spots.len() <= FEW_CELLS {
            lifts.sort_by_cached_key(|lift| lift.orientations().min());
        }
        lifts
    }

    /// Its shape in each of the eight ways that a square can be turned and flipped.
    fn orientations(&self) -> impl Iterator<Item = Vec<Spot>> {
        (0..8).map(|bits: u8| {
            let oriented = self.shape.iter().map(|&([x, y], state)| {
                let [x, y] = [if bits & 1 == 0 { x } else { -x }, if bits & 2 == 0 { y } else { -y }];
                (if bits & 4 == 0 { [x, y] } else { [y, x] }, state)
            });
            Self::new(oriented).shape
        })
    }

    /// Whether the two differ only in their place.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.shape == other.shape
    }

    /// Whether they differ only in their place and orientation.
    pub fn is_congruent_to(&self, other: &Self) -> bool {
        self.bounds.area() == other.bounds.area() && self.orientations().any(|shape| shape == other.shape)
    }

    pub fn cells(&self) -> Cells {
        let mut cells = Cells::default();
        self.shape.iter().for_each(|&([x, y], state)| cells.add(Run { at: Point::new(x, y), length: 1, state }));
        cells
    }
}

/// A pair of opposite edges, which are crossed by going along `axis`.
#[derive(Clone, Copy)]
struct Seam {
    axis: usize,
    join: Join,
    size: Size,
}

impl Seam {
    /// The same cell in the copy of the board that lies `by` boards along the axis.
    fn copy(self, mut at: [i64; 2], by: i64) -> [i64; 2] {
        let (sides, other) = ([self.size.width, self.size.height], 1 - self.axis);
        at[self.axis] += by * sides[self.axis];
        (0..by.abs()).for_each(|_| at[other] = self.join.cross(at[other], sides[other], -by.signum()));
        at
    }

    /// The cells with the seam closed, and the board cut open at its widest gap instead.
    fn reopened(self, spots: &[Spot]) -> Vec<Vec<Spot>> {
        let (axis, length) = (self.axis, [self.size.width, self.size.height][self.axis]);
        if length == 0 {
            return Vec::new();
        }
        let spots: Vec<Spot> =
            spots.iter().map(|&(at, state)| (self.copy(at, -at[axis].div_euclid(length)), state)).collect();
        let mut lines: Vec<i64> = spots.iter().map(|(at, _)| at[axis]).collect();
        lines.sort_unstable();
        lines.dedup();
        // Each line, with the gap before it.
        let before = lines.last().map(|last| last - length).into_iter().chain(lines.iter().copied());
        let gaps: Vec<(i64, i64)> = lines.iter().zip(before).map(|(&line, before)| (line, line - before)).collect();
        let widest = gaps.iter().map(|&(_, gap)| gap).max();
        let starts = gaps.iter().filter(|&&(_, gap)| Some(gap) == widest);
        let opened = |&(start, _): &(i64, i64)| {
            spots.iter().map(|&(at, state)| (self.copy(at, (at[axis] < start).into()), state)).collect()
        };
        starts.take(if spots.len() <= FEW_CELLS { MOST_TIES } else { 1 }).map(opened).collect()
    }
}
