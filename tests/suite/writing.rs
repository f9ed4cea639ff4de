//! What is saved reads back whole, and a failed save loses nothing.

use rand::{RngExt, seq::IndexedRandom};
use teralife::{Cells, Header, Pattern, Point, Run};

use crate::support::*;

const EXTENSIONS: [&str; 6] = ["rle", "cells", "lif", "mc", "pbm", "pgm"];

fn random_pattern(rule: &str, random: &mut Random) -> Pattern {
    let grid = *["", ":T400,300", ":K401*,299", ":P0,300"].choose(random).unwrap();
    let (rule, universe) = rule_and_universe(&format!("{rule}{grid}"));
    let (left, top) = if grid.is_empty() {
        (random.random_range(-1 << 40..1 << 40), random.random_range(-999..999))
    } else {
        (-190, -140)
    };
    let (mut cells, gap) = (Cells::default(), *[2, 30, 3000].choose(random).unwrap());
    for y in 0..random.random_range(0..200) {
        let mut x = random.random_range(0..gap);
        while x < 280 {
            let run = Run {
                at: Point::new(left + x, top + y),
                length: random.random_range(1..gap.min(90) + 1),
                state: random.random_range(1..rule.states()) as u8,
            };
            cells.add(run);
            x += run.length + random.random_range(0..gap);
        }
    }
    let comments = vec!["A note, with ! and $".into(), String::new(), " x = 3, y = 3 ü".into()];
    Pattern {
        header: Header { rule, universe, generation: random.random(), name: Some("A name".into()), comments },
        cells,
    }
}

#[test]
fn random_patterns_round_trip_through_every_format() {
    let (mut random, folder) = (random(1), tempfile::tempdir().unwrap());
    for (rule, extensions) in [
        ("Life", &EXTENSIONS[..]),
        ("B2-a/S12", &["rle", "mc", "pbm", "PGM"]),
        ("/2/3", &["rle", "mc", "pgm"]),
        ("3/2/256", &["rle", "mc", "pgm"]),
    ] {
        for round in 0..12 {
            let pattern = random_pattern(rule, &mut random);
            for extension in extensions {
                let path = folder.path().join(format!("saved.{extension}{}", ["", ".gz"][round % 2]));
                pattern.save(&path).unwrap();
                let read = Pattern::open(&path).unwrap();
                assert_eq!(read.header, pattern.header, "{extension}");
                assert!(read.cells == pattern.cells, "{rule} as {extension}, round {round}");
            }
        }
    }
}

#[test]
fn a_board_saved_from_the_gpu_resumes_exactly() {
    let folder = tempfile::tempdir().unwrap();
    for extension in EXTENSIONS {
        let (mut life, path) = (soup(&gpu(), "Life:T333,1100", 2), folder.path().join(format!("board.{extension}")));
        life.step(7).unwrap();
        life.save(&path, &Header::default()).unwrap();
        assert!(Pattern::open(&path).unwrap() == life.pattern().unwrap(), "{extension}");
    }
}

#[test]
fn rle_has_gollys_header_and_short_lines() {
    let mut pattern = Pattern::built_in("glider").unwrap();
    pattern.header = Header { universe: ":T20,10".parse().unwrap(), generation: 4, ..Header::default() };
    pattern.cells = pattern.cells.moved(-3, 2);
    assert_eq!(pattern.to_rle(), "#CXRLE Pos=-3,2 Gen=4\nx = 3, y = 3, rule = B3/S23:T20,10\nbo$2bo$3o!\n");
    let text = soup(&gpu(), "Life:T500,50", 3).pattern().unwrap().to_rle();
    assert!(
        text.lines()
            .all(|line| line.len() <= 70 && !line.ends_with(|last: char| last.is_ascii_digit()) || line.contains('='))
    );
}

#[test]
fn names_and_comments_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let hostile = "a\n3o!\r#R B2/S\nx = 1, y = 1, rule = B2/S\n5 5\nOOO\u{1a}";
    let comments = [hostile, "XRLE Pos=9,9 Gen=9", "CXRLE Pos=9,9 Gen=9 Rule=B2/S", "Name: other", &"o".repeat(50_000)]
        .map(String::from)
        .to_vec();
    let pattern = Pattern {
        header: Header { name: Some(hostile.into()), comments, ..Header::default() },
        cells: built_in("glider"),
    };
    for extension in EXTENSIONS {
        let path = folder.path().join(format!("text.{extension}"));
        pattern.save(&path).unwrap();
        let read = Pattern::open(&path).unwrap();
        assert_eq!(
            (read.cells, read.header.rule_string().as_str(), read.header.generation, read.header.name.as_deref()),
            (built_in("glider"), "B3/S23", 0, Some("a"))
        );
        assert!(read.header.comments.iter().any(|comment| comment == "CXRLE Pos=9,9 Gen=9 Rule=B2/S"), "{extension}");
    }
}

#[test]
fn a_failed_save_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    for (rule, name, words) in [
        ("HighLife", "a.cells", "B36/S23"),
        ("/2/3", "a.pbm", "2 states"),
        ("Life", "a.doc", "must end in"),
        ("Life", "a.rle", "cancelled"),
    ] {
        let (mut life, path) = (soup(&gpu(), rule, 4), folder.path().join(name));
        std::fs::write(&path, "old").unwrap();
        life.progress().cancel();
        assert!(life.save(&path, &Header::default()).unwrap_err().to_string().contains(words));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);
}

