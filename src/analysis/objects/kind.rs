//! Kinds of object, and how many there are of each.

use std::{
    cmp::{Ordering, Reverse},
    collections::HashMap,
};

/// Objects that differ only in their place, phase and orientation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectKind {
    /// Catagolue's name. There is none for an object whose bounding box has over 65,536 cells, or that lasts only
    /// because it leans on an edge or wraps the board. Those are told apart by the other fields alone.
    pub apgcode: Option<String>,
    /// Its common name, if it is one of the usual objects of B3/S23.
    pub name: Option<&'static str>,
    /// The generations in one cycle.
    pub period: u64,
    /// Whether it is a spaceship.
    pub moves: bool,
    /// The cells of its smallest phase.
    pub population: u64,
}

impl ObjectKind {
    /// `still-life`, `oscillator` or `spaceship`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self { moves: true, .. } => "spaceship",
            Self { period: 1, .. } => "still-life",
            _ => "oscillator",
        }
    }

    /// Such as `still life` or `p2 oscillator`.
    #[cfg(feature = "app")]
    pub(crate) fn description(&self) -> String {
        if self.period == 1 && !self.moves { "still life".into() } else { format!("p{} {}", self.period, self.kind()) }
    }
}

/// What a board settles into.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Objects {
    /// The first generation at which only still lifes, oscillators and departing spaceships remain. There is none if
    /// that did not come in time, and then nothing is counted.
    pub lifespan: Option<u64>,
    /// Each kind with its count, the commonest first.
    pub counts: Vec<(ObjectKind, u64)>,
}

impl Objects {
    /// A limit on generations that covers soups and known methuselahs.
    pub const USUAL_GENERATIONS: u64 = 1_000_000;

    /// Adds up the counts of each kind, and puts the commonest first.
    pub fn totals<'a>(counts: impl IntoIterator<Item = &'a (ObjectKind, u64)>) -> Vec<(ObjectKind, u64)> {
        let mut totals: HashMap<&ObjectKind, u64> = HashMap::new();
        counts.into_iter().for_each(|(kind, count)| *totals.entry(kind).or_default() += count);
        let mut totals: Vec<(ObjectKind, u64)> =
            totals.into_iter().map(|(kind, count)| (kind.clone(), count)).collect();
        totals.sort_unstable_by(|a, b| Self::order((&a.0, a.1), (&b.0, b.1)));
        totals
    }

    /// The commonest first, and then the smallest.
    pub(super) fn order(a: (&ObjectKind, u64), b: (&ObjectKind, u64)) -> Ordering {
        (Reverse(a.1), a.0.population, a.0).cmp(&(Reverse(b.1), b.0.population, b.0))
    }

    /// Such counts as CSV, with a header.
    #[cfg(feature = "app")]
    pub(crate) fn csv(counts: &[(ObjectKind, u64)]) -> String {
        let row = |(object, count): &(ObjectKind, u64)| {
            let (apgcode, name) = (object.apgcode.as_deref().unwrap_or_default(), object.name.unwrap_or_default());
            format!("{apgcode},{name},{},{},{},{count}\n", object.kind(), object.period, object.population)
        };
        counts.iter().map(row).fold("apgcode,name,kind,period,population,count\n".into(), |text, row| text + &row)
    }
}
