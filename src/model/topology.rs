//! Universes: how large a board is and what lies past its edges.

use std::{fmt, str::FromStr};

use super::geometry::{Point, Rect, Size};

/// What lies past the edge of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// Opposite edges are joined.
    Torus,
    /// Cells that are always dead.
    Dead,
    /// A Klein bottle: a torus whose left and right edges are joined upside down.
    Klein,
    /// A cross-surface: both pairs of edges are joined in reverse.
    Cross,
    /// The top is joined to the left edge and the right to the bottom. The board is square.
    Sphere,
    /// There is no edge: the board grows with the pattern.
    Unbounded,
}

impl Edges {
    /// Every kind.
    pub const ALL: [Self; 6] = [Self::Torus, Self::Dead, Self::Klein, Self::Cross, Self::Sphere, Self::Unbounded];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        ["torus", "dead", "klein", "cross", "sphere", "unbounded"][self as usize]
    }
}

/// How the edges of a board are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joins {
    None,
    Opposite { top_and_bottom: Join, left_and_right: Join },
    Adjacent,
}

/// What happens to the position along an edge on crossing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Join {
    pub reversed: bool,
    pub shift: i64,
}

impl Join {
    const PLAIN: Self = Self { reversed: false, shift: 0 };
    const REVERSED: Self = Self { reversed: true, shift: 0 };

    /// Where position `along` of an edge of `length` cells comes out, crossing down or right (1), or back (-1).
    pub fn cross(self, along: i64, length: i64, direction: i64) -> i64 {
        if self.reversed { length - 1 - along - self.shift } else { along + direction * self.shift }
    }
}

/// A board's size and edges. It parses from and prints as Golly's suffix, such as `:T100,80`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Universe {
    /// A side of 0 is unbounded.
    size: Size,
    joins: Joins,
}

/// A grid that Golly's notation does not allow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad grid '{grid}': {cause}")]
pub struct UniverseError {
    grid: String,
    cause: &'static str,
}

impl Universe {
    /// The infinite plane.
    pub const UNBOUNDED: Self = Self { size: Size::new(0, 0), joins: Joins::None };

    /// A board of `size` cells. A side of 0 makes a torus or a dead edge unbounded that way.
    pub fn new(edges: Edges, size: Size) -> Result<Self, UniverseError> {
        let opposite = |top_and_bottom, left_and_right| Joins::Opposite { top_and_bottom, left_and_right };
        let joins = match edges {
            Edges::Unbounded => return Ok(Self::UNBOUNDED),
            Edges::Dead => Joins::None,
            Edges::Torus => opposite(Join::PLAIN, Join::PLAIN),
            Edges::Klein => opposite(Join::PLAIN, Join::REVERSED),
            Edges::Cross => opposite(Join::REVERSED, Join::REVERSED),
            Edges::Sphere => Joins::Adjacent,
        };
        Self::checked(size, joins).map_err(|cause| UniverseError { grid: size.to_string(), cause })
    }

    /// This universe with other edges or another size. Twists and shifts stay unless the edges change, and the
    /// plane becomes a torus when it is given only a size.
    pub fn with(self, edges: Option<Edges>, size: Option<Size>) -> Result<Self, UniverseError> {
        let size = size.unwrap_or(self.size);
        if self == Self::UNBOUNDED || edges.is_some_and(|edges| edges != self.edges()) {
            return Self::new(edges.unwrap_or(Edges::Torus), size);
        }
        Self::checked(size, self.joins).map_err(|cause| UniverseError { grid: size.to_string(), cause })
    }

