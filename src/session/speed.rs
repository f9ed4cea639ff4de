//! How fast the board runs, and the clock that keeps it to that.

use std::{fmt, num::NonZeroU64, str::FromStr, time::Duration};

use web_time::Instant;

/// Generations a second, or steps a second if there is a step.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Speed(f64);

impl Speed {
    pub const MAX: Self = Self(f64::INFINITY);
    const LADDER: [f64; 16] = [1., 2., 5., 10., 20., 30., 60., 120., 360., 1e3, 3e3, 1e4, 3e4, 1e5, 1e6, f64::INFINITY];

    pub fn gap(self) -> Duration {
        Duration::from_secs_f64(self.0.recip())
    }

    pub fn faster(self) -> Self {
        Self(Self::LADDER.into_iter().find(|&speed| speed > self.0).unwrap_or(self.0))
    }

    pub fn slower(self) -> Self {
        Self(Self::LADDER.into_iter().rfind(|&speed| speed < self.0).unwrap_or(self.0))
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self(60.0)
    }
}

impl FromStr for Speed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let speed = if text.eq_ignore_ascii_case("max") { Some(f64::INFINITY) } else { text.parse().ok() };
        speed.filter(|&speed| speed >= 0.01).map(Self).ok_or("a speed is max, or generations a second from 0.01 up")
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if *self == Self::MAX { f.write_str("max") } else { write!(f, "{}/s", self.0) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tempo {
    pub speed: Speed,
    /// The generations from one frame to the next. With none, a frame shows as many as have been run.
    pub step: Option<NonZeroU64>,
}

/// At full speed, HashLife takes one step a frame, which doubles for as long as frames keep coming.
struct Leaps {
    step: u64,
    /// What is left of the step in hand, and when it began.
    left: u64,
    began: Instant,
    grown: Instant,
    /// A large pattern takes about this long, however short the step.
    quickest: Duration,
}

impl Leaps {
    /// The count of generations would be at its end within hours of any longer step.
    const LONGEST: u64 = 1 << 40;
    /// Steps grow while they take less than this, and no more often.
    const FRAME: Duration = Duration::from_millis(40);

    fn new(step: u64, now: Instant) -> Self {
        Self { step, left: step, began: now, grown: now, quickest: Duration::MAX }
    }

    fn due(&mut self, now: Instant) -> u64 {
        if self.left == 0 {
            let took = now - std::mem::replace(&mut self.began, now);
            self.quickest = self.quickest.min(took);
            let brief = Self::FRAME.max(self.quickest * 3 / 2);
            if took < brief && now - self.grown >= Self::FRAME {
                (self.step, self.grown) = ((2 * self.step).min(Self::LONGEST), now);
            } else if took > 3 * brief {
                self.step = (self.step / 2).max(1);
            }
            self.left = self.step;
        }
        self.left
    }
}

/// Says how many generations are due.
pub(crate) struct Clock {
    pub tempo: Tempo,
    /// What is left of the step in hand.
    pub left: u64,
    owed: f64,
    at: Instant,
    leaps: Option<Leaps>,
    /// The generations that were last run at once.
    last: u64,
}

impl Clock {
    /// The most generations to ask for at once. It also bounds how fast the count of a settled board climbs.
    const MOST: f64 = 1e6;
    /// A board that cannot keep up does not make up for more lost time than this.
    const CATCH_UP_SECONDS: f64 = 0.1;

    pub fn new(tempo: Tempo, left: u64) -> Self {
        Self { tempo, left, owed: 1.0, at: Instant::now(), leaps: None, last: 0 }
    }

    /// The generations to run now, or how long until there are some. Full passes take `stride` generations.
    ///
    /// Each speed keeps to one depth of pass, because a change of depth wakes the whole board. Full passes are
    /// used from the speed at which no display could show the generations in between.
    pub fn due(&mut self, stride: u64, can_leap: bool) -> Result<u64, Duration> {
        if let Some(step) = self.tempo.step {
            let (gap, since) = (self.tempo.speed.gap(), self.at.elapsed());
            if self.left == 0 {
                if self.owed < 1.0 && since < gap {
                    return Err(gap - since);
                }
                // Steps keep to a beat, unless they are late.
                (self.left, self.owed, self.at) =
                    (step.get(), 0.0, if since < 2 * gap && self.owed < 1.0 { self.at + gap } else { Instant::now() });
            }
            return Ok(self.left);
        }
        if can_leap && self.tempo.speed == Speed::MAX {
            // It goes on at about the speed of the engine that had the board.
            let (first, now) = ((4 * self.last).next_power_of_two(), Instant::now());
            return Ok(self.leaps.get_or_insert_with(|| Leaps::new(first, now)).due(now));
        }
        self.leaps = None;
        let Speed(rate) = self.tempo.speed;
        let unit = if rate >= 60.0 * stride as f64 { stride } else { 1 };
        let elapsed = std::mem::replace(&mut self.at, Instant::now()).elapsed().as_secs_f64().max(1e-9);
        self.owed = (self.owed + elapsed * rate).min(rate * Self::CATCH_UP_SECONDS + unit as f64).min(Self::MOST);
        match self.owed as u64 / unit * unit {
            0 => Err(Duration::from_secs_f64((unit as f64 - self.owed) / rate).max(Duration::from_millis(2))),
            due if unit < stride => Ok(due.min(stride - 1)),
            due => Ok(due),
        }
    }

    pub fn paid(&mut self, generations: u64) {
        match &mut self.leaps {
            _ if self.tempo.step.is_some() => self.left -= generations,
            Some(leaps) => leaps.left -= generations,
            None => (self.owed, self.last) = (self.owed - generations as f64, generations),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The step after 500 frames, when a step takes `time`.
    fn settled(time: impl Fn(u64) -> Duration) -> u64 {
        let mut now = Instant::now();
        let mut leaps = Leaps::new(1, now);
        for _ in 0..500 {
            now += time(leaps.due(now));
            leaps.left = 0;
        }
        leaps.step
    }

    #[test]
    fn the_step_grows_as_long_as_frames_keep_coming() {
        assert_eq!(settled(|_| Duration::from_millis(5)), Leaps::LONGEST);
        assert_eq!(settled(|step| Duration::from_micros(2000 + step)), 65536);
        assert_eq!(settled(|step| Duration::from_millis(200 + step)), 128);
    }
}
