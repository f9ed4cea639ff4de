//! Skipping the tiles that have settled never changes the result.

use rand::{RngExt, seq::IndexedRandom};
use teralife::{Cells, Edit, Pattern, Point, Rect, Run, Simulation, Soup};

use super::{gpu, tuned};
use crate::support::*;

const STEPS: [u64; 9] = [1, 1, 2, 5, 6, 7, 12, 48, 61];

fn flipped(cells: Cells, sign_x: i64, sign_y: i64) -> Cells {
    let mut points = Vec::new();
    cells.for_each_run(|Run { at, length, .. }| {
        points.extend((at.x..at.x + length).map(|x| Point::new(x * sign_x, at.y * sign_y)))
    });
    points.into_iter().collect()
}

#[test]
fn gliders_cross_borders_corners_and_joins_into_sleeping_tiles() {
    for (seed, (grid, tuning)) in [
        ("T464,300", "strip=16,listed=0"),
        ("T464,300", "listed=1"),
        ("T340,600", "strip=520,listed=0"),
        ("T460,301", "strip=24"),
        ("T460+101,300", "strip=256,listed=1"),
        ("K461*,299", "depth=8,strip=64"),
        ("P460,300", "depth=4,strip=512"),
        ("S330", ""),
    ]
    .into_iter()
    .enumerate()
    {
        let (mut random, mut twins) = (random(seed as u64), Twins::empty(&tuned(tuning), &format!("Life:{grid}")));
        for name in ["glider", "glider", "glider", "glider", "lwss", "block", "blinker", "beehive", "pulsar"] {
            let cells =
                flipped(built_in(name), *[-1, 1].choose(&mut random).unwrap(), *[-1, 1].choose(&mut random).unwrap());
            twins.paste(cells.moved(random.random_range(-130..130), random.random_range(-130..130)));
        }
        twins.step(1200);
        while twins.checked.generation() < 1800 {
            twins.step(*STEPS.choose(&mut random).unwrap());
        }
    }
}

#[test]
fn oscillators_on_tile_borders_keep_their_phase_through_mixed_steps() {
    let names = [
        "blinker",
        "beacon",
        "pulsar",
        "pinwheel",
        "figure-eight",
        "koks-galaxy",
        "pentadecathlon",
        "queen-bee-shuttle",
    ];
    for tuning in ["depth=6,strip=8,listed=0", "depth=8,strip=256,listed=1"] {
        let (mut random, mut twins) = (random(5), Twins::empty(&tuned(tuning), "Life:P1120,128"));
        for (index, name) in (0..).zip(names) {
            // Columns of tiles meet 80 and 96 cells from the left edge, and rows every 8.
            twins.paste(
                built_in(name)
                    .moved(-560 + 112 * index + random.random_range(68..100), -32 + random.random_range(-12..4)),
            );
            twins.paste(
                built_in(name)
                    .moved(-560 + 112 * index + random.random_range(68..100), 32 + random.random_range(-12..4)),
            );
        }
        for _ in 0..50 {
            twins.step(*STEPS.choose(&mut random).unwrap());
        }
    }
}

#[test]
fn edits_wake_the_tiles_round_them() {
    for text in ["Life:T500,200", "Life:T501,200", "B03/S23:T300,100", "23/3/4:P500,200", "23/3/12:T320,100", "Life"] {
        let (mut random, mut twins) = (random(6), Twins::empty(&gpu(), text));
        let board = twins.checked.universe().board().unwrap_or(Rect::new(-200, -100, 400, 200));
        for seed in 0..25 {
            let (x, y) =
                (random.random_range(board.x..board.right() - 3), random.random_range(board.y..board.bottom() - 3));
            let rect = Rect::new(
                if seed % 5 == 0 { board.x } else { x },
                if seed % 7 == 0 { board.bottom() - 4 } else { y },
                4,
                4,
            );
            twins.edit(if seed % 6 == 5 {
                Edit::Clear(Rect { width: 150, height: 80, ..rect })
            } else {
                Edit::Fill(Soup { rect, seed, density: 0.5 })
            });
            twins.step(*STEPS.choose(&mut random).unwrap());
        }
    }
}

