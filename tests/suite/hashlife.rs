//! HashLife and the automatic choice, against the reference and the GPU.

use rand::RngExt;
use teralife::{
    Auto, Backend, Cells, Edit, EngineError, EngineKind, Error, HashLife, Pattern, Point, Rect, Simulation, Soup,
};

use crate::support::*;

const EDGE: i64 = (1 << 62) - 1;

fn start(backend: &Backend, text: &str) -> Simulation {
    Simulation::from_pattern(backend, &Pattern::built_in(text).or_else(|_| Pattern::parse(text)).unwrap()).unwrap()
}

fn big_soup(backend: &Backend, side: i64) -> Simulation {
    let soup = Soup { rect: Rect::new(-77, 5, side, side), seed: 5, density: 0.4 };
    Simulation::from_soup(backend, Default::default(), teralife::Universe::UNBOUNDED, soup).unwrap()
}

/// Blocks, 8 cells apart, in a square of 2^`level` cells a side.
fn blocks(level: u32) -> Pattern {
    let doubling: String = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    Pattern::parse(format!("[M2]\n$.**$.**$\n{doubling}")).unwrap()
}

#[test]
fn it_equals_the_reference_for_any_rule_and_count() {
    let mut random = random(21);
    let rules: Vec<String> =
        FAMILIES.into_iter().cycle().take(27).map(|family| random_rule(family, &mut random)).collect();
    for rule in rules.iter().map(String::as_str).chain(["Life", "23/3/3"]) {
        let mut twins = Twins::soup(&hashlife(), rule, random.random());
        for most in [2, 3, 17, 100] {
            twins.step(random.random_range(1..=most));
        }
    }
}

#[test]
fn it_equals_the_gpu_over_long_runs() {
    let mut random = random(22);
    for rule in ["Life", "B36/S23", "B3/S2-i34q", "B01245/S0125", "23/3/4"] {
        let [mut tree, mut dense] = [hashlife(), gpu()].map(|backend| soup(&backend, rule, 3));
        for _ in 0..3 {
            let generations = random.random_range(200..700);
            tree.step(generations).and_then(|()| dense.step(generations)).unwrap();
            assert!(
                tree.census().unwrap() == dense.census().unwrap() && tree.cells().unwrap() == dense.cells().unwrap(),
                "{rule}"
            );
        }
    }
}

#[test]
fn populations_counted_ahead_equal_the_references() {
    let mut random = random(29);
    let rules = FAMILIES.map(|family| random_rule(family, &mut random));
    let tight = Backend::HashLife(HashLife::default().with_memory(1 << 20));
    for rule in rules.iter().map(String::as_str).chain(["Life"]) {
        let (generations, every) =
            if rule == "Life" { (601, 2) } else { (random.random_range(0..70), random.random_range(1..8)) };
        let (first, every) = (random.random_range(0..4), std::num::NonZeroU64::new(every).unwrap());
        let [expected, found @ ..] = [Backend::Cpu, hashlife(), tight.clone()].map(|backend| {
            let (mut life, mut rows) = (soup(&backend, rule, 4), Vec::new());
            life.step(first).unwrap();
            let take = |generation, population| {
                rows.push((generation, population));
                Ok::<(), Error>(())
            };
            life.step_counting(generations, every, take).unwrap();
            (rows, life.generation(), life.census().unwrap())
        });
        assert_eq!(expected.0.len() as u64, generations / every + 1);
        assert!(found.iter().all(|found| *found == expected), "{rule}");
    }
    let (mut life, mut rows) = (Simulation::from_pattern(&hashlife(), &blocks(40)).unwrap(), Vec::new());
    let take = |_, population| {
        rows.push(population);
        Ok::<(), Error>(())
    };
    life.step_counting(3, std::num::NonZeroU64::MIN, take).unwrap();
    assert_eq!(rows, [1 << 76; 4]);
}

#[test]
fn a_cancelled_fill_changes_nothing() {
    let mut life = start(&hashlife(), "acorn");
    let before = life.cells().unwrap();
    life.progress().cancel();
    let outcome = life.edit(&Edit::Fill(Soup { rect: Rect::new(-99, -99, 900, 900), seed: 1, density: 0.5 }));
    life.watch(&Default::default());
    assert!(matches!(outcome, Err(Error::Cancelled(_))) && life.cells().unwrap() == before);
}

