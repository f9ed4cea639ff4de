//! The objects of a board at one generation, if that is all that it has.

use std::sync::Arc;

use super::{
    classifier::{Classified, Classifier, Known, Trial},
    departure::{Mover, Outlook, get_open_axes, outlook},
    field::{Field, Law, Piece, points},
    kind::{ObjectKind, Objects},
};
#[cfg(feature = "app")]
use crate::model::geometry::MAX_COORDINATE;
use crate::{
    analysis::divisors::lcm,
    engine::Error,
    model::{
        cells::{Cells, TILE},
        geometry::{Point, Rect},
        progress::Progress,
        topology::Universe,
    },
};

/// The most cells in the envelope of one piece.
const MOST_PIECE_CELLS: usize = 1 << 20;
/// The most tiles that hold a cell: those of a full board of 131072x131072.
const MOST_TILES: u64 = 1 << 22;
/// A long window is cut short after this many steps of a tile, or this many for each tile if that is more.
const MOST_WORK: (u64, u64) = (1 << 21, 64);

/// Where an object is.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the window shows places"))]
pub(crate) struct Place {
    /// Of all its phases.
    corner: Point,
    size: [i32; 2],
    /// In a period.
    shift: [i32; 2],
}

pub(crate) struct Ash {
    universe: Universe,
    pub generation: u64,
    /// The commonest first.
    pub counts: Vec<(ObjectKind, u64)>,
    /// For each of those kinds, as many as were asked for.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the window shows places"))]
    pub places: Vec<Vec<Place>>,
    /// If ships go round the board, it has settled only if it is the same again after this many generations.
    pub(super) lap: Option<u64>,
    /// The pieces that move or have a period of over 2, each with the cell that it is measured from.
    lively: Vec<(Arc<Classified>, Point)>,
    /// The population of the rest, at this generation and the next.
    quiet_populations: [u128; 2],
}

/// What has been found so far.
#[derive(Default)]
struct Tally {
    /// By the number of the kind.
    counts: Vec<(u64, Vec<Place>)>,
    most_places: usize,
    lively: Vec<(Arc<Classified>, Point)>,
    quiet_populations: [u128; 2],
    /// The ships, and the other pieces of the lively tiles.
    movers: [Vec<Mover>; 2],
}

impl Tally {
    /// Takes in the pieces of the lively tiles or of the others. Tells whether each repeats.
    fn take(&mut self, field: &mut Field, are_lively: bool, known: &mut Known, trial: Trial) -> Result<bool, Error> {
        let (tiles, mut piece) = (field.tiles(are_lively), Piece::default());
        for (index, &tile) in tiles.iter().enumerate() {
            trial.progress.report(index as u64, tiles.len() as u64)?;
            while let Some(seed) = field.seed_in(tile) {
                if !field.take_piece(seed, MOST_PIECE_CELLS, &mut piece) {
                    let cause = format!("over {MOST_PIECE_CELLS} of its cells hang together");
                    return if field.is_asleep() { Err(Error::Uncountable(cause)) } else { Ok(false) };
                }
                let Some((found, at)) = known.classify(&mut piece, trial)? else { return Ok(false) };
                if are_lively {
                    let orbit = &found.orbit;
                    let mover =
                        Mover { bounds: orbit.bounds.moved(at.x, at.y), shift: orbit.shift, period: orbit.period() };
                    self.movers[usize::from(!orbit.moves())].push(mover);
                }
                self.counts.resize_with(known.kinds.len(), Default::default);
                self.add(found, at);
            }
        }
        Ok(true)
    }

    fn add(&mut self, found: Arc<Classified>, at: Point) {
        for part in &found.parts {
            let (count, places) = &mut self.counts[part.kind];
            *count += 1;
            if places.len() < self.most_places {
                let [size, shift] = [[part.bounds.width, part.bounds.height], [part.shift.x, part.shift.y]]
                    .map(|pair| pair.map(|n| n as i32));
                places.push(Place { corner: part.bounds.moved(at.x, at.y).corner(), size, shift });
            }
        }
        if found.orbit.moves() || found.orbit.period() > 2 {
            return self.lively.push((found, at));
        }
        for (phase, population) in self.quiet_populations.iter_mut().enumerate() {
            *population += found.orbit.phases[phase % found.orbit.phases.len()].len() as u128;
        }
    }
}

