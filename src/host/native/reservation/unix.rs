//! An anonymous mapping, whose pages the system supplies when they are first touched.

use std::ops::Range;

use memmap2::{MmapOptions, MmapRaw};

pub(super) struct AddressRange(MmapRaw);

impl AddressRange {
    pub fn reserve(length: usize) -> Option<Self> {
        let memory = MmapRaw::from(MmapOptions::new().len(length).no_reserve_swap().map_anon().ok()?);
        // Look-ups land anywhere, so with small pages most would miss the TLB. The advice may be refused.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Some(Self(memory))
    }

    #[inline(always)]
    pub fn get_start(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    pub fn commit_pages(&mut self, _range: Range<usize>) -> bool {
        true
    }

    /// Returns whether the pages were released, after which they read as zeros.
    ///
    /// # Safety
    /// `range` is whole committed pages, which nothing borrows.
    pub unsafe fn release_pages(&mut self, range: Range<usize>) -> bool {
        if cfg!(target_os = "linux") {
            // SAFETY: the caller vouches for the range.
            return unsafe {
                self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len())
            }
            .is_ok();
        }
        // Elsewhere that advice may keep the contents, so new pages are mapped over the old.
        let (address, protection) =
            (self.get_start().wrapping_add(range.start).cast(), libc::PROT_READ | libc::PROT_WRITE);
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: the caller vouches for the range.
        let mapped = unsafe { libc::mmap(address, range.len(), protection, flags, -1, 0) };
        // A failure may have unmapped some of the old pages.
        assert_eq!(mapped, address, "mmap failed: {}", std::io::Error::last_os_error());
        true
    }
}
