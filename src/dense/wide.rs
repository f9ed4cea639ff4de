//! The reference for Larger than Life: each cell adds up the spans of its neighbourhood.

use rayon::prelude::*;

use super::reference::decayed;
use crate::model::{
    geometry::{Point, Rect},
    progress::{Cancelled, Progress},
    rule::wide::{Span, Tiling, WideRule, holds},
    topology::Universe,
};

/// The states of the cells of `rect` after `generation`, a row at a time. `state_at` gives any cell's state before.
pub(crate) fn next_rows(
    (rule, universe, generation): (&WideRule, Universe, u64),
    rect: Rect,
    state_at: impl Fn(Point) -> u8 + Sync,
    progress: &Progress,
) -> Result<Vec<Vec<u8>>, Cancelled> {
    let (seen, spans) = (rect.grown(rule.range), rule.spans(|dx, dy| rule.weight(dx, dy)));
    let [birth, survival] = &rule.phases[(generation % rule.phases.len() as u64) as usize];
    // For each row: what the cells before each column come to.
    let running_sums = |y: i64| -> Result<Vec<u32>, Cancelled> {
        let values = (seen.x..=seen.right())
            .map(|x| u32::from(rule.values[usize::from(state_at(Point::new(x.min(seen.right() - 1), y)))]));
        progress.check().map(|()| values.scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value))).collect())
    };
    let sums: Vec<Vec<u32>> = (seen.y..seen.bottom()).into_par_iter().map(running_sums).collect::<Result<_, _>>()?;
    let first = universe.first_triangle();
    let next = |at: Point| {
        let down = if rule.tiling == Tiling::Triangles && (at.x ^ at.y ^ first.x ^ first.y) & 1 == 1 { -1 } else { 1 };
        let of_span = |&Span { dx, dy, length, weight }: &Span| {
            let (row, first) = (&sums[(at.y + down * dy - seen.y) as usize], at.x + dx - seen.x);
            weight * i64::from(row[(first + length) as usize] - row[first as usize])
        };
        let (count, state) = (spans.iter().map(of_span).sum(), state_at(at));
        decayed(rule.states, state, holds(if state == 0 { birth } else { survival }, count))
    };
    let row = |y: i64| progress.check().map(|()| (rect.x..rect.right()).map(|x| next(Point::new(x, y))).collect());
    (rect.y..rect.bottom()).into_par_iter().map(row).collect()
}
