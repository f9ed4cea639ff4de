//! Larger than Life and HROT.

use rand::{RngExt, seq::IndexedRandom};
use teralife::{Backend, Edit, EngineError, Error, Identity, Pattern, Rect, Rule, Simulation};

use crate::{golly::assert_continues_as, support::*};

/// Thresholds at which a soup neither dies nor fills at once, for a neighbourhood that counts up to `most`.
fn lively(range: u32, states: u32, most: u32, shape: &str, random: &mut Random) -> String {
    let mut count = |from: u32, to: u32| (most * random.random_range(from..to) / 100).max(1);
    format!(
        "R{range},C{states},M1,S{}..{},B{}..{},N{shape}",
        count(10, 35),
        count(45, 70),
        count(20, 35),
        count(38, 50)
    )
}

/// The cells that come alive round a single one.
fn reached(range: u32, shape: &str) -> teralife::Cells {
    let pattern = Pattern::parse(format!("x = 1, y = 1, rule = R{range},C0,S,B1,N{shape}\no!")).unwrap();
    let mut life = Simulation::from_pattern(&Backend::Cpu, &pattern).unwrap();
    life.step(1).and_then(|()| life.cells()).unwrap()
}

/// Each picture is what bgolly 5.1 makes of one cell.
#[test]
fn each_neighbourhood_has_gollys_shape() {
    for (shape, runs) in [
        ("M", "5o$5o$2ob2o$5o$5o!"),
        ("N", "2bo$b3o$2ob2o$b3o$2bo!"),
        ("C", "b3o$5o$2ob2o$5o$b3o!"),
        ("2", "2bo$b3o$2ob2o$b3o$2bo!"),
        ("B", "bobo$obobo$bobo$obobo$bobo!"),
        ("D", "obobo$bobo$o3bo$bobo$obobo!"),
        ("+", "2bo$2bo$2ob2o$2bo$2bo!"),
        ("X", "o3bo$bobo2$bobo$o3bo!"),
        ("*", "obobo$b3o$2ob2o$b3o$obobo!"),
        ("#", "bobo$5o$bobo$5o$bobo!"),
        ("H", "3o$4o$2ob2o$b4o$2b3o!"),
        ("A", "obo$b2o$2ob2o$2b2o$2bobo!"),
        ("3", "o$bo$3b2o$2bo$2bo!"),
        ("L", "b7o$9o$4ob4o$b7o$2b5o!"),
        ("G", "o3bo4$o3bo!"),
        ("@891a93", "2o2bo$2bobo$bobo$2bo$o3bo!"),
    ] {
        let (cells, expected) = (reached(2, shape), Pattern::parse(format!("x = 0, y = 0\n{runs}")).unwrap().cells);
        let corner = cells.bounds().unwrap();
        assert_eq!(cells.moved(-corner.x, -corner.y), expected, "{shape}");
    }
}

#[test]
fn the_gpu_equals_the_reference_for_each_shape() {
    let mut random = random(61);
    let grids = ["T120,76", "P231,50", "P0,0", "T113,0", "T37,300"];
    for (shape, grid) in "MNC2BD+X*#HA3L".chars().map(String::from).zip(grids.into_iter().cycle()) {
        let (range, states) = (random.random_range(1..10), *[0, 0, 3, 6].choose(&mut random).unwrap());
        let rule = lively(range, states, reached(range, &shape).population() as u32, &shape, &mut random);
        let mut twins = Twins::soup(&gpu(), &format!("{rule}:{grid}"), random.random());
        [1, 4].into_iter().for_each(|generations| twins.step(generations));
        assert!(twins.cpu.census().unwrap().population > 0, "{rule}");
    }
}

#[test]
fn every_range_that_is_read_straight_from_the_board_is_right_at_its_edges() {
    let mut random = random(63);
    for (range, width) in [(3, 80), (8, 72), (9, 184), (13, 200), (16, 296), (17, 130)] {
        let shape = ["M", "C"][range as usize % 2];
        // Short runs of counts give life, so that cells that are miscounted show.
        let run = reached(range, shape).population() / 60 + 1;
        let starts = (1..reached(range, shape).population() - run).step_by(2 * run as usize).take(20);
        let counts: Vec<String> = starts.map(|n| format!("{n}-{}", n + run - 1)).collect();
        let rule = format!("R{range},C0,S{0},B{0},N{shape}", counts.join(","));
        let mut twins = Twins::soup(&gpu(), &format!("{rule}:P{width},70"), random.random());
        [1, 1, 2].into_iter().for_each(|generations| twins.step(generations));
        assert!(twins.cpu.census().unwrap().population > 0, "{rule}");
    }
    let mut twins = Twins::empty(&gpu(), "Bugs:P900,700");
    for corner in [(0, -90), (-300, 256), (200, 0)] {
        twins.paste(built_in("bug").moved(corner.0, corner.1));
        twins.step(25);
    }
}