#[test]
fn edits_between_steps_land_as_on_the_reference() {
    let mut random = random(23);
    for rule in ["Life", "345/2/5"] {
        let mut twins = Twins::soup(&hashlife(), rule, 1);
        for round in 0..24 {
            let [x, y] = [(); 2].map(|()| random.random_range(-90..90));
            let rect = Rect::new(x, y, random.random_range(1..80), random.random_range(1..80));
            let piece = twins.checked.read(rect).unwrap();
            assert!(piece == twins.cpu.read(rect).unwrap());
            twins.edit(match round % 4 {
                0 => Edit::Fill(Soup { rect, seed: round, density: 0.3 }),
                1 => Edit::Paste(piece.moved(y, x).into()),
                2 => Edit::Erase(piece.moved(1, 2).into()),
                _ => Edit::Clear(rect),
            });
            twins.step(random.random_range(0..6));
        }
    }
}

#[test]
fn one_thread_equals_many() {
    let [one, many] = [1, 7].map(|threads| {
        let mut life = big_soup(&Backend::HashLife(HashLife::default().with_threads(threads)), 300);
        life.step(3001).unwrap();
        life.cells().unwrap()
    });
    assert!(one == many && !one.is_empty());
}

#[test]
fn memory_that_cannot_hold_the_pattern_stops_it_whole() {
    let backend = Backend::HashLife(HashLife::default().with_memory(1 << 20));
    let mut life = soup(&backend, "Seeds", 1);
    let Err(Error::Outgrown { generation, cause: EngineError::OutOfMemory { mebibytes: 1 } }) = life.step(1 << 20)
    else {
        panic!("it should not have fitted")
    };
    let mut dense = soup(&gpu(), "Seeds", 1);
    dense.step(generation).unwrap();
    assert!(generation > 500 && life.cells().unwrap() == dense.cells().unwrap());
    let before = life.census().unwrap();
    assert!(life.edit(&Edit::Fill(Soup { rect: Rect::new(0, 0, 2500, 2500), seed: 1, density: 0.5 })).is_err());
    assert_eq!(life.census().unwrap(), before);
}

#[test]
fn counts_go_to_the_last_generation_and_cells_to_the_edge_of_the_plane() {
    let mut life = start(&Backend::default(), "pentadecathlon");
    life.step(u64::MAX).unwrap();
    assert!(life.cells().unwrap() == built_in("pentadecathlon"), "15 divides 2^64 - 1");
    assert!(matches!(life.step(1), Err(Error::TooManyGenerations)));

    for (ship, is_at_edge) in [
        ("lwss", (|bounds| bounds.x == -EDGE) as fn(Rect) -> bool),
        ("#CXRLE Pos=0,99\nbo$2bo$3o!", |bounds| bounds.bottom() - 1 == EDGE),
        ("#CXRLE Pos=0,-99\n3o$o$bo!", |bounds| bounds.y == -EDGE),
    ] {
        let mut life = start(&Backend::default(), ship);
        let Err(Error::Outgrown { generation, cause: EngineError::EdgeOfThePlane }) = life.step(u64::MAX) else {
            panic!("{ship}")
        };
        assert!(generation == life.generation() && is_at_edge(life.census().unwrap().bounds.unwrap()), "{ship}");
        let folder = tempfile::tempdir().unwrap();
        for path in ["a.rle", "a.mc", "a.lif", "a.cells", "a.pbm"].map(|name| folder.path().join(name)) {
            life.save(&path, &Default::default()).unwrap();
            assert!(Pattern::open(&path).unwrap() == life.pattern().unwrap(), "{path:?}");
        }
    }
    let past = Edit::Paste(cells(&[(EDGE + 1, 0)]).into());
    assert!(matches!(life.edit(&past), Err(Error::Engine(EngineError::EdgeOfThePlane))));
}

#[test]
fn a_vast_tree_is_run_edited_moved_and_saved_without_being_expanded() {
    let mut life = Simulation::from_pattern(&Backend::default(), &blocks(50)).unwrap();
    life.step(12345).unwrap();
    assert_eq!(life.census().unwrap().population, 1 << 96);
    life.edit(&Edit::Clear(Rect::new(-5, -EDGE, 1 << 60, 2 * EDGE))).unwrap();
    assert_eq!(life.census().unwrap().population, 1 << 95);
    let half = life.cells().unwrap().moved((1 << 55) + 3, 7);
    assert_eq!(half.get(half.bounds().unwrap().corner()), 1);
    life.edit(&Edit::Paste(half.clone().into())).unwrap();
    assert!(life.read(half.bounds().unwrap()).unwrap() == half && life.census().unwrap().population == 1 << 96);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vast.mc");
    life.save(&path, &Default::default()).unwrap();
    assert!(path.metadata().unwrap().len() < 20_000 && Pattern::open(&path).unwrap() == life.pattern().unwrap());
    for extension in ["rle", "lif", "cells", "pbm", "pgm"] {
        let error = life.save(&path.with_extension(extension), &Default::default()).unwrap_err();
        assert!(error.to_string().contains("use .mc"), "{error}");
    }
    assert!(matches!(Simulation::from_pattern(&gpu(), &blocks(50)), Err(Error::Engine(EngineError::TooLarge { .. }))));
}

