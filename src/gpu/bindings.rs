//! Makes a bind group and its layout from one list of resources.

use std::num::NonZeroU64;

/// The distance between the slots of a buffer that is bound one slot at a time. Every adapter allows it.
pub(crate) const SLOT_BYTES: u64 = 256;

/// A resource, with the way that a shader uses it.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    Uniform(&'a wgpu::Buffer),
    ReadOnly(&'a wgpu::Buffer),
    Storage(&'a wgpu::Buffer),
    /// One slot of the buffer, chosen at each dispatch.
    StorageSlot(&'a wgpu::Buffer),
    Sampled(&'a wgpu::TextureView),
    Written(&'a wgpu::TextureView),
}

#[derive(Clone)]
pub(crate) struct Bound {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
}

impl<'a> Binding<'a> {
    fn describe(self) -> (wgpu::BindingType, wgpu::BindingResource<'a>) {
        let buffer = |buffer: &'a wgpu::Buffer, ty: wgpu::BufferBindingType, has_dynamic_offset: bool| {
            let size = NonZeroU64::new(SLOT_BYTES).filter(|_| has_dynamic_offset);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size });
            (wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }, resource)
        };
        let storage = |read_only: bool| wgpu::BufferBindingType::Storage { read_only };
        let view_dimension = wgpu::TextureViewDimension::D2;
        match self {
            Self::Uniform(uniform) => buffer(uniform, wgpu::BufferBindingType::Uniform, false),
            Self::ReadOnly(data) => buffer(data, storage(true), false),
            Self::Storage(data) => buffer(data, storage(false), false),
            Self::StorageSlot(slots) => buffer(slots, storage(false), true),
            Self::Sampled(view) => {
                let sample_type = match view.texture().format() {
                    wgpu::TextureFormat::Rgba32Uint | wgpu::TextureFormat::R32Uint => wgpu::TextureSampleType::Uint,
                    _ => wgpu::TextureSampleType::Float { filterable: false },
                };
                let kind = wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false };
                (kind, wgpu::BindingResource::TextureView(view))
            }
            Self::Written(view) => {
                let (access, format) = (wgpu::StorageTextureAccess::WriteOnly, view.texture().format());
                let kind = wgpu::BindingType::StorageTexture { access, format, view_dimension };
                (kind, wgpu::BindingResource::TextureView(view))
            }
        }
    }
}

impl Bound {
    /// Binds `bindings` to 0, 1 and so on. wgpu treats equal layouts as one, so pipelines fit any group of their shape.
    pub fn new(device: &wgpu::Device, label: &str, visibility: wgpu::ShaderStages, bindings: &[Binding]) -> Self {
        let (kinds, entries): (Vec<_>, Vec<_>) = (0..)
            .zip(bindings)
            .map(|(binding, resource)| {
                let (ty, resource) = resource.describe();
                (
                    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
                    wgpu::BindGroupEntry { binding, resource },
                )
            })
            .unzip();
        let label = Some(label);
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &kinds });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &layout, entries: &entries });
        Self { layout, group }
    }
}
