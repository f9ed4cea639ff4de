//! Counts the objects of many patterns, on all cores.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{classifier::Classifier, kind::Objects, lifespan::settle};
use crate::{
    engine::{Backend, EngineKind, Error},
    host::lock,
    model::{pattern::Header, progress::Progress, topology::Universe},
    simulation::{Simulation, start::Start},
};

/// A pattern on the plane with no more cells in its box shares the machine. Any other has it alone.
const SMALL_AREA: u64 = 1 << 16;
/// Making a board takes about as long as a soup does. So one serves for this many, which bounds what it piles up.
const RUNS_A_BOARD: usize = 16;

/// What one thread keeps from run to run.
#[derive(Default)]
struct Worker {
    classifier: Option<Classifier>,
    board: Option<Simulation>,
    runs: usize,
}

impl Worker {
    async fn count(
        &mut self,
        backend: &Backend,
        start: &Start,
        generations: u64,
        progress: &Progress,
    ) -> Result<Objects, Error> {
        let (Header { rule, universe, generation, .. }, is_small) = (start.header(), is_small(start));
        let classifier = Classifier::kept_in(&mut self.classifier, rule)?;
        self.runs += 1;
        let fits = |board: &Simulation| {
            (board.rule(), board.universe(), board.engine().kind()) == (rule, universe, EngineKind::HashLife)
        };
        let mut board = match self
            .board
            .take()
            .filter(|board| fits(board) && is_small && !self.runs.is_multiple_of(RUNS_A_BOARD))
        {
            Some(mut board) => board.start_over(start.ink(), generation).await.map(|()| board)?,
            None => start.load(backend, progress).await?,
        };
        let now = board.checkpoint().await?.into();
        let settled = settle(&mut board, now, classifier, (generations, 0)).await?;
        self.board = (is_small && settled.is_some()).then_some(board);
        Ok(settled.map(|(lifespan, ash)| Objects { lifespan: Some(lifespan), counts: ash.counts }).unwrap_or_default())
    }
}

fn is_small(start: &Start) -> bool {
    start.header().universe == Universe::UNBOUNDED && start.ink().reach().unwrap_or_default().area() <= SMALL_AREA
}

/// Gives `take` the objects of each of `count` starts, in any order. It stops at the first error that `take` returns.
pub(crate) fn count_all<E: From<Error> + Send>(
    (backend, generations, progress): (&Backend, u64, &Progress),
    count: usize,
    start: impl Fn(usize) -> Result<Start, E> + Sync,
    take: impl FnMut(usize, Result<Objects, E>) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (next, whole_machine, take) = (AtomicUsize::new(0), Mutex::new(()), Mutex::new(take));
    let (shared, part) =
        if count > 1 { (backend.on_one_thread(), progress.part()) } else { (backend.clone(), progress.clone()) };
    let work = || -> Result<(), E> {
        let mut worker = Worker::default();
        while let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|&index| index < count) {
            progress.report(index as u64, count as u64).map_err(Error::from)?;
            let objects = start(index).and_then(|start| {
                let turn = (!is_small(&start)).then(|| lock(&whole_machine));
                let backend = if turn.is_some() { backend } else { &shared };
                Ok(pollster::block_on(worker.count(backend, &start, generations, &part))?)
            });
            progress.check().map_err(Error::from)?;
            lock(&take)(index, objects)?;
        }
        Ok(())
    };
    // These are threads of their own, because a large pattern needs rayon's.
    std::thread::scope(|scope| {
        let stopping = || work().inspect_err(|_| next.store(count, Relaxed));
        let threads: Vec<_> = (0..rayon::current_num_threads().min(count)).map(|_| scope.spawn(stopping)).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
