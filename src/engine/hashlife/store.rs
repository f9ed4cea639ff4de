//! Every node that HashLife knows, with what each becomes, within a limit on memory.

use std::{
    borrow::Cow,
    sync::atomic::{
        AtomicU32, AtomicU64,
        Ordering::{Acquire, Relaxed, Release},
    },
};

use arrayvec::ArrayVec;

use super::{
    arena::{Arena, Full, Spare, hash},
    blocks::{self, BLOCK_LEVEL, BLOCK_WORDS, Block},
};
use crate::model::{
    progress::Progress,
    quadtree::{Build, EMPTY, Id, LEAF, LEAF_LEVEL, LEAF_SIDE, Nodes, Plane},
};

/// Names how far a result is ahead of its node. All other tags are for fewer generations than this one, which is
/// for the most that a node's cells decide: a quarter of its side.
pub(super) type Tag = u32;
pub(super) const FULL_STEP: Tag = 0;

/// What follows the quarters in a node's record. A result is the middle half of the node, some generations on.
/// It is stored inverted, so that zero means that it is not known.
#[repr(C)]
pub(super) struct Results {
    full: AtomicU32,
    /// The last slice of work in which a thread started on the node.
    started: AtomicU32,
    /// The latest result of any shorter step, under its tag. It leaves the full result in place.
    partial: AtomicU64,
}

impl Results {
    #[inline(always)]
    pub fn get(&self, tag: Tag) -> Option<Id> {
        if tag == FULL_STEP {
            return Some(self.full.load(Acquire)).filter(|&result| result != 0).map(|result| !result);
        }
        Some(self.partial.load(Acquire)).filter(|both| (both >> 32) as Tag == tag).map(|both| !both as Id)
    }

    #[inline(always)]
    pub fn set(&self, tag: Tag, result: Id) {
        match tag {
            FULL_STEP => self.full.store(!result, Release),
            _ => self.partial.store(u64::from(tag) << 32 | u64::from(!result), Release),
        }
    }

    /// Tells whether no thread had started on the node in this `slice`. Two may both be told so, which only wastes time.
    #[inline(always)]
    pub fn claim(&self, slice: u32) -> bool {
        let is_free = self.started.load(Relaxed) != slice;
        if is_free {
            self.started.store(slice, Relaxed);
        }
        is_free
    }

    pub fn known(&self) -> impl Iterator<Item = Id> + use<> {
        [self.full.load(Relaxed), self.partial.load(Relaxed) as u32].into_iter().filter(|&id| id != 0).map(|id| !id)
    }

    /// Gives the results in a record's last `words` their new ids, and forgets those that have none.
    pub fn renumber(words: &mut [u32], renumbered: impl Fn(Id) -> Option<Id>) {
        let renumbered = |stored: u32| (stored != 0).then_some(!stored).and_then(&renumbered).map(|id| !id);
        words[0] = renumbered(words[0]).unwrap_or(0);
        let partial: &mut u64 = &mut bytemuck::cast_slice_mut(words)[1];
        *partial = renumbered(*partial as u32).map_or(0, |stored| *partial >> 32 << 32 | u64::from(stored));
    }
}

/// The spare numbers of one thread, for nodes and for leaves.
#[derive(Clone, Default)]
pub(super) struct Spares(Spare, Spare);

/// The level and the corner of a square's quarter.
fn quarter_of(level: u32, [x, y]: [usize; 2], place: usize) -> (u32, [usize; 2]) {
    (level - 1, [x + ((place % 2) << (level - 1)), y + ((place / 2) << (level - 1))])
}

pub(super) struct Store {
    pub nodes: Arena,
    /// The squares that hold cells, which are the leaves or else blocks. Their ids have the bit [`LEAF`].
    pub leaves: Arena,
    /// The level of those.
    pub lowest: u32,
    planes: usize,
    /// The most bytes for both.
    budget: u64,
}

impl Store {
    /// There is none if the system gives no memory at all.
    pub fn new(planes: usize, has_blocks: bool, budget: u64) -> Option<Self> {
        let (lowest, words) = if has_blocks { (BLOCK_LEVEL, BLOCK_WORDS) } else { (LEAF_LEVEL, planes * LEAF_SIDE) };
        Some(Self {
            nodes: Arena::new(8, 4, budget)?,
            leaves: Arena::new(words, words, budget)?,
            lowest,
            planes,
            budget,
        })
    }

    /// A leaf, in a store that has no blocks.
    #[inline(always)]
    pub fn whole_leaf(&self, leaf: Id) -> &[Plane] {
        self.leaves.key(leaf & !LEAF).as_chunks().0
    }

    #[inline(always)]
    pub fn block(&self, block: Id) -> &Block {
        self.leaves.key(block & !LEAF).first_chunk().expect("the store has blocks")
    }

    /// Writes the blocks of a node of `level` into the `leaf` where it has its top-left cell at `corner`.
    fn paste(&self, id: Id, (level, corner): (u32, [usize; 2]), leaf: &mut [Plane]) {
        if level == BLOCK_LEVEL {
            return blocks::paste(self.block(id), corner, leaf);
        }
        for (place, id) in self.quarters(id).into_iter().enumerate().filter(|&(_, id)| id != EMPTY) {
            self.paste(id, quarter_of(level, corner, place), leaf);
        }
    }

