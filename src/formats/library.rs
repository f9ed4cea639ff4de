//! The classic patterns that can be opened by name.

use std::fmt;

use Claim::{BilliardTable, Gun, Methuselah, Oscillator, Puffer, Replicator, Spaceship, Still};

use super::PatternError;

/// What a pattern does. The tests check each claim.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Claim {
    Still,
    Oscillator { period: u64 },
    BilliardTable { period: u64 },
    Spaceship { period: u64, speed: &'static str },
    Gun { period: u64 },
    Puffer { period: u64 },
    Methuselah { lifespan: u64, population: u128 },
    Replicator { period: u64 },
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Still => write!(f, "still life"),
            Oscillator { period } => write!(f, "oscillator, period {period}"),
            BilliardTable { period } => write!(f, "billiard table oscillator, period {period}"),
            Spaceship { period, speed } => write!(f, "spaceship, {speed}, period {period}"),
            Gun { period } => write!(f, "glider gun, period {period}"),
            Puffer { period } => write!(f, "puffer, period {period}"),
            Methuselah { lifespan, population: 0 } => write!(f, "methuselah, gone at generation {lifespan}"),
            Methuselah { lifespan, population } => {
                write!(f, "methuselah, {population} cells from generation {lifespan}")
            }
            Replicator { period } => write!(f, "replicator, doubles in {period} generations"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub name: &'static str,
    pub claim: Claim,
    pub credit: &'static str,
    pub rule: &'static str,
    runs: &'static str,
}

const fn entry(
    name: &'static str,
    claim: Claim,
    credit: &'static str,
    rule: &'static str,
    runs: &'static str,
) -> Entry {
    Entry { name, claim, credit, rule, runs }
}

const LIFE: &str = "B3/S23";

#[rustfmt::skip]
pub(crate) const ENTRIES: &[Entry] = &[
    entry("block", Still, "John Conway, 1969", LIFE, "2o$2o!"),
    entry("beehive", Still, "John Conway's group, 1970", LIFE, "b2o$o2bo$b2o!"),
    entry("loaf", Still, "John Conway's group, 1970", LIFE, "b2o$o2bo$bobo$2bo!"),
    entry("boat", Still, "John Conway's group, 1970", LIFE, "2o$obo$bo!"),
    entry("eater", Still, "Bill Gosper's group, 1971", LIFE, "2o$obo$2bo$2b2o!"),
    entry("blinker", Oscillator { period: 2 }, "John Conway, 1969", LIFE, "3o!"),
    entry("toad", Oscillator { period: 2 }, "Simon Norton, 1970", LIFE, "b3o$3o!"),
    entry("beacon", Oscillator { period: 2 }, "John Conway, 1970", LIFE, "2o$2o$2b2o$2b2o!"),
    entry("pulsar", Oscillator { period: 3 }, "John Conway, 1970", LIFE, "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!"),
    entry("pinwheel", BilliardTable { period: 4 }, "Simon Norton, 1970", LIFE, "6b2o$6b2o2$4b4o$2obo4bo$2obo2bobo$3bo3b2ob2o$3bobo2bob2o$4b4o2$4b2o$4b2o!"),
    entry("figure-eight", Oscillator { period: 8 }, "Simon Norton, 1970", LIFE, "3o$3o$3o$3b3o$3b3o$3b3o!"),
    entry("koks-galaxy", Oscillator { period: 8 }, "Jan Kok, 1971", LIFE, "6ob2o$6ob2o$7b2o$2o5b2o$2o5b2o$2o5b2o$2o$2ob6o$2ob6o!"),
    entry("pentadecathlon", Oscillator { period: 15 }, "John Conway, 1970", LIFE, "2bo4bo$2ob4ob2o$2bo4bo!"),
    entry("queen-bee-shuttle", Oscillator { period: 30 }, "Bill Gosper, 1970", LIFE, "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!"),
    entry("glider", Spaceship { period: 4, speed: "c/4 diagonal" }, "Richard Guy, 1969", LIFE, "bo$2bo$3o!"),
    entry("lwss", Spaceship { period: 4, speed: "c/2 orthogonal" }, "John Conway, 1970", LIFE, "bo2bo$o$o3bo$4o!"),
    entry("mwss", Spaceship { period: 4, speed: "c/2 orthogonal" }, "John Conway, 1970", LIFE, "3bo$bo3bo$o$o4bo$5o!"),
    entry("hwss", Spaceship { period: 4, speed: "c/2 orthogonal" }, "John Conway, 1970", LIFE, "3b2o$bo4bo$o$o5bo$6o!"),
    entry("weekender", Spaceship { period: 7, speed: "2c/7 orthogonal" }, "David Eppstein, 2000", LIFE, "bo12bo$bo12bo$obo10bobo$bo12bo$bo12bo$2bo3b4o3bo$6b4o$2b4o4b4o2$4bo6bo$5b2o2b2o!"),
    entry("loafer", Spaceship { period: 7, speed: "c/7 orthogonal" }, "Josh Ball, 2013", LIFE, "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!"),
    entry("copperhead", Spaceship { period: 10, speed: "c/10 orthogonal" }, "zdr, 2016", LIFE, "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!"),
    entry("gosper-glider-gun", Gun { period: 30 }, "Bill Gosper, 1970", LIFE, "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"),
    entry("simkin-glider-gun", Gun { period: 120 }, "Michael Simkin, 2015", LIFE, "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!"),
    entry("puffer-1", Puffer { period: 128 }, "Bill Gosper, 1971", LIFE, "b3o6bo5bo6b3o$o2bo5b3o3b3o5bo2bo$3bo4b2obo3bob2o4bo$3bo19bo$3bo2bo13bo2bo$3bo2b2o11b2o2bo$2bo3b2o11b2o3bo!"),
    entry("blinker-puffer", Puffer { period: 8 }, "Robert Wainwright, 1984", LIFE, "3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!"),
    entry("r-pentomino", Methuselah { lifespan: 1103, population: 116 }, "John Conway, 1969", LIFE, "b2o$2o$bo!"),
    entry("b-heptomino", Methuselah { lifespan: 148, population: 28 }, "John Conway, 1970", LIFE, "ob2o$3o$bo!"),
    entry("acorn", Methuselah { lifespan: 5206, population: 633 }, "Charles Corderman, 1971", LIFE, "bo$3bo$2o2b3o!"),
    entry("rabbits", Methuselah { lifespan: 17331, population: 1744 }, "Andrew Trevorrow, 1986", LIFE, "o3b3o$3o2bo$bo!"),
    entry("diehard", Methuselah { lifespan: 130, population: 0 }, "discoverer unknown", LIFE, "6bo$2o$bo3b3o!"),
    entry("highlife-replicator", Replicator { period: 12 }, "Nathan Thompson, 1994", "B36/S23", "2b3o$bo2bo$o3bo$o2bo$3o!"),
    entry("seeds-moon", Spaceship { period: 1, speed: "c orthogonal" }, "discoverer unknown; rule by Brian Silverman", "B2/S", "bo$o$o$bo!"),
    entry("brians-brain-ship", Spaceship { period: 1, speed: "c orthogonal" }, "discoverer unknown; rule by Brian Silverman", "/2/3", "2A$2B!"),
    entry("hexagonal-oscillator", Oscillator { period: 6 }, "from a soup", "B2/S34H", "bo4bo$o2bo2bo2$bo2bo$3bo!"),
    entry("bug", Spaceship { period: 6, speed: "5c/6 orthogonal" }, "from a soup; rule by Kellie Evans", "R5,C0,M1,S34..58,B34..45,NM", "6bo$4b4o$2b7o$b9o$5o4b2o$4o6bo$4o6bo$5o4b2o$b9o$2b7o$4b4o$6bo!"),
    entry("wireworld-clock", Oscillator { period: 10 }, "a loop and a diode; rule by Brian Silverman", "WireWorld", ".BA2C6.BA$C4.6CB.8CB$.4C6.BA!"),
    entry("history-pulsar", Oscillator { period: 3 }, "John Conway, 1970", "LifeHistory", "4.B5.B$3.3A3.3A$4.2B3.2B$.A2.B.A.A.B2.A$BA2B.BA.AB.2BAB$.AB.B.A.A.B.BA$3.3A3.3A2$3.3A3.3A$.AB.B.A.A.B.BA$BA2B.BA.AB.2BAB$.A2.B.A.A.B2.A$4.2B3.2B$3.3A3.3A$4.B5.B!"),
];

impl Entry {
    /// The pattern as a file.
    pub fn text(&self) -> String {
        let Self { name, claim, credit, rule, runs } = self;
        format!("#N {name}\n#C {claim}\n#C {credit}\n#r {rule}\n{runs}")
    }
}

/// The entry called `name`, in any letter case and with any punctuation.
pub(crate) fn find(name: &str) -> Result<&'static Entry, PatternError> {
    let key = |name: &str| name.to_lowercase().replace(|next: char| !next.is_alphanumeric(), "");
    let wanted = key(name);
    let likeness = |entry: &Entry| {
        let known = key(entry.name);
        strsim::normalized_damerau_levenshtein(&known, &wanted) + f64::from(known.contains(&wanted))
    };
    let nearest = ENTRIES.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).expect("there are entries");
    if key(nearest.name) == wanted {
        Ok(nearest)
    } else {
        Err(PatternError::UnknownName { name: name.into(), nearest: nearest.name })
    }
}
