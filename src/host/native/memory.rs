//! The machine's memory.

use std::sync::LazyLock;

use crate::host::Memory;

/// The machine's, or its container's if that is less. There is none where the system does not tell.
pub(crate) static MEMORY: LazyLock<Option<Memory>> = LazyLock::new(|| {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let total = Some(system.total_memory()).filter(|&bytes| bytes > 0)?;
    // On macOS, sysinfo counts active pages as available.
    let available =
        if cfg!(target_os = "macos") { total.saturating_sub(system.used_memory()) } else { system.available_memory() };
    let whole = Memory { total, available };
    Some(system.cgroup_limits().map_or(whole, |group| Memory {
        total: group.total_memory.min(total),
        available: group.total_memory.saturating_sub(group.rss).min(whole.available),
    }))
});
