//! Writes frames to a picture or a film, one at a time.

use std::{
    io::{self, BufWriter, Seek, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use futures_lite::{Stream, StreamExt, stream};

use super::changes;
use crate::{host::files, model::geometry::Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    Png,
    Apng,
    Gif,
    Mp4,
}

impl Medium {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "png" => Self::Png,
            "apng" => Self::Apng,
            "gif" => Self::Gif,
            "mp4" => Self::Mp4,
            _ => bail!("cannot write {}: its name must end in .png, .apng, .gif or .mp4", path.display()),
        })
    }
}

/// The form of a recording.
#[derive(Clone, Copy)]
pub(crate) struct Recording {
    pub medium: Medium,
    pub size: Size,
    /// Only an APNG has to know this ahead. It may then get fewer.
    pub frames: u32,
    pub fps: u16,
}

/// RGBA pixels, and for how long they stay. In an APNG that is always one frame.
pub(crate) type Shot = (Vec<u8>, Duration);

/// Gives each time in turn as a count of ticks, at so many a second. What rounding leaves goes to the next.
pub(super) fn ticker(rate: u16, least: u64) -> impl FnMut(Duration) -> u64 {
    let mut owed = 0.0;
    move |time: Duration| {
        owed += time.as_secs_f64() * f64::from(rate);
        let ticks = (owed.round() as u64).max(least);
        owed = (owed - ticks as f64).max(-0.5);
        ticks
    }
}

/// An encoder's error repeats the words of the system's error that caused it, so only that one is kept.
fn innermost_io(error: anyhow::Error) -> anyhow::Error {
    match error.downcast::<gif::EncodingError>() {
        Ok(gif::EncodingError::Io(cause)) => cause.into(),
        Ok(other) => other.into(),
        Err(error) => match error.downcast::<png::EncodingError>() {
            Ok(png::EncodingError::IoError(cause)) => cause.into(),
            Ok(other) => other.into(),
            Err(error) => error,
        },
    }
}

impl Recording {
    /// Writes some RGBA `frames`.
    pub fn write(self, path: &Path, frames: impl Iterator<Item = Result<Vec<u8>>>) -> Result<()> {
        let shots = frames.map(|pixels| Ok((pixels?, Duration::from_secs(1) / self.fps.into())));
        pollster::block_on(self.write_shots(path, stream::iter(shots)))
    }

    /// The file is replaced only when all are in.
    pub async fn write_shots(self, path: &Path, frames: impl Stream<Item = Result<Shot>> + Unpin) -> Result<()> {
        let cannot_write = || format!("cannot write {}", path.display());
        let mut file = BufWriter::new(files::create(path).with_context(cannot_write)?);
        match self.medium {
            Medium::Png | Medium::Apng => self.png(&mut file, frames).await,
            Medium::Gif => self.gif(&mut file, frames).await,
            #[cfg(not(target_family = "wasm"))]
            Medium::Mp4 => self.mp4(&mut file, frames).await,
            #[cfg(target_family = "wasm")]
            Medium::Mp4 => Err(anyhow::anyhow!("MP4 needs the desktop program; record a .gif")),
        }
        .map_err(innermost_io)
        .and_then(|()| Ok(file.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?))
        .with_context(cannot_write)
    }

    /// Writes a PNG's header.
    fn start_png<W: Write>(self, out: W) -> Result<png::Writer<W>> {
        let mut encoder = png::Encoder::new(out, self.size.width as u32, self.size.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        if self.medium == Medium::Apng {
            encoder.set_compression(png::Compression::Fast);
            encoder.set_animated(self.frames, 0)?;
            encoder.set_frame_delay(1, self.fps)?;
        }
        Ok(encoder.write_header()?)
    }

    async fn png(self, mut out: impl Write + Seek, mut frames: impl Stream<Item = Result<Shot>> + Unpin) -> Result<()> {
        /// The chunk that a writer adds when it is dropped.
        const IEND_BYTES: usize = 12;
        let (mut writer, mut frame_count) = (self.start_png(&mut out)?, 0);
        while let Some(frame) = frames.next().await {
            writer.write_image_data(&frame?.0)?;
            frame_count += 1;
        }
        writer.finish()?;
        if frame_count != self.frames {
            let mut header: Vec<u8> = Vec::new();
            drop(Self { frames: frame_count, ..self }.start_png(&mut header)?);
            out.rewind()?;
            out.write_all(&header[..header.len() - IEND_BYTES])?;
        }
        Ok(())
    }

    async fn gif(self, out: impl Write, mut frames: impl Stream<Item = Result<Shot>> + Unpin) -> Result<()> {
        let (width, height) = (self.size.width.try_into()?, self.size.height.try_into()?);
        let mut encoder = gif::Encoder::new(out, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        // Delays are in hundredths of a second, and viewers slow down any below 2.
        let (mut last, mut ticks) = (Vec::new(), ticker(100, 2));
        while let Some(shot) = frames.next().await {
            let (pixels, time) = shot?;
            encoder
                .write_frame(&gif::Frame { delay: ticks(time).try_into()?, ..changes::frame(&last, &pixels, width) })?;
            last = pixels;
        }
        Ok(encoder.into_inner().map(drop)?)
    }
}
