//! A picture in a view, made ready to draw.

use std::sync::Arc;

use super::{
    View,
    lattice::Lattice,
    raster::{Content, Raster},
};
use crate::{
    dense::EngineError,
    engine::Picture,
    gpu::{Gpu, board::Board, density::FINEST_SQUARE},
    model::{
        geometry::{MAX_SIDE, Point, Rect},
        rule::Rule,
        topology::Universe,
    },
};

const FINEST_LEVEL: u32 = FINEST_SQUARE.ilog2();
/// The level of the density pyramid at which one square holds any board. Each above it would be the same.
const TOP_OF_PYRAMID: u32 = MAX_SIDE.ilog2() - FINEST_LEVEL;

/// A view whose camera is measured from `origin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sight {
    pub view: View,
    pub origin: Point,
    /// Whether from afar it shows what stands out and what changes, and not the plain density.
    pub has_contrast: bool,
}

impl From<&View> for Sight {
    fn from(view: &View) -> Self {
        Self { view: *view, origin: Point::default(), has_contrast: false }
    }
}

/// How a pixel finds what it covers. The values are those of `DISTANCE` in renderer.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Distance {
    Near,
    Middle,
    Far,
}

impl Distance {
    fn of(zoom: f64) -> Self {
        match zoom {
            zoom if zoom >= 3.0 || zoom.fract() == 0.0 => Self::Near,
            zoom if zoom * FINEST_SQUARE as f64 > 2.0 => Self::Middle,
            _ => Self::Far,
        }
    }
}

/// A place on the plane or off it: a whole number of cells, and a few more.
#[derive(Clone, Copy)]
pub(super) struct Place([i128; 2], [f64; 2]);

impl Place {
    pub fn of(cell: Point) -> Self {
        Self([cell.x.into(), cell.y.into()], [0.0; 2])
    }

    /// How far it is to the right of `other`, and below it.
    pub fn beyond(self, other: Self) -> [f64; 2] {
        [0, 1].map(|axis| (self.0[axis] - other.0[axis]) as f64 + (self.1[axis] - other.1[axis]))
    }

    /// The cell that it is in.
    pub fn cell(self) -> [i128; 2] {
        [0, 1].map(|axis| self.0[axis] + self.1[axis].floor() as i128)
    }
}

pub(super) enum Source {
    Board(Arc<Board>),
    Raster(Raster),
}

/// With all the memory that drawing it needs. Nothing can then fail, or has to wait.
pub(crate) struct Subject {
    pub(super) source: Source,
    pub(super) rule: Rule,
    pub(super) universe: Universe,
    pub(super) generation: u64,
    pub(super) view: View,
    pub(super) distance: Distance,
    /// The picture's top-left corner.
    pub(super) corner: Place,
    /// The source is read in units, which are squares of 2 to this many cells a side.
    pub(super) level: u32,
    /// It fades in as a pixel comes to cover several cells.
    pub(super) contrast: f32,
}

impl Subject {
    /// For a target of `size` pixels on `gpu`.
    pub async fn new(
        gpu: &Gpu,
        (picture, generation): (&Picture, u64),
        sight: Sight,
        size: [u32; 2],
    ) -> Result<Self, EngineError> {
        let view = View { camera: sight.view.camera.limited(), ..sight.view };
        let (centre, zoom) = (view.camera.centre, view.camera.zoom);
        let (board, rule) = match picture {
            Picture::Board(board) => {
                let board = board.get();
                (Some(board.clone()), board.own_rule)
            }
            Picture::Tree { rule, .. } => (None, *rule),
        };
        let size = Lattice::of(&rule).flat(size.map(f64::from));
        // Whole pixels, so that cells keep their edges and a soup its grain while the camera pans.
        let corner = [0, 1].map(|axis| (centre[axis] * zoom - size[axis] / 2.0).round() / zoom);
        let (corner, distance) = (Place(Place::of(sight.origin).0, corner), Distance::of(zoom));
        // Far out, a unit is about as large as a pixel.
        let mut level =
            if distance == Distance::Far { FINEST_LEVEL.max(zoom.recip().log2().round() as u32) } else { 0 };
        let (source, universe) = match picture {
            Picture::Board(_) => {
                let board = board.expect("it was taken above");
                if distance == Distance::Far {
                    board.make_density(pyramid_level(level)).await?;
                }
                let universe = if board.is_swapped { board.universe.transposed() } else { board.universe };
                (Source::Board(board), universe)
            }
            Picture::Tree { tree, universe, .. } => {
                let span = size.map(|pixels| pixels / zoom);
                let most = f64::from(gpu.device.limits().max_texture_dimension_2d - 8);
                // No unit is under half a pixel, and a texture holds them all.
                let least = (zoom.recip().log2() as u32).max((span[0].max(span[1]) / most).log2().ceil() as u32);
                let content;
                (content, level) = match distance {
                    Distance::Near => (Content::State, 0),
                    Distance::Middle => (Content::Counts, least),
                    Distance::Far => (Content::Total, (zoom.recip().log2().round() as u32).max(least)),
                };
                (Source::Raster(Raster::new(tree, visible(corner, span, level), level, content)), *universe)
            }
        };
        let contrast = if sight.has_contrast { zoom.recip().log2().clamp(0.0, 1.0) as f32 } else { 0.0 };
        Ok(Self { source, rule, universe, generation, view, distance, corner, level, contrast })
    }

    /// The top-left corner of the source's first unit.
    pub(super) fn source_corner(&self) -> Place {
        match &self.source {
            Source::Board(board) if board.is_swapped => Place::of(board.frame.transposed().corner()),
            Source::Board(board) => Place::of(board.frame.corner()),
            Source::Raster(Raster { squares, .. }) => {
                Place([squares.x, squares.y].map(|at| i128::from(at) << self.level), [0.0; 2])
            }
        }
    }
}

/// The cells of the plane that a picture reads, if it is `span` cells across and down.
fn visible(corner: Place, span: [f64; 2], level: u32) -> Option<Rect> {
    let margin: i128 = 1 << level;
    let on_plane = |at: i128| at.clamp(Rect::PLANE.x.into(), Rect::PLANE.right().into()) as i64;
    let [left, top] = corner.cell().map(|at| on_plane(at - margin));
    let [right, bottom] = [0, 1].map(|axis| on_plane(corner.cell()[axis] + span[axis] as i128 + 2 + margin));
    (left < right && top < bottom).then(|| Rect::between(left, top, right, bottom))
}

/// The level of the density pyramid whose squares are units of `level`.
pub(super) fn pyramid_level(level: u32) -> usize {
    level.saturating_sub(FINEST_LEVEL).min(TOP_OF_PYRAMID) as usize
}
