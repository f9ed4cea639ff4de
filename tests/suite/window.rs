//! The real window, under Xvfb.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};
use teralife::Pattern;

use crate::{command_line::teralife, recording::picture, signals::send_signals, support::built_in};

/// A process that does not outlive its test.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

struct Desktop {
    display: String,
    _server: Owned,
}

impl Desktop {
    fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-screen", "0", "1000x700x24", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Owned(command.spawn().expect("the tests need Xvfb; scripts/test.sh installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    fn start(&self, folder: &Path, arguments: &str) -> Owned {
        Owned(
            teralife(folder, arguments)
                .env("DISPLAY", &self.display)
                .env("WINIT_X11_SCALE_FACTOR", "1")
                .stderr(Stdio::inherit())
                .spawn()
                .unwrap(),
        )
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("timeout")
            .args(["60", "xdotool"])
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        assert!(output.status.success(), "xdotool {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Waits for the window, moves it to the screen's corner and focuses it. Returns its id.
    fn focus_window(&self, window: &Owned) -> String {
        let id = self.xdotool("search --sync --onlyvisible --name teralife");
        self.send(window, &format!("windowmove {id} 0 0 windowfocus --sync {id}"));
        id
    }

    /// Sends input, and waits until the window has done all that it will about it.
    fn send(&self, window: &Owned, arguments: &str) {
        self.xdotool(arguments);
        wait_until_still(window);
    }
}

/// Waits until no thread of the process has run for a while, which a paused window must come to.
fn wait_until_still(process: &Owned) {
    let activity = || -> Vec<String> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", process.0.id())).unwrap();
        let stat = |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
        // Each thread's state, and its user and system time.
        threads
            .map(|thread| {
                stat(thread.unwrap())
                    .rsplit(") ")
                    .next()
                    .unwrap()
                    .split(' ')
                    .enumerate()
                    .filter(|(field, _)| [0, 11, 12].contains(field))
                    .map(|(_, value)| value)
                    .collect()
            })
            .collect()
    };
    for _ in 0..300 {
        let before = activity();
        std::thread::sleep(Duration::from_millis(300));
        if before == activity() && before.iter().all(|thread| !thread.starts_with(['R', 'D'])) {
            return;
        }
    }
    panic!("the window never came to rest");
}

fn closing_report(mut window: Owned) -> Value {
    let report = serde_json::from_reader(window.0.stdout.take().unwrap()).unwrap();
    assert!(window.0.wait().unwrap().success());
    report
}

#[test]
fn draw_step_step_back_copy_paste_and_save() {
    let (desktop, folder) = (Desktop::new(), tempfile::tempdir().unwrap());
    let window =
        desktop.start(folder.path(), "--size 64 --density 0 --paused --window 800x600 --zoom 20 --center 0,0 --json");
    let id = desktop.focus_window(&window);
    // With the interface hidden, cell (0, 0) is in the middle of the window.
    desktop.send(&window, "key h");
    let at = |x: i64, y: i64| format!("mousemove {} {}", 400 + 20 * x, 300 + 20 * y);
    desktop.send(
        &window,
        &format!("{} click 1 {} click 1 {} mousedown 1 {} mouseup 1", at(1, 0), at(2, 1), at(0, 2), at(2, 2)),
    );
    desktop.send(&window, "key super+n alt+n space space space space space BackSpace");
    desktop.send(&window, &format!("key F4 sleep 0.2 {}", at(-2, -2)));
    desktop.send(&window, &format!("mousedown 1 {} mouseup 1", at(6, 6)));
    for input in
        ["key ctrl+c", "key ctrl+v", &format!("{} click 1", at(-10, 7)), "key ctrl+s", "type drawn.rle", "key Return"]
    {
        desktop.send(&window, input);
    }
    let mut expected = built_in("glider").moved(1, 1);
    built_in("glider").moved(-11, 6).for_each_run(|run| expected.add(run));
    let saved = Pattern::open(folder.path().join("drawn.rle")).unwrap();
    assert_eq!(
        (saved.cells, saved.header.generation, saved.header.rule_string().as_str()),
        (expected, 4, "B3/S23:T64,64")
    );

    for input in [
        format!("windowsize {id} 1 1"),
        format!("windowunmap {id}"),
        format!("windowmap {id} windowsize {id} 900 650"),
        format!("windowfocus {id} key F12"),
    ] {
        desktop.send(&window, &input);
    }
    let screenshot =
        png::Decoder::new(BufReader::new(std::fs::File::open(folder.path().join("teralife-001.png")).unwrap()));
    assert_eq!(screenshot.read_info().unwrap().info().size(), (900, 650));
    desktop.xdotool("key ctrl+q");
    assert_eq!(closing_report(window)["population"], 10);
}

#[test]
fn a_running_window_counts_its_frames_and_keeps_the_board_exact() {
    let (desktop, folder) = (Desktop::new(), tempfile::tempdir().unwrap());
    let report = closing_report(
        desktop.start(folder.path(), "--size 720p --seed 3 --speed max --frames 40 --window 640x480 --json"),
    );
    assert!(
        report["frames"] == 40 && report["fps"].as_f64() > Some(0.0) && report["generation"].as_u64() > Some(0),
        "{report}"
    );
    let headless = teralife(folder.path(), &format!("run --size 720p --seed 3 --json --gens {}", report["generation"]))
        .output()
        .unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&headless.stdout).unwrap()["population"], report["population"]);
}

