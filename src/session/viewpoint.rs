//! The window's camera, which glides to where it is sent and can follow a pattern as it grows or travels.

use crate::{
    model::geometry::{Point, Rect},
    render::{Camera, Framing, Viewport, lattice::Lattice},
};

/// The time in which a glide covers about two thirds of what is left.
const GLIDE_SECONDS: f64 = 0.06;
/// The share of the view that a pattern fills after auto-fit has followed it.
const FOLLOW_FILL: f64 = 0.7;
/// The most that the view lags behind a spaceship, as a share of its shorter side.
const MOST_LAG: f64 = 0.1;
/// Points a cell: for watching a soup, and for drawing.
const SOUP_ZOOM: f64 = 3.0;
const DRAWING_ZOOM: f64 = 12.0;

/// How to look at a new board.
#[derive(Clone, Copy)]
pub(super) enum Opening {
    /// The first.
    Framed(Framing),
    Next,
}

/// What auto-fit has seen of the pattern.
#[derive(Clone, Copy)]
struct Track {
    /// Its bounds when it last changed in size, and now.
    home: Rect,
    last: Rect,
    is_travelling: bool,
    /// How far it has lately moved from one count to the next.
    stride: i64,
    /// The counts in a row at which a seam has had it in two.
    divided: i64,
}

impl Track {
    fn new(bounds: Rect) -> Self {
        Self { home: bounds, last: bounds, is_travelling: false, stride: 0, divided: 0 }
    }

    /// Tells whether it is a ship that is crossing a seam of the `board`, so that its bounds say nothing.
    fn note(&mut self, bounds: Rect, board: Option<Rect>) -> bool {
        /// Past what an oscillator's edges do together.
        const LEAST_TRAVEL: i64 = 3;
        let travel = |from: Rect| {
            let both = |near: i64, far: i64| near.min(far).max(-near.max(far));
            both(bounds.x - from.x, bounds.right() - from.right())
                .max(both(bounds.y - from.y, bounds.bottom() - from.bottom()))
        };
        let is_like = |side: i64, before: i64| (side - before).abs() <= 6 + before / 4;
        let Rect { width, height, .. } = board.unwrap_or(Rect::PLANE);
        let is_divided = self.is_travelling && (bounds.width >= width - 4 || bounds.height >= height - 4);
        self.divided = if is_divided { self.divided + i64::from(bounds != self.last) } else { 0 };
        if is_divided && self.divided < 8 * (self.home.width + self.home.height) {
            self.last = bounds;
            return true;
        }
        if bounds != self.last {
            // A leap over half of the board is a step across a seam.
            let stride =
                Some(travel(self.last)).filter(|&stride| stride < width.min(height) / 2).unwrap_or(self.stride);
            (self.stride, self.last) = (stride.max(self.stride - self.stride / 8 - 1).max(0), bounds);
        }
        if is_like(bounds.width, self.home.width) && is_like(bounds.height, self.home.height) {
            self.is_travelling |= travel(self.home) >= LEAST_TRAVEL;
        } else {
            (self.home, self.is_travelling) = (bounds, false);
        }
        false
    }
}

pub(crate) struct Viewpoint {
    pub viewport: Viewport,
    goal: Viewport,
    /// The size of the part of the window that shows the board.
    pub pixels: [f64; 2],
    pub pixels_per_point: f64,
    pub lattice: Lattice,
    pub auto_fit: bool,
    track: Option<Track>,
    /// Whether the goal is on a spaceship.
    is_chasing: bool,
    /// The cells of the last board, if that was a soup.
    soup: Option<Rect>,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            viewport: Viewport::default(),
            goal: Viewport::default(),
            pixels: [1280.0, 720.0],
            pixels_per_point: 1.0,
            lattice: Lattice::Square,
            auto_fit: true,
            track: None,
            is_chasing: false,
            soup: None,
        }
    }
}

