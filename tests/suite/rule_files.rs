//! Rule tables and trees: what they do, where they are found, and how they are carried.

use std::io::Write;

use rand::{RngExt, seq::IndexedRandom};
use teralife::{Backend, Pattern, Rule, Simulation, Universe};

use crate::{golly::assert_continues_as, support::*};

const SYMMETRIES: [(&str, usize, &str); 4] = [
    ("vonNeumann", 4, "none rotate4 rotate4reflect reflect_horizontal permute"),
    ("Moore", 8, "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute"),
    ("hexagonal", 6, "none rotate2 rotate3 rotate6 rotate6reflect permute"),
    ("oneDimensional", 2, "none reflect permute"),
];

const FALL: &str = "@RULE Fall
Sand falls.
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
var sand={1,2}
var a={0,sand}
var b={a}
var c={a}
var d={a}
0,sand,a,b,c,sand # from above
sand,a,b,c,d,0
@NAMES
2 wet sand
@COLORS
0 0 255  255 0 0 blue to red
";

/// Two of its variables may be repeated in a transition, and so be bound. Dead cells need a live neighbour to change.
fn random_table(neighbourhood: &str, count: usize, symmetry: &str, states: usize, random: &mut Random) -> String {
    let mut text =
        format!("@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n");
    let all: Vec<String> = (0..states).map(|state| state.to_string()).collect();
    text += &format!("var q={{{}}}\nvar p={{{},1}}\n", all[1..].join(","), states - 1);
    (0..=count).for_each(|place| text += &format!("var any{place}={{0,q}}\n"));
    for _ in 0..12 {
        let mut words: Vec<String> = (0..=count).map(|place| format!("any{place}")).collect();
        for _ in 0..3 {
            let named = *["p", "q", "0", "0", all.choose(random).unwrap()].choose(random).unwrap();
            words[random.random_range(0..=count)] = named.into();
        }
        words[random.random_range(1..=count)] = "p".into();
        text += &format!(
            "{},{}\n",
            words.join(","),
            if random.random_bool(0.4) { "p" } else { all.choose(random).unwrap() }
        );
    }
    text
}

fn twins(backend: &Backend, rule: Rule, universe: Universe) -> Twins {
    Twins { checked: soup_of(backend, rule, universe, 5), cpu: soup_of(&Backend::Cpu, rule, universe, 5) }
}

#[test]
fn random_tables_of_each_symmetry_run_as_in_golly() {
    let mut random = random(51);
    for (neighbourhood, count, symmetries) in SYMMETRIES {
        for symmetry in symmetries.split(' ') {
            let text = random_table(neighbourhood, count, symmetry, random.random_range(2..7), &mut random);
            let rule = Rule::from_rule_file(&text).unwrap();
            let mut twins = twins(&hashlife(), rule, Universe::UNBOUNDED);
            [1, 5, 17].into_iter().for_each(|generations| twins.step(generations));
            assert_continues_as("RuleLoader", Some(&text), &mut twins.checked, "start.rle", 6);
        }
    }
}

#[test]
fn the_gpu_equals_the_reference_on_each_neighbourhood_and_universe() {
    let mut random = random(52);
    let mut grids = random_grids(&mut random).into_iter();
    for ((neighbourhood, count, _), (symmetry, states)) in
        SYMMETRIES.into_iter().zip([("none", 5), ("rotate4", 3), ("permute", 2), ("none", 256)])
    {
        let rule = Rule::from_rule_file(&random_table(neighbourhood, count, symmetry, states, &mut random)).unwrap();
        for grid in grids.by_ref().take(3) {
            let mut twins = twins(&gpu(), rule, grid.parse().unwrap());
            [1, 12].into_iter().for_each(|generations| twins.step(generations));
        }
    }
    for text in ["WireWorld:T128,64", "WireWorld:K50*,30", "WireWorld:P9,1100", "WireWorld"] {
        Twins::soup(&gpu(), text, 1).step(41);
    }
}

#[test]
fn random_trees_run_as_in_golly() {
    let mut random = random(53);
    for neighbours in [4, 8] {
        // Node 0 of each depth is where empty space leads.
        let mut text =
            format!("@RULE Tree\n@TREE\nnum_states=3\nnum_neighbors={neighbours}\nnum_nodes={}\n", 4 * neighbours + 1);
        for node in 0..=4 * neighbours {
            let (depth, below) = (node / 4 + 1, (node / 4).max(1) * 4 - 4);
            let mut entry = |state| match (node % 4, state) {
                (0, 0) => below,
                _ => below + random.random_range(0..if depth == 1 { 3 } else { 4 }),
            };
            text += &format!("{depth} {} {} {}\n", entry(0), entry(1), entry(2));
        }
        let rule = Rule::from_rule_file(&text).unwrap();
        twins(&hashlife(), rule, Universe::UNBOUNDED).step(19);
        assert_continues_as(
            "RuleLoader",
            Some(&text),
            &mut soup_of(&gpu(), rule, ":T50,40".parse().unwrap(), 1),
            "a.rle",
            9,
        );
    }
}

