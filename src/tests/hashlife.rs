//! Collection, and moves between engines at chosen generations.

use std::num::NonZeroU64;

use crate::{gpu::test_gpu, *};

fn soup(backend: &Backend, rule: &str, side: i64) -> Simulation {
    let soup = Soup { rect: Rect::new(-20, -31, side, side), seed: 9, density: 0.4 };
    Simulation::from_soup(backend, rule.parse().unwrap(), Universe::UNBOUNDED, soup).unwrap()
}

#[test]
fn a_tiny_memory_is_collected_and_changes_nothing() {
    for (rule, side, generations, threads) in
        [("Life", 400, 1 << 20, 1), ("Life", 900, 3001, 4), ("345/2/4", 300, 199, 2), ("B017/S1", 900, 301, 2)]
    {
        let [mut tight, mut roomy] = [1 << 20, 1 << 30].map(|bytes| {
            soup(&Backend::HashLife(HashLife::default().with_memory(bytes).with_threads(threads)), rule, side)
        });
        tight.step(generations).and_then(|()| roomy.step(generations)).unwrap();
        assert!(tight.cells().unwrap() == roomy.cells().unwrap(), "{rule}");
        let collections = [tight, roomy].map(|life| life.0.engine().effort().collections);
        assert!(collections[0] > 0 && collections[1] == 0, "{rule}: {collections:?}");
    }
}

#[test]
fn moving_between_engines_at_any_generation_changes_nothing() {
    let mut restless = Auto::on(test_gpu());
    restless.moves_at = Some(|generation| generation.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62 == 0);
    for rule in ["Life", "B01245/S0125", "345/2/6"] {
        let [mut life, mut plain] =
            [Backend::Auto(restless.clone()), Backend::Cpu].map(|backend| soup(&backend, rule, 50));
        let mut engines = vec![life.engine()];
        for every in [1, 7, 2, 13, 3, 5].map(|every| NonZeroU64::new(every).unwrap()) {
            let [found, expected] = [&mut life, &mut plain].map(|life| {
                let mut samples = Vec::new();
                life.step_sampling(27, every, |generation, census| {
                    samples.push((generation, census));
                    Ok::<(), Error>(())
                })
                .unwrap();
                life.edit(&Edit::Clear(Rect::new(0, 0, 9, 9))).unwrap();
                (samples, life.cells().unwrap())
            });
            assert!(found == expected, "{rule}");
            engines.push(life.engine());
        }
        assert!(engines.contains(&EngineKind::Gpu) && engines[1..].contains(&EngineKind::HashLife), "{engines:?}");
    }
}
