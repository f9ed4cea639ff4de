//! Identifying, running until stable, and sampling.

use std::num::NonZeroU64;

use teralife::{Backend, Error, Identity, Pattern, Simulation};

use crate::support::*;

fn load(backend: &Backend, text: &str) -> Simulation {
    Simulation::from_pattern(backend, &Pattern::built_in(text).or_else(|_| Pattern::parse(text)).unwrap()).unwrap()
}

fn until_stable(life: &mut Simulation, generations: u64) -> (Option<u64>, u64) {
    (life.step_until_stable(generations).unwrap(), life.generation())
}

/// The codes and heats are those that Catagolue and LifeWiki publish.
#[test]
fn objects_are_named_as_the_literature_names_them() {
    let objects = [
        ("block", "still life, xs4_33"),
        ("eater", "still life, xs7_178c"),
        ("blinker", "oscillator, period 2, heat 4.0, xp2_7"),
        ("pentadecathlon", "oscillator, period 15, heat 22.4, xp15_4r4z4r4"),
        ("pulsar", "oscillator, period 3, heat 42.7, xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"),
        ("glider", "spaceship, period 4, moves 1,1 (c/4 diagonal), heat 4.0, xq4_153"),
        ("lwss", "spaceship, period 4, moves -2,0 (c/2 orthogonal), heat 11.0, xq4_6frc"),
        ("2o$o!", "still life, by generation 1, xs4_33"),
        ("diehard", "dies at generation 130"),
        ("r-pentomino", "unknown: it has not repeated by generation 200"),
    ];
    for backend in [gpu(), Backend::Cpu] {
        for (name, expected) in objects {
            assert_eq!(load(&backend, name).identify(200).unwrap().to_string(), expected);
        }
    }
}

#[test]
fn an_apgcode_reads_back_as_its_object() {
    for name in ["queen-bee-shuttle", "copperhead", "weekender", "pinwheel"] {
        let code = |text: &str| match load(&Backend::Cpu, text).identify(100).unwrap() {
            Identity::Repeats(behaviour) => behaviour.apgcode.unwrap(),
            other => panic!("{other}"),
        };
        assert_eq!(code(&code(name)), code(name));
    }
}

#[test]
fn only_a_rules_own_symmetries_and_a_boards_own_edges_count() {
    let Identity::Repeats(first) =
        load(&Backend::Cpu, "x = 4, y = 4, rule = B2/S34H\n2b2o3$b2o!").identify(50).unwrap()
    else {
        panic!()
    };
    let again = load(&Backend::Cpu, &format!("#r B2/S34H\n{}", first.apgcode.as_ref().unwrap())).identify(50).unwrap();
    assert!(matches!(again, Identity::Repeats(again) if again.apgcode == first.apgcode));
    assert_eq!(
        load(&Backend::Cpu, "x = 3, y = 3, rule = B3/S23:P20,20\nbo$2bo$3o!").identify(200).unwrap().kind(),
        "still-life"
    );
}

fn identity(life: &mut Simulation) -> (u64, u64, Option<String>, Option<String>) {
    match life.identify(300).unwrap() {
        Identity::Repeats(found) => (found.from, found.period, found.speed(), found.apgcode),
        other => panic!("{other} on {}", life.universe()),
    }
}

#[test]
fn an_object_is_the_same_wherever_it_lies_on_any_joined_board() {
    for name in ["block", "blinker", "glider", "lwss", "pulsar"] {
        let mut pattern = Pattern::built_in(name).unwrap();
        let expected = identity(&mut Simulation::from_pattern(&Backend::Cpu, &pattern).unwrap());
        for grid in ["T40,30", "T40+7,30", "T40,30-11", "K40*,30", "K40,30*+1", "C40,30", "S40", "T40,0", "T0,30"] {
            pattern.header.universe = grid.parse().unwrap();
            let corners = ["T40,30", "T40+7,30", "K40*,30"].contains(&grid).then_some((18, 13));
            for (x, y) in [(-6, -6), (19, -5), (16, -1), (-3, 14), (-7, 11)].into_iter().chain(corners) {
                let cells = laid_across_seams(&pattern.header.rule_string(), built_in(name).moved(x, y));
                let mut life = Simulation::from_pattern(&Backend::Cpu, &Pattern { cells, ..pattern.clone() }).unwrap();
                assert_eq!(identity(&mut life), expected, "{name} at {x},{y} on {grid}");
            }
        }
    }
}

