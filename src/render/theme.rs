//! Colour schemes.

use std::str::FromStr;

use crate::model::rule::{Family, Rule};

/// The colours of a picture. Each is `0xRRGGBB` in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    /// What it is called.
    pub name: &'static str,
    /// Dead cells.
    pub background: u32,
    /// What lies past the edge of a bounded board.
    pub outside: u32,
    /// Every tenth grid line. The others are half as strong.
    pub lines: u32,
    /// Live cells.
    pub live: u32,
    /// A pixel that covers few live cells among many dead ones.
    pub sparse: u32,
    /// State 2 of a Generations rule. Higher states shade towards `oldest`.
    pub dying: u32,
    /// The highest state.
    pub oldest: u32,
    /// Where cells have just been.
    pub trail: u32,
}

const fn theme(
    name: &'static str,
    [background, outside, lines, live, sparse, dying, oldest, trail]: [u32; 8],
) -> Theme {
    Theme { name, background, outside, lines, live, sparse, dying, oldest, trail }
}

impl Theme {
    /// The built-in themes. The first is the default.
    pub const ALL: [Self; 6] = [
        theme("midnight", [0x0a0e1a, 0x1b2130, 0x27324d, 0xe6fbff, 0x1b5c9e, 0x3fa9f5, 0x4a2a8a, 0x2a4fb0]),
        theme("ember", [0x120a08, 0x261c19, 0x3d2820, 0xfff2b8, 0x9e3410, 0xff8a2b, 0x701428, 0x9c2a12]),
        theme("forest", [0x07120c, 0x18241d, 0x1f3a2a, 0xdcffb0, 0x1c7040, 0x4fc36b, 0x14504f, 0x136340]),
        theme("paper", [0xfaf7f0, 0xdedad0, 0xcbc5b5, 0x14171f, 0x8fa6c8, 0xc8502e, 0xf0cf96, 0xbcd0ec]),
        // Yellow, orange and blue from Okabe and Ito's palette, which also differ in lightness.
        theme("colour-blind", [0x000000, 0x242424, 0x383838, 0xf0e442, 0x0072b2, 0x56b4e9, 0x004068, 0x005a8e]),
        theme("golly", [0x303030, 0x484848, 0x606060, 0xffffff, 0x808080, 0xff8000, 0x801010, 0x606060]),
    ];
}

impl Theme {
    /// Far out, where cells keep changing.
    pub(crate) fn hot(&self) -> u32 {
        match self.name {
            "ember" => 0xffd84d,
            "paper" => 0xd8431a,
            "colour-blind" => 0xd55e00,
            _ => 0xff8c32,
        }
    }

    /// The colour of each of a rule's states.
    pub(crate) fn state_colours(&self, rule: &Rule) -> Vec<u32> {
        let colour = |state: u16| match state {
            0 => self.background,
            1 => self.live,
            _ => mixed(self.dying, self.oldest, f32::from(state - 2) / f32::from((rule.states() - 3).max(1))),
        };
        rule.colours().unwrap_or_else(|| (0..rule.states()).map(colour).collect())
    }

    /// For a board under `rule`. A rule's own colours are made for its own background, or for any dark one.
    pub(crate) fn under(self, rule: &Rule) -> Self {
        let Some(colours) = rule.colours() else { return self };
        let is_light = |colour: u32| colour >> 8 & 0xff > 0x80;
        let mean =
            (0..).zip(&colours[2..]).fold(colours[1], |mean, (seen, &next)| mixed(mean, next, 1.0 / (seen + 1) as f32));
        // Of all a pattern's marks, most are its history.
        let dying = if matches!(rule.family(), Family::Marked(_)) { colours[2] } else { mean };
        let base = match is_light(self.background) || is_light(colours[0]) {
            true => Self { background: colours[0], lines: mixed(colours[0], 0x808080, 0.5), ..self },
            false => self,
        };
        Self { live: colours[1], dying, sparse: mixed(base.background, mixed(dying, colours[1], 0.3), 0.6), ..base }
    }
}

/// The colour that is a `share` of the way from one to the other.
fn mixed(from: u32, to: u32, share: f32) -> u32 {
    let [from, to] = [from, to].map(|colour| colour.to_le_bytes().map(f32::from));
    u32::from_le_bytes(std::array::from_fn(|channel| {
        (from[channel] + (to[channel] - from[channel]) * share).round() as u8
    }))
}

impl Default for Theme {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl FromStr for Theme {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|theme| theme.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("the themes are {}", Self::ALL.map(|theme| theme.name).join(", ")))
    }
}
