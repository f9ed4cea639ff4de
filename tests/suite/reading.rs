//! Pattern files as people really have them, and what is no pattern at all.

use std::io::Write;

use rand::{RngExt, seq::IndexedRandom};
use teralife::{Pattern, Point, Rect};

use crate::support::*;

const CLEAN: &str = "#N Eater\n#C A note\nx = 4, y = 4, rule = B36/S23\n2o$obo$2bo$2b2o!\n";

fn parse(bytes: impl AsRef<[u8]>) -> Pattern {
    Pattern::parse(&bytes).unwrap_or_else(|error| panic!("{error}, in {}", bytes.as_ref().escape_ascii()))
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Pattern::parse(&bytes).map(|pattern| pattern.to_rle()).expect_err("it should be refused").to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The eater in each format.
fn samples() -> Vec<Vec<u8>> {
    let texts = [
        CLEAN,
        "!Name: Eater\nOO\nO.O\n..O\n..OO\n",
        "#Life 1.05\n#D A note\n#R 23/36\n#P 0 0\n**\n*.*\n#P 2 2\n*\n**\n",
        "#Life 1.06\n3 3\n0 0\n1 0\n0 1\n2 1\n2 2\n2 3\n0 0\n",
        "[M2] (any)\n#R B3/S23\n$$$$$$$**$\n*.*$..*$..**$\n4 0 1 0 2\n",
        "[M2]\n#R /2/3\n1 0 0 1 1\n2 0 0 1 0\n1 1 0 0 0\n1 1 0 1 0\n1 1 1 0 0\n2 3 4 0 5\n3 0 2 0 6\n",
        "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L 2A$A.A$\n#L 2.A$2.2A\n",
        "xs7_31e8\n",
    ];
    let images = [&b"P4\n4 4\n\xc0\xa0\x20\x30"[..], b"P5 4 4 255\n\xff\xff\0\0\xff\0\xff\0\0\0\xff\0\0\0\xff\xff"];
    texts.map(str::as_bytes).into_iter().chain(images).map(Vec::from).collect()
}

#[test]
fn every_format_gives_the_same_cells_however_it_was_saved() {
    for sample in samples() {
        let clean = parse(&sample);
        assert_eq!(clean.cells, built_in("eater"), "{}", sample.escape_ascii());
        assert_eq!(parse(gzip(&sample)), clean);
        let Ok(text) = String::from_utf8(sample) else { continue };
        let utf16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
        };
        let texts = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \t\n"),
            format!("\u{feff}{text}"),
            format!("\n\n{text}\n\n"),
            text.trim_end().into(),
            format!("{text}\u{1a}"),
        ];
        for variant in
            texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        {
            assert_eq!(parse(&variant), clean, "{}", variant.escape_ascii());
        }
    }
}

#[test]
fn rle_as_people_type_and_post_it() {
    let variants = [
        "x=4,y=4,rule=b36/s23\n2o$obo$2bo$2b2o!",
        "  X = 4, Y = 4, Rule = HighLife\n  2o$obo$\n  2bo$2b2o!",
        "Code: Select all\nx = 4, y = 4, rule = 23/36\n2o$obo$2bo$2b2o!\nThanks!",
        "Bob\n2019\n\n#C hi!\nx = 1, y = 1, h = 9, rule = B36/S23, v = 0\n2o$obo$2bo$2b2o!",
        "x = 0, y = 0, rule = B36/S23\n2\no$o b o$2 bo\n#C between\n$2b2o",
        "x = 4, y = 4, rule: B36 / S23, gen = 4\n2o$obo$2bo$2b2o!",
        "#r B3/S23:T10,10\nx = 4, y = 4, rule = High Life # a note\n2o$obo$2bo$2b2o!",
        "#r 23/36\n2o$obo$2bo$2b2o!\nx = 1, y = 1\no!",
        &format!(
            "A title\n{}x = 4, y = 4, rule = B36/S23\n2o$obo$2bo$2b2o!",
            "#C a long and ordinary comment\n".repeat(500)
        ),
        "#r 23/36\n#P 5 5\n2o$obo$2bo$2b2o!",
        "#R B36/S23\n#R 5 5\nx = 4, y = 4\nxy$zbA$2.o$2b2o!",
        "x = 4, y = 4, rule = B36/S23\n2o$obo$2bo$2b2o3!",
        "x\u{a0}=\u{a0}4, y = 4, rule = B36/S23\u{a0}\n2o$obo$\u{a0}2bo$2b2o!",
    ];
    for text in variants {
        let pattern = parse(text);
        assert_eq!((pattern.cells, pattern.header.rule_string()), (built_in("eater"), "B36/S23".into()), "{text}");
    }
    let latin1 = parse(b"#N Ren\xe9\n2o$obo$2bo$2b2o!");
    assert_eq!((latin1.cells, latin1.header.name.unwrap().as_str()), (built_in("eater"), "Ren\u{fffd}"));
    assert_eq!(parse("x = 1, y = 1, rule = Day & Night\no!").header.rule_string(), "B3678/S34678");
    assert_eq!(parse("2o3$12bo10$o!").cells, cells(&[(0, 0), (1, 0), (12, 3), (0, 13)]));
    assert!(parse("x = 0, y = 0\nb!").cells.is_empty());
}

