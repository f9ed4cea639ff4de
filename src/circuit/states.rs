//! Compiles the rules whose states do not simply decay: to gates where few will do, and else to a look-up.

use std::sync::{Arc, Mutex};

use super::{Circuit, Gates, Input, Lookup, Signal, logic::Bits, search};
use crate::{
    host::lock,
    model::rule::{
        CENTRE, Family, NEIGHBOURHOODS, Rule, Table, bit,
        diagram::{Diagram, OWN_PLACE},
        marks::{self, BOUNDARY, Marks},
    },
};

/// The most inputs of a [`Formula`].
const INPUTS: usize = NEIGHBOURHOODS.ilog2() as usize;

/// Gates for a few bits that depend on a few others, all of one cell.
#[derive(Debug)]
pub(crate) struct Formula {
    gates: Gates,
    outputs: Vec<Signal>,
}

impl Formula {
    /// `value` gives the outputs as bits of a number, from the inputs as one. It gives none where they cannot occur.
    pub fn new(outputs: usize, value: impl Fn(usize) -> Option<u8>) -> Self {
        let table = |output: usize| Table::from_fn(|inputs| value(inputs).is_some_and(|bits| bits >> output & 1 == 1));
        let tables: Vec<Table> = (0..outputs).map(table).collect();
        let (gates, outputs) = search::smallest_for_all(&tables, Table::from_fn(|inputs| value(inputs).is_some()));
        Self { gates, outputs }
    }

    /// The search takes the inputs for the cells of a neighbourhood.
    fn input(row: usize, input: Input) -> usize {
        INPUTS - 1 - 3 * row - input as usize
    }

    /// Runs the gates one by one, with `values` for room.
    #[inline(always)]
    pub fn evaluate<T: Bits + Default>(&self, values: &mut Vec<T>, inputs: &[T], outputs: &mut [T]) {
        self.gates.evaluate(
            values,
            #[inline(always)]
            |row, input| inputs[Self::input(row, input)],
        );
        for (output, &signal) in outputs.iter_mut().zip(&self.outputs) {
            *output = values[signal];
        }
    }

    /// The body of a WGSL function that returns the outputs as a `kind`.
    pub fn wgsl(&self, kind: &str, input: impl Fn(usize) -> String) -> String {
        let outputs: Vec<String> = self.outputs.iter().map(|signal| format!("g{signal}")).collect();
        format!(
            "{}    return {kind}({});\n",
            self.gates.wgsl(|row, which| input(Self::input(row, which))),
            outputs.join(", ")
        )
    }
}

/// A rule in which a cell's next state follows from its own and from a few tests. Each test is a two-state rule, for
/// which some of the states count as alive.
#[derive(Debug)]
pub(crate) struct StateCircuit {
    /// Each kind of cell that is counted, from the planes of its state, with the tests on that kind.
    pub kinds: Vec<(Formula, Vec<Circuit>)>,
    /// The next planes, from the planes and then the outcomes of the tests.
    pub next: Formula,
    planes: usize,
}

/// Which states count as alive, and some tables over those.
type Tests<'a> = (&'a dyn Fn(u8) -> bool, Vec<Table>);

impl StateCircuit {
    /// `next` is given a state and a bit for each test.
    fn new(rule: Rule, tests: &[Tests], fused: bool, next: impl Fn(u8, usize) -> u8) -> Self {
        let (planes, count) = (rule.planes(), tests.iter().map(|(_, tables)| tables.len()).sum::<usize>());
        let state = |bits: usize| (bits < rule.states().into()).then_some(bits as u8);
        let kind = |(counts, tables): &Tests| {
            let circuits = tables.iter().map(|&table| Circuit::compile(table, fused)).collect();
            (Formula::new(1, |bits| state(bits).map(|state| counts(state).into())), circuits)
        };
        let next = |bits: usize| {
            state(bits % (1 << planes)).filter(|_| bits >> planes < 1 << count).map(|state| next(state, bits >> planes))
        };
        Self { kinds: tests.iter().map(kind).collect(), next: Formula::new(planes, next), planes }
    }

