//! One universe in a store: steps it, changes it and copies from it, and finds the memory for each.

use std::{
    sync::{Mutex, atomic::AtomicBool, atomic::Ordering::Relaxed},
    time::Duration,
};

use foldhash::HashMap;
use web_time::Instant;

use super::{
    HashLife,
    arena::Full,
    collect::Keep,
    counter::Counter,
    evolve::{Evolver, Slice, Step, Stop},
    foresight::Foresight,
    kernel::{Kernel, Scratch},
    pace::Pace,
    store::{Spares, Store, Tag, Writer},
};
use crate::{
    dense::EngineError,
    engine::interface::Populations,
    host::lock,
    model::{
        census::Fingerprint,
        progress::Progress,
        quadtree::{Id, MAX_LEVEL, Root, Summary},
        rule::Rule,
    },
};

/// How long one call works, and how long a step has to take before other threads are woken for it.
const SLICE_TIME: Duration = Duration::from_millis(16);
const SOLO_TIME: Duration = Duration::from_micros(500);
/// Past this many bytes, a run of many short steps collects long before memory is full. Little of it is used again.
const EARLY_BYTES: u64 = 512 << 20;
const EARLY_STEPS: u64 = 256;
/// A step that fills the memory this often is too long for it.
const MOST_COLLECTIONS: u32 = 3;
/// Tags of different counts that are remembered.
const MOST_TAGS: usize = 1 << 16;

pub(super) struct Forest {
    pub store: Store,
    pub root: Root,
    pub collections: u64,
    settings: HashLife,
    rule: Rule,
    kernel: Option<Kernel>,
    /// For each thread that has worked.
    spares: Vec<Spares>,
    scratches: Vec<Scratch>,
    counter: Counter,
    foresight: Foresight,
    pub pace: Pace,
    /// By generations and phase.
    tags: HashMap<(u64, u64), Tag>,
    last_tag: Tag,
    slices: u32,
    /// Since the last collection: the steps that were done, and the bytes that it left.
    since_collection: (u64, u64),
    collections_in_step: u32,
}

impl Forest {
    pub fn new(rule: Rule, settings: HashLife) -> Result<Self, EngineError> {
        // The rest is for counting and for the collector's marks.
        let store = Store::new(rule.planes(), Kernel::needs_blocks(rule), settings.memory() / 8 * 7)
            .ok_or(EngineError::OutOfMemory { mebibytes: 0 })?;
        Ok(Self {
            store,
            root: Root::EMPTY,
            collections: 0,
            settings,
            rule,
            kernel: None,
            spares: vec![Spares::default()],
            scratches: Vec::new(),
            counter: Counter::default(),
            foresight: Foresight::default(),
            pace: Pace::default(),
            tags: HashMap::default(),
            last_tag: 0,
            slices: 0,
            since_collection: (0, 0),
            collections_in_step: 0,
        })
    }

    pub fn out_of_memory(&self) -> EngineError {
        EngineError::OutOfMemory { mebibytes: self.settings.memory() >> 20 }
    }

    pub fn compile(&mut self) {
        self.kernel.get_or_insert_with(|| Kernel::new(self.rule, fearless_simd::Level::new()));
    }

    /// There is none if `root` has a cell past the edge of the plane.
    fn count_of(&mut self, root: Root) -> Option<(Fingerprint, Summary)> {
        if self.counter.bytes() > (self.settings.memory() / 16).min(EARLY_BYTES) {
            self.counter = Counter::default();
        }
        let (summary, hash) = (root.level <= MAX_LEVEL).then(|| self.counter.count(&self.store, root))?;
        Some((Fingerprint { census: summary.census(root.square())?, hash }, summary))
    }

    pub fn count(&mut self) -> (Fingerprint, Summary) {
        self.count_of(self.root).expect("no step or edit leaves the plane")
    }

    pub fn foresee(&mut self, generation: u64, progress: &Progress) -> Option<Populations> {
        self.compile();
        let (kernel, phase) =
            (self.kernel.as_ref().filter(|kernel| !kernel.has_blocks())?, generation % self.rule.phases());
        let most_bytes = (self.settings.memory() / 24).min(EARLY_BYTES);
        self.foresight.populations((&self.store, kernel), (self.root, phase), most_bytes, progress)
    }

    /// Makes the root what `change` gives. On an error it stays as it is.
    pub fn change(
        &mut self,
        mut change: impl FnMut(&mut Writer, Root) -> Result<Root, Full>,
    ) -> Result<(), EngineError> {
        let (progress, mut has_collected) = (&Progress::default(), false);
        loop {
            if let Ok(root) = change(&mut Writer { store: &self.store, spares: &mut self.spares[0] }, self.root) {
                self.root = root;
                return Ok(());
            }
            self.store.give_back(&mut self.spares);
            if !self.store.grow([0; 2], progress) {
                self.shed();
                if std::mem::replace(&mut has_collected, true) || !self.store.grow([0; 2], progress) {
                    return Err(self.out_of_memory());
                }
            }
        }
    }

    /// Makes room ahead for a tree, so that copying it in is not stopped again and again.
    pub fn reserve(&mut self, nodes_and_leaves: [u64; 2]) {
        self.store.give_back(&mut self.spares);
        self.store.grow(nodes_and_leaves, &Progress::default());
    }

    /// Gives back all the memory that the universe itself does not need.
    pub fn shed(&mut self) {
        self.collect(&mut Vec::new(), Keep::OwnResults, &Progress::default());
    }

