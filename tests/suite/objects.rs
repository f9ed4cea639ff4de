//! What boards settle into.

use std::collections::BTreeMap;

use rand::{RngExt, seq::IndexedRandom};
use teralife::{Backend, Cells, Error, Header, Objects, Pattern, Point, Rect, Simulation, Soup, Universe};

use crate::support::*;

type Counts = BTreeMap<String, u64>;

fn counts(objects: &Objects) -> Counts {
    let code = |kind: &teralife::ObjectKind| {
        kind.apgcode.clone().unwrap_or(format!("p{}, {} cells", kind.period, kind.population))
    };
    objects.counts.iter().map(|(kind, count)| (code(kind), *count)).collect()
}

fn counts_of(list: &[(&str, u64)]) -> Counts {
    list.iter().map(|&(code, count)| (code.into(), count)).collect()
}

fn board(backend: &Backend, text: &str, cells: Cells) -> Simulation {
    let (rule, universe) = rule_and_universe(text);
    Simulation::from_pattern(backend, &Pattern { header: Header { rule, universe, ..Header::default() }, cells })
        .unwrap()
}

fn shape(text: &str, x: i64, y: i64) -> Cells {
    Pattern::built_in(text).or_else(|_| Pattern::parse(text)).unwrap().cells.moved(x, y)
}

fn together(parts: impl IntoIterator<Item = Cells>) -> Cells {
    let mut all = Cells::default();
    parts.into_iter().for_each(|part| part.for_each_run(|run| all.add(run)));
    all
}

fn settled(text: &str, cells: Cells) -> (Option<u64>, Counts) {
    let objects = board(&Backend::Auto(teralife::Auto::on(device())), text, cells).objects(20_000).unwrap();
    (objects.lifespan, counts(&objects))
}

#[test]
fn methuselahs_have_their_known_lifespans_on_every_engine_and_at_the_limit() {
    for (backend, name, lifespan, total) in [
        (hashlife(), "r-pentomino", 1103, 25),
        (gpu(), "r-pentomino", 1103, 25),
        (Backend::Cpu, "b-heptomino", 148, 6),
        (Backend::default(), "acorn", 5206, 139),
        (Backend::default(), "diehard", 130, 0),
    ] {
        let mut life = board(&backend, "Life", built_in(name));
        let objects = life.objects(lifespan).unwrap();
        assert_eq!(
            (objects.lifespan, life.generation(), counts(&objects).values().sum()),
            (Some(lifespan), lifespan, total),
            "{name}"
        );
        assert_eq!(
            board(&backend, "Life", built_in(name)).objects(lifespan - 1).unwrap(),
            Objects::default(),
            "{name}"
        );
    }
}

/// Each with the objects that it is made of.
const KNOWN: &[(&str, &[(&str, u64)])] = &[
    ("xs7_178c", &[("xs7_178c", 1)]),
    ("xs12_raar", &[("xs12_raar", 1)]),
    ("xs8_rr", &[("xs4_33", 2)]),
    ("xp2_s01110szw222", &[("xp2_7", 4)]),
    ("xs24_y1696z2552wgw2552zy1343", &[("xs6_696", 4)]),
    ("xp2_318c", &[("xp2_318c", 1)]),
    ("xp15_4r4z4r4", &[("xp15_4r4z4r4", 1)]),
    ("xp14_j9d0d9j", &[("xp14_j9d0d9j", 1)]),
    ("xp30_w33z8kqrqk8zzzw33", &[("xp30_w33z8kqrqk8zzzw33", 1)]),
    ("xp60_vtvz757zac4zzzy0vtvzy0757", &[("xp60_vtvz757zac4zzzy0vtvzy0757", 1)]),
];

