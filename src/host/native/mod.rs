//! An operating system.

pub(crate) mod files;
pub(crate) mod memory;
#[cfg(feature = "app")]
pub(crate) mod recovery;
pub(crate) mod reservation;
pub(crate) mod tasks;
