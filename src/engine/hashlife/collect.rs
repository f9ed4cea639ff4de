//! Garbage collection: marks what is still wanted, and slides it to the start of the store.

use super::store::{Results, Store};
use crate::model::{
    progress::{Cancelled, Progress},
    quadtree::{EMPTY, Id, LEAF, Nodes},
};

/// What is kept besides the trees that are asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    /// The results of every node that is kept.
    AllResults,
    /// Only the results of the nodes that are asked for.
    OwnResults,
}

/// A bit for each record of an arena.
struct Marks(Vec<u64>);

impl Marks {
    fn new(records: u32) -> Self {
        let mut marks = Self(vec![0; records.div_ceil(64) as usize]);
        marks.insert(EMPTY);
        marks
    }

    /// Tells whether it is new.
    fn insert(&mut self, number: u32) -> bool {
        let (word, bit) = (&mut self.0[number as usize / 64], 1 << (number % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    fn numbers(&self) -> impl Iterator<Item = u32> {
        (0..).step_by(64).zip(&self.0).flat_map(|(first, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| first + rest.trailing_zeros())
        })
    }

    /// Gives each marked number its place among them.
    fn ranks(&self) -> impl Fn(u32) -> Option<u32> {
        let count = |total: &mut u32, word: &u64| Some(std::mem::replace(total, *total + word.count_ones()));
        let before: Vec<u32> = self.0.iter().scan(0, count).collect();
        move |number| {
            let (word, bit) = (self.0[number as usize / 64], 1 << (number % 64));
            (word & bit != 0).then(|| before[number as usize / 64] + (word & (bit - 1)).count_ones())
        }
    }
}

impl Store {
    /// Drops all but the `wanted` nodes and what they lead to, and gives those their new ids. Every spare number
    /// must have been given back. If it is cancelled, nothing has changed.
    pub fn collect(&mut self, wanted: &mut [Id], keep: Keep, progress: &Progress) -> Result<(), Cancelled> {
        let (mut nodes, mut leaves) = (Marks::new(self.nodes.used()), Marks::new(self.leaves.used()));
        let mut unvisited: Vec<Id> = Vec::new();
        let mut mark = |id: Id, unvisited: &mut Vec<Id>| {
            if id & LEAF != 0 {
                leaves.insert(id & !LEAF);
            } else if nodes.insert(id) {
                self.nodes.prefetch_record(id);
                unvisited.push(id);
            }
        };
        for &id in wanted.iter() {
            let results = (id & LEAF == 0).then(|| self.results(id).known());
            results.into_iter().flatten().chain([id]).for_each(|id| mark(id, &mut unvisited));
        }
        for visits in 0_u32.. {
            let Some(node) = unvisited.pop() else { break };
            if visits.is_multiple_of(1024) {
                progress.check()?;
            }
            self.quarters(node).into_iter().for_each(|id| mark(id, &mut unvisited));
            if keep == Keep::AllResults {
                self.results(node).known().for_each(|id| mark(id, &mut unvisited));
            }
        }
        let (node_rank, leaf_rank) = (nodes.ranks(), leaves.ranks());
        let renumbered = |id: Id| if id & LEAF == 0 { node_rank(id) } else { Some(leaf_rank(id & !LEAF)? | LEAF) };
        let renumber = |ids: &mut [Id]| ids.iter_mut().for_each(|id| *id = renumbered(*id).expect("it was marked"));
        rayon::join(
            || {
                self.nodes.compact(nodes.numbers(), |record| {
                    let (quarters, results) = record.split_at_mut(4);
                    renumber(quarters);
                    Results::renumber(results, renumbered);
                })
            },
            || self.leaves.compact(leaves.numbers(), |_| {}),
        );
        renumber(wanted);
        Ok(())
    }
}
