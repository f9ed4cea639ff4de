//! Rules: one model for every notation, which feeds all engines.

pub(crate) mod diagram;
pub(crate) mod file;
mod hensel;
pub(crate) mod marks;
mod names;
mod parse;
mod print;
mod states;
mod table;
pub(crate) mod wide;

use self::{
    file::RuleFile,
    marks::Marks,
    wide::{Tiling, WideRule},
};
#[cfg(any(feature = "app", test))]
pub(crate) use names::NAMED;
pub(crate) use names::meanings;
pub use parse::RuleError;
pub(crate) use parse::RuleString;
pub(crate) use table::{CENTRE, NEIGHBOURHOODS, Table, bit};

/// The cells that count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Neighbours {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbours {
    const ALL: [Self; 3] = [Self::Moore, Self::Hexagonal, Self::VonNeumann];

    /// Each octal digit is a row of the neighbourhood.
    fn mask(self) -> usize {
        match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
        }
    }

    fn count(self) -> u32 {
        self.mask().count_ones()
    }

    /// The entry of a MAP string that holds this neighbourhood.
    fn map_index(self, cells: usize, is_generations: bool) -> usize {
        // Golly reads the neighbours in reading order, except that for two hexagonal states the bottom row is first.
        let rows = if self == Self::Hexagonal && !is_generations { [0, 1, 2] } else { [2, 1, 0] };
        let bits = rows.into_iter().flat_map(|row| [2, 1, 0].map(|column| 3 * row + column));
        bits.filter(|bit| (self.mask() | CENTRE) >> bit & 1 == 1).fold(0, |index, bit| index << 1 | cells >> bit & 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Notation {
    Counts(Neighbours),
    Map(Neighbours),
    Wolfram(u8),
}

/// What decides a cell's next state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// The table, and with more than two states the decay of Generations.
    Plain,
    /// The table, for which the odd states are alive, and the marks.
    Marked(Marks),
    File(&'static RuleFile),
    Wide(&'static WideRule),
}

/// A rule with 2 to 256 states. The default is Conway's Life.
///
/// It parses from any of Golly's spellings or a well-known name, and prints in one canonical form.
///
/// ```
/// let rule: teralife::Rule = "HighLife".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23");
/// # Ok::<(), teralife::RuleError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Whether the cell is alive next, given which cells are alive now.
    table: Table,
    states: u16,
    notation: Notation,
    family: Family,
}

impl Default for Rule {
    fn default() -> Self {
        let table = Table::from_fn(|cells| cells.count_ones() == 3 || (cells.count_ones() == 4 && cells & CENTRE != 0));
        Self::plain(table, 2, Notation::Counts(Neighbours::Moore))
    }
}

impl Rule {
    fn plain(table: Table, states: u16, notation: Notation) -> Self {
        Self { table, states, notation, family: Family::Plain }
    }

    /// The rule in the text of one of Golly's `.rule` files, which has a `@TABLE` or a `@TREE`. It prints as its name.
    /// Each different text is compiled once, and stays in memory.
    ///
    /// ```
    /// let text = "@RULE Fall\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n010001\n100000";
    /// assert_eq!(teralife::Rule::from_rule_file(text)?.to_string(), "Fall");
    /// # Ok::<(), teralife::RuleError>(())
    /// ```
    pub fn from_rule_file(text: &str) -> Result<Self, RuleError> {
        let file = RuleFile::read(text)?;
        // A saved board would come back under the other rule.
        if !RuleString::may_be_file(&file.name) {
            let cause = format!("its name, {}, already means another rule", file.name);
            return Err(RuleError::File { file: "the rule file".into(), line: 1, cause });
        }
        let notation = Notation::Map(if file.is_hexagonal { Neighbours::Hexagonal } else { Neighbours::Moore });
        Ok(Self { table: Table::default(), states: file.diagram.states, notation, family: Family::File(file) })
    }

    fn of_wide(wide: &'static WideRule) -> Self {
        let notation =
            Notation::Map(if wide.tiling == Tiling::Hexagons { Neighbours::Hexagonal } else { Neighbours::Moore });
        Self { table: Table::default(), states: wide.states, notation, family: Family::Wide(wide) }
    }

    /// The most cells that anything can move in a generation, along a row or a column.
    pub fn range(&self) -> i64 {
        self.wide().map_or(1, |wide| wide.range)
    }

    /// Whether a pattern does the same when it is moved this far. A triangle that moves by one is upside down.
    pub(crate) fn is_the_same_at(&self, dx: i64, dy: i64) -> bool {
        self.wide().is_none_or(|wide| wide.tiling != Tiling::Triangles || (dx ^ dy) & 1 == 0)
    }

    pub(crate) fn wide(&self) -> Option<&'static WideRule> {
        if let Family::Wide(wide) = self.family { Some(wide) } else { None }
    }

    /// The number of states, the dead one included.
    pub fn states(&self) -> u16 {
        self.states
    }

    pub(crate) fn family(&self) -> Family {
        self.family
    }

    /// The text of its rule file, which a saved pattern carries. A built-in one is included, as a different file of
    /// the same name beside the pattern would otherwise replace it.
    pub(crate) fn get_file_text(&self) -> Option<&'static str> {
        let Family::File(file) = self.family else { return None };
        Some(&file.text)
    }

    /// Whether its cells are drawn as hexagons, which have no neighbours to the north-east and the south-west.
    pub fn is_hexagonal(&self) -> bool {
        self.neighbours() == Neighbours::Hexagonal.mask()
    }

    /// The cells round a cell that it can see, as bits of a neighbourhood.
    pub(crate) fn neighbours(&self) -> usize {
        match self.notation {
            Notation::Counts(neighbours) | Notation::Map(neighbours) => neighbours.mask(),
            Notation::Wolfram(_) => Neighbours::Moore.mask(),
        }
    }

    /// Does `work` on its decision diagram, if it is marked or from a file.
    pub(crate) fn with_diagram<T>(&self, work: impl FnOnce(&diagram::Diagram) -> T) -> Option<T> {
        match self.family {
            Family::Plain | Family::Wide(_) => None,
            Family::Marked(marks) => Some(work(&marks.diagram(self.table(0), self.neighbours()))),
            Family::File(file) => Some(work(&file.diagram)),
        }
    }

    /// Whether it does the same after the neighbourhood has had a `change`, such as a reflection.
    pub(crate) fn is_unchanged_by(&self, change: impl Fn(Table) -> Table) -> bool {
        let is_kept = |table: Table| change(table) == table;
        let place = |place: usize| {
            let moved = change(Table::any_of(bit(place)));
            (0..9).find(|&other| moved.get(bit(other))).unwrap_or(place)
        };
        match self.family {
            Family::Plain => is_kept(self.table(0)),
            Family::Marked(_) => is_kept(self.table(0)) && is_kept(Table::any_of(self.neighbours())),
            Family::File(file) => file.diagram.is_unchanged_by(std::array::from_fn(place)),
            Family::Wide(wide) => {
                wide.is_unchanged_by([5, 7].map(|own| place(own) as i64).map(|to| [to % 3 - 1, to / 3 - 1]))
            }
        }
    }

    /// The bits that a state takes.
    pub(crate) fn planes(&self) -> usize {
        self.states.next_power_of_two().ilog2() as usize
    }

    /// The same rule as one table, if it has two states and looks only at the eight nearest cells.
    pub(crate) fn as_plain(&self) -> Option<Self> {
        match self.family {
            Family::Plain if self.states == 2 => Some(*self),
            Family::File(file) if self.states == 2 => {
                let nine = |cells: usize| std::array::from_fn(|place| u8::from(cells & bit(place) != 0));
                let table = Table::from_fn(|cells| file.diagram.next_state(nine(cells)) == 1);
                (!table.get(0)).then(|| Self::plain(table, 2, Notation::Map(Neighbours::Moore)))
            }
            _ => None,
        }
    }

    /// The two-state rule that a History or Super rule is built on.
    pub(crate) fn get_unmarked(&self) -> Option<Self> {
        matches!(self.family, Family::Marked(_)).then(|| Self::plain(self.table, 2, self.notation))
    }

    /// The plain rule that does the same with rows and columns swapped.
    pub(crate) fn transposed(&self) -> Self {
        Self { table: self.table.transposed(), notation: Notation::Map(Neighbours::Moore), ..*self }
    }

    /// Whether even and odd generations follow different tables.
    fn alternates(&self) -> bool {
        self.table.get(0) && !self.table.get(NEIGHBOURHOODS - 1)
    }

    /// The generations after which the same table comes round again.
    pub(crate) fn phases(&self) -> u64 {
        self.wide().map_or(1 + u64::from(self.alternates()), |wide| wide.phases.len() as u64)
    }

    /// The table that takes the board on from `generation`. It always leaves empty space empty.
    ///
    /// Under a B0 rule the background comes alive, for good or on every odd generation. As in Golly, the board
    /// holds the complement of those generations.
    pub(crate) fn table(&self, generation: u64) -> Table {
        let on_complement = || Table::from_fn(|cells| self.table.get(NEIGHBOURHOODS - 1 - cells));
        match (self.table.get(0), self.alternates()) {
            (false, _) => self.table,
            (true, false) => !on_complement(),
            (true, true) if generation.is_multiple_of(2) => !self.table,
            (true, true) => on_complement(),
        }
    }
}
