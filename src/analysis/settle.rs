//! Runs a board until the first generation that equals an earlier one.
//!
//! That takes a hash of every generation. A large board first leaps ahead at full speed, with a glance after each
//! leap, to shortly before it takes on a short period. If it seems not to, it goes back to where it began,
//! because a long period could have started anywhere.

use std::{
    collections::{HashMap, VecDeque},
    num::NonZeroU64,
    ops::{Range, RangeInclusive},
};

use crate::{
    engine::Error,
    simulation::{
        Checkpoint, Simulation,
        run::{Resumable, Run, Sample},
    },
};

/// The boards on which leaping pays. On a smaller one, hashing every generation takes little longer than running
/// it. On a larger one, the copy that is kept for each leap takes longer to read back than a GPU takes to hash.
const LEAPING_CELLS: RangeInclusive<u64> = 1 << 17..=1 << 28;
/// Generations in one look for a short period. Ash seldom has a period over 30.
const GLANCE: u64 = 36;
/// The fewest generations between two such looks.
const LEAST_LEAP: u64 = 480;

/// Hashes each generation of a run, and stops the board at the first that repeats.
struct Hashing {
    run: Run,
    has_more: bool,
    unchecked: VecDeque<Sample>,
    seen: HashMap<(u64, u32), u64>,
    trial: Option<Trial>,
    period: Option<u64>,
}

/// Equal hashes only suggest a period; going round it and comparing the cells confirms it.
struct Trial {
    run: Run,
    /// The generation that repeated, and after how many.
    generation: u64,
    period: u64,
    /// The board as the trial began. Once it is confirmed there is none, and the run goes on to the right phase.
    before: Option<Checkpoint>,
}

impl Hashing {
    fn new(simulation: &Simulation, generations: u64, whole: Range<u64>) -> Result<Self, Error> {
        let run = Run::new(simulation, generations)?.sampling(NonZeroU64::MIN).within(whole);
        Ok(Self { run, has_more: true, unchecked: VecDeque::new(), seen: HashMap::new(), trial: None, period: None })
    }

    /// Works for a moment, and tells whether there is more to do. It adds each generation that it checks to `samples`.
    async fn resume(&mut self, simulation: &mut Simulation, samples: &mut Vec<Sample>) -> Result<bool, Error> {
        if let Some(trial) = self.trial.take() {
            self.trial = self.go_on_with(trial, simulation).await?;
        } else if self.unchecked.is_empty() {
            let mut taken: Vec<Sample> = Vec::new();
            self.has_more =
                self.run.resume(simulation, &mut taken).await.inspect_err(|_| samples.append(&mut taken))?;
            self.unchecked.extend(taken);
        }
        while self.trial.is_none()
            && self.period.is_none()
            && let Some((generation, found)) = self.unchecked.pop_front()
        {
            samples.push((generation, found));
            let key =
                (found.hash, (found.census.population as u32) << 1 | (generation % simulation.rule().phases()) as u32);
            if let Some(period) = self.seen.insert(key, generation).map(|earlier| generation - earlier) {
                let (run, before) = (Run::new(simulation, period)?, Some(simulation.checkpoint().await?));
                self.trial = Some(Trial { run, generation, period, before });
            }
        }
        Ok(self.period.is_none() && (self.has_more || self.trial.is_some()))
    }

    /// Gives the trial back unless it is over.
    async fn go_on_with(&mut self, mut trial: Trial, simulation: &mut Simulation) -> Result<Option<Trial>, Error> {
        if trial.run.resume(simulation, &mut Vec::new()).await? {
            return Ok(Some(trial));
        }
        let Trial { generation, period, .. } = trial;
        match trial.before {
            Some(before) if simulation.checkpoint().await?.snapshot != before.snapshot => {
                simulation.restore(&before).await?
            }
            Some(_) => {
                let run = Run::new(simulation, (period - (simulation.generation() - generation) % period) % period)?;
                return Ok(Some(Trial { run, before: None, ..trial }));
            }
            None => {
                simulation.rewind_to(generation);
                self.period = Some(period);
            }
        }
        Ok(None)
    }
}

