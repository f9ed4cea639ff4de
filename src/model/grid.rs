//! A dense rectangle of cells on the host: the unit of transfer to and from an engine.

use super::geometry::{Point, Rect};

/// Row-major bit planes. Plane `p` holds bit `p` of each state, and a word's lowest bit is its leftmost cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    rect: Rect,
    planes: usize,
    /// For each row, the words of each plane. Bits past the right edge are zero.
    words: Vec<u64>,
}

/// A word with its lowest `count` bits set.
pub(crate) fn low_bits(count: i64) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count.max(0)) - 1 }
}

/// The highest state among the cells of a word, given each of its planes from the lowest.
pub(super) fn highest_state(planes: impl DoubleEndedIterator<Item = u64>) -> u8 {
    // Narrows the cells down to the highest, from the top plane down.
    let narrow = |(state, cells): (u8, u64), plane: u64| match cells & plane {
        0 => (state << 1, cells),
        higher => (state << 1 | 1, higher),
    };
    planes.rfold((0, u64::MAX), narrow).0
}

impl Grid {
    pub fn new(rect: Rect, planes: usize) -> Self {
        Self { rect, planes, words: vec![0; Self::word_count(rect, planes)] }
    }

    pub fn from_words(rect: Rect, planes: usize, words: Vec<u64>) -> Self {
        assert_eq!(words.len(), Self::word_count(rect, planes));
        Self { rect, planes, words }
    }

    /// Words in one plane of one row.
    pub fn stride(rect: Rect) -> usize {
        (rect.width as usize).div_ceil(64)
    }

    pub fn word_count(rect: Rect, planes: usize) -> usize {
        Self::stride(rect) * planes * rect.height as usize
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub fn planes(&self) -> usize {
        self.planes
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    fn row_range(&self, y: i64, plane: usize) -> std::ops::Range<usize> {
        let stride = Self::stride(self.rect);
        let start = ((y - self.rect.y) as usize * self.planes + plane) * stride;
        start..start + stride
    }

    pub fn row(&self, y: i64, plane: usize) -> &[u64] {
        &self.words[self.row_range(y, plane)]
    }

    /// One plane of the 64 cells that start at `at`, which is in one of the grid's rows. Cells beside it are dead.
    pub fn word(&self, at: Point, plane: usize) -> u64 {
        let (row, x) = (self.row(at.y, plane), at.x - self.rect.x);
        let word = |index: i64| u128::from(row.get(index as usize).copied().unwrap_or(0));
        ((word((x >> 6) + 1) << 64 | word(x >> 6)) >> (x & 63)) as u64
    }

    /// Sets `bits` in one plane of the 64 cells that start at `at`, leaving out those beside the grid.
    pub fn or_word(&mut self, at: Point, plane: usize, bits: u64) {
        let x = at.x - self.rect.x;
        let wide = u128::from(bits & low_bits(self.rect.width - x)) << (x & 63);
        let range = self.row_range(at.y, plane);
        let row = &mut self.words[range];
        for (index, bits) in [(x >> 6, wide as u64), ((x >> 6) + 1, (wide >> 64) as u64)] {
            if let Some(word) = row.get_mut(index as usize) {
                *word |= bits;
            }
        }
    }

    /// Gives a dead cell a state.
    pub fn add(&mut self, at: Point, state: u8) {
        if state != 0 {
            (0..self.planes).filter(|plane| state >> plane & 1 == 1).for_each(|plane| self.or_word(at, plane, 1));
        }
    }

    pub fn get(&self, at: Point) -> u8 {
        (0..self.planes).map(|plane| (self.word(at, plane) as u8 & 1) << plane).sum()
    }

    /// With rows and columns swapped.
    pub fn transposed(&self) -> Self {
        let (mut swapped, stride) = (Self::new(self.rect.transposed(), self.planes), Self::stride(self.rect));
        for (index, &word) in self.words.iter().enumerate() {
            let (row, plane) = (index / stride / self.planes, index / stride % self.planes);
            let mut bits = word;
            while bits != 0 {
                let x = self.rect.x + (index % stride * 64) as i64 + i64::from(bits.trailing_zeros());
                let start = swapped.row_range(x, plane).start;
                swapped.words[start + row / 64] |= 1 << (row % 64);
                bits &= bits - 1;
            }
        }
        swapped
    }
}

/// The lowest bit of each byte of a word.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// The lowest bits of eight bytes, in one.
#[inline(always)]
pub(crate) fn gather_bits(bytes: u64) -> u64 {
    (bytes & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// The opposite of [`gather_bits`].
#[inline(always)]
pub(crate) fn spread_bits(bits: u8) -> u64 {
    (((u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201) + 0x7f * LOW_BITS) >> 7 & LOW_BITS
}
