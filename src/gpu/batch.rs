//! Gathers a board's dispatches into submissions that each take a few milliseconds.
//!
//! Short submissions stay clear of drivers' watchdogs and let frames be drawn in between. The next is always
//! queued before the last one ends, so the device never waits for the host. Each comes back with its time and a
//! count of the tiles that were awake, from which the next ones are sized.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use web_time::Instant;

use super::{
    board::{Board, gpu_data::Activity},
    context::release,
    forecast::{Forecast, Mark},
    pace::{Pace, Work},
    queue::{Readback, Submission},
    selector::{KernelChoice, KernelTiming},
    shader::GROUP_SIZE,
    slice::Slice,
    strips::{Choice, Demand, Search},
};
use crate::{dense::EngineError, host::lock, model::progress::Progress};

/// The most passes in a submission, which bounds how far activity can spread before the host hears of it.
const MOST_PASSES: u32 = 128;

/// What a submission holds.
#[derive(Clone, Copy, Default)]
struct Contents {
    work: Work,
    passes: u32,
    /// How its passes were cut.
    choice: Option<Choice>,
    /// The kernel that its time is attributed to, unless it has passes of several.
    kernel: Option<KernelChoice>,
    has_mixed_kernels: bool,
    /// A pass that is sliced over several submissions contributes a fraction to each.
    generations: f64,
    is_full: bool,
}

/// A pass that is being recorded. Until its last dispatch is in, its source is the only whole picture of the board.
struct Pass {
    progress: Progress,
    is_abandoned: bool,
    took_submissions: bool,
}

struct Submitted {
    submission: Submission,
    at: Instant,
    /// When submitting the next one returned, if this one held that up.
    held_until: Option<Instant>,
    contents: Contents,
    /// A copy of the board's totals, unless the submission ends within a pass.
    report: Option<(Readback, Mark)>,
}

pub(super) struct Batch {
    pub board: Arc<Board>,
    /// The texture that is current after all recorded work.
    pub parity: usize,
    pub forecast: Forecast,
    /// Dispatches recorded so far.
    pub dispatches: u64,
    /// Submissions so far that were sent because they were full.
    pub full_submissions: u64,
    /// The timings of completed submissions, until the kernel selector takes them.
    pub timings: Vec<KernelTiming>,
    recording: Option<(wgpu::ComputePass<'static>, wgpu::CommandEncoder)>,
    /// The slice that the recording has bound.
    slice: Option<Slice>,
    contents: Contents,
    pass: Option<Pass>,
    pace: Pace,
    /// How long a submission is meant to take.
    length: Duration,
    search: Search,
    in_flight: VecDeque<Submitted>,
    spare_reports: Vec<wgpu::Buffer>,
    /// The earliest and the latest that the last submission can have ended.
    last_done: [Instant; 2],
}

impl Batch {
    pub fn new(board: Arc<Board>) -> Self {
        let (pace, choice) = *lock(&board.gpu.learnt);
        Self {
            forecast: Forecast::new(board.layout.tiles(), board.joining.rim_tiles(&board.layout)),
            length: board.gpu.sharing.submission_time(),
            board,
            parity: 0,
            dispatches: 0,
            full_submissions: 0,
            timings: Vec::new(),
            recording: None,
            slice: None,
            contents: Contents::default(),
            pass: None,
            pace,
            search: Search::new(choice),
            in_flight: VecDeque::new(),
            spare_reports: Vec::new(),
            last_done: [Instant::now(); 2],
        }
    }

    /// How many dispatches `work` should be cut into.
    pub fn slices_for(&self, work: Work) -> u32 {
        (self.pace.submissions(work, self.length).ceil() as u32).next_power_of_two()
    }

    /// The way to cut passes that has been the quickest so far.
    pub fn best(&self) -> Choice {
        self.search.best()
    }

    /// How to cut a pass into strips. It changes only between submissions, so that each can be timed.
    pub fn choose(&mut self, demand: Demand) -> Choice {
        *self.contents.choice.get_or_insert_with(|| self.search.choose(demand))
    }

