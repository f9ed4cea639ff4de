//! A stream of bytes or lines that knows its line number, and refuses to go on for ever.

use std::{
    borrow::Cow,
    io::{self, Read},
};

use crate::model::{geometry::MAX_SIDE, rule::RuleError};

/// The bytes that a file may have beyond what its cells account for. No row needs more.
const SLACK: u64 = MAX_SIDE as u64 + (1 << 20);
const CHUNK: u64 = 1 << 16;
/// Enough of a file to show what its lines are like.
pub(super) const LOOK_AHEAD: usize = 1 << 16;

/// What is wrong at the current line.
pub(super) enum Fault {
    Content(String),
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<RuleError> for Fault {
    fn from(error: RuleError) -> Self {
        Self::Content(error.to_string())
    }
}

pub(super) fn fault<T>(cause: impl Into<String>) -> Result<T, Fault> {
    Err(Fault::Content(cause.into()))
}

/// The start of some input, fit to show in a message.
pub(super) fn excerpt(text: &str) -> String {
    text.trim().chars().take(40).flat_map(char::escape_debug).collect()
}

/// UTF-16 that has a byte order mark becomes UTF-8. Other bytes pass as they are.
pub(super) fn decoded(source: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub(super) struct Text<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    bytes_read: u64,
    /// The bytes that the cells so far account for.
    pub earned: u64,
    /// The line that the last byte taken is in.
    pub line: u64,
    /// The line break that was taken last, if nothing has been since.
    last_break: Option<u8>,
}

impl<'a> Text<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        Self {
            source: Box::new(source),
            buffer: Vec::new(),
            start: 0,
            bytes_read: 0,
            earned: 0,
            line: 1,
            last_break: None,
        }
    }

    /// The bytes that come next: at least `wanted` of them, unless the stream ends first.
    pub fn peek(&mut self, wanted: usize) -> Result<&[u8], Fault> {
        if self.buffer.len() - self.start < wanted {
            self.buffer.drain(..std::mem::take(&mut self.start));
            self.bytes_read += self.source.by_ref().take(CHUNK + wanted as u64).read_to_end(&mut self.buffer)? as u64;
            if self.bytes_read > SLACK.saturating_add(self.earned) {
                return fault(format!("the input is too large: it goes on for {} MiB with no more cells", SLACK >> 20));
            }
        }
        Ok(&self.buffer[self.start..])
    }

    /// Takes `count` of the bytes from [`Self::peek`]. A line ends with LF, CRLF or a bare CR.
    pub fn take(&mut self, count: usize) {
        let Some((&last, before)) = self.buffer[self.start..][..count].split_last() else { return };
        let taken = &self.buffer[self.start..][..count];
        let ends_line = |byte: u8, next: u8| byte == b'\n' || (byte == b'\r') & (next != b'\n');
        self.line += u64::from(self.last_break.is_some_and(|byte| ends_line(byte, taken[0])));
        self.line += before.iter().zip(&taken[1..]).filter(|&(&byte, &next)| ends_line(byte, next)).count() as u64;
        self.last_break = matches!(last, b'\r' | b'\n').then_some(last);
        self.start += count;
    }

    /// Takes `count` bytes that are not text.
    pub fn skip(&mut self, count: usize) {
        self.start += count;
    }

    /// Takes the next line, or the rest of this one, and gives it without its line break.
    pub fn next_line(&mut self) -> Result<Option<String>, Fault> {
        Ok(self.next_line_in(&mut Vec::new())?.map(str::to_owned))
    }

    /// The same, in a buffer that can be used again.
    pub fn next_line_in<'b>(&mut self, line: &'b mut Vec<u8>) -> Result<Option<&'b str>, Fault> {
        line.clear();
        loop {
            let bytes = self.peek(2)?;
            let Some(end) = bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n')) else {
                let count = bytes.len();
                line.extend_from_slice(bytes);
                self.take(count);
                if line.len() as u64 > SLACK {
                    return fault(format!("the line is too large: it is longer than {} MiB", SLACK >> 20));
                }
                match count {
                    0 if line.is_empty() => return Ok(None),
                    0 => break,
                    _ => continue,
                }
            };
            line.extend_from_slice(&bytes[..end]);
            self.take(end);
            // A file that went through two conversions has CR CR LF.
            let next = self.peek(3)?;
            let ending = [&b"\r\r\n"[..], b"\r\n"].into_iter().find(|ending| next.starts_with(ending));
            self.take(ending.map_or(1, <[u8]>::len));
            break;
        }
        if let Cow::Owned(mended) = String::from_utf8_lossy(line) {
            *line = mended.into_bytes();
        }
        Ok(str::from_utf8(line).ok().map(|line| line.trim_end_matches(['\u{1a}', '\0'])))
    }

    /// The text of the next `count` bytes, without taking them. Each line ends with LF, and some may be empty.
    pub fn preview(&mut self, count: usize) -> Result<String, Fault> {
        let bytes = self.peek(count)?;
        Ok(String::from_utf8_lossy(&bytes[..bytes.len().min(count)]).replace('\r', "\n"))
    }
}
