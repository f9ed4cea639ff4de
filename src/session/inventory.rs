//! The objects that have been counted, as a list to choose from, and the actions on it.

use std::sync::Arc;

use super::{controller::Controller, listing::Listing, messages::Counted, preferences::Tab};
use crate::model::geometry::Rect;

pub(crate) struct Inventory {
    pub counted: Arc<Counted>,
    pub listing: Listing,
    pub is_rarest_first: bool,
    /// The kind that is highlighted, and which of its objects was flown to last.
    pub chosen: Option<(usize, usize)>,
}

impl Inventory {
    fn new(counted: Arc<Counted>, is_rarest_first: bool) -> Self {
        let counts = &counted.ash.counts;
        let listing =
            if is_rarest_first { Listing::of_objects(counts.iter().rev()) } else { Listing::of_objects(counts.iter()) };
        Self { counted, listing, is_rarest_first, chosen: None }
    }

    /// The objects of a `kind` whose places are known.
    pub fn places(&self, kind: usize) -> usize {
        self.counted.ash.places[kind].len()
    }
}

impl Controller {
    pub(super) fn show_objects(&mut self, counted: Arc<Counted>) {
        let is_rarest_first = self.inventory.as_ref().is_some_and(|inventory| inventory.is_rarest_first);
        self.inventory = Some(Inventory::new(counted, is_rarest_first));
        self.requests.clear_trails = true;
        (self.preferences.panels.tab, self.preferences.panels.shows_panel) = (Tab::Objects, true);
    }

    /// The list, unless the board has been changed since or has gone back to before it settled.
    pub fn current_inventory(&self) -> Option<&Inventory> {
        let is_current =
            |counted: &Counted| counted.change == self.status.change && counted.from <= self.status.generation;
        self.inventory.as_ref().filter(|inventory| is_current(&inventory.counted))
    }

    /// The cells of each object of the chosen kind, with whether it is the one that was flown to.
    pub fn highlights(&self) -> impl Iterator<Item = (Rect, bool)> {
        let chosen = self.current_inventory().and_then(|inventory| Some((inventory, inventory.chosen?)));
        chosen.into_iter().flat_map(move |(inventory, (kind, current))| {
            (0..inventory.places(kind))
                .map(move |index| (inventory.counted.ash.rect(kind, index, self.status.generation), index == current))
        })
    }

    pub(super) fn order_objects(&mut self, is_rarest_first: bool) {
        let Some(old) = self.inventory.take() else { return };
        let inventory = self.inventory.insert(Inventory::new(old.counted, is_rarest_first));
        inventory.listing.search_for(old.listing.search);
    }

    /// Flies to the nearest object of the kind in a row, or to its next if that is the chosen kind.
    pub(super) fn choose_kind(&mut self, row: usize) {
        let Some(inventory) = &mut self.inventory else { return };
        let Some(index) = inventory.listing.choose(row).and(inventory.listing.current) else { return };
        let kind = if inventory.is_rarest_first { inventory.counted.ash.counts.len() - 1 - index } else { index };
        let by = isize::from(inventory.chosen.is_some_and(|(chosen, _)| chosen == kind));
        let (visible, generation) = (self.viewpoint.visible(), self.status.generation);
        let distance = |&index: &usize| {
            let rect = inventory.counted.ash.rect(kind, index, generation);
            rect.x.abs_diff(visible.x + visible.width / 2).max(rect.y.abs_diff(visible.y + visible.height / 2))
        };
        let nearest = || Some((kind, (0..inventory.places(kind)).min_by_key(distance)?));
        inventory.chosen = inventory.chosen.filter(|_| by == 1).or_else(nearest);
        self.fly(by);
    }

    /// To another object of the chosen kind. After the last comes the first.
    pub(super) fn fly(&mut self, by: isize) {
        let Some(inventory) = self.current_inventory() else {
            return self.complain("count the objects of this board first (F7)");
        };
        let Some((kind, index)) = inventory.chosen else { return self.choose_kind(0) };
        let index = (index as isize + by).rem_euclid(inventory.places(kind) as isize) as usize;
        self.viewpoint.visit(inventory.counted.ash.rect(kind, index, self.status.generation));
        self.inventory.iter_mut().for_each(|inventory| inventory.chosen = Some((kind, index)));
    }

    /// Tells whether anything was highlighted.
    pub(super) fn unchoose_kind(&mut self) -> bool {
        let Some(inventory) = &mut self.inventory else { return false };
        inventory.listing.current = None;
        inventory.chosen.take().is_some()
    }
}
