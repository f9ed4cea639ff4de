//! Where cells lie in a picture: in rows and columns, or as hexagons.
//!
//! Hexagons are the same cells with each row half a cell left of the one above, and the rows closer together. So a
//! camera works on the flat picture, in which cells are squares, and that is sheared about its middle.

use crate::model::rule::Rule;

/// The distance between rows of hexagons. Matches `ROW_PITCH` in renderer.wgsl.
const ROW_PITCH: f64 = 0.866_025_403_784_438_6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Lattice {
    #[default]
    Square,
    Hexagonal,
}

impl Lattice {
    pub fn of(rule: &Rule) -> Self {
        if rule.is_hexagonal() { Self::Hexagonal } else { Self::Square }
    }

    /// Where an offset from the middle of the picture is in the flat one. It takes a picture's size to that of the flat
    /// one that holds it, too.
    pub fn flat(self, offset @ [x, y]: [f64; 2]) -> [f64; 2] {
        if self == Self::Square { offset } else { [x + y / ROW_PITCH / 2.0, y / ROW_PITCH] }
    }
}

#[cfg(feature = "app")]
impl Lattice {
    /// The opposite of [`Self::flat`].
    pub fn sheared(self, offset @ [x, y]: [f64; 2]) -> [f64; 2] {
        if self == Self::Square { offset } else { [x - y / 2.0, y * ROW_PITCH] }
    }

    /// The flat picture that cells of this `size` have to fit, if they are to fit one of `pixels`.
    pub fn room_for(self, size: [f64; 2], pixels: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Square => pixels,
            Self::Hexagonal => [pixels[0] * size[0] / (size[0] + size[1] / 2.0), pixels[1] / ROW_PITCH],
        }
    }

    /// The column and the row of the cell that covers a `place`, which is counted in cells.
    pub fn cell(self, place: [f64; 2]) -> [f64; 2] {
        if self == Self::Square {
            return place.map(f64::floor);
        }
        let [left, top] = place.map(|at| (at - 0.5).floor());
        let distance = |[x, y]: &[f64; 2]| {
            let [across, down] = self.sheared([x + 0.5 - place[0], y + 0.5 - place[1]]);
            across.hypot(down)
        };
        let four = [[left, top], [left + 1.0, top], [left, top + 1.0], [left + 1.0, top + 1.0]];
        four.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("there are four")
    }
}

#[cfg(all(test, feature = "app"))]
mod tests {
    use super::*;

    #[test]
    fn a_click_lands_on_the_hexagon_that_is_drawn_there() {
        // In cells from the middle of cell (0, 0), whose top is a point.
        let cell = |offset| Lattice::Hexagonal.cell(Lattice::Hexagonal.flat(offset).map(|at| at + 0.5));
        assert_eq!(
            [[0.0, -0.55], [0.4, -0.5], [-0.5, 0.87], [0.5, 0.87]].map(cell),
            [[0., 0.], [0., -1.], [0., 1.], [1., 1.]]
        );
    }
}
