//! A `@TABLE` section: transitions, with variables and symmetries. The first that matches applies.

use std::collections::BTreeMap;

use super::{
    Fault, Line, quoted, state_count,
    transitions::{Set, Transitions},
};
use crate::model::rule::diagram::Diagram;

struct Neighbourhood {
    name: &'static str,
    /// The cell, and then its neighbours in a ring.
    places: &'static [usize],
    /// Besides `none` and `permute`: each with its number of turns, and whether it has their mirror images too.
    symmetries: &'static [(&'static str, usize, bool)],
}

const NEIGHBOURHOODS: [Neighbourhood; 4] = [
    Neighbourhood {
        name: "vonNeumann",
        places: &[4, 1, 5, 7, 3],
        symmetries: &[("rotate4", 4, false), ("rotate4reflect", 4, true), ("reflect_horizontal", 1, true)],
    },
    Neighbourhood {
        name: "Moore",
        places: &[4, 1, 2, 5, 8, 7, 6, 3, 0],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate8", 8, false),
            ("rotate4reflect", 4, true),
            ("rotate8reflect", 8, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    Neighbourhood {
        name: "hexagonal",
        places: &[4, 1, 5, 8, 7, 3, 0],
        symmetries: &[("rotate2", 2, false), ("rotate3", 3, false), ("rotate6", 6, false), ("rotate6reflect", 6, true)],
    },
    Neighbourhood { name: "oneDimensional", places: &[4, 3, 5], symmetries: &[("reflect", 2, false)] },
];

#[derive(Clone, Copy)]
enum Symmetry {
    Turns { count: usize, reflects: bool },
    Permute,
}

#[derive(Default)]
struct Reader<'a> {
    states: Option<u16>,
    neighbourhood: Option<&'static Neighbourhood>,
    symmetry: Option<Symmetry>,
    /// Each one's states in the order given, and as a set.
    variables: BTreeMap<&'a str, (Vec<u8>, Set)>,
    transitions: Transitions,
    has_begun: bool,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), String> {
        if let Some((key, value)) = line.split_once(':') {
            return self.setting(&key.trim().to_lowercase(), value.trim());
        }
        let (Some(states), Some(neighbourhood), Some(symmetry)) = (self.states, self.neighbourhood, self.symmetry)
        else {
            return Err("n_states, neighborhood and symmetries come first".into());
        };
        self.has_begun = true;
        if let Some(rest) = line.strip_prefix("var").filter(|rest| rest.starts_with([' ', '\t'])) {
            return self.variable(rest);
        }
        let (count, mut words) = (neighbourhood.places.len() + 1, words(line));
        if words.len() < count
            && states <= 10
            && line.starts_with(|next: char| next.is_ascii_digit())
            && !line.contains(',')
        {
            words = line.matches(|next: char| !next.is_whitespace()).collect();
        }
        // As in Golly, what follows a whole transition is passed over.
        let cause = || format!("a transition is the cell, {} neighbours and the next state", count - 2);
        self.transition(words.get(..count).ok_or_else(cause)?, symmetry)
    }

    fn setting(&mut self, key: &str, value: &str) -> Result<(), String> {
        match (key, self.neighbourhood) {
            ("n_states" | "neighborhood" | "neighbourhood", _) if self.has_begun => {
                return Err(format!("{key} comes before the variables and the transitions"));
            }
            ("n_states", _) => self.states = Some(state_count(value)?),
            ("neighborhood" | "neighbourhood", _) => {
                let found = NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(value));
                let known = NEIGHBOURHOODS.each_ref().map(|known| known.name).join(", ");
                self.neighbourhood =
                    Some(found.ok_or(format!("the neighbourhood {} is none of {known}", quoted(value)))?);
                self.symmetry = None;
            }
            ("symmetries", None) => return Err("neighborhood comes before symmetries".into()),
            ("symmetries", Some(Neighbourhood { symmetries, .. })) => {
                let turns = symmetries.iter().chain(&[("none", 1, false)]);
                let turns = turns.map(|&(name, count, reflects)| (name, Symmetry::Turns { count, reflects }));
                let all: Vec<(&str, Symmetry)> = turns.chain([("permute", Symmetry::Permute)]).collect();
                let found = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
                let known = all.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
                self.symmetry = Some(found.ok_or(format!("the symmetry {} is none of {known}", quoted(value)))?.1);
            }
            _ => return Err(format!("{} is not n_states, neighborhood or symmetries", quoted(key))),
        }
        Ok(())
    }

    fn state(&self, word: &str) -> Result<u8, String> {
        // As in Golly, punctuation after a number is ignored, such as the bracket in `{2]`.
        let digits = word.trim_end_matches(|next: char| next.is_ascii_punctuation());
        let state =
            digits.parse::<u64>().map_err(|_| format!("{} is no state, and no variable so far", quoted(word)))?;
        let is_known = self.states.is_some_and(|states| state < states.into());
        is_known.then_some(state as u8).ok_or_else(|| format!("there is no state {state}"))
    }

    fn variable(&mut self, text: &'a str) -> Result<(), String> {
        let [name, members @ ..] = &words(text)[..] else { return Err("a variable reads var a={0,1}".into()) };
        let (mut states, mut set) = (Vec::<u8>::new(), Set::default());
        for member in members {
            let more = self
                .variables
                .get(member)
                .map_or_else(|| self.state(member).map(|state| vec![state]), |known| Ok(known.0.clone()))?;
            states.extend(more.into_iter().filter(|&state| set.insert(state)));
        }
        if states.is_empty() {
            return Err("a variable reads var a={0,1}".into());
        }
        self.variables.insert(name, (states, set));
        Ok(())
    }

    /// A variable that is there twice has one state throughout. Golly tries the first by name fastest.
    fn transition(&mut self, words: &[&str], symmetry: Symmetry) -> Result<(), String> {
        let is_repeated = |word: &str| words.iter().filter(|&&other| other == word).count() > 1;
        let bound = words.iter().filter(|word| is_repeated(word)).filter_map(|word| self.variables.get_key_value(word));
        let bound: BTreeMap<&str, &[u8]> = bound.map(|(&name, (states, _))| (name, &states[..])).collect();
        let choices = bound.values().fold(1usize, |count, states| count.saturating_mul(states.len()));
        self.transitions.afford(choices)?;
        for choice in 0..choices {
            let set_of = |word: &&str| match self.variables.get(word) {
                Some((states, _)) if bound.contains_key(word) => {
                    let faster: usize = bound.range(..*word).map(|(_, states)| states.len()).product();
                    Ok(Set::of(states[choice / faster % states.len()]))
                }
                Some(&(_, set)) => Ok(set),
                None => self.state(word).map(Set::of),
            };
            let sets: Vec<Set> = words.iter().map(set_of).collect::<Result<_, _>>()?;
            let [own, ring @ .., next] = &sets[..] else { unreachable!("a transition has at least four words") };
            let next = next.only().ok_or("the next state is a state, or a variable that the transition has used")?;
            let Symmetry::Turns { count, reflects } = symmetry else {
                self.transitions.add(*own, ring, true, next)?;
                continue;
            };
            for start in (0..ring.len()).step_by(ring.len() / count) {
                for stride in [1, ring.len() - 1].into_iter().take(1 + usize::from(reflects)) {
                    let turned: Vec<Set> = (0..ring.len()).map(|at| ring[(start + at * stride) % ring.len()]).collect();
                    self.transitions.add(*own, &turned, false, next)?;
                }
            }
        }
        Ok(())
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split(|next: char| next.is_whitespace() || ",={}".contains(next)).filter(|word| !word.is_empty()).collect()
}

