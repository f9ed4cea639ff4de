//! Zeroed memory that costs nothing until it is committed, and that stays at one address.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ops::Range;

#[cfg(unix)]
use self::unix::AddressRange;
#[cfg(windows)]
use self::windows::AddressRange;

/// A multiple of any page size.
const RELEASE_ALIGNMENT: usize = 1 << 16;

pub(crate) struct Reservation {
    addresses: AddressRange,
    reserved: usize,
    committed: usize,
}

impl Reservation {
    /// With addresses for `bytes`, if the system gives them. They start at a multiple of 16.
    pub fn reserve(bytes: u64) -> Option<Self> {
        let reserved = bytes.try_into().ok()?;
        Some(Self { addresses: AddressRange::reserve(reserved)?, reserved, committed: 0 })
    }

    /// The bytes that it may come to have.
    pub fn reserved(&self) -> usize {
        self.reserved
    }

    /// Makes the first `bytes` usable, if it can.
    pub fn commit(&mut self, bytes: usize) {
        if (self.committed + 1..=self.reserved).contains(&bytes) && self.addresses.commit_pages(self.committed..bytes) {
            self.committed = bytes;
        }
    }

    /// The bytes that may be used.
    #[inline(always)]
    pub fn committed(&self) -> usize {
        self.committed
    }

    #[inline(always)]
    pub fn start(&self) -> *mut u8 {
        self.addresses.get_start()
    }

    /// Zeroes a committed range, and gives its whole pages back to the system.
    pub fn zero(&mut self, Range { start, end }: Range<usize>) {
        assert!(start <= end && end <= self.committed);
        let pages = start.next_multiple_of(RELEASE_ALIGNMENT)..end - end % RELEASE_ALIGNMENT;
        // SAFETY: the pages are committed, and `self` is borrowed uniquely.
        let is_released = !pages.is_empty() && unsafe { self.addresses.release_pages(pages.clone()) };
        let remainders = if is_released { [start..pages.start, pages.end..end] } else { [start..end, end..end] };
        for range in remainders {
            // SAFETY: the range is committed, and `self` is borrowed uniquely.
            unsafe { self.start().add(range.start).write_bytes(0, range.len()) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeroing_clears_exactly_its_range() {
        const LENGTH: usize = 5 * RELEASE_ALIGNMENT + 100;
        let mut reservation = Reservation::reserve(1 << 30).unwrap();
        [100, LENGTH].into_iter().for_each(|bytes| reservation.commit(bytes));
        assert_eq!(reservation.committed(), LENGTH);
        for range in [7..9, 7..LENGTH - 3, RELEASE_ALIGNMENT..2 * RELEASE_ALIGNMENT] {
            // SAFETY: these bytes are committed.
            unsafe { reservation.start().write_bytes(1, LENGTH) };
            reservation.zero(range.clone());
            // SAFETY: as above.
            let bytes = unsafe { std::slice::from_raw_parts(reservation.start(), LENGTH) };
            assert!(bytes.iter().enumerate().all(|(index, &byte)| (byte == 0) == range.contains(&index)), "{range:?}");
        }
    }
}
