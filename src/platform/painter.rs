//! Draws what lies under the interface: the board and the minimap. It also takes screenshots.

use std::time::Duration;

use futures_lite::future::{self, BoxedLocal, FutureExt};
use web_time::Instant;

use crate::{
    dense::EngineError,
    engine::Error,
    gpu::{Gpu, queue::Turn},
    model::geometry::{Rect, Size},
    render::{
        Camera, Renderer, View, Viewport,
        offscreen::{picture_texture, read_pixels},
        subject::{Sight, Subject},
    },
    session::{
        action::Action,
        controller::Controller,
        messages::{Command, Status},
    },
    ui::{Layout, MINIMAP_POINTS},
};

/// The minimap is drawn at this many pixels a point on every display.
const MINIMAP_SCALE: f32 = 2.0;
/// The minimap shows the whole board, which can cost far more than the view does.
const MINIMAP_GAP: Duration = Duration::from_millis(500);

/// Work that may have to wait for the device. A frame cannot, so each asks again. Only a browser's device is ever late.
struct Awaited<T>(Option<BoxedLocal<T>>);

impl<T> Awaited<T> {
    fn take(&mut self, context: &egui::Context) -> Option<T> {
        let outcome = pollster::block_on(future::poll_once(self.0.as_mut()?));
        if outcome.is_some() {
            self.0 = None
        } else {
            context.request_repaint()
        }
        outcome
    }
}

impl Awaited<Result<Subject, EngineError>> {
    /// The board as it is now, if that is ready. What was asked for earlier has made the memory that it needs.
    fn subject(
        &mut self,
        (gpu, context): (&Gpu, &egui::Context),
        status: &Status,
        (sight, size): (Sight, [u32; 2]),
    ) -> Result<Option<Subject>, EngineError> {
        if self.0.is_some() && self.take(context).transpose()?.is_none() {
            return Ok(None);
        }
        let (gpu, picture, generation) = (gpu.clone(), status.picture.clone(), status.generation);
        self.0 = Some(async move { Subject::new(&gpu, (&picture, generation), sight, size).await }.boxed_local());
        self.take(context).transpose()
    }
}

struct Minimap {
    renderer: Renderer,
    texture: wgpu::Texture,
    subject: Awaited<Result<Subject, EngineError>>,
    /// When it was last drawn, with which view and from which version of the board.
    drawn: Option<(Instant, Sight, u64)>,
}

/// The board as a frame has it.
pub(super) struct Painted {
    subject: Subject,
    /// The target's pixels, and those of them that show the board.
    size: [u32; 2],
    canvas: Rect,
    line_pixels: f32,
}

pub(super) struct Painter {
    pub minimap_id: egui::TextureId,
    gpu: Gpu,
    board: Renderer,
    subject: Awaited<Result<Subject, EngineError>>,
    minimap: Minimap,
    screenshot: Awaited<Result<Command, Error>>,
}

impl Painter {
    pub fn new(gpu: &Gpu, interface: &mut egui_wgpu::Renderer) -> Self {
        let texture = picture_texture(gpu, [(MINIMAP_POINTS * MINIMAP_SCALE) as u32; 2]);
        let view = texture.create_view(&Default::default());
        Self {
            minimap_id: interface.register_native_texture(&gpu.device, &view, wgpu::FilterMode::Linear),
            gpu: gpu.clone(),
            board: Renderer::new(gpu),
            subject: Awaited(None),
            minimap: Minimap { renderer: Renderer::new(gpu), texture, subject: Awaited(None), drawn: None },
            screenshot: Awaited(None),
        }
    }

