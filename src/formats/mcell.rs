//! The files of Mirek's Cellebration (`.mcl`).

use super::{
    Draft,
    canvas::Canvas,
    draft::Anchor,
    rle::Decoder,
    text::{Fault, Text, excerpt, fault},
};
use crate::model::{
    geometry::{Point, Rect, Size},
    topology::{Edges, Universe},
};

/// The families whose rules are written as Golly writes them.
const FAMILIES: [&str; 4] = ["life", "generations", "special rules", "larger than life"];

/// Two of MCell's rule tables: its three settings, and then for each state what it becomes beside 0 to 9 live cells.
const LIFE_TABLE: &str = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";
const HISTORY_TABLE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// The rule that a table stands for, and whether it has further states for marks.
fn known_table(table: &str) -> Option<(&'static str, bool)> {
    let table = table.replace(' ', "");
    match table.trim_end_matches(",0") {
        LIFE_TABLE => Some(("B3/S23", false)),
        other => other.strip_prefix(HISTORY_TABLE).map(|rest| ("LifeHistory", !rest.is_empty())),
    }
}

pub(super) fn read(text: &mut Text, draft: &mut Draft, mut canvas: Canvas) -> Result<(), Fault> {
    let (mut decoder, mut board, mut edges) = (Decoder::new(b'a'), None::<Size>, Edges::Dead);
    let (mut family, mut has_marks) = (String::from(FAMILIES[0]), false);
    while let Some(line) = text.next_line()? {
        let line = line.trim();
        let (tag, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        let colour = |state: u8| match state {
            // HistoricalLife numbers its marks in another way than LifeHistory.
            3 | 5 if has_marks => draft.state(8 - state),
            8 if has_marks => draft.state(4),
            _ => draft.state(state).or_else(|error| if draft.is_colourable() { Ok(1) } else { Err(error) }),
        };
        match tag.to_ascii_uppercase().as_str() {
            "#L" => _ = decoder.feed(rest.as_bytes(), &mut 0, colour, &mut canvas)?,
            "#D" => draft.comment(rest)?,
            "#GAME" => family = rest.trim().to_owned(),
            "#RULE" | "#GOLLY" if draft.has_rule => {}
            "#RULE" if let Some((rule, is_marked)) = known_table(rest) => {
                has_marks = is_marked;
                draft.set_rule(rule)?;
            }
            "#RULE" if !FAMILIES.contains(&family.to_lowercase().as_str()) && !draft.is_overruled => {
                return fault(format!(
                    "its rule is of MCell's family '{}', which teralife does not run",
                    excerpt(&family)
                ));
            }
            "#RULE" | "#GOLLY" => draft.set_rule(rest)?,
            "#BOARD" => board = Some(rest.parse().or_else(fault)?),
            "#WRAP" => edges = if rest.trim() == "0" { Edges::Dead } else { Edges::Torus },
            _ if line.is_empty() || line.starts_with('#') => {}
            _ => return fault(format!("'{}' is no MCell line; each starts with #", excerpt(line))),
        }
        text.earned = canvas.worth();
    }
    draft.cells = canvas.finish()?;
    if let Some(board) = board {
        draft.header.universe = Universe::new(edges, board).or_else(|error| fault(error.to_string()))?;
        let (corner, size) = (Rect::centred(board), draft.cells.bounds().unwrap_or_default());
        let shift = |board: i64, pattern: i64| ((board + 1 - pattern) / 2).max(0);
        draft.anchor = Anchor::At(Point::new(
            corner.x + shift(board.width, size.width),
            corner.y + shift(board.height, size.height),
        ));
    }
    Ok(())
}
