//! Checks a board's engine against the CPU reference.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use rayon::prelude::*;

use super::light_cone::LightCone;
use crate::{
    dense::wide,
    engine::{Backend, EngineKind, Error},
    model::{
        cells::Cells,
        geometry::{Point, Rect},
        progress::Progress,
    },
    simulation::{Checkpoint, Simulation, run::step},
};

/// The reference runs whole boards up to this size, and for this many cell updates: about half a minute.
pub(crate) const WHOLE_CELLS: u64 = 1 << 27;
const WHOLE_UPDATES: u64 = 1 << 35;
/// Generations between comparisons: a multiple of every depth, so that full passes are what is checked.
const ROUND: u64 = 48;
/// A board this small gets longer rounds, so that its many passes in one dispatch are checked too.
const TINY_CELLS: u64 = 1 << 17;
/// Rounds that are checked by light cones, spread over the run.
const SAMPLED_ROUNDS: u64 = 4;
const REGION_SIDE: i64 = 64;
const RANDOM_REGIONS: usize = 16;

/// The outcome of [`Simulation::verify`](crate::Simulation::verify).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// The first difference found.
    pub mismatch: Option<Mismatch>,
    /// Generations for which the whole board was checked.
    pub whole_generations: u64,
    /// Generations for which regions were checked.
    pub sampled_generations: u64,
    /// Cells in those regions, in one such generation.
    pub sampled_cells: u64,
}

/// A cell on which the engines disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The first generation at which they do.
    pub generation: u64,
    /// The first such cell in reading order.
    pub at: Point,
    /// Its state on the board that was checked.
    pub found: u8,
    /// Its state on the reference.
    pub expected: u8,
}

/// Checks the whole board while it has at most `whole_cells`, and regions of it after that.
pub(crate) async fn verify(simulation: &mut Simulation, generations: u64, whole_cells: u64) -> Result<Verdict, Error> {
    let mut verdict = Verdict::default();
    verify_into(simulation, generations, whole_cells, &mut verdict).await.map(|()| verdict)
}

/// As [`verify`]. After an error, `verdict` has what was checked before it.
pub(crate) async fn verify_into(
    simulation: &mut Simulation,
    generations: u64,
    whole_cells: u64,
    verdict: &mut Verdict,
) -> Result<(), Error> {
    let (run, progress) = (simulation.generation()..simulation.end_after(generations)?, simulation.progress.clone());
    simulation
        .watched_by(progress.part(), async |simulation| {
            verify_whole(simulation, &run, whole_cells, &progress, verdict).await
        })
        .await?;
    // A pass of a wide rule is one generation, and its light cone soon has no end.
    let length = if simulation.rule().wide().is_some() { 1 } else { ROUND };
    let rounds = (run.end - simulation.generation()).div_ceil(length);
    let first = simulation.generation();
    for sample in 0..rounds.min(SAMPLED_ROUNDS) {
        if verdict.mismatch.is_none() {
            let round = (rounds - 1) * sample / (rounds.min(SAMPLED_ROUNDS) - 1).max(1);
            step(simulation, first + round * length - simulation.generation()).await?;
            verify_regions(simulation, length.min(run.end - simulation.generation()), verdict).await?;
        }
    }
    Ok(())
}

/// Goes on through `run` for as long as the reference can keep up.
async fn verify_whole(
    simulation: &mut Simulation,
    run: &std::ops::Range<u64>,
    whole_cells: u64,
    progress: &Progress,
    verdict: &mut Verdict,
) -> Result<(), Error> {
    let area = simulation.universe().span(simulation.census().await?.bounds.unwrap_or_default()).area();
    if area > whole_cells {
        return Ok(());
    }
    let mut agreed = simulation.checkpoint().await?;
    let (mut reference, mut updates) =
        (Simulation::from_checkpoint(&Backend::Cpu, &agreed, &simulation.progress).await?, 0);
    while simulation.generation() < run.end
        && updates < WHOLE_UPDATES
        && reference.engine().held().area() <= 2 * whole_cells
    {
        progress.report(simulation.generation() - run.start, run.end - run.start)?;
        let round = if simulation.engine().held().area() <= TINY_CELLS { 10 * ROUND } else { ROUND }
            .min(run.end - simulation.generation());
        updates += round * simulation.rule().range() as u64 * reference.engine().held().area().max(1 << 14);
        if let Some(mismatch) = step_beside(simulation, &mut reference, round).await? {
            verdict.mismatch = Some(narrow(simulation, &agreed, round).await?.unwrap_or(mismatch));
            break;
        }
        agreed = simulation.checkpoint().await?;
        verdict.whole_generations += round;
    }
    Ok(())
}

