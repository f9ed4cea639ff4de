//! Finds what a piece of ash does and which objects it is made of. Most pieces recur, so each is worked out once.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    field::{Law, Piece},
    kind::ObjectKind,
    names::NAMES,
    orbit::{Orbit, Shape, bounds_of, normalise},
    split::split,
};
use crate::{
    engine::Error,
    formats::apgcode::Namer,
    model::{
        geometry::{Point, Rect},
        progress::{Cancelled, Progress},
        rule::Rule,
        topology::Universe,
    },
};

/// One object of a piece.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// Its number in [`Known::kinds`].
    pub kind: usize,
    /// Of all its phases.
    pub bounds: Rect,
    pub shift: Point,
}

pub(super) struct Classified {
    pub orbit: Orbit,
    pub parts: Vec<Part>,
}

/// Shapes are measured from their first cell, and kept apart for even and odd generations if the rule strobes.
#[derive(Default)]
pub(super) struct Known {
    pub kinds: Vec<ObjectKind>,
    numbers: HashMap<ObjectKind, usize>,
    pieces: [HashMap<Shape, Arc<Classified>>; 2],
    parts: [HashMap<Shape, Part>; 2],
}

/// What has been learnt about the objects of one rule.
pub(crate) struct Classifier {
    /// As it was asked for.
    pub rule: Rule,
    pub(super) law: Law,
    pub(super) known: Known,
}

impl Classifier {
    pub fn new(rule: Rule) -> Result<Self, Error> {
        Ok(Self { rule, law: Law::new(rule)?, known: Known::default() })
    }

    /// The one in a `slot`, or a new one if that is for another rule.
    pub fn kept_in(slot: &mut Option<Self>, rule: Rule) -> Result<&mut Self, Error> {
        let kept = slot.take().filter(|kept| kept.rule == rule);
        Ok(slot.insert(kept.map_or_else(|| Self::new(rule), Ok)?))
    }
}

/// Where and how a piece is run.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub law: &'a Law,
    pub universe: Universe,
    pub generation: u64,
    /// The generations for which pieces are known to keep apart. No longer period counts.
    pub window: u64,
    pub progress: &'a Progress,
}

impl Trial<'_> {
    fn orbit(self, universe: Universe, cells: &[Point]) -> Result<Option<Orbit>, Cancelled> {
        Orbit::find(self.law, (universe, self.generation), cells, self.window, self.progress)
    }

    fn phase(self) -> usize {
        (self.generation % self.law.rule.phases()) as usize
    }
}

impl Known {
    /// There is none if the piece does not repeat. It comes with the cell that it is measured from.
    pub fn classify(&mut self, piece: &mut Piece, trial: Trial) -> Result<Option<(Arc<Classified>, Point)>, Cancelled> {
        let at = normalise(&mut piece.cells);
        let alone = match self.pieces[trial.phase()].get(&piece.cells) {
            Some(known) => Some(known.clone()),
            None => self.learn(&piece.cells, trial)?,
        };
        let alone = alone.filter(|known| known.orbit.period() <= trial.window);
        if trial.universe == Universe::UNBOUNDED
            || trial.universe.extent().encloses(bounds_of(&piece.envelope).grown(1))
        {
            return Ok(alone.map(|known| (known, at)));
        }
        if let Some(known) =
            alone.filter(|known| known.orbit.holds_in(trial.law, (trial.universe, trial.generation), at))
        {
            return Ok(Some((known, at)));
        }
        // It may still last as it lies, against an edge or round the board.
        let cells: Shape = piece.cells.iter().map(|cell| Point::new(cell.x + at.x, cell.y + at.y)).collect();
        Ok(trial.orbit(trial.universe, &cells)?.map(|orbit| {
            let part = Part { bounds: bounds_of(&piece.envelope), ..self.part(&orbit, None, None) };
            (Arc::new(Classified { orbit, parts: vec![part] }), Point::default())
        }))
    }

    fn learn(&mut self, shape: &Shape, trial: Trial) -> Result<Option<Arc<Classified>>, Cancelled> {
        let Some(orbit) = trial.orbit(Universe::UNBOUNDED, shape)? else { return Ok(None) };
        let mut parts: Vec<Part> = Vec::new();
        for mut cells in split(&orbit, (trial.law.rule, trial.generation)) {
            let at = normalise(&mut cells);
            let part = match self.parts[trial.phase()].get(&cells) {
                Some(&known) => known,
                None => {
                    let Some(own) = trial.orbit(Universe::UNBOUNDED, &cells)? else { return Ok(None) };
                    let part = self.named_part(&own, trial.law.rule);
                    *self.parts[trial.phase()].entry(cells).or_insert(part)
                }
            };
            parts.push(Part { bounds: part.bounds.moved(at.x, at.y), ..part });
        }
        Ok(Some(
            self.pieces[trial.phase()].entry(shape.clone()).or_insert(Arc::new(Classified { orbit, parts })).clone(),
        ))
    }

    fn named_part(&mut self, orbit: &Orbit, rule: Rule) -> Part {
        let mut namer = Namer::default();
        orbit.phases.iter().for_each(|phase| namer.add(&phase.iter().copied().collect(), &rule));
        let (apgcode, is_life) =
            (namer.apgcode(orbit.moves()), rule.phases() == 1 && rule.table(0) == Rule::default().table(0));
        let name = NAMES.iter().find(|(code, _)| is_life && Some(*code) == apgcode.as_deref()).map(|&(_, name)| name);
        self.part(orbit, apgcode, name)
    }

    fn part(&mut self, orbit: &Orbit, apgcode: Option<String>, name: Option<&'static str>) -> Part {
        let population = orbit.phases.iter().map(|phase| phase.len() as u64).min().unwrap_or(0);
        let kind = ObjectKind { apgcode, name, period: orbit.period(), moves: orbit.moves(), population };
        let kind = *self.numbers.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            self.kinds.len() - 1
        });
        Part { kind, bounds: orbit.bounds, shift: orbit.shift }
    }
}
