//! The step size, and recording.

use std::num::NonZeroU64;

use super::*;
use crate::session::speed::Speed;

/// Draws frames of a running board until it has had `count` new pictures, and gives their generations.
fn frames(controller: &mut Controller, count: usize) -> Vec<u64> {
    let mut generations = vec![controller.status.generation];
    while generations.len() <= count {
        controller.sync();
        generations.push(controller.status.generation);
        generations.dedup();
        controller.note_frame(1.0);
        std::thread::sleep(Duration::from_millis(2));
    }
    generations.split_off(1)
}

#[test]
fn each_frame_is_one_step_on_and_a_pause_keeps_the_phase() {
    for backend in [Backend::Auto(Auto::on(test_gpu())), Backend::Gpu(test_gpu())] {
        let mut controller = controller_on(&backend, Pattern::built_in("gosper-glider-gun").unwrap(), 1 << 30);
        act(&mut controller, [Action::SetStep(NonZeroU64::new(1110)), Action::SetSpeed(Speed::MAX)]);
        act(&mut controller, [Action::Board(Command::Step), Action::NextStep, Action::RunOrPause]);
        assert_eq!(frames(&mut controller, 3), [2221, 3331, 4441]);
        act(&mut controller, [Action::RunOrPause, Action::RunOrPause]);
        assert!(frames(&mut controller, 2).iter().all(|generation| generation % 1110 == 1));
    }
}

#[test]
fn a_recording_has_each_step_evenly_and_is_finished_by_quitting() {
    let (mut controller, folder) = (controller("glider"), tempfile::tempdir().unwrap());
    controller.move_camera(([96.0, 64.0], 1.0), 0.0);
    for (name, cause) in [("a.png", "must end in .gif or .mp4"), ("no/a.gif", "cannot write")] {
        act(&mut controller, [Action::UseFile(FileJob::Record, folder.path().join(name))]);
        controller.note_frame(1.0);
        wait_for(&mut controller, |controller| {
            error(controller).contains(cause) && controller.status.recorded.is_none()
        });
    }
    act(&mut controller, [Action::SetStep(NonZeroU64::new(4)), Action::SetSpeed("10".parse().unwrap())]);
    act(&mut controller, [Action::UseFile(FileJob::Record, folder.path().join("film"))]);
    controller.note_frame(1.0);
    wait_for(&mut controller, |controller| controller.status.recorded == Some(1));
    act(&mut controller, [Action::RunOrPause]);
    assert_eq!(frames(&mut controller, 4), [4, 8, 12, 16]);
    act(&mut controller, [Action::Quit]);
    let film = gif::Decoder::new(std::fs::File::open(folder.path().join("film.gif")).unwrap()).unwrap();
    assert_eq!((film.width(), film.height()), (96, 64));
    assert_eq!(film.into_iter().map(|frame| frame.unwrap().delay).collect::<Vec<u16>>(), [25, 10, 10, 10, 10]);
}

/// A blinker at generation 10 that got a block at generation 3 and a beehive at generation 7.
fn create_edited_board() -> Controller {
    let mut controller = controller("blinker");
    for (generation, text, x) in [(3, "2o$2o!", 20), (7, "b2o$o2bo$b2o!", 40)] {
        let commands = [Command::GoTo(Goal::At(generation)), Command::ReadPaste(text.into())];
        act(&mut controller, commands.map(Action::Board));
        act(&mut controller, [Action::Hover(Point::new(x, 0)), Action::Place]);
    }
    act(&mut controller, [Action::Board(Command::GoTo(Goal::At(10)))]);
    controller
}

#[test]
fn moving_forward_in_any_way_applies_later_edits_again() {
    let (mut controller, reset) = (create_edited_board(), Action::Board(Command::GoTo(Goal::At(0))));
    act(&mut controller, [reset.clone()]);
    assert_eq!(controller.status.next_change, Some(3));
    let populations = [(); 8].map(|()| {
        act(&mut controller, [Action::Board(Command::Step)]);
        controller.status.census.population
    });
    assert_eq!(populations, [3, 3, 7, 7, 7, 7, 13, 13]);
    for command in [Command::GoTo(Goal::At(1 << 40)), Command::Settle, Command::CountObjects] {
        act(&mut controller, [reset.clone(), Action::Board(command.clone())]);
        assert_eq!((controller.status.census.population, controller.status.next_change), (13, None), "{command:?}");
    }
    act(&mut controller, [reset, Action::SetSpeed(Speed::MAX), Action::RunOrPause]);
    wait_for(&mut controller, |controller| controller.status.generation > 100);
    assert_eq!(controller.status.census.population, 13);
}

#[test]
fn only_an_undo_or_a_new_edit_leaves_later_edits_behind() {
    let (mut controller, go_to) = (create_edited_board(), |goal| Action::Board(Command::GoTo(Goal::At(goal))));
    act(&mut controller, [go_to(5)].into_iter().chain(stroke(&[(-20, 0), (-18, 0)])));
    assert!(controller.message.as_ref().unwrap().text.contains("changes from generation 7"));
    act(&mut controller, [go_to(20)]);
    assert_eq!(controller.status.census.population, 3 + 4 + 3);
    act(&mut controller, [Action::Board(Command::Undo), Action::Board(Command::Undo), go_to(20)]);
    assert_eq!(controller.status.census.population, 13);

    let mut controller = create_edited_board();
    act(&mut controller, [Action::Board(Command::Undo), Action::Board(Command::Undo), go_to(20)]);
    assert_eq!(controller.status.census.population, 7);
}

#[test]
fn the_graph_has_only_the_populations_that_led_to_the_board() {
    let mut controller = controller("r-pentomino");
    act(&mut controller, [Command::Step, Command::Step].map(Action::Board));
    act(&mut controller, [Action::NewSoup(Some(1)), Action::Board(Command::Step)]);
    act(&mut controller, [Command::Undo, Command::Undo].map(Action::Board));
    assert_eq!(*controller.status.graph, [(0, 5), (1, 6), (2, 7)]);

    // The undo jumps from one branch to a later generation of another.
    let (mut controller, directory) = (create_edited_board(), tempfile::tempdir().unwrap());
    act(&mut controller, [Action::Board(Command::GoTo(Goal::At(0)))].into_iter().chain(stroke(&[(-20, 0), (-18, 0)])));
    act(&mut controller, [Command::Step, Command::Save(directory.path().join("a.rle"))].map(Action::Board));
    act(&mut controller, [Action::ShowUnsaved]);
    assert_eq!(*controller.status.graph, [(10, 13)]);
}

#[test]
fn a_jump_clears_the_trails_and_a_step_keeps_them() {
    let mut controller = controller("glider");
    for (command, expected) in [(Command::Step, false), (Command::GoTo(Goal::At(20)), true), (Command::StepBack, false)]
    {
        act(&mut controller, [Action::Board(command)]);
        assert_eq!(std::mem::take(&mut controller.requests.clear_trails), expected);
    }
}
