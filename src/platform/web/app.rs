//! The interface in a canvas. eframe brings it input, and draws its shapes over a texture that has the board.

use std::{cell::Cell, rc::Rc, sync::mpsc, time::Duration};

use eframe::egui_wgpu::RenderState;
use futures_channel::oneshot;
use web_time::Instant;

use super::{
    pacing::Pacing,
    page::{self, Inbox, is_paste},
};
use crate::{
    engine::Error,
    gpu::Gpu,
    platform::painter::Painter,
    render::{Theme, offscreen::picture_texture},
    session::{
        action::{Action, ClipboardUse},
        controller::{Chooser, Controller},
        preferences::Preferences,
    },
    ui::{Interface, Layout, spoken_status},
};

/// The text for screen readers follows a board that runs no faster than this.
const STATUS_GAP: Duration = Duration::from_millis(200);

/// For this long after any input, no frame is held back.
const ANSWER_TIME: Duration = Duration::from_millis(300);

/// What the app hands back when its device has failed.
pub(super) type Failure = (Controller, anyhow::Error);

pub(super) struct App {
    gpu: Gpu,
    renderer: RenderState,
    painter: Painter,
    pacing: Pacing,
    /// When the user last did anything.
    touched: Instant,
    /// When the current frame is being skipped, the delay until the next attempt.
    retry_delay: Option<Duration>,
    cursor: egui::CursorIcon,
    interface: Interface,
    /// There is none after a failure.
    controller: Option<(Controller, oneshot::Sender<Failure>)>,
    actions: mpsc::Receiver<Result<Action, String>>,
    has_unsaved_work: Rc<Cell<bool>>,
    board: (wgpu::Texture, egui::TextureId),
    layout: Option<Layout>,
    stored: Preferences,
    /// The theme in the last frame.
    theme: Theme,
    spoken: (String, Instant),
}

impl App {
    pub fn new(
        creation: &eframe::CreationContext,
        gpu: &Gpu,
        controller: Controller,
        failure: oneshot::Sender<Failure>,
    ) -> Self {
        let renderer = creation.wgpu_render_state.clone().expect("eframe draws with wgpu");
        let (texture, (sender, actions)) = (picture_texture(gpu, [1, 1]), mpsc::channel());
        let view = texture.create_view(&Default::default());
        let id = renderer.renderer.write().register_native_texture(&gpu.device, &view, wgpu::FilterMode::Nearest);
        let (painter, has_unsaved_work) = (Painter::new(gpu, &mut renderer.renderer.write()), Rc::default());
        page::listen(Inbox {
            actions: sender,
            context: creation.egui_ctx.clone(),
            has_unsaved_work: Rc::clone(&has_unsaved_work),
        });
        Self {
            gpu: gpu.clone(),
            renderer,
            painter,
            pacing: Pacing::default(),
            touched: Instant::now(),
            retry_delay: None,
            cursor: Default::default(),
            interface: Interface::default(),
            stored: controller.preferences.clone(),
            theme: controller.theme,
            controller: Some((controller, failure)),
            actions,
            has_unsaved_work,
            board: (texture, id),
            layout: None,
            spoken: (String::new(), Instant::now()),
        }
    }

    /// Tells the page what the controller wants of it, and what it has come to.
    fn report(&mut self, context: &egui::Context) {
        let Some((controller, _)) = &mut self.controller else { return };
        let requests = &mut controller.requests;
        requests.copy.take().inspect(|text| page::copy(text));
        requests.share.take().inspect(|address| page::share(address));
        requests.clipboard.take().inspect(|&purpose| page::read_clipboard(purpose == ClipboardUse::Open));
        requests.chooser.take().inspect(|&chooser| page::choose(chooser == Chooser::Folder));
        if std::mem::take(&mut requests.fullscreen) {
            page::toggle_fullscreen();
        }
        self.has_unsaved_work.set(controller.has_unsaved_work());
        if std::mem::replace(&mut self.theme, controller.theme) != controller.theme {
            page::remove_option("theme");
        }
        if controller.preferences != self.stored {
            // Another tab may have changed the rest.
            let mut preferences = super::stored_preferences();
            preferences
                .update(&std::mem::replace(&mut self.stored, controller.preferences.clone()), self.stored.clone());
            // Where storage is turned off, they last as long as the tab.
            _ = page::write_settings(&serde_json::to_string(&preferences).expect("they are plain data"));
        }
        let (text, is_changing) = (spoken_status(controller), controller.running || !controller.is_idle());
        if text != self.spoken.0 {
            if is_changing && self.spoken.1.elapsed() < STATUS_GAP && !self.spoken.0.is_empty() {
                return context.request_repaint_after(STATUS_GAP);
            }
            page::set_status(&text, is_changing);
            self.spoken = (text, Instant::now());
        }
    }
}

