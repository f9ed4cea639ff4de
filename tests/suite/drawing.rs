//! Rendered pixels match the board.

use std::collections::HashSet;

use teralife::{Backend, Camera, Edit, Gpu, Offscreen, Pattern, Point, Rect, Simulation, Size, Theme, View};

use crate::support::*;

const SIDE: i64 = 128;
/// Black and white, with no lift for sparse cells, so that a pixel's grey gives its density.
const PLAIN: Theme = Theme { background: 0, sparse: 0, live: 0xffffff, ..Theme::ALL[0] };

fn view(centre: [f64; 2], zoom: f64, theme: Theme) -> View {
    View { camera: Camera { centre, zoom }, theme, line_pixels: 0.0, trails: false }
}

fn picture(gpu: &Gpu) -> Offscreen {
    Offscreen::new(gpu, Size::new(SIDE, SIDE)).unwrap()
}

fn colours(picture: &mut Offscreen, life: &mut Simulation, view: &View) -> Vec<u32> {
    picture
        .draw(life, view)
        .unwrap()
        .chunks(4)
        .map(|pixel| u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]))
        .collect()
}

#[test]
fn close_up_each_pixel_has_its_cells_colour() {
    let (theme, folded) = (Theme::default(), cramped(SIDE as u32));
    for (gpu, text, zoom, centre) in [
        (device(), "Life:T120,100", 1, [0, 0]),
        (device(), "/2/3:P300,300", 4, [140, -140]),
        (device(), "Life", 2, [-9, 30]),
        (device(), "Life:T9,2000", 2, [5, 980]),
        (folded, "Life:T200,500", 1, [3, -100]),
    ] {
        let mut life = soup(&Backend::Gpu(gpu.clone()), text, 1);
        for _ in 0..2 {
            life.step(1).unwrap();
            let (cells, board) = (life.cells().unwrap(), life.universe().board());
            for (index, colour) in
                (0..).zip(colours(&mut picture(&gpu), &mut life, &view(centre.map(|at| at as f64), zoom as f64, theme)))
            {
                let at = Point::new(
                    centre[0] + (index % SIDE - SIDE / 2).div_euclid(zoom),
                    centre[1] + (index / SIDE - SIDE / 2).div_euclid(zoom),
                );
                let is_outside = board.is_some_and(|board| !board.contains(at));
                assert_eq!(
                    colour,
                    if is_outside {
                        theme.outside
                    } else {
                        [theme.background, theme.live, theme.dying][usize::from(cells.get(at))]
                    },
                    "{text} at {at}"
                );
            }
        }
    }
}

#[test]
fn far_out_each_pixel_shows_the_true_density() {
    for (gpu, cells_per_pixel) in [(device(), 2), (device(), 5), (device(), 16), (cramped(1024), 64)] {
        let side = SIDE * cells_per_pixel;
        let (mut life, mut picture) =
            (soup(&Backend::Gpu(gpu.clone()), &format!("Life:T{side},{side}"), 2), picture(&gpu));
        let view = view([0.0; 2], 1.0 / cells_per_pixel as f64, PLAIN);
        // Each picture after the first has to notice what changed.
        for round in 0..3 {
            let cells = life.cells().unwrap();
            for (index, colour) in (0..).zip(colours(&mut picture, &mut life, &view)).step_by(37) {
                let (left, top) =
                    (index % SIDE * cells_per_pixel - side / 2, index / SIDE * cells_per_pixel - side / 2);
                let square = 0..cells_per_pixel * cells_per_pixel;
                let density = square
                    .clone()
                    .filter(|cell| {
                        cells.get(Point::new(left + cell % cells_per_pixel, top + cell / cells_per_pixel)) != 0
                    })
                    .count() as f64
                    / square.end as f64;
                assert!(
                    (f64::from(colour & 255) - 255.0 * density.sqrt()).abs() <= 1.5,
                    "1:{cells_per_pixel}, round {round}, pixel {index}"
                );
            }
            match round {
                0 => life.step(1).unwrap(),
                _ => life.edit(&Edit::Clear(Rect::new(-side / 3, -7, side / 2, side / 3))).unwrap(),
            }
        }
    }
}

#[test]
fn a_lone_glider_is_visible_at_every_zoom_and_leaves_nothing_behind() {
    let (theme, mut picture) = (Theme::default(), picture(&device()));
    let mut life = Simulation::from_pattern(&gpu(), &Pattern::built_in("glider").unwrap()).unwrap();
    let mut zoom = 2.5;
    while zoom > Camera::ZOOMS.0 {
        life.step(102).unwrap();
        let at = life.generation() as f64 / 4.0;
        let lit: Vec<u32> = colours(&mut picture, &mut life, &view([at + 0.3 / zoom; 2], zoom, theme))
            .into_iter()
            .filter(|&colour| colour != theme.background)
            .collect();
        assert!(lit.iter().any(|colour| colour & 255 >= (theme.sparse & 255) * 2 / 3), "it fades at zoom {zoom}");
        assert!(zoom > 0.5 || lit.len() <= 25, "{} pixels at zoom {zoom}", lit.len());
        zoom /= 1.37;
    }
}

