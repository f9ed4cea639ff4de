//! What the worker does to a selection.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{
    messages::{Event, Selection, SelectionJob},
    paste::{PAST_EDGE, Paste, Turn},
    running::Session,
};
use crate::{
    engine::{EngineKind, Error},
    model::{
        cells::Cells,
        geometry::{Point, Rect},
        rule::Rule,
        soup::Soup,
    },
    render::lattice::Lattice,
    simulation::{
        Edit, Simulation,
        history::{History, Moment},
        run::step,
    },
};

/// The latest moves that are remembered.
const MOST_CARRIED: usize = 256;
/// On a dense board that runs, a larger selection takes too long to count.
const QUICK_AREA: u64 = 1 << 22;

/// A selection's own cells at some moment, and those that it lies on. So it can pass over others and leave them whole.
#[derive(Clone)]
pub(crate) struct Carried {
    moment: Moment,
    rect: Rect,
    pub own: Arc<Cells>,
    under: Arc<Cells>,
}

/// Where `rect`, and the `bounds` of the cells within it, start after a `turn` in place. Four quarter turns lead back.
fn turned(turn: Turn, rect: Rect, bounds: Rect) -> (Rect, Point) {
    let (left, top) = (bounds.x - rect.x, bounds.y - rect.y);
    let (right, bottom) = (rect.right() - bounds.right(), rect.bottom() - bounds.bottom());
    let lean = rect.width / 2 - rect.height / 2;
    let upright = Rect::new(rect.x + lean, rect.y - lean, rect.height, rect.width);
    let (rect, dx, dy) = match turn {
        Turn::Clockwise => (upright, bottom, left),
        Turn::Anticlockwise => (upright, top, right),
        Turn::LeftRight => (rect, right, top),
        Turn::UpDown => (rect, left, bottom),
    };
    (rect, Point::new(rect.x + dx, rect.y + dy))
}

/// Leaves in `rect` only what was `under` a selection there.
async fn take_up(history: &mut History, rect: Rect, under: Arc<Cells>) -> Result<(), Error> {
    history.edit(Edit::Clear(rect), None).await?;
    if under.is_empty() { Ok(()) } else { history.edit(Edit::Paste(under), None).await }
}

impl Session {
    pub(super) async fn on_selection(&mut self, asked: Selection, job: SelectionJob) -> Result<Option<Event>> {
        let Selection { number, rect } =
            *self.selection.insert(self.selection.filter(|known| known.number == asked.number).unwrap_or(asked));
        let (old, to, cells) = match job {
            SelectionJob::Clear => return Ok(self.clear(rect).await.map(|()| None)?),
            SelectionJob::Fill { seed, density } => {
                return Ok(self.history.edit(Edit::Fill(Soup { rect, seed, density }), None).await.map(|()| None)?);
            }
            SelectionJob::ClearOutside => return Ok(self.clear_outside(rect).await.map(|()| None)?),
            SelectionJob::Copy { cut } => return self.copy(rect, cut).await.map(Some),
            SelectionJob::Lift => {
                return Ok(Some(Event::Lifted(Paste::new(
                    Arc::unwrap_or_clone(self.carried(rect).await?.own),
                    self.status.rule,
                ))));
            }
            SelectionJob::Shrink => {
                let rect = self.carried(rect).await?.own.bounds().context("the selection has no live cells")?;
                return Ok(Some(Event::Shrunk(*self.selection.insert(Selection { number, rect }))));
            }
            SelectionJob::Move(by) => {
                let (to, old) = (rect.checked_moved(by).context(PAST_EDGE)?, self.carried(rect).await?);
                let cells = (*old.own).clone().moved(by.x, by.y);
                (old, to, cells)
            }
            SelectionJob::Turn(turn) => {
                let (old, lattice) = (self.carried(rect).await?, Lattice::of(&self.status.rule));
                let (shape, bounds) = (turn.apply(&old.own, lattice)?, old.own.bounds().unwrap_or(rect));
                let (to, corner) = match shape.bounds().filter(|_| lattice == Lattice::Hexagonal) {
                    Some(new) => {
                        let to =
                            Rect::centred(new.size()).moved(bounds.x + bounds.width / 2, bounds.y + bounds.height / 2);
                        (to, to.corner())
                    }
                    None => turned(turn, rect, bounds),
                };
                (old, to, shape.with_corner(corner))
            }
            SelectionJob::Advance => {
                let old = self.carried(rect).await?;
                let cells = self.advanced(&old.own, self.status.rule).await?;
                (old, cells.bounds().map_or(rect, |bounds| bounds.union(rect)), cells)
            }
        };
        let extent = self.status.universe.extent();
        ensure!(cells.bounds().is_none_or(|bounds| extent.encloses(bounds)), PAST_EDGE);
        let rect = to.intersection(extent).context(PAST_EDGE)?;
        self.carry(old, rect, Arc::new(cells)).await?;
        Ok(Some(Event::Reselected(*self.selection.insert(Selection { number, rect }))))
    }