#[test]
fn a_window_that_the_system_destroys_saves_its_edits() {
    let (desktop, folder) = (Desktop::new(), tempfile::tempdir().unwrap());
    let mut window = desktop.start(folder.path(), "--size 64 --density 0 --paused --window 800x600 --zoom 20");
    let id = desktop.focus_window(&window);
    desktop.send(&window, "mousemove 300 300 click 1");
    desktop.xdotool(&format!("windowclose {id}"));
    window.0.wait().unwrap();
    assert_eq!(Pattern::open(folder.path().join("teralife-rescued-001.rle")).unwrap().cells.population(), 1);
}

#[test]
fn a_folder_is_paged_a_selection_dragged_and_recorded_and_the_settings_come_back() {
    let (desktop, folder) = (Desktop::new(), tempfile::tempdir().unwrap());
    let (file, stored) = (|name: &str| folder.path().join(name), "settings/teralife/window.json");
    for name in ["samples", "settings/teralife"] {
        std::fs::create_dir_all(file(name)).unwrap();
    }
    for (name, text) in [("samples/a.rle", "2o$2o!"), ("samples/b.rle", "bo$2bo$3o!"), (stored, "{\"theme\": [")] {
        std::fs::write(file(name), text).unwrap();
    }
    let open = |arguments: &str| {
        let window = desktop.start(folder.path(), arguments);
        let id = desktop.focus_window(&window);
        (window, id)
    };
    let (window, id) = open("samples --paused --window 640x480 --json");
    // The glider is then fitted at 30 pixels a cell.
    let drag = "mousemove 400 250 mousedown 1 mousemove 460 250 mousemove 520 280 mouseup 1";
    let resize = format!("windowsize {id} 800 500");
    for input in
        [&resize, "key h", "key Next", "key a F4 c", drag, "key shift+Left x ctrl+s", "type moved", "key Return"]
    {
        desktop.send(&window, input);
    }
    assert_eq!(Pattern::open(file("moved.rle")).unwrap().cells, Pattern::parse("bo$o$3o!").unwrap().cells.moved(3, 1));
    for input in [
        "key shift+F12",
        "key Return",
        "key space",
        "key Tab",
        "key shift+F12",
        "key ctrl+o",
        "type sam",
        "key Tab",
        "type a",
    ] {
        desktop.send(&window, input);
    }
    let film = gif::Decoder::new(std::fs::File::open(file("life.gif")).unwrap()).unwrap();
    assert!(film.width() == 800 && film.into_iter().count() >= 3);
    ["key Tab", "key Return"].into_iter().for_each(|input| desktop.send(&window, input));
    desktop.xdotool("key ctrl+q");
    assert_eq!(closing_report(window)["population"], 4);

    for (options, name, size, background) in
        [("", "001", (800, 500), 0x12), ("--window 640x480 --theme paper", "002", (640, 480), 0xfa)]
    {
        let (window, _) = open(&format!("block --paused --zoom 2 --json {options}"));
        ["key h", "key F12"].into_iter().for_each(|input| desktop.send(&window, input));
        let (found, pixels) = picture(&file(&format!("teralife-{name}.png")));
        assert_eq!((found, pixels[0][0]), (size, background));
        desktop.xdotool("key ctrl+q");
        closing_report(window);
    }
    let stored: Value = serde_json::from_slice(&std::fs::read(file(stored)).unwrap()).unwrap();
    assert_eq!(
        (&stored["theme"], &stored["window"], &stored["panels"]["tab"]),
        (&json!("ember"), &json!([800, 500]), &json!("Files"))
    );
    assert_eq!(stored["recent"].as_array().unwrap().len(), 3, "the folder, the saved file and the typed one");
}

