//! A pattern as its file gives it, before it is placed on a board.

use super::{
    PatternError,
    canvas::too_far,
    notes, rules,
    text::{Fault, excerpt, fault},
};
use crate::model::{
    cells::Cells,
    geometry::{Point, Rect, Size},
    pattern::{Header, Pattern},
    rule::{Family, Rule, RuleError, RuleString, file, marks::BOUNDARY, meanings},
    topology::Universe,
};

/// The most times that a file may name its rule, which takes far longer to read than its bytes do.
const MAX_RULES: usize = 1 << 12;

/// What a file says about where its cells go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Anchor {
    /// Nothing.
    #[default]
    Free,
    /// The size in an RLE header.
    Boxed(Size),
    /// The cells' own (0, 0) goes here.
    At(Point),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    /// May be changed before [`Self::place`], to put the pattern on another board.
    pub header: Header,
    pub cells: Cells,
    /// Oddities that did not stop the reading.
    pub warnings: Vec<String>,
    pub(super) anchor: Anchor,
    /// Whether the file names a rule.
    pub has_rule: bool,
    /// Whether the header has the caller's rule, whatever the file says.
    pub(super) is_overruled: bool,
    /// Why the file's grid is invalid, if its rule is overruled. The caller has to supply a universe or fail.
    pub grid_error: Option<String>,
    /// The file's own History or Super rule, if that is overruled.
    marked: Option<Rule>,
    /// A rule's name that may mean a rule file. Any state is taken until that is settled.
    unsettled: Option<String>,
    /// The text of rule files that the pattern carries, and the line at which it starts.
    carried: (String, u64),
    note_bytes: usize,
    rules: usize,
}

impl Draft {
    pub(super) fn new(rule: Option<Rule>, unsettled: Option<String>) -> Self {
        let header = Header { rule: rule.unwrap_or_default(), ..Header::default() };
        Self { header, is_overruled: rule.is_some() || unsettled.is_some(), unsettled, ..Self::default() }
    }

    /// Settles the rule once the whole of `file` is read: from the text that it carries, or else by `find`.
    pub(super) fn with_rule(
        mut self,
        file: &str,
        find: impl FnOnce(&str) -> Result<Rule, RuleError>,
    ) -> Result<Self, PatternError> {
        let content = |cause: String| PatternError::Content { file: file.into(), line: 1, cause };
        let (text, first) = std::mem::take(&mut self.carried);
        let mut lines: Vec<&str> = text.lines().collect();
        if let Some(name) = self.unsettled.take() {
            let is_wanted = |line: &&str| file::declared_name(line).is_some_and(|own| own.eq_ignore_ascii_case(&name));
            let found = match lines.iter().position(is_wanted) {
                Some(start) => {
                    let more = lines[start + 1..].iter().take_while(|line| file::declared_name(line).is_none()).count();
                    let own: Vec<&str> = lines.drain(start..=start + more).collect();
                    rules::compile(&name, &own.join("\n"), (file, first as usize + start))
                }
                None => match (find(&name), meanings(&name)) {
                    (Ok(rule), Some([one, other])) if !self.is_overruled && rule.wide().is_some() => {
                        return Err(content(format!(
                            "{name} may mean {one} or {other}; give the one that is meant as the rule"
                        )));
                    }
                    (found, _) => found,
                },
            };
            self.header.rule = found.map_err(|error| match error {
                RuleError::File { file, line, cause } => PatternError::Content { file, line: line as u64, cause },
                error => PatternError::Rule { file: file.into(), cause: error },
            })?;
        }
        let rest =
            self.state(self.cells.highest_state()).and_then(|_| lines.iter().try_for_each(|line| self.comment(line)));
        match rest {
            Ok(()) => Ok(self),
            Err(Fault::Content(cause)) => Err(content(cause)),
            Err(Fault::Io(cause)) => Err(content(cause.to_string())),
        }
    }

    /// Keeps a line of a rule file, which is line `number` of the pattern's.
    pub(super) fn rule_line(&mut self, number: u64, line: &str) -> Result<(), Fault> {
        let (text, first) = &mut self.carried;
        *first = if text.is_empty() { number } else { *first };
        text.extend([line, "\n"]);
        if text.len() > file::MAX_BYTES {
            return fault(format!("its rule is too large: over {} MiB", file::MAX_BYTES >> 20));
        }
        Ok(())
    }

    /// Puts the cells where Golly would. Where Golly would cut them off, or the file gives no hint, they are centred.
    pub fn place(self) -> Pattern {
        let (universe, bounds) = (self.header.universe, self.cells.bounds().unwrap_or_default());
        let board = universe.size();
        let fits = |side: i64, board: i64| side > 0 && (board == 0 || side <= board);
        let golly = match self.anchor {
            Anchor::At(corner) => Some(corner),
            _ if board == Size::default() => Some(Point::default()),
            Anchor::Boxed(size) => {
                let whole = fits(size.width, board.width) && fits(size.height, board.height);
                let corner = Rect::centred(if whole { size } else { board }).corner();
                universe.extent().encloses(bounds.moved(corner.x, corner.y)).then_some(corner)
            }
            Anchor::Free => None,
        };
        let centred = Rect::centred(bounds.size());
        let corner = golly.unwrap_or(Point::new(centred.x - bounds.x, centred.y - bounds.y));
        Pattern { header: self.header, cells: self.cells.moved(corner.x, corner.y) }
    }

