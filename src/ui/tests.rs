//! The interface, with no window.

use std::sync::Arc;

use egui_kittest::{Harness, kittest::Queryable};

use super::{Interface, bindings};
use crate::{
    Pattern,
    session::{
        action::{Action, Switch, Tool},
        controller::Controller,
        tests::{act, controller, error, settle, wait_for},
    },
};

#[test]
fn each_key_has_one_meaning_and_is_in_the_manual() {
    let manual = include_str!("../../docs/controls.md");
    for is_mac in [false, true] {
        for binding in bindings::all(is_mac) {
            for shortcut in &binding.keys {
                let action = bindings::action_for(shortcut.logical_key, shortcut.modifiers, is_mac);
                assert_eq!(action, Some(binding.action.clone()));
            }
            let row = format!("| {} | {} |", binding.keys_text(is_mac), binding.meaning);
            let has_usual_keys = is_mac && bindings::all(false).iter().any(|usual| usual.keys == binding.keys);
            assert!(has_usual_keys || manual.contains(&row), "docs/controls.md lacks {row}");
        }
    }
}

fn panel(name: &str) -> Harness<'static, Controller> {
    let mut interface = Interface::default();
    let show = move |ui: &mut egui::Ui, controller: &mut Controller| {
        _ = interface.show(ui, controller, egui::TextureId::User(0))
    };
    let mut harness = Harness::builder().with_size([1280.0, 900.0]).build_ui_state(show, controller(name));
    refresh(&mut harness);
    harness
}

fn refresh(harness: &mut Harness<Controller>) {
    harness.run_steps(2);
    settle(harness.state_mut());
    harness.run_steps(2);
}

fn click(harness: &mut Harness<Controller>, label: &str) {
    harness.get_by_label(label).click();
    refresh(harness);
}

fn enter(harness: &mut Harness<Controller>, label: &str, text: &str) {
    harness.get_by_role_and_label(egui::accesskit::Role::TextInput, label).focus();
    harness.run_steps(1);
    harness.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
    harness.event(egui::Event::Text(text.into()));
    harness.key_press(egui::Key::Enter);
    refresh(harness);
}

#[test]
fn the_toolbar_steps_and_picks_tools() {
    let mut harness = panel("glider");
    for label in ["Step", "Step", "Back", "Select", "Trails"] {
        click(&mut harness, label);
    }
    let controller = harness.state();
    assert_eq!(
        (controller.status.generation, controller.tool, controller.is_on(Switch::Trails)),
        (1, Tool::Select, true)
    );
}

#[test]
fn the_panel_changes_the_board_and_shows_errors_in_place() {
    let mut harness = panel("pulsar");
    enter(&mut harness, "Rule", "B39/S23");
    harness.get_by_label_contains("at most 8 neighbours");
    enter(&mut harness, "Rule", "highlife");
    enter(&mut harness, "Size", "720p");
    let status = &harness.state().status;
    assert_eq!(
        (format!("{}{}", status.rule, status.universe), status.census.population),
        ("B36/S23:T1280,720".into(), 48)
    );
    assert!(!harness.state().running, "Enter in a field must not start the board");
    assert!(harness.query_by_label("Seed").is_none(), "only a soup has one");
    click(&mut harness, "New soup");
    enter(&mut harness, "Seed", "7");
    harness.get_by_role_and_label(egui::Role::ComboBox, "Symmetry").click();
    refresh(&mut harness);
    click(&mut harness, "D8: four mirrors");
    let status = &harness.state().status;
    assert_eq!((status.seed, status.census.bounds), (Some(7), Some(crate::Rect::new(-360, -360, 720, 720))));
}

