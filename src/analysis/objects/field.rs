//! Runs cells on the host for a short while, and keeps their envelope: every cell that has been alive meanwhile.
//!
//! A tile is stepped only while it or its border differs from two generations before, so ash costs next to nothing.

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;

use crate::{
    circuit::{Circuit, Compiled, Direct, Input, Logic, Wide},
    engine::Error,
    model::{
        cells::{Cells, TILE},
        geometry::{Point, Rect},
        grid::low_bits,
        rule::Rule,
        topology::Universe,
    },
};

const SIDE: usize = TILE as usize;
/// Cells that are no farther apart than this share a neighbour.
pub(super) const REACH: i64 = 2;

type Rows = [u64; SIDE];
/// A tile with a cell more on each side.
type Bordered = [u128; SIDE + 2];

/// A rule of two states, compiled.
pub(super) struct Law {
    pub rule: Rule,
    circuits: Vec<Circuit>,
    instructions: Level,
}

impl Law {
    pub fn new(rule: Rule) -> Result<Self, Error> {
        let cause = || format!("{rule} is not a rule of two states on the 3x3 neighbourhood");
        let rule = rule.as_plain().ok_or_else(|| Error::Uncountable(cause()))?;
        let Compiled::Plain(circuits) = Compiled::new(rule, true) else { unreachable!("the rule is plain") };
        Ok(Self { rule, circuits, instructions: Level::new() })
    }

    #[inline(always)]
    fn next(&self, generation: u64, rows: &Bordered, gates: &mut Vec<Wide>) -> Rows {
        // For even rows and for odd ones.
        let mut inputs = [[[0; SIDE / 2 + 1]; 2]; Input::COUNT];
        for (y, &row) in rows.iter().enumerate() {
            for (input, shift) in inputs.iter_mut().zip(0..3) {
                input[y % 2][y / 2] = (row >> shift) as u64;
            }
        }
        let [west, centre, east, ones, twos] = inputs.each_mut().map(|input| input.as_flattened_mut());
        for y in 0..SIDE + 2 {
            [ones[y], twos[y]] = Direct::default().sum(west[y], east[y], centre[y]);
        }
        let [upper, lower] = self.circuits[generation as usize % self.circuits.len()].evaluate(
            gates,
            #[inline(always)]
            |row, input| {
                Wide(*inputs[input as usize][row % 2][row / 2..].first_chunk().expect("it has a row to spare"))
            },
        );
        std::array::from_fn(|y| if y % 2 == 0 { upper.0[y / 2] } else { lower.0[y / 2] })
    }
}

struct Tile {
    corner: Point,
    /// After an even number of steps, and after an odd one.
    layers: [Rows; 2],
    start: Rows,
    envelope: Rows,
    /// One more than the last step that it was listed for.
    woken: u64,
    /// Whether it has shown a period of over 2.
    is_lively: bool,
}

/// A part of the envelope that is out of [`REACH`] of all the rest. Across a seam, it goes on past the board's edge.
#[derive(Default)]
pub(super) struct Piece {
    /// Those that were alive at the start.
    pub cells: Vec<Point>,
    pub envelope: Vec<Point>,
}

pub(super) struct Field<'a> {
    law: &'a Law,
    universe: Universe,
    extent: Rect,
    /// Tiles have their corners at multiples of their side from here.
    origin: Point,
    numbers: HashMap<Point, usize>,
    tiles: Vec<Tile>,
    awake: Vec<usize>,
    first_generation: u64,
    pub steps: u64,
    /// The tiles that have been stepped.
    pub work: u64,
    gates: Vec<Wide>,
}

/// The places of a word's set bits.
fn bits(word: u64) -> impl Iterator<Item = i64> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros().into())
}

pub(super) fn points(corner: Point, rows: &Rows) -> impl Iterator<Item = Point> {
    (corner.y..).zip(rows).flat_map(move |(y, &row)| bits(row).map(move |x| Point::new(corner.x + x, y)))
}

impl<'a> Field<'a> {
    fn empty(law: &'a Law, (universe, generation): (Universe, u64), origin: Point) -> Self {
        Self {
            law,
            universe,
            extent: universe.extent(),
            origin,
            numbers: HashMap::default(),
            tiles: Vec::new(),
            awake: Vec::new(),
            first_generation: generation,
            steps: 0,
            work: 0,
            gates: Vec::new(),
        }
    }

    /// `place` is the universe and the generation.
    pub fn new(law: &'a Law, place: (Universe, u64), cells: &Cells) -> Self {
        let mut field = Self::empty(law, place, Point::default());
        field.tiles.reserve(cells.tile_count() as usize * 9 / 8 + 8);
        cells.for_each_tile(|corner, rows| {
            field.origin = corner;
            let number = field.tile(corner);
            field.tiles[number].start = rows;
        });
        field.begin()
    }

