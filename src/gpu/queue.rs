//! Submits work and waits for it, on a device that another thread may be drawing with.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::MutexGuard,
    time::Duration,
};

use futures_channel::oneshot;
use web_time::Instant;

use super::{Gpu, sharing::Sharing};
use crate::{dense::EngineError, host::lock};

/// The shortest and the longest sleep between two looks at a submission.
const NAPS: (Duration, Duration) = (Duration::from_micros(10), Duration::from_micros(250));

/// The right to submit work or to configure a surface, which fails if another thread submits meanwhile.
/// While it is held, each board's published texture is the right one for the next submission to read.
pub(crate) struct Turn<'a> {
    gpu: &'a Gpu,
    _held: MutexGuard<'a, ()>,
}

pub(crate) struct Submission {
    index: wgpu::SubmissionIndex,
    /// Gives when the device said that the one before it was done, and that this was.
    done: oneshot::Receiver<[Instant; 2]>,
}

/// What the host saw of a submission.
#[derive(Default)]
pub(crate) struct Seen {
    /// A moment until which it was waiting for another.
    pub queued: Option<Instant>,
    /// The last moment at which it was still running.
    pub running: Option<Instant>,
}

/// A buffer on its way to the host.
pub(crate) struct Readback {
    pub buffer: wgpu::Buffer,
    mapped: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// For straight after the submission that fills `buffer`. In a browser, asking later costs another round trip.
    pub fn of(buffer: &wgpu::Buffer) -> Self {
        let (sender, mapped) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        Self { buffer: buffer.clone(), mapped }
    }
}

impl Turn<'_> {
    pub fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> Submission {
        let (index, (sender, done)) = (self.gpu.queue.submit(commands), oneshot::channel());
        let last_heard = self.gpu.last_heard.clone();
        self.gpu.queue.on_submitted_work_done(move || {
            let now = Instant::now();
            _ = sender.send([std::mem::replace(&mut *lock(&last_heard), now), now]);
        });
        Submission { index, done }
    }
}

impl Gpu {
    pub(crate) fn take_turn(&self) -> Turn<'_> {
        Turn { gpu: self, _held: lock(&self.turn) }
    }

    fn poll(&self, how: wgpu::PollType) -> Result<(), EngineError> {
        self.check()?;
        // wgpu reports a device that is lost during a poll by panicking.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.device.poll(how)));
        self.check()?;
        let outcome = outcome.map_err(|_| EngineError::Device("device lost".into()))?;
        outcome.map(drop).map_err(|error| EngineError::Device(error.to_string()))
    }

    /// A native device calls back only from within a poll, so this polls until the submission is done. It is the one
    /// place where the library blocks. Gives the last moment at which the submission was seen to be running, if any.
    ///
    /// A wait inside wgpu holds a lock that presenting needs, so beside frames this sleeps between looks instead.
    /// Short waits would not do: one that times out can trip an assertion in wgpu if another thread submits.
    fn drive(&self, submission: &mut Submission) -> Result<Option<Instant>, EngineError> {
        let (began, mut seen_running) = (Instant::now(), None);
        loop {
            let looked = Instant::now();
            self.poll(wgpu::PollType::Poll)?;
            if submission.done.try_recv() != Ok(None) {
                return Ok(seen_running);
            }
            if !matches!(self.sharing, Sharing::Frames) {
                self.poll(wgpu::PollType::Wait { submission_index: Some(submission.index.clone()), timeout: None })?;
                return Ok(Some(Instant::now()));
            }
            seen_running = Some(looked);
            std::thread::sleep((began.elapsed() / 4).clamp(NAPS.0, NAPS.1));
        }
    }

    pub(crate) async fn wait(&self, mut submission: Submission) -> Result<Seen, EngineError> {
        // A browser calls back by itself, at most a round trip late.
        if let Sharing::Page { round_trip, .. } = self.sharing {
            let heard = submission.done.await;
            self.check()?;
            return Ok(heard.map_or_else(
                |_| Seen::default(),
                |[before, own]| Seen { queued: Some(before), running: own.checked_sub(round_trip) },
            ));
        }
        let running = self.drive(&mut submission)?;
        // The channel is closed, and not empty, if `drive` has taken its message.
        _ = submission.done.await;
        Ok(Seen { queued: None, running })
    }

    /// The same device, once it has timed how late the browser tells of its work.
    #[cfg(target_family = "wasm")]
    pub(crate) async fn in_a_page(mut self) -> Result<Self, EngineError> {
        let mut trips = [Duration::ZERO; 3];
        self.sharing = Sharing::Page { round_trip: Duration::ZERO };
        for trip in &mut trips {
            let began = Instant::now();
            self.finish().await?;
            *trip = began.elapsed();
        }
        trips.sort();
        self.sharing = Sharing::Page { round_trip: trips[1] };
        Ok(self)
    }

    /// Gives `take` the bytes of a readback buffer, once the submission that fills it is done.
    pub(crate) async fn read<T>(&self, readback: Readback, take: impl FnOnce(&[u8]) -> T) -> Result<T, EngineError> {
        let (Readback { buffer, mapped }, failed) =
            (readback, |error: &dyn std::fmt::Display| EngineError::Device(error.to_string()));
        self.poll(wgpu::PollType::Poll)?;
        mapped.await.map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let taken = take(&buffer.get_mapped_range(..).map_err(|error| failed(&error))?);
        buffer.unmap();
        Ok(taken)
    }

    /// Waits for all that has been submitted, which also frees whatever was dropped.
    pub(crate) async fn finish(&self) -> Result<(), EngineError> {
        let last = self.take_turn().submit([]);
        self.wait(last).await.map(drop)
    }
}
