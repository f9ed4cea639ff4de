//! The actions that draw, select and paste.

use super::{
    brush::Segment,
    controller::Controller,
    messages::{Command, Selection, SelectionJob},
    paste::{PAST_EDGE, Paste},
};
use crate::model::geometry::{Point, Rect};

/// A selection that is being dragged.
pub(crate) struct Dragged {
    pub by: Point,
    /// Its cells, once the worker has read them.
    pub cells: Option<Paste>,
}

impl Controller {
    pub fn drawing_state(&self) -> u8 {
        if u16::from(self.state) < self.status.rule.states() { self.state } else { 1 }
    }

    pub(super) fn paint(&mut self, to: Point, erase: bool) {
        self.viewpoint.auto_fit = false;
        let (stroke, from) = self.stroke.unwrap_or((self.worker.commands_sent, to));
        if self.stroke.replace((stroke, to)).is_none() || from != to {
            let segment = Segment { from, to, brush: self.brush, state: self.drawing_state() };
            self.send(Command::Paint { stroke, segment, erase });
            self.unpainted.push((self.worker.commands_sent, segment));
        }
    }

    pub(super) fn select(&mut self, rect: Option<Rect>) {
        self.selection = rect.and_then(|rect| rect.intersection(self.status.universe.extent()));
        (self.selection_number, self.dragged) = (self.selection_number + 1, None);
    }

    /// Takes in where the worker has put the selection. Tells whether that is still the one in use.
    pub(super) fn reselect(&mut self, Selection { number, rect }: Selection) -> bool {
        self.selection.as_mut().filter(|_| number == self.selection_number).map(|old| *old = rect).is_some()
    }

    pub(super) fn on_selection(&mut self, job: SelectionJob) {
        let Some(rect) = self.selection else {
            return self.complain("nothing is selected; drag with the Select tool (F4) first");
        };
        // The view holds still while cells are being set in place.
        self.viewpoint.auto_fit &= !matches!(job, SelectionJob::Lift | SelectionJob::Move(_) | SelectionJob::Turn(_));
        self.send(Command::OnSelection(Selection { number: self.selection_number, rect }, job));
    }

    pub(super) fn on_paste_or_selection(&mut self, command: Command, job: SelectionJob) {
        if self.paste.is_some() { self.send(command) } else { self.on_selection(job) }
    }

    pub(super) fn nudge(&mut self, by: Point) {
        match self.paste {
            Some(_) => self.paste_at = Point::new(self.paste_at.x + by.x, self.paste_at.y + by.y),
            None => self.on_selection(SelectionJob::Move(by)),
        }
    }

    pub(super) fn place(&mut self) {
        let Some(paste) = &self.paste else { return };
        let Some(rect) = paste.rect(self.paste_at).filter(|&rect| self.status.universe.extent().encloses(rect)) else {
            return self.complain(PAST_EDGE);
        };
        self.select(Some(rect));
        // Another is likely to go beside it, so the view stays.
        (self.paste, self.viewpoint.auto_fit) = (None, false);
        self.send(Command::Place(self.paste_at, self.paste_mode));
    }

    pub(super) fn drag_selection(&mut self, by: Point) {
        match &mut self.dragged {
            Some(dragged) => dragged.by = by,
            None => {
                self.dragged = Some(Dragged { by, cells: None });
                self.on_selection(SelectionJob::Lift);
            }
        }
    }

    pub(super) fn drop_selection(&mut self) {
        if let Some(Dragged { by, .. }) = self.dragged.take().filter(|dragged| dragged.by != Point::default()) {
            self.on_selection(SelectionJob::Move(by));
        }
    }
}
