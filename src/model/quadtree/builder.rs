//! The store in which a [`Quadtree`] is made.

use std::{borrow::Cow, convert::Infallible, hash::BuildHasher};

use foldhash::{HashMap, fast::RandomState};
use hashbrown::HashTable;

use super::{
    nodes::{Build, EMPTY, Id, LEAF, Nodes, Plane, Root, sure},
    operations::{Copier, Mix, moved},
    tree::{Lists, Quadtree},
};
use crate::host::tasks::tick;
use crate::model::geometry::Point;

pub(crate) struct Builder {
    lists: Lists,
    hasher: RandomState,
    nodes: HashTable<Id>,
    leaves: HashTable<Id>,
}

impl Builder {
    pub fn new(planes: usize) -> Self {
        let lists = Lists::new(planes.max(1));
        Self { lists, hasher: RandomState::default(), nodes: HashTable::new(), leaves: HashTable::new() }
    }

    pub fn import(&mut self, tree: &Quadtree) -> Root {
        sure(Copier::new(tree).root(tree.root(), self))
    }

    /// The root over nodes of the level above the leaves, which are given by row and column from the centre.
    pub fn gather(&mut self, mut squares: Vec<((i64, i64), Id)>) -> Root {
        for level in Root::EMPTY.level.. {
            // The root straddles the centre, where no other square does.
            let is_root = squares.iter().all(|((row, column), _)| (-1..=0).contains(row) && (-1..=0).contains(column));
            let mut parents: HashMap<(i64, i64), [Id; 4]> = HashMap::default();
            for ((row, column), id) in squares {
                let (row, column) = (row + i64::from(is_root), column + i64::from(is_root));
                parents.entry((row >> 1, column >> 1)).or_default()[((row & 1) * 2 + (column & 1)) as usize] = id;
            }
            squares = parents.into_iter().map(|(key, quarters)| (key, sure(self.join(quarters)))).collect();
            if is_root {
                return Root { id: squares.first().map_or(EMPTY, |&(_, id)| id), level };
            }
        }
        unreachable!("each level halves the coordinates")
    }

    /// There is none if a cell is past the edge of the plane.
    pub fn try_finish(mut self, root: Root) -> Option<Quadtree> {
        let root = sure(sure(root.raised(Root::EMPTY.level, &mut self)).lowered(&mut self));
        Quadtree::new(self.lists, root)
    }

    pub fn finish(self, root: Root) -> Quadtree {
        self.try_finish(root).expect("the cells were checked to be within the plane")
    }

    pub fn finish_moved(mut self, root: Root, by: [i64; 2]) -> Quadtree {
        let root = sure(moved(root, by, &mut self));
        self.finish(root)
    }
}

impl Nodes for Builder {
    fn quarters(&self, node: Id) -> [Id; 4] {
        self.lists.quarters(node)
    }

    fn leaf(&self, leaf: Id) -> Cow<'_, [Plane]> {
        self.lists.leaf(leaf)
    }
}

impl Build for Builder {
    type Full = Infallible;

    fn join(&mut self, quarters: [Id; 4]) -> Result<Id, Infallible> {
        tick();
        if quarters == [EMPTY; 4] {
            return Ok(EMPTY);
        }
        let (lists, hash) =
            (&self.lists, |quarters: [Id; 4]| self.hasher.hash_one(bytemuck::cast::<_, u128>(quarters)));
        let entry =
            self.nodes.entry(hash(quarters), |&id| lists.quarters(id) == quarters, |&id| hash(lists.quarters(id)));
        Ok(*entry.or_insert_with(|| self.lists.push_node(quarters)).get())
    }

    fn intern(&mut self, leaf: &[Plane]) -> Result<Id, Infallible> {
        tick();
        if self.lists.leaf(EMPTY) == leaf {
            return Ok(EMPTY);
        }
        let (lists, hash) = (&self.lists, |leaf: &[Plane]| self.hasher.hash_one(leaf.as_flattened()));
        let entry = self.leaves.entry(hash(leaf), |&id| lists.leaf(id) == leaf, |&id| hash(&lists.leaf(id)));
        Ok(*entry.or_insert_with(|| self.lists.push_leaf(leaf) | LEAF).get())
    }
}

/// New trees from old.
impl Quadtree {
    pub fn mixed(&self, upper: &Self, mix: Mix) -> Self {
        let mut builder = Builder::new(self.planes().max(upper.planes()));
        let roots = [builder.import(self), builder.import(upper)];
        let root = sure(mix.apply(roots, &mut builder));
        builder.finish(root)
    }

    /// Turned or flipped about its centre, with each state changed to one of no more bits.
    pub fn mapped(&self, turn: &dyn Fn(Point) -> Point, change: &dyn Fn(u8) -> u8) -> Self {
        let mut builder = Builder::new(self.planes());
        let id = sure(Copier::new(self).mapped((self.root().id, self.root().level), (turn, change), &mut builder));
        builder.finish(Root { id, ..self.root() })
    }
}
