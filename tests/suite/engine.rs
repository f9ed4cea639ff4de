//! The GPU equals the CPU reference, exactly.

use rand::{RngExt, seq::IndexedRandom};
use teralife::{Backend, Edges, Edit, EngineError, Error, Gpu, Pattern, Rect, Rule, Simulation, Size, Soup, Universe};

use super::{gpu, tune_device, tuned};
use crate::support::*;

#[test]
fn a_block_stays_a_blinker_blinks_and_a_glider_glides() {
    for backend in [gpu(), Backend::Cpu] {
        let after = |name: &str, generations: u64| {
            let mut life = Simulation::from_pattern(&backend, &Pattern::built_in(name).unwrap()).unwrap();
            life.step(generations).unwrap();
            life.cells().unwrap()
        };
        assert_eq!(after("block", 13), cells(&[(0, 0), (1, 0), (0, 1), (1, 1)]));
        assert_eq!(after("blinker", 1), cells(&[(1, -1), (1, 0), (1, 1)]));
        assert_eq!(after("blinker", 2), cells(&[(0, 0), (1, 0), (2, 0)]));
        assert_eq!(after("glider", 20), built_in("glider").moved(5, 5));
    }
}

#[test]
fn sizes_round_every_texel_and_strip_boundary() {
    // The columns of the two textures start at 80 and 96, and then every 112. The halo adds 8.
    let widths = [
        1, 2, 3, 7, 8, 9, 71, 72, 73, 79, 80, 81, 87, 88, 89, 95, 96, 97, 104, 111, 112, 113, 184, 185, 192, 193, 208,
        209,
    ];
    let heights = [1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 18, 31, 32, 33, 65];
    let mut random = random(1);
    for (index, width) in widths.into_iter().enumerate() {
        for form in ["T#", "P#", "K#*", "C#"] {
            let height =
                if form == "T#" { heights[index % heights.len()] } else { *heights.choose(&mut random).unwrap() };
            let mut twins = Twins::soup(
                &gpu(),
                &format!("B35/S236:{}", form.replace('#', &format!("{width},{height}"))),
                index as u64,
            );
            twins.step(0);
            twins.step(random.random_range(1..8));
            twins.step(random.random_range(8..30));
        }
    }
}

/// These widths and heights wrap within the kernel, with each place that the right edge can have in a texel.
#[test]
fn tori_and_tubes_that_wrap_without_a_halo() {
    let mut random = random(10);
    for width in (32..=260).step_by(4) {
        let height = 2 * random.random_range(4..24);
        let mut twins = Twins::soup(&gpu(), &format!("B35/S236:T{width},{height}"), width);
        for generations in [1, 17, 8] {
            twins.step(generations);
            let rect = Rect::new(width as i64 / 2 - random.random_range(5..30), -4, 5, 4);
            twins.edit(Edit::Fill(Soup { rect, seed: width, density: 0.5 }));
            twins.edit(Edit::Clear(Rect { x: -(width as i64) / 2, ..rect }));
        }
        twins.step(9);
    }
    for text in ["B35/S236:T96,0", "B35/S236:T0,20", "345/2/4:T128,8", "345/2/20:T112,30"] {
        Twins::soup(&gpu(), text, 1).step(50);
    }
}

#[test]
fn random_rules_of_each_family_on_each_universe() {
    let mut random = random(2);
    for family in FAMILIES {
        let rule = random_rule(family, &mut random);
        for grid in random_grids(&mut random) {
            let mut twins = Twins::soup(&gpu(), &format!("{rule}:{grid}"), random.random());
            twins.step(2 * random.random_range(4..12) + 1);
            twins.step(12);
        }
    }
}

