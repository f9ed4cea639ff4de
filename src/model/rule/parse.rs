//! Reads a rule in any of its spellings.

use std::str::FromStr;

use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};

use super::{CENTRE, Family, Neighbours, Notation, Rule, Table, file, hensel, marks::Marks, names, wide::WideRule};
use crate::model::topology::{Universe, UniverseError};

/// Base64 as MAP rules use it: no padding, and spare bits that may hold anything.
pub(super) const MAP_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Why a rule cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    /// The notation is broken.
    #[error("bad rule '{}' at '{}' (character {}): {cause}", .rule.escape_default(), .part.escape_default(), .at + 1)]
    Syntax {
        /// The rule as it was given.
        rule: String,
        /// The part that is wrong.
        part: String,
        /// The index of that part's first character.
        at: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// The rule belongs to a family that is not run.
    #[error("'{}' is {family}, which teralife does not run; use a rule such as B3/S23, or open it in Golly", .rule.escape_default())]
    Unsupported {
        /// The rule as it was given.
        rule: String,
        /// Its family.
        family: &'static str,
    },
    /// No rule that is built in has this name, and no rule file was found for it.
    #[error("no rule is called '{}'{}", .rule.escape_default(), match .searched.as_str() {
        "" => "; rules look like B3/S23, and any other needs its .rule file".into(),
        places => format!(": it is not built in, and {rule}.rule is not in {places}"),
    })]
    Missing {
        /// The name.
        rule: String,
        /// The places that were searched for its file.
        searched: String,
    },
    /// A rule file is broken, or past a limit.
    #[error("{file}: line {line}: {cause}")]
    File {
        /// The file, or what else the text came from.
        file: String,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The grid after the colon is broken.
    #[error(transparent)]
    Grid(#[from] UniverseError),
}

/// All that a rule string says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RuleString {
    pub rule: Rule,
    pub universe: Option<Universe>,
}

impl RuleString {
    /// The rule's own text, and the grid after its colon.
    pub fn split(text: &str) -> (&str, Result<Option<Universe>, UniverseError>) {
        let (name, grid) = text.split_once(':').map_or((text, None), |(name, grid)| (name, Some(grid)));
        (name.trim(), grid.map(str::parse).transpose())
    }

    /// Whether a rule file that has this `name` would mean it, as in Golly: it is no notation that Golly reads.
    pub fn may_be_file(name: &str) -> bool {
        let is_alias = names::look_up(name).is_some_and(|meaning| !meaning.starts_with("Life"))
            && !name.eq_ignore_ascii_case("Life");
        file::is_name(name) && (is_alias || !parse(name).is_ok_and(|rule| !matches!(rule.family, Family::File(_))))
    }
}

impl FromStr for RuleString {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let (name, universe) = Self::split(text);
        Ok(Self { rule: parse(name)?, universe: universe? })
    }
}

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        parse(text.trim())
    }
}

fn parse(text: &str) -> Result<Rule, RuleError> {
    let text = names::look_up(text).unwrap_or(text);
    let marked = Marks::ALL.into_iter().find_map(|marks| {
        let (base, suffix) = text.split_at_checked(text.len().checked_sub(marks.suffix().len())?)?;
        let base = suffix.eq_ignore_ascii_case(marks.suffix()).then(|| unmarked(base).ok())??;
        (base.states == 2 && base.family == Family::Plain).then_some(Rule {
            states: marks.states(),
            family: Family::Marked(marks),
            ..base
        })
    });
    match marked {
        Some(rule) if rule.alternates() => {
            Err(RuleError::Unsupported { rule: text.into(), family: "a marked rule that has B0 and not S8" })
        }
        Some(rule) => Ok(rule),
        None => unmarked(text),
    }
}

fn unmarked(text: &str) -> Result<Rule, RuleError> {
    let text = names::look_up(text).unwrap_or(text);
    if text == "WireWorld" {
        return Rule::from_rule_file(file::WIREWORLD);
    }
    let reader = Reader { text, chars: text.to_ascii_lowercase().chars().collect(), at: 0 };
    let rule = match reader.chars[..] {
        [] => return Err(reader.fault(0, "it is empty; Conway's Life is B3/S23")),
        ['r', '0'..='9', ..] | ['0'..='9', ..] if text.contains(',') && !text.starts_with("3D") => {
            return WideRule::read(text).map(Rule::of_wide);
        }
        ['m', 'a', 'p', ..] => reader.map()?,
        ['w', '0'..='9', ..] => reader.wolfram()?,
        _ => match unsupported_family(&reader.chars) {
            Some(family) => return Err(RuleError::Unsupported { rule: text.into(), family }),
            None if starts_as_counts(&reader.chars) => reader.counts()?,
            None => return Err(RuleError::Missing { rule: text.into(), searched: String::new() }),
        },
    };
    if rule.states > 2 && rule.table.get(0) {
        return Err(RuleError::Unsupported { rule: text.into(), family: "a Generations rule with B0" });
    }
    Ok(rule)
}

