//! Runs the CPU's rule on just the cells that can reach a region, for boards too large to run whole.

use std::collections::HashMap;

use crate::{
    dense::reference::next_state,
    model::{
        cells::Cells,
        geometry::{Point, Rect},
        rule::Rule,
        topology::Universe,
    },
};

/// The cells within some number of steps of a region, following the universe's joins.
pub(super) struct LightCone {
    /// Nearest first, so the region's own come first.
    cells: Vec<Point>,
    /// How many of them lie within each distance.
    within: Vec<usize>,
    /// The nine cells round each, in reading order. One past the last cell stands for a dead edge.
    neighbourhoods: Vec<[usize; 9]>,
}

impl LightCone {
    pub fn new(universe: Universe, region: Rect, generations: u64) -> Self {
        let mut cells: Vec<Point> = region.points().collect();
        let mut indices: HashMap<Point, usize> = cells.iter().copied().zip(0..).collect();
        let (mut within, mut neighbourhoods) = (vec![cells.len()], Vec::<[Option<usize>; 9]>::new());
        for _ in 0..generations {
            for index in neighbourhoods.len()..cells.len() {
                let centre = cells[index];
                neighbourhoods.push(std::array::from_fn(|place| {
                    let at = universe
                        .resolve(Point::new(centre.x + place as i64 % 3 - 1, centre.y + place as i64 / 3 - 1))?;
                    Some(*indices.entry(at).or_insert_with(|| {
                        cells.push(at);
                        cells.len() - 1
                    }))
                }));
            }
            within.push(cells.len());
        }
        let neighbourhoods = neighbourhoods.iter().map(|nine| nine.map(|index| index.unwrap_or(cells.len()))).collect();
        Self { cells, within, neighbourhoods }
    }

    /// Rectangles that cover the cone.
    pub fn patches(&self) -> Vec<Rect> {
        self.cells.iter().copied().collect::<Cells>().patches()
    }

    /// Each cell of the region with its state once the cone has run out, given the cone's cells at `generation`.
    pub fn run(&self, rule: &Rule, generation: u64, start: &Cells) -> Vec<(Point, u8)> {
        let mut states: Vec<u8> = self.cells.iter().map(|&at| start.get(at)).chain([0]).collect();
        for (generation, &known) in (generation..).zip(self.within.iter().rev().skip(1)) {
            let table = rule.table(generation);
            let next = |nine: &[usize; 9]| next_state(rule, &table, nine.map(|index| states[index]));
            let next: Vec<u8> = self.neighbourhoods[..known].iter().map(next).collect();
            states[..known].copy_from_slice(&next);
        }
        self.cells.iter().copied().zip(states).take(self.within[0]).collect()
    }
}