#[test]
fn every_tuning_gives_the_same_cells() {
    let tunings = [
        "depth=1,strip=16",
        "depth=2,strip=32,group=32",
        "depth=4,strip=64,transposed=0",
        "depth=6,strip=128,fused=0",
        "depth=8,strip=256,group=256",
        "depth=8,strip=512,sleep=0",
        "depth=6,strip=8,prefetch=1,pairs=1",
        "depth=8,strip=40,stash=1,pairs=3,group=64",
        "depth=4,strip=2048,stash=1,prefetch=1,pairs=4",
        "depth=1,listed=1,prefetch=1,stash=1",
        "depth=6,listed=1,strip=72",
    ];
    for tuning in tunings {
        for grid in ["T230,1025", "T240,600", "P97,511"] {
            Twins::soup(&tuned(tuning), &format!("Life:{grid}"), 3).step(25);
        }
    }
}

#[test]
fn boards_fold_under_small_limits() {
    let gpu = cramped(64);
    for tuning in ["transposed=0,strip=16", "transposed=1,strip=128"] {
        let backend = tune_device(&gpu, tuning);
        // 64 texels hold 44 rows with their halo, or 7128 columns.
        for grid in [
            "T100,44",
            "T100,45",
            "T128,300",
            "T7200,8",
            "T100,46",
            "P200,108",
            "K200*,109",
            "T1,1500",
            "S300",
            "T7128,3",
            "T7129,3",
            "P9000,9",
            "K8000,10*",
        ] {
            let mut twins = Twins::soup(&backend, &format!("Life:{grid}"), 4);
            twins.step(7);
            twins.step(18);
        }
        Twins::soup(&backend, "345/2/5:T150,200", 5).step(13);
    }
}

#[test]
fn very_tall_and_very_wide_boards() {
    Twins::soup(&gpu(), "Life:T5,70000", 6).step(13);
    Twins::soup(&gpu(), "Life:T70,40000", 6).step(13);
    Twins::soup(&gpu(), "Life:T3700000,3", 7).step(6);
}

/// Such a board is stored with its rows and columns swapped, and its rule and joins must follow.
#[test]
fn narrow_boards_with_lopsided_rules_on_each_universe() {
    let mut random = random(11);
    for rule in ["W110".into(), "B2/S34H".into(), random_rule("MAP", &mut random), "345/2/4".into()] {
        for grid in ["T3,1100", "T7+2,1100", "T8,1100+9", "P5,1100", "K6*+1,1100", "K6,1100*+1", "C4,1101"] {
            let mut twins = Twins::soup(&gpu(), &format!("{rule}:{grid}"), random.random());
            twins.step(9);
            twins.paste(cells(&[(0, 500), (1, 500), (1, -550)]));
            twins.step(4);
        }
    }
    let mut life = soup(&gpu(), "Life:T9,2000", 1);
    let before = life.cells().unwrap();
    for grid in [":T2000,2000", ":P11,3000", ":T9,2001", ""] {
        life.reshape(Rule::default(), grid.parse().unwrap()).unwrap();
        assert_eq!(life.cells().unwrap(), before, "{grid}");
    }
}

#[test]
fn equal_boards_have_equal_censuses_on_both_engines() {
    let mut twins = Twins::soup(&gpu(), "Life:T100,100", 1);
    assert_eq!(twins.checked.census().unwrap(), twins.cpu.census().unwrap());
}

#[test]
fn populations_and_indices_past_two_to_the_32() {
    let universe = Universe::new(Edges::Dead, Size::new(65537, 65537)).unwrap();
    let board = universe.board().unwrap();
    let mut life =
        Simulation::from_soup(&gpu(), Rule::default(), universe, Soup { rect: board, seed: 0, density: 1.0 }).unwrap();
    assert_eq!(life.census().unwrap().population, 65537 * 65537);
    life.step(1).unwrap();
    assert_eq!(life.cells().unwrap(), cells(&[(-32768, -32768), (32768, -32768), (-32768, 32768), (32768, 32768)]));
}

