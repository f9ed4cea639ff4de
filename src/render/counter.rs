//! Writes the generation in the corner of a picture, in digits that are made of cells.

use super::Theme;
use crate::model::{
    count::grouped,
    geometry::{Rect, Size},
};

const ROWS: i64 = 7;
/// Each digit's rows, of five bits with the leftmost highest.
const DIGITS: [[u8; ROWS as usize]; 10] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [14, 17, 1, 6, 1, 17, 14],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [14, 16, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 4, 4, 4],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 1, 14],
];
const COMMA: [u8; ROWS as usize] = [0, 0, 0, 0, 8, 8, 16];
/// The clear dots round the number.
const BORDER: i64 = 3;

/// Draws at the top left of RGBA `pixels`.
pub(crate) fn stamp(pixels: &mut [u8], size: Size, generation: u64, theme: Theme) {
    let text = grouped(generation);
    let glyphs =
        text.chars().map(|next| next.to_digit(10).map_or((COMMA, 2, 3), |digit| (DIGITS[digit as usize], 0, 6)));
    let width = glyphs.clone().map(|(.., advance)| advance).sum::<i64>() + 2 * BORDER - 1;
    let dot = (size.height / 300).max(2).min(size.width / width).max(1);
    let mut fill = |dots: Rect, colour: u32| {
        let area = Rect::new(dots.x * dot, dots.y * dot, dots.width * dot, dots.height * dot);
        for at in area.intersection(Rect::new(0, 0, size.width, size.height)).unwrap_or_default().points() {
            pixels.as_chunks_mut().0[(at.y * size.width + at.x) as usize] = (colour << 8 | 0xff).to_be_bytes();
        }
    };
    fill(Rect::new(0, 0, width, ROWS + 2 * BORDER), theme.background);
    let mut left = BORDER;
    for (rows, drop, advance) in glyphs {
        let lit = Rect::new(0, 0, 5, ROWS).points().filter(|at| rows[at.y as usize] << at.x & 16 != 0);
        lit.for_each(|at| fill(Rect::cell(at).moved(left, BORDER + drop), theme.live));
        left += advance;
    }
}
