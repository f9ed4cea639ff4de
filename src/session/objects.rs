//! What the worker does to count the board's objects, and to name one.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{
    messages::{Counted, Event, Goal},
    running::Session,
};
use crate::{
    analysis::objects::{Classifier, ObjectKind, Objects, kind_at, settle},
    engine::Error,
    model::{
        count::grouped,
        geometry::{Point, Rect},
    },
    simulation::Simulation,
};

/// The most objects of one kind that can be shown and flown to.
const MOST_PLACES: usize = 1 << 20;
/// To name an object, the cells this far from it are read.
const SURROUNDINGS: i64 = 128;

impl Session {
    /// A copy of the board is run ahead. The board itself then goes on to its lifespan.
    pub(super) async fn count_objects(&mut self) -> Result<Event> {
        self.go_to_last_change().await?;
        let board = self.history.simulation();
        let classifier = Classifier::kept_in(&mut self.classifier, board.rule())?;
        let checkpoint = board.checkpoint().await?;
        let mut copy = Simulation::from_checkpoint(board.backend(), &checkpoint, &board.progress).await?;
        let (start, most) = (checkpoint.generation, Objects::USUAL_GENERATIONS);
        let settled = settle(&mut copy, checkpoint.into(), classifier, (most, MOST_PLACES)).await?;
        drop(copy);
        let unsettled =
            || format!("the board was not seen to settle within {} generations, so nothing is counted", grouped(most));
        let (lifespan, ash) = settled.with_context(unsettled)?;
        if lifespan > start {
            self.go_to(Goal::At(lifespan)).await?;
        }
        let is_first = lifespan > start || start == 0;
        Ok(Event::Counted(Arc::new(Counted { ash, from: lifespan, is_first, change: self.history.change_number() })))
    }

    /// There is none under a rule that has no objects.
    pub(super) async fn object_at(&mut self, cell: Point) -> Result<Option<(ObjectKind, Rect)>, Error> {
        let board = self.history.simulation();
        let (Ok(classifier), universe) = (Classifier::kept_in(&mut self.classifier, board.rule()), board.universe())
        else {
            return Ok(None);
        };
        if !universe.extent().contains(cell) {
            return Ok(None);
        }
        // Near a seam, its far side is read too.
        let near = Rect::cell(cell)
            .grown(1)
            .points()
            .map(|at| Point::new(cell.x + (at.x - cell.x) * SURROUNDINGS, cell.y + (at.y - cell.y) * SURROUNDINGS));
        let beyond = near.filter(|&at| !universe.extent().contains(at)).filter_map(|at| universe.resolve(at));
        let patches: Vec<Rect> = beyond.chain([cell]).map(|middle| Rect::cell(middle).grown(SURROUNDINGS)).collect();
        let cells = board.read_all(&patches).await?;
        kind_at(classifier, (universe, board.generation(), &cells), cell, &board.progress)
    }
}
