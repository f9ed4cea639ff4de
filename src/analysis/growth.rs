//! Recognises guns and puffers, which never repeat as a whole.
//!
//! Their population gains as much in each period. What makes the cells is then looked for: a part of the pattern that
//! repeats, in place or moved, and that grows as fast when it is run alone.

use std::{fmt, num::NonZeroU64, ops::Range};

use super::speed::speed;
use crate::{
    engine::Error,
    model::{cells::Cells, geometry::Rect, topology::Universe},
    simulation::{Simulation, populations::step_counting, run::step},
};

/// The last generations of a search that are looked at, if it has twice as many.
const MOST_WATCHED: u64 = 1 << 14;
/// The populations have to show this many periods.
const LEAST_PERIODS: usize = 4;
/// The cells repeat a whole number of times in up to this many periods of the population.
const MOST_MULTIPLES: u64 = 8;
/// The cells that a cut through a pattern may add as it burns out. A part that gains far more is exploding.
const MAX_DEBRIS_CELLS: u128 = 1 << 12;
/// The generations between two checks for such an explosion.
const EXPLOSION_CHECK_INTERVAL: u64 = 64;

/// How a pattern grows.
#[derive(Clone, Debug, PartialEq)]
pub struct Growth {
    /// A generation from which it has grown so.
    pub from: u64,
    /// The generations in one cycle.
    pub period: u64,
    /// The cells that it gains in each, on average and to the nearest cell.
    pub cells: u128,
    /// How far what makes them moves in each, right and down. There is none if that part was not found.
    pub source_moves: Option<(i64, i64)>,
}

impl Growth {
    pub(super) fn kind(&self) -> &'static str {
        self.source_moves.map_or("linear-growth", |moves| if moves == (0, 0) { "gun" } else { "puffer" })
    }

    /// The speed of a puffer in c notation.
    pub fn speed(&self) -> Option<String> {
        self.source_moves.and_then(|(dx, dy)| speed(dx, dy, self.period))
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, period {}", self.kind().replace('-', " "), self.period)?;
        if let Some(((dx, dy), speed)) = self.source_moves.zip(self.speed()) {
            write!(f, ", moves {dx},{dy} ({speed})")?;
        }
        write!(f, ", grows by {} cells in each", self.cells)
    }
}

/// What the later half of a search saw.
pub(super) struct Watcher {
    from: u64,
    populations: Vec<u128>,
    bounds: Vec<Rect>,
}

/// The shortest period in which `populations` always gain as much, and that gain.
fn steady_gain(populations: &[u128]) -> Option<(u64, u128)> {
    (1..=populations.len() / LEAST_PERIODS).find_map(|period| {
        let mut gains =
            populations.iter().zip(&populations[period..]).map(|(before, after)| after.checked_sub(*before));
        let gain = gains.next()?.filter(|&gain| gain > 0)?;
        gains.all(|other| other == Some(gain)).then_some((period as u64, gain))
    })
}

/// Where a source may be that was within `bounds` and has come `far`. What the start left, such as a glider that flies
/// backwards, may be in the rear of that, so the front is tried alone too.
fn windows(bounds: Rect, far: [i64; 2]) -> impl Iterator<Item = Rect> {
    let whole = bounds.moved(far[0], far[1]);
    let cut = |from: i64, to: i64, far: i64| match far.signum() {
        1 => (from.max(to - far * 3 / 4), to),
        -1 => (from, to.min(from - far * 3 / 4)),
        _ => (from, to),
    };
    let [(left, right), (top, bottom)] = [cut(whole.x, whole.right(), far[0]), cut(whole.y, whole.bottom(), far[1])];
    [whole].into_iter().chain(Some(Rect::between(left, top, right, bottom)).filter(|&front| front != whole))
}

impl Watcher {
    pub fn new(search: Range<u64>) -> Self {
        let from = search.end - ((search.end - search.start) / 2).min(MOST_WATCHED);
        Self { from, populations: Vec::new(), bounds: Vec::new() }
    }

    pub fn note(&mut self, generation: u64, population: u128, bounds: Rect) {
        if generation >= self.from {
            self.populations.push(population);
            self.bounds.push(bounds);
        }
    }

