//! A list of patterns to search and to page through.

use std::path::PathBuf;

use crate::{
    analysis::objects::ObjectKind,
    formats::{catalogue::Catalogue, library::ENTRIES},
    model::count::grouped,
};

pub(crate) struct Item {
    /// A path, a built-in name or an apgcode. An object may have none.
    pub path: PathBuf,
    pub name: String,
    /// Its folder, or what it does.
    pub detail: String,
    /// All that a search looks at, in lower case.
    words: String,
}

pub(crate) struct Listing {
    pub title: String,
    items: Vec<Item>,
    pub search: String,
    /// The items that the search finds.
    found: Vec<usize>,
    /// The item that was chosen last.
    pub current: Option<usize>,
}

impl Listing {
    fn new(title: String, items: Vec<Item>) -> Self {
        Self { title, found: (0..items.len()).collect(), items, search: String::new(), current: None }
    }

    pub fn library() -> Self {
        let items = ENTRIES.iter().map(|entry| Item {
            path: entry.name.into(),
            name: entry.name.into(),
            detail: entry.claim.to_string(),
            words: format!("{} {} {} {}", entry.name, entry.claim, entry.credit, entry.rule).to_lowercase(),
        });
        Self::new("Built in".into(), items.collect())
    }

    /// With its first pattern as the current one.
    pub fn of(Catalogue { root, paths }: Catalogue) -> Self {
        let items = paths.iter().map(|path| Item {
            path: root.join(path),
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            detail: path.parent().map(|folder| folder.display().to_string()).unwrap_or_default(),
            words: path.to_string_lossy().to_lowercase(),
        });
        Self { current: Some(0), ..Self::new(root.display().to_string(), items.collect()) }
    }

    pub fn of_objects<'a>(counts: impl Iterator<Item = &'a (ObjectKind, u64)>) -> Self {
        let items = counts.map(|(object, count)| {
            let (code, description) = (object.apgcode.as_deref(), object.description());
            let name = object
                .name
                .or(code)
                .map_or_else(|| format!("{} cells with no apgcode", grouped(object.population)), Into::into);
            let words = format!("{name} {} {description}", code.unwrap_or_default()).to_lowercase();
            Item {
                path: code.unwrap_or_default().into(),
                name,
                detail: format!("{} × {description}", grouped(*count)),
                words,
            }
        });
        Self::new("Objects".into(), items.collect())
    }

    /// Keeps the items that have each word of `text`.
    pub fn search_for(&mut self, text: String) {
        let words = text.to_lowercase();
        let is_found = |&index: &usize| words.split_whitespace().all(|word| self.items[index].words.contains(word));
        (self.found, self.search) = ((0..self.items.len()).filter(is_found).collect(), text);
    }

    /// How many the search finds.
    pub fn rows(&self) -> usize {
        self.found.len()
    }

    pub fn item(&self, row: usize) -> &Item {
        &self.items[self.found[row]]
    }

    pub fn current_row(&self) -> Option<usize> {
        self.found.binary_search(&self.current?).ok()
    }

    /// Makes the item in a row the current one, and gives its path.
    pub fn choose(&mut self, row: usize) -> Option<PathBuf> {
        Some(self.items[*self.current.insert(*self.found.get(row)?)].path.clone())
    }

    /// The same for the row after the current one, or before it. A search that hides that one starts at its top.
    pub fn page(&mut self, by: isize) -> Option<PathBuf> {
        self.choose(self.current_row().map_or(Some(0), |row| row.checked_add_signed(by))?)
    }
}
