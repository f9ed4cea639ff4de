//! Where the camera goes by itself.

use super::*;
use crate::{Soup, Symmetry, render::Framing, session::action::Switch};

fn soup(framing: Framing) -> Controller {
    let universe: Universe = ":T2000,2000".parse().unwrap();
    let soup = Soup { rect: universe.extent(), seed: 1, density: 0.5 };
    let settings = Settings { framing, ..settings(Start::Soup(Default::default(), universe, soup, Symmetry::D4)) };
    let mut controller =
        pollster::block_on(Controller::new(&test_gpu(), &Backend::Gpu(test_gpu()), settings, || {})).unwrap();
    controller.move_camera(CANVAS, 0.0);
    controller
}

fn zoom_after(controller: &mut Controller, action: Action) -> f64 {
    act(controller, [action]);
    controller.move_camera(CANVAS, 10.0);
    controller.viewpoint.zoom()
}

#[test]
fn a_soup_opens_close_up_with_trails_a_fit_leaves_a_margin_and_clear_zooms_in() {
    let mut controller = soup(Framing::default());
    assert!(controller.viewpoint.zoom() == 3.0 && controller.is_on(Switch::Trails));
    let fitted = zoom_after(&mut controller, Action::FitPattern);
    assert!((545.0..570.0).contains(&(2000.0 * fitted)), "{fitted}");
    assert_eq!(soup(Framing { is_whole: true, ..Framing::default() }).viewpoint.zoom(), fitted);
    assert_eq!(zoom_after(&mut controller, Action::NewSoup(Some(2))), fitted);
    assert_eq!((controller.symmetry, zoom_after(&mut controller, Action::Clear)), (Symmetry::D4, 12.0));
    assert!(!controller.is_on(Switch::Trails));
}

#[test]
fn a_spaceship_stays_in_view_and_steady_at_any_speed_and_an_oscillator_is_left_alone() {
    for (name, step) in [("lwss", 1), ("lwss", 7), ("glider", 1001), ("copperhead", 1 << 40), ("pentadecathlon", 1)] {
        let mut controller = controller(name);
        controller.move_camera(CANVAS, 0.0);
        let mut places = Vec::new();
        for _ in 0..50 {
            act(&mut controller, [Action::Board(Command::GoTo(Goal::Ahead(step)))]);
            controller.move_camera(CANVAS, 1.0 / 60.0);
            let (bounds, viewport) = (controller.status.census.bounds.unwrap(), controller.viewpoint.viewport);
            assert!(controller.viewpoint.visible().encloses(bounds) && viewport.camera.zoom > 8.0, "{name} by {step}");
            places.push((
                viewport.offset(bounds.corner())[0] / viewport.camera.zoom + bounds.width as f64 / 2.0,
                viewport.camera.centre[1],
            ));
        }
        let is_steady = places[30..].windows(2).all(|pair| (pair[0].0 - pair[1].0).abs() < 3.0);
        let is_level = places[30..].windows(2).all(|pair| (pair[0].1 - pair[1].1).abs() < 0.01);
        assert!(is_steady && (is_level || !["lwss", "pentadecathlon"].contains(&name)), "{name} by {step}: {places:?}");
    }
}

#[test]
fn the_zoom_holds_while_a_ship_crosses_a_seam() {
    let mut pattern = Pattern::built_in("lwss").unwrap();
    pattern.header.universe = ":T60,60".parse().unwrap();
    let (mut controller, mut zooms) = (controller_with(pattern, 1 << 30), Vec::new());
    for _ in 0..100 {
        zooms.push(zoom_after(&mut controller, Action::Board(Command::Step)));
    }
    assert!(zooms[20..].iter().all(|&zoom| zoom == zooms[20] && zoom > 20.0), "{zooms:?}");
    assert!(controller.viewpoint.visible().encloses(controller.status.census.bounds.unwrap()));
}
