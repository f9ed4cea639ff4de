//! `teralife run`

use std::{
    num::NonZeroU64,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use serde_json::json;

use super::{Device, load::Loaded, report, signals, terminal};
use crate::{
    blocking::Simulation,
    engine::{EngineKind, Error},
    formats::{Format, PatternError},
    host::files::free_name,
    model::{count::parse_count, pattern::Header},
    options::{board::Board, engine::EngineArguments, gap},
};

/// A shorter run is as quick to do again.
const WORTH_KEEPING: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  teralife run r-pentomino --gens 1103 --json
  teralife run --size 1024 --seed 1 --gens 100000 --until-stable
  teralife run acorn --gens 5000 --every 100 > population.csv
  teralife run glider --gens 0 -o glider.mc")]
pub(super) struct Arguments {
    #[command(flatten)]
    board: Board,
    /// Run this many more generations; 0 converts a file
    #[arg(long, value_name = "N", value_parser = parse_count)]
    gens: u64,
    /// Stop as soon as the whole board repeats, and report the period
    #[arg(long)]
    until_stable: bool,
    /// Print generation,population as CSV every N generations
    #[arg(long, value_name = "N", value_parser = gap)]
    every: Option<NonZeroU64>,
    /// Save the board as .rle, .cells, .lif, .mc, .pbm or .pgm, each with or without .gz
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Gives the period, if one was looked for and found.
fn step(
    simulation: &mut Simulation,
    arguments: &Arguments,
    sample: &mut dyn FnMut(u64, u128) -> Result<()>,
) -> Result<Option<u64>> {
    let start = simulation.generation();
    match arguments.every {
        Some(every) if arguments.until_stable => {
            simulation.sample_until_stable(arguments.gens, |generation, census| {
                if (generation - start) % every == 0 { sample(generation, census.population) } else { Ok(()) }
            })
        }
        None if arguments.until_stable => Ok(simulation.step_until_stable(arguments.gens)?),
        Some(every) => simulation.step_counting(arguments.gens, every, sample).map(|()| None),
        None => Ok(simulation.step(arguments.gens).map(|()| None)?),
    }
}

/// A board that has grown too large for its format, in a run that took a while, is saved beside `path` as a tree.
fn save(simulation: &mut Simulation, path: &Path, about: &Header, stepping: Duration) -> Result<()> {
    match simulation.save(path, about) {
        Err(error @ Error::Pattern(PatternError::Unsuitable { .. })) if stepping > WORTH_KEEPING => {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let spare = free_name(&path.with_file_name(""), &stem, "mc")?;
            simulation.save(&spare, about)?;
            bail!("{error}. The board is saved as {}", spare.display())
        }
        outcome => Ok(outcome?),
    }
}

pub(super) fn execute(mut arguments: Arguments, device: &Device) -> Result<()> {
    let Loaded { mut simulation, about, seed } =
        arguments.board.load(&arguments.engine.backend(device, arguments.gens)?)?;
    if let Some(path) = &arguments.output {
        let is_dense = seed.is_some() || simulation.engine() != EngineKind::HashLife;
        Format::check(path, simulation.rule(), if is_dense { simulation.census()?.population } else { 0 })?;
    }
    let left = u64::MAX - simulation.generation();
    let is_cut_short = arguments.gens > left;
    arguments.gens = arguments.gens.min(left);
    let prints_csv = arguments.every.is_some() && !arguments.json;
    // A run that is to be saved is still worth finishing when its rows can no longer be printed.
    let mut unprinted: Result<()> = Ok(());
    let mut print = |row: std::fmt::Arguments| -> Result<()> {
        if unprinted.is_ok() {
            unprinted = terminal::say(row);
        }
        if arguments.output.is_some() { Ok(()) } else { std::mem::replace(&mut unprinted, Ok(())) }
    };
    if prints_csv {
        print(format_args!("generation,population"))?;
        seed.filter(|_| !arguments.board.has_seed()).inspect(|seed| terminal::notice(format_args!("seed {seed}")));
    }
    let mut samples: Vec<(u64, u128)> = Vec::new();
    let mut sample = |generation: u64, population: u128| {
        if prints_csv {
            return print(format_args!("{generation},{population}"));
        }
        samples.push((generation, population));
        Ok(())
    };
    let step_size = if arguments.until_stable { 1 } else { arguments.every.map_or(u64::MAX, NonZeroU64::get) };
    simulation.warm_up(step_size.min(arguments.gens))?;
    terminal::keep_work();
    let (progress, began) = (simulation.progress(), Instant::now());
    let outcome = terminal::with_bar("running", &progress, || step(&mut simulation, &arguments, &mut sample));
    let stepping = began.elapsed();

    // A run that was interrupted or outgrew the engine has a whole board, which is saved and reported as any other.
    let stopped_whole =
        |error: &anyhow::Error| matches!(error.downcast_ref(), Some(Error::Cancelled(_) | Error::Outgrown { .. }));
    if outcome.as_ref().is_err_and(|error| !stopped_whole(error)) {
        return outcome.map(drop);
    }
    simulation.watch(&Default::default());
    if let Some(path) = &arguments.output {
        terminal::with_bar("saving", &simulation.progress(), || save(&mut simulation, path, &about, stepping))?;
        if !Format::is_tree(path, simulation.rule()) && Format::needs_tree(simulation.census()?.bounds) {
            terminal::notice("Golly misreads cells over 10^9 from the origin in this format; for Golly, save as .mc");
        }
    }
    if signals::is_stop_requested() && outcome.is_err() {
        let saved = arguments.output.as_ref().map(|path| format!("; run {} to go on from there", path.display()));
        terminal::notice(format_args!(
            "interrupted at generation {}{}",
            simulation.generation(),
            saved.unwrap_or_default()
        ));
    }
    let mut extra = json!({});
    if arguments.until_stable {
        extra["period"] = json!(outcome.as_ref().ok());
    }
    match outcome {
        Ok(Some(period)) if prints_csv => {
            terminal::notice(format_args!("generation {} repeats with period {period}", simulation.generation()))
        }
        _ if prints_csv => {}
        _ if arguments.every.is_some() => {
            report::print_with_samples(report::list_fields(&mut simulation, seed, stepping, extra)?, &samples)?
        }
        _ => report::print(&mut simulation, seed, stepping, extra, arguments.json)?,
    }
    outcome.and(unprinted)?;
    if is_cut_short && simulation.generation() == u64::MAX { Err(Error::TooManyGenerations.into()) } else { Ok(()) }
}
