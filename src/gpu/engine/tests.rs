//! Tests that drive the GPU engine below the selector, beside the CPU reference.

use pollster::block_on;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use super::*;
use crate::{
    dense::reference::Reference,
    gpu::{selector::KernelSelector, test_gpu, tile::TileConfig},
    model::rule::RuleString,
};

fn parse_spec(text: &str) -> BoardSpec {
    let RuleString { rule, universe, .. } = text.parse().unwrap();
    BoardSpec { rule, universe: universe.unwrap(), frame: universe.unwrap().board().unwrap() }
}

fn run_generations(engine: &mut impl DenseEngine, start: u64, count: u64) {
    let mut done = 0;
    while done < count {
        done += block_on(engine.step(start + done, count - done, &Progress::default())).unwrap();
    }
}

/// Small soups on a mostly empty board, so that each switch happens with tiles asleep.
#[test]
fn switching_kernels_and_shapes_at_any_generation_keeps_the_cells() {
    let tile =
        |segments, rows, lanes, depth| KernelChoice::Tile(TileConfig::new(segments, rows, lanes, depth).unwrap());
    let choices = [KernelChoice::Strip, tile(2, 2, 64, 18), tile(2, 2, 64, 48), tile(3, 6, 32, 24)];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for text in ["Life:T704,420", "Life:P700,419", "Life:K701*,420", "B03/S23:T500,300+7"] {
        let spec = parse_spec(text);
        let frame = spec.frame;
        let mut engine = block_on(GpuEngine::new(&test_gpu(), spec)).unwrap();
        let (mut reference, mut generation) = (Reference::new(spec).unwrap(), 0);
        for seed in 0..24 {
            if seed % 3 == 0 {
                let x = if seed % 2 == 0 { frame.x } else { random.random_range(frame.x..frame.right() - 9) };
                let rect = Rect::new(x, random.random_range(frame.y..frame.bottom() - 9), 9, 9);
                let grid = Soup { rect, seed, density: 0.4 }.grid(rect, &spec.rule);
                block_on(engine.write(&grid, Blend::Replace)).unwrap();
                block_on(reference.write(&grid, Blend::Replace)).unwrap();
            }
            let Stepper::Near(step) = &mut engine.stepper else { panic!("{text} has a range of 1") };
            step.selector = KernelSelector::new([*choices.choose(&mut random).unwrap()], true);
            let count = *[1, 7, 18, 48, 72, 101].choose(&mut random).unwrap();
            run_generations(&mut engine, generation, count);
            run_generations(&mut reference, generation, count);
            generation += count;
            let (found, expected) = (block_on(engine.read(frame)), block_on(reference.read(frame)));
            assert!(found.unwrap() == expected.unwrap(), "{text} at generation {generation}");
            let (found, expected) = (block_on(engine.census()), block_on(reference.census()));
            assert_eq!(found.unwrap().census, expected.unwrap().census, "{text} at generation {generation}");
        }
    }
}

#[test]
fn a_tile_that_the_device_rejects_falls_back_to_the_strip_kernel() {
    let spec = parse_spec("Life:T64,64");
    let grid = Soup { rect: spec.frame, seed: 1, density: 0.4 }.grid(spec.frame, &spec.rule);
    let mut reference = Reference::new(spec).unwrap();
    block_on(reference.write(&grid, Blend::Replace)).unwrap();
    run_generations(&mut reference, 0, 60);
    // The second board must not find the invalid pipeline in the device's cache.
    for _ in 0..2 {
        let mut engine = block_on(GpuEngine::new(&test_gpu(), spec)).unwrap();
        block_on(engine.write(&grid, Blend::Replace)).unwrap();
        let Stepper::Near(step) = &mut engine.stepper else { panic!("Life has a range of 1") };
        // No device has workgroups of this size.
        step.selector = KernelSelector::new([KernelChoice::Tile(TileConfig::new(2, 2, 4096, 30).unwrap())], true);
        run_generations(&mut engine, 0, 60);
        assert!(engine.effort().tile.is_none());
        assert!(block_on(engine.read(spec.frame)).unwrap() == block_on(reference.read(spec.frame)).unwrap());
    }
}

#[test]
fn soups_generated_on_the_device_equal_the_hosts() {
    for (text, density) in
        [("Life:T1000,90", 0.5), ("Life:P1001,90", 0.3), ("345/2/4:T640,90", 0.001), ("Life:T70,90", 0.0)]
    {
        let spec = parse_spec(text);
        let mut engine = block_on(GpuEngine::new(&test_gpu(), spec)).unwrap();
        let soup = Soup { rect: spec.frame.grown(-3), seed: u64::MAX - 5, density };
        let band = Rect { y: soup.rect.y + 5, height: 70, ..soup.rect };
        block_on(engine.generate_soup(soup, band)).unwrap();
        assert!(block_on(engine.read(band)).unwrap() == soup.grid(band, &spec.rule), "{text}");
        assert_eq!(
            block_on(engine.read(Rect { x: band.right(), width: 3, ..band })).unwrap().words().iter().max(),
            Some(&0)
        );
    }
}
