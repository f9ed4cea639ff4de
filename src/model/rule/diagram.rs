//! A decision diagram: the form of every rule in which neighbours may be in any state.

use foldhash::HashMap;

/// The place of the cell itself among the nine of its neighbourhood, which are in reading order.
pub(crate) const OWN_PLACE: usize = 4;
/// An engine can hold this many entries in one texture.
pub(super) const MAX_ENTRIES: usize = 1 << 24;

/// A node has an entry for each state. From the root, the state at each of `places` picks an entry. That is where the
/// next node starts, or after the last place the cell's next state.
pub(crate) struct Diagram {
    pub states: u16,
    pub places: &'static [usize],
    pub root: u32,
    entries: Vec<u32>,
}

impl Diagram {
    pub fn follow(&self, node: u32, state: usize) -> u32 {
        self.entries[node as usize + state]
    }

    pub fn next_state(&self, nine: [u8; 9]) -> u8 {
        self.places.iter().fold(self.root, |node, &place| self.follow(node, nine[place].into())) as u8
    }

    /// Whether it gives the same when each place has the state of the one that `moved` names. A diagram that would take
    /// long to compare is taken to differ.
    pub fn is_unchanged_by(&self, moved: [usize; 9]) -> bool {
        let states = u64::from(self.states);
        let count = states.checked_pow(self.places.len() as u32).filter(|&count| count <= 1 << 20);
        let is_same = |number: u64| {
            let (mut nine, mut rest) = ([0; 9], number);
            for &place in self.places {
                (nine[place], rest) = ((rest % states) as u8, rest / states);
            }
            self.next_state(nine) == self.next_state(moved.map(|place| nine[place]))
        };
        self.places.iter().all(|&place| self.places.contains(&moved[place]))
            && count.is_some_and(|count| (0..count).all(is_same))
    }

    /// The different entries of some `nodes`.
    pub fn below(&self, nodes: &[u32]) -> Vec<u32> {
        let entries = nodes.iter().flat_map(|&node| &self.entries[node as usize..][..self.states.into()]);
        let mut found: Vec<u32> = entries.copied().collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Keeps each different node once.
#[derive(Default)]
pub(super) struct Builder {
    entries: Vec<u32>,
    known: HashMap<(usize, Vec<u32>), u32>,
}

impl Builder {
    /// The node with these `entries` for place number `level`. There is none if the diagram has no room.
    pub fn node(&mut self, level: usize, entries: Vec<u32>) -> Option<u32> {
        let node = *self.known.entry((level, entries)).or_insert_with_key(|(_, entries)| {
            self.entries.extend(entries);
            (self.entries.len() - entries.len()) as u32
        });
        (self.entries.len() <= MAX_ENTRIES).then_some(node)
    }

    pub fn finish(self, states: u16, places: &'static [usize], root: u32) -> Diagram {
        Diagram { states, places, root, entries: self.entries }
    }
}
