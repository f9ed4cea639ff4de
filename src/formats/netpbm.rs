//! Binary PBM, a bit a cell with black alive, and binary PGM, a byte a cell with the state as its grey.

use std::io::Write;

use super::{
    Draft,
    draft::Anchor,
    limits::fits_board,
    source::{Failure, Source, rule_line, write_fields, write_rule},
    text::{Fault, LOOK_AHEAD, Text, fault},
};
use crate::model::{
    geometry::{MAX_SIDE, Rect, Size},
    grid::{Grid, gather_bits, low_bits, spread_bits},
    pattern::Header,
};

/// PBM puts the leftmost cell in a byte's highest bit, and a word has it in its lowest.
fn pbm_order(word: u64) -> u64 {
    word.reverse_bits().swap_bytes()
}

/// Reads a number of the header, with the comments before it and the one blank after it.
fn header_number(text: &mut Text, draft: &mut Draft) -> Result<i64, Fault> {
    let mut number: Option<i64> = None;
    loop {
        let byte = text.peek(1)?.first().copied();
        text.take(usize::from(byte.is_some()));
        match byte {
            Some(digit @ b'0'..=b'9') if number < Some(i32::MAX.into()) => {
                number = Some(number.unwrap_or(0) * 10 + i64::from(digit - b'0'))
            }
            Some(b'#') => {
                let comment = text.next_line()?.unwrap_or_default();
                match rule_line(&comment) {
                    Some(line) => draft.rule_line(text.line, line)?,
                    None => draft.note(&comment)?,
                }
            }
            Some(blank) if blank.is_ascii_whitespace() => {}
            _ => return fault("the image's header is broken or too large; it gives the width and the height"),
        }
        if let Some(number) = number.filter(|_| !byte.is_some_and(|byte| byte.is_ascii_digit())) {
            return Ok(number);
        }
    }
}

pub(super) fn read(text: &mut Text, draft: &mut Draft, max_area: u64) -> Result<(), Fault> {
    let is_grey = text.peek(2)?.starts_with(b"P5");
    let has_crlf = text.peek(4)?[2..].starts_with(b"\r\n");
    text.take(2);
    let image = Rect::new(0, 0, header_number(text, draft)?, header_number(text, draft)?);
    if !fits_board(image, max_area) {
        let size = image.size();
        return fault(format!(
            "the image is too large: it is {size}, and a board here holds {max_area} cells, and {MAX_SIDE} along a side"
        ));
    }
    let white = if is_grey { header_number(text, draft)? } else { 1 };
    if !(1..=255).contains(&white) {
        return fault("the image has more than 256 greys, or only one; a cell is one byte");
    }
    // The format ends its header with one byte, but a header that was written as text on Windows has two.
    if has_crlf && text.peek(1)?.starts_with(b"\n") {
        text.skip(1);
    }
    let planes = white.ilog2() as usize + 1;
    let row_bytes = (image.width as usize).div_ceil(if is_grey { 1 } else { 8 });
    text.earned = image.area();
    let mut greys = [false; 256];
    for band in image.bands().filter(|_| image.width > 0) {
        let (mut grid, stride) = (Grid::new(band, planes), Grid::stride(band));
        for (y, row) in (band.y..).zip(grid.words_mut().chunks_mut(stride * planes)) {
            let Some(bytes) = text.peek(row_bytes)?.get(..row_bytes) else {
                return fault(format!("the image is cut short in row {} of {}", y + 1, image.height));
            };
            for (index, eight) in bytes.chunks(8).enumerate() {
                let mut word = [0; 8];
                word[..eight.len()].copy_from_slice(eight);
                if is_grey {
                    eight.iter().for_each(|&grey| greys[usize::from(grey)] = true);
                    (0..planes).for_each(|plane| {
                        row[plane * stride + index / 8] |=
                            gather_bits(u64::from_le_bytes(word) >> plane) << (index % 8 * 8)
                    });
                } else {
                    row[index] = pbm_order(u64::from_le_bytes(word)) & low_bits(image.width - index as i64 * 64);
                }
            }
            text.skip(row_bytes);
        }
        draft.cells.add_grid(&grid);
    }
    if greys[white as usize + 1..].contains(&true) {
        return fault(format!("the image has a grey above its own greatest, {white}"));
    }
    // A picture in two shades from another program means dead and alive, whatever the lighter shade is.
    if !draft.has_rule
        && draft.header.rule.states() == 2
        && !greys[1]
        && greys[2..].iter().filter(|&&used| used).count() == 1
    {
        draft.cells = draft.cells.restated(|_| 1);
    }
    let carried: Vec<u8> = (0..=draft.cells.highest_state())
        .map(|state| if greys[usize::from(state)] && draft.has_rule { draft.state(state) } else { Ok(state) })
        .collect::<Result<_, _>>()?;
    if carried.iter().enumerate().any(|(state, &carried)| state != usize::from(carried)) {
        draft.cells = draft.cells.restated(|state| carried.get(usize::from(state)).copied().unwrap_or(0));
    }
    if draft.anchor == Anchor::Free {
        draft.anchor = Anchor::Boxed(image.size());
    }
    // Reading to the end is what checks a gzip stream.
    if !text.peek(LOOK_AHEAD)?.trim_ascii().is_empty() {
        return fault("the image has more bytes than its header says");
    }
    Ok(())
}

pub(super) async fn write<E>(
    out: &mut dyn Write,
    header: &Header,
    source: Source<'_, E>,
    is_grey: bool,
) -> Result<(), Failure<E>> {
    let image = header.universe.board().or(source.bounds).unwrap_or(Rect::centred(Size::new(1, 1)));
    writeln!(out, "{}", if is_grey { "P5" } else { "P4" })?;
    write_fields(out, header, Some(image.corner()), "#", "#")?;
    write_rule(out, header)?;
    writeln!(out, "{} {}", image.width, image.height)?;
    if is_grey {
        writeln!(out, "{}", header.rule.states() - 1)?;
    }
    let (planes, mut row) = (header.rule.planes(), Vec::<u8>::new());
    source
        .for_each_band(image, |band, cells| {
            let grid = cells.grid(band, planes);
            (band.y..band.bottom()).try_for_each(|y| {
                row.clear();
                if is_grey {
                    let eight = |index: usize| {
                        (0..planes)
                            .map(|plane| spread_bits((grid.row(y, plane)[index / 8] >> (index % 8 * 8)) as u8) << plane)
                            .sum::<u64>()
                    };
                    row.extend((0..Grid::stride(band) * 8).flat_map(|index| eight(index).to_le_bytes()));
                } else {
                    row.extend(grid.row(y, 0).iter().flat_map(|&word| pbm_order(word).to_le_bytes()));
                }
                out.write_all(&row[..(image.width as usize).div_ceil(if is_grey { 1 } else { 8 })])
            })
        })
        .await
}