#[test]
fn a_soup_does_not_shimmer_as_the_camera_pans() {
    let (mut life, mut picture) = (soup(&gpu(), "Life:T8000,8000", 3), picture(&device()));
    for zoom in [0.7, 0.19, 0.023] {
        let [before, after] =
            [0.0, 1.2].map(|pixels| colours(&mut picture, &mut life, &view([pixels / zoom, 0.0], zoom, PLAIN)));
        let same = (0..before.len() - 1)
            .filter(|index| index % 128 != 127)
            .all(|index| (before[index + 1] & 255).abs_diff(after[index] & 255) <= 2);
        assert!(same, "zoom {zoom}");
    }
}

#[test]
fn grid_lines_states_and_trails_have_their_own_colours() {
    let (theme, mut picture) = (Theme::default(), picture(&device()));
    let mut count = |life: &mut Simulation, view: &View| {
        colours(&mut picture, life, view).into_iter().collect::<HashSet<u32>>().len()
    };
    let mut states =
        Simulation::from_pattern(&gpu(), &Pattern::parse("x = 6, y = 1, rule = /2/7\nABCDEF!").unwrap()).unwrap();
    assert_eq!(count(&mut states, &view([3.0, 0.0], 16.0, theme)), 7);

    let mut life = Simulation::from_pattern(&gpu(), &Pattern::built_in("blinker").unwrap()).unwrap();
    assert_eq!(count(&mut life, &View { line_pixels: 1.0, ..view([0.0; 2], 16.0, theme) }), 4);
    let trailing = View { trails: true, ..view([0.0; 2], 16.0, theme) };
    assert_eq!(count(&mut life, &trailing), 2);
    life.step(1).unwrap();
    assert_eq!(count(&mut life, &trailing), 3);
    life.edit(&Edit::Clear(Rect::new(-9, -9, 20, 20))).unwrap();
    let fading: Vec<usize> = (0..40).map(|_| life.step(1).map(|()| count(&mut life, &trailing)).unwrap()).collect();
    assert!(fading[0] > 1 && fading[39] == 1, "{fading:?}");
}

#[test]
fn every_engine_draws_the_same_picture() {
    let mut picture = picture(&device());
    for (text, other) in [("Life", hashlife()), ("345/2/6", hashlife()), ("Life:P90,70", Backend::Cpu)] {
        let mut both = [gpu(), other].map(|backend| soup(&backend, text, 4));
        both.iter_mut().for_each(|life| life.step(60).unwrap());
        for zoom in [9.0, 3.5, 1.0, 1.5, 0.7, 0.5, 0.25] {
            let view = View { line_pixels: 1.0, ..view([8.0, -4.0], zoom, Theme::default()) };
            let [dense, tree] = both.each_mut().map(|life| picture.draw(life, &view).unwrap());
            assert!(dense.iter().zip(&tree).all(|(a, b)| a.abs_diff(*b) <= 1), "{text} at {zoom}");
        }
    }
}

#[test]
fn a_tree_shows_its_density_and_a_lone_glider_from_any_distance() {
    let doubling: String = (4..=60).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    let blocks = Pattern::parse(format!("[M2]\n$.**$.**$\n{doubling}")).unwrap();
    let (mut life, mut picture) = (Simulation::from_pattern(&hashlife(), &blocks).unwrap(), picture(&device()));
    for exponent in [-3, -4, -5, -6, -20, -52] {
        let view = view([0.0; 2], 2f64.powi(exponent), PLAIN);
        // One cell in 16 is alive, and the grey is the root of that.
        assert!(colours(&mut picture, &mut life, &view).iter().all(|&colour| colour == 0x404040), "2^{exponent}");
        for backend in [hashlife(), gpu()] {
            let mut glider = Simulation::from_pattern(&backend, &Pattern::built_in("glider").unwrap()).unwrap();
            let pixels = colours(&mut picture, &mut glider, &View { theme: Theme::default(), ..view });
            let lit = pixels.iter().filter(|&&colour| colour != Theme::default().background).count();
            assert!((1..=24).contains(&lit), "{lit} pixels at 2^{exponent}");
        }
    }
}

#[test]
fn a_rules_own_colours_and_hexagons_are_drawn_by_every_engine() {
    let pattern = Pattern::parse("x = 3, y = 2, rule = B2/S34HHistory\nABC$DEF!").unwrap();
    let own = pattern.header.rule.colours().unwrap();
    for backend in [gpu(), hashlife()] {
        let mut life = Simulation::from_pattern(&backend, &pattern).unwrap();
        let found = colours(&mut picture(&device()), &mut life, &view([0.5, 0.5], 16.0, PLAIN));
        // From the middle of cell (0, 0): the next row is half a cell to the left, and 14 pixels down.
        let at = |x: i64, y: i64| found[((SIDE / 2 + y) * SIDE + SIDE / 2 + x) as usize];
        assert_eq!([at(0, 0), at(16, 0), at(32, 0), at(-8, 14), at(8, 14), at(24, 14)], own[1..]);
        assert_eq!([at(0, -8), at(6, -8)], [own[1], PLAIN.background], "its top is a point");
    }
}
