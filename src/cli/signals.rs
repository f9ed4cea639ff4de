//! Turns Ctrl-C and termination requests into a graceful stop, and a deliberate second Ctrl-C into an exit.

use std::{
    io,
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::host::{files, lock};

/// A signal that follows the first within this interval is a duplicate. `timeout` signals both the process and its
/// group, for example.
const DUPLICATE_INTERVAL: Duration = Duration::from_millis(250);

/// When the pending stop was requested.
static STOP_REQUESTED_AT: Mutex<Option<Instant>> = Mutex::new(None);

/// Whether a signal has requested a stop that has not been cancelled.
pub(super) fn is_stop_requested() -> bool {
    lock(&STOP_REQUESTED_AT).is_some()
}

/// Makes the next signal a first one again, after the user has declined to quit.
pub(super) fn cancel_stop_request() {
    *lock(&STOP_REQUESTED_AT) = None;
}

fn handle_signal(is_ctrl_c: bool, stop: &impl Fn()) {
    let mut requested_at = lock(&STOP_REQUESTED_AT);
    match *requested_at {
        None => {
            *requested_at = Some(Instant::now());
            drop(requested_at);
            stop();
        }
        Some(first) if is_ctrl_c && first.elapsed() > DUPLICATE_INTERVAL => files::discard_and_exit(130),
        Some(_) => {}
    }
}

/// Whether the parent process set `signal` to be ignored, as `nohup` does with SIGHUP.
#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: a null new action only queries the disposition, and all-zero bytes are a valid `sigaction`.
    unsafe {
        libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr()) == 0
            && action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

/// Calls `stop` on another thread when a signal first requests a stop. Call it once.
#[cfg(unix)]
pub(super) fn install_handler(stop: impl Fn() + Send + 'static) -> io::Result<()> {
    use libc::{SIGHUP, SIGINT, SIGTERM};
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::spawn(move || signals.forever().for_each(|signal| handle_signal(signal == SIGINT, &stop)));
    Ok(())
}

/// Calls `stop` on another thread when a signal first requests a stop. Call it once.
#[cfg(windows)]
pub(super) fn install_handler(stop: impl Fn() + Send + 'static) -> io::Result<()> {
    use windows_sys::{
        Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler},
        core::BOOL,
    };
    static STOP: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

    /// Windows runs this on a new thread for each event.
    extern "system" fn handle_event(event: u32) -> BOOL {
        let is_key = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
        handle_signal(is_key, &|| lock(&STOP).iter().for_each(|stop| stop()));
        if is_key {
            return BOOL::from(true);
        }
        // When the console closes, returning would end the process. The main thread does that once it has saved.
        loop {
            std::thread::park();
        }
    }

    *lock(&STOP) = Some(Box::new(stop));
    // SAFETY: the handler is a function, so it outlives its registration.
    match unsafe { SetConsoleCtrlHandler(Some(handle_event), BOOL::from(true)) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
