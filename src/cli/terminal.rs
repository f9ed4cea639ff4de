//! Standard output, notices, the progress bar and Ctrl-C.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};

use super::signals;
use crate::{host::files, model::progress::Progress};

/// How long work gets to stop by itself after Ctrl-C. A driver that is clearing a huge board cannot be stopped.
const GRACE: Duration = Duration::from_millis(400);

static HAS_WORK_TO_KEEP: AtomicBool = AtomicBool::new(false);

/// The one handle on this process's work, which Ctrl-C cancels.
static PROGRESS: LazyLock<Progress> = LazyLock::new(|| {
    on_interrupt(|| {
        PROGRESS.cancel();
        std::thread::spawn(|| {
            std::thread::sleep(GRACE);
            if !HAS_WORK_TO_KEEP.load(Relaxed) {
                files::discard_and_exit(130);
            }
            notice("finishing up; Ctrl-C again ends at once");
        });
    });
    Progress::default()
});

/// From now on the process has a result to give or a file to write, so Ctrl-C waits for that.
pub(super) fn keep_work() {
    HAS_WORK_TO_KEEP.store(true, Relaxed);
}

/// Calls `stop` at the first Ctrl-C or request to terminate. It can be set once.
pub(super) fn on_interrupt(stop: impl Fn() + Send + 'static) {
    let handler = signals::install_handler(stop);
    handler.unwrap_or_else(|error| notice(format_args!("Ctrl-C will end teralife without saving: {error}")));
}

/// Whoever was reading standard output has gone, which is no fault.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub(super) struct ClosedPipe;

/// The handle that Ctrl-C cancels, from the first call on.
pub(super) fn progress() -> Progress {
    PROGRESS.clone()
}

/// Replaces each control character but a line feed or a tab with its JSON escape. Text from a file then cannot send
/// escape sequences to the terminal, and JSON output keeps its value.
fn escape_controls(text: impl Display) -> String {
    let mut escaped = String::new();
    for character in text.to_string().chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Prints a result.
pub(super) fn say(line: impl Display) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{}", escape_controls(line)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        outcome => outcome.map_err(|error| anyhow::anyhow!("cannot write to standard output: {error}")),
    }
}

/// Prints something that is not a result. If standard error is closed, there is nobody to tell.
pub(super) fn notice(line: impl Display) {
    let _ = writeln!(io::stderr(), "teralife: {}", escape_controls(line));
}

/// Does `work`, with a bar for `progress` if it takes a while and standard error is a terminal.
pub(super) fn with_bar<T>(label: &'static str, progress: &Progress, work: impl FnOnce() -> T) -> T {
    const STEPS: u64 = 1000;
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_working =
                |wait: u64| waiting.recv_timeout(Duration::from_millis(wait)) == Err(mpsc::RecvTimeoutError::Timeout);
            if is_working(400) {
                let style =
                    ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}").expect("the template is valid");
                let bar = ProgressBar::new(STEPS).with_style(style).with_message(label);
                while is_working(100) {
                    bar.set_position((progress.fraction() * STEPS as f32) as u64);
                }
                bar.finish_and_clear();
            }
        });
        let outcome = work();
        drop(done);
        outcome
    })
}