/// Files as the first release wrote them. Every later release reads them the same.
#[test]
fn files_saved_by_earlier_releases_still_open() {
    let files: [&[u8]; 6] = [
        b"#CXRLE Pos=-1,0 Gen=7\n#N Name\n#C Note\nx = 3, y = 1, rule = B3/S23:T4,2\n3o!\n",
        b"!Name: Name\n! Note\n!CXRLE Pos=-1,0 Gen=7 Rule=B3/S23:T4,2\nOOO\n",
        b"#Life 1.06\n#Name: Name\n#D Note\n#CXRLE Gen=7 Rule=B3/S23:T4,2\n-1 0\n0 0\n1 0\n",
        b"[M2] (teralife)\n#R B3/S23:T4,2\n#G 7\n#N Name\n#C Note\n$$$$$$$.......*$\n4 0 0 0 1\n5 0 0 0 2\n6 0 0 0 3\n$$$$$$$**$\n4 0 0 5 0\n5 0 0 6 0\n6 0 0 7 0\n7 4 8 0 0\n",
        b"P4\n#Name: Name\n# Note\n#CXRLE Pos=-2,-1 Gen=7 Rule=B3/S23:T4,2\n4 2\n\x00\x70",
        b"P5\n#Name: Name\n# Note\n#CXRLE Pos=-2,-1 Gen=7 Rule=B3/S23:T4,2\n4 2\n1\n\0\0\0\0\0\x01\x01\x01",
    ];
    let header = Header {
        universe: ":T4,2".parse().unwrap(),
        generation: 7,
        name: Some("Name".into()),
        comments: vec!["Note".into()],
        ..Header::default()
    };
    let (pattern, folder) =
        (Pattern { header, cells: cells(&[(-1, 0), (0, 0), (1, 0)]) }, tempfile::tempdir().unwrap());
    for (bytes, extension) in files.into_iter().zip(EXTENSIONS) {
        assert_eq!(Pattern::parse(bytes).unwrap(), pattern, "{extension}");
        let path = folder.path().join(format!("now.{extension}"));
        pattern.save(&path).unwrap();
        assert_eq!(std::fs::read(path).unwrap().escape_ascii().to_string(), bytes.escape_ascii().to_string());
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_to_their_end_and_any_legal_name_is_taken() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, glider) = (tempfile::tempdir().unwrap(), Pattern::built_in("glider").unwrap());
    let at = |name: &str| folder.path().join(name);
    std::fs::create_dir(at("in")).unwrap();
    for (link, target) in [("a.rle", "in/b.rle"), ("in/b.rle", "../c.rle"), ("x.rle", "y.rle"), ("y.rle", "x.rle")] {
        symlink(target, at(link)).unwrap();
    }
    glider.save(at("a.rle")).unwrap();
    let mode = |name: &str| at(name).metadata().unwrap().permissions().mode() & 0o777;
    assert!(at("in/b.rle").is_symlink() && mode("c.rle") & 0o111 == 0 && Pattern::open(at("c.rle")).unwrap() == glider);
    assert!(glider.save(at("x.rle")).unwrap_err().to_string().contains("circle") && at("y.rle").is_symlink());

    for length in [247, 248, 255] {
        let name = format!("{}.rle", "n".repeat(length - 4));
        glider.save(at(&name)).unwrap();
        std::fs::set_permissions(at(&name), std::fs::Permissions::from_mode(0o600)).unwrap();
        glider.save(at(&name)).unwrap();
        assert!(mode(&name) == 0o600 && Pattern::open(at(&name)).unwrap() == glider);
    }
    assert!(glider.save(at(&format!("{}.rle", "n".repeat(252)))).is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 8);
}

#[test]
fn whatever_is_written_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let many_lines = format!("x = 3, y = 1\n3o!\n{}", "a\n".repeat(671_000));
    let long_lines = format!("#N {0}\n#C {0}\n3o!", "é".repeat(4_160_000));
    for (text, extensions) in [(many_lines, &["rle", "cells"][..]), (long_lines, &["mc", "pbm", "lif"])] {
        let mut pattern = Pattern::parse(text).unwrap();
        for extension in extensions {
            let path = folder.path().join(format!("full.{extension}"));
            pattern.save(&path).unwrap();
            assert!(Pattern::open(path).unwrap().cells == pattern.cells, "{extension}");
        }
        pattern.header.comments.push("x".repeat(1 << 16));
        assert!(pattern.save(folder.path().join("over.rle")).unwrap_err().to_string().contains("comments"));
    }
    let edge = (1 << 62) - 1;
    let wide = Pattern { cells: cells(&[(-edge, edge), (edge, -edge), (edge, edge), (3, 4)]), ..Pattern::default() };
    for extension in ["rle", "lif", "mc"] {
        let path = folder.path().join(format!("wide.{extension}"));
        wide.save(&path).unwrap();
        assert!(Pattern::open(path).unwrap() == wide, "{extension}");
    }
    for name in ["over.cells", "over.pbm", "over.pgm"] {
        assert!(wide.save(folder.path().join(name)).unwrap_err().to_string().contains("use .mc"));
        assert!(!folder.path().join(name).exists());
    }
}

#[test]
fn a_run_longer_than_the_readers_limit_is_split() {
    let text = Pattern::parse("x = 1, y = 1\n67108864o3o!").unwrap().to_rle();
    assert!(text.ends_with("\n67108864o3o!\n"), "{text}");
}
