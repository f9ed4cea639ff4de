//! What can go wrong with a simulation.

use crate::{
    dense::EngineError,
    formats::PatternError,
    model::{geometry::Size, progress::Cancelled, rule::Rule},
};

/// Why a simulation could not do what was asked. Unless the device failed, its board is still whole.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The engine cannot hold the board, or has failed.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// A pattern cannot be read or written.
    #[error(transparent)]
    Pattern(#[from] PatternError),
    /// The work was cancelled.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// Cells lie outside a bounded board.
    #[error("the pattern does not fit on a {board} board; it needs a size of {needed}")]
    DoesNotFit {
        /// The board's size.
        board: Size,
        /// The smallest board that holds the cells where they are.
        needed: Size,
    },
    /// A cell is in a state that the rule does not have.
    #[error("the pattern has cells in state {state}, but {rule} has only {} states; give the rule that it was made for", .rule.states())]
    NoSuchState {
        /// The highest state in the pattern.
        state: u8,
        /// The rule.
        rule: Box<Rule>,
    },
    /// An unbounded pattern has grown as far as the engine can follow.
    #[error("stopped at generation {generation}, where the pattern outgrew the engine: {cause}")]
    Outgrown {
        /// The generation that the board is at.
        generation: u64,
        /// The limit that was met.
        cause: EngineError,
    },
    /// Its objects cannot be counted.
    #[error("cannot count the objects: {0}")]
    Uncountable(String),
    /// The generation count would overflow.
    #[error("generations are counted only up to {}", u64::MAX)]
    TooManyGenerations,
    /// A picture is empty or too large.
    #[error("cannot draw {size} pixels: a picture has at most {side} along a side and {pixels} in all")]
    PictureSize {
        /// The size that was asked for.
        size: Size,
        /// The longest side.
        side: i64,
        /// The most pixels.
        pixels: u64,
    },
}
