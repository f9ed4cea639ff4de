//! The recursion: a node's result is made from the results of nine overlapping quarters, and then of four more.
//!
//! Every thread runs all of it from the root. Among the nodes that it needs, a thread first takes those that no
//! other has started, and then helps with the rest by going down into them too. So there are no queues, and no thread
//! ever waits. Results are kept in the nodes, so work that is stopped goes on where it was when it is started again.
//!
//! Most of the time goes in waiting for memory. So the nodes of one level go through each stage together, in batches,
//! and their look-ups overlap.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrayvec::ArrayVec;
use web_time::Instant;

use super::{
    arena::Full,
    kernel::{Kernel, Scratch},
    store::{FULL_STEP, Tag, Writer},
};
use crate::model::quadtree::{EMPTY, Id, LEAF, Nodes, Planes, Root, block};

/// The nodes that a thread works out between two looks at the clock.
const NODES_PER_LOOK: u32 = 64;

/// The most nodes that go through the recursion together.
const BATCH: usize = 16;

/// So many of something for each node of a batch.
macro_rules! each {
    ($count:literal $item:ty) => {
        ArrayVec::<$item, { $count * BATCH }>::new()
    };
}

/// Why a thread stopped short.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Full,
    Told,
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

/// A step of any number of generations, as each level takes it.
///
/// A node of level n can go 2^(n - 2) generations, in two halves. To go fewer, it takes a full half if that fits,
/// and leaves the rest to the level below. So one pass over the tree runs any count.
pub(super) struct Step {
    pub generations: u64,
    /// Whether it starts at an odd generation of a rule that strobes. Then it is one generation.
    phase: u64,
    /// The level of the nodes that the kernel runs.
    base: u32,
    /// By level.
    tags: Vec<Tag>,
}

/// What is left of `generations` for a node of `level`, after all the full steps that it could take.
fn remainder(generations: u64, level: u32) -> u64 {
    1u64.checked_shl(level - 2).map_or(generations, |full| generations % full)
}

impl Step {
    /// `tag` names a count of generations, and gives no two the same name.
    pub fn new(generations: u64, phase: u64, (root, base): (Root, u32), mut tag: impl FnMut(u64) -> Tag) -> Self {
        // The cells lie in the middle quarter of this level's side, and cannot leave the middle half in time.
        let level = (root.level + 2).max(generations.ilog2() + 4);
        let tags = (0..=level).map(|level| tag(remainder(generations, level.max(base)))).collect();
        Self { generations, phase, base, tags }
    }
}

/// What the threads share while they work on a step.
pub(super) struct Slice<'a> {
    pub step: &'a Step,
    pub kernel: &'a Kernel,
    /// Different from that of each slice shortly before.
    pub number: u32,
    pub threads: usize,
    pub deadline: Instant,
    pub is_over: AtomicBool,
}

/// One thread's work in a slice.
pub(super) struct Evolver<'a> {
    slice: &'a Slice<'a>,
    writer: Writer<'a>,
    /// Half of the threads take nodes from the last, which keeps them apart.
    is_reversed: bool,
    /// Many threads take smaller batches, so that each finds some.
    batch: usize,
    until_look: u32,
    scratch: &'a mut Scratch,
    leaf: Planes,
    /// After a stop, the nodes that it was in the middle of.
    pub unfinished: Vec<Id>,
}

impl<'a> Evolver<'a> {
    pub fn new(slice: &'a Slice<'a>, writer: Writer<'a>, scratch: &'a mut Scratch, thread: usize) -> Self {
        let batch = (2 * BATCH / slice.threads).clamp(BATCH / 4, BATCH);
        let (is_reversed, until_look) = (thread % 2 == 1, NODES_PER_LOOK);
        Self { slice, writer, is_reversed, batch, until_look, scratch, leaf: Planes::default(), unfinished: Vec::new() }
    }

