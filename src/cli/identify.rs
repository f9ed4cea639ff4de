//! `teralife identify`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Device, terminal};
use crate::{
    analysis::{
        growth::Growth,
        identify::{Behaviour, Identity},
    },
    engine::Error,
    model::count::parse_count,
    options::{board::Board, engine::EngineArguments, rule::RuleArguments},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  teralife identify copperhead
  teralife identify xp15_4r4z4r4 --json")]
pub(super) struct Arguments {
    /// A file, - for standard input, a built-in name or an apgcode
    pattern: PathBuf,
    #[command(flatten)]
    rule: RuleArguments,
    /// Give up after this many generations
    #[arg(long, value_name = "N", default_value_t = Identity::USUAL_GENERATIONS, value_parser = parse_count)]
    max_gens: u64,
    #[command(flatten)]
    engine: EngineArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(arguments: Arguments, device: &Device) -> Result<()> {
    let board = Board::of_pattern(arguments.pattern, arguments.rule);
    let mut simulation = board.load(&arguments.engine.backend(device, arguments.max_gens)?)?.simulation;
    terminal::keep_work();
    let outcome = terminal::with_bar("running", &simulation.progress(), || simulation.identify(arguments.max_gens));
    let identity = match &outcome {
        Ok(identity) => identity,
        Err(Error::Cancelled(_)) => &Identity::Unknown(simulation.generation()),
        Err(_) => return Ok(outcome.map(drop)?),
    };
    if arguments.json {
        terminal::say(format_json(identity, &simulation.header().rule_string()))?;
    } else {
        terminal::say(identity)?;
    }
    Ok(outcome.map(drop)?)
}

fn format_json(identity: &Identity, rule: &str) -> Value {
    let (generation, behaviour, growth) = match identity {
        Identity::Repeats(behaviour) => (behaviour.from, Some(behaviour), None),
        Identity::Grows(growth) => (growth.from, None, Some(growth)),
        Identity::Dies(generation) | Identity::Unknown(generation) => (*generation, None, None),
    };
    let moves =
        behaviour.map(|behaviour| (behaviour.dx, behaviour.dy)).or(growth.and_then(|growth| growth.source_moves));
    json!({
        "kind": identity.kind(),
        "period": behaviour.map(|behaviour| behaviour.period).or(growth.map(|growth| growth.period)),
        "dx": moves.map(|(dx, _)| dx),
        "dy": moves.map(|(_, dy)| dy),
        "apgcode": behaviour.map(|behaviour| &behaviour.apgcode),
        "speed": behaviour.and_then(Behaviour::speed).or(growth.and_then(Growth::speed)),
        "heat": behaviour.map(|behaviour| behaviour.heat),
        "growth": growth.map(|growth| growth.cells),
        "generation": generation,
        "rule": rule,
    })
}