impl eframe::App for App {
    fn raw_input_hook(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        let Some((controller, _)) = &mut self.controller else { return };
        if let [width, height] = page::fit_canvas(self.gpu.device.limits().max_texture_dimension_2d)[..] {
            let points = egui::vec2(width, height) / context.zoom_factor();
            input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points));
        }
        if !input.events.is_empty() {
            self.touched = Instant::now();
        }
        // A frame that is held back would take the keyboard from a field.
        if context.egui_wants_keyboard_input() {
            return;
        }
        let delay = self.pacing.delay(controller).filter(|_| self.touched.elapsed() > ANSWER_TIME);
        if let Some((delay, viewport)) = delay.zip(input.viewports.get_mut(&egui::ViewportId::ROOT)) {
            // eframe then runs only the logic.
            viewport.occluded = Some(true);
            context.set_cursor_icon(self.cursor);
            self.retry_delay = Some(delay);
        }
        input.events.retain_mut(|event| match event {
            egui::Event::Key { key, modifiers, .. } => !is_paste(*key, *modifiers),
            egui::Event::Paste(text) if controller.dialog.is_none() => {
                controller.apply(Action::Clipboard(ClipboardUse::Paste, std::mem::take(text)));
                false
            }
            _ => true,
        });
    }

    /// This runs in a hidden tab too.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        // egui drops a request from `raw_input_hook`, as it still counts the request for this frame as pending.
        if let Some(delay) = self.retry_delay.take() {
            context.request_repaint_after(delay);
        }
        let Some((controller, _)) = &mut self.controller else { return };
        for action in self.actions.try_iter() {
            match action {
                Ok(action) => controller.apply(action),
                Err(text) => controller.complain(text),
            }
        }
        controller.sync();
        let fatal = controller.requests.exit.take().and_then(Result::err);
        if let Some(error) = self.gpu.check().err().map(|error| Error::Engine(error).into()).or(fatal) {
            let (controller, failure) = self.controller.take().expect("it was there above");
            _ = failure.send((controller, error));
        }
        self.report(context);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let Some((controller, _)) = &mut self.controller else { return };
        let under = ui.painter().add(egui::Shape::Noop);
        let (whole, layout) = (ui.content_rect(), self.interface.show(ui, controller, self.painter.minimap_id));
        let share = |corner: egui::Pos2| (corner.to_vec2() / whole.size()).to_pos2();
        let part = egui::Rect::from_min_max(share(layout.canvas.min), share(layout.canvas.max));
        ui.painter().set(under, egui::Shape::image(self.board.1, layout.canvas, part, egui::Color32::WHITE));
        self.layout = Some(layout);
    }

    fn output_hook(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        self.cursor = output.platform_output.cursor_icon;
        let (Some((controller, _)), Some(layout), gpu) = (&mut self.controller, self.layout.take(), &self.gpu) else {
            return;
        };
        let (pixels, (texture, id)) = (context.content_rect().size() * context.pixels_per_point(), &mut self.board);
        let size = [pixels.x, pixels.y]
            .map(|side| (side.round() as u32).clamp(1, gpu.device.limits().max_texture_dimension_2d));
        if size != [texture.width(), texture.height()] {
            *texture = picture_texture(gpu, size);
            let (view, mut renderer) = (texture.create_view(&Default::default()), self.renderer.renderer.write());
            renderer.update_egui_texture_from_wgpu_texture(&gpu.device, &view, wgpu::FilterMode::Nearest, *id);
        }
        self.pacing.time_frame(gpu);
        let (turn, mut encoder) = (gpu.take_turn(), gpu.encoder("frame"));
        let painted = self.painter.paint((&turn, &mut encoder), texture, (context, &layout), controller);
        turn.submit([encoder.finish()]);
        drop(turn);
        self.painter.finish(painted, context, controller);
        self.report(context);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
