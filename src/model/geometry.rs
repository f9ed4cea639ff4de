//! Points, sizes and rectangles, in cells. `x` grows to the right and `y` grows down.

use std::{fmt, str::FromStr};

/// The longest side of a board that is held whole, as on the GPU.
pub const MAX_SIDE: i64 = 1 << 26;

/// No cell lies farther than this from the origin, so that the width of the whole plane is a 64-bit number.
pub(crate) const MAX_COORDINATE: i64 = (1 << 62) - 1;

/// The position of a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

impl Point {
    /// The cell in column `x` of row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub(crate) fn is_within_reach(self) -> bool {
        self.x.unsigned_abs().max(self.y.unsigned_abs()) <= MAX_COORDINATE as u64
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl FromStr for Point {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once(',')
            .and_then(|(x, y)| Some(Self::new(x.trim().parse().ok()?, y.trim().parse().ok()?)))
            .filter(|point| point.is_within_reach())
            .ok_or_else(|| "a position is X,Y: two whole numbers within 2^62 of zero, such as -20,100".into())
    }
}

/// A width and a height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Columns.
    pub width: i64,
    /// Rows.
    pub height: i64,
}

impl Size {
    pub(crate) const RESOLUTIONS: [(&str, Size); 5] = [
        ("720p", Size::new(1280, 720)),
        ("1080p", Size::new(1920, 1080)),
        ("1440p", Size::new(2560, 1440)),
        ("4k", Size::new(3840, 2160)),
        ("8k", Size::new(7680, 4320)),
    ];

    /// `width` columns by `height` rows.
    pub const fn new(width: i64, height: i64) -> Self {
        Self { width, height }
    }

    /// The number of cells, or `u64::MAX` if there are more.
    pub fn area(self) -> u64 {
        (self.width.max(0) as u64).saturating_mul(self.height.max(0) as u64)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Reads `N`, `WxH` or the name of a screen resolution.
impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        if let Some((_, size)) = Self::RESOLUTIONS.iter().find(|(name, _)| *name == text) {
            return Ok(*size);
        }
        let (width, height) = text.split_once(['x', '×']).unwrap_or((&text, &text));
        let side = |text: &str| text.trim().parse::<u32>().ok().filter(|&side| side > 0).map(i64::from);
        side(width).zip(side(height)).map(|(width, height)| Self::new(width, height)).ok_or_else(|| {
            format!("a size is N or WxH with sides from 1 to {MAX_SIDE}, or 720p, 1080p, 1440p, 4k or 8k")
        })
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// Columns.
    pub width: i64,
    /// Rows.
    pub height: i64,
}

impl Rect {
    /// Every cell that there can be.
    pub(crate) const PLANE: Self = Self::new(-MAX_COORDINATE, -MAX_COORDINATE, i64::MAX, i64::MAX);

    /// The rectangle whose top-left cell is `x`, `y`.
    pub const fn new(x: i64, y: i64, width: i64, height: i64) -> Self {
        Self { x, y, width, height }
    }

    /// Where Golly puts a board of this size: its top-left cell is (-floor(W/2), -floor(H/2)).
    pub const fn centred(size: Size) -> Self {
        Self::new(-(size.width / 2), -(size.height / 2), size.width, size.height)
    }

    pub(crate) const fn between(left: i64, top: i64, right: i64, bottom: i64) -> Self {
        Self::new(left, top, right - left, bottom - top)
    }

    pub(crate) const fn cell(at: Point) -> Self {
        Self::new(at.x, at.y, 1, 1)
    }

    /// The top-left cell.
    pub const fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// The width and the height.
    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// The first column past the rectangle.
    pub const fn right(self) -> i64 {
        self.x + self.width
    }

    /// The first row below the rectangle.
    pub const fn bottom(self) -> i64 {
        self.y + self.height
    }

    /// The number of cells.
    pub fn area(self) -> u64 {
        self.size().area()
    }

    /// Whether `at` is one of its cells.
    pub fn contains(self, at: Point) -> bool {
        (self.x..self.right()).contains(&at.x) && (self.y..self.bottom()).contains(&at.y)
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.x <= other.x && self.y <= other.y && other.right() <= self.right() && other.bottom() <= self.bottom()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::between(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        let (left, top) = (self.x.max(other.x), self.y.max(other.y));
        (left < right && top < bottom).then(|| Self::between(left, top, right, bottom))
    }

    pub(crate) fn moved(self, dx: i64, dy: i64) -> Self {
        Self::new(self.x + dx, self.y + dy, self.width, self.height)
    }

    /// There is none if that would overflow.
    #[cfg(feature = "app")]
    pub(crate) fn checked_moved(self, by: Point) -> Option<Self> {
        self.right().checked_add(by.x).and(self.bottom().checked_add(by.y))?;
        Some(Self { x: self.x.checked_add(by.x)?, y: self.y.checked_add(by.y)?, ..self })
    }

    /// With rows and columns swapped.
    pub(crate) fn transposed(self) -> Self {
        Self::new(self.y, self.x, self.height, self.width)
    }

    pub(crate) fn grown(self, margin: i64) -> Self {
        Self::between(self.x - margin, self.y - margin, self.right() + margin, self.bottom() + margin)
    }

    pub(crate) fn points(self) -> impl Iterator<Item = Point> {
        (self.y..self.bottom()).flat_map(move |y| (self.x..self.right()).map(move |x| Point::new(x, y)))
    }

    /// Cuts the rectangle into bands of whole rows that are each worth one transfer.
    pub(crate) fn bands(self) -> impl Iterator<Item = Self> {
        self.split_into_bands(TRANSFER_CELLS)
    }

    /// Cuts the rectangle into bands of whole rows, of about `cell_count` cells each.
    pub(crate) fn split_into_bands(self, cell_count: u64) -> impl Iterator<Item = Self> {
        let rows = (cell_count as i64 / self.width.max(128)).max(1);
        (self.y..self.bottom())
            .step_by(rows as usize)
            .map(move |y| Self::new(self.x, y, self.width, rows.min(self.bottom() - y)))
    }
}

/// Cells in one transfer between host and engine: 4 MiB a bit plane.
const TRANSFER_CELLS: u64 = 1 << 25;

/// Covers `pieces`, which come in reading order, with fewer rectangles that waste little area. They may overlap.
pub(crate) fn coalesce(pieces: impl IntoIterator<Item = Rect>) -> Vec<Rect> {
    /// Moving this many empty cells costs about as much as starting another transfer.
    const FREE_CELLS: u64 = 1 << 18;
    let mut patches: Vec<Rect> = Vec::new();
    let mut wanted: u64 = 0;
    for piece in pieces {
        wanted = piece.area().saturating_add(wanted).min(TRANSFER_CELLS);
        match patches.last_mut() {
            Some(last) if last.union(piece).area() <= (2 * wanted + FREE_CELLS).min(TRANSFER_CELLS) => {
                *last = last.union(piece);
            }
            _ => {
                patches.push(piece);
                wanted = piece.area().min(TRANSFER_CELLS);
            }
        }
    }
    patches
}
