//! Larger than Life: a cell counts the live cells within a range, perhaps with weights.

mod parse;
mod shape;

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Mutex,
};

use super::RuleError;
use crate::host::lock;

/// The counts at which something holds. It starts at the first of these, stops at the next, and so on.
pub(crate) type Thresholds = Vec<i64>;

/// Whether what `thresholds` are for holds at `count`.
pub(crate) fn holds(thresholds: &[i64], count: i64) -> bool {
    thresholds.partition_point(|&threshold| threshold <= count) % 2 == 1
}

/// Cells in a row of the neighbourhood that have one weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub dx: i64,
    pub dy: i64,
    pub length: i64,
    pub weight: i64,
}

/// How its cells lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tiling {
    Squares,
    Hexagons,
    /// For every other cell, as on a checkerboard, the neighbourhood is upside down.
    Triangles,
}

/// There is one for each different rule, for as long as the program runs. So a rule can be `Copy`.
pub(crate) struct WideRule {
    /// In canonical form.
    pub text: String,
    pub states: u16,
    pub tiling: Tiling,
    /// No cell that counts is farther away along a row or a column.
    pub range: i64,
    /// In reading order, and with the cell's own.
    weights: Vec<i16>,
    /// What a cell in each state counts for.
    pub values: Vec<u8>,
    /// Birth and survival, from even generations and, if the rule strobes, from odd ones. They leave empty space empty.
    pub phases: Vec<[Thresholds; 2]>,
}

impl PartialEq for WideRule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for WideRule {}

impl Hash for WideRule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self, hasher);
    }
}

impl fmt::Debug for WideRule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl WideRule {
    pub(super) fn read(text: &str) -> Result<&'static Self, RuleError> {
        static KNOWN: Mutex<Vec<&WideRule>> = Mutex::new(Vec::new());
        let (rule, mut known) = (parse::parse(text)?, lock(&KNOWN));
        Ok(known.iter().copied().find(|known| known.text == rule.text).unwrap_or_else(|| {
            known.push(Box::leak(Box::new(rule)));
            known[known.len() - 1]
        }))
    }

    /// It is 0 past the range.
    pub fn weight(&self, dx: i64, dy: i64) -> i64 {
        let (range, is_within) = (self.range, dx.abs().max(dy.abs()) <= self.range);
        if is_within { self.weights[((dy + range) * (2 * range + 1) + dx + range) as usize].into() } else { 0 }
    }

    /// The spans in which `weight` is not 0, within the range and one row more.
    pub fn spans(&self, weight: impl Fn(i64, i64) -> i64) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for dy in -self.range - 1..=self.range + 1 {
            for (dx, weight) in
                (-self.range..=self.range).map(|dx| (dx, weight(dx, dy))).filter(|&(_, weight)| weight != 0)
            {
                match spans.last_mut() {
                    Some(last) if (last.dx + last.length, last.dy, last.weight) == (dx, dy, weight) => last.length += 1,
                    _ => spans.push(Span { dx, dy, length: 1, weight }),
                }
            }
        }
        spans
    }

    /// The sum of its negative weights, and that of its positive ones.
    pub fn weight_sums(&self) -> [i64; 2] {
        [i64::min, i64::max].map(|part| self.weights.iter().map(|&weight| part(weight.into(), 0)).sum())
    }

    /// Whether it does the same when a step east and a step south go these ways instead.
    pub(super) fn is_unchanged_by(&self, [east, south]: [[i64; 2]; 2]) -> bool {
        let each = || -self.range..=self.range;
        let moved = |dx: i64, dy: i64| self.weight(dx * east[0] + dy * south[0], dx * east[1] + dy * south[1]);
        (self.tiling != Tiling::Triangles || [east, south] == [[1, 0], [0, 1]])
            && each().all(|dy| each().all(|dx| moved(dx, dy) == self.weight(dx, dy)))
    }
}
