//! Soups that are their own mirror image, or the same when turned.

use rayon::prelude::*;

use super::{
    geometry::{Rect, Size},
    grid::Grid,
    rule::{Family, Rule},
    soup::Soup,
};

/// The symmetry of a soup about its middle, by Catagolue's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symmetry {
    /// None.
    #[default]
    C1,
    /// A half turn.
    C2,
    /// A quarter turn. It fills the largest square in the middle of its rectangle.
    C4,
    /// A mirror between left and right.
    D2,
    /// That, and one between top and bottom.
    D4,
    /// Those, and the two diagonals. It fills a square, as [`Self::C4`] does.
    D8,
}

/// The output function of SplitMix64. Saved seeds depend on it.
pub(super) fn scrambled(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Symmetry {
    /// Each of them.
    pub const ALL: [Self; 6] = [Self::C1, Self::C2, Self::C4, Self::D2, Self::D4, Self::D8];

    /// `C1`, `D8` and so on.
    pub fn name(self) -> &'static str {
        ["C1", "C2", "C4", "D2", "D4", "D8"][self as usize]
    }

    /// One place that stands for all the images of this one. Both are in half cells from the middle.
    #[inline(always)]
    fn representative(self, x: i64, y: i64) -> (i64, i64) {
        match self {
            Self::C1 => (x, y),
            Self::C2 => (x, y).max((-x, -y)),
            Self::C4 if x != 0 && (y == 0 || (x > 0) == (y > 0)) => (x.abs(), y.abs()),
            Self::C4 => (y.abs(), x.abs()),
            Self::D2 => (x.abs(), y),
            Self::D4 => (x.abs(), y.abs()),
            Self::D8 => (x.abs().max(y.abs()), x.abs().min(y.abs())),
        }
    }

    /// The part of `rect` that a soup fills.
    fn filled(self, rect: Rect) -> Rect {
        let side = rect.width.min(rect.height);
        let Size { width, height } =
            if matches!(self, Self::C4 | Self::D8) { Size::new(side, side) } else { rect.size() };
        Rect::new(rect.x + (rect.width - width) / 2, rect.y + (rect.height - height) / 2, width, height)
    }

    /// The rows of `soup` that `band` covers. With any symmetry, a cell's state is a hash of its representative.
    pub(crate) fn grid(self, soup: Soup, band: Rect, rule: &Rule) -> Grid {
        if self == Self::C1 {
            return soup.grid(band, rule);
        }
        let (planes, stride, filled) = (rule.planes(), Grid::stride(band), self.filled(soup.rect));
        let (key, threshold) = (scrambled(soup.seed), (soup.density * 2f64.powi(32)) as u64);
        let states = if matches!(rule.family(), Family::File(_)) { u64::from(rule.states()) - 1 } else { 1 };
        let mut grid = Grid::new(band, planes);
        grid.words_mut().par_chunks_mut(stride * planes).enumerate().for_each(|(index, row)| {
            let Some(part) = Rect { y: band.y + index as i64, height: 1, ..band }.intersection(filled) else { return };
            let y = 2 * (part.y - filled.y) + 1 - filled.height;
            for column in part.x..part.right() {
                let (x, y) = self.representative(2 * (column - filled.x) + 1 - filled.width, y);
                let random =
                    scrambled(key.wrapping_add(((y << 32) + x).cast_unsigned().wrapping_mul(0x9e37_79b9_7f4a_7c15)));
                let state = u64::from(random >> 32 < threshold) * (1 + ((u64::from(random as u32) * states) >> 32));
                let place = (column - band.x) as usize;
                for plane in 0..planes {
                    row[plane * stride + place / 64] |= (state >> plane & 1) << (place % 64);
                }
            }
        });
        grid
    }
}
