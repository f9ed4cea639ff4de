//! The event loop. It draws only when there is something new, so a paused window does nothing.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use pollster::block_on;
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::{Fullscreen, Window, WindowId},
};

use super::screen::Screen;
use crate::{
    engine::Backend,
    gpu::{self, Gpu, Tuning, sharing::Sharing},
    model::geometry::Size,
    render::Offscreen,
    session::{
        action::{Action, Switch},
        controller::{Controller, Settings},
        preferences::Preferences,
        rescue::rescue,
        running::Finished,
    },
    ui::Interface,
};

const USUAL_POINTS: LogicalSize<f64> = LogicalSize::new(1280.0, 720.0);
const REMEMBERED_SIDES: std::ops::RangeInclusive<u16> = 200..=8192;
const LEAST_GAP: Duration = Duration::from_micros(500);
/// While the stepping comes first, it gets this many times as long as a frame took, up to the longest gap.
const STEPPING_SHARE: u32 = 12;
const LONGEST_GAP: Duration = Duration::from_secs(1);
/// How soon a frame that could not be shown is tried again, when frames are being counted.
const RETRY: Duration = Duration::from_millis(100);
/// How often the display's refresh rate is read. Wayland names no monitor at first, and does not report moves.
const DISPLAY_POLL_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct WindowSettings {
    pub adapter: Option<String>,
    pub tuning: Option<Tuning>,
    /// The engine, given the window's device.
    pub backend: Box<dyn Fn(&Gpu) -> Backend>,
    pub pixels: Option<Size>,
    pub fullscreen: bool,
    pub vsync: bool,
    /// Draw without a break, and close after this many frames.
    pub frames: Option<u64>,
    /// Called when the window stays open after another thread asked it to quit.
    pub on_quit_cancelled: fn(),
}

/// What is left when the window has closed.
pub(crate) struct Closed {
    pub board: Finished,
    pub preferences: Preferences,
    pub frames: u64,
    /// From the first frame to the last.
    pub open: Duration,
}

/// What other threads ask of the event loop.
enum Signal {
    Frame(Instant),
    Quit,
}

/// Opens the window, and returns when it closes. `share_quit` is given a function that asks it to.
/// `tell` reaches the user once there is no window.
pub(crate) fn show(
    settings: Settings,
    options: WindowSettings,
    share_quit: impl FnOnce(Box<dyn Fn() + Send>),
    tell: fn(String),
) -> Result<Closed> {
    let mut builder = EventLoop::<Signal>::with_user_event();
    // Its Quit would take Cmd+Q, and end the process with no question.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|error| {
        let cause = error.to_string();
        let cause = cause.rsplit(": ").next().unwrap_or_default().trim_end_matches('.');
        anyhow!("no display to open a window on ({cause}); `teralife run` and `teralife record` need none")
    })?;
    let proxy = event_loop.create_proxy();
    share_quit(Box::new(move || _ = proxy.send_event(Signal::Quit)));
    let (settings, proxy) = (Some(settings), event_loop.create_proxy());
    let mut program = Program { settings, options, proxy, open: None, outcome: None, closed: None, tell };
    let ran = event_loop.run_app(&mut program);
    program.close();
    ran?;
    program.outcome.transpose()?;
    program.closed.context("the window did not open")
}

struct Program {
    settings: Option<Settings>,
    options: WindowSettings,
    proxy: EventLoopProxy<Signal>,
    open: Option<Open>,
    /// There is none if the system ended the window.
    outcome: Option<Result<()>>,
    closed: Option<Closed>,
    tell: fn(String),
}

struct Open {
    screen: Screen,
    input: egui_winit::State,
    interface: Interface,
    controller: Controller,
    is_fullscreen: bool,
    is_hidden: bool,
    /// Whether the Windows or Super key is held, which egui's modifiers lack. On a Mac it is Cmd, which they have.
    is_super_held: bool,
    /// Whether another thread has asked it to quit, and the user has not declined.
    is_quit_signalled: bool,
    /// The size in the last frame.
    points: Option<[u16; 2]>,
    /// The least time from one frame's start to the next. Not every surface waits for the display.
    frame_time: Duration,
    display_polled_at: Instant,
    /// When the next frame is wanted, and when it may be drawn.
    wanted: Option<Instant>,
    allowed: Instant,
    /// When it may be drawn if the stepping still comes first, and no key or button has been pressed.
    rare_frame: Instant,
    frames: u64,
    opened: Instant,
    last_frame: Instant,
}

