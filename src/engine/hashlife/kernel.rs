//! The base case: runs four leaves, a square of 64x64 cells, and gives the leaf in their middle.
//!
//! A row is a 64-bit word, and vector j holds rows j, j + 8, j + 16 and so on. So the rows above and below a vector
//! are the vectors before and after it, and only the first and the last have to shift their lanes. What comes in at
//! the edges is wrong, but takes more than 16 generations to reach the middle.

use fearless_simd::{Level, dispatch, prelude::*, u32x4, u32x16, u64x8};

use super::blocks::{self, Block};
use crate::{
    circuit::{Circuit, Compiled, Direct, Input, Logic, Lookup, StateCircuit, Wide},
    engine::interface::Populations,
    model::{
        quadtree::{LEAF_SIDE, Plane, Planes},
        rule::{Family, Rule, marks::Marks},
    },
};

const VECTORS: usize = 8;
/// One bit plane of the square.
type Rows<S> = [u64x8<S>; VECTORS];

/// Room for one thread to work in.
#[derive(Default)]
pub(super) struct Scratch {
    gates: Vec<Wide>,
    /// Those of a formula, for each half of the square.
    inputs: [[Wide; 9]; 2],
    outputs: [[Wide; 8]; 2],
}

/// Sees the square after each generation.
trait Watcher {
    #[inline(always)]
    fn see<S: Simd>(&mut self, _earlier_generations: u64, _planes: &[Rows<S>]) {}
}

impl Watcher for () {}

impl Watcher for Populations {
    #[inline(always)]
    fn see<S: Simd>(&mut self, earlier_generations: u64, planes: &[Rows<S>]) {
        let (mut occupied, mut middle) = (planes[0], Plane::default());
        for plane in &planes[1..] {
            for vector in 0..VECTORS {
                occupied[vector] |= plane[vector];
            }
        }
        cut_middle(&occupied, &mut middle);
        self[earlier_generations as usize] = middle.iter().map(|row| row.count_ones()).sum::<u32>().into();
    }
}

pub(super) struct Kernel {
    instructions: Level,
    states: u16,
    compiled: Compiled,
}

impl Kernel {
    pub fn new(rule: Rule, instructions: Level) -> Self {
        let lookup = Self::needs_blocks(rule).then(|| rule.with_diagram(Lookup::new)).flatten();
        let compiled = lookup.map_or_else(|| Compiled::new(rule, true), |lookup| Compiled::Lookup(lookup.into()));
        Self { instructions, states: rule.states(), compiled }
    }

    /// Whether a rule is looked up, and so runs on blocks and not on leaves. That goes even for a rule file that has a
    /// small circuit: what is built in one is mostly made of a few small parts, which are quicker to remember than to run.
    pub fn needs_blocks(rule: Rule) -> bool {
        matches!(rule.family(), Family::File(_) | Family::Marked(Marks::Super))
    }

    #[inline(always)]
    pub fn has_blocks(&self) -> bool {
        self.compiled.lookup().is_some()
    }

    #[inline(always)]
    pub fn run_blocks(&self, four: [&Block; 4], generations: u64) -> Block {
        let lookup = self.compiled.lookup().expect("it has blocks");
        dispatch!(self.instructions, _simd => blocks::run(lookup, four, generations as usize))
    }

    /// Fills `middle` with what is there after `generations` from `generation`. There are at most 16.
    #[inline(always)]
    pub fn run(&self, leaves: [&[Plane]; 4], span: (u64, u64), middle: &mut [Plane], scratch: &mut Scratch) {
        self.run_watched(leaves, span, middle, scratch, &mut ());
    }

    /// The cells in the middle that are not dead, at each generation after `generation`.
    pub fn populations(&self, leaves: [&[Plane]; 4], generation: u64, scratch: &mut Scratch) -> Populations {
        let (mut populations, middle) = (Populations::default(), &mut Planes::default()[..leaves[0].len()]);
        let span = (generation, populations.len() as u64);
        self.run_watched(leaves, span, middle, scratch, &mut populations);
        populations
    }

