//! Recovery copies of unsaved edits.

use std::path::Path;

use super::*;
use crate::{Rule, Soup, Symmetry, host::RecoveryStore, session::recovery::describe_copy};

fn open_window(directory: &Path, start: Start) -> Controller {
    let settings = Settings { recovery_store: Some(RecoveryStore::new(directory.into())), ..settings(start) };
    Controller::new(&test_gpu(), &Backend::Auto(Auto::on(test_gpu())), settings, || {}).block_on().unwrap()
}

fn open_empty_window(directory: &Path) -> Controller {
    open_window(directory, Start::Pattern(Arc::default()))
}

fn count_copies(directory: &Path) -> usize {
    let names = directory.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !name.starts_with('.') && !name.ends_with(".lock")).count()
}

/// Ends the session without removing its copies, and returns its board.
fn abandon(controller: Controller) -> Pattern {
    let mut board = controller.worker.stop().block_on().history.into_simulation();
    board.progress.reset();
    board.pattern().block_on().unwrap()
}

#[test]
fn an_edited_board_is_recovered_whole_in_each_format() {
    for (rule, side, extension) in [("Life", 64, "mc"), ("HighLife", 601, "pbm"), ("WireWorld", 601, "rle")] {
        let (directory, rule) = (tempfile::tempdir().unwrap(), rule.parse::<Rule>().unwrap());
        let universe = Universe::new(Edges::Klein, Size::new(side, side)).unwrap();
        let soup = Soup { rect: universe.extent(), seed: 1, density: 0.5 };
        let mut first = open_window(directory.path(), Start::Soup(rule, universe, soup, Symmetry::C1));
        act(&mut first, [Action::Board(Command::Step)].into_iter().chain(stroke(&[(0, 0)])));
        wait_for(&mut first, |_| count_copies(directory.path()) == 1);
        assert!(open_empty_window(directory.path()).recovery_copies.is_empty(), "its window is still open");
        let expected = abandon(first);

        let mut second = open_empty_window(directory.path());
        assert_eq!(second.recovery_copies[0].extension().unwrap(), extension);
        act(&mut second, [Action::Recover]);
        assert!(second.status.has_unsaved_edits && second.status.file.is_none());
        assert!(abandon(second) == expected, "{rule}");
        assert_eq!(count_copies(directory.path()), 1);
    }
}

#[test]
fn a_copy_lasts_until_its_edits_are_saved_or_undone() {
    let (directory, output_directory) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut controller = open_empty_window(directory.path());
    for last in [Command::Undo, Command::Save(output_directory.path().join("a.rle"))] {
        act(&mut controller, stroke(&[(0, 0)]));
        wait_for(&mut controller, |_| count_copies(directory.path()) == 1);
        act(&mut controller, [Action::Board(last)]);
        assert_eq!(count_copies(directory.path()), 0);
    }
}

#[test]
fn leaving_a_board_or_going_back_keeps_its_latest_edits() {
    let directory = tempfile::tempdir().unwrap();
    let mut first = open_empty_window(directory.path());
    act(&mut first, stroke(&[(0, 0), (2, 0)]).into_iter().chain([Action::Board(Command::Step)]));
    act(&mut first, stroke(&[(9, 0), (12, 0)]).into_iter().chain([Action::Board(Command::StepBack), Action::Clear]));
    act(&mut first, stroke(&[(0, 0)]).into_iter().chain([Action::Clear]));
    abandon(first);

    let mut second = open_empty_window(directory.path());
    act(&mut second, [Action::DeleteRecoveryCopy, Action::Escape, Action::DeleteRecoveryCopy, Action::Confirm]);
    let descriptions: Vec<String> = second.recovery_copies.iter().flat_map(|path| describe_copy(path)).collect();
    assert!(descriptions[0].starts_with("Generation 0, population 3, edited "), "{descriptions:?}");
    act(&mut second, [Action::Recover]);
    assert_eq!((second.status.census.population, count_copies(directory.path())), (7, 2));
}

#[test]
fn undoing_an_edit_in_the_past_keeps_the_copy_of_the_later_one() {
    let directory = tempfile::tempdir().unwrap();
    let mut first = open_empty_window(directory.path());
    act(&mut first, [Action::Board(Command::Step)].into_iter().chain(stroke(&[(0, 0), (3, 0)])));
    act(&mut first, [Action::Board(Command::StepBack)].into_iter().chain(stroke(&[(9, 9)])));
    wait_for(&mut first, |_| count_copies(directory.path()) == 2);
    act(&mut first, [Action::Board(Command::Undo)]);
    abandon(first);

    let mut second = open_empty_window(directory.path());
    act(&mut second, [Action::Recover]);
    assert_eq!((second.status.census.population, count_copies(directory.path())), (4, 1));
    // Undoing the recovery and quitting asks nothing, so it must delete nothing.
    act(&mut second, [Action::Board(Command::Undo)]);
    let finished = second.worker.stop().block_on();
    finished.recovery.unwrap().remove_copies(&finished.history);
    assert_eq!(count_copies(directory.path()), 1);
}
