//! A browser's tab. `web/host.js` is the other half.

pub(crate) mod files;
pub(crate) mod memory;
pub(crate) mod recovery;
pub(crate) mod reservation;
pub(crate) mod tasks;