impl Program {
    fn open(&self, event_loop: &ActiveEventLoop, settings: Settings) -> Result<Open> {
        let options = &self.options;
        let points =
            settings.preferences.window.filter(|points| points.iter().all(|side| REMEMBERED_SIDES.contains(side)));
        let mut points = points.map_or(USUAL_POINTS, |[width, height]| LogicalSize::new(width.into(), height.into()));
        // The last display may have been a larger one.
        if let Some(display) = event_loop.primary_monitor().filter(|_| points != USUAL_POINTS) {
            let room: LogicalSize<f64> = display.size().to_logical(display.scale_factor());
            points = LogicalSize::new(points.width.min(room.width), points.height.min(room.height));
        }
        let attributes =
            Window::default_attributes().with_title("teralife").with_inner_size(points).with_visible(false);
        let window = Arc::new(event_loop.create_window(attributes)?);
        let instance = gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            event_loop.owned_display_handle(),
        )));
        let surface = instance.create_surface(window.clone()).map_err(|_| crate::EngineError::NoAdapter)?;
        let (gpu, adapter) = block_on(Gpu::choose(&instance, options.adapter.as_deref(), |adapter| {
            adapter.is_surface_supported(&surface)
        }))?;
        let mut gpu = gpu.tuned_or_as_stored(options.tuning);
        gpu.sharing = if gpu.is_software() { Sharing::Cores(Arc::default()) } else { Sharing::Frames };
        if let Some(pixels) = options.pixels {
            let [width, height] = Offscreen::checked_size(&gpu, pixels)?;
            // Each frame asks the window for its size, so the answer here is not needed.
            let _ = window.request_inner_size(PhysicalSize::new(width, height));
        }
        let (context, proxy) = (egui::Context::default(), self.proxy.clone());
        let wake = move |delay: Duration| {
            Instant::now().checked_add(delay).is_some_and(|at| proxy.send_event(Signal::Frame(at)).is_ok())
        };
        let wake_now = wake.clone();
        context.set_request_repaint_callback(move |request| _ = wake(request.delay));
        let mut controller =
            block_on(Controller::new(&gpu, &(options.backend)(&gpu), settings, move || _ = wake_now(Duration::ZERO)))?;
        controller.requests.fullscreen = options.fullscreen;
        let texture_side = gpu.device.limits().max_texture_dimension_2d as usize;
        let input = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(texture_side),
        );
        let screen = Screen::new(window.clone(), instance, surface, (gpu, adapter), options.vsync)?;
        window.set_visible(true);
        let now = Instant::now();
        let mut open = Open {
            screen,
            input,
            interface: Interface::default(),
            controller,
            is_fullscreen: false,
            is_hidden: false,
            is_super_held: false,
            is_quit_signalled: false,
            points: None,
            frame_time: Duration::ZERO,
            display_polled_at: now,
            wanted: Some(now),
            allowed: now,
            rare_frame: now,
            frames: 0,
            opened: now,
            last_frame: now,
        };
        open.follow_display(options.vsync);
        Ok(open)
    }

    fn finish(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.outcome = Some(outcome);
        event_loop.exit();
    }

    /// Saves the edits of a window that could not ask about them, as a recovery copy and in the current directory.
    fn rescue_edits(&self, board: &mut Finished) -> Result<()> {
        let has_copy = board.recovery.as_mut().is_some_and(|recovery| {
            // After a device has failed, there may still be an earlier copy.
            _ = block_on(recovery.write_copy(&mut board.history));
            recovery.has_copies()
        });
        let spare = || Backend::Auto(crate::Auto::opening(|| Gpu::new().or(Err(crate::EngineError::NoAdapter))));
        let path = block_on(rescue(&mut board.history, Path::new("."), spare)).context(match has_copy {
            true => {
                "the unsaved edits could not be saved in the current directory, so start teralife again to recover them"
            }
            false => "the unsaved edits are lost",
        })?;
        (self.tell)(format!("the board had unsaved edits, and is saved as {}", path.display()));
        Ok(())
    }

    /// Stops the session.
    fn close(&mut self) {
        let Some(open) = self.open.take() else { return };
        let mut board = block_on(open.controller.worker.stop());
        if matches!(self.outcome, Some(Ok(()))) || !board.history.has_unsaved_edits() {
            board.recovery.take().into_iter().for_each(|recovery| recovery.remove_copies(&board.history));
        } else if let Err(error) = self.rescue_edits(&mut board) {
            match self.outcome {
                None => self.outcome = Some(Err(error)),
                Some(_) => (self.tell)(format!("{error:#}")),
            }
        }
        self.closed = Some(Closed {
            preferences: open.controller.preferences,
            open: open.last_frame - open.opened,
            frames: open.frames,
            board,
        });
    }
}