/// Some `cells` after a `window` of generations, or fewer if they are many and lively.
fn run<'a>(
    law: &'a Law,
    place: (Universe, u64),
    cells: &Cells,
    window: u64,
    progress: &Progress,
) -> Result<Field<'a>, Error> {
    if cells.tile_count() > MOST_TILES {
        return Err(Error::Uncountable(format!("its cells are in over {MOST_TILES} squares of 64x64")));
    }
    let (mut field, most_work) = (Field::new(law, place, cells), MOST_WORK.0.max(MOST_WORK.1 * cells.tile_count()));
    while field.steps < window && field.work < most_work {
        progress.check()?;
        field.step();
    }
    Ok(field)
}

impl Ash {
    /// There is none unless each piece has a period of at most `window`, and no ship may meet anything.
    pub(super) fn of(
        classifier: &mut Classifier,
        (universe, generation, cells): (Universe, u64, &Cells),
        (window, most_places): (u64, usize),
        progress: &Progress,
    ) -> Result<Option<Self>, Error> {
        let (Classifier { law, known, .. }, mut tally) = (classifier, Tally { most_places, ..Tally::default() });
        let mut field = run(law, (universe, generation), cells, window, progress)?;
        let trial = Trial { law, universe, generation, window: field.steps, progress };
        // What has not settled is among the lively tiles, so the rest need not be looked at then.
        if !tally.take(&mut field, true, known, trial)? {
            return Ok(None);
        }
        let lap = match outlook(universe, &tally.movers[0], &tally.movers[1], &field) {
            Outlook::MayMeet => return Ok(None),
            Outlook::Clear => None,
            Outlook::Circling(lap) => Some(tally.movers[1].iter().map(|other| other.period).chain([2]).fold(lap, lcm)),
        };
        if !tally.take(&mut field, false, known, trial)? {
            return Ok(None);
        }
        let Tally { counts, lively, quiet_populations, .. } = tally;
        let mut found: Vec<_> = known.kinds.iter().zip(counts).filter(|(_, (count, _))| *count > 0).collect();
        found.sort_unstable_by(|(a, (ours, _)), (b, (theirs, _))| Objects::order((a, *ours), (b, *theirs)));
        let (counts, places) = found.into_iter().map(|(kind, (count, places))| ((kind.clone(), count), places)).unzip();
        Ok(Some(Self { universe, generation, counts, places, lap, lively, quiet_populations }))
    }

    /// How long after its own a `generation` is, less whole laps.
    fn since(&self, generation: u64) -> i64 {
        let since = generation.wrapping_sub(self.generation).cast_signed();
        self.lap.map_or(since, |lap| since % lap.min(1 << 62) as i64)
    }

    /// What it would be at any generation, if these objects had always been there.
    pub(super) fn population_at(&self, generation: u64) -> u128 {
        let lively = self.lively.iter().map(|(found, at)| found.orbit.cells(*at, self.since(generation)).len() as u128);
        self.quiet_populations[(self.since(generation) & 1) as usize] + lively.sum::<u128>()
    }

    /// The same for the lively pieces' cells.
    pub(super) fn lively_at(&self, generation: u64) -> Cells {
        let cells = self.lively.iter().flat_map(|(found, at)| found.orbit.cells(*at, self.since(generation)));
        cells.filter_map(|cell| self.universe.resolve(cell)).collect()
    }

    /// The rest of its `cells`, at its own generation and at the next.
    pub(super) fn quiet(&self, law: &Law, cells: &Cells) -> [Cells; 2] {
        let even = cells.expanded().difference(&self.lively_at(self.generation));
        let mut field = Field::new(law, (self.universe, self.generation), &even);
        field.step();
        [even, field.cells()]
    }

