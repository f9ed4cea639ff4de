//! Run-length encoding, the usual format. MCell's rows use the same runs.

use std::io::Write;

use super::{
    Draft,
    canvas::{Canvas, too_far},
    draft::{Anchor, coordinates},
    source::{Failure, Source, write_notes},
    text::{Fault, LOOK_AHEAD, Text, excerpt, fault},
};
use crate::model::{
    cells::Run,
    geometry::{MAX_SIDE, Size},
    pattern::Header,
    rule::{RuleString, file::declared_name},
};

/// The letters `A` to `X`, which a prefix letter repeats for higher states.
const LETTERS: u8 = 24;
const LINE_LENGTH: usize = 70;

pub(super) fn is_header(line: &str) -> bool {
    line.trim_start().strip_prefix(['x', 'X']).is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// Whether a line is sure to be a header, among text that could hold anything.
pub(super) fn is_whole_header(line: &str) -> bool {
    let line = line.to_ascii_lowercase().replace([' ', '\t'], "");
    let rest = line.strip_prefix("x=").map(|rest| rest.trim_start_matches(|next: char| next.is_ascii_digit()));
    rest.and_then(|rest| rest.strip_prefix(",y="))
        .is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
}

/// Whether a line could be runs of cells, and is not just words or numbers.
pub(super) fn is_data(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or_default().as_bytes();
    let valid = |(index, byte): (usize, &u8)| match byte {
        b'0'..=b'9' | b'b' | b'o' | b'.' | b'$' | b'A'..=b'X' | b' ' | b'\t' => true,
        b'p'..=b'y' => runs.get(index + 1).is_some_and(u8::is_ascii_uppercase) || runs.contains(&b'$'),
        _ => false,
    };
    let is_shouting = !runs.iter().any(|byte| b"bo.$".contains(byte))
        && (runs.contains(&b' ') || !line.ends_with('!') || !runs.iter().any(u8::is_ascii_digit));
    runs.iter().enumerate().all(valid) && !is_shouting
}

/// Reads what follows a `#`.
pub(super) fn hash_line(line: &str, draft: &mut Draft) -> Result<(), Fault> {
    let (tag, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
    match (tag, coordinates(rest)) {
        ("N" | "n", _) => draft.set_name(rest),
        ("C" | "c" | "D" | "d" | "O" | "o", _) => draft.comment(rest),
        // Golly passes over these positions, and the place of a pattern is Golly's.
        ("P" | "R", Some(_)) => Ok(()),
        ("r", _) => draft.set_rule(rest),
        // A sentence here is a remark.
        ("R", _) if rest.split_whitespace().count() == 1 || rest.parse::<RuleString>().is_ok() => draft.set_rule(rest),
        _ => draft.note(line),
    }
}

fn read_header(line: &str, draft: &mut Draft) -> Result<(), Fault> {
    let lower = line.to_ascii_lowercase();
    let value_of = |key: &str| {
        let mut values =
            lower.match_indices(key).filter_map(|(at, _)| line[at + key.len()..].trim_start().strip_prefix(['=', ':']));
        values.next().map(str::trim)
    };
    let side = |key: &str| {
        let number =
            value_of(key).and_then(|value| value.split([',', ' ', ';', '\t', '\u{a0}']).next()?.parse::<i64>().ok());
        number.map_or_else(
            || fault(format!("'{}' is no RLE header; one reads x = 3, y = 3, rule = B3/S23", excerpt(line))),
            Ok,
        )
    };
    let size = Size::new(side("x")?, side("y")?);
    if !matches!(draft.anchor, Anchor::At(_)) {
        draft.anchor = Anchor::Boxed(Size::new(size.width.min(MAX_SIDE), size.height.min(MAX_SIDE)));
    }
    let Some(value) = value_of("rule").filter(|value| !value.is_empty()) else { return Ok(()) };
    // A rule may have commas and spaces in it, so it ends where a remark or the next field starts.
    let is_remark = |&at: &usize| !value[..at].to_ascii_lowercase().ends_with(",n");
    let value = &value[..value.match_indices('#').map(|(at, _)| at).find(is_remark).unwrap_or(value.len())];
    let before_field = |(at, _): (usize, &str)| {
        let before = value[..at].trim_end().trim_end_matches(char::is_alphanumeric);
        before.ends_with([',', ';', ' ']).then_some(before)
    };
    let rule = value
        .match_indices('=')
        .filter(|(at, _)| !value.starts_with("MAP") || value[..*at].contains(' '))
        .find_map(before_field);
    draft.set_rule(rule.unwrap_or(value).trim_end_matches([',', ';', ' ', '\t']))
}

/// Turns runs into cells, a piece of text at a time.
pub(super) struct Decoder {
    /// The letter that stands for states 25 to 48.
    first_prefix: u8,
    count: Option<i64>,
    prefix: Option<u8>,
}

/// The byte at which a [`Decoder`] stopped.
pub(super) enum Stop {
    More,
    Bang,
    Comment,
}

impl Decoder {
    pub fn new(first_prefix: u8) -> Self {
        Self { first_prefix, count: None, prefix: None }
    }

    #[inline]
    fn take_count(&mut self) -> Result<i64, Fault> {
        match self.count.take() {
            Some(0) => fault("a run has a count of 0"),
            count => Ok(count.unwrap_or(1)),
        }
    }

    /// A prefix letter with no `A` to `X` after it is a live cell.
    fn end_prefix(&mut self, canvas: &mut Canvas) -> Result<(), Fault> {
        if self.prefix.take().is_some() { canvas.draw(self.take_count()?, 1) } else { Ok(()) }
    }

    /// Decodes `bytes` up to a `!` or a `#`. `used` counts those that were looked at, on an error too.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        used: &mut usize,
        state_of: impl Fn(u8) -> Result<u8, Fault>,
        canvas: &mut Canvas,
    ) -> Result<Stop, Fault> {
        for (index, &byte) in bytes.iter().enumerate() {
            *used = index + 1;
            if self.prefix.is_some() && !byte.is_ascii_uppercase() && !matches!(byte, b'\r' | b'\n') {
                self.end_prefix(canvas)?;
            }
            // One test for both, because a soup's next tag cannot be predicted.
            if ((byte == b'b') | (byte == b'o')) & (self.first_prefix == b'p') {
                canvas.draw(self.take_count()?, byte & 1)?;
                continue;
            }
            match byte {
                b'0'..=b'9' => {
                    let count =
                        self.count.unwrap_or(0).checked_mul(10).and_then(|tens| tens.checked_add((byte - b'0').into()));
                    self.count = Some(count.map_or_else(too_far, Ok)?);
                }
                b'.' => canvas.draw(self.take_count()?, 0)?,
                b'A'..=b'X' => {
                    let high = self.prefix.take().map_or(0, |prefix| u16::from(prefix - self.first_prefix + 1));
                    let state = u8::try_from(high * u16::from(LETTERS) + u16::from(byte - b'A') + 1);
                    canvas.draw(self.take_count()?, state_of(state.or_else(|_| fault("a state is over 255"))?)?)?;
                }
                _ if (self.first_prefix..self.first_prefix + 10).contains(&byte) => self.prefix = Some(byte),
                b'z' => canvas.draw(self.take_count()?, 1)?,
                b'$' => canvas.down(self.take_count()?)?,
                b'!' => return Ok(Stop::Bang),
                b'#' => return Ok(Stop::Comment),
                // Blanks, with the two bytes of a no-break space and the end-of-file mark of DOS.
                b' ' | b'\t' | b'\r' | b'\n' | 0xc2 | 0xa0 | 0x1a => {}
                _ if byte.is_ascii_graphic() => {
                    return fault(format!("'{}' has no meaning among runs of cells", char::from(byte)));
                }
                _ => return fault("there is a character that has no meaning among runs of cells"),
            }
        }
        Ok(Stop::More)
    }
}

/// The header at the start of `line`, if runs of cells follow it on the same line.
fn find_header_before_cells(line: &str) -> Option<&str> {
    /// A header is at most this many words, which bounds the search on a long line.
    const MAX_WORD_COUNT: usize = 32;
    let splits = line.match_indices([' ', '\t']).take(MAX_WORD_COUNT).map(|(index, _)| line.split_at(index));
    let mut matching = splits.filter(|(header, cells)| {
        header.is_ascii()
            && is_whole_header(header)
            && !header.contains('#')
            && !header.trim_end().ends_with(['=', '/', ':'])
            && cells.contains(['$', '!'])
            && is_data(cells.trim())
    });
    matching.next().map(|(header, _)| header)
}

pub(super) fn read(text: &mut Text, draft: &mut Draft, mut canvas: Canvas) -> Result<(), Fault> {
    let preview = text.preview(LOOK_AHEAD)?;
    if let Some(header) = find_header_before_cells(preview.lines().next().unwrap_or_default()) {
        text.take(header.len());
        read_header(header, draft)?;
    } else if is_header(&preview) {
        read_header(&text.next_line()?.unwrap_or_default(), draft)?;
    }
    let mut decoder = Decoder::new(b'p');
    loop {
        text.earned = canvas.worth();
        let (bytes, mut used) = (text.peek(1)?, 0);
        if bytes.is_empty() {
            decoder.end_prefix(&mut canvas)?;
            draft.warnings.push("it does not end with '!', and may have been cut short".into());
            break;
        }
        let stop = decoder.feed(bytes, &mut used, |state| draft.state(state), &mut canvas);
        text.take(used);
        match stop? {
            Stop::More => {}
            Stop::Bang => break,
            Stop::Comment => hash_line(&text.next_line()?.unwrap_or_default(), draft)?,
        }
    }
    draft.cells = canvas.finish()?;
    let (mut is_rule, mut is_description, mut has_more_patterns) = (false, false, false);
    while let Some(line) = text.next_line()? {
        is_rule |= declared_name(&line).is_some();
        // A header between `@RULE` and the next section is an example in the rule's description.
        if line.starts_with('@') {
            is_description = declared_name(&line).is_some();
        }
        if !is_description && is_whole_header(&line) {
            (is_rule, has_more_patterns) = (false, true);
        }
        if is_rule {
            draft.rule_line(text.line, &line)?;
        } else if !line.trim().is_empty() {
            draft.comment(line.strip_prefix("#C ").unwrap_or(&line))?;
        }
    }
    draft
        .warnings
        .extend(has_more_patterns.then(|| "only its first pattern is read; the rest is kept as comments".into()));
    Ok(())
}

/// Turns runs into lines of text.
struct Encoder {
    text: Vec<u8>,
    line_start: usize,
    /// The one or two letters of each state, and how many they are.
    tags: [([u8; 2], usize); 256],
}

impl Encoder {
    fn new(two_states: bool) -> Self {
        let tags = std::array::from_fn(|state| match state as u8 {
            0 => ([if two_states { b'b' } else { b'.' }, 0], 1),
            _ if two_states => ([b'o', 0], 1),
            state @ ..=LETTERS => ([b'A' + state - 1, 0], 1),
            state => ([b'o' + (state - 1) / LETTERS, b'A' + (state - 1) % LETTERS], 2),
        });
        Self { text: Vec::new(), line_start: 0, tags }
    }

    #[inline]
    fn push(&mut self, count: i64, ([first, second], letters): ([u8; 2], usize)) {
        let start = self.text.len();
        if count < 10 {
            // No branch on the count, which in a soup cannot be predicted.
            let token = u32::from_le_bytes([b'0' + count as u8, first, second, 0]) >> (8 * u32::from(count < 2));
            self.text.extend_from_slice(&token.to_le_bytes());
            self.text.truncate(start + usize::from(count > 1) + letters * usize::from(count > 0));
        } else {
            self.text.extend(count.to_string().bytes().chain([first, second].into_iter().take(letters)));
        }
        if self.text.len() - self.line_start > LINE_LENGTH {
            self.text.insert(start, b'\n');
            self.line_start = start + 1;
        }
    }

    /// Writes out the lines that are whole.
    fn drain(&mut self, out: &mut dyn Write) -> std::io::Result<()> {
        out.write_all(&self.text[..self.line_start])?;
        self.text.drain(..std::mem::take(&mut self.line_start));
        Ok(())
    }
}

pub(super) async fn write<E>(out: &mut dyn Write, header: &Header, source: Source<'_, E>) -> Result<(), Failure<E>> {
    let bounds = source.bounds.unwrap_or_default();
    // Golly takes the position only from the first line.
    writeln!(out, "#CXRLE Pos={} Gen={}", bounds.corner(), header.generation)?;
    write_notes(out, header, "#N", "#C")?;
    writeln!(out, "x = {}, y = {}, rule = {}", bounds.width, bounds.height, header.rule_string())?;
    let (mut encoder, mut pen) = (Encoder::new(header.rule.states() == 2), bounds.corner());
    source
        .for_each_part(|cells| {
            cells.for_each_run(|Run { at, length, state }| {
                if at.y > pen.y {
                    encoder.push(at.y - pen.y, ([b'$', 0], 1));
                    pen.x = bounds.x;
                }
                encoder.push(at.x - pen.x, encoder.tags[0]);
                // The reader takes no longer run.
                let full_count = (length - 1) / MAX_SIDE;
                (0..full_count).for_each(|_| encoder.push(MAX_SIDE, encoder.tags[usize::from(state)]));
                encoder.push(length - full_count * MAX_SIDE, encoder.tags[usize::from(state)]);
                (pen.x, pen.y) = (at.x + length, at.y);
            });
            encoder.drain(out)
        })
        .await?;
    encoder.push(1, ([b'!', 0], 1));
    encoder.text.push(b'\n');
    out.write_all(&encoder.text)?;
    // Golly reads a rule file from here.
    Ok(out.write_all(header.rule.get_file_text().unwrap_or_default().as_bytes())?)
}
