//! Keeps copies of boards that have unsaved edits, for the next window to offer if this one ends without asking.
//!
//! Each timeline has at most two: its first edited generation, which is usually the design, and its latest edit.

use std::{
    cmp::Ordering,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use web_time::{Instant, SystemTime};

use crate::{
    engine::{EngineKind, Error},
    host::RecoveryStore,
    model::{count::grouped, progress::Progress},
    simulation::{Simulation, history::History},
};

/// The time from an edit to its copy, on a small board.
const MIN_DELAY: Duration = Duration::from_millis(300);
/// A larger board waits a second for this many of its bytes, so that copying takes about a tenth of the time.
const DELAY_BYTES_PER_SECOND: f64 = 3e7;
/// A board with no more cells is quickest to write as a tree.
const MAX_TREE_POPULATION: u128 = 1 << 16;
/// A bitmap is quicker to write than RLE if one cell in this many is alive.
const MAX_BITMAP_CELLS_PER_LIVE_CELL: u128 = 64;

struct BoardCopy {
    /// The history's change number of the board in it.
    change: usize,
    generation: u64,
    path: PathBuf,
    /// Whether an earlier window left it. An undo or a later edit then does not remove it.
    is_inherited: bool,
}

pub(crate) struct Recovery {
    store: RecoveryStore,
    /// The oldest first.
    copies: Vec<BoardCopy>,
    /// When the current board is to be copied.
    deadline: Option<Instant>,
}

fn get_unix_seconds() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// The age, generation and population of the copy at `path`, which are in its name.
pub(crate) fn describe_copy(path: &Path) -> Option<String> {
    let fields = path.file_stem()?.to_str()?.split('.').skip(1).map(|field| field.parse::<u128>().ok());
    let [seconds, _change, generation, population] = fields.collect::<Option<Vec<u128>>>()?[..] else { return None };
    let age = match u128::from(get_unix_seconds()).saturating_sub(seconds) / 60 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    };
    Some(format!("Generation {}, population {}, edited {age} ago", grouped(generation), grouped(population)))
}

/// The extension of the format that holds `simulation` and is quickest to write.
async fn choose_extension(simulation: &mut Simulation) -> Result<&'static str, Error> {
    let census = simulation.census().await?;
    let area = simulation.universe().board().or(census.bounds).unwrap_or_default().area();
    Ok(if simulation.engine().kind() == EngineKind::HashLife || census.population <= MAX_TREE_POPULATION {
        "mc"
    } else if simulation.rule().states() == 2 && census.population * MAX_BITMAP_CELLS_PER_LIVE_CELL > area.into() {
        "pbm"
    } else {
        "rle"
    })
}

impl Recovery {
    pub fn new(store: RecoveryStore) -> Self {
        Self { store, copies: Vec::new(), deadline: None }
    }

    fn is_outdated(&self, history: &History) -> bool {
        let is_current_or_later = |copy: &BoardCopy| history.compare_change(copy.change).is_some_and(Ordering::is_ge);
        history.shows_unsaved_edits() && !self.copies.iter().any(is_current_or_later)
    }

    fn remove_copies_if(&mut self, predicate: impl FnMut(&mut BoardCopy) -> bool) {
        self.copies.extract_if(.., predicate).for_each(|copy| self.store.remove_copy(&copy.path));
    }

    /// Removes the copies whose edits are saved or undone, and schedules one for new edits.
    pub async fn track_history(&mut self, history: &mut History) -> Result<(), Error> {
        // After an undo, the old copy stays until there is one of the remaining edits.
        if !self.copies.is_empty() && !self.is_outdated(history) {
            let reachable = history.list_reachable_changes();
            self.remove_copies_if(|copy| {
                history.is_saved(copy.change) || !(copy.is_inherited || reachable.contains(&copy.change))
            });
        }
        if self.deadline.is_none() && self.is_outdated(history) {
            let seconds = history.simulation().checkpoint_bytes().await? as f64 / DELAY_BYTES_PER_SECOND;
            self.deadline = Some(Instant::now() + MIN_DELAY.max(Duration::from_secs_f64(seconds)));
        }
        Ok(())
    }

    /// The time until [`Self::write_copy`] is due, if it is scheduled.
    pub fn get_remaining_delay(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Whether a copy is scheduled that takes too little time to notice.
    pub fn has_quick_copy_pending(&self) -> bool {
        self.get_remaining_delay().is_some_and(|delay| delay <= MIN_DELAY)
    }

    /// Copies the current board, unless its edits are saved or copied already.
    pub async fn write_copy(&mut self, history: &mut History) -> Result<()> {
        self.deadline = None;
        if !self.is_outdated(history) {
            return Ok(());
        }
        let (change, about) = (history.change_number(), history.origin().about());
        let generation = history.simulation().generation();
        let save = async |simulation: &mut Simulation| -> Result<PathBuf> {
            let (population, extension) = (simulation.census().await?.population, choose_extension(simulation).await?);
            let name = format!("{}.{change:010}.{generation}.{population}.{extension}", get_unix_seconds());
            let path = self.store.prepare_path(&name)?;
            simulation.save(&path, &about).await?;
            Ok(path)
        };
        let saved = history.simulation().watched_by(Progress::default(), save).await;
        let path = saved.context("cannot keep a recovery copy")?;
        let mut is_first = true;
        self.remove_copies_if(|copy| {
            let is_earlier = !copy.is_inherited && history.compare_change(copy.change) == Some(Ordering::Less);
            is_earlier && !(std::mem::take(&mut is_first) && copy.generation < generation)
        });
        self.copies.push(BoardCopy { change, generation, path, is_inherited: false });
        Ok(self.track_history(history).await?)
    }

    /// Makes the abandoned copy at `path` that of the current board, which was opened from it.
    pub fn inherit_copy(&mut self, history: &mut History, path: PathBuf) {
        history.mark_unsaved();
        let (change, generation) = (history.change_number(), history.simulation().generation());
        self.copies.push(BoardCopy { change, generation, path, is_inherited: true });
    }

    /// For when a full history has started again, and the user has agreed to lose its edits.
    pub fn forget_history(&mut self) {
        self.remove_copies_if(|copy| !copy.is_inherited);
        self.copies.clear();
    }

    /// Removes a copy that an earlier window left.
    pub fn remove_abandoned_copy(&self, path: &Path) {
        self.store.remove_copy(path);
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn has_copies(&self) -> bool {
        !self.copies.is_empty()
    }

    /// For when the user has chosen to quit. A recovery that was undone is offered again.
    #[cfg(not(target_family = "wasm"))]
    pub fn remove_copies(mut self, history: &History) {
        let reachable = history.list_reachable_changes();
        self.remove_copies_if(|copy| !copy.is_inherited || reachable.contains(&copy.change));
    }
}