impl Open {
    fn want_frame(&mut self, at: Instant) {
        self.wanted = Some(self.wanted.map_or(at, |wanted| wanted.min(at)));
    }

    fn follow_display(&mut self, vsync: bool) {
        self.display_polled_at = Instant::now();
        let millihertz = self.screen.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        // A surface that queues its frames may block in presenting one, and no stepping can be submitted meanwhile.
        // A little under the display's rate, its queue never fills.
        let share = if self.screen.queues_frames() { 1010.0 } else { 1000.0 };
        let seconds = share / f64::from(millihertz.filter(|&rate| rate > 0).unwrap_or(60_000));
        self.frame_time = Duration::from_secs_f64(if vsync { seconds } else { 0.0 });
    }

    /// Runs the interface and draws. Tells whether the frame was shown.
    fn frame(&mut self) -> Result<bool> {
        let (context, window) = (self.input.egui_ctx().clone(), self.screen.window.clone());
        // Frames keep to a beat, so that a quick one makes up for a slow one.
        let beat = self.allowed.max(Instant::now() - self.frame_time).min(Instant::now());
        (self.wanted, self.allowed) = (None, beat + self.frame_time);
        let began = Instant::now();
        let gpu = self.screen.gpu.clone();
        let drawing = gpu.sharing.take_cores();
        self.remember_size();
        let mut layout = None;
        let mut output = context.run_ui(self.input.take_egui_input(&window), |ui| {
            layout = Some(self.interface.show(ui, &mut self.controller, self.screen.painter.minimap_id));
        });
        self.input.handle_platform_output(&window, std::mem::take(&mut output.platform_output));
        // Ctrl+C and its kin belong to a text field while one has the keyboard, and to the board otherwise.
        self.input.set_clipboard_shortcuts(context.egui_wants_keyboard_input());
        self.grant_requests();
        let shown =
            self.screen.draw(&context, output, &layout.context("the interface did not run")?, &mut self.controller)?;
        self.frames += u64::from(shown);
        self.last_frame = Instant::now();
        self.rare_frame = self.last_frame + LONGEST_GAP.min(began.elapsed() * STEPPING_SHARE);
        // Frames that shut out the stepping must leave it a gap, and a longer one if they are late anyway.
        if drawing.is_some() && (self.controller.running || !self.controller.is_idle()) {
            let late = began.elapsed().saturating_sub(self.frame_time);
            self.allowed = self.allowed.max(self.last_frame + LEAST_GAP + late / 2);
        }
        Ok(shown)
    }

    /// Notes a size that the user has given the window, which is neither its first nor the whole display's.
    fn remember_size(&mut self) {
        let window = &self.screen.window;
        let LogicalSize { width, height } = window.inner_size().to_logical::<u16>(window.scale_factor());
        if self.points.replace([width, height]).is_some_and(|last| last != [width, height])
            && !self.is_fullscreen
            && !window.is_maximized()
            && [width, height].iter().all(|side| REMEMBERED_SIDES.contains(side))
        {
            self.controller.preferences.window = self.points;
        }
    }