#[test]
fn known_objects_are_found_in_any_place_phase_and_orientation_and_across_any_seam() {
    let mut random = random(71);
    for grid in
        ["", ":T240,240", ":T240+60,240", ":K240*,240", ":K240,240*", ":C240,240", ":S240", ":P300,300", ":T240,0"]
    {
        let (mut parts, mut expected) = (Vec::new(), Counts::new());
        let side = |at: i64| (at + 120).rem_euclid(240) - 120;
        // The last object of each row lies on the right edge, and goes on past it.
        for (x, y) in [-60, 0, 60, 120].into_iter().flat_map(|x| [(x, -60), (x, 0), (x, 60)]) {
            let &(code, made_of) = KNOWN.choose(&mut random).unwrap();
            let mut life = board(&Backend::Cpu, "Life", shape(code, 0, 0));
            life.step(random.random_range(0..60)).unwrap();
            let ([flip_x, flip_y], swap) =
                ([(); 2].map(|()| *[1, -1].choose(&mut random).unwrap()), random.random::<bool>());
            let cells = life.cells().unwrap().rearranged(|at| {
                if swap { Point::new(at.y * flip_x, at.x * flip_y) } else { Point::new(at.x * flip_x, at.y * flip_y) }
            });
            let bounds = cells.bounds().unwrap();
            let cells = cells.moved(
                x - bounds.x - bounds.width / 2 + random.random_range(-1..2),
                y - bounds.y - bounds.height / 2 + random.random_range(-5..5),
            );
            parts.push(cells.rearranged(|at| match grid {
                _ if at.x < 120 => at,
                "" | ":P300,300" => at,
                ":K240,240*" | ":C240,240" => Point::new(side(at.x), -1 - at.y),
                ":S240" => Point::new(at.y, 239 - at.x),
                _ => Point::new(side(at.x), at.y),
            }));
            made_of.iter().for_each(|&(code, count)| *expected.entry(code.into()).or_default() += count);
        }
        assert_eq!(settled(&format!("Life{grid}"), together(parts)), (Some(0), expected), "{grid}");
    }
}

#[test]
fn pseudo_objects_that_need_three_and_four_groups_are_split() {
    for (code, parts) in [("xs32_bd0mk2sgz1785d0mq", 3), ("xs34_4aar0rq1e8gzx64260bd", 4)] {
        let objects = board(&hashlife(), "Life", shape(code, 0, 0)).objects(0).unwrap();
        assert!(counts(&objects).values().sum::<u64>() >= parts, "{objects:?}");
    }
    let convoy =
        together([shape("glider", 0, 0), shape("glider", 5, 5), shape("lwss", -20, -20), shape("lwss", -20, -13)]);
    assert_eq!(settled("Life", convoy), (Some(0), counts_of(&[("xq4_153", 2), ("xq4_6frc", 2)])));
}

#[test]
fn a_ship_that_will_hit_something_has_not_departed() {
    let glider = || shape("glider", 0, 0);
    for (rule, other) in [
        ("Life", shape("block", 1000, 1001)),
        ("Life", shape("lwss", 3000, 1000)),
        ("Life:P2002,4000", Cells::default()),
        ("Life:T1200,1200", shape("block", -200, -199)),
    ] {
        let start = together([glider(), other]);
        let (lifespan, _) = settled(rule, start.clone());
        assert!((3980..6000).contains(&lifespan.unwrap()), "{rule}: {lifespan:?}");
    }
    for rule in ["Life", "Life:T100,100", "Life:S100", "Life:T100,0"] {
        let expected = counts_of(&[("xq4_153", 1), ("xs4_33", 1)]);
        assert_eq!(
            settled(rule, together([glider().moved(10, -10), shape("block", 25, -25)])),
            (Some(0), expected),
            "{rule}"
        );
    }
    assert_eq!(settled("Life:T9,9", glider()), (Some(0), counts_of(&[("xq4_153", 1)])));
}

#[test]
fn what_leans_on_an_edge_has_no_apgcode_and_what_cannot_be_counted_says_so() {
    let line = together([shape("20o!", -10, 0), shape("block", 0, 5)]);
    assert_eq!(settled("B/S23:T20,20", line), (Some(0), counts_of(&[("p1, 20 cells", 1), ("xs4_33", 1)])));
    assert_eq!(settled("Life", built_in("gosper-glider-gun")), (None, Counts::new()));
    for rule in ["LifeHistory", "/2/3", "Bugs"] {
        assert!(matches!(board(&gpu(), rule, built_in("block")).objects(9), Err(Error::Uncountable(_))), "{rule}");
    }
}

#[test]
fn the_objects_add_up_to_the_board_and_the_lifespan_is_its_first_repeat() {
    let rules = ["Life", "HighLife", "B3678/S34678", "B3/S2-i34q", "B2/S34H", "B0123478/S01234678", "B01245/S0125"];
    let mut compared = 0;
    for (seed, (rule, grid)) in
        (0..).zip(rules.iter().flat_map(|rule| [":T90,70", ":P70,90", ":K60*,80"].map(|grid| (rule, grid))))
    {
        let (rule, universe) = rule_and_universe(&format!("{rule}{grid}"));
        let soup = Soup { rect: universe.board().unwrap(), seed, density: 0.2 };
        let [mut life, mut plain] =
            [gpu(), Backend::Cpu].map(|backend| Simulation::from_soup(&backend, rule, universe, soup).unwrap());
        let objects = life.objects(5000).unwrap();
        let Some(lifespan) = objects.lifespan else { continue };
        let Some(period) = plain.step_until_stable(lifespan + 2000).unwrap() else { continue };
        assert_eq!(lifespan, plain.generation() - period, "{rule}{grid}");
        let least: u64 = objects.counts.iter().map(|(kind, count)| kind.population * count).sum();
        let is_constant = objects.counts.iter().all(|(kind, _)| kind.period == 1 || kind.name == Some("blinker"));
        let population = life.census().unwrap().population as u64;
        assert!(least <= population && (least == population || !is_constant), "{rule}{grid}");
        compared += 1;
    }
    assert!(compared >= 15, "{compared}");
}

