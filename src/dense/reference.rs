//! The reference engine: a byte a cell and a table look-up. It shares no stepping logic with the GPU.

use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;

use super::{Blend, BoardSpec, DenseEngine, EngineError, Spacing, wide};
use crate::model::{
    census::{Census, Fingerprint},
    geometry::{MAX_SIDE, Point, Rect},
    grid::Grid,
    progress::{Cancelled, Progress},
    rule::{Family, Rule, Table, bit, marks, wide::WideRule},
};

/// The most cells that the reference takes on: 8 GiB for its two copies.
pub(crate) const MAX_CELLS: u64 = 1 << 32;

/// The next state of a cell that decays unless it is born or survives.
pub(super) fn decayed(states: u16, state: u8, alive_next: bool) -> u8 {
    match state {
        0 => u8::from(alive_next),
        1 if alive_next => 1,
        _ => ((u16::from(state) + 1) % states) as u8,
    }
}

/// The next state of the middle one of `nine` cells. `table` is the rule's for this generation.
pub(crate) fn next_state(rule: &Rule, table: &Table, nine: [u8; 9]) -> u8 {
    let those = |is_alive: fn(u8) -> bool| nine.iter().fold(0, |bits, &state| bits << 1 | usize::from(is_alive(state)));
    match rule.family() {
        Family::Plain => decayed(rule.states(), nine[4], table.get(those(|state| state == 1))),
        Family::Marked(_) => {
            let neighbours = (0..9).filter(|&place| rule.neighbours() & bit(place) != 0);
            let seen = neighbours.fold(0, |seen, place| seen | 1 << nine[place]);
            marks::next_state(nine[4], table.get(those(|state| state % 2 == 1)), seen)
        }
        Family::File(file) => file.diagram.next_state(nine),
        Family::Wide(_) => unreachable!("nine cells do not decide it"),
    }
}

pub(crate) struct Reference {
    /// Under a plain rule, the next state for each state and neighbourhood, from even and from odd generations.
    transitions: [Vec<[u8; 512]>; 2],
    spec: BoardSpec,
    /// The frame with a border one cell wide, row by row.
    cells: Vec<u8>,
    next: Vec<u8>,
    censuses: Vec<Fingerprint>,
}

fn allocate(frame: Rect) -> Result<Vec<u8>, EngineError> {
    if frame.area() > MAX_CELLS || frame.width.max(frame.height) > MAX_SIDE {
        let cause = format!("the CPU engine holds {MAX_CELLS} cells, and {MAX_SIDE} along a side");
        return Err(EngineError::TooLarge { size: frame.size(), cause });
    }
    Ok(vec![0; frame.grown(1).area() as usize])
}

fn index(frame: Rect, at: Point) -> usize {
    ((at.y - frame.y + 1) * (frame.width + 2) + at.x - frame.x + 1) as usize
}

impl Reference {
    pub fn new(spec @ BoardSpec { rule, frame, .. }: BoardSpec) -> Result<Self, EngineError> {
        let transitions = [rule.table(0), rule.table(1)].map(|table| {
            let row = |state: u16| std::array::from_fn(|cells| decayed(rule.states(), state as u8, table.get(cells)));
            (0..rule.states()).map(row).collect()
        });
        let (cells, next) = (allocate(frame)?, allocate(frame)?);
        Ok(Self { transitions, spec, cells, next, censuses: Vec::new() })
    }

    /// Each cell that is not dead, with its state.
    fn occupied(&self) -> impl Iterator<Item = (Point, u8)> {
        let frame = self.spec.frame;
        (frame.y..frame.bottom()).flat_map(move |y| {
            let row = &self.cells[index(frame, Point::new(frame.x, y))..][..frame.width as usize];
            (frame.x..).zip(row).filter(|(_, state)| **state != 0).map(move |(x, &state)| (Point::new(x, y), state))
        })
    }

    fn step_wide(&mut self, rule: &WideRule, generation: u64, progress: &Progress) -> Result<(), Cancelled> {
        let BoardSpec { frame, universe, .. } = self.spec;
        let state_at = |at: Point| {
            universe.resolve(at).filter(|&at| frame.contains(at)).map_or(0, |at| self.cells[index(frame, at)])
        };
        for (y, row) in (frame.y..).zip(wide::next_rows((rule, universe, generation), frame, state_at, progress)?) {
            self.cells[index(frame, Point::new(frame.x, y))..][..row.len()].copy_from_slice(&row);
        }
        Ok(())
    }

