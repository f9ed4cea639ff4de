//! Recovery copies in the browser's storage. `web/recovery.js` is the other half.

use std::{
    io,
    path::{Path, PathBuf},
};

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./recovery.js")]
extern "C" {
    #[wasm_bindgen(js_name = getCopyPath)]
    fn get_copy_path(name: &str) -> String;
    #[wasm_bindgen(js_name = removeCopy)]
    fn remove_copy(path: &str);
    #[wasm_bindgen(js_name = listAbandonedCopies)]
    fn list_abandoned_copies() -> Vec<String>;
}

pub(crate) struct RecoveryStore;

impl RecoveryStore {
    /// The path at which this tab can save a copy called `name`.
    pub fn prepare_path(&mut self, name: &str) -> io::Result<PathBuf> {
        Ok(get_copy_path(name).into())
    }

    pub fn remove_copy(&self, path: &Path) {
        remove_copy(&path.to_string_lossy());
    }

    /// The copies of tabs that had ended when this one loaded, the oldest first.
    pub fn list_abandoned_copies(&self) -> Vec<PathBuf> {
        list_abandoned_copies().into_iter().map(PathBuf::from).collect()
    }
}
