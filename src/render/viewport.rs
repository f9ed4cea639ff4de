//! A camera that is exact anywhere on the plane.

use super::{Camera, View, lattice::Lattice, subject::Sight};
use crate::model::geometry::{MAX_COORDINATE, Point, Rect};

/// Origins are multiples of this. Within it, a double places a camera to a small part of a pixel at any zoom.
const ORIGIN_GRAIN: i128 = 1 << 32;

/// What a fit leaves on each side, as a share of the picture's shorter side.
const MARGIN: f64 = 0.03;
/// Far out, a fit has this many zooms to an octave. While the zoom stays the same, frames can be compared.
const FAR_ZOOMS: f64 = 32.0;

/// A camera whose centre is measured from a cell near it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Viewport {
    pub origin: Point,
    pub camera: Camera,
}

fn on_plane(at: i128) -> i64 {
    at.clamp((-MAX_COORDINATE).into(), MAX_COORDINATE.into()) as i64
}

/// The origin that is nearest to a row or a column.
fn origin_near(at: i64) -> i64 {
    ((i128::from(at) + ORIGIN_GRAIN / 2).div_euclid(ORIGIN_GRAIN) * ORIGIN_GRAIN) as i64
}

/// How far `to` is to the right of `from`, and below it.
fn distance(from: Point, to: Point) -> [f64; 2] {
    [(from.x, to.x), (from.y, to.y)].map(|(from, to)| (i128::from(to) - i128::from(from)) as f64)
}

impl Viewport {
    /// With the middle of `cell` in the middle.
    pub fn on(cell: Point, zoom: f64) -> Self {
        let origin = Point::new(origin_near(cell.x), origin_near(cell.y));
        Self { origin, camera: Camera { centre: distance(origin, cell).map(|at| at + 0.5), zoom } }
    }

    /// As [`Camera::fitting`], with a margin round it unless that would cost a view of one pixel a cell.
    pub fn fitting(subject: Rect, pixels: [f64; 2], lattice: Lattice) -> Self {
        let origin =
            Point::new(origin_near(subject.x + subject.width / 2), origin_near(subject.y + subject.height / 2));
        let (size, margin) =
            ([subject.width, subject.height].map(|side| side.max(1) as f64), pixels[0].min(pixels[1]) * MARGIN);
        let [full, roomy] = [0.0, margin].map(|margin| {
            Camera::fitting(
                subject.moved(-origin.x, -origin.y),
                lattice.room_for(size, pixels.map(|side| side - 2.0 * margin)),
            )
        });
        let zoom = match full.zoom {
            1.0.. => roomy.zoom.max(1.0),
            _ => ((roomy.zoom.log2() * FAR_ZOOMS).floor() / FAR_ZOOMS).exp2(),
        };
        Self { origin, camera: Camera { zoom, ..roomy }.limited() }
    }

    /// The same view, as a camera that is measured from `origin`.
    pub fn measured_from(self, origin: Point) -> Camera {
        let moved = distance(origin, self.origin);
        Camera { centre: [0, 1].map(|axis| self.camera.centre[axis] + moved[axis]), ..self.camera }
    }

    /// After a `change` to its camera, within the plane and the range of zooms.
    pub fn changed(self, change: impl FnOnce(Camera) -> Camera) -> Self {
        let changed = Self { camera: change(self.camera).limited(), ..self };
        let Self { origin, camera } = Self::on(changed.cell([0.0; 2]), changed.camera.zoom);
        let wanted = changed.measured_from(origin);
        let is_on_plane = |axis: usize| (wanted.centre[axis] - camera.centre[axis]).abs() <= 1.0;
        let centre = [0, 1].map(|axis| if is_on_plane(axis) { wanted } else { camera }.centre[axis]);
        Self { origin, camera: Camera { centre, ..camera } }
    }

    /// `view` through this camera.
    pub fn sight(self, view: View) -> Sight {
        Sight { view: View { camera: self.camera, ..view }, origin: self.origin, has_contrast: true }
    }

    /// The cell of the plane that is nearest to `offset` pixels from the middle of the picture.
    pub fn cell(self, offset: [f64; 2]) -> Point {
        self.cell_of(Lattice::Square, offset)
    }

    /// The same among cells of any shape. `offset` is in the flat picture.
    pub fn cell_of(self, lattice: Lattice, offset: [f64; 2]) -> Point {
        let [x, y] = lattice.cell(self.camera.place(offset)).map(|at| at as i128);
        Point::new(on_plane(x + i128::from(self.origin.x)), on_plane(y + i128::from(self.origin.y)))
    }

    /// The pixels from the middle of the picture to the top-left corner of `cell`.
    pub fn offset(self, cell: Point) -> [f64; 2] {
        let (place, Camera { centre, zoom }) = (distance(self.origin, cell), self.camera);
        [0, 1].map(|axis| (place[axis] - centre[axis]) * zoom)
    }
}

/// What the user has fixed about a view. The rest follows from the pattern.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Framing {
    pub zoom: Option<f64>,
    /// The pixels to a point of the screen that `zoom` is for, if that is not this screen.
    pub zoom_scale: Option<f64>,
    pub centre: Option<Point>,
    /// Whether even a soup is to be fitted.
    pub is_whole: bool,
}

impl Framing {
    /// Whether the view is free to follow the pattern as it grows.
    pub fn follows(self) -> bool {
        self.zoom.is_none() && self.centre.is_none()
    }

    pub fn viewport(self, subject: Option<Rect>, pixels: [f64; 2], lattice: Lattice) -> Viewport {
        let fitted = subject.map_or_else(Viewport::default, |subject| Viewport::fitting(subject, pixels, lattice));
        let zoom = self.zoom.unwrap_or(fitted.camera.zoom);
        self.centre
            .map_or(Viewport { camera: Camera { zoom, ..fitted.camera }, ..fitted }, |cell| Viewport::on(cell, zoom))
    }
}
