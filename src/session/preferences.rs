//! What the window remembers from one run to the next.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

const MOST_RECENT: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tab {
    #[default]
    Board,
    Patterns,
    Files,
    Objects,
}

/// Lengths are in points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Panels {
    pub shows_panel: bool,
    pub panel_width: u16,
    pub tab: Tab,
    /// The titles of the sections that are folded away.
    pub folded: BTreeSet<String>,
    pub shows_comments: bool,
    pub comments_height: u16,
}

impl Default for Panels {
    fn default() -> Self {
        Self {
            shows_panel: true,
            panel_width: 264,
            tab: Tab::Board,
            folded: BTreeSet::new(),
            shows_comments: false,
            comments_height: 150,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    pub theme: Option<String>,
    /// The width and the height in points.
    pub window: Option<[u16; 2]>,
    pub panels: Panels,
    /// Files and folders, the latest first.
    pub recent: Vec<PathBuf>,
}

impl Preferences {
    /// JSON has no room for a path that is not Unicode. A page's files have no absolute path, and it cannot reopen them.
    pub fn remember(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else { return };
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }

    /// Takes in what a window changed between its `start` and its `end`. Another may have changed the rest meanwhile.
    pub fn update(&mut self, start: &Self, end: Self) {
        fn take<T: PartialEq>(stored: &mut T, start: &T, end: T) {
            if *start != end {
                *stored = end;
            }
        }
        if start.recent != end.recent {
            end.recent.iter().rev().for_each(|path| self.remember(path));
        }
        take(&mut self.theme, &start.theme, end.theme);
        take(&mut self.window, &start.window, end.window);
        take(&mut self.panels, &start.panels, end.panels);
    }
}
