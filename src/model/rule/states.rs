//! What a rule's states are called, how they look, and what they become under another rule.

use super::{Family, Rule};

/// Golly's colours for state 0, and for the first and the last of the others, where a rule file gives only some.
const USUAL_COLOURS: [u32; 3] = [0x303030, 0xff0000, 0xffff00];

impl Rule {
    /// What the rule calls a state, if anything.
    pub fn state_name(&self, state: u8) -> Option<&'static str> {
        match self.family {
            _ if u16::from(state) >= self.states => None,
            Family::Plain | Family::Wide(_) => Some(["dead", "alive", "dying"][usize::from(state).min(2)]),
            Family::Marked(marks) => Some(marks.name_and_colour(state).0),
            Family::File(file) => file.names[usize::from(state)].as_deref(),
        }
    }

    /// The colour of each state as `0xRRGGBB`, if the rule has its own. Otherwise the theme decides.
    pub fn colours(&self) -> Option<Vec<u32>> {
        let [dead, first, last] = USUAL_COLOURS;
        let usual = |state: u32| match state {
            0 => dead,
            _ => first + (((last - first) >> 8) * (state - 1) / u32::from(self.states - 2).max(1)) * 256,
        };
        match self.family {
            Family::Plain | Family::Wide(_) => None,
            Family::Marked(marks) => Some((0..self.states).map(|state| marks.name_and_colour(state as u8).1).collect()),
            Family::File(file) if file.colours[1..].iter().all(Option::is_none) => None,
            Family::File(file) => {
                Some((0..).zip(&file.colours).map(|(state, given)| given.unwrap_or(usual(state))).collect())
            }
        }
    }

    /// What a cell in one of this rule's states is under another. Marks that the `other` lacks are dropped.
    pub(crate) fn state_under(&self, other: &Self, state: u8) -> Option<u8> {
        let is_known = u16::from(state) < other.states;
        match (self.family, other.family) {
            (Family::Marked(_), Family::Marked(_) | Family::File(_)) if is_known => Some(state),
            (Family::Marked(_), _) => Some(state % 2),
            _ => is_known.then_some(state),
        }
    }
}
