//! The base case for a rule that is looked up cell by cell. That is slow, so its trees go on below the leaves, down to
//! blocks of a few cells, and those are remembered too.

use crate::{
    circuit::Lookup,
    model::{
        grid::{gather_bits, spread_bits},
        quadtree::{Plane, slot},
    },
};

pub(super) const BLOCK_LEVEL: u32 = 2;
const SIDE: usize = 1 << BLOCK_LEVEL;
pub(super) const BLOCK_WORDS: usize = SIDE * SIDE / 4;

/// A byte a cell, in reading order.
pub(super) type Block = [u32; BLOCK_WORDS];

fn rows(block: &Block) -> &[[u8; SIDE]; SIDE] {
    bytemuck::cast_ref(block)
}

/// The block of a `leaf` whose top-left cell is at `x` and `y`.
pub(super) fn cut(leaf: &[Plane], [x, y]: [usize; 2]) -> Block {
    let row = |y: usize| {
        let states = leaf.iter().rev().fold(0, |states, plane| states << 1 | spread_bits((plane[slot(y)] >> x) as u8));
        *states.to_le_bytes().first_chunk().expect("a row has at most eight cells")
    };
    bytemuck::cast::<[[u8; SIDE]; SIDE], _>(std::array::from_fn(|line| row(y + line)))
}

/// The opposite, where the `leaf` is still empty.
pub(super) fn paste(block: &Block, [x, top]: [usize; 2], leaf: &mut [Plane]) {
    for (y, row) in (top..).zip(rows(block)) {
        let states = row.iter().rev().fold(0, |states, &state| states << 8 | u64::from(state));
        for (bit, plane) in leaf.iter_mut().enumerate() {
            plane[slot(y)] |= (gather_bits(states >> bit) as u32) << x;
        }
    }
}

/// The block in the middle of `four`, after `generations` that are at most half its side.
#[inline(always)]
pub(super) fn run(lookup: &Lookup, four: [&Block; 4], generations: usize) -> Block {
    let mut cells = [[0; 2 * SIDE]; 2 * SIDE];
    for (place, block) in four.into_iter().enumerate() {
        for (row, part) in cells[place / 2 * SIDE..].iter_mut().zip(rows(block)) {
            row[place % 2 * SIDE..][..SIDE].copy_from_slice(part);
        }
    }
    let cells = step_cells(lookup, cells, generations);
    let middle = |y: usize| *cells[y + SIDE / 2][SIDE / 2..].first_chunk().expect("a row is twice as long");
    bytemuck::cast::<[[u8; SIDE]; SIDE], _>(std::array::from_fn(middle))
}

/// Only the middle half of what it gives is right. The rows are looked up as one, so each row's ends meet the next's.
#[inline(always)]
fn step_cells(
    Lookup { reads, entries }: &Lookup,
    mut cells: [[u8; 2 * SIDE]; 2 * SIDE],
    generations: usize,
) -> [[u8; 2 * SIDE]; 2 * SIDE] {
    const WIDTH: usize = 2 * SIDE;
    let (flat, last) = (cells.as_flattened_mut(), entries.len() - 1);
    let entries = &entries[..=last];
    for left in (0..generations).rev() {
        let margin = SIDE / 2 - left;
        let (needed, mut at) = (margin * (WIDTH + 1)..WIDTH * WIDTH - margin * (WIDTH + 1), [0u32; WIDTH * WIDTH]);
        let at = &mut at[needed.clone()];
        for read in reads {
            for &(place, weight) in read {
                let first = needed.start + place / 3 * WIDTH + place % 3 - WIDTH - 1;
                for (at, &state) in at.iter_mut().zip(&flat[first..]) {
                    *at += u32::from(state) * weight;
                }
            }
            for at in at.iter_mut() {
                *at = entries[*at as usize & last];
            }
        }
        for (cell, &state) in flat[needed].iter_mut().zip(&*at) {
            *cell = state as u8;
        }
    }
    cells
}
