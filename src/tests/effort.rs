//! The shortcuts are really taken. That they change no cell is tested in `tests/`.

use std::num::NonZeroU64;

use crate::{dense::Effort, gpu::test_gpu, model::rule::RuleString, *};

fn load(name: &str, grid: &str, tuning: &str) -> Simulation {
    let mut pattern = Pattern::built_in(name).unwrap();
    pattern.header.universe = grid.parse().unwrap();
    Simulation::from_pattern(&Backend::Gpu(test_gpu().tuned(tuning.parse().unwrap())), &pattern).unwrap()
}

fn soup(gpu: Gpu, text: &str) -> Simulation {
    let RuleString { rule, universe, .. } = text.parse().unwrap();
    let soup = Soup { rect: universe.unwrap().board().unwrap(), seed: 1, density: 0.5 };
    Simulation::from_soup(&Backend::Gpu(gpu), rule, universe.unwrap(), soup).unwrap()
}

/// What `work` adds to the effort.
fn effort(life: &mut Simulation, work: impl FnOnce(&mut Simulation)) -> Effort {
    life.step(0).unwrap();
    let before = life.0.engine().effort();
    work(life);
    life.step(0).unwrap();
    let after = life.0.engine().effort();
    Effort {
        passes: after.passes - before.passes,
        dispatches: after.dispatches - before.dispatches,
        stepped_cells: after.stepped_cells - before.stepped_cells,
        ..after
    }
}

fn of_passes(life: &mut Simulation, passes: u64) -> Effort {
    effort(life, |life| life.step(passes * life.0.engine().stride()).unwrap())
}

#[test]
fn a_pass_on_a_screen_is_one_dispatch_or_two() {
    for (grid, most) in [
        ("T1280,720", 1),
        ("T1920,1080", 1),
        ("T3840,2160", 1),
        ("P3840,2160", 1),
        ("T1001,777", 2),
        ("K3840,2160*", 2),
        ("S1000", 2),
    ] {
        let gpu = test_gpu().tuned("kernel=strip".parse().unwrap());
        let mut life = soup(gpu.timed_at(1e-12), &format!("Life:{grid}"));
        assert_eq!(of_passes(&mut life, 10).dispatches, 10 * most, "{grid}");
    }
}

#[test]
fn a_tile_pass_is_one_dispatch_of_at_least_16_generations() {
    const GENERATIONS: u64 = 720;
    let gpu = test_gpu().tuned("kernel=tile".parse().unwrap()).timed_at(1e-13);
    for text in
        ["Life:T1920,1080", "Life:T301,277", "Life:T300+7,200", "Life:K300,200*", "B2/S:P300,200", "WireWorld:T300,200"]
    {
        let spent = effort(&mut soup(gpu.clone(), text), |life| life.step(GENERATIONS).unwrap());
        let depth = u64::from(spent.tile.unwrap().depth);
        assert!(depth >= 16, "{text}: depth {depth}");
        assert_eq!([spent.passes, spent.dispatches], [GENERATIONS / depth; 2], "{text}");
    }
}

#[test]
fn the_tile_kernel_lets_pulsars_sleep_and_follows_a_glider() {
    for grid in [":T3840,2160", ":P3840,2160", ":K3841,2160*"] {
        let stepped_share = |name: &str| {
            let mut life = load(name, grid, "kernel=tile");
            life.step(720).unwrap();
            // `compute` skips no periods.
            let spent = effort(&mut life, |life| pollster::block_on(life.0.compute(360)).unwrap());
            spent.stepped_cells as f64 / (spent.passes * 3840 * 2160) as f64
        };
        assert_eq!(stepped_share("pulsar"), 0.0, "{grid}");
        assert!((0.001..0.1).contains(&stepped_share("glider")), "{grid}");
    }
}