#[test]
fn many_soups_give_the_same_alone_and_together_and_a_large_ones_shares_are_stable() {
    let soup = |seed: u64, side: i64| Soup { rect: Rect::new(-side / 2, -side / 2, side, side), seed, density: 0.5 };
    let start = |seed: u64| {
        Simulation::from_soup(&hashlife(), Default::default(), Universe::UNBOUNDED, soup(seed, 16)).unwrap()
    };
    let patterns: Vec<Pattern> = (0..50).map(|seed| start(seed).pattern().unwrap()).collect();
    let alone: Vec<Objects> = (0..50).map(|seed| start(seed).objects(100_000).unwrap()).collect();
    assert_eq!(Objects::of_patterns(&Backend::default(), &patterns, 100_000).unwrap(), alone);
    for seed in [1, 2] {
        let mut life =
            Simulation::from_soup(&gpu(), Default::default(), ":T1024,1024".parse().unwrap(), soup(seed, 1024))
                .unwrap();
        let found = counts(&life.objects(100_000).unwrap());
        let share = |code: &str| found[code] as f64 / found.values().sum::<u64>() as f64;
        for (code, usual) in [("xs4_33", 0.324), ("xp2_7", 0.328), ("xs6_696", 0.191), ("xs7_2596", 0.06)] {
            assert!((share(code) - usual).abs() < 0.025, "{code}: {}", share(code));
        }
    }
}

#[test]
fn guns_and_puffers_are_identified_but_not_a_gun_whose_stream_will_be_eaten() {
    for (name, text) in [
        ("gosper-glider-gun", "gun, period 30, grows by 5 cells in each"),
        ("simkin-glider-gun", "gun, period 120, grows by 5 cells in each"),
        ("blinker-puffer", "puffer, period 8, moves -4,0 (c/2 orthogonal), grows by 3 cells in each"),
    ] {
        assert_eq!(board(&hashlife(), "Life", built_in(name)).identify(3000).unwrap().to_string(), text);
    }
    // One leaves a glider flying backwards. The other's trail has pulsars, so its population has another period.
    for (cells, generations, text) in [
        (
            "6bo$4bob2o$4bobo$4bo$2bo$obo!",
            10_000,
            "puffer, period 288, moves -24,-24 (c/12 diagonal), grows by 32 cells in each",
        ),
        (
            "3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!",
            14_000,
            "puffer, period 140, moves 70,0 (c/2 orthogonal), grows by 440 cells in each",
        ),
    ] {
        assert_eq!(board(&hashlife(), "Life", shape(cells, 0, 0)).identify(generations).unwrap().to_string(), text);
    }
    let mut aimed = board(&hashlife(), "Life", together([built_in("gosper-glider-gun"), shape("block", 9000, 9000)]));
    assert_eq!(aimed.identify(3000).unwrap().kind(), "unknown");
}

#[test]
fn a_lone_ship_on_a_klein_bottle_has_settled_but_not_one_that_meets_a_mirrored_other() {
    let alone = settled("Life:K4096*,4093", shape("glider", 0, 0));
    assert_eq!(alone, (Some(0), counts_of(&[("xq4_153", 1)])));
    let (lifespan, _) = settled("Life:K64*,64", together([shape("glider", -20, -32), shape("glider", 0, 29)]));
    assert!(lifespan.is_some_and(|lifespan| lifespan > 0), "{lifespan:?}");
}

#[test]
fn ships_that_touch_and_recover_have_not_settled_until_they_part() {
    let pattern = Pattern::parse("x = 64, y = 9\n58b2o$57b2ob4o$58b6o$59b4o2$b4o$6o$4ob2o$4b2o!").unwrap();
    for (backend, head_start) in [(hashlife(), 0), (gpu(), 0), (hashlife(), 30)] {
        let mut simulation = Simulation::from_pattern(&backend, &pattern).unwrap();
        simulation.step(head_start).unwrap();
        assert_eq!(simulation.objects(1000).unwrap().lifespan, Some(62));
    }
}
