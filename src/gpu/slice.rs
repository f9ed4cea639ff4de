//! Tells a dispatch which part of its work it is.

use super::shader::GROUP_SIZE;

/// The most workgroups that every adapter takes along one axis.
const MAX_GROUPS: u64 = 65535;

/// Matches `Slice` in activity.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Slice {
    pub index: u32,
    pub count: u32,
    pub tiles: u32,
    pub list: u32,
    pub forced: u32,
    pub halo_groups: u32,
    pub depth: u32,
    pub phase: u32,
}

impl Slice {
    pub const WHOLE: Self =
        Self { index: 0, count: 1, tiles: 0, list: 0, forced: 0, halo_groups: 0, depth: 0, phase: 0 };

    /// The first slice of `threads` invocations that are cut into at least `count`.
    pub fn first(count: u32, threads: u64, group_size: u32) -> Self {
        let least = threads.div_ceil(MAX_GROUPS * u64::from(group_size)) as u32;
        Self { count: count.max(least).next_power_of_two(), ..Self::WHOLE }
    }

    /// Every slice of the same work.
    pub fn all(self) -> impl Iterator<Item = Self> {
        (0..self.count).map(move |index| Self { index, ..self })
    }

    /// The workgroups in each slice of `threads` invocations.
    pub fn groups_of(self, threads: u64, group_size: u32) -> u32 {
        threads.div_ceil(u64::from(self.count) * u64::from(group_size)) as u32
    }

    /// The same for the usual size of workgroup.
    pub fn groups(self, threads: u64) -> u32 {
        self.groups_of(threads, GROUP_SIZE)
    }
}