#[test]
fn pictures_in_every_style() {
    for text in [
        "**\n*.*\n..*\n..**",
        "!\noo..\no.o.\n..o.\n..oo\n",
        "!C\r2O\r\nO.O\r\n2.O\r\n2.2O\r\n",
        "!\nOO ! top\nO.O\n..O\n..OO!\n",
        "#P 0 0\n#D first\n**\n*.*\n#P 2 2\n*\n**\n",
        "XX\nX X\n  X\n  XX\n",
        "  O O . .\n  O . O .\n  . . O .\n  . . O O\n",
        "0 0\n1 0\n 0 1\n2\t1\n2 2\n2 3\n3 3",
    ] {
        assert_eq!(parse(text).cells, built_in("eater"), "{text}");
    }
    assert_eq!(parse(b"P4\r\n4 4\r\n\xc0\xa0\x20\x30").cells, built_in("eater"));
    assert_eq!(parse("!\nO\n\n\nO\n").cells, cells(&[(0, 0), (0, 3)]));
    assert_eq!(parse("#Life 1.06\n-12 30\n7 -4\n").cells, cells(&[(-12, 30), (7, -4)]));
}

#[test]
fn position_generation_states_name_and_comments_are_kept() {
    let pattern = parse(
        "#N Name\n#CXRLE Pos=-7,9 Gen=12345678901\n#O Someone\n#C  indented\nx = 3, y = 1, rule = /2/256:K40*,30\nA2pBXyO!\nafter",
    );
    let header = pattern.header;
    assert_eq!(
        (header.generation, header.rule_string().as_str(), header.name.as_deref()),
        (12_345_678_901, "/2/256:K40*,30", Some("Name"))
    );
    assert_eq!(header.comments, ["Someone", " indented", "after"]);
    assert_eq!([-7, -6, -5, -4, -3].map(|x| pattern.cells.get(Point::new(x, 9))), [1, 26, 26, 24, 255]);
}

#[test]
fn apgcodes_with_gaps_and_strips() {
    assert_eq!(parse("xq4_153").cells, cells(&[(0, 0), (1, 0), (1, 2), (2, 0), (2, 1)]));
    assert_eq!(parse("xp2_101w1x1y11zzg").cells, cells(&[(0, 0), (2, 0), (5, 0), (9, 0), (15, 0), (0, 14)]));
}

#[test]
fn a_sparse_pattern_costs_only_its_content() {
    let pattern = parse("o59999$59999bo!");
    assert_eq!((pattern.cells.population(), pattern.cells.bounds()), (2, Some(Rect::new(0, 0, 60000, 60000))));
}

