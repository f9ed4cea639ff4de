//! The `teralife` command.

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    // Without the first, the Wayland library that Mesa's drivers load prints errors on most servers. With only one
    // thread a core, Linux often wakes two of the software driver's on the same core, and short passes take twice as long.
    let threads = std::thread::available_parallelism().map_or(1, |cores| 2 * cores.get());
    for (name, value) in [("XDG_RUNTIME_DIR", "/nonexistent".into()), ("LP_NUM_THREADS", threads.to_string())] {
        if cfg!(target_os = "linux") && std::env::var_os(name).is_none() {
            // SAFETY: no other thread exists yet to read the environment.
            unsafe { std::env::set_var(name, value) };
        }
    }
    teralife::main()
}

/// The page calls the library's `start` once it has a canvas.
#[cfg(target_family = "wasm")]
fn main() {
    use teralife as _;
}
