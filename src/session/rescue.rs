//! Saves unsaved edits when the window ends and cannot ask about them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{
    engine::{Backend, Error},
    formats::PatternError,
    host::files::free_name,
    model::pattern::Header,
    simulation::{Simulation, history::History},
};

/// Saves the latest board with unsaved edits under a new name in `folder`, and gives that. If its device has failed,
/// it is built again on the engine from `spare`.
pub(crate) async fn rescue(history: &mut History, folder: &Path, spare: impl FnOnce() -> Backend) -> Result<PathBuf> {
    history.simulation().progress = Default::default();
    let is_on_show = history.undo_to_unsaved().await.is_ok();
    let about = if is_on_show { history.origin().about() } else { Default::default() };
    if is_on_show && let Ok(path) = save(history.simulation(), folder, &about).await {
        return Ok(path);
    }
    save(&mut history.rebuilt_on(&spare()).await?, folder, &about).await
}

/// As RLE, unless the board is too large for that.
async fn save(simulation: &mut Simulation, folder: &Path, about: &Header) -> Result<PathBuf> {
    let mut save_as = async |extension: &str| -> Result<PathBuf> {
        let path = free_name(folder, "teralife-rescued", extension)?;
        simulation.save(&path, about).await?;
        Ok(path)
    };
    match save_as("rle").await {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Pattern(PatternError::Unsuitable { .. }))) => {
            save_as("mc").await
        }
        outcome => outcome,
    }
}
