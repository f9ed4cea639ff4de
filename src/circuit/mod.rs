//! Compiles a rule's table into bitwise gates that step a word of cells at once, on the GPU and in HashLife.

mod logic;
mod lookup;
mod search;
mod signatures;
mod states;
mod wide;

use std::collections::HashMap;

pub(crate) use logic::{Direct, Logic};
pub(crate) use lookup::Lookup;
pub(crate) use states::{Compiled, Formula, StateCircuit};
pub(crate) use wide::Wide;

use self::logic::Bits;
use crate::model::rule::{Rule, Table};

/// The index of a gate.
type Signal = usize;

/// What the kernel offers about each cell of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    West,
    Centre,
    East,
    /// The low and the high bit of the sum of those three.
    Ones,
    Twos,
}

impl Input {
    pub const COUNT: usize = 5;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Gate {
    Zero,
    Row(usize, Input),
    Not(Signal),
    And(Signal, Signal),
    /// The first and not the second.
    Without(Signal, Signal),
    Or(Signal, Signal),
    Xor(Signal, Signal),
    /// The second where the first is set, and the third elsewhere.
    Pick(Signal, Signal, Signal),
    Majority(Signal, Signal, Signal),
}

impl Gate {
    fn map(self, mut signal: impl FnMut(Signal) -> Signal) -> Self {
        match self {
            Self::Zero | Self::Row(..) => self,
            Self::Not(a) => Self::Not(signal(a)),
            Self::And(a, b) => Self::And(signal(a), signal(b)),
            Self::Without(a, b) => Self::Without(signal(a), signal(b)),
            Self::Or(a, b) => Self::Or(signal(a), signal(b)),
            Self::Xor(a, b) => Self::Xor(signal(a), signal(b)),
            Self::Pick(choice, yes, no) => Self::Pick(signal(choice), signal(yes), signal(no)),
            Self::Majority(a, b, c) => Self::Majority(signal(a), signal(b), signal(c)),
        }
    }

    /// Its value, given those of the gates before it and of the rows.
    #[inline(always)]
    fn value<T: Bits + Default>(self, values: &[T], row: impl FnOnce(usize, Input) -> T) -> T {
        match self {
            Self::Zero => T::default(),
            Self::Row(index, input) => row(index, input),
            Self::Not(a) => !values[a],
            Self::And(a, b) => values[a] & values[b],
            Self::Without(a, b) => values[a] & !values[b],
            Self::Or(a, b) => values[a] | values[b],
            Self::Xor(a, b) => values[a] ^ values[b],
            Self::Pick(choice, yes, no) => values[choice] & values[yes] | !values[choice] & values[no],
            Self::Majority(a, b, c) => Direct::default().majority(values[a], values[b], values[c]),
        }
    }

    /// Its truth table over rows 0 to 2, given those of the gates before it.
    fn table(self, tables: &[Table]) -> Table {
        self.value(tables, |row, input| {
            Table::from_fn(|cells| {
                let three = cells >> (6 - 3 * row) & 7;
                match input {
                    Input::West => three & 4 != 0,
                    Input::Centre => three & 2 != 0,
                    Input::East => three & 1 != 0,
                    Input::Ones => three.count_ones() % 2 == 1,
                    Input::Twos => three.count_ones() >= 2,
                }
            })
        })
    }
}

/// Gates in an order in which each follows its operands. None is there twice.
#[derive(Clone, Debug, Default)]
struct Gates {
    list: Vec<Gate>,
    known: HashMap<Gate, Signal>,
}

impl Gates {
    fn add(&mut self, gate: Gate) -> Signal {
        let gate = match gate {
            Gate::And(a, b) if a > b => Gate::And(b, a),
            Gate::Or(a, b) if a > b => Gate::Or(b, a),
            Gate::Xor(a, b) if a > b => Gate::Xor(b, a),
            Gate::Majority(a, b, c) if a > b => Gate::Majority(b, a, c),
            gate => gate,
        };
        *self.known.entry(gate).or_insert_with(|| {
            self.list.push(gate);
            self.list.len() - 1
        })
    }