    #[inline(always)]
    fn run_watched(
        &self,
        leaves: [&[Plane]; 4],
        span: (u64, u64),
        middle: &mut [Plane],
        scratch: &mut Scratch,
        watcher: &mut impl Watcher,
    ) {
        match &self.compiled {
            compiled if compiled.is_life() && self.states == 2 => {
                dispatch!(self.instructions, simd => life(simd, leaves, span.1, &mut middle[0], watcher))
            }
            _ => dispatch!(self.instructions, simd => self.any_rule(simd, leaves, span, middle, scratch, watcher)),
        }
    }

    #[inline(always)]
    fn any_rule<S: Simd>(
        &self,
        simd: S,
        leaves: [&[Plane]; 4],
        (first, generations): (u64, u64),
        middle: &mut [Plane],
        scratch: &mut Scratch,
        watcher: &mut impl Watcher,
    ) {
        let mut planes = [[u64x8::splat(simd, 0); VECTORS]; u8::BITS as usize];
        let planes = &mut planes[..middle.len()];
        for (index, plane) in planes.iter_mut().enumerate() {
            *plane = gather(simd, leaves, index);
        }
        for done in 0..generations {
            match &self.compiled {
                Compiled::Plain(circuits) => {
                    decay(simd, &circuits[(first + done) as usize % circuits.len()], self.states, planes, scratch)
                }
                Compiled::Gates(circuit) => follow_tests(simd, circuit, planes, scratch),
                Compiled::Lookup(_) => unreachable!("it runs on blocks"),
            }
            watcher.see(done, planes);
        }
        for (plane, middle) in planes.iter().zip(middle) {
            cut_middle(plane, middle);
        }
    }
}

/// One generation of a plain rule.
#[inline(always)]
fn decay<S: Simd>(simd: S, circuit: &Circuit, states: u16, planes: &mut [Rows<S>], scratch: &mut Scratch) {
    let mut dying = [u64x8::splat(simd, 0); VECTORS];
    let mut alive = planes[0];
    for plane in &planes[1..] {
        for vector in 0..VECTORS {
            dying[vector] |= plane[vector];
            alive[vector] &= !plane[vector];
        }
    }
    let next = interpret(simd, circuit, &alive, &mut scratch.gates);
    if states == 2 {
        planes[0] = next;
        return;
    }
    for vector in 0..VECTORS {
        // A cell goes on to its next state unless it is dead and stays so, or alive and stays so.
        let mut carry = dying[vector] | (next[vector] ^ alive[vector]);
        let mut is_over = carry;
        for (bit, plane) in planes.iter_mut().enumerate() {
            is_over &= if (states - 1) >> bit & 1 == 1 { plane[vector] } else { !plane[vector] };
            (plane[vector], carry) = (plane[vector] ^ carry, plane[vector] & carry);
        }
        for plane in planes.iter_mut() {
            plane[vector] &= !is_over;
        }
    }
}

/// One generation of a rule whose states follow from tests. Formulas take a half of the square at a time.
#[inline(always)]
fn follow_tests<S: Simd>(simd: S, circuit: &StateCircuit, planes: &mut [Rows<S>], scratch: &mut Scratch) {
    let Scratch { gates, inputs, outputs } = scratch;
    let mut count = 0;
    for plane in planes.iter() {
        split(plane, inputs, count);
        count += 1;
    }
    for (kind, tests) in &circuit.kinds {
        for half in 0..2 {
            kind.evaluate(gates, &inputs[half], &mut outputs[half]);
        }
        let counted = join(simd, [&outputs[0][0], &outputs[1][0]]);
        for test in tests {
            split(&interpret(simd, test, &counted, gates), inputs, count);
            count += 1;
        }
    }
    for half in 0..2 {
        circuit.next.evaluate(gates, &inputs[half], &mut outputs[half]);
    }
    for (index, plane) in planes.iter_mut().enumerate() {
        *plane = join(simd, [&outputs[0][index], &outputs[1][index]]);
    }
}

/// Stores the even and the odd vectors of a plane as signal number `index` of each half.
#[inline(always)]
fn split<S: Simd>(rows: &Rows<S>, halves: &mut [[Wide; 9]; 2], index: usize) {
    for (vector, row) in rows.iter().enumerate() {
        row.store_slice(&mut halves[vector % 2][index].0[vector / 2 * 8..][..8]);
    }
}

