//! `teralife verify`

use std::time::Instant;

use anyhow::{Result, bail};
use serde_json::json;

use super::{Device, load::Loaded, report, terminal};
use crate::{
    analysis::verify::{Mismatch, Verdict, WHOLE_CELLS, verify_into},
    engine::Error,
    model::count::parse_count,
    options::{
        board::Board,
        engine::{Engine, EngineArguments},
    },
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  teralife verify --size 1080p --gens 500
  teralife verify --size 65536 --edges klein --rule HighLife --gens 100
  teralife verify acorn --engine hashlife --gens 2000")]
pub(super) struct Arguments {
    #[command(flatten)]
    board: Board,
    /// Check this many generations
    #[arg(long, value_name = "N", value_parser = parse_count)]
    gens: u64,
    #[command(flatten)]
    engine: EngineArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(mut arguments: Arguments, device: &Device) -> Result<()> {
    arguments.engine.engine.get_or_insert(Engine::Gpu);
    let Loaded { mut simulation, seed, .. } =
        arguments.board.load(&arguments.engine.backend(device, arguments.gens)?)?;
    let (began, mut verdict) = (Instant::now(), Verdict::default());
    terminal::keep_work();
    let outcome = terminal::with_bar("verifying", &simulation.progress(), || {
        pollster::block_on(verify_into(&mut simulation.0, arguments.gens, WHOLE_CELLS, &mut verdict))
    });
    match outcome {
        Err(Error::Cancelled(_)) => terminal::notice("interrupted; the report covers only what was checked until then"),
        Err(error) => return Err(error.into()),
        Ok(()) => {}
    }
    simulation.watch(&Default::default());
    let mismatch = verdict.mismatch.map(|Mismatch { generation, at, found, expected }| {
        json!({ "generation": generation, "x": at.x, "y": at.y, "gpu": found, "cpu": expected })
    });
    let mut coverage = format!("every cell for {} generations", verdict.whole_generations);
    if verdict.sampled_generations > 0 {
        let (cells, generations) = (verdict.sampled_cells, verdict.sampled_generations);
        let share = simulation
            .universe()
            .board()
            .map(|board| format!(" ({:.4}% of the board)", 100.0 * cells as f64 / board.area() as f64));
        let sampled = format!(
            "{cells} cells{} at corners, edges, seams and random places for {generations} generations",
            share.unwrap_or_default()
        );
        coverage = if verdict.whole_generations > 0 { format!("{coverage}, then {sampled}") } else { sampled };
    }
    let has_result = outcome.is_ok() || verdict != Verdict::default();
    let extra =
        json!({ "match": has_result.then_some(mismatch.is_none()), "mismatch": mismatch, "coverage": coverage });
    report::print(&mut simulation, seed, began.elapsed(), extra, arguments.json)?;
    if let Some(Mismatch { generation, at, found, expected }) = verdict.mismatch {
        let engine = simulation.engine().name();
        bail!(
            "mismatch at generation {generation}, cell {at}: the {engine} engine has state {found} and the reference {expected}"
        );
    }
    Ok(outcome?)
}
