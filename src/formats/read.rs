//! Opens a source of bytes, and hands it to the reader of its format.

use std::{
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use super::{
    Draft, PatternError, apgcode,
    archive::{self, Archive},
    canvas::Canvas,
    detect::{self, Start},
    life,
    limits::MAX_AREA,
    macrocell, mcell, netpbm,
    notes::MAX_LINES,
    plaintext, rle, rules,
    text::{Fault, LOOK_AHEAD, Text, decoded, excerpt, fault},
};
use crate::{
    host::files,
    model::{
        progress::Progress,
        rule::{Rule, RuleError, file::declared_name},
    },
};

/// How to read.
#[derive(Clone)]
pub(crate) struct Reader {
    /// The cells of the largest board. A pattern that spans more is read only if it is sparse.
    pub max_area: u64,
    /// A rule to take the place of the file's, which then need not be one that can be run.
    pub rule: Option<Rule>,
    /// The same by a name, for which the file may carry the rule.
    pub rule_name: Option<String>,
    /// Where to look for rule files, after the pattern's own folder.
    pub rule_folders: Vec<PathBuf>,
    pub progress: Progress,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            max_area: MAX_AREA,
            rule: None,
            rule_name: None,
            rule_folders: Vec::new(),
            progress: Progress::default(),
        }
    }
}

/// Reports how much of a stream has been read, and stops it when that is cancelled.
struct Watched<'a, R> {
    source: R,
    progress: &'a Progress,
    done: u64,
    total: u64,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.done += count as u64;
        self.progress.report(self.done, self.total).map_err(io::Error::other)?;
        Ok(count)
    }
}

/// Tells whether a stream starts with `magic`, and gives it back whole.
fn starts_with(magic: &[u8], mut source: impl Read) -> io::Result<(bool, impl Read)> {
    let mut start = Vec::new();
    source.by_ref().take(magic.len() as u64).read_to_end(&mut start)?;
    Ok((start == magic, io::Cursor::new(start).chain(source)))
}

/// Takes a rule file that stands above a pattern, up to the pattern's own comments.
fn take_rule(text: &mut Text, draft: &mut Draft) -> Result<(), Fault> {
    let mut comments: Vec<(u64, String)> = Vec::new();
    loop {
        let glance = text.preview(256)?;
        let line = glance.lines().next().unwrap_or_default().trim();
        if rle::is_whole_header(line) || line.starts_with("[M2]") {
            return comments.iter().try_for_each(|(_, line)| rle::hash_line(&line.trim()[1..], draft));
        }
        let Some(line) = text.next_line()? else {
            return fault("it is a rule file with no pattern; give its name as the rule");
        };
        let is_comment = ["#C ", "#N ", "#O ", "#D ", "#CXRLE"].iter().any(|tag| line.trim().starts_with(tag));
        if is_comment && comments.len() < MAX_LINES {
            comments.push((text.line, line));
        } else if comments.is_empty() || !line.trim().is_empty() {
            comments
                .drain(..)
                .chain([(text.line, line)])
                .try_for_each(|(number, line)| draft.rule_line(number, &line))?;
        }
    }
}

impl Reader {
    /// Whether [`Self::named`] takes `name` for a path.
    #[cfg(feature = "app")]
    pub fn is_file(name: &Path) -> bool {
        files::size(name).is_some() || name.to_str().is_none_or(|text| text.contains(['/', '\\', '.']))
    }

    /// Reads a file, standard input (`-`), a built-in pattern or an apgcode. A file comes before a name.
    #[cfg(feature = "app")]
    pub fn named(&self, name: &Path) -> Result<Draft, PatternError> {
        match name.to_str().filter(|_| !Self::is_file(name)) {
            Some("-") => self.stream("standard input", io::stdin().lock()),
            Some(code) if apgcode::is_apgcode(code) => self.stream("apgcode", code.as_bytes()),
            Some(name) => super::library::find(name).and_then(|entry| self.stream(entry.name, entry.text().as_bytes())),
            None => self.file(name),
        }
    }

    /// A path may go on into a zip file, as into a folder.
    pub fn file(&self, path: &Path) -> Result<Draft, PatternError> {
        let name = path.display().to_string();
        let beside = |file: &Path| Self {
            rule_folders: [rules::folder_of(file)].into_iter().chain(self.rule_folders.clone()).collect(),
            ..self.clone()
        };
        if let Some(zip) = path.ancestors().skip(1).find(|above| archive::is_zip(above)) {
            let name = zip.display().to_string();
            let archive = Archive::open(zip).map_err(|cause| self.failed(&name, cause))?;
            return beside(zip).unzip(&name, archive, path.strip_prefix(zip).ok());
        }
        let file = files::open(path).map_err(|cause| PatternError::Io { action: "read", file: name.clone(), cause })?;
        beside(path).read(&name, file, files::size(path).unwrap_or(0))
    }

    pub fn stream(&self, name: &str, source: impl Read) -> Result<Draft, PatternError> {
        self.read(name, source, u64::MAX)
    }