impl Viewpoint {
    /// Looks at a new board, whose cells are within `bounds`.
    pub(super) fn open(&mut self, opening: Opening, (bounds, board): (Option<Rect>, Option<Rect>), is_soup: bool) {
        let scale = self.pixels_per_point;
        let last_soup = std::mem::replace(&mut self.soup, bounds.filter(|_| is_soup));
        self.track = None;
        let framing = match (opening, bounds) {
            (Opening::Framed(framing), _) => {
                let factor = framing.zoom_scale.map_or(1.0, |original| scale / original);
                Framing {
                    zoom: framing.zoom.map(|zoom| (zoom * factor).clamp(Camera::ZOOMS.0, Camera::ZOOMS.1)),
                    ..framing
                }
            }
            // One soup after another is looked at in the same way.
            (Opening::Next, _)
                if last_soup
                    .zip(self.soup)
                    .is_some_and(|(last, new)| last.grown(16).encloses(new) && new.grown(16).encloses(last)) =>
            {
                return;
            }
            (Opening::Next, Some(_)) => Framing::default(),
            (Opening::Next, None) => {
                let (zoom, middle) = ((DRAWING_ZOOM * scale).round(), self.viewport.cell([0.0; 2]));
                if self.zoom() < zoom / 2.0 || board.is_some_and(|board| !board.contains(middle)) {
                    self.goal = Viewport::on(Point::default(), zoom);
                }
                return;
            }
        };
        let framed = |framing: Framing| framing.viewport(bounds.or(board), self.pixels, self.lattice);
        let close = (SOUP_ZOOM * scale).round();
        let is_too_far =
            self.soup.is_some() && framing.zoom.is_none() && !framing.is_whole && framed(framing).camera.zoom < close;
        let framing = if is_too_far { Framing { zoom: Some(close), ..framing } } else { framing };
        self.auto_fit = framing.follows();
        self.jump(framed(framing));
    }

    pub fn zoom(&self) -> f64 {
        self.viewport.camera.zoom
    }

    fn jump(&mut self, viewport: Viewport) {
        (self.viewport, self.goal) = (viewport, viewport);
    }

    /// Moves at once, under the user's hand.
    pub fn drag(&mut self, change: impl FnOnce(Camera) -> Camera) {
        self.auto_fit = false;
        self.jump(self.viewport.changed(change));
    }

    fn glide(&mut self, change: impl FnOnce(Camera) -> Camera) {
        (self.goal, self.auto_fit) = (self.goal.changed(change), false);
    }

    /// To a power of two.
    pub fn zoom_by(&mut self, factor: f64) {
        self.glide(|camera| Camera { zoom: (camera.zoom * factor).log2().round().exp2(), ..camera });
    }

    /// By a share of the view.
    pub fn pan_by(&mut self, share: [f64; 2]) {
        let offset = self.lattice.flat([0, 1].map(|axis| share[axis] * self.pixels[axis]));
        self.glide(|camera| camera.panned(offset));
    }

    pub fn look_at(&mut self, cell: Point) {
        self.jump(Viewport::on(cell, self.zoom()));
        self.auto_fit = false;
    }

    /// Glides to an object, close enough to see its cells and what is round it.
    pub fn visit(&mut self, object: Rect) {
        let roomy = Viewport::fitting(object.grown(24), self.pixels, self.lattice);
        let zoom = if self.goal.camera.zoom >= 3.0 {
            self.goal.camera.zoom.min(2.0 * roomy.camera.zoom)
        } else {
            roomy.camera.zoom
        };
        (self.goal, self.auto_fit) = (Viewport { camera: Camera { zoom, ..roomy.camera }, ..roomy }, false);
    }

    pub fn fit_and_stay(&mut self, subject: Rect) {
        self.fit(subject);
        self.auto_fit = false;
    }

    pub fn fit(&mut self, subject: Rect) {
        self.goal = Viewport::fitting(subject, self.pixels, self.lattice);
    }

    /// The cells that are at least partly in view.
    pub fn visible(&self) -> Rect {
        let [first, last] =
            [-0.5, 0.5].map(|side| self.viewport.cell(self.lattice.flat(self.pixels.map(|pixels| pixels * side))));
        Rect::cell(first).union(Rect::cell(last))
    }

