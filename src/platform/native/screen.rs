//! The window's surface, and the passes that fill it: the painter's, then the interface's.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use winit::window::Window;

use crate::{
    gpu::Gpu, platform::painter::Painter, render::renderer::attachment, session::controller::Controller, ui::Layout,
};

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub painter: Painter,
    pub gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    interface: egui_wgpu::Renderer,
}

impl Screen {
    pub fn new(
        window: Arc<Window>,
        instance: wgpu::Instance,
        surface: wgpu::Surface<'static>,
        (gpu, adapter): (Gpu, wgpu::Adapter),
        vsync: bool,
    ) -> Result<Self> {
        let mut configuration = surface
            .get_default_config(&adapter, 1, 1)
            .context("the adapter cannot draw to this display; choose another with --adapter")?;
        // egui blends in gamma space, and wants a target that leaves its colours alone.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let wgpu::SurfaceCapabilities { formats, present_modes, .. } = surface.get_capabilities(&adapter);
        configuration.format =
            formats.into_iter().find(|format| plain.contains(format)).unwrap_or(configuration.format);
        configuration.present_mode = match vsync {
            true if present_modes.contains(&wgpu::PresentMode::Mailbox) => wgpu::PresentMode::Mailbox,
            true => wgpu::PresentMode::Fifo,
            false => wgpu::PresentMode::AutoNoVsync,
        };
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut interface = egui_wgpu::Renderer::new(&gpu.device, configuration.format, options);
        let painter = Painter::new(&gpu, &mut interface);
        Ok(Self { window, painter, gpu, instance, surface, configuration, is_configured: false, interface })
    }

    /// Whether a frame waits its turn for the display, and does not replace the one before.
    pub fn queues_frames(&self) -> bool {
        self.configuration.present_mode == wgpu::PresentMode::Fifo
    }

    /// The next frame to draw into, if the window can be seen.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let (size, limit) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let size = (size.width.min(limit), size.height.min(limit));
        if size.0 == 0 || size.1 == 0 {
            return Ok(None);
        }
        if !std::mem::replace(&mut self.is_configured, true)
            || size != (self.configuration.width, self.configuration.height)
        {
            (self.configuration.width, self.configuration.height) = size;
            let _turn = self.gpu.take_turn();
            self.surface.configure(&self.gpu.device, &self.configuration);
            self.gpu.check()?;
        }
        let frame = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Occluded => return Ok(None),
            wgpu::CurrentSurfaceTexture::Suboptimal(frame) => Some(frame),
            wgpu::CurrentSurfaceTexture::Outdated => None,
            wgpu::CurrentSurfaceTexture::Lost => {
                self.surface =
                    self.instance.create_surface(self.window.clone()).context("the window's surface was lost")?;
                None
            }
            wgpu::CurrentSurfaceTexture::Validation => {
                self.gpu.check()?;
                bail!("the window's surface failed; try another adapter with --adapter");
            }
        };
        self.is_configured = false;
        self.window.request_redraw();
        Ok(frame)
    }

    /// Draws a frame, unless the window is hidden. Tells whether it did.
    pub fn draw(
        &mut self,
        context: &egui::Context,
        mut output: egui::FullOutput,
        layout: &Layout,
        controller: &mut Controller,
    ) -> Result<bool> {
        // egui's textures change whether the frame is drawn or not.
        let mut textures = std::mem::take(&mut output.textures_delta);
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.interface.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
        }
        let freed: Vec<egui::TextureId> = textures.free.drain().collect();
        let Some(frame) = self.acquire()? else {
            freed.iter().for_each(|id| self.interface.free_texture(id));
            return Ok(false);
        };
        let (gpu, scale) = (self.gpu.clone(), output.pixels_per_point);
        let size = [frame.texture.width(), frame.texture.height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: scale };
        let shapes = context.tessellate(output.shapes, scale);
        let mut encoder = gpu.encoder("frame");
        let uploads = self.interface.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &shapes, &screen);

        let turn = gpu.take_turn();
        let painted = self.painter.paint((&turn, &mut encoder), &frame.texture, (context, layout), controller);
        let target = frame.texture.create_view(&Default::default());
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("interface"),
            color_attachments: &[attachment(&target, wgpu::LoadOp::Load)],
            ..Default::default()
        };
        self.interface.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &shapes, &screen);
        turn.submit(uploads.into_iter().chain([encoder.finish()]));
        drop(turn);

        self.window.pre_present_notify();
        gpu.queue.present(frame);
        freed.iter().for_each(|id| self.interface.free_texture(id));
        gpu.check()?;
        self.painter.finish(painted, context, controller);
        Ok(true)
    }
}
