//! `teralife objects`

use std::{collections::BTreeMap, path::PathBuf, sync::OnceLock};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Device, load::read, signals, terminal};
use crate::{
    analysis::objects::{ObjectKind, Objects, count_all},
    engine::Error,
    formats::catalogue::{Catalogue, is_collection},
    model::{
        count::{grouped, parse_count},
        pattern::Header,
        progress::Progress,
        topology::Universe,
    },
    options::{board::Board, engine::EngineArguments},
    simulation::start::Start,
};

/// Past this many runs, the report as text sums up their lifespans.
const MOST_LISTED: usize = 20;
/// This many counts wait to be added up.
const PILE: usize = 1 << 14;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  teralife objects r-pentomino acorn
  teralife objects --size 4096 --seed 1 --json
  teralife objects --size 16 --edges unbounded --soups 10000")]
pub(super) struct Arguments {
    #[command(flatten)]
    board: Board,
    /// More patterns, folders or zip files, which are counted together
    #[arg(value_name = "PATTERN")]
    more: Vec<PathBuf>,
    /// This many soups, with seeds that count up from the first
    #[arg(long, help_heading = "Board", conflicts_with = "pattern", value_name = "N", value_parser = soups)]
    soups: Option<usize>,
    /// Give up on a pattern that takes longer than this to settle
    #[arg(long, value_name = "N", default_value_t = Objects::USUAL_GENERATIONS, value_parser = parse_count)]
    max_gens: u64,
    #[command(flatten)]
    engine: EngineArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print the counts as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

fn soups(text: &str) -> Result<usize, &'static str> {
    Some(parse_count(text)?)
        .filter(|count| (1..=10_000_000).contains(count))
        .map(|count| count as usize)
        .ok_or("it is from 1 to 1e7")
}

/// The index of a subject, and its lifespan.
type Run = (usize, Option<u64>);

/// The counts under each rule. An apgcode means another object under another rule.
type CountsByRule = BTreeMap<String, Vec<(ObjectKind, u64)>>;

/// What is run.
enum Subjects {
    /// Each with its header, once it has been read.
    Patterns(Vec<(PathBuf, OnceLock<Header>)>),
    /// The first, and how many.
    Soups(Start, usize),
}

impl Subjects {
    fn new(Arguments { board, more, soups, .. }: &Arguments) -> Result<Self> {
        let mut paths: Vec<PathBuf> = Vec::new();
        for name in board.pattern.iter().chain(more) {
            match is_collection(name) {
                true => {
                    paths.extend(Catalogue::scan(name, &Progress::default())?.paths.iter().map(|path| name.join(path)))
                }
                false => paths.push(name.clone()),
            }
        }
        Ok(if paths.is_empty() {
            Self::Soups(board.start(None, read)?, soups.unwrap_or(1))
        } else {
            Self::Patterns(paths.into_iter().map(|path| (path, OnceLock::new())).collect())
        })
    }

    fn count(&self) -> usize {
        match self {
            Self::Patterns(paths) => paths.len(),
            Self::Soups(_, count) => *count,
        }
    }

    fn seed(&self, index: usize) -> Option<u64> {
        if let Self::Soups(first, _) = self { Some(first.seed()?.wrapping_add(index as u64)) } else { None }
    }

    fn name(&self, index: usize) -> String {
        match self {
            Self::Patterns(paths) => paths[index].0.display().to_string(),
            Self::Soups(..) => format!("soup with seed {}", self.seed(index).unwrap_or_default()),
        }
    }

    fn start(&self, index: usize, board: &Board, max_area: u64) -> Result<Start> {
        match self {
            Self::Patterns(paths) => {
                let (path, header) = &paths[index];
                board.with_pattern(path).start(Some(max_area), read).inspect(|start| _ = header.set(start.header()))
            }
            Self::Soups(first, _) => Ok(first.clone().with_seed(self.seed(index).unwrap_or_default())),
        }
    }

    /// The rule and universe of a subject that has been started.
    fn get_header(&self, index: usize) -> Header {
        match self {
            Self::Patterns(paths) => paths[index].1.get().cloned().unwrap_or_default(),
            Self::Soups(first, _) => first.header(),
        }
    }

    /// The soups' size, universe and rule.
    fn describe_soups(&self) -> Option<String> {
        let Self::Soups(Start::Soup(rule, universe, soup, _), _) = self else { return None };
        let location = match *universe {
            Universe::UNBOUNDED => "on the unbounded plane".into(),
            _ => format!("with {} edges", universe.edges().name()),
        };
        Some(format!("Soups are {}, {location}, under {rule}{universe}", soup.rect.size()))
    }
}