    /// The universe after the step.
    pub fn root(&mut self, root: Root) -> Result<Root, Stop> {
        let level = self.slice.step.tags.len() as u32 - 1;
        let raised = root.raised(level, &mut self.writer)?;
        let mut result = [EMPTY];
        self.results(&[raised.id], (level, self.slice.step.tags[level as usize]), &mut result)?;
        Ok(Root { id: result[0], level: level - 1 }.lowered(&mut self.writer)?)
    }

    #[inline(always)]
    fn results(&mut self, nodes: &[Id], (level, tag): (u32, Tag), results: &mut [Id]) -> Result<(), Stop> {
        const { assert!(9 * BATCH <= u8::MAX as usize) };
        let (store, mut unknown, mut count) = (self.writer.store, [0u8; 256], 0u8);
        for (index, (&node, result)) in nodes.iter().zip(&mut *results).enumerate() {
            let known = store.results(node).get(tag);
            (*result, unknown[usize::from(count)]) = (known.unwrap_or(EMPTY), index as u8);
            count += u8::from(known.is_none() & (node != EMPTY));
        }
        if count > 0 {
            self.work_out(nodes, &mut unknown[..count.into()], (level, tag), results)
                .inspect_err(|_| self.unfinished.extend(nodes))?;
        }
        Ok(())
    }

    /// Finds the `results` of the `nodes` whose indices are `unknown`.
    fn work_out(
        &mut self,
        nodes: &[Id],
        unknown: &mut [u8],
        (level, tag): (u32, Tag),
        results: &mut [Id],
    ) -> Result<(), Stop> {
        let store = self.writer.store;
        if self.is_reversed {
            unknown.reverse();
        }
        for is_helping in [false, true] {
            let mut batch = each!(1 Id);
            for &index in &*unknown {
                let (node, known) = (nodes[usize::from(index)], store.results(nodes[usize::from(index)]));
                let is_free = || if is_helping { !batch.contains(&node) } else { known.claim(self.slice.number) };
                if known.get(tag).is_none() && is_free() {
                    batch.push(node);
                    if batch.len() == self.batch {
                        self.work_on(&batch, level, tag)?;
                        batch.clear();
                    }
                }
            }
            if !batch.is_empty() {
                self.work_on(&batch, level, tag)?;
            }
        }
        for index in unknown.iter().map(|&index| usize::from(index)) {
            results[index] = store.results(nodes[index]).get(tag).expect("it was worked out");
        }
        Ok(())
    }

