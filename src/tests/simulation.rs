//! Verifying with a broken kernel, and the claims of the built-in patterns.

use pollster::block_on;

use crate::{
    analysis::verify::verify,
    circuit::Circuit,
    engine::Growing,
    formats::library::{Claim, ENTRIES},
    gpu::{GpuEngine, kernel::Kernel, test_gpu},
    model::rule::{RuleString, Table},
    *,
};

pub fn gpu() -> Backend {
    Backend::Gpu(test_gpu())
}

pub fn soup(universe: Universe, seed: u64) -> Soup {
    Soup { rect: universe.board().unwrap(), seed, density: 0.4 }
}

/// A Life board whose kernel lets a cell survive with exactly its four corner neighbours.
fn broken(size: i64) -> Simulation {
    let (gpu, rule, universe) =
        (test_gpu(), Rule::default(), Universe::new(Edges::Torus, Size::new(size, size)).unwrap());
    let kernel = |spec| {
        let mut kernel = Kernel::new(spec, gpu.tuning, gpu.hardware());
        kernel.label = "broken".into();
        kernel.compiled = crate::circuit::Compiled::Plain(vec![Circuit::compile(
            rule.table(0) | Table::from_fn(|cells| cells == 0o525),
            true,
        )]);
        kernel
    };
    let make = async |spec| GpuEngine::with_kernel(&gpu, spec, kernel).await;
    let engine = Box::new(block_on(Growing::around((rule, universe), Rect::default(), make)).unwrap());
    Simulation(simulation::Simulation::on_engine(engine, &Backend::Gpu(gpu), (rule, universe), &Progress::default()))
}

#[test]
fn verify_names_the_first_cell_that_a_broken_kernel_gets_wrong() {
    let mut simulation = broken(64);
    let quincunx = Pattern::parse("obo$bo$obo!").unwrap().cells.moved(10, -5);
    simulation.edit(&Edit::Paste(quincunx.into())).unwrap();
    let expected = Mismatch { generation: 1, at: Point::new(11, -4), found: 1, expected: 0 };
    assert_eq!(simulation.verify(100).unwrap().mismatch, Some(expected));
}

#[test]
fn light_cones_catch_a_broken_kernel() {
    let mut simulation = broken(500);
    simulation.edit(&Edit::Fill(soup(simulation.universe(), 1))).unwrap();
    let verdict = block_on(verify(&mut simulation.0, 100, 0)).unwrap();
    assert!(verdict.mismatch.is_some() && verdict.whole_generations == 0, "{verdict:?}");
}

#[test]
fn light_cones_agree_with_a_sound_kernel_across_every_join() {
    for text in [
        "Bugs:T200,150",
        "WireWorld:K90*,80",
        "Life:T300+7,200",
        "Life:P300,200",
        "Life:K300*+1,200",
        "Life:C300,200",
        "Life:S250",
        "/2/3:T9,400",
        "B017/S1:P150",
    ] {
        let RuleString { rule, universe, .. } = text.parse().unwrap();
        let universe = universe.unwrap();
        let mut life = Simulation::from_soup(&gpu(), rule, universe, soup(universe, 2)).unwrap();
        let verdict = block_on(verify(&mut life.0, 55, 0)).unwrap();
        let sampled = if rule.range() > 1 { 4 } else { 55 };
        assert_eq!((verdict.mismatch, verdict.sampled_generations), (None, sampled), "{text}");
        assert!(verdict.sampled_cells > 1000);
    }
}

