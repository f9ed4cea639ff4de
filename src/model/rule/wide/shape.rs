//! The neighbourhoods that Golly names by one character.

use super::Tiling;

pub(super) const LETTERS: &str = "MNC2BD+X*#HA3LG";

/// The longest range that a neighbourhood may have, and how its cells lie.
pub(super) fn properties(letter: char) -> (i64, Tiling) {
    match letter {
        'H' | 'A' | '3' => (500, Tiling::Hexagons),
        'L' => (250, Tiling::Triangles),
        'G' => (50, Tiling::Squares),
        _ => (500, Tiling::Squares),
    }
}

/// How far along a row it reaches.
pub(super) fn reach(letter: char, range: i64) -> i64 {
    if letter == 'L' { 2 * range } else { range }
}

/// The weight of a cell that is within reach. That of the cell itself is without what `M1` adds.
pub(super) fn weight(letter: char, range: i64, dx: i64, dy: i64) -> i64 {
    let (across, down) = (dx.abs(), dy.abs());
    let is_neighbour = match letter {
        'G' => return (range + 1 - across) * (range + 1 - down),
        _ if across + down == 0 => false,
        'N' => across + down <= range,
        'C' => dx * dx + dy * dy <= range * range + range,
        '2' => dx * dx + dy * dy <= range * range,
        'B' => (dx + dy) % 2 != 0,
        'D' => (dx + dy) % 2 == 0,
        '+' => across == 0 || down == 0,
        'X' => across == down,
        '*' => across == 0 || down == 0 || across == down,
        '#' => across == 1 || down == 1,
        'H' => (dx - dy).abs() <= range,
        'A' => dx == 0 || dy == 0 || dx == dy,
        '3' => dx == 0 && dy < 0 || dy == 0 && dx < 0 || dx == dy && dx > 0,
        'L' => down <= range && across <= 2 * range - down + i64::from(dy < 0),
        _ => true,
    };
    is_neighbour.into()
}