#[test]
fn a_soup_settles_just_as_on_the_reference() {
    let mut twins = Twins::soup(&gpu(), "Life:T340,330", 7);
    for generations in [3000, 1, 1, 4, 2000, 3] {
        twins.step(generations);
    }
}

#[test]
fn a_board_that_sleeps_whole_runs_any_number_of_generations() {
    let mut pattern = Pattern::built_in("pulsar").unwrap();
    for grid in ["", ":T64,64"] {
        pattern.header.universe = grid.parse().unwrap();
        let [mut far, mut near] = [0, 1].map(|_| Simulation::from_pattern(&gpu(), &pattern).unwrap());
        far.step(3_000_000_000_000_001).unwrap();
        near.step(1).unwrap();
        assert_eq!(far.cells().unwrap(), near.cells().unwrap());
    }
}

#[test]
fn whole_cycles_of_any_period_are_skipped() {
    for (name, grid, period) in
        [("pentadecathlon", "", 15), ("glider", ":T13,11", 572), ("queen-bee-shuttle", ":S60", 30)]
    {
        let mut pattern = Pattern::built_in(name).unwrap();
        (pattern.header.universe, pattern.cells) = (grid.parse().unwrap(), pattern.cells.moved(-2, -2));
        let [mut far, mut near] =
            [gpu(), teralife::Backend::Cpu].map(|backend| Simulation::from_pattern(&backend, &pattern).unwrap());
        far.step(period * 1_000_000_000_000 + 7).unwrap();
        near.step(7).unwrap();
        assert_eq!(far.cells().unwrap(), near.cells().unwrap(), "{name}");
    }
}

#[test]
fn tiny_boards_run_long_on_every_universe() {
    for text in [
        "B2/S:T64,64",
        "B34/S34:P75,31",
        "B2/S:K20*+1,150",
        "B34/S34:C30,21",
        "B34/S34:S17",
        "B017/S1:T200+9,40",
        "/2/3:T90,50",
        "B2/S:T1,1",
    ] {
        let mut twins = Twins::soup(&gpu(), text, 8);
        twins.step(13_001);
        twins.edit(Edit::Fill(Soup { rect: Rect::new(0, 0, 1, 1), seed: 0, density: 1.0 }));
        twins.step(700);
    }
}

/// A direct pass that sleeps nothing stands in for the reference, which would take minutes.
#[test]
fn soups_settle_alike_however_their_passes_are_cut() {
    let mut random = random(9);
    for round in 0..18 {
        let form = ["P#", "T#", "K#*"][round % 3];
        let [width, height] = [random.random_range(8..150) * 4, random.random_range(8..450) * 2];
        let text = format!("Life:{}", form.replace('#', &format!("{width},{height}")));
        let tuning = ["listed=1", "listed=0,strip=24", ""][round / 3 % 3];
        let [mut sleepy, mut sleepless] = [tuning, "listed=0,sleep=0"].map(|tuning| soup(&tuned(tuning), &text, 1));
        for generations in [2400, 1, 1, 800] {
            sleepy.step(generations).and_then(|()| sleepless.step(generations)).unwrap();
            assert!(sleepy.cells().unwrap() == sleepless.cells().unwrap(), "{text} {tuning}");
        }
    }
}

#[test]
fn a_listed_pass_steps_the_last_block_of_a_board_that_ends_within_it() {
    Twins::soup(&tuned("listed=1"), "Life:P300,300", 1).step(30);
    let mut twins = Twins::empty(&tuned("listed=1"), "Life:T480,300");
    twins.paste(built_in("block").moved(0, 147));
    twins.paste(built_in("glider").moved(-90, 70));
    twins.step(400);
}

#[test]
fn ordinary_passes_between_resident_ones_never_read_a_stale_halo() {
    for seed in 0..6 {
        Twins::soup(&tuned("depth=1"), "Life:T150,151", seed).step(3000);
    }
}
