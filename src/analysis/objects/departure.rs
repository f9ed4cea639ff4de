//! Tells whether spaceships will ever meet anything. In doubt, they will: the board is then looked at again later.

use super::field::{Field, REACH};
use crate::{
    analysis::divisors::{gcd, lcm},
    model::{
        geometry::{Point, Rect},
        topology::{Join, Joins, Universe},
    },
};

/// A box that moves by `shift` in each `period`.
#[derive(Clone, Copy)]
pub(super) struct Mover {
    pub bounds: Rect,
    pub shift: Point,
    pub period: u64,
}

impl Mover {
    pub fn still(bounds: Rect) -> Self {
        Self { bounds, shift: Point::default(), period: 1 }
    }

    /// Along each axis: its first and last place, with room for moving in jerks, and its speed.
    fn spans(self) -> [(i128, i128, f64); 2] {
        let Self { bounds, shift, period } = self;
        [(bounds.x, bounds.right(), shift.x), (bounds.y, bounds.bottom(), shift.y)].map(|(start, end, by)| {
            (i128::from(start - by.abs()), i128::from(end - 1 + by.abs()), by as f64 / period as f64)
        })
    }

    /// Ships that move as one have been seen to keep apart for a period.
    pub fn moves_with(&self, other: &Self) -> bool {
        (self.shift, self.period) == (other.shift, other.period)
    }

    fn may_meet(self, other: Self, axes: [bool; 2]) -> bool {
        self.find_encounter(other, axes).is_some()
    }

    /// A lower bound on the generations until the two share a neighbour, if they ever may. Only the `axes` that do not
    /// wrap can keep them apart.
    pub fn find_encounter(self, other: Self, axes: [bool; 2]) -> Option<f64> {
        let (mut from, mut until) = (0.0, f64::INFINITY);
        for ((ours, theirs), _) in self.spans().into_iter().zip(other.spans()).zip(axes).filter(|&(_, counts)| counts) {
            let (near, far) =
                ((theirs.0 - ours.1 - i128::from(REACH)) as f64, (theirs.1 - ours.0 + i128::from(REACH)) as f64);
            match ours.2 - theirs.2 {
                0.0 if near > 0.0 || far < 0.0 => return None,
                0.0 => {}
                speed => {
                    (from, until) =
                        ((near / speed).min(far / speed).max(from), (near / speed).max(far / speed).min(until))
                }
            }
        }
        (from <= until).then_some(from)
    }
}

/// For x and for y, whether the universe does not wrap along it.
pub(super) fn get_open_axes(universe: Universe) -> [bool; 2] {
    [universe.size().width, universe.size().height].map(|side| side == 0 || universe.joins() == Joins::None)
}

pub(super) enum Outlook {
    Clear,
    MayMeet,
    /// They go round the board, and are back after this many generations if they meet nothing.
    Circling(u64),
}

/// The generations after which a ship is back where it was on a board with joined edges.
fn lap(ship: &Mover, universe: Universe) -> u64 {
    let [width, height] = [universe.size().width, universe.size().height].map(|side| side as u64);
    let laps = match universe.joins() {
        Joins::Opposite { top_and_bottom, left_and_right }
            if [top_and_bottom, left_and_right] == [Join::default(); 2] =>
        {
            let along = |side: u64, by: i64| if by == 0 { 1 } else { side / gcd(side, by.unsigned_abs()) };
            lcm(along(width, ship.shift.x), along(height, ship.shift.y))
        }
        Joins::Opposite { top_and_bottom, left_and_right } if !top_and_bottom.reversed && !left_and_right.reversed => {
            let turns = |side: u64, join: Join| side / gcd(side, join.shift.unsigned_abs());
            lcm(width, height).saturating_mul(turns(width, top_and_bottom) * turns(height, left_and_right))
        }
        _ => 2 * lcm(width, height),
    };
    laps.saturating_mul(ship.period)
}

/// For `ships`, among `others` that stay in place and what is left of the envelope of a `field`.
pub(super) fn outlook(universe: Universe, ships: &[Mover], others: &[Mover], field: &Field) -> Outlook {
    let (sides, is_joined) = ([universe.size().width, universe.size().height], universe.joins() != Joins::None);
    let goes_along = |ship: &Mover, is_bounded: bool| {
        [ship.shift.x, ship.shift.y].into_iter().zip(sides).any(|(by, side)| by != 0 && (side > 0) == is_bounded)
    };
    let is_alone = || {
        others.is_empty() && field.envelopes().next().is_none() && ships.iter().all(|ship| ship.moves_with(&ships[0]))
    };
    // On a Klein bottle they also keep level with their mirror images, which are a board away.
    let keep_their_distance = || match universe.joins() {
        Joins::Opposite { top_and_bottom, left_and_right } if top_and_bottom.reversed != left_and_right.reversed => {
            let all = ships.iter().map(|ship| ship.bounds).reduce(Rect::union).unwrap_or_default();
            let Point { x, y } = ships[0].shift;
            all.width + 2 * x.abs() + REACH < sides[0] && all.height + 2 * y.abs() + REACH < sides[1]
        }
        Joins::Opposite { top_and_bottom, .. } => !top_and_bottom.reversed,
        _ => false,
    };
    if ships.is_empty() || keep_their_distance() && is_alone() {
        return Outlook::Clear;
    }
    if is_joined && !ships.iter().any(|ship| goes_along(ship, false)) {
        return Outlook::Circling(ships.iter().map(|ship| lap(ship, universe)).fold(1, lcm));
    }
    let axes = get_open_axes(universe);
    let all =
        others.iter().map(|other| other.bounds).chain(field.envelopes().map(|(tile, _)| tile)).reduce(Rect::union);
    let may_meet = |(index, &ship): (usize, &Mover)| {
        let meets = |bounds: Rect| ship.may_meet(Mover::still(bounds), axes);
        let meets_ash = || {
            others.iter().any(|other| meets(other.bounds))
                || field.envelopes().any(|(tile, mut cells)| meets(tile) && cells.any(|cell| meets(Rect::cell(cell))))
        };
        !is_joined && goes_along(&ship, true)
            || all.is_some_and(meets) && meets_ash()
            || ships[..index].iter().any(|other| !ship.moves_with(other) && ship.may_meet(*other, axes))
    };
    if ships.iter().enumerate().any(may_meet) { Outlook::MayMeet } else { Outlook::Clear }
}
