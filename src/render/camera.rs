//! Which cells are in the picture.

use crate::model::geometry::{MAX_COORDINATE, Point, Rect};

/// A position and a magnification. Cell (x, y) covers the square from (x, y) to (x + 1, y + 1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The place in the middle of the picture.
    pub centre: [f64; 2],
    /// Pixels along the side of a cell.
    pub zoom: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: [0.0; 2], zoom: 8.0 }
    }
}

impl Camera {
    /// The least and the greatest zoom. At the least, the whole plane is 128 pixels.
    pub const ZOOMS: (f64, f64) = (1.0 / (1u64 << 56) as f64, 256.0);

    /// Shows all of `subject` in a picture of `pixels`. A small subject gets room round it, and whole pixels a cell.
    pub fn fitting(subject: Rect, [width, height]: [f64; 2]) -> Self {
        const ROOM: f64 = 12.0;
        let zoom = (width / (subject.width as f64 + ROOM)).min(height / (subject.height as f64 + ROOM));
        let exact = (width / subject.width as f64).min(height / subject.height as f64);
        let zoom = if zoom >= 2.0 {
            zoom.floor().min(32.0)
        } else if exact >= 1.0 {
            zoom.max(1.0)
        } else if exact >= 1.0 / 64.0 {
            exact
        } else {
            // So far out, the outermost cells are specks that would be lost on the edge.
            exact * 0.94
        };
        let centre = [subject.x as f64 + subject.width as f64 / 2.0, subject.y as f64 + subject.height as f64 / 2.0];
        Self { centre, zoom }.limited()
    }

    /// The same camera, within the range of zooms and of coordinates.
    pub(crate) fn limited(self) -> Self {
        // The centre may be measured from the far side of the plane.
        let reach = 2.0 * MAX_COORDINATE as f64;
        Self {
            centre: self.centre.map(|at| at.clamp(-reach, reach)),
            zoom: self.zoom.clamp(Self::ZOOMS.0, Self::ZOOMS.1),
        }
    }

    /// The place that is `offset` pixels from the middle of the picture.
    pub fn place(self, offset: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.centre[axis] + offset[axis] / self.zoom)
    }

    /// The cell that is `offset` pixels from the middle of the picture.
    pub fn cell(self, offset: [f64; 2]) -> Point {
        let [x, y] = self.place(offset);
        Point::new(x.floor() as i64, y.floor() as i64)
    }

    /// Looks at the place `offset` pixels from the middle of the picture.
    pub fn panned(self, offset: [f64; 2]) -> Self {
        Self { centre: self.place(offset), ..self }.limited()
    }

    /// Magnifies by `factor`, and keeps still the place that is `anchor` pixels from the middle.
    pub fn zoomed(self, factor: f64, anchor: [f64; 2]) -> Self {
        Self { centre: self.place(anchor), zoom: self.zoom * factor }.limited().panned(anchor.map(|pixels| -pixels))
    }
}
