//! What a board starts from.

use std::sync::Arc;

use super::board::Simulation;
use crate::{
    engine::{Backend, Error, Ink},
    model::{
        pattern::{Header, Pattern},
        progress::Progress,
        rule::Rule,
        soup::Soup,
        symmetry::Symmetry,
        topology::Universe,
    },
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Start {
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "the library makes soups by Simulation's calls"))]
    Soup(Rule, Universe, Soup, Symmetry),
    Pattern(Arc<Pattern>),
}

impl Start {
    #[cfg(feature = "app")]
    pub fn seed(&self) -> Option<u64> {
        match self {
            Self::Soup(.., soup, _) => Some(soup.seed),
            Self::Pattern(_) => None,
        }
    }

    /// A pattern stays as it is.
    #[cfg(feature = "app")]
    pub fn with_seed(mut self, seed: u64) -> Self {
        if let Self::Soup(.., soup, _) = &mut self {
            soup.seed = seed;
        }
        self
    }

    /// The name and comments that go with the board.
    #[cfg(feature = "app")]
    pub fn about(&self) -> Header {
        match self {
            Self::Soup(.., Soup { rect, seed, density }, symmetry) => {
                let kind = if *symmetry == Symmetry::C1 { String::new() } else { format!(" {}", symmetry.name()) };
                let comment = format!("From a {}{kind} soup with seed {seed} and density {density}.", rect.size());
                Header { comments: vec![comment], ..Header::default() }
            }
            Self::Pattern(pattern) => pattern.header.clone(),
        }
    }

    /// Its rule, universe and generation.
    pub fn header(&self) -> Header {
        match self {
            Self::Soup(rule, universe, ..) => Header { rule: *rule, universe: *universe, ..Header::default() },
            Self::Pattern(pattern) => Header { name: None, comments: Vec::new(), ..pattern.header },
        }
    }

    pub fn ink(&self) -> Ink<'_> {
        match self {
            Self::Soup(.., soup, symmetry) => Ink::Fill(*soup, *symmetry),
            Self::Pattern(pattern) => Ink::Paint(&pattern.cells),
        }
    }

    pub async fn load(&self, backend: &Backend, progress: &Progress) -> Result<Simulation, Error> {
        match self {
            Self::Soup(rule, universe, soup, symmetry) => {
                Simulation::from_soup(backend, (*rule, *universe), (*soup, *symmetry), progress).await
            }
            Self::Pattern(pattern) => Simulation::from_pattern(backend, pattern, progress).await,
        }
    }
}
