//! Finds out whether a pattern is a still life, an oscillator, a spaceship, a gun or a puffer.

use std::{cell::OnceCell, fmt};

use super::{
    growth::{Growth, Watcher},
    lift::Lift,
    speed::speed,
};
use crate::{
    engine::Error,
    formats::apgcode::Namer,
    model::{
        cells::Cells,
        census::Census,
        geometry::{Rect, Size},
        pattern::{Header, Pattern},
        rule::marks::BOUNDARY,
        topology::{Edges, Joins, Universe},
    },
    simulation::{Simulation, run::step},
};

/// What a pattern does in the end.
#[derive(Clone, Debug, PartialEq)]
pub enum Identity {
    /// It comes to repeat, in place or moved.
    Repeats(Behaviour),
    /// Its last cell is gone at this generation.
    Dies(u64),
    /// It had not repeated when the search ended, and was growing steadily.
    Grows(Growth),
    /// It had done none of these by this generation.
    Unknown(u64),
}

/// How a pattern repeats.
#[derive(Clone, Debug, PartialEq)]
pub struct Behaviour {
    /// A generation from which it repeats. It is the starting one if the pattern was periodic as given.
    pub from: u64,
    /// The generations in one cycle.
    pub period: u64,
    /// How far it moves to the right in one cycle.
    pub dx: i64,
    /// How far it moves down.
    pub dy: i64,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
    /// Its canonical apgcode, unless it has more than two states, is too large for one, or wraps round its board.
    pub apgcode: Option<String>,
}

impl Behaviour {
    /// The speed of a spaceship in c notation, such as `c/4 diagonal` or `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        speed(self.dx, self.dy, self.period)
    }
}

impl Identity {
    /// A limit on generations that covers most objects, and takes a few seconds to reach.
    pub const USUAL_GENERATIONS: u64 = 10_000;

    /// `still-life`, `oscillator`, `spaceship`, `gun`, `puffer`, `linear-growth`, `dies` or `unknown`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Repeats(Behaviour { period: 1, dx: 0, dy: 0, .. }) => "still-life",
            Self::Repeats(Behaviour { dx: 0, dy: 0, .. }) => "oscillator",
            Self::Repeats(_) => "spaceship",
            Self::Grows(growth) => growth.kind(),
            Self::Dies(_) => "dies",
            Self::Unknown(_) => "unknown",
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let behaviour = match self {
            Self::Dies(generation) => return write!(f, "dies at generation {generation}"),
            Self::Unknown(generation) => return write!(f, "unknown: it has not repeated by generation {generation}"),
            Self::Grows(growth) => return growth.fmt(f),
            Self::Repeats(behaviour) => behaviour,
        };
        let Behaviour { from, period, dx, dy, heat, apgcode } = behaviour;
        write!(f, "{}", self.kind().replace('-', " "))?;
        if *heat > 0.0 || *period > 1 {
            write!(f, ", period {period}")?;
            behaviour.speed().map_or(Ok(()), |speed| write!(f, ", moves {dx},{dy} ({speed})"))?;
            write!(f, ", heat {heat:.1}")?;
        }
        if *from > 0 {
            write!(f, ", by generation {from}")?;
        }
        apgcode.as_ref().map_or(Ok(()), |apgcode| write!(f, ", {apgcode}"))
    }
}

/// One generation of the board, to compare with others.
struct Phase {
    generation: u64,
    population: u128,
    bounds: Rect,
    cells: Cells,
    lifts: OnceCell<Vec<Lift>>,
}

impl Phase {
    async fn now(simulation: &mut Simulation, population: u128, bounds: Rect) -> Result<Self, Error> {
        let cells = simulation.read(bounds).await?;
        Ok(Self { generation: simulation.generation(), population, bounds, cells, lifts: OnceCell::new() })
    }

    fn lifts(&self, universe: Universe) -> &[Lift] {
        self.lifts.get_or_init(|| Lift::all(universe, &self.cells))
    }
}

/// Marks record where cells have been, so a marked spaceship never repeats. Its live cells are identified on a copy,
/// unless boundary cells change their evolution.
pub(crate) async fn identify(simulation: &mut Simulation, generations: u64) -> Result<Identity, Error> {
    if let Some(rule) = simulation.rule().get_unmarked() {
        let Pattern { header, cells } = simulation.pattern().await?;
        if cells.restated(|state| u8::from(state == BOUNDARY)).is_empty() {
            let pattern = Pattern { header: Header { rule, ..header }, cells: cells.restated(|state| state % 2) };
            let mut unmarked = Simulation::from_pattern(simulation.backend(), &pattern, &simulation.progress).await?;
            let identity = search_identity(&mut unmarked, generations).await?;
            return step(simulation, unmarked.generation() - simulation.generation()).await.map(|()| identity);
        }
    }
    search_identity(simulation, generations).await
}