    /// The same from cells that may be past a joined edge.
    pub fn of_points(law: &'a Law, place: (Universe, u64), cells: &[Point]) -> Self {
        // Most small objects then lie within one tile.
        let first = cells.first().copied().unwrap_or_default();
        let mut field = Self::empty(law, place, Point::new(first.x - TILE / 2, first.y - TILE / 3));
        for cell in cells.iter().filter_map(|&cell| place.0.resolve(cell)) {
            let (corner, x, y) = field.locate(cell);
            let number = field.tile(corner);
            field.tiles[number].start[y] |= 1 << x;
        }
        field.begin()
    }

    fn begin(mut self) -> Self {
        for number in 0..self.tiles.len() {
            let tile = &mut self.tiles[number];
            (tile.layers[0], tile.envelope) = (tile.start, tile.start);
            self.wake_near(number, &self.tiles[number].start.clone(), 0);
        }
        self
    }

    /// The corner of a cell's tile, and its place there.
    #[inline(always)]
    fn locate(&self, cell: Point) -> (Point, usize, usize) {
        let [x, y] = [cell.x.wrapping_sub(self.origin.x), cell.y.wrapping_sub(self.origin.y)].map(|at| at & (TILE - 1));
        (Point::new(cell.x - x, cell.y - y), x as usize, y as usize)
    }

    fn tile(&mut self, corner: Point) -> usize {
        *self.numbers.entry(corner).or_insert_with(|| {
            let none = [0; SIDE];
            self.tiles.push(Tile {
                corner,
                layers: [none; 2],
                start: none,
                envelope: none,
                woken: 0,
                is_lively: false,
            });
            self.tiles.len() - 1
        })
    }

    fn wake(&mut self, number: usize, step: u64) {
        if std::mem::replace(&mut self.tiles[number].woken, step + 1) != step + 1 {
            self.awake.push(number);
        }
    }

    /// The cells of a tile that are in the universe, unless it is clear of every edge.
    fn part_on_rim(&self, corner: Point) -> Option<Rect> {
        let whole = Rect::new(corner.x, corner.y, TILE, TILE);
        (!self.extent.encloses(whole.grown(1))).then(|| whole.intersection(self.extent).unwrap_or_default())
    }

    /// The cells round `part` that are past an edge, each with the cell that stands there.
    fn halo(&self, part: Rect) -> Vec<(Point, Point)> {
        let ring = part.grown(1);
        let rows = [ring.y, ring.bottom() - 1].map(|y| Rect { y, height: 1, ..ring });
        let columns = [ring.x, ring.right() - 1].map(|x| Rect { x, width: 1, ..part });
        let outside = rows.into_iter().chain(columns).flat_map(Rect::points).filter(|&at| !self.extent.contains(at));
        outside.filter_map(|at| Some((at, self.universe.resolve(at)?))).collect()
    }

    /// Lists for `step` the tiles that are next to these `changes` of one.
    fn wake_near(&mut self, number: usize, changes: &Rows, step: u64) {
        let (corner, columns) = (self.tiles[number].corner, changes.iter().fold(0, |any, row| any | row));
        if columns == 0 {
            return;
        }
        self.wake(number, step);
        for (dy, row) in [(-1, changes[0]), (0, columns), (1, changes[SIDE - 1])] {
            for (dx, cells) in [(-1, row & 1), (0, row * u64::from(dy != 0)), (1, row >> (SIDE - 1))] {
                let other = Rect::new(corner.x + dx * TILE, corner.y + dy * TILE, TILE, TILE);
                if cells != 0 && other.intersection(self.extent).is_some() {
                    let other = self.tile(other.corner());
                    self.wake(other, step);
                }
            }
        }
        if self.part_on_rim(corner).is_some() {
            let (extent, inner) = (self.extent, self.extent.grown(-1));
            let beside = points(corner, changes)
                .filter(|&cell| !inner.contains(cell))
                .flat_map(|cell| Rect::cell(cell).grown(1).points());
            for at in beside.filter(|&at| !extent.contains(at)) {
                if let Some(cell) = self.universe.resolve(at) {
                    let other = self.tile(self.locate(cell).0);
                    self.wake(other, step);
                }
            }
        }
    }

    fn is_alive(&self, cell: Point) -> bool {
        let (corner, x, y) = self.locate(cell);
        self.numbers
            .get(&corner)
            .is_some_and(|&number| self.tiles[number].layers[self.steps as usize % 2][y] >> x & 1 == 1)
    }

    #[inline(always)]
    fn next_rows(&mut self, corner: Point) -> Rows {
        let (layer, mut rows): (usize, Bordered) = (self.steps as usize % 2, [0; SIDE + 2]);
        for (dy, from, to) in [(-1, SIDE - 1..SIDE, 0), (0, 0..SIDE, 1), (1, 0..1, SIDE + 1)] {
            let [west, own, east] = [-1, 0, 1].map(|dx| {
                let number = self.numbers.get(&Point::new(corner.x + dx * TILE, corner.y + dy * TILE));
                number.map_or(&[0; SIDE], |&number| &self.tiles[number].layers[layer])
            });
            for (row, y) in rows[to..].iter_mut().zip(from) {
                *row = u128::from(west[y] >> (SIDE - 1)) | (u128::from(own[y]) | u128::from(east[y] & 1) << SIDE) << 1;
            }
        }
        let part = self.part_on_rim(corner);
        for (at, cell) in part.map(|part| self.halo(part)).unwrap_or_default() {
            rows[(at.y - corner.y + 1) as usize] |= u128::from(self.is_alive(cell)) << (at.x - corner.x + 1);
        }
        let mut next = self.law.next(self.first_generation.wrapping_add(self.steps), &rows, &mut self.gates);
        if let Some(part) = part {
            let columns = low_bits(part.right() - corner.x) & !low_bits(part.x - corner.x);
            (corner.y..)
                .zip(&mut next)
                .for_each(|(y, row)| *row &= columns * u64::from((part.y..part.bottom()).contains(&y)));
        }
        next
    }