    /// Had these objects existed since generation `from`, the last generation at which a ship may have been touching
    /// another of them. `quiet` is from [`Self::quiet`].
    pub(super) fn find_last_encounter(&self, from: u64, quiet: &[Cells; 2]) -> Option<u64> {
        let reverse = |(found, at): &(Arc<Classified>, Point)| {
            let Point { x, y } = found.orbit.shift;
            Mover {
                bounds: found.orbit.bounds.moved(at.x, at.y),
                shift: Point::new(-x, -y),
                period: found.orbit.period(),
            }
        };
        let (ships, oscillators): (Vec<Mover>, Vec<Mover>) =
            self.lively.iter().map(reverse).partition(|mover| mover.shift != Point::default());
        if ships.is_empty() {
            return None;
        }
        let mut tiles: Vec<(Rect, [u64; TILE as usize])> = Vec::new();
        for cells in quiet {
            cells.for_each_tile(|corner, rows| tiles.push((Rect::new(corner.x, corner.y, TILE, TILE), rows)));
        }
        let all_tiles = tiles.iter().map(|(tile, _)| *tile).reduce(Rect::union).unwrap_or_default();
        let (axes, span) = (get_open_axes(self.universe), (self.generation - from) as f64);
        // How many generations ago the latest encounter so far was.
        let mut age = span;
        for (index, &ship) in ships.iter().enumerate() {
            let find_age = |other: Mover| ship.find_encounter(other, axes).unwrap_or(f64::INFINITY);
            let others = ships[..index].iter().filter(|other| !ship.moves_with(other)).chain(&oscillators);
            age = others.copied().map(find_age).fold(age, f64::min);
            if find_age(Mover::still(all_tiles)) >= age {
                continue;
            }
            for (tile, rows) in &tiles {
                if find_age(Mover::still(*tile)) < age {
                    let cells = points(tile.corner(), rows).map(|cell| Mover::still(Rect::cell(cell)));
                    age = cells.map(find_age).fold(age, f64::min);
                }
            }
        }
        (age < span).then(|| self.generation - age as u64)
    }

    /// The cells that the object with an `index` among those of a `kind` has at a `generation`, give or take a period.
    #[cfg(feature = "app")]
    pub fn rect(&self, kind: usize, index: usize, generation: u64) -> Rect {
        let place = self.places[kind][index];
        let [width, height] = place.size.map(i64::from);
        if place.shift == [0, 0] {
            return Rect::new(place.corner.x, place.corner.y, width, height);
        }
        let laps = self.since(generation).div_euclid(self.counts[kind].0.period as i64);
        let along = |start: i64, size: i64, shift: i32| {
            (start + size / 2).saturating_add(laps.saturating_mul(shift.into())).clamp(-MAX_COORDINATE, MAX_COORDINATE)
        };
        let middle =
            Point::new(along(place.corner.x, width, place.shift[0]), along(place.corner.y, height, place.shift[1]));
        let middle = self.universe.resolve(middle).unwrap_or(place.corner);
        Rect::new(middle.x - width / 2, middle.y - height / 2, width, height)
    }
}

/// The object that covers a `cell`, among some `cells` that need not have settled, with its bounds.
#[cfg(feature = "app")]
pub(crate) fn kind_at(
    Classifier { law, known, .. }: &mut Classifier,
    (universe, generation, cells): (Universe, u64, &Cells),
    cell: Point,
    progress: &Progress,
) -> Result<Option<(ObjectKind, Rect)>, Error> {
    const MOST_CELLS: usize = 1 << 12;
    // The longest window comes first, lest the block of a shuttle be taken for a block.
    for window in [64, 16, 4] {
        let (mut field, mut piece) = (run(law, (universe, generation), cells, window, progress)?, Piece::default());
        if field.take_piece(cell, MOST_CELLS, &mut piece)
            && let Some((found, at)) =
                known.classify(&mut piece, Trial { law, universe, generation, window, progress })?
        {
            let parts = found.parts.iter().map(|part| (part.kind, part.bounds.moved(at.x, at.y)));
            let part = parts.filter(|(_, bounds)| bounds.contains(cell)).min_by_key(|(_, bounds)| bounds.area());
            return Ok(part.map(|(kind, bounds)| (known.kinds[kind].clone(), bounds)));
        }
    }
    Ok(None)
}