/// Keeps generations 0, 1, 2, 4 and so on. A later one with the same population is compared cell for cell.
async fn search_identity(simulation: &mut Simulation, generations: u64) -> Result<Identity, Error> {
    let (whole, progress) = (simulation.generation()..simulation.end_after(generations)?, simulation.progress.clone());
    let (phases, is_joined) = (simulation.rule().phases(), simulation.universe().joins() != Joins::None);
    let search = async |simulation: &mut Simulation| {
        let (mut kept, mut watcher) = (Vec::<Phase>::new(), Watcher::new(whole.clone()));
        loop {
            let (generation, Census { population, bounds }) = (simulation.generation(), simulation.census().await?);
            let Some(bounds) = bounds else { return Ok(Identity::Dies(generation)) };
            watcher.note(generation, population, bounds);
            let is_alike = |earlier: &&Phase| {
                earlier.population == population
                    && (generation - earlier.generation).is_multiple_of(phases)
                    && (is_joined || earlier.bounds.size() == bounds.size())
            };
            let is_due = (generation - whole.start).count_ones() <= 1;
            if is_due || kept.iter().any(|earlier| is_alike(&earlier)) {
                let now = Phase::now(simulation, population, bounds).await?;
                for earlier in kept.iter().filter(is_alike) {
                    let found = match is_joined {
                        true => repeat_across_joins(simulation, earlier, &now).await?,
                        false => repeat(simulation, earlier, &now).await?,
                    };
                    if let Some(behaviour) = found {
                        return Ok(Identity::Repeats(behaviour));
                    }
                }
                kept.extend(is_due.then_some(now));
            }
            if generation >= whole.end {
                return Ok(watcher.growth(simulation).await?.map_or(Identity::Unknown(generation), Identity::Grows));
            }
            progress.report(generation - whole.start, generations)?;
            step(simulation, 1).await?;
        }
    };
    simulation.watched_by(progress.part(), search).await
}

/// What the board does, if it is `now` as it was `earlier` but for its place. A dead edge stops what moves towards it.
async fn repeat(simulation: &mut Simulation, earlier: &Phase, now: &Phase) -> Result<Option<Behaviour>, Error> {
    let (dx, dy, size) =
        (now.bounds.x - earlier.bounds.x, now.bounds.y - earlier.bounds.y, simulation.universe().size());
    let is_free = (dx == 0 || size.width == 0) && (dy == 0 || size.height == 0);
    if !is_free || !simulation.rule().is_the_same_at(dx, dy) || now.cells.clone().moved(-dx, -dy) != earlier.cells {
        return Ok(None);
    }
    let cycle = Cycle::measure(simulation, now.generation - earlier.generation).await?;
    Ok(Some(cycle.behaviour(earlier.generation, (dx, dy))))
}

/// The same on a board with joined edges, where the seams may divide the cells and a twist may turn them over.
async fn repeat_across_joins(
    simulation: &mut Simulation,
    earlier: &Phase,
    now: &Phase,
) -> Result<Option<Behaviour>, Error> {
    let (universe, period, is_in_place) =
        (simulation.universe(), now.generation - earlier.generation, now.cells == earlier.cells);
    let (before, after) = (&earlier.lifts(universe)[0], now.lifts(universe));
    if !is_in_place && !after.iter().any(|lift| lift.is_congruent_to(before)) {
        return Ok(None);
    }
    let needs_joins = match as_on_the_plane(simulation, &after[0], period).await? {
        OnThePlane::Repeats(behaviour) => return Ok(Some(Behaviour { from: earlier.generation, ..behaviour })),
        OnThePlane::PartsChangePlaces => false,
        OnThePlane::Differs => true,
    };
    // Only a torus is the same everywhere, so that what has moved once moves again.
    let may_move = needs_joins && universe.edges() == Edges::Torus;
    let moved = after.iter().filter(|lift| may_move && lift.has_shape_of(before));
    let shortest = |by: i64, side: i64| if side == 0 { by } else { (by + side / 2).rem_euclid(side) - side / 2 };
    let size = universe.size();
    let shifts = moved.map(|lift| {
        (shortest(lift.bounds.x - before.bounds.x, size.width), shortest(lift.bounds.y - before.bounds.y, size.height))
    });
    // A shift that outruns light is a symmetry of the board, and no motion.
    let shifts = shifts.filter(|&(dx, dy)| dx.abs().max(dy.abs()) as u64 <= period * simulation.rule().range() as u64);
    let Some(shift) = shifts.chain(is_in_place.then_some((0, 0))).min_by_key(|&(dx, dy)| (dx.abs() + dy.abs(), dx, dy))
    else {
        return Ok(None);
    };
    let cycle = Cycle { namer: Namer::default(), ..Cycle::measure(simulation, period).await? };
    Ok(Some(cycle.behaviour(earlier.generation, shift)))
}

