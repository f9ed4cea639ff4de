//! Undo, redo and stepping backwards.
//!
//! Every state of the board is a start, then edits at known generations, then some more generations. That
//! recipe is small and is always kept, so anything can be undone. Checkpoints, and the cells that an edit
//! replaced, only make it quicker, and are dropped to stay within the budget.
//!
//! Going back in time keeps the later changes, and running forward applies each again at its generation. Only a new
//! change, or an undo, takes the board off that timeline.

use std::collections::HashSet;

use super::{
    board::{Replaced, Simulation},
    checkpoints::Checkpoints,
    edit::Edit,
    run::step,
    start::Start,
};
use crate::{
    engine::{Backend, Error},
    model::{progress::Progress, rule::Rule, topology::Universe},
};

/// How far before the goal of a slow replay a checkpoint is left, for the steps back that are likely to follow.
const STEPS_BACK: u64 = 48;

enum Change {
    Start(Start),
    Edit(Edit),
    Reshape(Rule, Universe),
}

/// A change, and the generations that follow it.
struct Node {
    change: Change,
    generation: u64,
    /// The node that the board came from. A start has none.
    parent: Option<usize>,
    root: usize,
    /// This node if it is an edit, or else the last edit since the start.
    last_edit: Option<usize>,
    replaced: Option<Replaced>,
}

/// A state that the board has been in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    node: usize,
    generation: u64,
    /// The last node of its timeline, which is `node` or a descendant.
    tip: usize,
}

/// Things done one after another that one undo takes back together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gesture {
    Running,
    SteppingBack,
    /// One that is drawn while the board runs takes in the generations during it and after it.
    Stroke {
        number: u64,
        while_running: bool,
    },
}

pub(crate) struct History {
    simulation: Simulation,
    node: usize,
    tip: usize,
    nodes: Vec<Node>,
    undo: Vec<Moment>,
    redo: Vec<Moment>,
    gesture: Option<Gesture>,
    checkpoints: Checkpoints,
    budget: u64,
    /// The edits that are in a saved file.
    saved_edits: HashSet<usize>,
}

impl History {
    /// `budget` is in bytes of host memory.
    pub async fn new(backend: &Backend, start: Start, budget: u64, progress: &Progress) -> Result<Self, Error> {
        let simulation = start.load(backend, progress).await?;
        let root = Node {
            change: Change::Start(start),
            generation: simulation.generation(),
            parent: None,
            root: 0,
            last_edit: None,
            replaced: None,
        };
        Ok(Self {
            simulation,
            node: 0,
            tip: 0,
            nodes: vec![root],
            undo: Vec::new(),
            redo: Vec::new(),
            gesture: None,
            checkpoints: Checkpoints::new(budget / 2),
            budget,
            saved_edits: HashSet::new(),
        })
    }

