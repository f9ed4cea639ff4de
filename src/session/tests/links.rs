//! Links: what Share writes, and what a page makes of an address.

use super::*;
use crate::{Rule, formats::link, options::address::Address};

fn open(address: &str) -> anyhow::Result<Controller> {
    let (mut address, gpu) = (Address::parse(address)?, test_gpu());
    let settings = address.start(1 << 30).map(|start| address.window.settings(start, Default::default()))?;
    let mut controller = Controller::new(&gpu, &address.window.engine.backend_on(&gpu), settings, || {}).block_on()?;
    settle(&mut controller);
    controller.move_camera(CANVAS, 0.0);
    Ok(controller)
}

fn refusal(address: &str) -> String {
    format!("{:#}", open(address).err().unwrap())
}

/// Shares the board, checks that the link opens the same, and gives the link.
fn shared(mut controller: Controller) -> String {
    act(&mut controller, [Action::Share]);
    let link = controller.requests.share.take().unwrap();
    let whole = |controller: Controller| {
        let (view, about) = ((controller.sight(1.0), controller.tempo), controller.status.about.name.clone());
        let mut board = controller.worker.stop().block_on().history.into_simulation();
        board.progress.reset();
        (view, about, board.pattern().block_on().unwrap())
    };
    assert_eq!(whole(open(&link).unwrap()), whole(controller), "{link}");
    link
}

#[test]
fn an_address_takes_the_windows_options() {
    let status = open("?pattern=r-pentomino&paused&goto=1,103").unwrap().status;
    assert_eq!((status.generation, status.census.population), (1103, 116));
    let controller = open("?size=64x48&seed=7&rule=HighLife&paused=false&fbclid=x&json").unwrap();
    let status = &controller.status;
    assert_eq!((format!("{}{}", status.rule, status.universe), status.seed), ("B36/S23:T64,48".into(), Some(7)));
    assert!(controller.running);
    assert!(Address::parse("?sead=7").unwrap().notices[0].contains("'sead'"));
}

#[test]
fn a_board_that_has_only_run_is_shared_as_its_start() {
    for board in ["size=200x100&edges=klein&density=0.3", "size=40&edges=unbounded&symmetry=D4", "size=64&rule=345/2/4"]
    {
        let link =
            shared(open(&format!("?{board}&seed=7&goto=30&paused&zoom=5&center=3,-4&theme=paper&step=8")).unwrap());
        assert!(link.contains("seed=7") && !link.contains('#'), "{link}");
    }
    let gun = open("?pattern=gosper-glider-gun&goto=1e12&paused&zoom=0.001&center=0,0&speed=max").unwrap();
    assert!(shared(gun).len() < 600);
    let mut soup = open("?size=1000&seed=7&paused&center=0,0").unwrap();
    let reshape = Command::Reshape("HighLife".parse().unwrap(), soup.status.universe);
    act(&mut soup, [Action::Board(reshape), Action::Board(Command::Step)]);
    assert!(shared(soup).contains("B36"));
}

#[test]
fn a_board_that_was_changed_is_shared_as_its_cells_with_its_rule_file() {
    let mut edited = open("?size=64&seed=7&goto=9&paused&center=0,0").unwrap();
    act(&mut edited, [Action::Select(Rect::new(0, 0, 9, 9)), Action::ClearSelection]);
    assert!(shared(edited).contains("#rle="));
    let rule =
        Rule::from_rule_file("@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,2\n");
    let mut controller = open("?size=32&seed=1&paused&center=0,0").unwrap();
    let reshape = Command::Reshape(rule.unwrap(), controller.status.universe);
    act(&mut controller, [Action::Board(reshape)]);
    assert!(shared(controller).contains("#rle="));
}

#[test]
fn too_much_is_neither_shared_nor_opened() {
    let mut large = open("?size=1000&seed=7&paused").unwrap();
    act(&mut large, [Action::Select(Rect::new(0, 0, 9, 9)), Action::ClearSelection, Action::Share]);
    assert!(large.requests.share.is_none() && error(&large).contains("too large for a link"));
    assert!(refusal(&format!("?pattern={}", "a".repeat(link::MOST_CHARACTERS))).contains("too long"));
    let (mut bomb, text) = (Vec::new(), format!("x = 1, y = 1\no{}!", " ".repeat(5 << 20)));
    std::io::copy(&mut flate2::read::GzEncoder::new(text.as_bytes(), Default::default()), &mut bomb).unwrap();
    let packed = base64::Engine::encode(&base64::prelude::BASE64_URL_SAFE_NO_PAD, bomb);
    assert!(refusal(&format!("#rle={packed}")).contains("too large"));
}

#[test]
fn a_bad_link_names_its_fault() {
    let packed = link::pack(&Pattern::built_in("gosper-glider-gun").unwrap()).unwrap();
    for length in 0..packed.len() {
        assert!(refusal(&format!("#rle={}", &packed[..length])).contains("cut short"), "{length}");
    }
    assert!(refusal("?density=2").contains("from 0 to 1"));
    assert!(refusal("?pattern=--help").contains("--help"));
    assert!(refusal("?pattern=glider&seed=1").contains("seed"));
}

#[test]
fn a_fitted_view_stays_fitted() {
    assert!(shared(open("?pattern=gosper-glider-gun&paused").unwrap()).contains("zoom=fit"));
}

#[test]
fn sharing_and_opening_do_not_wait_for_a_long_run() {
    for action in [Action::Share, Action::Open("glider".into())] {
        let mut controller = open("?size=256&seed=1&rule=Seeds&paused").unwrap();
        controller.apply(Action::Board(Command::GoTo(Goal::At(u64::MAX))));
        wait_for(&mut controller, |controller| controller.long_work().is_some());
        act(&mut controller, [action]);
        assert!(controller.requests.share.is_some() || controller.status.census.population == 5);
    }
}

#[test]
fn a_truncated_shared_link_is_refused() {
    for board in ["size=64&seed=1234567&center=0,0", "pattern=glider"] {
        let link = shared(open(&format!("?{board}&paused")).unwrap());
        for length in "?shared".len()..link.len() {
            assert!(refusal(&link[..length]).contains("cut short"), "{}", &link[..length]);
        }
        assert!(open(&format!("{link}).")).is_ok() && open(&format!("{link}&fbclid=x")).is_ok());
    }
}

#[test]
fn a_shared_view_has_the_same_size_in_points_on_any_screen() {
    let mut phone = open("?pattern=glider&paused&zoom=24").unwrap();
    phone.move_camera((CANVAS.0, 3.0), 0.0);
    act(&mut phone, [Action::Share]);
    assert_eq!(open(&phone.requests.share.unwrap()).unwrap().viewpoint.zoom(), 8.0);
}