#[test]
fn what_is_no_pattern_is_refused_with_its_line_and_cause() {
    let doubling: String = (4..=64).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    let vast = format!("[M2]\n*$\n{doubling}");
    let cases = [
        ("", "line 1: there is no pattern"),
        ("#C only this\n", "there is no pattern"),
        ("\n<!DOCTYPE html>\n<html>", "line 2: '<!DOCTYPE html>' is not RLE"),
        ("HELLO WORLD!", "is not RLE"),
        ("hello", "is not RLE"),
        ("a,b\n1,2\n", "is not RLE"),
        ("{\"cells\": []}", "is not RLE"),
        ("x = 3, y = 3\r\nbo$\r\n2b?o!", "line 3: '?'"),
        ("x = 3, y = 3\n0o!", "count of 0"),
        ("x = 3, y = 3\nyX!", "over 255"),
        ("x = three\no!", "no RLE header"),
        ("x = 1, y = 1\n99999999999999999999999o!", "line 2: the pattern is too large"),
        ("x = 1, y = 1\n70000000o!", "a run is too large"),
        ("#CXRLE Pos=4611686018427387903,0\n2o!", "2^62"),
        ("x = 1, y = 1\n9223372036854775800b9bo!", "2^62"),
        ("x = 1, y = 1\no4611686018427387904$o!", "2^62"),
        ("#C\nx = 1, y = 1, rule = B39/S23\no!", "line 2: bad rule 'B39/S23'"),
        ("x = 1, y = 1, rule = Nonesuch\nA!", "no rule is called 'Nonesuch'"),
        ("x = 1, y = 1, rule = WireWorld\nAF!", "state 6"),
        ("#CXRLE Pos=1e9,0\no!", "position"),
        ("#CXRLE Gen=99999999999999999999\no!", "generation"),
        ("!\n.O\n.?O\n", "line 3"),
        ("#Life 1.06\n1 2\n3\n", "line 3"),
        ("#Life 1.06\n0 0\n-9223372036854775808 0\n", "line 3"),
        ("[M2]\n*$\n4 1 2 0 0\n", "line 3: node 2 refers to node 2"),
        ("[M2]\n*$\n4 0 0 9 0\n", "does not come before"),
        ("[M2]\n*$\n5 1 0 0 0\n", "not of level 4"),
        ("[M2]\n.........*$\n", "no leaf"),
        (&vast, "too large"),
        ("#MCell 4.20\n#GAME Weighted Life\n#RULE NW1,NN1\n#L A\n", "Weighted Life"),
        ("P4\n16 2\nabc", "cut short in row 2"),
        ("P4\n99999999999 1\n", "too large"),
        ("P5\n1 1 65535\nab", "256 greys"),
        ("yl144_1_16_afb5", "holds no cells"),
        ("xs4_3#3", "no meaning"),
        ("xs5_33", "has 4 cells"),
        ("@echo off\n@dir\n", "is not RLE"),
        ("!a\n.O\n@ OOO\n", "line 3"),
        ("!Name: g\n.O.\nOOO\nx = 2, y = 2\n2o$2o!\n", "line 4"),
        ("x = 1, y = 1, rule = Bugs\no!", "or B3567/S15678"),
        ("#R JvN29\nx = 1, y = 1\no!", "JvN rules"),
        ("x = 1, y = 1\no$\nB!", "line 3: a cell is in state 2"),
        ("x = 1, y = 1, rule = LifeHistory\npA!", "state 25"),
        ("P4\n8 1\nab", "more bytes"),
        ("P5\n3 1 255\nabc", "state 99"),
    ];
    for (text, words) in cases {
        assert!(refusal(text).contains(words), "{text}: {}", refusal(text));
    }
}

#[test]
fn truncated_and_endless_streams_are_refused() {
    let whole = gzip(CLEAN.as_bytes());
    for length in 3..whole.len() {
        assert!(refusal(&whole[..length]).contains("gzip"), "{length}");
    }
    // The error must be noticed wherever in a line the checksum is reached.
    for padding in 0..4 {
        let mut damaged = gzip(format!("!{}\n{}", "a".repeat(padding), "O\n".repeat(50_000)).as_bytes());
        let checksum = damaged.len() - 5;
        damaged[checksum] ^= 1;
        assert!(refusal(damaged).contains("gzip"));
    }
    assert!(refusal("\n".repeat(1 << 20)).contains("too large"));
    for (start, filler) in [("x = 1, y = 1\n", " "), ("#C ", "a"), ("", "#C\n"), ("x = 1, y = 1\n", "b")] {
        let member = gzip(filler.repeat(1 << 20).as_bytes());
        assert!(refusal([gzip(start.as_bytes()), member.repeat(70)].concat()).contains("too large"), "{start}{filler}");
    }
}