/// What the cells of a board with joined edges do when they are laid on the plane.
enum OnThePlane {
    /// They repeat as on the board, and in some phase are clear of their own far side.
    Repeats(Behaviour),
    /// They do as on the board, which only looks moved because one part has come to be like another.
    PartsChangePlaces,
    Differs,
}

/// Runs the board's cells, as `lift` lays them, on the plane for the `generations` after which the board looks alike.
async fn as_on_the_plane(simulation: &mut Simulation, lift: &Lift, generations: u64) -> Result<OnThePlane, Error> {
    let board = simulation.universe().size();
    let leaves_gap = |size: Size, gap: i64| {
        [(size.width, board.width), (size.height, board.height)]
            .iter()
            .all(|&(side, room)| room == 0 || side + gap <= room)
    };
    if !leaves_gap(lift.bounds.size(), 1) {
        return Ok(OnThePlane::Differs);
    }
    let pattern = simulation.on_the_plane(lift.cells());
    let plane = &mut Simulation::from_pattern(simulation.backend(), &pattern, &simulation.progress).await?;
    for period in 1..=generations {
        step(plane, 1).await?;
        let Some(bounds) = plane.census().await?.bounds.filter(|bounds| bounds.size() == lift.bounds.size()) else {
            continue;
        };
        if period.is_multiple_of(plane.rule().phases())
            && plane.rule().is_the_same_at(bounds.x, bounds.y)
            && plane.read(bounds).await?.moved(-bounds.x, -bounds.y) == pattern.cells
        {
            let (alone, on_board) = (Cycle::measure(plane, period).await?, Cycle::measure(simulation, period).await?);
            let is_object = alone.changes == on_board.changes
                && alone.sizes.iter().any(|&size| leaves_gap(size, 2 * plane.rule().range()));
            let behaviour = alone.behaviour(0, (bounds.x, bounds.y));
            return Ok(if is_object { OnThePlane::Repeats(behaviour) } else { OnThePlane::Differs });
        }
    }
    let rolled_up = Lift::all(simulation.universe(), &plane.cells().await?);
    let is_alike = rolled_up.iter().any(|other| other.has_shape_of(lift));
    Ok(if is_alike { OnThePlane::PartsChangePlaces } else { OnThePlane::Differs })
}

/// Once round a cycle.
struct Cycle {
    /// For each phase: the size of its bounding box, and the cells that change on the way to the next.
    sizes: Vec<Size>,
    changes: Vec<u128>,
    namer: Namer,
}

impl Cycle {
    async fn measure(simulation: &mut Simulation, period: u64) -> Result<Self, Error> {
        let (mut phase, rule) = (simulation.cells().await?, simulation.rule());
        let mut cycle = Self { sizes: Vec::new(), changes: Vec::new(), namer: Namer::default() };
        for _ in 0..period {
            cycle.namer.add(&phase, &rule);
            step(simulation, 1).await?;
            let next = simulation.cells().await?;
            cycle.sizes.push(phase.bounds().unwrap_or_default().size());
            cycle.changes.push(next.difference(&phase).population());
            phase = next;
        }
        Ok(cycle)
    }

    fn behaviour(self, from: u64, (dx, dy): (i64, i64)) -> Behaviour {
        let period = self.changes.len() as u64;
        let heat = self.changes.iter().map(|&cells| cells as f64).sum::<f64>() / period as f64;
        Behaviour { from, period, dx, dy, heat, apgcode: self.namer.apgcode((dx, dy) != (0, 0)) }
    }
}
