//! Records of one size, each stored once, which many threads find and add without locks.
//!
//! A record starts with its key, which never changes. The words after it are atomic. Record 0 is all zeros.
//! The index is an open-addressed table whose entries are a record's number under spare bits of its hash.

use std::{
    hash::{BuildHasher, Hasher},
    ops::Range,
    sync::atomic::{
        AtomicU32,
        Ordering::{AcqRel, Acquire, Relaxed},
    },
};

use foldhash::fast::FixedState;
use rayon::prelude::*;

use crate::host::tasks::tick;
use crate::{
    host::Reservation,
    model::{progress::Progress, quadtree::LEAF},
};

/// The records that a thread takes at once.
const CHUNK: u32 = 32;
/// An index is at most 5/8 full, and so at least 5/16: this many bytes a record at worst.
pub(super) const INDEX_BYTES: u64 = 13;
const MOST_RECORDS: u64 = LEAF as u64 / 8 * 5;
/// A smaller index grows four times at once, which saves more time than it costs memory.
const SMALL_INDEX: u64 = 1 << 21;
const FIRST_INDEX: u64 = 1 << 12;
const LEAST_BYTES: usize = 1 << 16;

/// The arena has no room for another record.
#[derive(Clone, Copy, Debug)]
pub(super) struct Full;

/// The numbers that one thread has taken and not yet used.
pub(super) type Spare = Range<u32>;

pub(super) struct Arena {
    records: Reservation,
    /// The words of a record, and of its key.
    stride: usize,
    key: usize,
    used: AtomicU32,
    /// No record at or past this is taken. It is within `records`, and leaves the index with empty entries.
    limit: u32,
    index: Reservation,
    /// Whether the index has every record.
    is_indexed: bool,
}

fn new_index(entries: u64) -> Option<Reservation> {
    let mut index = Reservation::reserve(4 * entries)?;
    index.commit(index.reserved());
    Some(index).filter(|index| index.committed() == index.reserved())
}

/// Starts fetching what `pointer` leads to into the cache.
#[inline(always)]
fn prefetch<T>(pointer: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(pointer.cast());
    }
    let _ = pointer;
}

#[inline(always)]
pub(super) fn hash(key: &[u32]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(bytemuck::cast_slice(key));
    hasher.finish()
}

impl Arena {
    /// With addresses for `bytes` of records, or as many as the system gives. It has no room until it is allowed some.
    pub fn new(stride: usize, key: usize, bytes: u64) -> Option<Self> {
        let bytes = bytes.min(MOST_RECORDS * 4 * stride as u64);
        let sizes = (0..24).map(|halvings| bytes >> halvings).take_while(|&bytes| bytes >= LEAST_BYTES as u64);
        let (mut records, index) = (sizes.into_iter().find_map(Reservation::reserve)?, new_index(FIRST_INDEX)?);
        records.commit(LEAST_BYTES);
        Some(Self { records, stride, key, used: AtomicU32::new(1), limit: 0, index, is_indexed: true })
    }

    pub fn used(&self) -> u32 {
        self.used.load(Relaxed)
    }

    /// The most that a record takes, with its part of the index.
    pub fn record_bytes(&self) -> u64 {
        4 * self.stride as u64 + INDEX_BYTES
    }

    #[inline(always)]
    fn start(&self, number: u32) -> *mut u32 {
        let offset = number as usize * self.stride;
        assert!(offset + self.stride <= self.records.committed() / 4);
        self.records.start().cast::<u32>().wrapping_add(offset)
    }

    /// `number` is 0, or came from [`Self::intern`] since the last compaction.
    #[inline(always)]
    pub fn key(&self, number: u32) -> &[u32] {
        // SAFETY: the record is within the mapping. Its key was written before its number was published, and is
        // written again only through `&mut self`.
        unsafe { std::slice::from_raw_parts(self.start(number), self.key) }
    }

    /// The words that follow a record's key.
    ///
    /// # Safety
    /// `T` is made of atomics, and has their size and no stricter alignment than the key has.
    #[inline(always)]
    pub unsafe fn rest<T>(&self, number: u32) -> &T {
        debug_assert_eq!(size_of::<T>(), 4 * (self.stride - self.key));
        // SAFETY: the record is within the mapping, and the caller vouches for `T`.
        unsafe { &*self.start(number).add(self.key).cast::<T>() }
    }

    #[inline(always)]
    fn entries(&self) -> &[AtomicU32] {
        // SAFETY: the mapping is aligned, starts as zeros, and is only ever seen as atomics.
        unsafe { std::slice::from_raw_parts(self.index.start().cast(), self.index.committed() / 4) }
    }

    /// Where in the index the search for a hash starts, the bits of an entry that hold a number, and the others.
    #[inline(always)]
    fn locate(&self, hash: u64) -> (usize, u32, u32) {
        let mask = (self.entries().len() - 1) as u32;
        (((hash >> 32) as u32 & mask) as usize, mask, hash as u32 & !mask)
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, hash: u64) {
        prefetch(self.entries().as_ptr().wrapping_add(self.locate(hash).0));
    }