async fn step_beside(
    simulation: &mut Simulation,
    reference: &mut Simulation,
    generations: u64,
) -> Result<Option<Mismatch>, Error> {
    step(simulation, generations).await?;
    step(reference, simulation.generation() - reference.generation()).await?;
    let (found, expected) = (simulation.cells().await?, reference.cells().await?);
    let mut first = None;
    found.difference(&expected).for_each_run(|run| first = first.or(Some(run.at)));
    Ok(first.map(|at| Mismatch {
        generation: simulation.generation(),
        at,
        found: found.get(at),
        expected: expected.get(at),
    }))
}

/// Finds the shortest run from `agreed` that goes wrong. Each starts over, so that it uses full passes too.
async fn narrow(simulation: &mut Simulation, agreed: &Checkpoint, round: u64) -> Result<Option<Mismatch>, Error> {
    let mut reference = Simulation::from_checkpoint(&Backend::Cpu, agreed, &simulation.progress).await?;
    for generations in 1..=round {
        simulation.restore(agreed).await?;
        if let Some(mismatch) = step_beside(simulation, &mut reference, generations).await? {
            return Ok(Some(mismatch));
        }
    }
    Ok(None)
}

async fn verify_regions(simulation: &mut Simulation, generations: u64, verdict: &mut Verdict) -> Result<(), Error> {
    let (rule, universe, generation) = (simulation.rule(), simulation.universe(), simulation.generation());
    let regions = telling_regions(simulation).await?;
    let expected: Vec<Vec<(Point, u8)>> = match rule.wide() {
        Some(wide) => {
            let around = |region: &Rect| region.grown(wide.range).points().filter_map(|at| universe.resolve(at));
            let start = simulation.read_all(&regions.iter().flat_map(around).collect::<Cells>().patches()).await?;
            let state_at = |at: Point| universe.resolve(at).map_or(0, |at| start.get(at));
            let next = |&region: &Rect| -> Result<_, Error> {
                Ok(region
                    .points()
                    .zip(
                        wide::next_rows((wide, universe, generation), region, state_at, &simulation.progress)?.concat(),
                    )
                    .collect())
            };
            regions.iter().map(next).collect::<Result<_, _>>()?
        }
        None => {
            let cones: Vec<LightCone> =
                regions.par_iter().map(|&region| LightCone::new(universe, region, generations)).collect();
            let start = simulation.read_all(&cones.iter().flat_map(LightCone::patches).collect::<Vec<Rect>>()).await?;
            cones.par_iter().map(|cone| cone.run(&rule, generation, &start)).collect()
        }
    };
    step(simulation, generations).await?;
    for (region, expected) in regions.iter().zip(expected) {
        let cells = simulation.read(*region).await?;
        let wrong = expected.into_iter().find(|&(at, expected)| cells.get(at) != expected);
        let wrong = wrong.map(|(at, expected)| Mismatch {
            generation: simulation.generation(),
            at,
            found: cells.get(at),
            expected,
        });
        verdict.mismatch = verdict.mismatch.or(wrong);
    }
    verdict.sampled_generations += generations;
    verdict.sampled_cells = regions.iter().flat_map(|region| region.points()).collect::<Cells>().population() as u64;
    Ok(())
}

/// Where faults are likeliest, and random places where there are cells.
async fn telling_regions(simulation: &mut Simulation) -> Result<Vec<Rect>, Error> {
    // HashLife has no frame, and holds far more than it has cells in.
    let (frame, patches) = if simulation.engine().kind() == EngineKind::HashLife {
        let cells = simulation.cells().await?;
        (cells.bounds().unwrap_or(Rect::cell(Point::default())), cells.patches())
    } else {
        (simulation.engine().held(), simulation.occupied(Rect::PLANE).await?)
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(simulation.generation());
    let inside = |rect: Rect, random: &mut Xoshiro256PlusPlus| {
        Point::new(random.random_range(rect.x..rect.right()), random.random_range(rect.y..rect.bottom()))
    };
    let (mut columns, mut rows) = (vec![frame.x, frame.right() - 1], vec![frame.y, frame.bottom() - 1]);
    let mut centres: Vec<Point> = rows.iter().flat_map(|&y| columns.iter().map(move |&x| Point::new(x, y))).collect();
    let [across, down] = simulation.engine().seams();
    columns.extend(across.sample(&mut random, 8));
    rows.extend(down.sample(&mut random, 8));
    centres.extend(columns.into_iter().map(|x| Point { x, ..inside(frame, &mut random) }));
    centres.extend(rows.into_iter().map(|y| Point { y, ..inside(frame, &mut random) }));
    for _ in 0..RANDOM_REGIONS {
        centres.push(inside(*patches.choose(&mut random).unwrap_or(&frame), &mut random));
    }
    Ok(centres.into_iter().filter_map(|at| Rect::cell(at).grown(REGION_SIDE / 2).intersection(frame)).collect())
}
