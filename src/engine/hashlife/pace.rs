//! How many generations to take in one step.
//!
//! A longer step is more efficient, but there is a whole board to show or to save only when it ends. So steps grow
//! while they take a small share of the run so far, or while doubling them adds little.

use std::time::Duration;

const FIRST_STEP: u64 = 64;
const LONGEST_STEP: u64 = 1 << 62;
/// Steps grow until they take a quarter of the run so far, within these times.
const AIM: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(10));
/// A step is given up for a shorter one when it has taken this long, and twice as long as the run before it.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Pace {
    step: u64,
    /// No step is longer, for want of memory or of room on the plane.
    ceiling: u64,
    /// The step in hand and the time that it has taken.
    pending: Option<(u64, Duration)>,
    spent: Duration,
    /// What the last step before they grew took.
    before: Duration,
    last: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        let none = Duration::ZERO;
        Self { step: FIRST_STEP, ceiling: LONGEST_STEP, pending: None, spent: none, before: none, last: none }
    }
}

impl Pace {
    /// The generations of the step to work on: the one in hand, unless that is over `limit`.
    pub fn step(&mut self, limit: u64) -> u64 {
        self.pending.take_if(|(generations, _)| *generations > limit);
        self.pending.get_or_insert((self.next(limit), Duration::ZERO)).0
    }

    /// The generations of the step in hand or of the next, of at most `limit`.
    pub fn next(&self, limit: u64) -> u64 {
        self.step.min(limit)
    }

    /// The generations of the step that has been started and is not done.
    pub fn in_hand(&self) -> u64 {
        self.pending.map_or(0, |(generations, _)| generations)
    }

    /// What the step in hand has taken, or the last one if that is more.
    pub fn expected(&self) -> Duration {
        self.pending.map_or(self.last, |(_, took)| took.max(self.last))
    }

    /// Notes work on the step in hand.
    pub fn note(&mut self, time: Duration, is_done: bool) {
        let Some((generations, took)) = self.pending.take().map(|(count, took)| (count, took + time)) else { return };
        if is_done {
            (self.spent, self.last) = (self.spent + took, took);
            let headroom = (self.spent / 4).clamp(AIM.0, AIM.1).div_duration_f64(took).min(16.0) as u64;
            let factor = if headroom > 0 || took < self.before.mul_f64(1.5) { headroom.max(2) } else { 1 };
            if generations == self.step && factor > 1 {
                (self.step, self.before) = (self.step.saturating_mul(1 << factor.ilog2()).min(self.ceiling), took);
            }
        } else if generations > FIRST_STEP && took > PATIENCE.max(2 * self.spent) {
            (self.spent, self.step) = (self.spent + took, (1 << generations.ilog2()) / 4);
        } else {
            self.pending = Some((generations, took));
        }
    }

    /// Gives up the step in hand, which was of `generations`, and takes only shorter ones for now.
    pub fn shorten(&mut self, generations: u64) {
        self.ceiling = 1 << (generations - 1).max(1).ilog2();
        (self.step, self.pending) = (self.ceiling, None);
    }

    /// Gives up the step in hand, through no fault of its length.
    pub fn give_up(&mut self) {
        self.pending = None;
    }

    /// Lets steps grow again, by one doubling.
    pub fn relax(&mut self) {
        self.ceiling = (2 * self.ceiling).min(LONGEST_STEP);
    }
}
