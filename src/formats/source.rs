//! What every writer needs: its cells, a band at a time, and the text of the header.

use std::{
    io::{self, Write},
    sync::Arc,
};

use async_trait::async_trait;

use super::notes;
use crate::model::{
    cells::{Cells, TILE},
    geometry::{Point, Rect},
    pattern::Header,
    progress::{Cancelled, Progress},
    quadtree::Quadtree,
};

/// Gives the cells of any rectangle.
#[async_trait(?Send)]
pub(crate) trait Bands<E> {
    async fn read(&mut self, band: Rect) -> Result<Cells, E>;
}

/// Where a writer gets its cells.
pub(crate) struct Source<'a, E> {
    /// The bounding box of the cells that are not dead.
    pub bounds: Option<Rect>,
    pub supply: Supply<'a, E>,
    pub progress: Progress,
}

pub(crate) enum Supply<'a, E> {
    Whole(&'a Cells),
    /// From a board, which may be larger than the host's memory.
    Bands(&'a mut dyn Bands<E>),
}

/// Why a writer stopped.
pub(super) enum Failure<E> {
    Io(io::Error),
    Cancelled(Cancelled),
    Source(E),
}

impl<E> From<io::Error> for Failure<E> {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl<'a, E> Source<'a, E> {
    pub fn whole(cells: &'a Cells, progress: Progress) -> Self {
        Self { bounds: cells.bounds(), supply: Supply::Whole(cells), progress }
    }

    /// Reads `rect` from the top, in bands that are a whole number of tiles high. The cells may reach past the band.
    pub(super) async fn for_each_band(
        mut self,
        rect: Rect,
        mut write: impl FnMut(Rect, &Cells) -> io::Result<()>,
    ) -> Result<(), Failure<E>> {
        let rows = (rect.bands().next().map_or(1, |band| band.height) as usize).next_multiple_of(TILE as usize);
        for y in (rect.y..rect.bottom()).step_by(rows) {
            self.progress.report((y - rect.y) as u64, rect.height as u64).map_err(Failure::Cancelled)?;
            let band = Rect { y, height: (rect.bottom() - y).min(rows as i64), ..rect };
            match &mut self.supply {
                Supply::Whole(cells) => write(band, cells)?,
                Supply::Bands(bands) => write(band, &bands.read(band).await.map_err(Failure::Source)?)?,
            }
        }
        Ok(())
    }

    /// Gives the cells in parts, from the top. No two parts share a row.
    pub(super) async fn for_each_part(self, mut write: impl FnMut(&Cells) -> io::Result<()>) -> Result<(), Failure<E>> {
        let bounds = self.bounds.unwrap_or_default();
        let Supply::Whole(cells) = self.supply else {
            return self.for_each_band(bounds, |_, cells| write(cells)).await;
        };
        let (total, mut done) = (cells.tile_count(), 0);
        for part in cells.bands() {
            self.progress.report(done, total).map_err(Failure::Cancelled)?;
            write(&part)?;
            done += part.tile_count();
        }
        Ok(())
    }

    pub(super) async fn tree(self) -> Result<Arc<Quadtree>, Failure<E>> {
        Ok(match self.supply {
            Supply::Whole(cells) => cells.tree(),
            Supply::Bands(bands) => bands.read(Rect::PLANE).await.map_err(Failure::Source)?.tree(),
        })
    }
}

/// Writes the name and the comments. A space after each marker, and one marker a line, keep text from being
/// taken for anything else.
pub(super) fn write_notes(out: &mut dyn Write, header: &Header, name: &str, comment: &str) -> io::Result<()> {
    let marked = header.name.iter().map(|text| (name, text)).chain(header.comments.iter().map(|text| (comment, text)));
    for (marker, text) in marked {
        for line in notes::lines(text) {
            writeln!(
                out,
                "{}",
                format!("{marker} {}", line.replace(|next: char| next.is_control() && next != '\t', " ")).trim_end()
            )?;
        }
    }
    Ok(())
}

/// Writes the rule's file, if it needs one, in comments that other programs pass over.
pub(super) fn write_rule(out: &mut dyn Write, header: &Header) -> io::Result<()> {
    header.rule.get_file_text().unwrap_or_default().lines().try_for_each(|line| writeln!(out, "#@ {line}"))
}

/// The line of a rule file in what follows the `#` of such a comment.
pub(super) fn rule_line(comment: &str) -> Option<&str> {
    comment.strip_prefix("@ ").or((comment == "@").then_some(""))
}

/// Writes the whole header as comments, for a format with no fields of its own. [`super::Draft::note`] reads them.
pub(super) fn write_fields(
    out: &mut dyn Write,
    header: &Header,
    corner: Option<Point>,
    marker: &str,
    comment: &str,
) -> io::Result<()> {
    write_notes(out, header, &format!("{marker}Name:"), comment)?;
    let position = corner.map(|corner| format!(" Pos={corner}")).unwrap_or_default();
    writeln!(out, "{marker}CXRLE{position} Gen={} Rule={}", header.generation, header.rule_string())
}
