//! History and Super.

use rand::RngExt;
use teralife::{Backend, Cells, Edit, Pattern, Point, Run, Simulation};

use crate::{golly::assert_continues_as, support::*};

/// Half of the cells are alive or dead with no mark, and the rest are in any state.
fn marked(states: u16, random: &mut Random) -> Cells {
    let mut cells = Cells::default();
    for at in (-15..15).flat_map(|y| (-15..15).map(move |x| Point::new(x, y))) {
        let most = if random.random_bool(0.5) { 2 } else { states };
        let state = random.random_range(0..most) as u8;
        // Boundaries kill, so they are few.
        if state != 6 || random.random_bool(0.2) {
            cells.add(Run { at, length: 1, state });
        }
    }
    cells
}

#[test]
fn every_engine_agrees_on_any_two_state_rule() {
    let mut random = random(41);
    let bases = ["life-like", "B0 S8", "V", "H", "Hensel"].map(|family| random_rule(family, &mut random));
    let rules =
        bases.iter().map(|base| format!("{base}History")).chain([format!("{}Super", bases[3]), "LifeSuper".into()]);
    for (rule, grid) in rules.zip(["T64,40", "K50*,41", "P31,33", "K40,40*", "S40", "T45,36", "P0,0"]) {
        for (backend, text) in [(gpu(), format!("{rule}:{grid}")), (hashlife(), rule.clone())] {
            let mut twins = Twins::empty(&backend, &text);
            twins.paste(marked(twins.cpu.rule().states(), &mut random));
            [1, 2, 21].into_iter().for_each(|generations| twins.step(generations));
        }
    }
}

#[test]
fn life_history_is_gollys() {
    let mut life = Twins::empty(&gpu(), "LifeHistory").checked;
    life.edit(&Edit::Paste(marked(7, &mut random(42)).into())).unwrap();
    assert_continues_as("RuleLoader", None, &mut life, "start.rle", 30);
}

/// The outcomes are those of bgolly 5.1.
#[test]
fn each_of_supers_states_does_as_in_golly() {
    let parse = |runs: &str| Pattern::parse(format!("x = 0, y = 0, rule = LifeSuper\n{runs}")).unwrap();
    for (start, next) in [
        ("3I!", ".I$JIJ$.I!"),
        ("3O!", "O$O$O!"),
        ("2OQ!", "M$O$M!"),
        ("2OC!", "O$OD$O!"),
        ("2KG!", ".K$LKH$.K!"),
        ("2IK!", ".A$JIL$.A!"),
        ("2IO!", ".A$JI$.A!"),
        ("3G!", ".M$HGH$.M!"),
        ("EAE!", ".A$DAD$.A!"),
        (".H$3A!", ".G$BAB$.A!"),
        (".D$3M!", "C$M$M!"),
        ("NP2.PA2.XA2.XR!", "N2.NB2.RB2.2R!"),
        ("RV2.TR2.VT2.XN!", "2V2.2R2.2T2.R!"),
        ("FM$2M2.FI$4.2I2.FR!", "F$4.FJ$4.2J2.F!"),
        (".P$3pA$.X!", "pA$pA$pA!"),
    ] {
        let mut life = Simulation::from_pattern(&Backend::Cpu, &parse(start)).unwrap();
        life.step(1).unwrap();
        let (cells, corner) = (life.cells().unwrap(), life.census().unwrap().bounds.unwrap());
        assert_eq!(cells.moved(-corner.x, -corner.y), parse(next).cells, "{start}");
    }
}

#[test]
fn marks_are_saved_and_a_plain_rule_flattens_them() {
    let pattern = Pattern::parse("x = 7, y = 1, rule = b3/s23super\nABCDEFG$pA!").unwrap();
    assert_eq!((pattern.header.rule_string().as_str(), pattern.cells.population()), ("LifeSuper", 8));
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.rle", "a.mc", "a.pgm"] {
        pattern.save(folder.path().join(name)).unwrap();
        assert_eq!(Pattern::open(folder.path().join(name)).unwrap(), pattern, "{name}");
    }
    let mut life = Simulation::from_pattern(&hashlife(), &pattern).unwrap();
    for (rule, runs) in [("LifeHistory", "ABCDEFA$A!"), ("B3/S23", "A.A.A.A$A!")] {
        life.reshape(rule.parse().unwrap(), life.universe()).unwrap();
        assert_eq!(
            life.cells().unwrap(),
            Pattern::parse(format!("x = 0, y = 0, rule = {rule}\n{runs}")).unwrap().cells
        );
    }
}
