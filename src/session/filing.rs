//! The actions that replace the board, browse patterns and write files.

use std::{path::PathBuf, sync::Arc};

use super::{
    action::FileJob,
    controller::{Controller, Dialog},
    listing::Listing,
    messages::{Command, Work},
    paths,
    preferences::Tab,
};
use crate::{
    analysis::objects::Objects,
    formats::catalogue::Catalogue,
    host::IS_BROWSER,
    model::{
        geometry::{Rect, Size},
        pattern::{Header, Pattern},
        soup::{Soup, fresh_seed},
    },
    simulation::start::Start,
};

impl Controller {
    pub(super) fn replace_board(&mut self, command: Command) {
        self.stop_long_run();
        // A dialog that is open behind a dropped file is about the old board.
        (self.message, self.dialog, self.after_save) = (None, None, None);
        if self.status.history_is_full { self.dialog = Some(Dialog::Forget(command)) } else { self.send(command) }
    }

    pub(super) fn clear(&mut self) {
        self.set_running(false);
        let header = Header { rule: self.status.rule, universe: self.status.universe, ..Header::default() };
        self.replace_board(Command::Start(Start::Pattern(Arc::new(Pattern { header, ..Pattern::default() }))));
    }

    pub(super) fn fresh_seed(&mut self) -> Option<u64> {
        fresh_seed().inspect_err(|error| self.complain(format!("the system gave no random seed: {error}"))).ok()
    }

    pub(super) fn new_soup(&mut self, seed: Option<u64>) {
        let (Some(seed), universe) = (seed.or_else(|| self.fresh_seed()), self.status.universe) else { return };
        let soup = Soup { rect: universe.span(Rect::centred(self.soup_size)), seed, density: self.density };
        self.replace_board(Command::Start(Start::Soup(self.status.rule, universe, soup, self.symmetry)));
    }

    pub(super) fn use_file(&mut self, job: FileJob, path: PathBuf) {
        self.dialog = None;
        // A download has only a name.
        let path = if IS_BROWSER { path.file_name().unwrap_or_default().into() } else { paths::expanded(&path) };
        let ending_in =
            |usual: &str| if path.extension().is_none() { path.with_extension(usual) } else { path.clone() };
        let (path, command) = match job {
            FileJob::Open => return self.replace_board(Command::Open(path)),
            FileJob::Save => (ending_in("rle"), Command::Save(ending_in("rle"))),
            FileJob::SaveGraph => {
                let rows =
                    self.status.graph.iter().map(|(generation, population)| format!("{generation},{population}\n"));
                (
                    ending_in("csv"),
                    Command::SaveText(ending_in("csv"), format!("generation,population\n{}", rows.collect::<String>())),
                )
            }
            FileJob::SaveObjects => {
                let counts =
                    self.inventory.as_ref().map(|inventory| &inventory.counted.ash.counts[..]).unwrap_or_default();
                (ending_in("csv"), Command::SaveText(ending_in("csv"), Objects::csv(counts)))
            }
            FileJob::Record => {
                let [width, height] = self.viewpoint.pixels.map(|pixels| pixels as i64);
                let (size, has_counter) = (Size::new(width, height), self.counter);
                (ending_in("gif"), Command::Record { path: ending_in("gif"), size, has_counter })
            }
        };
        if path.exists() { self.dialog = Some(Dialog::Replace(path, command)) } else { self.send(command) }
    }

    pub(super) fn show_folder(&mut self, catalogue: Catalogue) {
        self.preferences.remember(&catalogue.root);
        self.folder = Some(Listing::of(catalogue));
        (self.preferences.panels.tab, self.preferences.panels.shows_panel) = (Tab::Files, true);
    }

    /// Lists the board's file among the recent ones, unless it is the folder's current one.
    pub(super) fn remember_file(&mut self) {
        let listed = self.folder.as_ref().and_then(|folder| Some(&folder.item(folder.current_row()?).path));
        if let Some(file) = self.status.file.as_ref().filter(|&file| Some(file) != listed) {
            self.preferences.remember(file);
        }
    }

    /// The list that searching and paging are for.
    pub(super) fn listing(&mut self) -> Option<&mut Listing> {
        match self.preferences.panels.tab {
            Tab::Patterns => Some(&mut self.library),
            Tab::Objects => self.inventory.as_mut().map(|inventory| &mut inventory.listing),
            Tab::Board | Tab::Files => self.folder.as_mut(),
        }
    }

    /// Opens the pattern that `choose` picks from the list, and gives up on one that is still being read.
    pub(super) fn open_listed(&mut self, choose: impl FnOnce(&mut Listing) -> Option<PathBuf>) {
        let Some(listing) = self.listing() else {
            return self.complain("there is no list to page through; open a folder or a zip file, or the Patterns tab");
        };
        let Some(path) = choose(listing) else { return };
        if self.worker.busy() == Some(Work::Opening) {
            self.worker.drop_work();
        }
        self.replace_board(Command::Open(path));
    }
}
