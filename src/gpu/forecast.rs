//! What the host knows of how much of a board is awake. It hears from the device a submission or two late.

use super::{board::gpu_data::Activity, layout::TILE_ROWS, pace::Work};
use crate::dense::EngineError;

/// The awake tiles can grow about this many times over before the host hears of it.
const SPREAD: u64 = 1024;

/// How far the recording had got when a report was asked for.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    passes: u64,
    stirs: u64,
    stirred_tiles: u64,
}

pub(super) struct Forecast {
    tiles: u64,
    rim_tiles: u64,
    now: Mark,
    /// The last report, and when it was asked for.
    reported: (Activity, Mark),
    /// The tiles that each of its passes found awake.
    awake_tiles: u64,
    is_asleep: bool,
    /// The tiles that all reported passes found awake.
    pub stepped_tiles: u64,
    /// The tiles that all passes and edits so far were expected to write.
    pub written_tiles: u64,
    /// The share of the tiles stepped since the previous report that the tile kernel changed.
    pub occupancy: f64,
}

impl Forecast {
    pub fn new(tiles: u64, rim_tiles: u64) -> Self {
        let (now, reported) = (Mark::default(), (bytemuck::Zeroable::zeroed(), Mark::default()));
        Self {
            tiles,
            rim_tiles,
            now,
            reported,
            awake_tiles: 0,
            is_asleep: false,
            stepped_tiles: 0,
            written_tiles: 0,
            occupancy: 1.0,
        }
    }

    pub fn passes(&self) -> u64 {
        self.now.passes
    }

    /// The tiles that the next pass is expected to step.
    pub fn awake_tiles(&self) -> u64 {
        (self.awake_tiles + self.now.stirred_tiles - self.reported.1.stirred_tiles).min(self.tiles)
    }

    /// The same if every tile that may hold anything is woken, each with those beside it.
    pub fn seen_tiles(&self) -> u64 {
        let seen: u64 = self.reported.0.seen_tiles.iter().copied().map(u64::from).sum();
        (3 * seen + self.awake_tiles()).min(self.tiles)
    }

    /// Whether another pass like the last would find no tile awake.
    pub fn is_asleep(&self) -> bool {
        self.is_asleep
    }

    /// The work of `gates` for each texel of `tiles` that are expected, and of those that may wake besides.
    pub fn work(&self, tiles: u64, gates: f64) -> Work {
        let [expected, worst] = [tiles, tiles * SPREAD + self.rim_tiles]
            .map(|tiles| (tiles.min(self.tiles) * TILE_ROWS as u64) as f64 * gates);
        Work::dispatched(expected, worst)
    }

    /// Notes that `tiles` are woken by something other than a pass that tracks its changes.
    pub fn stir(&mut self, tiles: u64) {
        (self.now.stirs, self.is_asleep) = (self.now.stirs + 1, false);
        self.now.stirred_tiles += tiles;
        self.written_tiles += tiles;
    }

    pub fn count_pass(&mut self) {
        self.now.passes += 1;
        self.written_tiles += self.awake_tiles();
    }

    pub fn mark(&self) -> Mark {
        self.now
    }

    /// Takes in the device's totals as they were at `mark`, which is at least a pass after the last.
    pub fn take_report(&mut self, mark: Mark, totals: &Activity) -> Result<(), EngineError> {
        // Metal reports work that it killed as finished.
        if totals.passes[mark.passes as usize % 2] != mark.passes as u32 {
            return Err(EngineError::Device("the driver dropped some of the work".into()));
        }
        let (earlier, since) = std::mem::replace(&mut self.reported, (*totals, mark));
        let sum_increases = |now: [u32; 32], before: [u32; 32]| -> u64 {
            now.into_iter().zip(before).map(|(now, before)| u64::from(now.wrapping_sub(before))).sum()
        };
        let stepped = sum_increases(totals.awake_tiles, earlier.awake_tiles);
        self.occupancy = sum_increases(totals.changed_tiles, earlier.changed_tiles) as f64 / stepped.max(1) as f64;
        self.stepped_tiles += stepped;
        self.awake_tiles = stepped.div_ceil(mark.passes - since.passes);
        self.is_asleep = stepped == 0 && since.stirs == self.now.stirs;
        Ok(())
    }
}
