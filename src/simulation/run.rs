//! The one loop that runs a board. Whoever drives it gets control back every few milliseconds.

use std::{num::NonZeroU64, ops::Range, time::Duration};

use web_time::Instant;

use super::board::Simulation;
use crate::{engine::Error, model::census::Fingerprint};

/// Censuses are read back together, so that the engine does not wait for each: this many, or this long of them.
const BATCH: (usize, Duration) = (256, Duration::from_millis(40));

/// A generation, and what was counted at it.
pub(crate) type Sample = (u64, Fingerprint);

/// Long work on a board that can be left after any moment of it.
pub(crate) trait Resumable: Sized {
    /// Works for a moment, and tells whether there is more to do. It adds the samples that it takes, before an
    /// error too.
    async fn resume(&mut self, simulation: &mut Simulation, samples: &mut Vec<Sample>) -> Result<bool, Error>;

    /// Does all the rest, and gives each sample to `take`.
    async fn complete<E: From<Error>>(
        &mut self,
        simulation: &mut Simulation,
        mut take: impl FnMut(Sample) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut samples: Vec<Sample> = Vec::new();
        loop {
            let has_more = self.resume(simulation, &mut samples).await;
            samples.drain(..).try_for_each(&mut take)?;
            if !has_more? {
                return Ok(simulation.finish().await?);
            }
        }
    }
}

/// A run up to some generation, which may take a census now and then.
pub(crate) struct Run {
    end: u64,
    /// The generations against which its progress is reported.
    whole: Range<u64>,
    /// The generation of the next census, and the generations from each to the next.
    sampling: Option<(u64, NonZeroU64)>,
}

impl Run {
    /// For `generations` from where the board is.
    pub fn new(simulation: &Simulation, generations: u64) -> Result<Self, Error> {
        let end = simulation.end_after(generations)?;
        Ok(Self { end, whole: simulation.generation()..end, sampling: None })
    }

    /// With a census of its first generation, and of each `every`th from it.
    pub fn sampling(self, every: NonZeroU64) -> Self {
        Self { sampling: Some((self.whole.start, every)), ..self }
    }

    /// As a part of a longer run.
    pub fn within(self, whole: Range<u64>) -> Self {
        Self { whole, ..self }
    }

    async fn run_on(&mut self, simulation: &mut Simulation, sampled: &mut Vec<u64>) -> Result<(), Error> {
        let began = Instant::now();
        loop {
            let stop = self.sampling.map_or(self.end, |(next, _)| next.min(self.end));
            if simulation.generation() < stop {
                let Range { start, end } = self.whole;
                simulation.progress.report(simulation.generation() - start, end - start)?;
                simulation.advance(stop - simulation.generation()).await?;
            }
            if let Some((now, every)) = self.sampling.filter(|&(next, _)| next == simulation.generation()) {
                simulation.start_fingerprint().await?;
                sampled.push(now);
                self.sampling = now.checked_add(every.get()).map(|next| (next, every));
            }
            let is_batching = (1..BATCH.0).contains(&sampled.len()) && began.elapsed() < BATCH.1;
            if !is_batching || simulation.generation() == self.end {
                return Ok(());
            }
        }
    }
}

impl Resumable for Run {
    async fn resume(&mut self, simulation: &mut Simulation, samples: &mut Vec<Sample>) -> Result<bool, Error> {
        let mut sampled: Vec<u64> = Vec::new();
        let outcome = self.run_on(simulation, &mut sampled).await;
        if !sampled.is_empty() {
            samples.extend(sampled.into_iter().zip(simulation.take_fingerprints().await?));
        }
        outcome.map(|()| simulation.generation() < self.end)
    }
}

/// Runs `generations` more and waits for them.
pub(crate) async fn step(simulation: &mut Simulation, generations: u64) -> Result<(), Error> {
    Run::new(simulation, generations)?.complete(simulation, |_| Ok(())).await
}
