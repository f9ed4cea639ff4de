//! Cuts what enters and leaves a wide neighbourhood, from one row to the next, into the pieces that wide.wgsl reads.

use std::collections::BTreeMap;

use minijinja::{Value, context};

use super::layout::HALO;
use crate::model::rule::wide::{Span, Tiling, WideRule};

/// A texel has this many slots more than cells, and a piece one more.
const WIDEST: i64 = 2 * HALO + 1;
/// Each width costs several sums of whole numbers, so a rule that has more takes these.
const USUAL_WIDTHS: [i64; 3] = [16, 4, 1];
/// Up to this many pieces are written out in the kernel. More are read in a loop.
const MOST_WRITTEN: usize = 24;

/// Its offsets, its weight, and the bit of a cell's value that it counts.
pub(super) type Piece = [i32; 4];

pub(super) struct Pieces {
    /// For each count that a cell needs, which on triangles is two: its pieces by width.
    counts: Vec<BTreeMap<i64, Vec<Piece>>>,
    /// The bits of a count, and what is added to each so that none is negative.
    pub bits: u32,
    pub bias: i64,
    /// The count of empty space.
    pub empty: i64,
    pub value_bits: u32,
}

fn bits_for(most: i64) -> u32 {
    i64::BITS - most.leading_zeros()
}

/// Cuts each span into the widths that `width` picks for what is left of it.
fn cut(spans: &[(Span, u32)], width: impl Fn(i64) -> i64) -> BTreeMap<i64, Vec<Piece>> {
    let mut groups: BTreeMap<i64, Vec<Piece>> = BTreeMap::new();
    for &(Span { mut dx, dy, mut length, weight }, bit) in spans {
        while length > 0 {
            let taken = width(length);
            groups.entry(taken).or_default().push([dx as i32, dy as i32, weight as i32, bit as i32]);
            (dx, length) = (dx + taken, length - taken);
        }
    }
    groups
}

/// How to sum across `width` slots: each step joins two sums that there are already, of these widths.
fn steps(width: i64) -> Vec<Vec<i64>> {
    match width {
        1 => Vec::new(),
        _ if width % 2 == 0 => [steps(width / 2), vec![vec![width / 2; 2]]].concat(),
        _ => [steps(width - 1), vec![vec![width - 1, 1]]].concat(),
    }
}

impl Pieces {
    pub fn new(rule: &WideRule) -> Self {
        let (highest, dead) = (rule.values.iter().copied().max().unwrap_or(0), rule.values[0]);
        let (value_bits, [negative, positive]) = (bits_for(highest.into()).max(1), rule.weight_sums());
        let count = |down: i64| {
            let changes = rule.spans(|dx, dy| rule.weight(dx, down * dy) - rule.weight(dx, down * (dy + 1)));
            // The spread has the bits in which a value differs from a dead cell's.
            let of_bit = |bit: u32| {
                let worth: i64 = if dead >> bit & 1 == 1 { -1 << bit } else { 1 << bit };
                changes.iter().map(move |&span| (Span { weight: span.weight * worth, ..span }, bit))
            };
            let spans: Vec<(Span, u32)> = (0..value_bits).flat_map(of_bit).collect();
            let whole = cut(&spans, |length| length.min(WIDEST));
            match whole.len() <= USUAL_WIDTHS.len() {
                true => whole,
                false => cut(&spans, |length| USUAL_WIDTHS.into_iter().find(|&width| width <= length).unwrap_or(1)),
            }
        };
        let ways: &[i64] = if rule.tiling == Tiling::Triangles { &[1, -1] } else { &[1] };
        Self {
            counts: ways.iter().copied().map(count).collect(),
            bits: bits_for((positive - negative) * i64::from(highest)).max(1),
            bias: -negative * i64::from(highest),
            empty: (negative + positive) * i64::from(dead),
            value_bits,
        }
    }

    /// All of them, in the order that the kernel's loops number them.
    pub fn all(&self) -> Vec<Piece> {
        self.counts.iter().flat_map(BTreeMap::values).flatten().copied().collect()
    }

    pub fn count(&self) -> usize {
        self.counts.iter().flat_map(BTreeMap::values).map(Vec::len).sum()
    }

    /// `GROUPS`, for wide.wgsl.
    pub fn groups(&self) -> Vec<Value> {
        let (is_written, mut end) = (self.count() <= MOST_WRITTEN, 0);
        let describe = |groups: &BTreeMap<i64, Vec<Piece>>| {
            let mut correction = 0;
            let describe = |(&width, pieces): (&i64, &Vec<Piece>)| {
                let is_weighted = pieces.iter().any(|piece| piece[2].abs() != 1);
                if !is_weighted {
                    correction -= width * pieces.iter().filter(|piece| piece[2] < 0).count() as i64;
                }
                let bits = |slots: i64| if is_weighted { self.bits } else { bits_for(slots * pieces.len() as i64) };
                let written = pieces.iter().filter(|_| is_written).map(|piece| piece.to_vec());
                let start = end;
                end += if is_written { 0 } else { pieces.len() };
                let (bits, written): (Vec<u32>, Vec<Vec<i32>>) = ((1..=width).map(bits).collect(), written.collect());
                context! { width, is_weighted, bits, written, start, end, steps => steps(width) }
            };
            let groups: Vec<Value> = groups.iter().map(describe).collect();
            context! { groups, correction }
        };
        self.counts.iter().map(describe).collect()
    }
}