#[test]
fn built_in_patterns_do_what_they_claim() {
    assert!(ENTRIES.len() >= 30);
    for entry in ENTRIES {
        let pattern = Pattern::built_in(entry.name).unwrap();
        let mut life = Simulation::from_pattern(&gpu(), &pattern).unwrap();
        let name = entry.name;
        let mut populations = |first: u64, every: u64, count: usize| -> Vec<u128> {
            let steps = std::iter::once(first).chain(std::iter::repeat(every)).take(count);
            steps.map(|generations| life.step(generations).and_then(|()| life.census()).unwrap().population).collect()
        };
        match entry.claim {
            Claim::Methuselah { lifespan, population } => {
                let counts = populations(lifespan - 1, 1, 40);
                assert!(
                    counts[0] != population && counts[1..].iter().all(|&count| count == population),
                    "{name}: {counts:?}"
                );
            }
            Claim::Gun { period } | Claim::Puffer { period } => {
                // From any phase, one period adds the same cells, and no shorter time does.
                let counts = populations(8 * period, 1, 4 * period as usize);
                let is_steady = |gap: usize| {
                    let gains: Vec<i64> = counts
                        .iter()
                        .zip(&counts[gap..])
                        .map(|(&before, &after)| after as i64 - before as i64)
                        .collect();
                    gains.iter().all(|&gain| gain == gains[0] && gain > 0)
                };
                assert_eq!((1..=period as usize).find(|&gap| is_steady(gap)), Some(period as usize), "{name}");
            }
            Claim::Replicator { period } => {
                life.step(period).unwrap();
                let mut copies = pattern.cells.clone().moved(-2, -2);
                pattern.cells.moved(2, 2).for_each_run(|run| copies.add(run));
                assert_eq!(life.cells().unwrap(), copies, "{name}");
            }
            claim => {
                let Identity::Repeats(found) = life.identify(100).unwrap() else { panic!("{name} does not repeat") };
                let (period, speed) = match claim {
                    Claim::Oscillator { period } | Claim::BilliardTable { period } => (period, None),
                    Claim::Spaceship { period, speed } => (period, Some(speed.to_owned())),
                    _ => (1, None),
                };
                assert_eq!((found.from, found.period, found.speed()), (0, period, speed), "{name}");
            }
        }
    }
}

#[test]
fn a_growing_board_stays_within_the_memory_of_the_largest() {
    let limits = wgpu::Limits { max_texture_dimension_2d: 256, ..wgpu::Limits::downlevel_defaults() };
    let instance = gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    let gpu = block_on(Gpu::open(&block_on(gpu::adapters(&instance))[0], limits, || {})).unwrap();
    let most = gpu::layout::Layout::max_bytes(gpu.limits());
    let two_ships = Pattern::parse("3o$o$bo7$10bo$11bo$9b3o!").unwrap();
    let mut life = Simulation::from_pattern(&Backend::Gpu(gpu), &two_ships).unwrap();
    let Ok(engine::Picture::Board(board)) = block_on(life.0.picture()) else { panic!("it is on the GPU") };
    let (mut sizes, mut boards) = (Vec::new(), Vec::new());
    while life.generation() < 4000 {
        life.step(200).unwrap();
        sizes.push(2 * board.get().layout.texture_bytes());
        boards.push(std::sync::Arc::downgrade(&board.get()));
    }
    assert!(life.0.engine().effort().most_bytes <= most && sizes.iter().all(|&bytes| 2 * bytes > most), "{sizes:?}");
    assert!(boards[0].upgrade().is_none(), "the first frame is gone, though its picture is not");
    assert_eq!(life.census().unwrap(), Census { population: 10, bounds: Some(Rect::new(-1000, -1000, 2012, 2012)) });
}

/// With no hash, a ship that circles a torus looks the same again and again: blocks hold the bounds still.
#[test]
fn equal_hashes_are_never_taken_for_a_repeat() {
    let mut colliding = test_gpu();
    colliding.hash_bits = 0;
    let mut pattern = Pattern::built_in("lwss").unwrap();
    pattern.header.universe = ":T67,40".parse().unwrap();
    for (x, y) in [(-33, -15), (32, 15)] {
        Pattern::built_in("block").unwrap().cells.moved(x, y).for_each_run(|run| pattern.cells.add(run));
    }
    let [mut life, mut plain] =
        [Backend::Gpu(colliding), Backend::Cpu].map(|backend| Simulation::from_pattern(&backend, &pattern).unwrap());
    assert_eq!([&mut life, &mut plain].map(|life| life.step_until_stable(100).unwrap()), [None; 2]);
    assert!(life.pattern().unwrap() == plain.pattern().unwrap());
    life.step(20_000).and_then(|()| plain.step(20_000)).unwrap();
    assert!(life.pattern().unwrap() == plain.pattern().unwrap());
    assert_eq!(life.0.known_period(), None);
}