#[test]
fn edits_are_offered_at_the_next_start_after_the_display_or_the_directory_is_lost() {
    for loses_display in [true, false] {
        let (mut desktop, home) = (Desktop::new(), tempfile::tempdir().unwrap());
        let (working_directory, copies) = (home.path().join("work"), home.path().join("data/teralife/recovery"));
        std::fs::create_dir(&working_directory).unwrap();
        let open_window = |desktop: &Desktop, directory: &Path| {
            let mut command = teralife(home.path(), "--size 64 --density 0 --paused --window 800x600 --zoom 20 --json");
            command.current_dir(directory).env("DISPLAY", &desktop.display).env("WINIT_X11_SCALE_FACTOR", "1");
            let window = Owned(command.spawn().unwrap());
            let id = desktop.focus_window(&window);
            (window, id)
        };
        let (mut window, id) = open_window(&desktop, &working_directory);
        desktop.send(&window, "mousemove 300 300 click 1 sleep 1");
        std::fs::remove_dir(&working_directory).unwrap();
        if loses_display {
            desktop = Desktop::new();
        } else {
            desktop.xdotool(&format!("windowclose {id}"));
        }
        assert!(!window.0.wait().unwrap().success());

        let (window, _) = open_window(&desktop, home.path());
        // With the interface hidden, the offer is centred on the window's bottom edge.
        for input in ["key h", "mousemove 300 570 click 1", "key ctrl+s", "type a", "key Return"] {
            desktop.send(&window, input);
        }
        desktop.xdotool("key ctrl+q");
        assert_eq!((&closing_report(window)["population"], copies.read_dir().unwrap().count()), (&json!(1), 0));
        assert_eq!(Pattern::open(home.path().join("a.rle")).unwrap().cells.population(), 1);
    }
}

#[test]
fn only_a_second_ctrl_c_at_the_question_forces_an_exit() {
    let (desktop, directory) = (Desktop::new(), tempfile::tempdir().unwrap());
    let mut window = desktop.start(directory.path(), "--size 64 --density 0 --paused --window 800x600 --zoom 20");
    desktop.focus_window(&window);
    desktop.send(&window, "mousemove 300 300 click 1");
    for input in ["key Escape", "sleep 0.3"] {
        send_signals(&window.0, &["INT"]);
        wait_until_still(&window);
        desktop.send(&window, input);
        assert!(window.0.try_wait().unwrap().is_none());
    }
    send_signals(&window.0, &["INT"]);
    assert_eq!(window.0.wait().unwrap().code(), Some(130));
}
