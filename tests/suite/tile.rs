//! Every shape of the tile kernel equals the CPU reference. `main.rs` also runs the engine's tests on that kernel.

use rand::RngExt;
use teralife::{Rule, Tuning};

use crate::support::*;

#[test]
fn every_shape_gives_the_same_cells_inside_and_across_each_kind_of_edge() {
    // Each board has interior tiles, whose loads take a separate path in the larger shapes.
    for (shape, text) in [
        ("tile_width=512,tile_rows=8,tile_group=32,tile_depth=30,tile_mad=1", "Life:T1500,700"),
        ("tile_width=512,tile_rows=6,tile_group=32,tile_depth=64", "B36/S23:P1300,300"),
        ("tile_width=512,tile_rows=4,tile_group=64,tile_depth=32,fused=0", "B3/S2-i34q:T1301+77,610"),
        ("tile_width=384,tile_rows=6,tile_group=32,tile_depth=24", "B017/S1:K1001*,500"),
        ("tile_width=384,tile_rows=4,tile_group=96,tile_depth=60,tile_mad=1", "345/2/4:K900,900*+1"),
        ("tile_width=256,tile_rows=16,tile_group=32,tile_depth=16", "B24/S35H:T800,1300-9"),
        ("tile_width=256,tile_rows=2,tile_group=128,tile_depth=17,sleep=0", "B03/S23:T500,500"),
    ] {
        let mut twins = Twins::soup(&tuned(shape), text, 1);
        twins.step(129);
        twins.step(3);
    }
}

#[test]
fn tiles_wrap_many_times_round_a_small_board() {
    let mut random = random(3);
    for form in ["TW,H", "TW+1,H", "TW,H-2", "KW*,H", "KW,H*", "KW*+1,H", "KW,H*+1", "TW,0", "T0,H"] {
        for _ in 0..6 {
            let (width, height) = (random.random_range(3..40), random.random_range(3..40));
            let grid = form.replace('W', &width.to_string()).replace('H', &height.to_string());
            Twins::soup(&tuned("kernel=tile"), &format!("B34/S34:{grid}"), random.random()).step(70);
        }
    }
}

#[test]
fn rules_with_several_planes_run_on_the_tile_kernel() {
    for text in ["WireWorld:T300,300", "WireWorld:P301,90", "LifeHistory:K300*,300", "345/2/256:T200,100"] {
        Twins::soup(&tuned("kernel=tile"), text, 1).step(75);
    }
}

#[test]
fn boards_that_the_tile_kernel_cannot_run_fall_back_to_the_strip_kernel() {
    for text in ["Life:S50", "Life:C40,41", "LifeSuper:T40,40", "B24/S35H:K40*,40", "Bugs:T60,60"] {
        Twins::soup(&tuned("kernel=tile"), text, 1).step(20);
    }
    let backend = tuned("tile_group=32,tile_rows=2,tile_depth=64");
    let universe = ":T100,100".parse().unwrap();
    let [checked, cpu] =
        [backend, teralife::Backend::Cpu].map(|backend| soup_of(&backend, Rule::default(), universe, 1));
    Twins { checked, cpu }.step(70);
}

#[test]
fn tunings_print_as_they_parse_and_errors_name_the_value() {
    let text = "kernel=tile,tile_width=384,tile_rows=4,tile_group=96,tile_depth=60,tile_mad=1,fused=0";
    assert_eq!(text.parse::<Tuning>().unwrap().to_string(), text);
    for (text, expected) in [
        ("kernel=tiles", "kernel must be strip or tile, got 'tiles'"),
        ("tile_depth=65", "tile_depth must be an integer from 16 to 64, got '65'"),
        ("tile_rows=3", "tile_rows must be a multiple of 2 from 2 to 16, got '3'"),
    ] {
        assert_eq!(text.parse::<Tuning>().unwrap_err(), expected);
    }
}
