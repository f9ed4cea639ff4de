//! `teralife bench`

mod dense;
mod features;
mod objects;
mod peers;
mod stepping;
mod sweep;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Device, signals, terminal};
use crate::{
    blocking::Simulation,
    engine::Backend,
    gpu::Gpu,
    model::{
        geometry::{Rect, Size},
        rule::RuleString,
        soup::Soup,
        topology::{Edges, Universe},
    },
};

/// A figure that is not a dense rate is the best of the repeats that fit in this time, and of at least two.
const BUDGET: Duration = Duration::from_millis(600);

const GROUPS: [&str; 18] = [
    "device",
    "dense",
    "screen",
    "peer",
    "hashlife",
    "auto",
    "family",
    "rule",
    "universe",
    "shape",
    "effective",
    "objects",
    "start",
    "count",
    "file",
    "draw",
    "edit",
    "record",
];

#[derive(clap::Args)]
#[command(after_help = format!("The groups are {}.\n\nExamples:\n  teralife bench dense\n  teralife bench --sweep", GROUPS.join(", ")))]
pub(super) struct Arguments {
    /// Run only this group, or the benchmarks whose names contain this
    #[arg(conflicts_with = "sweep")]
    filter: Option<String>,
    /// Try the kernel's variants, check each, and store the best for later runs on this adapter
    #[arg(long)]
    sweep: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What was done in the time measured.
#[derive(Clone, Copy)]
enum Work {
    /// Cell updates, every one of them computed.
    Dense(u64, Option<dense::Passes>),
    /// Cell updates, counting those of the tiles that slept.
    Effective(u64),
    Cells(u64),
    Bytes(u64),
    /// Bytes read and written in the device's memory.
    Traffic(u64),
    Times(u64),
}

impl Work {
    fn amount(self) -> u64 {
        let (Self::Dense(amount, _)
        | Self::Effective(amount)
        | Self::Cells(amount)
        | Self::Bytes(amount)
        | Self::Traffic(amount)
        | Self::Times(amount)) = self;
        amount
    }
}

struct Bench {
    gpu: Gpu,
    /// The side of the largest board to measure: 65536, unless the adapter has no room for that.
    huge_side: i64,
    filter: String,
    as_json: bool,
    results: Vec<Value>,
}

impl Bench {
    /// Runs `measure` if the filter picks `name`, and reports it. Gives its rate.
    fn case(
        &mut self,
        name: impl AsRef<str>,
        measure: impl FnOnce(&Gpu) -> Result<(Work, Duration)>,
    ) -> Result<Option<f64>> {
        let name = name.as_ref();
        if !(name.starts_with(&self.filter) || name.contains(&self.filter) && !GROUPS.contains(&self.filter.as_str())) {
            return Ok(None);
        }
        terminal::progress().check()?;
        let (work, time) = measure(&self.gpu)?;
        let (unit, scale, shown) = match work {
            Work::Dense(..) => ("cell updates", 1e9, "G cell updates/s"),
            Work::Effective(_) => ("effective cell updates", 1e9, "G cell updates/s, effective"),
            Work::Cells(_) => ("cells", 1e9, "G cells/s"),
            Work::Bytes(_) => ("bytes", 1e6, "MB/s"),
            Work::Traffic(_) => ("bytes", 1e9, "GB/s"),
            Work::Times(_) => ("times", 1.0, "a second"),
        };
        let (amount, seconds) = (work.amount(), time.as_secs_f64());
        let rate = amount as f64 / seconds;
        let mut result =
            json!({ "name": name, "seconds": seconds, "amount": amount, "unit": unit, "per_second": rate });
        let mut line = format!("{name:<60} {:>10.2} ms {:>12.2} {shown}", seconds * 1e3, rate / scale);
        if let Work::Dense(_, Some(passes)) = work {
            result.as_object_mut().expect("it is an object").extend(passes.fields(seconds));
            line = format!("{line} ({})", passes.describe(seconds));
        }
        self.results.push(result);
        self.say(line)?;
        Ok(Some(rate))
    }

