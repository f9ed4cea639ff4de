//! Splits a pseudo-object into the objects that it is made of, as apgsearch defines them.
//!
//! An island is a connected part of all that is ever alive. Islands touch each other only through dead cells that stay
//! dead, so a group of them runs the same alone unless it would bring one of those cells to life.

use foldhash::HashMap;

use super::orbit::{Orbit, Shape};
use crate::model::{
    geometry::{Point, Rect},
    rule::{Rule, Table, bit},
};

/// No object needs more groups to show that it is a pseudo-object.
const MOST_GROUPS: usize = 7;
/// The colourings that are tried before a set of islands is taken for one object.
const MOST_TRIES: u32 = 200_000;
const MOST_ISLANDS: usize = 64;

/// Numbers in sets that can be merged.
struct Sets(Vec<usize>);

impl Sets {
    fn root(&mut self, mut number: usize) -> usize {
        while self.0[number] != number {
            self.0[number] = self.0[self.0[number]];
            number = self.0[number];
        }
        number
    }

    fn merge(&mut self, one: usize, other: usize) {
        let [one, other] = [one, other].map(|number| self.root(number));
        self.0[one.max(other)] = one.min(other);
    }
}

/// A dead cell in one phase that several islands are next to.
struct Gap {
    table: Table,
    /// Each of its live neighbours: the island, and the bit of the neighbourhood.
    neighbours: Vec<(usize, usize)>,
}

impl Gap {
    /// Whether one group alone would bring it to life. An island that has no `group` is not there.
    fn is_born(&self, mut group: impl FnMut(usize) -> Option<usize>) -> bool {
        let grouped: Vec<(usize, usize)> =
            self.neighbours.iter().filter_map(|&(island, bit)| Some((group(island)?, bit))).collect();
        let seen_by = |own: usize| grouped.iter().filter(|&&(group, _)| group == own).map(|&(_, bit)| bit).sum();
        grouped.iter().any(|&(group, _)| self.table.get(seen_by(group)))
    }
}

fn around(cell: Point) -> impl Iterator<Item = Point> {
    Rect::cell(cell).grown(1).points()
}

/// For each phase, the island of each cell. A ship's cells belong with their neighbours and their parents.
fn islands(orbit: &Orbit) -> Vec<Vec<usize>> {
    let (key, mut numbers) =
        (|phase: usize, cell: Point| (phase * usize::from(orbit.moves()), cell), HashMap::default());
    let mut number = |key: (usize, Point)| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    let mut islands: Vec<Vec<usize>> = (0..)
        .zip(&orbit.phases)
        .map(|(phase, cells)| cells.iter().map(|&cell| number(key(phase, cell))).collect())
        .collect();
    let mut sets = Sets((0..numbers.len()).collect());
    for (&(phase, cell), &own) in &numbers {
        let parents = match phase {
            0 => key(orbit.phases.len() - 1, Point::new(cell.x + orbit.shift.x, cell.y + orbit.shift.y)),
            _ => key(phase - 1, cell),
        };
        for (phase, cell) in [(phase, cell), parents].into_iter().take(1 + usize::from(orbit.moves())) {
            around(cell).filter_map(|near| numbers.get(&(phase, near))).for_each(|&other| sets.merge(own, other));
        }
    }
    islands.iter_mut().flatten().for_each(|island| *island = sets.root(*island));
    islands
}

fn gaps(orbit: &Orbit, islands: &[Vec<usize>], (rule, generation): (Rule, u64)) -> Vec<Gap> {
    let (mut gaps, tables) = (Vec::new(), [0, 1].map(|phase| rule.table(generation % 2 + phase)));
    for (phase, (cells, islands)) in orbit.phases.iter().zip(islands).enumerate() {
        let mut seen: HashMap<Point, Vec<(usize, usize)>> = HashMap::default();
        for (&cell, &island) in cells.iter().zip(islands) {
            around(cell)
                .enumerate()
                .for_each(|(place, near)| seen.entry(near).or_default().push((island, bit(8 - place))));
        }
        let mut shared: Vec<_> =
            seen.into_iter().filter(|(_, near)| near.iter().any(|other| other.0 != near[0].0)).collect();
        shared.sort_unstable_by_key(|(cell, _)| (cell.y, cell.x));
        gaps.extend(shared.into_iter().map(|(_, neighbours)| Gap { table: tables[phase % 2], neighbours }));
    }
    gaps
}