    /// Attributes the time of the submission that is being recorded to `kernel`.
    pub fn set_kernel(&mut self, kernel: KernelChoice) {
        self.contents.has_mixed_kernels |= self.contents.kernel.replace(kernel).is_some_and(|other| other != kernel);
    }

    pub fn count_generations(&mut self, generations: f64) {
        self.contents.generations += generations;
    }

    /// Records one slice of `work`, from texture `source` to the other, after submitting what is recorded if that
    /// is enough. `dispatch` binds what is its own and dispatches.
    pub async fn record(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        (source, slice, work): (usize, Slice, Work),
        dispatch: impl FnOnce(&mut wgpu::ComputePass),
    ) -> Result<(), EngineError> {
        if slice.index > 0 {
            self.submit_if_full().await?;
        }
        if self.pass.as_ref().is_some_and(|pass| pass.is_abandoned) {
            return Ok(());
        }
        let (pass, _) = self.recording.get_or_insert_with(|| {
            let mut encoder = self.board.gpu.encoder("board");
            let descriptor = wgpu::ComputePassDescriptor { label: Some("board"), timestamp_writes: None };
            (encoder.begin_compute_pass(&descriptor).forget_lifetime(), encoder)
        });
        self.board.select(pass, pipeline, source);
        if self.slice.replace(slice) != Some(slice) {
            pass.set_bind_group(1, &self.board.gpu.bind_slice(slice).group, &[]);
        }
        dispatch(pass);
        self.dispatches += 1;
        self.contents.work += work.part(slice.count);
        Ok(())
    }

    /// Records `threads` invocations with the bindings of `group`, in as many slices as `work` needs.
    pub async fn record_all(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        group: &wgpu::BindGroup,
        (source, settings, work): (usize, Slice, Work),
        threads: u64,
    ) -> Result<(), EngineError> {
        let count = Slice::first(self.slices_for(work), threads, GROUP_SIZE).count;
        for slice in (Slice { count, ..settings }).all() {
            self.record(pipeline, (source, slice, work), |pass| {
                pass.set_bind_group(2, group, &[]);
                pass.dispatch_workgroups(slice.groups(threads), 1, 1);
            })
            .await?;
        }
        Ok(())
    }

    /// What is recorded from now to [`Self::end_pass`] leaves the board in the other texture. If `progress` is
    /// cancelled between two of its submissions, the rest is left out.
    pub fn begin_pass(&mut self, progress: &Progress) {
        self.pass = Some(Pass { progress: progress.clone(), is_abandoned: false, took_submissions: false });
    }

    /// Tells whether the pass is whole.
    pub async fn end_pass(&mut self) -> Result<bool, EngineError> {
        let Some(pass) = self.pass.take().filter(|pass| !pass.is_abandoned) else { return Ok(false) };
        self.parity = 1 - self.parity;
        self.forecast.count_pass();
        self.contents.passes += 1;
        // A pass that took several submissions ends one, so that its totals come back.
        self.contents.is_full = pass.took_submissions || self.contents.passes >= MOST_PASSES;
        self.submit_if_full().await?;
        Ok(true)
    }

    pub async fn submit_if_full(&mut self) -> Result<(), EngineError> {
        self.contents.is_full |= self.pace.submissions(self.contents.work, self.length) >= 0.7;
        if self.contents.is_full {
            self.full_submissions += 1;
            self.submit().await?;
            if let Some(pass) = &mut self.pass {
                (pass.took_submissions, pass.is_abandoned) = (true, pass.progress.check().is_err());
            }
        }
        Ok(())
    }

    pub async fn submit(&mut self) -> Result<(), EngineError> {
        if self.recording.is_some() {
            self.submit_with(|_| {});
        }
        self.wait_until(self.board.gpu.sharing.submissions_queued()).await
    }