    fn collect(&mut self, unfinished: &mut Vec<Id>, keep: Keep, progress: &Progress) {
        self.store.give_back(&mut self.spares);
        unfinished.push(self.root.id);
        if self.store.collect(unfinished, keep, progress).is_ok() {
            (self.counter, self.foresight) = Default::default();
            self.since_collection = (0, self.store.bytes());
            self.collections += 1;
        }
        self.root.id = unfinished.pop().expect("it was pushed");
    }

    /// Works for a moment on a step from `generation`, of at most `limit` generations. Gives how many if it is done,
    /// and else 0.
    pub fn advance(&mut self, generation: u64, limit: u64, progress: &Progress) -> Result<u64, EngineError> {
        self.compile();
        // Full steps are even, so a rule that strobes can share their results if all start from an even generation.
        let (phase, began) = (generation % self.rule.phases(), Instant::now());
        let generations = self.pace.step(if phase == 0 { limit } else { 1 });
        let step = self.plan(generations, phase);
        let is_long = self.pace.expected() >= SOLO_TIME;
        let (threads, time) = if is_long { (self.settings.threads(), SLICE_TIME) } else { (1, SOLO_TIME) };
        let outcome = self.work(&step, threads, began + time);
        self.pace.note(began.elapsed(), outcome.is_ok());
        match outcome {
            Ok(root) if root.level < MAX_LEVEL || self.count_of(root).is_some() => {
                self.finish_step(root, progress);
                return Ok(generations);
            }
            Ok(_) if generations == 1 => return Err(EngineError::EdgeOfThePlane),
            Ok(_) => self.pace.shorten(generations),
            Err((Stop::Full, unfinished)) => self.make_room(generations, unfinished, progress)?,
            Err((Stop::Told, _)) => {}
        }
        Ok(0)
    }

    fn plan(&mut self, generations: u64, phase: u64) -> Step {
        if self.tags.len() > MOST_TAGS {
            self.tags.clear();
        }
        // No tag is used twice, unless every result that had it is gone.
        if self.last_tag > Tag::MAX / 2 {
            self.store.forget_tags();
            (self.tags, self.last_tag) = (HashMap::default(), 0);
        }
        Step::new(generations, phase, (self.root, self.store.lowest + 1), |count| {
            *self.tags.entry((count, phase)).or_insert_with(|| {
                self.last_tag += 1;
                self.last_tag
            })
        })
    }

    /// Gives the new root, or else why it stopped and the nodes that it was in the middle of.
    fn work(&mut self, step: &Step, threads: usize, deadline: Instant) -> Result<Root, (Stop, Vec<Id>)> {
        self.slices = self.slices.wrapping_add(1);
        self.spares.resize(self.spares.len().max(threads), Spares::default());
        let kernel = self.kernel.as_ref().expect("it was compiled");
        self.scratches.resize_with(self.spares.len(), Scratch::default);
        let slice = Slice { step, kernel, number: self.slices, threads, deadline, is_over: AtomicBool::new(false) };
        let outcome: Mutex<Result<Root, (Stop, Vec<Id>)>> = Mutex::new(Err((Stop::Told, Vec::new())));
        let run = &|thread: usize, (spares, scratch): (&mut Spares, &mut Scratch)| {
            let mut evolver = Evolver::new(&slice, Writer { store: &self.store, spares }, scratch, thread);
            let own = evolver.root(self.root);
            slice.is_over.store(true, Relaxed);
            match (&mut *lock(&outcome), own) {
                (Err((reason, unfinished)), Err(stop)) => {
                    *reason = if stop == Stop::Full { stop } else { *reason };
                    unfinished.append(&mut evolver.unfinished);
                }
                (outcome, Ok(root)) => *outcome = Ok(root),
                (Ok(_), Err(_)) => {}
            }
        };
        let mut all = self.spares[..threads].iter_mut().zip(&mut self.scratches);
        let own = all.next().expect("there is a thread");
        match threads {
            1 => run(0, own),
            _ => rayon::in_place_scope(|scope| {
                (1..).zip(all).for_each(|(thread, other)| scope.spawn(move |_| run(thread, other)));
                run(0, own);
            }),
        }
        outcome.into_inner().expect("a thread that panics ends the scope")
    }

    fn finish_step(&mut self, root: Root, progress: &Progress) {
        self.root = root;
        self.since_collection.0 += 1;
        let (steps, left) = self.since_collection;
        if std::mem::take(&mut self.collections_in_step) == 0 && steps.is_multiple_of(4) {
            self.pace.relax();
        }
        if steps >= EARLY_STEPS && self.store.bytes() > EARLY_BYTES.max(4 * left) {
            self.collect(&mut Vec::new(), Keep::AllResults, progress);
        }
    }

    /// Grows the store, or else collects, more harshly if need be, or else shortens the step.
    fn make_room(&mut self, generations: u64, mut unfinished: Vec<Id>, progress: &Progress) -> Result<(), EngineError> {
        self.store.give_back(&mut self.spares);
        if self.store.grow([0; 2], progress) {
            return Ok(());
        }
        self.collections_in_step += 1;
        self.collect(&mut unfinished, Keep::AllResults, progress);
        if self.store.fullness() > 0.5 {
            self.collect(&mut unfinished, Keep::OwnResults, progress);
        }
        let is_tight = self.store.fullness() > 0.75 || self.collections_in_step > MOST_COLLECTIONS;
        if is_tight && generations > 1 {
            self.pace.shorten(generations);
            self.collections_in_step = 1;
        }
        if !self.store.grow([0; 2], progress) && progress.check().is_ok() {
            if generations == 1 {
                return Err(self.out_of_memory());
            }
            self.pace.shorten(generations);
        }
        Ok(())
    }
}
