//! The same jobs on teralife and on Golly, when `bgolly` is on PATH.

use std::{num::NonZeroU64, process::Command, time::Duration};

use anyhow::{Context, Result};

use super::{Bench, Work, best_time, soup};
use crate::{
    blocking::Simulation,
    engine::{Auto, Backend, Error, HashLife},
    gpu::Gpu,
    model::{
        count::grouped,
        geometry::Size,
        pattern::{Header, Pattern},
    },
};

/// Where Debian's bgolly has its rule files, but does not look for them.
const GOLLYS_RULES: &str = "/usr/share/golly/Rules/";

#[derive(Clone, Copy)]
enum Subject {
    BuiltIn(&'static str),
    /// A rule and a side. It is on the plane, where every version of Golly is at its fastest.
    Soup(&'static str, i64),
}

#[derive(Clone, Copy)]
struct Job {
    subject: Subject,
    generations: u64,
    /// Whether each generation is counted.
    is_counted: bool,
    /// Golly's quickest algorithm for it.
    algorithm: &'static str,
}

impl Job {
    const fn new(subject: Subject, generations: u64, algorithm: &'static str) -> Self {
        Self { subject, generations, is_counted: false, algorithm }
    }

    fn name(self) -> String {
        let subject = match self.subject {
            Subject::BuiltIn(name) => name.into(),
            Subject::Soup("Life", side) => format!("{side}x{side}"),
            Subject::Soup(rule, side) => format!("{side}x{side} of {rule}"),
        };
        let count = match self.generations {
            count if count.is_power_of_two() => format!("2^{}", count.ilog2()),
            count => grouped(count),
        };
        format!("{subject}, {count} generations{}", if self.is_counted { ", each counted" } else { "" })
    }

    fn start(self, backend: Backend) -> Result<Simulation> {
        match self.subject {
            Subject::BuiltIn(name) => Ok(Simulation::from_pattern(&backend, &Pattern::built_in(name)?)?),
            Subject::Soup(rule, side) => soup(backend, &format!("{rule}:P0,0"), Size::new(side, side)),
        }
    }

    fn run(self, simulation: &mut Simulation) -> Result<(), Error> {
        match self.is_counted {
            true => simulation.step_counting(self.generations, NonZeroU64::MIN, |_, _| Ok(())),
            false => simulation.step(self.generations),
        }
    }

    /// The time from bgolly's first timestamp to its last, which leaves out loading.
    fn on_golly(self) -> Result<Duration> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("job.rle");
        self.start(Backend::default())?.save(&file, &Header::default())?;
        let step = if self.is_counted { 1 } else { self.generations };
        let output = Command::new("bgolly")
            .args(["-a", self.algorithm, "-M", "2000", "-b", "-m", &self.generations.to_string()])
            .args(["-s", GOLLYS_RULES, "-i", &step.to_string()])
            .args((!self.is_counted).then_some("-q"))
            .arg(file)
            .output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let stamps: Vec<f64> = text.lines().filter_map(|line| line.split_once(' ')?.0.parse().ok()).collect();
        let (first, last) = stamps
            .first()
            .zip(stamps.last())
            .filter(|(first, last)| first < last)
            .context("bgolly printed no timestamps")?;
        Ok(Duration::from_secs_f64(last - first))
    }
}

fn race(bench: &mut Bench, group: &str, job: Job, backend: impl Fn(&Gpu) -> Backend) -> Result<()> {
    let name = format!("{group}/{}", job.name());
    let work = match job.subject {
        Subject::Soup(_, side) if ["peer", "family"].contains(&group) => {
            Work::Effective(Size::new(side, side).area() * job.generations)
        }
        _ => Work::Times(1),
    };
    let ours = bench.case(format!("{name}/teralife"), |gpu| {
        Ok((work, best_time(|| job.start(backend(gpu)), |simulation| Ok(job.run(simulation)?))?))
    })?;
    if Command::new("bgolly").output().is_err() {
        return ours.map_or(Ok(()), |_| bench.say("bgolly is not on PATH, so there is nothing to compare that with"));
    }
    let theirs = match bench.case(format!("{name}/bgolly"), |_| Ok((work, job.on_golly()?))) {
        Err(error) => return bench.say(format_args!("bgolly cannot run that here: {error}")),
        Ok(theirs) => theirs,
    };
    ours.zip(theirs).map_or(Ok(()), |(ours, theirs)| {
        bench.say(format_args!("teralife is {:.1} times as fast as Golly's {}", ours / theirs, job.algorithm))
    })
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    use Subject::{BuiltIn, Soup};
    race(bench, "peer", Job::new(Soup("Life", 4096), 1000, "QuickLife"), |gpu| Backend::Gpu(gpu.clone()))?;
    for job in [
        Job::new(BuiltIn("acorn"), 1 << 20, "HashLife"),
        Job::new(BuiltIn("rabbits"), 1 << 15, "QuickLife"),
        Job { is_counted: true, ..Job::new(BuiltIn("rabbits"), 1 << 15, "QuickLife") },
        Job::new(BuiltIn("gosper-glider-gun"), 1 << 40, "HashLife"),
        Job::new(BuiltIn("puffer-1"), 1 << 40, "HashLife"),
        Job::new(BuiltIn("highlife-replicator"), 1 << 40, "HashLife"),
        Job::new(Soup("Life", 512), 1 << 30, "HashLife"),
        Job::new(Soup("WireWorld", 256), 1 << 10, "RuleLoader"),
    ] {
        race(bench, "hashlife", job, |_| Backend::HashLife(HashLife::default()))?;
    }
    for job in [Job::new(Soup("Life", 4096), 100_000, "QuickLife"), Job::new(Soup("Seeds", 64), 2000, "QuickLife")] {
        race(bench, "auto", job, |gpu| Backend::Auto(Auto::on(gpu.clone())))?;
    }
    let families = [
        ("WireWorld", 64, "RuleLoader"),
        ("LifeHistory", 64, "RuleLoader"),
        ("Bugs", 100, "Larger than Life"),
        ("Bugsmovie", 100, "Larger than Life"),
        ("R7,C0,M1,S60..110,B60..85,NC", 100, "Larger than Life"),
    ];
    for (rule, generations, algorithm) in families {
        race(bench, "family", Job::new(Soup(rule, 1024), generations, algorithm), |gpu| Backend::Gpu(gpu.clone()))?;
    }
    Ok(())
}
