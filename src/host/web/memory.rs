//! The tab's memory.

use std::sync::LazyLock;

use wasm_bindgen::prelude::*;

use crate::host::Memory;

/// WebAssembly has 4 GiB of addresses. Blocks that grow need as much again, as they move and leave gaps.
const MOST_AVAILABLE: u64 = 3 << 29;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = deviceBytes)]
    fn device_bytes() -> f64;
}

pub(crate) static MEMORY: LazyLock<Option<Memory>> = LazyLock::new(|| {
    let total = device_bytes() as u64;
    Some(Memory { total, available: (total / 4).min(MOST_AVAILABLE) })
});
