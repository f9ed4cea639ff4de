//! Rule strings and grids.

use teralife::{Rule, Universe};

use crate::support::*;

fn canonical(text: &str) -> String {
    text.parse::<Rule>().unwrap_or_else(|error| panic!("{error}")).to_string()
}

#[test]
fn every_spelling_has_one_printed_form() {
    let spellings: &[(&str, &[&str])] = &[
        (
            "B3/S23",
            &[
                "b3s23",
                "S23/B3",
                "s23b3",
                "B3/23",
                "23/3",
                "23/B3",
                "S23/3",
                "B33/S32",
                " B3 / S23 ",
                "Life",
                "CONWAY'S LIFE",
                "23/3/2",
                "B3cekainyqjr/S23",
            ],
        ),
        ("B23/S3", &["3/23"]),
        ("B2/S", &["/2", "B2", "B2/", "seeds", "SB2"]),
        ("B/S", &["/", "BS", "b"]),
        ("B3678/S34678", &["Day & Night", "day and night", "DayAndNight"]),
        ("B36/S125", &["2x2"]),
        ("B2/S34H", &["b2s34h", "34/2h"]),
        ("B13/S012V", &["012/13V", "b13s012v"]),
        ("345/2/4", &["B2/S345/4", "B2/S345/C4", "B2/S345/G4", "g4b2s345", "Star Wars", "starwars"]),
        ("/2/3", &["Brian's Brain", "briansbrain", "B2/S/3"]),
        ("/2/3V", &["/2/3v", "B2/S/C3V"]),
        ("B2-a/S12", &["b2-as12", "B2ceikn/S12", "B2-a_S12", "Just Friends"]),
        ("B2ce3/S2-i34q", &["B2ec3/S4q32-i"]),
        ("12-a/2c/256", &["B2c/S12-a/256"]),
        ("W110", &["w110"]),
        ("MAPAAD//w", &["mapAAD//w==", "MAPAAD///"]),
        ("MAPAAD//w/3", &["MAPAAD//w==/3"]),
    ];
    for (expected, others) in spellings {
        for text in others.iter().chain([expected]) {
            assert_eq!(canonical(text), *expected, "{text}");
        }
    }
}

#[test]
fn printed_rules_and_grids_parse_back() {
    let mut random = random(1);
    for family in FAMILIES.into_iter().cycle().take(180) {
        let rule: Rule = random_rule(family, &mut random).parse().unwrap();
        assert_eq!(rule.to_string().parse(), Ok(rule));
    }
    for grid in random_grids(&mut random) {
        let universe: Universe = grid.parse().unwrap();
        assert_eq!(universe.to_string().parse(), Ok(universe));
    }
}

#[test]
fn grids_print_as_golly_prints_them() {
    let grids = [
        ("t30", ":T30,30"),
        (":K30,20", ":K30,20*"),
        (":K31*+1,20", ":K31*,20"),
        (":K30*+7,20", ":K30*+1,20"),
        (":T30-35,20", ":T30-5,20"),
        (":T0,0", ""),
        (":s30", ":S30"),
        (":P0,20", ":P0,20"),
    ];
    for (text, expected) in grids {
        assert_eq!(text.parse::<Universe>().unwrap().to_string(), expected);
    }
    for text in [
        ":T10x8",
        ":X5",
        ":T5+1,5+1",
        ":P5+1,5",
        ":T5*,5",
        ":K5*,5*",
        ":K5+1,5*",
        ":S5,6",
        ":K0,5",
        ":T0,5+1",
        ":T99999999999",
        ":é",
    ] {
        assert!(text.parse::<Universe>().unwrap_err().to_string().contains(text), "{text}");
    }
}

#[test]
fn a_bad_rules_message_points_at_the_bad_part() {
    let cases = [
        ("B39/S23", "at '9' (character 3)"),
        ("B3/S25V", "at '5' (character 6)"),
        ("B2z/S23", "at 'z' (character 3): the letters for 2 are aceikn"),
        ("B3-/S23", "at '-'"),
        ("23/3/257", "at '257'"),
        ("B3/S23/B4", "at 'B' (character 8)"),
        ("B3/S23!", "at '!'"),
        ("B2a2-a/S", "at '2-a' (character 4): 2 is given twice"),
        ("W31", "at '31'"),
        ("MAPabc", "86, 22 or 6"),
        ("23", "birth"),
        ("", "empty"),
        ("Nonesuch", "no rule is called 'Nonesuch'"),
        ("R501,C0,S1,B1", "at 'R501' (character 1): the range is 1 to 500"),
        ("R1,C0,S1,3-9,B1", "at '3-9' (character 10)"),
        ("R2,C0,S1,B1,NW123", "25 or 50 digits"),
        ("R2,C3,S1,B0", "empty space"),
        ("B2a/S2H", "the letters for 2 are mop"),
        ("B0/S2History", "B0 and not S8"),
        ("3D4,5/5", "three-dimensional"),
        ("B45/S34L", "triangular"),
        ("2/02/3", "Generations rule with B0"),
    ];
    for (text, words) in cases {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn hexagonal_letters_name_the_arrangements_of_neighbours() {
    // North, east, south-east, south, west and north-west.
    let ring = [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)];
    let classes: [(&str, &[usize]); 9] = [
        ("2o", &[2, 3]),
        ("2m", &[5, 1]),
        ("2p", &[1, 4]),
        ("3o", &[5, 0, 1]),
        ("3m", &[0, 1, 4]),
        ("3p", &[1, 3, 5]),
        ("4o", &[1, 2, 3, 4]),
        ("4m", &[0, 1, 2, 4]),
        ("4p", &[0, 1, 3, 4]),
    ];
    for (birth, _) in classes {
        let text = format!("B{birth}/SH");
        assert_eq!(text.parse::<Rule>().unwrap().to_string(), text);
        for (class, places) in classes {
            let mut twins = crate::support::Twins::empty(&teralife::Backend::Cpu, &text);
            twins.paste(crate::support::cells(&places.iter().map(|&place| ring[place]).collect::<Vec<_>>()));
            twins.step(1);
            assert_eq!(twins.cpu.cells().unwrap().get(Default::default()) == 1, class == birth, "{class} under {text}");
        }
    }
}

#[test]
fn a_space_tells_two_names_apart_only_where_it_has_to() {
    let printed = ["hexlife", "Hex Life", "high life"].map(|name| name.parse::<Rule>().unwrap().to_string());
    assert_eq!(
        printed,
        ["B3o/S234-o6H", "B2o3m56/S2-p4oH", "B36/S23"].map(|rule| rule.parse::<Rule>().unwrap().to_string())
    );
}
