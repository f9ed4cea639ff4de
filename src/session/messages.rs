//! What goes to a session, and what comes back.

use std::{path::PathBuf, str::FromStr, sync::Arc};

use super::{
    brush::Segment,
    link::Options,
    paste::{Paste, PasteMode, Turn},
    speed::Tempo,
};
use crate::{
    analysis::objects::{Ash, ObjectKind},
    engine::{EngineKind, Picture},
    formats::catalogue::Catalogue,
    model::{
        census::Census,
        count::parse_count,
        geometry::{Point, Rect, Size},
        pattern::Header,
        rule::Rule,
        topology::Universe,
    },
    render::subject::Sight,
    simulation::start::Start,
};

/// A generation to go to: `100`, or `+100` or `-100` from wherever the board then is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    At(u64),
    Ahead(u64),
    Back(u64),
}

impl FromStr for Goal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        match text.strip_prefix('-') {
            Some(count) => parse_count(count).map(Self::Back),
            None => parse_count(text).map(if text.starts_with('+') { Self::Ahead } else { Self::At }),
        }
    }
}

/// A selection keeps its number while the worker moves and resizes it. So a command that is sent before the last is
/// done still finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Selection {
    pub number: u64,
    pub rect: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SelectionJob {
    /// Gives a picture of its cells, to drag.
    Lift,
    Move(Point),
    Turn(Turn),
    Advance,
    Shrink,
    Clear,
    ClearOutside,
    Fill {
        seed: u64,
        density: f64,
    },
    Copy {
        cut: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    /// At this tempo, or not at all.
    Run(Option<Tempo>),
    Step,
    StepBack,
    GoTo(Goal),
    Settle,
    Undo,
    /// As far as the latest board with unsaved edits.
    UndoToUnsaved,
    Redo,
    Start(Start),
    /// A pattern, a rule file, or a folder or zip file to list.
    Open(PathBuf),
    OpenText(String),
    /// Opens a recovery copy that an earlier window left.
    Recover(PathBuf),
    DeleteRecoveryCopy(PathBuf),
    Save(PathBuf),
    SaveText(PathBuf, String),
    Reshape(Rule, Universe),
    /// Changes to a rule that may be in a file.
    FindRule(String),
    Paint {
        stroke: u64,
        segment: Segment,
        erase: bool,
    },
    OnSelection(Selection, SelectionJob),
    ReadPaste(String),
    /// Floats a file or a built-in pattern.
    Stamp(PathBuf),
    TurnPaste(Turn),
    AdvancePaste,
    Place(Point, PasteMode),
    Pick(Point),
    /// [`Shared::watched`] or [`Shared::drawn`] has changed.
    Watch,
    Identify(Option<Rect>),
    CountObjects,
    /// RGBA pixels to save.
    Screenshot(Arc<Vec<u8>>, Size),
    Record {
        path: PathBuf,
        size: Size,
        has_counter: bool,
    },
    StopRecording,
    /// With the options for the view.
    Share(Options),
}

/// The kind of a command. Its name is shown beside the progress bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Running,
    Replaying,
    Opening,
    Saving,
    Editing,
    Copying,
    Identifying,
    Counting,
}

impl Work {
    /// Whether it edits the board or writes a file. Quitting sees that through, and drops the rest.
    pub fn is_lasting(self) -> bool {
        matches!(self, Self::Saving | Self::Editing)
    }
}

