//! How a board's edges are joined on the device. `shaders/edges.wgsl` explains the ways.

use std::ops::Range;

use super::layout::{HALO, Layout, STAGGER, TEXEL_CELLS};
use crate::{
    dense::BoardSpec,
    model::topology::{Edges, Join, Joins},
};

/// A board of this many cells, a little over 4k, takes at most two dispatches a pass.
pub(super) const SCREEN_CELLS: u64 = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joining {
    /// Nothing lies past the edges.
    None,
    /// The step kernel reads across them. A tube wraps only one way.
    Wrapped { across: bool, down: bool },
    /// The halo is filled before a pass, and its cells evolve there just as they do on the board.
    Halo,
    /// They do not, so the halo is good for one generation only.
    ShallowHalo,
    /// The same, but it is copied round the board in the source texture. That is a dispatch more, and a load fewer a row.
    Margin,
}

impl Joining {
    pub fn of(BoardSpec { rule, universe, frame }: BoardSpec) -> Self {
        let size = universe.size();
        // The kernel moves cells within their words and never between them, finds the copies of the far side in
        // one texel, and takes rows in pairs. Every screen size and power of two from 32 allows that.
        let width_suits =
            size.width >= 2 * STAGGER && size.width % 4 == 0 && !(1..STAGGER).contains(&(size.width % TEXEL_CELLS));
        let height_suits = size.height >= HALO && size.height % 2 == 0;
        let (across, down) = (size.width > 0, size.height > 0);
        match (universe.edges(), universe.joins()) {
            // A wide rule follows the joins itself.
            (_, joins) if joins == Joins::None || rule.wide().is_some() => Self::None,
            (_, Joins::Opposite { top_and_bottom, left_and_right })
                if [top_and_bottom, left_and_right] == [Join::default(); 2]
                    && (width_suits || !across)
                    && (height_suits || !down) =>
            {
                Self::Wrapped { across, down }
            }
            (Edges::Torus | Edges::Klein, Joins::Opposite { top_and_bottom, left_and_right })
                if (!top_and_bottom.reversed || rule.is_unchanged_by(|table| table.mirrored()))
                    && (!left_and_right.reversed || rule.is_unchanged_by(|table| table.upside_down())) =>
            {
                Self::Halo
            }
            _ if frame.area() > SCREEN_CELLS => Self::Margin,
            _ => Self::ShallowHalo,
        }
    }

    /// The value of a `RIM_` constant in activity.wgsl.
    pub fn rim(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Wrapped { .. } | Self::Halo => 1,
            Self::ShallowHalo | Self::Margin => 2,
        }
    }

    /// The tiles that may wake at once when anything changes near an edge.
    pub fn rim_tiles(self, layout: &Layout) -> u64 {
        if self == Self::None { 0 } else { 3 * (layout.columns + layout.rows_of_tiles()) as u64 }
    }

    pub fn has_halo(self) -> bool {
        matches!(self, Self::Halo | Self::ShallowHalo | Self::Margin)
    }

    /// Whether a pass is only one generation.
    pub fn is_shallow(self) -> bool {
        matches!(self, Self::ShallowHalo | Self::Margin)
    }

    /// How many cells deep the halo is filled.
    pub fn reach(self) -> i64 {
        if self.is_shallow() { 1 } else { HALO }
    }

    /// The texels that edges.wgsl numbers, for whichever texture has more.
    pub fn halo_texels(self, layout: &Layout) -> u64 {
        let sides = |parity: usize| {
            let [first, last] = [HALO, (self != Self::Margin).into()]
                .map(|inside| Layout::column_of(layout.size.width - inside, parity));
            2 + last - first.max(1)
        };
        u64::from(self.has_halo()) * (2 * HALO * layout.columns + sides(0).max(sides(1)) * layout.size.height) as u64
    }

    /// The x at which texture `parity` holds cells or copies of them, as `wrapped_span` in edges.wgsl gives it.
    pub fn span(self, width: i64, parity: usize) -> Range<i64> {
        match (self, parity) {
            (Self::Wrapped { across: true, .. }, 0) => -STAGGER - HALO..width,
            (Self::Wrapped { across: true, .. }, _) => -STAGGER..width + HALO,
            _ => 0..width,
        }
    }
}
