//! Life 1.05, which is pictures at given places, and Life 1.06, which is a list of live cells.

use std::io::Write;

use super::{
    Draft,
    canvas::Canvas,
    draft::{Anchor, coordinates},
    plaintext,
    source::{Failure, Source, write_fields},
    text::{Fault, Text, excerpt, fault},
};
use crate::model::{cells::Run, geometry::Point, pattern::Header};

pub(super) fn read(text: &mut Text, draft: &mut Draft, mut canvas: Canvas) -> Result<(), Fault> {
    let position = |text: &str| {
        coordinates(text).map_or_else(|| fault(format!("'{}' is no position; one reads -3 12", excerpt(text))), Ok)
    };
    while let Some(line) = text.next_line()? {
        let line = line.trim();
        if let Some(note) = line.strip_prefix('#') {
            let (tag, rest) = note.split_at(note.find(char::is_whitespace).unwrap_or(note.len()));
            match tag.to_ascii_uppercase().as_str() {
                "LIFE" => {}
                // Here it stands for the normal rule.
                "N" if rest.is_empty() => {}
                "N" => draft.set_name(rest)?,
                "P" => canvas.move_to(if rest.is_empty() { Point::default() } else { position(rest)? })?,
                "R" => draft.set_rule(rest)?,
                "C" | "D" | "O" => draft.comment(rest)?,
                _ => draft.note(note)?,
            }
        } else if line.starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first)) {
            canvas.move_to(position(line)?)?;
            canvas.draw(1, 1)?;
        } else if !line.is_empty() {
            plaintext::draw_row(line, false, &mut canvas)?;
        }
        text.earned = canvas.worth();
    }
    (draft.cells, draft.anchor) = (canvas.finish()?, Anchor::At(Point::default()));
    Ok(())
}

pub(super) async fn write<E>(out: &mut dyn Write, header: &Header, source: Source<'_, E>) -> Result<(), Failure<E>> {
    writeln!(out, "#Life 1.06")?;
    write_fields(out, header, None, "#", "#D")?;
    source
        .for_each_part(|cells| {
            let mut outcome = Ok(());
            cells.for_each_run(|Run { at, length, .. }| {
                if outcome.is_ok() {
                    outcome = (at.x..at.x + length).try_for_each(|x| writeln!(out, "{x} {}", at.y));
                }
            });
            outcome
        })
        .await
}
