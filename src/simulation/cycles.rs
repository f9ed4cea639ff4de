//! Notices that a running board repeats, whatever its period, so that whole cycles can be skipped.

use crate::{
    engine::{Engine, Error, Snapshot},
    model::{census::Fingerprint, progress::Progress},
};

/// The generations between two looks are a growing multiple of this, which is itself a multiple of every depth
/// and of the periods that are common in ash.
const GAP: u64 = 1440;
/// A larger board would take longer to read back for comparing than it is likely to save.
const MAX_CELLS: u64 = 1 << 28;

/// A generation, with what was counted.
type Look = (u64, Fingerprint);

/// It holds for a board that only runs. Any other change to the board needs a new one.
#[derive(Default)]
pub(super) struct CycleDetector {
    /// There is none until the board has run.
    next_look: Option<u64>,
    /// What later looks are compared with: the last, which finds short cycles soon, and one that is kept for twice
    /// as many looks each time, which finds any cycle in the end.
    last: Option<Look>,
    kept: Option<Look>,
    looks: u64,
    suspect: Option<Suspect>,
    period: Option<u64>,
}

/// A board whose hash was that of an earlier one. Equal hashes only suggest a cycle; comparing the cells confirms it.
struct Suspect {
    look: Look,
    cells: Snapshot,
    /// The periods that it could have and that have not been tried, the longest first.
    periods: Vec<u64>,
}

impl CycleDetector {
    /// The board's shortest period, if that is known.
    pub fn period(&self) -> Option<u64> {
        self.period
    }

    /// The most generations to run before [`Self::look`] is called again.
    pub fn until_next_look(&mut self, generation: u64) -> u64 {
        // A look was missed: the board was too large, or slept whole and was skipped past it.
        if self.next_look.is_some_and(|look| look <= generation) {
            *self = Self::default();
        }
        *self.next_look.get_or_insert(generation.saturating_add(GAP)) - generation
    }

    /// Compares the board with earlier ones, if that is due. Only multiples of `phases` can be its period.
    pub async fn look(
        &mut self,
        engine: &mut dyn Engine,
        generation: u64,
        phases: u64,
        progress: &Progress,
    ) -> Result<(), Error> {
        if self.next_look != Some(generation) || engine.held().area() > MAX_CELLS {
            return Ok(());
        }
        let now = (generation, engine.fingerprint().await?);
        if let Some(suspect) = &mut self.suspect {
            let period = suspect.periods.pop();
            if now.1 == suspect.look.1 && engine.snapshot(progress).await? == suspect.cells {
                *self = Self { period, next_look: Some(u64::MAX), ..Self::default() };
                return Ok(());
            }
        } else if let Some(cycle) = self.compare(now) {
            let (cells, periods) = (engine.snapshot(progress).await?, divisors(cycle, phases));
            self.suspect = Some(Suspect { look: now, cells, periods });
        }
        self.plan_next_look(generation);
        Ok(())
    }

    /// The generations since an earlier look that saw the same.
    fn compare(&mut self, now: Look) -> Option<u64> {
        let earlier = [self.last.replace(now), self.kept].into_iter().flatten().find(|(_, seen)| *seen == now.1);
        self.looks += 1;
        if self.looks.is_power_of_two() {
            self.kept = Some(now);
        }
        earlier.map(|(generation, _)| now.0 - generation)
    }

    fn plan_next_look(&mut self, generation: u64) {
        let trial = self.suspect.as_ref().and_then(|suspect| Some((suspect.look.0, *suspect.periods.last()?)));
        self.suspect.take_if(|_| trial.is_none());
        let (from, gap) = trial.unwrap_or((generation, GAP * (1 + self.looks / 3)));
        self.next_look = Some(from.saturating_add(gap));
    }
}

/// The multiples of `unit` that divide `number`, the largest first.
fn divisors(number: u64, unit: u64) -> Vec<u64> {
    let small = (1..=number.isqrt()).filter(|&divisor| number.is_multiple_of(divisor));
    let mut all: Vec<u64> = small.flat_map(|divisor| [divisor, number / divisor]).collect();
    all.retain(|divisor| divisor.is_multiple_of(unit));
    all.sort_unstable_by(|a, b| b.cmp(a));
    all.dedup();
    all
}
