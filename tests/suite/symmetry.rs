//! Symmetric soups.

use teralife::{Backend, Cells, Point, Rect, Simulation, Soup, Symmetry, Universe};

use crate::support::*;

fn sown(backend: &Backend, rule: &str, rect: Rect, symmetry: Symmetry) -> Cells {
    let soup = Soup { rect, seed: 7, density: 0.3 };
    Simulation::from_symmetric_soup(backend, rule.parse().unwrap(), Universe::UNBOUNDED, soup, symmetry)
        .unwrap()
        .cells()
        .unwrap()
}

#[test]
fn each_has_just_its_own_symmetries_at_odd_and_even_sizes() {
    for (side, rule) in [(65, "Life"), (130, "WireWorld")] {
        let last = side - 1;
        let moves: [&dyn Fn(Point) -> Point; 5] = [
            &|at| Point::new(last - at.x, last - at.y),
            &|at| Point::new(last - at.y, at.x),
            &|at| Point::new(last - at.x, at.y),
            &|at| Point::new(at.x, last - at.y),
            &|at| Point::new(at.y, at.x),
        ];
        for (symmetry, expected) in
            Symmetry::ALL.into_iter().zip([".....", "x....", "xx...", "..x..", "x.xx.", "xxxxx"])
        {
            let cells = sown(&gpu(), rule, Rect::new(0, 0, side, side), symmetry);
            let found: String =
                moves.iter().map(|moved| if cells.rearranged(moved) == cells { 'x' } else { '.' }).collect();
            assert_eq!(found, expected, "{symmetry:?} at {side}");
            assert!((cells.population() as f64 / (side * side) as f64 - 0.3).abs() < 0.06, "{symmetry:?}");
            assert_eq!(cells, sown(&hashlife(), rule, Rect::new(0, 0, side, side), symmetry));
        }
    }
}

#[test]
fn a_quarter_turn_fills_the_middle_square_and_a_seed_gives_one_soup_for_ever() {
    let soups = Symmetry::ALL.map(|symmetry| sown(&Backend::Cpu, "Life", Rect::new(-50, 3, 100, 40), symmetry));
    assert_eq!(soups[2].bounds(), Some(Rect::new(-20, 3, 40, 40)));
    assert_eq!(soups.map(|cells| cells.population()), [1202, 1252, 508, 1252, 1276, 508]);
}