/// Golly's joins, written out for the grids above.
fn laid_across_seams(rule: &str, cells: teralife::Cells) -> teralife::Cells {
    let (grid, mut points) = (rule.split_once(':').unwrap().1, Vec::new());
    cells.for_each_run(|run| points.extend((0..run.length).map(|dx| (run.at.x + dx, run.at.y))));
    let bottom = match grid {
        "S40" => 20,
        "T40,0" => i64::MAX,
        _ => 15,
    };
    let fold = |(mut x, mut y): (i64, i64)| {
        if y >= bottom {
            (x, y) = match grid {
                "S40" => (39 - y, x),
                "T40+7,30" => (x + 7, y - 30),
                "K40*,30" | "C40,30" => (-1 - x, y - 30),
                _ => (x, y - 30),
            };
        }
        match grid {
            _ if x < -20 => (x + 40, y),
            "T0,30" => (x, y),
            _ if x < 20 => (x, y),
            "S40" => (y, 39 - x),
            "T40,30-11" => (x - 40, (y - 11 + 45) % 30 - 15),
            "K40,30*+1" => (x - 40, (-2 - y + 45) % 30 - 15),
            "C40,30" => (x - 40, -1 - y),
            _ => (x - 40, y),
        }
    };
    crate::support::cells(&points.into_iter().map(fold).collect::<Vec<_>>())
}

#[test]
fn a_small_torus_keeps_its_ships_name_and_what_wraps_it_has_none() {
    let ship = |speed: &str, code: Option<&str>| (0, 4, Some(speed.to_owned()), code.map(str::to_owned));
    for backend in [gpu(), Backend::Cpu] {
        let found = |text: &str| identity(&mut load(&backend, text));
        assert_eq!(
            found("x = 5, y = 4, rule = B3/S23:T8,8\nbo2bo$o$o3bo$4o!"),
            ship("c/2 orthogonal", Some("xq4_6frc"))
        );
        assert_eq!(
            found("x = 5, y = 4, rule = B3/S23:P0,12\nbo2bo$o$o3bo$4o!"),
            ship("c/2 orthogonal", Some("xq4_6frc"))
        );
        assert_eq!(found("x = 6, y = 3, rule = B3/S23:T6,4\n6o2$6o!"), (0, 1, None, None));
        assert_eq!(found("x = 5, y = 2, rule = B3/S23:T6,9\n2ob2o$2ob2o!"), (0, 1, None, None));
        // A wall that runs round the torus.
        assert_eq!(found("x = 5, y = 2, rule = /3/3:T5,9\n5A$5B!"), (0, 1, Some("c orthogonal".into()), None));
    }
}

#[test]
fn parts_that_change_places_on_a_torus_make_no_spaceship() {
    let cases = [
        // Blinkers in opposite phases, half the board apart.
        ("x = 53, y = 3, rule = B3/S23:T100,100\n51bo$3o48bo$51bo!", 2),
        ("x = 13, y = 3, rule = B3/S23:T20,20\n11bo$3o8bo$11bo!", 2),
        ("x = 8, y = 3, rule = B3/S23:T8,20\n8o2$8o!", 8),
        // Ships that pass each other, and so have both gone half way round at generation 20.
        ("x = 5, y = 14, rule = B3/S23:T20,30\nbo2bo$o$o3bo$4o7$o2bo$4bo$o3bo$b4o!", 40),
    ];
    for (text, period) in cases {
        let (_, found, speed, _) = identity(&mut load(&Backend::Cpu, text));
        assert_eq!((found, speed), (period, None), "{text}");
    }
}