    fn failed(&self, name: &str, cause: io::Error) -> PatternError {
        match self.progress.check() {
            Err(cancelled) => cancelled.into(),
            Ok(()) => PatternError::Io { action: "read", file: name.into(), cause },
        }
    }

    fn read(&self, name: &str, source: impl Read, total: u64) -> Result<Draft, PatternError> {
        let (failed, folders) = (|cause: io::Error| self.failed(name, cause), &self.rule_folders);
        let source = Watched { source, progress: &self.progress, done: 0, total };
        let (is_zip, source) = starts_with(archive::MAGIC, source).map_err(failed)?;
        if !is_zip {
            return self.decode(name, source)?.with_rule(name, |rule| rules::find(rule, folders, &["the pattern"]));
        }
        self.unzip(name, Archive::read(source).map_err(failed)?, None)
    }

    fn unzip(
        &self,
        name: &str,
        mut archive: Archive<impl Read + Seek>,
        member: Option<&Path>,
    ) -> Result<Draft, PatternError> {
        let folders = &self.rule_folders;
        let (inner, source) = archive.pattern(member).map_err(|cause| self.failed(name, cause))?;
        let inner = format!("{inner} in {name}");
        let draft = self.decode(&inner, Watched { source, progress: &self.progress, done: 0, total: u64::MAX })?;
        draft.with_rule(&inner, |rule: &str| -> Result<Rule, RuleError> {
            archive.rule(rule, name).unwrap_or_else(|| rules::find(rule, folders, &["the pattern", "its zip file"]))
        })
    }

    /// The draft still lacks a rule that may be in a file.
    fn decode(&self, name: &str, source: impl Read) -> Result<Draft, PatternError> {
        let failed = |cause: io::Error| self.failed(name, cause);
        let (gzipped, source) = starts_with(&[0x1f, 0x8b], source).map_err(failed)?;
        let source: Box<dyn Read> =
            if gzipped { Box::new(flate2::read::MultiGzDecoder::new(source)) } else { Box::new(source) };
        let (mut text, mut draft) = (Text::new(decoded(source)), Draft::new(self.rule, self.rule_name.clone()));
        let cause = match self.dispatch(&mut text, &mut draft).and_then(|()| draft.check_reach()) {
            Ok(()) => return Ok(draft),
            Err(Fault::Content(cause)) => cause,
            Err(Fault::Io(cause)) if gzipped && self.progress.check().is_ok() => {
                format!("the gzip stream is truncated or damaged ({cause})")
            }
            Err(Fault::Io(cause)) => return Err(failed(cause)),
        };
        Err(PatternError::Content { file: name.into(), line: text.line, cause })
    }

    /// Takes the comments that RLE and plaintext share, up to the first line that shows the format.
    fn dispatch(&self, text: &mut Text, draft: &mut Draft) -> Result<(), Fault> {
        let max_area = self.max_area.min(MAX_AREA);
        let canvas = Canvas::new(max_area);
        // Once a `!` line has shown the file to be plaintext, its empty lines are rows.
        let (mut is_plaintext, mut empty_rows) = (false, 0);
        for _ in 0..MAX_LINES {
            if text.preview(64)?.lines().next().and_then(declared_name).is_some() {
                take_rule(text, draft)?;
            }
            match detect::next_line(text, is_plaintext)? {
                Start::Remark => {}
                Start::End if is_plaintext => return Ok(()),
                Start::End => return fault("there is no pattern in it"),
                Start::Rle => return rle::read(text, draft, canvas),
                Start::Picture => return plaintext::read(text, draft, canvas, empty_rows),
                Start::Life => return life::read(text, draft, canvas),
                Start::MCell => return mcell::read(text, draft, canvas),
                Start::Macrocell => return macrocell::read(text, draft),
                Start::Netpbm => return netpbm::read(text, draft, max_area),
                Start::Apgcode => return apgcode::read(text, draft, canvas),
                Start::Junk if text.preview(LOOK_AHEAD)?.contains(['\0', '\u{fffd}']) => {
                    return fault("it is not text, and not a PBM or PGM image, a gzip or a zip file");
                }
                Start::Junk => {
                    let line = excerpt(text.preview(256)?.lines().next().unwrap_or_default());
                    text.take(1);
                    return fault(format!(
                        "'{line}' is not RLE, plaintext, Life 1.0x, macrocell, MCell, PBM, PGM or an apgcode"
                    ));
                }
            }
            let line = text.next_line()?.unwrap_or_default();
            let line = line.trim();
            empty_rows = if line.is_empty() { empty_rows + i64::from(is_plaintext) } else { 0 };
            if let Some(note) = line.strip_prefix('!') {
                is_plaintext = true;
                draft.note(note)?;
            } else if let Some(rest) = line.strip_prefix('#') {
                rle::hash_line(rest, draft)?;
            } else if !line.is_empty() {
                draft.comment(line)?;
            }
        }
        fault(format!("the input is too large: no pattern starts in its first {MAX_LINES} lines"))
    }
}
