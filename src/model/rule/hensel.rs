//! Hensel's letters, and those of hexagonal rules, for the arrangements of a cell's neighbours, up to rotation and reflection.

use super::{
    Neighbours,
    table::{Table, turned, upside_down},
};

/// One arrangement for each letter of 0 to 4 neighbours. Each octal digit is a row of the neighbourhood.
const EXAMPLES: [&[(char, usize)]; 5] = [
    &[],
    &[('c', 0o100), ('e', 0o200)],
    &[('a', 0o300), ('c', 0o101), ('e', 0o210), ('i', 0o202), ('k', 0o201), ('n', 0o104)],
    &[
        ('a', 0o310),
        ('c', 0o105),
        ('e', 0o212),
        ('i', 0o111),
        ('j', 0o211),
        ('k', 0o214),
        ('n', 0o301),
        ('q', 0o304),
        ('r', 0o302),
        ('y', 0o205),
    ],
    &[
        ('a', 0o311),
        ('c', 0o505),
        ('e', 0o252),
        ('i', 0o303),
        ('j', 0o216),
        ('k', 0o215),
        ('n', 0o115),
        ('q', 0o314),
        ('r', 0o312),
        ('t', 0o207),
        ('w', 0o116),
        ('y', 0o305),
        ('z', 0o306),
    ],
];

/// The same for 0 to 3 of six neighbours: ortho, meta and para.
const HEXAGONAL_EXAMPLES: [&[(char, usize)]; 4] =
    [&[], &[], &[('m', 0o201), ('o', 0o210), ('p', 0o202)], &[('m', 0o212), ('o', 0o211), ('p', 0o241)]];
/// The six neighbours, clockwise.
const HEXAGON: [usize; 6] = [0o200, 0o010, 0o001, 0o002, 0o040, 0o400];

/// The letters that may follow `count`, in alphabetical order, each with one of its arrangements.
pub(super) fn letters(neighbours: Neighbours, count: u32) -> impl Iterator<Item = (char, usize)> {
    // Past half of the neighbours, a letter names the complement of what it names for those that are left.
    let (fewer, complement) = match neighbours.count() - count {
        left if left < count => (left as usize, neighbours.mask()),
        _ => (count as usize, 0),
    };
    let examples: &[(char, usize)] = match neighbours {
        Neighbours::Moore => EXAMPLES[fewer],
        Neighbours::Hexagonal => HEXAGONAL_EXAMPLES[fewer],
        Neighbours::VonNeumann => &[],
    };
    examples.iter().map(move |&(letter, cells)| (letter, cells ^ complement))
}

/// Every rotation and reflection of `example`, whatever the cells that are not neighbours are.
pub(super) fn arrangements(neighbours: Neighbours, example: usize) -> Table {
    let images: Vec<usize> = if neighbours == Neighbours::Hexagonal {
        let image = |start: usize, stride: usize| {
            (0..6).filter(|&at| example & HEXAGON[at] != 0).map(|at| HEXAGON[(start + at * stride) % 6]).sum()
        };
        (0..6).flat_map(|start| [image(start, 1), image(start, 5)]).collect()
    } else {
        let turns = std::iter::successors(Some(example), |&cells| Some(turned(cells))).take(4);
        turns.flat_map(|cells| [cells, upside_down(cells)]).collect()
    };
    Table::from_fn(|cells| images.contains(&(cells & neighbours.mask())))
}