#[test]
fn the_built_in_wireworld_is_gollys() {
    let gollys = std::fs::read_to_string("/usr/share/golly/Rules/WireWorld.rule").unwrap();
    assert_continues_as("RuleLoader", Some(&gollys), &mut soup(&hashlife(), "wireworld", 1), "start.mc", 40);
}

#[test]
fn a_rule_is_found_wherever_people_keep_it_and_is_saved_with_the_board() {
    let (rule, cells) = (Rule::from_rule_file(FALL).unwrap(), "#N Grains\nx = 2, y = 1, rule = Fall:T8,8\nAB!\n");
    assert_eq!((rule.state_name(2), rule.colours().unwrap()), (Some("wet sand"), vec![0x303030, 0x0000ff, 0xff0000]));
    let expected = Pattern::parse(format!("{cells}{FALL}")).unwrap();
    assert!(expected.header.rule == rule && expected.header.comments.is_empty());

    let folder = tempfile::tempdir().unwrap();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in
        [("__MACOSX/._a.rle", "junk"), ("run.lua", "os.exit()"), ("rules/Fall.rule", FALL), ("a.rle", cells)]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let windows = format!("\u{feff}{}", FALL.replace('\n', " \r\n"));
    for bytes in
        [format!("{FALL}\n{cells}").into(), format!("{windows}{cells}").into(), zip.finish().unwrap().into_inner()]
    {
        assert_eq!(Pattern::parse(bytes).unwrap(), expected);
    }
    for name in ["a.rle", "a.mc.gz", "a.pgm"] {
        expected.save(folder.path().join(name)).unwrap();
        assert_eq!(Pattern::open(folder.path().join(name)).unwrap(), expected, "{name}");
    }

    let bare = folder.path().join("bare.rle");
    std::fs::write(&bare, cells).unwrap();
    let missing = Pattern::open(&bare).unwrap_err().to_string();
    assert!(
        missing.contains("Fall.rule is not in the pattern") && missing.contains(folder.path().to_str().unwrap()),
        "{missing}"
    );
    std::fs::write(folder.path().join("Fall.rule"), windows).unwrap();
    assert_eq!(Pattern::open(&bare).unwrap(), expected);

    let inner = folder.path().join("inner");
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(inner.join("up.rle"), cells.replace("Fall", "../Fall")).unwrap();
    assert!(Pattern::open(inner.join("up.rle")).unwrap_err().to_string().contains("no rule is called"));
}

#[test]
fn the_last_symmetry_of_a_table_applies_to_all_of_it_as_in_golly() {
    let text = "@RULE Last\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,2\nsymmetries:rotate4\n2,2,0,0,0,0\n";
    let pattern = Pattern::parse(format!("x = 1, y = 1, rule = Last\nA!\n{text}")).unwrap();
    let mut life = Simulation::from_pattern(&Backend::Cpu, &pattern).unwrap();
    assert_continues_as("RuleLoader", Some(text), &mut life, "start.rle", 1);
    assert_eq!(life.census().unwrap().population, 5);
}

#[test]
fn stray_punctuation_and_remarks_in_a_table_change_nothing() {
    let run = |text: &str| {
        let mut life = soup_of(&Backend::Cpu, Rule::from_rule_file(text).unwrap(), ":T20,20".parse().unwrap(), 1);
        life.step(3).and_then(|()| life.cells()).unwrap()
    };
    for (clean, typed) in [
        ("{1,2}", "{1,2]"),
        ("{1,2}", "{1,2}; // grains: dry and wet"),
        ("n_states:3", "n_states:3;"),
        ("c,d,0", "c,d,0;"),
        ("c,d,0", "c,d,0// falls: down"),
        ("symmetries:none", "symmetries:none // no turns\n// a whole line"),
    ] {
        assert_eq!(run(&FALL.replace(clean, typed)), run(FALL), "{typed}");
    }
}

#[test]
fn a_rule_file_takes_the_name_of_its_file_and_reopens_under_it() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("Sand.rule"), FALL).unwrap();
    std::fs::write(directory.path().join("a.rle"), "x = 2, y = 1, rule = Sand\nAB!").unwrap();
    let pattern = Pattern::open(directory.path().join("a.rle")).unwrap();
    assert_eq!(pattern.header.rule.to_string(), "Sand");
    assert_eq!(Pattern::parse(pattern.to_rle()).unwrap(), pattern);
}

