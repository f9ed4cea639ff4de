//! The web page: opens a device and the board that the address asks for, and says so if the device fails.

#![expect(deprecated, reason = "wasm-bindgen marks `jspi` so while it is new; Cargo.lock fixes the version")]

mod app;
mod pacing;
mod page;

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use anyhow::{Result, anyhow};
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupExisting};
use futures_channel::oneshot;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use self::app::{App, Failure};
use crate::{
    dense::EngineError,
    engine::{Auto, Backend, Error},
    gpu::{self, Gpu},
    host::{RecoveryStore, tasks},
    options::{address::Address, window::Arguments},
    session::{
        action::Tool,
        controller::{Controller, Message, Settings},
        preferences::{Panels, Preferences},
        rescue::rescue,
    },
    simulation::start::Start,
};

/// Runs teralife in a canvas, for as long as the page lives.
#[wasm_bindgen(jspi)]
pub async fn start(canvas: HtmlCanvasElement) {
    std::panic::set_hook(Box::new(|panic| {
        page::show_failure(&format!("teralife has stopped on a fault of its own: {panic}."), "Reload the page.")
    }));
    tasks::serve(async {
        match run(canvas).await {
            Ok(failure) => give_up(failure).await,
            Err(error) if matches!(error.downcast_ref(), Some(EngineError::NoAdapter)) => page::show_no_webgpu(),
            Err(error) => page::show_failure(&format!("teralife could not start: {error:#}."), AFTER_FAILURE),
        }
    })
    .await
}

const AFTER_FAILURE: &str =
    "Reload the page. If it happens again, close other tabs, try a smaller board, or restart the browser.";

fn stored_preferences() -> Preferences {
    let stored = page::read_settings().ok().flatten().and_then(|json| serde_json::from_str(&json).ok());
    let panels = || Panels { shows_panel: !page::is_small_screen(), ..Panels::default() };
    stored.unwrap_or_else(|| Preferences { panels: panels(), ..Preferences::default() })
}

/// Gives the session once its device has failed.
async fn run(canvas: HtmlCanvasElement) -> Result<Failure> {
    page::show_progress("Making the board…", None);
    let instance = gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    let wanted =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = instance.request_adapter(&wanted).await.or(Err(EngineError::NoAdapter))?;
    let context = Arc::new(OnceLock::<egui::Context>::new());
    let shared = context.clone();
    let wake = move || _ = shared.get().inspect(|context| context.request_repaint());
    let gpu = Gpu::open(&adapter, adapter.limits(), wake.clone()).await?;
    let on_error = Closure::<dyn Fn(String)>::new(gpu.create_failure_handler(wake.clone()));
    page::watch_device(gpu.device.as_webgpu().expect("a page has only WebGPU"), on_error.into_js_value());
    let gpu = gpu.in_a_page().await?;
    let mut controller = open(&gpu, wake).await?;
    if page::is_touch_screen() {
        controller.tool = Tool::Pan;
    }

    let mut options = eframe::WebOptions { dithering: false, ..Default::default() };
    let (device, queue) = (gpu.device.clone(), gpu.queue.clone());
    options.wgpu_options.wgpu_setup = WgpuSetup::Existing(WgpuSetupExisting { instance, adapter, device, queue });
    let (runner, (sender, failure)) = (eframe::WebRunner::new(), oneshot::channel());
    let create: eframe::AppCreator = Box::new(move |creation| {
        context.get_or_init(|| creation.egui_ctx.clone());
        Ok(Box::new(App::new(creation, &gpu, controller, sender)))
    });
    runner.start(canvas, options, create).await.map_err(|error| anyhow!(error.as_string().unwrap_or_default()))?;
    let failure = failure.await?;
    runner.destroy();
    Ok(failure)
}

/// The board that the address asks for, or else an empty one with the reason.
async fn open(gpu: &Gpu, wake: impl Fn() + Clone + Send + 'static) -> Result<Controller, Error> {
    let open = async |arguments: &Arguments, start: Start, gpu: &Gpu| {
        // A rule file that has been opened serves whatever names it later.
        let settings = Settings {
            rule_folders: vec![".".into()],
            recovery_store: Some(RecoveryStore),
            ..arguments.settings(start, stored_preferences())
        };
        Controller::new(gpu, &arguments.engine.backend_on(gpu), settings, wake.clone()).await
    };
    let asked = async || -> Result<Controller> {
        let mut address = Address::parse(&page::address())?;
        let gpu = gpu.tuned(address.tuning.unwrap_or_default());
        let start = address.start(address.window.engine.backend_on(&gpu).max_area())?;
        let mut controller = open(&address.window, start, &gpu).await?;
        controller.message = address.notices.pop().map(|text| Message { text, is_error: false });
        Ok(controller)
    };
    let error = match asked().await {
        Ok(controller) => return Ok(controller),
        Err(error) => error,
    };
    let paused = Arguments { paused: true, ..Arguments::default() };
    let mut controller = open(&paused, Start::Pattern(Arc::default()), gpu).await?;
    controller.complain(format!("this link cannot be opened: {error:#}"));
    Ok(controller)
}

/// Downloads any unsaved edits, from a board that is built again with no device.
async fn give_up((controller, error): Failure) {
    page::show_progress("The graphics device has failed. Saving your work…", None);
    let mut history = controller.worker.stop().await.history;
    let spare = || Backend::Auto(Auto::opening(|| Err(EngineError::NoAdapter)));
    let edits = match history.has_unsaved_edits() {
        true => match rescue(&mut history, Path::new("."), spare).await {
            Ok(path) => format!("Your unsaved edits were downloaded as {}. ", path.display()),
            Err(error) => format!("Your unsaved edits could not be downloaded: {error:#}. "),
        },
        false => String::new(),
    };
    let cause = match error.downcast_ref() {
        Some(Error::Engine(EngineError::Device(cause))) => cause.clone(),
        _ => format!("{error:#}"),
    };
    page::show_failure(&format!("The graphics device was lost ({cause})."), &(edits + AFTER_FAILURE));
}
