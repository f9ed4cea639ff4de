//! Spaces frames out on a device that is slow to draw them, so that the stepping has it for some of the time.

use std::{cell::Cell, rc::Rc, time::Duration};

use web_time::Instant;

use crate::{engine::EngineKind, gpu::Gpu, session::controller::Controller};

/// A frame that takes the device no longer is drawn whenever it is wanted.
const CHEAP: Duration = Duration::from_millis(8);
/// The stepping gets this many times as long as a frame took: when it is behind, and during long work.
const SHARES: (u32, u32) = (2, 10);
const LONGEST_GAP: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(super) struct Pacing {
    /// Frames that the device has yet to finish.
    queued: Rc<Cell<u32>>,
    /// When it finished the last, and the least that that took.
    last: Rc<Cell<Option<(Instant, Duration)>>>,
}

impl Pacing {
    /// For just before a frame's first submission. eframe makes its last before any task can run.
    pub fn time_frame(&self, gpu: &Gpu) {
        let (gpu, own, began) = (gpu.clone(), self.clone(), Instant::now() + gpu.sharing.queue_time());
        own.queued.update(|frames| frames + 1);
        wasm_bindgen_futures::spawn_local(async move {
            let last = gpu.take_turn().submit([]);
            let running = gpu.wait(last).await.ok().and_then(|seen| seen.running);
            own.last.set(running.map(|running| (Instant::now(), running - began)));
            own.queued.update(|frames| frames - 1);
        });
    }

    /// How long a frame is to wait, unless the user has asked for it.
    pub fn delay(&self, controller: &Controller) -> Option<Duration> {
        let (ended, cost) = self.last.get().filter(|&(_, cost)| cost > CHEAP)?;
        let (status, tempo) = (&controller.status, controller.tempo);
        let is_behind = tempo.step.is_none() && status.rate * tempo.speed.gap().as_secs_f64() < 0.8;
        let share = match controller.long_work() {
            _ if self.queued.get() > 0 => return Some(CHEAP),
            Some(_) => SHARES.1,
            None if controller.running && is_behind && status.engine == EngineKind::Gpu => SHARES.0,
            None => 0,
        };
        (cost * share).min(LONGEST_GAP).checked_sub(ended.elapsed())
    }
}