#[test]
fn cells_are_the_same_as_a_tree_and_as_tiles() {
    let mut random = random(24);
    let folder = tempfile::tempdir().unwrap();
    for rule in ["Life", "345/2/40"] {
        let mut life = soup(&Backend::Cpu, rule, 2);
        life.step(30).unwrap();
        let (path, tiles) = (folder.path().join("a.mc"), life.cells().unwrap());
        life.save(&path, &Default::default()).unwrap();
        let runs = |cells: &Cells| {
            let mut runs = Vec::new();
            cells.for_each_run(|run| runs.push(run));
            runs
        };
        for reach in [1, 100, 1 << 40] {
            let [dx, dy] = [(); 2].map(|()| random.random_range(-reach..=reach));
            let (mut tree, tiles) = (Pattern::open(&path).unwrap().cells.moved(dx, dy), tiles.clone().moved(dx, dy));
            assert!(tree == tiles && runs(&tree) == runs(&tiles) && tree.population() == tiles.population());
            assert!((-9..9).all(|at| {
                let at = Point::new(dx + at, dy - at);
                tree.get(at) == tiles.get(at)
            }));
            tree.add(teralife::Run { at: Point::new(dx + 999, dy), length: 2, state: 1 });
            assert!(tree != tiles && tree.population() == tiles.population() + 2);
        }
    }
}

#[test]
fn auto_keeps_edges_and_soups_on_the_gpu_and_leaves_it_before_it_is_full() {
    let auto = Backend::Auto(Auto::on(device()));
    assert_eq!(soup(&auto, "Life:T50,50", 1).engine(), EngineKind::Gpu);
    assert_eq!(start(&auto, "acorn").engine(), EngineKind::HashLife);
    let full = "[M2]\n**.**$**.**$$**.**$**.**$\n4 1 1 1 1\n5 2 2 2 2\n6 3 3 3 3\n7 4 4 4 4\n8 5 5 5 5\n9 6 6 6 6\n10 7 7 7 7\n";
    let full = Pattern::parse(full).unwrap();
    assert_eq!(Simulation::from_pattern(&auto, &full).unwrap().engine(), EngineKind::HashLife);
    assert!(matches!(
        Simulation::new(&hashlife(), Default::default(), ":T9".parse().unwrap()),
        Err(Error::Engine(EngineError::NeedsThePlane))
    ));

    let [mut life, mut tree] =
        [Backend::Auto(Auto::on(cramped(128))), hashlife()].map(|backend| big_soup(&backend, 512));
    assert_eq!(life.engine(), EngineKind::Gpu);
    life.step(100_000).and_then(|()| tree.step(100_000)).unwrap();
    assert!(life.engine() == EngineKind::HashLife && life.cells().unwrap() == tree.cells().unwrap());

    let mut life = big_soup(&auto, 512);
    let before = life.census().unwrap().population;
    life.edit(&Edit::Paste(built_in("block").moved(1 << 50, 0).into())).unwrap();
    assert_eq!((life.engine(), life.census().unwrap().population), (EngineKind::HashLife, before + 4));
    life.reshape(life.rule(), ":T2000,2000".parse().unwrap()).unwrap();
    assert_eq!((life.engine(), life.census().unwrap().population), (EngineKind::Gpu, before));
}

#[test]
fn auto_goes_to_the_gpu_when_hashlife_is_full_and_opens_none_for_a_small_pattern() {
    let tight = Auto::on(device()).with_hashlife(HashLife::default().with_memory(1 << 20));
    let [mut life, mut dense] = [Backend::Auto(tight), gpu()].map(|backend| soup(&backend, "Seeds", 1));
    life.step(1800).and_then(|()| dense.step(1800)).unwrap();
    assert!(life.engine() == EngineKind::Gpu && life.cells().unwrap() == dense.cells().unwrap());

    let mut life = start(&Backend::default(), "glider");
    life.step(100).unwrap();
    assert!(life.backend().gpu().is_none());
}

#[test]
fn analysis_is_the_same_on_every_engine() {
    for name in ["diehard", "pulsar", "copperhead"] {
        let [tree, dense] = [hashlife(), gpu()].map(|backend| {
            let mut life = start(&backend, name);
            (start(&backend, name).identify(500).unwrap(), life.step_until_stable(200).unwrap(), life.generation())
        });
        assert_eq!(tree, dense);
    }
    let mut far = Pattern::built_in("acorn").unwrap();
    far.cells.add(teralife::Run { at: Point::new(1 << 50, 0), length: 3, state: 1 });
    let verdict = Simulation::from_pattern(&hashlife(), &far).unwrap().verify(300).unwrap();
    assert!(verdict.mismatch.is_none() && verdict.sampled_cells > 0);
}
