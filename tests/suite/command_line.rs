//! The binary, as scripts use it.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use teralife::Pattern;

/// The binary in `folder`, with no display.
pub fn teralife(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_teralife"));
    command.args(arguments.split_whitespace()).current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    // A tuning that a sweep stored for the user must not reach the tests, nor theirs the user.
    command.env("XDG_CONFIG_HOME", folder.join("settings")).env("XDG_DATA_HOME", folder.join("data"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn outcome(command: &mut Command) -> (Option<i32>, String, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

pub fn stdout(folder: &Path, arguments: &str) -> String {
    let (code, out, err) = outcome(&mut teralife(folder, arguments));
    assert_eq!((code, err.as_str()), (Some(0), ""), "{arguments}");
    out
}

pub fn report(folder: &Path, arguments: &str) -> Value {
    serde_json::from_str(&stdout(folder, &format!("{arguments} --json"))).unwrap()
}

fn here() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

#[test]
fn run_reports_the_board_as_json() {
    let mut found = report(here(), "run r-pentomino --gens 1103 --engine gpu");
    assert!(found["adapter"].take().is_string() && found["seconds"].take().is_number());
    let bounds = json!({"x": -240, "y": -258, "width": 501, "height": 525});
    assert_eq!(
        found,
        json!({"generation": 1103, "population": 116, "bounds": bounds, "rule": "B3/S23", "seed": null, "engine": "gpu", "adapter": null, "seconds": null})
    );
    let settled = report(here(), "run diehard --gens 500 --until-stable --engine cpu");
    assert_eq!(
        [&settled["bounds"], &settled["period"], &settled["generation"]],
        [&json!(null), &json!(1), &json!(131)]
    );
}

#[test]
fn a_reported_seed_gives_the_same_soup_on_the_other_engine() {
    let first = report(here(), "run --size 200x100 --density 0.3 --gens 50");
    let again =
        report(here(), &format!("run --size 200x100 --density 0.3 --gens 50 --engine cpu --seed {}", first["seed"]));
    assert_eq!((&first["population"], &again["engine"]), (&again["population"], &json!("cpu")));
}

#[test]
fn flags_rule_suffixes_and_files_decide_the_board_in_that_order() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.rle"), "x = 1, y = 1, rule = B36/S23:K30*,20\no!").unwrap();
    std::fs::write(folder.path().join("table.rle"), "x = 1, y = 1, rule = Unknown\no!").unwrap();
    std::fs::write(folder.path().join("marked.rle"), "x = 3, y = 1\nACD!").unwrap();
    let cases = [
        ("", "B3/S23:T4096,4096"),
        ("--size 720p --edges dead", "B3/S23:P1280,720"),
        ("--size 64 --edges unbounded", "B3/S23"),
        ("--rule Seeds:S50", "B2/S:S50"),
        ("glider", "B3/S23"),
        ("xq4_153 --size 1080p", "B3/S23:T1920,1080"),
        ("k.rle --rule life", "B3/S23:K30*,20"),
        ("k.rle --size 50x40", "B36/S23:K50*,40"),
        ("k.rle --edges cross", "B36/S23:C30,20"),
        ("k.rle --edges unbounded", "B36/S23"),
        ("k.rle --rule 23/3:T9,9", "B3/S23:T9,9"),
        ("table.rle --rule life", "B3/S23"),
        ("marked.rle --rule LifeHistory", "LifeHistory"),
    ];
    for (arguments, rule) in cases {
        assert_eq!(report(folder.path(), &format!("run --gens 0 {arguments}"))["rule"], rule, "{arguments}");
    }
}

#[test]
fn standard_input_converts_to_a_file_and_every_prints_csv() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = teralife(folder.path(), "run - --gens 0 -o out.mc.gz").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"#N R\nb2o$2o$bo!").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(Pattern::open(folder.path().join("out.mc.gz")).unwrap().header.name.as_deref(), Some("R"));
    assert_eq!(stdout(folder.path(), "run out.mc.gz --gens 5 --every 2"), "generation,population\n0,5\n2,7\n4,8\n");
}

#[test]
fn bad_input_gets_one_line_with_the_cause() {
    let cases = [
        ("run --gens 1 --size 0", 2, "a size is"),
        ("run --gens 1 --rule B39/S23", 2, "at '9'"),
        ("run --gens 1 --density 2", 2, "from 0 to 1"),
        ("run --gens 1 --bogus", 2, "--bogus"),
        ("run --size 64", 2, "--gens"),
        ("run glider --gens 1 --edges dead", 2, "needs a --size"),
        ("run --gens 1 --size 9x8 --edges sphere", 2, "square"),
        ("--size 64 run --gens 1", 2, "command first"),
        ("run --gens 1 --size 2000000", 1, "too large"),
        ("run pulsar --gens 1 --size 10", 1, "13x13"),
        ("run brians-brain-ship --gens 1 --rule life", 1, "state 2"),
        ("run gilder --gens 1", 1, "'glider'"),
        ("run missing.rle --gens 1", 1, "missing.rle"),
        ("run gosper-glider-gun --gens 99999999999 -o no/such/folder.rle", 1, "cannot write"),
        ("run seeds-moon --gens 99999999999 -o a.cells", 1, "cannot hold"),
        ("run glider --gens 1 --adapter nonesuch", 1, "choose from"),
        ("record glider --gens 1 -o a.avi", 1, "must end in"),
        ("record glider --gens 1 --window 99999 -o a.png", 1, "cannot draw"),
        ("glider", 1, "no display"),
    ];
    for (arguments, code, words) in cases {
        let (found, out, err) = outcome(&mut teralife(here(), arguments));
        assert!(
            found == Some(code) && out.is_empty() && err.lines().count() == 1 && err.contains(words),
            "{arguments}: {found:?} {out}{err}"
        );
    }
}

#[test]
fn with_no_adapter_run_falls_back_and_verify_says_why_not() {
    let without = |arguments: &str| outcome(teralife(here(), arguments).env("WGPU_BACKEND", "noop"));
    let (code, out, err) = without("run --size 600 --edges unbounded --gens 4 --json");
    assert!(code == Some(0) && out.contains(r#""engine":"hashlife""#) && err.is_empty(), "{out}{err}");
    let (code, out, err) = without("run glider --size 20 --gens 4 --json");
    assert!(code == Some(0) && out.contains(r#""engine":"cpu""#) && err.lines().count() == 1, "{out}{err}");
    for arguments in ["verify glider --gens 4", "run glider --gens 4 --engine gpu", "adapters"] {
        let (code, _, err) = without(arguments);
        assert!(code == Some(1) && err.contains("no GPU adapter"), "{err}");
    }
}

#[test]
fn verify_identify_and_the_lists() {
    assert_eq!(report(here(), "verify --size 300x200 --edges klein --gens 60")["match"], true);
    let large = report(here(), "verify --size 20000x17000 --gens 9");
    assert!(large["match"] == true && large["coverage"].as_str().unwrap().contains("% of the board"));
    let ship = report(here(), "identify weekender");
    assert_eq!(
        [&ship["kind"], &ship["period"], &ship["dx"], &ship["dy"]],
        [&json!("spaceship"), &json!(7), &json!(0), &json!(-2)]
    );
    assert!(report(here(), "bench dense/1024x1024/CPU")["results"][0]["per_second"].as_f64().unwrap() > 0.0);
    for (arguments, words) in [
        ("patterns", "Bill Gosper"),
        ("adapters", "largest board"),
        ("completions bash", "--until-stable"),
        ("kernel", "fn rule_0"),
        ("kernel --tuning kernel=tile", "fn step_tile"),
        ("--help", "Examples"),
        ("--version", env!("CARGO_PKG_VERSION")),
    ] {
        assert!(stdout(here(), arguments).contains(words), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_video_encoder_leads_its_own_process_group() {
    use std::os::unix::fs::PermissionsExt;
    let directory = tempfile::tempdir().unwrap();
    let encoder = directory.path().join("ffmpeg");
    // Fields 1 and 5 of `stat` are the process and its group.
    std::fs::write(&encoder, "#!/bin/sh\ncat >/dev/null\ncut -d' ' -f1,5 /proc/$$/stat >film.mp4\n").unwrap();
    std::fs::set_permissions(&encoder, std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", directory.path().display(), std::env::var("PATH").unwrap());
    let (code, _, error) =
        outcome(teralife(directory.path(), "record glider --gens 1 --window 64x64 -o a.mp4").env("PATH", path));
    assert_eq!(code, Some(0), "{error}");
    let output = std::fs::read_to_string(directory.path().join("a.mp4")).unwrap();
    let (process, group) = output.trim().split_once(' ').unwrap();
    assert_eq!(process, group);
}

/// Windows has no such file names.
#[cfg(unix)]
#[test]
fn control_characters_in_files_and_names_never_reach_the_terminal() {
    let directory = tempfile::tempdir().unwrap();
    let name = "a\u{1b}[31m\u{9b}.rle";
    std::fs::write(directory.path().join("grid.rle"), "x = 3, y = 1, rule = B3/S23:\u{1b}]0;TITLE\u{7}\n3o!").unwrap();
    std::fs::write(directory.path().join(name), "x = 3, y = 1\n3o!").unwrap();
    for arguments in ["run grid.rle --gens 0", "objects .", "objects . --csv", "objects . --json"] {
        let (_, output, error) = outcome(&mut teralife(directory.path(), arguments));
        let text = output + &error;
        assert!(text.contains("u001b") && !text.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{arguments}: {text:?}");
    }
    assert_eq!(report(directory.path(), &format!("objects {name}"))["runs"][0]["pattern"], name);
}

#[test]
fn a_second_pattern_after_a_carried_rule_gets_a_notice() {
    let directory = tempfile::tempdir().unwrap();
    let table = "@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n";
    let other = "x = 5, y = 1, rule = Q\n5o!\n";
    for (rest, has_notice) in [
        (format!("{table}{other}"), true),
        (format!("{table}@COLORS\n1 255 0 0\n{other}"), true),
        (format!("{other}{table}"), false),
    ] {
        std::fs::write(directory.path().join("a.rle"), format!("x = 3, y = 1, rule = Q\n3o!\n@RULE Q\n{rest}"))
            .unwrap();
        let (code, _, error) = outcome(&mut teralife(directory.path(), "run a.rle --gens 0"));
        assert_eq!((code, error.contains("only its first pattern")), (Some(0), has_notice), "{rest}: {error}");
    }
}

#[test]
fn a_forced_tile_kernel_that_cannot_run_gets_a_notice() {
    for (edges, has_notice) in [("sphere", true), ("torus", false)] {
        let arguments = format!("run --size 64 --edges {edges} --gens 0 --tuning kernel=tile");
        let (code, _, error) = outcome(&mut teralife(here(), &arguments));
        assert_eq!((code, error.contains("the tile kernel cannot run")), (Some(0), has_notice), "{error}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = teralife(here(), "run --size 64 --seed 1 --gens 999999999999 --every 1").spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
}

#[test]
fn record_writes_stills_and_animations() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str| BufReader::new(std::fs::File::open(folder.path().join(name)).unwrap());
    for name in ["a.png", "a.apng", "a.gif", "a.mp4"] {
        stdout(
            folder.path(),
            &format!("record glider --gens 20 --every 4 --window 65x48 --zoom 2 --center 0,0 --theme golly -o {name}"),
        );
    }
    let mut still = png::Decoder::new(open("a.png")).read_info().unwrap();
    let mut pixels = vec![0; 65 * 48 * 4];
    still.next_frame(&mut pixels).unwrap();
    let lit: Vec<usize> = (0..65 * 48).filter(|pixel| pixels[pixel * 4] == 255).collect();
    assert_eq!((lit.len(), lit[0] % 65, lit[0] / 65), (20, 44, 33), "the glider has moved 5 cells from the middle");
    assert_eq!(
        png::Decoder::new(open("a.apng")).read_info().unwrap().info().animation_control().unwrap().num_frames,
        6
    );
    assert_eq!(gif::Decoder::new(open("a.gif")).unwrap().into_iter().count(), 6);
    assert_eq!(&std::fs::read(folder.path().join("a.mp4")).unwrap()[4..8], b"ftyp");

    let (code, _, err) = outcome(teralife(folder.path(), "record glider --gens 1 -o b.mp4").env("PATH", ""));
    assert!(code == Some(1) && err.contains("needs ffmpeg") && !folder.path().join("b.mp4").exists(), "{err}");
}

/// Only on Linux does a variable move the settings folder.
#[cfg(target_os = "linux")]
#[test]
fn a_stored_tuning_is_used_unless_one_is_given_or_the_store_is_stale() {
    let folder = tempfile::tempdir().unwrap();
    let bench = |options: &str| report(folder.path(), &format!("bench device/a {options}"));
    let first = bench("");
    let result = &first["results"][0];
    assert!(result["seconds"].as_f64() >= Some(0.5) && result["bytes_per_second"].as_f64() > Some(0.0), "{result}");
    assert_eq!(first["tuning"], "");
    let [strip, tile] = ["strip", "tile"].map(|name| bench(&format!("--tuning kernel={name}"))["results"][0].take());
    assert_eq!([&strip["kernel"], &tile["kernel"], &strip["strip_rows"]], [&json!("strip"), &json!("tile"), &json!(8)]);
    assert!(tile["tuning"].as_str().unwrap().parse::<teralife::Tuning>().is_ok());

    let info = crate::support::own_device(2048).0.adapter_info();
    let store = |driver: &str| {
        let conditions = json!({"driver": driver, "teralife": env!("CARGO_PKG_VERSION")});
        let entries = json!({first["adapter"].as_str().unwrap(): {"for": conditions, "tuning": "depth=2"}});
        std::fs::create_dir_all(folder.path().join("settings/teralife")).unwrap();
        std::fs::write(folder.path().join("settings/teralife/tuning.json"), entries.to_string()).unwrap();
    };
    let depth = |report: Value| {
        report["results"][0]["amount"].as_u64().unwrap() / report["results"][0]["passes"].as_u64().unwrap() / (7168 * 8)
    };
    store(&format!("{} {}", info.driver, info.driver_info));
    let stored = bench("");
    assert_eq!(stored["tuning"], "depth=2");
    // On a GPU the tile kernel may win, and the stored depth is the strip kernel's.
    assert!(stored["results"][0]["kernel"] == "tile" || depth(stored) == 2);
    assert_eq!(depth(bench("--tuning depth=4")), 4);
    store("an older driver");
    assert_eq!(bench("")["tuning"], "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_an_error_but_the_board_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    for options in ["--every 1", "--json"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let (code, _, err) =
            outcome(teralife(folder.path(), &format!("run acorn --gens 300 {options} -o p.rle")).stdout(full));
        assert!(code == Some(1) && err.lines().count() == 1 && err.contains("standard output"), "{err}");
        assert_eq!(Pattern::open(folder.path().join("p.rle")).unwrap().header.generation, 300);
        std::fs::remove_file(folder.path().join("p.rle")).unwrap();
    }
}

#[test]
fn a_still_has_the_trails_of_the_films_last_frame() {
    let folder = tempfile::tempdir().unwrap();
    let last_frame = |options: &str| {
        stdout(folder.path(), &format!("record glider --gens 50 --window 64 --zoom 2 --center 6,6 {options}"));
        let file = std::fs::File::open(folder.path().join(options.rsplit(' ').next().unwrap())).unwrap();
        let (mut reader, mut pixels) =
            (png::Decoder::new(BufReader::new(file)).read_info().unwrap(), vec![0; 64 * 64 * 4]);
        while reader.next_frame(&mut pixels).is_ok() {}
        pixels
    };
    let still = last_frame("--trails -o a.png");
    assert!(still == last_frame("--trails -o a.apng") && still != last_frame("-o b.png"));
}

#[test]
fn an_mp4_is_converted_and_tagged_as_bt709() {
    let folder = tempfile::tempdir().unwrap();
    stdout(folder.path(), "record --size 64 --density 1 --gens 0 --window 64 --zoom 2 --theme colour-blind -o a.mp4");
    let tool = |name: &str, arguments: &str| {
        Command::new(name).args(arguments.split(' ')).current_dir(&folder).output().unwrap().stdout
    };
    let tags = tool("ffprobe", "-show_entries stream=color_space,color_transfer,color_primaries -of csv=p=0 a.mp4");
    assert_eq!(String::from_utf8(tags).unwrap().trim(), "bt709,bt709,bt709");
    // A flat field of #f0e442 has this luma by BT.709, and 199 by BT.601.
    let luma = tool("ffmpeg", "-i a.mp4 -f rawvideo -pix_fmt yuv420p -")[64 * 36 + 36];
    assert!(luma.abs_diff(204) <= 2, "{luma}");
}

#[cfg(unix)]
#[test]
fn a_recording_that_cannot_be_written_says_why_once() {
    for name in ["a.gif", "a.apng"] {
        let script =
            format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" record --size 300 --gens 3 --window 300 -o {name}");
        let (code, _, err) = outcome(
            Command::new("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_teralife")])
                .current_dir(here())
                .env("MESA_SHADER_CACHE_DISABLE", "true"),
        );
        assert!(code == Some(1) && err.matches("too large").count() == 1, "{err}");
    }
}

#[test]
fn the_engine_is_chosen_for_the_job_and_large_counts_are_exact() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let gun = report(folder, "run gosper-glider-gun --gens 1e12 --memory 8 -o gun.mc");
    assert_eq!(
        [&gun["population"], &gun["engine"], &gun["adapter"]],
        [&json!(166_666_666_713u64), &json!("hashlife"), &json!(null)]
    );
    assert_eq!(report(folder, "run gun.mc --gens 2^20")["generation"], 1_000_001_048_576u64);
    let (code, _, err) = outcome(&mut teralife(folder, "run gun.mc --gens 0 -o gun.rle"));
    assert!(code == Some(1) && err.contains(".mc") && !folder.join("gun.rle").exists(), "{err}");

    let doubling: String = (4..=40).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    std::fs::write(folder.join("blocks.mc"), format!("[M2]\n$.**$.**$\n{doubling}")).unwrap();
    assert!(stdout(folder, "run blocks.mc --gens 1,000 --json").contains(&format!("\"population\":{},", 1u128 << 76)));

    let (code, out, err) = outcome(&mut teralife(folder, "run lwss --gens 1e19 -o far.rle --json"));
    assert!(code == Some(1) && err.contains("2^62") && out.contains("\"generation\":92233720368547758"), "{out}{err}");
    assert_eq!(report(folder, "identify far.rle --max-gens 0")["kind"], "unknown");
    assert_eq!(report(folder, "verify acorn --engine hashlife --gens 300")["match"], true);
    stdout(folder, "record far.rle --gens 0 --window 64x64 -o far.png");
    stdout(folder, "record glider --gens 0 --window 64x64 --engine cpu -o near.png");
    let (code, _, err) = outcome(&mut teralife(folder, "run --size 64 --gens 1 --engine hashlife"));
    assert!(code == Some(1) && err.contains("unbounded"), "{err}");
}

#[test]
fn a_run_past_the_last_generation_stops_there_and_saves() {
    let folder = tempfile::tempdir().unwrap();
    stdout(folder.path(), "run blinker --gens 2^63 -o half.rle");
    let (code, _, err) = outcome(&mut teralife(folder.path(), "run half.rle --gens 2^63 -o last.rle"));
    assert!(code == Some(1) && err.contains("counted only up to"), "{err}");
    assert_eq!(report(folder.path(), "run last.rle --gens 0")["generation"], u64::MAX);
}

#[test]
fn rules_are_found_in_a_folder_and_marks_are_flattened_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("mine")).unwrap();
    write("mine/Still.rule", "@RULE Still\n@TABLE\nn_states:5\nneighborhood:Moore\nsymmetries:none\n");
    write("marked.rle", "x = 5, y = 1, rule = LifeHistory\nABCDE!");
    write("two.rle", "x = 1, y = 1\no!\nx = 1, y = 1\no!");
    write(
        "carried.rle",
        "x = 1, y = 1, rule = Own\nD!\n@RULE Own\n@TABLE\nn_states:5\nneighborhood:Moore\nsymmetries:none\n",
    );
    assert_eq!(report(folder.path(), "run carried.rle --rule Own:T9,9 --gens 1")["rule"], "Own:T9,9");
    write("walled.rle", "x = 2, y = 1, rule = LifeHistory\nAF!");
    for (arguments, population) in
        [("marked.rle", 5), ("marked.rle --rule B3/S23", 3), ("glider --rule Still --rules mine", 5)]
    {
        assert_eq!(
            report(folder.path(), &format!("run {arguments} --gens 0"))["population"],
            population,
            "{arguments}"
        );
    }
    for (arguments, status, words) in [
        ("two.rle", 0, "only its first pattern"),
        ("walled.rle --rule B3/S23", 1, "state 6"),
        ("glider --rule Still", 2, "Still.rule is not in"),
    ] {
        let (code, _, err) = outcome(&mut teralife(folder.path(), &format!("run {arguments} --gens 0")));
        assert!(code == Some(status) && err.contains(words), "{arguments}: {err}");
    }
}

#[test]
fn objects_gives_totals_and_a_lifespan_each() {
    let found = report(here(), "census r-pentomino gosper-glider-gun block --max-gens 2000");
    let lifespans: Vec<_> =
        found["runs"].as_array().unwrap().iter().map(|run| (run["pattern"].clone(), run["lifespan"].clone())).collect();
    assert_eq!(json!(lifespans), json!([["r-pentomino", 1103], ["gosper-glider-gun", null], ["block", 0]]));
    let first =
        json!({ "apgcode": "xs4_33", "name": "block", "count": 9, "kind": "still-life", "period": 1, "population": 4 });
    assert_eq!(found["objects"][0], first);
    let soups = "objects --size 16 --edges unbounded";
    assert_eq!(
        report(here(), &format!("{soups} --seed 5 --soups 3"))["runs"][2],
        report(here(), &format!("{soups} --seed 7"))["runs"][0]
    );
    assert!(stdout(here(), "objects gosper-glider-gun --max-gens 9").contains("given up after 9 generations"));
    let (code, out, err) = outcome(&mut teralife(here(), "objects block wireworld-clock nothing.rle"));
    assert!(code == Some(1) && err.contains("wireworld-clock: cannot count") && err.contains("nothing.rle"), "{err}");
    assert_eq!(out, "block: lifespan 0\n1  still life      block  xs4_33\n1 in all\n");
    let gun = report(here(), "identify gosper-glider-gun");
    assert_eq!(json!([gun["kind"], gun["period"], gun["growth"]]), json!(["gun", 30, 5]));
}

#[test]
fn an_invalid_grid_is_an_error_under_another_rule_unless_it_is_replaced() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.rle"), "x = 3, y = 1, rule = B3/S23:T8,8+\n3o!").unwrap();
    for options in ["", "--rule B3/S23", "--rule HighLife --size 9"] {
        let (code, _, error) = outcome(&mut teralife(directory.path(), &format!("run a.rle --gens 0 {options}")));
        assert!(code == Some(1) && error.contains("T8,8+"), "{options}: {error}");
    }
    for (options, expected) in [("--rule Life:T9,9", "B3/S23:T9,9"), ("--rule Life --edges unbounded", "B3/S23")] {
        assert_eq!(report(directory.path(), &format!("run a.rle --gens 0 {options}"))["rule"], expected);
    }
}

#[test]
fn objects_names_each_rule_and_the_universe_of_its_soups() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("high.rle"), "x = 2, y = 2, rule = HighLife\n2o$2o!").unwrap();
    let found = report(directory.path(), "objects block high.rle");
    assert_eq!([&found["objects"][0]["rule"], &found["objects"][1]["rule"]], ["B3/S23", "B36/S23"]);
    assert!(stdout(directory.path(), "objects block high.rle").contains("1 in all\nUnder B36/S23:\n1  still life"));
    let (_, csv, _) = outcome(&mut teralife(directory.path(), "objects block high.rle --csv"));
    assert!(
        csv.ends_with("count,rule\nxs4_33,block,still-life,1,4,1,B3/S23\nxs4_33,,still-life,1,4,1,B36/S23\n"),
        "{csv}"
    );

    assert_eq!(report(here(), "objects --size 16 --seed 1")["runs"][0]["rule"], "B3/S23:T16,16");
    for (edges, expected) in [("torus", "16x16, with torus edges"), ("unbounded", "16x16, on the unbounded plane")] {
        assert!(stdout(here(), &format!("objects --size 16 --seed 1 --edges {edges}")).contains(expected));
    }
}