    #[inline(always)]
    fn work_on(&mut self, batch: &[Id], level: u32, tag: Tag) -> Result<(), Stop> {
        let (store, is_base) = (self.writer.store, level == self.slice.step.base);
        let below = if is_base { &store.leaves } else { &store.nodes };
        for &node in batch {
            store.quarters(node).into_iter().for_each(|quarter| below.prefetch_record(quarter & !LEAF));
        }
        if !is_base {
            return self.evolve(batch, level, tag);
        }
        for &node in batch {
            store.results(node).set(tag, self.base(node, tag)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn base(&mut self, node: Id, tag: Tag) -> Result<Id, Full> {
        let Step { generations, phase, base, .. } = *self.slice.step;
        let generations = if tag == FULL_STEP { 1 << (base - 2) } else { remainder(generations, base) };
        self.middle_leaf(self.writer.quarters(node), (phase, generations))
    }

    #[inline(never)]
    fn middle_leaf(&mut self, [nw, ne, sw, se]: [Id; 4], span: (u64, u64)) -> Result<Id, Full> {
        let (store, kernel) = (self.writer.store, self.slice.kernel);
        if kernel.has_blocks() {
            let four = [store.block(nw), store.block(ne), store.block(sw), store.block(se)];
            return self.writer.intern_cells(&kernel.run_blocks(four, span.1));
        }
        let leaves = [store.whole_leaf(nw), store.whole_leaf(ne), store.whole_leaf(sw), store.whole_leaf(se)];
        let middle = &mut self.leaf[..store.planes()];
        kernel.run(leaves, span, middle, self.scratch);
        match &*middle {
            // The same call, but with a length that the compiler knows.
            [plane] => self.writer.intern_cells(plane),
            planes => self.writer.intern_cells(planes.as_flattened()),
        }
    }

    #[inline(never)]
    fn evolve(&mut self, batch: &[Id], level: u32, tag: Tag) -> Result<(), Stop> {
        self.check_time(batch.len() as u32)?;
        let (store, step) = (self.writer.store, self.slice.step);
        let (mut between, mut fives, mut nines) = (each!(5 [Id; 4]), each!(5 Id), each!(1 [Id; 9]));
        for &node in batch {
            let small = store.sixteenths(store.quarters(node));
            for (row, column) in [(0, 1), (1, 0), (1, 1), (1, 2), (2, 1)] {
                between.push(block(&small, row, column));
            }
        }
        self.writer.join_all(&between, &mut fives)?;
        for (&node, &[n, w, c, e, s]) in batch.iter().zip(fives.as_chunks().0) {
            let [nw, ne, sw, se] = store.quarters(node);
            nines.push([nw, n, ne, w, c, e, sw, s, se]);
        }
        let (rest, rest_tag) = (remainder(step.generations, level - 1), step.tags[level as usize - 1]);
        let (first, second) = match tag {
            FULL_STEP => (FULL_STEP, Some(FULL_STEP)),
            _ if remainder(step.generations, level) > rest => (FULL_STEP, (rest > 0).then_some(rest_tag)),
            _ => (rest_tag, None),
        };
        let (mut halfway, mut fours) = (each!(1 [[Id; 3]; 3]), each!(4 [Id; 4]));
        batch.iter().for_each(|_| halfway.push([[EMPTY; 3]; 3]));
        self.results(nines.as_flattened(), (level - 1, first), bytemuck::cast_slice_mut(&mut halfway))?;
        for nine in &halfway {
            for (row, column) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                fours.push(block(nine, row, column));
            }
        }
        let mut results = each!(1 Id);
        self.finish(&mut fours, (level - 1, second), &mut results)
            .inspect_err(|_| self.unfinished.extend(nines.as_flattened()))?;
        batch.iter().zip(&results).for_each(|(&node, &result)| store.results(node).set(tag, result));
        Ok(())
    }

    /// Joins the results of each four nodes of `level`, or with no `tag` their middles as they are.
    #[inline(always)]
    fn finish(
        &mut self,
        fours: &mut ArrayVec<[Id; 4], { 4 * BATCH }>,
        (level, tag): (u32, Option<Tag>),
        results: &mut ArrayVec<Id, BATCH>,
    ) -> Result<(), Stop> {
        let (store, mut nodes, mut quarters) = (self.writer.store, each!(4 Id), each!(1 [Id; 4]));
        (0..fours.len() / 4).for_each(|_| quarters.push([EMPTY; 4]));
        let found = quarters.as_flattened_mut();
        match tag {
            Some(tag) => {
                self.writer.join_all(fours, &mut nodes)?;
                self.results(&nodes, (level, tag), found)?;
            }
            None if level == self.slice.step.base => {
                for (quarter, &leaves) in found.iter_mut().zip(&*fours).filter(|(_, leaves)| **leaves != [EMPTY; 4]) {
                    *quarter = self.middle_leaf(leaves, (0, 0))?;
                }
            }
            None => {
                fours.iter_mut().for_each(|four| *four = block(&store.sixteenths(*four), 1, 1));
                self.writer.join_all(fours, &mut nodes)?;
                found.copy_from_slice(&nodes);
            }
        }
        Ok(self.writer.join_all(&quarters, results)?)
    }

    #[inline(always)]
    fn check_time(&mut self, nodes: u32) -> Result<(), Stop> {
        self.until_look = self.until_look.saturating_sub(nodes);
        if self.until_look == 0 {
            self.until_look = NODES_PER_LOOK;
            if Instant::now() > self.slice.deadline {
                self.slice.is_over.store(true, Relaxed);
            }
        }
        if self.slice.is_over.load(Relaxed) { Err(Stop::Told) } else { Ok(()) }
    }
}
