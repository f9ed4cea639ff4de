//! The integration tests, in one binary so that wgpu links once. They need an adapter, `bgolly`, Xvfb and xdotool.

mod analysis;
#[cfg(feature = "app")]
mod command_line;
mod drawing;
mod golly;
mod hashlife;
mod marks;
mod objects;
mod reading;
#[cfg(feature = "app")]
mod recording;
mod rule_files;
mod rules;
#[cfg(all(feature = "app", unix))]
mod signals;
mod support;
mod symmetry;
mod tile;
mod wide;
#[cfg(all(feature = "app", target_os = "linux"))]
mod window;
mod writing;

/// Declares a module that runs the GPU engine's tests with `--tuning` set to `$tuning`.
macro_rules! test_kernel {
    ($name:ident, $tuning:literal) => {
        #[path = "."]
        #[allow(clippy::duplicate_mod, reason = "the same tests run on each kernel")]
        mod $name {
            use teralife::{Backend, Gpu};

            use crate::support;

            mod engine;
            mod growth;
            mod sleeping;

            fn tune_device(device: &Gpu, settings: &str) -> Backend {
                Backend::Gpu(device.tuned(format!("{},{settings}", $tuning).parse().unwrap()))
            }

            fn tuned(settings: &str) -> Backend {
                tune_device(&support::device(), settings)
            }

            fn gpu() -> Backend {
                tuned("")
            }
        }
    };
}

test_kernel!(strip_kernel, "kernel=strip");
// The smallest tile is the quickest to compile and run on a software driver. tile.rs tests the other shapes.
test_kernel!(tile_kernel, "kernel=tile,tile_width=256,tile_rows=2,tile_group=64,tile_depth=18");
