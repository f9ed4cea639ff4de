//! Zeroed memory that grows by moving. WebAssembly has too few addresses to reserve any ahead.

use std::{cell::UnsafeCell, ops::Range};

use super::tasks::give_way;

/// The bytes that are copied or zeroed between two chances for the page to draw.
const STRIDE: usize = 1 << 22;

pub(crate) struct Reservation {
    words: Vec<UnsafeCell<u128>>,
    reserved: usize,
}

// SAFETY: it hands out only a raw pointer, and a page has one thread.
unsafe impl Sync for Reservation {}

impl Reservation {
    /// Up to `bytes`, which start at a multiple of 16.
    pub fn reserve(bytes: u64) -> Option<Self> {
        Some(Self { words: Vec::new(), reserved: isize::try_from(bytes).ok()? as usize })
    }

    /// The bytes that it may come to have.
    pub fn reserved(&self) -> usize {
        self.reserved
    }

    /// Makes the first `bytes` usable, if it can.
    pub fn commit(&mut self, bytes: usize) {
        let (count, mut words) = (bytes.div_ceil(size_of::<u128>()), Vec::new());
        if count <= self.words.len() || words.try_reserve_exact(count).is_err() {
            return;
        }
        for part in self.words.chunks_mut(STRIDE / size_of::<u128>()) {
            words.extend(part.iter_mut().map(|word| UnsafeCell::new(*word.get_mut())));
            give_way();
        }
        while words.len() < count {
            words.resize_with(count.min(words.len() + STRIDE / size_of::<u128>()), UnsafeCell::default);
            give_way();
        }
        self.words = words;
    }

    /// The bytes that may be used.
    #[inline(always)]
    pub fn committed(&self) -> usize {
        size_of_val(self.words.as_slice())
    }

    #[inline(always)]
    pub fn start(&self) -> *mut u8 {
        UnsafeCell::raw_get(self.words.as_ptr()).cast()
    }

    pub fn zero(&mut self, range: Range<usize>) {
        // SAFETY: these are its own bytes, and `self` is borrowed uniquely.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.start(), self.committed()) };
        for part in bytes[range].chunks_mut(STRIDE) {
            part.fill(0);
            give_way();
        }
    }
}
