//! Paths as they are typed.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

/// Looking through more entries than this would hold up the typing.
const MOST_ENTRIES: usize = 20_000;

/// With the user's home in place of `~`.
pub(crate) fn expanded(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

/// The paths that `typed` may be the start of, in any letter case. Those of folders end in a separator.
pub(crate) fn completions(typed: &str) -> Vec<String> {
    let (folder, start) = typed.split_at(typed.rfind(is_separator).map_or(0, |index| index + 1));
    let (entries, start) = (Path::new(".").join(expanded(folder.as_ref())).read_dir(), start.to_lowercase());
    let complete = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let is_wanted = name.to_lowercase().starts_with(&start) && !(start.is_empty() && name.starts_with('.'));
        is_wanted
            .then(|| [folder, &name].concat() + &String::from_iter(entry.path().is_dir().then_some(MAIN_SEPARATOR)))
    };
    let mut found: Vec<String> =
        entries.into_iter().flatten().flatten().take(MOST_ENTRIES).filter_map(complete).collect();
    found.sort_by_cached_key(|path| path.to_lowercase());
    found
}

/// The start that all `paths` share.
pub(crate) fn shared_start(paths: &[String]) -> &str {
    paths
        .iter()
        .map(String::as_str)
        .reduce(|shared, path| {
            let pairs = shared.chars().zip(path.chars()).take_while(|(ours, theirs)| ours == theirs);
            &shared[..pairs.map(|(next, _)| next.len_utf8()).sum()]
        })
        .unwrap_or_default()
}
