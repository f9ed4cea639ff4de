//! Reads the patterns that a list has on show, in a task of its own.

use std::{
    path::{Path, PathBuf},
    sync::mpsc,
};

use futures_channel::mpsc::{UnboundedSender, unbounded};

use super::preview::Preview;
use crate::{
    formats::{PatternError, Reader},
    host::{files, tasks::Task},
    model::{geometry::Size, progress::Progress, rule::Rule},
};

/// A larger file, or a dense pattern of more cells, is not read until it is opened.
const MOST_BYTES: u64 = 8 << 20;
const MOST_AREA: u64 = 1 << 28;

pub(crate) struct Thumbnail {
    pub preview: Preview,
    /// The one that it names, if any.
    pub rule: Option<Rule>,
    pub size: Size,
    pub population: u128,
}

/// A pattern's path and its file's revision, so that a modified file gets a new thumbnail.
pub(crate) type ThumbnailKey = (PathBuf, Option<u64>);

/// A pattern, and its thumbnail or why it has none.
pub(crate) type Made = (ThumbnailKey, Result<Thumbnail, String>);

pub(crate) struct Thumbnails {
    requests: UnboundedSender<Vec<ThumbnailKey>>,
    pub made: mpsc::Receiver<Made>,
    wanted: Vec<ThumbnailKey>,
    progress: Progress,
}

fn make(reader: &Reader, path: &Path, side: i64) -> Result<Thumbnail, String> {
    if files::size(path).is_some_and(|bytes| bytes > MOST_BYTES) {
        return Err("too large for a thumbnail".into());
    }
    // The list shows the name already.
    let cause = |error: PatternError| {
        format!("{:#}", anyhow::Error::from(error))
            .replace(&*path.to_string_lossy(), "")
            .trim_start_matches([':', ',', ' '])
            .into()
    };
    let draft = reader.named(path).map_err::<String, _>(cause)?;
    let size = draft.cells.bounds().unwrap_or_default().size();
    let cells_a_pixel = (size.width.max(size.height) - 1) / side + 1;
    let preview = Preview::new(&draft.cells, Size::new(size.width / cells_a_pixel, size.height / cells_a_pixel));
    Ok(Thumbnail {
        preview,
        rule: draft.has_rule.then_some(draft.header.rule),
        size,
        population: draft.cells.population(),
    })
}

impl Thumbnails {
    /// They have at most `side` pixels each way. `wake` is called when one has been made.
    pub fn new(rule_folders: Vec<PathBuf>, side: i64, wake: impl Fn() + Send + 'static) -> Self {
        let ((requests, mut inbox), (outbox, made)) = (unbounded::<Vec<ThumbnailKey>>(), mpsc::channel());
        let reader = Reader { max_area: MOST_AREA, rule_folders, ..Reader::default() };
        let progress = reader.progress.clone();
        Task::spawn(async move || {
            let (mut queue, mut last): (Vec<ThumbnailKey>, ThumbnailKey) = Default::default();
            while let Ok(newer) = if queue.is_empty() { inbox.recv().await.map(Some) } else { Ok(None) } {
                queue = std::iter::from_fn(|| inbox.try_recv().ok()).last().or(newer).unwrap_or(queue);
                // The list may not have heard of the last one yet.
                queue.retain(|key| *key != last);
                if !queue.is_empty() {
                    last = queue.remove(0);
                    _ = outbox.send((last.clone(), make(&reader, &last.0, side)));
                    wake();
                }
            }
        });
        Self { requests, made, wanted: Vec::new(), progress }
    }

    /// Asks for these in order, in place of any that are not made yet.
    pub fn want(&mut self, keys: Vec<ThumbnailKey>) {
        if keys != self.wanted {
            _ = self.requests.unbounded_send(keys.clone());
            self.wanted = keys;
        }
    }
}

impl Drop for Thumbnails {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
