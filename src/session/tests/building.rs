//! Selections and pastes.

use super::*;
use crate::session::{action::ClipboardUse, paste::PasteMode};

fn shape(text: &str, x: i64, y: i64) -> Cells {
    Pattern::parse(text).unwrap().cells.moved(x, y)
}

fn both(mut one: Cells, other: &Cells) -> Cells {
    other.for_each_run(|run| one.add(run));
    one
}

fn board(cells: Cells, universe: &str) -> Controller {
    let header = crate::Header { universe: universe.parse().unwrap(), ..Default::default() };
    controller_with(Pattern { cells, header }, 1 << 30)
}

fn paste(text: &str) -> Action {
    Action::Clipboard(ClipboardUse::Paste, text.into())
}

const GLIDER: &str = "bo$2bo$3o!";

#[test]
fn each_change_to_a_selection_is_exact_and_is_one_undo_that_takes_the_selection_back() {
    let (rect, block) = (Rect::new(-1, 0, 7, 4), shape("2o$2o!", 20, 20));
    let drag =
        vec![Action::DragSelection(Point::new(1, 1)), Action::DragSelection(Point::new(-9, 4)), Action::DropSelection];
    let cases = [
        (drag, shape(GLIDER, -9, 4), rect.moved(-9, 4)),
        (vec![Action::Nudge(Point::new(0, -1))], shape(GLIDER, 0, -1), rect.moved(0, -1)),
        (vec![Action::Turn(Turn::LeftRight)], shape("bo$o$3o!", 2, 0), rect),
        (vec![Action::Turn(Turn::UpDown)], shape("3o$2bo$bo!", 0, 1), rect),
        (vec![Action::Turn(Turn::Clockwise)], shape("o$obo$2o!", 1, 0), Rect::new(0, -1, 4, 7)),
        (vec![Action::Turn(Turn::Anticlockwise)], shape("b2o$obo$2bo!", 0, 2), Rect::new(0, -1, 4, 7)),
        (vec![Action::Advance], shape("obo$b2o$bo!", 0, 1), rect),
    ];
    for universe in [":P0,0", ":T64,64"] {
        for (actions, expected, selection) in cases.clone() {
            let start = both(shape(GLIDER, 0, 0), &block);
            let mut controller = board(start.clone(), universe);
            act(&mut controller, [Action::Select(rect)].into_iter().chain(actions.clone()));
            assert_eq!((controller.selection, controller.status.generation), (Some(selection), 0), "{actions:?}");
            act(&mut controller, [Action::Board(Command::Undo)]);
            assert_eq!((controller.selection, controller.status.can_undo), (Some(rect), false), "{actions:?}");
            assert_eq!(controller.status.census, Census { population: 9, bounds: start.bounds() });
            act(&mut controller, [Action::Board(Command::Redo)]);
            assert_eq!(controller.selection, Some(selection));
            assert_eq!(cells(controller), both(expected, &block), "{actions:?}");
        }
    }
}

#[test]
fn keys_in_a_rush_take_a_selection_over_other_cells_and_leave_those_whole() {
    let block = shape("2o$2o!", 6, 1);
    let mut controller = board(both(shape(GLIDER, 0, 0), &block), ":P0,0");
    controller.apply(Action::Select(Rect::new(0, 0, 4, 3)));
    let moves =
        [vec![Action::Nudge(Point::new(1, 0)); 6], vec![Action::Turn(Turn::Clockwise); 4], vec![Action::Advance; 4]];
    moves
        .concat()
        .into_iter()
        .chain(vec![Action::Nudge(Point::new(1, 0)); 10])
        .for_each(|action| controller.apply(action));
    settle(&mut controller);
    assert_eq!(cells(controller), both(shape(GLIDER, 17, 1), &block));
}

