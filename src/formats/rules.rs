//! Finds the rule that a pattern names, in the pattern's own text or in a `.rule` file.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::text::decoded;
use crate::{
    host::{IS_BROWSER, files},
    model::rule::{Rule, RuleError, RuleString, file},
};

/// Where Golly keeps a user's rules, and where it is installed.
fn gollys_folders() -> Vec<PathBuf> {
    let (own, installed): (&str, &[&str]) = if IS_BROWSER {
        ("", &[])
    } else if cfg!(target_os = "macos") {
        ("Library/Application Support/Golly/Rules", &["/Applications/Golly/Rules"])
    } else if cfg!(windows) {
        ("AppData/Roaming/Golly/Rules", &[])
    } else {
        (".golly/Rules", &["/usr/local/share/golly/Rules", "/usr/share/golly/Rules"])
    };
    std::env::home_dir().map(|home| home.join(own)).into_iter().chain(installed.iter().map(PathBuf::from)).collect()
}

/// The rule called `name`, from a `text` that starts at line `first` of `file`.
pub(super) fn compile(name: &str, text: &str, (file, first): (&str, usize)) -> Result<Rule, RuleError> {
    let fault =
        |line: usize, cause: String| RuleError::File { file: file.into(), line: first + line.max(1) - 1, cause };
    // As in Golly, the name of a rule's file overrides the one in its `@RULE` line.
    let declaration = text.split(['\n', '\r']).find(|line| file::declared_name(line).is_some());
    let renamed = declaration
        .filter(|line| file::declared_name(line).is_some_and(|declared| !declared.eq_ignore_ascii_case(name)))
        .map(|line| text.replacen(line, &format!("@RULE {name}"), 1));
    match Rule::from_rule_file(renamed.as_deref().unwrap_or(text)) {
        Ok(rule) => Ok(rule),
        Err(RuleError::File { line, cause, .. }) => Err(fault(line, cause)),
        Err(error) => Err(error),
    }
}

/// The same from the bytes of a whole file.
pub(super) fn read(name: &str, source: io::Result<impl Read>, file: &str) -> Result<Rule, RuleError> {
    let mut bytes = Vec::new();
    source.and_then(|source| decoded(source).take(2 * file::MAX_BYTES as u64).read_to_end(&mut bytes)).map_err(
        |error| RuleError::File { file: file.into(), line: 1, cause: format!("it cannot be read: {error}") },
    )?;
    compile(name, &String::from_utf8_lossy(&bytes), (file, 1))
}

/// The folder that a pattern's file is in.
pub(crate) fn folder_of(pattern: &Path) -> PathBuf {
    pattern.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new(".")).into()
}

/// Golly's download has `Rules` beside `Patterns`. Lists that directory for each `Patterns` above `directories`.
fn list_sibling_rule_directories(directories: &[PathBuf]) -> Vec<PathBuf> {
    let list_siblings = |directory: PathBuf| -> Vec<PathBuf> {
        let patterns = directory.ancestors().filter(|ancestor| ancestor.ends_with("Patterns"));
        patterns.map(|patterns| patterns.with_file_name("Rules")).collect()
    };
    directories.iter().filter_map(|directory| std::path::absolute(directory).ok()).flat_map(list_siblings).collect()
}

/// The rule that `name` means: from one of `folders`, built in, or from Golly's own. `others` are the places that
/// have been searched already.
pub(super) fn find(name: &str, folders: &[PathBuf], others: &[&str]) -> Result<Rule, RuleError> {
    if !RuleString::may_be_file(name) {
        return name.parse();
    }
    let look = |folders: &[PathBuf]| {
        let path = folders
            .iter()
            .map(|folder| folder.join(format!("{name}.rule")))
            .find(|path| files::size(path).is_some())?;
        Some(read(name, files::open(&path), &path.display().to_string()))
    };
    look(folders).unwrap_or_else(|| {
        let (error, gollys) = match name.parse() {
            Ok(rule) => return Ok(rule),
            Err(error) => (error, [list_sibling_rule_directories(folders), gollys_folders()].concat()),
        };
        look(&gollys).unwrap_or_else(|| {
            let RuleError::Missing { rule, .. } = error else { return Err(error) };
            let folders: Vec<String> = match IS_BROWSER {
                true => vec!["the files that the page has been given; open it first, or with the pattern".into()],
                false => folders.iter().chain(&gollys).map(|folder| format!("'{}'", folder.display())).collect(),
            };
            let locations: Vec<String> = others.iter().map(|&location| location.into()).chain(folders).collect();
            Err(RuleError::Missing { rule, searched: locations.join(if IS_BROWSER { " or " } else { ", " }) })
        })
    })
}

/// A rule with its grid, as a user types it.
#[cfg(feature = "app")]
pub(crate) fn typed(text: &str, folders: &[PathBuf]) -> Result<RuleString, RuleError> {
    let (name, universe) = RuleString::split(text);
    Ok(RuleString { rule: find(name.strip_suffix(".rule").unwrap_or(name), folders, &[])?, universe: universe? })
}

/// The rule in a `.rule` file.
#[cfg(feature = "app")]
pub(crate) fn open(path: &Path) -> Result<Rule, RuleError> {
    read(&path.file_stem().unwrap_or_default().to_string_lossy(), files::open(path), &path.display().to_string())
}
