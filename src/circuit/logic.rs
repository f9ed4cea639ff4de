//! Circuits that are written by hand, in a form that can both list their gates and run them.

use std::{
    marker::PhantomData,
    ops::{BitAnd, BitOr, BitXor, Not},
};

pub(crate) trait Logic {
    type Signal: Copy;

    fn and(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal;

    fn or(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal;

    fn xor(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal;

    fn majority(&mut self, a: Self::Signal, b: Self::Signal, c: Self::Signal) -> Self::Signal;

    /// The low and high bits of the sum of three signals. Sums that share `a` and `b` share a gate.
    #[inline(always)]
    fn sum(&mut self, a: Self::Signal, b: Self::Signal, third: Self::Signal) -> [Self::Signal; 2] {
        let differ = self.xor(a, b);
        [self.xor(differ, third), self.majority(a, b, third)]
    }

    /// Life from the sums of the two middle rows and then the outer one. With the row sums, that is 7.5
    /// three-input operations a word.
    #[inline(always)]
    fn fused_life(&mut self, ones: [Self::Signal; 3], twos: [Self::Signal; 3], alive: Self::Signal) -> Self::Signal {
        let [_, p0] = self.sum(twos[0], twos[1], ones[1]);
        let [p1, _] = self.sum(twos[0], twos[1], p0);
        let [_, p2] = self.sum(ones[0], ones[1], p1);
        let carry = self.majority(p1, p2, ones[2]);
        let (both, either) = (self.and(twos[2], p0), self.or(twos[2], p0));
        let both_or_carry = self.or(both, carry);
        let exactly_one = self.xor(either, both_or_carry);
        let [odd, _] = self.sum(ones[0], ones[1], ones[2]);
        let odd_or_alive = self.or(odd, alive);
        self.and(exactly_one, odd_or_alive)
    }
}

/// A value for each of many cells.
pub(crate) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>> Bits for T {}

/// Works each gate out at once.
pub(crate) struct Direct<T>(PhantomData<T>);

impl<T> Default for Direct<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T: Bits> Logic for Direct<T> {
    type Signal = T;

    #[inline(always)]
    fn and(&mut self, a: T, b: T) -> T {
        a & b
    }

    #[inline(always)]
    fn or(&mut self, a: T, b: T) -> T {
        a | b
    }

    #[inline(always)]
    fn xor(&mut self, a: T, b: T) -> T {
        a ^ b
    }

    #[inline(always)]
    fn majority(&mut self, a: T, b: T, c: T) -> T {
        a & b | c & (a | b)
    }
}
