//! Runs a board until it has settled, and then finds the generation at which it did.

use std::{num::NonZeroU64, sync::Arc};

use super::{ash::Ash, classifier::Classifier};
use crate::{
    engine::Error,
    model::progress::Progress,
    simulation::{Checkpoint, Simulation, populations::step_counting, run::step},
};

/// Looks are a multiple of this apart. It is a multiple of the common periods, so ash has one population at all of them.
const GAP: u64 = 120;
/// The window at such a look, which covers those periods but for a few.
const USUAL_WINDOW: u64 = 32;
/// Rarer periods are looked for each time that the run has doubled from here, with a window that grows with it.
const FIRST_LONG_LOOK: u64 = 1024;
const LONGEST_WINDOW: u64 = 4096;
/// A board with a side below this is tried with a short window too, as a ship's track may wrap it.
const SMALL_SIDE: i64 = 128;
/// Ships that take longer than this to come round a board are not waited for.
const LONGEST_LAP: u64 = 1 << 24;
/// A pattern on the plane explodes once it has this many times as many cells as it had, and at least so many.
const EXPLOSION: (u128, u128) = (64, 1 << 22);

/// A board that has settled, unless its ships have yet to come round.
struct Candidate {
    ash: Ash,
    board: Arc<Checkpoint>,
}

struct Search<'a> {
    simulation: &'a mut Simulation,
    classifier: &'a mut Classifier,
    most_places: usize,
    /// The start, and the last two doublings of the run.
    checkpoints: Vec<Arc<Checkpoint>>,
}