#[test]
fn a_run_stops_at_the_first_generation_that_repeats() {
    for backend in [gpu(), Backend::Cpu] {
        let cases = [
            ("block", Some(1), 1),
            ("pentadecathlon", Some(15), 15),
            ("diehard", Some(1), 131),
            ("glider", None, 400),
            ("x = 3, y = 3, rule = B3/S23:T10,15\nbo$2bo$3o!", Some(120), 120),
        ];
        for (text, period, generation) in cases {
            let (mut life, mut plain) = (load(&backend, text), load(&backend, text));
            assert_eq!(until_stable(&mut life, 400), (period, generation), "{text}");
            plain.step(generation).unwrap();
            assert_eq!(life.cells().unwrap(), plain.cells().unwrap());
        }
    }
    for text in ["Life:T130,40", "B03/S23:P12,12", "23/3/3:K50*,30"] {
        let mut twins = Twins::soup(&gpu(), text, 1);
        assert_eq!(until_stable(&mut twins.checked, 5000), until_stable(&mut twins.cpu, 5000), "{text}");
        twins.step(0);
    }
}

#[test]
fn a_large_board_leaps_ahead_and_stops_at_the_same_generation() {
    // A late short period, a long period, and no change at all.
    for (name, grid) in [("acorn", ":P1500,1500"), ("lwss", ":T2000,1100"), ("block", ":T1500,1500")] {
        let mut pattern = Pattern::built_in(name).unwrap();
        pattern.header.universe = grid.parse().unwrap();
        let [mut leaping, mut hashing] = [0, 1].map(|_| Simulation::from_pattern(&gpu(), &pattern).unwrap());
        let period = hashing.sample_until_stable(20_000, |_, _| Ok::<(), Error>(())).unwrap();
        assert!(period.is_some());
        assert_eq!(until_stable(&mut leaping, 20_000), (period, hashing.generation()), "{name}");
        assert_eq!(leaping.cells().unwrap(), hashing.cells().unwrap());
    }
}

#[test]
fn a_large_soup_settles_to_the_published_ash_density() {
    let mut life = soup(&gpu(), "Life:T2048,2048", 1);
    assert!(until_stable(&mut life, 100_000).0.is_some());
    let density = life.census().unwrap().population as f64 / (2048.0 * 2048.0);
    assert!((density - 0.0287).abs() < 0.0006, "{density}");
}

#[test]
fn samples_are_those_of_single_runs() {
    for (text, every) in [("Life:T200,100", 1), ("Life", 7), ("B2/S:T0,12", 600)] {
        let (mut twins, mut samples) = (Twins::soup(&gpu(), text, 2), Vec::new());
        let sample = |generation, census: teralife::Census| {
            samples.push((generation, census.population));
            Ok::<(), Error>(())
        };
        twins.checked.step_sampling(1300, NonZeroU64::new(every).unwrap(), sample).unwrap();
        assert_eq!((samples.len() as u64, twins.checked.generation()), (1300 / every + 1, 1300));
        for (generation, population) in samples {
            twins.cpu.step(generation - twins.cpu.generation()).unwrap();
            assert_eq!(twins.cpu.census().unwrap().population, population);
        }
    }
}

#[test]
fn a_growing_line_is_no_gun() {
    let identity = load(&hashlife(), "x = 1, y = 1, rule = W2\no!").identify(600).unwrap();
    assert_eq!(identity.to_string(), "puffer, period 1, moves -1,1 (c diagonal), grows by 1 cells in each");
}

#[test]
fn marks_do_not_change_an_identity_but_a_boundary_does() {
    let identify = |rule: &str, cells: &str| {
        load(&hashlife(), &format!("x = 3, y = 3, rule = {rule}\n{cells}!")).identify(200).unwrap()
    };
    let glider = identify("Life", "bo$2bo$3o");
    assert_eq!((glider.kind(), &identify("LifeHistory", ".A$2.C$3A2$D")), ("spaceship", &glider));
    assert_eq!(identify("LifeSuper", ".G$2.I$3M"), glider);
    assert_eq!(
        [identify("LifeHistory", "3A").kind(), identify("LifeHistory", "3A$3F").kind()],
        ["oscillator", "still-life"]
    );
}