    /// Starts fetching the record that is likeliest to have a hash, once its entry has come.
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u64) {
        let (place, mask, tag) = self.locate(hash);
        let [first, second] = [place, (place + 1) & mask as usize].map(|place| self.entries()[place].load(Relaxed));
        self.prefetch_record(std::hint::select_unpredictable(first & !mask == tag, first, second) & mask);
    }

    #[inline(always)]
    pub fn prefetch_record(&self, number: u32) {
        prefetch(self.records.start().cast::<u32>().wrapping_add(number as usize * self.stride));
    }

    /// The number of the record with this `key`, which is not all zeros. It is added if it is new.
    #[inline(always)]
    pub fn intern(&self, key: &[u32], hash: u64, spare: &mut Spare) -> Result<u32, Full> {
        assert_eq!(key.len(), self.key);
        let (entries, (mut place, mask, tag)) = (self.entries(), self.locate(hash));
        loop {
            let mut entry = entries[place].load(Acquire);
            if entry == 0 {
                if spare.start == spare.end {
                    *spare = self.take_chunk()?;
                }
                // SAFETY: the record is within the mapping, and no other thread knows its number yet.
                unsafe { self.start(spare.start).copy_from_nonoverlapping(key.as_ptr(), key.len()) };
                match entries[place].compare_exchange(0, tag | spare.start, AcqRel, Acquire) {
                    Ok(_) => return spare.next().ok_or(Full),
                    Err(theirs) => entry = theirs,
                }
            }
            if entry & !mask == tag && self.key(entry & mask)[..key.len()] == *key {
                return Ok(entry & mask);
            }
            place = (place + 1) & mask as usize;
        }
    }

    #[cold]
    fn take_chunk(&self) -> Result<Spare, Full> {
        let take = |used: u32| Some(used + CHUNK).filter(|&used| used <= self.limit);
        self.used.try_update(Relaxed, Relaxed, take).map(|first| first..first + CHUNK).or(Err(Full))
    }

    fn words_mut(&mut self) -> &mut [u32] {
        // SAFETY: the records in use are within the mapping, and `self` is borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.start(0), self.used() as usize * self.stride) }
    }

    /// Takes back numbers that were not used. Their records stay empty until the next compaction.
    pub fn give_back(&mut self, spare: &mut Spare) {
        let (Range { start, end }, stride) = (std::mem::take(spare), self.stride);
        self.words_mut()[start as usize * stride..end as usize * stride].fill(0);
    }

    /// Makes room for up to `more` records: for those `expected`, and at least a few. Every spare number must have been given back.
    /// Tells whether there is room, which there is not if `progress` is cancelled meanwhile.
    pub fn allow(&mut self, more: u64, expected: u64, progress: &Progress) -> bool {
        let (used, had) = (u64::from(self.used()), self.entries().len() as u64);
        let allowed = (used + more).min(self.records.reserved() as u64 / 4 / self.stride as u64);
        let entries_for = |records: u64| (records * 8).div_ceil(5).next_power_of_two().max(FIRST_INDEX);
        let needed = entries_for(used + expected + used / 8 + 64 * u64::from(CHUNK));
        let size = if needed <= had {
            had
        } else if had < SMALL_INDEX {
            needed.max(4 * had)
        } else {
            needed
        };
        let size = size.min(entries_for(allowed));
        self.limit = 0;
        if (size > had || !self.is_indexed) && self.reindex(size, progress).is_none() {
            return false;
        }
        let wanted = allowed.min(self.entries().len() as u64 / 8 * 5) as usize;
        self.records.commit(wanted * 4 * self.stride);
        self.limit = wanted.min(self.records.committed() / 4 / self.stride) as u32;
        self.limit >= self.used() + 4 * CHUNK
    }

    fn reindex(&mut self, size: u64, progress: &Progress) -> Option<()> {
        /// Records whose entries are fetched together.
        const BATCH: u32 = 32;
        (self.is_indexed, self.index) = (false, new_index(size)?);
        let enter = |batch: u32| {
            let numbers = batch * BATCH..((batch + 1) * BATCH).min(self.used());
            let mut hashes: [Option<u64>; BATCH as usize] = [None; _];
            for (found, key) in hashes.iter_mut().zip(numbers.clone().map(|number| self.key(number))) {
                *found =
                    key.iter().any(|&word| word != 0).then(|| hash(key)).inspect(|&hash| self.prefetch_entry(hash));
            }
            for (number, hash) in numbers.zip(hashes).filter_map(|(number, hash)| Some((number, hash?))) {
                let (mut place, mask, tag) = self.locate(hash);
                while self.entries()[place].compare_exchange(0, tag | number, Relaxed, Relaxed).is_err() {
                    place = (place + 1) & mask as usize;
                }
            }
            progress.check().ok()
        };
        let mut batches = 0..self.used().div_ceil(BATCH);
        if batches.len() < 1 << 10 {
            batches.try_for_each(enter)?
        } else {
            batches.into_par_iter().try_for_each(enter)?
        }
        self.is_indexed = true;
        Some(())
    }

    /// Keeps only the records that `kept` lists, in order and with 0 first, and lets `mend` change each.
    /// It then has no room until it is allowed some.
    pub fn compact(&mut self, kept: impl Iterator<Item = u32>, mut mend: impl FnMut(&mut [u32])) {
        let (stride, mut end) = (self.stride, 0);
        let words = self.words_mut();
        for start in kept.map(|number| number as usize * stride) {
            tick();
            words.copy_within(start..start + stride, end);
            mend(&mut words[end..end + stride]);
            end += stride;
        }
        self.records.zero(4 * end..4 * self.used() as usize * stride);
        (self.used, self.limit, self.is_indexed) = (AtomicU32::new((end / stride) as u32), 0, false);
    }
}