    /// Life in 12 of AMD's operations a word. Those with three inputs are (a & b) | c, a | b | c and a ^ b ^ c.
    fn plain_life(&mut self, ones: [Signal; 3], twos: [Signal; 3], alive: Signal) -> Signal {
        type Link = (fn(Signal, Signal) -> Gate, Signal);
        let mut chain = |first: Signal, links: &[Link]| {
            links.iter().fold(first, |signal, &(gate, operand)| self.add(gate(signal, operand)))
        };
        // The upper two bits of the sum of the middle rows.
        let carry = chain(ones[0], &[(Gate::And, ones[1])]);
        let two = chain(carry, &[(Gate::Xor, twos[0]), (Gate::Xor, twos[1])]);
        let both = chain(carry, &[(Gate::And, twos[1])]);
        let four = chain(carry, &[(Gate::Or, twos[1]), (Gate::And, twos[0]), (Gate::Or, both)]);
        let six = chain(four, &[(Gate::And, two)]);
        // Simulated annealing found the rest. `barred` is set unless all nine cells come to 0, 3 or 4.
        let odd = chain(ones[0], &[(Gate::Xor, ones[2]), (Gate::Xor, ones[1])]);
        let mixed = chain(odd, &[(Gate::Or, ones[2]), (Gate::Or, six)]);
        let wrong_two = chain(mixed, &[(Gate::Xor, twos[2]), (Gate::Xor, two)]);
        let barred = chain(mixed, &[(Gate::And, four), (Gate::Or, wrong_two)]);
        chain(barred, &[(Gate::Or, odd), (Gate::Or, alive), (Gate::Xor, barred)])
    }

    /// Copies the gates that `output` of `other` needs, with its rows renumbered.
    fn import(&mut self, other: &Self, output: Signal, row: impl Fn(usize) -> usize) -> Signal {
        let mut needed = vec![false; output + 1];
        needed[output] = true;
        for signal in (0..=output).rev() {
            if needed[signal] {
                other.list[signal].map(|operand| {
                    needed[operand] = true;
                    operand
                });
            }
        }
        let mut copies = vec![0; output + 1];
        for signal in (0..=output).filter(|&signal| needed[signal]) {
            copies[signal] = self.add(match other.list[signal] {
                Gate::Row(index, input) => Gate::Row(row(index), input),
                gate => gate.map(|operand| copies[operand]),
            });
        }
        copies[output]
    }

    /// Runs them one by one, with `values` for room. `row` gives the inputs.
    #[inline(always)]
    fn evaluate<T: Bits + Default>(&self, values: &mut Vec<T>, row: impl Fn(usize, Input) -> T) {
        values.resize(values.len().max(self.list.len()), T::default());
        for (signal, gate) in self.list.iter().enumerate() {
            values[signal] = gate.value(values, &row);
        }
    }

    /// WGSL statements that name each gate `g` and its number. `row` gives the inputs.
    fn wgsl(&self, row: impl Fn(usize, Input) -> String) -> String {
        let statement = |(signal, gate): (usize, &Gate)| {
            let value = match *gate {
                Gate::Zero => "Texel()".into(),
                Gate::Row(index, input) => row(index, input),
                Gate::Not(a) => format!("~g{a}"),
                Gate::And(a, b) => format!("g{a} & g{b}"),
                Gate::Without(a, b) => format!("g{a} & ~g{b}"),
                Gate::Or(a, b) => format!("g{a} | g{b}"),
                Gate::Xor(a, b) => format!("g{a} ^ g{b}"),
                Gate::Pick(choice, yes, no) => format!("pick(g{choice}, g{yes}, g{no})"),
                Gate::Majority(a, b, c) => format!("majority(g{a}, g{b}, g{c})"),
            };
            format!("    let g{signal} = {value};\n")
        };
        self.list.iter().enumerate().map(statement).collect()
    }

    /// Half instructions, roughly: two plain gates often fuse into one three-input instruction.
    fn cost(&self) -> usize {
        let cost = |gate: &Gate| match gate {
            Gate::Zero | Gate::Row(_, Input::West | Input::Centre | Input::East) => 0,
            Gate::Pick(..) | Gate::Majority(..) => 3,
            _ => 2,
        };
        self.list.iter().map(cost).sum()
    }
}

impl Logic for Gates {
    type Signal = Signal;

    fn and(&mut self, a: Signal, b: Signal) -> Signal {
        self.add(Gate::And(a, b))
    }

    fn or(&mut self, a: Signal, b: Signal) -> Signal {
        self.add(Gate::Or(a, b))
    }

    fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        self.add(Gate::Xor(a, b))
    }

