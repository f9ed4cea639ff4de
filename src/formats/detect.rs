//! Tells a pattern's format from its content.

use super::{
    apgcode,
    draft::coordinates,
    plaintext, rle,
    text::{Fault, LOOK_AHEAD, Text},
};
use crate::model::rule::file::declared_name;

/// Lines of other text that may stand above a header, as when a forum post is saved whole.
const TITLE_LINES: usize = 8;

/// What a line is, when only comments have come before it.
pub(super) enum Start {
    /// A blank line, a comment or a title.
    Remark,
    End,
    Rle,
    Picture,
    Life,
    MCell,
    Macrocell,
    Netpbm,
    Apgcode,
    Junk,
}

/// The format that `line` names, if it is a header.
fn header(line: &str) -> Option<Start> {
    let line = line.trim().to_ascii_lowercase();
    match line.as_bytes() {
        _ if line.starts_with("#life 1.") => Some(Start::Life),
        _ if line.starts_with("#mcell") => Some(Start::MCell),
        [b'[', b'm', b'2', b']', ..] => Some(Start::Macrocell),
        _ => rle::is_header(&line).then_some(Start::Rle),
    }
}

fn first_line(preview: &str) -> &str {
    preview.lines().next().unwrap_or_default().trim_end_matches(['\u{1a}', '\0']).trim()
}

/// What the next line is. `is_plaintext` says that a `!` comment has come before it.
pub(super) fn next_line(text: &mut Text, is_plaintext: bool) -> Result<Start, Fault> {
    // Most lines show what they are at a glance.
    let glance = text.preview(128)?;
    let line = first_line(&glance);
    Ok(match header(line) {
        Some(start) => start,
        None if glance.is_empty() => Start::End,
        None if line.starts_with(['#', '!']) && !line.starts_with("#P") => Start::Remark,
        None if line.is_empty() && glance.contains('\n') => Start::Remark,
        None if matches!(glance.as_bytes(), [b'P', b'4' | b'5', b' ' | b'\n' | b'\t' | b'#', ..]) => Start::Netpbm,
        None => in_context(&text.preview(LOOK_AHEAD)?, is_plaintext),
    })
}

fn in_context(preview: &str, is_plaintext: bool) -> Start {
    let line = first_line(preview);
    let following = preview.lines().skip(1).map(str::trim).filter(|line| !line.is_empty());
    let mut uncommented = following.clone().filter(|line| !line.starts_with(['#', '!']));
    if line.is_empty() || line.starts_with(['#', '!']) {
        let is_block = line.strip_prefix("#P").and_then(coordinates).is_some()
            && uncommented.next().is_some_and(plaintext::is_row);
        return if is_block { Start::Life } else { Start::Remark };
    }
    let (is_runs, is_picture) = (rle::is_data(line), plaintext::is_row(line));
    let has_digit = line.contains(|next: char| next.is_ascii_digit());
    // A title may be made of the letters of cells, or be a rule of stars, but it is not plainly cells.
    let is_cells = is_runs && (line.contains('$') || has_digit && line.ends_with('!'))
        || is_picture && (is_plaintext || line.contains('.') && line.contains(['O', '*']));
    let is_header = |line: &str| header(line).is_some() || line.starts_with("!Name:") && !is_picture;
    let header_follows = following.clone().take(TITLE_LINES).any(is_header)
        || uncommented.clone().take(TITLE_LINES).any(|line| rle::is_header(line) || declared_name(line).is_some());
    // Rows of `.` and `o` are both; only RLE goes on to a `$` or, on its only row, ends with `!`.
    let goes_on_as_runs =
        line.contains('$') || line.ends_with('!') || uncommented.any(|line| rle::is_data(line) && line.contains('$'));

    if let Some(start) = header(line) {
        start
    } else if header_follows && !is_cells {
        Start::Remark
    } else if apgcode::is_apgcode(line) {
        Start::Apgcode
    } else if coordinates(line).is_some() {
        Start::Life
    } else if is_picture && is_plaintext {
        Start::Picture
    } else if is_runs && (goes_on_as_runs || !is_picture && (has_digit || line.contains('!'))) {
        Start::Rle
    } else if is_picture {
        Start::Picture
    } else {
        Start::Junk
    }
}
