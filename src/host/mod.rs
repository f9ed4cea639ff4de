//! What any layer asks of the host: files, memory, tasks and locks. Each kind of host has the same names.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod web;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(all(feature = "app", not(target_family = "wasm")))]
pub(crate) use native::recovery::RecoveryStore;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::{files, memory::MEMORY, reservation::Reservation, tasks};
#[cfg(target_family = "wasm")]
pub(crate) use web::{files, memory::MEMORY, recovery::RecoveryStore, reservation::Reservation, tasks};

pub(crate) const IS_BROWSER: bool = cfg!(target_family = "wasm");

#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub total: u64,
    /// What could be had without swapping, when this was first asked.
    pub available: u64,
}

/// Locks a mutex whose contents stay whole even if a holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
