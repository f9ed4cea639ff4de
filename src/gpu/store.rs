//! Keeps the winner of `bench --sweep` for each adapter, in the platform's settings folder.

use std::io;

use serde_json::{Map, Value, json};

use super::{Gpu, Tuning};
use crate::formats::settings::SettingsFile;

/// A file of JSON with an entry for each adapter.
pub(crate) struct TuningStore(pub SettingsFile);

/// An entry is stale once any of this differs.
fn conditions(info: &wgpu::AdapterInfo) -> Value {
    json!({ "driver": format!("{} {}", info.driver, info.driver_info), "teralife": env!("CARGO_PKG_VERSION") })
}

impl TuningStore {
    /// There is none for a user with no home.
    pub fn of_user() -> Option<Self> {
        SettingsFile::of_user("tuning.json").map(Self)
    }

    fn entries(&self) -> Map<String, Value> {
        self.0.read()
    }

    pub fn get(&self, info: &wgpu::AdapterInfo) -> Option<Tuning> {
        let entry = self.entries().remove(&Gpu::describe(info)).filter(|entry| entry["for"] == conditions(info))?;
        Some(entry["tuning"].as_str()?.parse::<Tuning>().ok()?.measured())
    }

    pub fn set(&self, info: &wgpu::AdapterInfo, tuning: Tuning) -> io::Result<()> {
        let mut entries = self.entries();
        entries
            .insert(Gpu::describe(info), json!({ "for": conditions(info), "tuning": tuning.measured().to_string() }));
        self.0.write(&entries)
    }
}

impl Tuning {
    /// As much of it as a sweep measures.
    fn measured(self) -> Self {
        Self { sleep: None, is_measured: true, ..self.of_kernel() }
    }
}

impl Gpu {
    /// With the tuning that is `given`, or else the one that is stored for this adapter, or else the defaults.
    pub(crate) fn tuned_or_as_stored(&self, given: Option<Tuning>) -> Self {
        self.tuned(given.or_else(|| TuningStore::of_user()?.get(&self.info)).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::test_gpu;

    #[test]
    fn each_adapter_keeps_its_own_until_its_driver_changes() {
        let folder = tempfile::tempdir().unwrap();
        let store = TuningStore(SettingsFile(folder.path().join("new/tuning.json")));
        let first = (*test_gpu().info).clone();
        let second = wgpu::AdapterInfo { name: "A \"second\"\ncard".into(), ..first.clone() };
        assert_eq!(store.get(&first), None);
        store.set(&first, "depth=8,strip=64,stash=1,sleep=0".parse().unwrap()).unwrap();
        store.set(&second, "group=32".parse().unwrap()).unwrap();
        assert_eq!(store.get(&first).unwrap().to_string(), "depth=8,stash=1");
        assert_eq!(store.get(&second).unwrap().to_string(), "group=32");
        assert_eq!(store.get(&wgpu::AdapterInfo { driver_info: "newer".into(), ..first }), None);
    }

    #[test]
    fn a_damaged_store_means_the_defaults_and_can_be_written_again() {
        let (folder, info) = (tempfile::tempdir().unwrap(), test_gpu().info);
        let store = TuningStore(SettingsFile(folder.path().join("tuning.json")));
        store.set(&info, "depth=8".parse().unwrap()).unwrap();
        let whole = std::fs::read_to_string(&store.0.0).unwrap();
        let not_an_entry = json!({ Gpu::describe(&info): 7 }).to_string();
        for damaged in
            [&whole[..whole.len() / 2], &whole.replace("depth=8", "depth=7"), "", "[1]", "\0\u{ff}", &not_an_entry]
        {
            std::fs::write(&store.0.0, damaged).unwrap();
            assert_eq!(store.get(&info), None, "{damaged}");
            store.set(&info, "depth=4".parse().unwrap()).unwrap();
            assert_eq!(store.get(&info).unwrap().depth, Some(4));
        }
    }
}
