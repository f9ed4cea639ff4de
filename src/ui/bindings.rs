//! The one table of keys. It drives the keyboard, the tooltips and the Controls sheet.

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::{
    host::IS_BROWSER,
    model::geometry::Point,
    session::{
        action::{Action, FileJob, Switch, Tool},
        messages::{Command, Goal},
        paste::Turn,
    },
};

pub(super) struct Binding {
    pub keys: Vec<KeyboardShortcut>,
    pub meaning: &'static str,
    pub action: Action,
}

pub(super) const MOUSE: [(&str, &str); 6] = [
    ("Wheel", "Zoom at the cursor"),
    ("Left or finger drag", "Use the tool"),
    ("Drag a selection", "Move it"),
    ("Right drag", "Erase"),
    ("Middle drag", "Pan"),
    ("Two fingers", "Pan and zoom"),
];

/// The bindings, in titled groups. Most are Golly's.
pub(super) fn groups(is_mac: bool) -> [(&'static str, Vec<Binding>); 5] {
    let key = |key: Key| KeyboardShortcut::new(Modifiers::NONE, key);
    let shift = |key: Key| KeyboardShortcut::new(Modifiers::SHIFT, key);
    let ctrl = |key: Key| KeyboardShortcut::new(Modifiers::COMMAND, key);
    let bind = |keys: &[KeyboardShortcut], meaning: &'static str, action: Action| Binding {
        keys: keys.to_vec(),
        meaning,
        action,
    };
    let ctrl_shift = |key: Key| KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key);
    // A Mac's Delete key is Backspace, and the system takes Cmd+Space and F11.
    let by_platform = |usual: &[KeyboardShortcut], mac: &[KeyboardShortcut]| if is_mac { mac } else { usual }.to_vec();
    let nudge = |dx: i64, dy: i64| Action::Nudge(Point::new(dx, dy));
    let running = vec![
        bind(&[key(Key::Enter)], "Run or pause; place a paste", Action::RunOrPause),
        bind(&[key(Key::Space)], "Step one generation", Action::Board(Command::Step)),
        bind(&[key(Key::Tab)], "Step by the step size", Action::NextStep),
        bind(
            &by_platform(&[key(Key::Backspace), shift(Key::Space)], &[shift(Key::Space)]),
            "Step back",
            Action::Board(Command::StepBack),
        ),
        bind(&[key(Key::Plus), key(Key::Equals)], "Faster", Action::Faster),
        bind(&[key(Key::Minus)], "Slower", Action::Slower),
        bind(&[ctrl(Key::R)], "Reset to the start", Action::Board(Command::GoTo(Goal::At(0)))),
        bind(&[key(Key::N)], "New soup", Action::NewSoup(None)),
        // No browser lets a page have Ctrl+N.
        bind(&[if IS_BROWSER { shift(Key::N) } else { ctrl(Key::N) }], "Clear the board", Action::Clear),
        bind(&[key(Key::F6)], "Identify the selection or the board", Action::Identify),
        bind(&[shift(Key::F6)], "Run until the board repeats", Action::Board(Command::Settle)),
        bind(&[key(Key::F7)], "Count the objects", Action::Board(Command::CountObjects)),
    ];
    let view = vec![
        bind(&[key(Key::CloseBracket)], "Zoom in", Action::ZoomStep(2.0)),
        bind(&[key(Key::OpenBracket)], "Zoom out", Action::ZoomStep(0.5)),
        bind(&[key(Key::F)], "Fit the pattern", Action::FitPattern),
        bind(&[shift(Key::F)], "Fit the board", Action::FitBoard),
        bind(&[key(Key::M)], "Look at cell 0, 0", Action::LookAt(Point::new(0, 0))),
        bind(&[key(Key::T)], "Auto-fit on or off", Action::Toggle(Switch::AutoFit)),
        bind(&[key(Key::ArrowLeft)], "Pan left", Action::PanStep([-0.1, 0.0])),
        bind(&[key(Key::ArrowRight)], "Pan right", Action::PanStep([0.1, 0.0])),
        bind(&[key(Key::ArrowUp)], "Pan up", Action::PanStep([0.0, -0.1])),
        bind(&[key(Key::ArrowDown)], "Pan down", Action::PanStep([0.0, 0.1])),
        bind(&[key(Key::L)], "Grid lines on or off", Action::Toggle(Switch::Lines)),
        bind(&[key(Key::R)], "Trails on or off", Action::Toggle(Switch::Trails)),
        bind(&[key(Key::C)], "Next theme", Action::NextTheme),
        bind(&[key(Key::I)], "Comments", Action::Toggle(Switch::Comments)),
        bind(&[key(Key::F9)], "Hide or show the panel", Action::Toggle(Switch::Panel)),
        bind(&[key(Key::H)], "Hide or show the interface", Action::Toggle(Switch::Interface)),
        bind(
            &by_platform(&[key(Key::F11)], &[ctrl_shift(Key::F), key(Key::F11)]),
            "Full screen",
            Action::Toggle(Switch::Fullscreen),
        ),
    ];
    let editing = vec![
        bind(&[key(Key::F2)], "Draw", Action::SetTool(Tool::Draw)),
        bind(&[key(Key::F3)], "Erase", Action::SetTool(Tool::Erase)),
        bind(&[key(Key::P)], "Pick the state to draw from a cell", Action::SetTool(Tool::Pick)),
        bind(&[key(Key::F4)], "Select", Action::SetTool(Tool::Select)),
        bind(&[key(Key::F5)], "Pan", Action::SetTool(Tool::Pan)),
        bind(&[ctrl(Key::Z)], "Undo", Action::Board(Command::Undo)),
        bind(&[ctrl_shift(Key::Z), ctrl(Key::Y)], "Redo", Action::Board(Command::Redo)),
        bind(&[ctrl(Key::X)], "Cut", Action::Cut),
        bind(&[ctrl(Key::C)], "Copy as RLE", Action::Copy),
        bind(&[ctrl(Key::V), key(Key::V)], "Paste; a click places it", Action::Paste),
        bind(&[shift(Key::M)], "Paste as Or, Copy or Xor", Action::NextPasteMode),
    ];
    let selection = vec![
        bind(&[key(Key::Period)], "Turn clockwise", Action::Turn(Turn::Clockwise)),
        bind(&[key(Key::Comma)], "Turn anticlockwise", Action::Turn(Turn::Anticlockwise)),
        bind(&[key(Key::X)], "Flip left to right", Action::Turn(Turn::LeftRight)),
        bind(&[key(Key::Y)], "Flip top to bottom", Action::Turn(Turn::UpDown)),
        bind(&[shift(Key::ArrowLeft)], "Nudge left", nudge(-1, 0)),
        bind(&[shift(Key::ArrowRight)], "Nudge right", nudge(1, 0)),
        bind(&[shift(Key::ArrowUp)], "Nudge up", nudge(0, -1)),
        bind(&[shift(Key::ArrowDown)], "Nudge down", nudge(0, 1)),
        bind(
            &by_platform(&[ctrl(Key::Space)], &[KeyboardShortcut::new(Modifiers::CTRL, Key::Space)]),
            "Advance it alone",
            Action::Advance,
        ),
        bind(&[ctrl(Key::A), key(Key::A)], "Select all", Action::SelectAll),
        bind(&[ctrl(Key::K), key(Key::K)], "Deselect", Action::Select(Default::default())),
        bind(&[key(Key::S)], "Shrink the selection and fit it", Action::Shrink),
        bind(
            &by_platform(&[key(Key::Delete)], &[key(Key::Backspace), key(Key::Delete)]),
            "Clear the selection",
            Action::ClearSelection,
        ),
        bind(
            &by_platform(&[shift(Key::Delete)], &[shift(Key::Backspace), shift(Key::Delete)]),
            "Clear outside it",
            Action::ClearOutside,
        ),
        bind(&[ctrl(Key::Num5)], "Fill it at random", Action::FillSelection),
    ];
    let mut program = vec![
        bind(&[ctrl(Key::O)], "Open", Action::ChooseFile(FileJob::Open)),
        bind(&[ctrl_shift(Key::O)], "Open the clipboard", Action::OpenClipboard),
        bind(&[key(Key::PageDown)], "Next pattern or object", Action::Page(1)),
        bind(&[key(Key::PageUp)], "Previous pattern or object", Action::Page(-1)),
        bind(&[ctrl(Key::S)], "Save", Action::ChooseFile(FileJob::Save)),
        bind(
            &[key(Key::F12)],
            if IS_BROWSER { "Screenshot" } else { "Screenshot, to the current folder" },
            Action::Screenshot,
        ),
        bind(&[shift(Key::F12)], "Start or stop recording", Action::Record),
        bind(&[key(Key::F1), key(Key::Questionmark)], "Controls", Action::Toggle(Switch::Controls)),
        bind(&[key(Key::Escape)], "Cancel, close or deselect", Action::Escape),
        match IS_BROWSER {
            true => bind(&[shift(Key::L)], "Copy a link to this board", Action::Share),
            false => bind(&[ctrl(Key::Q)], "Quit", Action::Quit),
        },
    ];
    program.extend((is_mac && !IS_BROWSER).then(|| bind(&[ctrl(Key::H)], "Hide teralife", Action::HideApplication)));
    [
        ("Running", running),
        ("View", view),
        ("Editing", editing),
        ("Selection or paste", selection),
        ("Program", program),
    ]
}