#[test]
fn a_selection_is_counted_shrunk_and_cleared_outside_and_stays_on_the_board() {
    let mut controller = board(both(shape(GLIDER, 0, 0), &shape("o19bo9$o!", -10, -5)), ":P40,40");
    let rect = Rect::new(-2, -2, 9, 9);
    controller.worker.watch(Watched { selection: Some(rect), ..Watched::default() });
    wait_for(&mut controller, |controller| controller.status.selected == Some((rect, 5)));
    act(&mut controller, [Action::Select(rect), Action::Shrink, Action::Nudge(Point::new(18, 0))]);
    assert!(error(&controller).contains("past the edge") && controller.selection == Some(Rect::new(0, 0, 3, 3)));
    act(&mut controller, [Action::ClearOutside]);
    assert_eq!(controller.status.census.population, 5);
    act(&mut controller, [Action::Board(Command::Undo)]);
    assert_eq!((controller.status.census.population, controller.status.can_undo), (8, false));
}

#[test]
fn a_paste_lands_as_or_copy_or_xor_in_one_undo() {
    for universe in [":P0,0", ":T64,64"] {
        for (mode, expected) in PasteMode::ALL.into_iter().zip(["4o!", "ob2o!", "b3o!"]) {
            let mut controller = board(shape("2obo!", 0, 0), universe);
            act(
                &mut controller,
                [paste("obo!"), Action::SetPasteMode(mode), Action::Hover(Point::new(1, 0)), Action::Place],
            );
            act(&mut controller, [Action::Board(Command::Undo)]);
            assert_eq!((controller.status.census.population, controller.status.can_undo), (3, false));
            act(&mut controller, [Action::Board(Command::Redo)]);
            assert_eq!(cells(controller), shape(expected, 0, 0), "{mode:?}");
        }
    }
}

#[test]
fn a_stamp_is_nudged_and_advanced_and_enter_places_it() {
    let mut controller = controller("");
    act(&mut controller, [Action::Board(Command::Stamp("glider".into())), Action::Hover(Point::new(11, 1))]);
    act(
        &mut controller,
        [vec![Action::Nudge(Point::new(0, -1))], vec![Action::Advance; 4], vec![Action::RunOrPause]].concat(),
    );
    assert!(controller.paste.is_none() && !controller.running);
    assert_eq!(cells(controller), shape(GLIDER, 11, 0));
}

#[test]
fn the_clipboards_rule_is_taken_by_an_empty_board_and_by_opening_it() {
    let (mut controller, post) = (controller(""), "x = 3, y = 1, rule = B36/S23:T30,30\n3o!");
    let rule = |controller: &Controller| format!("{}{}", controller.status.rule, controller.status.universe);
    for ending in [vec![Action::Escape], vec![Action::Place, Action::Board(Command::Undo)]] {
        act(&mut controller, [paste(post)].into_iter().chain(ending));
        assert_eq!((rule(&controller), controller.status.can_undo), ("B3/S23".into(), false));
    }
    act(&mut controller, [paste(post), Action::Place]);
    assert_eq!((rule(&controller), controller.status.census.population), ("B36/S23".into(), 3));
    act(&mut controller, [paste("3o!")]);
    assert!(controller.message.is_none(), "it names no rule");
    act(&mut controller, [paste("x = 3, y = 1, rule = B3/S23\n3o!")]);
    assert!(controller.message.take().unwrap().text.contains("rules differ") && rule(&controller) == "B36/S23");
    act(&mut controller, [Action::Clipboard(ClipboardUse::Open, post.into())]);
    assert_eq!((rule(&controller), controller.status.census.population), ("B36/S23:T30,30".into(), 3));
}

#[test]
fn a_placed_paste_is_selected_and_leaves_what_it_lies_on() {
    for last in [Action::ClearSelection, Action::Cut] {
        let mut controller = controller("pulsar");
        act(&mut controller, [paste(GLIDER), Action::Hover(Point::new(3, 3)), Action::Place]);
        assert_eq!(controller.selection, Some(Rect::new(2, 2, 3, 3)));
        act(&mut controller, [Action::Nudge(Point::new(1, 0)), last]);
        assert!(controller.requests.copy.take().is_none_or(|text| text.trim().ends_with(GLIDER)));
        assert_eq!(cells(controller), Pattern::built_in("pulsar").unwrap().cells);
    }
}
