//! Counting objects: on a huge board that has settled, and in many small soups.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::{Bench, Work, best_time, life};
use crate::{
    analysis::objects::{Objects, count_all},
    blocking::Simulation,
    engine::{Backend, Error},
    gpu::Gpu,
    model::{
        geometry::{Rect, Size},
        progress::Progress,
        soup::Soup,
        symmetry::Symmetry,
        topology::{Edges, Universe},
    },
    simulation::{Edit, start::Start},
};

/// A huge soup takes minutes to settle, so the board is tiled with the ash of a torus of this side.
const ASH_SIDE: i64 = 4096;
const SOUPS: usize = 2000;

fn ash(gpu: &Gpu, side: i64) -> Result<Simulation> {
    let mut soup = life(gpu, ASH_SIDE)?;
    soup.step(30_000)?;
    let (cells, universe) = (soup.cells()?, Universe::new(Edges::Torus, Size::new(side, side))?);
    let mut board = Simulation::new(soup.backend(), soup.rule(), universe)?;
    for at in Rect::new(0, 0, side / ASH_SIDE, side / ASH_SIDE).points() {
        let [dx, dy] = [at.x, at.y].map(|copy| copy * ASH_SIDE + (ASH_SIDE - side) / 2);
        board.edit(&Edit::Paste(cells.clone().moved(dx, dy).into()))?;
    }
    board.step(0)?;
    Ok(board)
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for side in std::collections::BTreeSet::from([16384, bench.huge_side]) {
        bench.case(format!("objects/{side}x{side} of ash, objects"), |gpu| {
            let mut board = ash(gpu, side)?;
            let began = Instant::now();
            let Objects { lifespan, counts } = board.objects(Objects::USUAL_GENERATIONS)?;
            ensure!(lifespan == Some(0), "the ash had not settled");
            Ok((Work::Times(counts.iter().map(|(_, count)| count).sum()), began.elapsed()))
        })?;
    }
    bench.case("objects/16x16 soups on the plane, soups", |_| {
        let start = |seed: usize| {
            let soup = Soup { rect: Rect::new(0, 0, 16, 16), seed: seed as u64, density: 0.5 };
            Ok::<Start, Error>(Start::Soup(Default::default(), Universe::UNBOUNDED, soup, Symmetry::C1))
        };
        let settings = (&Backend::default(), Objects::USUAL_GENERATIONS, &Progress::default());
        let count = |(): &mut ()| Ok(count_all(settings, SOUPS, start, |_, objects| objects.map(drop))?);
        Ok((Work::Times(SOUPS as u64), best_time(|| Ok(()), count)?))
    })?;
    Ok(())
}
