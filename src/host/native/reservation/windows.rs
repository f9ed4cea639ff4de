//! Virtual memory that is reserved and committed separately. Windows charges committed pages, touched or not.

use std::{ops::Range, ptr::NonNull};

use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_READWRITE, VirtualAlloc, VirtualFree,
};

pub(super) struct AddressRange(NonNull<u8>);

// SAFETY: it owns its allocation, which any thread may free.
unsafe impl Send for AddressRange {}
// SAFETY: a shared reference gives only a raw pointer.
unsafe impl Sync for AddressRange {}

impl AddressRange {
    pub fn reserve(length: usize) -> Option<Self> {
        // SAFETY: with a null address, the system picks unused addresses.
        NonNull::new(unsafe { VirtualAlloc(std::ptr::null(), length, MEM_RESERVE, PAGE_READWRITE) }.cast()).map(Self)
    }

    #[inline(always)]
    pub fn get_start(&self) -> *mut u8 {
        self.0.as_ptr()
    }

    /// Returns whether the pages that overlap `range` are now committed.
    pub fn commit_pages(&mut self, range: Range<usize>) -> bool {
        let address = self.get_start().wrapping_add(range.start).cast();
        // SAFETY: committing changes no page that is committed already, and fails outside a reservation.
        !unsafe { VirtualAlloc(address, range.len(), MEM_COMMIT, PAGE_READWRITE) }.is_null()
    }

    /// Returns whether the pages were released, after which they read as zeros.
    ///
    /// # Safety
    /// `range` is whole committed pages, which nothing borrows.
    pub unsafe fn release_pages(&mut self, range: Range<usize>) -> bool {
        let address = self.get_start().wrapping_add(range.start).cast();
        // SAFETY: the caller vouches for the range.
        let is_released = unsafe { VirtualFree(address, range.len(), MEM_DECOMMIT) } != 0;
        assert!(self.commit_pages(range), "VirtualAlloc failed: {}", std::io::Error::last_os_error());
        is_released
    }
}

impl Drop for AddressRange {
    fn drop(&mut self) {
        // SAFETY: this is the start of its own reservation.
        unsafe { VirtualFree(self.get_start().cast(), 0, MEM_RELEASE) };
    }
}
