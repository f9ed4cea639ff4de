//! How much a name and comments may come to. They are measured as they would be written, so whatever is read can
//! be saved, and whatever is saved can be read.

/// Golly splits longer lines, and would take the rest of a comment for cells.
const LINE_CHARS: usize = 2000;
/// What a line costs besides its text.
const LINE_BYTES: usize = 24;
pub(super) const MAX_BYTES: usize = 1 << 24;
/// More lines than that allows, with room for a header's other lines and for empty ones.
pub(super) const MAX_LINES: usize = 3 * MAX_BYTES / LINE_BYTES / 2;

/// The lines that a name or a comment is written as.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).flat_map(|line| {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let all = rest.take()?;
            let cut = all.char_indices().nth(LINE_CHARS).map(|(index, _)| index);
            rest = cut.map(|index| &all[index..]);
            Some(&all[..cut.unwrap_or(all.len())])
        })
    })
}

pub(super) fn bytes(text: &str) -> usize {
    lines(text).map(|line| line.len() + LINE_BYTES).sum()
}
