//! A `@TREE` section, which is a decision diagram already.

use super::{Fault, Line, quoted, state_count};
use crate::model::rule::diagram::{Builder, Diagram, MAX_ENTRIES};

/// The order in which a tree reads four neighbours or eight, and then the cell.
const FOUR: [usize; 5] = [1, 3, 5, 7, 4];
const EIGHT: [usize; 9] = [0, 2, 6, 8, 1, 3, 5, 7, 4];

#[derive(Default)]
struct Reader {
    states: Option<u16>,
    places: Option<&'static [usize]>,
    count: Option<usize>,
    builder: Builder,
    /// The depth of each node so far, and where it is in the diagram.
    nodes: Vec<(usize, u32)>,
}

impl Reader {
    fn line(&mut self, line: &str) -> Result<(), String> {
        match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            None => return self.node(line),
            Some(_) if !self.nodes.is_empty() => return Err("the settings come before the nodes".into()),
            Some(("num_states", value)) => self.states = Some(state_count(value)?),
            Some(("num_neighbors", "4")) => self.places = Some(&FOUR),
            Some(("num_neighbors", "8")) => self.places = Some(&EIGHT),
            Some(("num_neighbors", _)) => return Err("num_neighbors is 4 or 8".into()),
            Some(("num_nodes", value)) => self.count = Some(value.parse().or(Err("num_nodes is a number"))?),
            Some((key, _)) => return Err(format!("{} is not num_states, num_neighbors or num_nodes", quoted(key))),
        }
        Ok(())
    }

    fn node(&mut self, line: &str) -> Result<(), String> {
        let (states, places) = self.states.zip(self.places).ok_or("num_states and num_neighbors come first")?;
        let numbers: Option<Vec<usize>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        let numbers = numbers.filter(|numbers| numbers.len() == usize::from(states) + 1);
        let numbers = numbers.ok_or_else(|| format!("a node is its depth and {states} numbers"))?;
        let depth = numbers[0];
        if !(1..=places.len()).contains(&depth) {
            return Err(format!("a node's depth is 1 to {}", places.len()));
        }
        let entry = |&number: &usize| match self.nodes.get(number) {
            _ if depth == 1 && number < states.into() => Ok(number as u32),
            _ if depth == 1 => Err(format!("there is no state {number}")),
            Some(&(below, node)) if below == depth - 1 => Ok(node),
            _ => Err(format!("node {number} is no earlier node of depth {}", depth - 1)),
        };
        let entries = numbers[1..].iter().map(entry).collect::<Result<_, _>>()?;
        let node = self.builder.node(places.len() - depth, entries);
        self.nodes
            .push((depth, node.ok_or_else(|| format!("the tree is too large: it has over {MAX_ENTRIES} entries"))?));
        Ok(())
    }
}

pub(super) fn read(title: usize, lines: &[Line]) -> Result<Diagram, Fault> {
    let mut reader = Reader::default();
    lines.iter().try_for_each(|&(number, line)| reader.line(line).map_err(|cause| (number, cause)))?;
    let Reader { states, places, count, builder, nodes } = reader;
    match (states, places, nodes.last()) {
        (Some(states), Some(places), Some(&(depth, root)))
            if depth == places.len() && count.is_none_or(|count| count == nodes.len()) =>
        {
            Ok(builder.finish(states, places, root))
        }
        _ => Err((
            lines.last().map_or(title, |line| line.0),
            "the tree does not end with its root after num_nodes nodes; is it cut short?".into(),
        )),
    }
}
