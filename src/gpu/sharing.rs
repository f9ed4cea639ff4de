//! How stepping shares a device, and on a software driver its cores, with whoever draws frames.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

/// The usual length of a submission. It is short enough for a frame to wait behind two.
const SUBMISSION: Duration = Duration::from_millis(4);
/// The least and the most in a browser.
const PAGE_SUBMISSIONS: (Duration, Duration) = (Duration::from_millis(8), Duration::from_millis(50));

/// Who else uses the device.
#[derive(Clone)]
pub(crate) enum Sharing {
    Nobody,
    /// Another thread may be presenting frames.
    Frames,
    /// It does so on a software driver, where frames and stepping need the same few cores.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the window shares its cores"))]
    Cores(Arc<Cores>),
    /// A browser draws a page with it, and takes this long to answer a submission that has nothing to do.
    #[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "only a browser has pages"))]
    Page {
        round_trip: Duration,
    },
}

#[derive(Default)]
pub(crate) struct Cores {
    /// Held for each frame. No stepping is submitted meanwhile.
    frame: Mutex<()>,
    /// Whether frames are few for now. If not, the stepping only fills the gaps between them.
    stepping_first: AtomicBool,
}

/// While this lives, frames on a software driver are few.
#[cfg(feature = "app")]
pub(crate) struct SteppingFirst<'a>(&'a Cores);

#[cfg(feature = "app")]
impl Drop for SteppingFirst<'_> {
    fn drop(&mut self) {
        self.0.stepping_first.store(false, Relaxed);
    }
}

impl Sharing {
    /// Keeps a frame on a software driver and the stepping from running at once.
    pub(crate) fn take_cores(&self) -> Option<MutexGuard<'_, ()>> {
        if let Self::Cores(cores) = self {
            Some(cores.frame.lock().unwrap_or_else(PoisonError::into_inner))
        } else {
            None
        }
    }

    /// For a run whose end matters more than the way there.
    #[cfg(feature = "app")]
    pub(crate) fn put_stepping_first(&self) -> Option<SteppingFirst<'_>> {
        let Self::Cores(cores) = self else { return None };
        cores.stepping_first.store(true, Relaxed);
        Some(SteppingFirst(cores))
    }

    pub(crate) fn is_stepping_first(&self) -> bool {
        matches!(self, Self::Cores(cores) if cores.stepping_first.load(Relaxed))
    }

    /// Whether waiting for a readback would hold a picture for a large part of a frame.
    #[cfg(feature = "app")]
    pub(crate) fn has_slow_readback(&self) -> bool {
        matches!(self, Self::Page { round_trip } if *round_trip > SUBMISSION)
    }

    /// How long a submission is meant to take. It has to outlast the news that the one before it is done.
    pub(super) fn submission_time(&self) -> Duration {
        match self {
            Self::Page { round_trip } => (2 * *round_trip).clamp(PAGE_SUBMISSIONS.0, PAGE_SUBMISSIONS.1),
            _ => SUBMISSION,
        }
    }

    /// The longest that a frame should wait behind the stepping.
    #[cfg(target_family = "wasm")]
    pub(crate) fn queue_time(&self) -> Duration {
        self.submission_time() * (self.submissions_queued() as u32 + 1)
    }

    /// Whether a call to submit that `took` so long was waiting for the last submission, as some drivers do. A frame
    /// that is being presented holds it up too, but for no longer than the display takes to refresh.
    pub(super) fn is_held_by_device(&self, took: Duration) -> bool {
        took > if matches!(self, Self::Frames | Self::Page { .. }) { 10 * SUBMISSION } else { SUBMISSION / 4 }
    }

    /// How many submissions of stepping to leave queued while the next is recorded.
    pub(super) fn submissions_queued(&self) -> usize {
        match self {
            Self::Cores(_) if !self.is_stepping_first() => 0,
            _ => 1,
        }
    }
}