impl Binding {
    /// Its keys, as this platform writes them.
    pub fn keys_text(&self, is_mac: bool) -> String {
        let name = |shortcut: &KeyboardShortcut| {
            let modifiers = egui::ModifierNames::NAMES.format(&shortcut.modifiers, is_mac);
            let symbol = shortcut.logical_key.symbol_or_name();
            let key = if symbol.is_ascii() && !".,".contains(symbol) { symbol } else { shortcut.logical_key.name() };
            if modifiers.is_empty() { key.to_owned() } else { format!("{modifiers}+{key}") }
        };
        self.keys.iter().map(name).collect::<Vec<String>>().join(" or ")
    }
}

/// In a page, this is the system that the browser runs on.
pub(super) fn is_on_mac(context: &egui::Context) -> bool {
    context.os() == egui::os::OperatingSystem::Mac
}

pub(super) fn all(is_mac: bool) -> &'static [Binding] {
    static ALL: std::sync::LazyLock<[Vec<Binding>; 2]> = std::sync::LazyLock::new(|| {
        [false, true].map(|is_mac| groups(is_mac).into_iter().flat_map(|(_, group)| group).collect())
    });
    &ALL[usize::from(is_mac)]
}

/// What a key press means. Some layouts need Shift or AltGr for a symbol or a digit, so those may have extra modifiers.
pub(super) fn action_for(key: Key, modifiers: Modifiers, is_mac: bool) -> Option<Action> {
    use Key::{CloseBracket, Comma, Equals, Minus, Num5, OpenBracket, Period, Plus, Questionmark};
    let find = |matches: fn(&Modifiers, Modifiers) -> bool| {
        let is_it =
            |shortcut: &KeyboardShortcut| shortcut.logical_key == key && matches(&modifiers, shortcut.modifiers);
        all(is_mac).iter().find(|binding| binding.keys.iter().any(is_it))
    };
    let is_symbol = [CloseBracket, Comma, Equals, Minus, Num5, OpenBracket, Period, Plus, Questionmark].contains(&key);
    let binding = find(Modifiers::matches_exact).or_else(|| find(Modifiers::matches_logically).filter(|_| is_symbol));
    binding.map(|binding| binding.action.clone())
}