impl Search<'_> {
    fn examine(&mut self, board: Arc<Checkpoint>, longest: u64) -> Result<Option<Candidate>, Error> {
        let (universe, progress) = (self.simulation.universe(), &self.simulation.progress);
        let is_small =
            [universe.size().width, universe.size().height].iter().any(|side| (1..SMALL_SIDE).contains(side));
        for window in
            [is_small.then_some(4), Some(USUAL_WINDOW), Some(longest).filter(|&longest| longest > USUAL_WINDOW)]
                .into_iter()
                .flatten()
        {
            if let Some(ash) = Ash::of(
                self.classifier,
                (universe, board.generation, board.snapshot.cells()),
                (window, self.most_places),
                progress,
            )? {
                return Ok(Some(Candidate { ash, board }));
            }
        }
        Ok(None)
    }

    /// Runs until the board is seen to have settled, or surely did not within `generations`.
    async fn run(&mut self, generations: u64, progress: &Progress) -> Result<Option<Candidate>, Error> {
        let (start, first) = (self.simulation.generation(), self.simulation.census().await?.population);
        // Ships take a while to get clear of the ash, and long periods to be looked for.
        let end = generations.saturating_add((generations / 4).max(4 * LONGEST_WINDOW + GAP)).min(u64::MAX - start);
        let (mut last, mut doubling, mut waiting) = (first, (FIRST_LONG_LOOK, first), None::<Candidate>);
        loop {
            let before = self.simulation.generation() - start;
            let due =
                waiting.as_ref().and_then(|waiting| (waiting.ash.generation - start).checked_add(waiting.ash.lap?));
            if before >= due.unwrap_or(end) {
                return Ok(None);
            }
            // Most boards settle long before the limit, so the bar goes by doublings.
            let doublings = |generations: u64| ((generations as f64 / GAP as f64).ln_1p() * 1e3) as u64;
            progress.report(doublings(before), doublings(end))?;
            let elapsed = before.saturating_add((before / 8).max(1).next_multiple_of(GAP)).min(due.unwrap_or(end));
            step(self.simulation, elapsed - before).await?;
            let (generation, population) = (start + elapsed, self.simulation.census().await?.population);
            if let Some(candidate) =
                waiting.take().filter(|waiting| waiting.ash.population_at(generation) == population)
            {
                if Some(elapsed) != due {
                    (waiting, last) = (Some(candidate), population);
                    continue;
                }
                if self.simulation.cells().await? == *candidate.board.snapshot.cells() {
                    return Ok(Some(candidate));
                }
            }
            if self.simulation.universe().board().is_none()
                && population > EXPLOSION.1.max(EXPLOSION.0.saturating_mul(first))
            {
                return Ok(None);
            }
            let mut window = (std::mem::replace(&mut last, population) == population).then_some(USUAL_WINDOW);
            if elapsed >= doubling.0 {
                // What has gained a quarter in half of its run is still growing.
                window = (population <= doubling.1 + doubling.1 / 4 + 64)
                    .then_some((elapsed / 4).min(LONGEST_WINDOW))
                    .or(window);
                doubling = (doubling.0.saturating_mul(2), population);
                self.checkpoints.drain(1..self.checkpoints.len().max(2) - 1);
                self.checkpoints.push(self.simulation.checkpoint().await?.into());
            }
            let Some(window) = window else { continue };
            // A board that has settled already is counted as it was given.
            let mut found = if before == 0 { self.examine(self.checkpoints[0].clone(), window)? } else { None };
            if found.is_none() {
                let board = match self.checkpoints.last().filter(|last| last.generation == generation) {
                    Some(last) => last.clone(),
                    None => self.simulation.checkpoint().await?.into(),
                };
                found = self.examine(board, window)?;
            }
            match found.as_ref().and_then(|found| found.ash.lap) {
                None if found.is_some() => return Ok(found),
                Some(lap) if lap <= LONGEST_LAP && elapsed < end => {
                    let mut candidate = found.expect("it has a lap");
                    // It may be of the start, and so have come round already.
                    candidate.ash.lap = Some((generation + 1 - candidate.ash.generation).next_multiple_of(lap));
                    waiting = Some(candidate);
                }
                _ => {}
            }
        }
    }

    /// The first generation from which the board stays just the objects that it was found to end with.
    async fn lifespan(&mut self, Candidate { ash, board }: &Candidate) -> Result<u64, Error> {
        self.checkpoints.retain(|checkpoint| checkpoint.generation < ash.generation);
        if self.checkpoints.is_empty() {
            return Ok(ash.generation);
        }
        let quiet = ash.quiet(&self.classifier.law, board.snapshot.cells());
        let is_ash = |checkpoint: &Checkpoint| {
            let (generation, cells) = (checkpoint.generation, checkpoint.snapshot.cells());
            cells.population() == ash.population_at(generation)
                && cells.expanded().difference(&quiet[((ash.generation - generation) % 2) as usize])
                    == ash.lively_at(generation)
        };
        let mut settled = board.clone();
        while let Some(checkpoint) = self.checkpoints.pop_if(|checkpoint| is_ash(checkpoint)) {
            settled = checkpoint;
        }
        if let Some(unsettled) = std::mem::take(&mut self.checkpoints).pop() {
            settled = self.bisect(unsettled, settled, is_ash).await?;
        }
        // Ships can touch and then recover, so the board may match its ash before it has settled too.
        while let Some(encounter) = ash.find_last_encounter(settled.generation, &quiet)
            && let Some(deviation) = self.find_last_deviation(ash, &settled, encounter).await?
        {
            self.simulation.restore(&settled).await?;
            step(self.simulation, deviation - settled.generation).await?;
            let unsettled = self.simulation.checkpoint().await?.into();
            settled = self.bisect(unsettled, board.clone(), is_ash).await?;
        }
        Ok(settled.generation)
    }

    /// A generation after `unsettled`, and up to `settled`, that `is_ash` while the one before it is not.
    async fn bisect(
        &mut self,
        mut unsettled: Arc<Checkpoint>,
        mut settled: Arc<Checkpoint>,
        is_ash: impl Fn(&Checkpoint) -> bool,
    ) -> Result<Arc<Checkpoint>, Error> {
        while settled.generation - unsettled.generation > 1 {
            if self.simulation.generation() != unsettled.generation {
                self.simulation.restore(&unsettled).await?;
            }
            // HashLife is quickest at powers of two.
            step(self.simulation, (settled.generation - unsettled.generation).next_power_of_two() / 2).await?;
            match Arc::new(self.simulation.checkpoint().await?) {
                middle if is_ash(&middle) => settled = middle,
                middle => unsettled = middle,
            }
        }
        Ok(settled)
    }

    /// The last generation from `start` to just after `encounter` at which the population is not that of `ash`.
    async fn find_last_deviation(
        &mut self,
        ash: &Ash,
        start: &Checkpoint,
        encounter: u64,
    ) -> Result<Option<u64>, Error> {
        let (mut deviation, end) = (None, ash.generation.min(encounter.saturating_add(1)));
        let compare = |generation: u64, population: u128| -> Result<(), Error> {
            if population != ash.population_at(generation) {
                deviation = Some(generation);
            }
            Ok(())
        };
        self.simulation.restore(start).await?;
        step_counting(self.simulation, end - start.generation, NonZeroU64::MIN, compare).await?;
        Ok(deviation)
    }
}

/// The board's lifespan and its ash, with up to `most_places` for each kind, unless it takes over `generations` to settle.
/// `now` is a checkpoint of it as it is. It is left at some generation on the way, or past it.
pub(crate) async fn settle(
    simulation: &mut Simulation,
    now: Arc<Checkpoint>,
    classifier: &mut Classifier,
    (generations, most_places): (u64, usize),
) -> Result<Option<(u64, Ash)>, Error> {
    let (start, progress) = (simulation.generation(), simulation.progress.clone());
    let search = async |simulation: &mut Simulation| {
        let mut search = Search { simulation, classifier, most_places, checkpoints: vec![now] };
        let Some(candidate) = search.run(generations, &progress).await? else { return Ok(None) };
        let lifespan = search.lifespan(&candidate).await?;
        Ok((lifespan - start <= generations).then_some((lifespan, candidate.ash)))
    };
    simulation.watched_by(progress.part(), search).await
}
