//! Builds a quadtree from long runs of cells, in time that depends on their number and not on their lengths.

use super::{
    builder::Builder,
    nodes::{Build, EMPTY, Id, LEAF_LEVEL, MAX_LEVEL, Planes, Root, Square, slot, sure},
    tree::Quadtree,
};
use crate::model::{geometry::Rect, grid::low_bits, tiles::Run};

/// The left and right columns and the row of the part of `run` that is in `square`, relative to its corner.
fn clip_run(run: &Run, square: Square) -> Option<[i64; 3]> {
    // `part_in` treats a square with the empty id as having no part.
    let part = Square { id: !EMPTY, ..square }.part_in(Rect::new(run.at.x, run.at.y, run.length, 1));
    part.map(|[left, row, right, _]| [left, right, row])
}

fn build_leaf(builder: &mut Builder, square: Square, runs: &[Run]) -> Id {
    let mut planes = Planes::default();
    for (run, [left, right, row]) in runs.iter().filter_map(|run| Some((run, clip_run(run, square)?))) {
        for (index, plane) in planes.iter_mut().enumerate() {
            plane[slot(row as usize)] |=
                (low_bits(right + 1 - left) << left) as u32 * u32::from(run.state >> index & 1);
        }
    }
    sure(builder.add_leaf(&planes))
}

fn build_node(builder: &mut Builder, square: Square, runs: &[Run]) -> Id {
    let runs: Vec<Run> = runs.iter().copied().filter(|run| clip_run(run, square).is_some()).collect();
    if runs.is_empty() {
        return EMPTY;
    }
    if square.level == LEAF_LEVEL {
        return build_leaf(builder, square, &runs);
    }
    let spans_square = |run: &Run| clip_run(run, square).is_some_and(|[left, right, _]| right - left == square.last());
    let (has_equal_halves, mut ids) = (runs.iter().all(spans_square), [EMPTY; 4]);
    for (index, quarter) in square.quarters(builder).into_iter().enumerate() {
        ids[index] =
            if has_equal_halves && index % 2 == 1 { ids[index - 1] } else { build_node(builder, quarter, &runs) };
    }
    sure(builder.join(ids))
}

impl Quadtree {
    /// `runs` are within the plane and do not overlap.
    pub fn from_runs(runs: &[Run]) -> Self {
        let plane_count = runs.iter().map(|run| run.state.bit_width()).max().unwrap_or(1);
        let mut builder = Builder::new(plane_count as usize);
        let id = build_node(&mut builder, Root { id: EMPTY, level: MAX_LEVEL }.square(), runs);
        builder.finish(Root { id, level: MAX_LEVEL })
    }
}