#[test]
fn ash_stays_asleep_through_short_requests_of_varying_length() {
    let mut life = load("pulsar", ":T500,500", "tile_width=256,tile_rows=2,tile_group=64,tile_depth=36");
    let mut run_requests = || {
        let compute = |life: &mut Simulation, count: u64| {
            let end = life.generation() + count;
            while life.generation() < end {
                pollster::block_on(life.0.compute(end - life.generation())).unwrap();
            }
        };
        effort(&mut life, |life| [12, 18, 42, 120, 6].into_iter().for_each(|count| compute(life, count))).stepped_cells
    };
    assert!(run_requests() > 0);
    assert_eq!(run_requests(), 0);
}

#[test]
fn changes_of_depth_do_not_spread_the_region_that_is_woken() {
    let mut life = load("block", ":P3840,2160", "kernel=tile");
    let mut measure = || effort(&mut life, |life| [7, 5].into_iter().for_each(|count| life.step(count).unwrap()));
    let stepped: Vec<u64> = (0..12).map(|_| measure().stepped_cells).collect();
    assert!(stepped[11] <= stepped[1] && stepped[1] < 3840 * 2160, "{stepped:?}");
}

#[test]
fn a_software_driver_starts_on_the_strip_kernel_and_a_gpu_on_the_tile_kernel() {
    let spent = of_passes(&mut soup(test_gpu(), "Life:T512,512"), 1);
    assert_eq!(spent.tile.is_none(), test_gpu().is_software());
}

#[test]
fn tiles_sleep_in_direct_and_listed_passes_on_every_kind_of_edge() {
    for tuning in ["listed=0", "listed=1"] {
        for grid in [":T1920,1080", ":P1920,1080", ":K1921,1080*"] {
            let mut life = load("glider", grid, tuning);
            of_passes(&mut life, 2);
            let Effort { passes, stepped_cells, .. } = of_passes(&mut life, 20);
            let tiles_a_pass = stepped_cells / passes / (112 * 8);
            assert!((3..=10).contains(&tiles_a_pass), "{tuning} {grid}: {tiles_a_pass}");
        }
    }
    let mut held =
        soup(test_gpu().tuned(Tuning { held_awake: true, .."kernel=strip".parse().unwrap() }), "B/S:T1120,800");
    of_passes(&mut held, 2);
    assert!(of_passes(&mut held, 5).stepped_cells >= 5 * 1120 * 800);
}

#[test]
fn a_slow_device_gets_every_long_dispatch_in_slices_and_the_same_cells() {
    for tuning in ["listed=0", "listed=1"] {
        let [mut slow, mut fast] =
            [1e-7, 1e-12].map(|pace| soup(test_gpu().tuned(tuning.parse().unwrap()).timed_at(pace), "Life:K700,3000*"));
        assert!(effort(&mut slow, |life| drop(life.census())).dispatches > 8);
        let [sliced, whole] = [&mut slow, &mut fast].map(|life| of_passes(life, 3).dispatches);
        assert!(sliced > 16 * whole, "{sliced} {whole}");
        assert_eq!(slow.census().unwrap(), fast.census().unwrap());
        assert_eq!(slow.cells().unwrap(), fast.cells().unwrap());
    }
}

#[test]
fn a_slow_device_gets_the_density_in_slices_and_the_same_picture() {
    let [slow, fast] = [1e-6, 1e-12].map(|pace| {
        let (gpu, size) = (test_gpu().timed_at(pace), crate::Size::new(64, 64));
        let view = crate::View { camera: crate::Camera { centre: [0.0; 2], zoom: 1.0 / 64.0 }, ..Default::default() };
        crate::Offscreen::new(&gpu, size).unwrap().draw(&mut soup(gpu, "Life:T4000,4000"), &view).unwrap()
    });
    assert!(slow == fast);
}

#[test]
fn a_long_run_on_a_tiny_board_uses_the_resident_kernel() {
    for text in ["B2/S:T64,64", "B34/S34:K50*,31"] {
        let mut life = soup(test_gpu().tuned("kernel=strip".parse().unwrap()), text);
        let Effort { dispatches, resident_dispatches, .. } = of_passes(&mut life, 5000);
        let is_available = test_gpu().info.backend != wgpu::Backend::Dx12;
        assert_eq!(resident_dispatches > 20 && dispatches < 5000, is_available, "{text}: {dispatches}");
    }
}