    /// Copies into the border the cells that the universe joins there.
    fn fill_border(&mut self) {
        let (frame, border) = (self.spec.frame, self.spec.frame.grown(1));
        let rows = [border.y, frame.bottom()].map(|y| Rect { y, height: 1, ..border });
        let columns = [border.x, frame.right()].map(|x| Rect { x, width: 1, ..frame });
        for at in rows.into_iter().chain(columns).flat_map(Rect::points) {
            let source = self.spec.universe.resolve(at).filter(|&source| frame.contains(source));
            self.cells[index(frame, at)] = source.map_or(0, |source| self.cells[index(frame, source)]);
        }
    }
}

impl DenseEngine for Reference {
    const SPACING: Spacing = Spacing { margin: 32, grain: 1 };

    fn stride(&self) -> u64 {
        1
    }

    fn spec(&self) -> BoardSpec {
        self.spec
    }

    async fn reshape(&mut self, spec: BoardSpec) -> Result<(), EngineError> {
        let mut moved = Self::new(spec)?;
        let kept = self.occupied().filter(|&(at, _)| spec.frame.contains(at));
        kept.for_each(|(at, state)| moved.cells[index(spec.frame, at)] = state);
        *self = Self { censuses: std::mem::take(&mut self.censuses), ..moved };
        Ok(())
    }

    async fn write(&mut self, grid: &Grid, blend: Blend) -> Result<(), EngineError> {
        for at in grid.rect().points().filter(|&at| blend == Blend::Replace || grid.get(at) != 0) {
            self.cells[index(self.spec.frame, at)] = if blend == Blend::Erase { 0 } else { grid.get(at) };
        }
        Ok(())
    }

    async fn read(&mut self, rect: Rect) -> Result<Grid, EngineError> {
        let mut grid = Grid::new(rect, self.spec.rule.planes());
        rect.points().for_each(|at| grid.add(at, self.cells[index(self.spec.frame, at)]));
        Ok(grid)
    }

    async fn patches(&mut self) -> Result<Vec<Rect>, EngineError> {
        Ok(self.occupied().map(|(at, _)| Rect::cell(at)).reduce(Rect::union).into_iter().collect())
    }

    async fn step(&mut self, generation: u64, _limit: u64, progress: &Progress) -> Result<u64, EngineError> {
        if let Some(rule) = self.spec.rule.wide() {
            return Ok(self.step_wide(rule, generation, progress).is_ok().into());
        }
        self.fill_border();
        let (cells, transitions) = (&self.cells, &self.transitions[(generation % 2) as usize]);
        let (stride, rule) = (self.spec.frame.width as usize + 2, &self.spec.rule);
        let table = rule.table(generation);
        let rows = self.next[stride..].par_chunks_mut(stride).take(self.spec.frame.height as usize);
        let outcome = rows.enumerate().with_min_len(1 + 50_000 / stride).try_for_each(|(y, next)| {
            let [above, here, below] = [0, 1, 2].map(|dy| &cells[(y + dy) * stride..][..stride]);
            if rule.family() != Family::Plain {
                for (x, next) in next[1..stride - 1].iter_mut().enumerate() {
                    *next = next_state(
                        rule,
                        &table,
                        std::array::from_fn(|place| [above, here, below][place / 3][x + place % 3]),
                    );
                }
                return progress.check();
            }
            let column = |x: usize| {
                usize::from(above[x] == 1) << 6 | usize::from(here[x] == 1) << 3 | usize::from(below[x] == 1)
            };
            // Each octal digit is a row. The window slides right by dropping its left column.
            let mut neighbourhood = column(0) << 1 | column(1);
            for x in 1..stride - 1 {
                neighbourhood = (neighbourhood & 0o333) << 1 | column(x + 1);
                next[x] = transitions[usize::from(here[x])][neighbourhood];
            }
            progress.check()
        });
        if outcome.is_ok() {
            std::mem::swap(&mut self.cells, &mut self.next);
        }
        Ok(outcome.is_ok().into())
    }

    async fn start_census(&mut self) -> Result<(), EngineError> {
        let (mut census, mut hasher) = (Census::default(), DefaultHasher::new());
        for (at, state) in self.occupied() {
            census.population += 1;
            census.bounds = Some(census.bounds.map_or(Rect::cell(at), |bounds| bounds.union(Rect::cell(at))));
            (at, state).hash(&mut hasher);
        }
        self.censuses.push(Fingerprint { census, hash: hasher.finish() });
        Ok(())
    }

    async fn censuses(&mut self) -> Result<&mut Vec<Fingerprint>, EngineError> {
        Ok(&mut self.censuses)
    }
}