#[inline(always)]
fn join<S: Simd>(simd: S, halves: [&Wide; 2]) -> Rows<S> {
    let mut rows = [u64x8::splat(simd, 0); VECTORS];
    for (vector, row) in rows.iter_mut().enumerate() {
        *row = u64x8::from_slice(simd, &halves[vector % 2].0[vector / 2 * 8..][..8]);
    }
    rows
}

#[inline(always)]
fn gather<S: Simd>(simd: S, [nw, ne, sw, se]: [&[Plane]; 4], plane: usize) -> Rows<S> {
    let mut rows = [u64x8::splat(simd, 0); VECTORS];
    for (vector, row) in rows.iter_mut().enumerate() {
        let slots = 4 * vector..4 * vector + 4;
        let west = u32x4::from_slice(simd, &nw[plane][slots.clone()])
            .combine(u32x4::from_slice(simd, &sw[plane][slots.clone()]));
        let east =
            u32x4::from_slice(simd, &ne[plane][slots.clone()]).combine(u32x4::from_slice(simd, &se[plane][slots]));
        let (upper, lower) = west.interleave(east);
        *row = upper.combine(lower).bitcast();
    }
    rows
}

#[inline(always)]
fn cut_middle<S: Simd>(rows: &Rows<S>, middle: &mut Plane) {
    for (vector, &row) in rows.iter().enumerate() {
        let halves: u32x16<S> = (row.rotate_elements_left::<2>() >> (LEAF_SIDE as u32 / 2)).bitcast();
        let (upper, _) = halves.split().0.split();
        let (_, lower) = halves.split().0.split();
        upper.unzip_low(lower).store_slice(&mut middle[4 * vector..4 * vector + 4]);
    }
}

/// What a circuit is offered about each cell, for the vector before the first, each vector, and that after the last.
#[inline(always)]
fn inputs<S: Simd>(rows: &Rows<S>) -> [[u64x8<S>; Input::COUNT]; VECTORS + 2] {
    let mut inputs = [[rows[0]; Input::COUNT]; VECTORS + 2];
    for (offered, &cells) in inputs[1..].iter_mut().zip(rows) {
        let (west, east) = (cells << 1, cells >> 1);
        let [ones, twos] = Direct::default().sum(west, east, cells);
        *offered = [west, cells, east, ones, twos];
    }
    let [before, first, .., last, after] = &mut inputs;
    for input in 0..Input::COUNT {
        (before[input], after[input]) =
            (last[input].rotate_elements_right::<1>(), first[input].rotate_elements_left::<1>());
    }
    inputs
}

/// B3/S23, whose gates are compiled in.
#[inline(always)]
fn life<S: Simd>(simd: S, leaves: [&[Plane]; 4], generations: u64, middle: &mut Plane, watcher: &mut impl Watcher) {
    let mut rows = gather(simd, leaves, 0);
    for done in 0..generations {
        let inputs = inputs(&rows);
        for pair in 0..VECTORS / 2 {
            let four = &inputs[2 * pair..];
            for (outer, own) in [(0, 1), (3, 2)] {
                let (ones, twos) = (Input::Ones as usize, Input::Twos as usize);
                rows[2 * pair + own - 1] = Direct::default().fused_life(
                    [four[1][ones], four[2][ones], four[outer][ones]],
                    [four[1][twos], four[2][twos], four[outer][twos]],
                    four[own][Input::Centre as usize],
                );
            }
        }
        watcher.see(done, std::slice::from_ref(&rows));
    }
    cut_middle(&rows, middle);
}

/// One generation of any circuit, gate by gate.
#[inline(always)]
fn interpret<S: Simd>(simd: S, circuit: &Circuit, rows: &Rows<S>, gates: &mut Vec<Wide>) -> Rows<S> {
    let inputs = inputs(rows);
    let outputs = circuit.evaluate(
        gates,
        #[inline(always)]
        |row, input| {
            let mut signal = Wide::default();
            for pair in 0..VECTORS / 2 {
                inputs[2 * pair + row][input as usize].store_slice(&mut signal.0[8 * pair..8 * pair + 8]);
            }
            signal
        },
    );
    join(simd, outputs)
}
