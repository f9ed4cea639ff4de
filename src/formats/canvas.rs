//! Collects the runs of cells that a reader finds, within the limits on a pattern's size.

use super::{
    limits::{MAX_SPARSE_TILES, fits_board},
    text::{Fault, fault},
};
use crate::model::{
    cells::{Cells, Run, TILE},
    geometry::{MAX_SIDE, Point, Rect},
    grid::low_bits,
    quadtree::{Mix, Quadtree},
};

/// A run of at least this many cells is stored as a run until the end, as its tiles would far outweigh its text.
const LONG_RUN_CELLS: i64 = 1 << 10;
/// Long runs become a quadtree if they cross more tiles than this, and than the other cells have.
const MAX_LONG_RUN_TILES: u64 = 1 << 12;

pub(super) fn too_far<T>() -> Result<T, Fault> {
    fault("the pattern is too large: it has a cell 2^62 or more from the origin")
}

fn further(from: i64, count: i64) -> Result<i64, Fault> {
    from.checked_add(count).map_or_else(too_far, Ok)
}

/// A pen that moves right along a row.
pub(super) struct Canvas {
    cells: Cells,
    /// Runs that are not yet in `cells`.
    long_runs: Vec<Run>,
    pub bounds: Option<Rect>,
    max_area: u64,
    /// Where the pen was put down. Its rows start in that column.
    home: Point,
    /// The cells from `word_start` up to the pen, in each plane, which are not yet in `cells`.
    word_start: Point,
    used: i64,
    words: [u64; 8],
}

impl Canvas {
    pub fn new(max_area: u64) -> Self {
        let home = Point::default();
        Self {
            cells: Cells::default(),
            long_runs: Vec::new(),
            bounds: None,
            max_area,
            home,
            word_start: home,
            used: 0,
            words: [0; 8],
        }
    }

    /// Draws `count` cells, and moves past them.
    #[inline]
    pub fn draw(&mut self, count: i64, state: u8) -> Result<(), Fault> {
        if count >= 64 - self.used {
            return self.draw_across_words(count, state);
        }
        self.draw_in_word(count, state);
        Ok(())
    }

    #[inline]
    fn draw_in_word(&mut self, count: i64, state: u8) {
        let bits = low_bits(count) << self.used;
        self.words[0] |= bits * u64::from(state & 1);
        if state > 1 {
            (1..8).for_each(|plane| self.words[plane] |= bits * u64::from(state >> plane & 1));
        }
        self.used += count;
    }

    fn draw_across_words(&mut self, mut count: i64, state: u8) -> Result<(), Fault> {
        further(further(self.word_start.x, self.used)?, count)?;
        if state != 0 && count > MAX_SIDE {
            return fault(format!("a run is too large: it has over {MAX_SIDE} live cells"));
        }
        if state != 0 && count >= LONG_RUN_CELLS {
            let at = Point::new(self.word_start.x + self.used, self.word_start.y);
            self.restart(Point::new(at.x + count, at.y))?;
            self.long_runs.push(Run { at, length: count, state });
            return self.widen(Rect::between(at.x, at.y, at.x + count, further(at.y, 1)?));
        }
        while count >= 64 - self.used {
            count -= 64 - self.used;
            self.draw_in_word(64 - self.used, state);
            let skipped = if state == 0 { count / 64 * 64 } else { 0 };
            self.restart(Point::new(self.word_start.x + 64 + skipped, self.word_start.y))?;
            count -= skipped;
        }
        self.draw_in_word(count, state);
        Ok(())
    }

    /// Moves the pen to the start of the row `count` further down.
    pub fn down(&mut self, count: i64) -> Result<(), Fault> {
        self.restart(Point::new(self.home.x, further(self.word_start.y, count)?))
    }

    pub fn move_to(&mut self, at: Point) -> Result<(), Fault> {
        self.home = at;
        self.restart(at)
    }

    fn restart(&mut self, at: Point) -> Result<(), Fault> {
        let start = std::mem::replace(&mut self.word_start, at);
        let words = std::mem::take(&mut self.words);
        self.used = 0;
        let any = words.iter().fold(0, |any, word| any | word);
        if any != 0 {
            let right = further(start.x, (64 - any.leading_zeros()).into())?;
            let span = Rect::between(start.x + i64::from(any.trailing_zeros()), start.y, right, further(start.y, 1)?);
            self.widen(span)?;
            words
                .into_iter()
                .enumerate()
                .filter(|(_, word)| *word != 0)
                .for_each(|(plane, word)| self.cells.or_word(start, plane, word));
        }
        Ok(())
    }

    /// Takes `span` into the bounds, unless the pattern is then too large.
    fn widen(&mut self, span: Rect) -> Result<(), Fault> {
        let bounds = self.bounds.unwrap_or(span);
        further(span.right().max(bounds.right()), -span.x.min(bounds.x))?;
        further(span.bottom().max(bounds.bottom()), -span.y.min(bounds.y))?;
        let bounds = *self.bounds.insert(bounds.union(span));
        if self.cells.tile_count() * self.cells.planes() as u64 > MAX_SPARSE_TILES && !fits_board(bounds, self.max_area)
        {
            return fault(format!(
                "the pattern is too large: it spans {}, and has cells in over {MAX_SPARSE_TILES} squares of 64x64; \
                 a macrocell file (.mc) can hold more",
                bounds.size()
            ));
        }
        Ok(())
    }

    /// The most text that the cells so far can take in any format: a line of coordinates each.
    pub fn worth(&self) -> u64 {
        (self.cells.bytes() + size_of_val(self.long_runs.as_slice()) as u64) * 320
    }

    pub fn finish(mut self) -> Result<Cells, Fault> {
        self.restart(self.home)?;
        let long_run_tiles: u64 = self.long_runs.iter().map(|run| (run.length / TILE) as u64).sum();
        if long_run_tiles <= MAX_LONG_RUN_TILES.max(self.cells.tile_count()) {
            self.long_runs.into_iter().for_each(|run| self.cells.add(run));
            return Ok(self.cells);
        }
        if !self.bounds.is_some_and(|bounds| Rect::PLANE.encloses(bounds)) {
            return too_far();
        }
        Ok(Cells::from_tree(self.cells.tree().mixed(&Quadtree::from_runs(&self.long_runs), Mix::Paint)))
    }
}
