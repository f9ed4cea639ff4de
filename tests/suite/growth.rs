//! The unbounded plane and tubes.

use teralife::{Backend, Edit, Error, Pattern, Rect, Simulation};

use super::{gpu, tune_device};
use crate::support::*;

#[test]
fn methuselahs_reach_their_published_populations() {
    for (backend, name, generations, population) in
        [(gpu(), "r-pentomino", 1103, 116), (Backend::Cpu, "r-pentomino", 1103, 116), (gpu(), "acorn", 5206, 633)]
    {
        let mut life = Simulation::from_pattern(&backend, &Pattern::built_in(name).unwrap()).unwrap();
        life.step(generations).unwrap();
        assert_eq!(life.census().unwrap().population, population);
    }
}

#[test]
fn a_lone_spaceship_flies_far_on_a_small_adapter() {
    let mut life =
        Simulation::from_pattern(&tune_device(&cramped(128), ""), &Pattern::built_in("glider").unwrap()).unwrap();
    life.step(12_000).unwrap();
    assert_eq!(life.cells().unwrap(), built_in("glider").moved(3000, 3000));
}

#[test]
fn growth_at_the_speed_of_light_is_never_clipped() {
    for text in ["B1/S:T0,9", "B1/S:P20,0", "B2/S:T0,30"] {
        Twins::soup(&gpu(), text, 1).step(1500);
    }
    let mut life =
        Simulation::from_pattern(&gpu(), &Pattern::parse("x = 1, y = 1, rule = B12345678/S012345678\no!").unwrap())
            .unwrap();
    life.step(1300).unwrap();
    let census = life.census().unwrap();
    assert_eq!((census.population, census.bounds), (2601 * 2601, Some(Rect::new(-1300, -1300, 2601, 2601))));
}

#[test]
fn a_full_adapter_stops_with_a_whole_board() {
    let pattern = Pattern::parse("x = 1, y = 1, rule = B1/S1\no!").unwrap();
    let mut life = Simulation::from_pattern(&tune_device(&cramped(64), ""), &pattern).unwrap();
    let Err(Error::Outgrown { generation, .. }) = life.step(10_000) else { panic!("it should not have fitted") };
    assert!(generation > 200 && generation == life.generation());
    let mut reference = Simulation::from_pattern(&Backend::Cpu, &pattern).unwrap();
    reference.step(generation).unwrap();
    assert_eq!(life.cells().unwrap(), reference.cells().unwrap());
}

#[test]
fn an_edit_far_away_grows_the_board_and_one_off_a_bounded_board_is_refused() {
    let far = Edit::Paste(built_in("block").moved(-5000, 40).into());
    let mut twins = Twins::soup(&gpu(), "Life", 2);
    twins.edit(far.clone());
    twins.step(30);
    let error = soup(&gpu(), "Life:T100,100", 2).edit(&far).unwrap_err();
    assert!(error.to_string().contains("10000x83"), "{error}");
}
