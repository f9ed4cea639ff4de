//! What the worker does to copy cells, and to float and place them.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, bail};

use super::{
    messages::Event,
    paste::{PAST_EDGE, Paste, PasteMode, Turn},
    running::Session,
};
use crate::{
    formats::{Draft, PatternError, Reader},
    model::{
        cells::Cells,
        count::grouped,
        geometry::{Point, Rect},
        pattern::Pattern,
        rule::Rule,
    },
    render::lattice::Lattice,
    simulation::Edit,
};

/// X11 hands over 16 MB at once, and a program that asks our clipboard for more waits for ever.
const MAX_CLIPBOARD_BYTES: usize = 15_000_000;

impl Session {
    pub(super) async fn copy(&mut self, rect: Rect, cut: bool) -> Result<Event> {
        let own = Arc::unwrap_or_clone(self.carried(rect).await?.own);
        let pattern = self.history.simulation().on_the_plane(own);
        let population = pattern.cells.population();
        if population == 0 {
            bail!("the selection has no live cells");
        }
        // A forum post wants no position or generation.
        let rle = || pattern.to_rle().split_once('\n').map(|(_, rest)| rest.to_owned());
        let text = (population < MAX_CLIPBOARD_BYTES as u128)
            .then(rle)
            .flatten()
            .filter(|text| text.len() < MAX_CLIPBOARD_BYTES);
        self.held = None;
        let text = text.unwrap_or_else(|| {
            let note = format!(
                "{} cells are too many for other programs, but can be pasted in this teralife window",
                grouped(population)
            );
            self.tell(Event::Notice(note.clone()));
            self.held = Some((note.clone(), pattern));
            note
        });
        if cut {
            self.clear(rect).await?;
        }
        Ok(Event::Copied(text))
    }

    /// The copy that the clipboard's `text` stands for.
    fn held_as(&self, text: &str) -> Option<Pattern> {
        self.held.as_ref().filter(|(note, _)| note == text).map(|(_, pattern)| pattern.clone())
    }

    pub(super) fn clipboard_pattern(&mut self, text: &str) -> Result<Pattern, PatternError> {
        self.held_as(text).map_or_else(|| self.reader().stream("the clipboard", text.as_bytes()).map(Draft::place), Ok)
    }

    pub(super) async fn float_text(&mut self, text: &str) -> Result<Event> {
        match self.held_as(text) {
            Some(pattern) => self.lift(Paste::centred(pattern.cells, self.status.rule)),
            None => self.float(|reader| reader.stream("the clipboard", text.as_bytes())).await,
        }
    }

    pub(super) async fn float_named(&mut self, name: &Path) -> Result<Event> {
        self.float(|reader| reader.named(name)).await
    }

    /// What is `read` keeps its rule over an empty board. Any other board keeps its own, and the cells are read under that.
    async fn float(&mut self, read: impl Fn(&Reader) -> Result<Draft, PatternError>) -> Result<Event> {
        let (ours, reader, is_empty) = (self.status.rule, self.reader(), self.is_empty().await?);
        let theirs: Option<Rule> = match read(&reader) {
            Ok(draft) if draft.header.rule == ours || draft.has_rule && is_empty => {
                return self.lift(Paste::centred(draft.cells, draft.header.rule));
            }
            own => own.ok().filter(|draft| draft.has_rule).map(|draft| draft.header.rule),
        };
        let draft = read(&Reader { rule: Some(ours), ..reader })?;
        if let Some(theirs) = theirs {
            self.tell(Event::Notice(format!(
                "The rules differ: the pattern is for {theirs}, and the board keeps {ours}"
            )));
        }
        self.lift(Paste::centred(draft.cells, ours))
    }

    async fn is_empty(&mut self) -> Result<bool> {
        Ok(self.history.simulation().census().await?.population == 0)
    }

    fn lift(&mut self, paste: Option<Paste>) -> Result<Event> {
        Ok(Event::Floating(self.floating.insert(paste.context("the pattern has no live cells")?).clone()))
    }

    pub(super) fn turn_paste(&mut self, turn: Turn) -> Result<Option<Event>> {
        let Some(paste) = &self.floating else { return Ok(None) };
        self.floating = Paste::centred(turn.apply(&paste.cells, Lattice::of(&paste.rule))?, paste.rule);
        Ok(self.floating.clone().map(Event::Refloated))
    }

    pub(super) async fn advance_paste(&mut self) -> Result<Option<Event>> {
        let Some(paste) = self.floating.clone() else { return Ok(None) };
        let next = Paste::new(self.advanced(&paste.cells, paste.rule).await?, paste.rule)
            .context("the pattern would die in a generation")?;
        Ok(Some(Event::Refloated(self.floating.insert(next).clone())))
    }

    pub(super) async fn place(&mut self, at: Point, mode: PasteMode) -> Result<()> {
        let Some(paste) = self.floating.take() else { return Ok(()) };
        let rect = paste.rect(at).filter(|&rect| self.status.universe.extent().encloses(rect));
        let rect = rect.context(PAST_EDGE)?;
        let cells = Arc::new(Arc::unwrap_or_clone(paste.cells).moved(at.x, at.y));
        let rule = Some(paste.rule).filter(|&rule| rule != self.status.rule);
        let (rule, universe) = (if self.is_empty().await? { rule } else { None }, self.status.universe);
        let under =
            if mode == PasteMode::Copy { Cells::default() } else { self.history.simulation().read(rect).await? };
        let edits = match mode {
            PasteMode::Or => vec![Edit::Paste(cells.clone())],
            PasteMode::Copy => vec![Edit::Clear(rect), Edit::Paste(cells.clone())],
            PasteMode::Xor => vec![Edit::Erase(cells.clone()), Edit::Paste(cells.without(&under).into())],
        };
        let placing = self.history.as_one(async |history| {
            if let Some(rule) = rule {
                history.reshape(rule, universe).await?;
            }
            for edit in edits {
                history.edit(edit, None).await?;
            }
            Ok(())
        });
        placing.await?;
        self.note_carried(rect, cells, under);
        rule.into_iter()
            .for_each(|rule| self.tell(Event::Notice(format!("The empty board has taken the pattern's rule, {rule}"))));
        Ok(())
    }
}
