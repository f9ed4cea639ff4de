//! The value that gates take when they are run one by one on the host.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A signal of a circuit, for each pair of rows in a square of 64x64 cells.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Wide(pub [u64; 32]);

macro_rules! bitwise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Wide {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..self.0.len() {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Wide {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([u64::MAX; 32])
    }
}
