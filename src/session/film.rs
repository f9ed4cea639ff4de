//! Records what the window shows, while another task encodes it.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, bail};
use futures_channel::{mpsc, oneshot};
use futures_lite::StreamExt;
use web_time::Instant;

use super::speed::Tempo;
use crate::{
    gpu::Gpu,
    host::tasks::Task,
    model::geometry::Size,
    render::{
        Offscreen,
        counter::stamp,
        recording::{Medium, Recording, Shot},
        subject::Sight,
    },
    simulation::history::{History, Moment},
};

const FPS: u16 = 30;
pub(super) const FRAME_TIME: Duration = Duration::from_micros(1_000_000 / FPS as u64);
/// A wait in which nothing happens is cut to this.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Film {
    path: PathBuf,
    picture: Offscreen,
    size: Size,
    has_counter: bool,
    pub frames: u32,
    /// The last version of the board that it was offered.
    pub version: Option<u64>,
    /// When the last frame was taken, and what it showed.
    last: Option<(Instant, Moment, Sight)>,
    /// Each goes with a receipt, for the encoder to give when it takes it.
    shots: mpsc::UnboundedSender<(Shot, oneshot::Sender<()>)>,
    encoder: Task<Result<()>>,
}

impl Film {
    pub fn new(gpu: &Gpu, path: PathBuf, size: Size, has_counter: bool) -> Result<Self> {
        let Ok(medium @ (Medium::Gif | Medium::Mp4)) = Medium::of(&path) else {
            bail!("cannot record {}: its name must end in .gif or .mp4", path.display());
        };
        let recording = Recording { medium, size, frames: 0, fps: FPS };
        let (picture, (shots, queue), file) = (Offscreen::new(gpu, size)?, mpsc::unbounded(), path.clone());
        let take = |(shot, receipt): (Shot, oneshot::Sender<()>)| {
            _ = receipt.send(());
            Ok(shot)
        };
        let encoder = Task::spawn(async move || recording.write_shots(&file, queue.map(take)).await);
        Ok(Self { path, picture, size, has_counter, frames: 0, version: None, last: None, shots, encoder })
    }

    /// Takes a frame of the board, if the window has drawn something new. Tells whether the encoder still runs.
    pub async fn shoot(
        &mut self,
        history: &mut History,
        (version, sight): (u64, Sight),
        tempo: Option<Tempo>,
    ) -> Result<bool> {
        let (since, now) = (self.last.map_or(LONGEST_PAUSE, |(at, ..)| at.elapsed()), history.now());
        let is_new_board = self.last.is_none_or(|(_, then, _)| then != now);
        self.version = Some(version);
        if !is_new_board && (since < FRAME_TIME || self.last.is_some_and(|(.., last)| last == sight)) {
            return Ok(true);
        }
        self.last = Some((Instant::now(), now, sight));
        let time = match tempo {
            // Steps play evenly, however long each took to run.
            Some(Tempo { speed, step: Some(_) }) if is_new_board => speed.gap().max(FRAME_TIME),
            _ => since.min(tempo.map_or(LONGEST_PAUSE, |tempo| tempo.speed.gap().max(LONGEST_PAUSE))),
        };
        let mut pixels = self.picture.pixels(history.simulation(), sight).await?;
        if self.has_counter {
            stamp(&mut pixels, self.size, history.simulation().generation(), sight.view.theme);
        }
        self.frames += 1;
        // With no queue, an encoder that cannot start refuses the very first frame.
        let (receipt, taken) = oneshot::channel();
        Ok(self.shots.unbounded_send(((pixels, time), receipt)).is_ok() && taken.await.is_ok())
    }

    /// Gives the file, once it is whole.
    pub async fn finish(self) -> Result<PathBuf> {
        drop(self.shots);
        self.encoder.join().await.map(|()| self.path)
    }
}
