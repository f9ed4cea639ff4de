//! Learns how long work takes on a device, so that it can be cut into submissions of a few milliseconds.

use std::{ops::RangeInclusive, time::Duration};

/// Starting a dispatch counts as this many gates.
pub(super) const DISPATCH_GATES: f64 = 524_288.0;
/// Work that turns out to be the most that it could be takes at most this many times as long as was meant.
/// For submissions of 4 ms, that is well inside the 640 ms of the strictest driver's watchdog.
const OVERRUN: f64 = 64.0;

/// An amount of work, in gates on whole texels.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub expected: f64,
    /// If tiles wake as fast as they can before the host hears of it.
    pub worst: f64,
}

impl Work {
    pub const NONE: Self = Self { expected: 0.0, worst: 0.0 };

    /// Work that is known before it is done, with the dispatch that starts it.
    pub fn exactly(gates: f64) -> Self {
        Self::dispatched(gates, gates)
    }

    pub fn dispatched(expected: f64, worst: f64) -> Self {
        Self { expected: expected + DISPATCH_GATES, worst: worst + DISPATCH_GATES }
    }

    /// One of `count` equal parts.
    pub fn part(self, count: u32) -> Self {
        Self { expected: self.expected / f64::from(count), worst: self.worst / f64::from(count) }
    }
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        *self = Self { expected: self.expected + more.expected, worst: self.worst + more.worst };
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    seconds_per_gate: f64,
    /// One measurement changes that by at most this factor, because it may include compiling a shader.
    most_change: f64,
}

impl Default for Pace {
    /// As slow as two processor cores. A faster device shows that it is within a few submissions.
    fn default() -> Self {
        Self { seconds_per_gate: 1e-10, most_change: 4.0 }
    }
}

impl Pace {
    #[cfg(test)]
    pub fn fixed(seconds_per_gate: f64) -> Self {
        Self { seconds_per_gate, most_change: 1.0 }
    }

    /// How many submissions of `length` the work fills.
    pub fn submissions(self, work: Work, length: Duration) -> f64 {
        work.expected.max(work.worst / OVERRUN) * self.seconds_per_gate / length.as_secs_f64()
    }

    /// Takes in that `work`, meant for at most one submission of `length`, took a time within `took`.
    ///
    /// The host sees only bounds: it may be late to look, or be kept from looking by a frame that is presented.
    /// A short submission that was slow for its size says only that submitting takes time too.
    pub fn observe(&mut self, work: Work, took: RangeInclusive<Duration>, length: Duration) {
        let [least, most] = [took.start(), took.end()].map(|time| time.as_secs_f64() / work.expected);
        let now = self.seconds_per_gate;
        let fitting = if *took.start() > length { now.max(least) } else { now };
        self.seconds_per_gate = fitting.min(most).clamp(now / self.most_change, now * self.most_change);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENGTH: Duration = Duration::from_millis(4);

    fn filling(pace: Pace) -> Work {
        let gates = 1.0 / pace.submissions(Work { expected: 1.0, worst: 1.0 }, LENGTH);
        Work { expected: gates, worst: gates }
    }

    #[test]
    fn submissions_come_to_their_length_on_slow_and_fast_devices() {
        for gates_per_second in [1e9, 1e10, 1e13] {
            let mut pace = Pace::default();
            let took = |work: Work| Duration::from_secs_f64(work.expected / gates_per_second);
            for _ in 0..6 {
                let work = filling(pace);
                pace.observe(work, took(work)..=took(work), LENGTH);
            }
            assert!(took(filling(pace)).abs_diff(LENGTH) < LENGTH / 100, "{gates_per_second}");
        }
    }

    #[test]
    fn time_that_the_host_was_blocked_or_only_submitting_is_not_the_devices() {
        let mut pace = Pace::default();
        let before = filling(pace);
        pace.observe(before, LENGTH / 2..=LENGTH * 4, LENGTH);
        pace.observe(Work::exactly(1.0), LENGTH / 40..=LENGTH / 40, LENGTH);
        assert_eq!(filling(pace).expected, before.expected);
    }

    #[test]
    fn work_that_could_be_far_longer_is_cut_finer() {
        let full = filling(Pace::default());
        let risky = Work { worst: full.worst * OVERRUN * 10.0, ..full };
        assert_eq!(Pace::default().submissions(risky, LENGTH).round(), 10.0);
    }
}
