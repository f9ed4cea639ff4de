//! apgcodes, the names that Catagolue gives to objects: strips five rows high, a character a column.

use super::{
    Draft,
    canvas::Canvas,
    text::{Fault, Text, excerpt, fault},
};
use crate::model::{
    cells::Cells,
    geometry::{Point, Rect},
    rule::Rule,
};

const STRIP_ROWS: i64 = 5;
/// No code is made for a pattern whose bounding box has more cells.
const MAX_AREA: u64 = 1 << 16;

pub(super) fn is_apgcode(text: &str) -> bool {
    let Some((prefix, _)) = text.split_once('_') else { return text == "PATHOLOGICAL" };
    let kind = prefix.trim_end_matches(|next: char| next.is_ascii_digit());
    ["xs", "xp", "xq", "yl"].contains(&kind) && kind != prefix || ["zz", "ov"].contains(&prefix)
}

pub(super) fn read(text: &mut Text, draft: &mut Draft, mut canvas: Canvas) -> Result<(), Fault> {
    let line = text.next_line()?.unwrap_or_default();
    let code = line.trim();
    let Some((_, strips)) = code.split_once('_').filter(|_| code.starts_with('x')) else {
        return fault(format!("the apgcode '{}' names a kind of pattern, and holds no cells", excerpt(code)));
    };
    let digit = |next: Option<char>| {
        next.filter(|next| !next.is_ascii_uppercase()).and_then(|next| next.to_digit(36)).map(i64::from)
    };
    let (mut pen, mut chars) = (Point::default(), strips.chars());
    while let Some(next) = chars.next() {
        match (next, digit(Some(next))) {
            ('w', _) => pen.x += 2,
            ('x', _) => pen.x += 3,
            ('y', _) => {
                pen.x +=
                    4 + digit(chars.next()).map_or_else(|| fault("the apgcode has a 'y' with no digit after it"), Ok)?
            }
            ('z', _) => pen = Point::new(0, pen.y + STRIP_ROWS),
            (_, Some(column)) => {
                for row in (0..STRIP_ROWS).filter(|row| column >> row & 1 == 1) {
                    canvas.move_to(Point::new(pen.x, pen.y + row))?;
                    canvas.draw(1, 1)?;
                }
                pen.x += 1;
            }
            ('_', _) => return fault("the apgcode has layers for more than two states, which teralife does not read"),
            _ => return fault(format!("'{}' has no meaning in an apgcode", next.escape_debug())),
        }
    }
    while let Some(line) = text.next_line()? {
        if !line.trim().is_empty() {
            return fault("there is more after the apgcode; give one at a time");
        }
    }
    draft.cells = canvas.finish()?;
    let (claimed, population) =
        (code.strip_prefix("xs").and_then(|rest| rest.split('_').next()), draft.cells.population());
    if claimed.is_some_and(|claimed| claimed.parse() != Ok(population)) {
        return fault(format!(
            "the apgcode has {population} cells, not as many as it starts by saying; is it cut short?"
        ));
    }
    draft.set_name(code)
}

/// Takes in the phases of an object, and finds its name.
#[derive(Default)]
pub(crate) struct Namer {
    population: u128,
    period: u64,
    /// The first code of any phase, without its prefix.
    code: Option<String>,
}

impl Namer {
    pub fn add(&mut self, phase: &Cells, rule: &Rule) {
        (self.population, self.period) = (phase.population(), self.period + 1);
        if rule.states() == 2 {
            let codes = self.code.take().into_iter().chain(orientations(phase, rule));
            self.code = codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        }
    }

    /// There is none for more than two states, or for a large object.
    pub fn apgcode(self, moves: bool) -> Option<String> {
        let prefix = match (self.period, moves) {
            (1, false) => format!("xs{}", self.population),
            (period, false) => format!("xp{period}"),
            (period, true) => format!("xq{period}"),
        };
        self.code.map(|code| format!("{prefix}_{code}"))
    }
}

/// The code of `cells`, without a prefix, in each orientation in which they do the same under `rule`.
fn orientations(cells: &Cells, rule: &Rule) -> Vec<String> {
    let Some(bounds) = cells.bounds().filter(|bounds| bounds.area() <= MAX_AREA) else { return Vec::new() };
    let all = (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0));
    let is_symmetry = |&[flip_x, flip_y, swap]: &[bool; 3]| {
        rule.is_unchanged_by(|table| {
            let changed = if swap { table.transposed() } else { table };
            let changed = if flip_x { changed.mirrored() } else { changed };
            if flip_y { changed.upside_down() } else { changed }
        })
    };
    all.filter(is_symmetry).map(|orientation| encode(cells, bounds, orientation)).collect()
}

fn encode(cells: &Cells, bounds: Rect, [flip_x, flip_y, swap]: [bool; 3]) -> String {
    let (width, height) = if swap { (bounds.height, bounds.width) } else { (bounds.width, bounds.height) };
    let is_alive = |x: i64, y: i64| {
        let (x, y) = if swap { (y, x) } else { (x, y) };
        let x = if flip_x { bounds.right() - 1 - x } else { bounds.x + x };
        let y = if flip_y { bounds.bottom() - 1 - y } else { bounds.y + y };
        cells.get(Point::new(x, y)) != 0
    };
    let digit = |value: u32| char::from_digit(value, 36).expect("it is below 36");
    let strip = |top: i64| {
        let (mut text, mut gap) = (String::new(), 0);
        for x in 0..width {
            let column: u32 = (0..STRIP_ROWS).map(|row| u32::from(is_alive(x, top + row)) << row).sum();
            while column != 0 && gap > 0 {
                let taken = gap.min(39);
                match taken {
                    ..=3 => text.push(['0', 'w', 'x'][taken as usize - 1]),
                    _ => text.extend(['y', digit(taken - 4)]),
                }
                gap -= taken;
            }
            if column == 0 { gap += 1 } else { text.push(digit(column)) }
        }
        text
    };
    (0..height).step_by(STRIP_ROWS as usize).map(strip).collect::<Vec<String>>().join("z")
}
