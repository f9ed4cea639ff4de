//! A run that wants only populations, which HashLife can tell for many generations at once.

use std::num::NonZeroU64;

use super::{
    board::Simulation,
    run::{Resumable, Run},
};
use crate::engine::Error;

/// With wider gaps, running to each sample costs no more.
const WIDEST_GAP: u64 = 5;
/// The samples that are taken one by one before the engine is asked again. It may be another by then.
const STRETCH: u64 = 256;

/// Runs `generations` more, and gives `take` the population of this generation and of each `every`th from it.
pub(crate) async fn step_counting<E: From<Error>>(
    simulation: &mut Simulation,
    generations: u64,
    every: NonZeroU64,
    mut take: impl FnMut(u64, u128) -> Result<(), E>,
) -> Result<(), E> {
    let (whole, gap) = (simulation.generation()..simulation.end_after(generations)?, every.get());
    take(whole.start, simulation.census().await?.population)?;
    // Each stretch starts at a sample that has been taken.
    while let (from, left @ 1..) = (simulation.generation(), whole.end - simulation.generation()) {
        let run = |simulation: &Simulation, most: u64| Run::new(simulation, most.min(left));
        if gap <= WIDEST_GAP
            && let Some(populations) = simulation.foresee().await
        {
            let mut run = run(simulation, populations.len() as u64 / gap * gap)?.within(whole.clone());
            let outcome: Result<(), Error> = run.complete(simulation, |_| Ok(())).await;
            for ahead in (gap..=simulation.generation() - from).step_by(gap as usize) {
                take(from + ahead, populations[ahead as usize - 1].into())?;
            }
            outcome?;
        } else {
            let mut run = run(simulation, gap.saturating_mul(STRETCH))?.sampling(every).within(whole.clone());
            run.complete(
                simulation,
                |(now, found)| if now > from { take(now, found.census.population) } else { Ok(()) },
            )
            .await?;
        }
    }
    Ok(())
}
