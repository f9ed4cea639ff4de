//! What `run`, `verify` and the window print about a board when they are done.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::terminal;
use crate::{blocking::Simulation, engine::EngineKind, model::geometry::Rect};

/// Prints `extra` and the state of the board: one JSON object, or a line for each field.
pub(super) fn print(
    simulation: &mut Simulation,
    seed: Option<u64>,
    stepping: Duration,
    extra: Value,
    as_json: bool,
) -> Result<()> {
    let fields = list_fields(simulation, seed, stepping, extra)?;
    if as_json {
        return terminal::say(Value::Object(fields));
    }
    let shown = fields.iter().filter(|(name, value)| !value.is_null() || *name == "period");
    terminal::say(shown.map(|(name, value)| format!("{name:<11} {}", plain(value))).collect::<Vec<String>>().join("\n"))
}

/// Prints `fields` and `samples` as one JSON object. A `Value` for each sample would take 600 bytes.
pub(super) fn print_with_samples(fields: Map<String, Value>, samples: &[(u64, u128)]) -> Result<()> {
    #[derive(serde::Serialize)]
    struct Report<'a> {
        #[serde(flatten)]
        fields: Map<String, Value>,
        samples: &'a [(u64, u128)],
    }
    terminal::say(serde_json::to_string(&Report { fields, samples })?)
}

/// The state of the board, followed by the fields of `extra`.
pub(super) fn list_fields(
    simulation: &mut Simulation,
    seed: Option<u64>,
    stepping: Duration,
    extra: Value,
) -> Result<Map<String, Value>> {
    let (census, engine) = (simulation.census()?, simulation.engine());
    let adapter = simulation.backend().gpu().filter(|_| engine == EngineKind::Gpu).map(|gpu| gpu.name());
    let mut report = json!({
        "generation": simulation.generation(),
        "population": census.population,
        "bounds": census.bounds.map(|Rect { x, y, width, height }| json!({ "x": x, "y": y, "width": width, "height": height })),
        "rule": simulation.header().rule_string(),
        "seed": seed,
        "engine": engine.name().to_lowercase(),
        "adapter": adapter,
        "seconds": (stepping.as_secs_f64() * 1e6).round() / 1e6,
    });
    let fields = report.as_object_mut().expect("it is an object");
    fields.extend(extra.as_object().cloned().unwrap_or_default());
    Ok(std::mem::take(fields))
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name} {}", plain(value))).collect::<Vec<String>>().join(", ")
        }
        other => other.to_string(),
    }
}
