//! Rules that are known by name.

/// By family: each name with its rule, in canonical form.
pub(crate) const NAMED: &[(&str, &[(&str, &str)])] = &[
    (
        "Life-like",
        &[
            ("Life", "B3/S23"),
            ("HighLife", "B36/S23"),
            ("Seeds", "B2/S"),
            ("Day & Night", "B3678/S34678"),
            ("Life without Death", "B3/S012345678"),
            ("2x2", "B36/S125"),
            ("34 Life", "B34/S34"),
            ("Amoeba", "B357/S1358"),
            ("Anneal", "B4678/S35678"),
            ("AntiLife", "B0123478/S01234678"),
            ("Assimilation", "B345/S4567"),
            ("Coagulations", "B378/S235678"),
            ("Coral", "B3/S45678"),
            ("Diamoeba", "B35678/S5678"),
            ("DotLife", "B3/S023"),
            ("DryLife", "B37/S23"),
            ("EightLife", "B3/S238"),
            ("Flock", "B3/S12"),
            ("Gems", "B3457/S4568"),
            ("Grounded Life", "B35/S23"),
            ("Holstein", "B35678/S4678"),
            ("Land Rush", "B36/S234578"),
            ("LowLife", "B3/S13"),
            ("Fredkin", "B1357/S02468"),
            ("Gnarl", "B1/S1"),
            ("HoneyLife", "B38/S238"),
            ("Live Free or Die", "B2/S0"),
            ("Long Life", "B345/S5"),
            ("LowDeath", "B368/S238"),
            ("Maze", "B3/S12345"),
            ("Mazectric", "B3/S1234"),
            ("Morley", "B368/S245"),
            ("Pedestrian Life", "B38/S23"),
            ("Pseudo Life", "B357/S238"),
            ("Replicator", "B1357/S1357"),
            ("Serviettes", "B234/S"),
            ("Stains", "B3678/S235678"),
            ("Vote", "B5678/S45678"),
            ("Walled Cities", "B45678/S2345"),
        ],
    ),
    (
        "Isotropic",
        &[
            ("Just Friends", "B2-a/S12"),
            ("tlife", "B3/S2-i34q"),
            ("LeapLife", "B2n3/S23-q"),
            ("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
        ],
    ),
    (
        "Hexagonal",
        &[
            ("Hexagonal Life", "B2/S34H"),
            ("HexLife", "B3o/S234-o6H"),
            ("Hex Life", "B2o3m56/S2-p4oH"),
            ("Hexrule b2o", "B2o/S2m34H"),
        ],
    ),
    (
        "Generations",
        &[
            ("Brian's Brain", "/2/3"),
            ("Star Wars", "345/2/4"),
            ("Banners", "2367/3457/5"),
            ("BelZhab", "23/23/8"),
            ("Faders", "2/2/25"),
            ("Meteor Guns", "01245678/3/8"),
            ("Bloomerang", "234/34678/24"),
            ("Caterpillars", "124567/378/4"),
            ("Fireworks", "2/13/21"),
            ("Frogs", "12/34/3"),
            ("Lava", "12345/45678/8"),
            ("Spirals", "2/234/5"),
            ("Sticks", "3456/2/6"),
            ("Swirl", "23/34/8"),
            ("Transers", "345/26/5"),
            ("Worms", "3467/25/6"),
        ],
    ),
    (
        "Larger than Life",
        &[
            ("Bugs", "R5,C0,M1,S34..58,B34..45,NM"),
            ("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
            ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
            ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
            ("Majorly", "R7,C0,M1,S113..225,B113..225,NM"),
            ("Modern Art", "R10,C255,M1,S2..3,B3..3,NM"),
            ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
        ],
    ),
    ("Marked", &[("LifeHistory", "LifeHistory"), ("LifeSuper", "LifeSuper")]),
    ("Tables", &[("WireWorld", "WireWorld")]),
];

const ALIASES: &[(&str, &str)] = &[
    ("Conway", "Life"),
    ("Conway's Life", "Life"),
    ("Game of Life", "Life"),
    ("Conway's Game of Life", "Life"),
    ("Bosco", "Bugs"),
    ("Bosco's Rule", "Bugs"),
    ("Move", "Morley"),
];

/// Names that Golly's help gives to Larger than Life rules, and the forums' LifeViewer to these.
const DISPUTED: [(&str, &str); 2] = [("Bugs", "B3567/S15678"), ("Majority", "B45678/S5678")];

/// The two rules that a file may mean by `name`, if programs differ on it.
pub(crate) fn meanings(name: &str) -> Option<[&'static str; 2]> {
    let &(_, other) = DISPUTED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some([look_up(name)?, other])
}

/// The rule called `name`, whatever its letter case. Spaces and punctuation count only where they tell two apart.
pub(super) fn look_up(name: &str) -> Option<&'static str> {
    let key = |name: &str| name.to_lowercase().replace('&', "and").replace([' ', '\'', '’', '-', '_'], "");
    let find = |list: &[(&str, &'static str)], name: &str| {
        let (wanted, exact) = (key(name), list.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)));
        exact.or_else(|| list.iter().find(|(known, _)| key(known) == wanted)).map(|&(_, meaning)| meaning)
    };
    let name = find(ALIASES, name).unwrap_or(name);
    NAMED.iter().find_map(|(_, family)| find(family, name))
}
