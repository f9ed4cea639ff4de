//! Cells, with all that is needed to run them.

use super::{cells::Cells, rule::Rule, topology::Universe};

/// What a file says besides its cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The rule.
    pub rule: Rule,
    /// The board's size and edges.
    pub universe: Universe,
    /// The generation that the cells are at.
    pub generation: u64,
    /// The pattern's name.
    pub name: Option<String>,
    /// Comments, a line each.
    pub comments: Vec<String>,
}

impl Default for Header {
    fn default() -> Self {
        Self { rule: Rule::default(), universe: Universe::UNBOUNDED, generation: 0, name: None, comments: Vec::new() }
    }
}

impl Header {
    /// The rule with its grid, as Golly writes it.
    pub fn rule_string(&self) -> String {
        format!("{}{}", self.rule, self.universe)
    }
}

/// Cells in their place in a universe.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern {
    /// The rule, universe, generation, name and comments.
    pub header: Header,
    /// The cells.
    pub cells: Cells,
}