    /// For reading. Changes to it would be missing from the history.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    pub fn into_simulation(self) -> Simulation {
        self.simulation
    }

    #[cfg(test)]
    pub fn set_clock(&mut self, clock: fn() -> web_time::Instant) {
        self.checkpoints.clock = clock;
    }

    /// What the board now on show started from.
    pub fn origin(&self) -> &Start {
        match &self.nodes[self.nodes[self.node].root].change {
            Change::Start(start) => start,
            _ => unreachable!("a root is a start"),
        }
    }

    /// The start that leads to this board by running alone, if there is one. Two-state rules all take the same soup.
    pub fn as_start(&self) -> Option<Start> {
        let mut start = self.origin().clone();
        for node in
            self.lineage(self.node).collect::<Vec<usize>>().into_iter().rev().skip(1).map(|node| &self.nodes[node])
        {
            match (&mut start, &node.change) {
                (Start::Soup(old, own, ..), Change::Reshape(rule, universe))
                    if node.generation == 0 && own == universe && old.states().max(rule.states()) == 2 =>
                {
                    *old = *rule
                }
                _ => return None,
            }
        }
        Some(start)
    }

    /// The same number for all boards that have the same start.
    pub fn origin_number(&self) -> usize {
        self.nodes[self.node].root
    }

    /// The same number for all boards that differ only by running.
    pub fn change_number(&self) -> usize {
        self.node
    }

    fn first_generation(&self) -> u64 {
        self.nodes[self.nodes[self.node].root].generation
    }

    pub fn can_undo_and_redo(&self) -> (bool, bool) {
        (!self.undo.is_empty(), !self.redo.is_empty())
    }

    fn is_unsaved(&self, moment: Moment) -> bool {
        !self.is_saved(moment.node)
    }

    /// The latest board with an edit that no saved file has: the one on show, or one that undo leads to.
    fn last_unsaved(&self) -> Option<Moment> {
        self.undo.iter().copied().chain([self.now()]).rfind(|&moment| self.is_unsaved(moment))
    }

    /// Whether the board, or one that it replaced, has an edit that no saved file has.
    pub fn has_unsaved_edits(&self) -> bool {
        self.last_unsaved().is_some()
    }

    /// The [change numbers](Self::change_number) that led to the current board, or to one that undo leads to.
    pub fn list_reachable_changes(&self) -> HashSet<usize> {
        let mut changes: HashSet<usize> = HashSet::new();
        for moment in self.undo.iter().copied().chain([self.now()]) {
            _ = self.lineage(moment.tip).all(|node| changes.insert(node));
        }
        changes
    }

    /// Whether a saved file has the edits up to `change`.
    pub fn is_saved(&self, change: usize) -> bool {
        self.nodes[change].last_edit.is_none_or(|edit| self.saved_edits.contains(&edit))
    }

    /// How `change` is ordered against the current board's, if it is on its timeline.
    pub fn compare_change(&self, change: usize) -> Option<std::cmp::Ordering> {
        self.lineage(self.tip).any(|node| node == change).then(|| change.cmp(&self.node))
    }

    /// Makes the current board count as an unsaved edit, as a recovered one does.
    pub fn mark_unsaved(&mut self) {
        self.nodes[self.node].last_edit = Some(self.node);
    }

    /// Whether the board on show has one.
    pub fn shows_unsaved_edits(&self) -> bool {
        self.is_unsaved(self.now())
    }

    /// Undoes as far as the latest board with unsaved edits.
    pub async fn undo_to_unsaved(&mut self) -> Result<(), Error> {
        let (mut left, Some(goal)) = (self.now(), self.last_unsaved()) else { return Ok(()) };
        if left != goal {
            self.restore(goal).await?;
        }
        while left != goal {
            self.redo.push(left);
            (left, self.gesture) = (self.undo.pop().expect("undo leads to the goal"), None);
        }
        Ok(())
    }

    /// Notes that the board on show is saved, and with it each edit that led there.
    pub fn mark_saved(&mut self) {
        let edits: Vec<usize> = self.lineage(self.node).filter_map(|node| self.nodes[node].last_edit).collect();
        self.saved_edits.extend(edits);
    }

    /// Whether the patterns that were opened and pasted are past the budget on their own, so that the next start
    /// has to forget them.
    pub fn is_full(&self) -> bool {
        self.essential_bytes() > self.budget
    }

    pub fn now(&self) -> Moment {
        Moment { node: self.node, generation: self.simulation.generation(), tip: self.tip }
    }

    /// Notes that the board has gone on from `before`.
    fn remember(&mut self, before: Moment, gesture: Option<Gesture>) {
        let gesture = match (self.gesture, gesture) {
            (Some(Gesture::Stroke { while_running: true, .. }), Some(Gesture::Running)) => self.gesture,
            _ => gesture,
        };
        if before != self.now() {
            if gesture.is_none() || gesture != self.gesture {
                self.undo.push(before);
            }
            self.gesture = gesture;
            self.redo.clear();
        }
    }

    fn add(&mut self, before: Moment, change: Change, replaced: Option<Replaced>, gesture: Option<Gesture>) {
        let parent = (!matches!(change, Change::Start(_))).then_some(before.node);
        (self.node, self.tip) = (self.nodes.len(), self.nodes.len());
        let root = parent.map_or(self.node, |parent| self.nodes[parent].root);
        let inherited = parent.and_then(|parent| self.nodes[parent].last_edit);
        let last_edit = if matches!(change, Change::Edit(_)) { Some(self.node) } else { inherited };
        self.nodes.push(Node { change, generation: self.simulation.generation(), parent, root, last_edit, replaced });
        self.remember(before, gesture);
        self.trim();
    }

    /// Replaces the board. It can be undone, unless the history [is full](Self::is_full).
    pub async fn start(&mut self, start: Start) -> Result<(), Error> {
        let (backend, progress, before) =
            (self.simulation.backend().clone(), self.simulation.progress.clone(), self.now());
        if self.is_full() {
            *self = Self::new(&backend, start, self.budget, &progress).await?;
        } else {
            self.simulation = start.load(&backend, &progress).await?;
            self.checkpoints.start_over();
            self.add(before, Change::Start(start), None, None);
        }
        Ok(())
    }

    pub async fn edit(&mut self, edit: Edit, gesture: Option<Gesture>) -> Result<(), Error> {
        let (before, most_bytes) = (self.now(), (self.budget / 8).min(1 << 23));
        let replaced = self.simulation.edit_keeping(&edit, most_bytes).await?;
        self.add(before, Change::Edit(edit), replaced, gesture);
        Ok(())
    }

    /// Makes `changes` as one undo. On an error, it takes back those that were made.
    pub async fn as_one<T>(&mut self, changes: impl AsyncFnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let (before, depth) = (self.now(), self.undo.len());
        let outcome = changes(self).await;
        self.undo.truncate(depth + 1);
        if outcome.is_err() && self.now() != before {
            let progress = std::mem::take(&mut self.simulation.progress);
            let restored = self.restore(before).await;
            self.simulation.progress = progress;
            restored.map(|()| self.undo.truncate(depth))?;
        }
        outcome
    }

    pub async fn reshape(&mut self, rule: Rule, universe: Universe) -> Result<(), Error> {
        let before = self.now();
        self.simulation.reshape(rule, universe).await?;
        self.add(before, Change::Reshape(rule, universe), None, None);
        Ok(())
    }

    /// The changes that the board has gone back past, the last first.
    fn list_later_nodes(&self) -> impl Iterator<Item = usize> {
        self.lineage(self.tip).take_while(|&node| node != self.node)
    }

    /// The generations of the first and the last change that the board has gone back past.
    pub fn get_later_changes(&self) -> Option<[u64; 2]> {
        Some([self.list_later_nodes().last()?, self.tip].map(|node| self.nodes[node].generation))
    }

    /// How many of `generations` one call of [`Self::run`] may step.
    pub fn limit_generations(&self, generations: u64) -> u64 {
        self.get_later_changes().map_or(generations, |[next, _]| generations.min(next - self.simulation.generation()))
    }

    /// Applies the later changes that the board has reached. After an error they are left to undo.
    async fn apply_reached_changes(&mut self) -> Result<(), Error> {
        let is_reached = |node: &usize| self.nodes[*node].generation == self.simulation.generation();
        for index in self.list_later_nodes().filter(is_reached).collect::<Vec<usize>>().into_iter().rev() {
            let node = &self.nodes[index];
            let outcome = self.simulation.watched_by(Progress::default(), async |board| node.apply(board).await).await;
            outcome.inspect_err(|_| self.tip = self.node)?;
            self.node = index;
        }
        Ok(())
    }

    /// Lets `step` run the board on, within [`Self::limit_generations`], and takes a checkpoint when one is due.
    pub async fn run<T>(&mut self, step: impl AsyncFnOnce(&mut Simulation) -> Result<T, Error>) -> Result<T, Error> {
        let (before, began) = (self.now(), (self.checkpoints.clock)());
        let stepped = step(&mut self.simulation).await;
        let outcome = self.apply_reached_changes().await.and(stepped);
        self.remember(before, Some(Gesture::Running));
        if outcome.is_ok() && self.checkpoints.after_stepping(&mut self.simulation, self.node, began).await? {
            self.trim();
        }
        outcome
    }

    /// Runs on or goes back to a generation, but to none before the start.
    pub async fn go_to(&mut self, generation: u64, gesture: Option<Gesture>) -> Result<(), Error> {
        let (before, generation) = (self.now(), generation.max(self.first_generation()));
        if generation < before.generation {
            let node = self.find_node_at(generation).expect("the start is early enough");
            self.restore(Moment { node, generation, ..before }).await?;
            self.remember(before, gesture);
        }
        while let count @ 1.. = self.limit_generations(generation - self.simulation.generation()) {
            self.run(async |simulation| step(simulation, count).await).await?;
        }
        Ok(())
    }

    /// The [change number](Self::change_number) that this board had at an earlier `generation`.
    pub fn find_node_at(&self, generation: u64) -> Option<usize> {
        self.lineage(self.node).find(|&node| self.nodes[node].generation <= generation)
    }

    pub async fn undo(&mut self) -> Result<(), Error> {
        self.travel(|history| (&mut history.undo, &mut history.redo)).await
    }

    pub async fn redo(&mut self) -> Result<(), Error> {
        self.travel(|history| (&mut history.redo, &mut history.undo)).await
    }

    /// Goes to the last moment of one stack, and puts the present on the other.
    async fn travel(&mut self, stacks: fn(&mut Self) -> (&mut Vec<Moment>, &mut Vec<Moment>)) -> Result<(), Error> {
        let (before, Some(&goal)) = (self.now(), stacks(self).0.last()) else { return Ok(()) };
        self.restore(goal).await?;
        let (from, to) = stacks(self);
        from.pop();
        to.push(before);
        self.gesture = None;
        Ok(())
    }

    /// A node and those before it, back to its start.
    fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The edits that lead from `earlier` to `later` within one generation, the last first.
    fn edits_between(&self, earlier: Moment, later: Moment) -> Option<Vec<usize>> {
        let is_edit = |node: &Node| matches!(node.change, Change::Edit(_)) && node.generation == later.generation;
        let edits: Vec<usize> =
            self.lineage(later.node).take_while(|&node| node != earlier.node && is_edit(&self.nodes[node])).collect();
        (earlier.generation == later.generation && self.nodes[*edits.last()?].parent == Some(earlier.node))
            .then_some(edits)
    }

    /// Makes the board what it was at `goal`. On an error it stays as it is.
    async fn restore(&mut self, goal: Moment) -> Result<(), Error> {
        let undoable = |edits: &Vec<usize>| edits.iter().all(|&node| self.nodes[node].replaced.is_some());
        let (back, forth) =
            (self.edits_between(goal, self.now()).filter(undoable), self.edits_between(self.now(), goal));
        if let Some(edits) = back {
            for replaced in edits.iter().flat_map(|&node| &self.nodes[node].replaced) {
                self.simulation.put_back(replaced).await?;
            }
        } else if let Some(edits) = forth {
            for node in edits.iter().rev().map(|&node| &self.nodes[node]) {
                self.simulation
                    .watched_by(Progress::default(), async |simulation| node.apply(simulation).await)
                    .await?;
            }
        } else {
            self.simulation = self.replay(goal, &self.simulation.backend().clone()).await?;
        }
        (self.node, self.tip) = (goal.node, goal.tip);
        Ok(())
    }

    /// The latest board with unsaved edits, or else the one on show, built again from its recipe. It needs nothing of
    /// the device that it was on.
    pub async fn rebuilt_on(&mut self, backend: &Backend) -> Result<Simulation, Error> {
        self.replay(self.last_unsaved().unwrap_or(self.now()), backend).await
    }

    /// Builds the board at `goal` from the nearest checkpoint or start.
    async fn replay(&mut self, goal: Moment, backend: &Backend) -> Result<Simulation, Error> {
        self.simulation.shed();
        let (progress, began) = (&self.simulation.progress, (self.checkpoints.clock)());
        let (mut moment, mut later) = (goal, Vec::<&Node>::new());
        let mut simulation = loop {
            let node = &self.nodes[moment.node];
            match (self.checkpoints.nearest(moment.node, moment.generation), &node.change, node.parent) {
                (Some(checkpoint), ..) => break Simulation::from_checkpoint(backend, checkpoint, progress).await?,
                (None, Change::Start(start), _) => break start.load(backend, progress).await?,
                (None, _, parent) => {
                    moment = Moment {
                        node: parent.expect("only a start has no parent"),
                        generation: node.generation,
                        ..goal
                    }
                }
            }
            later.push(node);
        };
        let run_to = async |simulation: &mut Simulation, generation: u64| match generation - simulation.generation() {
            0 => Ok(()),
            generations => step(simulation, generations).await,
        };
        for node in later.into_iter().rev() {
            run_to(&mut simulation, node.generation).await?;
            node.apply(&mut simulation).await?;
        }
        let (from, stride) = (simulation.generation(), simulation.engine().stride());
        let early = (goal.generation - from).saturating_sub(STEPS_BACK);
        run_to(&mut simulation, from + early - early % stride).await?;
        // Many edits are as slow to make again as many generations.
        if (early > STEPS_BACK || moment.node != goal.node) && self.checkpoints.was_slow(began) {
            self.checkpoints.take(&mut simulation, goal.node).await?;
            self.trim();
        }
        run_to(&mut simulation, goal.generation).await?;
        Ok(simulation)
    }

    fn essential_bytes(&self) -> u64 {
        let bytes = |node: &Node| match &node.change {
            Change::Start(Start::Pattern(pattern)) => pattern.cells.bytes(),
            Change::Edit(Edit::Paste(cells) | Edit::Erase(cells)) => cells.bytes(),
            _ => 0,
        };
        self.nodes.iter().map(|node| bytes(node) + size_of::<Node>() as u64).sum()
    }

    /// Drops shortcuts until all fits the budget: checkpoints, then the cells that old edits replaced.
    fn trim(&mut self) {
        let replaced_bytes = |node: &Node| node.replaced.as_ref().map_or(0, |replaced| replaced.cells.bytes());
        let mut bytes = self.essential_bytes() + self.nodes.iter().map(replaced_bytes).sum::<u64>();
        self.checkpoints.thin(self.budget.saturating_sub(bytes));
        for node in &mut self.nodes {
            if bytes > self.budget {
                bytes -= replaced_bytes(node);
                node.replaced = None;
            }
        }
    }
}

impl Node {
    async fn apply(&self, simulation: &mut Simulation) -> Result<(), Error> {
        match &self.change {
            Change::Start(_) => unreachable!("a start follows nothing"),
            Change::Edit(edit) => simulation.edit(edit).await,
            Change::Reshape(rule, universe) => simulation.reshape(*rule, *universe).await,
        }
    }
}
