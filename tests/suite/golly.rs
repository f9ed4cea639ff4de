//! Results equal `bgolly`'s, cell for cell and in position.

use std::{path::Path, process::Command};

use rand::RngExt;
use teralife::{Backend, Cells, Pattern, Simulation};

use crate::support::*;

fn bgolly(arguments: &[&str], input: &Path) -> String {
    let is_history = std::fs::read_to_string(input).is_ok_and(|text| text.contains("LifeHistory"));
    let rules = if is_history { Path::new("/usr/share/golly/Rules") } else { input.parent().unwrap() };
    let output = Command::new("bgolly")
        .args(["-s", &format!("{}/", rules.display())])
        .args(arguments)
        .arg(input)
        .output()
        .expect("the tests need bgolly; scripts/test.sh installs it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// What Golly makes of a file by `generation`.
fn golly_cells(input: &Path, algorithm: &str, generation: u64, steps: u64) -> Cells {
    let output = input.with_file_name("golly.rle");
    bgolly(&["-a", algorithm, "-m", &generation.to_string(), "-o", output.to_str().unwrap()], input);
    // Without its header, whose grid would move the cells.
    let runs: String = std::fs::read_to_string(output).unwrap().lines().skip(1).collect();
    let mut pattern = Pattern::parse(format!("x = 0, y = 0, rule = /2/256\n{runs}")).unwrap();
    // Its RLE has no position, so that comes from a second run.
    let script = input.with_file_name("script");
    std::fs::write(&script, "step 1\n".repeat(steps as usize) + "edges\n").unwrap();
    let text = bgolly(&["-a", algorithm, "--exec", script.to_str().unwrap()], input);
    let corner: Vec<i64> = text
        .split("Bounding box")
        .last()
        .unwrap()
        .split_whitespace()
        .take(2)
        .map(|number| number.replace(',', "").parse().unwrap())
        .collect();
    if let Some(bounds) = pattern.cells.bounds() {
        pattern.cells = pattern.cells.moved(corner[0] - bounds.x, corner[1] - bounds.y);
    }
    pattern.cells
}

fn assert_continues_as_golly(life: &mut Simulation, file: &str, generations: u64) {
    let algorithm = if life.rule().states() > 2 {
        "Generations"
    } else if file.contains(".mc") {
        "HashLife"
    } else {
        "QuickLife"
    };
    assert_continues_as(algorithm, None, life, file, generations);
}

/// With the text of the rule's file, if it needs one.
pub fn assert_continues_as(algorithm: &str, rule: Option<&str>, life: &mut Simulation, file: &str, generations: u64) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    if let Some(text) = rule {
        std::fs::write(folder.path().join(format!("{}.rule", life.rule())), text).unwrap();
    }
    life.save(&path, &Default::default()).unwrap();
    life.step(generations).unwrap();
    assert!(
        life.cells().unwrap() == golly_cells(&path, algorithm, life.generation(), generations),
        "{} in {file}\n{}",
        life.header().rule_string(),
        rule.unwrap_or_default()
    );
}

#[test]
fn random_rules_of_each_family_on_each_universe() {
    let mut random = random(11);
    for family in FAMILIES {
        let rule = random_rule(family, &mut random);
        for grid in random_grids(&mut random) {
            let mut life = soup(&gpu(), &format!("{rule}:{grid}"), random.random());
            assert_continues_as_golly(&mut life, "start.rle", random.random_range(10..25));
        }
    }
}

#[test]
fn hashlife_on_random_rules_and_over_millions_of_generations() {
    let mut random = random(14);
    for family in FAMILIES {
        let mut life = soup(&hashlife(), &random_rule(family, &mut random), random.random());
        assert_continues_as_golly(&mut life, "start.rle", random.random_range(30..150));
    }
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours.mc", "theirs.mc"].map(|name| folder.path().join(name));
    for rule in ["Life", "B36/S23", "B3/S2-i34q", "B38/S23"] {
        let (mut life, step) = (soup(&hashlife(), rule, random.random()), 1u64 << random.random_range(18..22));
        life.save(&ours, &Default::default()).unwrap();
        life.step(3 * step).unwrap();
        let [step, end] = [step, 3 * step].map(|count| count.to_string());
        bgolly(&["-a", "HashLife", "-i", &step, "-m", &end, "-o", theirs.to_str().unwrap()], &ours);
        assert!(life.cells().unwrap() == Pattern::open(&theirs).unwrap().cells, "{rule}");
    }
}

#[test]
fn many_more_rules_on_the_reference() {
    let mut random = random(12);
    for family in FAMILIES.into_iter().cycle().take(72) {
        let mut life = soup(&Backend::Cpu, &format!("{}:T33,21", random_rule(family, &mut random)), random.random());
        assert_continues_as_golly(&mut life, "start.rle", 5);
    }
}

#[test]
fn golly_opens_our_files_and_continues_identically() {
    for (text, file) in [
        ("Life", "a.mc"),
        ("HighLife:T300,200", "a.mc.gz"),
        ("345/2/30", "a.mc"),
        ("345/2/30:P70,70", "a.rle.gz"),
        ("B03/S23", "a.rle"),
    ] {
        let mut life = soup(&gpu(), text, 13);
        life.step(41).unwrap();
        assert_continues_as_golly(&mut life, file, 30);
    }
}

#[test]
fn files_are_placed_and_gollys_own_are_read_as_golly_does() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("x = 3, y = 3, rule = B3/S23:T20,11\nbo$2bo$3o!\n", "QuickLife"),
        ("x = 8, y = 6, rule = B3/S23:P21,10\n$bo$2bo$3o!\n", "QuickLife"),
        ("x = 0, y = 0, rule = B3/S23:T20,20\nbo$2bo$3o!\n", "QuickLife"),
        ("x = 3, y = 3, rule = B3/S23:T20,0\nbo$2bo$3o!\n", "QuickLife"),
        ("!Name: gap\n\n..O\n\nOOO\n", "QuickLife"),
        ("!dblife\n4k@!\n3.2O\n2O.O\n", "QuickLife"),
        ("#Life 1.05\n#N\n#P -4 2\n.*\n.\n**\n#P 9 -9\n***\n", "QuickLife"),
        ("#MCell 4.20\n#GAME Life\n#RULE 23/36\n#BOARD 30x21\n#WRAP 1\n#L $2.A$3.A$.3A\n", "QuickLife"),
        ("#MCell 4.20\n#GAME Generations\n#RULE 345/2/40\n#BOARD 31x20\n#WRAP 0\n#L 2AaB$\n#L .BC\n", "Generations"),
    ];
    for (text, algorithm) in files {
        let (path, converted) = (folder.path().join("given"), folder.path().join("converted.mc"));
        std::fs::write(&path, text).unwrap();
        let ours = Pattern::open(&path).unwrap();
        assert_eq!(ours.cells, golly_cells(&path, algorithm, 0, 0), "{text}");
        bgolly(&["-a", &algorithm.replace("Quick", "Hash"), "-m", "0", "-o", converted.to_str().unwrap()], &path);
        let theirs = Pattern::open(&converted).unwrap();
        assert_eq!((theirs.cells, theirs.header.rule_string()), (ours.cells, ours.header.rule_string()), "{text}");
    }
}
