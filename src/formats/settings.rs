//! Files of JSON in the platform's settings folder.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::host::files;

pub(crate) struct SettingsFile(pub PathBuf);

impl SettingsFile {
    /// There is none for a user with no home.
    pub fn of_user(name: &str) -> Option<Self> {
        dirs::config_dir().map(|folder| Self(folder.join("teralife").join(name)))
    }

    /// A file that is missing or damaged has the defaults.
    pub fn read<T: DeserializeOwned + Default>(&self) -> T {
        let file = std::fs::File::open(&self.0).ok();
        file.and_then(|file| serde_json::from_reader(io::BufReader::new(file)).ok()).unwrap_or_default()
    }

    pub fn write(&self, settings: &impl Serialize) -> io::Result<()> {
        std::fs::create_dir_all(self.0.parent().unwrap_or(Path::new(".")))?;
        let mut file = files::create(&self.0)?;
        writeln!(file, "{}", serde_json::to_string_pretty(settings)?)?;
        file.commit()
    }
}