#[test]
fn weights_lists_and_b0_are_the_same_on_both() {
    for text in [
        "R2,C0,S20-40,B25-32,NG:T40,40",
        "R1,C0,S1-3,7,B2,4-5,NW1a3401b23:P50,50",
        "R1,C3,S30-99,B20-60,NW0810080a850a081008,021",
        "R1,C3,S12-15,B10-11,NW111111111,130:T30,30",
        "R2,C0,S2-4,B3,N@891a93L",
        "R3,C0,S0-20,B0-9,30",
        "R2,C0,S9-24,B0-7:T60,41",
    ] {
        let mut twins = Twins::soup(&gpu(), text, 3);
        [1, 2, 4].into_iter().for_each(|generations| twins.step(generations));
    }
}

#[test]
fn a_long_range_takes_several_dispatches_and_changes_nothing() {
    Twins::soup(&gpu(), "R90,C0,M1,S5000..9000,B6400..6600,NN:T250,190", 1).step(2);
    Twins::soup(&gpu(), "R500,C0,S600-700,B640,NM:P300,40", 1).step(1);
}

#[test]
fn squares_diamonds_and_circles_run_as_in_golly() {
    let mut random = random(62);
    for (shape, grid) in [("M", ":T90,70"), ("N", ":P61,80"), ("C", ""), ("M", "")] {
        let (range, states) = (random.random_range(2..12), random.random_range(2..5));
        let rule = lively(range, states, reached(range, shape).population() as u32, shape, &mut random);
        assert_continues_as("Larger than Life", None, &mut soup(&gpu(), &format!("{rule}{grid}"), 1), "start.rle", 6);
    }
}

#[test]
fn a_bug_wakes_what_it_reaches_across_a_join_and_the_plane_follows_it() {
    let mut twins = Twins::empty(&gpu(), "Bugs:T900,700");
    twins.paste(built_in("bug").moved(-440, 338));
    twins.step(30);
    twins.paste(built_in("bug").moved(100, -100));
    twins.step(7);
    twins.edit(Edit::Clear(Rect::new(0, -200, 200, 200)));
    twins.step(5);

    let mut life = Simulation::from_pattern(&Backend::default(), &Pattern::built_in("bug").unwrap()).unwrap();
    life.step(1200).unwrap();
    assert_eq!(life.cells().unwrap(), built_in("bug").moved(-1000, 0));
    assert!(matches!(life.identify(20).unwrap(), Identity::Repeats(found) if found.dx == -5));
}

#[test]
fn each_notation_prints_in_one_form() {
    for (text, canonical) in [
        ("5,34,45,34,58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("r5, c2, m1, s34..58, b34..45, nm", "R5,C0,M1,S34..58,B34..45,NM"),
        ("R2,C2,S11,6-8,9,B7,8,NM", "R2,C0,S6-9,11,B7-8"),
        ("R2,C4,S,B1,nh", "R2,C4,S,B1,NH"),
        ("R1,C0,S1,B2,N@A5H", "R1,C0,S1,B2,N@a5H"),
    ] {
        let rule: Rule = text.parse().unwrap();
        assert_eq!((rule.to_string().as_str(), rule), (canonical, canonical.parse().unwrap()));
    }
}

#[test]
fn what_cannot_run_it_says_so() {
    for (backend, grid) in [(hashlife(), ""), (gpu(), ":K50*,50"), (gpu(), ":T9,50"), (Backend::Cpu, ":T50+1,50")] {
        let outcome = Simulation::new(&backend, "Bugs".parse().unwrap(), grid.parse().unwrap());
        assert!(matches!(outcome, Err(Error::Engine(EngineError::NotForWideRules(_)))), "{grid}");
    }
}

/// The outcomes are those of bgolly 5.1.
#[test]
fn triangles_are_counted_from_a_boards_corner() {
    for (grid, runs) in [("P22,20", "b3o$2ob2o$5o!"), ("P20,20", "5o$2ob2o$b3o!")] {
        let pattern = Pattern::parse(format!("#CXRLE Pos=0,0\nx = 1, y = 1, rule = R1,C0,S,B1,NL:{grid}\no!")).unwrap();
        for backend in [gpu(), Backend::Cpu] {
            let mut life = Simulation::from_pattern(&backend, &pattern).unwrap();
            life.step(1).unwrap();
            assert_eq!(life.cells().unwrap().moved(2, 1), Pattern::parse(runs).unwrap().cells, "{grid}");
        }
    }
}