    fn majority(&mut self, a: Signal, b: Signal, c: Signal) -> Signal {
        self.add(Gate::Majority(a, b, c))
    }
}

/// From four rows of cells, whether the cells of the middle two are alive next.
#[derive(Clone, Debug)]
pub(crate) struct Circuit {
    gates: Gates,
    outputs: [Signal; 2],
    /// Whether it is B3/S23's own, which needs fewer registers than any that the search finds.
    pub is_life: bool,
}

impl Circuit {
    /// `fused` is for hardware that does any function of three inputs in one instruction.
    pub fn compile(table: Table, fused: bool) -> Self {
        if table == Rule::default().table(0) {
            return Self::life(fused);
        }
        // The lower row is the upper row's problem upside down. Seen that way, both start from the two middle
        // rows, and share what they work out about them.
        let upper = search::smallest(table);
        let lower = if table.upside_down() == table { upper.clone() } else { search::smallest(table.upside_down()) };
        let mut gates = Gates::default();
        let outputs = [gates.import(&upper.0, upper.1, |row| row), gates.import(&lower.0, lower.1, |row| 3 - row)];
        Self { gates, outputs, is_life: false }
    }

    /// B3/S23, in fewer gates than the search can find, because the signals that its two rows share are no plain sum.
    fn life(fused: bool) -> Self {
        let mut gates = Gates::default();
        let [ones, twos] =
            [Input::Ones, Input::Twos].map(|input| [0, 1, 2, 3].map(|row| gates.add(Gate::Row(row, input))));
        let outputs = [(0, 1), (3, 2)].map(|(outer, own)| {
            let [ones, twos] = [ones, twos].map(|sums| [sums[1], sums[2], sums[outer]]);
            let alive = gates.add(Gate::Row(own, Input::Centre));
            if fused { gates.fused_life(ones, twos, alive) } else { gates.plain_life(ones, twos, alive) }
        });
        let mut used = Gates::default();
        Self { outputs: outputs.map(|output| used.import(&gates, output, |row| row)), gates: used, is_life: true }
    }

    /// Gates for each word of cells, roughly.
    pub fn size(&self) -> usize {
        self.gates.cost().div_ceil(4)
    }

    /// Whether it needs few registers: it is short, or reads no more of its rows than their sums and the cells.
    pub fn is_small(&self) -> bool {
        self.size() <= 16 || !self.gates.list.iter().any(|gate| matches!(gate, Gate::Row(_, Input::West | Input::East)))
    }

    /// Whether it reads nothing but the sums of its first and last rows.
    pub fn reads_only_outer_sums(&self) -> bool {
        !self.gates.list.iter().any(|gate| matches!(gate, Gate::Row(0 | 3, Input::West | Input::Centre | Input::East)))
    }

    /// Runs the gates one by one, with `values` for room. `row` gives the inputs.
    #[inline(always)]
    pub fn evaluate<'a, T: Bits + Default>(
        &self,
        values: &'a mut Vec<T>,
        row: impl Fn(usize, Input) -> T,
    ) -> [&'a T; 2] {
        self.gates.evaluate(values, row);
        self.outputs.map(|output| &values[output])
    }

    /// A WGSL function for generation.wgsl. `live` is the function that tells which of a row's cells count.
    pub fn wgsl(&self, name: &str, live: &str) -> String {
        let body = self.gates.wgsl(|row, input| {
            let row = ["window.old.upper", "window.old.lower", "window.fresh.upper", "window.fresh.lower"][row];
            let [left, centre, right] =
                [format!("get_left({row})"), format!("{row}.cells"), format!("get_right({row})")]
                    .map(|cells| format!("{live}({cells})"));
            // A row keeps the sums of only one kind of cell.
            let sums = if live == "live" { row.into() } else { format!("with_sums({row}, {left}, {centre}, {right})") };
            match input {
                Input::West => format!("west({left}, {centre})"),
                Input::Centre => centre,
                Input::East => format!("east({centre}, {right})"),
                Input::Ones => format!("{sums}.ones"),
                Input::Twos => format!("{sums}.twos"),
            }
        });
        let [upper, lower] = self.outputs;
        format!("fn {name}(window: Window) -> array<Texel, 2> {{\n{body}    return array(g{upper}, g{lower});\n}}\n")
    }
}

#[cfg(test)]
mod tests;
