//! Each task has a thread, so none has to make room for another.

#[cfg(feature = "app")]
pub(crate) struct Task<T>(std::thread::JoinHandle<T>);

#[cfg(feature = "app")]
impl<T: Send + 'static> Task<T> {
    /// It goes on if the handle is dropped.
    pub fn spawn(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        Self(std::thread::spawn(move || pollster::block_on(work())))
    }

    pub async fn join(self) -> T {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

#[inline(always)]
pub(crate) fn give_way() {}

pub(crate) async fn pause() {}

#[inline(always)]
pub(crate) fn tick() {}
