use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::*;
use crate::model::rule::NAMED;

/// Both outputs, on all 512 neighbourhoods, with each of the 8 values of the row that they must ignore.
fn assert_computes(table: Table, name: &str) -> usize {
    assert_circuit(&Circuit::compile(table, true), table, name)
}

fn assert_circuit(circuit: &Circuit, table: Table, name: &str) -> usize {
    for rows in 0..1usize << 12 {
        let mut values: Vec<bool> = Vec::new();
        for gate in &circuit.gates.list {
            values.push(match *gate {
                Gate::Row(row, input) => {
                    let [west, centre, east] = [2, 1, 0].map(|bit| rows >> (9 - 3 * row + bit) & 1 == 1);
                    let sum = u8::from(west) + u8::from(centre) + u8::from(east);
                    [west, centre, east, sum & 1 == 1, sum >= 2][input as usize]
                }
                Gate::Majority(a, b, c) => [a, b, c].iter().filter(|&&signal| values[signal]).count() >= 2,
                Gate::Zero => false,
                Gate::Not(a) => !values[a],
                Gate::And(a, b) => values[a] & values[b],
                Gate::Without(a, b) => values[a] & !values[b],
                Gate::Or(a, b) => values[a] | values[b],
                Gate::Xor(a, b) => values[a] ^ values[b],
                Gate::Pick(choice, yes, no) => values[if values[choice] { yes } else { no }],
            });
        }
        assert_eq!(
            circuit.outputs.map(|output| values[output]),
            [table.get(rows >> 3), table.get(rows & 511)],
            "{name}"
        );
    }
    circuit.size()
}

#[test]
fn named_and_odd_rules_compile_to_their_tables() {
    let others = [
        "B/S",
        "B12345678/S012345678",
        "B0/S",
        "B2/S34H",
        "B13/S012V",
        "W30",
        "W110",
        "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e",
    ];
    for name in NAMED.iter().flat_map(|(_, family)| *family).map(|(_, rule)| rule).chain(&others) {
        let rule: Rule = name.parse().unwrap();
        for generation in 0..rule.phases() {
            assert_computes(rule.table(generation), name);
        }
    }
}

#[test]
fn random_life_like_rules_compile_to_small_circuits() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..30 {
        let counts: u32 = random.random();
        let table = Table::from_fn(|cells| counts >> (cells.count_ones() + (cells as u32 & 16)) & 1 == 1);
        let size = assert_computes(table, &format!("{counts:x}"));
        assert!(size <= 24, "{counts:x} takes {size} gates");
    }
}

#[test]
fn random_tables_compile() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for round in 0..4 {
        let bits: Vec<bool> = (0..512).map(|_| random.random()).collect();
        assert_computes(Table::from_fn(|cells| bits[cells]), &format!("table {round}"));
    }
}

#[test]
fn life_has_a_circuit_for_hardware_without_fused_gates() {
    let table = Rule::default().table(0);
    assert_circuit(&Circuit::compile(table, false), table, "Life");
}