/// These values are part of the interface: one seed gives one soup in every release.
#[test]
fn a_seed_gives_one_soup() {
    for backend in [gpu(), Backend::Cpu] {
        let soup = |size: Size, density: f64| {
            let soup = Soup { rect: Rect::centred(size), seed: 1, density };
            Simulation::from_soup(&backend, Rule::default(), Universe::UNBOUNDED, soup).unwrap().pattern().unwrap()
        };
        assert_eq!(soup(Size::new(8, 2), 0.5).to_rle().lines().last(), Some("4o3bo$b3ob2o!"));
        assert_eq!(
            [0.0, 0.001, 0.3, 0.5, 1.0].map(|density| soup(Size::new(1000, 1000), density).cells.population()),
            [0, 991, 299_618, 500_799, 1_000_000]
        );
    }
}

#[test]
fn edits_at_any_alignment_touch_only_their_own_cells() {
    let (mut random, mut twins) = (random(8), Twins::soup(&gpu(), "345/2/6:T400,90", 8));
    for round in 0..40 {
        let rect = Rect::new(
            random.random_range(-200..0),
            random.random_range(-45..0),
            random.random_range(1..200),
            random.random_range(1..45),
        );
        assert_eq!(twins.checked.read(rect).unwrap(), twins.cpu.read(rect).unwrap());
        let piece = twins.cpu.read(rect).unwrap().moved(1, 1).into();
        twins.edit(
            [
                Edit::Fill(Soup { rect, seed: round, density: 0.3 }),
                Edit::Clear(rect),
                Edit::Paste(piece),
                Edit::Erase(built_in("pulsar").into()),
            ][round as usize % 4]
                .clone(),
        );
        twins.step(round % 3);
    }
}

#[test]
fn reshaping_keeps_the_cells_that_fit() {
    for backend in [gpu(), Backend::Cpu] {
        let mut life = soup(&backend, "Life:T300,200", 9);
        let middle = life.read(Rect::centred(Size::new(51, 40))).unwrap();
        for text in ["HighLife:P51,40", "/2/3:T1000,1000", "Life"] {
            let (rule, universe) = rule_and_universe(text);
            life.reshape(rule, universe).unwrap();
            assert_eq!((life.cells().unwrap(), life.rule(), life.universe()), (middle.clone(), rule, universe));
        }
    }
}

#[test]
fn a_pattern_that_only_fits_centred_is_centred() {
    let mut life = Simulation::from_pattern(&gpu(), &Pattern::built_in("gosper-glider-gun").unwrap()).unwrap();
    life.reshape(Rule::default(), ":T64".parse().unwrap()).unwrap();
    assert_eq!(life.cells().unwrap(), built_in("gosper-glider-gun").moved(-18, -4));
}

#[test]
fn a_board_past_the_limits_is_refused() {
    for backend in [gpu(), Backend::Cpu] {
        for grid in [":T2000000000,2000000000", ":P1000000,1000000", ":T1,100000000"] {
            let outcome = Simulation::new(&backend, Rule::default(), grid.parse().unwrap());
            assert!(matches!(outcome, Err(Error::Engine(EngineError::TooLarge { .. }))), "{grid}");
        }
    }
}

#[test]
fn a_lost_device_is_never_taken_for_a_result() {
    let (device, queue) = own_device(2048);
    device.on_uncaptured_error(std::sync::Arc::new(drop));
    let mut life = soup(&Backend::Gpu(Gpu::from_device(&device, &queue)), "Life:T64,64", 1);
    life.step(1).unwrap();
    device.destroy();
    assert!(matches!(life.step(1).and_then(|()| life.census()), Err(Error::Engine(EngineError::Device(_)))));
}

/// The widths end at the last cell of a column, of one texture and of the other.
#[test]
fn a_large_board_with_a_shallow_halo_keeps_it_in_its_margin() {
    for text in ["Life:S2992", "/2/3:C3008,2801"] {
        let mut twins = Twins::soup(&gpu(), text, 1);
        twins.step(3);
        twins.edit(Edit::Clear(Rect::new(-1504, -1000, 3008, 2000)));
        twins.step(2);
    }
}