pub(super) fn execute(arguments: Arguments, device: &Device) -> Result<()> {
    let (subjects, backend) = (Subjects::new(&arguments)?, arguments.engine.backend(device, arguments.max_gens)?);
    let (mut lifespans, mut counts_by_rule) = (vec![None; subjects.count()], CountsByRule::new());
    let progress = terminal::progress();
    let (mut added_up, mut failures) = (0, Vec::new());
    let take = |index: usize, objects: Result<Objects>| -> Result<()> {
        // An error in reading names the file already.
        let named =
            |error: anyhow::Error| if error.is::<Error>() { error.context(subjects.name(index)) } else { error };
        let objects = match objects.map_err(named) {
            Err(error) if matches!(&subjects, Subjects::Patterns(paths) if paths.len() > 1) => {
                failures.push((index, format!("{error:#}")));
                return Ok(());
            }
            objects => objects?,
        };
        lifespans[index] = Some(objects.lifespan);
        let counts = counts_by_rule.entry(subjects.get_header(index).rule.to_string()).or_default();
        counts.extend(objects.counts);
        if counts.len() > 2 * added_up + PILE {
            *counts = Objects::totals(&*counts);
            added_up = added_up.max(counts.len());
        }
        Ok(())
    };
    let start = |index: usize| subjects.start(index, &arguments.board, backend.max_area());
    terminal::keep_work();
    let outcome = terminal::with_bar("counting", &progress, || {
        count_all((&backend, arguments.max_gens, &progress), subjects.count(), start, take)
    });
    failures.sort_unstable();
    let runs: Vec<Run> = lifespans.into_iter().enumerate().filter_map(|(index, run)| Some((index, run?))).collect();
    if outcome.is_err() {
        if !signals::is_stop_requested() {
            return outcome;
        }
        let [done, total] = [runs.len(), subjects.count()].map(|count| grouped(count as u64));
        terminal::notice(format_args!("interrupted after {done} of {total} runs; the counts cover only those"));
    }
    counts_by_rule.retain(|_, counts| !counts.is_empty());
    counts_by_rule.values_mut().for_each(|counts| *counts = Objects::totals(&*counts));
    let lines = subjects.describe_soups().into_iter().chain(summary(&subjects, &runs, arguments.max_gens));
    if arguments.json {
        terminal::say(as_json(&subjects, &runs, &counts_by_rule))?;
    } else if arguments.csv {
        lines.for_each(terminal::notice);
        terminal::say(format_csv(&counts_by_rule).trim_end())?;
    } else {
        let tables = if runs.iter().any(|run| run.1.is_some()) { format_tables(&counts_by_rule) } else { Vec::new() };
        terminal::say(lines.chain(tables).collect::<Vec<String>>().join("\n"))?;
    }
    failures.iter().for_each(|(_, cause)| terminal::notice(cause));
    outcome?;
    ensure!(failures.is_empty(), "{} of {} patterns are left out", failures.len(), subjects.count());
    Ok(())
}

fn as_json(subjects: &Subjects, runs: &[Run], counts_by_rule: &CountsByRule) -> Value {
    let mut objects: Vec<Value> = Vec::new();
    for (rule, counts) in counts_by_rule {
        for (object, count) in counts {
            let entry = objects.push_mut(json!({
                "apgcode": object.apgcode,
                "name": object.name,
                "count": count,
                "kind": object.kind(),
                "period": object.period,
                "population": object.population,
            }));
            if counts_by_rule.len() > 1 {
                entry["rule"] = json!(rule);
            }
        }
    }
    let run = |&(index, lifespan): &Run| {
        let rule = subjects.get_header(index).rule_string();
        match subjects.seed(index) {
            Some(seed) => json!({ "pattern": null, "lifespan": lifespan, "seed": seed, "rule": rule }),
            None => json!({ "pattern": subjects.name(index), "lifespan": lifespan, "rule": rule }),
        }
    };
    json!({ "objects": objects, "runs": runs.iter().map(run).collect::<Value>() })
}

/// With several rules, the last column is the rule.
fn format_csv(counts_by_rule: &CountsByRule) -> String {
    if counts_by_rule.len() <= 1 {
        return Objects::csv(counts_by_rule.values().next().map_or_default(Vec::as_slice));
    }
    let mut csv = format!("{},rule\n", Objects::csv(&[]).trim_end());
    for (rule, counts) in counts_by_rule {
        csv.extend(Objects::csv(counts).lines().skip(1).map(|row| format!("{row},{rule}\n")));
    }
    csv
}

/// With several rules, each has a table under its name.
fn format_tables(counts_by_rule: &CountsByRule) -> Vec<String> {
    if counts_by_rule.len() <= 1 {
        return table(counts_by_rule.values().next().map_or_default(Vec::as_slice));
    }
    counts_by_rule.iter().flat_map(|(rule, counts)| [vec![format!("Under {rule}:")], table(counts)].concat()).collect()
}

/// Each run. Of many, only the longest and those that did not settle.
fn summary(subjects: &Subjects, runs: &[Run], most: u64) -> Vec<String> {
    let line = |&(index, lifespan): &Run| match lifespan {
        Some(lifespan) => format!("{}: lifespan {}", subjects.name(index), grouped(lifespan)),
        None => format!("{}: not settled, so not counted", subjects.name(index)),
    };
    let (settled, others): (Vec<Run>, Vec<Run>) = runs.iter().partition(|run| run.1.is_some());
    let limits = (!others.is_empty()).then(|| {
        format!(
            "A run is given up after {} generations, or if it explodes or its ships take too long to circle the board",
            grouped(most)
        )
    });
    if runs.len() <= MOST_LISTED {
        return runs.iter().map(line).chain(limits).collect();
    }
    let longest = settled.iter().max_by_key(|run| run.1).map(|run| format!("The longest is {}", line(run)));
    let total = format!("{} of {} runs settled", grouped(settled.len() as u64), grouped(runs.len() as u64));
    [total].into_iter().chain(longest).chain(others.iter().take(MOST_LISTED).map(line)).chain(limits).collect()
}

fn table(counts: &[(ObjectKind, u64)]) -> Vec<String> {
    let total: u64 = counts.iter().map(|(_, count)| count).sum();
    let width = grouped(total).len();
    let names = counts.iter().filter_map(|(object, _)| object.name).map(str::len).max().unwrap_or(0);
    let row = |(object, count): &(ObjectKind, u64)| {
        let code =
            object.apgcode.clone().unwrap_or_else(|| format!("no apgcode; {} cells", grouped(object.population)));
        let name = object.name.unwrap_or_default();
        format!("{:>width$}  {:<16}{name:<names$}  {code}", grouped(*count), object.description())
    };
    counts.iter().map(row).chain([format!("{} in all", grouped(total))]).collect()
}
