//! The window's options.

use std::num::NonZeroU64;

use super::{board::Board, engine::EngineArguments, view::ViewArguments};
use crate::{
    formats::Reader,
    host::IS_BROWSER,
    model::count::parse_count,
    session::{
        controller::Settings,
        preferences::Preferences,
        speed::{Speed, Tempo},
    },
    simulation::start::Start,
};

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub board: Board,
    #[command(flatten)]
    pub view: ViewArguments,
    #[command(flatten)]
    pub engine: EngineArguments,
    /// Start paused
    #[arg(long)]
    pub paused: bool,
    /// Run to this generation first
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub goto: Option<u64>,
    /// Leave a soup's cells without the trails that they have otherwise
    #[arg(long, help_heading = "View", conflicts_with = "trails")]
    pub no_trails: bool,
    /// Generations from one frame to the next [default: as many as the speed gives]
    #[arg(long, value_name = "N", value_parser = super::gap)]
    pub step: Option<NonZeroU64>,
    /// Generations a second, or steps with --step, or max [default: 60]
    #[arg(long, value_name = "N|max")]
    pub speed: Option<Speed>,
    /// Fill the screen
    #[arg(long)]
    pub fullscreen: bool,
    /// Draw as often as possible, not in step with the display
    #[arg(long)]
    pub no_vsync: bool,
    /// Close the window after this many frames
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Host memory for undo and stepping back, in MiB [default: 1024]
    #[arg(long, value_name = "MIB")]
    pub history: Option<u32>,
    /// Print one JSON object when the window closes
    #[arg(long)]
    pub json: bool,
}

impl Arguments {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn settings(&self, start: Start, preferences: Preferences) -> Settings {
        Settings {
            start,
            file: self.board.pattern.clone().filter(|path| Reader::is_file(path)),
            rule_folders: self.board.rule_folders(),
            framing: self.view.framing(),
            catalogue: None,
            preferences,
            theme: self.view.theme,
            trails: (self.view.trails || self.no_trails).then_some(self.view.trails),
            goal: self.goto,
            running: !self.paused,
            tempo: Tempo { speed: self.speed.unwrap_or_default(), step: self.step },
            recovery_store: None,
            history_bytes: u64::from(self.history.unwrap_or(if IS_BROWSER { 256 } else { 1024 })) << 20,
        }
    }
}
