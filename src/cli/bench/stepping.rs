//! Benchmarks of stepping: dense boards, each family of rule, each universe, and boards that mostly sleep.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Bench, Work, best_time, dense, life, soup};
use crate::{
    blocking::Simulation,
    engine::Backend,
    gpu::{Gpu, Tuning},
    model::{
        geometry::Size,
        pattern::Pattern,
        topology::{Edges, Universe},
    },
};

/// The two things besides its gates that can bind a pass.
pub(super) fn device(bench: &mut Bench) -> Result<()> {
    bench.case("device/copying memory", dense::copying)?;
    // One row of tiles, and too wide for the resident kernel.
    bench.case("device/a pass with almost nothing to do", |gpu| dense::rate(gpu, "Life", Size::new(7168, 8)))?;
    Ok(())
}

pub(super) fn screens(bench: &mut Bench) -> Result<()> {
    let large = bench.case("screen/16384x16384", |gpu| dense::rate(gpu, "Life", Size::new(16384, 16384)))?;
    let mut shares: Vec<String> = Vec::new();
    for (name, size) in Size::RESOLUTIONS {
        let rate = bench.case(format!("screen/{name}"), |gpu| dense::rate(gpu, "Life", size))?;
        shares.extend(rate.zip(large).map(|(rate, large)| format!("{name} {:.0}%", 100.0 * rate / large)));
    }
    if shares.is_empty() {
        Ok(())
    } else {
        bench.say(format_args!("of the rate at 16384x16384: {}", shares.join(", ")))
    }
}

pub(super) fn dense(bench: &mut Bench) -> Result<()> {
    for side in [1024, 4096, bench.huge_side / 4, bench.huge_side] {
        let size = Size::new(side, side);
        bench.case(format!("dense/{size}/full depth"), |gpu| dense::rate(gpu, "Life", size))?;
        let untracked = Tuning { sleep: Some(0), ..bench.gpu.tuning };
        bench.case(format!("dense/{size}/full depth, no tracking"), |gpu| {
            dense::rate(&gpu.tuned(untracked), "Life", size)
        })?;
        let shallow = Tuning { depth: Some(1), ..bench.gpu.tuning };
        bench.case(format!("dense/{size}/one generation a pass"), |gpu| {
            dense::rate(&gpu.tuned(shallow), "Life", size)
        })?;
    }
    bench.case("dense/1024x1024/CPU reference", |_| {
        let time =
            best_time(|| soup(Backend::Cpu, "Life", Size::new(1024, 1024)), |simulation| Ok(simulation.step(50)?))?;
        Ok((Work::Dense(50 << 20, None), time))
    })?;
    Ok(())
}

pub(super) fn variety(bench: &mut Bench) -> Result<()> {
    let [_, side] = bench.sides();
    let rules = [
        ("Life", "B3/S23"),
        ("HighLife", "B36/S23"),
        ("Day & Night", "B3678/S34678"),
        ("an irregular Life-like rule", "B13568/S02347"),
        ("B0", "B017/S1"),
        ("von Neumann", "B13/S012V"),
        ("hexagonal", "B24/S35H"),
        ("3 states", "/2/3"),
        ("4 states", "345/2/4"),
        ("256 states", "345/2/256"),
        ("Hensel, tlife", "B3/S2-i34q"),
        ("Hensel, Just Friends", "B2-a/S12"),
        ("Hensel, many letters", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
        ("a random MAP", "MAPdbFlIkpYt5HfavHYMD5hzcS7hsPRxCcQPDRMQYnrLx571dR+RG/OwqPYEXNhEOV4G8zOppZ2LmEWxunJLZm/NQ"),
        ("WireWorld", "WireWorld"),
        ("LifeHistory", "LifeHistory"),
        ("LifeSuper, which is looked up", "LifeSuper"),
        ("range 5, square", "Bugs"),
        ("range 10, square", "Bugsmovie"),
        ("range 7, circle", "R7,C0,M1,S60..110,B60..85,NC"),
    ];
    let grids = [
        ("torus", "T#,#"),
        ("shifted torus", "T#+5,#"),
        ("dead", "P#,#"),
        ("klein", "K#*,#"),
        ("cross", "C#,#"),
        ("sphere", "S#"),
        ("tube", "T#,0"),
        ("unbounded", "P0,0"),
    ];
    let square = Size::new(side, side);
    for (name, rule) in rules {
        bench.case(format!("rule/{square}/{name}"), |gpu| dense::rate(gpu, rule, square))?;
    }
    for (name, grid) in grids {
        let rule = format!("Life:{}", grid.replace('#', &side.to_string()));
        bench.case(format!("universe/{square}/{name}"), |gpu| dense::rate(gpu, &rule, square))?;
    }
    for size in
        [Size::new(side - 1, side + 1), Size::new(1920, 1080), Size::new(100, 1_000_000), Size::new(4_000_000, 25)]
    {
        bench.case(format!("shape/{size}"), |gpu| dense::rate(gpu, "Life", size))?;
    }
    Ok(())
}

/// A built-in pattern on a torus of `side`, or on the plane if that is 0.
pub(super) fn built_in(gpu: &Gpu, name: &str, side: i64) -> Result<Simulation> {
    let mut pattern = Pattern::built_in(name)?;
    pattern.header.universe = Universe::new(Edges::Torus, Size::new(side, side))?;
    let mut simulation = Simulation::from_pattern(&Backend::Gpu(gpu.clone()), &pattern)?;
    simulation.step(0)?;
    Ok(simulation)
}

pub(super) fn effective(bench: &mut Bench) -> Result<()> {
    let run = |simulation: Result<Simulation>, generations: u64| -> Result<(Work, Duration)> {
        let mut simulation = simulation?;
        simulation.step(2 * simulation.0.engine().stride())?;
        let began = Instant::now();
        simulation.step(generations)?;
        let work = simulation
            .universe()
            .board()
            .map_or(Work::Times(generations), |board| Work::Effective(board.area() * generations));
        Ok((work, began.elapsed()))
    };
    let side = bench.huge_side;
    bench.case(format!("effective/gun on {side}x{side}"), |gpu| run(built_in(gpu, "gosper-glider-gun", side), 3000))?;
    bench.case("effective/4096x4096 soup, 100,000 generations", |gpu| run(life(gpu, 4096), 99_996))?;
    bench.case("effective/4096x4096 soup, until stable", |gpu| {
        let (mut soup, began) = (life(gpu, 4096)?, Instant::now());
        soup.step_until_stable(100_000)?;
        Ok((Work::Effective(soup.generation() << 24), began.elapsed()))
    })?;
    bench.case("effective/4096x4096 ash, one generation a pass", |gpu| {
        let mut ash = life(gpu, 4096)?;
        ash.step(24_001)?;
        let time = best_time(|| Ok(()), |()| (0..100).try_for_each(|_| Ok(ash.step(1)?)))?;
        Ok((Work::Effective(100 << 24), time))
    })?;
    bench.case("effective/64x64 that never repeats, 10^6 generations", |gpu| {
        run(soup(Backend::Gpu(gpu.clone()), "Seeds", Size::new(64, 64)), 999_996)
    })?;
    bench.case("effective/growth, acorn for 5,206 generations", |gpu| run(built_in(gpu, "acorn", 0), 5206))?;
    bench.case("effective/growth, lwss for 60,000 generations", |gpu| run(built_in(gpu, "lwss", 0), 60_000))?;
    Ok(())
}
