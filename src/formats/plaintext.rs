//! Pictures of `.` and `O` (`.cells`), and dblife, which adds counts and commands to them.

use std::io::Write;

use super::{
    Draft,
    canvas::Canvas,
    source::{Failure, Source, write_fields},
    text::{Fault, LOOK_AHEAD, Text, excerpt, fault},
};
use crate::model::{cells::Run, geometry::MAX_SIDE, pattern::Header};

const LIVE: [char; 5] = ['O', 'o', '*', 'X', 'x'];

/// dblife's commands, such as `4k@!`, move an editor's cursor. They take a row and draw nothing.
fn is_command(line: &str) -> bool {
    let moves = line.trim_end().strip_suffix('@');
    moves.is_some_and(|moves| moves.chars().all(|next| next.is_ascii_digit() || "hjklyubn".contains(next)))
}

/// A row without the comment that may end it.
fn cells_of(line: &str) -> &str {
    line.split('!').next().unwrap_or_default()
}

pub(super) fn is_row(line: &str) -> bool {
    let (line, is_cell) = (cells_of(line), |next: char| next == '.' || LIVE.contains(&next));
    is_command(line)
        || line.contains(is_cell)
            && line.chars().all(|next| is_cell(next) || next.is_ascii_digit() || next.is_whitespace())
}

/// Draws a row and moves below it. Blanks are dead cells only in a picture that has no dots.
pub(super) fn draw_row(line: &str, blanks_are_cells: bool, canvas: &mut Canvas) -> Result<(), Fault> {
    let mut count: Option<i64> = None;
    for next in if is_command(cells_of(line)) { "" } else { cells_of(line) }.chars() {
        match next.to_digit(10) {
            Some(digit) if *count.insert(count.unwrap_or(0) * 10 + i64::from(digit)) <= MAX_SIDE => {}
            Some(_) => return fault(format!("a run is too large: its count is over {MAX_SIDE}")),
            None if count == Some(0) => return fault("a run has a count of 0"),
            None if (next == '.') | LIVE.contains(&next) => {
                canvas.draw(count.take().unwrap_or(1), u8::from(next != '.'))?
            }
            None if next.is_whitespace() => canvas.draw(i64::from(blanks_are_cells), 0)?,
            None => {
                return fault(format!(
                    "'{}' in '{}' is no cell; rows are made of . and O",
                    next.escape_debug(),
                    excerpt(line)
                ));
            }
        }
    }
    if count.is_some() { fault("a count has no cells after it") } else { canvas.down(1) }
}

pub(super) fn read(text: &mut Text, draft: &mut Draft, mut canvas: Canvas, empty_rows: i64) -> Result<(), Fault> {
    let blanks_are_cells = !text.preview(LOOK_AHEAD)?.lines().any(|line| is_row(line) && line.contains('.'));
    canvas.down(empty_rows)?;
    while let Some(line) = text.next_line()? {
        match line.trim_start().strip_prefix(['!', '#']) {
            Some(note) => draft.note(note)?,
            None => draw_row(&line, blanks_are_cells, &mut canvas)?,
        }
        text.earned = canvas.worth() + canvas.bounds.map_or(0, |bounds| bounds.area());
    }
    draft.cells = canvas.finish()?;
    Ok(())
}

pub(super) async fn write<E>(out: &mut dyn Write, header: &Header, source: Source<'_, E>) -> Result<(), Failure<E>> {
    let bounds = source.bounds.unwrap_or_default();
    write_fields(out, header, Some(bounds.corner()), "!", "!")?;
    let mut pen = bounds.corner();
    source
        .for_each_part(|cells| {
            let mut text: Vec<u8> = Vec::new();
            cells.for_each_run(|Run { at, length, .. }| {
                if at.y > pen.y {
                    // A dot keeps an empty row from being lost in other programs.
                    text.push(b'\n');
                    (pen.y + 1..at.y).for_each(|_| text.extend(b".\n"));
                    pen.x = bounds.x;
                }
                text.resize(text.len() + (at.x - pen.x) as usize, b'.');
                text.resize(text.len() + length as usize, b'O');
                (pen.x, pen.y) = (at.x + length, at.y);
            });
            out.write_all(&text)
        })
        .await?;
    Ok(writeln!(out)?)
}