#[test]
fn no_mutation_makes_a_reader_panic() {
    let (mut random, samples) = (random(1), samples());
    let pieces = [
        "0",
        "9",
        "65",
        "4096",
        "-",
        "$",
        "!",
        "\n",
        "\r",
        "#",
        " ",
        "=",
        ",",
        "*",
        "é",
        "p",
        "yO",
        ":T",
        "9999999999999999999",
        "\0",
    ];
    let (mut read, mut refused) = (0, 0);
    for _ in 0..20_000 {
        let mut bytes = samples.choose(&mut random).unwrap().clone();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..=bytes.len());
            let end = (at + random.random_range(0..3)).min(bytes.len());
            let piece = if random.random() {
                pieces.choose(&mut random).unwrap().as_bytes().to_vec()
            } else {
                vec![random.random()]
            };
            bytes.splice(at..end, piece);
        }
        match Pattern::parse(&bytes) {
            Ok(_) => read += 1,
            Err(error) => {
                let has_place =
                    error.to_string().contains("line ") || matches!(error, teralife::PatternError::Rule { .. });
                refused += usize::from(has_place && !error.to_string().contains('\n'))
            }
        }
    }
    assert!(read > 1000 && read + refused == 20_000, "{read} read and {refused} refused in one line");
}

#[test]
fn mcells_own_tables_for_life_and_its_history_are_read() {
    let history = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    for (table, runs, expected) in [
        ("1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1".into(), "A.A", "rule = B3/S23\nobo!"),
        (history.into(), "ABA", "rule = LifeHistory\nABA!"),
        (format!("{history},0,8,8,3"), "CEH", "rule = LifeHistory\nECD!"),
    ] {
        let table: String = table;
        let pattern = parse(format!("#MCell 4.20\n#GAME Rules table\n#RULE {table}\n#L {runs}\n"));
        assert_eq!(pattern, parse(format!("x = 3, y = 1, {expected}")));
    }
}

#[test]
fn a_header_and_cells_on_one_line_equal_the_usual_layout() {
    for header in [
        "x = 3, y = 3",
        "x=3,y=3,rule=B36/S23",
        "x = 3, y = 3, rule = B3 / S23:T8,8",
        "x = 3, y = 3, rule = LifeHistory",
    ] {
        let expected = Pattern::parse(format!("{header}\nbo$2bo$3o!")).unwrap();
        for cells in [" bo$2bo$3o!", "\tbo$2bo$ 3o!", "  bo$2b\no$3o!"] {
            assert_eq!(Pattern::parse(format!("{header}{cells}")).unwrap(), expected, "{header}{cells}");
        }
    }
}

#[test]
fn long_runs_give_the_same_cells_as_short_ones() {
    for row_count in [3, 300] {
        let (mut long_text, mut short_text) = (String::new(), String::new());
        for row in 0..row_count {
            let (indent, state, repeats) = (row * 7 + 1, ["A", "B", "C"][row % 3], 30 + row % 5);
            long_text += &format!("{indent}.{}{state}2.A$", repeats * 501);
            short_text += &format!("{indent}.{}2.A$", format!("501{state}").repeat(repeats));
        }
        let [long, short] = [long_text, short_text]
            .map(|text| Pattern::parse(format!("x = 1, y = 1, rule = WireWorld\n{text}!")).unwrap().cells);
        assert!(long == short, "{row_count} rows");
    }
}

#[test]
fn runs_that_would_fill_a_terabyte_of_tiles_are_read() {
    let cells = Pattern::parse(format!("x = 1, y = 1\n{}!", "67108864o64$".repeat(2000))).unwrap().cells;
    assert_eq!((cells.population(), cells.bounds().unwrap().height), (2000 << 26, 1999 * 64 + 1));
}