    /// Whether the view that it is on its way to has all of `bounds`.
    fn will_show(&self, bounds: Rect) -> bool {
        // As hexagons, these two are the corners that reach farthest.
        [Point::new(bounds.right(), bounds.y), Point::new(bounds.x, bounds.bottom())].into_iter().all(|corner| {
            let offset = self.lattice.sheared(self.goal.offset(corner));
            (0..2).all(|axis| offset[axis].abs() <= self.pixels[axis] / 2.0 + self.goal.camera.zoom.max(1.0))
        })
    }

    /// With auto-fit, goes along with `bounds` if they travel, and fits them again if they have left the view or are lost
    /// in it. `board` is the most that is worth showing. A picture that `is_ahead` may be of a later generation.
    pub fn follow(&mut self, bounds: Rect, board: Option<Rect>, is_ahead: bool) {
        self.is_chasing = false;
        if !self.auto_fit {
            self.track = None;
            return;
        }
        let track = self.track.get_or_insert(Track::new(bounds));
        if track.note(bounds, board) {
            return;
        }
        let (is_travelling, room) =
            (track.is_travelling, if is_ahead && track.stride > 2 { 3 * track.stride.min(1 << 40) } else { 0 });
        let bounds = bounds.grown(room).intersection(board.unwrap_or(Rect::PLANE)).unwrap_or(bounds);
        let roomy = Viewport::fitting(bounds, self.pixels.map(|pixels| pixels * FOLLOW_FILL), self.lattice);
        let is_lost = roomy.camera.zoom > 4.0 * self.goal.camera.zoom;
        let whole = board.map(|board| Viewport::fitting(board, self.pixels, self.lattice));
        let needs_whole = whole.filter(|whole| whole.camera.zoom >= roomy.camera.zoom);
        let shows_whole = whole.is_some_and(|whole| whole.camera.zoom >= self.goal.camera.zoom) && !is_lost;
        if is_travelling && needs_whole.is_none() && !shows_whole {
            // The ship's phases differ by a cell or so, which must not shake the view.
            let (goal, play) =
                (self.goal.measured_from(roomy.origin), 1.0 + bounds.width.min(bounds.height) as f64 / 32.0);
            let centre = [0, 1].map(|axis| {
                goal.centre[axis].clamp(roomy.camera.centre[axis] - play, roomy.camera.centre[axis] + play)
            });
            let zoom = if is_lost { roomy.camera.zoom } else { goal.zoom.min(roomy.camera.zoom) };
            (self.goal, self.is_chasing) = (Viewport { camera: Camera { centre, zoom }, ..roomy }, true);
        } else if is_lost || !self.will_show(bounds) {
            self.goal = needs_whole.unwrap_or(roomy);
            // A glide would not catch up.
            if self.visible().intersection(bounds).is_none() {
                self.viewport = self.goal;
            }
        }
    }

    /// Lets `seconds` pass. Tells whether the camera is still on its way.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let (Camera { centre, zoom }, goal) = (self.viewport.measured_from(self.goal.origin), self.goal.camera);
        let left = (-seconds / GLIDE_SECONDS).exp();
        // However fast a spaceship is, it then stands still a little ahead of the middle.
        let is_chasing = self.is_chasing && self.auto_fit;
        let lag = if is_chasing { MOST_LAG * self.pixels[0].min(self.pixels[1]) / zoom } else { f64::INFINITY };
        let centre =
            [0, 1].map(|axis| goal.centre[axis] + ((centre[axis] - goal.centre[axis]) * left).clamp(-lag, lag));
        // Cells a pixel change evenly, so that whatever is in view at both ends stays in view between them.
        let zoom = 1.0 / (1.0 / goal.zoom + (1.0 / zoom - 1.0 / goal.zoom) * left);
        let is_far = (zoom / goal.zoom).ln().abs() > 0.002
            || (0..2).any(|axis| (centre[axis] - goal.centre[axis]).abs() * goal.zoom > 0.5);
        self.viewport = Viewport { camera: if is_far { Camera { centre, zoom } } else { goal }, ..self.goal };
        is_far
    }
}