    pub fn step(&mut self) {
        dispatch!(self.law.instructions, _simd => self.step_awake());
        self.steps += 1;
    }

    #[inline(always)]
    fn step_awake(&mut self) {
        let (awake, steps) = (std::mem::take(&mut self.awake), self.steps);
        self.work += awake.len() as u64;
        for number in awake {
            let next = self.next_rows(self.tiles[number].corner);
            let tile = &mut self.tiles[number];
            let mut changes = std::mem::replace(&mut tile.layers[(steps as usize + 1) % 2], next);
            for y in 0..SIDE {
                // The start is no result of an earlier step, so all of it is stepped once more.
                changes[y] = changes[y] ^ next[y] | if steps == 0 { tile.start[y] } else { 0 };
                tile.envelope[y] |= next[y];
            }
            tile.is_lively |= steps > 0 && changes != [0; SIDE];
            self.wake_near(number, &changes, steps + 1);
        }
    }

    /// Whether all of it has a period of at most 2 from here on.
    pub fn is_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    pub fn live_points(&self) -> impl Iterator<Item = Point> {
        self.tiles.iter().flat_map(|tile| points(tile.corner, &tile.layers[self.steps as usize % 2]))
    }

    pub fn cells(&self) -> Cells {
        let mut cells = Cells::default();
        for Tile { corner, layers, .. } in &self.tiles {
            (corner.y..)
                .zip(layers[self.steps as usize % 2])
                .for_each(|(y, row)| cells.or_word(Point { y, ..*corner }, 0, row));
        }
        cells
    }

    /// The numbers of the tiles that are lively, or of the others.
    pub fn tiles(&self, are_lively: bool) -> Vec<usize> {
        (0..self.tiles.len()).filter(|&number| self.tiles[number].is_lively == are_lively).collect()
    }

    /// Each tile that has some of the envelope left, with those cells.
    pub fn envelopes(&self) -> impl Iterator<Item = (Rect, impl Iterator<Item = Point>)> {
        let left = self.tiles.iter().filter(|tile| tile.envelope != [0; SIDE]);
        left.map(|Tile { corner, envelope, .. }| (Rect::new(corner.x, corner.y, TILE, TILE), points(*corner, envelope)))
    }

    /// A cell of the envelope that is left in a tile.
    pub fn seed_in(&self, number: usize) -> Option<Point> {
        points(self.tiles[number].corner, &self.tiles[number].envelope).next()
    }

    /// Takes out of the envelope the piece that is within reach of `seed`. Tells whether it has at most `most` cells; if
    /// not, it is left half taken.
    pub fn take_piece(&mut self, seed: Point, most: usize, piece: &mut Piece) -> bool {
        piece.cells.clear();
        piece.envelope.clear();
        let (mut at, mut done, mut last) = (seed, 0, (Point::new(i64::MIN, 0), None));
        loop {
            let near = Rect::cell(at).grown(REACH);
            let (_, x, y) = self.locate(near.corner());
            if x.max(y) + near.width as usize <= SIDE && self.extent.encloses(near) {
                self.take(near, near.corner(), &mut last, piece);
            } else {
                for at in near.points() {
                    let cell = if self.extent.contains(at) { Some(at) } else { self.universe.resolve(at) };
                    cell.into_iter().for_each(|cell| self.take(Rect::cell(cell), at, &mut last, piece));
                }
            }
            match piece.envelope.get(done) {
                Some(&next) if done < most => (at, done) = (next, done + 1),
                next => return next.is_none(),
            }
        }
    }

    /// Takes a `part` of one tile, and lays it with its corner `at`. `last` is the tile that was last looked up.
    #[inline(always)]
    fn take(&mut self, part: Rect, at: Point, last: &mut (Point, Option<usize>), piece: &mut Piece) {
        let (corner, x, y) = self.locate(part.corner());
        if last.0 != corner {
            *last = (corner, self.numbers.get(&corner).copied());
        }
        let Some(tile) = last.1.map(|number| &mut self.tiles[number]) else { return };
        for dy in 0..part.height as usize {
            let found = tile.envelope[y + dy] >> x & low_bits(part.width);
            tile.envelope[y + dy] ^= found << x;
            for dx in bits(found) {
                let cell = Point::new(at.x + dx, at.y + dy as i64);
                piece.envelope.push(cell);
                piece.cells.extend((tile.start[y + dy] >> x >> dx & 1 == 1).then_some(cell));
            }
        }
    }
}