/// What is kept while a board leaps.
struct Leaps {
    start: Checkpoint,
    /// The last board that was seen not to have a short period.
    unsettled: Option<Checkpoint>,
    populations: Vec<u128>,
}

enum Stage {
    Leaping(Leaps, Run),
    /// With the board as the glance began.
    Glancing(Leaps, Box<(Checkpoint, Hashing)>),
    Hashing(Hashing),
}

/// A run until the board repeats. Its samples are the generations that it hashes, outside a glance.
pub(crate) struct Settling {
    whole: Range<u64>,
    /// There is none once it is over or has failed.
    stage: Option<Stage>,
    /// The period, once the board is at the first generation that repeats.
    pub period: Option<u64>,
}

impl Settling {
    /// For at most `generations`. Unless it `may_leap`, it samples every one.
    pub async fn new(simulation: &mut Simulation, generations: u64, may_leap: bool) -> Result<Self, Error> {
        let whole = simulation.generation()..simulation.end_after(generations)?;
        let mut settling = Self { whole: whole.clone(), stage: None, period: None };
        let pays = simulation.universe().board().is_some_and(|board| LEAPING_CELLS.contains(&board.area()));
        settling.stage = Some(if may_leap && pays && generations > 8 * LEAST_LEAP {
            let leaps = Leaps { start: simulation.checkpoint().await?, unsettled: None, populations: Vec::new() };
            settling.leap(simulation, leaps).await?
        } else {
            Stage::Hashing(Hashing::new(simulation, generations, whole)?)
        });
        Ok(settling)
    }

    /// The stage after one that is over.
    async fn follow(&mut self, stage: Stage, simulation: &mut Simulation) -> Result<Option<Stage>, Error> {
        Ok(Some(match stage {
            Stage::Leaping(leaps, _) => {
                let glance = (simulation.checkpoint().await?, Hashing::new(simulation, GLANCE, self.whole.clone())?);
                Stage::Glancing(leaps, Box::new(glance))
            }
            Stage::Glancing(leaps, glance) if glance.1.period.is_some() => {
                self.hash_from(simulation, &leaps.unsettled.unwrap_or(leaps.start)).await?
            }
            Stage::Glancing(mut leaps, glance) => {
                // A population that comes back, as with a glider that circles for ever, suggests a long period.
                let population = simulation.census().await?.population;
                if leaps.populations.iter().rev().take(4).any(|&earlier| earlier == population) {
                    return self.hash_from(simulation, &leaps.start).await.map(Some);
                }
                leaps.populations.push(population);
                self.leap(simulation, Leaps { unsettled: Some(glance.0), ..leaps }).await?
            }
            Stage::Hashing(hashing) => {
                self.period = hashing.period;
                return Ok(None);
            }
        }))
    }

    async fn leap(&self, simulation: &mut Simulation, leaps: Leaps) -> Result<Stage, Error> {
        let leap = ((simulation.generation() - self.whole.start) / 8).max(LEAST_LEAP).next_multiple_of(24);
        if self.whole.end - simulation.generation() < leap + GLANCE {
            return self.hash_from(simulation, &leaps.start).await;
        }
        Ok(Stage::Leaping(leaps, Run::new(simulation, leap)?.within(self.whole.clone())))
    }

    async fn hash_from(&self, simulation: &mut Simulation, earlier: &Checkpoint) -> Result<Stage, Error> {
        simulation.restore(earlier).await?;
        Hashing::new(simulation, self.whole.end - simulation.generation(), self.whole.clone()).map(Stage::Hashing)
    }
}

impl Resumable for Settling {
    async fn resume(&mut self, simulation: &mut Simulation, samples: &mut Vec<Sample>) -> Result<bool, Error> {
        let Some(mut stage) = self.stage.take() else { return Ok(false) };
        simulation.pin(true);
        let has_more = match &mut stage {
            Stage::Leaping(_, run) => run.resume(simulation, samples).await,
            Stage::Glancing(_, glance) => glance.1.resume(simulation, &mut Vec::new()).await,
            Stage::Hashing(hashing) => hashing.resume(simulation, samples).await,
        };
        simulation.pin(false);
        self.stage = if has_more? { Some(stage) } else { self.follow(stage, simulation).await? };
        Ok(self.stage.is_some())
    }
}