    fn checked(size: Size, mut joins: Joins) -> Result<Self, &'static str> {
        let endless = size.width == 0 || size.height == 0;
        match &mut joins {
            _ if size.width < 0 || size.height < 0 => return Err("a side cannot be negative"),
            Joins::Adjacent if endless || size.width != size.height => {
                return Err("a sphere is square; give it one side of at least 1");
            }
            Joins::Opposite { top_and_bottom, left_and_right } => {
                for (join, length) in [(top_and_bottom, size.width), (left_and_right, size.height)] {
                    if endless && *join != Join::PLAIN {
                        return Err("a twisted or shifted grid cannot have a side of 0");
                    }
                    join.shift %= length.max(1);
                    if join.reversed {
                        // Golly's rule: any shift of a twisted edge is 1 on an even side and nothing on an odd one.
                        join.shift = i64::from(join.shift != 0 && length % 2 == 0);
                    }
                }
            }
            _ => {}
        }
        Ok(if size == Size::default() { Self::UNBOUNDED } else { Self { size, joins } })
    }

    /// The board's size. A side of 0 is unbounded.
    pub fn size(self) -> Size {
        self.size
    }

    /// The kind of edge.
    pub fn edges(self) -> Edges {
        match self.joins {
            _ if self == Self::UNBOUNDED => Edges::Unbounded,
            Joins::None => Edges::Dead,
            Joins::Adjacent => Edges::Sphere,
            Joins::Opposite { top_and_bottom, left_and_right } => {
                match (top_and_bottom.reversed, left_and_right.reversed) {
                    (false, false) => Edges::Torus,
                    (true, true) => Edges::Cross,
                    _ => Edges::Klein,
                }
            }
        }
    }

    /// The whole board, unless a side is unbounded.
    pub fn board(self) -> Option<Rect> {
        (self.size.area() > 0).then(|| Rect::centred(self.size))
    }

    pub(crate) fn joins(self) -> Joins {
        self.joins
    }

    /// With rows and columns swapped.
    pub(crate) fn transposed(self) -> Self {
        let joins = match self.joins {
            Joins::Opposite { top_and_bottom, left_and_right } => {
                Joins::Opposite { top_and_bottom: left_and_right, left_and_right: top_and_bottom }
            }
            joins => joins,
        };
        Self { size: Size::new(self.size.height, self.size.width), joins }
    }

    /// Every cell that the universe has.
    pub(crate) fn extent(self) -> Rect {
        self.span(Rect::PLANE)
    }

    /// The board along its bounded sides, and `rect` along the others.
    pub(crate) fn span(self, rect: Rect) -> Rect {
        let board = Rect::centred(self.size);
        let (x, width) = if board.width > 0 { (board.x, board.width) } else { (rect.x, rect.width) };
        let (y, height) = if board.height > 0 { (board.y, board.height) } else { (rect.y, rect.height) };
        Rect::new(x, y, width, height)
    }

    /// The cell from which triangles are counted, as in Golly: a board's corner, or else the origin.
    pub(crate) fn first_triangle(self) -> Point {
        self.board().map_or(Point::default(), Rect::corner)
    }

    /// The cell that stands at `at`, where copies of the board tile the plane. There is none past a dead edge. It takes
    /// a step for each edge on the way.
    pub(crate) fn resolve(self, at: Point) -> Option<Point> {
        let board = self.extent();
        let (mut x, mut y) = (at.x - board.x, at.y - board.y);
        let (width, height) = (board.width, board.height);
        match self.joins {
            _ if board.contains(at) => {}
            Joins::None => return None,
            // Four boards round a corner make a square that repeats, and each is a quarter turn from the last.
            Joins::Adjacent => loop {
                (x, y) = (x.rem_euclid(2 * width), y.rem_euclid(2 * width));
                (x, y) = match (x >= width, y >= width) {
                    (false, false) => break,
                    (_, true) => (2 * width - 1 - y, x),
                    (true, false) => (y, 2 * width - 1 - x),
                };
            },
            Joins::Opposite { top_and_bottom, left_and_right } => loop {
                let (across, down) = (x.div_euclid(width).signum(), y.div_euclid(height).signum());
                if down != 0 {
                    (x, y) = (top_and_bottom.cross(x, width, down), y - down * height);
                } else if across != 0 {
                    (x, y) = (x - across * width, left_and_right.cross(y, height, across));
                } else {
                    break;
                }
            },
        }
        Some(Point::new(board.x + x, board.y + y))
    }

    fn parse(text: &str) -> Result<Self, &'static str> {
        let Some(letter) = text.chars().next() else { return Ok(Self::UNBOUNDED) };
        let sides = &text[letter.len_utf8()..];
        let letter = letter.to_ascii_uppercase();
        if !"PTKCS".contains(letter) {
            return Err("it starts with P (dead edge), T (torus), K (Klein bottle), C (cross-surface) or S (sphere)");
        }
        let (first, second) = sides.split_once(',').unwrap_or((sides, ""));
        let (width, mut top_and_bottom) = parse_side(first)?;
        let (height, mut left_and_right) = if second.is_empty() { (width, Join::PLAIN) } else { parse_side(second)? };
        let joins = [top_and_bottom, left_and_right];
        let twists = joins.iter().filter(|join| join.reversed).count();
        let shifts = joins.iter().filter(|join| join.shift != 0).count();
        if twists > usize::from(letter == 'K') {
            return Err("only a Klein bottle takes a twist (*), on one side");
        }
        if shifts > usize::from("TK".contains(letter)) {
            return Err("only a torus or a Klein bottle takes a shift, on one side");
        }
        if letter == 'K' && joins.iter().any(|join| join.shift != 0 && !join.reversed) {
            return Err("a Klein bottle's shift goes on its twisted (*) side");
        }
        top_and_bottom.reversed |= letter == 'C';
        left_and_right.reversed |= letter == 'C' || (letter == 'K' && twists == 0);
        let joins = match letter {
            'P' => Joins::None,
            'S' => Joins::Adjacent,
            _ => Joins::Opposite { top_and_bottom, left_and_right },
        };
        Self::checked(Size::new(width, height), joins)
    }
}

/// Reads `30`, `30*`, `30+5` or `30*+1`.
fn parse_side(text: &str) -> Result<(i64, Join), &'static str> {
    const FORM: &str = "its sides are whole numbers with a comma between them, as in :T100,80";
    let (length, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let number = |text: &str| if text.is_empty() { Ok(0) } else { text.parse::<i32>().map(i64::from).or(Err(FORM)) };
    let plain = length.strip_suffix('*');
    Ok((number(plain.unwrap_or(length))?, Join { reversed: plain.is_some(), shift: number(shift)? }))
}

impl FromStr for Universe {
    type Err = UniverseError;

    fn from_str(text: &str) -> Result<Self, UniverseError> {
        let grid: String = text.trim().trim_start_matches(':').split_whitespace().collect();
        Self::parse(&grid).map_err(|cause| UniverseError { grid: format!(":{grid}"), cause })
    }
}

impl fmt::Display for Universe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Size { width, height } = self.size;
        let side = |length: i64, join: Join| {
            let shift = if join.shift == 0 { String::new() } else { format!("{:+}", join.shift) };
            format!("{length}{}{shift}", if join.reversed { "*" } else { "" })
        };
        match (self.edges(), self.joins) {
            (Edges::Unbounded, _) => Ok(()),
            (Edges::Cross, _) => write!(f, ":C{width},{height}"),
            (_, Joins::None) => write!(f, ":P{width},{height}"),
            (_, Joins::Adjacent) => write!(f, ":S{width}"),
            (edges, Joins::Opposite { top_and_bottom, left_and_right }) => {
                let letter = if edges == Edges::Klein { 'K' } else { 'T' };
                write!(f, ":{letter}{},{}", side(width, top_and_bottom), side(height, left_and_right))
            }
        }
    }
}
