//! Lets one thread watch and cancel long work on another.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

/// A handle on long work. Its clones all refer to the same work.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    fraction: Arc<AtomicU32>,
    cancelled: Arc<AtomicBool>,
}

/// The work was stopped through its [`Progress`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

impl Progress {
    /// How much of the current piece of work is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction.load(Relaxed))
    }

    /// Asks the work to stop at the next point where its results are whole.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Makes the handle ready for more work, and tells whether the last was cancelled.
    pub fn reset(&self) -> bool {
        self.fraction.store(0, Relaxed);
        self.cancelled.swap(false, Relaxed)
    }

    /// A handle for a part of this work: it is cancelled with it, but keeps its own fraction.
    pub(crate) fn part(&self) -> Self {
        Self { fraction: Arc::default(), cancelled: self.cancelled.clone() }
    }

    /// In a browser, this is also where long work lets the page draw.
    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        crate::host::tasks::give_way();
        if self.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub(crate) fn report(&self, done: u64, total: u64) -> Result<(), Cancelled> {
        self.fraction.store((done as f32 / total.max(1) as f32).min(1.0).to_bits(), Relaxed);
        self.check()
    }
}
