//! The options that describe a board and a window, whether they come from a command line or from a page's address.

#[cfg(any(target_family = "wasm", test))]
pub(crate) mod address;
pub(crate) mod board;
pub(crate) mod engine;
pub(crate) mod rule;
pub(crate) mod view;
pub(crate) mod window;

use std::num::NonZeroU64;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::model::count::parse_count;

/// Takes any of `all` by its name.
pub(crate) fn one_of<T: Copy + Send + Sync + 'static, const COUNT: usize>(
    all: [T; COUNT],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |text: String| {
        all.into_iter().find(|&one| name(one).eq_ignore_ascii_case(&text)).expect("clap checked it")
    };
    PossibleValuesParser::new(all.map(name)).map(named)
}

/// Reads the generations from one thing to the next.
pub(crate) fn gap(text: &str) -> Result<NonZeroU64, &'static str> {
    NonZeroU64::new(parse_count(text)?).ok_or("it is at least 1")
}

/// Arguments that are each valid but make no sense together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub String);

/// clap's cause and tips, without its usage text.
pub(crate) fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).skip_while(|&word| word == "error:").collect();
    words.join(" ")
}
