//! Counting, flying and naming.

use super::*;

#[test]
fn the_rarest_object_is_two_actions_away_and_the_list_lasts_until_an_edit() {
    let (mut controller, folder) = (controller("r-pentomino"), tempfile::tempdir().unwrap());
    controller.move_camera(CANVAS, 0.0);
    act(&mut controller, [Action::Board(Command::CountObjects), Action::RarestFirst(true), Action::OpenRow(0)]);
    assert_eq!(
        (controller.status.generation, controller.current_inventory().unwrap().listing.item(0).name.as_str()),
        (1103, "loaf")
    );
    controller.move_camera(CANVAS, 10.0);
    let [(loaf, true)] = controller.highlights().collect::<Vec<_>>()[..] else { panic!("there is one") };
    assert!(controller.viewpoint.visible().encloses(loaf) && controller.viewpoint.zoom() >= 8.0);

    act(
        &mut controller,
        [Action::Search("glider".into()), Action::Board(Command::GoTo(Goal::At(1_000_003))), Action::OpenRow(0)],
    );
    let mut visited = Vec::new();
    for _ in 0..7 {
        let (rect, _) = controller.highlights().find(|&(_, is_current)| is_current).unwrap();
        controller.worker.watch(Watched { selection: Some(rect.grown(1)), ..Watched::default() });
        wait_for(&mut controller, |controller| {
            controller.status.selected.is_some_and(|(counted, _)| counted == rect.grown(1))
        });
        assert_eq!(controller.status.selected.unwrap().1, 5, "a ship is marked where it has got to");
        visited.push(rect);
        act(&mut controller, [Action::Page(1)]);
    }
    assert!(visited[0] == visited[6] && !visited[1..6].contains(&visited[0]));

    act(&mut controller, [Action::UseFile(FileJob::SaveObjects, folder.path().join("list"))]);
    let text = std::fs::read_to_string(folder.path().join("list.csv")).unwrap();
    assert!(text.starts_with("apgcode,name,kind,period,population,count\nxs4_33,block,still-life,1,4,8\n"), "{text}");
    act(&mut controller, stroke(&[(900, 0)]));
    assert!(controller.current_inventory().is_none() && controller.highlights().count() == 0);
    act(&mut controller, [Action::Board(Command::Undo)]);
    assert_eq!(controller.highlights().count(), 6);
}

#[test]
fn a_count_is_cancelled_by_escape_or_says_that_the_board_does_not_settle() {
    let mut gun = controller("gosper-glider-gun");
    act(&mut gun, [Action::Board(Command::CountObjects)]);
    assert!(error(&gun).contains("not seen to settle") && gun.status.generation == 0);
    let mut controller =
        controller_with(Pattern::parse("x = 4, y = 3, rule = Seeds:T4000,4000\nob2o$2o$bobo!").unwrap(), 1 << 30);
    controller.apply(Action::Board(Command::CountObjects));
    wait_for(&mut controller, |controller| controller.long_work().is_some());
    act(&mut controller, [Action::Escape]);
    assert_eq!((controller.message.unwrap().text.as_str(), controller.status.generation), ("Cancelled", 0));
}

#[test]
fn the_object_under_the_pointer_is_named_beside_others_and_across_a_seam() {
    let text =
        "x = 400, y = 400, rule = Life:T400,400\n2o397bo9$20b2ob2o$20b2ob2o20$50bo$51bo$49b3o9$90b2o$89b2o$90bo!";
    let mut controller = controller_with(Pattern::parse(text).unwrap(), 1 << 30);
    for (x, y, name) in [
        (399, 0, Some("blinker")),
        (1, 0, Some("blinker")),
        (23, 9, Some("block")),
        (50, 32, Some("glider")),
        (90, 42, None),
        (5, 99, None),
    ] {
        let cell = Point::new(x - 200, y - 200);
        controller.worker.watch(Watched { object: Some(cell), ..Watched::default() });
        wait_for(&mut controller, |controller| controller.status.named.as_ref().is_some_and(|named| named.0 == cell));
        assert_eq!(controller.status.named.take().unwrap().1.map(|(kind, _)| kind.name.unwrap()), name, "{cell}");
    }
}