/// `line` without a trailing `//` remark or semicolon.
fn trim_remark(line: &str) -> &str {
    line.split_once("//").map_or(line, |(code, _)| code).trim_end_matches([';', ' ', '\t'])
}

/// Gives the diagram, and whether its cells are hexagons.
pub(super) fn read(title: usize, lines: &[Line]) -> Result<(Diagram, bool), Fault> {
    let mut reader = Reader::default();
    let mut lines: Vec<Line> = lines.iter().map(|&(number, line)| (number, trim_remark(line))).collect();
    lines.retain(|(_, line)| !line.is_empty());
    // Golly applies the last symmetry to every transition.
    let is_symmetry =
        |(_, line): &Line| line.split_once(':').is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case("symmetries"));
    if let Some(last) = lines.iter().copied().rfind(is_symmetry) {
        lines.iter_mut().filter(|line| is_symmetry(line)).for_each(|line| *line = last);
    }
    lines.iter().try_for_each(|&(number, line)| reader.line(line).map_err(|cause| (number, cause)))?;
    let (Some(states), Some(Neighbourhood { name, places, .. })) = (reader.states, reader.neighbourhood) else {
        return Err((title, "the table needs n_states, neighborhood and symmetries".into()));
    };
    Ok((reader.transitions.diagram(states, places).map_err(|cause| (title, cause))?, *name == "hexagonal"))
}