    fn history(rule: Rule, fused: bool) -> Self {
        let tests: [Tests; 2] = [
            (&|state| state % 2 == 1, vec![rule.table(0)]),
            (&|state| state == BOUNDARY, vec![Table::any_of(rule.neighbours())]),
        ];
        Self::new(rule, &tests, fused, |state, tests| {
            marks::next_state(state, tests & 1 == 1, (tests as u32 >> 1) << BOUNDARY)
        })
    }

    /// There is one if a cell tells only two kinds of neighbour apart, in a few ways.
    fn of_diagram(rule: Rule, diagram: &Diagram, fused: bool) -> Option<Self> {
        let (mut nodes, mut neighbours) = (vec![diagram.root], Vec::<u32>::new());
        for &place in diagram.places {
            neighbours.extend(nodes.iter().filter(|_| place != OWN_PLACE));
            nodes = diagram.below(&nodes);
        }
        let is_alike = |a: u8, b: u8| {
            neighbours.iter().all(|&node| diagram.follow(node, a.into()) == diagram.follow(node, b.into()))
        };
        let states = (0..rule.states()).map(|state| state as u8);
        let counts: Vec<bool> = states.clone().map(|state| !is_alike(state, 0)).collect();
        let example = states.clone().find(|&state| counts[usize::from(state)]).unwrap_or(0);
        if !states.clone().all(|state| !counts[usize::from(state)] || is_alike(state, example)) {
            return None;
        }
        let next = |own: u8, cells: usize| {
            let state =
                |place: usize| if place == OWN_PLACE { own } else { example * u8::from(cells & bit(place) != 0) };
            diagram.next_state(std::array::from_fn(state))
        };
        // For each state: what it becomes among dead cells, and each other outcome with the number of its test.
        let (mut tables, mut outcomes) = (Vec::<Table>::new(), Vec::<(u8, Vec<(usize, u8)>)>::new());
        for own in states {
            let mut others: Vec<(usize, u8)> = Vec::new();
            for outcome in (0..NEIGHBOURHOODS).filter(|cells| cells & CENTRE == 0).map(|cells| next(own, cells)) {
                if outcome != next(own, 0) && others.iter().all(|&(_, known)| known != outcome) {
                    let table = Table::from_fn(|cells| next(own, cells) == outcome);
                    let test = tables.iter().position(|&known| known == table).unwrap_or(tables.len());
                    tables.extend((test == tables.len()).then_some(table));
                    others.push((test, outcome));
                }
            }
            if rule.planes() + tables.len() > INPUTS {
                return None;
            }
            outcomes.push((next(own, 0), others));
        }
        Some(Self::new(rule, &[(&|state| counts[usize::from(state)], tables)], fused, |state, tests| {
            let (usual, others) = &outcomes[usize::from(state)];
            others.iter().find(|(test, _)| tests >> test & 1 == 1).map_or(*usual, |&(_, outcome)| outcome)
        }))
    }

    /// Gates for each word of cells, roughly.
    pub fn size(&self) -> usize {
        let kind = |(formula, tests): &(Formula, Vec<Circuit>)| {
            formula.gates.cost() / 2 + tests.iter().map(Circuit::size).sum::<usize>()
        };
        self.kinds.iter().map(kind).sum::<usize>() + self.next.gates.cost() / 2
    }

    /// `live` and `next_rows`, for generation.wgsl.
    pub fn wgsl(&self) -> String {
        let (mut text, mut calls) = (String::new(), Vec::<String>::new());
        for (index, (formula, tests)) in self.kinds.iter().enumerate() {
            let name = if index == 0 { "live".into() } else { format!("kind_{index}") };
            let body = formula.wgsl("Texel", |plane| format!("cells[{plane}]"));
            text += &format!("fn {name}(cells: Cells) -> Texel {{\n{body}}}\n");
            for test in tests {
                text += &test.wgsl(&format!("test_{}", calls.len()), &name);
                calls.push(format!("test_{}(window)", calls.len()));
            }
        }
        let each = |form: &dyn Fn(usize) -> String| (0..calls.len()).map(form).collect::<String>();
        let body = self.next.wgsl("array<Texel, PLANES>", |input| {
            input.checked_sub(self.planes).map_or_else(|| format!("cells[{input}]"), |test| format!("t{test}"))
        });
        let [upper, lower] = [0, 1].map(|row| each(&|test| format!(", t{test}[{row}]")));
        format!(
            "{text}fn next_cells(cells: Cells{}) -> Cells {{\n{body}}}\nfn next_rows(window: Window) -> Pair {{\n{}    \
             return Pair(next_cells(window.old.lower.cells{upper}), next_cells(window.fresh.upper.cells{lower}));\n}}\n",
            each(&|test| format!(", t{test}: Texel")),
            each(&|test| format!("    let t{test} = {};\n", calls[test])),
        )
    }
}

