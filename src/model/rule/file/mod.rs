//! Golly's `.rule` files: a table or a tree, with the names and the colours of its states.

mod table;
mod transitions;
mod tree;

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Mutex,
};

use super::{RuleError, diagram::Diagram};
use crate::host::lock;

pub(crate) const MAX_BYTES: usize = 1 << 24;
pub(super) const WIREWORLD: &str = include_str!("WireWorld.rule");

/// A line of a section, without its remark, and its number in the file.
type Line<'a> = (usize, &'a str);

/// What is wrong, and on which line.
type Fault = (usize, String);

/// There is one for each different text, for as long as the program runs. So a rule can be `Copy`.
pub(crate) struct RuleFile {
    pub name: String,
    /// With plain line ends.
    pub text: String,
    pub diagram: Diagram,
    pub is_hexagonal: bool,
    /// For each state, as far as the file gives them.
    pub names: Vec<Option<String>>,
    pub colours: Vec<Option<u32>>,
}

impl PartialEq for RuleFile {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for RuleFile {}

impl Hash for RuleFile {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self, hasher);
    }
}

/// Two files may share a name, so this tells them apart by their addresses too.
impl fmt::Debug for RuleFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at {self:p}", self.name)
    }
}

/// The name in a line that starts a rule file.
pub(crate) fn declared_name(line: &str) -> Option<&str> {
    line.trim().strip_prefix("@RULE").filter(|rest| rest.starts_with([' ', '\t']))?.split_whitespace().next()
}

/// Whether a rule can have this name. It can then stand in any header, and leads out of no folder.
pub(crate) fn is_name(name: &str) -> bool {
    (1..=250).contains(&name.len())
        && !name.starts_with('.')
        && name.chars().all(|next| next.is_alphanumeric() || "-_+.()'&".contains(next))
}

/// The first section with any of these `titles`: its title's line, and the lines that are not empty.
fn section<'a>(text: &'a str, titles: &[&str]) -> Option<(Line<'a>, Vec<Line<'a>>)> {
    let mut lines = (1..).zip(text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()));
    let title = lines.find(|(_, line)| titles.contains(line))?;
    Some((title, lines.take_while(|(_, line)| !line.starts_with('@')).filter(|(_, line)| !line.is_empty()).collect()))
}

/// As in Golly, a line that makes no sense is passed over.
fn names(lines: &[Line], states: usize) -> Vec<Option<String>> {
    let mut names = vec![None; states];
    for (state, name) in lines.iter().filter_map(|(_, line)| line.split_once([' ', '\t'])) {
        if let Some(slot) = state.parse().ok().and_then(|state: usize| names.get_mut(state)) {
            *slot = Some(name.trim().chars().filter(|next| !next.is_control()).take(60).collect());
        }
    }
    names
}

fn colours(lines: &[Line], states: usize) -> Vec<Option<u32>> {
    let (mut colours, packed) =
        (vec![None; states], |[red, green, blue]: [u8; 3]| u32::from_be_bytes([0, red, green, blue]));
    for (_, line) in lines {
        let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        match words.map_while(|word| word.parse::<u8>().ok()).take(6).collect::<Vec<u8>>()[..] {
            [r, g, b, to_r, to_g, to_b] => {
                for (colour, step) in colours[1..].iter_mut().zip(0..) {
                    let mix = |(from, to): (u8, u8)| {
                        (i32::from(from) + (i32::from(to) - i32::from(from)) * step / (states as i32 - 2).max(1)) as u8
                    };
                    *colour = Some(packed([(r, to_r), (g, to_g), (b, to_b)].map(mix)));
                }
            }
            [state, r, g, b, ..] if usize::from(state) < states => {
                colours[usize::from(state)] = Some(packed([r, g, b]))
            }
            _ => {}
        }
    }
    colours
}

impl RuleFile {
    pub fn read(text: &str) -> Result<&'static Self, RuleError> {
        static KNOWN: Mutex<Vec<&RuleFile>> = Mutex::new(Vec::new());
        let too_long = || (1, format!("it is too large: over {} MiB", MAX_BYTES >> 20));
        let read = || {
            // A file that went through two conversions has CR CR LF.
            let text = text.trim_start_matches('\u{feff}').replace("\r\r\n", "\n").replace("\r\n", "\n");
            let text: String = text.split(['\n', '\r']).flat_map(|line| [line.trim_end(), "\n"]).collect();
            let text = text.trim_end_matches(['\n', '\u{1a}', '\0']).to_owned() + "\n";
            if text.len() > MAX_BYTES {
                return Err(too_long());
            }
            let start = text.split_inclusive('\n').take_while(|line| declared_name(line).is_none()).map(str::len).sum();
            let find = |known: &[&'static Self]| known.iter().copied().find(|file| file.text == text[start..]);
            if let Some(file) = find(&lock(&KNOWN)) {
                return Ok(file);
            }
            let lines_before = text[..start].lines().count();
            let file = Self::compile(&text[start..]).map_err(|(line, cause)| (lines_before + line, cause))?;
            // Another task may have compiled it meanwhile.
            let mut known = lock(&KNOWN);
            Ok(find(&known).unwrap_or_else(|| *known.push_mut(Box::leak(Box::new(file)))))
        };
        read().map_err(|(line, cause)| RuleError::File { file: "the rule file".into(), line, cause })
    }

    fn compile(text: &str) -> Result<Self, Fault> {
        let name = text.lines().next().and_then(declared_name).ok_or((0, "there is no line '@RULE Name'".into()))?;
        if !is_name(name) {
            return Err((1, "a rule's name is made of letters, digits, hyphens and underscores".into()));
        }
        let ((title, kind), lines) =
            section(text, &["@TABLE", "@TREE"]).ok_or((1, "there is no @TABLE or @TREE".into()))?;
        let (diagram, is_hexagonal) =
            if kind == "@TABLE" { table::read(title, &lines)? } else { (tree::read(title, &lines)?, false) };
        if diagram.next_state([0; 9]) != 0 {
            return Err((title, "it brings empty space to life, which no rule file may".into()));
        }
        let (states, lines) = (diagram.states.into(), |title: &str| section(text, &[title]).unwrap_or_default().1);
        let (names, colours) = (names(&lines("@NAMES"), states), colours(&lines("@COLORS"), states));
        Ok(Self { name: name.into(), text: text.into(), diagram, is_hexagonal, names, colours })
    }
}

/// Reads the number of states.
fn state_count(text: &str) -> Result<u16, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|states| (2..=256).contains(states))
        .ok_or("the number of states is 2 to 256".into())
}

/// Some input, fit to show in a message.
fn quoted(text: &str) -> String {
    format!("'{}'", text.chars().take(40).flat_map(char::escape_debug).collect::<String>())
}