    fn say(&self, line: impl std::fmt::Display) -> Result<()> {
        if self.as_json { Ok(()) } else { terminal::say(line) }
    }

    /// The sides of a small and a large board. The software driver gets a smaller large one.
    fn sides(&self) -> [i64; 2] {
        [1024, if self.gpu.is_software() { 8192 } else { self.huge_side / 4 }]
    }
}

/// Times `work` on fresh results of `prepare`. The first run also compiles shaders, so it is seldom the best.
fn best_time<T>(
    mut prepare: impl FnMut() -> Result<T>,
    mut work: impl FnMut(&mut T) -> Result<()>,
) -> Result<Duration> {
    let (began, mut times) = (Instant::now(), Vec::<Duration>::new());
    while times.len() < 2 || began.elapsed() < BUDGET {
        let mut subject = prepare()?;
        let start = Instant::now();
        work(&mut subject)?;
        times.push(start.elapsed());
    }
    Ok(times.into_iter().min().expect("there were two runs"))
}

/// A half-full soup of `size`, on a torus unless `rule` names a grid.
fn soup(backend: Backend, rule: &str, size: Size) -> Result<Simulation> {
    let RuleString { rule, universe, .. } = rule.parse()?;
    let universe = universe.map_or_else(|| Universe::new(Edges::Torus, size), Ok)?;
    let mut simulation =
        Simulation::from_soup(&backend, rule, universe, Soup { rect: Rect::centred(size), seed: 1, density: 0.5 })?;
    simulation.watch(&terminal::progress());
    simulation.step(0)?;
    Ok(simulation)
}

fn life(gpu: &Gpu, side: i64) -> Result<Simulation> {
    soup(Backend::Gpu(gpu.clone()), "Life", Size::new(side, side))
}

pub(super) fn execute(Arguments { filter, sweep, json }: Arguments, device: &Device) -> Result<()> {
    let gpu = device.open()?;
    // A sweep starts from the defaults, whatever the last one found.
    let gpu = if sweep { gpu.tuned(device.tuning.unwrap_or_default()) } else { gpu };
    // Twice the area, to leave room for a second board.
    let fits = |&side: &i64| {
        Universe::new(Edges::Dead, Size::new(side, 2 * side))
            .is_ok_and(|universe| Simulation::new(&Backend::Gpu(gpu.clone()), Default::default(), universe).is_ok())
    };
    let huge_side = [65536, 32768].into_iter().find(fits).unwrap_or(16384);
    let mut bench = Bench { gpu, huge_side, filter: filter.unwrap_or_default(), as_json: json, results: Vec::new() };
    let kind = if bench.gpu.is_software() { " (a software driver, not a GPU)" } else { "" };
    let tuning = bench.gpu.tuning;
    let tuned = match tuning.to_string() {
        settings if settings.is_empty() => settings,
        settings => format!(", with the {} tuning {settings}", if tuning.is_measured { "stored" } else { "given" }),
    };
    bench.say(format_args!("{}{kind}{tuned}", bench.gpu.name()))?;
    let mut report =
        json!({ "adapter": bench.gpu.name(), "software": bench.gpu.is_software(), "tuning": tuning.to_string() });
    terminal::keep_work();
    let outcome = match sweep {
        true => sweep::run(&mut bench).map(|best| report["best"] = json!(best.to_string())),
        false => run_groups(&mut bench, device),
    };
    if outcome.is_err() && !signals::is_stop_requested() {
        return outcome;
    }
    if outcome.is_ok() && bench.results.is_empty() {
        bail!(super::Usage(format!("no benchmark has '{}' in its name; see teralife bench --help", bench.filter)));
    }
    report["results"] = bench.results.into();
    if json {
        terminal::say(report)?;
    }
    outcome
}

fn run_groups(bench: &mut Bench, device: &Device) -> Result<()> {
    stepping::device(bench)?;
    stepping::dense(bench)?;
    stepping::screens(bench)?;
    peers::run(bench)?;
    stepping::variety(bench)?;
    stepping::effective(bench)?;
    objects::run(bench)?;
    features::run(bench, device)
}
