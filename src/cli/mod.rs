//! The command line: the only place that prints. Each command is one file.

mod bench;
mod identify;
mod lists;
mod load;
mod objects;
mod record;
mod report;
mod run;
mod signals;
mod terminal;
mod verify;
mod window;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    dense::EngineError,
    gpu::{Gpu, Tuning},
    model::progress::Cancelled,
    options::{self, Usage, one_line},
};

const EXAMPLES: &str = "\
Examples:
  teralife --size 16384                            watch a soup of 268 million cells
  teralife gosper-glider-gun --size 1080p          watch a pattern on a torus
  teralife run acorn --gens 5206 -o ash.rle        run with no window, and save the result
  teralife verify --size 1000 --gens 500           check the GPU against the CPU
  teralife record pulsar --gens 2 -o pulsar.gif    make an animation
  teralife identify xq4_153                        find an object's period and speed
  teralife objects acorn                           count what a pattern settles into";

/// Conway's Game of Life on the GPU. With no command, it opens a window.
#[derive(Parser)]
#[command(name = "teralife", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: options::window::Arguments,
    #[command(flatten)]
    device: Device,
}

#[derive(Subcommand)]
enum Command {
    /// Run generations with no window, then report or save the board
    Run(run::Arguments),
    /// Run the GPU or HashLife beside the CPU reference, and name the first cell that differs
    Verify(verify::Arguments),
    /// Draw to a PNG, APNG, GIF or MP4 file with no window
    Record(record::Arguments),
    /// Tell whether a pattern is a still life, an oscillator, a spaceship, a gun or a puffer
    Identify(identify::Arguments),
    /// Run until the board has settled, and count what is left
    #[command(visible_alias = "census")]
    Objects(objects::Arguments),
    /// Measure speed
    Bench(bench::Arguments),
    /// List the built-in patterns
    Patterns,
    /// List the GPU adapters, each with its largest board
    Adapters,
    /// Print the WGSL of the step kernel as an AMD card gets it, for shader analysers
    Kernel(lists::KernelArguments),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Device")]
struct Device {
    /// Use the adapter whose name or back end contains this, as `teralife adapters` lists them
    #[arg(long, global = true, value_name = "NAME")]
    adapter: Option<String>,
    /// Kernel parameters, such as depth=6,group=64, or "" for none [default: what `bench --sweep` stored for this adapter]
    #[arg(long, global = true, value_name = "SETTINGS")]
    tuning: Option<Tuning>,
}

impl Device {
    fn open(&self) -> Result<Gpu, EngineError> {
        Gpu::named(self.adapter.as_deref()).map(|gpu| gpu.tuned_or_as_stored(self.tuning))
    }
}

fn execute() -> anyhow::Result<()> {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => return Err(Usage(format!("{} (see --help)", one_line(&error))).into()),
        Err(help) => return Ok(help.print()?),
    };
    let Arguments { command, window, device } = arguments;
    if command.is_some() && window.is_given() {
        return Err(Usage("give the command first, then its pattern and options; see teralife --help".into()).into());
    }
    match command {
        None => window::execute(window, &device),
        Some(Command::Run(arguments)) => run::execute(arguments, &device),
        Some(Command::Verify(arguments)) => verify::execute(arguments, &device),
        Some(Command::Record(arguments)) => record::execute(arguments, &device),
        Some(Command::Identify(arguments)) => identify::execute(arguments, &device),
        Some(Command::Objects(arguments)) => objects::execute(arguments, &device),
        Some(Command::Bench(arguments)) => bench::execute(arguments, &device),
        Some(Command::Patterns) => lists::patterns(),
        Some(Command::Adapters) => lists::adapters(),
        Some(Command::Kernel(arguments)) => lists::kernel(arguments, &device),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "teralife", &mut script);
            terminal::say(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("off")).init();
    let Err(error) = execute() else { return ExitCode::SUCCESS };
    if error.downcast_ref::<terminal::ClosedPipe>().is_some()
        || error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    if signals::is_stop_requested() && error.chain().any(|cause| cause.to_string() == Cancelled.to_string()) {
        return ExitCode::from(130);
    }
    terminal::notice(format_args!("{error:#}"));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