#[test]
fn cycles_are_skipped_between_samples_too() {
    for every in [50_000_000, 1_000_003] {
        let (mut life, mut samples) = (load("pentadecathlon", "", ""), Vec::new());
        let sample = |generation, census: Census| {
            samples.push((generation, census.population));
            Ok::<(), Error>(())
        };
        let run =
            |life: &mut Simulation| life.step_sampling(100_000_000, NonZeroU64::new(every).unwrap(), sample).unwrap();
        assert!(effort(&mut life, run).passes < 3000);
        assert_eq!((life.0.known_period(), samples.len() as u64), (Some(15), 100_000_000 / every + 1));
        let mut plain = Simulation::from_pattern(&Backend::Cpu, &Pattern::built_in("pentadecathlon").unwrap()).unwrap();
        let phases: Vec<u128> = (0..15).map(|_| (plain.census().unwrap().population, plain.step(1)).0).collect();
        assert!(samples.iter().all(|&(generation, population)| population == phases[generation as usize % 15]));
    }
}

#[test]
fn an_edit_ends_a_known_cycle() {
    let mut life = load("pentadecathlon", ":T64,64", "");
    life.step(15_000).unwrap();
    assert_eq!(life.0.known_period(), Some(15));
    life.edit(&Edit::Paste(Pattern::built_in("glider").unwrap().cells.moved(-20, 10).into())).unwrap();
    let mut plain = Simulation::from_pattern(&Backend::Cpu, &life.pattern().unwrap()).unwrap();
    life.step(45).and_then(|()| plain.step(45)).unwrap();
    assert_eq!(life.cells().unwrap(), plain.cells().unwrap());
}

#[test]
fn a_narrow_board_is_stepped_along_its_length() {
    let mut life = soup(test_gpu(), "B35/S236:T1,400000");
    let Effort { passes, stepped_cells, .. } = of_passes(&mut life, 2);
    assert!(stepped_cells / passes < 9 * 400_000, "{stepped_cells}");
}

#[test]
fn a_pass_that_is_cancelled_part_way_leaves_the_board_whole() {
    for text in ["Life:T512,2000", "Life:K500,2000*"] {
        for tuning in ["listed=0", "listed=1", "kernel=tile"] {
            let [mut stopped, mut steady] =
                [1e-7, 1e-12].map(|pace| soup(test_gpu().tuned(tuning.parse().unwrap()).timed_at(pace), text));
            let stride = stopped.0.engine().stride();
            stopped.step(stride).unwrap();
            stopped.progress().cancel();
            assert!(matches!(pollster::block_on(stopped.0.compute(stride)), Err(Error::Cancelled(_))));
            assert!(stopped.progress().reset() && stopped.generation() == stride);
            steady.step(stride).unwrap();
            for generations in [0, 3 * stride] {
                stopped.step(generations).and_then(|()| steady.step(generations)).unwrap();
                assert!(stopped.cells().unwrap() == steady.cells().unwrap(), "{text} {tuning}");
            }
        }
    }
}

#[test]
fn a_wide_rule_steps_only_what_is_near_a_change() {
    let mut life = load("bug", ":T4000,4000", "");
    life.step(4).unwrap();
    let spent = effort(&mut life, |life| life.step(20).unwrap());
    assert!((1..20 * 4000 * 4000 / 10).contains(&spent.stepped_cells), "{spent:?}");
}

#[test]
fn rules_with_two_kinds_of_neighbour_become_gates() {
    for (rule, is_looked_up) in [("WireWorld", false), ("LifeHistory", false), ("LifeSuper", true)] {
        assert_eq!(circuit::Compiled::new(rule.parse().unwrap(), true).lookup().is_some(), is_looked_up, "{rule}");
    }
}