    /// Refuses cells that would be placed past the edge of the plane.
    pub(super) fn check_reach(&self) -> Result<(), Fault> {
        let (Some(bounds), plane) = (self.cells.bounds(), Rect::PLANE) else { return Ok(()) };
        let corner = if let Anchor::At(corner) = self.anchor { corner } else { Point::default() };
        if plane.moved(-corner.x, -corner.y).encloses(bounds) { Ok(()) } else { too_far() }
    }

    pub(super) fn set_rule(&mut self, text: &str) -> Result<(), Fault> {
        self.rules += 1;
        if self.rules > MAX_RULES {
            return fault(format!("the input is too large: it names its rule over {MAX_RULES} times"));
        }
        let (name, universe) = RuleString::split(text);
        if self.is_overruled {
            let own = name.parse::<Rule>().ok();
            self.marked = own.filter(|rule| matches!(rule.family(), Family::Marked(_)));
            self.grid_error = universe.as_ref().err().map(ToString::to_string);
            (self.header.universe, self.has_rule) =
                (universe.ok().flatten().unwrap_or(Universe::UNBOUNDED), own.is_some());
            return Ok(());
        }
        self.unsettled = RuleString::may_be_file(name).then(|| name.into());
        if self.unsettled.is_none() {
            self.header.rule = name.parse()?;
        }
        (self.header.universe, self.has_rule) =
            (universe.map_err(RuleError::from)?.unwrap_or(Universe::UNBOUNDED), true);
        Ok(())
    }

    fn keep(&mut self, text: &str) -> Result<String, Fault> {
        self.note_bytes += notes::bytes(text);
        if self.note_bytes > notes::MAX_BYTES {
            return fault(format!("the comments are too large: over {} MiB", notes::MAX_BYTES >> 20));
        }
        Ok(text.to_owned())
    }

    pub(super) fn set_generation(&mut self, text: &str) -> Result<(), Fault> {
        let generation = text.trim().replace(',', "").parse();
        self.header.generation =
            generation.or_else(|_| fault(format!("'{}' is no generation from 0 to {}", excerpt(text), u64::MAX)))?;
        Ok(())
    }

    /// Whether cells may be in states that the rule does not have, as MCell colours them.
    pub(super) fn is_colourable(&self) -> bool {
        self.marked.is_none() && matches!(self.header.rule.family(), Family::Plain | Family::Wide(_))
    }

    /// The state that a cell has here, given its state in the file.
    pub(super) fn state(&self, state: u8) -> Result<u8, Fault> {
        let (rule, own) = (self.header.rule, self.marked.unwrap_or(self.header.rule));
        match own.state_under(&rule, state) {
            _ if self.unsettled.is_some() => Ok(state),
            Some(0) if state == BOUNDARY => {
                fault(format!("state 6 (boundary) changes the evolution, so it cannot be flattened; run it as {own}"))
            }
            Some(carried) if u16::from(state) < own.states() => Ok(carried),
            _ => fault(format!(
                "a cell is in state {state}, but {own} has {} states; give the rule that the pattern was made for",
                own.states()
            )),
        }
    }

    pub(super) fn set_name(&mut self, text: &str) -> Result<(), Fault> {
        match self.header.name {
            None => self.header.name = Some(self.keep(text.trim())?).filter(|name| !name.is_empty()),
            Some(_) => self.comment(text)?,
        }
        Ok(())
    }

    /// Keeps the text that follows a comment's marker.
    pub(super) fn comment(&mut self, text: &str) -> Result<(), Fault> {
        let comment = self.keep(text.strip_prefix(' ').unwrap_or(text).trim_end())?;
        self.header.comments.push(comment);
        Ok(())
    }

    /// Reads what follows `!` or `#` in a format with no fields of its own: `Name:`, `CXRLE` or a comment.
    pub(super) fn note(&mut self, text: &str) -> Result<(), Fault> {
        if let Some(name) = text.strip_prefix("Name:") {
            return self.set_name(name);
        }
        let Some(fields) = text.strip_prefix("CXRLE").filter(|fields| fields.contains('=')) else {
            return self.comment(text);
        };
        let fields = fields.split_whitespace().collect::<Vec<_>>().join(" ");
        let fields = fields.replace(" =", "=").replace("= ", "=").replace(", ", ",");
        for (key, value) in fields.split(' ').filter_map(|field| field.split_once('=')) {
            match key.to_ascii_lowercase().as_str() {
                "pos" => self.anchor = Anchor::At(value.parse().or_else(fault)?),
                "gen" => self.set_generation(value)?,
                "rule" => self.set_rule(value)?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// Reads `x y`.
pub(super) fn coordinates(text: &str) -> Option<Point> {
    let mut numbers = text.split(|next: char| next.is_whitespace() || next == ',').filter(|part| !part.is_empty());
    let point = Point::new(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
    (numbers.next().is_none() && point.is_within_reach()).then_some(point)
}
