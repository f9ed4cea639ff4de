//! Copying, cutting, mixing and moving trees. Each visits a node once, however often the tree repeats it.

use foldhash::HashMap;

use super::nodes::{
    Build, EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Nodes, Planes, Root, Square, block, occupied, slot, state_at,
};
use crate::host::tasks::tick;
use crate::model::{
    geometry::{Point, Rect},
    grid::low_bits,
};

/// The node whose quarter in each place is what `quarter` gives.
fn joined<B: Build>(to: &mut B, mut quarter: impl FnMut(&mut B, usize) -> Result<Id, B::Full>) -> Result<Id, B::Full> {
    tick();
    let quarters = [quarter(to, 0)?, quarter(to, 1)?, quarter(to, 2)?, quarter(to, 3)?];
    to.join(quarters)
}

/// Copies nodes from one store to another.
pub(crate) struct Copier<'a, N> {
    from: &'a N,
    copies: HashMap<Id, Id>,
    parts: HashMap<(Id, [i64; 4]), Id>,
}

impl<'a, N: Nodes> Copier<'a, N> {
    pub fn new(from: &'a N) -> Self {
        Self { from, copies: HashMap::default(), parts: HashMap::default() }
    }

    pub fn root<B: Build>(&mut self, Root { id, level }: Root, to: &mut B) -> Result<Root, B::Full> {
        Ok(Root { id: self.whole(id, level, to)?, level })
    }

    fn whole<B: Build>(&mut self, id: Id, level: u32, to: &mut B) -> Result<Id, B::Full> {
        if id == EMPTY {
            return Ok(EMPTY);
        }
        if let Some(&copy) = self.copies.get(&id) {
            return Ok(copy);
        }
        let copy = if level == LEAF_LEVEL {
            to.add_leaf(&self.from.leaf(id))?
        } else {
            let quarters = self.from.quarters(id);
            joined(to, |to, place| self.whole(quarters[place], level - 1, to))?
        };
        self.copies.insert(id, copy);
        Ok(copy)
    }

    /// A copy that has only the cells in `rect`.
    pub fn part<B: Build>(&mut self, square: Square, rect: Rect, to: &mut B) -> Result<Id, B::Full> {
        let Some(part @ [left, top, right, bottom]) = square.part_in(rect) else { return Ok(EMPTY) };
        if part == [0, 0, square.last(), square.last()] {
            return self.whole(square.id, square.level, to);
        }
        if let Some(&copy) = self.parts.get(&(square.id, part)) {
            return Ok(copy);
        }
        let copy = if square.level == LEAF_LEVEL {
            let (mut kept, columns) = (Planes::default(), (low_bits(right + 1) & !low_bits(left)) as u32);
            for (kept, rows) in kept.iter_mut().zip(&*self.from.leaf(square.id)) {
                (top as usize..=bottom as usize).for_each(|row| kept[slot(row)] = rows[slot(row)] & columns);
            }
            to.add_leaf(&kept)?
        } else {
            let quarters = square.quarters(self.from);
            joined(to, |to, place| self.part(quarters[place], rect, to))?
        };
        self.parts.insert((square.id, part), copy);
        Ok(copy)
    }

    /// A copy with each square turned or flipped by `turn`, and each state changed by `change`.
    pub fn mapped<B: Build>(
        &mut self,
        (id, level): (Id, u32),
        maps @ (turn, change): (&dyn Fn(Point) -> Point, &dyn Fn(u8) -> u8),
        to: &mut B,
    ) -> Result<Id, B::Full> {
        if let Some(&copy) = self.copies.get(&id).or((id == EMPTY).then_some(&EMPTY)) {
            return Ok(copy);
        }
        // Doubled and centred, a place in a square of `side` turns about the middle of that square.
        let turned = |column: usize, row: usize, side: usize| {
            let last = side as i64 - 1;
            let Point { x, y } = turn(Point::new(2 * column as i64 - last, 2 * row as i64 - last));
            [x, y].map(|at| (at + last) as usize / 2)
        };
        let copy = if level == LEAF_LEVEL {
            let (leaf, mut planes) = (&*self.from.leaf(id), Planes::default());
            let cells = occupied(leaf);
            for (row, column) in (0..LEAF_SIDE).flat_map(|row| (0..LEAF_SIDE).map(move |column| (row, column))) {
                if cells[slot(row)] >> column & 1 == 1 {
                    let (state, [x, y]) = (change(state_at(leaf, column as u32, row)), turned(column, row, LEAF_SIDE));
                    (0..).zip(&mut planes).for_each(|(bit, rows)| rows[slot(y)] |= u32::from(state >> bit & 1) << x);
                }
            }
            to.add_leaf(&planes)?
        } else {
            let mut quarters = [EMPTY; 4];
            for (place, quarter) in self.from.quarters(id).into_iter().enumerate() {
                let [x, y] = turned(place % 2, place / 2, 2);
                quarters[2 * y + x] = self.mapped((quarter, level - 1), maps, to)?;
            }
            to.join(quarters)?
        };
        self.copies.insert(id, copy);
        Ok(copy)
    }
}