    /// What the nodes and the leaves would take with some `more` of each.
    fn bytes_of(&self, more: [u64; 2]) -> [u64; 2] {
        [(&self.nodes, more[0]), (&self.leaves, more[1])]
            .map(|(arena, more)| (u64::from(arena.used()) + more) * arena.record_bytes())
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_of([0; 2]).iter().sum()
    }

    /// The share of the budget that is in use.
    pub fn fullness(&self) -> f64 {
        self.bytes() as f64 / self.budget as f64
    }

    #[inline(always)]
    pub fn results(&self, node: Id) -> &Results {
        // SAFETY: `Results` is four words of atomics, and follows a key of four.
        unsafe { self.nodes.rest(node) }
    }

    pub fn give_back(&mut self, spares: &mut [Spares]) {
        for Spares(nodes, leaves) in spares {
            self.nodes.give_back(nodes);
            self.leaves.give_back(leaves);
        }
    }

    /// Shares out what is left of the budget, as nodes and leaves use it with those `expected`. Tells whether that is enough
    /// to go on with. Every spare number must have been given back.
    pub fn grow(&mut self, expected: [u64; 2], progress: &Progress) -> bool {
        let (left, [nodes, leaves]) = (self.budget.saturating_sub(self.bytes()), self.bytes_of(expected));
        let for_nodes = (left as f64 * (nodes as f64 / (nodes + leaves) as f64).clamp(0.2, 0.8)) as u64;
        left > self.budget / 16
            && self.nodes.allow(for_nodes / self.nodes.record_bytes(), expected[0], progress)
            && self.leaves.allow((left - for_nodes) / self.leaves.record_bytes(), expected[1], progress)
    }

    /// Forgets every result that has a tag.
    pub fn forget_tags(&mut self) {
        (0..self.nodes.used()).for_each(|node| self.results(node).partial.store(0, Relaxed));
    }
}

impl Nodes for Store {
    #[inline(always)]
    fn quarters(&self, node: Id) -> [Id; 4] {
        *self.nodes.key(node).first_chunk().expect("a node's key is its quarters")
    }

    fn leaf(&self, leaf: Id) -> Cow<'_, [Plane]> {
        if self.lowest == LEAF_LEVEL {
            return self.whole_leaf(leaf).into();
        }
        let mut planes = vec![Plane::default(); self.planes];
        self.paste(leaf, (LEAF_LEVEL, [0, 0]), &mut planes);
        planes.into()
    }

    #[inline(always)]
    fn planes(&self) -> usize {
        self.planes
    }
}

/// One thread's way to add to a store.
pub(super) struct Writer<'a> {
    pub store: &'a Store,
    pub spares: &'a mut Spares,
}

impl Writer<'_> {
    /// Joins several nodes, and waits for memory only twice: for their entries, and for their records.
    #[inline(always)]
    pub fn join_all<const MOST: usize>(
        &mut self,
        all: &ArrayVec<[Id; 4], MOST>,
        ids: &mut ArrayVec<Id, MOST>,
    ) -> Result<(), Full> {
        let (nodes, mut hashes) = (&self.store.nodes, ArrayVec::<u64, MOST>::new());
        for quarters in all {
            let hash = hash(quarters);
            nodes.prefetch_entry(hash);
            hashes.push(hash);
        }
        hashes.iter().for_each(|&hash| nodes.prefetch_match(hash));
        for (quarters, &hash) in all.iter().zip(&hashes) {
            ids.push(self.join_hashed(quarters, hash)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn join_hashed(&mut self, quarters: &[Id; 4], hash: u64) -> Result<Id, Full> {
        if *quarters == [EMPTY; 4] { Ok(EMPTY) } else { self.store.nodes.intern(quarters, hash, &mut self.spares.0) }
    }

    /// Adds a square of the store's lowest level.
    #[inline(always)]
    pub fn intern_cells(&mut self, words: &[u32]) -> Result<Id, Full> {
        if words.iter().fold(0, |any, word| any | word) == 0 {
            return Ok(EMPTY);
        }
        Ok(self.store.leaves.intern(words, hash(words), &mut self.spares.1)? | LEAF)
    }

    /// Adds the square of `level` that has its top-left cell at `corner` of a `leaf`, as blocks.
    fn cut(&mut self, leaf: &[Plane], (level, corner): (u32, [usize; 2])) -> Result<Id, Full> {
        if level == BLOCK_LEVEL {
            return self.intern_cells(&blocks::cut(leaf, corner));
        }
        let mut quarters = [EMPTY; 4];
        for (place, quarter) in quarters.iter_mut().enumerate() {
            *quarter = self.cut(leaf, quarter_of(level, corner, place))?;
        }
        self.join(quarters)
    }
}

impl Nodes for Writer<'_> {
    #[inline(always)]
    fn quarters(&self, node: Id) -> [Id; 4] {
        self.store.quarters(node)
    }

    fn leaf(&self, leaf: Id) -> Cow<'_, [Plane]> {
        self.store.leaf(leaf)
    }

    fn planes(&self) -> usize {
        self.store.planes
    }
}

impl Build for Writer<'_> {
    type Full = Full;

    #[inline(always)]
    fn join(&mut self, quarters: [Id; 4]) -> Result<Id, Full> {
        self.join_hashed(&quarters, hash(&quarters))
    }

    fn intern(&mut self, leaf: &[Plane]) -> Result<Id, Full> {
        match self.store.lowest {
            LEAF_LEVEL => self.intern_cells(leaf.as_flattened()),
            _ => self.cut(leaf, (LEAF_LEVEL, [0, 0])),
        }
    }
}
