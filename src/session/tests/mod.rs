//! The controller and its session, with no window.

mod browsing;
mod building;
mod links;
mod objects;
mod recovery;
mod time;
mod viewing;

use std::{sync::Arc, time::Duration};

use pollster::FutureExt;

use super::{
    action::{Action, FileJob},
    brush::Segment,
    controller::{Controller, Dialog, Settings},
    messages::{Command, Goal, Watched},
    paste::Turn,
};
use crate::{
    Auto, Backend, Cells, Census, Edges, Pattern, Point, Rect, Size, Universe, engine::Picture, gpu::test_gpu,
    simulation::start::Start,
};

const CANVAS: ([f64; 2], f64) = ([800.0, 600.0], 1.0);

fn controller_with(pattern: Pattern, history_bytes: u64) -> Controller {
    controller_on(&Backend::Auto(Auto::on(test_gpu())), pattern, history_bytes)
}

fn controller_on(backend: &Backend, pattern: Pattern, history_bytes: u64) -> Controller {
    let settings = Settings { history_bytes, ..settings(Start::Pattern(Arc::new(pattern))) };
    Controller::new(backend.gpu().unwrap(), backend, settings, || {}).block_on().unwrap()
}

fn settings(start: Start) -> Settings {
    Settings {
        rule_folders: Vec::new(),
        start,
        catalogue: None,
        preferences: Default::default(),
        file: None,
        framing: Default::default(),
        theme: Default::default(),
        trails: None,
        goal: None,
        running: false,
        tempo: Default::default(),
        history_bytes: 1 << 30,
        recovery_store: None,
    }
}

pub fn controller(name: &str) -> Controller {
    controller_with(Pattern::built_in(name).unwrap_or_default(), 1 << 30)
}

pub fn settle(controller: &mut Controller) {
    wait_for(controller, Controller::is_idle);
}

