//! Finds the best settings of the strip kernel for an adapter, and stores them. The tile kernel needs no sweep.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::{Bench, dense, soup};
use crate::{
    engine::Backend,
    gpu::{KernelKind, Tuning, store::TuningStore},
    model::geometry::{Rect, Size},
    simulation::Edit,
};

/// No setting is started after this, so that the sweep ends within five minutes.
const DEADLINE: Duration = Duration::from_secs(260);
/// Each setting must match the CPU on this board, which has several strips and a ragged last texel.
const CHECK_SIZE: Size = Size::new(800, 1110);
/// A setting has to be this many times as fast to replace the best so far.
const MARGIN: f64 = 1.01;

/// Each round varies the best so far. What competes for registers is tried together, and the rest one at a time.
const ROUNDS: [fn(Tuning) -> Vec<Tuning>; 5] = [
    |base| {
        let variants = |depth: u32| {
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(prefetch, stash)| Tuning {
                depth: Some(depth),
                prefetch: Some(prefetch),
                stash: Some(stash),
                ..base
            })
        };
        [8, 6, 4].into_iter().flat_map(variants).chain([Tuning { depth: Some(2), ..base }]).collect()
    },
    |base| Tuning::PAIRS.map(|pairs| Tuning { pairs: Some(pairs), ..base }).to_vec(),
    |base| Tuning::GROUP_SIZES.map(|size| Tuning { group_size: Some(size), ..base }).to_vec(),
    |base| [0, 1].map(|transposed| Tuning { transposed: Some(transposed), ..base }).to_vec(),
    |base| [0, 1].map(|fused| Tuning { fused: Some(fused), ..base }).to_vec(),
];

fn measure(bench: &mut Bench, tuning: Tuning) -> Result<f64> {
    let side = if bench.gpu.is_software() { 16384 } else { bench.huge_side };
    let (size, settings) = (Size::new(side, side), tuning.to_string());
    let name = format!("sweep/{size}/{}", if settings.is_empty() { "the defaults" } else { &settings });
    let tuning = Tuning { kernel: Some(KernelKind::Strip), ..tuning };
    let rate = bench.case(&name, |gpu| {
        for listed in [0, 1] {
            let backend = Backend::Gpu(gpu.tuned(Tuning { listed: Some(listed), ..tuning }));
            let mut life = soup(backend, "Life", CHECK_SIZE)?;
            // Half of it is empty, so that tiles sleep and wake.
            life.edit(&Edit::Clear(Rect::new(-300, -400, 600, 800)))?;
            if let Some(mismatch) = life.verify(144)?.mismatch {
                bail!("{name} gives a wrong result, so nothing is stored: {mismatch:?}");
            }
        }
        dense::rate(&gpu.tuned(tuning), "Life", size)
    })?;
    rate.context("a sweep has no filter")
}

pub(super) fn run(bench: &mut Bench) -> Result<Tuning> {
    let (start, began) = (bench.gpu.tuning, Instant::now());
    let mut best = (measure(bench, start)?, start);
    for round in ROUNDS {
        for tuning in round(best.1).into_iter().take_while(|_| began.elapsed() < DEADLINE) {
            let rate = measure(bench, tuning)?;
            best = if rate > MARGIN * best.0 { (rate, tuning) } else { best };
        }
    }
    // The best of many is partly luck, so it has to win again.
    if best.1 != start {
        let [first, second] = [(measure(bench, start)?, start), (measure(bench, best.1)?, best.1)];
        best = if second.0 > first.0 { second } else { first };
    }
    let (rate, tuning) = best;
    let winner = if tuning == Tuning::default() { "the defaults".into() } else { format!("--tuning {tuning}") };
    bench.say(format_args!("best: {winner}, at {:.2} G cell updates/s; every setting matched the CPU", rate / 1e9))?;
    let stored = TuningStore::of_user().context("there is no settings folder").and_then(|store| {
        store.set(&bench.gpu.info, tuning).with_context(|| format!("cannot write {}", store.0.0.display()))?;
        Ok(store.0.0)
    });
    match stored {
        Ok(path) => bench.say(format_args!("later runs on this adapter use it; it is in {}", path.display()))?,
        Err(error) => crate::cli::terminal::notice(format_args!("{error:#}; give the best with --tuning instead")),
    }
    Ok(tuning)
}
