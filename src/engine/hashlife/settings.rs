//! What HashLife may take of the machine.

use crate::host;

/// Settings for the HashLife engine. They change its speed, and never its results.
///
/// ```
/// use teralife::{Backend, HashLife, Pattern, Simulation};
///
/// let backend = Backend::HashLife(HashLife::default().with_memory(256 << 20));
/// let mut life = Simulation::from_pattern(&backend, &Pattern::built_in("gosper-glider-gun")?)?;
/// life.step(1_000_000_000_000)?;
/// assert_eq!(life.census()?.population, 166_666_666_713);
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HashLife {
    memory: Option<u64>,
    threads: Option<usize>,
}

impl HashLife {
    const LEAST_MEMORY: u64 = 1 << 20;
    /// For a system that does not tell what it has.
    const FALLBACK_MEMORY: u64 = 1 << 30;

    /// The most bytes that one board's nodes may take, from 1 MiB. The default is half of the machine's free memory.
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// The most threads for one step. The default is one for each core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    pub(super) fn memory(self) -> u64 {
        let usual = || host::MEMORY.map_or(Self::FALLBACK_MEMORY, |memory| memory.available / 2);
        self.memory.unwrap_or_else(usual).max(Self::LEAST_MEMORY)
    }

    pub(super) fn threads(self) -> usize {
        self.threads.unwrap_or_else(rayon::current_num_threads).max(1)
    }
}
