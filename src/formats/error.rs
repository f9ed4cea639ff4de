//! What can go wrong in reading or writing a pattern.

use std::io;

use crate::model::{progress::Cancelled, rule::RuleError};

/// Why a pattern cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    /// The content is broken, is no pattern, or is past a limit.
    #[error("{file}: line {line}: {cause}")]
    Content {
        /// The file, or what else the bytes came from.
        file: String,
        /// The line, counted from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
    },
    /// The rule that the pattern names is not to be found, or cannot be run.
    #[error("{file}: {cause}")]
    Rule {
        /// The pattern's file.
        file: String,
        /// What is wrong with the rule.
        cause: RuleError,
    },
    /// The system refused.
    #[error("cannot {action} {file}: {cause}")]
    Io {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        file: String,
        /// The system's error.
        cause: io::Error,
    },
    /// No file or built-in pattern has this name.
    #[error("no file or built-in pattern is called '{name}'; the nearest built-in is '{nearest}'")]
    UnknownName {
        /// The name that was asked for.
        name: String,
        /// The built-in name that is most like it.
        nearest: &'static str,
    },
    /// The format that a file's name asks for cannot hold the board.
    #[error("cannot write {file}: {cause}")]
    Unsuitable {
        /// The file.
        file: String,
        /// What the format lacks, and which to use.
        cause: String,
    },
    /// The work was cancelled.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