    /// Records the minimap, and the board into a `target` that covers the window. If the board cannot be drawn, the
    /// interface still can, so that the board can be zoomed in on and saved.
    pub fn paint(
        &mut self,
        (turn, encoder): (&Turn, &mut wgpu::CommandEncoder),
        target: &wgpu::Texture,
        (context, layout): (&egui::Context, &Layout),
        controller: &mut Controller,
    ) -> Option<Painted> {
        if std::mem::take(&mut controller.requests.clear_trails) {
            self.board.clear_trails();
        }
        let (size, scale) = ([target.width(), target.height()], context.pixels_per_point());
        let (area, line_pixels) = (layout.canvas * scale, scale.round().max(1.0));
        // The pass's middle is the window's, and the camera's is the canvas's.
        let offset = [0, 1].map(|axis| f64::from(size[axis]) / 2.0 - f64::from(area.center()[axis]));
        let mut sight = controller.sight(line_pixels);
        sight.view.camera = sight.view.camera.panned(controller.viewpoint.lattice.flat(offset));
        let [left, top, right, bottom] =
            [area.left(), area.top(), area.right(), area.bottom()].map(|edge| edge.round() as i64);
        let canvas = Rect::between(left, top, right, bottom);

        let minimap = layout.minimap.map(|viewport| self.paint_minimap((turn, encoder), viewport, controller, context));
        let (subject, outcome) = match self.subject.subject((&self.gpu, context), &controller.status, (sight, size)) {
            Ok(subject) => (subject, minimap.unwrap_or(Ok(()))),
            Err(error) => (None, Err(error)),
        };
        if (subject.is_some() || outcome.is_err()) && controller.note_drawing(outcome) {
            context.request_repaint();
        }
        let subject = subject?;
        self.board.record((turn, encoder), &subject, target, Some(canvas.grown(1)));
        Some(Painted { subject, size, canvas, line_pixels })
    }

    /// Tells the `controller` of a frame that has been submitted, and takes the screenshot that it wants.
    pub fn finish(&mut self, painted: Option<Painted>, context: &egui::Context, controller: &mut Controller) {
        if let Some(painted) = painted {
            controller.note_frame(painted.line_pixels);
            if self.screenshot.0.is_none() && std::mem::take(&mut controller.requests.screenshot) {
                self.screenshot.0 = self.capture(painted).or_else(|| {
                    controller.complain("no part of the board is on show");
                    None
                });
            }
        }
        match self.screenshot.take(context) {
            Some(Ok(command)) => controller.apply(Action::Board(command)),
            Some(Err(error)) => controller.complain(error.to_string()),
            None => {}
        }
    }

    /// Draws the board again as the frame did, with its trails. Gives the command that saves the canvas.
    fn capture(
        &mut self,
        Painted { subject, size, canvas, .. }: Painted,
    ) -> Option<BoxedLocal<Result<Command, Error>>> {
        let (gpu, width) = (self.gpu.clone(), i64::from(size[0]));
        let canvas = canvas.intersection(Rect::new(0, 0, width, size[1].into()))?;
        let (texture, mut encoder, turn) = (picture_texture(&gpu, size), gpu.encoder("screenshot"), gpu.take_turn());
        self.board.record((&turn, &mut encoder), &subject, &texture, Some(canvas.grown(1)));
        turn.submit([encoder.finish()]);
        drop(turn);
        Some(Box::pin(async move {
            let whole = read_pixels(&gpu, &texture).await?;
            let row = |y: i64| &whole[4 * (y * width + canvas.x) as usize..][..4 * canvas.width as usize];
            let pixels = (canvas.y..canvas.bottom()).map(row).collect::<Vec<&[u8]>>().concat();
            Ok(Command::Screenshot(pixels.into(), Size::new(canvas.width, canvas.height)))
        }))
    }

    fn paint_minimap(
        &mut self,
        recording: (&Turn, &mut wgpu::CommandEncoder),
        viewport: Viewport,
        controller: &Controller,
        context: &egui::Context,
    ) -> Result<(), EngineError> {
        let (minimap, status) = (&mut self.minimap, &controller.status);
        let viewport = viewport.changed(|camera| Camera { zoom: camera.zoom * f64::from(MINIMAP_SCALE), ..camera });
        let sight = viewport.sight(View { theme: controller.theme, line_pixels: 0.0, ..View::default() });
        match minimap.drawn {
            Some((_, last, version)) if (last, version) == (sight, status.version) => {}
            Some((at, ..)) if at.elapsed() < MINIMAP_GAP => context.request_repaint_after(MINIMAP_GAP),
            _ => {
                let size = [minimap.texture.width(); 2];
                if let Some(subject) = minimap.subject.subject((&self.gpu, context), status, (sight, size))? {
                    minimap.renderer.record(recording, &subject, &minimap.texture, None);
                    minimap.drawn = Some((Instant::now(), sight, status.version));
                }
            }
        }
        Ok(())
    }
}
