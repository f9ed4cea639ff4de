//! Changes to the cells of a board. Each touches only the part that it changes, and reads nothing back.

use std::sync::Arc;

use crate::{
    dense::EngineError,
    engine::{Error, Ink},
    model::{
        cells::Cells,
        geometry::{Rect, Size},
        rule::Rule,
        soup::Soup,
        symmetry::Symmetry,
        topology::{Join, Joins, Universe},
    },
};

/// A change to the cells of a board.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Gives the board these cells, and leaves it as it is where they are dead.
    Paste(Arc<Cells>),
    /// Kills the board's cells where these are not dead.
    Erase(Arc<Cells>),
    /// Kills every cell of a rectangle.
    Clear(Rect),
    /// Replaces a rectangle with a soup.
    Fill(Soup),
}

/// Refuses cells in `bounds` if the board does not have them all.
pub(super) fn check_fit(universe: Universe, bounds: Rect) -> Result<(), Error> {
    if bounds.area() == 0 || universe.extent().encloses(bounds) {
        return Ok(());
    }
    if universe == Universe::UNBOUNDED {
        return Err(EngineError::EdgeOfThePlane.into());
    }
    // A board of n cells has those from -floor(n/2) up to ceil(n/2).
    let side = |start: i64, end: i64| start.saturating_mul(-2).max((end - 1).saturating_mul(2) | 1).max(1);
    let needed = Size::new(side(bounds.x, bounds.right()), side(bounds.y, bounds.bottom()));
    Err(Error::DoesNotFit { board: universe.size(), needed })
}

/// Refuses a board that a Larger than Life rule cannot have. As in Golly, no neighbourhood goes round it twice.
pub(super) fn check_laws((rule, universe): (Rule, Universe)) -> Result<(), EngineError> {
    let (size, least) = (universe.size(), 2 * rule.range());
    let cause = match universe.joins() {
        _ if rule.wide().is_none() => return Ok(()),
        Joins::None => return Ok(()),
        Joins::Opposite { top_and_bottom, left_and_right }
            if [top_and_bottom, left_and_right] == [Join::default(); 2] =>
        {
            if [size.width, size.height].iter().all(|side| !(1..least).contains(side)) {
                return Ok(());
            }
            format!("at this range needs a torus of at least {least} cells a side")
        }
        _ => "runs only on the plane, within dead edges, or on a torus that is not shifted".into(),
    };
    Err(EngineError::NotForWideRules(cause))
}

/// Refuses a change that the rule or the board does not allow.
pub(super) fn admit(ink: Ink, (rule, universe): (Rule, Universe)) -> Result<(), Error> {
    let state = if let Ink::Paint(cells) = ink { cells.highest_state() } else { 0 };
    if u16::from(state) >= rule.states() {
        return Err(Error::NoSuchState { state, rule: Box::new(rule) });
    }
    check_fit(universe, ink.reach().unwrap_or_default())
}

impl Edit {
    pub(super) fn ink(&self) -> Ink<'_> {
        match self {
            Self::Paste(cells) => Ink::Paint(cells),
            Self::Erase(cells) => Ink::Erase(cells),
            Self::Clear(rect) => Ink::Clear(*rect),
            Self::Fill(soup) => Ink::Fill(*soup, Symmetry::C1),
        }
    }
}
