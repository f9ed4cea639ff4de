//! Looks for a small circuit for any table.
//!
//! It splits the neighbourhoods on one signal after another, and stops wherever the gates that it already has
//! give the answer for all that is left. The order of the splits decides the size, so it tries many.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use super::{Gate, Gates, Input, Logic, Signal, signatures::Signatures};
use crate::host::tasks::give_way;
use crate::model::rule::{CENTRE, Table};

/// The tries stop when the squares of their gate counts add up to this, which takes some tens of milliseconds.
const EFFORT: usize = 400_000;
/// Each basis gets this many tries. The rest go to the one that has done best.
const TRIES_PER_BASIS: usize = 3;

/// Gates over rows 0 to 2, and the one that equals `table`. The same table always gives the same gates.
pub(super) fn smallest(table: Table) -> (Gates, Signal) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let is_totalistic = table == Table::from_fn(|cells| table.get(packed(cells)));
    let bases = [Basis::RowSums, Basis::Total, Basis::Cells, Basis::EdgesAndCorners];
    let starts: Vec<Search> = bases.into_iter().take(if is_totalistic { 2 } else { 4 }).map(Search::new).collect();
    let (mut best, mut spent) = (None::<(Gates, Signal)>, 0);
    let mut best_basis = 0;
    for attempt in 0.. {
        let basis = if attempt < TRIES_PER_BASIS * starts.len() { attempt % starts.len() } else { best_basis };
        let mut search = starts[basis].clone();
        search.splits[..search.leading].shuffle(&mut random);
        search.splits[search.leading..].shuffle(&mut random);
        let output = search.cover(table, !Table::default(), &mut random);
        let mut gates = Gates::default();
        let output = gates.import(&search.gates, output, |row| row);
        if best.as_ref().is_none_or(|(best, _)| gates.cost() < best.cost()) {
            (best, best_basis) = (Some((gates, output)), basis);
        }
        spent += search.tables.len().pow(2);
        if spent > EFFORT {
            break;
        }
    }
    best.expect("there was at least one try")
}

/// Gates over the nine cells alone, and for each of `tables` the one that equals it wherever `care` is set.
pub(super) fn smallest_for_all(tables: &[Table], care: Table) -> (Gates, Vec<Signal>) {
    const TRIES: usize = 48;
    let (mut random, start) = (Xoshiro256PlusPlus::seed_from_u64(0), Search::new(Basis::Cells));
    let attempt = |_| {
        let (mut search, mut gates) = (start.clone(), Gates::default());
        search.splits.shuffle(&mut random);
        let outputs: Vec<Signal> = tables.iter().map(|&table| search.cover(table, care, &mut random)).collect();
        let outputs = outputs.into_iter().map(|output| gates.import(&search.gates, output, |row| row)).collect();
        (gates, outputs)
    };
    (0..TRIES).map(attempt).min_by_key(|(gates, _)| gates.cost()).expect("there was a try")
}

/// One neighbourhood for all that have the same centre and as many live neighbours.
fn packed(cells: usize) -> usize {
    let neighbours = (1 << (cells & !CENTRE).count_ones()) - 1;
    neighbours & (CENTRE - 1) | cells & CENTRE | (neighbours & !(CENTRE - 1)) << 1
}

/// The signals that a try splits on first.
#[derive(Clone, Copy)]
enum Basis {
    Cells,
    RowSums,
    Total,
    EdgesAndCorners,
}

#[derive(Clone, Default)]
struct Search {
    gates: Gates,
    tables: Vec<Table>,
    /// The signals to split on: `leading` of the basis, then the cells, which tell any two neighbourhoods apart.
    splits: Vec<Signal>,
    leading: usize,
}

impl Search {
    fn new(basis: Basis) -> Self {
        let mut gates = Gates::default();
        gates.add(Gate::Zero);
        let mut rows = |input: Input| [0, 1, 2].map(|row| gates.add(Gate::Row(row, input)));
        let [west, centre, east] = [Input::West, Input::Centre, Input::East].map(&mut rows);
        let mut splits = match basis {
            Basis::Cells => Vec::new(),
            Basis::RowSums | Basis::Total => {
                let [ones, twos] = [Input::Ones, Input::Twos].map(&mut rows);
                let [one, two] = gates.sum(ones[1], ones[2], ones[0]);
                let [other_two, four] = gates.sum(twos[1], twos[2], twos[0]);
                if let Basis::RowSums = basis {
                    vec![centre[1], one, two, other_two, four]
                } else {
                    let differ = gates.add(Gate::Xor(two, other_two));
                    vec![centre[1], one, differ, two, four]
                }
            }
            Basis::EdgesAndCorners => {
                let groups = [[centre[0], centre[2], west[1], east[1]], [west[0], east[0], west[2], east[2]]];
                let counts = groups.map(|[a, b, c, d]| {
                    let [one, two] = gates.sum(a, b, c);
                    let carry = gates.add(Gate::And(one, d));
                    [gates.add(Gate::Xor(one, d)), gates.add(Gate::Xor(two, carry)), two]
                });
                [&[centre[1]], counts.as_flattened()].concat()
            }
        };
        let leading = splits.len();
        splits.extend([west, centre, east].as_flattened());
        let mut search = Self { gates, tables: Vec::new(), splits, leading };
        search.tabulate();
        search
    }

