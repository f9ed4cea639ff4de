//! A quadtree that no longer changes, and the ways to walk it.

use std::borrow::Cow;

use super::{
    nodes::{EMPTY, Id, LEAF, LEAF_LEVEL, LEAF_SIDE, MAX_LEVEL, Nodes, Plane, Root, Square, occupied},
    summary::Summary,
};
use crate::host::tasks::tick;
use crate::model::{census::Census, geometry::Rect, grid::highest_state};

/// Nodes and leaves, by their numbers. Each node comes after its quarters.
#[derive(Debug)]
pub(super) struct Lists {
    planes: usize,
    nodes: Vec<[Id; 4]>,
    leaves: Vec<Plane>,
}

impl Lists {
    pub fn new(planes: usize) -> Self {
        Self { planes, nodes: vec![[EMPTY; 4]], leaves: vec![Plane::default(); planes] }
    }

    pub fn push_node(&mut self, quarters: [Id; 4]) -> Id {
        self.nodes.push(quarters);
        self.nodes.len() as Id - 1
    }

    pub fn push_leaf(&mut self, leaf: &[Plane]) -> Id {
        self.leaves.extend_from_slice(leaf);
        (self.leaves.len() / self.planes) as Id - 1
    }
}

impl Nodes for Lists {
    fn quarters(&self, node: Id) -> [Id; 4] {
        self.nodes[node as usize]
    }

    fn leaf(&self, leaf: Id) -> Cow<'_, [Plane]> {
        self.leaves[(leaf & !LEAF) as usize * self.planes..][..self.planes].into()
    }
}

#[derive(Debug)]
pub(crate) struct Quadtree {
    lists: Lists,
    root: Root,
    /// Of each node above the leaves.
    summaries: Vec<Summary>,
    census: Census,
}

impl Nodes for Quadtree {
    fn quarters(&self, node: Id) -> [Id; 4] {
        self.lists.quarters(node)
    }

    fn leaf(&self, leaf: Id) -> Cow<'_, [Plane]> {
        self.lists.leaf(leaf)
    }
}

impl Quadtree {
    /// There is none if a cell is past the edge of the plane.
    pub(super) fn new(lists: Lists, root: Root) -> Option<Self> {
        let leaves: Vec<Summary> = lists.leaves.chunks(lists.planes).map(Summary::of_leaf).collect();
        let (mut summaries, mut levels) = (vec![Summary::EMPTY], vec![0]);
        for &quarters in &lists.nodes[1..] {
            tick();
            let highest = quarters.into_iter().max().unwrap_or(EMPTY);
            let (level, below) = match highest & LEAF {
                0 => (levels[highest as usize] + 1, &summaries),
                _ => (LEAF_LEVEL + 1, &leaves),
            };
            let quarters = quarters.map(|id| below[(id & !LEAF) as usize]);
            summaries.push(if level <= MAX_LEVEL { Summary::of_quarters(quarters, level) } else { Summary::EMPTY });
            levels.push(level);
        }
        let square = (root.level <= MAX_LEVEL).then(|| root.square())?;
        Some(Self { census: summaries[root.id as usize].census(square)?, lists, root, summaries })
    }

    pub fn root(&self) -> Root {
        self.root
    }

    pub fn census(&self) -> Census {
        self.census
    }

    fn summary(&self, id: Id) -> Summary {
        if id & LEAF == 0 { self.summaries[id as usize] } else { Summary::of_leaf(&self.leaf(id)) }
    }

    /// Roughly, which is quicker for a leaf.
    pub fn population(&self, id: Id) -> f32 {
        match id & LEAF {
            0 => self.summaries[id as usize].population as f32,
            _ => occupied(&self.leaf(id)).iter().map(|row| row.count_ones()).sum::<u32>() as f32,
        }
    }

    pub fn tiles(&self) -> u64 {
        self.summary(self.root.id).tiles
    }

    /// The number of nodes above the leaves, and of leaves.
    pub fn counts(&self) -> [u64; 2] {
        [self.lists.nodes.len(), self.lists.leaves.len() / self.lists.planes].map(|count| count as u64)
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.lists.nodes) + size_of_val(&*self.lists.leaves) + size_of_val(&*self.summaries)) as u64
    }

    pub fn highest_state(&self) -> u8 {
        let highest = |leaf: &[Plane], slot: usize| highest_state(leaf.iter().map(|plane| plane[slot].into()));
        match self.lists.planes {
            1 => u8::from(self.root.id != EMPTY),
            planes => (self.lists.leaves.chunks(planes))
                .flat_map(|leaf| (0..LEAF_SIDE).map(move |slot| highest(leaf, slot)))
                .fold(0, u8::max),
        }
    }

    /// Visits the squares of `level` that have a cell and reach into `rect`, or the root's quarters if those are
    /// smaller.
    pub fn for_each_square(&self, rect: Rect, level: u32, visit: &mut impl FnMut(Square)) {
        self.root.square().quarters(self).into_iter().for_each(|square| self.descend(square, rect, level, visit));
    }

    fn descend(&self, square: Square, rect: Rect, level: u32, visit: &mut impl FnMut(Square)) {
        match square.part_in(rect) {
            None => {}
            Some(_) if square.level <= level => visit(square),
            Some(_) => square.quarters(self).into_iter().for_each(|quarter| self.descend(quarter, rect, level, visit)),
        }
    }

    /// The upper and the lower halves of squares that lie in one row.
    fn halves(&self, row: &[Square]) -> [Vec<Square>; 2] {
        [0, 2].map(|first| {
            let quarters = row.iter().flat_map(|square| square.quarters(self).into_iter().skip(first).take(2));
            quarters.filter(|quarter| quarter.id != EMPTY).collect()
        })
    }

    /// The squares of `level` that have a cell, a row of them at a time from the top.
    pub fn rows(&self, level: u32) -> impl Iterator<Item = Vec<Square>> {
        let mut waiting: Vec<Vec<Square>> = vec![vec![self.root.square()]];
        std::iter::from_fn(move || {
            loop {
                let row = waiting.pop()?;
                match row.first() {
                    None => {}
                    Some(square) if square.level <= level => return Some(row),
                    Some(_) => waiting.extend(self.halves(&row).into_iter().rev()),
                }
            }
        })
    }

    /// Rectangles that cover the cells, in reading order: those of each tile, or of larger squares once there are
    /// over `most`.
    pub fn cover(&self, most: usize) -> Vec<Rect> {
        let mut rows: Vec<Vec<Square>> = vec![vec![self.root.square()]];
        for _ in LEAF_LEVEL + 1..self.root.level {
            if rows.iter().map(Vec::len).sum::<usize>() <= most {
                rows = rows.iter().flat_map(|row| self.halves(row)).filter(|row| !row.is_empty()).collect();
            }
        }
        rows.into_iter().flatten().filter_map(|square| self.summary(square.id).census(square)?.bounds).collect()
    }
}
