//! How large a board an adapter can hold.

use crate::host;

/// wgpu clears a new texture from a buffer of 512 KiB, and panics if that does not hold one row.
const WIDEST_TEXTURE: u32 = 32768;
/// A device that was made with low buffer limits still takes textures this large.
const USUAL_ALLOCATION_BYTES: u64 = 1 << 31;
/// What a driver may add to a texture by padding its rows.
const PADDING_BYTES: u64 = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct AdapterLimits {
    pub texture_side: i64,
    /// The most for one texture.
    pub texture_bytes: u64,
    /// The most for both.
    pub board_bytes: u64,
    pub buffer_bytes: u64,
}

impl AdapterLimits {
    pub fn new(limits: &wgpu::Limits, info: &wgpu::AdapterInfo) -> Self {
        // Any other adapter takes the host's memory when it needs more, until the system ends the process.
        let refuses_when_full =
            info.device_type == wgpu::DeviceType::DiscreteGpu && info.backend == wgpu::Backend::Vulkan;
        Self::within(limits, if refuses_when_full { None } else { host::MEMORY.map(|memory| memory.total) })
    }

    /// `host_bytes` is the memory that the adapter shares with the host.
    pub(crate) fn within(limits: &wgpu::Limits, host_bytes: Option<u64>) -> Self {
        Self {
            texture_side: limits.max_texture_dimension_2d.min(WIDEST_TEXTURE).into(),
            // wgpu tells the driver's largest allocation only as the largest buffer.
            texture_bytes: limits.max_buffer_size.max(USUAL_ALLOCATION_BYTES) - PADDING_BYTES,
            board_bytes: host_bytes.map_or(u64::MAX, |bytes| bytes / 3 * 2),
            buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        }
    }

    /// The size of a texture that `texels` fill in reading order. Its width is a power of two.
    pub(super) fn texture_for(self, texels: u64) -> [u32; 2] {
        let width = texels.isqrt().next_power_of_two().min(1 << self.texture_side.ilog2());
        [width, texels.div_ceil(width).max(1)].map(|side| side as u32)
    }
}
