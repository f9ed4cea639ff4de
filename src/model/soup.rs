//! Seeded random fills.

use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};
use rayon::prelude::*;

use super::{
    census::Census,
    geometry::Rect,
    grid::{Grid, low_bits},
    rule::{Family, Rule},
    symmetry::scrambled,
};

/// A rectangle of random live cells. One seed gives one soup on every adapter, engine and release.
///
/// Its cells are in state 1, or under a rule file in any state but 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Soup {
    /// The cells that it fills.
    pub rect: Rect,
    /// Picks the soup.
    pub seed: u64,
    /// The chance that a cell is alive, from 0 to 1.
    pub density: f64,
}

/// A seed from the operating system. It has 53 bits, so that programs that read JSON numbers as doubles keep it whole.
#[cfg(feature = "app")]
pub(crate) fn fresh_seed() -> Result<u64, rand::rngs::SysError> {
    rand::TryRng::try_next_u64(&mut rand::rngs::SysRng).map(|bits| bits >> 11)
}

impl Soup {
    /// What counting it would find, roughly.
    pub(crate) fn expected(&self) -> Census {
        Census { population: (self.rect.area() as f64 * self.density) as u128, bounds: Some(self.rect) }
    }

    /// The rows of the soup that `band` covers. Each row has a generator of its own, so they fill in parallel.
    pub(crate) fn grid(&self, band: Rect, rule: &Rule) -> Grid {
        let planes = rule.planes();
        let (mut grid, stride) = (Grid::new(band, planes), Grid::stride(band));
        let first_seed = self.compute_row_seed(band.y);
        grid.words_mut().par_chunks_mut(stride * planes).enumerate().for_each(|(index, row)| {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(first_seed.wrapping_add(index as u64));
            row[..stride].fill_with(|| self.draw_word(&mut random));
            row[stride - 1] &= low_bits(band.width - 64 * (stride as i64 - 1));
            if matches!(rule.family(), Family::File(_)) {
                scatter_states(row, stride, rule.states(), &mut random);
            }
        });
        grid
    }

    /// The seed of the generator for row `y`. Consecutive rows have consecutive seeds.
    fn compute_row_seed(&self, y: i64) -> u64 {
        Xoshiro256PlusPlus::seed_from_u64(self.seed).next_u64().wrapping_add((y - self.rect.y) as u64)
    }

    /// The initial state of the generator for each row of `band`, as `seed_from_u64` makes it with SplitMix64.
    pub(crate) fn list_row_states(&self, band: Rect) -> impl Iterator<Item = [u64; 4]> {
        const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;
        let first_seed = self.compute_row_seed(band.y);
        (0..band.height as u64).map(move |index| {
            [1, 2, 3, 4]
                .map(|count| scrambled(first_seed.wrapping_add(index).wrapping_add(INCREMENT.wrapping_mul(count))))
        })
    }

    /// The density as a 64-bit binary fraction.
    pub(crate) fn get_threshold(&self) -> u64 {
        (self.density * 2f64.powi(64)) as u64
    }

    /// Compares 64 random fractions with the density at once, one binary digit at a time, until each is decided.
    fn draw_word(&self, random: &mut Xoshiro256PlusPlus) -> u64 {
        if self.density >= 1.0 {
            return u64::MAX;
        }
        let mut digits = self.get_threshold();
        let (mut alive, mut undecided) = (0, u64::MAX);
        while digits != 0 && undecided != 0 {
            let decided = undecided & random.next_u64();
            alive |= decided * (digits >> 63);
            undecided &= !decided;
            digits <<= 1;
        }
        alive
    }
}

/// Gives each live cell of a row any state but 0. The row has `stride` words for each plane.
fn scatter_states(row: &mut [u64], stride: usize, states: u16, random: &mut Xoshiro256PlusPlus) {
    for word in 0..stride {
        let mut alive = std::mem::take(&mut row[word]);
        while alive != 0 {
            let (cell, state) =
                (alive.trailing_zeros(), 1 + (((random.next_u64() >> 32) * u64::from(states - 1)) >> 32));
            row[word..]
                .iter_mut()
                .step_by(stride)
                .zip(0..)
                .for_each(|(bits, plane)| *bits |= (state >> plane & 1) << cell);
            alive &= alive - 1;
        }
    }
}