#[test]
fn the_library_opens_a_pattern_and_the_sheet_lists_the_keys() {
    let mut harness = panel("");
    click(&mut harness, "Patterns");
    act(harness.state_mut(), [Action::Search("ZDR c/10".into())]);
    refresh(&mut harness);
    click(&mut harness, "copperhead");
    click(&mut harness, "Board");
    assert_eq!(harness.state().status.census.population, 28);
    harness.get_by_label_contains("zdr, 2016");
    click(&mut harness, "Controls");
    harness.get_by_label("Fill it at random");
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_file_opens() {
    let (mut harness, folder) = (panel(""), tempfile::tempdir().unwrap());
    let path = folder.path().join("dropped.mc");
    Pattern::built_in("acorn").unwrap().save(&path).unwrap();
    harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
    refresh(&mut harness);
    assert_eq!(harness.state().status.census.population, 7);
    harness.get_by_label("dropped.mc");
}

#[test]
fn a_small_board_is_always_shown_with_its_own_population_and_a_sampled_one_is_marked() {
    let mut controller = controller("gosper-glider-gun");
    act(&mut controller, [Action::SetSpeed("1000".parse().unwrap()), Action::RunOrPause]);
    let mut plain =
        crate::Simulation::from_pattern(&crate::Backend::Cpu, &Pattern::built_in("gosper-glider-gun").unwrap())
            .unwrap();
    while plain.generation() < 200 {
        wait_for(&mut controller, |controller| controller.status.generation > plain.generation());
        plain.step(controller.status.generation - plain.generation()).unwrap();
        assert_eq!(
            (controller.status.counted_at, controller.status.census),
            (plain.generation(), plain.census().unwrap())
        );
    }
    act(&mut controller, [Action::RunOrPause]);
    (controller.status.counted_at, controller.status.census.population) = (7, 36);
    Harness::new_ui(|ui| super::status::show(ui, &controller, None)).get_by_label("36 at 7");
}

#[test]
fn go_to_takes_its_last_digits_with_enter_and_counts_from_the_present() {
    let mut harness = panel("glider");
    for (text, generation) in
        [("1,000", 1000), ("+100", 1100), ("-50", 1050), ("-9999", 0), ("100,200", 100_200), ("100, 200", 100_200)]
    {
        harness.get_by(|node| node.placeholder() == Some("Go to")).focus();
        harness.run_steps(1);
        let enter = egui::Event::Key {
            key: egui::Key::Enter,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Default::default(),
        };
        harness.input_mut().events.extend([egui::Event::Text(text.into()), enter]);
        refresh(&mut harness);
        assert_eq!(harness.state().status.generation, generation);
    }
    assert_eq!(harness.state().viewpoint.viewport.cell([0.0; 2]), crate::Point::new(100, 200));
}

#[test]
fn a_pattern_on_the_clipboard_is_not_pasted_into_a_field() {
    let mut harness = panel("glider");
    click(&mut harness, "Open");
    harness.event(egui::Event::Paste("bo$".repeat(5000)));
    harness.event(egui::Event::Paste("acorn".into()));
    refresh(&mut harness);
    assert!(error(harness.state()).contains("too much for a field"));
    harness.key_press(egui::Key::Enter);
    refresh(&mut harness);
    assert_eq!(harness.state().status.census.population, 7);
}

#[test]
fn only_web_addresses_in_comments_are_links() {
    let line = "See https://a.org/x_(y), www.b.org/z. Not file:///etc/passwd, javascript://c.org, me@d.org or e.rle";
    let parts = super::comments::parts(line);
    assert_eq!(parts.iter().map(|part| part.0).collect::<String>(), line);
    assert_eq!(
        parts.into_iter().flat_map(|part| part.1).collect::<Vec<_>>(),
        ["https://a.org/x_(y)", "https://www.b.org/z"]
    );
}

#[test]
fn every_control_fits_the_smallest_window() {
    use egui_kittest::kittest::NodeT;
    let mut harness = panel("wireworld-clock");
    harness.set_size(egui::vec2(640.0, 480.0));
    act(harness.state_mut(), [Action::SelectAll, Action::Toggle(Switch::Comments), Action::Toggle(Switch::Controls)]);
    harness.run_steps(8);
    let texts = harness.query_all_by(|node| [egui::Role::Button, egui::Role::Label].contains(&node.role()));
    let outside: Vec<_> = texts.filter(|node| node.rect().left() < 0.0 || node.rect().right() > 640.0).collect();
    assert_eq!(outside.iter().map(|node| node.accesskit_node().label()).collect::<Vec<_>>(), []);
}

#[test]
fn dragging_a_panels_edge_resizes_it_and_draws_nothing() {
    for start in [1006.0, 1008.0, 1010.0] {
        let mut harness = panel("glider");
        harness.hover_at(egui::pos2(start, 300.0));
        for (x, step) in [
            (start, Harness::drag_at as fn(&Harness<'static, _>, _)),
            (900.0, Harness::hover_at),
            (900.0, Harness::drop_at),
        ] {
            harness.run_steps(2);
            step(&harness, egui::pos2(x, 300.0));
        }
        refresh(&mut harness);
        assert_eq!(
            (harness.state().status.census.population, harness.state().preferences.panels.panel_width),
            (5, 372)
        );
    }
}

#[test]
fn a_modified_file_gets_a_new_thumbnail() {
    let (mut harness, directory) = (panel(""), tempfile::tempdir().unwrap());
    let path = directory.path().join("a.rle");
    std::fs::write(&path, "x = 3, y = 1\n3o!").unwrap();
    act(harness.state_mut(), [Action::Open(directory.path().into())]);
    for expected in ["3 cells", "12 cells"] {
        let is_caption = |shape: &egui::epaint::ClippedShape| matches!(&shape.shape, egui::Shape::Text(text) if text.galley.text().contains(expected));
        let is_drawn = (0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            harness.step();
            harness.output().shapes.iter().any(is_caption)
        });
        assert!(is_drawn, "{expected}");
        std::fs::write(&path, "x = 12, y = 1\n12o!").unwrap();
    }
}

#[test]
fn the_graph_has_no_line_across_unsampled_generations() {
    let count_lines = |points: &[(u64, u128)]| {
        let mut harness = Harness::new_ui(|ui| super::graph::show(ui, points, egui::Color32::RED));
        harness.step();
        let is_line = |shape: &&egui::epaint::ClippedShape| matches!(shape.shape, egui::Shape::LineSegment { stroke, .. } if stroke.color == egui::Color32::RED);
        harness.output().shapes.iter().filter(is_line).count()
    };
    assert_eq!([count_lines(&[(0, 5), (1, 6), (2, 7)]), count_lines(&[(0, 5), (1, 6), (9, 7)])], [2, 1]);
}

#[test]
fn unlisted_modifiers_run_no_shortcut_except_on_symbols() {
    use egui::{Key, Modifiers};
    let mut harness = panel("glider");
    harness.key_press_modifiers(Modifiers::ALT, Key::N);
    harness.key_press_modifiers(Modifiers::SHIFT, Key::Tab);
    refresh(&mut harness);
    assert_eq!((harness.state().status.generation, harness.state().status.seed), (0, None));
    assert!(harness.get_by_label("Open").is_focused());
    assert_eq!(bindings::action_for(Key::Plus, Modifiers::SHIFT, false), Some(Action::Faster));
}

#[test]
fn keys_typed_into_the_comments_run_no_shortcut() {
    let mut harness = panel("glider");
    act(harness.state_mut(), [Action::Toggle(Switch::Comments)]);
    refresh(&mut harness);
    for step in [Harness::hover_at as fn(&Harness<'static, _>, _), Harness::drag_at, Harness::drop_at] {
        step(&harness, egui::pos2(60.0, 770.0));
        harness.run_steps(1);
    }
    for (key, has_soup) in [(egui::Key::N, false), (egui::Key::Escape, false), (egui::Key::N, true)] {
        harness.key_press(key);
        refresh(&mut harness);
        assert_eq!(harness.state().status.seed.is_some(), has_soup);
    }
}

#[test]
fn a_trackpad_pans_on_a_mac_and_a_wheel_zooms() {
    use egui::{MouseWheelSource, os::OperatingSystem};
    for (system, source, pans) in [
        (OperatingSystem::Mac, MouseWheelSource::Trackpad, true),
        (OperatingSystem::Mac, MouseWheelSource::Wheel, false),
        (OperatingSystem::Nix, MouseWheelSource::Unknown, false),
    ] {
        let mut harness = panel("glider");
        harness.ctx.set_os(system);
        let before = harness.state().viewpoint.viewport.camera;
        harness.hover_at(egui::pos2(500.0, 400.0));
        let (unit, delta, phase) = (egui::MouseWheelUnit::Point, egui::vec2(0.0, -5.0), egui::TouchPhase::Move);
        harness.event(egui::Event::MouseWheel { unit, delta, phase, source, modifiers: Default::default() });
        refresh(&mut harness);
        let after = harness.state().viewpoint.viewport.camera;
        assert_eq!(after.zoom == before.zoom, pans, "{system:?} {source:?}");
        assert!(!pans || after.centre[1] > before.centre[1]);
    }
}

#[test]
fn a_finger_that_scrolls_from_the_density_slider_keeps_the_soup() {
    use egui::{Event, TouchPhase};
    for (offset, keeps_soup) in [(egui::vec2(3.0, -40.0), true), (egui::vec2(30.0, 3.0), false)] {
        let mut harness = panel("");
        act(harness.state_mut(), [Action::NewSoup(Some(1))]);
        refresh(&mut harness);
        let (before, slider) = (harness.state().status.census, harness.get_by_role(egui::Role::Slider).rect());
        let start = slider.left_center() + egui::vec2(10.0, 0.0);
        for (phase, share) in
            [(TouchPhase::Start, 0.0), (TouchPhase::Move, 0.1), (TouchPhase::Move, 1.0), (TouchPhase::End, 1.0)]
        {
            let (pos, button, modifiers) = (start + offset * share, egui::PointerButton::Primary, Default::default());
            let pointer = match phase {
                TouchPhase::Move => Event::PointerMoved(pos),
                _ => Event::PointerButton { pos, button, pressed: phase == TouchPhase::Start, modifiers },
            };
            let touch =
                Event::Touch { device_id: egui::TouchDeviceId(0), id: egui::TouchId(0), phase, pos, force: None };
            harness.input_mut().events.extend([pointer, touch]);
            harness.step();
        }
        refresh(&mut harness);
        assert_eq!((harness.state().status.census == before, harness.state().density == 0.5), (keeps_soup, keeps_soup));
    }
}
