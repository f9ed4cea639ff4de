//! The canonical printed form of a rule, which is Golly's.

use std::fmt;

use base64::Engine;

use super::{CENTRE, Family, NEIGHBOURHOODS, Neighbours, Notation, Rule, hensel, parse::MAP_BASE64};

impl Rule {
    /// The counts, with any letters, at which a dead (`centre` is 0) or a live cell is alive next.
    fn conditions(&self, neighbours: Neighbours, centre: usize) -> String {
        let condition = |count: u32| {
            let mut matching = (0..NEIGHBOURHOODS)
                .filter(|cells| cells & CENTRE == centre && (cells & neighbours.mask()).count_ones() == count);
            if matching.all(|cells| self.table.get(cells)) {
                return count.to_string();
            }
            let letters = |wanted: bool| -> String {
                let picked =
                    hensel::letters(neighbours, count).filter(|(_, cells)| self.table.get(cells | centre) == wanted);
                picked.map(|(letter, _)| letter).collect()
            };
            match (letters(true), letters(false)) {
                (with, _) if with.is_empty() => String::new(),
                (with, without) if with.len() <= without.len() + 1 => format!("{count}{with}"),
                (_, without) => format!("{count}-{without}"),
            }
        };
        (0..=neighbours.count()).map(condition).collect()
    }

    fn map(&self, neighbours: Neighbours) -> String {
        let mut bytes = vec![0u8; (2 << neighbours.count()) / 8];
        for index in (0..NEIGHBOURHOODS)
            .filter(|&cells| self.table.get(cells))
            .map(|cells| neighbours.map_index(cells, self.states > 2))
        {
            bytes[index / 8] |= 0x80 >> (index % 8);
        }
        MAP_BASE64.encode(bytes)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.family {
            Family::Plain => {}
            Family::Wide(wide) => return f.write_str(&wide.text),
            Family::File(file) => return f.write_str(&file.name),
            Family::Marked(marks) => {
                return match Self::plain(self.table, 2, self.notation) {
                    plain if plain == Self::default() => write!(f, "Life{}", marks.suffix()),
                    plain => write!(f, "{plain}{}", marks.suffix()),
                };
            }
        }
        match self.notation {
            Notation::Wolfram(number) => write!(f, "W{number}"),
            Notation::Map(neighbours) if self.states == 2 => write!(f, "MAP{}", self.map(neighbours)),
            Notation::Map(neighbours) => write!(f, "MAP{}/{}", self.map(neighbours), self.states),
            Notation::Counts(neighbours) => {
                let (birth, survival) = (self.conditions(neighbours, 0), self.conditions(neighbours, CENTRE));
                let suffix = match neighbours {
                    Neighbours::Moore => "",
                    Neighbours::Hexagonal => "H",
                    Neighbours::VonNeumann => "V",
                };
                match self.states {
                    2 => write!(f, "B{birth}/S{survival}{suffix}"),
                    states => write!(f, "{survival}/{birth}/{states}{suffix}"),
                }
            }
        }
    }
}