    /// After an undo or a redo: the selection as it was then, if it was moved from there or to there.
    pub(super) fn selection_then(&mut self) -> Option<Event> {
        let then = self.carried.iter().rfind(|carried| carried.moment == self.history.now())?;
        self.selection.as_mut()?.rect = then.rect;
        self.selection.map(Event::Reselected)
    }

    fn known_carried(&self, rect: Rect) -> Option<Carried> {
        self.carried.iter().rfind(|known| (known.moment, known.rect) == (self.history.now(), rect)).cloned()
    }

    pub(super) async fn carried(&mut self, rect: Rect) -> Result<Carried, Error> {
        if let Some(known) = self.known_carried(rect) {
            return Ok(known);
        }
        let own = self.history.simulation().read(rect).await?.into();
        Ok(Carried { moment: self.history.now(), rect, own, under: Arc::default() })
    }

    /// Remembers that `rect` now has its `own` cells over those `under` them.
    pub(super) fn note_carried(&mut self, rect: Rect, own: Arc<Cells>, under: Cells) {
        self.carried.push(Carried { moment: self.history.now(), rect, own, under: under.into() });
        self.carried.drain(..self.carried.len().saturating_sub(MOST_CARRIED));
    }

    /// Clears a selection, but for the cells that it has been laid over.
    pub(super) async fn clear(&mut self, rect: Rect) -> Result<(), Error> {
        let under = self.known_carried(rect).map(|known| known.under).unwrap_or_default();
        self.history.as_one(async |history| take_up(history, rect, under).await).await
    }

    /// Takes up the `old` selection, and puts down `own` in `rect`.
    async fn carry(&mut self, old: Carried, rect: Rect, own: Arc<Cells>) -> Result<(), Error> {
        if old.own.is_empty() {
            return Ok(());
        }
        let under = self.history.as_one(async |history| {
            take_up(history, old.rect, old.under.clone()).await?;
            let under = history.simulation().read(rect).await?;
            history.edit(Edit::Paste(own.clone()), None).await.map(|()| under)
        });
        let under = under.await?;
        self.carried.retain(|known| known.moment != old.moment);
        self.carried.push(old);
        self.note_carried(rect, own, under);
        Ok(())
    }

    /// Some cells after a generation alone on the plane.
    pub(super) async fn advanced(&mut self, cells: &Cells, rule: Rule) -> Result<Cells, Error> {
        let board = self.history.simulation();
        let mut pattern = board.on_the_plane(cells.clone());
        pattern.header.rule = rule;
        let mut alone = Simulation::from_pattern(board.backend(), &pattern, &board.progress).await?;
        step(&mut alone, 1).await?;
        alone.cells().await
    }

    async fn clear_outside(&mut self, kept: Rect) -> Result<(), Error> {
        let all = self.history.simulation().census().await?.bounds.map_or(kept, |bounds| bounds.union(kept));
        let sides = [
            Rect::between(all.x, all.y, all.right(), kept.y),
            Rect::between(all.x, kept.bottom(), all.right(), all.bottom()),
            Rect::between(all.x, kept.y, kept.x, kept.bottom()),
            Rect::between(kept.right(), kept.y, all.right(), kept.bottom()),
        ];
        let clearing = self.history.as_one(async |history| {
            for side in sides.into_iter().filter(|side| side.area() > 0) {
                history.edit(Edit::Clear(side), None).await?;
            }
            Ok(())
        });
        clearing.await
    }

    /// The population of `rect`, unless counting it would hold up a board that runs.
    pub(super) async fn count_within(&mut self, rect: Rect, is_running: bool) -> Result<Option<u128>, Error> {
        let (census, simulation) = (self.status.census, self.history.simulation());
        let is_current = self.status.counted_at == simulation.generation();
        if is_current && census.bounds.is_none_or(|bounds| rect.encloses(bounds)) {
            return Ok(Some(census.population));
        }
        let (part, mut population) = (rect.intersection(simulation.engine().held()).unwrap_or_default(), 0);
        if simulation.engine().kind() == EngineKind::HashLife {
            return Ok(Some(simulation.read(part).await?.population()));
        }
        if is_running && part.area() > QUICK_AREA {
            return Ok(None);
        }
        for band in part.bands() {
            population += simulation.read(band).await?.population();
        }
        Ok(Some(population))
    }
}
