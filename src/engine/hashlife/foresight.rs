//! The population at each of the next generations, from one walk over the tree and with no new node.
//!
//! Four leaves decide the cells in their middle for 16 generations, and those middles tile the plane. So the
//! populations are sums over the leaves, each taken with its neighbours to the east and the south. The same holds for
//! a node, whose sums are remembered.

use foldhash::HashMap;

use super::{
    kernel::{Kernel, Scratch},
    store::Store,
};
use crate::{
    engine::interface::Populations,
    model::{
        progress::Progress,
        quadtree::{EMPTY, Id, LEAF_LEVEL, Nodes, Root, block},
    },
};

#[derive(Default)]
pub(super) struct Foresight {
    /// For a node and its three neighbours, from a generation of `phase`.
    known: HashMap<[Id; 4], Populations>,
    phase: u64,
    scratch: Scratch,
}

/// What stays the same during a walk.
struct Walk<'a> {
    store: &'a Store,
    kernel: &'a Kernel,
    most_known: usize,
    progress: &'a Progress,
}

impl Foresight {
    /// There are none if that would take over `most_bytes`, if a population is past 64 bits, or if `progress` is cancelled.
    pub fn populations(
        &mut self,
        (store, kernel): (&Store, &Kernel),
        (Root { id, level }, phase): (Root, u64),
        most_bytes: u64,
        progress: &Progress,
    ) -> Option<Populations> {
        // A table that has just doubled is under half full.
        let most_known = most_bytes as usize / size_of::<([Id; 4], Populations)>() / 3;
        if std::mem::replace(&mut self.phase, phase) != phase || self.known.len() > most_known / 2 {
            self.known.clear();
        }
        let around = [0, 1, 2, 3].map(|place| std::array::from_fn(|other| if other == place { id } else { EMPTY }));
        self.sum(&Walk { store, kernel, most_known, progress }, around, level)
    }

    fn sum(&mut self, walk: &Walk, all: [[Id; 4]; 4], level: u32) -> Option<Populations> {
        let mut total = Populations::default();
        for four in all.into_iter().filter(|&four| four != [EMPTY; 4]) {
            let part = self.known.get(&four).copied().or_else(|| self.work_out(walk, four, level))?;
            let mut has_overflowed = false;
            for (total, part) in total.iter_mut().zip(part) {
                *total = total.wrapping_add(part);
                has_overflowed |= *total < part;
            }
            if has_overflowed {
                return None;
            }
        }
        Some(total)
    }

    fn work_out(&mut self, walk: &Walk, four: [Id; 4], level: u32) -> Option<Populations> {
        let populations = if level == LEAF_LEVEL {
            walk.kernel.populations(four.map(|leaf| walk.store.whole_leaf(leaf)), self.phase, &mut self.scratch)
        } else {
            let small = walk.store.sixteenths(four);
            self.sum(walk, [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(row, column)| block(&small, row, column)), level - 1)?
        };
        (self.known.len() < walk.most_known && walk.progress.check().is_ok()).then(|| {
            self.known.insert(four, populations);
            populations
        })
    }
}
