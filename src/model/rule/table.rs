//! A truth table over the 512 neighbourhoods of a cell.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A neighbourhood is nine bits in reading order: 256 is north-west, 16 the cell itself and 1 south-east.
pub(crate) const NEIGHBOURHOODS: usize = 512;
pub(crate) const CENTRE: usize = 16;

/// One bit for each neighbourhood.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Table([u64; NEIGHBOURHOODS / 64]);

impl Table {
    pub fn from_fn(value: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| (0..64).map(|bit| u64::from(value(word * 64 + bit)) << bit).sum()))
    }

    /// Whether any of the cells in `mask` is alive.
    pub fn any_of(mask: usize) -> Self {
        Self::from_fn(|cells| cells & mask != 0)
    }

    pub fn get(&self, neighbourhood: usize) -> bool {
        self.0[neighbourhood / 64] >> (neighbourhood % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// The neighbourhoods that are set, in order.
    pub fn list_set(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let words = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            words.take_while(|&word| word != 0).map(move |word| index * 64 + word.trailing_zeros() as usize)
        })
    }

    /// The table of the same rule seen upside down.
    pub fn upside_down(&self) -> Self {
        Self::from_fn(|cells| self.get(upside_down(cells)))
    }

    /// The table of the same rule with rows and columns swapped.
    pub fn transposed(&self) -> Self {
        Self::from_fn(|cells| self.get((0..9).map(|bit| (cells >> bit & 1) << (bit % 3 * 3 + bit / 3)).sum()))
    }

    /// The table of the same rule with left and right swapped.
    pub fn mirrored(&self) -> Self {
        Self::from_fn(|cells| self.get(upside_down(turned(turned(cells)))))
    }
}

/// The bit of a neighbourhood for one of its nine places.
pub(crate) fn bit(place: usize) -> usize {
    NEIGHBOURHOODS >> 1 >> place
}

pub(super) fn upside_down(cells: usize) -> usize {
    (cells & 0o007) << 6 | cells & 0o070 | cells >> 6
}

/// The neighbourhood after a quarter turn.
pub(super) fn turned(cells: usize) -> usize {
    (0..9).map(|bit| (cells >> bit & 1) << (bit % 3 * 3 + 2 - bit / 3)).sum()
}

macro_rules! bitwise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Table {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Table {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
