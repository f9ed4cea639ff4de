//! Frames that are drawn with no window and read back.

use super::{Renderer, subject::Sight};
use crate::{
    engine::Error,
    gpu::{Gpu, queue::Readback, release},
    model::geometry::Size,
    simulation::Simulation,
};

/// The most pixels in a picture: twice 8K, so that reading it back fits any adapter's buffers.
const MAX_PIXELS: u64 = 60_000_000;

/// A picture in memory, drawn by the same pass as the window.
pub struct Offscreen {
    gpu: Gpu,
    renderer: Renderer,
    texture: wgpu::Texture,
}

impl Offscreen {
    /// A picture of `size` pixels.
    pub fn new(gpu: &Gpu, size: Size) -> Result<Self, Error> {
        let texture = picture_texture(gpu, Self::checked_size(gpu, size)?);
        Ok(Self { gpu: gpu.clone(), renderer: Renderer::new(gpu), texture })
    }

    /// The width and height of a picture that the adapter can draw.
    pub(crate) fn checked_size(gpu: &Gpu, size: Size) -> Result<[u32; 2], Error> {
        let side = i64::from(gpu.device.limits().max_texture_dimension_2d);
        if size.width.max(size.height) > side || !(1..=MAX_PIXELS).contains(&size.area()) {
            return Err(Error::PictureSize { size, side, pixels: MAX_PIXELS });
        }
        Ok([size.width as u32, size.height as u32])
    }

    /// Draws the board, and leaves the pixels on the device.
    pub(crate) async fn submit(&mut self, simulation: &mut Simulation, sight: Sight) -> Result<(), Error> {
        self.renderer.submit(simulation, sight, &self.texture).await
    }

    /// Draws the board, and reads the pixels back.
    pub(crate) async fn pixels(&mut self, simulation: &mut Simulation, sight: Sight) -> Result<Vec<u8>, Error> {
        self.submit(simulation, sight).await?;
        read_pixels(&self.gpu, &self.texture).await
    }
}

/// A texture to draw a picture in and read it back.
pub(crate) fn picture_texture(gpu: &Gpu, size: [u32; 2]) -> wgpu::Texture {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    gpu.texture("picture", size, wgpu::TextureFormat::Rgba8Unorm, usage)
}

/// Its RGBA pixels, after all that has been submitted.
pub(crate) async fn read_pixels(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>, Error> {
    let row = texture.width() * 4;
    let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.readback_buffer(u64::from(padded_row) * u64::from(texture.height()));
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
    let mut encoder = gpu.encoder("picture");
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    let submission = gpu.take_turn().submit([encoder.finish()]);
    let readback = Readback::of(&buffer);
    gpu.wait(submission).await?;
    let unpadded = |bytes: &[u8]| {
        bytes.chunks(padded_row as usize).map(|padded| &padded[..row as usize]).collect::<Vec<&[u8]>>().concat()
    };
    Ok(gpu.read(readback, unpadded).await.inspect(|_| release(&buffer))?)
}
