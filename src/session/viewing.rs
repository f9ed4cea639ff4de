//! What the controller does for each frame: it moves the camera, says how to draw, and hears how that went.

use super::{action::Switch, controller::Controller};
use crate::{
    dense::EngineError,
    engine::Picture,
    render::{View, lattice::Lattice, subject::Sight},
};

impl Controller {
    /// Lets the camera move for `seconds`, in a canvas of `pixels` that has so many to a point. Tells whether it is
    /// still moving.
    pub fn move_camera(&mut self, (pixels, scale): ([f64; 2], f64), seconds: f64) -> bool {
        let is_resized = std::mem::replace(&mut self.viewpoint.pixels, pixels) != pixels;
        (self.viewpoint.lattice, self.viewpoint.pixels_per_point) = (Lattice::of(&self.status.rule), scale);
        let (bounds, board) = (self.status.census.bounds, self.status.universe.board());
        if let Some(opening) = self.opening.take() {
            self.viewpoint.open(opening, (bounds, board), self.status.seed.is_some());
        }
        // The view holds still under a paste.
        if let Some(bounds) = bounds.filter(|_| self.paste.is_none()) {
            if is_resized && self.viewpoint.auto_fit {
                self.viewpoint.fit(bounds);
            }
            let is_ahead = matches!(self.status.picture, Picture::Board(_)) && self.running;
            self.viewpoint.follow(bounds, board, is_ahead);
        }
        self.viewpoint.advance(seconds)
    }

    /// Lets a board that goes frame by frame go on.
    pub fn note_frame(&self, line_pixels: f32) {
        if self.tempo.step.is_some() || self.status.recorded.is_some() {
            self.worker.note_frame(self.status.version, self.sight(line_pixels));
        }
    }

    /// Takes in whether the board could be drawn, and says so once if it could not. Tells whether it has just said so.
    pub fn note_drawing(&mut self, outcome: Result<(), EngineError>) -> bool {
        let is_news = !std::mem::replace(&mut self.is_undrawn, outcome.is_err()) && self.is_undrawn;
        if let Some(error) = outcome.err().filter(|_| is_news) {
            self.complain(format!("the board cannot be drawn from this far out, so zoom in: {error}"));
        }
        is_news
    }

    pub fn sight(&self, line_pixels: f32) -> Sight {
        let line_pixels = if self.lines { line_pixels } else { 0.0 };
        self.viewpoint.viewport.sight(View {
            theme: self.theme,
            line_pixels,
            trails: self.is_on(Switch::Trails),
            ..View::default()
        })
    }
}