/// What is made of one tree under another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mix {
    /// The upper one's cells, and the lower one's where those are dead.
    Paint,
    /// The lower one's cells where the upper one's are dead.
    Erase,
    /// Live cells where the two differ.
    Difference,
}

impl Mix {
    pub fn apply<B: Build>(self, [lower, upper]: [Root; 2], nodes: &mut B) -> Result<Root, B::Full> {
        let level = lower.level.max(upper.level);
        let pair = [lower.raised(level, nodes)?.id, upper.raised(level, nodes)?.id];
        Root { id: self.nodes(pair, level, nodes, &mut HashMap::default())?, level }.lowered(nodes)
    }

    fn nodes<B: Build>(
        self,
        pair: [Id; 2],
        level: u32,
        nodes: &mut B,
        known: &mut HashMap<[Id; 2], Id>,
    ) -> Result<Id, B::Full> {
        match (self, pair) {
            (Self::Paint, [EMPTY, id]) | (Self::Paint | Self::Erase, [id, EMPTY]) => return Ok(id),
            (Self::Erase, [EMPTY, _]) => return Ok(EMPTY),
            (_, [lower, upper]) if lower == upper => return Ok(if self == Self::Paint { lower } else { EMPTY }),
            _ => {}
        }
        if let Some(&mixed) = known.get(&pair) {
            return Ok(mixed);
        }
        let mixed = if level == LEAF_LEVEL {
            let ([lower, upper], mut planes) = (pair.map(|id| nodes.leaf(id)), Planes::default());
            let covered = occupied(&upper);
            for (plane, slot) in (0..lower.len()).flat_map(|plane| (0..LEAF_SIDE).map(move |slot| (plane, slot))) {
                let (lower, upper) = (lower[plane][slot], upper[plane][slot]);
                match self {
                    Self::Paint => planes[plane][slot] = lower & !covered[slot] | upper,
                    Self::Erase => planes[plane][slot] = lower & !covered[slot],
                    Self::Difference => planes[0][slot] |= lower ^ upper,
                }
            }
            nodes.add_leaf(&planes)?
        } else {
            let [lower, upper] = pair.map(|id| nodes.quarters(id));
            joined(nodes, |nodes, place| self.nodes([lower[place], upper[place]], level - 1, nodes, known))?
        };
        known.insert(pair, mixed);
        Ok(mixed)
    }
}

/// The universe with every cell moved `by` to the right and down.
pub(super) fn moved<B: Build>(root: Root, by: [i64; 2], nodes: &mut B) -> Result<Root, B::Full> {
    let reach = by[0].unsigned_abs().max(by[1].unsigned_abs());
    let Some(reach) = reach.checked_ilog2() else { return Ok(root) };
    let level = root.level.max(reach + 2) + 1;
    let outer = root.raised(level + 1, nodes)?;
    let mut window = Window { offset: by.map(|by| (1 << (level - 1)) - i128::from(by)), known: HashMap::default() };
    Root { id: window.over(nodes.quarters(outer.id), level, nodes)?, level }.lowered(nodes)
}

/// Cuts, from four nodes that make a square, one as large as each of them.
struct Window {
    /// From the square's corner, modulo the side of the nodes.
    offset: [i128; 2],
    known: HashMap<[Id; 4], Id>,
}

impl Window {
    fn over<B: Build>(&mut self, four: [Id; 4], level: u32, nodes: &mut B) -> Result<Id, B::Full> {
        let [x, y] = self.offset.map(|offset| offset & ((1 << level) - 1));
        if four == [EMPTY; 4] || [x, y] == [0, 0] {
            return Ok(four[0]);
        }
        if let Some(&cut) = self.known.get(&four) {
            return Ok(cut);
        }
        let cut = if level == LEAF_LEVEL {
            let (leaves, mut planes) = (four.map(|id| nodes.leaf(id)), Planes::default());
            for (plane, rows) in planes.iter_mut().enumerate().take(leaves[0].len()) {
                for (row, from) in (0..LEAF_SIDE).zip(y as usize..) {
                    let half =
                        |side: usize| u64::from(leaves[from / LEAF_SIDE * 2 + side][plane][slot(from % LEAF_SIDE)]);
                    rows[slot(row)] = ((half(0) | half(1) << LEAF_SIDE) >> x) as u32;
                }
            }
            nodes.add_leaf(&planes)?
        } else {
            let (sixteenths, [column, row]) = (nodes.sixteenths(four), [x, y].map(|at| (at >> (level - 1)) as usize));
            joined(nodes, |nodes, place| {
                self.over(block(&sixteenths, row + place / 2, column + place % 2), level - 1, nodes)
            })?
        };
        self.known.insert(four, cut);
        Ok(cut)
    }
}
