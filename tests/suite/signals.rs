//! Commands that are interrupted by a signal.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};
use teralife::Pattern;

use crate::command_line::{report, stdout, teralife};

#[test]
fn ctrl_c_saves_the_generation_reached() {
    let folder = tempfile::tempdir().unwrap();
    let board = "run --size 300 --rule B34/S34 --seed 5";
    let mut child =
        teralife(folder.path(), &format!("{board} --gens 999999999999 --every 60 -o stopped.rle")).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.nth(3).unwrap().unwrap();
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    lines.for_each(drop);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let resumed = report(folder.path(), "run stopped.rle --gens 10 -o resumed.rle");
    stdout(folder.path(), &format!("{board} --gens {} -o straight.rle", resumed["generation"]));
    let [resumed, straight] =
        ["resumed.rle", "straight.rle"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert!(resumed == straight);
}

/// Sends each of `signals` to `child`, without a pause.
pub fn send_signals(child: &Child, signals: &[&str]) {
    let commands: String = signals.iter().map(|signal| format!("kill -{signal} {};", child.id())).collect();
    Command::new("sh").args(["-c", &commands]).output().unwrap();
}

const ENDLESS_RUN: &str = "run --size 300 --rule B34/S34 --seed 5 --gens 999999999999 --every 60 -o stopped.rle";

#[test]
fn duplicate_signals_stop_a_run_once_and_it_is_saved() {
    for signals in [["TERM", "TERM"], ["HUP", "HUP"], ["INT", "INT"], ["INT", "TERM"]] {
        let directory = tempfile::tempdir().unwrap();
        let mut child = teralife(directory.path(), ENDLESS_RUN).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.nth(3).unwrap().unwrap();
        send_signals(&child, &signals);
        lines.for_each(drop);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signals:?}");
        assert!(Pattern::open(directory.path().join("stopped.rle")).unwrap().header.generation >= 120, "{signals:?}");
    }
}

#[test]
fn a_run_under_nohup_continues_after_a_hangup() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_teralife")).args(ENDLESS_RUN.split(' ')).current_dir(directory.path());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.nth(3).unwrap().unwrap();
    send_signals(&child, &["HUP"]);
    let later_row = lines.nth(1000);
    send_signals(&child, &["TERM"]);
    lines.for_each(drop);
    assert_eq!((later_row.is_some(), child.wait().unwrap().code()), (true, Some(130)));
}

#[test]
fn interrupted_objects_reports_the_runs_that_finished() {
    let directory = tempfile::tempdir().unwrap();
    // Opening the FIFO blocks until the only worker reaches it, which is after it has counted the block.
    assert!(Command::new("mkfifo").arg(directory.path().join("slow.rle")).status().unwrap().success());
    let mut command = teralife(directory.path(), "objects block slow.rle glider --json");
    let mut child = command.env("RAYON_NUM_THREADS", "1").spawn().unwrap();
    let fifo = std::fs::File::options().write(true).open(directory.path().join("slow.rle")).unwrap();
    send_signals(&child, &["INT"]);
    let mut notices = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notices.any(|notice| notice.contains("finishing up")));
    drop(fifo);
    let output = child.wait_with_output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &found["objects"][0]["apgcode"]), (Some(130), &json!("xs4_33")));
    assert!(notices.any(|notice| notice.contains("after 1 of 3 runs")));
}

/// Interrupts a command once `is_ready` holds for its process id. Returns its standard output and error.
#[cfg(target_os = "linux")]
fn interrupt_when(directory: &std::path::Path, arguments: &str, is_ready: impl Fn(u32) -> bool) -> (String, String) {
    let child = teralife(directory, arguments).spawn().unwrap();
    let is_started = (0..12_000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        is_ready(child.id())
    });
    send_signals(&child, &["INT"]);
    let output = child.wait_with_output().unwrap();
    let [report, notices] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!((is_started, output.status.code()), (true, Some(130)), "{arguments}: {notices}");
    (report, notices)
}

/// The word at index `field` of `/proc/PID/FILE`. In `stat`, 13 is the user time; in `io`, 3 is the bytes written.
#[cfg(target_os = "linux")]
fn read_process_counter(process: u32, file: &str, field: usize) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap();
    text.split_whitespace().nth(field).unwrap().parse().unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn interrupted_identify_verify_objects_and_bench_report_what_they_have() {
    let directory = tempfile::tempdir().unwrap();
    let interrupt = |arguments: &str, centiseconds: u64| -> Value {
        let has_computed = |process: u32| read_process_counter(process, "stat", 13) > centiseconds;
        serde_json::from_str(&interrupt_when(directory.path(), &format!("{arguments} --json"), has_computed).0).unwrap()
    };
    let identity = interrupt("identify gosper-glider-gun --max-gens 1e12 --engine hashlife", 50);
    assert!(identity["kind"] == "unknown" && identity["generation"].as_u64() > Some(0), "{identity}");
    let verdict = interrupt("verify gosper-glider-gun --gens 1e12 --engine hashlife", 50);
    assert!(verdict["match"] == true && !verdict["coverage"].as_str().unwrap().contains(" 0 gen"), "{verdict}");
    assert_eq!(interrupt("objects --size 256 --rule Seeds --max-gens 1e12 --engine cpu", 50)["runs"], json!([]));
    let bench = interrupt("bench", 1000);
    assert_eq!(bench["results"][0]["name"], "device/copying memory");
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_recording_has_the_frames_so_far() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.gif", "a.apng"] {
        let arguments = format!("record --size 128 --rule Seeds --window 128 --gens 1e9 -o {name}");
        let has_written = |process: u32| read_process_counter(process, "io", 3) > 1 << 20;
        let (report, notices) = interrupt_when(directory.path(), &arguments, has_written);
        let file = BufReader::new(std::fs::File::open(directory.path().join(name)).unwrap());
        let frame_count = if name == "a.gif" {
            gif::Decoder::new(file).unwrap().into_iter().map(Result::unwrap).count()
        } else {
            let (mut reader, mut pixels) = (png::Decoder::new(file).read_info().unwrap(), vec![0; 128 * 128 * 4]);
            let declared = reader.info().animation_control().unwrap().num_frames;
            (0..declared).map(|_| reader.next_frame(&mut pixels).unwrap()).count()
        };
        assert!(report.contains(&format!(": {frame_count} frames")) && notices.contains("interrupted at"), "{report}");
    }
}
