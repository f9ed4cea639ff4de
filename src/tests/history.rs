//! Undo, redo and replays.

use std::sync::Arc;

use pollster::FutureExt;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::simulation::{gpu, soup};
use crate::{
    simulation::{history::History, start::Start},
    *,
};

/// Every kind of change, then all the way back and forth again, with and without memory for shortcuts.
#[test]
fn undo_and_redo_pass_through_every_state() {
    let auto = Backend::Auto(Auto::on(gpu::test_gpu()));
    for (seed, budget, backend) in
        [(1, 1 << 30, gpu()), (2, 40_000, gpu()), (3, 1 << 30, auto.clone()), (4, 40_000, auto)]
    {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let torus = |side: i64| Universe::new(Edges::Torus, Size::new(side, side)).unwrap();
        let universe = if seed > 2 { Universe::UNBOUNDED } else { torus(100) };
        let start = |seed: u64| Start::Soup(Rule::default(), universe, soup(torus(100), seed), Symmetry::C1);
        let mut history = History::new(&backend, start(0), budget, &Progress::default()).block_on().unwrap();
        let mut states = vec![history.simulation().pattern().block_on().unwrap()];
        for round in 0..21 {
            let rect = Rect::new(random.random_range(-20..0), random.random_range(-20..0), 20, 15);
            let glider = Arc::new(Pattern::built_in("glider").unwrap().cells.moved(rect.x, rect.y));
            let generation = history.simulation().generation();
            match round % 7 {
                0 => history.edit(Edit::Paste(glider), None).block_on(),
                1 => history.go_to(generation + random.random_range(5..40), None).block_on(),
                2 => history.edit(Edit::Fill(Soup { rect, seed, density: 0.5 }), None).block_on(),
                3 => history.edit(Edit::Clear(rect), None).block_on(),
                4 => history.go_to(generation - 3, None).block_on(),
                5 => history
                    .reshape(
                        ["HighLife", "/2/3"][round % 2].parse().unwrap(),
                        [torus(60), Universe::UNBOUNDED][round % 2],
                    )
                    .block_on(),
                _ => history.start(start(round as u64)).block_on(),
            }
            .unwrap();
            states.push(history.simulation().pattern().block_on().unwrap());
        }
        for state in states.iter().rev().skip(1) {
            history.undo().block_on().unwrap();
            assert_eq!(history.simulation().pattern().block_on().unwrap(), *state);
        }
        assert_eq!(history.can_undo_and_redo(), (false, true));
        for state in &states[1..] {
            history.redo().block_on().unwrap();
            assert_eq!(history.simulation().pattern().block_on().unwrap(), *state);
        }
    }
}

#[test]
fn a_cancelled_replay_leaves_the_board_as_it_was() {
    let progress = Progress::default();
    let mut history =
        History::new(&gpu(), Start::Pattern(Pattern::built_in("acorn").unwrap().into()), 1 << 30, &progress)
            .block_on()
            .unwrap();
    history.go_to(300, None).block_on().unwrap();
    let before = history.simulation().pattern().block_on().unwrap();
    progress.cancel();
    assert!(matches!(history.go_to(200, None).block_on(), Err(Error::Cancelled(_))));
    progress.reset();
    assert_eq!(history.simulation().pattern().block_on().unwrap(), before);
}

/// A second passes at each look.
fn hurried_clock() -> std::time::Instant {
    thread_local!(static NOW: std::cell::Cell<std::time::Instant> = std::time::Instant::now().into());
    NOW.replace(NOW.get() + std::time::Duration::from_secs(1))
}

fn stopped_clock() -> std::time::Instant {
    thread_local!(static NOW: std::time::Instant = std::time::Instant::now());
    NOW.with(|now| *now)
}

fn soup_history(clock: fn() -> web_time::Instant) -> History {
    let torus = Universe::new(Edges::Torus, Size::new(400, 300)).unwrap();
    let start = Start::Soup(Rule::default(), torus, soup(torus, 3), Symmetry::C1);
    let mut history = History::new(&gpu(), start, 1 << 30, &Progress::default()).block_on().unwrap();
    history.set_clock(clock);
    history
}

#[test]
fn a_step_back_starts_from_a_checkpoint_if_running_was_slow() {
    let [(slow, slow_passes), (quick, quick_passes)] = [hurried_clock as fn() -> _, stopped_clock].map(|clock| {
        let mut history = soup_history(clock);
        for generation in [480, 960, 1000, 999] {
            history.go_to(generation, None).block_on().unwrap();
        }
        (history.simulation().pattern().block_on().unwrap(), history.simulation().engine().effort().passes)
    });
    assert!(slow == quick && slow_passes <= 39 && quick_passes > 120, "{slow_passes} {quick_passes}");
}

#[test]
fn a_replay_reads_nothing_back_for_its_edits() {
    let mut history = soup_history(stopped_clock);
    let dispatches = [0, 50].map(|edits| {
        for x in 0..edits {
            let cell = Arc::new([Point::new(x, 0)].into_iter().collect());
            history.edit(if x % 2 == 0 { Edit::Paste(cell) } else { Edit::Erase(cell) }, None).block_on().unwrap();
        }
        history.go_to(1, None).block_on().unwrap();
        history.go_to(0, None).block_on().unwrap();
        history.simulation().engine().effort().dispatches
    });
    // To merge, to commit and to wake.
    assert_eq!(dispatches[1] - dispatches[0], 3 * 50);
}