    /// Submits what is recorded, and then what `more` records.
    fn submit_with(&mut self, more: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let gpu = &self.board.gpu;
        let mut encoder = self.recording.take().map_or_else(|| gpu.encoder("board"), |(_, encoder)| encoder);
        more(&mut encoder);
        let choice = self.contents.choice.filter(|_| self.pass.is_some());
        let kernel = self.contents.kernel.filter(|_| self.pass.is_some());
        let contents = std::mem::replace(&mut self.contents, Contents { choice, kernel, ..Contents::default() });
        let report = (contents.passes > 0 && self.pass.is_none()).then(|| {
            let buffer = self.spare_reports.pop().unwrap_or_else(|| gpu.readback_buffer(size_of::<Activity>() as u64));
            encoder.copy_buffer_to_buffer(&self.board.activity, 0, &buffer, 0, buffer.size());
            (buffer, self.forecast.mark())
        });
        let commands = encoder.finish();
        let (_between_frames, turn) = (gpu.sharing.take_cores(), gpu.take_turn());
        let (asked, submission, at) = (Instant::now(), turn.submit([commands]), Instant::now());
        self.board.publish(self.parity);
        if let Some(last) = self.in_flight.back_mut().filter(|_| gpu.sharing.is_held_by_device(at - asked)) {
            last.held_until = Some(at);
        }
        let report = report.map(|(buffer, mark)| (Readback::of(&buffer), mark));
        self.in_flight.push_back(Submitted { submission, at, held_until: None, contents, report });
        self.slice = None;
    }

    pub async fn finish(&mut self) -> Result<(), EngineError> {
        self.submit().await?;
        self.wait_until(0).await
    }

    async fn wait_until(&mut self, in_flight: usize) -> Result<(), EngineError> {
        while self.in_flight.len() > in_flight {
            let Submitted { submission, at, held_until, contents, report } =
                self.in_flight.pop_front().expect("one is in flight");
            let seen = self.board.gpu.wait(submission).await?;
            let began = self.last_done.map(|done| done.max(at).max(seen.queued.unwrap_or(at)));
            let seen_running = seen.running.or(held_until);
            self.last_done = [seen_running.unwrap_or(began[0]), Instant::now()];
            self.learn(contents, began, seen_running.is_some());
            if let Some((readback, mark)) = report {
                let buffer = readback.buffer.clone();
                let totals = self.board.gpu.read(readback, bytemuck::pod_read_unaligned).await?;
                self.forecast.take_report(mark, &totals)?;
                self.spare_reports.push(buffer);
            }
        }
        self.board.gpu.check()
    }

    /// Takes in the time of the submission that has just ended, which `began` between two moments.
    fn learn(&mut self, contents: Contents, began: [Instant; 2], was_seen_running: bool) {
        if contents.work.expected == 0.0 {
            return;
        }
        let done = self.last_done;
        let (at_least, as_seen, at_most) = (done[0] - began[1], done[1] - began[1], done[1] - began[0]);
        self.pace.observe(contents.work, at_least..=at_most, self.length);
        // A device that was done early was waiting for the host. In a steady run that is the run's true speed, but
        // otherwise the host may have been about something else.
        let is_timed =
            if was_seen_running { at_most < 2 * at_least } else { contents.is_full && as_seen < self.length };
        if let Some(choice) = contents.choice.filter(|_| is_timed) {
            self.search.observe(choice, as_seen, contents.work.expected);
        }
        let Contents { generations, has_mixed_kernels, .. } = contents;
        if let Some(choice) = contents.kernel.filter(|_| is_timed && !has_mixed_kernels && generations > 0.0) {
            self.timings.push(KernelTiming { choice, seconds: as_seen.as_secs_f64(), generations });
        }
        *lock(&self.board.gpu.learnt) = (self.pace, self.search.best());
    }

    /// Reads `bytes` of a buffer from `offset`, after all recorded work and before what `then` records.
    pub async fn read_back<T: bytemuck::Pod>(
        &mut self,
        buffer: &wgpu::Buffer,
        (offset, bytes): (u64, u64),
        then: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<Vec<T>, EngineError> {
        let readback = self.board.gpu.readback_buffer(bytes);
        self.submit_with(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, offset, &readback, 0, bytes);
            then(encoder);
        });
        let mapping = Readback::of(&readback);
        self.wait_until(0).await?;
        self.board.gpu.read(mapping, bytemuck::pod_collect_to_vec).await.inspect(|_| release(&readback))
    }
}
