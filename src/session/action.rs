//! Everything that a user can ask for, by key, mouse or panel.

use std::{num::NonZeroU64, path::PathBuf};

use super::{
    messages::Command,
    paste::{PasteMode, Turn},
    preferences::Panels,
    speed::Speed,
};
use crate::{
    model::{
        geometry::{Point, Rect},
        symmetry::Symmetry,
    },
    render::Theme,
};

/// What dragging with the left button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Draw,
    Erase,
    /// Takes the state to draw from a cell.
    Pick,
    Select,
    Pan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileJob {
    Open,
    Save,
    SaveGraph,
    SaveObjects,
    Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClipboardUse {
    Paste,
    Open,
}

/// Something that is either on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Interface,
    Controls,
    Panel,
    Comments,
    /// Whether a recording shows the generation.
    Counter,
    Lines,
    Trails,
    AutoFit,
    Fullscreen,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// Goes to the worker as it is.
    Board(Command),
    RunOrPause,
    Faster,
    Slower,
    SetSpeed(Speed),
    SetStep(Option<NonZeroU64>),
    NextStep,
    Clear,
    /// With a fresh seed, unless one is given.
    NewSoup(Option<u64>),
    /// A file, a folder or a built-in pattern.
    Open(PathBuf),
    /// Fetches the clipboard, which comes back as [`Action::Clipboard`].
    OpenClipboard,
    /// These three are for the list that the panel has, or had last.
    Search(String),
    OpenRow(usize),
    Page(isize),
    /// For the list of objects.
    RarestFirst(bool),
    /// Starts a recording, or ends it.
    Record,
    ChooseFile(FileJob),
    ChooseFolder,
    /// These two answer the offer of the latest recovery copy.
    Recover,
    DeleteRecoveryCopy,
    /// Leaves all recovery copies for the next start.
    PostponeRecovery,
    /// Copies a link to the page with this board.
    Share,
    UseFile(FileJob, PathBuf),

    /// Glides by this factor round the middle.
    ZoomStep(f64),
    /// Glides by this share of the view.
    PanStep([f64; 2]),
    /// At once, by a factor, round a place in pixels from the middle.
    Zoom(f64, [f64; 2]),
    /// At once, by pixels.
    Pan([f64; 2]),
    LookAt(Point),
    FitPattern,
    FitBoard,
    Toggle(Switch),
    SetTheme(Theme),
    NextTheme,
    Arrange(Panels),
    Screenshot,

    SetTool(Tool),
    SetBrush(i64),
    /// To draw in. With 0 the brush erases.
    SetState(u8),
    /// For the next soup or random fill.
    SetDensity(f64),
    SetSymmetry(Symmetry),
    /// Paints from the last point of the stroke to this one, or begins a stroke.
    Paint {
        to: Point,
        erase: bool,
    },
    EndStroke,
    Select(Rect),
    SelectAll,
    Cut,
    Copy,
    /// As [`Action::OpenClipboard`].
    Paste,
    Clipboard(ClipboardUse, String),
    /// These three are for the floating pattern, or else the selection.
    Turn(Turn),
    Nudge(Point),
    Advance,
    /// Takes the floating pattern to a cell.
    Hover(Point),
    /// Puts it down where it is.
    Place,
    SetPasteMode(PasteMode),
    NextPasteMode,
    /// Holds the selection so far from where it is.
    DragSelection(Point),
    DropSelection,
    Shrink,
    ClearSelection,
    ClearOutside,
    FillSelection,
    Identify,

    /// Backs out of the innermost thing: a dialog, long work, a paste or a selection.
    Escape,
    /// Goes ahead with what a question was asked about.
    Confirm,
    /// Hides the program's windows, on macOS.
    HideApplication,
    /// Shows a message that is no error.
    #[cfg(target_family = "wasm")]
    Notify(String),
    /// Closes the message.
    Dismiss,
    /// Leaves the question, and goes back to the latest board with unsaved edits.
    ShowUnsaved,
    Quit,
}
