//! The phases of something that repeats.

use super::field::{Field, Law};
use crate::model::{
    geometry::{Point, Rect},
    progress::{Cancelled, Progress},
    topology::Universe,
};

/// No orbit is followed past this many cells in all its phases.
const MOST_CELLS: usize = 1 << 24;

/// Cells in reading order.
pub(super) type Shape = Vec<Point>;

pub(super) fn sort(cells: &mut [Point]) {
    cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
}

pub(super) fn bounds_of<'a>(cells: impl IntoIterator<Item = &'a Point>) -> Rect {
    cells.into_iter().map(|&cell| Rect::cell(cell)).reduce(Rect::union).unwrap_or_default()
}

/// Sorts `cells` and measures them from the first. Gives where that was.
pub(super) fn normalise(cells: &mut [Point]) -> Point {
    sort(cells);
    let first = cells.first().copied().unwrap_or_default();
    cells.iter_mut().for_each(|cell| *cell = Point::new(cell.x - first.x, cell.y - first.y));
    first
}

pub(super) struct Orbit {
    pub phases: Vec<Shape>,
    /// How far it moves in a period.
    pub shift: Point,
    /// Of all the phases.
    pub bounds: Rect,
}

impl Orbit {
    /// There is none unless `start` comes back within `longest` generations. Only on the plane may it have moved.
    pub fn find(
        law: &Law,
        place: (Universe, u64),
        start: &[Point],
        longest: u64,
        progress: &Progress,
    ) -> Result<Option<Self>, Cancelled> {
        let (mut field, mut phases, mut total) = (Field::of_points(law, place, start), Vec::<Shape>::new(), 0);
        while field.steps <= longest && total <= MOST_CELLS {
            progress.check()?;
            let mut now: Shape = field.live_points().collect();
            sort(&mut now);
            let Some(&corner) = now.first() else { break };
            if let Some(first) =
                phases.first().filter(|first| first.len() == now.len() && field.steps.is_multiple_of(law.rule.phases()))
            {
                let shift = Point::new(corner.x - first[0].x, corner.y - first[0].y);
                let is_same =
                    first.iter().zip(&now).all(|(old, new)| Point::new(old.x + shift.x, old.y + shift.y) == *new);
                if is_same && (place.0 == Universe::UNBOUNDED || shift == Point::default()) {
                    return Ok(Some(Self { bounds: bounds_of(phases.iter().flatten()), phases, shift }));
                }
            }
            // It has settled into something else.
            if field.steps > 2 && field.is_asleep() {
                break;
            }
            total += now.len();
            phases.push(now);
            field.step();
        }
        Ok(None)
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    pub fn moves(&self) -> bool {
        self.shift != Point::default()
    }

    /// Its cells when it is laid `at` a cell, some `generations` later or earlier.
    pub fn cells(&self, at: Point, generations: i64) -> impl ExactSizeIterator<Item = Point> {
        let (laps, phase) =
            (generations.div_euclid(self.period() as i64), generations.rem_euclid(self.period() as i64));
        let (dx, dy) = (at.x + laps * self.shift.x, at.y + laps * self.shift.y);
        self.phases[phase as usize].iter().map(move |cell| Point::new(cell.x + dx, cell.y + dy))
    }

    /// Whether it does the same when it is laid `at` a cell of a universe, whose edges may be in the way.
    pub fn holds_in(&self, law: &Law, place: (Universe, u64), at: Point) -> bool {
        let mut field = Field::of_points(law, place, &self.cells(at, 0).collect::<Shape>());
        (1..=self.period() as i64).all(|generations| {
            field.step();
            let expected: Option<Shape> = self.cells(at, generations).map(|cell| place.0.resolve(cell)).collect();
            let mut both = [field.live_points().collect(), expected.unwrap_or_default()];
            both.iter_mut().for_each(|cells| sort(cells));
            !both[1].is_empty() && both[0] == both[1]
        })
    }
}