/// A rule in the form that the GPU and HashLife run.
#[derive(Clone, Debug)]
pub(crate) enum Compiled {
    /// For even generations, and for odd ones if they differ.
    Plain(Vec<Circuit>),
    Gates(Arc<StateCircuit>),
    Lookup(Arc<Lookup>),
}

impl Compiled {
    /// `fused` is as for [`Circuit::compile`].
    pub fn new(rule: Rule, fused: bool) -> Self {
        /// The latest rules. A board that moves between engines needs its own again each time.
        static KNOWN: Mutex<Vec<((Rule, bool), Compiled)>> = Mutex::new(Vec::new());
        const KEPT: usize = 8;
        let known = lock(&KNOWN).iter().find(|(key, _)| *key == (rule, fused)).map(|(_, compiled)| compiled.clone());
        known.unwrap_or_else(|| {
            let (compiled, mut known) = (Self::compile(rule, fused), lock(&KNOWN));
            known.insert(0, ((rule, fused), compiled.clone()));
            known.truncate(KEPT);
            compiled
        })
    }

    fn compile(rule: Rule, fused: bool) -> Self {
        if rule.family() == Family::Marked(Marks::History) {
            return Self::Gates(StateCircuit::history(rule, fused).into());
        }
        let from_diagram = |diagram: &Diagram| match StateCircuit::of_diagram(rule, diagram, fused) {
            Some(circuit) => Self::Gates(circuit.into()),
            None => Self::Lookup(Lookup::new(diagram).into()),
        };
        rule.with_diagram(from_diagram).unwrap_or_else(|| {
            Self::Plain((0..rule.phases()).map(|phase| Circuit::compile(rule.table(phase), fused)).collect())
        })
    }

    /// The generations after which the same circuit comes round again.
    pub fn phases(&self) -> usize {
        if let Self::Plain(circuits) = self { circuits.len() } else { 1 }
    }

    #[inline(always)]
    pub fn lookup(&self) -> Option<&Lookup> {
        if let Self::Lookup(lookup) = self { Some(lookup) } else { None }
    }

    /// Whether it is B3/S23's own circuit, with or without decay.
    pub fn is_life(&self) -> bool {
        matches!(self, Self::Plain(circuits) if circuits[0].is_life)
    }

    /// Gates for each word of cells, or what takes as long.
    pub fn size(&self) -> usize {
        /// For each of the word's cells.
        const LOOKUP_GATES: usize = 32 * 24;
        match self {
            Self::Plain(circuits) => circuits[0].size(),
            Self::Gates(circuit) => circuit.size(),
            Self::Lookup(lookup) => LOOKUP_GATES * (1 + lookup.reads.len()),
        }
    }

    /// Whether a pair of rows needs only one pair of sums from the row above it and from the row below it.
    pub fn reads_only_outer_sums(&self) -> bool {
        match self {
            Self::Plain(circuits) => circuits.iter().all(Circuit::reads_only_outer_sums),
            Self::Gates(circuit) => {
                matches!(&circuit.kinds[..], [(_, tests)] if tests.iter().all(Circuit::reads_only_outer_sums))
            }
            Self::Lookup(_) => false,
        }
    }

    /// Whether it needs few registers.
    pub fn is_small(&self) -> bool {
        match self {
            Self::Plain(circuits) => circuits[0].is_small(),
            Self::Gates(circuit) => {
                circuit.kinds.iter().flat_map(|(_, tests)| tests).map(Circuit::size).sum::<usize>() <= 48
            }
            Self::Lookup(_) => false,
        }
    }
}
