//! `teralife record`

use std::{num::NonZeroU64, path::PathBuf};

use anyhow::Result;

use super::{Device, load::Loaded, signals, terminal};
use crate::{
    blocking::Simulation,
    model::{count::parse_count, geometry::Rect, progress::Cancelled},
    options::{Usage, board::Board, engine::EngineArguments, gap, view::ViewArguments},
    render::{
        Offscreen, View, Viewport,
        counter::stamp,
        lattice::Lattice,
        recording::{Medium, Recording},
        renderer::TRAIL_FRAMES,
    },
};

/// A still from afar is first drawn at this many generations before it, to find what is changing.
const WARMING_FRAMES: u64 = 4;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  teralife record gosper-glider-gun --gens 120 --window 480x270 --trails -o gun.gif
  teralife record --size 4k --gens 1000 --window 4k -o ash.png")]
pub(super) struct Arguments {
    #[command(flatten)]
    board: Board,
    #[command(flatten)]
    view: ViewArguments,
    #[command(flatten)]
    engine: EngineArguments,
    /// Run this many more generations
    #[arg(long, value_name = "N", value_parser = parse_count)]
    gens: u64,
    /// Run this many generations before the first frame
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_count)]
    from: u64,
    /// Write the generation in the corner
    #[arg(long)]
    counter: bool,
    /// Generations from one frame to the next
    #[arg(long, value_name = "N", default_value = "1", value_parser = gap)]
    every: NonZeroU64,
    /// Frames a second; a GIF has at most 50
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=240))]
    fps: u16,
    /// An .apng, .gif or .mp4 of the run, or a .png of its last generation
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub(super) fn execute(
    Arguments { board, view: options, engine, gens, from, counter, every, fps, output }: Arguments,
    device: &Device,
) -> Result<()> {
    let (medium, size) = (Medium::of(&output)?, options.window.unwrap_or(ViewArguments::PIXELS));
    let steps = gens.div_ceil(every.get());
    // A still is the last frame alone, but its trails are left by the frames before it.
    let unseen = if medium == Medium::Png && options.trails { steps.min(TRAIL_FRAMES.into()) } else { 0 };
    let frames =
        if medium == Medium::Png { Some(1) } else { u32::try_from(steps).ok().and_then(|steps| steps.checked_add(1)) };
    let frames = frames.ok_or_else(|| Usage("that is too many frames for a file; raise --every".into()))?;
    let gpu = device.open()?;
    let mut picture = Offscreen::new(&gpu, size)?;
    let Loaded { mut simulation, seed, .. } = board.load(&engine.backend_on(&gpu))?;
    let progress = simulation.progress();
    terminal::keep_work();
    let outcome = terminal::with_bar("running", &progress, || simulation.step(from));
    outcome.inspect_err(|_| report_interruption(&simulation, 0))?;
    let start = simulation.generation();
    if frames > 1 {
        simulation.watch(&progress.part());
    }
    let view = View { theme: options.theme.unwrap_or_default(), trails: options.trails, ..View::default() };
    // The picture holds all that the pattern has covered so far, so it widens smoothly and never jumps back.
    let mut covered: Option<Rect> = None;
    let aim = |simulation: &Simulation, covered: Option<Rect>| {
        let (pixels, lattice) = ([size.width as f64, size.height as f64], Lattice::of(&simulation.rule()));
        options.framing().viewport(covered.or(simulation.universe().board()), pixels, lattice)
    };
    let mut shoot = |simulation: &mut Simulation, viewport: Viewport| {
        pollster::block_on(picture.pixels(&mut simulation.0, viewport.sight(view)))
    };
    let first_step = steps - u64::from(frames - 1) - unseen;
    let mut draw = |step: u64| -> Result<Vec<u8>> {
        let left = step.saturating_mul(every.get()).min(gens) - (simulation.generation() - start);
        let warming = if medium == Medium::Png && !options.trails { WARMING_FRAMES.min(left) } else { 0 };
        simulation.step(left - warming)?;
        if warming > 0 {
            let bounds = simulation.census()?.bounds;
            let viewport = aim(&simulation, bounds);
            for _ in 0..warming {
                if viewport.camera.zoom < 1.0 {
                    shoot(&mut simulation, viewport)?;
                }
                simulation.step(1)?;
            }
        }
        let bounds = simulation.census()?.bounds.filter(|_| options.framing().follows() || step == first_step);
        covered = covered.into_iter().chain(bounds).reduce(Rect::union);
        let viewport = aim(&simulation, covered);
        let mut pixels = shoot(&mut simulation, viewport)?;
        if counter {
            stamp(&mut pixels, size, simulation.generation(), view.theme);
        }
        Ok(pixels)
    };
    let frame = |index: u32| -> Result<Vec<u8>> {
        progress.report(index.into(), frames.into())?;
        (0..unseen).try_for_each(|step| draw(first_step + step).map(drop))?;
        draw(first_step + unseen + u64::from(index))
    };
    let mut frame_count: u32 = 0;
    // An interrupted recording ends at the last whole frame.
    let drawn_frames = (0..frames).map(frame).take_while(|pixels| {
        frame_count += u32::from(pixels.is_ok());
        pixels.is_ok() || frame_count == 0 || !signals::is_stop_requested()
    });
    let outcome = terminal::with_bar("recording", &progress, || {
        Recording { medium, size, frames, fps }.write(&output, drawn_frames)
    });
    if frame_count < frames {
        report_interruption(&simulation, frame_count);
    }
    outcome?;
    let (plural, soup) =
        (if frame_count == 1 { "" } else { "s" }, seed.map(|seed| format!(", seed {seed}")).unwrap_or_default());
    terminal::say(format_args!("{}: {frame_count} frame{plural} of {size}{soup}", output.display()))?;
    if frame_count < frames { Err(Cancelled.into()) } else { Ok(()) }
}

fn report_interruption(simulation: &Simulation, frame_count: u32) {
    if signals::is_stop_requested() {
        let result = if frame_count == 0 { ", before the first frame, so no file is written" } else { "" };
        terminal::notice(format_args!("interrupted at generation {}{result}", simulation.generation()));
    }
}
