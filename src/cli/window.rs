//! `teralife` with no command.

use anyhow::Result;
use serde_json::json;

use super::{Device, load::read, report, signals, terminal};
use crate::{
    blocking::Simulation,
    formats::{
        catalogue::{Catalogue, is_collection},
        settings::SettingsFile,
    },
    host::RecoveryStore,
    model::progress::{Cancelled, Progress},
    options::{Usage, board::Board, window::Arguments},
    platform::native::window::{WindowSettings, show},
    session::{controller::Settings, preferences::Preferences},
    simulation::start::Start,
};

/// The start, and the folder or zip file that it is the first pattern of.
fn start(board: &mut Board) -> Result<(Start, Option<Catalogue>)> {
    let Some(root) = board.pattern.take_if(|path| is_collection(path)) else {
        return Ok((board.start(None, read)?, None));
    };
    let catalogue = Catalogue::scan(&root, &Progress::default())?;
    board.pattern = Some(root.join(&catalogue.paths[0]));
    let start = match board.start(None, read) {
        // The others are still worth browsing.
        Err(error) if catalogue.paths.len() > 1 && !error.is::<Usage>() => {
            terminal::notice(format_args!("{error:#}"));
            board.pattern = None;
            Start::Pattern(Default::default())
        }
        start => start?,
    };
    Ok((start, Some(catalogue)))
}

pub(super) fn execute(mut arguments: Arguments, device: &Device) -> Result<()> {
    let ((start, catalogue), store) = (start(&mut arguments.board)?, SettingsFile::of_user("window.json"));
    let preferences: Preferences = store.as_ref().map(SettingsFile::read).unwrap_or_default();
    let settings = Settings {
        catalogue,
        recovery_store: RecoveryStore::open_default(),
        ..arguments.settings(start, preferences.clone())
    };
    let window = WindowSettings {
        adapter: device.adapter.clone(),
        tuning: device.tuning,
        backend: Box::new(move |gpu| arguments.engine.backend_on(gpu)),
        pixels: arguments.view.window,
        fullscreen: arguments.fullscreen,
        vsync: !arguments.no_vsync,
        frames: arguments.frames,
        on_quit_cancelled: signals::cancel_stop_request,
    };
    let closed = show(settings, window, terminal::on_interrupt, terminal::notice)?;
    if let Some(store) = store.filter(|_| closed.preferences != preferences) {
        let mut stored: Preferences = store.read();
        stored.update(&preferences, closed.preferences);
        let written = store.write(&stored);
        written.unwrap_or_else(|error| terminal::notice(format_args!("cannot write {}: {error}", store.0.display())));
    }
    if signals::is_stop_requested() {
        return Err(Cancelled.into());
    }
    if !arguments.json && arguments.frames.is_none() {
        closed.board.history.origin().seed().inspect(|seed| terminal::notice(format_args!("seed {seed}")));
        return Ok(());
    }
    let extra = json!({ "frames": closed.frames, "fps": (closed.frames as f64 / closed.open.as_secs_f64() * 10.0).round() / 10.0 });
    let seed = closed.board.history.origin().seed();
    let mut simulation = Simulation(closed.board.history.into_simulation());
    simulation.watch(&Default::default());
    report::print(&mut simulation, seed, closed.board.stepping, extra, arguments.json)
}
