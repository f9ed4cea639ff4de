//! Copies of the board that make replays short: when one is worth taking, and which to let go.

use std::time::Duration;

use web_time::Instant;

use super::board::{Checkpoint, Simulation};
use crate::{engine::Error, host::IS_BROWSER};

/// Stepping that is quick enough to do again without a checkpoint.
const QUICK_REPLAY: Duration = Duration::from_millis(200);
/// Checkpoints take at most about one part in this many of the running time.
const SHARE: u32 = 20;
/// A low guess at how fast a board is read back.
const BYTES_PER_SECOND: f64 = if IS_BROWSER { 1e8 } else { 3e8 };
const MOST: usize = 256;

pub(super) struct Checkpoints {
    /// Each with the node of the history that it follows, the oldest first.
    kept: Vec<(usize, Checkpoint)>,
    /// The most host memory for one.
    most_bytes: u64,
    /// Stepping time since the last, and how much of it is worth another.
    since_last: Duration,
    gap: Duration,
    /// Tells the time.
    pub clock: fn() -> Instant,
}

impl Checkpoints {
    pub fn new(most_bytes: u64) -> Self {
        Self { kept: Vec::new(), most_bytes, since_last: Duration::ZERO, gap: QUICK_REPLAY, clock: Instant::now }
    }

    /// Forgets how long the last board took.
    pub fn start_over(&mut self) {
        (self.since_last, self.gap) = (Duration::ZERO, QUICK_REPLAY);
    }

    /// Whether what was done since `began` would be slow to do again.
    pub fn was_slow(&self, began: Instant) -> bool {
        (self.clock)() - began > QUICK_REPLAY
    }

    /// Counts the stepping since `began`, and takes a checkpoint if one is due. Tells whether one was.
    pub async fn after_stepping(
        &mut self,
        simulation: &mut Simulation,
        node: usize,
        began: Instant,
    ) -> Result<bool, Error> {
        self.since_last += (self.clock)() - began;
        if self.since_last <= self.gap {
            return Ok(false);
        }
        let cost = Duration::from_secs_f64(simulation.checkpoint_bytes().await? as f64 / BYTES_PER_SECOND);
        self.gap = QUICK_REPLAY.max(cost * SHARE);
        let is_due = self.since_last > self.gap;
        if is_due {
            self.since_last = Duration::ZERO;
            self.take(simulation, node).await?;
        }
        Ok(is_due)
    }

    /// A board that is too large gets none.
    pub async fn take(&mut self, simulation: &mut Simulation, node: usize) -> Result<(), Error> {
        let is_new =
            self.nearest(node, simulation.generation()).is_none_or(|last| last.generation < simulation.generation());
        if is_new && simulation.checkpoint_bytes().await? <= self.most_bytes {
            self.kept.push((node, simulation.checkpoint().await?));
        }
        Ok(())
    }

    /// The last that follows `node` and is no later than `generation`.
    pub fn nearest(&self, node: usize, generation: u64) -> Option<&Checkpoint> {
        let usable =
            self.kept.iter().filter(|(after, checkpoint)| *after == node && checkpoint.generation <= generation);
        usable.map(|(_, checkpoint)| checkpoint).max_by_key(|checkpoint| checkpoint.generation)
    }

    /// Drops some, so that the old ones thin out, until the rest fit in `budget`.
    pub fn thin(&mut self, budget: u64) {
        let (mut bytes, mut index) = (self.kept.iter().map(|(_, kept)| kept.snapshot.bytes()).sum::<u64>(), 0);
        while bytes > budget || self.kept.len() > MOST {
            index = if index < self.kept.len() / 2 { index } else { 0 };
            bytes -= self.kept.remove(index).1.snapshot.bytes();
            index += 1;
        }
    }
}
