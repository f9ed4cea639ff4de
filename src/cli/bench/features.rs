//! Benchmarks of everything but stepping, each on a small and a large board.

use std::{num::NonZeroU64, sync::Arc, time::Duration};

use anyhow::Result;
use pollster::block_on;

use super::{Bench, Work, best_time, life, stepping::built_in};
use crate::{
    blocking::Simulation,
    cli::Device,
    engine::{Backend, Error},
    gpu::Gpu,
    model::{
        geometry::{Rect, Size},
        pattern::{Header, Pattern},
        progress::Progress,
    },
    render::{
        Camera, Offscreen, View,
        recording::{Medium, Recording},
        subject::Sight,
    },
    simulation::{Edit, history::History, start::Start},
};

const PIXELS: Size = Size::new(1280, 720);
const FRAMES: u32 = 20;

/// The best time of `work`, again and again on one subject.
fn repeated<T>(mut subject: T, mut work: impl FnMut(&mut T) -> Result<()>) -> Result<Duration> {
    best_time(|| Ok(()), |()| work(&mut subject))
}

fn fitted(side: i64) -> View {
    View {
        camera: Camera::fitting(Rect::centred(Size::new(side, side)), [PIXELS.width as f64, PIXELS.height as f64]),
        ..View::default()
    }
}

pub(super) fn run(bench: &mut Bench, device: &Device) -> Result<()> {
    bench.sides().into_iter().try_for_each(|side| starting(bench, side, device))?;
    for group in [counting, files, drawing, editing, recording] {
        bench.sides().into_iter().try_for_each(|side| group(bench, side))?;
    }
    far_view(bench, bench.huge_side)
}

fn starting(bench: &mut Bench, side: i64, device: &Device) -> Result<()> {
    let size = Size::new(side, side);
    bench.case(format!("start/{size}/a new device to its first frame"), |_| {
        let first_frame = |(): &mut ()| -> Result<()> {
            let gpu = device.open()?;
            Ok(Offscreen::new(&gpu, PIXELS)?.draw(&mut life(&gpu, side)?, &fitted(side)).map(drop)?)
        };
        Ok((Work::Times(1), repeated((), first_frame)?))
    })?;
    bench.case(format!("start/{size}/seeding"), |gpu| {
        Ok((Work::Cells(size.area()), repeated((), |()| life(gpu, side).map(drop))?))
    })?;
    bench.case(format!("start/{size}/a new rule"), |gpu| {
        // A rule that has not been compiled yet, each time.
        let mut rules = (0..).map(|index: u32| format!("B3{}/S2-i3{}", 4 + index % 5, 4 + index / 5 % 5));
        let change = |simulation: &mut Simulation| -> Result<()> {
            simulation.reshape(rules.next().unwrap_or_default().parse()?, simulation.universe())?;
            Ok(simulation.step(1)?)
        };
        Ok((Work::Times(1), repeated(life(gpu, side)?, change)?))
    })?;
    Ok(())
}

fn counting(bench: &mut Bench, side: i64) -> Result<()> {
    let size = Size::new(side, side);
    bench.case(format!("count/{size}/population and bounds"), |gpu| {
        Ok((Work::Cells(size.area()), best_time(|| life(gpu, side), |simulation| Ok(simulation.census().map(drop)?))?))
    })?;
    bench.case(format!("count/{size}/every generation"), |gpu| {
        let sample = |simulation: &mut Simulation| {
            Ok(simulation.step_sampling(24, NonZeroU64::MIN, |_, _| Ok::<(), Error>(()))?)
        };
        Ok((Work::Dense(24 * size.area(), None), best_time(|| life(gpu, side), sample)?))
    })?;
    Ok(())
}

fn files(bench: &mut Bench, side: i64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let side = side.min(8192);
    // Life 1.06 takes a line a cell, so it gets a smaller board.
    for (extension, side) in [
        ("rle", side),
        ("rle.gz", side),
        ("cells", side),
        ("lif", side / 4),
        ("mc", side),
        ("pbm", side),
        ("pgm", side),
    ] {
        let (size, path) = (Size::new(side, side), folder.path().join(format!("soup.{extension}")));
        let save = |simulation: &mut Simulation| Ok(simulation.save(&path, &Header::default())?);
        let bytes = || -> Result<Work> { Ok(Work::Bytes(path.metadata()?.len())) };
        bench.case(format!("file/{size}/write .{extension}"), |gpu| {
            let time = repeated(life(gpu, side)?, save)?;
            Ok((bytes()?, time))
        })?;
        bench.case(format!("file/{size}/read .{extension}"), |gpu| {
            save(&mut life(gpu, side)?)?;
            let load = |(): &mut ()| {
                Ok(Simulation::from_pattern(&Backend::Gpu(gpu.clone()), &Pattern::open(&path)?)?.step(0)?)
            };
            Ok((bytes()?, repeated((), load)?))
        })?;
    }
    Ok(())
}

fn as_in_window(view: View) -> Sight {
    Sight { has_contrast: true, ..(&view).into() }
}

