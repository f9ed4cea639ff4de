//! Converts between points in the window and cells.

use egui::{Pos2, Ui};

use crate::{
    model::geometry::{Point, Rect},
    render::{Viewport, lattice::Lattice},
    session::controller::Controller,
};

#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub viewport: Viewport,
    pub lattice: Lattice,
    pub middle: Pos2,
    pub pixels_per_point: f32,
}

impl Projection {
    /// In pixels from the middle.
    pub const PAST_ANY_WINDOW: f64 = 30_000.0;

    pub fn new(ui: &Ui, area: egui::Rect, controller: &Controller) -> Self {
        Self {
            viewport: controller.viewpoint.viewport,
            lattice: controller.viewpoint.lattice,
            middle: area.center(),
            pixels_per_point: ui.pixels_per_point(),
        }
    }

    /// Pixels from the middle of the flat picture.
    pub fn offset(self, position: Pos2) -> [f64; 2] {
        let offset = (position - self.middle) * self.pixels_per_point;
        self.lattice.flat([offset.x.into(), offset.y.into()])
    }

    pub fn cell(self, position: Pos2) -> Point {
        self.viewport.cell_of(self.lattice, self.offset(position))
    }

    fn position(self, offset: [f64; 2]) -> Pos2 {
        let [x, y] = self.lattice.sheared(offset);
        self.middle + egui::vec2(x as f32, y as f32) / self.pixels_per_point
    }

    /// The corners of `cells`, clockwise from the top left, brought within `reach` pixels of the middle.
    pub fn corners(self, cells: Rect, reach: f64) -> [Pos2; 4] {
        let (left, top, right, bottom) = (cells.x, cells.y, cells.right(), cells.bottom());
        [(left, top), (right, top), (right, bottom), (left, bottom)]
            .map(|(x, y)| self.position(self.viewport.offset(Point::new(x, y)).map(|at| at.clamp(-reach, reach))))
    }

    /// What covers `cells`: a rectangle, a hexagon, or a parallelogram of hexagons.
    pub fn outline(self, cells: Rect) -> Vec<Pos2> {
        if self.lattice == Lattice::Square || cells.area() > 1 {
            return self.corners(cells, Self::PAST_ANY_WINDOW).into();
        }
        let ([x, y], zoom) = (self.viewport.offset(cells.corner()), self.viewport.camera.zoom);
        let thirds = [[-1., -2.], [1., -1.], [2., 1.], [1., 2.], [-1., 1.], [-2., -1.]];
        thirds
            .map(|[dx, dy]: [f64; 2]| self.position([x + (0.5 + dx / 3.0) * zoom, y + (0.5 + dy / 3.0) * zoom]))
            .into()
    }
}
