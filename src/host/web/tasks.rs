//! Tasks share the page's one thread with its frames, so each gives way after a few milliseconds.
//!
//! Code that is not async does so by JavaScript Promise Integration, which suspends a whole stack. So a caller of
//! [`give_way`] or [`tick`] must hold no lock. Inside rayon it may call it, as only the session's task goes there. Where a browser
//! lacks that feature, only [`pause`] lets the page in.

use std::{
    cell::Cell,
    pin::pin,
    sync::{
        LazyLock,
        atomic::{AtomicU8, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_channel::{mpsc, oneshot};
use futures_lite::{
    FutureExt,
    future::{self, BoxedLocal},
};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_time::Instant;

/// How long tasks run before the page gets a turn.
const TURN: Duration = Duration::from_millis(8);

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = nextTurn)]
    fn next_turn() -> Promise;
    #[wasm_bindgen(js_name = whenShown)]
    fn when_shown() -> Option<Promise>;
    #[wasm_bindgen(js_name = canSuspend)]
    fn can_suspend() -> bool;
}

type Job = Box<dyn FnOnce() -> BoxedLocal<()> + Send>;

thread_local! {
    /// Whether a task is running, and not a frame or an event's handler, which cannot be suspended.
    static IS_IN_TASK: Cell<bool> = const { Cell::new(false) };
    static TURN_BEGAN: Cell<Instant> = Cell::new(Instant::now());
    static JOBS: (mpsc::UnboundedSender<Job>, Cell<Option<mpsc::UnboundedReceiver<Job>>>) = {
        let (sender, receiver) = mpsc::unbounded();
        (sender, Cell::new(Some(receiver)))
    };
}

pub(crate) struct Task<T>(oneshot::Receiver<T>);

impl<T: Send + 'static> Task<T> {
    /// It goes on if the handle is dropped.
    pub fn spawn(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        let (sender, result) = oneshot::channel();
        let job: Job = Box::new(move || async move { _ = sender.send(work().await) }.boxed_local());
        JOBS.with(|(jobs, _)| jobs.unbounded_send(job)).expect("tasks are served for as long as the page lives");
        Self(result)
    }

    pub async fn join(self) -> T {
        self.0.await.expect("a panic ends the page")
    }
}

fn start(work: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(async move {
        let mut work = pin!(work);
        let marked = future::poll_fn(|context| {
            IS_IN_TASK.set(true);
            let state = work.as_mut().poll(context);
            IS_IN_TASK.set(false);
            state
        });
        marked.await
    });
}

/// Runs `first` and all later tasks. A task can be suspended only if what starts it can, so the page's entry calls this.
pub(crate) async fn serve(first: impl Future<Output = ()> + 'static) {
    let mut jobs = JOBS.with(|(_, jobs)| jobs.take()).expect("a page starts once");
    start(first);
    while let Ok(job) = jobs.recv().await {
        start(job());
    }
}

fn is_turn_over() -> bool {
    TURN_BEGAN.get().elapsed() > TURN
}

/// Lets the page draw, if that is due.
pub(crate) fn give_way() {
    static CAN_SUSPEND: LazyLock<bool> = LazyLock::new(can_suspend);
    if IS_IN_TASK.get() && is_turn_over() && *CAN_SUSPEND {
        IS_IN_TASK.set(false);
        #[expect(deprecated, reason = "wasm-bindgen marks it so while it is new; Cargo.lock fixes the version")]
        let _ = js_sys::futures::jspi_block_on_promise(&next_turn());
        IS_IN_TASK.set(true);
        TURN_BEGAN.set(Instant::now());
    }
}

/// The same for an inner loop, whose turns take less time than reading the clock does.
#[inline]
pub(crate) fn tick() {
    static TICKS: AtomicU8 = AtomicU8::new(0);
    if TICKS.fetch_add(1, Relaxed) == 0 {
        give_way();
    }
}

/// The same between two pieces of a run, which also rests here while the tab is hidden.
pub(crate) async fn pause() {
    if let Some(later) = when_shown().or_else(|| is_turn_over().then(next_turn)) {
        _ = later.await;
        TURN_BEGAN.set(Instant::now());
    }
}