/// Searches for a way to put some islands into `count` groups that each run the same alone.
struct Colouring<'a> {
    islands: &'a [usize],
    /// For each island, the gaps of which it is the last neighbour.
    closing: Vec<Vec<&'a Gap>>,
    colours: Vec<usize>,
    tries: u32,
}

impl Colouring<'_> {
    fn extend(&mut self, count: usize) -> bool {
        let (index, used) = (self.colours.len(), self.colours.iter().max().map_or(0, |last| last + 1));
        if index == self.islands.len() {
            return used == count;
        }
        (0..count.min(used + 1)).any(|colour| {
            self.colours.truncate(index);
            self.colours.push(colour);
            self.tries += 1;
            let group = |island: usize| self.islands.binary_search(&island).ok().map(|index| self.colours[index]);
            self.tries <= MOST_TRIES && !self.closing[index].iter().any(|gap| gap.is_born(group)) && self.extend(count)
        })
    }
}

/// Adds to `objects` the smallest groups that some sorted `islands` split into.
fn divide(islands: Vec<usize>, gaps: &[&Gap], objects: &mut Vec<Vec<usize>>) {
    if !(2..=MOST_ISLANDS).contains(&islands.len()) {
        return objects.push(islands);
    }
    let mut search =
        Colouring { islands: &islands, closing: vec![Vec::new(); islands.len()], colours: Vec::new(), tries: 0 };
    for gap in gaps {
        let last = gap.neighbours.iter().filter_map(|(island, _)| islands.binary_search(island).ok()).max();
        last.into_iter().for_each(|last| search.closing[last].push(gap));
    }
    let is_enough = |&count: &usize| {
        search.colours.clear();
        search.extend(count)
    };
    let Some(count) = (2..=MOST_GROUPS.min(islands.len())).find(is_enough) else { return objects.push(islands) };
    for colour in 0..count {
        let group = islands.iter().zip(&search.colours).filter(|&(_, &own)| own == colour).map(|(&island, _)| island);
        divide(group.collect(), gaps, objects);
    }
}

/// The first phase of each object in an orbit that starts at some generation of a rule.
pub(super) fn split(orbit: &Orbit, start: (Rule, u64)) -> Vec<Shape> {
    let islands = islands(orbit);
    let gaps = gaps(orbit, &islands, start);
    // First, whatever cannot do without its neighbours at a gap is grouped with all of them.
    let (mut groups, mut has_merged) =
        (Sets((0..=islands.iter().flatten().copied().max().unwrap_or(0)).collect()), true);
    while std::mem::take(&mut has_merged) {
        for gap in &gaps {
            if gap.is_born(|island| Some(groups.root(island))) {
                gap.neighbours.iter().for_each(|&(island, _)| groups.merge(island, gap.neighbours[0].0));
                has_merged = true;
            }
        }
    }
    let mut members: std::collections::BTreeMap<usize, (Vec<usize>, Vec<&Gap>)> = Default::default();
    let mut cells: HashMap<usize, Shape> = HashMap::default();
    orbit.phases[0].iter().zip(&islands[0]).for_each(|(&cell, &island)| cells.entry(island).or_default().push(cell));
    cells.keys().for_each(|&island| members.entry(groups.root(island)).or_default().0.push(island));
    for gap in &gaps {
        gap.neighbours.iter().for_each(|&(island, _)| members.entry(groups.root(island)).or_default().1.push(gap));
    }
    let mut objects: Vec<Vec<usize>> = Vec::new();
    for (mut islands, mut gaps) in members.into_values() {
        islands.sort_unstable();
        gaps.dedup_by(|a, b| std::ptr::eq(*a, *b));
        divide(islands, &gaps, &mut objects);
    }
    objects.iter().map(|islands| islands.iter().flat_map(|island| &cells[island]).copied().collect()).collect()
}
