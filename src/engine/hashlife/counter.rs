//! Counts trees in the store. It remembers nodes, so that a tree costs only what is new in it.

use std::hash::BuildHasher;

use foldhash::{HashMap, quality::FixedState};

use super::store::Store;
use crate::host::tasks::tick;
use crate::model::quadtree::{EMPTY, Id, LEAF_LEVEL, Nodes, Root, Summary};

/// With a hash of the cells, which does not depend on their ids.
type Count = (Summary, u64);

#[derive(Default)]
pub(super) struct Counter {
    known: HashMap<Id, Count>,
}

impl Counter {
    pub fn bytes(&self) -> u64 {
        (self.known.capacity() * size_of::<(Id, Count)>()) as u64
    }

    /// The root's level is at most that of the whole plane.
    pub fn count(&mut self, store: &Store, Root { id, level }: Root) -> Count {
        if id == EMPTY {
            return (Summary::EMPTY, 0);
        }
        if level == LEAF_LEVEL {
            let leaf = store.leaf(id);
            return (Summary::of_leaf(&leaf), FixedState::default().hash_one(leaf.as_flattened()));
        }
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        tick();
        let quarters = store.quarters(id).map(|id| self.count(store, Root { id, level: level - 1 }));
        let hash = FixedState::default().hash_one(quarters.map(|(_, hash)| hash));
        let count = (Summary::of_quarters(quarters.map(|(summary, _)| summary), level), hash);
        self.known.insert(id, count);
        count
    }
}