    fn grant_requests(&mut self) {
        let requests = &mut self.controller.requests;
        requests.copy.take().into_iter().for_each(|text| self.input.set_clipboard_text(text));
        if let Some(purpose) = requests.clipboard.take() {
            self.controller.apply(Action::Clipboard(purpose, self.input.clipboard_text().unwrap_or_default()));
        }
        if std::mem::replace(&mut self.is_fullscreen, self.controller.is_on(Switch::Fullscreen)) != self.is_fullscreen {
            self.screen.window.set_fullscreen(self.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
    }
}

impl ApplicationHandler<Signal> for Program {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.settings.take().map(|settings| self.open(event_loop, settings)) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.finish(event_loop, Err(error)),
            None => {}
        }
    }

    /// On macOS the process may end straight after this.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
    }

    fn user_event(&mut self, _: &ActiveEventLoop, signal: Signal) {
        let Some(open) = &mut self.open else { return };
        match signal {
            Signal::Frame(at) => open.want_frame(at),
            Signal::Quit => {
                open.is_quit_signalled = true;
                open.controller.apply(Action::Quit);
                open.want_frame(Instant::now());
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if open.display_polled_at.elapsed() > DISPLAY_POLL_INTERVAL {
            open.follow_display(self.options.vsync);
        }
        match event {
            WindowEvent::RedrawRequested => match open.frame() {
                Ok(shown) if self.options.frames.is_some() => {
                    open.want_frame(Instant::now() + if shown { Duration::ZERO } else { RETRY })
                }
                Ok(_) => {}
                Err(error) => self.finish(event_loop, Err(error)),
            },
            event => {
                match event {
                    WindowEvent::CloseRequested => open.controller.apply(Action::Quit),
                    WindowEvent::Destroyed => event_loop.exit(),
                    WindowEvent::Occluded(hidden) => open.is_hidden = hidden,
                    WindowEvent::Focused(true) => open.is_hidden = false,
                    WindowEvent::ModifiersChanged(modifiers) => {
                        open.is_super_held = modifiers.state().super_key() && !cfg!(target_os = "macos")
                    }
                    WindowEvent::KeyboardInput { ref event, .. } if open.is_super_held && event.state.is_pressed() => {
                        return;
                    }
                    WindowEvent::KeyboardInput { .. } | WindowEvent::MouseInput { .. } | WindowEvent::Resized(_) => {
                        open.rare_frame = Instant::now()
                    }
                    _ => {}
                }
                if open.input.on_window_event(&open.screen.window, &event).repaint {
                    open.want_frame(Instant::now());
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        // Here and not only in a frame, so that a hidden window can still be closed.
        open.controller.sync();
        let is_done = self.options.frames.is_some_and(|frames| open.frames >= frames);
        if let Some(outcome) = open.controller.requests.exit.take().or(is_done.then_some(Ok(()))) {
            return self.finish(event_loop, outcome);
        }
        #[cfg(target_os = "macos")]
        if std::mem::take(&mut open.controller.requests.hide_application) {
            winit::platform::macos::ActiveEventLoopExtMacOS::hide_application(event_loop);
        }
        if open.is_quit_signalled && !open.controller.is_quit_pending() {
            open.is_quit_signalled = false;
            (self.options.on_quit_cancelled)();
        }
        let is_rare = open.screen.gpu.sharing.is_stepping_first() && open.controller.dialog.is_none();
        let allowed = if is_rare { open.allowed.max(open.rare_frame) } else { open.allowed };
        let next =
            open.wanted.filter(|_| !open.is_hidden || self.options.frames.is_some()).map(|wanted| wanted.max(allowed));
        let later = next.filter(|&next| next > Instant::now());
        if next.is_some() && later.is_none() {
            open.screen.window.request_redraw();
        }
        event_loop.set_control_flow(later.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