    fn tabulate(&mut self) {
        for gate in &self.gates.list[self.tables.len()..] {
            self.tables.push(gate.table(&self.tables));
        }
    }

    fn add(&mut self, gate: Gate) -> Signal {
        let signal = self.gates.add(gate);
        self.tabulate();
        signal
    }

    /// The signals that are set nowhere in `unset` and everywhere in `set`.
    fn signals(&self, set: Table, unset: Table) -> impl Iterator<Item = Signal> {
        (0..self.tables.len())
            .filter(move |&signal| (set & !self.tables[signal] | unset & self.tables[signal]).is_empty())
    }

    /// One gate over the existing signals that is set on `on` and unset on `off`.
    fn one_gate(&self, on: Table, off: Table) -> Option<Gate> {
        let (none, signatures) = (Table::default(), Signatures::new(&self.tables, on, off));
        let find = |set: Table, unset: Table| self.signals(set, unset).next();
        let find_and = |a: Signal| {
            let excess = off & self.tables[a];
            find(on, excess).map(|b| Gate::And(a, b)).or_else(|| find(excess, on).map(|b| Gate::Without(a, b)))
        };
        let find_or = |a: Signal| find(on & !self.tables[a], off).map(|b| Gate::Or(a, b));
        let find_xor = |a: Signal| {
            let table = self.tables[a];
            find(on & !table | off & table, on & table | off & !table).map(|b| Gate::Xor(a, b))
        };
        let find_pick = |a: Signal| {
            let table = self.tables[a];
            Some(Gate::Pick(a, find(on & table, off & table)?, find(on & !table, off & !table)?))
        };
        let and = self.signals(on, none).filter(|&a| signatures.may_and(a)).find_map(find_and);
        and.or_else(|| self.signals(none, off).filter(|&a| signatures.may_or(a)).find_map(find_or))
            .or_else(|| find(off, on).map(Gate::Not))
            .or_else(|| (0..self.tables.len()).filter(|&a| signatures.may_xor(a)).find_map(find_xor))
            .or_else(|| (0..self.tables.len()).filter(|&a| signatures.may_pick(a)).find_map(find_pick))
    }

    /// A signal that equals `wanted` wherever `care` is set.
    fn cover(&mut self, wanted: Table, care: Table, random: &mut Xoshiro256PlusPlus) -> Signal {
        give_way();
        let (on, off) = (wanted & care, !wanted & care);
        if let Some(signal) = self.signals(on, off).next() {
            return signal;
        }
        if let Some(gate) = self.one_gate(on, off) {
            return self.add(gate);
        }
        let divides =
            |signal: &Signal| !(care & self.tables[*signal]).is_empty() && !(care & !self.tables[*signal]).is_empty();
        let useful = self.splits.iter().copied().filter(divides);
        // A signal with one answer on one side costs only a plain gate, so it goes first.
        let settles = |signal: &Signal| {
            let table = self.tables[*signal];
            (on & table).is_empty() || (on & !table).is_empty() || (off & table).is_empty()
        };
        // Now and then the second in line goes before the first, so that the two sides can differ in their order.
        let skipped = usize::from(random.random_ratio(1, 5));
        let split = useful.clone().find(settles).or_else(|| useful.clone().take(1 + skipped).last());
        let split = split.expect("the cells tell any two neighbourhoods apart");
        let (inside, outside) = (care & self.tables[split], care & !self.tables[split]);
        let gate = if (on & inside).is_empty() {
            Gate::Without(self.cover(wanted, outside, random), split)
        } else if (on & outside).is_empty() {
            Gate::And(self.cover(wanted, inside, random), split)
        } else if (off & inside).is_empty() {
            Gate::Or(self.cover(wanted, outside, random), split)
        } else {
            let no = self.cover(wanted, outside, random);
            if random.random_ratio(1, 6) {
                // Mending the other side's answer suits rules that are rich in parity.
                let mend = self.cover(wanted ^ self.tables[no], inside, random);
                let mend = self.add(Gate::And(mend, split));
                let needless = (self.tables[mend] & inside) == inside;
                Gate::Xor(no, if needless { split } else { mend })
            } else {
                Gate::Pick(split, self.cover(wanted, inside, random), no)
            }
        };
        self.add(gate)
    }
}