fn starts_as_counts(chars: &[char]) -> bool {
    matches!(
        chars,
        ['0'..='9' | '/', ..] | ['b' | 's'] | ['b' | 's', '0'..='9' | '/' | '_' | ' ', ..] | ['g' | 'c', '0'..='9', ..]
    ) || matches!(chars, ['b', 's', rest @ ..] | ['s', 'b', rest @ ..] if rest.first().is_none_or(char::is_ascii_digit))
}

fn unsupported_family(chars: &[char]) -> Option<&'static str> {
    let text: String = chars.iter().collect();
    match chars {
        ['3', 'd', ..] => Some("a three-dimensional rule"),
        _ if text.ends_with("investigator") => Some("an Investigator rule"),
        _ if ["jvn29", "nobili32", "hutton32"].contains(&text.as_str()) => Some("one of Golly's JvN rules"),
        _ if !starts_as_counts(chars) => None,
        [.., 'l'] | [.., 'l', 'e' | 'v' | 'i' | 'o'] => Some("a triangular rule"),
        _ => None,
    }
}

struct Reader<'a> {
    text: &'a str,
    /// The text in lower case.
    chars: Vec<char>,
    at: usize,
}

impl Reader<'_> {
    /// An error about the characters from `from` up to the cursor, or the one at `from`.
    fn fault(&self, from: usize, cause: impl Into<String>) -> RuleError {
        let part = self.text.chars().skip(from).take(self.at.saturating_sub(from).max(1)).collect();
        RuleError::Syntax { rule: self.text.into(), part, at: from, cause: cause.into() }
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let next = self.chars.get(self.at).copied().filter(|&next| wanted(next))?;
        self.at += 1;
        Some(next)
    }

    fn number(&mut self) -> Option<u32> {
        std::iter::from_fn(|| self.take(|next| next.is_ascii_digit())).collect::<String>().parse().ok()
    }

    fn states(&mut self) -> Result<u16, RuleError> {
        let from = self.at;
        let states = self.number().filter(|states| (2..=256).contains(states));
        states.map(|states| states as u16).ok_or_else(|| self.fault(from, "the number of states is 2 to 256"))
    }

    fn finish(&self, rule: Rule) -> Result<Rule, RuleError> {
        match self.chars.get(self.at) {
            None => Ok(rule),
            Some(_) => Err(self.fault(self.at, "this has no meaning here; rules look like B3/S23 or 345/2/4")),
        }
    }

    fn wolfram(mut self) -> Result<Rule, RuleError> {
        self.at = 1;
        let number = self.number().and_then(|number| u8::try_from(number).ok()).filter(|number| number % 2 == 0);
        let number = number.ok_or_else(|| self.fault(1, "a Wolfram rule is an even number from 0 to 254"))?;
        // Live cells stay, and each row grows from the row above it.
        let table = Table::from_fn(|cells| cells & CENTRE != 0 || number >> (cells >> 6) & 1 == 1);
        self.finish(Rule::plain(table, 2, Notation::Wolfram(number)))
    }

    fn map(mut self) -> Result<Rule, RuleError> {
        let data = &self.text[3..];
        let decoded = Neighbours::ALL.into_iter().find_map(|neighbours| {
            let (encoded, rest) = data.split_at_checked((2usize << neighbours.count()).div_ceil(6))?;
            let bytes = MAP_BASE64.decode(encoded).ok().filter(|bytes| bytes.len() * 8 == 2 << neighbours.count())?;
            let rest = rest.trim_start_matches('=');
            (rest.is_empty() || rest.starts_with('/') && rest.len() <= 4).then_some((neighbours, bytes, rest))
        });
        let (neighbours, bytes, rest) =
            decoded.ok_or_else(|| self.fault(3, "MAP is followed by 86, 22 or 6 base64 characters"))?;
        self.at = self.text.len() - rest.len();
        let states = if self.take(|next| next == '/').is_some() { self.states()? } else { 2 };
        let table = Table::from_fn(|cells| {
            let index = neighbours.map_index(cells, !rest.is_empty());
            bytes[index / 8] << (index % 8) & 0x80 != 0
        });
        self.finish(Rule::plain(table, states, Notation::Map(neighbours)))
    }

    /// Reads up to three fields (birth, survival and states), each named by a letter or by its place.
    fn counts(mut self) -> Result<Rule, RuleError> {
        let neighbours = match self.chars.iter().rfind(|next| "hv".contains(**next)) {
            Some('h') => Neighbours::Hexagonal,
            Some(_) => Neighbours::VonNeumann,
            None => Neighbours::Moore,
        };
        // Bare digits are survival first, unless the other field is named as survival.
        let bare_order = if self.chars.contains(&'s') || self.chars[0] == 'b' { "bsc" } else { "sbc" };
        let (mut birth, mut survival, mut states) = (Table::default(), Table::default(), 2);
        let mut seen = String::new();
        loop {
            let from = self.at;
            let named = self.take(|next| "bscg".contains(next)).map(|name| if name == 'g' { 'c' } else { name });
            let field = named.or_else(|| bare_order.chars().find(|&name| !seen.contains(name)));
            match field.filter(|&name| !seen.contains(name)) {
                Some('b') => birth = self.conditions(neighbours)?,
                Some('s') => survival = self.conditions(neighbours)?,
                Some(_) => states = self.states()?,
                None => return Err(self.fault(from, "birth, survival and states are each given once")),
            }
            seen.extend(field);
            let separated = std::iter::from_fn(|| self.take(|next| next == ' ')).count() > 0;
            let separated = self.take(|next| "/_".contains(next)).is_some() || separated;
            while self.take(|next| next == ' ').is_some() {}
            if !separated && !self.chars.get(self.at).is_some_and(|&next| "bscg".contains(next)) {
                break;
            }
        }
        if seen.len() == 1 && self.chars[0].is_ascii_digit() {
            return Err(self.fault(0, "say which counts are birth and which survival, as in B3/S23"));
        }
        self.take(|next| "hv".contains(next));
        let table = Table::from_fn(|cells| if cells & CENTRE == 0 { birth.get(cells) } else { survival.get(cells) });
        self.finish(Rule::plain(table, states, Notation::Counts(neighbours)))
    }

    /// Reads neighbour counts, each with any of Hensel's letters.
    fn conditions(&mut self, neighbours: Neighbours) -> Result<Table, RuleError> {
        let mut table = Table::default();
        // For each count so far: whether it had a minus, and whether it had letters.
        let mut forms: [Option<(bool, bool)>; 9] = [None; 9];
        while let Some(count) = self.take(|next| next.is_ascii_digit()).and_then(|digit| digit.to_digit(10)) {
            if count > neighbours.count() {
                return Err(self.fault(self.at - 1, format!("a cell has at most {} neighbours", neighbours.count())));
            }
            let from = self.at - 1;
            let all = Table::from_fn(|cells| (cells & neighbours.mask()).count_ones() == count);
            let except = self.take(|next| next == '-').is_some();
            let mut picked = Table::default();
            while let Some(letter) = self.take(|next| "aceijkmnopqrtwyz".contains(next)) {
                let example = hensel::letters(neighbours, count).find(|&(known, _)| known == letter);
                let Some((_, example)) = example else {
                    let known: String = hensel::letters(neighbours, count).map(|(known, _)| known).collect();
                    let cause = match neighbours {
                        Neighbours::VonNeumann => "V rules take no letters".into(),
                        _ if known.is_empty() => format!("{count} takes no letters"),
                        _ => format!("the letters for {count} are {known}"),
                    };
                    return Err(self.fault(self.at - 1, cause));
                };
                picked = picked | hensel::arrangements(neighbours, example);
            }
            if except && picked.is_empty() {
                return Err(self.fault(self.at - 1, "a minus is followed by the letters to leave out"));
            }
            let form = (except, !picked.is_empty());
            if forms[count as usize].replace(form).is_some_and(|earlier| earlier != form || except) {
                return Err(self.fault(from, format!("{count} is given twice, in ways that programs read differently")));
            }
            table = table | if except || picked.is_empty() { all & !picked } else { picked };
        }
        Ok(table)
    }
}