/// Draws frames with no readback, each with the view that `prepare` gives.
fn frames(
    gpu: &Gpu,
    simulation: Simulation,
    mut prepare: impl FnMut(&mut Simulation, u32) -> Result<Sight>,
) -> Result<(Work, Duration)> {
    let mut picture = Offscreen::new(gpu, PIXELS)?;
    let draw = |simulation: &mut Simulation| -> Result<()> {
        for frame in 0..FRAMES {
            let sight = prepare(simulation, frame)?;
            block_on(picture.submit(&mut simulation.0, sight))?;
        }
        Ok(block_on(gpu.finish())?)
    };
    Ok((Work::Times(FRAMES.into()), repeated(simulation, draw)?))
}

fn drawing(bench: &mut Bench, side: i64) -> Result<()> {
    let size = Size::new(side, side);
    for (name, zoom, trails) in [
        ("8:1", 8.0, false),
        ("8:1 with trails", 8.0, true),
        ("1:2", 0.5, false),
        ("1:7", 1.0 / 7.0, false),
        ("1:16", 0.0625, false),
    ] {
        let view = View { camera: Camera { centre: [0.0; 2], zoom }, trails, ..View::default() };
        bench.case(format!("draw/{size}/frames at {name}"), |gpu| {
            frames(gpu, life(gpu, side)?, |_, _| Ok(as_in_window(view)))
        })?;
    }
    far_view(bench, side)
}

fn far_view(bench: &mut Bench, side: i64) -> Result<()> {
    let (size, fit) = (Size::new(side, side), fitted(side));
    bench.case(format!("draw/{size}/fitted, panning and zooming"), |gpu| {
        let wander = |frame: u32| {
            fit.camera.panned([f64::from(frame) * 7.0, 0.0]).zoomed(f64::from(frame).sin().exp2(), [0.0; 2])
        };
        frames(gpu, life(gpu, side)?, |_, frame| Ok(as_in_window(View { camera: wander(frame), ..fit })))
    })?;
    bench.case(format!("draw/{size}/fitted, after a generation"), |gpu| {
        let (simulation, mut picture) = (std::cell::RefCell::new(life(gpu, side)?), Offscreen::new(gpu, PIXELS)?);
        let draw = |(): &mut ()| -> Result<()> {
            block_on(picture.submit(&mut simulation.borrow_mut().0, as_in_window(fit)))?;
            Ok(block_on(gpu.finish())?)
        };
        Ok((Work::Times(1), best_time(|| Ok(simulation.borrow_mut().step(1)?), draw)?))
    })?;
    Ok(())
}

fn editing(bench: &mut Bench, side: i64) -> Result<()> {
    let size = Size::new(side, side);
    let history = |gpu: &Gpu| -> Result<History> {
        let start = Start::Pattern(Arc::new(life(gpu, side)?.pattern()?));
        Ok(block_on(History::new(&Backend::Gpu(gpu.clone()), start, 1 << 30, &Progress::default()))?)
    };
    bench.case(format!("edit/{size}/paste a gun and undo it"), |gpu| {
        let gun = Arc::new(Pattern::built_in("gosper-glider-gun")?.cells);
        let edit = |history: &mut History| -> Result<()> {
            block_on(history.edit(Edit::Paste(gun.clone()), None))?;
            block_on(history.undo())?;
            Ok(block_on(history.simulation().finish())?)
        };
        Ok((Work::Times(1), repeated(history(gpu)?, edit)?))
    })?;
    bench.case(format!("edit/{size}/step back from generation 600"), |gpu| {
        let mut history = history(gpu)?;
        block_on(history.go_to(600, None))?;
        let back = |history: &mut History| -> Result<()> {
            let generation = history.simulation().generation();
            Ok(block_on(history.go_to(generation.saturating_sub(1), None))?)
        };
        Ok((Work::Times(1), repeated(history, back)?))
    })?;
    Ok(())
}

fn recording(bench: &mut Bench, side: i64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let is_small = side == bench.sides()[0];
    for extension in ["gif", "apng"] {
        let subject = if is_small { "gun".into() } else { Size::new(side, side).to_string() };
        bench.case(format!("record/{subject}/720p frames of .{extension}"), |gpu| {
            let (simulation, view) = if is_small {
                (built_in(gpu, "gosper-glider-gun", 0)?, View::default())
            } else {
                (life(gpu, side)?, fitted(side))
            };
            let (path, mut picture) = (folder.path().join(format!("film.{extension}")), Offscreen::new(gpu, PIXELS)?);
            let recording = Recording { medium: Medium::of(&path)?, size: PIXELS, frames: 5, fps: 30 };
            let record = |simulation: &mut Simulation| {
                let draw = |_| Ok(simulation.step(1).and_then(|()| picture.draw(simulation, &view))?);
                recording.write(&path, (0..recording.frames).map(draw))
            };
            Ok((Work::Times(recording.frames.into()), repeated(simulation, record)?))
        })?;
    }
    Ok(())
}