impl Command {
    pub fn work(&self) -> Work {
        match self {
            Self::Run(_) | Self::Step | Self::GoTo(_) | Self::Settle => Work::Running,
            Self::StepBack | Self::Undo | Self::UndoToUnsaved | Self::Redo => Work::Replaying,
            Self::Start(_)
            | Self::Open(_)
            | Self::Recover(_)
            | Self::OpenText(_)
            | Self::Stamp(_)
            | Self::ReadPaste(_) => Work::Opening,
            Self::Save(_)
            | Self::SaveText(..)
            | Self::DeleteRecoveryCopy(_)
            | Self::Screenshot(..)
            | Self::Record { .. }
            | Self::StopRecording => Work::Saving,
            Self::OnSelection(_, SelectionJob::Lift | SelectionJob::Shrink | SelectionJob::Copy { cut: false })
            | Self::Pick(_)
            | Self::Share(_)
            | Self::Watch => Work::Copying,
            Self::Reshape(..)
            | Self::FindRule(_)
            | Self::OnSelection(..)
            | Self::Paint { .. }
            | Self::TurnPaste(_)
            | Self::AdvancePaste
            | Self::Place(..) => Work::Editing,
            Self::CountObjects => Work::Counting,
            Self::Identify(_) => Work::Identifying,
        }
    }
}

/// The objects of a board.
pub(crate) struct Counted {
    pub ash: Ash,
    /// They hold from this generation, for as long as [`Status::change`] is the same.
    pub from: u64,
    pub change: usize,
    /// Whether that generation is known to be the first.
    pub is_first: bool,
}

pub(crate) enum Event {
    Notice(String),
    Error(String),
    /// The device is gone, and the board with it.
    Fatal(anyhow::Error),
    Paused,
    /// There is a new board to look at.
    Started,
    /// A command has moved the board by more than one generation.
    Jumped,
    Saved(PathBuf),
    Copied(String),
    /// The query and the fragment of a link.
    Shared(String),
    Listed(Catalogue),
    Counted(Arc<Counted>),
    Floating(Paste),
    /// What floats has been turned or advanced.
    Refloated(Paste),
    Lifted(Option<Paste>),
    Reselected(Selection),
    /// The same, for the view to fit.
    Shrunk(Selection),
    Picked(u8),
}

/// The board as the window shows it.
#[derive(Clone)]
pub(crate) struct Status {
    pub picture: Picture,
    pub engine: EngineKind,
    pub rule: Rule,
    pub universe: Universe,
    /// Goes up whenever the cells may have changed.
    pub version: u64,
    pub generation: u64,
    pub census: Census,
    /// The generation that it is of, which on a large board that runs is an earlier one.
    pub counted_at: u64,
    /// The cell that is watched, and its state.
    pub watched: Option<(Point, u8)>,
    /// The selection that is watched, and its population.
    pub selected: Option<(Rect, u128)>,
    /// The cell that the pointer rests on, and the object there with its cells.
    pub named: Option<(Point, Option<(ObjectKind, Rect)>)>,
    /// The frames of the recording that is being made.
    pub recorded: Option<u32>,
    /// Generations a second, as measured.
    pub rate: f64,
    /// Generation and population.
    pub graph: Arc<Vec<(u64, u128)>>,
    pub about: Arc<Header>,
    pub seed: Option<u64>,
    /// The same number for all boards that have the same start.
    pub origin: usize,
    /// The same for boards that differ only by running.
    pub change: usize,
    /// The generation of the first change that the board has gone back past.
    pub next_change: Option<u64>,
    /// The file that the board came from, which may be within a zip file, or was last saved to.
    pub file: Option<PathBuf>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub has_unsaved_edits: bool,
    /// Whether some are on this board, and not only on earlier ones.
    pub shows_unsaved_edits: bool,
    pub history_is_full: bool,
    pub commands_done: u64,
}

/// What a session and its window both change.
pub(crate) struct Shared {
    pub status: Status,
    /// What the session is busy with.
    pub busy: Option<Work>,
    /// Commands up to this number are dropped, unless they are lasting.
    pub dropped_through: u64,
    pub watched: Watched,
    /// The version of the board that the window last drew, and how.
    pub drawn: Option<(u64, Sight)>,
}

/// The cell whose state is on show, the rectangle whose population is, and the cell whose object is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Watched {
    pub cell: Option<Point>,
    pub selection: Option<Rect>,
    pub object: Option<Point>,
}
