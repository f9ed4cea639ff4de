//! A decision diagram laid out for running. It reads several places in one look-up, where their table stays small.

use crate::model::rule::diagram::Diagram;

/// The most entries for one look-up that reads several places. More would leave the caches.
const MOST_ENTRIES: usize = 1 << 17;

/// From entry 0, each look-up adds the states at its places, as the digits of one number, and takes the entry there.
/// The last gives the cell's next state.
#[derive(Debug)]
pub(crate) struct Lookup {
    /// The places of each look-up, with what each one's state is multiplied by.
    pub reads: Vec<Vec<(usize, u32)>>,
    /// There is a power of two of them.
    pub entries: Vec<u32>,
}

impl Lookup {
    pub fn new(diagram: &Diagram) -> Self {
        let (states, mut places, mut nodes) = (usize::from(diagram.states), diagram.places, vec![diagram.root]);
        let count = |nodes: &[u32], places: &[usize]| {
            let fits = |&count: &usize| nodes.len() * states.pow(count as u32) <= MOST_ENTRIES;
            (2..=places.len()).take_while(fits).last().unwrap_or(1)
        };
        let (mut reads, mut entries) = (Vec::new(), Vec::new());
        while !places.is_empty() {
            let (read, mut found) = (places.split_off(..count(&nodes, places)).unwrap_or_default(), nodes.clone());
            for _ in read {
                found =
                    found.iter().flat_map(|&node| (0..states).map(move |state| diagram.follow(node, state))).collect();
                nodes = diagram.below(&nodes);
            }
            let (start, size) = (entries.len() + found.len(), states.pow(count(&nodes, places) as u32));
            let place_of = |node: u32| (start + size * nodes.partition_point(|&other| other < node)) as u32;
            entries.extend(found.into_iter().map(|entry| if places.is_empty() { entry } else { place_of(entry) }));
            reads.push(read.iter().rev().zip(0..).map(|(&place, power)| (place, states.pow(power) as u32)).collect());
        }
        entries.resize(entries.len().next_power_of_two(), 0);
        Self { reads, entries }
    }
}