#[test]
fn rules_are_found_beside_the_patterns_directory_of_gollys_download() {
    let directory = tempfile::tempdir().unwrap();
    let [patterns, rules] = ["Patterns/Other/Sand", "Rules"].map(|name| directory.path().join(name));
    [&patterns, &rules].into_iter().for_each(|path| std::fs::create_dir_all(path).unwrap());
    std::fs::write(rules.join("Fall.rule"), FALL).unwrap();
    std::fs::write(patterns.join("a.rle"), "x = 2, y = 1, rule = Fall\nAB!").unwrap();
    assert_eq!(Pattern::open(patterns.join("a.rle")).unwrap().header.rule, Rule::from_rule_file(FALL).unwrap());
}

#[test]
fn two_rules_of_one_name_are_not_confused() {
    let [falling, rising] = [FALL.into(), FALL.replace("0,sand,a,b,c", "0,a,b,sand,c")].map(|text: String| {
        let pattern = Pattern::parse(format!("x = 1, y = 1, rule = Fall\nB!\n{text}")).unwrap();
        let mut life = Simulation::from_pattern(&gpu(), &pattern).unwrap();
        life.step(6).and_then(|()| life.census()).unwrap().bounds.unwrap().y
    });
    assert_eq!((falling, rising), (6, -6));
}

#[test]
fn a_bad_rule_is_refused_with_its_line() {
    let vast = format!(
        "var v={{{}}}\nvar w={{v}}\nvar x={{v}}\nv,v,w,w,x,x",
        (0..256).map(|n| n.to_string()).collect::<Vec<_>>().join(",")
    );
    let cases = [
        ("n_states:3", "n_states:300", "line 6: the number of states"),
        ("vonNeumann", "Margolus", "line 7: the neighbourhood 'Margolus'"),
        ("none", "rotate8", "line 8: the symmetry 'rotate8'"),
        ("{1,2}", "{1,3}", "line 9: there is no state 3"),
        ("sand,a,b,c,d,0", "sand,a,b,c,e,0", "line 15: 'e' is no state"),
        ("sand,a,b,c,d,0", "sand,a,b,c,0", "line 15: a transition is"),
        ("sand,a,b,c,d,0", "1,a,b,c,0,d", "line 15: the next state"),
        ("sand,a,b,c,d,0", "0,0,0,0,0,1", "empty space"),
        ("@TABLE", "@TREE", "line 6: num_states"),
        ("@TABLE", "@TABEL", "no @TABLE"),
    ];
    assert!(Rule::from_rule_file(&FALL.replace("Fall", "B3S23")).unwrap_err().to_string().contains("already means"));
    let refusal =
        |rule: String| Pattern::parse(format!("x = 1, y = 1, rule = Fall\nA!\n{rule}")).unwrap_err().to_string();
    for (good, bad, words) in cases {
        let message = refusal(FALL.replace(good, bad));
        assert!(message.contains(words), "{bad}: {message}");
    }
    assert!(
        refusal(FALL.replace("n_states:3", "n_states:256").replace("sand,a,b,c,d,0", &vast))
            .contains("over 524288 transitions")
    );
}

#[test]
fn mutated_rule_files_never_panic() {
    let mut random = random(54);
    let tree = "@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=6\n1 0 1\n1 1 0\n2 0 1\n3 2 2\n4 3 3\n5 4 4\n";
    let mut read = 0;
    for text in [FALL, tree].into_iter().cycle().take(3000) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..random.random_range(1..4) {
            let (at, byte) =
                (random.random_range(0..bytes.len()), *b"0129,{}=:@# \n\rab\xff".choose(&mut random).unwrap());
            bytes.splice(at..at + random.random_range(0..2), random.random_bool(0.7).then_some(byte));
        }
        read += usize::from(Rule::from_rule_file(&String::from_utf8_lossy(&bytes)).is_ok());
    }
    assert!((100..2900).contains(&read), "{read}");
}

#[test]
fn a_saved_wireworld_board_ignores_another_rule_file_of_that_name() {
    let (directory, pattern) = (tempfile::tempdir().unwrap(), Pattern::built_in("wireworld-clock").unwrap());
    let other_rule = "@RULE WireWorld\n@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:none\n";
    std::fs::write(directory.path().join("WireWorld.rule"), other_rule).unwrap();
    for name in ["a.rle", "a.mc", "a.pgm"] {
        pattern.save(directory.path().join(name)).unwrap();
        assert_eq!(Pattern::open(directory.path().join(name)).unwrap().header.rule, pattern.header.rule, "{name}");
    }
}
