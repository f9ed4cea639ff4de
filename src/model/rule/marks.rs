//! History and Super: a two-state rule whose cells carry marks. Odd states are alive, and even ones dead.

use foldhash::HashMap;

use super::{
    CENTRE, Table, bit,
    diagram::{Builder, Diagram, OWN_PLACE},
};

/// It never comes alive, and kills its live neighbours.
pub(crate) const BOUNDARY: u8 = 6;

/// A bit for each state that any neighbour is in.
type Seen = u32;

const LIVE: Seen = 0x2aa_aaaa;
/// Live states that leave a trail of their own colour, and those that leave none.
const TRAILED: Seen = 1 << 9 | 1 << 11;
const UNTRAILED: Seen = LIVE >> 13 << 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Marks {
    History,
    /// History's states, and 19 more.
    Super,
}

/// The name of each of Super's states, and the colour that it has in Golly.
const STATES: [(&str, u32); 26] = [
    ("dead", 0x303030),
    ("alive", 0x00ff00),
    ("once alive", 0x0000a0),
    ("marked, alive", 0xffd8ff),
    ("marked, dead", 0xff0000),
    ("alive from the start", 0xffff00),
    ("boundary", 0x606060),
    ("trail stop, alive", 0xff69b4),
    ("trail stop, dead", 0x800080),
    ("alive, trail 2", 0x00bfff),
    ("trail 2", 0x004080),
    ("alive, trail 3", 0x40e0d0),
    ("trail 3", 0x008040),
    ("alive, no trail 1", 0xffffff),
    ("vanishing label", 0xff6347),
    ("alive, no trail 2", 0xfa8072),
    ("removable label", 0xdb7093),
    ("alive, no trail 3", 0xffa500),
    ("cycling label 1", 0xf5deb3),
    ("alive, no trail 4", 0x00ffff),
    ("cycling label 2", 0xc0c0c0),
    ("alive, no trail 5", 0xc0ff80),
    ("cycling label 3", 0xffb6c1),
    ("alive, no trail 6", 0x00ff7f),
    ("hidden label", 0x010101),
    ("alive, no trail 7", 0xff007f),
];

/// A dead label, the neighbours that change it, and what it changes to.
const LABELS: [(u8, Seen, u8); 5] = [
    (16, LIVE | 1 << 14, 14),
    (18, 1 << 22, 22),
    (20, 1 << 18, 18),
    (22, 1 << 20, 20),
    (24, LIVE | 1 << 14 | 1 << 18, 18),
];

/// The state of a cell that is born among `seen`. One colour is handed on, even across the boundary that suits it.
fn newborn(seen: Seen) -> u8 {
    let parents = seen & LIVE;
    let sole = |kind: Seen, boundary: u8| {
        Some(parents & !(1 << boundary)).filter(|&own| own.is_power_of_two() && own & kind != 0).map(u32::ilog2)
    };
    let is_untrailed = parents != 0 && parents & !(UNTRAILED | 1 << 7) == 0;
    sole(UNTRAILED, 3).or(sole(TRAILED, 7)).unwrap_or(if is_untrailed { 13 } else { 1 }) as u8
}

/// The next state of a cell, which the two-state rule would make alive or not.
pub(crate) fn next_state(state: u8, is_alive_next: bool, seen: Seen) -> u8 {
    let is_touched = seen & 1 << BOUNDARY != 0;
    match state {
        7 | 8 | 13.. if is_touched => 0,
        _ if state % 2 == 1 && is_alive_next && !is_touched => state,
        5 => 4,
        1 | 3 | 7 | 9 | 11 => state + 1,
        _ if state % 2 == 1 => 0,
        BOUNDARY => BOUNDARY,
        4 | 8 if is_alive_next => state - 1,
        _ if is_alive_next => newborn(seen),
        14 => 0,
        _ => LABELS.iter().find(|&&(label, by, _)| label == state && seen & by != 0).map_or(state, |label| label.2),
    }
}

/// The fewest states that stand for `seen`, as far as a cell in `state` can tell.
fn simplified(state: u8, seen: Seen) -> Seen {
    let label = LABELS.iter().find(|label| label.0 == state).map_or(0, |label| label.1 & !LIVE);
    let parents = match seen & LIVE {
        _ if state % 2 == 1 => 0,
        live if live & (1 << 1 | 1 << 5) != 0 || live & TRAILED == TRAILED => 1 << 1,
        live if (live & UNTRAILED).count_ones() > 1 => live & !UNTRAILED | 1 << 13 | 1 << 15,
        live => live,
    };
    parents | seen & (label | 1 << BOUNDARY)
}

impl Marks {
    pub const ALL: [Self; 2] = [Self::History, Self::Super];

    pub fn suffix(self) -> &'static str {
        ["History", "Super"][self as usize]
    }

    pub fn states(self) -> u16 {
        [7, 26][self as usize]
    }

    pub fn name_and_colour(self, state: u8) -> (&'static str, u32) {
        let (name, colour) = STATES[usize::from(state)];
        match (self, state) {
            (Self::History, 2) => (name, 0x000080),
            (Self::History, 3) => (name, 0xd8ffd8),
            _ => (name, colour),
        }
    }

    /// For the two-state rule `table`, whose neighbours are the bits of `neighbours`.
    pub(super) fn diagram(self, table: Table, neighbours: usize) -> Diagram {
        let (builder, known) = Default::default();
        let mut unfolding = Unfolding { states: self.states() as u8, neighbours, builder, known };
        let own = |state: u8| unfolding.node(1, state, given(table, OWN_PLACE, state), 0);
        let entries = (0..self.states() as u8).map(own).collect();
        let root = unfolding.builder.node(0, entries).expect("it has few nodes");
        unfolding.builder.finish(self.states(), &PLACES, root)
    }
}

const PLACES: [usize; 9] = [OWN_PLACE, 0, 1, 2, 3, 5, 6, 7, 8];

/// What is left of a table when the state at one place is known.
fn given(table: Table, place: usize, state: u8) -> Table {
    Table::from_fn(|cells| table.get(cells & !bit(place) | (bit(place) * usize::from(state % 2))))
}

struct Unfolding {
    states: u8,
    neighbours: usize,
    builder: Builder,
    known: HashMap<(usize, u8, Table, Seen), u32>,
}

impl Unfolding {
    fn node(&mut self, level: usize, own: u8, table: Table, seen: Seen) -> u32 {
        let Some(&place) = PLACES.get(level) else { return next_state(own, table.get(CENTRE), seen).into() };
        if let Some(&node) = self.known.get(&(level, own, table, seen)) {
            return node;
        }
        let (tables, counts) = ([0, 1].map(|state| given(table, place, state)), self.neighbours & bit(place) != 0);
        let entry = |state: u8| {
            let seen = simplified(own, seen | Seen::from(counts) << state);
            (tables[usize::from(state % 2)], seen)
        };
        let entries = (0..self.states).map(entry).map(|(table, seen)| self.node(level + 1, own, table, seen)).collect();
        let node = self.builder.node(level, entries).expect("it has few nodes");
        self.known.insert((level, own, table, seen), node);
        node
    }
}
