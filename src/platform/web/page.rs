//! The page round the canvas. `web/page.js` is the other half.

use std::{cell::Cell, rc::Rc, sync::mpsc};

use wasm_bindgen::prelude::*;

use crate::{
    session::action::{Action, ClipboardUse},
    ui::takes_key,
};

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    pub fn listen(inbox: Inbox);
    #[wasm_bindgen(js_name = fitCanvas)]
    pub fn fit_canvas(most: u32) -> Vec<f32>;
    pub fn choose(is_folder: bool);
    #[wasm_bindgen(js_name = readClipboard)]
    pub fn read_clipboard(opens: bool);
    pub fn copy(text: &str);
    pub fn address() -> String;
    pub fn share(address: &str);
    #[wasm_bindgen(js_name = removeOption)]
    pub fn remove_option(name: &str);
    #[wasm_bindgen(js_name = toggleFullscreen)]
    pub fn toggle_fullscreen();
    #[wasm_bindgen(js_name = isTouchScreen)]
    pub fn is_touch_screen() -> bool;
    #[wasm_bindgen(js_name = isSmallScreen)]
    pub fn is_small_screen() -> bool;
    #[wasm_bindgen(js_name = readSettings, catch)]
    pub fn read_settings() -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(js_name = writeSettings, catch)]
    pub fn write_settings(json: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = setStatus)]
    pub fn set_status(text: &str, is_changing: bool);
    #[wasm_bindgen(js_name = showProgress)]
    pub fn show_progress(text: &str, fraction: Option<f32>);
    #[wasm_bindgen(js_name = showFailure)]
    pub fn show_failure(what: &str, remedy: &str);
    #[wasm_bindgen(js_name = showNoWebGpu)]
    pub fn show_no_webgpu();
}

#[wasm_bindgen(raw_module = "./device.js")]
extern "C" {
    #[wasm_bindgen(js_name = watchDevice)]
    pub fn watch_device(device: &JsValue, on_error: JsValue);
}

/// Where the page sends what the user has done, or why it could not be done.
#[wasm_bindgen]
pub(super) struct Inbox {
    pub(super) actions: mpsc::Sender<Result<Action, String>>,
    pub(super) context: egui::Context,
    pub(super) has_unsaved_work: Rc<Cell<bool>>,
}

#[wasm_bindgen]
impl Inbox {
    fn send(&self, action: Result<Action, String>) {
        _ = self.actions.send(action);
        self.context.request_repaint();
    }

    pub fn redraw(&self) {
        self.context.request_repaint();
    }

    pub fn open(&self, path: String) {
        self.send(Ok(Action::Open(path.into())));
    }

    pub fn paste(&self, text: String, opens: bool) {
        self.send(Ok(Action::Clipboard(if opens { ClipboardUse::Open } else { ClipboardUse::Paste }, text)));
    }

    pub fn notify(&self, text: String) {
        self.send(Ok(Action::Notify(text)));
    }

    pub fn complain(&self, text: String) {
        self.send(Err(text));
    }

    /// Whether the browser is to leave a key alone.
    #[wasm_bindgen(js_name = takesKey)]
    pub fn takes_key(&self, key: &str, command: bool, shift: bool, is_typing: bool) -> bool {
        let modifiers = egui::Modifiers { command, shift, ..Default::default() };
        egui::Key::from_name(key)
            .is_some_and(|key| !is_paste(key, modifiers) && takes_key(&self.context, key, modifiers, is_typing))
    }

    #[wasm_bindgen(js_name = hasUnsavedWork)]
    pub fn has_unsaved_work(&self) -> bool {
        self.has_unsaved_work.get()
    }
}

/// The browser answers these keys with the clipboard's text, and needs no permission for that.
pub(super) fn is_paste(key: egui::Key, modifiers: egui::Modifiers) -> bool {
    key == egui::Key::V && modifiers.command
}