pub fn wait_for(controller: &mut Controller, condition: impl Fn(&Controller) -> bool) {
    for _ in 0..60_000 {
        controller.sync();
        if condition(controller) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("the worker did not get there");
}

pub fn act(controller: &mut Controller, actions: impl IntoIterator<Item = Action>) {
    for action in actions {
        controller.apply(action);
        settle(controller);
    }
}

fn cells(controller: Controller) -> Cells {
    let mut finished = controller.worker.stop().block_on();
    finished.history.simulation().progress = Default::default();
    pollster::block_on(finished.history.simulation().cells()).unwrap()
}

fn stroke(points: &[(i64, i64)]) -> Vec<Action> {
    points
        .iter()
        .map(|&(x, y)| Action::Paint { to: Point::new(x, y), erase: false })
        .chain([Action::EndStroke])
        .collect()
}

pub fn error(controller: &Controller) -> &str {
    controller.message.as_ref().filter(|message| message.is_error).map_or("", |message| &message.text)
}

#[test]
fn a_fast_stroke_has_no_gaps_and_is_undone_as_one() {
    let mut controller = controller("");
    act(&mut controller, stroke(&[(0, 0), (300, 7), (300, -90)]));
    assert_eq!(controller.status.census.population, 301 + 97);
    act(&mut controller, [Action::Board(Command::Undo)]);
    assert_eq!(controller.status.census.population, 0);
    act(&mut controller, [Action::Board(Command::Redo)]);
    // It starts on a live cell, so it erases.
    act(&mut controller, stroke(&[(300, -90), (300, -81)]));
    assert_eq!(controller.status.census.population, 301 + 97 - 10);
}

#[test]
fn a_brush_covers_its_square_and_stays_on_the_board() {
    let segment = Segment { from: Point::new(0, 0), to: Point::new(10, 0), brush: 5, state: 1 };
    assert_eq!(segment.cells(Rect::new(-50, -50, 100, 100)), Rect::new(-2, -2, 15, 5).points().collect());
    assert_eq!(segment.cells(Rect::new(0, 0, 4, 4)), Rect::new(0, 0, 4, 3).points().collect());
}

#[test]
fn stepping_back_and_resetting_return_to_earlier_generations() {
    let mut controller = controller("r-pentomino");
    act(&mut controller, [Command::GoTo(Goal::At(1104)), Command::StepBack, Command::StepBack].map(Action::Board));
    assert_eq!((controller.status.generation, controller.status.census.population), (1102, 118));
    act(&mut controller, [Action::Board(Command::GoTo(Goal::At(0)))]);
    assert_eq!(cells(controller), Pattern::built_in("r-pentomino").unwrap().cells);
}

#[test]
fn a_cut_comes_back_turned_through_the_clipboard() {
    let mut controller = controller("glider");
    act(&mut controller, [Action::SelectAll, Action::Cut]);
    let text = controller.requests.copy.take().unwrap();
    assert_eq!((text.as_str(), controller.status.census.population), ("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n", 0));
    let post = format!("Code: Select all\n{text}");
    act(
        &mut controller,
        [
            Action::Board(Command::ReadPaste(post)),
            Action::Turn(Turn::Clockwise),
            Action::Hover(Point::new(5001, 1)),
            Action::Place,
        ],
    );
    assert_eq!(cells(controller), Pattern::parse("o$obo$2o!").unwrap().cells.moved(5000, 0));
}

#[test]
fn clear_soup_open_and_a_shrinking_resize_can_be_undone() {
    let small = Universe::new(Edges::Dead, Size::new(8, 8)).unwrap();
    for action in [
        Action::Clear,
        Action::NewSoup(Some(1)),
        Action::Open("acorn".into()),
        Action::Board(Command::Reshape(Default::default(), small)),
    ] {
        let mut controller = controller("pulsar");
        act(&mut controller, [action]);
        assert_ne!(controller.status.census.population, 48);
        act(&mut controller, [Action::Board(Command::Undo)]);
        assert_eq!(cells(controller), Pattern::built_in("pulsar").unwrap().cells);
    }
}

#[test]
fn what_the_history_cannot_hold_is_asked_about_first() {
    let mut controller = controller_with(Pattern::built_in("pulsar").unwrap(), 0);
    act(&mut controller, [Action::Clear]);
    assert!(matches!(controller.dialog, Some(Dialog::Forget(_))));
    assert_eq!(controller.status.census.population, 48);
    act(&mut controller, [Action::Confirm]);
    assert_eq!(controller.status.census.population, 0);
}

#[test]
fn quitting_asks_until_the_edits_are_saved() {
    let (mut controller, folder) = (controller(""), tempfile::tempdir().unwrap());
    act(&mut controller, stroke(&[(0, 0)]));
    act(&mut controller, [Action::Quit]);
    assert!(controller.dialog == Some(Dialog::Quit) && controller.requests.exit.is_none());
    let save = Action::UseFile(FileJob::Save, folder.path().join("dot"));
    act(&mut controller, [save.clone(), save]);
    assert!(matches!(controller.dialog, Some(Dialog::Replace(..))));
    act(&mut controller, [Action::Escape, Action::Quit]);
    assert!(matches!(controller.requests.exit, Some(Ok(()))));
    assert_eq!(Pattern::open(folder.path().join("dot.rle")).unwrap().cells.population(), 1);
}

#[test]
fn an_edit_that_is_redone_after_a_save_is_unsaved() {
    let (mut controller, folder) = (controller(""), tempfile::tempdir().unwrap());
    act(&mut controller, stroke(&[(0, 0)]));
    act(&mut controller, [Command::Undo, Command::Save(folder.path().join("a.rle"))].map(Action::Board));
    assert!(!controller.status.has_unsaved_edits);
    act(&mut controller, [Action::Board(Command::Redo)]);
    assert!(controller.status.has_unsaved_edits);
}

#[test]
fn saving_first_goes_on_to_quit_and_a_files_name_follows_undo() {
    let (mut controller, folder) = (controller(""), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.rle");
    act(&mut controller, stroke(&[(0, 0)]));
    act(
        &mut controller,
        [Action::Quit, Action::ChooseFile(FileJob::Save), Action::UseFile(FileJob::Save, path.clone())],
    );
    assert!(matches!(controller.requests.exit, Some(Ok(()))));
    act(&mut controller, [Action::Open("glider".into())]);
    assert_eq!(controller.status.file, None);
    act(&mut controller, [Action::Board(Command::Undo)]);
    assert_eq!(controller.status.file, Some(path));
}

#[test]
fn a_copy_too_large_for_the_clipboard_pastes_within_the_window() {
    let mut controller = controller("");
    let rect = Rect::new(0, 0, 4000, 4000);
    controller.density = 1.0;
    act(&mut controller, [Action::Select(rect), Action::FillSelection, Action::Cut]);
    let text = controller.requests.copy.take().unwrap();
    assert!(text.len() < 200 && controller.status.census.population == 0);
    act(
        &mut controller,
        [Action::Board(Command::ReadPaste(text)), Action::Hover(Point::new(2000, 2000)), Action::Place],
    );
    assert_eq!((controller.status.census.population, controller.status.census.bounds), (16_000_000, Some(rect)));
}

#[test]
fn errors_are_shown_and_leave_the_board_as_it_was() {
    let mut controller = controller("glider");
    let huge = Universe::new(Edges::Torus, Size::new(9_000_000, 9_000_000)).unwrap();
    let failures = [
        (Action::Open("no/such.rle".into()), "cannot read"),
        (Action::Board(Command::ReadPaste("hello there".into())), "line 1"),
        (Action::Board(Command::Reshape(Default::default(), huge)), "too large"),
        (Action::Copy, "nothing is selected"),
    ];
    for (action, words) in failures {
        act(&mut controller, [action]);
        assert!(error(&controller).contains(words), "{}", error(&controller));
    }
    assert_eq!(cells(controller), Pattern::built_in("glider").unwrap().cells);
}

#[test]
fn long_work_can_be_cancelled() {
    let mut controller = controller_with(Pattern::parse("x = 4, y = 3, rule = Seeds\nob2o$2o$bobo!").unwrap(), 1 << 30);
    controller.apply(Action::Board(Command::GoTo(Goal::At(1 << 40))));
    wait_for(&mut controller, |controller| controller.long_work().is_some() && controller.status.generation > 0);
    act(&mut controller, [Action::RunOrPause]);
    assert!((1..1 << 40).contains(&controller.status.generation));
    assert_eq!(controller.message.unwrap().text, "Cancelled");
}

#[test]
fn it_runs_pauses_and_follows_a_spaceship() {
    let mut controller = controller("lwss");
    controller.move_camera(CANVAS, 0.0);
    act(&mut controller, [Action::SetSpeed(crate::session::speed::Speed::MAX), Action::RunOrPause]);
    wait_for(&mut controller, |controller| controller.status.generation > 3000);
    act(&mut controller, [Action::RunOrPause]);
    controller.move_camera(CANVAS, 10.0);
    assert!(controller.viewpoint.visible().encloses(controller.status.census.bounds.unwrap()));
    act(&mut controller, [Action::SelectAll, Action::Identify]);
    assert!(controller.message.unwrap().text.contains("c/2 orthogonal"));
}

#[test]
fn zooming_keeps_the_cell_under_the_cursor() {
    let mut controller = controller("glider");
    let before = controller.viewpoint.viewport.camera.place([200.0, -120.0]);
    controller.apply(Action::Zoom(0.3, [200.0, -120.0]));
    let after = controller.viewpoint.viewport.camera.place([200.0, -120.0]);
    assert!((0..2).all(|axis| (before[axis] - after[axis]).abs() < 1e-9));
}

fn asks_before_quitting(controller: &mut Controller) -> bool {
    act(controller, [Action::Quit]);
    assert_ne!(controller.dialog.is_some(), controller.requests.exit.take().is_some());
    controller.dialog.take().is_some()
}

#[test]
fn saving_first_asks_again_about_an_earlier_drawing_and_leads_back_to_it() {
    let (mut controller, folder) = (controller(""), tempfile::tempdir().unwrap());
    act(&mut controller, stroke(&[(0, 0)]));
    let drawing = controller.status.census;
    act(&mut controller, [Action::NewSoup(Some(1)), Action::NewSoup(Some(2))]);
    act(&mut controller, stroke(&[(5, 5)]));
    let soup = controller.status.census;
    let save = Action::UseFile(FileJob::Save, folder.path().join("soup.rle"));
    act(&mut controller, [Action::Quit, Action::ChooseFile(FileJob::Save), save]);
    assert!(controller.dialog == Some(Dialog::Quit) && controller.requests.exit.is_none());
    assert!(!controller.status.shows_unsaved_edits);
    act(&mut controller, [Action::ShowUnsaved]);
    assert!(controller.status.shows_unsaved_edits && controller.dialog.is_none());
    assert_eq!(controller.status.census, drawing);
    act(&mut controller, [(); 3].map(|()| Action::Board(Command::Redo)));
    assert_eq!(controller.status.census, soup);
}

#[test]
fn saving_one_board_does_not_excuse_the_drawing_on_another() {
    let (mut controller, folder) = (controller(""), tempfile::tempdir().unwrap());
    let save = |name: &str| Action::Board(Command::Save(folder.path().join(name)));
    act(&mut controller, [stroke(&[(0, 0)]), stroke(&[(5, 5)])].concat());
    act(&mut controller, [Action::NewSoup(Some(1)), save("soup.rle")]);
    assert!(asks_before_quitting(&mut controller));
    act(&mut controller, [Action::Board(Command::Undo), save("drawing.rle"), Action::Board(Command::Redo)]);
    assert!(!asks_before_quitting(&mut controller));
}

#[test]
fn a_stroke_on_a_running_board_is_exact_and_is_one_undo() {
    let mut controller = controller("glider");
    act(&mut controller, [Action::SetBrush(2), Action::SetSpeed("300".parse().unwrap()), Action::RunOrPause]);
    // Each piece is a block, and they are too far apart for the stroke between them to be drawn.
    for x in [-100, -110, -120] {
        let generation = controller.status.generation;
        wait_for(&mut controller, |controller| controller.status.generation > generation + 2);
        let segment = Segment { from: Point::new(x, 0), to: Point::new(x, 0), brush: 2, state: 1 };
        act(&mut controller, [Action::Board(Command::Paint { stroke: 7, segment, erase: false })]);
    }
    let generation = controller.status.generation;
    wait_for(&mut controller, |controller| controller.status.generation > generation + 2);
    act(&mut controller, [Action::RunOrPause]);
    assert_eq!(controller.status.census.population, 5 + 3 * 4);
    let drawn = (controller.status.generation, controller.status.census);
    act(&mut controller, [Action::Board(Command::Undo)]);
    assert!(controller.status.census.population == 5 && controller.status.generation > 0);
    act(&mut controller, [Action::Board(Command::Redo)]);
    assert_eq!((controller.status.generation, controller.status.census), drawn);
}

#[test]
fn quitting_drops_the_work_that_waits_but_not_an_edit() {
    let mut controller = controller("gosper-glider-gun");
    let endless = Action::Board(Command::GoTo(Goal::At(1 << 60)));
    for action in [vec![Action::Identify, endless.clone()], stroke(&[(-90, 0)]), vec![endless]].concat() {
        controller.apply(action);
    }
    assert!(asks_before_quitting(&mut controller));
}

#[test]
fn go_to_skips_cycles_and_until_stable_follows_a_growing_frame() {
    let mut controller = controller("pentadecathlon");
    act(&mut controller, [Action::Board(Command::GoTo(Goal::At(15_000_000_000_000)))]);
    assert_eq!(cells(controller), Pattern::built_in("pentadecathlon").unwrap().cells);

    let mut controller = controller_on(&Backend::Gpu(test_gpu()), Pattern::built_in("lwss").unwrap(), 1 << 20);
    let Picture::Board(board) = controller.status.picture.clone() else { panic!("it is on the GPU") };
    let first = board.get().frame;
    controller.apply(Action::Board(Command::Settle));
    wait_for(&mut controller, |controller| controller.status.census.bounds.unwrap().right() < first.x);
    assert!(board.get().frame.x < first.x - 500);
    act(&mut controller, [Action::Quit]);
}

#[test]
fn a_board_that_cannot_be_drawn_is_reported_once_and_can_still_be_saved() {
    let mut controller = controller("");
    act(&mut controller, stroke(&[(0, 0)]));
    let no_memory = || Err(crate::EngineError::TooLarge { size: Size::new(9, 9), cause: "no memory".into() });
    assert_eq!([no_memory(), no_memory()].map(|outcome| controller.note_drawing(outcome)), [true, false]);
    assert!(error(&controller).contains("no memory") && asks_before_quitting(&mut controller));
}

#[test]
fn edits_are_rescued_from_a_lost_device() {
    let (gpu, folder) = (crate::Gpu::new().unwrap(), tempfile::tempdir().unwrap());
    let mut controller = controller_on(&Backend::Gpu(gpu.clone()), Pattern::built_in("glider").unwrap(), 1 << 30);
    act(&mut controller, [vec![Action::Board(Command::GoTo(Goal::At(8)))], stroke(&[(-9, 0), (-7, 0)])].concat());
    act(&mut controller, [Action::NewSoup(Some(1))]);
    gpu.device.destroy();
    act(&mut controller, [Action::Board(Command::Step)]);
    assert!(matches!(controller.requests.exit, Some(Err(_))));
    let mut history = controller.worker.stop().block_on().history;
    let rescue = crate::session::rescue::rescue(&mut history, folder.path(), || crate::Backend::Cpu);
    assert_eq!(Pattern::open(pollster::block_on(rescue).unwrap()).unwrap().cells.population(), 5 + 3);
}

#[test]
fn far_from_the_origin_the_camera_is_exact_and_edits_undo() {
    let far = Point::new((1 << 61) + 12_345, -(1 << 60) - 7);
    let block = Pattern::built_in("block").unwrap().cells.moved(far.x, far.y);
    let mut controller = controller_with(Pattern { cells: block.clone(), ..Pattern::default() }, 1 << 30);
    controller.move_camera(CANVAS, 0.0);
    assert_eq!(controller.viewpoint.viewport.cell([-1.0, -1.0]), far);
    act(&mut controller, [Action::Zoom(1e-6, [-1.0, -1.0]), Action::Zoom(1e6, [-1.0, -1.0]), Action::Pan([96.0, 0.0])]);
    assert_eq!(controller.viewpoint.viewport.cell([-1.0, -1.0]), Point { x: far.x + 3, ..far });
    act(&mut controller, stroke(&[(far.x + 9, far.y), (far.x + 11, far.y)]));
    act(&mut controller, [Command::GoTo(Goal::At(1 << 50)), Command::StepBack].map(Action::Board));
    assert_eq!(controller.status.census.bounds, Some(Rect::new(far.x, far.y - 1, 11, 3)));
    act(&mut controller, [Command::Undo, Command::Undo, Command::Undo].map(Action::Board));
    assert_eq!(cells(controller), block);
}

#[test]
fn a_vast_selection_is_cut_turned_and_pasted() {
    let mut controller = controller("gosper-glider-gun");
    act(&mut controller, [Action::Board(Command::GoTo(Goal::At(30 << 35))), Action::SelectAll]);
    let Census { population, bounds } = controller.status.census;
    act(&mut controller, [Action::Cut]);
    assert_eq!(controller.status.census.population, 0);
    let text = controller.requests.copy.take().unwrap();
    act(
        &mut controller,
        [
            Action::Board(Command::ReadPaste(text)),
            Action::Turn(Turn::Clockwise),
            Action::Hover(Point::new(5, 5)),
            Action::Place,
        ],
    );
    assert_eq!(controller.status.census.bounds.unwrap().size(), bounds.unwrap().transposed().size());
    act(&mut controller, [Action::Board(Command::GoTo(Goal::Ahead(300)))]);
    assert_eq!(controller.status.census.population, population + 50);
}

#[test]
fn any_state_is_drawn_picked_and_read_and_marks_survive_a_paste_and_an_undo() {
    let mut controller = controller("history-pulsar");
    let (before, at) = (controller.status.census.population, Point::new(40, 40));
    act(&mut controller, [Action::SetState(4)].into_iter().chain(stroke(&[(40, 40)])));
    controller.worker.watch(Watched { cell: Some(at), ..Watched::default() });
    wait_for(&mut controller, |controller| controller.status.watched == Some((at, 4)));
    act(&mut controller, [Action::Board(Command::Pick(Point::new(4, 0)))]);
    assert_eq!(controller.drawing_state(), 2);
    let paste = Command::ReadPaste("x = 1, y = 1, rule = LifeHistory\nE!".into());
    act(&mut controller, [Action::Board(paste), Action::Hover(at), Action::Place]);
    assert_eq!(controller.status.watched, Some((at, 5)));
    act(&mut controller, [Action::Board(Command::FindRule("Bugs".into())), Action::Board(Command::Undo)]);
    assert_eq!((controller.status.watched, controller.status.census.population), (Some((at, 5)), before + 1));
}

#[test]
fn a_turned_or_flipped_hexagonal_paste_is_the_same_object() {
    use crate::{render::lattice::Lattice, session::paste::Paste};
    let pattern = Pattern::built_in("hexagonal-oscillator").unwrap();
    let start = Paste::centred(pattern.cells.clone(), pattern.header.rule).unwrap();
    let turned = |turns: &[Turn]| {
        turns.iter().fold(start.clone(), |paste, &turn| {
            Paste::centred(turn.apply(&paste.cells, Lattice::Hexagonal).unwrap(), paste.rule).unwrap()
        })
    };
    for turn in [Turn::Clockwise, Turn::Anticlockwise, Turn::LeftRight, Turn::UpDown] {
        let pattern = Pattern { cells: (*turned(&[turn]).cells).clone(), ..pattern.clone() };
        let mut life = crate::Simulation::from_pattern(&Backend::Cpu, &pattern).unwrap();
        assert_eq!(life.step_until_stable(7).unwrap(), Some(6), "{turn:?}");
    }
    assert!(turned(&[Turn::Clockwise; 6]) == start && turned(&[Turn::Clockwise, Turn::Anticlockwise]) == start);
    assert!(turned(&[Turn::Clockwise; 3]) == turned(&[Turn::LeftRight, Turn::UpDown]));
}