    /// The board is at the last generation that was noted, and is run on.
    pub async fn growth(&self, simulation: &mut Simulation) -> Result<Option<Growth>, Error> {
        // A stream that stays within the pattern's bounds is on its way to something.
        let is_spreading =
            self.bounds.first().zip(self.bounds.last()).is_some_and(|(first, last)| !first.grown(4).encloses(*last));
        let found =
            steady_gain(&self.populations).filter(|_| is_spreading && simulation.universe() == Universe::UNBOUNDED);
        let Some((period, cells)) = found else { return Ok(None) };
        let (watched, now) = (self.bounds.len() as u64 - 1, simulation.pattern().await?);
        let mut now = Simulation::from_pattern(simulation.backend(), &now, &simulation.progress).await?;
        let fits = |&whole: &u64| (1..=MOST_MULTIPLES).any(|multiple| (multiple * period).is_multiple_of(whole));
        for whole in (1..=watched / 2).filter(fits) {
            step(simulation, now.generation() + whole - simulation.generation()).await?;
            let laps = watched / whole;
            let [start, before, last] = [laps * whole, whole, 0].map(|back| self.bounds[(watched - back) as usize]);
            // The source is at one of the edges, or else stays where it is.
            let across = [0, last.x - before.x, last.right() - before.right()];
            let down = [0, last.y - before.y, last.bottom() - before.bottom()];
            let mut moves: Vec<(i64, i64)> = across.iter().flat_map(|&dx| down.map(|dy| (dx, dy))).collect();
            moves.sort_unstable_by_key(|&(dx, dy)| (dx.abs() + dy.abs(), dx, dy));
            moves.dedup();
            for (dx, dy) in moves {
                for window in windows(start, [dx, dy].map(|by| by * laps as i64)) {
                    let source = now.read(window).await?;
                    if source == simulation.read(window.moved(dx, dy)).await?.moved(-dx, -dy)
                        && self.grows_alone(&now, source.clone(), (period, cells)).await?
                    {
                        // A piece of a trail stays in place too, and may grow from its cut end. The rest then also grows.
                        if (dx, dy) == (0, 0) {
                            let rest = now.cells().await?.without(&source);
                            if self.grows_alone(&now, rest, (period, cells)).await? {
                                continue;
                            }
                        }
                        let cells = (cells * u128::from(whole) + u128::from(period / 2)) / u128::from(period);
                        return Ok(Some(Growth {
                            from: self.from,
                            period: whole,
                            cells,
                            source_moves: Some((dx, dy)),
                        }));
                    }
                }
            }
        }
        Ok(Some(Growth { from: self.from, period, cells, source_moves: None }))
    }

    /// Whether some `cells` of a `board` grow at its `rate` alone.
    async fn grows_alone(&self, board: &Simulation, cells: Cells, rate: (u64, u128)) -> Result<bool, Error> {
        if cells.is_empty() {
            return Ok(false);
        }
        let (pattern, mut populations) = (board.on_the_plane(cells), Vec::new());
        let mut alone = Simulation::from_pattern(board.backend(), &pattern, &board.progress).await?;
        // What the window's edge cut has time to burn out.
        let (duration, initial_population) = (self.populations.len() as u64, pattern.cells.population());
        for elapsed in (0..duration).step_by(EXPLOSION_CHECK_INTERVAL as usize) {
            step(&mut alone, EXPLOSION_CHECK_INTERVAL).await?;
            let period_count = u128::from((elapsed + EXPLOSION_CHECK_INTERVAL).div_ceil(rate.0));
            if alone.census().await?.population > 2 * (initial_population + period_count * rate.1) + MAX_DEBRIS_CELLS {
                return Ok(false);
            }
        }
        let take = |_: u64, population: u128| -> Result<(), Error> {
            populations.push(population);
            Ok(())
        };
        step_counting(&mut alone, duration, NonZeroU64::MIN, take).await?;
        Ok(steady_gain(&populations)
            .is_some_and(|(period, cells)| cells * u128::from(rate.0) == rate.1 * u128::from(period)))
    }
}
